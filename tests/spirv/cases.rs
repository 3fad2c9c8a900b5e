//! Each file of `cases/` gives the result that its first comment states.

use spirv::Op;

use crate::support::Outcome;
use crate::support::assemble::{assemble, moves};

#[test]
fn access_chain_negative_and_copy_sized_zero() {
    for text in
        [include_str!("cases/access-chain-negative.spvasm"), include_str!("cases/copy-sized-zero.spvasm")]
    {
        let outcome = Outcome::new(assemble(text), false);
        assert_eq!((moves(&outcome.output), outcome.count(Op::CopyObject)), (0, 1));
    }
}

#[test]
fn undef_to_poison() {
    assert!(Outcome::new(assemble(include_str!("cases/undef-to-poison.spvasm")), false).is_unchanged());
}

#[test]
fn dynamic_index_out_of_range() {
    let outcome = Outcome::new(assemble(include_str!("cases/dynamic-index-out-of-range.spvasm")), false);
    assert_eq!(outcome.stored(), ["OpUndef %float", "OpUndef %float", "OpUndef %vec4", "OpUndef %vec4"]);
    assert_eq!(moves(&outcome.output), 0);
}

#[test]
fn header_branch_invalid() {
    let module = assemble(include_str!("cases/header-branch-invalid.spvasm"));
    let error = lanefold::canonicalize_spirv(&module.words).unwrap_err();
    assert!(error.to_string().contains("OpBranchConditional needs an OpSelectionMerge"), "{error}");
    assert_eq!(module.words[error.offset().unwrap()], 4 << 16 | Op::BranchConditional as u32);
    assert!(crate::validate(&module.words).is_err());
}

#[test]
fn header_branch_valid() {
    let text = include_str!("cases/header-branch-valid.spvasm");
    assert!(Outcome::new(assemble(text), false).is_unchanged());
    let unrolled = Outcome::new(assemble(text), true).runs_alike();
    assert_eq!(
        [Op::LoopMerge, Op::SelectionMerge, Op::CompositeExtract].map(|it| unrolled.count(it)),
        [0, 4, 4]
    );
}

#[test]
fn loop_controls() {
    for unroll in [false, true] {
        let outcome = Outcome::new(assemble(include_str!("cases/loop-controls.spvasm")), unroll);
        let merges =
            ["OpLoopMerge %18 %17 None", "OpLoopMerge %25 %24 DontUnroll", "OpLoopMerge %32 %31 Unroll"];
        assert_eq!(outcome.lines("OpLoopMerge"), merges);
        assert!(outcome.is_unchanged());
    }
}

#[test]
fn unroll_decorations() {
    let outcome = Outcome::new(assemble(include_str!("cases/unroll-decorations.spvasm")), true).runs_alike();
    assert_eq!([Op::LoopMerge, Op::VectorExtractDynamic, Op::CopyObject].map(|it| outcome.count(it)), [0; 3]);
    let lanes: Vec<String> =
        outcome.lines("OpCompositeExtract").iter().map(|it| it[it.len() - 4..].into()).collect();
    assert_eq!(lanes, ["%v 0", "%v 1", "%v 2", "%v 3"]);
    assert_eq!(outcome.decorations("OpCompositeExtract"), ["RelaxedPrecision"; 4]);
    assert_eq!(outcome.decorations("OpFMul"), ["NoContraction RelaxedPrecision"; 4]);
    assert_eq!(outcome.decorations("OpFAdd"), ["NoContraction"; 4]);
}

#[test]
fn lanes_are_followed_through_arithmetic_phis_and_aggregates() {
    for (text, expected) in [
        (include_str!("cases/arithmetic-lane-by-lane.spvasm"), 0),
        (include_str!("cases/matrix-from-wrapped-rows.spvasm"), 6),
        (include_str!("cases/phi-of-swizzles.spvasm"), 1),
        (include_str!("cases/vector-through-struct.spvasm"), 1),
    ] {
        let outcome = Outcome::new(assemble(text), false);
        assert_eq!(moves(&outcome.output), expected, "{:#?}", outcome.lines(""));
    }
}

#[test]
fn unroll_with_inlined_returns() {
    let outcome = Outcome::new(assemble(include_str!("cases/unroll-with-inlined-returns.spvasm")), true);
    assert_eq!((moves(&outcome.output), outcome.lines(" Unroll").len()), (5, 0));
}
