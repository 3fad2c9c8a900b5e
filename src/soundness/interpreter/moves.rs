//! The ops that move lanes or make them from nothing, each as "which lane is at this multi-index?".

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::array::{Array, Layout, Point, each_point, lies_in, offset};
use super::evaluator::Evaluator;
use super::lane::Lane;
use super::{MISMATCH, Stop};
use crate::ir::{Dim, Index, Op, Position};
use crate::soundness::terms::{Bit, Format, Word};

/// Result number `which` of `op`, which has the layout `to`.
pub fn evaluate(
    e: &Evaluator,
    op: &Op,
    operands: &[&Array],
    which: usize,
    to: &Layout,
) -> Result<Array, Stop> {
    let width = e.width(to.ty);
    let poison = || to.splat(e.poison(width));
    Ok(match (op, operands) {
        (Op::Poison, []) => poison(),
        (Op::Extract(at), [source, indices @ ..]) => {
            let Rows { choices, cause } = resolve(e, at, indices, &source.shape)?;
            let Some(((_, last), others)) = choices.split_last() else { return Ok(poison()) };
            // A scalar and a vector of one lane may stand for each other, so only the lanes count.
            let row = |number: usize| &source.lanes[number * to.lanes()..][..to.lanes()];
            let mut result = to.collect(row(*last).iter().copied());
            for &(is_it, number) in others {
                blend(e, is_it, row(number), Rc::make_mut(&mut result.lanes))?;
            }
            depending(e, result, cause)?
        }
        (Op::Shuffle(mask), [left, right]) => to.fill(|at| {
            let Ok(row) = usize::try_from(mask[at[0]]) else { return e.poison(width) };
            let left_rows = left.shape.first().copied().unwrap_or(1);
            let (source, row) = if row < left_rows { (left, row) } else { (right, row - left_rows) };
            if source.shape.is_empty() { source.scalar() } else { source.get(&joined(&[row], &at[1..])) }
        }),
        (Op::Broadcast, [source]) if source.lanes.len() == 1 => to.splat(source.scalar()),
        (Op::Broadcast, [source]) => to.fill(|at| {
            let kept = at[at.len() - source.shape.len()..].iter().zip(&source.shape);
            source.get(&kept.map(|(&index, &size)| if size == 1 { 0 } else { index }).collect::<Point>())
        }),
        (Op::ShapeCast | Op::FromElements | Op::Concat, _) => {
            to.collect(operands.iter().flat_map(|part| part.lanes.iter().copied()))
        }
        (Op::Transpose(order), [source]) => to.fill(|at| {
            let mut from = Point::from_slice(at);
            for (&index, &dim) in at.iter().zip(order) {
                from[dim as usize] = index;
            }
            source.get(&from)
        }),
        (Op::ExtractSlice(offsets), [source]) => window(source, &unsigned(offsets), to),
        (Op::ToElements, [source]) => to.splat(source.lanes[which]),
        (Op::Interleave, [even, odd]) => to.fill(|at| {
            let source = if at[at.len() - 1] % 2 == 0 { even } else { odd };
            if source.shape.is_empty() {
                source.scalar()
            } else {
                source.get(&with_last(at, |last| last / 2))
            }
        }),
        (Op::Deinterleave, [source]) => to.fill(|at| source.get(&with_last(at, |last| 2 * last + which))),
        (Op::Bitcast, [source]) => bitcast(e, source, to)?,
        (&Op::ScalableExtract(at), [source]) => {
            match subvector_start(e, at, to.ty.is_scalable(), to.lanes(), source)? {
                Some(start) => window(source, &[start], to),
                None => poison(),
            }
        }
        (Op::Step, []) => to.fill(|at| e.integer(at[0] as i64, width).into()),
        (Op::Vscale, []) => to.splat(e.integer(e.vscale()? as i64, width).into()),
        (Op::CreateMask, bounds) => {
            let bounds: Vec<Lane> = bounds.iter().map(|bound| bound.scalar()).collect();
            let numbers: Vec<Word> = bounds.iter().map(|bound| e.number(bound.bits)).collect();
            depending(e, mask(e, &numbers, to)?, e.computed(NOTHING, &bounds))?
        }
        (Op::ConstantMask(sizes), []) => {
            let vscale = if to.ty.is_scalable() { e.vscale()? as i64 } else { 1 };
            let scale =
                |axis| if to.ty.dims().get(axis).is_some_and(|dim: &Dim| dim.scalable) { vscale } else { 1 };
            let bounds = sizes.iter().enumerate().map(|(axis, size)| Word::number(size * scale(axis)));
            mask(e, &bounds.collect::<Vec<_>>(), to)?
        }
        _ => return Err(MISMATCH),
    })
}

/// An op that puts `value` into `dest`. It does so in place if nothing else holds `dest`, so a chain is linear.
pub fn insert(
    e: &Evaluator,
    op: &Op,
    value: &Array,
    mut dest: Array,
    indices: &[&Array],
) -> Result<Array, Stop> {
    let is_shared = Rc::get_mut(&mut dest.lanes).is_none();
    e.spend(value.lanes.len() + if is_shared { dest.lanes.len() } else { 0 })?;
    let corner = match op {
        Op::Insert(at) => {
            let Rows { choices, cause } = resolve(e, at, indices, &dest.shape)?;
            for (is_it, number) in choices {
                let row =
                    &mut Rc::make_mut(&mut dest.lanes)[number * value.lanes.len()..][..value.lanes.len()];
                blend(e, is_it, &value.lanes, row)?;
            }
            return depending(e, dest, cause);
        }
        Op::InsertSlice(offsets) => unsigned(offsets),
        &Op::ScalableInsert(at) => {
            match subvector_start(e, at, value.ty.is_scalable(), value.lanes.len(), &dest)? {
                Some(start) => smallvec![start],
                None => return depending(e, dest, e.poison(0)),
            }
        }
        _ => return Err(MISMATCH),
    };
    // The value lies in the last dimensions. Indices that the corner lacks are 0.
    let (leading, lanes) = (dest.shape.len() - value.shape.len(), Rc::make_mut(&mut dest.lanes));
    each_point(&value.shape, |at| {
        let index =
            |axis: usize| corner.get(axis).unwrap_or(&0) + axis.checked_sub(leading).map_or(0, |own| at[own]);
        lanes[offset(&dest.shape, &(0..dest.shape.len()).map(index).collect::<Point>())] = value.get(at);
        Ok::<(), Stop>(())
    })?;
    Ok(dest)
}

/// The bits of a lane that is there only for what it depends on.
const NOTHING: Word = Word::small(0, 0);

/// What a position may name.
struct Rows {
    /// The row-major number of each row that it may be, with the condition that it is.
    choices: SmallVec<[(Bit, usize); 1]>,
    /// Poison if an index is, or is out of range.
    cause: Lane,
}

fn resolve(e: &Evaluator, at: &Position, dynamic: &[&Array], shape: &[usize]) -> Result<Rows, Stop> {
    let mut dynamic = dynamic.iter();
    let mut rows = Rows { choices: smallvec![(Bit::TRUE, 0)], cause: NOTHING.into() };
    for (index, &size) in at.indices().zip(shape) {
        let index = match index {
            Index::Static(index) => Word::number(index),
            Index::Dynamic => {
                let lane = dynamic.next().ok_or(MISMATCH)?.scalar();
                rows.cause = e.depending(rows.cause, lane);
                e.number(lane.bits)
            }
        };
        rows.cause = e.poison_if(!e.below(index, Word::number(size as i64)), rows.cause);
        let range = index.value().map_or(0..size, |index| {
            (index as usize).min(size)..(index as usize).saturating_add(1).min(size)
        });
        e.spend(rows.choices.len() * range.len())?;
        let deeper = |&(is_it, row): &(Bit, usize)| {
            range.clone().map(move |at| (e.and(is_it, e.is(index, at as i64)), row * size + at))
        };
        rows.choices = rows.choices.iter().flat_map(deeper).collect();
    }
    Ok(rows)
}

/// Writes `from` over `into` where `condition` holds.
fn blend(e: &Evaluator, condition: Bit, from: &[Lane], into: &mut [Lane]) -> Result<(), Stop> {
    for (&new, old) in from.iter().zip(into) {
        *old = e.either(condition, new, *old);
        e.spend(1)?;
    }
    Ok(())
}

/// `array`, of which every lane depends on `cause`.
fn depending(e: &Evaluator, mut array: Array, cause: Lane) -> Result<Array, Stop> {
    if !cause.is_plain() {
        for lane in Rc::make_mut(&mut array.lanes) {
            *lane = e.depending(*lane, cause);
            e.spend(1)?;
        }
    }
    Ok(array)
}

/// The part of `source` from `corner` on. Indices that `corner` lacks are 0.
fn window(source: &Array, corner: &[usize], to: &Layout) -> Array {
    to.fill(|at| {
        let from: Point =
            at.iter().enumerate().map(|(axis, at)| at + corner.get(axis).unwrap_or(&0)).collect();
        source.get(&from)
    })
}

/// Where a subvector starts, if it fits. The position of a scalable one grows with vscale.
fn subvector_start(
    e: &Evaluator,
    at: u64,
    scalable: bool,
    length: usize,
    whole: &Array,
) -> Result<Option<usize>, Stop> {
    let start =
        usize::try_from(at).unwrap_or(usize::MAX).saturating_mul(if scalable { e.vscale()? } else { 1 });
    Ok((start.saturating_add(length) <= whole.lanes.len()).then_some(start))
}

/// A 0-D mask has one bound, as if it had one lane.
fn mask(e: &Evaluator, bounds: &[Word], to: &Layout) -> Result<Array, Stop> {
    let (clear, set) = (e.boolean(Bit::FALSE), e.boolean(Bit::TRUE));
    let known: Option<Point> =
        bounds.iter().map(|bound| Some((bound.value()? as i64).max(0) as usize)).collect();
    if let Some(bounds) = known.filter(|bounds| bounds.len() == to.shape.len()) {
        return Ok(to.fill(|at| if lies_in(at, &bounds) { set } else { clear }));
    }
    to.try_fill(|at| {
        let index = |axis| Word::number(at.get(axis).map_or(0, |&index: &usize| index as i64));
        let is_set = e.all(bounds.iter().enumerate().map(|(axis, &bound)| e.less(index(axis), bound)));
        e.spend(bounds.len()).map(|()| e.boolean(is_set))
    })
}

fn bitcast(e: &Evaluator, source: &Array, to: &Layout) -> Result<Array, Stop> {
    let (from, into) = (source.ty.element(), to.ty.element());
    if from == into {
        return Ok(to.collect(source.lanes.iter().copied()));
    }
    let (old, new) = (e.width(from) as usize, e.width(into) as usize);
    if source.lanes.len() * old != to.lanes() * new || old == 0 || new == 0 {
        return Err(Stop::Unknown("the sizes of its types are not known"));
    }
    let lanes = source.lanes.iter().map(|&lane| e.settled(lane, Format::of(from)));
    Ok(to.collect(regrouped(e, lanes.collect(), new)?))
}

/// The bits of `lanes`, laid end to end in the target's order, in lanes of `new` bits. One is poison if any of its bits is.
pub fn regrouped(e: &Evaluator, mut lanes: Vec<Lane>, new: usize) -> Result<Vec<Lane>, Stop> {
    let old = lanes.first().map_or(1, |lane| lane.bits.width() as usize);
    let in_order = |lanes: &mut [Lane]| {
        if e.data_layout.get().is_big_endian {
            lanes.reverse();
        }
    };
    in_order(&mut lanes);
    let lane = |number: usize| {
        let (low, high) = (number * new, (number + 1) * new);
        (low / old..high.div_ceil(old)).try_fold(Lane::from(NOTHING), |so_far, at| {
            e.spend(old.max(new).div_ceil(64))?;
            let (first, end) = (low.max(at * old) - at * old, high.min((at + 1) * old) - at * old);
            let bits = e.join(e.slice(lanes[at].bits, first as u32, (end - first) as u32), so_far.bits);
            Ok(e.depending(Lane { bits, ..so_far }, lanes[at]))
        })
    };
    let mut result = (0..lanes.len() * old / new).map(lane).collect::<Result<Vec<_>, _>>()?;
    in_order(&mut result);
    Ok(result)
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
