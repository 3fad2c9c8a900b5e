//! Keeps a run to the threads that the program around it allows.

use std::sync::{Arc, Mutex, PoisonError};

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
/// let (canonicalizer, text) = (Canonicalizer::new(), "%unused = vector.vscale".to_owned());
/// let (folded, _) = Threads::at_most(2).for_bytes(&canonicalizer, text.len(), || canonicalizer.run_text(text))?;
/// assert_eq!(folded, "");
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Threads(usize);

impl Threads {
    /// 0, the default, stands for `RAYON_NUM_THREADS` or else one for each core. With 1 no thread is started:
    /// the calling thread becomes a rayon pool of its own, and stays one.
    pub fn at_most(count: usize) -> Self {
        Threads(count)
    }

    /// Does `work` on these threads.
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => {
                if rayon::current_thread_index().is_none() {
                    // The pool must outlive all use of the thread.
                    std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
                }
                let result = work();
                // No other thread would take up what it has left for later, such as freeing a module.
                while rayon::yield_local() == Some(rayon::Yield::Executed) {}
                result
            }
        }
    }

    /// Does the `work` of a `canonicalizer` on an input of so many `bytes`. A small one needs no pool, and is
    /// spared the time that it takes to wake one.
    pub fn for_bytes<T: Send>(
        self,
        canonicalizer: &Canonicalizer,
        bytes: usize,
        work: impl FnOnce() -> T + Send,
    ) -> T {
        self.for_ops(canonicalizer, bytes / BYTES_PER_OP, work)
    }

    pub(crate) fn for_ops<T: Send>(
        self,
        canonicalizer: &Canonicalizer,
        ops: usize,
        work: impl FnOnce() -> T + Send,
    ) -> T {
        if ops < SMALL_OPS && canonicalizer.max_trips.is_none() { work() } else { self.run(work) }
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
