//! The generator, the interpreter and the fuzzer against the real `mlir-opt-22`, which must be installed.

use std::io::Write;
use std::process::{Command, Stdio};

use lanefold::soundness::{FindingKind, Fuzzer, Program};

const MLIR_OPT: &str = "mlir-opt-22";

#[test]
fn it_accepts_every_generated_program() {
    let text: String = (0..5000).map(|seed| format!("{}// -----\n", Program::generate(seed))).collect();
    let child =
        Command::new(MLIR_OPT).arg("--split-input-file").stdin(Stdio::piped()).stdout(Stdio::null()).spawn();
    let mut child = child.expect("mlir-opt-22 is installed");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
}

/// It folds nearly all of them as we expect, which also tests the interpreter against a third definition.
#[test]
fn fuzzing_finds_its_crashes_and_miscompiles() {
    let summary = Fuzzer::new().cases(500).against(MLIR_OPT, ["--canonicalize"]).run(|_| {}).unwrap();
    for kind in [FindingKind::Crash, FindingKind::Wrong] {
        let is_small =
            summary.findings.iter().any(|finding| finding.kind == kind && finding.program.ops() <= 6);
        assert!(is_small, "no small {kind} in {summary:?}");
    }
    assert!(summary.proved + summary.tested > 450, "{summary:?}");
}
