//! Bad input gets its cause and its place, and never a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::*;

#[test]
fn invalid_programs_get_their_diagnostics() {
    insta::glob!("../programs/invalid", "*.mlir", |path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let done = Run::from(command(&[name]).current_dir(path.parent().unwrap()).output().unwrap());
        assert_eq!((done.status, &*done.output), (1, ""));
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(path.parent().unwrap());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.remove_snapshot_suffix();
        settings.bind(|| insta::assert_snapshot!(name.trim_end_matches(".mlir"), done.messages));
    });
}

#[test]
fn messages_name_the_cause() {
    let texts = [
        "x.y \"open",
        "x.y ;",
        "func.func @f() { retrun }",
        "x.y (",
        "x.y { %a = x.z : i8",
        "x.y !x.t<",
        "#a = 1 #a = 2",
        "%a = x.y %a = x.z",
        "%a:2 = x.y : i8 vector.print %a#2 : i8",
        "vector.print %a : i8",
        "func.func @f() { cf.br ^b }",
        "func.func @f(%a: !t)",
        "func.func @f(%a: f33)",
        "func.func @f(%a: vector<0xi8>)",
        "func.func @f(%a: vector<2xtuple<>>)",
        "%a = x.y : i8 func.func @f() { x.use %a }",
        "func.func @f() { x.use %a %a = x.y }",
        "func.func @f(%a: i8) { return %a : i16 }",
        "%a, %b = vector.vscale",
        "%a = arith.constant 256 : i8",
        "%a = arith.constant 1 : f32",
        "%a = arith.constant dense<[1, 2]> : vector<3xi8>",
        "%a = arith.constant dense<\"0x010203\"> : vector<2xi8>",
        "%a = x.y %b = vector.extract %a[0] : f32",
        "%a = x.y %b = \"vector.shuffle\"(%a, %a) : (vector<2xi8>, vector<2xi8>) -> vector<2xi8>",
        "%a = x.y : i8 \"x.z\"(%a) : () -> ()",
    ];
    let line = |text: &str| {
        let error = verified(text).unwrap_err();
        format!("{text}\n    {}: {error}\n", error.span().unwrap())
    };
    insta::assert_snapshot!(String::from_iter(texts.map(line)), @r#"
    x.y "open
        1:5: this string does not end on its line
    x.y ;
        1:5: unexpected character ';'
    func.func @f() { retrun }
        1:18: retrun is no op of builtin or func, so it needs the name of its dialect
    x.y (
        1:6: expected a closing bracket, but the input ends
    x.y { %a = x.z : i8
        1:5: this `{` is never closed
    x.y !x.t<
        1:5: the `<` after !x.t is never closed
    #a = 1 #a = 2
        1:8: the alias #a is defined twice
    %a = x.y %a = x.z
        1:10: %a is defined twice
    %a:2 = x.y : i8 vector.print %a#2 : i8
        1:30: this name stands for only 2 of its op's results
    vector.print %a : i8
        1:14: %a is never defined
    func.func @f() { cf.br ^b }
        1:24: this region has no block ^b
    func.func @f(%a: !t)
        1:18: the type alias !t is not defined
    func.func @f(%a: f33)
        1:18: expected a type, but found `f33`
    func.func @f(%a: vector<0xi8>)
        1:25: a dimension cannot have the size 0
    func.func @f(%a: vector<2xtuple<>>)
        1:27: a vector cannot hold tuple<>
    %a = x.y : i8 func.func @f() { x.use %a }
        1:38: invalid x.use: the value is defined outside a region that is isolated from above
    func.func @f() { x.use %a %a = x.y }
        1:24: invalid x.use: the definition does not dominate this use
    func.func @f(%a: i8) { return %a : i16 }
        1:31: invalid return: this value has type i8, but is used as i16
    %a, %b = vector.vscale
        1:1: vector.vscale has 1 results here, but 2 are named
    %a = arith.constant 256 : i8
        1:21: this is no value of i8
    %a = arith.constant 1 : f32
        1:21: this is no value of f32
    %a = arith.constant dense<[1, 2]> : vector<3xi8>
        1:21: these elements do not have the shape of vector<3xi8>
    %a = arith.constant dense<"0x010203"> : vector<2xi8>
        1:27: 3 bytes do not fill vector<2xi8>
    %a = x.y %b = vector.extract %a[0] : f32
        1:41: expected `from`, but the input ends
    %a = x.y %b = "vector.shuffle"(%a, %a) : (vector<2xi8>, vector<2xi8>) -> vector<2xi8>
        1:15: invalid vector.shuffle: it needs the attribute `mask`
    %a = x.y : i8 "x.z"(%a) : () -> ()
        1:27: there are 0 types for 1 operands
    "#);
}

#[test]
fn the_syntax_of_older_mlir_is_named_where_it_stands() {
    for (op, place, today) in [
        ("vector.extract %v[0] : vector<4xf32>", "vector<4xf32>", "`: TYPE from vector<4xf32>`"),
        ("vector.extract %v[0] {a = 1 : i8} : !v loc(unknown)", "!v", "`: TYPE from !v`"),
        ("vector.extract %v[0 : i32] : vector<4xf32>", ":", "no type"),
        ("vector.insert %x, %v[0 : i32] : f32 into !v", ":", "no type"),
        ("vector.interleave %v, %v : !v", "!v", "`: !v -> TYPE`"),
        ("vector.reduction \"add\", %v : !v into f32", "\"add\"", "`<add>`"),
        ("vector.reduction <minf>, %v : !v into f32", "minf", "`minimumf`"),
        (
            "vector.outerproduct %v, %v {kind = #vector.kind<maxf>} : !v, !v",
            "#vector.kind<maxf>",
            "`maximumf`",
        ),
        ("vector.multi_reduction <add>, %v [0] : !v to f32", "[", "accumulator"),
        ("\"vector.extract\"(%v) {position = [0]} : (!v) -> f32", "position", "`static_position"),
        ("\"vector.shuffle\"(%v, %v) <{mask = [0, 1, 2, 3]}> : (!v, !v) -> !v", "mask", "`array<i64"),
    ] {
        let text = format!("!v = vector<4xf32>\nfunc.func @f(%v: !v, %x: f32) {{\n%r = {op}\nreturn }}");
        let error = verified(&text).unwrap_err();
        let (message, span) = (error.to_string(), error.span().unwrap());
        assert!(message.contains("older MLIR") && message.contains(today), "{op}: {message}");
        assert!(span.to_string().starts_with("3:") && &text[span.range()] == place, "{op}: {span}");
    }
    for op in [
        "vector.extract %v[0] : vector<2xf32> form vector<2x2xf32>",
        "vector.extract %v[0] : vector<2xf32> from",
    ] {
        assert!(
            !verified(&format!("%v = x.v\n%r = {op}")).unwrap_err().to_string().contains("older"),
            "{op}"
        );
    }
}

const SEEDS: [&str; 3] = [
    include_str!("../programs/every-op.mlir"),
    include_str!("../programs/every-op-generic.mlir"),
    include_str!("../programs/other-dialects.mlir"),
];
const SCRAPS: [&str; 16] =
    ["", "{", "}", "(", ")", "<", ">", "[", "]", ",", "\"", "%a", "#1", "^bb1", "é", "99999999999999999999"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn damaged_text_is_refused_or_stays_valid(
        seed in select(&SEEDS[..]),
        edits in prop::collection::vec((any::<Index>(), 0..12usize, select(&SCRAPS[..])), 1..3),
    ) {
        let mut text = seed.to_owned();
        for (at, length, scrap) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), scrap);
        }
        match verified(&text) {
            Ok(module) => {
                prop_assert_eq!(module.to_string(), &*text);
                verified(&lanefold::canonicalize(&text)?)?;
            }
            Err(error) => prop_assert!(text.get(error.span().unwrap().range()).is_some()),
        }
    }
}
