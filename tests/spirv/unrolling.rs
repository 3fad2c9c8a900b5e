//! Which loops are unrolled, and what their copies keep.

use spirv::Op;

use crate::support::assemble::{assemble, count};
use crate::support::shader::shader;
use crate::support::{canonicalize, fold, unroll};

/// `for (k = 0; k < bound; k++)`. The body may branch to `%latch` and `%exit`.
pub fn counted(control: &str, bound: &str, body: &str) -> String {
    format!(
        "%v = OpLoad %vec4 %vec4_var
         %n = OpLoad %int %int_var
         OpBranch %header
         %header = OpLabel
         %k = OpPhi %int %i0 %entry %next %latch
         %more = OpSLessThan %bool %k {bound}
         OpLoopMerge %exit %latch {control}
         OpBranchConditional %more %body %exit
         %body = OpLabel
         {body}
         OpBranch %latch
         %latch = OpLabel
         %next = OpIAdd %int %k %i1
         OpBranch %header
         %exit = OpLabel
         OpStore %int_var %k"
    )
}

const READ_LANE: &str = "%x = OpVectorExtractDynamic %float %v %k\nOpStore %float_var %x";
const STORE_COUNTER: &str = "OpStore %int_var %k";

/// Branches to `target` when the counter is `%n`.
fn leave_for(target: &str) -> String {
    format!(
        "{target}_now = OpIEqual %bool %k %n
         OpSelectionMerge {target}_not None
         OpBranchConditional {target}_now {target} {target}_not
         {target}_not = OpLabel
         {STORE_COUNTER}\n"
    )
}

#[test]
fn a_marked_loop_becomes_straight_code() {
    let outcome = unroll(&counted("Unroll", "%i2", STORE_COUNTER)).runs_alike();
    let stores = ["OpStore %int_var %i0", "OpStore %int_var %i1", "OpBranch %exit", "%exit = OpLabel"];
    assert_eq!(outcome.body()[2..6], stores);
    assert_eq!(outcome.body()[6..], ["OpStore %int_var %i2"]);
}

#[test]
fn a_loop_that_never_runs_its_body_goes() {
    let outcome = unroll(&counted("Unroll", "%i0", READ_LANE)).runs_alike();
    assert_eq!(outcome.lines("OpStore"), ["OpStore %int_var %i0"]);
}

#[test]
fn a_counter_that_indexes_a_vector_is_reason_enough() {
    let backwards =
        "%j = OpISub %int %i3 %k\n%x = OpVectorExtractDynamic %float %v %j\nOpStore %float_var %x";
    let outcome = unroll(&counted("None", "%i4", backwards)).runs_alike();
    assert_eq!(
        outcome.stored()[..4],
        [3, 2, 1, 0].map(|lane| format!("OpCompositeExtract %float %v {lane}"))
    );

    let through_pointer = "%p = OpAccessChain %float_ptr %mat4_var %i1 %k\nOpStore %p %f1";
    assert_eq!(unroll(&counted("None", "%i4", through_pointer)).count(Op::AccessChain), 4);
}

#[test]
fn other_loops_stay() {
    let column = "%p = OpAccessChain %vec4_ptr %mat4_var %k\nOpStore %p %v";
    let bounds = "%spec = OpSpecConstant %int 4\n%many = OpConstant %int 2000000000\n";
    for (control, bound, body) in [
        ("DontUnroll", "%i4", READ_LANE),
        ("None", "%i4", STORE_COUNTER),
        ("None", "%i4", column),
        ("Unroll", "%n", READ_LANE),
        ("Unroll", "%spec", READ_LANE),
        ("Unroll", "%many", READ_LANE),
    ] {
        assert!(
            unroll(&(bounds.to_owned() + &counted(control, bound, body))).is_unchanged(),
            "{control} {bound}"
        );
    }
    assert!(fold(&counted("Unroll", "%i4", READ_LANE)).is_unchanged());
}

#[test]
fn counters_wrap_and_compare_as_their_instructions_say() {
    let trips = |compare: &str, step: &str| {
        let text = counted("Unroll", "%i0", "OpStore %float_var %f0").replace("%i0 %entry", "%i-2 %entry");
        let outcome = unroll(&text.replace("OpSLessThan", compare).replace("OpIAdd %int %k %i1", step));
        (outcome.count(Op::LoopMerge) == 0).then(|| outcome.lines("OpStore %float_var").len())
    };
    assert_eq!(trips("OpSLessThan", "OpIAdd %int %k %i1"), Some(2));
    assert_eq!(trips("OpULessThan", "OpIAdd %int %k %i1"), Some(0));
    assert_eq!(trips("OpSLessThanEqual", "OpISub %int %k %i-1"), Some(3));
    assert_eq!(trips("OpUGreaterThan", "OpShiftRightLogical %int %k %i8"), Some(4));
    assert_eq!(trips("OpINotEqual", "OpIMul %int %k %i2"), Some(31));
    assert_eq!(trips("OpINotEqual", "OpSDiv %int %k %i2"), Some(2));
    assert_eq!(trips("OpINotEqual", "OpBitwiseAnd %int %k %i1"), Some(1));
    assert_eq!(trips("OpSLessThan", "OpSMod %int %k %i-1"), Some(1));
    assert_eq!(trips("OpSLessThan", "OpSNegate %int %k"), Some(1));
    assert_eq!(trips("OpSGreaterThanEqual", "OpNot %int %k"), Some(0));
    assert_eq!(trips("OpSLessThan", "OpNot %int %k"), Some(1));
    assert_eq!(trips("OpSLessThan", "OpSRem %int %k %i3"), None);
    assert_eq!(trips("OpINotEqual", "OpShiftRightArithmetic %int %k %i1"), None);
    assert_eq!(trips("OpINotEqual", "OpSDiv %int %k %i0"), None);
    assert_eq!(trips("OpINotEqual", "OpShiftLeftLogical %int %k %i-1"), None);
}

#[test]
fn inner_loops_and_selections_keep_their_controls() {
    let inner = "OpBranch %in
        %in = OpLabel
        %j = OpPhi %int %i0 %body %j_next %in
        %j_next = OpIAdd %int %j %i1
        %again = OpSLessThan %bool %j %k
        OpLoopMerge %out %in DontUnroll
        OpBranchConditional %again %in %out
        %out = OpLabel
        OpSelectionMerge %join Flatten
        OpBranchConditional %again %join %else
        %else = OpLabel
        OpStore %int_var %j
        OpBranch %join
        %join = OpLabel";
    let outcome = unroll(&counted("Unroll", "%i3", inner)).runs_alike();
    assert_eq!([outcome.count(Op::LoopMerge), outcome.lines("DontUnroll").len()], [3, 3]);
    assert_eq!([outcome.count(Op::SelectionMerge), outcome.lines("Flatten").len()], [3, 3]);

    // The inner trip count is constant only once the outer loop is gone.
    let outcome = unroll(&counted("Unroll", "%i3", &inner.replace("DontUnroll", "Unroll"))).runs_alike();
    assert_eq!(outcome.count(Op::LoopMerge), 0);
}

/// Loops of `trips` trips, each in the one before.
fn nest(depth: usize, trips: &str, body: &str) -> String {
    let open = |at: usize| {
        let from = if at == 0 { "%entry".to_owned() } else { format!("%header{}", at - 1) };
        format!(
            "OpBranch %header{at}
             %header{at} = OpLabel
             %k{at} = OpPhi %int %i0 {from} %next{at} %latch{at}
             OpLoopMerge %exit{at} %latch{at} Unroll\n"
        )
    };
    let close = |at: usize| {
        format!(
            "OpBranch %latch{at}
             %latch{at} = OpLabel
             %next{at} = OpIAdd %int %k{at} %i1
             %more{at} = OpSLessThan %bool %next{at} {trips}
             OpBranchConditional %more{at} %header{at} %exit{at}
             %exit{at} = OpLabel\n"
        )
    };
    let (opening, closing) =
        (String::from_iter((0..depth).map(open)), String::from_iter((0..depth).rev().map(close)));
    format!("{opening}OpBranch %body\n%body = OpLabel\n{body}\n{closing}")
}

#[test]
fn a_deep_nest_goes_in_one_run() {
    let outcome = unroll(&nest(150, "%i1", "OpStore %int_var %k0")).runs_alike();
    assert_eq!(outcome.count(Op::LoopMerge), 0);
}

#[test]
fn the_size_of_a_module_is_bounded_in_words_and_for_good() {
    let name = format!("OpName %x \"{}\"\n%x = OpLoad %int %int_var", "x".repeat(100_000));
    let words = assemble(&shader(&nest(4, "%i8", &name))).words;
    let output = canonicalize(&words, true);
    assert_eq!(count(&output, &[Op::LoopMerge]), 2);
    assert!(canonicalize(&output, true) == output);
}

#[test]
fn breaks_and_continues_leave_constructs_that_run_once() {
    let constructs = |body: &str| {
        let outcome = unroll(&counted("Unroll", "%i3", body)).runs_alike();
        assert!(outcome.lines("Unroll").is_empty());
        [Op::Switch, Op::LoopMerge].map(|opcode| outcome.count(opcode))
    };
    assert_eq!(constructs(&leave_for("%exit")), [1, 0]);
    assert_eq!(constructs(&leave_for("%latch")), [3, 0]);
    assert_eq!(constructs(&(leave_for("%latch") + &leave_for("%exit"))), [3, 1]);
}

#[test]
fn copies_keep_names_and_groups() {
    let notes = "OpName %x \"x\"
        OpDecorate %group RelaxedPrecision
        %group = OpDecorationGroup
        OpGroupDecorate %group %x %v\n";
    let outcome = unroll(&(notes.to_owned() + &counted("Unroll", "%i4", READ_LANE)));
    assert_eq!([Op::Name, Op::GroupDecorate, Op::CompositeExtract].map(|it| outcome.count(it)), [4, 5, 4]);
}

#[test]
fn a_counter_that_is_narrowed_for_storage_is_still_converted() {
    let body = "OpCapability StorageBuffer16BitAccess
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        %short = OpTypeInt 16 1
        %block = OpTypeStruct %short
        %block_ptr = OpTypePointer StorageBuffer %block
        %short_ptr = OpTypePointer StorageBuffer %short
        %buffer = OpVariable %block_ptr StorageBuffer ; global
        %narrow = OpSConvert %short %k
        %p = OpAccessChain %short_ptr %buffer %i0
        OpStore %p %narrow";
    let outcome = unroll(&counted("Unroll", "%i2", body));
    assert_eq!([Op::LoopMerge, Op::SConvert].map(|opcode| outcome.count(opcode)), [0, 2]);
}

#[test]
fn a_loop_that_another_construct_overlaps_stays() {
    let select = |merge: &str| {
        format!(
            "%is = OpIEqual %bool %n %i0
             OpSelectionMerge {merge} None
             OpBranchConditional %is %then %join
             %then = OpLabel
             OpBranch %join
             %join = OpLabel\n"
        )
    };
    let from_outside = counted("Unroll", "%i4", STORE_COUNTER)
        .replace("%i0 %entry", "%i0 %join")
        .replace("OpBranch %header\n         %header", &(select("%body") + "OpBranch %header\n%header"));
    for lines in [
        counted("Unroll", "%i4", &select("%header")),
        counted("Unroll", "%i4", &select("%exit")),
        from_outside,
    ] {
        let words = assemble(&shader(&lines)).words;
        assert_eq!(canonicalize(&words, true), words);
    }
}

#[test]
fn the_report_says_why_a_marked_loop_stays() {
    let kept = |control, bound| {
        let words = fold(&counted(control, bound, READ_LANE)).input.words;
        let (_, report) = lanefold::Canonicalizer::new().unroll(4).run_spirv(&words).unwrap();
        Vec::from_iter(report.kept_loops.iter().map(|it| it.reason))
    };
    assert_eq!([kept("Unroll", "%i3"), kept("None", "%n")], [[""; 0]; 2]);
    assert!(matches!(kept("Unroll", "%n")[..], [reason] if reason.contains("trips")));
}
