//! Runs of loads or stores that lie side by side in memory, or nearly so.

use rustc_hash::FxHashMap;

use super::addresses::address;
use super::memory::memory_type;
use super::values::lanes;
use super::{Generator, Name, list};
use crate::ir::{MemoryKind, Type};

/// A dimension has room for an unknown index of up to this, which most trials and all loops keep to.
const SLACK: u64 = 3;

/// `count` vectors of the 1-D type `ty`, in the order of their addresses. A loop's `counter` may move them.
pub fn load(g: &mut Generator, ty: Type, count: usize, counter: Option<Name>) -> Vec<Name> {
    let mut run = Run::new(g, ty, count, counter, true);
    let padding = run.transfers.then(|| g.fresh(ty.element()));
    let mut loaded = Vec::new();
    for piece in run.order(g) {
        run.disturb(g);
        let (place, signature) = (run.place(g, run.base, piece), format!("{}, {ty}", run.base.ty));
        let head = match padding.filter(|_| g.choices.percent(90)) {
            Some(padding) => format!("vector.transfer_read {place}, {padding} {{in_bounds = [true]}}"),
            None => format!("vector.load {place}"),
        };
        loaded.push((piece, g.op(ty, head, signature)));
    }
    loaded.sort_by_key(|&(piece, _)| piece);
    loaded.into_iter().map(|(_, value)| value).collect()
}

/// Stores `values`, which have one 1-D type.
pub fn store(g: &mut Generator, values: &[Name], counter: Option<Name>) {
    let mut run = Run::new(g, values[0].ty, values.len(), counter, false);
    for piece in run.order(g) {
        run.disturb(g);
        let (value, place, base) = (values[piece], run.place(g, run.base, piece), run.base.ty);
        let (head, types) = match run.transfers && g.choices.percent(90) {
            true => {
                (format!("vector.transfer_write {value}, {place} {{in_bounds = [true]}}"), [value.ty, base])
            }
            false => (format!("vector.store {value}, {place}"), [base, value.ty]),
        };
        g.op_with(&[], head, list(types));
    }
}

struct Run {
    base: Name,
    piece: Type,
    /// The constant part of the indices of each piece.
    starts: Vec<Vec<u64>>,
    /// What is added to it in each dimension.
    origins: Vec<Option<Name>>,
    /// The indices that have been made, by dimension and constant part.
    indices: FxHashMap<(usize, u64), Name>,
    transfers: bool,
    /// Before how many pieces in a hundred another access comes.
    disturbance: usize,
}

impl Run {
    fn new(g: &mut Generator, piece: Type, count: usize, counter: Option<Name>, reads: bool) -> Self {
        let (rank, length) = (g.choices.of(&[1, 1, 1, 2, 2, 3]), lanes(piece) as u64);
        let starts = starts(g, rank, length, count);
        let mut origins = vec![None; rank];
        if g.choices.percent(if counter.is_some() { 85 } else { 40 }) {
            origins[g.choices.of(&[0, 0, rank - 1])] = counter.or_else(|| Some(g.argument(Type::index())));
        }
        let overhangs = reads && length > 1 && g.choices.percent(6);
        let needed = |dim: usize| {
            let last = starts.iter().map(|start| start[dim]).max().unwrap_or(0);
            last + if dim + 1 < rank { 1 } else { length - u64::from(overhangs) }
                + origins[dim].map_or(0, |_| SLACK)
        };
        let is_roomy = |ty: Type| {
            ty.memory().is_some_and(|it| {
                (it.kind, it.element, it.shape.len()) == (MemoryKind::Memref, piece.element(), rank)
                    && it
                        .shape
                        .iter()
                        .enumerate()
                        .all(|(dim, size)| size.is_none_or(|size| size >= needed(dim)))
            })
        };
        let base = g.existing(is_roomy).filter(|_| g.choices.percent(40)).unwrap_or_else(|| {
            let size = |dim| {
                let (dynamic, spare) =
                    (if dim == 0 { 35 } else { 15 }, g.choices.of(&[0, 0, 0, 0, 1, length]));
                (!g.choices.percent(dynamic)).then(|| needed(dim) + spare)
            };
            let shape = (0..rank).map(size).collect();
            g.argument(memory_type(MemoryKind::Memref, shape, piece.element()))
        });
        let (transfers, disturbance) = (!overhangs && g.choices.percent(30), g.choices.of(&[0, 0, 0, 30]));
        Run { base, piece, starts, origins, indices: FxHashMap::default(), transfers, disturbance }
    }

    fn order(&self, g: &mut Generator) -> Vec<usize> {
        let count = self.starts.len();
        if g.choices.percent(65) { (0..count).collect() } else { g.choices.permutation(count) }
    }

    /// The text of an access to `base` where this piece starts.
    fn place(&mut self, g: &mut Generator, base: Name, piece: usize) -> String {
        let index = |(dim, &offset): (usize, &u64)| {
            *self.indices.entry((dim, offset)).or_insert_with(|| match self.origins[dim] {
                Some(origin) if offset == 0 => origin,
                origin => address(g, origin, offset as i64),
            })
        };
        format!("{base}[{}]", list(self.starts[piece].iter().enumerate().map(index)))
    }

    /// Now and then reads or writes one of the pieces, in this memref or in one that may be the same.
    fn disturb(&mut self, g: &mut Generator) {
        if !g.choices.percent(self.disturbance) {
            return;
        }
        let base = if g.choices.percent(50) { self.base } else { g.argument(self.base.ty) };
        let piece = g.choices.below(self.starts.len());
        let place = self.place(g, base, piece);
        let (dialect, ty, signature) = match g.choices.percent(50) {
            true => ("vector", self.piece, format!("{}, {}", base.ty, self.piece)),
            false => ("memref", self.piece.element(), base.ty.to_string()),
        };
        if g.choices.percent(40) {
            g.op(ty, format_args!("{dialect}.load {place}"), signature);
        } else {
            let value = g.value(ty);
            g.op_with(&[], format_args!("{dialect}.store {value}, {place}"), signature);
        }
    }
}

/// Where `count` pieces start: row after row, with a gap or an overlap here and there.
fn starts(g: &mut Generator, rank: usize, length: u64, count: usize) -> Vec<Vec<u64>> {
    let per_row = if rank == 1 { count } else { g.choices.of(&[1, 1, 2, count]) };
    let (first, flaws) = (g.choices.of(&[0, 0, 0, 0, 1, length]), g.choices.of(&[0, 0, 0, 30]));
    let rows_per_plane = if rank == 3 { g.choices.of(&[2, u64::MAX]) } else { u64::MAX };
    let (mut row, mut column) = (0, first);
    let start = |piece: usize| {
        let start = [row / rows_per_plane, row % rows_per_plane, column][3 - rank..].to_vec();
        let is_flawed = g.choices.percent(flaws);
        if (piece + 1).is_multiple_of(per_row) {
            (row, column) = (row + if is_flawed { g.choices.of(&[0, 2]) } else { 1 }, first);
        } else {
            column += if is_flawed { g.choices.of(&[0, length - 1, length + 1, 2 * length]) } else { length };
        }
        start
    };
    (0..count).map(start).collect()
}
