//! What a round needs to know of the whole module: the role of each op, uses, and the islands.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::graph::TABLE_LANES;
use super::partition::{Groups, Partition};
use super::uses::Uses;
use crate::ir::{Constant, Def, Effect, Ir, Op, OpId, Order, Type, Value};
use crate::ops::{self, Meaning};
use crate::parallel;

/// What the engine may do with an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing, ever.
    Opaque,
    /// Nothing, unless its operands change.
    HeldBack(Effect),
    /// Remove it if it is dead, and fold its position.
    Annotated(Effect),
    /// A constant or poison, which any island may see into.
    Literal,
    /// Anything: it is part of an island.
    Member(Effect),
}

impl Role {
    fn of(ir: &Ir, order: &Order, id: OpId) -> Role {
        let op = &ir[id];
        if matches!(op.op, Op::Opaque) {
            return Role::Opaque;
        }
        let mut types = SmallVec::<[Type; 8]>::new();
        for value in op.operands.iter().copied().chain(op.results.iter()) {
            let Some(ty) = ir[value].ty else { return Role::HeldBack(Effect::Writes) };
            types.push(ty);
        }
        let (operands, results) = types.split_at(op.operands.len());
        let (effect, site) = (op.op.effect(operands.iter().copied()), order.site(id));
        // In a graph region an op may use what comes later, or itself.
        let is_ordered = op.operands.iter().all(|&value| order.dominates(order.definition(ir, value), site));
        if order.is_frozen(op.block)
            || !is_ordered
            || op.kept && !op.op.is_literal()
            || ops::check(&op.op, operands, results) != Ok(Meaning::Defined)
        {
            Role::HeldBack(effect)
        } else if op.annotated {
            Role::Annotated(effect)
        } else if op.op.is_literal() {
            Role::Literal
        } else {
            Role::Member(effect)
        }
    }

    fn writes(self) -> bool {
        match self {
            Role::Opaque => true,
            Role::Literal => false,
            Role::HeldBack(effect) | Role::Annotated(effect) | Role::Member(effect) => {
                effect == Effect::Writes
            }
        }
    }
}

/// How some members tie values together, by their numbers.
struct Ties {
    /// Each member, with one of its values.
    members: Vec<(u32, OpId)>,
    pairs: Vec<(u32, u32)>,
}

#[derive(Default)]
pub struct Survey {
    /// By op. They carry over from round to round.
    roles: Vec<Role>,
    held_back: Vec<OpId>,
    epochs: Vec<u32>,
    pub uses: Uses,
}

impl Survey {
    pub fn role(&self, op: OpId) -> Role {
        self.roles[op.index()]
    }

    /// Numbers the state of memory just after `op`: by the last op of its block that writes, or by the block.
    pub fn epoch(&self, op: OpId) -> u32 {
        self.epochs[op.index()]
    }

    pub fn uses(&self, value: Value) -> u32 {
        self.uses.of(value)
    }

    /// Finds the roles of the ops that are new, and of those that a replaced operand may have set free.
    /// Returns those ops.
    pub fn meet(&mut self, ir: &Ir, order: &Order) -> Vec<OpId> {
        let new = (self.roles.len()..ir.ops.len()).map(OpId::new);
        self.roles.resize(ir.ops.len(), Role::Opaque);
        let mut met = std::mem::take(&mut self.held_back);
        met.extend(new);
        met.retain(|&id| order.contains(id));
        let roles_of = |ops: &[OpId]| ops.iter().map(|&id| Role::of(ir, order, id)).collect::<Vec<_>>();
        for (&id, role) in met.iter().zip(parallel::by_chunks(&met, roles_of).into_iter().flatten()) {
            self.held_back.extend(matches!(role, Role::HeldBack(_)).then_some(id));
            self.roles[id.index()] = role;
        }
        met
    }

    /// Whether `op` may go, as nothing uses it.
    pub fn is_dead(&self, ir: &Ir, op: OpId) -> bool {
        let role = self.role(op);
        !matches!(role, Role::HeldBack(_))
            && !role.writes()
            && ir[op].results.iter().all(|value| self.uses(value) == 0)
            && !ir[op].kept
    }

    /// Splits the members into islands: sets of ops that share no value but short literals.
    /// Nothing that happens in one bears on another.
    pub fn islands(&mut self, ir: &Ir, order: &Order) -> Groups<OpId> {
        self.epochs.resize(ir.ops.len(), 0);
        let mut memory: Vec<u32> = (0..ir.blocks.len() as u32).map(|block| u32::MAX - 1 - block).collect();
        for &id in &order.ops {
            let state = &mut memory[order.site(id).block.index()];
            if self.role(id).writes() {
                *state = id.index() as u32;
            }
            self.epochs[id.index()] = *state;
        }
        let mut partition = Partition::new(ir.values.len());
        let ties = parallel::by_chunks(&order.ops, |ops| self.ties(ir, ops));
        ties.iter().flat_map(|ties| &ties.pairs).for_each(|&(a, b)| partition.join(a, b));
        partition.groups(ties.into_iter().flat_map(|ties| ties.members))
    }

    fn ties(&self, ir: &Ir, ops: &[OpId]) -> Ties {
        let mut ties =
            Ties { members: Vec::with_capacity(ops.len()), pairs: Vec::with_capacity(2 * ops.len()) };
        for &id in ops.iter().filter(|&&id| matches!(self.role(id), Role::Member(_))) {
            let operands = ir[id].operands.iter().copied().filter(|&value| !self.is_short_literal(ir, value));
            let mut values = operands.chain(ir[id].results.iter()).map(|value| value.index() as u32);
            let Some(first) = values.next() else { continue };
            ties.pairs.extend(values.map(|value| (first, value)));
            ties.members.push((first, id));
        }
        ties
    }

    /// Whether `value` is a literal that each island can afford to load for itself.
    fn is_short_literal(&self, ir: &Ir, value: Value) -> bool {
        let is_long = |op: OpId| matches!(&ir[op].op, Op::Constant(Constant::Dense(bits)) if bits.len() > TABLE_LANES as usize);
        matches!(ir[value].def, Def::Result(op) if self.role(op) == Role::Literal && !is_long(op))
    }

    pub fn is_literal(&self, ir: &Ir, value: Value) -> bool {
        matches!(ir[value].def, Def::Result(op) if self.role(op) == Role::Literal)
    }

    /// A hash of all that decides what becomes of an island.
    pub fn fingerprint(&self, ir: &Ir, island: &[OpId]) -> u64 {
        let mut hasher = FxHasher::default();
        for &op in island {
            (op, self.epoch(op)).hash(&mut hasher);
            ir[op].operands.iter().for_each(|value| value.hash(&mut hasher));
            ir[op].results.iter().for_each(|value| self.uses(value).hash(&mut hasher));
        }
        hasher.finish()
    }
}
