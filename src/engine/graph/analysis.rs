//! The e-class analysis: each class's type and lanes.

use egg::{Analysis, DidMerge, EGraph, Id};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::lanes::{Lane, LaneStore, Lanes, TABLE_LANES};
use super::node::{Node, OpKey};
use crate::ir::{Bits, Constant, Op, Type};
use crate::ops::{self, View};

/// What is true of every member of an e-class.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub ty: Type,
    pub lanes: Lanes,
    /// The member that the rules lead to, and the one that they see in an operand.
    pub simplest: Id,
    /// A class that may replace this one, but is not equal to it.
    pub refined: Option<Id>,
}

#[derive(Debug)]
pub struct LaneAnalysis {
    ops: IndexSet<Op, FxBuildHasher>,
    pub store: LaneStore,
    /// By canonical id. They are read far more often than egg's hash table of classes can afford.
    pub facts: Vec<Facts>,
}

impl LaneAnalysis {
    /// With room for what so many ops usually need.
    pub fn for_ops(ops: usize) -> Self {
        LaneAnalysis {
            ops: IndexSet::with_capacity_and_hasher(ops.min(super::SMALL_ISLAND) + 2, FxBuildHasher),
            store: LaneStore::with_room(8 * ops),
            facts: Vec::with_capacity(2 * ops + 4),
        }
    }

    pub fn intern(&mut self, op: &Op) -> OpKey {
        OpKey(self.ops.get_index_of(op).unwrap_or_else(|| self.ops.insert_full(op.clone()).0) as u32)
    }

    pub fn op(&self, key: OpKey) -> &Op {
        &self.ops[key.0 as usize]
    }

    /// The lanes of `node`, unless it is a source.
    fn lanes(&mut self, node: &Node, types: &[Type], operands: &[Lanes]) -> Option<Lanes> {
        let (op, ty, store) = (&self.ops[node.head.op.0 as usize], node.head.ty, &mut self.store);
        let small = ty.sample_lanes().filter(|&count| count <= TABLE_LANES);
        Some(match op {
            Op::Poison => Lanes::Splat(Lane::POISON),
            Op::Constant(Constant::Splat(bits)) => Lanes::Splat(store.constant(bits.clone())),
            Op::Constant(Constant::Dense(bits)) => store.constants(bits.iter().cloned()),
            Op::Step if !ty.is_scalable() => store.constants((0..u64::from(small?)).map(Bits::from)),
            Op::ConstantMask(sizes) => store.constants(mask_bits(sizes, ty, small?)),
            _ => match ops::lane_map(op, types, ty, node.head.which) {
                Some(map) => store.compose(map, operands, ty.sample_lanes()?)?,
                // Any arrangement of equal lanes is a splat, also where no map says which lane goes where.
                None if rearranges(op) && matches!(operands, [Lanes::Splat(_)]) => operands[0],
                None => return None,
            },
        })
    }
}

fn rearranges(op: &Op) -> bool {
    matches!(op, Op::ShapeCast | Op::Transpose(_) | Op::Broadcast | Op::ExtractSlice(_) | Op::Deinterleave)
        || matches!(op, Op::Extract(at) if at.is_static() && !at.is_poison())
}

fn mask_bits(sizes: &[i64], ty: Type, count: u32) -> Vec<Bits> {
    let mut bits = vec![Bits::ZERO; count as usize];
    if !sizes.contains(&0) {
        let mut set = View::whole(ty.sample_shape());
        for ((axis, &size), dim) in set.axes.iter_mut().zip(sizes).zip(ty.dims()) {
            axis.size = if dim.scalable { axis.size } else { size as u32 };
        }
        set.for_each(|lane| bits[lane as usize] = Bits::ONE);
    }
    bits
}

impl Analysis<Node> for LaneAnalysis {
    type Data = ();

    fn make(egraph: &mut EGraph<Node, Self>, node: &Node, id: Id) {
        let (mut types, mut operands) = (SmallVec::<[Type; 4]>::new(), SmallVec::<[Lanes; 4]>::new());
        if egraph.analysis.op(node.head.op).is_move() {
            for &arg in &node.args {
                let facts = &egraph.analysis.facts[usize::from(egraph.find(arg))];
                types.push(facts.ty);
                operands.push(facts.lanes);
            }
        }
        let ty = node.head.ty;
        let own = if ty.sample_lanes() == Some(1) { Lanes::Splat(Lane::of(id, 0)) } else { Lanes::Of(id) };
        let lanes = egraph.analysis.lanes(node, &types, &operands).unwrap_or(own);
        egraph.analysis.facts.push(Facts { ty, lanes, simplest: id, refined: None });
    }

    /// Both sides describe the same value, so the facts of either are right. The graph then says which it prefers.
    fn merge(&mut self, (): &mut (), (): ()) -> DidMerge {
        DidMerge(false, false)
    }
}
