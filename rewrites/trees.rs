//! Trees of one integer op over the lanes of a vector.

use std::collections::BinaryHeap;

use super::terms::function;
use crate::engine::{Expr, Lane, Rule, RuleKind, Term};
use crate::ir::{Combiner, Op, TypeKind};

/// The most lanes that a tree may have.
const MAX_LANES: u64 = 256;

pub const RULES: &[Rule] = &[Rule {
    name: "reduction-tree",
    // It drops the flags of the ops.
    kind: RuleKind::Refinement,
    roots: &[
        "vector.extract",
        "vector.reduction",
        "arith.addi",
        "arith.muli",
        "arith.andi",
        "arith.ori",
        "arith.xori",
        "arith.minsi",
        "arith.minui",
        "arith.maxsi",
        "arith.maxui",
    ],
    summary: "the integer op is associative, and takes each lane of one vector once",
    apply: reduction_tree,
}];

/// Gives the nearest vector that the tree reduces. The rule then fires on that reduction, for the next.
fn reduction_tree(term: Term) -> Option<Expr> {
    if !matches!(term.ty().kind(), TypeKind::Int(..) | TypeKind::Index) {
        return None;
    }
    let mut tree = Tree::below(term)?;
    let mut last =
        tree.open.peek().and_then(|lane| lane.source()).filter(|_| matches!(term.op(), Op::Reduction { .. }));
    for _ in 0..2 * MAX_LANES {
        let next = tree.open.peek().and_then(|lane| lane.source());
        if std::mem::replace(&mut last, next) != next
            && let Some(vector) = tree.whole_vector()
        {
            let op = Op::Reduction { kind: tree.kind, fastmath: 0 };
            return Some(Expr::op(op, [vector].into_iter().chain(tree.accumulator), term.ty()));
        }
        tree.step()?;
    }
    None
}

/// What a tree combines, as far as it has been looked into.
struct Tree<'g> {
    root: Term<'g>,
    kind: Combiner,
    /// The lanes of the latest source come first, so that all of a vector's are there before one is looked into.
    open: BinaryHeap<Lane>,
    /// The lanes that the op did not make, all of one vector.
    leaves: Vec<Lane>,
    accumulator: Option<Term<'g>>,
}

impl<'g> Tree<'g> {
    fn below(root: Term<'g>) -> Option<Self> {
        use Combiner::*;
        let (top, at) = match root.op() {
            Op::Extract(_) => {
                root.splat_lane().and_then(|lane| Some((root.source_of(lane)?, lane.index())))?
            }
            _ => (root, 0),
        };
        let is_its_kind = |&kind: &Combiner| match *top.op() {
            Op::Reduction { kind: own, .. } => own == kind && top == root,
            _ => function(top).is_some_and(|op| kind.function(root.ty()) == Some(op)),
        };
        let kind = [Add, Mul, And, Or, Xor, MinSI, MinUI, MaxSI, MaxUI].into_iter().find(is_its_kind)?;
        let mut tree = Tree { root, kind, open: BinaryHeap::new(), leaves: Vec::new(), accumulator: None };
        if function(top).is_some() {
            top.args().try_for_each(|arg| tree.add(arg, at))?;
        } else {
            let vector = Some(top.arg(0)).filter(|vector| !vector.ty().is_scalable())?;
            (0..vector.ty().sample_lanes()?).try_for_each(|at| tree.add(vector, at))?;
            tree.accumulator = top.args().nth(1);
        }
        Some(tree)
    }

    /// The sum of a long vector is given up at once, and not after each of its many ops has walked it.
    fn add(&mut self, operand: Term<'g>, at: u32) -> Option<()> {
        let lane = operand.lanes(at, 1)?.next()?;
        let ty = self.root.source_of(lane)?.ty();
        (!ty.is_scalable() && ty.min_lanes()? <= MAX_LANES && self.open.len() as u64 <= MAX_LANES)
            .then(|| self.open.push(lane))
    }

    /// Looks into the latest lane. `None` if the tree can be no reduction beyond this.
    fn step(&mut self) -> Option<()> {
        let lane = self.open.pop().filter(|lane| self.open.peek() != Some(lane))?;
        let source = self.root.source_of(lane)?;
        if function(source).is_some_and(|op| self.kind.function(self.root.ty()) == Some(op)) {
            source.args().try_for_each(|arg| self.add(arg, lane.index()))
        } else if source.ty().is_vector() {
            self.leaves
                .last()
                .is_none_or(|last| last.source() == lane.source())
                .then(|| self.leaves.push(lane))
        } else {
            self.accumulator.replace(source).is_none().then_some(())
        }
    }

    /// The 1-D vector of which it has each lane once.
    fn whole_vector(&self) -> Option<Term<'g>> {
        let (all, count) =
            (self.leaves.iter().chain(&self.open).copied(), self.leaves.len() + self.open.len());
        let vector = self.root.source_of(all.clone().next()?)?;
        if vector.ty().rank() != 1 || count < 2 || vector.ty().min_lanes() != Some(count as u64) {
            return None;
        }
        let mut lanes: Vec<Lane> = all.collect();
        lanes.sort_unstable();
        lanes
            .iter()
            .zip(0..)
            .all(|(lane, at)| lane.source() == lanes[0].source() && lane.index() == at)
            .then_some(vector)
    }
}
