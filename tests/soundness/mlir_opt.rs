//! The generator, the interpreter and the fuzzer against the real `mlir-opt-22`, which must be installed.

mod pairs;

use std::io::Write;
use std::process::{Command, Stdio};

use lanefold::soundness::{FindingKind, Fuzzer, Program};

use crate::pairs::Pair;

const MLIR_OPT: &str = "mlir-opt-22";

/// What it prints for `text`, which it must accept.
fn mlir_opt(text: &str, flags: &[&str]) -> String {
    let child = Command::new(MLIR_OPT).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.expect("mlir-opt-22 is installed");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{text}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn it_accepts_every_generated_program() {
    let text: String = (0..5000).map(|seed| format!("{}// -----\n", Program::generate(seed))).collect();
    mlir_opt(&text, &["--split-input-file"]);
}

#[test]
fn each_known_pair_is_valid_and_gets_its_verdict_in_generic_form() {
    let in_generic_form = |Pair { heading, texts }| {
        let texts =
            texts.map(|text| mlir_opt(&text, &["--allow-unregistered-dialect", "--mlir-print-op-generic"]));
        Pair { heading, texts }.fault(None)
    };
    let faults: String = Pair::all().into_iter().filter_map(in_generic_form).collect();
    assert!(faults.is_empty(), "{faults}");
}

/// That tests the interpreter against a third definition. The rest may be its own faults.
#[test]
fn it_folds_nearly_all_programs_as_the_interpreter_expects() {
    let summary = Fuzzer::new().cases(500).against(MLIR_OPT, ["--canonicalize"]).run(|_| {}).unwrap();
    assert!(summary.proved + summary.tested > 450, "{summary:?}");
}

#[test]
fn fuzzing_finds_and_shrinks_a_fault_that_is_planted_behind_it() {
    let broken = format!("{MLIR_OPT} | sed -E 's/arith.(subi|muli|xori) /arith.addi /'");
    let summary = Fuzzer::new().cases(160).against("sh", ["-c", &broken]).run(|_| {}).unwrap();
    assert!(summary.findings.iter().any(|finding| finding.program.ops() <= 2), "{summary:?}");
    assert!(summary.findings.iter().all(|finding| finding.kind == FindingKind::Wrong), "{summary:?}");
}
