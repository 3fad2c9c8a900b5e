//! Vectors built from their parts by one op: `vector.from_elements`, or a concatenation.

use smallvec::SmallVec;

use super::goal::{Goal, Pick, Picks};
use super::search::{Plan, Search};
use crate::engine::targets::Cost;
use crate::ir::{Op, Type};

impl Search<'_> {
    /// A from_elements of scalars and constants.
    pub(super) fn gathered(&mut self, goal: Goal, holders: &[u32], limit: Cost) -> Option<Plan> {
        let is_scalar = |&holder: &u32| holder == Pick::CONSTANTS || !self.holder(holder).ty.is_vector();
        if goal.ty.is_scalable() || !holders.iter().all(is_scalar) {
            return None;
        }
        let parts = goal.picks.chunks(1).map(|picks| Goal { ty: goal.ty.element(), picks });
        self.joined(Op::FromElements, &parts.collect::<SmallVec<[Goal; 8]>>(), goal.ty, limit)
    }

    /// A concatenation of rows or, for a 1-D vector, of whole holders and what lies between them.
    pub(super) fn concatenated(&mut self, goal: Goal, limit: Cost) -> Option<Plan> {
        let &rows =
            goal.ty.sample_shape().first().filter(|_| self.prices.concatenates && !goal.ty.is_scalable())?;
        let mut parts = SmallVec::<[Goal; 8]>::new();
        if goal.ty.rank() > 1 {
            let ty = goal.ty.row(1);
            parts.extend(goal.picks.chunks(goal.picks.len() / rows as usize).map(|picks| Goal { ty, picks }));
        }
        let mut rest = if parts.is_empty() { goal.picks } else { &[] };
        while !rest.is_empty() {
            let needs_move = |at: &usize| self.whole_at(&rest[*at..]).is_none();
            let count = self.whole_at(rest).unwrap_or_else(|| (0..rest.len()).take_while(needs_move).count());
            let (picks, next) = rest.split_at(count);
            let element = goal.ty.element();
            parts.push(Goal {
                ty: if count == 1 { element } else { Type::fixed(&[count as u64], element) },
                picks,
            });
            rest = next;
        }
        (parts.len() > 1).then(|| self.joined(Op::Concat, &parts, goal.ty, limit))?
    }

    /// The transpose of a concatenation of its columns.
    pub(super) fn concatenated_across(&mut self, goal: Goal, limit: Cost) -> Option<Plan> {
        let (&[rows, columns], true) = (goal.ty.dims(), self.prices.concatenates) else { return None };
        let (swap, ty) = (Op::Transpose([1, 0][..].into()), goal.ty.with_dims(&[columns, rows]));
        let (width, price) = (columns.size as usize, self.prices.of_new(&swap, &[ty], goal.ty)?);
        let picks: Picks =
            (0..width).flat_map(|at| goal.picks[at..].iter().copied().step_by(width)).collect();
        let across = self.concatenated(Goal { ty, picks: &picks }, limit - price)?;
        self.step(swap, &[across], goal.ty)
    }

    /// How many of the first `picks` are a whole value: a hole, a constant, a scalar or a 1-D holder.
    fn whole_at(&self, picks: &[Pick]) -> Option<usize> {
        let holder = picks[0].holder;
        if holder >= Pick::CONSTANTS {
            return Some(1);
        }
        let ty = Some(self.holder(holder).ty).filter(|ty| ty.rank() <= 1)?;
        let count = ty.sample_lanes()? as usize;
        (0..)
            .zip(picks.get(..count)?)
            .all(|(index, pick)| pick.accepts(Pick { holder, index }))
            .then_some(count)
    }

    fn joined(&mut self, op: Op, parts: &[Goal], ty: Type, limit: Cost) -> Option<Plan> {
        let types: SmallVec<[Type; 8]> = parts.iter().map(|part| part.ty).collect();
        let mut left = limit - self.prices.of_new(&op, &types, ty)?;
        let mut operands = SmallVec::<[Plan; 8]>::new();
        for &part in parts {
            let operand = self.solve(part, left)?;
            left = left - operand.cost;
            operands.push(operand);
        }
        self.step(op, &operands, ty)
    }
}
