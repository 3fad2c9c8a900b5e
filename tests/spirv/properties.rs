//! Generated shaders store the same values before and after.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use spirv::Op;

use crate::support::assemble::{assemble, count, moves};
use crate::support::generate::shaders;
use crate::support::{Outcome, canonicalize};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override these settings.
pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn folding_keeps_every_stored_lane(text in shaders()) {
        Outcome::new(assemble(&text), false).runs_alike();
    }

    #[test]
    fn unrolling_keeps_every_stored_lane(text in shaders()) {
        Outcome::new(assemble(&text), true).runs_alike();
    }
}

#[test]
fn generated_shaders_have_much_to_fold_and_unroll() {
    let mut runner = TestRunner::deterministic();
    let (mut folded, mut unrolled) = (0, 0);
    for _ in 0..30 {
        let input = assemble(&shaders().new_tree(&mut runner).unwrap().current()).words;
        folded += moves(&input) - moves(&canonicalize(&input, false));
        unrolled += usize::from(
            count(&canonicalize(&input, true), &[Op::LoopMerge]) < count(&input, &[Op::LoopMerge]),
        );
    }
    assert!(folded > 200 && unrolled > 15, "{folded} moves folded, and loops of {unrolled} shaders unrolled");
}
