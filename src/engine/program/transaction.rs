//! Trying a change to a program: counting uses, adding up what it gains, and taking it back.

use super::instances::{InstanceId, Kind, Program, State};
use crate::engine::targets::Cost;
use crate::ir::BlockId;

/// An op counts this many bits more for each loop around it, up to `MAX_WEIGHT_BITS`.
const LOOP_WEIGHT_BITS: u32 = 3;
const MAX_WEIGHT_BITS: u32 = 24;

/// How many times an op counts inside so many loops.
#[inline]
pub fn loop_weight(depth: u32) -> u64 {
    1 << (LOOP_WEIGHT_BITS * depth).min(MAX_WEIGHT_BITS)
}

/// The costs of the ops that a transaction adds, or of those that it removes. Literals are free: if they counted
/// for a gain and not for a tie, the two could undo each other for ever.
#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    pub all: Cost,
    /// Ops that run as often as the ones being replaced.
    pub here: Cost,
    /// All ops, with those in loops weighing more.
    pub weighted: Cost,
    /// How many ops there are, with a from_elements counted by its operands.
    pub size: usize,
}

/// How far the removal of an instance spreads to operands that lose their last use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// To the moves that run as often. The others stay until the sweep, since a recipe may need them.
    Moves,
    All,
}

/// A point of a transaction to go back to.
#[derive(Clone, Copy)]
pub struct Savepoint {
    added: Total,
    removed: Total,
    undo: usize,
    instances: usize,
}

#[derive(Default)]
pub struct Transaction {
    pub added: Total,
    pub removed: Total,
    repetition: Option<BlockId>,
    undo: Vec<(InstanceId, State)>,
    /// Instances without uses that are left alive for now.
    orphans: Vec<InstanceId>,
    /// The moves that a cut went around, because they have other uses.
    pub frontier: Vec<InstanceId>,
    /// A cut stops once the removed ops have this size, and the transaction must then be taken back.
    pub max_removed: usize,
    pending: Vec<InstanceId>,
}

impl Transaction {
    /// Opens a transaction about ops that run as often as `root`.
    #[inline]
    pub fn begin(&mut self, program: &mut Program, root: InstanceId) {
        (self.added, self.removed) = Default::default();
        self.repetition = Some(program.order.repetition(program[root].place.block));
        self.max_removed = usize::MAX;
        self.pending.clear();
        self.undo.clear();
        self.orphans.clear();
        self.frontier.clear();
        program.first_new = program.len();
    }

    /// The instances that it has made.
    pub fn made(&self, program: &Program) -> impl Iterator<Item = InstanceId> + use<> {
        program.since(program.first_new)
    }

    /// Keeps the changes.
    pub fn commit(&mut self, program: &mut Program) {
        program.first_new = usize::MAX;
    }

    /// Takes the changes back.
    pub fn abort(&mut self, program: &mut Program) {
        let (added, removed) = Default::default();
        self.roll_back(program, Savepoint { added, removed, undo: 0, instances: program.first_new });
        program.first_new = usize::MAX;
    }

    /// Only a transaction that has just begun, or has been swept, can be saved.
    pub fn savepoint(&self, program: &Program) -> Savepoint {
        Savepoint {
            added: self.added,
            removed: self.removed,
            undo: self.undo.len(),
            instances: program.len(),
        }
    }

    pub fn roll_back(&mut self, program: &mut Program, to: Savepoint) {
        for (id, state) in self.undo.drain(to.undo..).rev() {
            program[id].state = state;
        }
        program.truncate(to.instances);
        self.orphans.clear();
        (self.added, self.removed) = (to.added, to.removed);
    }

    /// By how much the program has become cheaper; `None` if it has by moving work into a loop.
    pub fn gain(&self) -> Option<i64> {
        (self.added.here <= self.removed.here || self.added.weighted > self.removed.weighted)
            .then(|| self.removed.weighted.minus(self.added.weighted))
    }

    pub fn gains(&self) -> bool {
        self.gain() > Some(0)
    }

    /// What may still be spent before the transaction stops gaining.
    pub fn credit(&self) -> Cost {
        self.removed.here - self.added.here
    }

    /// The instances that it has changed so far, some of them more than once.
    pub fn touched(&self) -> impl Iterator<Item = InstanceId> {
        self.undo.iter().map(|&(id, _)| id)
    }

    #[inline]
    fn change<'p>(&mut self, program: &'p mut Program, id: InstanceId) -> &'p mut State {
        self.undo.push((id, program[id].state));
        &mut program[id].state
    }

    /// Whether the ops that it is about stand in a loop that new ops may leave.
    pub fn is_in_loop(&self, program: &Program) -> bool {
        self.repetition.is_some_and(|block| program.order.before_loop(block).is_some())
    }

    /// Whether `id` runs as often as the ops that it is about.
    #[inline]
    pub fn is_here(&self, program: &Program, id: InstanceId) -> bool {
        Some(program.order.repetition(program[id].place.block)) == self.repetition
    }

    fn set_live(&mut self, program: &mut Program, id: InstanceId, is_live: bool) {
        self.change(program, id).is_live = is_live;
        let (instance, is_here) = (&program[id], self.is_here(program, id));
        let total = if is_live { &mut self.added } else { &mut self.removed };
        if !instance.is_literal && !program.sibling(id).is_some_and(|sibling| program[sibling].state.is_live)
        {
            let weight = loop_weight(program.order.loop_depth(instance.place.block));
            total.size += if instance.is_list { program.arity(id) } else { 1 };
            total.all = total.all + instance.price;
            total.weighted = total.weighted + instance.price * weight;
            total.here = total.here + instance.price * u64::from(is_here);
        }
    }

    /// Adds uses to `id`, which brings it and its operands to life.
    fn acquire(&mut self, program: &mut Program, id: InstanceId, uses: u32) {
        self.change(program, id).uses += uses;
        self.pending.push(id);
        while let Some(id) = self.pending.pop() {
            if !program[id].state.is_live {
                self.set_live(program, id, true);
                for index in 0..program.arity(id) {
                    let arg = program.arg(id, index);
                    self.change(program, arg).uses += 1;
                    self.pending.push(arg);
                }
            }
        }
    }

    /// Brings an instance to life without a use, so that later steps can share it. Unused, it is swept.
    pub fn offer(&mut self, program: &mut Program, id: InstanceId) {
        self.acquire(program, id, 0);
        self.orphans.push(id);
    }

    /// Removes `roots`, which may use each other, and what only they use. Each must then be [settled](Self::settle)
    /// unless it has no use left.
    pub fn cut(&mut self, program: &mut Program, roots: &[InstanceId], reach: Reach) {
        roots.iter().for_each(|&root| self.retire(program, root));
        roots.iter().for_each(|&root| self.release_args(program, root, reach));
    }

    /// Removes `root`, but not yet its uses of its operands.
    pub fn retire(&mut self, program: &mut Program, root: InstanceId) {
        self.set_live(program, root, false);
    }

    /// Drops the uses that a dead instance has of its operands.
    pub fn release_args(&mut self, program: &mut Program, id: InstanceId, reach: Reach) {
        self.pending.push(id);
        while let Some(id) = self.pending.pop().filter(|_| self.removed.size < self.max_removed) {
            for index in 0..program.arity(id) {
                let arg = program.arg(id, index);
                if program[arg].kind == Kind::Outside {
                    continue;
                }
                let state = self.change(program, arg);
                state.uses -= 1;
                let is_unused = state.uses == 0 && state.is_live;
                if is_unused && (reach == Reach::All || program[arg].is_mapped && self.is_here(program, arg))
                {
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

    /// Hands the uses of `root` to `replacement`, which may be `root` itself.
    pub fn settle(&mut self, program: &mut Program, root: InstanceId, replacement: InstanceId) {
        self.offer(program, replacement);
        // If the replacement is built on the root, the root stays, and the detour goes.
        if !program[root].state.is_live {
            let state = self.change(program, root);
            state.replacement = Some(replacement);
            let uses = std::mem::take(&mut state.uses);
            self.change(program, replacement).uses += uses;
        }
    }

    /// Removes the instances that were left alive and have found no use.
    pub fn sweep(&mut self, program: &mut Program) {
        while let Some(orphan) = self.orphans.pop() {
            let State { uses, is_live, .. } = program[orphan].state;
            if uses == 0 && is_live && program[orphan].kind != Kind::Outside {
                self.cut(program, &[orphan], Reach::All);
            }
        }
    }
}
