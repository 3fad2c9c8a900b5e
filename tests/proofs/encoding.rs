//! What the solver is told of each elementwise op, against what a trial computes.

use lanefold::Module;
use lanefold::soundness::{Checker, Verdict};
use rayon::prelude::*;

use crate::Z3;

/// Bit patterns that are edge cases as `i16` and as `f16`, for each of up to three operands.
const OPERANDS: [[u16; 6]; 3] = [
    [0x8000, 0x7BFF, 0xC100, 0x0001, 0x7E01, 0x57F8],
    [0x0003, 0x7BFF, 0x3555, 0xFFFD, 0x0007, 0xD800],
    [0x8000, 0xFC00, 0x3C00, 0x0001, 0x0000, 0x4248],
];

#[test]
fn an_op_on_pinned_operands_is_proved_to_give_what_a_trial_gives() {
    let mut ops = Vec::new();
    let mut add = |names: &str, operands: &str, from: &'static str, to: &'static str| {
        ops.extend(names.split(' ').map(|name| (format!("{name} {operands}"), from, to)));
    };
    add("arith.addi arith.subi arith.muli arith.shli", "%0, %1 overflow<nsw> : FROM", "i16", "i16");
    add("arith.muli", "%0, %1 overflow<nuw> : FROM", "i16", "i16");
    add(
        "arith.divui arith.remsi arith.floordivsi arith.shrui arith.shrsi arith.minui",
        "%0, %1 : FROM",
        "i16",
        "i16",
    );
    add("arith.addf arith.subf arith.mulf arith.divf arith.maximumf", "%0, %1 : FROM", "f16", "f16");
    add("math.sqrt math.ceil math.floor math.trunc math.round math.roundeven", "%0 : FROM", "f16", "f16");
    add("math.fma", "%0, %1, %2 : FROM", "f16", "f16");
    add("arith.extsi arith.extui", "%0 : FROM to TO", "i16", "i24");
    add("arith.sitofp arith.uitofp", "%0 : FROM to TO", "i16", "f16");
    add("arith.fptosi arith.fptoui", "%0 : FROM to TO", "f16", "i8");
    add("arith.extf", "%0 : FROM to TO", "f16", "f32");
    add("arith.truncf", "%0 upward : FROM to TO", "f16", "f8E5M2");
    let fault = |(op, from, to): (String, &str, &str)| {
        let [open, known] = [true, false].map(|takes_arguments| pinned(&op, from, to, takes_arguments));
        let verdicts = [[&open, &known], [&known, &open]]
            .map(|[a, b]| Checker::new().prove(a, b, &Z3).unwrap().swap_remove(0).verdict);
        (verdicts != [Verdict::Proved, Verdict::Proved]).then(|| format!("{op}: {verdicts:?}\n"))
    };
    let faults: String = ops.into_par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

/// A function that is defined only if its arguments are the [`OPERANDS`], and applies `op` to the ones or the others.
fn pinned(op: &str, from: &str, to: &str, takes_arguments: bool) -> Module {
    let [bits, from, to] = ["i16", from, to].map(|element| format!("vector<6x{element}>"));
    let mut text = format!("func.func @f(%x0: {bits}, %x1: {bits}, %x2: {bits}) -> {to} {{\n");
    for (at, lanes) in OPERANDS.iter().enumerate() {
        text += &format!(
            "%c{at} = arith.constant dense<{lanes:?}> : {bits}
             %same{at} = arith.cmpi eq, %x{at}, %c{at} : {bits}
             %traps{at} = arith.divui %same{at}, %same{at} : vector<6xi1>
             %{at} = arith.bitcast %{}{at} : {bits} to {from}\n",
            if takes_arguments { 'x' } else { 'c' }
        );
    }
    Module::parse(format!(
        "{text}%r = {}\nreturn %r : {to}\n}}",
        op.replace("FROM", &from).replace("TO", &to)
    ))
    .unwrap()
}
