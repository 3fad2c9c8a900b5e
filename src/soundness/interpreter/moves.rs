//! The ops that move lanes or make them from nothing, each as "which lane is at this multi-index?".

use num_bigint::BigUint;

use super::array::{Array, Lane, Layout, Point};
use super::evaluator::{Evaluator, Term};
use super::{Stop, width};
use crate::ir::{Bits, Dim, Index, Op, Position};

/// Result number `which` of `op`, which has the layout `to`; `None` if `op` is of another family.
pub fn evaluate(
    evaluator: &mut Evaluator,
    op: &Op,
    operands: &[&Array],
    which: usize,
    to: &Layout,
) -> Result<Option<Array>, Stop> {
    let vscale = evaluator.trial.vscale;
    Ok(Some(match (op, operands) {
        (Op::Poison, []) => to.splat(Lane::Poison),
        (Op::Extract(at), [source, indices @ ..]) => match resolve(at, indices, &source.shape)? {
            // A scalar and a vector of one lane may stand for each other, so only the lanes count.
            Some(row) => {
                let shape = Point::from_slice(&source.shape[row.len()..]);
                let rest = Layout { ty: to.ty, shape };
                let lanes = rest.fill(|at| source.get(&joined(&row, at)).clone()).lanes;
                Array { ty: to.ty, shape: to.shape.clone(), lanes }
            }
            None => to.splat(Lane::Poison),
        },
        (Op::Insert(at), [value, dest, indices @ ..]) => match resolve(at, indices, &dest.shape)? {
            Some(row) => overwrite(value, dest, &row, to),
            None => to.splat(Lane::Poison),
        },
        (Op::Shuffle(mask), [left, right]) => to.fill(|at| {
            let Ok(row) = usize::try_from(mask[at[0]]) else { return Lane::Poison };
            let left_rows = left.shape.first().copied().unwrap_or(1);
            let (source, row) = if row < left_rows { (left, row) } else { (right, row - left_rows) };
            if source.shape.is_empty() { source.scalar() } else { source.get(&joined(&[row], &at[1..])) }
                .clone()
        }),
        (Op::Broadcast, [source]) => to.fill(|at| {
            let kept = at[at.len() - source.shape.len()..].iter().zip(&source.shape);
            let from: Point = kept.map(|(&index, &size)| if size == 1 { 0 } else { index }).collect();
            source.get(&from).clone()
        }),
        (Op::ShapeCast | Op::FromElements | Op::Concat, _) => {
            to.collect(operands.iter().flat_map(|part| part.lanes.iter().cloned()))
        }
        (Op::Transpose(order), [source]) => to.fill(|at| {
            let mut from = Point::from_slice(at);
            for (&index, &dim) in at.iter().zip(order) {
                from[dim as usize] = index;
            }
            source.get(&from).clone()
        }),
        (Op::ExtractSlice(offsets), [source]) => window(source, &unsigned(offsets), to),
        (Op::InsertSlice(offsets), [value, dest]) => overwrite(value, dest, &unsigned(offsets), to),
        (Op::ToElements, [source]) => to.splat(source.lanes[which].clone()),
        (Op::Interleave, [even, odd]) => to.fill(|at| {
            let source = if at[at.len() - 1] % 2 == 0 { even } else { odd };
            if source.shape.is_empty() {
                source.scalar()
            } else {
                source.get(&with_last(at, |last| last / 2))
            }
            .clone()
        }),
        (Op::Deinterleave, [source]) => {
            to.fill(|at| source.get(&with_last(at, |last| 2 * last + which)).clone())
        }
        (Op::Bitcast, [source]) => bitcast(evaluator, source, to)?,
        (&Op::ScalableExtract(at), [source]) => {
            match subvector_start(at, to.ty.is_scalable(), vscale, to.lanes(), source) {
                Some(start) => window(source, &[start], to),
                None => to.splat(Lane::Poison),
            }
        }
        (&Op::ScalableInsert(at), [value, dest]) => {
            match subvector_start(at, value.ty.is_scalable(), vscale, value.lanes.len(), dest) {
                Some(start) => overwrite(value, dest, &[start], to),
                None => to.splat(Lane::Poison),
            }
        }
        (Op::Step, []) => to.fill(|at| Lane::from(at[0] as u64)),
        (Op::Vscale, []) => to.splat(Lane::from(evaluator.vscale()? as u64)),
        (Op::CreateMask, bounds) => {
            let bounds: Option<Vec<i64>> =
                bounds.iter().map(|bound| bound.index()).collect::<Result<_, _>>()?;
            bounds.map_or_else(|| to.splat(Lane::Poison), |bounds| mask(&bounds, to))
        }
        (Op::ConstantMask(sizes), []) => {
            let scale =
                |axis| if to.ty.dims().get(axis).is_some_and(|dim: &Dim| dim.scalable) { vscale } else { 1 };
            let bounds: Vec<i64> =
                sizes.iter().enumerate().map(|(axis, size)| size * scale(axis) as i64).collect();
            mask(&bounds, to)
        }
        _ => return Ok(None),
    }))
}

/// The indices of a position; `None` if one is poison or out of range.
fn resolve(at: &Position, dynamic: &[&Array], shape: &[usize]) -> Result<Option<Point>, Stop> {
    if at.is_poison() {
        return Ok(None);
    }
    let mut dynamic = dynamic.iter();
    let mut point = Point::new();
    for (index, &size) in at.indices().zip(shape) {
        let index = match index {
            Index::Static(index) => Some(index),
            Index::Dynamic => dynamic.next().expect("the op was verified").index()?,
        };
        match index.and_then(|index| usize::try_from(index).ok()) {
            Some(index) if index < size => point.push(index),
            _ => return Ok(None),
        }
    }
    Ok(Some(point))
}

/// The part of `source` from `corner` on. Indices that `corner` lacks are 0.
fn window(source: &Array, corner: &[usize], to: &Layout) -> Array {
    to.fill(|at| {
        let from: Point =
            at.iter().enumerate().map(|(axis, at)| at + corner.get(axis).unwrap_or(&0)).collect();
        source.get(&from).clone()
    })
}

/// `dest` with `value` in its last dimensions, from `corner` on. Indices that `corner` lacks are 0.
fn overwrite(value: &Array, dest: &Array, corner: &[usize], to: &Layout) -> Array {
    let leading = dest.shape.len() - value.shape.len();
    let inside = |at: &[usize]| {
        if at[..leading] != corner[..leading] {
            return None;
        }
        let relative = value.shape.iter().zip(leading..).map(|(&size, axis)| {
            at[axis].checked_sub(*corner.get(axis).unwrap_or(&0)).filter(|&index| index < size)
        });
        relative.collect::<Option<Point>>()
    };
    to.fill(|at| inside(at).map_or_else(|| dest.get(at), |from| value.get(&from)).clone())
}

/// Where a subvector starts, if it fits. The position of a scalable one grows with vscale.
fn subvector_start(at: u64, scalable: bool, vscale: usize, length: usize, whole: &Array) -> Option<usize> {
    let start = usize::try_from(at).ok()?.checked_mul(if scalable { vscale } else { 1 })?;
    (start.checked_add(length)? <= whole.lanes.len()).then_some(start)
}

/// A 0-D mask has one bound, as if it had one lane.
fn mask(bounds: &[i64], to: &Layout) -> Array {
    let index = |at: &[usize], axis| at.get(axis).map_or(0, |&index: &usize| index as i64);
    to.fill(|at| Lane::from(bounds.iter().enumerate().all(|(axis, &bound)| index(at, axis) < bound)))
}

/// Lanes lie end to end, lowest bits first. A lane is poison if any of its bits is.
fn bitcast(evaluator: &mut Evaluator, source: &Array, to: &Layout) -> Result<Array, Stop> {
    let (from, into) = (source.ty.element(), to.ty.element());
    if from == into {
        return Ok(to.collect(source.lanes.iter().cloned()));
    }
    let (narrow, wide) = (width(from) as usize, width(into) as usize);
    if source.lanes.len() * narrow != to.lanes() * wide || narrow == 0 || wide == 0 {
        return Err(Stop::Unknown("a bitcast between types whose sizes are not known"));
    }
    evaluator.spend((source.lanes.len() + to.lanes()) * narrow.max(wide).div_ceil(64))?;
    let lanes = (0..to.lanes()).map(|lane| {
        let (first, skipped) = (lane * wide / narrow, lane * wide % narrow);
        let parts = &source.lanes[first..((lane + 1) * wide).div_ceil(narrow)];
        let joined = parts.iter().rev().try_fold(BigUint::ZERO, |high, part| match part {
            Lane::Bits(bits) => Some(high << narrow | bits.to_biguint()),
            _ => None,
        });
        match joined {
            Some(bits) => Lane::from(Bits::from((bits >> skipped) % (BigUint::from(1u8) << wide))),
            None if parts.contains(&Lane::Poison) => Lane::Poison,
            None => evaluator.symbol(Term::Bits(skipped), from, into, parts).unwrap_or(Lane::Poison),
        }
    });
    Ok(to.collect(lanes))
}

fn joined(outer: &[usize], inner: &[usize]) -> Point {
    outer.iter().chain(inner).copied().collect()
}

fn with_last(at: &[usize], change: impl Fn(usize) -> usize) -> Point {
    joined(&at[..at.len() - 1], &[change(at[at.len() - 1])])
}

fn unsigned(offsets: &[i64]) -> Point {
    offsets.iter().map(|&offset| offset as usize).collect()
}
