//! `--unroll` on `scf.for`. What its output looks like is in `snapshots/unroll`.

use lanefold::soundness::{Checker, Program};
use lanefold::{Canonicalizer, Module};

use crate::support::verified;

/// The text after unrolling, which refines `text` and is final, and the number of loops that went.
#[track_caller]
fn unrolled(text: &str, max_trips: usize) -> (String, usize) {
    let run = |text: &str| {
        let mut module = Module::parse(text).unwrap();
        let report = Canonicalizer::new().unroll(max_trips).run(&mut module).unwrap();
        (module.to_string(), report.rules_fired.get("unroll").copied().unwrap_or(0))
    };
    let (output, loops) = run(text);
    assert_eq!(run(&output), (output.clone(), 0));
    for checked in Checker::new().run(&verified(text).unwrap(), &verified(&output).unwrap()).unwrap() {
        assert!(checked.verdict.holds(), "{}\n{text}\n{output}", checked.verdict);
    }
    (output, loops)
}

/// A sum over the lanes that the counter picks.
fn sum(bounds: [i64; 3], ty: &str, keyword: &str) -> String {
    let [from, to, by] = bounds;
    format!(
        "func.func @f(%v: vector<256xi32>, %x: i32) -> i32 {{
           %from = arith.constant {from} : {ty}
           %to = arith.constant {to} : {ty}
           %by = arith.constant {by} : {ty}
           %r = scf.for {keyword} %i = %from to %to step %by iter_args(%sum = %x) -> i32 : {ty} {{
             %at = arith.index_castui %i : {ty} to index
             %lane = vector.extract %v[%at] : i32 from vector<256xi32>
             %next = arith.addi %sum, %lane : i32
             scf.yield %next : i32
           }}
           return %r : i32
         }}"
    )
}

#[test]
fn trips_are_counted_as_the_loop_runs() {
    for (bounds, keyword, trips) in [
        ([0, 7, 2], "", 4),
        ([-2, 1, 1], "", 3),
        ([5, 5, 1], "", 0),
        ([126, -126, 1], "", 0),
        ([126, -126, 1], "unsigned", 4),
    ] {
        let (output, loops) = unrolled(&sum(bounds, "i8", keyword), 8);
        // A loop of no trips has gone before the unroller looks.
        assert_eq!(
            (loops, output.matches("arith.addi").count()),
            (usize::from(trips > 0), trips),
            "{output}"
        );
        assert!(!output.contains("scf.for"), "{output}");
    }
}

#[test]
fn a_loop_stays_if_it_is_too_long_or_its_counter_wraps() {
    let loops = |bounds, max_trips| {
        let mut module = Module::parse(sum(bounds, "i8", "")).unwrap();
        Canonicalizer::new().unroll(max_trips).run(&mut module).unwrap();
        module.to_string().matches("scf.for").count()
    };
    assert_eq!(
        [loops([0, 9, 1], 9), loops([0, 9, 1], 8), loops([0, 127, 100], 8), loops([0, 9, 0], 8)],
        [0, 1, 1, 1]
    );
}

#[test]
fn a_nest_stays_within_the_size_budget() {
    let opening = String::from_iter((0..6).map(|at| format!("scf.for %i{at} = %c0 to %c64 step %c1 {{\n")));
    let sums =
        String::from_iter((1..6).map(|at| format!("%s{at} = arith.xori %s{}, %i{at} : index\n", at - 1)));
    let text = format!(
        "func.func @f(%v: vector<64xi8>) {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c64 = arith.constant 64 : index
           {opening} %s0 = arith.subi %c64, %i0 : index
           {sums} %lane = vector.extract %v[%s5] : i8 from vector<64xi8>
           vector.print %lane : i8
           {} return }}",
        "}\n".repeat(6)
    );
    let mut module = Module::parse(text).unwrap();
    let report = Canonicalizer::new().unroll(64).run(&mut module).unwrap();
    assert_eq!(report.after, report.before);
}

#[test]
fn the_size_budget_counts_bytes() {
    let loops_left = |alias: &str, op: &str| {
        let text = format!(
            "{alias}
             func.func @f(%v: vector<256xi8>) {{
               %c0 = arith.constant 0 : index
               %c1 = arith.constant 1 : index
               %c256 = arith.constant 256 : index
               scf.for %i = %c0 to %c256 step %c1 {{
                 %lane = vector.extract %v[%i] : i8 from vector<256xi8>
                 {op}
                 x.use %lane, %t
               }}
               return
             }}"
        );
        Canonicalizer::new().unroll(256).run_text(text).unwrap().0.matches("scf.for").count()
    };
    for (bytes, loops) in [(1_000, 0), (100_000, 1)] {
        let long = "01".repeat(bytes / 2);
        for op in [
            format!("%t = arith.constant dense<\"0x{long}02\"> : tensor<{}xi8>", bytes / 2 + 1),
            format!("%t = x.y {{note = \"{long}\"}} : i8"),
            format!("%t = arith.muli %lane, %lane : i8 loc(\"{long}\")"),
            format!("%t{long} = x.y\n%t = x.y"),
            format!("%t = \"x.y\"() ({{ ^bb0(%a: !x.t<{long}>): x.end }}) : () -> i8"),
            format!("%t = \"x.y\"() ({{ x.end \"{long}\" }}) : () -> i8"),
        ] {
            assert_eq!(loops_left("", &op), loops, "{}", op.replace(&long, "..."));
        }
        assert_eq!(loops_left(&format!("!t = !x.t<{long}>"), "%t = ub.poison : !t"), loops);
    }
}

#[test]
fn the_snapshots_and_generated_programs_are_refined() {
    insta::glob!("../../snapshots/unroll", "*.mlir", |path| _ =
        unrolled(&std::fs::read_to_string(path).unwrap(), 256));
    let with_loops =
        (0..).map(|seed| Program::generate(seed).to_string()).filter(|text| text.contains("scf.for"));
    for text in with_loops.take(100) {
        let mut module = Module::parse(&*text).unwrap();
        Canonicalizer::new().unroll(8).run(&mut module).unwrap();
        let checked =
            Checker::new().run(&verified(&text).unwrap(), &verified(&module.to_string()).unwrap()).unwrap();
        assert!(!matches!(checked[0].verdict, lanefold::soundness::Verdict::Wrong(_)), "{text}");
    }
}
