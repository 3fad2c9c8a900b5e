//! Values with different decorations stay apart, and a replacement keeps them.

use spirv::Op;

use crate::support::fold;

const SWIZZLE: &str = "
    %v = OpLoad %vec4 %vec4_var
    %x = OpCompositeExtract %float %v 0
    %y = OpCompositeExtract %float %v 1
    %r = OpCompositeConstruct %vec2 %y %x
    OpStore %vec2_var %r";

#[test]
fn a_constant_crosses_a_hundred_changes_of_decorations_in_one_run() {
    let step = |at: usize| {
        let decorate = if at.is_multiple_of(2) {
            format!("OpDecorate %v{at} RelaxedPrecision\n")
        } else {
            String::new()
        };
        format!("{decorate}%v{at} = OpVectorShuffle %vec2 %v{0} %v{0} 1 0\n", at - 1)
    };
    let chain = String::from_iter((1..=100).map(step));
    let outcome = fold(&format!("%v0 = OpConstantComposite %vec2 %f1 %f2\n{chain}OpStore %vec2_var %v100"));
    assert_eq!(outcome.body(), ["OpStore %vec2_var %v0"]);
}

#[test]
fn moves_with_the_same_decorations_fold() {
    let decorations: String =
        ["v", "x", "y", "r"].map(|id| format!("OpDecorate %{id} RelaxedPrecision\n")).concat();
    let outcome = fold(&(decorations + SWIZZLE));
    assert_eq!(outcome.stored(), ["OpVectorShuffle %vec2 %v %v 1 0"]);
    assert_eq!(
        outcome.lines("OpDecorate"),
        ["OpDecorate %v RelaxedPrecision", "OpDecorate %r RelaxedPrecision"]
    );
}

#[test]
fn a_group_loses_the_targets_that_go() {
    let group =
        "OpDecorate %group RelaxedPrecision\n%group = OpDecorationGroup\nOpGroupDecorate %group %x %y %r";
    let outcome = fold(&(group.to_owned() + SWIZZLE));
    assert_eq!(outcome.lines("OpGroupDecorate"), ["OpGroupDecorate %group %r"]);
}

#[test]
fn equal_moves_with_different_decorations_are_not_merged() {
    let outcome = fold(
        "OpDecorate %b RelaxedPrecision
         OpDecorate %c NoContraction
         OpDecorate %d RelaxedPrecision
         %v = OpLoad %vec4 %vec4_var
         %a = OpCompositeExtract %float %v 0
         %b = OpCompositeExtract %float %v 0
         %c = OpCompositeExtract %float %v 0
         %d = OpCompositeExtract %float %v 0
         %r = OpExtInst %float %glsl 50 %a %b %c
         %glsl = OpExtInstImport \"GLSL.std.450\"
         %s = OpFAdd %float %r %d",
    );
    assert_eq!(outcome.decorations("OpCompositeExtract"), ["", "RelaxedPrecision", "NoContraction"]);
    assert_eq!(outcome.lines("OpFAdd"), ["%s = OpFAdd %float %r %b"]);
}

#[test]
fn a_non_uniform_copy_stays_and_a_plain_one_goes() {
    let outcome = fold(
        "OpCapability ShaderNonUniform
         OpExtension \"SPV_EXT_descriptor_indexing\"
         OpDecorate %marked NonUniform
         %k = OpLoad %int %int_var
         %plain = OpCopyObject %int %k
         %marked = OpCopyObject %int %plain
         OpStore %int_var %marked",
    );
    assert_eq!(outcome.body(), ["%marked = OpCopyObject %int %k", "OpStore %int_var %marked"]);
    assert_eq!(outcome.decorations("OpCopyObject"), ["NonUniform"]);
}

#[test]
fn a_move_that_folds_to_a_value_with_other_decorations_becomes_a_copy() {
    let outcome = fold(
        "OpDecorate %pair RelaxedPrecision
         OpDecorate %x RelaxedPrecision
         %a = OpLoad %float %float_var
         %pair = OpCompositeConstruct %vec2 %a %f1
         %x = OpCompositeExtract %float %pair 0
         OpStore %float_var %x",
    );
    assert_eq!(outcome.body(), ["%x = OpCopyObject %float %a", "OpStore %float_var %x"]);
    assert_eq!(outcome.lines("OpDecorate"), ["OpDecorate %x RelaxedPrecision"]);
}

#[test]
fn every_new_instruction_has_the_decorations_of_those_it_replaces() {
    let mut text = String::new();
    for (lane, source) in ["a", "a", "b", "c"].iter().enumerate() {
        text += &format!(
            "%e{lane} = OpCompositeExtract %float %{source} {lane}\nOpDecorate %e{lane} RelaxedPrecision\n"
        );
    }
    let outcome = fold(&format!(
        "%a = OpLoad %vec4 %vec4_var\n%b = OpLoad %vec4 %vec4_var\n%c = OpLoad %vec4 %vec4_var\n{text}
         %r = OpCompositeConstruct %vec4 %e0 %e1 %e2 %e3
         OpDecorate %r RelaxedPrecision
         OpStore %vec4_var %r"
    ));
    assert_eq!(outcome.decorations("OpVectorShuffle"), ["RelaxedPrecision"; 2]);
    assert_eq!(outcome.runs_alike().count(Op::Decorate), 2);
}

#[test]
fn dead_moves_go_whatever_their_decorations() {
    let mut text = "%v0 = OpLoad %vec2 %vec2_var\n".to_owned();
    for link in 1..=40 {
        text += &format!("%v{link} = OpVectorShuffle %vec2 %v{0} %v{0} 1 0\n", link - 1);
        text += &format!("OpDecorate %v{link} {}\n", ["RelaxedPrecision", "NoContraction"][link % 2]);
    }
    let outcome = fold(&text);
    assert_eq!((outcome.body().len(), outcome.count(Op::Decorate)), (0, 0));
}

#[test]
fn a_built_in_constant_is_neither_read_nor_reused() {
    let outcome = fold(
        "OpDecorate %size BuiltIn WorkgroupSize
         %size = OpConstantComposite %ivec3 %i1 %i1 %i1
         %ones = OpCompositeConstruct %ivec3 %i1 %i1 %i1
         OpStore %ivec3_var %ones",
    );
    assert_eq!(outcome.stored(), ["OpConstantComposite %ivec3 %i1 %i1 %i1"]);
    assert_eq!(outcome.lines("%size").len(), 2);
}

#[test]
fn a_replacement_stays_on_its_line() {
    let text =
        SWIZZLE.replace("%r =", "OpLine %file 7 1\n%r =").replace("OpStore", "OpLine %file 8 1\nOpStore");
    let outcome = fold(&format!("%file = OpString \"a.comp\"\n{text}"));
    assert_eq!(
        outcome.body()[..3],
        ["OpLine %file 7 1", "%r = OpVectorShuffle %vec2 %v %v 1 0", "OpLine %file 8 1"]
    );
}
