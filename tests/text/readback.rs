//! Splices beside ops that `mlir-opt` does not know. Those that it does are in `snapshots/readback`.

use lanefold::soundness::{Checker, Verdict};
use lanefold::{Module, canonicalize};

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(canonicalize(before).unwrap(), after);
    assert_eq!(canonicalize(after).unwrap(), after, "a second run changes it");
}

#[track_caller]
fn check_stays(text: &str) {
    check(text, text);
}

#[test]
fn an_arrow_belongs_to_the_op_before_it() {
    check("%c = vector.vscale\n%t = x.now => !x.time\n", "%t = x.now => !x.time\n");
    check_stays("%c = vector.vscale\nx.now => !x.time\nx.await %c =>\n  x.y\n");
}

#[test]
fn an_op_without_a_type_is_ended_before_a_new_kind_of_token() {
    check("x.wait\nvector.vscale\n%b = x.b\n", "x.wait\narith.constant false\n%b = x.b\n");
    check(
        "\tx.wait %a = vector.vscale\n\t\"x.b\"() : () -> ()",
        "\tx.wait\n\tarith.constant false\n\t\"x.b\"() : () -> ()",
    );
    check("x.wait\n%a = vector.vscale\n%b = x.b\n", "x.wait\n%b = x.b\n");
    check("x.wait // a\n\0vector.vscale %b = x.b", "x.wait // a\narith.constant false\n\0 %b = x.b");
    check("x.wait : i8\nvector.vscale\n%b = x.b\n", "x.wait : i8\n%b = x.b\n");
    check("x.wait loc(#l)\nvector.vscale\n%b = x.b\n", "x.wait loc(#l)\n%b = x.b\n");
}

#[test]
fn two_ops_do_not_become_one() {
    check("%a = x.a\nindex.use %a\nvector.vscale\n#0 = 1", "%a = x.a\nindex.use %a loc(unknown)\n#0 = 1");
    let unchanged = "scf.if\nvector.vscale\n";
    assert_eq!(Module::parse(unchanged).unwrap().to_string(), unchanged);
    check_stays("scf.if\n#alias = 1\nx.b");
    check("  x.a on %d = vector.vscale x.b\r\n", "  x.a on loc(unknown)\r\n  x.b\r\n");
    check(
        "x.script {\n  first\n  %d = vector.vscale\n    second\n}",
        "x.script {\n  first loc(unknown)\n    second\n}",
    );
}

#[test]
fn a_region_does_not_become_a_dictionary() {
    check_stays("x.y { %a = arith.constant 1 : i8 x.setting = 1 }");
    check_stays("x.y { x.flag\n %a = arith.constant 1 : i8 }");
    check("x.y { %a = arith.constant 1 : i8 x.yield }", "x.y { x.yield }");
    check("x.loop %i { %a = arith.constant 1 : i8 }", "x.loop %i { }");
    check_stays("func.func @f() { %a = arith.constant 1 : i8\n^next: return }");
}

#[test]
fn operands_that_may_name_arguments_stay_apart() {
    let values = "%a = x.a : i8\n%z = arith.constant 0 : i8\n%b = arith.addi %a, %z : i8\n";
    check_stays(&format!("{values}x.isolated %a, %b {{ x.yield }}"));
    check_stays(&format!("{values}x.isolated (%a -> %b, %z -> %new) {{ x.use %b, %new }}"));
    check(&format!("{values}x.launch[%b] {{ x.yield }}"), "%a = x.a : i8\nx.launch[%a] { x.yield }");
    check(&format!("{values}x.loop %i = %b {{ x.use %i }}"), "%a = x.a : i8\nx.loop %i = %a { x.use %i }");
    check(&format!("{values}x.open %b {{ x.use %a, %b }}"), "%a = x.a : i8\nx.open %a { x.use %a, %a }");
}

#[test]
fn an_argument_may_have_another_type_than_the_value_that_it_shadows() {
    let text = |other: &str| {
        format!(
            "%a = arith.constant 1 : i8\n%o = x.o\nx.y (%a: f32) {{ %n = arith.negf %a : f32\n x.use %n{other} }}"
        )
    };
    check_stays(&text(""));
    assert!(canonicalize(&text(", %o")).unwrap_err().to_string().contains("has type i8, but is used as f32"));
}

#[test]
fn the_checker_blames_no_fold_for_a_name_that_is_then_read_otherwise() {
    let shadowed =
        |dead: &str| format!("%a = arith.constant 1 : i8\nx.y %a {{\n%gone = {dead}\nx.use %a\n}}");
    for body in [
        shadowed("arith.addi %o, %o : i8") + "\nreturn",
        shadowed("arith.negf %a : f32") + "\nreturn",
        "cf.br ^b\n^a: %gone = arith.ori %x, %x : i8\nx.y %gone { x.use %o }\nreturn\n^b: %x = x.x : i8\ncf.br ^a".to_owned(),
    ] {
        let before = format!("func.func @f(%o: i8) {{\n{body} }}");
        let after = canonicalize(&before).unwrap();
        assert!(!after.contains("%gone"), "{after}");
        let checked = Checker::new().run(&Module::parse(before).unwrap(), &Module::parse(after).unwrap()).unwrap();
        assert!(matches!(&checked[..], [only] if !matches!(only.verdict, Verdict::Wrong(_))), "{body}");
    }
}

#[test]
fn a_region_that_both_hides_a_name_and_uses_outer_values_stays() {
    check_stays(
        "%a = x.a : i8\n%z = arith.constant 0 : i8\n%b = arith.addi %a, %z : i8\n\
         x.y {\n %a = x.other : i8\n x.use %a, %b\n}",
    );
}

#[test]
fn the_subscripts_of_an_unknown_op_get_names_of_their_own() {
    let values = "%p:2 = x.pair\n%z = arith.constant 0 : index\n%a = arith.addi %p#1, %z : index\n";
    check(&format!("{values}x.load %p[%a, %p#0]"), "%p_1, %p_2 = x.pair\nx.load %p_1[%p_2, %p_1]");
    check(&format!("{values}x.call(%a, %p#0)"), "%p:2 = x.pair\nx.call(%p#1, %p#0)");
}
