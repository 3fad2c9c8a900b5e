//! Each clause of each op's type rule, with its verdict and its message.

use lanefold::{
    Access, Builder, Combiner, Constant, Flags, Function, Lanewise, Masked, Op, Type, canonicalize,
};

use crate::support::verified;

/// A function that holds one op of `type-rules.txt`, and does not use its results.
fn function_around(line: &str) -> String {
    let (arguments, op) = if let Some(rest) = line.strip_prefix('(') {
        let (arguments, op) = rest.split_once(") ").unwrap();
        (arguments.to_owned(), op.to_owned())
    } else {
        let (name, rest) = line.split_once(' ').unwrap();
        let (types, _) = rest.rsplit_once(": (").unwrap().1.split_once(") -> ").unwrap();
        let (names, arguments): (Vec<_>, Vec<_>) = (types.split_terminator(", ").enumerate())
            .map(|(at, ty)| (format!("%a{at}"), format!("%a{at}: {ty}")))
            .unzip();
        (arguments.join(", "), format!("\"{name}\"({}) {rest}", names.join(", ")))
    };
    format!("func.func @f({arguments}) {{\n  {op}\n  return\n}}\n")
}

fn verdict(text: &str) -> String {
    match verified(text).map_err(|error| error.to_string()) {
        Ok(_) if canonicalize(text).unwrap() == text => "valid, and stays".to_owned(),
        Ok(_) => "valid".to_owned(),
        Err(message) => match message.strip_prefix("invalid ").and_then(|rest| rest.split_once(": ")) {
            Some((_op, reason)) => reason.to_owned(),
            None => message,
        },
    }
}

#[test]
fn each_op_gets_the_verdict_below_it() {
    let lines = include_str!("../programs/type-rules.txt").lines();
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with("//")).collect();
    let mut faults = Vec::new();
    for case in lines.chunks(2) {
        let (op, expected) = (case[0], case[1].trim_start());
        let found = verdict(&function_around(op));
        if found != expected {
            faults.push(format!("{op}\n    expected: {expected}\n    found:    {found}"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Why the builder refuses `op` at these types, if it does.
fn refusal(op: Op, operands: &[&str], result: &str) -> Option<String> {
    let types: Vec<Type> = operands.iter().map(|ty| ty.parse().unwrap()).collect();
    let mut builder = Builder::new();
    let arguments = builder.function("f", &types).unwrap();
    builder.op(op, &arguments, result.parse().unwrap()).err().map(|error| error.to_string())
}

#[test]
fn a_built_op_takes_only_its_own_flags() {
    let none = Flags::default();
    for (flags, owner, operands, result) in [
        (Flags { nsw: true, ..none }, Function::AddI, &["i8", "i8"][..], "i8"),
        (Flags { nuw: true, ..none }, Function::TruncI, &["i16"], "i8"),
        (Flags { exact: true, ..none }, Function::ShrUI, &["i8", "i8"], "i8"),
        (Flags { fastmath: 0x7F, ..none }, Function::ExtF, &["f16"], "f32"),
        (Flags { rounding: Some(4), ..none }, Function::TruncF, &["f32"], "f16"),
        (Flags { predicate: 9, ..none }, Function::CmpI, &["i8", "i8"], "i1"),
    ] {
        let with_flags = |function| Op::Lanewise(Lanewise { function, flags });
        assert_eq!(refusal(with_flags(owner), operands, result), None);
        assert_eq!(
            refusal(with_flags(Function::AndI), &["i8", "i8"], "i8"),
            Some(format!("invalid arith.andi: it cannot have {flags:?}"))
        );
    }
}

#[test]
fn ops_that_no_text_spells_are_checked_by_the_builder() {
    let masked = |op| Op::Masked(Masked { op, passthru: false }.into());
    let nontemporal = Access { nontemporal: true, ..Access::default() };
    let lanes = [1u64, 2, 3].map(Into::into);
    let refusals = [
        refusal(Op::Constant(Constant::Dense(lanes.into())), &[], "vector<2xi8>"),
        refusal(Op::Constant(Constant::Splat(0u64.into())), &[], "tf32"),
        refusal(Op::Reduction { kind: Combiner::Add, fastmath: 0x80 }, &["vector<2xf32>"], "f32"),
        refusal(masked(None), &[], "f32"),
        refusal(masked(None), &["vector<2xi1>", "i8"], "f32"),
        refusal(masked(Some(Op::Opaque)), &["vector<2xi1>"], "f32"),
        refusal(
            Op::MaskedLoad(nontemporal),
            &["memref<f32>", "vector<2xi1>", "vector<2xf32>"],
            "vector<2xf32>",
        ),
        refusal(Op::LoadElement, &["memref<f32>"], "i32"),
        refusal(Op::Flatten, &["memref<2x3xf32>"], "memref<5xf32>"),
        refusal(Op::Flatten, &["tensor<2x3xf32>"], "tensor<6xf32>"),
        refusal(Op::Flatten, &["memref<6xf32, strided<[2]>>"], "memref<6xf32, strided<[2]>>"),
        refusal(Op::Flatten, &["memref<2x?xf32>", "index"], "memref<?xf32>"),
        refusal(Op::Flatten, &["memref<?x3xf32>"], "memref<?xf32>"),
        refusal(Op::Flatten, &["memref<?x3xf32>", "i32"], "memref<?xf32>"),
    ];
    insta::assert_snapshot!(refusals.map(Option::unwrap).join("\n"), @r"
    invalid arith.constant: vector<2xi8> does not have 3 lanes
    invalid arith.constant: the lanes of tf32 cannot be given as bits
    invalid vector.reduction: 0x80 is no set of fastmath flags
    invalid vector.mask: it cannot have 0 operands and 1 results
    invalid vector.mask: the results must be the values that it yields
    invalid vector.mask: opaque cannot be masked
    invalid vector.maskedload: only vector.load and vector.store can be nontemporal
    invalid memref.load: i32 is not the element of memref<f32>
    invalid memref.reinterpret_cast: memref<5xf32> is not a flat view of memref<2x3xf32>
    invalid memref.reinterpret_cast: tensor<6xf32> is not a flat view of tensor<2x3xf32>
    invalid memref.reinterpret_cast: memref<6xf32, strided<[2]>> is not a flat view of memref<6xf32, strided<[2]>>
    invalid memref.reinterpret_cast: memref<?xf32> is not a flat view of memref<2x?xf32>
    invalid memref.reinterpret_cast: memref<?xf32> needs an operand for a dynamic size, and no other
    invalid memref.reinterpret_cast: the size must have type index, not i32
    ");
}
