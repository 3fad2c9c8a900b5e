//! Timing, peak memory and output size.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use lanefold::{Module, Op, OpRef};

/// Jobs are repeated until they have run for this long, but between `MIN_RUNS` and `MAX_RUNS` times.
const ENOUGH: Duration = Duration::from_secs(1);
const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 15;

/// The median time of each job, in seconds. They take turns, so that a slow spell of the machine hits them alike.
fn medians<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let (start, mut times) = (Instant::now(), [const { Vec::new() }; N]);
    for _ in
        (0..MAX_RUNS).take_while(|&run| run < MIN_RUNS || run % 2 == 0 || start.elapsed() < ENOUGH * N as u32)
    {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            job();
            times.push(start.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64()
    })
}

/// The median time that `job` takes, in seconds.
pub fn seconds<T>(mut job: impl FnMut() -> T) -> f64 {
    medians([&mut || drop(std::hint::black_box(job()))])[0]
}

/// What a command prints, if it runs and succeeds.
pub fn output(words: &[&str]) -> Option<String> {
    let done = Command::new(words[0]).args(&words[1..]).output().ok()?;
    done.status.success().then(|| String::from_utf8(done.stdout).ok())?
}

/// The median time of each whole process, which must succeed.
pub fn process_seconds<const N: usize>(commands: [&[&str]; N]) -> [f64; N] {
    let mut jobs = commands.map(|words| {
        move || {
            let status =
                Command::new(words[0]).args(&words[1..]).stdout(Stdio::null()).stderr(Stdio::null()).status();
            assert!(status.is_ok_and(|status| status.success()), "{words:?} failed");
        }
    });
    medians(jobs.each_mut().map(|job| job as &mut dyn FnMut()))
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
