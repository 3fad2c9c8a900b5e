//! Proofs by `z3`, which must be installed: of pairs whose verdict is known, of lanefold's outputs, and of each rule.

mod encoding;
mod firings;
#[path = "../soundness/pairs.rs"]
mod pairs;
mod rules;

use std::sync::LazyLock;

use lanefold::soundness::{Checker, Program, Solver, Verdict};
use lanefold::{Canonicalizer, Module};
use rayon::prelude::*;

use crate::pairs::Pair;

static Z3: LazyLock<Solver> = LazyLock::new(|| Solver::z3().probe().expect("z3 is installed"));

#[test]
fn each_known_pair_gets_its_verdict() {
    let faults: String = Pair::all().iter().filter_map(|pair| pair.fault(Some(&Z3))).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_solver_that_runs_out_of_steps_leaves_a_function_tested() {
    let pair = Pair::all().into_iter().find(|pair| pair.heading == "solved: doubling as a sum").unwrap();
    let [before, after] = pair.texts.map(|text| Module::parse(text).unwrap());
    let verdict = &Checker::new().prove(&before, &after, &Solver::z3().steps(50_000)).unwrap()[0].verdict;
    assert!(matches!(verdict, Verdict::Tested { .. }), "{verdict}");
}

#[test]
fn most_outputs_for_generated_programs_are_proved_and_none_is_wrong() {
    let is_proved = |seed| {
        let before = Module::parse(Program::generate(seed).to_string()).unwrap();
        let mut after = before.clone();
        Canonicalizer::new().run(&mut after).unwrap();
        let verdict = Checker::new().trials(4).prove(&before, &after, &Z3).unwrap().swap_remove(0).verdict;
        assert!(!matches!(verdict, Verdict::Wrong(_)), "{verdict}\n{before}{after}");
        verdict == Verdict::Proved
    };
    // The others are mostly scalable, which no proof covers.
    let proved = (0..200).into_par_iter().filter(|&seed| is_proved(seed)).count();
    assert!(proved >= 130, "{proved}");
}

#[test]
fn the_command_finds_z3_by_itself() {
    let folder = tempfile::TempDir::new().unwrap();
    let pair = Pair::all().into_iter().find(|pair| pair.heading.starts_with("solved")).unwrap();
    for (name, text) in ["before", "after"].into_iter().zip(pair.texts) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    for flags in [&[][..], &["--solver", "z3 -smt2"]] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_lanefold"));
        let output =
            command.current_dir(&folder).args(["check", "before", "after"]).args(flags).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), "@f: proved\n");
    }
}
