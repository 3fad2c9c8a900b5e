//! Spreads a pass over the ops of a large module across threads.

use rayon::prelude::*;

/// Fewer ops than this are not worth a thread, even for the cheapest pass.
const CHUNK_OPS: usize = 16_384;

/// The result of `pass` on each chunk of `ops`, in order. A single chunk starts no thread.
pub fn by_chunks<T: Sync, R: Send>(ops: &[T], pass: impl Fn(&[T]) -> R + Sync + Send) -> Vec<R> {
    if ops.len() <= CHUNK_OPS { vec![pass(ops)] } else { ops.par_chunks(CHUNK_OPS).map(pass).collect() }
}

/// How many threads so many `ops` can keep busy.
pub fn threads_for(ops: usize) -> usize {
    if ops < 2 * CHUNK_OPS { 1 } else { rayon::current_num_threads().min(ops / CHUNK_OPS) }
}

/// The result of `job` on each of a few large `items`, in order. A single one starts no thread.
pub fn each<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if let [only] = items { vec![job(only)] } else { items.par_iter().map(job).collect() }
}

/// Drops what holds so many `ops`. If they are many it does so on another thread, which an exit need not wait for.
pub fn discard(ops: usize, holder: impl Send + 'static) {
    if ops > CHUNK_OPS {
        rayon::spawn(move || drop(holder));
    }
}
