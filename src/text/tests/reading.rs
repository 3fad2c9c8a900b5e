use super::*;
use crate::ir::{Bits, Constant, RegionTraits};

/// The ops of a module in order, each with its operands and the number of its regions.
#[track_caller]
fn check_outline(text: &str, expected: &[&str]) {
    let module = parse(text);
    let describe = |op: OpId| {
        let operation = &module.ir()[op];
        let operands =
            operation.operands.iter().map(|&operand| format!(" {}", module.value_name(operand).unwrap()));
        let mark = if *operation.op == Op::Opaque { "" } else { "*" };
        format!(
            "{mark}{}{}{}",
            module.op_name(op),
            String::from_iter(operands),
            " {}".repeat(operation.regions.len())
        )
    };
    assert_eq!(Order::new(module.ir()).ops.into_iter().map(describe).collect::<Vec<_>>(), expected);
    assert_eq!(module.to_string(), text);
}

fn traits(text: &str) -> Vec<RegionTraits> {
    parse(text).ir().regions[1..].iter().map(|region| region.traits).collect()
}

#[test]
fn both_forms_read_as_the_same_ops() {
    let modelled = |text| {
        let module = parse(text);
        let ir = module.ir();
        let ops = ir.ops.iter().filter(|op| *op.op != Op::Opaque);
        // The text of an attribute that we cannot decode is not normalized.
        let ops = ops.filter(|op| !matches!(*op.op, Op::Constant(Constant::Unknown(_))));
        let types =
            |op: &crate::ir::Operation| ir.types(op.operands.iter().copied().chain(op.results.iter()));
        ops.map(|op| (op.op.clone(), op.annotated, types(op))).collect::<Vec<_>>()
    };
    assert_eq!(modelled(EVERY_OP), modelled(EVERY_OP_GENERIC));
    let module = parse(EVERY_OP);
    let opaque = Order::new(module.ir()).ops.into_iter().filter(|&op| *module.ir()[op].op == Op::Opaque);
    assert!(opaque.map(|op| module.op_name(op)).all(|name| matches!(name, "func.func" | "return")));
}

#[test]
fn ops_end_where_the_next_one_starts() {
    check_outline(
        r#"func.func@f(%a:i32){%b=x.one%a:i32%c:2="x.two"(%b):(i32)->(i32,i32)x.three%c#1:i32"x.four"():()->()return}"#,
        &["func.func {}", "x.one %a", "x.two %b", "x.three %c#1", "x.four", "return"],
    );
    check_outline(
        "%a = x.source\n%b = x.reduce(%a)\n  applies x.add across [0]\n  : i32,\n  x.y\nx.call \"a.b\"(%b)\n",
        &["x.source", "x.reduce %a", "x.call %b"],
    );
    check_outline(
        "x.script {\n  %a = find\n  apply %a\n    to %a\n  yield\n}",
        &["x.script {}", "find", "apply %a %a", "yield"],
    );
    check_outline(
        "%a = x.y : !x.z<%no ; // \"}\">\n#m = 1\nx.less %a < %a\nx.end",
        &["x.y", "x.less %a %a", "x.end"],
    );
}

#[test]
fn braces_hold_a_region_or_attributes_or_values() {
    check_outline(
        "%n = x.size\n%t = x.empty {flag} {a.b = 1} {\"c\" = %n} : tensor<?xf32>{%n}\nlinalg.map { arith.addf {x} } ins(%t)",
        &["x.size", "x.empty %n %n", "linalg.map %t"],
    );
    check_outline(
        "%c = x.c\nscf.if %c { x.a } else {} {x.b}\nscf.forall (%i) in (4) { x.d }",
        &["x.c", "scf.if %c {} {}", "x.a", "scf.forall {}", "x.d"],
    );
}

#[test]
fn the_body_of_a_known_op_is_a_region_whatever_it_starts_with() {
    check_outline("func.func @f() { a.b , c }", &["func.func {}", "a.b"]);
    check_outline(
        "x.func @f() { stop } x.func @g() {flag} { stop }",
        &["x.func {}", "stop", "x.func {}", "stop"],
    );
}

#[test]
fn a_function_with_empty_braces_has_a_block_unless_it_is_generic() {
    let blocks = |text| parse(text).ir().regions[1].blocks.len();
    assert_eq!(blocks("x.func @f() {}"), 1);
    assert_eq!(blocks("\"x.func\"() ({}) : () -> ()"), 0);
}

#[test]
fn an_op_that_shares_a_line_has_the_indentation_of_that_line() {
    check_outline(
        "x.func @f() {\n  %a = ub.poison : i8 first\n  second\n}",
        &["x.func {}", "*ub.poison", "first", "second"],
    );
}

#[test]
fn new_names_in_a_header_are_arguments_of_its_regions() {
    check_outline(
        "%a = x.a\nx.while(%i = %a) cond { x.use %i } do { x.use %i }\nx.declare @f(%unused: i32)",
        &["x.a", "x.while %a {} {}", "x.use %i", "x.use %i", "x.declare"],
    );
}

#[test]
fn an_unknown_op_can_tie_results_to_names_that_are_no_values() {
    check_outline(
        "x.func @declared(%a: i8) -> %a\nx.test @t(k = %k: i8) { x.use %k }\n\
         func.func @f(%b: i8) { %0 = x.fill %b -> %0 as i8\n return }",
        &["x.func", "x.test {}", "x.use %k", "func.func {}", "x.fill %b", "return"],
    );
}

#[test]
fn a_use_can_come_before_its_block() {
    check_outline(
        "func.func @f() { cf.br ^b\n^a: scf.if %c { x.use %c }\n x.invoke to ^z : () -> ()\n^b: %c = arith.constant true\n cf.br ^a\n^z: return }",
        &[
            "func.func {}",
            "cf.br",
            "*arith.constant",
            "cf.br",
            "scf.if %c {}",
            "x.use %c",
            "x.invoke",
            "return",
        ],
    );
}

#[test]
fn a_name_that_may_be_an_argument_or_a_later_value_freezes_its_region() {
    let text = "func.func @f() { cf.br ^b\n^a: x.loop %n { x.yield }\n return\n^b: %n = arith.constant 1\n cf.br ^a }";
    assert!(traits(text)[0].frozen);
    assert!(!traits("func.func @f() { x.loop %n { x.yield }\n %n = arith.constant 1\n return }")[0].frozen);
}

#[test]
fn an_unknown_region_captures_only_if_a_use_crosses_it() {
    let found = traits(
        "%a = x.a\nx.outer { x.inner { x.use %a } \n x.other { x.yield } }\nx.early { x.use %b }\n%b = x.b",
    );
    assert_eq!(found.iter().map(|traits| traits.captures).collect::<Vec<_>>(), [true, true, false, true]);
}

#[test]
fn what_the_ir_cannot_hold_is_opaque() {
    for op in [
        "arith.addf %t, %t : tensor<4xf32>",
        "arith.constant dense<1.0> : tensor<4xf32>",
        "arith.extui %i nneg : i8 to i32",
        "arith.addi %i, %i overflow<newer> : i8",
        "\"arith.addi\"(%i, %i) <{newer}> : (i8, i8) -> i8",
        "ub.poison <#x.partly> : i8",
        "vector.extract_strided_slice %k offsets = [0], sizes = [1], strides = [1] : vector<2xi1> to vector<1xi1>",
        "tensor.cast %t : tensor<4xf32> to tensor<*xf32>",
        "vector.extract %p[0] : !llvm.ptr<0> from vector<2x!llvm.ptr>",
        "vector.broadcast %q : !llvm.ptr<0> to vector<2x!llvm.ptr<0>>",
        "vector.mask %k { vector.reduction <add>, %k {x} : vector<2xi1> into i1 } : vector<2xi1> -> i1",
    ] {
        let arguments = "%t: tensor<4xf32>, %i: i8, %p: vector<2x!llvm.ptr>, %q: !llvm.ptr, %k: vector<2xi1>";
        let module = parse(&format!("func.func @f({arguments}) {{\n%r = {op}\nreturn }}"));
        assert_eq!(*module.ir().definer(value(&module, "%r")).unwrap().op, Op::Opaque, "{op}");
    }
}

#[test]
fn a_mask_is_one_op_whatever_its_names() {
    let sum = "vector.mask %k { vector.reduction <add>, %v, %s : !v into i8 } : vector<2xi1> -> i8";
    let copy = "%c = vector.mask %k { vector.yield %v : !v } : vector<2xi1> -> !v";
    check_outline(
        &format!(
            "!v = vector<2xi8>\nfunc.func @f(%k: vector<2xi1>, %s: i8) {{\ncf.br ^late\n\
             ^early:\n%r = {sum}\n{sum}\n{copy}\nreturn\n^late:\n%v = x.y : !v\n{sum}\ncf.br ^early }}"
        ),
        &[
            "func.func {}",
            "cf.br",
            "x.y",
            "*vector.mask %k %v %s",
            "cf.br",
            "*vector.mask %k %v %s",
            "*vector.mask %k %v %s",
            "*vector.mask %k %v",
            "return",
        ],
    );
}

#[test]
fn aliases_and_spellings_of_one_type_agree() {
    check_outline(
        "!e = f32\n!v = vector<4 x !e>\n#same = affine_map<(i)->(i)>\n#again = #same\n\
         func.func @f(%v: !v, %m: memref<4xf32, #again, 0>, %i: index) {\n\
         vector.store %v, %m[%i] : memref<4x!e>, vector<4xf32>\nreturn }",
        &["func.func {}", "*vector.store %v %m %i", "return"],
    );
}

#[test]
fn constants_are_decoded() {
    for (text, lanes) in [
        ("dense<\"0x0501\"> : vector<9xi1>", &[1, 0, 1, 0, 0, 0, 0, 0, 1][..]),
        ("dense<\"0xFF\"> : vector<20xi1>", &[1]),
        ("dense<\"0xFF01FF00\"> : vector<2xi9>", &[0x1FF, 0xFF]),
        ("dense<\"0x0000803F\"> : vector<3xf32>", &[0x3F80_0000]),
        ("dense<[255, -128, 0x7F]> : vector<3xi8>", &[0xFF, 0x80, 0x7F]),
        ("dense<[[2.0], [2.0]]> : vector<2x1xf16>", &[0x4000]),
        ("1.0e300 : f16", &[0x7C00]),
        ("-1", &[u64::MAX]),
    ] {
        let expected = Constant::from_lanes(lanes.iter().copied().map(Bits::from).collect());
        assert_eq!(
            parse(&format!("%c = arith.constant {text}")).ir().ops[0].op,
            Op::Constant(expected).into(),
            "{text}"
        );
    }
}

#[test]
fn an_opaque_op_is_described_without_names_or_aliases() {
    let module = parse("#m = [1,2]\n%a:2 = x.a\nx.b %a#1 {k = #m} { x.yield } : i32 loc(\"f\":1:1)");
    assert_eq!(module.blanked(OpId::new(1)), "x.b % {k = [1, 2]} {} : i32");
    let symbols = |text| parse(text).functions().into_iter().map(|(symbol, _)| symbol).collect::<Vec<_>>();
    assert_eq!(symbols(EVERY_OP), symbols(EVERY_OP_GENERIC));
    assert_eq!(symbols("func.func private @a()\nmodule { llvm.func @\"b c\"() { llvm.return } }"), ["b c"]);
}

#[test]
fn a_name_in_angle_brackets_after_the_word_of_a_type_starts_no_op() {
    let module = parse("func.func @f() -> vector<%v = arith.constant true\nx.end");
    assert_eq!(module.to_string(), "func.func @f() -> vector<%v = arith.constant true\nx.end");
    let mut rewritten = module.clone();
    crate::Canonicalizer::new().run(&mut rewritten).unwrap();
    assert_eq!(rewritten.to_string(), module.to_string());
}
