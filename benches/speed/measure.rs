//! Timing, peak memory and output size.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use lanefold::{Module, Op, OpRef};

/// A job is repeated until it has run for this long, but at most `MAX_RUNS` times.
const ENOUGH: Duration = Duration::from_secs(2);
const MAX_RUNS: usize = 15;

/// The least time that `job` takes, in seconds.
pub fn seconds<T>(mut job: impl FnMut() -> T) -> f64 {
    let (start, mut least) = (Instant::now(), f64::INFINITY);
    for _ in (0..MAX_RUNS).take_while(|_| start.elapsed() < ENOUGH) {
        let start = Instant::now();
        std::hint::black_box(job());
        least = least.min(start.elapsed().as_secs_f64());
    }
    least
}

/// What a command prints, if it runs and succeeds.
pub fn output(words: &[&str]) -> Option<String> {
    let done = Command::new(words[0]).args(&words[1..]).output().ok()?;
    done.status.success().then(|| String::from_utf8(done.stdout).ok())?
}

/// The least time of a whole process, which must succeed.
pub fn process_seconds(words: &[&str]) -> f64 {
    seconds(|| {
        let status =
            Command::new(words[0]).args(&words[1..]).stdout(Stdio::null()).stderr(Stdio::null()).status();
        assert!(status.is_ok_and(|status| status.success()), "{words:?} failed");
    })
}

/// Peak resident memory, by GNU time. A child of this process would be charged with this one's memory.
pub fn peak_megabytes(words: &[&str]) -> Option<u64> {
    let done = Command::new("time").args(["-f", "%M"]).args(words).stdout(Stdio::null()).output().ok()?;
    Some(String::from_utf8(done.stderr).ok()?.lines().last()?.parse::<u64>().ok()? / 1024)
}

/// The moves in MLIR text. from_elements counts once for each operand, and to_elements for each result.
pub fn moves(text: &str) -> usize {
    let module = Module::parse(text).expect("valid MLIR");
    let mut pending: Vec<OpRef> = module.ops().collect();
    let mut moves = 0;
    while let Some(op) = pending.pop() {
        pending.extend(op.body());
        moves += match op.op() {
            Op::FromElements => op.operands().len(),
            Op::ToElements => op.results().len(),
            other => usize::from(other.is_move()),
        };
    }
    moves
}
