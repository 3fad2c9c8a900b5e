//! The e-graph: values that are equal lane for lane, poison included, share a class.
//!
//! Nodes arrive operands first, and each is merged and rewritten before anything uses it. So congruence
//! holds as the graph grows, and no pass over the whole graph is needed.

mod analysis;
mod lanes;
mod node;
mod patches;
mod rule;
mod saturate;
mod term;

use std::cell::Cell;
use std::hash::BuildHasher;

use egg::{EGraph, Id, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{DataLayout, Op, Position, Type};
use analysis::LaneAnalysis;

pub use analysis::Facts;
pub use lanes::{LISTED_LANES, Lane, LaneStore, Lanes, TABLE_LANES};
pub use node::{Args, Head, Node, OpKey, Pin, no_result};
pub use rule::{Rule, RuleInfo, RuleKind, RuleSet};
pub use saturate::{Firing, Reason, Rewriter};
pub use term::{Expr, Term};

/// The name under which two nodes with the same lanes are merged.
pub const SAME_LANES: &str = "same-lanes";

/// Hash tables start with room for up to this many ops. In a larger island, many ops may need no entry.
const SMALL_ISLAND: usize = 256;

pub struct Graph {
    egraph: EGraph<Node, LaneAnalysis>,
    /// A class for each hash of a type and its lanes.
    by_lanes: FxHashMap<u64, Id>,
    /// How many more lanes of wide constants may be gone through; `None` once that was too few.
    wide_lanes: Cell<Option<usize>>,
    data_layout: DataLayout,
}

/// What became of a node that was added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Added {
    /// The graph held it already.
    Known,
    /// It joined a class with the same lanes.
    Twin,
    /// It is alone in a new class.
    Fresh,
}

impl Graph {
    /// An empty graph for an island of so many `ops`, in which folds may go through this many lanes of wide constants.
    pub fn new(ops: usize, wide_lanes: usize, data_layout: DataLayout) -> Self {
        Graph {
            egraph: EGraph::new(LaneAnalysis::for_ops(ops)),
            by_lanes: FxHashMap::with_capacity_and_hasher(ops.min(SMALL_ISLAND), FxBuildHasher),
            wide_lanes: Cell::new(Some(wide_lanes)),
            data_layout,
        }
    }

    /// Whether a fold may go through a constant of this many lanes. A few words of input can ask for that
    /// any number of times.
    pub fn afford_wide(&self, lanes: usize) -> bool {
        if lanes > LISTED_LANES as usize {
            self.wide_lanes.set(self.wide_lanes.get().and_then(|left| left.checked_sub(lanes)));
            return self.wide_lanes.get().is_some();
        }
        true
    }

    /// Whether [`afford_wide`](Self::afford_wide) has had to refuse.
    pub fn is_overdrawn(&self) -> bool {
        self.wide_lanes.get().is_none()
    }

    /// The head of the first result of a pure op.
    pub fn head(&mut self, op: &Op, ty: Type) -> Head {
        Head { op: self.egraph.analysis.intern(op), which: 0, pin: Pin::PURE, ty }
    }

    /// Adds a node without merging it by its lanes, and returns the node's own id.
    pub fn add_apart(&mut self, node: Node) -> (Id, Added) {
        let next = Id::from(self.egraph.nodes().len());
        let id = self.egraph.add_uncanonical(node);
        (id, if id == next { Added::Fresh } else { Added::Known })
    }

    /// Adds a node to the class that has its lanes, if there is one, and returns the node's own id.
    pub fn add(&mut self, node: Node) -> (Id, Added) {
        static REASON: std::sync::LazyLock<Symbol> = std::sync::LazyLock::new(|| SAME_LANES.into());
        let (id, added) = self.add_apart(node);
        if added == Added::Known {
            return (id, added);
        }
        let Facts { ty, lanes, .. } = *self.facts(id);
        let splat;
        let table = match lanes {
            Lanes::Splat(lane) => {
                splat = [lane];
                &splat[..]
            }
            _ => match self.egraph.analysis.store.table(lanes) {
                Some(table) => table,
                None => return (id, added),
            },
        };
        let twin = self.source_with(ty, table).unwrap_or_else(|| {
            let known = self.by_lanes.entry(FxBuildHasher.hash_one((ty, table))).or_insert(id);
            *known
        });
        if twin == id || !self.holds(twin, ty, table) {
            return (id, added);
        }
        self.egraph.union_trusted(twin, id, *REASON);
        (id, Added::Twin)
    }

    /// The class of this type whose lanes are `table`.
    pub fn with_lanes(&self, ty: Type, table: &[Lane]) -> Option<Id> {
        let table = if table.iter().all(|&lane| lane == table[0]) { &table[..1] } else { table };
        let class = *self.by_lanes.get(&FxBuildHasher.hash_one((ty, table)))?;
        self.holds(class, ty, table).then(|| self.find(class))
    }

    /// The source that `table` lists in order, if it has type `ty`.
    fn source_with(&self, ty: Type, table: &[Lane]) -> Option<Id> {
        let source = table[0].source()?;
        let in_order = table.iter().zip(0..).all(|(&lane, at)| lane == Lane::of(source, at));
        (in_order && ty.sample_lanes() == Some(table.len() as u32) && self.facts(source).ty == ty)
            .then_some(source)
    }

    /// Whether `class` has this type and these lanes, of which a splat lists one.
    fn holds(&self, class: Id, ty: Type, table: &[Lane]) -> bool {
        let facts = self.facts(class);
        facts.ty == ty
            && match facts.lanes {
                Lanes::Splat(lane) => table == [lane],
                Lanes::Of(source) => self.source_with(ty, table) == Some(source),
                lanes => self.store().table(lanes) == Some(table),
            }
    }

    /// Records that two classes are equal. The facts of `to` prevail.
    pub fn equate(&mut self, from: Id, to: Id, reason: Symbol) {
        let facts = *self.facts(to);
        self.egraph.union_trusted(to, from, reason);
        *self.facts_mut(to) = facts;
    }

    /// Restores congruence after two classes that both had users were equated.
    pub fn rebuild(&mut self) {
        self.egraph.rebuild();
    }

    /// Whether some lane of some class may be poison as a result of moves.
    pub fn has_poison(&self) -> bool {
        let makes_poison = |node: &Node| match self.op(node.head.op) {
            Op::Shuffle(mask) => mask.contains(&Position::POISON),
            Op::Extract(at) | Op::Insert(at) => at.is_poison(),
            op => *op == Op::Poison,
        };
        self.egraph.nodes().iter().any(makes_poison)
    }

    pub fn find(&self, id: Id) -> Id {
        self.egraph.find(id)
    }

    pub fn facts(&self, class: Id) -> &Facts {
        &self.egraph.analysis.facts[usize::from(self.find(class))]
    }

    fn facts_mut(&mut self, class: Id) -> &mut Facts {
        let class = self.find(class);
        &mut self.egraph.analysis.facts[usize::from(class)]
    }

    /// The node that was added under this id.
    pub fn node(&self, id: Id) -> &Node {
        self.egraph.id_to_node(id)
    }

    /// The number of nodes. Their ids are the numbers below it.
    pub fn node_count(&self) -> usize {
        self.egraph.nodes().len()
    }

    pub fn op(&self, key: OpKey) -> &Op {
        self.egraph.analysis.op(key)
    }

    pub fn store(&self) -> &LaneStore {
        &self.egraph.analysis.store
    }
}
