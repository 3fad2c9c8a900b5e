//! Where the lanes of a move come from.

use std::borrow::Cow;

use super::{View, elements, interleave, position, reshape, shuffle, slice};
use crate::ir::{Op, Type};

/// Where each lane of one result of an op comes from. Lanes are row-major offsets at the sample vscale.
#[derive(Clone, Debug)]
pub enum LaneMap<'a> {
    Poison,
    /// The lanes of the first operand that the view lists.
    Gather(View),
    /// The second operand, with the first written over the lanes that the view lists.
    Overwrite(View),
    /// Rows of `width` lanes, picked by `mask` from the `split` rows of one operand and then the other's.
    Rows {
        mask: Cow<'a, [i64]>,
        width: u32,
        split: u32,
    },
    /// One lane of each of two operands in turn.
    Alternate,
    /// All lanes of each operand in turn, each starting at its entry here.
    Concat(Vec<u32>),
}

/// The lane map of result number `which` of a valid op, if it only moves lanes to places that are known.
pub fn lane_map<'a>(op: &'a Op, operands: &[Type], result: Type, which: u32) -> Option<LaneMap<'a>> {
    let source = *operands.first()?;
    if !op.is_move() || operands.iter().chain([&result]).any(|ty| ty.sample_lanes().is_none()) {
        return None;
    }
    Some(match op {
        Op::Extract(at) | Op::Insert(at) if at.is_poison() => LaneMap::Poison,
        Op::Extract(at) => LaneMap::Gather(position::row(at, source)?),
        Op::Insert(at) => LaneMap::Overwrite(position::row(at, result)?),
        Op::Shuffle(mask) => shuffle::lane_map(mask, source),
        Op::Broadcast => LaneMap::Gather(reshape::broadcast(source, result)),
        Op::ShapeCast => LaneMap::Gather(reshape::shape_cast(source, result)?),
        Op::Transpose(order) => LaneMap::Gather(reshape::transpose(order, source)),
        Op::ExtractSlice(offsets) => LaneMap::Gather(slice::window(offsets, result, source)),
        Op::InsertSlice(offsets) => LaneMap::Overwrite(slice::window(offsets, source, result)),
        Op::FromElements | Op::Concat => LaneMap::Concat(elements::starts(operands)?),
        Op::ToElements => LaneMap::Gather(View::run(which, 1)),
        Op::Interleave => LaneMap::Alternate,
        Op::Deinterleave => LaneMap::Gather(interleave::every_other(which, result)?),
        _ => return None,
    })
}

impl LaneMap<'_> {
    /// The operand, and the lane of it, that `lane` of the result holds; `None` for poison.
    #[inline]
    pub fn source(&self, lane: u32) -> Option<(usize, u32)> {
        Some(match self {
            LaneMap::Poison => return None,
            LaneMap::Gather(view) => (0, view.lane(lane)),
            LaneMap::Overwrite(window) => window.place(lane).map_or((1, lane), |place| (0, place)),
            LaneMap::Rows { mask, width, split } => {
                let (row, column) = if *width == 1 { (lane, 0) } else { (lane / width, lane % width) };
                let row = u32::try_from(mask[row as usize]).ok()?;
                let (operand, row) = row.checked_sub(*split).map_or((0, row), |row| (1, row));
                (operand, row * width + column)
            }
            LaneMap::Alternate => (lane as usize % 2, lane / 2),
            LaneMap::Concat(starts) => {
                let operand = starts.partition_point(|&start| start <= lane) - 1;
                (operand, lane - starts[operand])
            }
        })
    }

    /// The [`source`](Self::source) of each of the result's `count` lanes, unless one is poison.
    pub fn listed(&self, count: u32) -> Option<Vec<(u32, u32)>> {
        let mut list = Vec::with_capacity(count as usize);
        // Walking a view spares the divisions of asking for each lane.
        match self {
            LaneMap::Gather(view) => view.for_each(|at| list.push((0, at))),
            LaneMap::Overwrite(window) => {
                list.extend((0..count).map(|at| (1, at)));
                let mut places = 0..;
                window.for_each(|at| list[at as usize] = (0, places.next().unwrap_or(0)));
            }
            _ => (0..count).try_for_each(|lane| {
                self.source(lane).map(|(operand, at)| list.push((operand as u32, at)))
            })?,
        }
        Some(list)
    }

    /// The same map, no longer tied to its op.
    pub fn into_owned(self) -> LaneMap<'static> {
        match self {
            LaneMap::Poison => LaneMap::Poison,
            LaneMap::Gather(view) => LaneMap::Gather(view),
            LaneMap::Overwrite(view) => LaneMap::Overwrite(view),
            LaneMap::Rows { mask, width, split } => {
                LaneMap::Rows { mask: mask.into_owned().into(), width, split }
            }
            LaneMap::Alternate => LaneMap::Alternate,
            LaneMap::Concat(starts) => LaneMap::Concat(starts),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::lane_map;
    use crate::ir::{Op, Position, Type};

    #[test]
    fn a_map_lists_the_operand_and_lane_for_each_lane_unless_one_is_poison() {
        let (row, square) = (Type::fixed(&[2], Type::f32()), Type::fixed(&[2, 2], Type::f32()));
        let listed = |op: Op, operands: &[Type], result: Type| {
            lane_map(&op, operands, result, 0).unwrap().listed(result.sample_lanes().unwrap())
        };
        let (extract, insert) = (|at| Op::Extract(Position::at(&[at])), |at| Op::Insert(Position::at(&[at])));
        assert_eq!(listed(extract(1), &[square], row), Some(vec![(0, 2), (0, 3)]));
        assert_eq!(listed(insert(1), &[row, square], square), Some(vec![(1, 0), (1, 1), (0, 0), (0, 1)]));
        assert_eq!(listed(Op::Shuffle([3, 0][..].into()), &[row, row], row), Some(vec![(1, 1), (0, 0)]));

        assert_eq!(listed(extract(Position::POISON), &[square], row), None);
        assert_eq!(listed(insert(Position::POISON), &[row, square], square), None);
        assert_eq!(listed(Op::Shuffle([3, -1][..].into()), &[row, row], row), None);
    }
}
