//! Named rewrite rules.

use egg::Symbol;
use rustc_hash::FxHashMap;

use super::term::{Expr, Term};
use crate::ir::Op;

/// A rewrite: a match on one op, and the simpler term that it stands for.
///
/// Rules lead one way. A rule must not match its own result, nor undo another rule. Its result is used
/// only where it costs no more than the ops that it makes dead.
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

/// How the result of a [`Rule`] relates to what it matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// The two are equal lane for lane, poison included, so they share an e-class.
    Equality,
    /// The result may be defined where the original is poison, so it only ever replaces the original.
    Refinement,
}

/// Rules in the order in which they are tried, indexed by root.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    rules: Vec<(Rule, Symbol)>,
    by_root: FxHashMap<&'static str, Vec<usize>>,
    lanewise: Vec<usize>,
    moves: Vec<usize>,
}

impl RuleSet {
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        let mut set = RuleSet::default();
        for (number, rule) in rules.into_iter().enumerate() {
            set.rules.push((rule, rule.name.into()));
            for &root in rule.roots {
                match root {
                    Rule::LANEWISE => set.lanewise.push(number),
                    Rule::MOVES => set.moves.push(number),
                    name => set.by_root.entry(name).or_default().push(number),
                }
            }
        }
        set
    }

    /// The rules to try on `op`, each with its name as a symbol: those that name it, then its family's.
    pub(super) fn rooted_at(&self, op: &Op) -> impl Iterator<Item = &(Rule, Symbol)> + use<'_> {
        let named = self.by_root.get(op.name()).map_or(&[][..], Vec::as_slice);
        let family: &[usize] = match op {
            Op::Lanewise(_) => &self.lanewise,
            _ if op.is_move() => &self.moves,
            _ => &[],
        };
        named.iter().chain(family).map(|&number| &self.rules[number])
    }
}
