//! What the engine makes of each modelled instruction.

use spirv::Op;

use crate::support::assemble::moves;
use crate::support::fold;

#[test]
fn a_construct_of_extracts_is_one_shuffle_with_the_same_id_and_name() {
    let outcome = fold(
        "OpName %x \"x\"
         OpName %r \"r\"
         %v = OpLoad %vec4 %vec4_var
         %x = OpCompositeExtract %float %v 0
         %z = OpCompositeExtract %float %v 2
         %r = OpCompositeConstruct %vec3 %z %x %z
         OpStore %vec3_var %r",
    );
    assert_eq!(outcome.body(), ["%r = OpVectorShuffle %vec3 %v %v 2 0 2", "OpStore %vec3_var %r"]);
    assert_eq!(outcome.lines("OpName"), ["OpName %r \"r\""]);
}

#[test]
fn a_point_is_made_homogeneous_in_one_instruction() {
    for (ty, prepare) in [("vec3", "OpCopyObject %vec3 %v"), ("vec4", "OpVectorShuffle %vec3 %v %v 0 1 2")] {
        let outcome = fold(&format!(
            "%v = OpLoad %{ty} %{ty}_var
             %p = {prepare}
             %x = OpCompositeExtract %float %p 0
             %y = OpCompositeExtract %float %p 1
             %z = OpCompositeExtract %float %p 2
             %r = OpCompositeConstruct %vec4 %x %y %z %f1
             OpStore %vec4_var %r"
        ));
        assert_eq!(outcome.runs_alike().body().len(), 2);
    }
}

#[test]
fn a_transpose_lane_by_lane_is_one_instruction() {
    let mut text: String = (0..4).map(|column| format!("%c{column} = OpLoad %vec4 %vec4_var\n")).collect();
    for row in 0..4 {
        text.extend(
            (0..4).map(|column| format!("%e{row}{column} = OpCompositeExtract %float %c{column} {row}\n")),
        );
        text += &format!("%r{row} = OpCompositeConstruct %vec4 %e{row}0 %e{row}1 %e{row}2 %e{row}3\n");
    }
    let outcome = fold(&(text + "%m = OpCompositeConstruct %mat4 %r0 %r1 %r2 %r3\nOpStore %mat4_var %m"));
    assert_eq!((outcome.count(Op::Transpose), moves(&outcome.output)), (1, 2));
    outcome.runs_alike();
}

#[test]
fn arithmetic_is_joined_only_under_the_same_decorations() {
    for (decorated, expected) in [("", &[""][..]), ("x y", &["NoContraction"]), ("x", &["NoContraction", ""])]
    {
        let decorations = decorated.split_whitespace().map(|it| format!("OpDecorate %{it} NoContraction\n"));
        let outcome = fold(
            &(decorations.collect::<String>()
                + "%a = OpLoad %vec2 %vec2_var
               %b = OpLoad %vec2 %vec2_var
               %a0 = OpCompositeExtract %float %a 0
               %a1 = OpCompositeExtract %float %a 1
               %b0 = OpCompositeExtract %float %b 0
               %b1 = OpCompositeExtract %float %b 1
               %x = OpFMul %float %a0 %b0
               %y = OpFMul %float %b1 %a1
               %r = OpCompositeConstruct %vec2 %x %y
               OpStore %vec2_var %r"),
        );
        assert_eq!(outcome.runs_alike().decorations("OpFMul"), expected);
    }
}

#[test]
fn lanes_are_followed_through_matrices() {
    let outcome = fold(
        "%a = OpLoad %vec2 %vec2_var
         %b = OpLoad %vec2 %vec2_var
         %m = OpCompositeConstruct %mat2 %a %b
         %n = OpCompositeInsert %mat2 %f1 %m 0 1
         %column = OpCompositeExtract %vec2 %n 1
         %lane = OpCompositeExtract %float %n 0 1
         OpStore %vec2_var %column
         OpStore %float_var %lane",
    );
    assert_eq!(outcome.body(), ["OpStore %vec2_var %b", "OpStore %float_var %f1"]);
}

#[test]
fn constant_indices_become_literals() {
    let outcome = fold(
        "%indices = OpConstantComposite %ivec2 %i0 %i3
         %v = OpLoad %vec4 %vec4_var
         %k = OpCompositeExtract %int %indices 1
         %x = OpVectorExtractDynamic %float %v %k
         %w = OpVectorInsertDynamic %vec4 %v %f2 %i1
         OpStore %float_var %x
         OpStore %vec4_var %w",
    );
    assert_eq!(outcome.stored(), ["OpCompositeExtract %float %v 3", "OpCompositeInsert %vec4 %f2 %v 1"]);
}

#[test]
fn an_index_is_read_in_its_own_width() {
    let outcome = fold(
        "OpCapability Int64
         %ulong = OpTypeInt 64 0
         %beyond = OpConstant %ulong 4294967297
         %one = OpConstant %ulong 1
         %v = OpLoad %vec4 %vec4_var
         %x = OpVectorExtractDynamic %float %v %beyond
         %y = OpVectorExtractDynamic %float %v %one
         OpStore %float_var %x
         OpStore %float_var %y",
    );
    assert_eq!(outcome.stored(), ["OpUndef %float", "OpCompositeExtract %float %v 1"]);
}

#[test]
fn a_dynamic_insert_is_read_back() {
    let outcome = fold(
        "%v = OpLoad %vec4 %vec4_var
         %k = OpLoad %int %int_var
         %w = OpVectorInsertDynamic %vec4 %v %f2 %k
         %x = OpVectorExtractDynamic %float %w %k
         OpStore %float_var %x",
    );
    assert_eq!(outcome.body(), ["OpStore %float_var %f2"]);
}

#[test]
fn constants_are_reused_or_declared_with_their_exact_bits() {
    let outcome = fold(
        "OpCapability Int16
         OpCapability Float64
         %short = OpTypeInt 16 1
         %double = OpTypeFloat 64
         %svec2 = OpTypeVector %short 2
         %dvec2 = OpTypeVector %double 2
         %bvec2 = OpTypeVector %bool 2
         %minus = OpConstant %short -3
         %zero = OpConstant %double -0.0
         %true = OpConstantTrue %bool
         %no_shorts = OpConstantNull %svec2
         %no_doubles = OpConstantNull %dvec2
         %no_bools = OpConstantNull %bvec2
         %known = OpConstantComposite %vec2 %f1 %f2
         %s = OpCompositeInsert %svec2 %minus %no_shorts 0
         %d = OpCompositeInsert %dvec2 %zero %no_doubles 0
         %b = OpCompositeInsert %bvec2 %true %no_bools 0
         %v = OpCompositeConstruct %vec2 %f1 %f2
         %use_s = OpSNegate %svec2 %s
         %use_d = OpFNegate %dvec2 %d
         %use_b = OpLogicalNot %bvec2 %b
         OpStore %vec2_var %v",
    );
    assert_eq!(moves(&outcome.output), 0);
    assert_eq!(outcome.lines("OpStore"), ["OpStore %vec2_var %known"]);
    for composite in ["Composite %svec2 %minus %", "Composite %dvec2 %zero %", "Composite %bvec2 %true %"] {
        assert_eq!(outcome.lines(composite).len(), 1, "{composite}");
    }
    assert_eq!([outcome.lines("OpConstant %double").len(), outcome.count(Op::ConstantFalse)], [2, 1]);
}

#[test]
fn undef_does_not_spread_through_arithmetic() {
    let outcome = fold(
        "%undef = OpUndef %int ; global
         %v = OpLoad %ivec2 %ivec2_var
         %w = OpVectorShuffle %ivec2 %v %v 0 4294967295
         %x = OpCompositeExtract %int %w 1
         %zero = OpBitwiseAnd %int %x %i0
         OpStore %int_var %zero",
    );
    assert_eq!(
        outcome.runs_alike().body(),
        ["%zero = OpBitwiseAnd %int %undef %i0", "OpStore %int_var %zero"]
    );
}

#[test]
fn spec_constants_are_values_like_any_other() {
    let outcome = fold(
        "OpDecorate %k SpecId 0
         %k = OpSpecConstant %int 7
         %v = OpLoad %vec4 %vec4_var
         %x = OpVectorExtractDynamic %float %v %k
         %pair = OpCompositeConstruct %ivec2 %k %i1
         %first = OpCompositeExtract %int %pair 0
         OpStore %float_var %x
         OpStore %ivec2_var %pair
         OpStore %int_var %first",
    );
    let stored = [
        "OpVectorExtractDynamic %float %v %k",
        "OpCompositeConstruct %ivec2 %k %i1",
        "OpSpecConstant %int 7",
    ];
    assert_eq!(outcome.stored(), stored);
}

#[test]
fn values_merge_only_under_dominance_and_phis_follow() {
    let outcome = fold(
        "%v = OpLoad %ivec2 %ivec2_var
         %x = OpCompositeExtract %int %v 0
         %small = OpSLessThan %bool %x %i2
         OpSelectionMerge %join DontFlatten
         OpBranchConditional %small %yes %no
         %yes = OpLabel
         %x_again = OpCompositeExtract %int %v 0
         %y_here = OpCompositeExtract %int %v 1
         OpStore %int_var %y_here
         OpBranch %join
         %no = OpLabel
         %y = OpCompositeExtract %int %v 1
         OpBranch %join
         %join = OpLabel
         %r = OpPhi %int %x_again %yes %y %no
         OpStore %int_var %r",
    );
    assert_eq!(outcome.lines("OpPhi"), ["%r = OpPhi %int %x %yes %y %no"]);
    assert_eq!(outcome.runs_alike().count(Op::CompositeExtract), 3);
}

#[test]
fn a_module_of_the_other_byte_order_keeps_it() {
    let outcome = fold("%v = OpCompositeConstruct %vec2 %f1 %f2\nOpStore %vec2_var %v");
    let swapped = |words: &[u32]| words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>();
    assert!(!outcome.is_unchanged());
    assert_eq!(lanefold::canonicalize_spirv(&swapped(&outcome.input.words)), Ok(swapped(&outcome.output)));
}

#[test]
fn with_long_vectors_a_construct_may_have_one_part() {
    let outcome = fold(
        "OpCapability LongVectorEXT
         OpExtension \"SPV_EXT_long_vector\"
         %v = OpLoad %vec4 %vec4_var
         %same = OpCompositeConstruct %vec4 %v
         OpStore %vec4_var %same",
    );
    assert_eq!(outcome.body(), ["OpStore %vec4_var %v"]);
}

#[test]
fn a_dynamic_index_into_a_column_stays_two_instructions() {
    let outcome = fold(
        "%m = OpLoad %mat2 %mat2_var
         %k = OpLoad %int %int_var
         %column = OpCompositeExtract %vec2 %m 1
         %x = OpVectorExtractDynamic %float %column %k
         OpStore %float_var %x",
    );
    assert!(outcome.is_unchanged());
}
