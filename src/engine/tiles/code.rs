//! New code for a web, before it has an order.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::homes::row_of;
use crate::engine::heads::{Head, Heads};
use crate::engine::targets::Prices;
use crate::ir::{Ints, Op, OpId, Position, Type, Value};

pub type NodeId = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Work {
    Input(Value),
    Op(Head),
    /// These touch the cells of a run, from `first` on.
    Load {
        run: u32,
        first: u32,
    },
    Store {
        run: u32,
        first: u32,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub work: Work,
    pub args: SmallVec<[NodeId; 3]>,
    /// That of its result, or of what it stores.
    pub ty: Type,
}

/// A node that is needed for its own sake.
pub struct Root {
    pub node: NodeId,
    pub before: OpId,
    pub replaces: Option<Value>,
}

#[derive(Default)]
pub struct Code {
    /// Each comes after its arguments.
    pub nodes: IndexSet<Node, FxBuildHasher>,
    /// By node: the op whose location it takes.
    pub likes: Vec<OpId>,
    /// In order.
    pub roots: Vec<Root>,
    /// The results of each network. They share their steps, so they are best made together.
    pub tiles: Vec<SmallVec<[NodeId; 8]>>,
}

/// Adds nodes to some code. It fails for an op that the target does not allow.
pub struct Coder<'a> {
    pub code: Code,
    pub heads: &'a mut Heads,
    pub prices: &'a Prices<'a>,
    /// The op whose location new nodes take.
    pub like: OpId,
}

impl Coder<'_> {
    pub fn add(&mut self, work: Work, args: &[NodeId], ty: Type) -> NodeId {
        let (number, is_new) = self.code.nodes.insert_full(Node { work, args: args.into(), ty });
        self.code.likes.extend(is_new.then_some(self.like));
        number as NodeId
    }

    pub fn op(&mut self, op: &Op, args: &[NodeId], ty: Type) -> Option<NodeId> {
        let types: SmallVec<[Type; 3]> = args.iter().map(|&arg| self.ty(arg)).collect();
        let head = self.heads.intern(op, &types, ty, self.prices);
        self.heads[head].is_allowed.then(|| self.add(Work::Op(head), args, ty))
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.code.nodes[node as usize].ty
    }

    pub fn len(&self, node: NodeId) -> usize {
        self.ty(node).sample_lanes().unwrap_or(0) as usize
    }

    /// Each lane is a lane of one of two `operands`, or a hole, as is one beyond the end of its operand.
    pub fn shuffle(
        &mut self,
        operands: [NodeId; 2],
        lanes: impl Iterator<Item = Option<(usize, usize)>>,
    ) -> Option<NodeId> {
        // Only a shuffle of two vectors of one type lowers to one LLVM shuffle.
        let lens = operands.map(|operand| self.len(operand));
        let (width, lanes) =
            (lens[0].max(lens[1]), lanes.map(|lane| lane.filter(|&(side, at)| at < lens[side])));
        let operands = [self.resize(operands[0], width)?, self.resize(operands[1], width)?];
        let mask: Ints = lanes
            .map(|lane| lane.map_or(Position::POISON, |(side, at)| (side * width + at) as i64))
            .collect();
        let ty = row_of(self.ty(operands[0]), mask.len());
        self.op(&Op::Shuffle(mask), &operands, ty)
    }

    /// Some lanes of one vector.
    pub fn pick(&mut self, node: NodeId, lanes: impl Iterator<Item = usize>) -> Option<NodeId> {
        self.shuffle([node; 2], lanes.map(|at| Some((0, at))))
    }

    pub fn resize(&mut self, node: NodeId, lanes: usize) -> Option<NodeId> {
        if self.len(node) == lanes { Some(node) } else { self.pick(node, 0..lanes) }
    }

    pub fn concatenate(&mut self, parts: &[NodeId]) -> Option<NodeId> {
        if let [only] = *parts {
            return Some(only);
        }
        let (left, right) = parts.split_at(parts.len().next_power_of_two() / 2);
        let halves = [self.concatenate(left)?, self.concatenate(right)?];
        let lens = halves.map(|half| self.len(half));
        self.shuffle(halves, (0..2).flat_map(|side| (0..lens[side]).map(move |at| Some((side, at)))))
    }
}
