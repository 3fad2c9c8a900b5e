//! What a caller can ask of a run, and the steps of the engine that it can leave out.

use super::graph::RuleKind::{self, Equality, Refinement};
use super::graph::{RuleInfo, RuleSet};
use super::target::Target;
use crate::ir::{Op, Type};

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

/// The steps that the engine takes by itself, which are named like rules.
pub const BUILTINS: [RuleInfo; 7] =
    [SAME_OP, SAME_LANES, RECIPE, NETWORK, USERS_LAYOUT, INPUTS_LAYOUT, UNREAD_LANES];
