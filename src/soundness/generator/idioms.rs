//! Groups of ops as lowerings leave them, which single random ops would seldom add up to.

use super::values::{is_fixed, is_number, lanes};
use super::{Generator, Maker, Name, arithmetic, list, made, moves};
use crate::ir::{Dim, Type};

pub const MAKERS: &[(usize, Maker)] = &[
    (6, permute_through_scalars),
    (4, transpose_rows),
    (6, rebuild_by_rows),
    (8, move_around_arithmetic),
    (6, touch_one_position_twice),
];

/// The lanes of a fixed vector as scalars.
fn scalars(g: &mut Generator, source: Name) -> Vec<Name> {
    if g.choices.percent(40) {
        return g.disassemble(source);
    }
    (0..lanes(source.ty))
        .map(|lane| g.extract(source, &position(source.ty.dims(), lane), source.ty.element()))
        .collect()
}

/// The vector with these lanes, or nearly: a chain of inserts may skip some.
pub fn gather(g: &mut Generator, elements: &[Name], ty: Type) -> Name {
    if g.choices.percent(40) { g.assemble(elements, ty) } else { insert_all(g, elements, ty, ty.rank()) }
}

/// Inserts each part at its own position of `depth` indices.
fn insert_all(g: &mut Generator, parts: &[Name], ty: Type, depth: usize) -> Name {
    let mut whole = if g.choices.percent(40) { g.op(ty, "ub.poison", ty) } else { g.value(ty) };
    let order =
        if g.choices.percent(70) { (0..parts.len()).collect() } else { g.choices.permutation(parts.len()) };
    let skips = g.choices.of(&[0, 0, 25]);
    for at in order {
        if !g.choices.percent(skips) {
            whole = g.insert(parts[at], whole, &position(&ty.dims()[..depth], at));
        }
    }
    whole
}

/// The position of a row-major offset.
fn position(dims: &[Dim], mut offset: usize) -> String {
    let mut indices = vec![0; dims.len()];
    for (index, dim) in indices.iter_mut().zip(dims).rev() {
        (offset, *index) = (offset / dim.size as usize, offset % dim.size as usize);
    }
    list(indices)
}

fn permute_through_scalars(g: &mut Generator) -> Option<()> {
    let most = g.style.max_lanes as usize / 4;
    let source = g.vector(|ty| is_fixed(ty) && lanes(ty) <= most)?;
    let elements = scalars(g, source);
    let (count, stride) = (elements.len(), g.choices.between(1, 4));
    let order = match g.choices.below(3) {
        0 => g.choices.permutation(count),
        1 => (0..count).rev().collect(),
        _ => (0..count).map(|at| (at * stride + at * stride / count) % count).collect(),
    };
    let reversed: Vec<Dim> = source.ty.dims().iter().rev().copied().collect();
    let ty = g.choices.of(&[
        source.ty,
        source.ty.with_dims(&reversed),
        Type::fixed(&[count as u64], source.ty.element()),
    ]);
    made(gather(g, &order.iter().map(|&at| elements[at]).collect::<Vec<_>>(), ty))
}

/// Several rows in and several out, each with lanes of all the others.
fn transpose_rows(g: &mut Generator) -> Option<()> {
    let first = g.vector(|ty| is_fixed(ty) && ty.rank() == 1 && lanes(ty) <= 8)?;
    let (count, length) = (g.choices.of(&[2, 3, 4, lanes(first.ty)]), lanes(first.ty));
    let mut elements = scalars(g, first);
    for _ in 1..count {
        let row = g.argument(first.ty);
        elements.extend(scalars(g, row));
    }
    let stride = g.choices.of(&[length, count]);
    let columns: Vec<Name> =
        (0..stride).flat_map(|start| elements.iter().skip(start).step_by(stride)).copied().collect();
    let width = g.choices.of(&[length, count]);
    for row in columns.chunks(width) {
        gather(g, row, Type::fixed(&[width as u64], first.ty.element()));
    }
    Some(())
}

fn rebuild_by_rows(g: &mut Generator) -> Option<()> {
    let source = g.vector(|ty| ty.rank() > 0 && ty.dims()[0].size <= 8)?;
    let (count, shift) = (source.ty.dims()[0].size as usize, g.choices.below(2));
    let rows: Vec<Name> = (0..count)
        .map(|at| g.extract(source, &((at + shift) % count).to_string(), source.ty.row(1)))
        .collect();
    made(insert_all(g, &rows, source.ty, 1))
}

pub fn any_move(g: &mut Generator, source: Name) -> Option<Name> {
    match g.choices.below(6) {
        _ if !source.ty.is_vector() => moves::broadcast(g, source),
        0 => moves::broadcast(g, source),
        1 => Some(moves::transpose(g, source)),
        2 => Some(moves::shape_cast(g, source)),
        3 if source.ty.rank() > 0 => Some(moves::extract_slice(g, source)),
        4 if is_fixed(source.ty) => moves::shuffle(g, source),
        _ => Some(moves::extract(g, source)),
    }
}

/// The same move of two values, an elementwise op on them, and a move of that.
fn move_around_arithmetic(g: &mut Generator) -> Option<()> {
    let left = g.operand(is_number)?;
    let right = g.value(left.ty);
    let moved = any_move(g, left)?;
    let (text, _) = &g.body.last()?.parts[0];
    let (_, op) = text.split_once(" = ")?;
    let op = op.replacen(&format!(" {left}"), &format!(" {right}"), 1);
    let other = g.line(&[moved.ty], op)[0];
    let result = arithmetic::elementwise(g, moved, Some(other))?;
    made(any_move(g, result))
}

/// Writes a position and then reads or writes it again, or writes back what was read.
fn touch_one_position_twice(g: &mut Generator) -> Option<()> {
    let vector = g.vector(|_| true)?;
    let depth = g.depth_in(vector.ty);
    let (at, row) = (g.position(&vector.ty.dims()[..depth]), vector.ty.row(depth));
    let value = if g.choices.percent(30) { g.extract(vector, &at, row) } else { g.value(row) };
    let mut vector = g.insert(value, vector, &at);
    if g.choices.percent(40) {
        let (value, elsewhere) = (g.value(row), g.position(&vector.ty.dims()[..depth]));
        vector = g.insert(value, vector, &elsewhere);
    }
    if g.choices.percent(60) {
        return made(g.extract(vector, &at, row));
    }
    let value = g.value(row);
    made(g.insert(value, vector, &at))
}
