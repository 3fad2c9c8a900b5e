//! What holds of every generated program.

use lanefold::soundness::{Fuzzer, Program, Verdict};
use lanefold::{Function, Module};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{canonical, canonicalizers, parse, verdict};

fn programs() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<u8>(), 0..400).prop_map(|bytes| Program::from_choices(&bytes).to_string())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_output_verifies(text in programs(), target in 0..4usize, single_fold: bool) {
        let canonicalizer = canonicalizers()[target].clone().single_fold(single_fold).verify_each(true);
        Module::parse(canonical(&canonicalizer, &text))?.verify()?;
    }

    /// The trials of a check run at vscales from 1 to 16.
    #[test]
    fn the_output_refines_the_input(text in programs(), target in 0..4usize) {
        let output = canonical(&canonicalizers()[target], &text);
        let verdict = verdict(&text, &output);
        let is_never_defined = matches!(&verdict, Verdict::Unknown(reason) if reason.contains("undefined on every input"));
        prop_assert!(verdict.holds() || is_never_defined, "{verdict}\n{text}{output}");
    }

    #[test]
    fn the_output_is_a_fixed_point(text in programs(), target in 0..4usize) {
        let canonicalizer = &canonicalizers()[target];
        let output = canonical(canonicalizer, &text);
        prop_assert_eq!(canonical(canonicalizer, &output), output);
    }
}

#[test]
fn the_thread_count_does_not_change_the_output() {
    // Enough ops that the engine shares them out.
    let text: String = (0..400)
        .map(|seed| Program::generate(seed).to_string().replace("@f(", &format!("@f{seed}(")))
        .collect();
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| canonical(&canonicalizers()[0], &text))
    });
    assert!(one == many && one != text);
}

#[test]
fn fuzzing_all_options_finds_nothing_and_decides_most_cases() {
    let summary = Fuzzer::new().cases(600).run(|_| {}).unwrap();
    let findings: String = summary.findings.iter().map(ToString::to_string).collect();
    assert!(findings.is_empty(), "{findings}");
    assert!(summary.proved > 200 && summary.tested > 100 && summary.unknown < 30, "{summary:?}");
}

/// So fuzzing puts each rule to the test.
#[test]
fn the_generator_makes_every_rule_fire() {
    let [generic, .., cpu] = canonicalizers();
    let mut idle: Vec<&str> = generic.rules().map(|rule| rule.name).collect();
    for seed in 0..20_000 {
        // The fuzzer makes single folds too, in which rules do the work of recipes.
        let canonicalizer =
            if seed % 16 == 1 { cpu.clone() } else { generic.clone().single_fold(seed % 4 == 0) };
        let report = canonicalizer.run(&mut parse(&Program::generate(seed).to_string())).unwrap();
        idle.retain(|rule| !report.rules_fired.contains_key(rule));
        if idle.is_empty() {
            return;
        }
    }
    panic!("these rules never fire: {idle:?}");
}

#[test]
fn the_generator_makes_every_op() {
    let vector_ops = "extract insert shuffle broadcast shape_cast transpose extract_strided_slice \
        insert_strided_slice from_elements to_elements interleave deinterleave bitcast scalable.extract \
        scalable.insert step vscale create_mask constant_mask mask reduction multi_reduction contract \
        outerproduct load store maskedload maskedstore expandload compressstore gather scatter transfer_read \
        transfer_write";
    let others =
        ["arith.constant", "ub.poison", "memref.cast", "tensor.cast", "scf.for", "scf.if", "cf.cond_br"];
    let functions = Function::ALL.iter().map(|function| function.name());
    let mut missing: Vec<String> = vector_ops.split(' ').map(|op| format!("vector.{op}")).collect();
    missing.extend(functions.chain(others).map(String::from));
    for seed in 0..30_000 {
        let text = Program::generate(seed).to_string();
        missing.retain(|op| {
            !text.match_indices(op).any(|(at, _)| text[at + op.len()..].starts_with([' ', '\n']))
        });
        if missing.is_empty() {
            return;
        }
    }
    panic!("never made: {missing:?}");
}
