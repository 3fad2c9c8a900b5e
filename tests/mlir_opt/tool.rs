//! Runs `mlir-opt`, `mlir-runner` and the tools of LLVM.

use std::io::Write;
use std::path::Path;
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
    outputs(&[], programs).into_iter().map(|outcome| outcome.map(|output| output.is_some())).collect()
}

/// For each program, its output unless it is refused; `None` if it makes `mlir-opt` crash.
pub fn outputs(flags: &[&str], programs: &[String]) -> Vec<Option<Option<String>>> {
    let done = finish(&[&["--split-input-file"], flags].concat(), &programs.join(SEPARATOR));
    if matches!(done.status.code(), Some(0 | 1)) {
        let output = String::from_utf8_lossy(&done.stdout);
        let pieces = output.split(SEPARATOR.trim()).map(str::trim);
        let outcomes: Vec<_> =
            pieces.map(|piece| Some((!piece.is_empty()).then(|| piece.to_owned()))).collect();
        assert_eq!(outcomes.len(), programs.len(), "{}", String::from_utf8_lossy(&done.stderr));
        outcomes
    } else if programs.len() == 1 {
        vec![None]
    } else {
        programs.chunks(programs.len().div_ceil(4)).flat_map(|chunk| outputs(flags, chunk)).collect()
    }
}

/// What the `main` of a module in the LLVM dialect prints, unless it cannot be compiled or dies.
pub fn execute(flags: &[&str], module: &str) -> Option<String> {
    let library = setting("MLIR_RUNNER_UTILS", "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1");
    assert!(Path::new(&library).exists(), "cannot find {library}");
    let flags = [&["--entry-point-result=void", "--shared-libs", &library], flags].concat();
    let done = pipe(&setting("MLIR_RUNNER", "mlir-runner-22"), &flags, module);
    done.status.success().then(|| String::from_utf8_lossy(&done.stdout).into_owned())
}

/// What one of LLVM's tools prints, which must succeed.
pub fn llvm(tool: &str, flags: &[&str], input: &str) -> String {
    let done = pipe(&format!("{tool}-22"), flags, input);
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8_lossy(&done.stdout).into_owned()
}

fn setting(variable: &str, default: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| default.to_owned())
}

fn finish(flags: &[&str], input: &str) -> Output {
    let flags = [&["--allow-unregistered-dialect", "--mlir-disable-threading"], flags].concat();
    pipe(&setting("MLIR_OPT", "mlir-opt-22"), &flags, input)
}

fn pipe(program: &str, flags: &[&str], input: &str) -> Output {
    let mut command = Command::new(program);
    command.args(flags).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    // It reads all of its input before it writes.
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}
