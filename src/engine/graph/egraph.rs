//! The e-graph with its one-way edges.

use egg::{EGraph, Id, Symbol};
use smallvec::SmallVec;

use super::analysis::{Facts, LaneAnalysis};
use super::node::{Args, Node};
use crate::engine::heads::{Head, HeadData, Heads};
use crate::engine::lanes::{LaneStore, Lanes};
use crate::ir::{DataLayout, Op};

pub struct Graph {
    egraph: EGraph<Node, LaneAnalysis>,
    /// By lanes: a class that has them, with the generation of the graph in which it does.
    classes: Vec<(u32, Id)>,
    generation: u32,
    pass: u32,
    firings: Vec<Firing>,
    /// The op of the program that the rules are at. Later nodes are their results.
    pub(super) rewriting: Id,
    /// Whether two classes that both have users were merged since the last rebuild.
    needs_rebuild: bool,
    /// Whether it has an op on literals alone. A later pass could meet that, unlike any op on a source.
    pub has_constant_ops: bool,
    pub data_layout: DataLayout,
    /// Whether rules may read constants of more lanes than are cheap to list.
    pub reads_wide_constants: bool,
}

/// How the result of a [`Rule`](crate::Rule) relates to what it matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// The two are equal lane for lane, poison included, so they share an e-class.
    Equality,
    /// The result may be defined where the original is poison, so it only ever replaces the original.
    Refinement,
}

/// One step from a node to another that may replace it.
#[derive(Clone, Debug)]
pub struct Firing {
    pub reason: Reason,
    pub kind: RuleKind,
    pub to: Id,
    previous: Option<u32>,
}

/// The rule behind a step.
#[derive(Clone, Debug)]
pub struct Reason {
    pub rule: &'static str,
    /// What the rule had to say about this very match.
    pub detail: Option<Box<str>>,
}

impl From<&'static str> for Reason {
    fn from(rule: &'static str) -> Self {
        Reason { rule, detail: None }
    }
}

impl Default for Graph {
    fn default() -> Self {
        Graph {
            egraph: EGraph::default(),
            classes: Vec::new(),
            generation: 1,
            pass: 1,
            firings: Vec::new(),
            rewriting: Id::from(0),
            needs_rebuild: false,
            has_constant_ops: false,
            data_layout: DataLayout::DEFAULT,
            reads_wide_constants: true,
        }
    }
}

impl Graph {
    /// Drops all nodes. Heads and lanes stay valid.
    pub fn clear(&mut self) {
        let mut analysis = std::mem::take(&mut self.egraph.analysis);
        analysis.members.clear();
        self.egraph = EGraph::new(analysis);
        self.firings.clear();
        (self.generation, self.needs_rebuild, self.has_constant_ops) = (self.generation + 1, false, false);
    }

    /// Lets the rules see each node again, as its operands may have gained members since.
    pub fn begin_pass(&mut self) {
        (self.pass, self.needs_rebuild, self.rewriting) = (self.pass + 1, false, Id::from(0));
    }

    /// Adds a node without merging it by its lanes, and returns the node's own id.
    pub fn add_apart(&mut self, head: Head, tag: u32, mut args: Args, lanes: Option<Lanes>) -> Id {
        if self.heads()[head].commutes() {
            // Literals come last whatever their ids, which depend on what else the graph holds.
            let key = |arg: Id| {
                Some(self.facts(arg))
                    .map(|facts| (facts.is_literal, (!facts.is_literal).then_some(facts.first)))
            };
            if key(args[0]) > key(args[1]) {
                args.swap(0, 1);
            }
        }
        let is_leaf = matches!(self.heads()[head].op, Op::Opaque | Op::Constant(_) | Op::Poison);
        self.has_constant_ops |= !is_leaf && args.iter().all(|&arg| self.facts(arg).is_literal);
        self.egraph.analysis.composed = lanes;
        self.egraph.add_uncanonical(Node { head, tag, args })
    }

    /// Adds a node to the class that has its lanes, and returns the node's own id. A caller who knows the `lanes`
    /// spares the analysis the work.
    pub fn add(&mut self, head: Head, tag: u32, args: Args, lanes: Option<Lanes>) -> Id {
        let id = self.add_apart(head, tag, args, lanes);
        let lanes = lanes.unwrap_or_else(|| self.lanes(id));
        let twin = self.class_with(lanes);
        if twin.is_none_or(|twin| self.is_stub(twin)) {
            self.register(lanes, id);
        }
        twin.inspect(|&twin| self.union(twin, id));
        id
    }

    /// Says that `node` is now the source of these new `lanes`: the same op, in another scope.
    pub fn set_lanes(&mut self, node: Id, lanes: Lanes) {
        self.egraph.analysis.members[usize::from(node)].lanes = lanes;
        self.register(lanes, node);
    }

    fn register(&mut self, lanes: Lanes, class: Id) {
        if self.classes.len() <= lanes.index() {
            self.classes.resize(self.store().len(), (0, class));
        }
        self.classes[lanes.index()] = (self.generation, class);
    }

    /// A node of the class that has these lanes.
    #[inline]
    pub fn class_with(&self, lanes: Lanes) -> Option<Id> {
        self.classes.get(lanes.index()).filter(|entry| entry.0 == self.generation).map(|entry| entry.1)
    }

    /// Whether `node` stands for a value without saying how it is made.
    #[inline]
    pub fn is_stub(&self, node: Id) -> bool {
        self.node(node).args.is_empty() && matches!(self.head(node).op, Op::Opaque)
    }

    fn union(&mut self, a: Id, b: Id) {
        static REASON: std::sync::LazyLock<Symbol> = std::sync::LazyLock::new(|| "equal".into());
        if self.find(a) != self.find(b) {
            let has_users =
                |id: Id| self.egraph[id].parents().next().is_some_and(|user| user < self.rewriting);
            self.needs_rebuild |= has_users(a) && has_users(b);
            self.egraph.union_trusted(a, b, *REASON);
        }
    }

    /// Records a step between two nodes. An equality merges their classes.
    pub fn link(&mut self, from: Id, to: Id, kind: RuleKind, reason: Reason) {
        let kind = if self.find(from) == self.find(to) { RuleKind::Equality } else { kind };
        match kind {
            RuleKind::Equality => self.union(from, to),
            RuleKind::Refinement => self.egraph[from].data.is_refined = true,
        }
        let previous =
            self.egraph.analysis.members[usize::from(from)].firing.replace(self.firings.len() as u32);
        self.firings.push(Firing { reason, kind, to, previous });
    }

    /// Repairs congruence, and returns whether that has merged classes or may give their users more to choose from.
    pub fn rebuild(&mut self) -> bool {
        std::mem::take(&mut self.needs_rebuild) && {
            self.egraph.rebuild();
            true
        }
    }

    /// Marks `node` as one that the rules have seen, and returns whether they had before.
    pub(super) fn mark_rewritten(&mut self, node: Id) -> bool {
        std::mem::replace(&mut self.egraph.analysis.members[usize::from(node)].rewritten_in, self.pass)
            == self.pass
    }

    #[inline]
    pub fn find(&self, id: Id) -> Id {
        self.egraph.find(id)
    }

    #[inline]
    pub fn facts(&self, class: Id) -> &Facts {
        &self.egraph[class].data
    }

    /// The nodes of a class. Beside a literal, the others are of no interest.
    pub fn members(&self, facts: &Facts) -> impl Iterator<Item = Id> + Clone + use<'_> {
        let is_literal = facts.is_literal;
        let next = move |&id: &Id| self.egraph.analysis.members[usize::from(id)].next.filter(|_| !is_literal);
        std::iter::successors(Some(facts.first), next)
    }

    /// The steps from `node`, the latest first.
    pub fn firings(&self, node: Id) -> impl Iterator<Item = &Firing> {
        let firing = |number: Option<u32>| Some(&self.firings[number? as usize]);
        std::iter::successors(firing(self.egraph.analysis.members[usize::from(node)].firing), move |last| {
            firing(last.previous)
        })
    }

    /// `class` and up to `most` classes that may replace it, the nearest first.
    pub fn refinements(&self, class: Id, most: usize) -> SmallVec<[Id; 4]> {
        let mut classes = SmallVec::<[Id; 4]>::from_slice(&[self.find(class)]);
        let mut next = 0;
        while let Some(facts) = classes.get(next).map(|&class| self.facts(class)) {
            let members = self.members(facts).take(if facts.is_refined { super::MAX_MEMBERS } else { 0 });
            for to in members.flat_map(|member| self.firings(member)).map(|firing| self.find(firing.to)) {
                if classes.len() <= most && !classes.contains(&to) {
                    classes.push(to);
                }
            }
            next += 1;
        }
        classes
    }

    /// The node that was added under this id.
    #[inline]
    pub fn node(&self, id: Id) -> &Node {
        self.egraph.id_to_node(id)
    }

    #[inline]
    pub fn head(&self, node: Id) -> &HeadData {
        &self.heads()[self.node(node).head]
    }

    /// What `node` says of its class's lanes.
    #[inline]
    pub fn lanes(&self, node: Id) -> Lanes {
        self.egraph.analysis.members[usize::from(node)].lanes
    }

    /// The number of nodes. Their ids are the numbers below it.
    pub fn node_count(&self) -> usize {
        self.egraph.nodes().len()
    }

    #[inline]
    pub fn heads(&self) -> &Heads {
        &self.egraph.analysis.heads
    }

    #[inline]
    pub fn store(&self) -> &LaneStore {
        &self.egraph.analysis.store
    }

    #[inline]
    pub fn tables_mut(&mut self) -> (&mut Heads, &mut LaneStore) {
        (&mut self.egraph.analysis.heads, &mut self.egraph.analysis.store)
    }
}
