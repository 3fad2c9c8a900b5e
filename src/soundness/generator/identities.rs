//! A few ops over very few values, so that they form an algebraic identity or narrowly miss one.

use super::arithmetic::{comparison, flags};
use super::idioms::any_move;
use super::memory::memory_type;
use super::reductions::affine_map;
use super::values::{is_float, is_int, is_number};
use super::{Generator, Maker, Name, list, made};
use crate::ir::{Dim, FloatFormat, Function, MemoryKind, Signature, Type};
use crate::soundness::interpreter::{edge_bits, width};

pub const MAKERS: &[(usize, Maker)] = &[
    (40, expression),
    (14, conditions),
    (12, casts),
    (14, masks),
    (10, scalable_parts),
    (16, tensor_traffic),
    (6, sums),
    (10, read_of_move),
    (8, there_and_back),
];

/// Functions that have identities with one another.
const INT_GROUPS: &[&[Function]] = {
    use Function::*;
    &[
        &[AddI, SubI],
        &[AddI, SubI, MulI],
        &[AndI, OrI, XorI],
        &[AndI, XorI],
        &[MulI, DivUI, DivSI],
        &[MinSI, MaxSI],
        &[MinUI, MaxUI],
        &[ShlI, ShrUI, ShrSI, RemUI, RemSI, CeilDivUI, CeilDivSI, FloorDivSI],
    ]
};
const FLOAT_GROUPS: &[&[Function]] = {
    use Function::*;
    &[&[AddF, SubF, NegF], &[MulF, DivF, NegF], &[MulF], &[MinimumF, MaximumF, MinNumF, MaxNumF]]
};

/// A splat of 0, 1, -1 or another extreme.
fn special(g: &mut Generator, ty: Type) -> Name {
    if g.choices.percent(65) {
        let number = g.choices.of(&[0, 1, -1]);
        return g.splat(number, ty);
    }
    let bits = edge_bits(&mut g.choices.rng(), ty.element());
    g.literal(&[bits], ty)
}

fn apply(g: &mut Generator, function: Function, mut operands: Vec<Name>) -> Name {
    if function.signature() == Signature::Float(1) {
        operands.truncate(1);
    }
    if g.choices.percent(35) {
        operands.reverse();
    }
    let (ty, flags) = (operands[0].ty, flags(g, function, if is_int(operands[0].ty) { 35 } else { 60 }));
    g.op(ty, format_args!("{} {}{flags}", function.name(), list(operands)), ty)
}

/// A chain of related ops, each with the same two values or a constant.
fn expression(g: &mut Generator) -> Option<()> {
    let x = g.operand(is_number)?;
    let (y, group) = (g.argument(x.ty), g.choices.of(if is_int(x.ty) { INT_GROUPS } else { FLOAT_GROUPS }));
    // Several identities start from a complement or a negation.
    let mut last = match group.last() {
        Some(&function @ (Function::XorI | Function::MulI)) if g.choices.percent(40) => {
            let minus_one = g.splat(-1, x.ty);
            apply(g, function, vec![x, minus_one])
        }
        _ => x,
    };
    for _ in 0..g.choices.between(1, 3) {
        let other = if g.choices.percent(45) { special(g, x.ty) } else { g.choices.of(&[x, y]) };
        let function = g.choices.of(group);
        last = apply(g, function, vec![last, other]);
    }
    Some(())
}

fn select(g: &mut Generator, condition: Name, chosen: Name, other: Name) -> Name {
    let ty = chosen.ty;
    let signature = if ty.is_vector() { format!("{}, {ty}", condition.ty) } else { ty.to_string() };
    g.op(ty, format_args!("arith.select {condition}, {chosen}, {other}"), signature)
}

/// A comparison, perhaps its opposite, and selects among what it compared.
fn conditions(g: &mut Generator) -> Option<()> {
    let x = g.operand(is_number)?;
    let y = if g.choices.percent(35) { special(g, x.ty) } else { g.value(x.ty) };
    let (left, right) = g.choices.of(&[(x, y), (y, x)]);
    let test = comparison(g, left, right);
    let mut conditions = vec![if g.choices.percent(25) { g.argument(test.ty) } else { test }];
    if g.choices.percent(40) {
        let ones = g.splat(1, conditions[0].ty);
        conditions.push(apply(g, Function::XorI, vec![conditions[0], ones]));
    }
    let mut values =
        if g.choices.percent(30) { vec![special(g, x.ty), special(g, x.ty)] } else { vec![x, y] };
    for _ in 0..g.choices.between(0, 2) {
        let (condition, last, earlier) =
            (g.choices.of(&conditions), *values.last()?, g.choices.of(&values[..2]));
        let (chosen, other) = g.choices.of(&[(last, earlier), (earlier, last)]);
        values.push(select(g, condition, chosen, other));
    }
    Some(())
}

/// A cast between two kinds of integers or floats.
fn resize(g: &mut Generator, source: Name, element: Type, signed: bool) -> Name {
    let name = match (is_float(element), width(source.ty).cmp(&width(element))) {
        (_, order) if order.is_eq() => "bitcast",
        (true, order) => ["truncf", "extf"][usize::from(order.is_lt())],
        (false, order) if order.is_gt() => "trunci",
        (false, _) => ["extui", "extsi"][usize::from(signed)],
    };
    g.convert(&format!("arith.{name}"), source, source.ty.with_element(element))
}

/// A cast, and then another cast or an op on what it gives.
fn casts(g: &mut Generator) -> Option<()> {
    use FloatFormat::*;
    let (shape, floats) = (g.operand(is_number)?.ty, g.choices.percent(25));
    let [first, second, third] = [(); 3].map(|()| match floats {
        true => Type::float(g.choices.of(&[F8E5M2, F8E4M3FN, F16, BF16, F32, F32, F64])),
        false => Type::int(g.choices.of(&[1, 1, 3, 8, 8, 32, 65])),
    });
    let (x, signed) = (g.argument(shape.with_element(first)), g.choices.percent(50));
    let cast = resize(g, x, second, signed);
    let other = |g: &mut Generator| {
        let (y, signed) = (g.argument(x.ty), signed == g.choices.percent(85));
        if g.choices.percent(35) { special(g, cast.ty) } else { resize(g, y, second, signed) }
    };
    made(match g.choices.below(7) {
        0 | 1 if !floats => {
            let other = other(g);
            comparison(g, cast, other)
        }
        2 if !floats => {
            let (other, function) = (other(g), g.choices.of(INT_GROUPS[2]));
            apply(g, function, vec![cast, other])
        }
        3 if !floats => {
            let (index, float) = (Type::index(), Type::f32());
            let casts =
                [("index_cast", index), ("index_castui", index), ("sitofp", float), ("uitofp", float)];
            let (name, element) = g.choices.of(&casts);
            g.convert(&format!("arith.{name}"), cast, shape.with_element(element))
        }
        _ => {
            let signed = g.choices.percent(50);
            resize(g, cast, third, signed)
        }
    })
}

/// A mask that is moved or combined, or a step that is compared with a bound.
fn masks(g: &mut Generator) -> Option<()> {
    if g.choices.percent(20) {
        let dim = Dim { size: g.choices.of(&[1, 4, 65]), scalable: g.choices.percent(50) };
        let ty = Type::vector(&[dim], Type::index());
        let (step, bound) = (g.op(ty, "vector.step", ty), g.index(dim.size));
        let bound = g.convert("vector.broadcast", bound, ty);
        let (left, right) = g.choices.of(&[(step, bound), (bound, step)]);
        return made(comparison(g, left, right));
    }
    let dims = g.vector_type(Type::int(1)).dims();
    let mask = g.bounded_mask(dims);
    if g.choices.percent(20) {
        let other = g.bounded_mask(dims);
        return made(apply(g, Function::AndI, vec![mask, other]));
    }
    made(any_move(g, mask))
}

/// Reads and writes of parts of one scalable vector.
fn scalable_parts(g: &mut Generator) -> Option<()> {
    let ty = Type::vector(&[Dim::scalable(4)], g.element());
    let mut whole = g.value(ty);
    let (size, mixes) = (g.choices.of(&[1, 2, 2, 4]), g.choices.of(&[0, 50, 100]));
    for _ in 0..g.choices.between(2, 3) {
        let part = ty.with_dims(&[Dim { size, scalable: g.choices.percent(mixes) }]);
        let at = size * g.choices.of(&[0, 1]);
        if g.choices.percent(40) {
            g.op(
                part,
                format_args!("vector.scalable.extract {whole}[{at}]"),
                format_args!("{part} from {ty}"),
            );
        } else {
            let head = format!("vector.scalable.insert {}, {whole}[{at}]", g.value(part));
            whole = g.op(ty, head, format_args!("{part} into {ty}"));
        }
    }
    Some(())
}

/// Transfers on one small tensor whose windows nest, overlap, lie apart or run past the end.
fn tensor_traffic(g: &mut Generator) -> Option<()> {
    let (element, rank, size) = (g.element(), g.choices.between(1, 3), g.choices.of(&[2, 3, 4]));
    let mut tensor = g.argument(memory_type(MemoryKind::Tensor, vec![Some(size); rank], element));
    let (padding, origin) = (g.value(element), g.choices.percent(25).then(|| g.argument(Type::index())));
    let mut starts = vec![g.index_constant(0), g.index_constant(1)];
    if let Some(origin) = origin {
        starts = vec![origin, apply(g, Function::AddI, vec![origin, starts[1]])];
    }
    let (mut indices, mut axes) = (vec![starts[0]; rank], Vec::<(Option<usize>, Dim)>::new());
    for turn in 0..g.choices.between(2, 4) {
        if turn == 0 || g.choices.percent(55) {
            indices.fill_with(|| starts[usize::from(g.choices.percent(20))]);
            let order = g.choices.permutation(rank).split_off(g.choices.of(&[0, 0, 1]));
            let mut length =
                || Dim { size: g.choices.of(&[1, 2, size, size]), scalable: g.choices.percent(4) };
            axes = order.into_iter().map(|dim| (Some(dim), length())).collect();
        }
        let (reads, mut axes) = (g.choices.percent(45), axes.clone());
        if reads && g.choices.percent(25) {
            axes.insert(g.choices.between(0, axes.len()), (None, Dim::fixed(2)));
        }
        let ty = Type::vector(&axes.iter().map(|&(_, length)| length).collect::<Vec<_>>(), element);
        let in_bounds = list(axes.iter().map(|(dim, _)| dim.is_none() || g.choices.percent(15)));
        let map = affine_map(rank, axes.iter().map(|&(dim, _)| dim));
        let place = format!("{tensor}[{}]", list(&indices));
        let attributes = format!("{{in_bounds = [{in_bounds}], permutation_map = {map}}}");
        if reads {
            let head = format!("vector.transfer_read {place}, {padding} {attributes}");
            g.op(ty, head, format_args!("{}, {ty}", tensor.ty));
        } else {
            let head = format!("vector.transfer_write {}, {place} {attributes}", g.value(ty));
            tensor = g.op(tensor.ty, head, format_args!("{ty}, {}", tensor.ty));
        }
    }
    Some(())
}

/// A reduction or product with special operands, and something added to it.
fn sums(g: &mut Generator) -> Option<()> {
    let vector = g.vector(|ty| is_int(ty) && ty.rank() == 1)?;
    let (ty, element) = (vector.ty, vector.ty.element());
    let (scalar, kind) = (special(g, element), g.choices.of(&["add", "add", "mul", "maxsi", "and"]));
    let sum = if g.choices.percent(50) {
        let value = g.argument(element);
        let source = if g.choices.percent(50) { g.convert("vector.broadcast", value, ty) } else { vector };
        g.op(
            element,
            format_args!("vector.reduction <{kind}>, {source}, {scalar}"),
            format_args!("{ty} into {element}"),
        )
    } else {
        let acc = if g.choices.percent(50) { special(g, ty) } else { g.value(ty) };
        let head = format!("vector.outerproduct {vector}, {scalar}, {acc} {{kind = #vector.kind<{kind}>}}");
        g.op(ty, head, format_args!("{ty}, {element}"))
    };
    let addend = g.value(sum.ty);
    made(apply(g, Function::AddI, vec![sum, addend]))
}

/// An extract with dynamic indices, from a move.
fn read_of_move(g: &mut Generator) -> Option<()> {
    let source = g.vector(|ty| ty.rank() > 1)?;
    let moved = any_move(g, source).filter(|moved| moved.ty.rank() > 0)?;
    let depth = g.choices.of(&[1, moved.ty.rank(), moved.ty.rank()]);
    let at = list((0..depth).map(|_| match g.choices.percent(60) {
        true => g.argument(Type::index()).to_string(),
        false => "0".into(),
    }));
    made(g.extract(moved, &at, moved.ty.row(depth)))
}

/// A move and its inverse, or nearly, on vectors that are too long for a table of lanes.
fn there_and_back(g: &mut Generator) -> Option<()> {
    let (half, whole) = (Type::fixed(&[130], Type::int(8)), Type::fixed(&[260], Type::int(8)));
    let (x, y, z) = (g.argument(half), g.argument(half), g.argument(whole));
    let join = |g: &mut Generator, [even, odd]: [Name; 2]| {
        g.op(whole, format_args!("vector.interleave {even}, {odd}"), format_args!("{half} -> {whole}"))
    };
    let split = |g: &mut Generator, source: Name| {
        g.op_with(
            &[half, half],
            format_args!("vector.deinterleave {source}"),
            format_args!("{whole} -> {half}"),
        )
    };
    match g.choices.below(5) {
        0 => {
            let joined = join(g, [x, y]);
            made(split(g, joined))
        }
        1 => {
            let halves = split(g, z);
            let pair = g.choices.of(&[[0, 1], [0, 1], [1, 0]]).map(|which| halves[which]);
            made(join(g, pair))
        }
        2 => {
            let [written, read] = [(); 2].map(|()| g.choices.of(&[0, 7, 7]));
            let head =
                format!("vector.insert_strided_slice {x}, {z} {{offsets = [{written}], strides = [1]}}");
            let patched = g.op(whole, head, format_args!("{half} into {whole}"));
            let window = format!("{{offsets = [{read}], sizes = [130], strides = [1]}}");
            let head = format!("vector.extract_strided_slice {patched} {window}");
            made(g.op(half, head, format_args!("{whole} to {half}")))
        }
        3 => {
            let scalar = g.argument(half.element());
            let splat = g.convert("vector.broadcast", scalar, half);
            made(join(g, [splat, splat]))
        }
        _ => {
            let types =
                [(260, 8), (65, 32), (520, 4)].map(|(lanes, bits)| Type::fixed(&[lanes], Type::int(bits)));
            let (between, last) = (g.choices.of(&types[1..]), g.choices.of(&types));
            let cast = g.convert("vector.bitcast", z, between);
            made(g.convert("vector.bitcast", cast, last))
        }
    }
}
