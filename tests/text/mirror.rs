//! The op-by-op interface of the bindings. `bindings/mlir/test` tries its edits on real IR.

use lanefold::mirror::{
    BlockHandle, Edit, Isolation, Kind, KindHandle, Mirror, MirrorError, OpHandle, Region, ValueHandle,
};
use lanefold::{Canonicalizer, Threads};

const PAIR: &str = "vector<2xf32>";

fn kind(
    mirror: &mut Mirror,
    name: &str,
    properties: &str,
    operands: &[&str],
    results: &[&str],
) -> Result<KindHandle, MirrorError> {
    let mut types =
        |texts: &[&str]| texts.iter().map(|it| mirror.add_type(it)).collect::<Result<Vec<_>, _>>();
    let (operands, results) = (types(operands)?, types(results)?);
    let properties = Some(mirror.add_dictionary(properties)?);
    mirror.add_kind(Kind { properties, ..Kind::new(name, &operands, &results) })
}

/// The body of a new function, and its one argument.
fn function(mirror: &mut Mirror) -> (BlockHandle, ValueHandle) {
    let (function, pair) =
        (kind(mirror, "func.func", "{}", &[], &[]).unwrap(), mirror.add_type(PAIR).unwrap());
    let (function, _) = mirror.add_op(BlockHandle::TOP, function, &[], false).unwrap();
    mirror.add_region(function, Region { isolation: Isolation::Isolated, is_ordered: true }).unwrap();
    mirror.add_block(function, 0, &[pair]).unwrap()
}

fn run(mirror: &mut Mirror) -> Result<Vec<Edit>, MirrorError> {
    mirror.run(&Canonicalizer::new(), Threads::at_most(2)).map(|(edits, _)| edits)
}

#[test]
fn a_new_op_has_a_kind_that_lasts() {
    let mut mirror = Mirror::new();
    let swap = kind(&mut mirror, "vector.shuffle", "{mask = array<i64: 1, 0>}", &[PAIR; 2], &[PAIR]).unwrap();
    let first =
        kind(&mut mirror, "vector.extract", "{static_position = array<i64: 0>}", &[PAIR], &["f32"]).unwrap();
    let sink = kind(&mut mirror, "acme.sink", "{}", &["f32"], &[]).unwrap();
    let [edits, again] = [(); 2].map(|()| {
        let (body, pair) = function(&mut mirror);
        let (_, swapped) = mirror.add_op(body, swap, &[pair; 2], true).unwrap();
        let (_, lane) = mirror.add_op(body, first, &[swapped], true).unwrap();
        mirror.add_op(body, sink, &[lane], false).unwrap();
        run(&mut mirror).unwrap()
    });
    assert_eq!(edits, again);
    let [Edit::AddOp { kind, after: None, like: OpHandle(2), operands, .. }, rest @ ..] = &edits[..] else {
        panic!("{edits:?}")
    };
    let kind = mirror.kind(*kind).unwrap();
    let properties = mirror.dictionary_text(kind.properties.unwrap()).unwrap();
    assert_eq!((kind.name, properties), ("vector.extract", "{static_position = array<i64: 1>}"));
    assert_eq!((mirror.type_text(kind.results[0]), &operands[..]), (Ok("f32"), &[ValueHandle(0)][..]));
    let set = Edit::SetOperand { op: OpHandle(3), index: 0, value: ValueHandle(3) };
    assert_eq!(rest, [set, Edit::Erase(OpHandle(2)), Edit::Erase(OpHandle(1))]);
}

#[test]
fn only_pure_ops_merge_and_go() {
    for (is_pure, erased) in [(true, 2), (false, 0)] {
        let mut mirror = Mirror::new();
        let twice = kind(&mut mirror, "acme.twice", "{}", &[PAIR], &[PAIR]).unwrap();
        let sink = kind(&mut mirror, "acme.sink", "{}", &[PAIR; 2], &[]).unwrap();
        let (body, pair) = function(&mut mirror);
        let [left, right, _unused] =
            [(); 3].map(|()| mirror.add_op(body, twice, &[pair], is_pure).unwrap().1);
        mirror.add_op(body, sink, &[left, right], false).unwrap();
        let (edits, report) = mirror.run(&Canonicalizer::new(), Threads::default()).unwrap();
        assert_eq!(edits.iter().filter(|edit| matches!(edit, Edit::Erase(_))).count(), erased);
        assert_eq!((report.before.ops, report.after.ops), (5, 5 - erased));
    }
}

#[test]
fn invalid_ops_are_refused() {
    let mut mirror = Mirror::new();
    let mut refusal =
        |properties| kind(&mut mirror, "vector.extract", properties, &[PAIR], &["f32"]).unwrap_err();
    assert!(refusal("{}").to_string().contains("it needs the attribute `static_position`"));
    assert!(refusal("{static_position = array<i64: 2>}").to_string().starts_with("invalid vector.extract"));
    assert!(
        matches!(refusal("{static_position = }"), MirrorError::Refused { error, .. } if error.span().is_some())
    );
    assert!(matches!(refusal("static_position"), MirrorError::Misuse(_)));

    let negate = kind(&mut mirror, "arith.negf", "{}", &["f32"], &["f32"]).unwrap();
    let (body, pair) = function(&mut mirror);
    let mismatch = mirror.add_op(body, negate, &[pair], true).unwrap_err();
    assert!(mismatch.to_string().ends_with("has type vector<2xf32>, but is used as f32"));
    let (op, result) = mirror.add_op(body, negate, &[ValueHandle::LATER], true).unwrap();
    mirror.set_operand(op, 0, result).unwrap();
    assert!(matches!(mirror.set_operand(op, 0, result), Err(MirrorError::Misuse(_))));
    assert!(matches!(run(&mut mirror), Err(MirrorError::Refused { op: Some(OpHandle(1)), .. })));
    assert_eq!(run(&mut mirror), Ok(Vec::new()));
}
