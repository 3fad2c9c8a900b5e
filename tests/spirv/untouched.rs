//! What must come back word for word.

use crate::support::assemble::{assemble, instructions, moves};
use crate::support::shader::shader;
use crate::support::{fold, unroll};

/// `%same` is `%v`.
const IDENTITY: &str = "%v = OpLoad %vec2 %vec2_var\n%same = OpVectorShuffle %vec2 %v %v 0 1\n";

#[test]
fn twin_constants_and_local_undefs_are_nothing_to_fold() {
    let outcome = fold(
        "%twin = OpConstant %float 1
         %null = OpConstantNull %float
         %undef = OpUndef %vec2
         %x = OpLoad %float %float_var
         %k = OpLoad %int %int_var
         %a = OpCompositeConstruct %vec3 %x %f1 %twin
         %b = OpCompositeConstruct %vec4 %null %f0 %x %x
         %c = OpVectorInsertDynamic %vec4 %b %twin %k
         OpStore %vec3_var %a
         OpStore %vec4_var %c
         OpStore %vec2_var %undef",
    );
    assert!(outcome.is_unchanged(), "{:#?}", outcome.body());
}

#[test]
fn what_an_unknown_operand_might_name_is_kept() {
    let users = [
        "!60000 %same",
        "%set = OpExtInstImport \"Vendor.unheard.of\"\n%r = OpExtInst %vec2 %set 1 %same",
        "%r = OpLoad %vec2 %vec2_var 1073741824 %same",
    ];
    for user in users {
        assert!(fold(&format!("{IDENTITY}{user}")).is_unchanged(), "{user}");
    }
}

#[test]
fn a_literal_that_equals_an_id_is_no_use_of_it() {
    let users = [
        "%r = OpLoad %vec2 %vec2_var 2 %same",
        "%set = OpExtInstImport \"OpenCL.std\"\n%r = OpExtInst %vec2 %set 171 %i0 %float_var %same",
        "OpSelectionMerge %end None\nOpSwitch %i0 %end %same %end\n%end = OpLabel",
    ];
    for user in users {
        let outcome = fold(&format!("{IDENTITY}{user}"));
        let others = instructions(&outcome.input.words).filter(|words| words[0] & 0xFFFF != 79);
        assert!(instructions(&outcome.output).eq(others), "{user}");
    }
}

#[test]
fn moves_fold_around_an_unknown_instruction_and_its_result() {
    let outcome = fold(&format!(
        "{IDENTITY}%new = !60000 %vec2 %v
         %x = OpCompositeExtract %float %new 0
         OpStore %vec2_var %same"
    ));
    assert_eq!(moves(&outcome.output), 1);
    assert_eq!(outcome.output.len(), outcome.input.words.len() - 7);
}

#[test]
fn an_unknown_instruction_may_end_a_block() {
    let outcome = fold(&format!("{IDENTITY}!60000 %next\n%next = OpLabel\nOpStore %vec2_var %same"));
    assert_eq!(moves(&outcome.output), 0);
}

#[test]
fn debug_values_follow_their_value() {
    let outcome = fold(&format!(
        "%set = OpExtInstImport \"NonSemantic.Notes\"\n{IDENTITY}%note = OpExtInst %void %set 29 %same"
    ));
    assert_eq!(outcome.body(), ["%note = OpExtInst %void %set 29 %v"]);
}

#[test]
fn the_cases_of_a_wide_switch_are_read_in_pairs_of_words() {
    let outcome = fold(
        "%long = OpTypeInt 64 1
         %key = OpConstant %long 5
         OpSelectionMerge %end None
         OpSwitch %key %end 4294967296u64 %case
         %case = OpLabel
         %dead = OpCompositeConstruct %vec2 %f0 %f1
         OpBranch %end
         %end = OpLabel",
    );
    assert_eq!(moves(&outcome.output), 0);
}

#[test]
fn storage_only_types_are_left_alone() {
    for (scalar, capability) in
        [("OpTypeFloat 16", "Float16"), ("OpTypeInt 16 0", "Int16"), ("OpTypeInt 8 1", "Int8")]
    {
        let text = format!(
            "%small = {scalar}
             %pair = OpTypeVector %small 2
             %v = OpBitcast %pair %i0
             %x = OpVectorExtractDynamic %small %v %i7
             %y = OpBitcast %small %x"
        );
        assert!(fold(&text).is_unchanged());
        assert_eq!(moves(&fold(&format!("OpCapability {capability}\n{text}")).output), 0);
    }
}

#[test]
fn partly_undefined_constants_are_opaque() {
    let outcome = fold(
        "%undef = OpUndef %float ; global
         %partly = OpConstantComposite %vec2 %f1 %undef
         %y = OpCompositeExtract %float %partly 0
         OpStore %float_var %y",
    );
    assert!(outcome.is_unchanged());
}

#[test]
fn unreachable_code_keeps_what_it_names() {
    let text = format!("{IDENTITY}OpReturn\n%dead = OpLabel\n%x = OpCompositeExtract %float %same 0");
    assert!(fold(&text).is_unchanged());
}

#[test]
fn a_loop_with_an_unknown_instruction_is_not_unrolled() {
    assert!(unroll(&crate::unrolling::counted("Unroll", "%i3", "!60000 %k")).is_unchanged());
}

#[test]
fn a_module_with_no_ids_to_spare_is_not_given_more() {
    let mut module = assemble(&shader("%v = OpCompositeConstruct %vec2 %f1 %f2\nOpStore %vec2_var %v"));
    module.words[3] = 0x3F_FFFF;
    assert_eq!(lanefold::canonicalize_spirv(&module.words), Ok(module.words));
}
