//! Affine maps, sizes, and accesses that meet in memory: at near addresses, and through views.

use super::memory::{forget_sizes, memory_type};
use super::values::{is_fixed, is_number, lanes};
use super::{Generator, Maker, Name, list, made};
use crate::ir::{MemoryKind, Type};

pub const MAKERS: &[(usize, Maker)] = &[(10, affine), (8, size), (30, traffic)];

/// Each access fits in a buffer of this size, or in a view of it.
const BUFFER: u64 = 32;

fn affine(g: &mut Generator) -> Option<()> {
    let operands: Vec<Name> = (0..g.choices.between(1, 3)).map(|_| g.index(8)).collect();
    let (name, results) = g.choices.of(&[("apply", 1), ("apply", 1), ("min", 2), ("max", 3)]);
    let results = list((0..results).map(|_| expression(g, operands.len(), 2)));
    let dims = list((0..operands.len()).map(|dim| format!("d{dim}")));
    let text = format!("affine.{name} affine_map<({dims}) -> ({results})>({})", list(&operands));
    made(g.line(&[Type::index()], text))
}

fn expression(g: &mut Generator, inputs: usize, depth: usize) -> String {
    if depth == 0 || g.choices.percent(20) {
        return format!("d{}", g.choices.below(inputs));
    }
    let (left, number) = (expression(g, inputs, depth - 1), g.choices.of(&[1, 2, 3, 4, 8]));
    match g.choices.of(&["+", "-", "*", "* -", "floordiv", "ceildiv", "mod"]) {
        sign @ ("+" | "-") if g.choices.percent(60) => {
            format!("({left} {sign} {})", expression(g, inputs, depth - 1))
        }
        operator => format!("({left} {operator} {number})"),
    }
}

/// Asks for a size of some memory, which may have just been made with it, or cast.
fn size(g: &mut Generator) -> Option<()> {
    let existing = g.existing(|ty| ty.memory().is_some_and(|memory| !memory.shape.is_empty()));
    let base = existing.filter(|_| g.choices.percent(70)).unwrap_or_else(|| {
        let (name, kind) =
            g.choices.of(&[("tensor.empty", MemoryKind::Tensor), ("memref.alloca", MemoryKind::Memref)]);
        let ty = memory_type(kind, vec![None, Some(4), None], Type::int(32));
        let sizes = [g.argument(Type::index()), g.index_constant(12)];
        g.line(&[ty], format_args!("{name}({}) : {ty}", list(sizes)))[0]
    });
    let base = if g.choices.percent(20) { forget_sizes(g, base)? } else { base };
    let memory = base.ty.memory()?;
    let (dialect, dim) = (
        if memory.kind == MemoryKind::Tensor { "tensor" } else { "memref" },
        g.choices.below(memory.shape.len()),
    );
    let dim = g.index_constant(dim as i64);
    made(g.line(&[Type::index()], format_args!("{dialect}.dim {base}, {dim} : {}", base.ty)))
}

/// A few loads and stores, of vectors and of elements.
fn traffic(g: &mut Generator) -> Option<()> {
    let vector = g.vector(|ty| ty.rank() == 1 && is_fixed(ty) && is_number(ty) && lanes(ty) <= 8)?.ty;
    let bases = [buffer(g, vector.element())?, buffer(g, vector.element())?];
    let origin = g.choices.percent(50).then(|| g.argument(Type::index()));
    for _ in 0..g.choices.between(2, 5) {
        let (base, offset) = (g.choices.of(&bases), g.choices.of(&[0, 0, 0, 1, lanes(vector) as i64]));
        let at = address(g, origin, offset);
        let (dialect, ty, signature) = if g.choices.percent(70) {
            ("vector", vector, format!("{}, {vector}", base.ty))
        } else {
            ("memref", vector.element(), base.ty.to_string())
        };
        if g.choices.percent(50) {
            g.op(ty, format_args!("{dialect}.load {base}[{at}]"), signature);
        } else {
            let value = g.value(ty);
            g.op_with(&[], format_args!("{dialect}.store {value}, {base}[{at}]"), signature);
        }
    }
    Some(())
}

/// An argument, new memory, or a view of either.
fn buffer(g: &mut Generator, element: Type) -> Option<Name> {
    let ty = memory_type(MemoryKind::Memref, vec![Some(BUFFER)], element);
    let whole = match g.existing(|other| other == ty).filter(|_| g.choices.percent(70)) {
        Some(existing) => existing,
        None if g.choices.percent(30) => g.line(&[ty], format_args!("memref.alloca() : {ty}"))[0],
        None => g.argument(ty),
    };
    if g.choices.percent(75) {
        return Some(whole);
    }
    let (offset, size) = (g.choices.of(&[1, 4]), BUFFER - 4);
    let view = format!("memref<{size}x{element}, strided<[1], offset: {offset}>>").parse().ok()?;
    g.line(&[view], format_args!("memref.subview {whole}[{offset}] [{size}] [1] : {ty} to {view}"));
    // The other families know no layouts.
    g.scope.pop()
}

/// `origin + offset`
pub fn address(g: &mut Generator, origin: Option<Name>, offset: i64) -> Name {
    let (index, constant) = (Type::index(), g.index_constant(offset));
    match origin {
        None => constant,
        Some(origin) if g.choices.percent(50) => {
            g.op(index, format_args!("arith.addi {origin}, {constant}"), index)
        }
        Some(origin) => {
            g.line(&[index], format_args!("affine.apply affine_map<(d0) -> (d0 + {offset})>({origin})"))[0]
        }
    }
}
