//! The lanes of an op's result, from those of its operands.

use super::lane::{Lane, Lanes};
use super::store::{Form, LaneStore};
use super::{LISTED_LANES, TABLE_LANES};
use crate::engine::heads::HeadData;
use crate::ir::{Bits, Constant, Op, Type};
use crate::ops::{self, LaneMap, View};

/// A value that can be listed gets a table where a lookup would pass through more values than this.
const SHALLOW: u8 = 2;
/// A lookup passes through at most this many large values. Beyond it, a value counts as a source.
const MAX_DEPTH: u8 = 32;
/// An insert of more separate runs than this is looked up through its lane map, not through patches.
const MAX_RUNS: u32 = 256;

/// The lanes of result number `which` of an op, unless that is a source. Only a move needs its `operands`.
pub fn lanes_of(store: &mut LaneStore, head: &HeadData, which: u32, operands: &[Lanes]) -> Option<Lanes> {
    let ty = head.ty;
    let small = ty.sample_lanes().filter(|&count| count <= TABLE_LANES);
    match (&head.op, head.has_map) {
        (Op::ToElements, true) => Some(store.splat(ty, store.get(operands[0], which))),
        _ if which == 0 && !head.picks.is_empty() => Some(store.picked(ty, &head.picks, operands)),
        (op, true) => compose(store, &ops::lane_map(op, &head.operands, ty, which)?, operands, ty),
        (Op::Poison, _) => Some(store.splat(ty, Lane::POISON)),
        (Op::Constant(Constant::Splat(bits)), _) => Some(constants(store, ty, [bits.clone()])),
        (Op::Constant(Constant::Dense(bits)), _) => Some(constants(store, ty, bits.iter().cloned())),
        (Op::Step, _) if !ty.is_scalable() => {
            Some(constants(store, ty, (0..u64::from(small?)).map(Bits::from)))
        }
        (Op::ConstantMask(sizes), _) => Some(constants(store, ty, mask_bits(sizes, ty, small?))),
        // Any arrangement of equal lanes is a splat, also where no map says which lane goes where.
        (op, _) if rearranges(op) => Some(store.splat(ty, store.splat_lane(operands[0])?)),
        _ => None,
    }
}

fn constants(store: &mut LaneStore, ty: Type, bits: impl IntoIterator<Item = Bits>) -> Lanes {
    let table: super::LaneList = bits.into_iter().map(|bits| store.constant(bits)).collect();
    store.listed(ty, &table)
}

fn rearranges(op: &Op) -> bool {
    matches!(op, Op::ShapeCast | Op::Transpose(_) | Op::Broadcast | Op::ExtractSlice(_) | Op::Deinterleave)
        || matches!(op, Op::Extract(at) if at.is_static() && !at.is_poison())
}

fn mask_bits(sizes: &[i64], ty: Type, count: u32) -> Vec<Bits> {
    let mut bits = vec![Bits::ZERO; count as usize];
    if !sizes.contains(&0) {
        let mut set = View::whole(ty.sample_shape());
        for ((axis, &size), dim) in set.axes.iter_mut().zip(sizes).zip(ty.dims()) {
            axis.size = if dim.scalable { axis.size } else { size as u32 };
        }
        set.for_each(|lane| bits[lane as usize] = Bits::ONE);
    }
    bits
}

/// The lanes that `map` takes from `operands`; `None` if they lie too deep to look up.
fn compose(store: &mut LaneStore, map: &LaneMap, operands: &[Lanes], ty: Type) -> Option<Lanes> {
    let count = ty.sample_lanes()?;
    let (spelled_out, has_holes) = match map {
        LaneMap::Poison => return Some(store.splat(ty, Lane::POISON)),
        LaneMap::Gather(view) if count == 1 => {
            return Some(store.splat(ty, store.get(operands[0], view.offset)));
        }
        LaneMap::Rows { mask, .. } => (mask.len(), mask.contains(&-1)),
        _ => (operands.len(), false),
    };
    if let Some(lane) = store.splat_lane(operands[0])
        && !has_holes
        && operands[1..].iter().all(|&other| store.splat_lane(other) == Some(lane))
    {
        return Some(store.splat(ty, lane));
    }
    // A table is also affordable where the op's own text is as long.
    if count <= TABLE_LANES.max(spelled_out as u32) {
        return Some(tabulate(store, map, operands, ty));
    }
    let compact = match map {
        LaneMap::Gather(view) => view_of(store, operands[0], view, ty),
        LaneMap::Overwrite(window) => overwrite(store, window, operands[0], operands[1]),
        _ => None,
    };
    compact.or_else(|| {
        let depth = operands.iter().map(|&lanes| store.depth(lanes)).max()? + 1;
        if depth > SHALLOW && count <= LISTED_LANES {
            return Some(tabulate(store, map, operands, ty));
        }
        (depth <= MAX_DEPTH).then(|| {
            store.mapped.push((map.clone().into_owned(), operands.into()));
            store.push(ty, Form::Mapped(store.mapped.len() as u32 - 1), depth)
        })
    })
}

fn tabulate(store: &mut LaneStore, map: &LaneMap, operands: &[Lanes], ty: Type) -> Lanes {
    let mut table = std::mem::take(&mut store.scratch);
    table.clear();
    match map {
        LaneMap::Concat(_) => operands.iter().for_each(|&operand| store.append(operand, &mut table)),
        _ => table.extend((0..ty.sample_lanes().unwrap_or(0)).map(|lane| {
            map.source(lane).map_or(Lane::POISON, |(operand, at)| store.get(operands[operand], at))
        })),
    }
    let lanes = store.listed(ty, &table);
    store.scratch = table;
    lanes
}

/// A view of a view is one view, where their axes allow.
fn view_of(store: &mut LaneStore, operand: Lanes, view: &View, ty: Type) -> Option<Lanes> {
    let (base, view) = match store.form(operand) {
        Form::View { base, view: inner } => (base, store.views[inner as usize].at(&view.simplified())?),
        _ => (operand, view.simplified()),
    };
    if store.ty(base) == ty && view == View::run(0, ty.sample_lanes()?) {
        return Some(base);
    }
    let (view, depth) = (store.views.insert_full(view).0 as u32, store.depth(base) + 1);
    (depth <= MAX_DEPTH).then(|| store.intern(ty, Form::View { base, view }, depth))
}

/// An insert into a permutation of some lanes patches those, so that transposes between inserts add no depth.
fn overwrite(store: &mut LaneStore, window: &View, part: Lanes, dest: Lanes) -> Option<Lanes> {
    let ty = store.ty(dest);
    if let Form::View { base, view } = store.form(dest)
        && let order = &store.views[view as usize]
        && store.ty(base).sample_lanes() == ty.sample_lanes()
        && order.axes.iter().all(|axis| axis.stride > 0)
        && let Some(window) = order.at(&window.simplified())
        && let Some(base) = patch(store, &window, part, base)
    {
        return Some(store.push(ty, Form::View { base, view }, store.depth(base) + 1));
    }
    patch(store, window, part, dest)
}

fn patch(store: &mut LaneStore, window: &View, part: Lanes, dest: Lanes) -> Option<Lanes> {
    let (ty, (starts, length)) = (store.ty(dest), window.runs());
    let runs: u32 = starts.axes.iter().map(|axis| axis.size).product();
    let (mut tree, depth) = match store.form(dest) {
        Form::Patched(tree) => (tree, store.depth(dest)),
        _ => (store.patches.whole(dest, ty.sample_lanes()?), store.depth(dest) + 1),
    };
    let depth = depth.max(store.depth(part) + 1);
    if runs > MAX_RUNS || depth > MAX_DEPTH {
        return None;
    }
    let mut place = 0;
    starts.for_each(|start| {
        tree = store.patches.overwrite(tree, start..start + length, part, place);
        place += length;
    });
    Some(store.push(ty, Form::Patched(tree), depth))
}
