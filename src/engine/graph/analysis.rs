//! The e-class analysis: each class's type and lanes.

use egg::{Analysis, DidMerge, EGraph, Id};
use smallvec::SmallVec;

use super::node::Node;
use crate::engine::heads::Heads;
use crate::engine::lanes::{LaneStore, Lanes, lanes_of};
use crate::ir::Type;

/// What is true of every member of an e-class.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub ty: Type,
    pub lanes: Lanes,
    /// The ends of the list of its members. A literal comes first, and the others in the order of their arrival.
    pub(super) first: Id,
    last: Id,
    pub is_literal: bool,
    /// Whether a rule or a recipe has led from one of its members to another class.
    pub is_refined: bool,
}

/// What is kept of each node, by the id under which it was added.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    /// What this node says of its class's lanes.
    pub lanes: Lanes,
    /// egg's own list of a class's nodes has no ids, and `rebuild` reorders it.
    pub next: Option<Id>,
    /// The latest of the firings from it.
    pub firing: Option<u32>,
    /// The last pass in which the rules saw it.
    pub rewritten_in: u32,
}

#[derive(Debug, Default)]
pub struct LaneAnalysis {
    pub heads: Heads,
    pub store: LaneStore,
    pub(super) members: Vec<Member>,
    /// The lanes of the node that is being added, where the caller has needed them already.
    pub(super) composed: Option<Lanes>,
}

impl Analysis<Node> for LaneAnalysis {
    type Data = Facts;

    fn make(egraph: &mut EGraph<Node, Self>, node: &Node, id: Id) -> Facts {
        let lanes = egraph.analysis.composed.take().unwrap_or_else(|| {
            let is_move = egraph.analysis.heads[node.head].op.is_move();
            let operands = node.args.iter().filter(|_| is_move).map(|&arg| egraph[arg].data.lanes);
            let operands: SmallVec<[Lanes; 4]> = operands.collect();
            let LaneAnalysis { heads, store, .. } = &mut egraph.analysis;
            let head = &heads[node.head];
            lanes_of(store, head, node.tag, &operands).unwrap_or_else(|| store.source(head.ty))
        });
        egraph.analysis.members.push(Member { lanes, next: None, firing: None, rewritten_in: 0 });
        let head = &egraph.analysis.heads[node.head];
        Facts { ty: head.ty, lanes, first: id, last: id, is_literal: head.op.is_literal(), is_refined: false }
    }

    /// Both sides describe one value, so the users of either stay right. The lanes that say more prevail.
    fn merge(&mut self, facts: &mut Facts, other: Facts) -> DidMerge {
        let key = |facts: &Facts| (!facts.is_literal, facts.first);
        let (front, back) = if key(facts) < key(&other) { (*facts, other) } else { (other, *facts) };
        self.members[usize::from(front.last)].next = Some(back.first);
        let says_more = self.store.is_source(front.lanes) && !self.store.is_source(back.lanes);
        let lanes = if says_more { back.lanes } else { front.lanes };
        *facts = Facts { lanes, last: back.last, is_refined: front.is_refined || back.is_refined, ..front };
        DidMerge(false, false)
    }
}
