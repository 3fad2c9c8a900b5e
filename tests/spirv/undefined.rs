//! An undefined lane may become a constant, but no lane that could be poison.

use crate::support::assemble::moves;
use crate::support::{Outcome, fold};

/// Folds `lines`, which make the `%r` that is stored from `%a`, `%b`, `%x`, `%k`, `%u` and `%u4`.
fn stored(ty: &str, lines: &str) -> Outcome {
    fold(&format!(
        "%u = OpUndef %float ; global
         %u4 = OpUndef %vec4 ; global
         %a = OpLoad %vec4 %vec4_var
         %b = OpLoad %vec4 %vec4_var
         %x = OpLoad %float %float_var
         %k = OpLoad %int %int_var
         {lines}
         OpStore %{ty}_var %r"
    ))
    .runs_alike()
}

#[test]
fn a_move_that_only_makes_lanes_undefined_stays() {
    for (ty, lines) in [
        ("vec4", "%r = OpCompositeInsert %vec4 %u %a 1"),
        ("vec4", "%r = OpVectorInsertDynamic %vec4 %a %u %k"),
        ("vec4", "%r = OpVectorShuffle %vec4 %a %u4 0 1 2 7"),
        ("vec4", "%r = OpVectorShuffle %vec4 %a %a 0 5 2 4294967295"),
        ("vec4", "%r = OpVectorShuffle %vec4 %a %b 0 1 2 4294967295"),
        ("vec4", "%r = OpVectorShuffle %vec4 %u4 %a 4 5 6 4294967295"),
        ("mat4", "%m = OpLoad %mat4 %mat4_var\n%r = OpCompositeInsert %mat4 %u4 %m 2"),
        ("float", "%v = OpCompositeConstruct %vec4 %x %u %u %x\n%r = OpVectorExtractDynamic %float %v %k"),
    ] {
        assert!(stored(ty, lines).is_unchanged(), "{lines}");
    }
}

#[test]
fn moves_still_fold_where_the_lane_stays_undefined() {
    for lines in [
        "%s = OpVectorShuffle %vec4 %a %b 0 5 4294967295 3\n%r = OpVectorShuffle %vec4 %s %s 1 0 2 3",
        "%s = OpVectorShuffle %vec4 %a %a 1 0 2 3\n%r = OpVectorShuffle %vec4 %s %s 1 4 2 4294967295",
        "%s = OpCompositeInsert %vec4 %x %a 1\n%r = OpCompositeInsert %vec4 %u %s 1",
        "%s = OpCompositeInsert %vec4 %x %u4 0\n%r = OpCompositeInsert %vec4 %x %s 1",
        "%s = OpVectorShuffle %vec3 %a %a 0 1 2\n%r = OpCompositeConstruct %vec4 %s %u",
    ] {
        assert_eq!(moves(&stored("vec4", lines).output), 1, "{lines}");
    }
}

#[test]
fn undefined_lanes_that_nothing_reads_hold_nothing_back() {
    let lines = "%s = OpVectorShuffle %vec4 %a %b 0 1 4294967295 4294967295\n%r = OpVectorShuffle %vec4 %s %a 0 1 6 7";
    assert_eq!(stored("vec4", lines).body(), ["OpStore %vec4_var %a"]);
}

#[test]
fn an_undefined_lane_may_become_a_constant() {
    assert_eq!(moves(&stored("vec2", "%r = OpCompositeConstruct %vec2 %f1 %u").output), 0);
    assert_eq!(
        stored("float", "%r = OpVectorExtractDynamic %float %u4 %k").body(),
        ["OpStore %float_var %u"]
    );
}

#[test]
fn other_decorations_do_not_hide_an_undefined_lane() {
    let lines = "OpDecorate %r RelaxedPrecision
        %s = OpCompositeInsert %vec4 %u %a 1
        %r = OpVectorShuffle %vec4 %s %s 1 1 0 0";
    assert!(stored("vec4", lines).is_unchanged());
}
