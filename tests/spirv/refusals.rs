//! Modules that are refused, with the cause and the word at fault.

use lanefold::{SpirvError, verify_spirv};
use proptest::prelude::*;

use crate::properties::config;
use crate::support::assemble::{assemble, instructions};
use crate::support::generate::shaders;
use crate::support::shader::shader;

/// The instruction at fault is on the line that ends with `; here`.
fn check(lines: &str, message: &str) {
    let text = shader(&format!("%v = OpLoad %vec4 %vec4_var\n%m = OpLoad %mat2 %mat2_var\n{lines}"));
    let offset = assemble(&text[..text[..text.find("; here").unwrap()].rfind('\n').unwrap()]).words.len();
    let error = verify_spirv(&assemble(&text).words).expect_err(lines);
    assert_eq!(error.offset(), Some(offset), "{error}");
    assert!(
        error.to_string().starts_with(&format!("word {offset}: ")) && error.to_string().contains(message),
        "{error}"
    );
}

#[test]
fn ids() {
    check("%v = OpLoad %vec4 %vec4_var ; here", "again, after word");
    check("0 = OpUndef %int ; here", "defines %0");
    check("9999 = OpUndef %int ; here", "defines %9999");
    check("OpStore %vec4_var %nothing ; here", "which is never defined");
    check("OpName %nothing \"x\" ; here", "which is never defined");
    check("%x = OpUndef %i0 ; here", "which is no type");
    check("%x = OpCompositeExtract %float %vec4 0 ; here", "which is no value");
    check("OpBranch %v ; here\n%next = OpLabel", "no block of its function");
    check("OpBranch %entry ; here\n%next = OpLabel", "targets the entry block");
}

#[test]
fn types_of_moves() {
    for (instruction, message) in [
        ("OpCompositeExtract %float %v 4", "position 4 is out of range"),
        ("OpCompositeExtract %float %v 4294967295", "out of range"),
        ("OpCompositeExtract %int %v 0", "same element type"),
        ("OpCompositeExtract %float %m 0", "the result must be"),
        ("OpCompositeExtract %float %f0 0", "must be a vector"),
        ("OpCompositeExtract %vec4 %v", "needs an index"),
        ("OpCompositeInsert %vec3 %f0 %v 0", "the result must be"),
        ("OpCompositeInsert %vec4 %vec4_var %v 0", "a pointer"),
        ("OpCompositeInsert %mat2 %v %m 0", "must be"),
        ("OpVectorShuffle %vec2 %v %v 0 8", "mask index 8 is out of range"),
        ("OpVectorShuffle %vec3 %v %v 0 1", "must have 2 rows"),
        ("OpVectorShuffle %mat2 %m %m 0 1", "must give a vector"),
        ("OpCompositeConstruct %vec3 %f0 %f1", "as many lanes"),
        ("OpCompositeConstruct %vec4 %v", "two or more"),
        ("OpCompositeConstruct %mat2 %f0 %f0 %f0 %f0", "from its columns"),
        ("OpVectorExtractDynamic %float %v %f0", "needs an integer as its index"),
        ("OpVectorExtractDynamic %vec2 %m %i0", "must read from a vector"),
        ("OpCopyObject %vec3 %v", "must have the type of"),
    ] {
        check(&format!("%r = {instruction} ; here"), message);
    }
}

#[test]
fn dominance() {
    let diamond = |join: &str| {
        format!(
            "%c = OpIEqual %bool %i0 %i1
             OpSelectionMerge %join None
             OpBranchConditional %c %yes %join
             %yes = OpLabel
             %x = OpLoad %int %int_var
             OpBranch %join
             %join = OpLabel
             {join} ; here"
        )
    };
    check(&diamond("OpStore %int_var %x"), "does not dominate");
    check(&diamond("%p = OpPhi %int %i0 %yes %x %entry"), "defined after this use");
    check(&diamond("%p = OpPhi %int %x %yes"), "one value for each block");
    check(&diamond("%p = OpPhi %int %x %yes %i0 %join"), "does not branch to its block");
    check(&diamond("OpNop\n%p = OpPhi %int %x %yes %i0 %entry"), "must come before");
    check("%r = OpCopyObject %vec4 %r ; here", "defined after this use");
    check("OpStore %int_var %entry ; here", "is a block");
    check(
        "OpBranch %a\n%b = OpLabel ; here\nOpReturn\n%a = OpLabel\nOpBranch %b\n%c = OpLabel",
        "before its dominator",
    );
    let other = "OpReturn\nOpFunctionEnd\n%other = OpFunction %void None %fn\n%start = OpLabel";
    check(&format!("{other}\nOpStore %vec4_var %v ; here"), "belongs to another function");
}

#[test]
fn structure() {
    check("OpSwitch %i0 %next ; here\n%next = OpLabel", "OpSwitch needs an OpSelectionMerge");
    check("%next = OpLabel ; here", "has no terminator");
    check("OpGroupDecorate %i0 %i1 ; here", "no decoration group");
    check("OpReturn\nOpStore %vec4_var %v ; here", "outside any block");
    check("OpSelectionMerge %next None\nOpNop ; here\nOpBranch %next\n%next = OpLabel", "and its branch");
    check("OpStore %vec4_var ; here", "ends before its operands");
    check("OpReturn 1 ; here\n%next = OpLabel", "more words than operands");
}

#[test]
fn only_shaders_need_structured_selections() {
    let text = shader(
        "%c = OpIEqual %bool %i0 %i1\nOpBranchConditional %c %a %b\n%a = OpLabel\nOpReturn\n%b = OpLabel",
    );
    assert!(verify_spirv(&assemble(&text).words).is_err());
    assert_eq!(verify_spirv(&assemble(&text.replace("Shader", "Kernel")).words), Ok(()));
    assert_eq!(verify_spirv(&assemble(&text.replace("%a %b", "%a %a")).words), Ok(()));
}

#[test]
fn headers_and_word_counts() {
    let module = assemble(&shader("")).words;
    for (offset, word, message) in [
        (0, 0x1234_5678, "not the magic number"),
        (1, 0x0002_0000, "not a version 1.x"),
        (3, u32::MAX, "above the limit"),
        (5, 17, "OpCapability has a word count of 0"),
        (5, 0xFFFF_0011, "has 65535 words, but the module ends"),
    ] {
        let mut module = module.clone();
        module[offset] = word;
        let error = verify_spirv(&module).unwrap_err();
        assert!(error.offset() == Some(offset) && error.to_string().contains(message), "{error}");
    }
}

#[test]
fn every_truncation() {
    let module = assemble(include_str!("cases/unroll-decorations.spvasm")).words;
    for length in 0..module.len() {
        let error = verify_spirv(&module[..length]).unwrap_err();
        assert!(error.offset().is_some_and(|offset| offset <= length), "{error}");
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn a_damaged_module_is_refused_or_stays_acceptable(text in shaders(), hits: [(u16, u16, u8); 2]) {
        let mut module = assemble(&text).words;
        let function: usize = instructions(&module).take_while(|it| it[0] & 0xFFFF != 54).map(<[u32]>::len).sum();
        for (place, source, how) in hits {
            let [place, source] = [place, source].map(|it| function + usize::from(it) % (module.len() - function));
            module[place] = [module[source], module[place] ^ 1, u32::from(how), module[place]][usize::from(how % 4)];
        }
        match lanefold::canonicalize_spirv(&module) {
            Ok(output) => prop_assert_eq!(verify_spirv(&output), Ok(())),
            Err(error) => prop_assert!(!matches!(error, SpirvError::Internal(_)), "{error}"),
        }
    }
}
