//! What a caller can ask of a run, and the steps of the engine that it can leave out.

use super::graph::RuleKind::{self, Equality, Refinement};
use super::graph::{RuleInfo, RuleSet};
use super::targets::{Cpu, Table, Target};
use crate::ir::{Ir, Op, OpId, Type};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub target: &'a dyn Target,
    pub rules: &'a RuleSet,
    /// The names of ops that must not be introduced.
    pub forbidden: &'a [String],
    /// The names of the engine's own steps that are left out.
    pub disabled: &'a [String],
    /// Whether some rule may say more of an op of this type than its operands' lanes do, if the second op makes one of
    /// them. If not, it gets its e-node only when another op or a recipe needs it.
    pub is_telling: fn(&Op, Type, &Op) -> bool,
    /// The same for two opaque ops if they do the same to their operands.
    pub spelling: &'a (dyn Fn(&Ir, OpId) -> String + Sync),
    /// Whether the lanes that a loop or branch passes on, and that nothing reads, may become poison.
    pub leaves_holes: bool,
    /// One rule at most for each op, and no recipes.
    pub single_fold: bool,
    /// Whether a value takes its canonical form even where that costs the same.
    pub takes_ties: bool,
    /// Whether a new op stands before the loops that its operands allow.
    pub hoists: bool,
    /// Whether to list the changes.
    pub explains: bool,
    /// Whether to keep a picture of each e-graph.
    pub pictures: bool,
    /// Whether to check each change as it is made.
    pub verify_each: bool,
    /// Whether to take the dearest alternative, once, so that a false equality cannot hide behind a cheap one.
    #[cfg(test)]
    pub takes_worst: bool,
}

impl<'a> Options<'a> {
    pub fn new(target: &'a dyn Target, rules: &'a RuleSet) -> Self {
        Options {
            target,
            rules,
            forbidden: &[],
            disabled: &[],
            is_telling: |_, _, _| true,
            spelling: &|_, op| op.index().to_string(),
            leaves_holes: true,
            single_fold: false,
            takes_ties: true,
            hoists: true,
            explains: false,
            pictures: false,
            verify_each: false,
            #[cfg(test)]
            takes_worst: false,
        }
    }

    #[inline]
    pub(super) fn allows(&self, step: RuleInfo) -> bool {
        !self.disabled.iter().any(|name| name == step.name)
    }

    /// The table of the CPU into whose registers code is cut.
    pub(super) fn cpu(&self) -> Option<&'a Table> {
        self.target
            .cpu()
            .filter(|_| !self.single_fold && !self.takes_worst() && self.allows(REGISTERS))
            .map(Cpu::table)
    }

    pub(super) fn takes_worst(&self) -> bool {
        #[cfg(test)]
        return self.takes_worst;
        #[cfg(not(test))]
        false
    }
}

const fn step(name: &'static str, kind: RuleKind, summary: &'static str) -> RuleInfo {
    RuleInfo { name, kind, summary }
}

pub const SAME_OP: RuleInfo = step("same-op", Equality, "the same op on the same operands is in scope");
pub const SAME_LANES: RuleInfo = step("same-lanes", Equality, "another value has the same lanes");
pub const RECIPE: RuleInfo =
    step("recipe", Refinement, "a recipe gives these lanes at less cost, or in the canonical way");
pub const NETWORK: RuleInfo =
    step("shuffle-network", Refinement, "rows that draw on the same rows share a network of shuffles");
pub const USERS_LAYOUT: RuleInfo = step(
    "move-operands",
    Refinement,
    "the elementwise ops behind it are cheaper in the layout of their users",
);
pub const INPUTS_LAYOUT: RuleInfo = step(
    "move-result",
    Refinement,
    "the elementwise ops behind it are cheaper in the layout of their inputs",
);
pub const UNREAD_LANES: RuleInfo =
    step("unread-lanes", Refinement, "lanes that no user reads may hold anything");

pub const CARRIED_LAYOUT: RuleInfo = step(
    "carried-layout",
    Refinement,
    "the values that a loop or branch passes on are cheaper in another layout",
);
pub const UNCHANGED_VALUE: RuleInfo =
    step("unchanged-value", Equality, "a loop or branch always passes on a value that is known without it");
pub const UNUSED_VALUE: RuleInfo = step("unused-value", Refinement, "no effect depends on it");
pub const CONSTANT_BRANCH: RuleInfo = step("constant-branch", Equality, "the condition is a constant");
pub const FEW_TRIPS: RuleInfo = step("few-trips", Equality, "the loop runs once or not at all");
pub const KNOWN_CONTENTS: RuleInfo = step(
    "known-contents",
    Refinement,
    "the memory is known to hold that value, since nothing between may write it",
);
pub const OVERWRITTEN_STORE: RuleInfo =
    step("overwritten-store", Refinement, "a later store covers it, and nothing between may read it");
pub const GIVEN_SIZE: RuleInfo = step("given-size", Equality, "the memory was made with that size");

pub const REGISTERS: RuleInfo = step(
    "cpu-registers",
    Refinement,
    "moves, arithmetic and accesses are cheaper cut into the registers of the CPU",
);

/// The steps that the engine takes by itself, which are named like rules.
#[rustfmt::skip]
pub const BUILTINS: [RuleInfo; 16] = [
    SAME_OP, SAME_LANES, RECIPE, NETWORK, USERS_LAYOUT, INPUTS_LAYOUT, UNREAD_LANES, CARRIED_LAYOUT,
    UNCHANGED_VALUE, UNUSED_VALUE, CONSTANT_BRANCH, FEW_TRIPS, KNOWN_CONTENTS, OVERWRITTEN_STORE, GIVEN_SIZE,
    REGISTERS,
];
