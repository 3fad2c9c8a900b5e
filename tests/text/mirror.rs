//! The op-by-op interface of the bindings. `bindings/mlir/test` tries its edits on real IR.

use lanefold::mirror::{
    BlockHandle, Edit, Isolation, Kind, KindHandle, Mirror, MirrorError, OpHandle, Region, TypeHandle,
    ValueHandle,
};
use lanefold::{Canonicalizer, Threads};

fn kind(mirror: &mut Mirror, name: &str, properties: &str) -> KindHandle {
    let properties = Some(mirror.add_dictionary(properties).unwrap());
    mirror.add_kind(Kind { properties, ..Kind::named(name) }).unwrap()
}

/// A mirror with the types `vector<2xf32>` and `f32`.
fn with_types() -> (Mirror, TypeHandle, TypeHandle) {
    let mut mirror = Mirror::new();
    let [pair, lane] = ["vector<2xf32>", "f32"].map(|text| mirror.add_type(text).unwrap());
    (mirror, pair, lane)
}

/// The body of a new function, and its one argument.
fn function(mirror: &mut Mirror, argument: TypeHandle) -> (BlockHandle, ValueHandle) {
    let function = kind(mirror, "func.func", "{}");
    let (function, _) = mirror.add_op(BlockHandle::TOP, function, &[], &[], false).unwrap();
    mirror.add_region(function, Region { isolation: Isolation::Isolated, is_ordered: true }).unwrap();
    mirror.add_block(function, 0, &[argument]).unwrap()
}

fn run(mirror: &mut Mirror) -> Result<Vec<Edit>, MirrorError> {
    mirror.run(&Canonicalizer::new(), Threads::at_most(2)).map(|(edits, _)| edits)
}

#[test]
fn a_new_op_has_a_kind_that_lasts() {
    let (mut mirror, pair, lane) = with_types();
    let swap = kind(&mut mirror, "vector.shuffle", "{mask = array<i64: 1, 0>}");
    let first = kind(&mut mirror, "vector.extract", "{static_position = array<i64: 0>}");
    let sink = kind(&mut mirror, "sink", "{}");
    let [edits, again] = [(); 2].map(|()| {
        let (body, argument) = function(&mut mirror, pair);
        let (_, swapped) = mirror.add_op(body, swap, &[argument; 2], &[pair], true).unwrap();
        let (_, result) = mirror.add_op(body, first, &[swapped], &[lane], true).unwrap();
        mirror.add_op(body, sink, &[result], &[], false).unwrap();
        run(&mut mirror).unwrap()
    });
    assert_eq!(edits, again);
    let [Edit::AddOp { kind, after: None, like: OpHandle(2), operands, results, .. }, rest @ ..] = &edits[..]
    else {
        panic!("{edits:?}")
    };
    let kind = mirror.kind(*kind).unwrap();
    let properties = mirror.dictionary_text(kind.properties.unwrap()).unwrap();
    assert_eq!((kind.name, properties), ("vector.extract", "{static_position = array<i64: 1>}"));
    assert_eq!((&operands[..], &results[..]), (&[ValueHandle(0)][..], &[lane][..]));
    let set = Edit::SetOperand { op: OpHandle(3), index: 0, value: ValueHandle(3) };
    assert_eq!(rest, [set, Edit::Erase([OpHandle(2), OpHandle(1)].into())]);
}

#[test]
fn only_pure_ops_go_and_only_those_of_one_type_merge() {
    for (is_pure, erased) in [(true, 2), (false, 0)] {
        let (mut mirror, pair, lane) = with_types();
        let (cast, sink) = (kind(&mut mirror, "acme.cast", "{}"), kind(&mut mirror, "acme.sink", "{}"));
        let (body, argument) = function(&mut mirror, pair);
        let [_unused, used @ ..] = [pair, pair, pair, lane]
            .map(|ty| mirror.add_op(body, cast, &[argument], &[ty], is_pure).unwrap().1);
        mirror.add_op(body, sink, &used, &[], false).unwrap();
        let (edits, report) = mirror.run(&Canonicalizer::new(), Threads::default()).unwrap();
        assert_eq!(edits.last(), is_pure.then_some(&Edit::Erase([OpHandle(3), OpHandle(2)].into())));
        assert_eq!((report.before.ops, report.after.ops), (6, 6 - erased));
    }
}

#[test]
fn one_kind_is_modelled_on_vectors_and_opaque_on_tensors() {
    let (mut mirror, pair, _) = with_types();
    let (negate, tensor) = (kind(&mut mirror, "arith.negf", "{}"), mirror.add_type("tensor<2xf32>").unwrap());
    let sink = kind(&mut mirror, "acme.sink", "{}");
    for (ty, edits) in [(pair, 2), (tensor, 0), (pair, 2)] {
        let (body, argument) = function(&mut mirror, ty);
        let mut negated = |value| mirror.add_op(body, negate, &[value], &[ty], false).unwrap().1;
        let once = negated(argument);
        let twice = negated(once);
        mirror.add_op(body, sink, &[twice], &[], false).unwrap();
        assert_eq!(run(&mut mirror).unwrap().len(), edits);
    }
}

#[test]
fn an_invalid_op_is_named() {
    let (mut mirror, pair, lane) = with_types();
    for (name, properties, is_own_operand, message) in [
        ("vector.extract", "{}", false, "it needs the attribute `static_position`"),
        ("vector.extract", "{static_position = array<i64: 2>}", false, "invalid vector.extract"),
        ("vector.extract", "{static_position = }", false, "expected `array<i64: ...>`"),
        ("arith.negf", "{}", true, "the definition does not dominate this use"),
    ] {
        let (kind, (body, argument)) = (kind(&mut mirror, name, properties), function(&mut mirror, pair));
        let (op, result) = mirror.add_op(body, kind, &[ValueHandle::LATER], &[lane], true).unwrap();
        mirror.set_operand(op, 0, if is_own_operand { result } else { argument }).unwrap();
        assert!(matches!(mirror.set_operand(op, 0, result), Err(MirrorError::Misuse(_))));
        let Err(MirrorError::Refused { error, op: culprit }) = run(&mut mirror) else {
            panic!("{properties}")
        };
        assert!(culprit == Some(op) && error.to_string().contains(message), "{error}");
    }
    assert_eq!(run(&mut mirror), Ok(Vec::new()));
}
