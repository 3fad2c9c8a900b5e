//! Proves the firings of each rule. The full run writes `bounds.txt`, of which the manual of rules is made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use lanefold::soundness::{Checker, Firing, Proof, Verdict};
use lanefold::{Bits, Canonicalizer, Cpu, Expr, Function, Module, Op, Rule, RuleKind, Type};
use rayon::prelude::*;

use crate::{Z3, firings};

#[test]
fn nine_in_ten_rules_are_proved_on_a_few_firings() {
    prove_all(&firings::modules(&["rules"], 0..500), 3);
}

#[test]
#[ignore = "it takes minutes"]
fn nine_in_ten_rules_are_proved_on_many_firings() {
    let bounds =
        prove_all(&firings::modules(&["rules", "edges", "cases", "regressions", "flow"], 0..30_000), 20);
    let lines: String = bounds.iter().map(|(rule, sentence)| format!("{rule}: {sentence}\n")).collect();
    std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/proofs/bounds.txt"), lines).unwrap();
}

#[test]
fn the_greater_of_two_zeros_is_not_taken_to_equal_one_of_them() {
    let text = "%a = arith.constant 0.0 : f32\n%b = arith.constant -0.0 : f32\n%r = arith.maxnumf %a, %b : f32\nacme.use %r";
    let firings = Firing::all(&Canonicalizer::new(), &Module::parse(text).unwrap()).unwrap();
    assert!(sentence(&firings).unwrap().starts_with("Proved"));
}

#[test]
fn one_lane_at_the_poison_position_is_not_taken_to_equal_its_vector() {
    let text = "%v = acme.source\n%r = vector.extract %v[-1] : vector<1xi8> from vector<1xi8>\nacme.use %r";
    let firings = Firing::all(&Canonicalizer::new(), &Module::parse(text).unwrap()).unwrap();
    assert!(sentence(&firings).unwrap().starts_with("Proved"));
}

#[test]
fn a_rule_that_is_broken_on_purpose_fails() {
    let rule = |name, kind, roots, apply| Rule { name, kind, roots, summary: "it is broken", apply };
    let broken = [
        // It holds one way only, since the operand may be poison.
        rule("false-equality", RuleKind::Equality, &["arith.subi"], |term| {
            (term.arg(0) == term.arg(1)).then(|| Expr::splat(Bits::ZERO, term.ty()))
        }),
        rule("forgets-negative-zero", RuleKind::Refinement, &["arith.addf"], |term| {
            term.args().any(|arg| arg.splat_bits() == Some(&Bits::ZERO)).then(|| term.arg(0).into())
        }),
        // It fails on one value in 2^32, which no trial has.
        rule("rarely-wrong", RuleKind::Refinement, &["arith.cmpi"], |term| {
            (*term.arg(0).op() == Op::Lanewise(Function::MulI.into()))
                .then(|| Expr::splat(Bits::ZERO, term.ty()))
        }),
    ];
    let text = "func.func @f(%x: i32, %y: f32) -> (i32, f32, i1) {
      %zero = arith.constant 0.0 : f32
      %odd = arith.constant 1234567 : i32
      %other = arith.constant 7654321 : i32
      %a = arith.subi %x, %x : i32
      %b = arith.addf %y, %zero : f32
      %p = arith.muli %x, %odd : i32
      %c = arith.cmpi eq, %p, %other : i32
      return %a, %b, %c : i32, f32, i1
    }";
    for rule in broken {
        let firings = firings::by_rule(&Canonicalizer::new().rule(rule), &[Module::parse(text).unwrap()], 1);
        let failure = sentence(&firings[rule.name]).unwrap_err();
        assert!(failure.starts_with(rule.name) && failure.contains("argument 0 = "), "{failure}");
    }
}

/// What can be said of each rule. It panics if one fails, or if too few are proved.
fn prove_all(modules: &[Module], most: usize) -> BTreeMap<&'static str, String> {
    let canonicalizer = Canonicalizer::new();
    let firings = firings::by_rule(&canonicalizer, modules, most);
    let judge = |rule| {
        (rule, firings.get(rule).map_or_else(|| sentence_on_programs(rule, modules, most), |it| sentence(it)))
    };
    let rules: Vec<&str> = canonicalizer.rules().map(|rule| rule.name).collect();
    let sentences: BTreeMap<_, _> = rules.into_par_iter().map(judge).collect();
    let failures: Vec<&str> =
        sentences.values().filter_map(|sentence| sentence.as_ref().err().map(String::as_str)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    let sentences: BTreeMap<_, _> =
        sentences.into_iter().map(|(rule, sentence)| (rule, sentence.unwrap())).collect();
    let open: Vec<_> = sentences.iter().filter(|(_, sentence)| !sentence.starts_with("Proved")).collect();
    println!(
        "{} of {} rules are proved on every firing that was picked",
        sentences.len() - open.len(),
        sentences.len()
    );
    assert!(open.len() * 10 <= sentences.len(), "{open:#?}");
    sentences
}

/// The bounds within which these firings of one rule are proved, or else how one fails.
fn sentence(firings: &[Firing]) -> Result<String, String> {
    let (mut proved, mut open, mut general) = (Vec::new(), Vec::new(), 0);
    for firing in firings {
        match firing.prove(&Z3) {
            Proof::Fails(example) => return Err(format!("{firing}\n{example}")),
            Proof::Holds { for_any_constant } => {
                proved.push(firing);
                general += usize::from(for_any_constant);
            }
            Proof::Open => {
                println!("undecided: {firing}");
                open.push(firing);
            }
            Proof::Vacuous => {}
        }
    }
    let types: Vec<Type> = proved.iter().flat_map(|firing| firing.types()).collect();
    let most = |measure: fn(Type) -> u64| types.iter().copied().map(measure).max().unwrap_or(0);
    let mut bounds = format!("on {}: lanes of {}", counted(proved.len(), "firing"), elements(&proved));
    if types.iter().any(|ty| ty.is_vector()) {
        bounds += &format!(
            "; up to {} lanes and rank {}",
            most(|ty| ty.min_lanes().unwrap()),
            most(|ty| ty.rank() as u64)
        );
    }
    if types.iter().any(|ty| ty.is_scalable()) {
        bounds += &format!("; vscale 1 to {}", Firing::MAX_VSCALE);
    }
    if general > 0 {
        bounds += &format!("; {general} with a symbolic constant");
    }
    let ops = BTreeSet::from_iter(open.iter().map(|firing| format!("`{}`", firing.op().name())));
    let rest =
        format!("{} of {} with lanes of {}", open.len(), Vec::from_iter(ops).join(", "), elements(&open));
    Ok(match (proved.len(), open.len()) {
        (0, 0) => "Not proved: no firing was found whose op is ever defined.".into(),
        (0, _) => format!("Not proved: the solver does not decide its firings, {rest}."),
        (_, 0) => format!("Proved {bounds}."),
        _ => format!("Partly proved, {bounds}. The solver does not decide {rest}."),
    })
}

/// A step that the engine takes by itself may change several values at once, so whole functions are proved.
fn sentence_on_programs(step: &str, modules: &[Module], most: usize) -> Result<String, String> {
    let mut counts = [0, 0];
    let canonicalizer = Canonicalizer::new();
    let canonicalizer =
        if step.starts_with("cpu-") { canonicalizer.target(Cpu::avx2()) } else { canonicalizer };
    for before in modules {
        let mut after = before.clone();
        if !canonicalizer.run(&mut after).unwrap().rules_fired.contains_key(step) {
            continue;
        }
        let checked = Checker::new().trials(8).prove(before, &after, &Z3).unwrap();
        if let Some(wrong) = checked.iter().find(|it| matches!(it.verdict, Verdict::Wrong(_))) {
            return Err(format!("{step}: {}\n{before}{after}", wrong.verdict));
        }
        counts[usize::from(checked.iter().any(|it| it.verdict != Verdict::Proved))] += 1;
        if counts[0] == most {
            break;
        }
    }
    let [proved, open] = counts;
    let rest = if open > 0 { format!(", and tested on {open} more") } else { String::new() };
    Ok(match proved {
        0 => "Not proved: no program on which it fires was proved.".into(),
        _ => {
            format!("Proved as a refinement of {} on which it fires{rest}.", counted(proved, "whole program"))
        }
    })
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The scalar types that they work on, narrow ones first.
fn elements(firings: &[&Firing]) -> String {
    let types = firings.iter().flat_map(|firing| firing.types());
    let elements =
        BTreeSet::from_iter(types.map(|ty| ty.memory().map_or(ty, |memory| memory.element).element()));
    Vec::from_iter(elements.iter().map(Type::to_string)).join(", ")
}
