//! Runs `mlir-opt`.

use std::collections::HashSet;
use std::io::Write;
use std::process::{Command, Output, Stdio};

pub const SEPARATOR: &str = "\n// -----\n";

/// Its output, or else its messages.
pub fn run(flags: &[&str], input: &str) -> Result<String, String> {
    let done = finish(flags, input);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if done.status.success() { Ok(text(&done.stdout)) } else { Err(text(&done.stderr)) }
}

/// For each program, whether it is accepted; `None` if it makes `mlir-opt` crash.
pub fn verdicts(programs: &[String]) -> Vec<Option<bool>> {
    let marked = programs.iter().enumerate().map(|(at, text)| format!("{text}\n\"case.{at}\"() : () -> ()"));
    let done = finish(&["--split-input-file"], &marked.collect::<Vec<_>>().join(SEPARATOR));
    if matches!(done.status.code(), Some(0 | 1)) {
        let output = String::from_utf8_lossy(&done.stdout);
        let marks =
            output.split("\"case.").skip(1).map(|rest| rest.split('"').next().unwrap().parse().unwrap());
        let accepted: HashSet<usize> = marks.collect();
        (0..programs.len()).map(|at| Some(accepted.contains(&at))).collect()
    } else if programs.len() == 1 {
        vec![None]
    } else {
        programs.chunks(programs.len().div_ceil(4)).flat_map(verdicts).collect()
    }
}

fn finish(flags: &[&str], input: &str) -> Output {
    let program = std::env::var("MLIR_OPT").unwrap_or_else(|_| "mlir-opt-22".to_owned());
    let mut command = Command::new(&program);
    command.args(["--allow-unregistered-dialect", "--mlir-disable-threading"]).args(flags);
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    // It reads all of its input before it writes.
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}
