//! The ops that move lanes.

use super::values::{any_float, any_int, is_fixed, lanes};
use super::{Generator, Maker, Name, list, made};
use crate::ir::{Dim, Type};
use crate::soundness::interpreter::width;

pub const MAKERS: &[(usize, Maker)] = &[
    (12, |g| g.vector(|_| true).and_then(|source| made(extract(g, source)))),
    (12, insert),
    (10, |g| g.vector(is_fixed).and_then(|left| made(shuffle(g, left)?))),
    (10, |g| g.operand(|ty| ty.memory().is_none()).and_then(|source| made(broadcast(g, source)?))),
    (10, |g| g.vector(|_| true).and_then(|source| made(shape_cast(g, source)))),
    (8, |g| g.vector(|_| true).and_then(|source| made(transpose(g, source)))),
    (7, |g| g.vector(|ty| ty.rank() > 0).and_then(|source| made(extract_slice(g, source)))),
    (7, insert_slice),
    (4, from_elements),
    (2, to_elements),
    (3, interleave),
    (3, deinterleave),
    (3, bitcast),
    (1, scalable_extract),
    (1, scalable_insert),
];

impl Generator {
    /// A value of type `ty` that is a move of some other, if one fits.
    pub(super) fn derive(&mut self, ty: Type) -> Option<Name> {
        let is_alike = |other: Type| other != ty && other.element() == ty.element();
        match self.choices.below(4) {
            0 | 1 => {
                let has_row =
                    |other: Type| other.rank() > ty.rank() && other.row(other.rank() - ty.rank()) == ty;
                let source = self.existing(|other| is_alike(other) && has_row(other))?;
                let at = self.position(&source.ty.dims()[..source.ty.rank() - ty.rank()]);
                Some(self.extract(source, &at, ty))
            }
            2 if ty.is_vector() => {
                let stretches = |other: Type| {
                    let mut dims = other.dims().iter().rev().zip(ty.dims().iter().rev());
                    other.rank() <= ty.rank() && dims.all(|(from, to)| from == to || from.is_unit())
                };
                let source = self.existing(|other| is_alike(other) && stretches(other));
                let source = source.unwrap_or_else(|| self.fresh(ty.element()));
                Some(self.convert("vector.broadcast", source, ty))
            }
            _ => {
                let reshapes =
                    |other: Type| other.is_vector() && is_fixed(other) && lanes(other) == lanes(ty);
                let source = self
                    .existing(|other| ty.is_vector() && is_fixed(ty) && is_alike(other) && reshapes(other))?;
                Some(self.convert("vector.shape_cast", source, ty))
            }
        }
    }

    /// An op of the form `name %source : from to to`.
    pub(super) fn convert(&mut self, name: &str, source: Name, to: Type) -> Name {
        self.op(to, format_args!("{name} {source}"), format_args!("{} to {to}", source.ty))
    }

    pub(super) fn extract(&mut self, source: Name, at: &str, ty: Type) -> Name {
        self.op(ty, format_args!("vector.extract {source}[{at}]"), format_args!("{ty} from {}", source.ty))
    }

    pub(super) fn insert(&mut self, value: Name, dest: Name, at: &str) -> Name {
        self.op(
            dest.ty,
            format_args!("vector.insert {value}, {dest}[{at}]"),
            format_args!("{} into {}", value.ty, dest.ty),
        )
    }

    pub(super) fn assemble(&mut self, elements: &[Name], ty: Type) -> Name {
        self.op(ty, format_args!("vector.from_elements {}", list(elements)), ty)
    }

    pub(super) fn disassemble(&mut self, source: Name) -> Vec<Name> {
        let types = vec![source.ty.element(); lanes(source.ty)];
        self.op_with(&types, format_args!("vector.to_elements {source}"), source.ty)
    }

    /// How many dimensions of `ty` to index.
    pub(super) fn depth_in(&mut self, ty: Type) -> usize {
        if ty.rank() == 0 || self.choices.percent(3) { 0 } else { self.choices.between(1, ty.rank()) }
    }
}

pub fn extract(g: &mut Generator, source: Name) -> Name {
    let depth = g.depth_in(source.ty);
    let at = g.position(&source.ty.dims()[..depth]);
    let row = source.ty.row(depth);
    let ty = if !row.is_vector() && g.choices.percent(2) { Type::fixed(&[1], row) } else { row };
    g.extract(source, &at, ty)
}

fn insert(g: &mut Generator) -> Option<()> {
    let dest = g.vector(|_| true)?;
    let depth = g.depth_in(dest.ty);
    let value = g.value(dest.ty.row(depth));
    let at = g.position(&dest.ty.dims()[..depth]);
    made(g.insert(value, dest, &at))
}

pub fn shuffle(g: &mut Generator, left: Name) -> Option<Name> {
    let rows = |ty: Type| ty.dims().first().map_or(1, |dim| dim.size as usize);
    let with_rows = |g: &Generator, rows: usize| {
        let row = left.ty.dims().get(1..).unwrap_or_default();
        g.shaped(&[&[Dim::fixed(rows as u64)], row].concat(), left.ty).filter(|&ty| is_fixed(ty))
    };
    let other_rows = g.dim().size as usize;
    let right = match g.choices.below(4) {
        0 => left,
        1 if left.ty.rank() > 0 => g.value(with_rows(g, other_rows)?),
        _ => g.value(left.ty),
    };
    let (split, total) = (rows(left.ty), rows(left.ty) + rows(right.ty));
    let count = g.choices.of(&[split, split, total, other_rows]);
    let ty = with_rows(g, count)?;
    let (pattern, start) = (g.choices.below(10), g.choices.below(total));
    let mask = list((0..count).map(|at| {
        let row = match pattern {
            0 => at % total,
            1 => (start + at) % total,
            2 => (start % 2 + 2 * at) % total,
            3 => (at / 2 + at % 2 * split) % total,
            4 => start,
            5 => g.choices.below(split),
            _ => g.choices.below(total),
        };
        if g.choices.percent(2 * g.style.poison) { -1 } else { row as i64 }
    }));
    Some(g.op(
        ty,
        format_args!("vector.shuffle {left}, {right} [{mask}]"),
        format_args!("{}, {}", left.ty, right.ty),
    ))
}

pub fn broadcast(g: &mut Generator, source: Name) -> Option<Name> {
    let mut dims: Vec<Dim> = (0..g.choices.of(&[0, 1, 1, 1, 2])).map(|_| g.dim()).collect();
    dims.extend(
        source
            .ty
            .dims()
            .iter()
            .map(|&dim| if dim.is_unit() && g.choices.percent(70) { g.dim() } else { dim }),
    );
    let ty = g.shaped(&dims, source.ty)?;
    Some(g.convert("vector.broadcast", source, ty))
}

/// Takes a few steps, each of which merges, splits, swaps, adds or drops dimensions.
pub fn shape_cast(g: &mut Generator, source: Name) -> Name {
    let mut dims = source.ty.dims().to_vec();
    for _ in 0..g.choices.between(1, 3) {
        let at = g.choices.below(dims.len().max(1));
        match (g.choices.below(8), dims.get(at).copied(), dims.get(at + 1).copied()) {
            (0..=2, Some(outer), Some(inner)) if !(outer.scalable && inner.scalable) => {
                dims.remove(at);
                dims[at] = Dim { size: outer.size * inner.size, scalable: outer.scalable || inner.scalable };
            }
            (3, Some(_), Some(_)) => dims.swap(at, at + 1),
            (4, Some(dim), _) if dim.is_unit() => drop(dims.remove(at)),
            (0..=6, Some(dim), _) if dims.len() < 5 => {
                let factors: Vec<u64> = (2..=dim.size).filter(|factor| dim.size % factor == 0).collect();
                let factor = if factors.is_empty() { 1 } else { g.choices.of(&factors) };
                dims[at].size /= factor;
                dims.insert(at + g.choices.below(2), Dim::fixed(factor));
            }
            _ if dims.len() < 5 => dims.insert(g.choices.between(0, dims.len()), Dim::fixed(1)),
            _ => {}
        }
    }
    g.convert("vector.shape_cast", source, source.ty.with_dims(&dims))
}

pub fn transpose(g: &mut Generator, source: Name) -> Name {
    let order = if source.ty.rank() == 2 && g.choices.percent(80) {
        vec![1, 0]
    } else {
        g.choices.permutation(source.ty.rank())
    };
    let ty = source.ty.with_dims(&order.iter().map(|&axis| source.ty.dims()[axis]).collect::<Vec<_>>());
    g.op(
        ty,
        format_args!("vector.transpose {source}, [{}]", list(order)),
        format_args!("{} to {ty}", source.ty),
    )
}

/// An offset and a size for each dimension. A scalable one is taken whole.
fn window(g: &mut Generator, dims: &[Dim]) -> (Vec<usize>, Vec<Dim>) {
    let part = |&dim: &Dim| {
        let whole = dim.size as usize;
        let size = if dim.scalable || g.choices.percent(25) { whole } else { g.choices.between(1, whole) };
        (g.choices.between(0, whole - size), Dim { size: size as u64, ..dim })
    };
    dims.iter().map(part).unzip()
}

pub fn extract_slice(g: &mut Generator, source: Name) -> Name {
    let depth = if g.choices.percent(60) { source.ty.rank() } else { g.depth_in(source.ty) };
    let (offsets, dims) = window(g, &source.ty.dims()[..depth]);
    let ty = source.ty.with_dims(&[&dims, &source.ty.dims()[depth..]].concat());
    let (offsets, sizes, strides) =
        (list(offsets), list(dims.iter().map(|dim| dim.size)), list(vec![1; depth]));
    g.op(
        ty,
        format_args!("vector.extract_strided_slice {source} {{offsets = [{offsets}], sizes = [{sizes}], strides = [{strides}]}}"),
        format_args!("{} to {ty}", source.ty),
    )
}

fn insert_slice(g: &mut Generator) -> Option<()> {
    let dest = g.vector(|ty| ty.rank() > 0)?;
    let (leading, rest) = dest.ty.dims().split_at(g.choices.below(dest.ty.rank()));
    let (inner, dims) = window(g, rest);
    let value = g.value(dest.ty.with_dims(&dims));
    let offsets = list(leading.iter().map(|dim| g.choices.below(dim.size as usize)).chain(inner));
    let strides = list(vec![1; dims.len()]);
    made(g.op(
        dest.ty,
        format_args!(
            "vector.insert_strided_slice {value}, {dest} {{offsets = [{offsets}], strides = [{strides}]}}"
        ),
        format_args!("{} into {}", value.ty, dest.ty),
    ))
}

fn from_elements(g: &mut Generator) -> Option<()> {
    let element = g.element();
    let ty = Some(g.vector_type(element)).filter(|&ty| is_fixed(ty) && lanes(ty) <= 12)?;
    let elements: Vec<Name> = (0..lanes(ty)).map(|_| g.value(element)).collect();
    made(g.assemble(&elements, ty))
}

fn to_elements(g: &mut Generator) -> Option<()> {
    let source = g.vector(|ty| is_fixed(ty) && lanes(ty) <= 12)?;
    made(g.disassemble(source))
}

/// The dimensions of `ty` with another size for the last. A 0-D vector counts as one lane.
fn resize_last(ty: Type, size: impl Fn(u64) -> u64) -> Vec<Dim> {
    let (&last, leading) = ty.dims().split_last().unwrap_or((&const { Dim::fixed(1) }, &[]));
    [leading, &[Dim { size: size(last.size), ..last }]].concat()
}

fn interleave(g: &mut Generator) -> Option<()> {
    let left = g.vector(|_| true)?;
    let ty = g.shaped(&resize_last(left.ty, |size| 2 * size), left.ty)?;
    let right = g.value(left.ty);
    let (left, right) = g.choices.of(&[(left, right), (right, left)]);
    made(g.op(ty, format_args!("vector.interleave {left}, {right}"), format_args!("{} -> {ty}", left.ty)))
}

fn deinterleave(g: &mut Generator) -> Option<()> {
    let source = g.vector(|ty| ty.dims().last().is_some_and(|dim| dim.size % 2 == 0))?;
    let ty = source.ty.with_dims(&resize_last(source.ty, |size| size / 2));
    made(g.op_with(
        &[ty, ty],
        format_args!("vector.deinterleave {source}"),
        format_args!("{} -> {ty}", source.ty),
    ))
}

fn bitcast(g: &mut Generator) -> Option<()> {
    let source = g.vector(|ty| ty.element() != Type::index())?;
    let from = width(source.ty);
    let element = match g.choices.below(5) {
        0 => any_float(&mut g.choices),
        1 => any_int(&mut g.choices),
        2 => g.element(),
        _ => Type::int(g.choices.of(&[from, 2 * from, from.div_ceil(2), from.div_ceil(4)])),
    };
    let (row, to) =
        (u64::from(from) * source.ty.dims().last().map_or(1, |dim| dim.size), u64::from(width(element)));
    let dims = if source.ty.rank() == 0 { Vec::new() } else { resize_last(source.ty, |_| row / to) };
    // MLIR takes tf32 for 32 bits here.
    let is_plain = |ty: Type| ty != Type::index() && ty.constant_width().is_some() && width(ty) <= 512;
    let fits = row % to == 0 && (row == to || !dims.is_empty()) && is_plain(element) && is_plain(source.ty);
    let ty = g.shaped(&dims, element).filter(|_| fits)?;
    made(g.convert("vector.bitcast", source, ty))
}

/// A 1-D scalable vector, the type of a part of it, and that part's position.
fn subvector(g: &mut Generator) -> Option<(Name, Type, u64)> {
    let whole = g.vector(|ty| ty.rank() == 1 && ty.is_scalable())?;
    let size = whole.ty.dims()[0].size;
    let part = g.dim();
    let part = Dim { size: g.choices.of(&[size, size.div_ceil(2), part.size]), ..part };
    Some((whole, whole.ty.with_dims(&[part]), part.size * g.choices.of(&[0, 0, 1, 1, 2])))
}

fn scalable_extract(g: &mut Generator) -> Option<()> {
    let (source, ty, at) = subvector(g)?;
    made(g.op(
        ty,
        format_args!("vector.scalable.extract {source}[{at}]"),
        format_args!("{ty} from {}", source.ty),
    ))
}

fn scalable_insert(g: &mut Generator) -> Option<()> {
    let (dest, ty, at) = subvector(g)?;
    let value = g.value(ty);
    made(g.op(
        dest.ty,
        format_args!("vector.scalable.insert {value}, {dest}[{at}]"),
        format_args!("{ty} into {}", dest.ty),
    ))
}
