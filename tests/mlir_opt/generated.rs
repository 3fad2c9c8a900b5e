//! MLIR's own tools judge what becomes of generated programs. They share no reader and no semantics with us.
//!
//! `FIRST_SEED` and `PROGRAMS` pick another or a longer series.

use std::ops::Range;

use lanefold::soundness::{Driver, Program};
use lanefold::{Canonicalizer, Cpu, Llvm};

use crate::tool;

/// A crash costs a search for the program at fault, among this many.
const BATCH: usize = 32;

const TO_LLVM: &[&str] = &["--pass-pipeline=builtin.module(\
    func.func(lower-vector-mask, lower-vector-multi-reduction, convert-vector-to-scf{full-unroll}, arith-expand),\
    expand-strided-metadata, lower-affine, convert-scf-to-cf, convert-vector-to-llvm, convert-to-llvm,\
    reconcile-unrealized-casts)"];

fn seeds(default_count: u64) -> Range<u64> {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = number("FIRST_SEED", 0);
    first..first + number("PROGRAMS", default_count)
}

/// The options that are judged, each with its flags.
fn settings() -> [(&'static str, Canonicalizer); 3] {
    [
        ("--target generic", Canonicalizer::new()),
        ("--target llvm --unroll=8", Canonicalizer::new().target(Llvm).unroll(8)),
        ("--target avx2", Canonicalizer::new().target(Cpu::avx2())),
    ]
}

fn folded(canonicalizer: &Canonicalizer, text: &str) -> String {
    canonicalizer.run_text(text.to_owned()).unwrap_or_else(|error| panic!("{error}\n{text}")).0
}

/// Whether MLIR's lowering can be a judge of this program. It has no `tf32` or tensors, which only seem to lower
/// where it folds their ops away. And its folders can crash on the poison operands that annotated ops keep.
fn is_fair(program: &str) -> bool {
    !["tf32", "tensor<", "user.note"].iter().any(|word| program.contains(word))
}

/// For each program: whether the passes succeed, and leave an output that `is_done`.
fn lowers(flags: &[&str], programs: &[String], is_done: fn(&str) -> bool) -> Vec<bool> {
    let outputs = programs.chunks(BATCH).flat_map(|batch| tool::outputs(flags, batch));
    outputs.map(|output| output.flatten().is_some_and(|text| is_done(&text))).collect()
}

fn those_with<T>(items: Vec<T>, marks: Vec<bool>) -> Vec<T> {
    items.into_iter().zip(marks).filter_map(|(item, mark)| mark.then_some(item)).collect()
}

#[track_caller]
fn assert_no_faults(mut faults: Vec<String>) {
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join(tool::SEPARATOR));
}

#[test]
fn mlir_opt_parses_every_output() {
    let inputs: Vec<String> = seeds(2000).map(|seed| Program::generate(seed).to_string()).collect();
    let mut faults = Vec::new();
    for (flags, canonicalizer) in settings() {
        let outputs: Vec<String> = inputs.iter().map(|input| folded(&canonicalizer, input)).collect();
        let refused = (0..).zip(tool::verdicts(&outputs)).filter(|&(_, verdict)| verdict != Some(true));
        faults.extend(refused.map(|(at, _)| format!("{}// {flags}\n{}", inputs[at], outputs[at])));
    }
    assert_no_faults(faults);
}

#[test]
fn what_lowered_to_llvm_still_does() {
    let lowered =
        |programs: &[String]| lowers(&["--convert-vector-to-llvm"], programs, |it| !it.contains(" vector."));
    let inputs = seeds(1000).map(|seed| Program::generate(seed).to_string());
    let inputs: Vec<String> = inputs.filter(|text| is_fair(text)).collect();
    let (count, marks) = (inputs.len(), lowered(&inputs));
    let inputs = those_with(inputs, marks);
    assert!(inputs.len() > count / 4, "only {} of {count} lower", inputs.len());
    let mut faults = Vec::new();
    for (flags, canonicalizer) in settings() {
        let outputs: Vec<String> = inputs.iter().map(|input| folded(&canonicalizer, input)).collect();
        let stuck = (0..).zip(lowered(&outputs)).filter(|&(_, lowers)| !lowers);
        faults.extend(stuck.map(|(at, _)| format!("{}// {flags}\n{}", inputs[at], outputs[at])));
    }
    assert_no_faults(faults);
}

/// A driver with the name of its function.
type Case = (String, Driver);

/// What each case prints, with its function passed through `edit`; `None` if it does not compile or dies.
fn printed(cases: &[Case], edit: &dyn Fn(&str) -> String) -> Vec<Option<Vec<i64>>> {
    let functions: String = cases.iter().map(|(_, driver)| edit(&driver.function) + &driver.caller).collect();
    let calls: String = cases.iter().map(|(name, _)| format!("  call @run_{name}() : () -> ()\n")).collect();
    let module = format!("{functions}func.func @main() {{\n{calls}  return\n}}\n");
    match tool::run(TO_LLVM, &module).ok().and_then(|lowered| tool::execute(&[], &lowered)) {
        Some(text) => {
            let mut numbers = text.split([' ', ',', '\n']).filter_map(|word| word.parse().ok());
            let own = |(_, driver): &Case| Some(numbers.by_ref().take(driver.expected.len()).collect());
            cases.iter().map(own).collect()
        }
        None if cases.len() == 1 => vec![None],
        None => cases.chunks(cases.len().div_ceil(4)).flat_map(|part| printed(part, edit)).collect(),
    }
}

#[test]
fn mlir_runner_prints_the_same_before_and_after() {
    let case = |seed| {
        let name = format!("f{seed}");
        Program::generate(seed).driver(&name).map(|driver| (name, driver))
    };
    let cases: Vec<Case> =
        seeds(600).filter_map(case).filter(|(_, driver)| is_fair(&driver.function)).collect();
    let functions: Vec<String> = cases.iter().map(|(_, driver)| driver.function.clone()).collect();
    let is_llvm = |text: &str| {
        ["vector.", "arith.", "math.", "ub.", "unrealized_"]
            .iter()
            .all(|op| !text.replace("intr.vector.", "").contains(op))
    };
    let cases = those_with(cases, lowers(TO_LLVM, &functions, is_llvm));

    let (mut faults, mut as_expected) = (Vec::new(), 0);
    for batch in cases.chunks(BATCH) {
        let ran = batch.iter().cloned().zip(printed(batch, &str::to_owned));
        let (batch, before): (Vec<Case>, Vec<Vec<i64>>) =
            ran.filter_map(|(case, it)| Some((case, it?))).unzip();
        as_expected += batch.iter().zip(&before).filter(|((_, driver), it)| driver.expected == **it).count();
        for (flags, canonicalizer) in settings() {
            let edit = |function: &str| folded(&canonicalizer, function);
            for (((_, driver), before), after) in batch.iter().zip(&before).zip(printed(&batch, &edit)) {
                // MLIR's lowering has faults of its own, which a fold may remove.
                if !after.as_ref().is_some_and(|after| after == before || *after == driver.expected) {
                    let Driver { function, caller, expected, .. } = driver;
                    let prints =
                        format!("// expected {expected:?}\n// before {before:?}\n// after {after:?}");
                    faults.push(format!("{function}// {flags}\n{}{prints}\n{caller}", edit(function)));
                }
            }
        }
    }
    assert_no_faults(faults);
    assert!(as_expected > seeds(600).count() / 8, "only {as_expected} programs ran as expected");
}
