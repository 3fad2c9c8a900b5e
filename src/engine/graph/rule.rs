//! Named rewrite rules.

use rustc_hash::FxHashMap;

use super::egraph::RuleKind;
use super::term::{Expr, Term};
use crate::engine::bug::Bug;
use crate::ir::Op;

/// A rewrite: a match on one op, and another term that it stands for.
///
/// Every rule that matches adds its result to the e-graph, where other rules can match it, whatever it costs.
/// Extraction then chooses. On a tie it takes the result, so two rules should not undo each other at equal cost.
///
/// ```
/// use lanefold::{Function, Op, Rule, RuleKind};
///
/// const FLOOR_OF_FLOOR: Rule = Rule {
///     name: "floor-of-floor",
///     kind: RuleKind::Equality,
///     roots: &["math.floor"],
///     summary: "rounding twice is rounding once",
///     apply: |outer| {
///         let inner = outer.arg(0);
///         (inner.op() == outer.op()).then(|| inner.into())
///     },
/// };
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// What reports and `--disable-rule` call it.
    pub name: &'static str,
    /// How its result relates to what it matched.
    pub kind: RuleKind,
    /// The names of the ops that it is tried on, or [`Rule::LANEWISE`] or [`Rule::MOVES`].
    pub roots: &'static [&'static str],
    /// Why it holds, as one clause that an explanation can quote.
    pub summary: &'static str,
    /// The result for this op, if the rule matches.
    pub apply: fn(Term<'_>) -> Option<Expr>,
}

impl Rule {
    /// As a root: every [`Op::Lanewise`].
    pub const LANEWISE: &'static str = "elementwise ops";
    /// As a root: every op that [moves lanes](Op::is_move).
    pub const MOVES: &'static str = "moves";
}

/// What a listing says of a [`Rule`], or of a step that the engine takes by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleInfo {
    /// See [`Rule::name`].
    pub name: &'static str,
    /// See [`Rule::kind`].
    pub kind: RuleKind,
    /// See [`Rule::summary`].
    pub summary: &'static str,
}

impl From<Rule> for RuleInfo {
    fn from(Rule { name, kind, summary, .. }: Rule) -> Self {
        RuleInfo { name, kind, summary }
    }
}

/// Rules, indexed by root.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    by_root: FxHashMap<&'static str, Vec<Rule>>,
}

impl RuleSet {
    /// Fails on a rule with a root that names no modelled op, as it could never fire.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Result<Self, Bug> {
        let mut by_root: FxHashMap<_, _> = Op::names().map(|name| (name, Vec::new())).collect();
        by_root.extend([Rule::LANEWISE, Rule::MOVES].map(|family| (family, Vec::new())));
        for rule in rules {
            for root in rule.roots {
                let unknown =
                    || Bug::new(rule.name, format!("its root {root} is no op that lanefold models"));
                by_root.get_mut(root).ok_or_else(unknown)?.push(rule);
            }
        }
        Ok(RuleSet { by_root })
    }

    /// The rules to try on `op`: those that name it, and its family's.
    pub(super) fn rooted_at(&self, op: &Op) -> impl Iterator<Item = &Rule> + use<'_> {
        let family = match op {
            Op::Lanewise(_) => self.by_root.get(Rule::LANEWISE),
            _ if op.is_move() => self.by_root.get(Rule::MOVES),
            _ => None,
        };
        self.by_root.get(op.name()).into_iter().chain(family).flatten()
    }
}
