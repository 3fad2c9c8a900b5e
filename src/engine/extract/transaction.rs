//! Trying a change to a program: counting uses, adding up what it gains, and taking it back.

use super::program::{Program, SlotId, Source, State};
use crate::engine::Cost;
use crate::ir::BlockId;

/// The costs of the ops that a transaction adds, or of those that it removes.
#[derive(Clone, Copy, Default)]
pub struct Total {
    /// Ops that run at most as often as the ones being replaced, literals aside.
    pub here: Cost,
    /// Ops outside the loop, or in other blocks.
    pub elsewhere: Cost,
    pub literals: Cost,
    pub size: u64,
}

impl Total {
    fn ops(self) -> Cost {
        self.here + self.elsewhere
    }
}

#[derive(Default)]
pub struct Transaction {
    pub added: Total,
    pub removed: Total,
    repetition: Option<BlockId>,
    undo: Vec<(SlotId, State)>,
    /// Slots without uses that are left alive, since a recipe may want them.
    orphans: Vec<SlotId>,
    /// The moves that a cut went around, because they have other uses.
    pub frontier: Vec<SlotId>,
    /// How many slots have died.
    pub deaths: usize,
    /// A cut stops once this many have, and the transaction must then be taken back.
    pub max_deaths: usize,
    pending: Vec<SlotId>,
}

impl Transaction {
    /// Opens a transaction about ops that run as often as `root`.
    pub fn begin(&mut self, program: &mut Program, root: SlotId) {
        (self.added, self.removed, self.deaths) = Default::default();
        self.repetition = Some(program.order.repetition(program[root].place.site.block));
        self.max_deaths = usize::MAX;
        self.pending.clear();
        self.undo.clear();
        self.orphans.clear();
        self.frontier.clear();
        program.first_new = program.ids().end;
    }

    /// Keeps the changes.
    pub fn commit(&mut self, program: &mut Program) {
        for index in 0..self.undo.len() {
            let slot = self.undo[index].0;
            if program[slot].state.replacement.is_some() {
                program.unlist(slot);
            }
        }
        program.first_new = SlotId::MAX;
    }

    /// Takes the changes back.
    pub fn abort(&mut self, program: &mut Program) {
        for (slot, state) in self.undo.drain(..).rev() {
            program[slot].state = state;
        }
        for slot in (program.first_new..program.ids().end).rev() {
            program.unlist(slot);
        }
        program.slots.truncate(program.first_new as usize);
        program.first_new = SlotId::MAX;
    }

    /// Whether no work has moved into a loop, and there are no more vector ops than before.
    fn is_safe(&self) -> bool {
        self.added.here <= self.removed.here && self.added.size <= self.removed.size
    }

    /// Whether the program costs less than before. Literals do not count, here or in `loses_nothing`: if
    /// they counted in one only, a gain and a tie could undo each other for ever.
    pub fn gains(&self) -> bool {
        self.is_safe() && self.added.ops() < self.removed.ops()
    }

    /// Whether the program costs no more than before.
    pub fn loses_nothing(&self) -> bool {
        self.is_safe() && self.added.ops() <= self.removed.ops()
    }

    /// How many ops have gone, with a from_elements counted by its operands.
    pub fn weight(&self) -> usize {
        self.deaths.max(self.removed.size as usize)
    }

    /// What may still be spent before the transaction stops gaining.
    pub fn credit(&self) -> Cost {
        self.removed.here + self.removed.literals - self.added.here - self.added.literals
    }

    fn change<'p>(&mut self, program: &'p mut Program, slot: SlotId) -> &'p mut State {
        self.undo.push((slot, program[slot].state));
        &mut program[slot].state
    }

    fn is_here(&self, program: &Program, slot: SlotId) -> bool {
        Some(program.order.repetition(program[slot].place.site.block)) == self.repetition
    }

    fn set_live(&mut self, program: &mut Program, slot: SlotId, is_live: bool) {
        self.change(program, slot).is_live = is_live;
        self.deaths += usize::from(!is_live);
        if program[slot].sibling.is_some_and(|sibling| program[sibling].state.is_live) {
            return;
        }
        let is_here = self.is_here(program, slot);
        let total = if is_live { &mut self.added } else { &mut self.removed };
        total.size += u64::from(program[slot].size);
        let account = match (program.op(slot).is_literal(), is_here) {
            (true, _) => &mut total.literals,
            (false, true) => &mut total.here,
            (false, false) => &mut total.elsewhere,
        };
        *account = *account + program[slot].price;
    }

    /// Adds uses to `slot`, which brings it and its operands to life.
    pub fn acquire(&mut self, program: &mut Program, slot: SlotId, uses: u32) {
        self.change(program, slot).uses += uses;
        self.pending.push(slot);
        while let Some(slot) = self.pending.pop() {
            if !program[slot].state.is_live {
                self.set_live(program, slot, true);
                for index in 0..program.arity(slot) {
                    let arg = program.arg(slot, index);
                    self.change(program, arg).uses += 1;
                    self.pending.push(arg);
                }
            }
        }
    }

    /// Removes `root`, but not its uses of its operands, and returns how many uses it had.
    pub fn retire(&mut self, program: &mut Program, root: SlotId) -> u32 {
        self.set_live(program, root, false);
        std::mem::take(&mut self.change(program, root).uses)
    }

    /// Removes `root` and the moves that only it uses, and returns how many uses it had.
    pub fn cut(&mut self, program: &mut Program, root: SlotId) -> u32 {
        let uses = self.retire(program, root);
        self.release_args(program, root, false);
        uses
    }

    /// Cuts several roots, which may use each other, and returns the uses that each has from elsewhere.
    pub fn cut_all(&mut self, program: &mut Program, roots: &[SlotId]) -> Vec<u32> {
        roots.iter().for_each(|&root| self.set_live(program, root, false));
        roots.iter().for_each(|&root| self.release_args(program, root, false));
        roots.iter().map(|&root| std::mem::take(&mut self.change(program, root).uses)).collect()
    }

    /// The slots that it has changed so far, some of them more than once.
    pub fn touched(&self) -> impl Iterator<Item = SlotId> {
        self.undo.iter().map(|&(slot, _)| slot)
    }

    /// Brings a new slot to life without a use, so that later steps can share it. Unused, it is swept.
    pub fn offer(&mut self, program: &mut Program, slot: SlotId) {
        self.acquire(program, slot, 0);
        self.orphans.push(slot);
    }

    /// Drops the uses that a dead slot has of its operands. Unless it is `thorough`, only moves die.
    pub fn release_args(&mut self, program: &mut Program, slot: SlotId, thorough: bool) {
        self.pending.push(slot);
        while let Some(slot) = self.pending.pop().filter(|_| self.deaths < self.max_deaths) {
            for index in 0..program.arity(slot) {
                let arg = program.arg(slot, index);
                let state = self.change(program, arg);
                state.uses -= 1;
                let is_unused =
                    state.uses == 0 && state.is_live && !matches!(program[arg].source, Source::Outside(_));
                if is_unused && (thorough || program[arg].is_mapped && self.is_here(program, arg)) {
                    self.set_live(program, arg, false);
                    self.pending.push(arg);
                    continue;
                }
                if is_unused {
                    self.orphans.push(arg);
                }
                if program[arg].is_mapped {
                    self.frontier.push(arg);
                }
            }
        }
    }

    /// Hands the `uses` that `root` had to `replacement`, which may be `root` itself.
    pub fn settle(&mut self, program: &mut Program, root: SlotId, replacement: SlotId, uses: u32) {
        self.acquire(program, replacement, uses);
        if replacement == root {
            return;
        }
        if program[root].state.is_live {
            // The replacement is built on the root, so the root stays, and the detour goes.
            self.change(program, replacement).uses -= uses;
            self.change(program, root).uses += uses;
            self.orphans.push(replacement);
        } else {
            self.change(program, root).replacement = Some(replacement);
        }
    }

    /// Removes the slots that were left alive and have found no use.
    pub fn sweep(&mut self, program: &mut Program) {
        while let Some(orphan) = self.orphans.pop() {
            let State { uses, is_live, .. } = program[orphan].state;
            if uses == 0 && is_live && !matches!(program[orphan].source, Source::Outside(_)) {
                self.set_live(program, orphan, false);
                self.release_args(program, orphan, true);
            }
        }
    }
}
