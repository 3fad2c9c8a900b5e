//! What extraction did, and why.

use egg::Id;

use super::program::{Program, SlotId, Source};
use crate::engine::RuleKind::{self, Equality, Refinement};
pub use crate::engine::graph::Reason;
use crate::engine::graph::{Firing, SAME_LANES};
use crate::engine::{Picture, RuleInfo};
use crate::ir::{OpId, Value};

const fn step(name: &'static str, kind: RuleKind, summary: &'static str) -> RuleInfo {
    RuleInfo { name, kind, summary }
}

pub const SAME_OP: RuleInfo = step("same-op", Equality, "the same op on the same operands is in scope");
pub const LANES: RuleInfo = step(SAME_LANES, Equality, "another value has the same lanes");
pub const RECIPE: RuleInfo =
    step("recipe", Refinement, "a recipe gives these lanes at less cost, or in the canonical way");
pub const NETWORK: RuleInfo =
    step("shuffle-network", Refinement, "rows that draw on the same rows share a network of shuffles");
pub const SINK: RuleInfo = step(
    "move-operands",
    Refinement,
    "moving the operands of an elementwise op is cheaper than moving its result",
);
pub const HOIST: RuleInfo = step(
    "move-result",
    Refinement,
    "moving the result of an elementwise op is cheaper than moving its operands",
);
pub const UNUSED_LANES: RuleInfo =
    step("unread-lanes", Refinement, "lanes that no user reads may hold anything");

/// The steps that the engine takes by itself, which are named like rules.
pub const BUILTINS: [RuleInfo; 7] = [SAME_OP, LANES, RECIPE, NETWORK, SINK, HOIST, UNUSED_LANES];

/// A value, or a store, that was replaced.
#[derive(Clone, Debug)]
pub struct Change {
    pub op: OpId,
    pub value: Option<Value>,
    pub reasons: Vec<Reason>,
}

#[derive(Default)]
pub struct Journal {
    /// Whether to keep `changes`.
    pub is_detailed: bool,
    pub changes: Vec<Change>,
    /// How often each rule led to a change.
    pub fired: Vec<(&'static str, usize)>,
    pub budgets_reached: usize,
    /// Whether wide constants were left unfolded for want of budget.
    pub is_overdrawn: bool,
    pub picture: Option<Picture>,
    /// Pairs of nodes that a move across an elementwise op has shown to be equal.
    pub equal: Vec<(Id, Id, &'static str)>,
}

impl Journal {
    /// Notes that these steps from the node of `slot` have replaced it.
    pub fn rules<'r>(&mut self, program: &Program, slot: SlotId, steps: impl Iterator<Item = &'r Firing>) {
        let mut reasons = smallvec::SmallVec::<[&Reason; 4]>::new();
        for firing in steps {
            // A result that only joins the class which it came from is no step of its own.
            if reasons.is_empty() || firing.reason.rule != SAME_LANES || firing.to < program[slot].node {
                reasons.push(&firing.reason);
            }
        }
        let merged = [&Reason { rule: SAME_OP.name, detail: None }];
        self.note(program, slot, if reasons.is_empty() { &merged } else { &reasons });
    }

    pub fn note(&mut self, program: &Program, slot: SlotId, reasons: &[&Reason]) {
        for reason in reasons {
            match self.fired.iter_mut().find(|(name, _)| *name == reason.rule) {
                Some((_, count)) => *count += 1,
                None => self.fired.push((reason.rule, 1)),
            }
        }
        if let Some(op) = program[slot].place.op.filter(|_| self.is_detailed) {
            let value = if let Source::Input(value) = program[slot].source { value } else { None };
            self.changes.push(Change { op, value, reasons: reasons.iter().copied().cloned().collect() });
        }
    }
}
