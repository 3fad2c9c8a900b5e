//! Lanes that no user reads match anything.
//!
//! A value that is rebuilt for some of its lanes no longer refines its e-class in the others, and nor do
//! its users. So this runs last, when only lanes that are read can still be asked for.

use super::Extraction;
use super::cook::LaneList;
use super::program::{Program, SlotId, Source};
use crate::engine::graph::{Lane, TABLE_LANES};
use crate::ir::Op;
use crate::ops;

/// One bit for each lane of a small value. A larger one is read whole.
type Mask = u64;
const _: () = assert!(TABLE_LANES <= Mask::BITS);

impl Extraction<'_> {
    pub(super) fn drop_unread_lanes(&mut self) {
        let program = &self.program;
        let reads_in_part = |user: SlotId| {
            program.is_plannable(user) && program.args(user).any(|arg| passes_lanes(program, arg))
        };
        if !program.ids().any(reads_in_part) {
            return;
        }
        let users_first: Vec<SlotId> = program.in_order().into_iter().rev().collect();
        let mut read: Vec<Mask> = vec![0; program.slots.len()];
        let (mut uses, mut is_moved) = (vec![0; read.len()], vec![false; read.len()]);
        for &user in &users_first {
            if uses[user as usize] < program[user].state.uses
                || program.lane_count(user) > TABLE_LANES as usize
            {
                read[user as usize] = Mask::MAX;
            }
            for arg in program.args(user) {
                uses[arg as usize] += 1;
                is_moved[arg as usize] |= !passes_lanes(program, user);
            }
            spread(program, user, &mut read);
        }
        self.recent.clear();
        for &slot in users_first.iter().rev().filter(|&&slot| !is_moved[slot as usize]) {
            let program = &self.program;
            let (count, read) = (program.lane_count(slot), read[slot as usize]);
            if program.is_plannable(slot)
                && program[slot].source != Source::New
                && (read.count_ones() as usize) < count.min(64)
                && read != Mask::MAX
            {
                let lane = |at: u32| if read >> at & 1 == 1 { program.lane(slot, at) } else { Lane::POISON };
                let needed: LaneList = (0..count as u32).map(lane).collect();
                self.replan(slot, true, Some(&needed));
            }
        }
    }
}

/// Whether each lane of the result needs only the same lane of the operands that have its shape.
fn passes_lanes(program: &Program, slot: SlotId) -> bool {
    program[slot].state.is_live
        && program.ty(slot).is_vector()
        && match program.op(slot) {
            Op::Lanewise(op) => !op.function.can_trap(),
            Op::Insert(at) => !at.is_static(),
            _ => false,
        }
}

/// Marks the lanes of its operands that `user` reads.
fn spread(program: &Program, user: SlotId, read: &mut [Mask]) {
    let (own, count) = (read[user as usize], program.lane_count(user));
    let types = program.types(program.args(user));
    let map = ops::lane_map(program.op(user), &types, program.ty(user), program[user].head.which);
    match map.filter(|_| count <= TABLE_LANES as usize) {
        Some(map) => {
            for (operand, at) in
                (0..count as u32).filter(|at| own >> at & 1 == 1).filter_map(|at| map.source(at))
            {
                read[program.arg(user, operand) as usize] |= Mask::checked_shl(1, at).unwrap_or(0);
            }
        }
        None => {
            for (operand, arg) in program.args(user).enumerate() {
                let is_inserted = operand == 0 && matches!(program.op(user), Op::Insert(_));
                let same_lanes = passes_lanes(program, user) && !is_inserted && program.ty(arg).is_vector();
                read[arg as usize] |= if same_lanes { own } else { Mask::MAX };
            }
        }
    }
}
