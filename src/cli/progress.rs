//! Shows on a terminal how far a long run has got.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// A count of the bytes of input that are done. Its bar goes when it is dropped.
pub struct Progress(Option<ProgressBar>);

/// A smaller input is done before a bar could be read.
const SHOWN_BYTES: u64 = 2 << 20;
/// While the files have a bar, the modules in each have none.
static IS_SHOWN: AtomicBool = AtomicBool::new(false);

impl Progress {
    /// The progress over so many `bytes`, which are done in so many `steps`.
    pub fn new(bytes: u64, steps: usize) -> Self {
        if bytes < SHOWN_BYTES || !std::io::stderr().is_terminal() || IS_SHOWN.swap(true, Ordering::Relaxed) {
            return Progress(None);
        }
        let template = if steps > 1 {
            "{spinner} {wide_bar} {bytes} of {total_bytes}, {elapsed}"
        } else {
            "{spinner} {total_bytes}, {elapsed}"
        };
        let bar = ProgressBar::new(bytes)
            .with_style(ProgressStyle::with_template(template).expect("a valid template"));
        bar.enable_steady_tick(Duration::from_millis(100));
        Progress(Some(bar))
    }

    pub fn advance(&self, bytes: usize) {
        self.0.iter().for_each(|bar| bar.inc(bytes as u64));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
            IS_SHOWN.store(false, Ordering::Relaxed);
        }
    }
}
