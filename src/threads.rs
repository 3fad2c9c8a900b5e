//! Keeps a run to the threads that the program around it allows.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::canonicalizer::Canonicalizer;

/// No phase spreads a module of fewer ops than this over threads.
const SMALL_OPS: usize = 512;
/// The least text that is taken for one op, in estimating the size of a module.
const BYTES_PER_OP: usize = 16;

/// How many threads a run may use, for a program that does not manage rayon's pools itself.
///
/// Callers that ask for the same number share one pool, which lasts as long as the process.
///
/// ```
/// use lanefold::{Canonicalizer, Threads};
///
/// let text = "%unused = vector.vscale".to_owned();
/// let (folded, _) = Threads::at_most(2).for_bytes(&Canonicalizer::new(), text.len(), |it| it.run_text(text))?;
/// assert_eq!(folded, "");
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Threads(usize);

impl Threads {
    /// 0, the default, stands for `RAYON_NUM_THREADS` or else one for each core. With 1 no thread is started.
    pub fn at_most(count: usize) -> Self {
        Threads(count)
    }

    /// Does `work` on these threads.
    pub fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> T {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => on_this_thread(work),
        }
    }

    /// Does the `work` of a `canonicalizer` on an input of so many `bytes`. A small one needs no pool, and is
    /// spared the time that it takes to wake one.
    pub fn for_bytes<T: Send + 'static>(
        self,
        canonicalizer: &Canonicalizer,
        bytes: usize,
        work: impl FnOnce(&Canonicalizer) -> T + Send + 'static,
    ) -> T {
        self.for_ops(canonicalizer, bytes / BYTES_PER_OP, work)
    }

    pub(crate) fn for_ops<T: Send + 'static>(
        self,
        canonicalizer: &Canonicalizer,
        ops: usize,
        work: impl FnOnce(&Canonicalizer) -> T + Send + 'static,
    ) -> T {
        if ops < SMALL_OPS && canonicalizer.max_trips.is_none() {
            return work(canonicalizer);
        }
        let canonicalizer = canonicalizer.clone();
        self.run(move || work(&canonicalizer))
    }

    /// `None` if the calling thread must do, by choice or because no other can be started.
    fn pool(self) -> Option<Arc<ThreadPool>> {
        type Key = (u32, Threads);
        static POOLS: Mutex<Vec<(Key, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
        if self.0 == 1 {
            return None;
        }
        // The child of a fork has its parent's pools, but not their threads.
        let key = (std::process::id(), self);
        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, pool)) = pools.iter().find(|(known, _)| *known == key) {
            return Some(Arc::clone(pool));
        }
        let pool = Arc::new(ThreadPoolBuilder::new().num_threads(self.0).build().ok()?);
        pools.push((key, Arc::clone(&pool)));
        Some(pool)
    }
}

/// Lends the calling thread to a pool of one, until that is out of work. Rayon's `use_current_thread` would leak it.
fn on_this_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let mut worker = None;
    let pool = ThreadPoolBuilder::new().num_threads(1).spawn_handler(|it| Ok(_ = worker.insert(it))).build();
    // A thread of one of the caller's own pools cannot join another.
    let (Ok(pool), Some(worker), None) = (pool, worker, rayon::current_thread_index()) else { return work() };
    let (sender, receiver) = mpsc::channel();
    pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
    drop(pool);
    worker.run();
    receiver.recv().expect("a pool does its jobs before it ends").unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::Threads;

    #[test]
    fn work_keeps_to_its_threads() {
        let caller = std::thread::current().id();
        let stays = move || (0..1000).into_par_iter().all(|_| std::thread::current().id() == caller);
        assert!(Threads::at_most(1).run(stays) && rayon::current_thread_index().is_none());
        assert_eq!(Threads::at_most(3).run(rayon::current_num_threads), 3);
        assert!(std::panic::catch_unwind(|| Threads::at_most(1).run(|| panic!("on purpose"))).is_err());
    }
}
