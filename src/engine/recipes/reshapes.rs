//! Recipes that change the shape of the question: the last op, or the first, has one operand.

use smallvec::SmallVec;

use super::geometry::{Bounds, Piece};
use super::goal::{Goal, Pick, Picks};
use super::search::{Best, Plan, Purpose, Search};
use crate::engine::targets::Cost;
use crate::ir::{Dim, Ints, Op, Type};
use crate::ops::{self, LaneMap};

/// Shapes are suggested by this many holders at most.
const MAX_SUGGESTIONS: usize = 3;

type Dims = SmallVec<[Dim; 4]>;

impl Search<'_> {
    /// A broadcast of something smaller, where the needed lanes repeat along some dimensions.
    pub(super) fn repeated(&mut self, goal: Goal, limit: Cost) -> Option<Plan> {
        let mut stride = goal.picks.len();
        let may_repeat = |&size: &u32| {
            stride /= size as usize;
            size > 1 && (goal.picks[0].accepts(goal.picks[stride]) || goal.picks[stride].is_hole())
        };
        if goal.picks.len() > 1 && !goal.ty.sample_shape().iter().any(may_repeat) {
            return None;
        }
        let (mut dims, mut picks) = (Dims::from_slice(goal.ty.dims()), Picks::from_slice(goal.picks));
        let mut width = picks.len();
        for (dim, &size) in dims.iter_mut().zip(goal.ty.sample_shape()) {
            width /= size as usize;
            if let Some(once) = (size > 1).then(|| without_repeats(&picks, width, size as usize)).flatten() {
                (*dim, picks) = (Dim::fixed(1), once);
            }
        }
        // A scalar cannot be reshaped, so a single lane is broadcast even to a vector of one lane.
        if picks.len() == goal.picks.len() && picks.len() > 1 {
            return None;
        }
        let units = dims.iter().take_while(|dim| dim.is_unit()).count();
        let mut best = Best { plan: None, limit, floor: self.prices.unit };
        for dropped in [units].into_iter().chain((units > 0 && picks.len() > 1).then_some(0)) {
            let ty =
                if dropped == dims.len() { goal.ty.element() } else { goal.ty.with_dims(&dims[dropped..]) };
            let once = Goal { ty, picks: &picks };
            best.consider(|limit| self.step_over(Op::Broadcast, once, goal.ty, limit, Purpose::Operand));
        }
        best.plan
    }

    /// A shape_cast of the same lanes, in a shape that suits a holder or else flat.
    pub(super) fn reshaped(&mut self, goal: Goal, holders: &[u32], limit: Cost) -> Option<Plan> {
        let lanes = goal.ty.min_lanes().filter(|_| goal.ty.is_vector())?;
        let mut shapes = SmallVec::<[Dims; 8]>::new();
        let mut suggest = |row: &[Dim]| {
            let width: u64 = row.iter().map(|dim| dim.size).product();
            let scalable = goal.ty.is_scalable() && !row.iter().any(|dim| dim.scalable);
            let dims: Dims =
                [Dim { size: lanes / width, scalable }].into_iter().chain(row.iter().copied()).collect();
            if lanes % width == 0 && dims[..] != *goal.ty.dims() && !shapes.contains(&dims) {
                shapes.push(dims);
            }
        };
        for &holder in holders.iter().filter(|&&holder| holder != Pick::CONSTANTS).take(MAX_SUGGESTIONS) {
            let dims = self.holder(holder).ty.dims();
            let row = dims.get(1..).unwrap_or_default();
            // Lanes of several holders are worth another shape only if a shuffle can then take whole rows.
            if holders.len() == 1 || goal.ty.is_scalable() || self.has_whole_rows(goal, row) {
                suggest(row);
            }
            if let [rows, columns] = *dims
                && holders.len() == 1
                && rows.size * columns.size == lanes
            {
                suggest(&[rows]);
            }
        }
        suggest(&[]);
        let mut best = Best { plan: None, limit, floor: self.prices.unit * holders.len().max(2) as u64 };
        for dims in shapes {
            best.consider(|limit| {
                let ty = Some(goal.ty.with_dims(&dims))
                    .filter(|ty| ty.sample_lanes() == goal.ty.sample_lanes())?;
                self.step_over(Op::ShapeCast, Goal { ty, ..goal }, goal.ty, limit, Purpose::Reshaping)
            });
        }
        best.plan
    }

    /// A recipe over a row, a slice, a transpose or a reshaping of the only holder.
    pub(super) fn prepared(&mut self, holder: u32, goal: Goal, limit: Cost) -> Option<Plan> {
        let from = Some(self.holder(holder).ty).filter(|ty| ty.is_vector())?;
        let mut best = Best { plan: None, limit, floor: self.prices.unit * 2 };
        let bounds = Bounds::around(from, goal.filled().map(|(_, pick)| pick.index))?;
        let mut cut = |piece: Option<Piece>, limit| {
            let (window, piece) = (piece.as_ref()?.window()?, piece?);
            self.over_prepared(holder, piece.extract(), piece.ty, goal, limit, |lane| window.place(lane))
        };
        best.consider(|limit| cut(bounds.row(bounds.depth()), limit));
        best.consider(|limit| cut(bounds.slice(0), limit));
        if let [rows, columns] = *from.dims() {
            best.consider(|limit| {
                let (swap, ty) = (Op::Transpose(Ints::from_slice(&[1, 0])), from.with_dims(&[columns, rows]));
                let LaneMap::Gather(back) = ops::lane_map(&swap, &[ty], from, 0)? else { return None };
                self.over_prepared(holder, swap.clone(), ty, goal, limit, |lane| Some(back.lane(lane)))
            });
        }
        for dims in operand_shapes(from, goal.ty) {
            best.consider(|limit| {
                let ty = Some(from.with_dims(&dims)).filter(|ty| ty.sample_lanes() == from.sample_lanes())?;
                self.over_prepared(holder, Op::ShapeCast, ty, goal, limit, Some)
            });
        }
        best.plan
    }

    /// A recipe over `op` of the holder, where each lane of the holder has gone to its `place`.
    fn over_prepared(
        &mut self,
        holder: u32,
        op: Op,
        ty: Type,
        goal: Goal,
        limit: Cost,
        place: impl Fn(u32) -> Option<u32>,
    ) -> Option<Plan> {
        let purpose = if op == Op::ShapeCast { Purpose::Reshaping } else { Purpose::Operand };
        let prepared = self.step(op, &[self.holder(holder)], ty)?;
        let holder = self.holders.len() as u32;
        self.holders.push(Plan { cost: Cost::ZERO, ..prepared });
        let moved = |&pick: &Pick| {
            if pick.is_hole() { Some(pick) } else { Some(Pick { holder, index: place(pick.index)? }) }
        };
        let picks: Picks = goal.picks.iter().map(moved).collect::<Option<_>>()?;

        let plan = self.solve_for(Goal { picks: &picks, ..goal }, limit - prepared.cost, purpose)?;
        Some(Plan { cost: plan.cost + prepared.cost, ..plan })
    }
}

/// The picks with a dimension of `size` rows of `width` reduced to one row, if one row serves for all.
fn without_repeats(picks: &[Pick], width: usize, size: usize) -> Option<Picks> {
    let mut once = Picks::new();
    for block in picks.chunks(width * size) {
        let start = once.len();
        once.extend_from_slice(&block[..width]);
        for row in block.chunks(width).skip(1) {
            if !once[start..].iter_mut().zip(row).all(|(pick, &other)| pick.unify(other)) {
                return None;
            }
        }
    }
    Some(once)
}

/// Shapes for the lanes of `from` out of which one op could make `to`: it differs in one dimension, or is
/// `to` reversed.
fn operand_shapes(from: Type, to: Type) -> SmallVec<[Dims; 4]> {
    let mut shapes = SmallVec::<[Dims; 4]>::new();
    let (Some(have), Some(need)) = (from.min_lanes(), to.min_lanes()) else { return shapes };
    if have == need && to.rank() > 1 {
        shapes.push(to.dims().iter().rev().copied().collect());
    } else if to.rank() > 1 {
        for (axis, dim) in to.dims().iter().enumerate().filter(|(_, dim)| have % (need / dim.size) == 0) {
            let mut dims = Dims::from_slice(to.dims());
            dims[axis].size = have / (need / dim.size);
            shapes.push(dims);
        }
    }
    shapes.retain(|dims| dims[..] != *from.dims());
    shapes
}
