//! Makes a signal that ends the process wait for the files that are being replaced.

use std::sync::{RwLock, RwLockReadGuard};

use nix::sys::signal::{SigSet, Signal, raise};

/// Held for reading while a temporary file exists, and for writing to deliver a signal.
static GATE: RwLock<()> = RwLock::new(());

/// Routes signals through a thread of their own. Only threads that start later inherit the mask that does so.
///
/// No handler is set, so a signal does what it would have done: under `nohup`, nothing.
pub fn watch() {
    let ending = SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM]);
    let deliver = move || {
        while let Ok(signal) = ending.wait() {
            let _no_temporary_file = GATE.write();
            _ = raise(signal).and(ending.thread_unblock()).and(ending.thread_block());
        }
    };
    // Without SIGXFSZ, a write past the limit on file sizes fails like any other.
    if (ending | Signal::SIGXFSZ).thread_block().is_ok()
        && std::thread::Builder::new().spawn(deliver).is_err()
    {
        _ = ending.thread_unblock();
    }
}

/// Holds back signals until the result is dropped.
pub fn hold() -> Option<RwLockReadGuard<'static, ()>> {
    GATE.read().ok()
}
