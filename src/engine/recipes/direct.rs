//! One op, or none, over one holder. Each guess is confirmed against the op's own lane map.

use super::geometry::Piece;
use super::goal::Goal;
use super::search::{Part, Plan, Search};
use crate::ir::{Dim, Ints, Op};
use crate::ops::{self, LaneMap, View};

/// How many permutations are tried where holes or equal sizes leave a choice.
const MAX_PERMUTATIONS: u32 = 24;

impl Search<'_> {
    /// The holder as it is.
    pub(super) fn itself(&self, holder: u32, goal: Goal) -> Option<Plan> {
        let held = self.holder(holder);
        (held.ty == goal.ty && goal.filled().all(|(lane, pick)| pick.index == lane)).then_some(held)
    }

    /// Consecutive lanes of the holder: a row of it, or all of it in another shape.
    pub(super) fn in_order(&mut self, holder: u32, goal: Goal) -> Option<Plan> {
        let (held, (lane, first)) = (self.holder(holder), goal.first()?);
        let (start, count) = (first.index.checked_sub(lane)?, goal.picks.len() as u32);
        if !held.ty.is_vector()
            || start % count != 0
            || !goal.filled().all(|(lane, pick)| pick.index == start + lane)
        {
            return None;
        }
        let is_row = held.ty.dims().ends_with(goal.ty.dims()) && (goal.ty.rank() > 0 || !goal.ty.is_vector());
        let row = is_row.then(|| {
            let at = ops::static_position(start, held.ty, held.ty.rank() - goal.ty.rank())?;
            self.step(Op::Extract(at), &[held], goal.ty)
        });
        row.flatten().or_else(|| {
            let is_whole = goal.ty.is_vector() && held.ty.sample_lanes() == Some(count);
            is_whole.then(|| self.step(Op::ShapeCast, &[held], goal.ty))?
        })
    }

    /// A broadcast, transpose, deinterleave or slice of the holder.
    pub(super) fn viewed(&mut self, holder: u32, goal: Goal) -> Option<Plan> {
        let (held, (lane, first)) = (self.holder(holder), goal.first()?);
        let (from, to) = (held.ty.dims(), goal.ty.dims());
        let stretches = |(from, to): (&Dim, &Dim)| from == to || from.is_unit();
        if from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(stretches) {
            return self.confirmed(Op::Broadcast, 0, held, goal).or_else(|| self.transposed(held, goal));
        }
        if from.len() != to.len() {
            return None;
        }
        if held.ty.sample_lanes() == goal.ty.sample_lanes() {
            return self.transposed(held, goal);
        }
        let last = from.len() - 1;
        let halves = from[..last] == to[..last] && from[last] == Dim { size: to[last].size * 2, ..to[last] };
        let half = halves.then(|| self.confirmed(Op::Deinterleave, first.index % 2, held, goal));
        half.flatten().or_else(|| {
            let slice = Piece::aligned(held.ty, first.index, goal.ty, lane)?;
            self.confirmed(slice.extract(), 0, held, goal)
        })
    }

    fn confirmed(&mut self, op: Op, which: u32, held: Plan, goal: Goal) -> Option<Plan> {
        let LaneMap::Gather(view) = ops::lane_map(&op, &[held.ty], goal.ty, which)? else { return None };
        let mut picks = goal.picks.iter();
        if !view.all(|lane| picks.next().is_some_and(|pick| pick.is_hole() || pick.index == lane)) {
            return None;
        }
        let plan = self.step(op, &[held], goal.ty)?;
        if let Part::Step(step) = plan.part {
            self.steps[step as usize].which = which;
        }
        Some(plan)
    }

    fn transposed(&mut self, held: Plan, goal: Goal) -> Option<Plan> {
        if held.ty.rank() < 2
            || held.ty.rank() != goal.ty.rank()
            || held.ty.sample_lanes() != goal.ty.sample_lanes()
        {
            return None;
        }
        let axes = [held.ty, goal.ty].map(|ty| View::whole(ty.sample_shape()));
        self.permuted(held, goal, &axes, &mut Ints::new(), &mut { MAX_PERMUTATIONS * held.ty.rank() as u32 })
    }

    /// Completes `order`. A step along an axis of the result must be a step along the axis that it takes.
    fn permuted(
        &mut self,
        held: Plan,
        goal: Goal,
        axes: &[View; 2],
        order: &mut Ints,
        tries: &mut u32,
    ) -> Option<Plan> {
        *tries = tries.checked_sub(1)?;
        let Some(to) = axes[1].axes.get(order.len()) else {
            return self.confirmed(Op::Transpose(order.clone()), 0, held, goal);
        };
        let dim = goal.ty.dims()[order.len()];
        let next = goal.picks.get(to.stride as usize).filter(|pick| to.size > 1 && !pick.is_hole());
        (0..).zip(held.ty.dims()).zip(&axes[0].axes).find_map(|((axis, &from_dim), from)| {
            if from_dim != dim || order.contains(&axis) || next.is_some_and(|pick| pick.index != from.stride)
            {
                return None;
            }
            order.push(axis);
            let plan = self.permuted(held, goal, axes, order, tries);
            order.pop();
            plan
        })
    }
}
