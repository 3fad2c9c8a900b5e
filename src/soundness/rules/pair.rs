//! Two terms of an e-graph, with all that they are made of.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::engine::{Picture, no_result};
use crate::ir::{Ir, Op, Type, Value};

const MAX_NODES: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// Each comes after its operands.
    nodes: Vec<Node>,
    roots: [usize; 2],
    /// The classes that a variable stands for.
    freed: BTreeSet<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Node {
    op: Op,
    which: usize,
    ty: Type,
    args: Vec<usize>,
    /// The first of the nodes here that share its e-class.
    class: usize,
}

impl Pair {
    /// `None` if they are made of too many nodes.
    pub fn new(picture: &Picture, roots: [usize; 2]) -> Option<Self> {
        let (mut needed, mut pending) = (BTreeSet::from(roots), roots.to_vec());
        while let Some(node) = pending.pop() {
            pending.extend(picture.nodes[node].args.iter().filter(|&&arg| needed.insert(arg)));
            if needed.len() > MAX_NODES {
                return None;
            }
        }
        let number = |node: usize| needed.range(..node).count();
        let mut classes = BTreeMap::new();
        let node = |(at, &old): (usize, &usize)| {
            let node = &picture.nodes[old];
            let (args, class) =
                (node.args.iter().copied().map(number).collect(), *classes.entry(node.class).or_insert(at));
            Node { op: node.op.clone(), which: node.which as usize, ty: node.ty, args, class }
        };
        Some(Pair {
            nodes: needed.iter().enumerate().map(node).collect(),
            roots: roots.map(number),
            freed: BTreeSet::new(),
        })
    }

    pub fn op(&self) -> &Op {
        &self.nodes[self.roots[0]].op
    }

    pub fn types(&self) -> Vec<Type> {
        let root = &self.nodes[self.roots[0]];
        let types = [root.ty].into_iter().chain(root.args.iter().map(|&arg| self.nodes[arg].ty));
        types.filter(|&ty| ty != no_result()).collect()
    }

    pub fn lanes(&self) -> u64 {
        self.nodes.iter().fold(0, |lanes, node| node.ty.min_lanes().unwrap_or(u64::MAX).saturating_add(lanes))
    }

    pub fn uses_vscale(&self) -> bool {
        let is_scalable = |ty: Type| ty.memory().map_or(ty, |memory| memory.element).is_scalable();
        self.used([0, 1]).any(|at| is_scalable(self.nodes[at].ty) || self.nodes[at].op == Op::Vscale)
    }

    pub fn frees_a_constant(&self) -> bool {
        self.used([0, 1]).any(|at| self.is_variable(at) && matches!(self.nodes[at].op, Op::Constant(_)))
    }

    /// It with a variable for each op that `frees` admits, from the roots down, as long as it `holds`.
    pub fn generalized(&self, frees: impl Fn(&Op) -> bool, holds: impl Fn(&Pair) -> bool) -> Pair {
        let mut pair = self.clone();
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let is_candidate =
                frees(&node.op) && node.ty != no_result() && !self.is_own(at) && !pair.is_variable(at);
            if is_candidate && pair.used([0, 1]).any(|used| used == at) {
                pair.freed.insert(node.class);
                if !holds(&pair) {
                    pair.freed.remove(&node.class);
                }
            }
        }
        pair
    }

    /// A function of the variables of both sides, which returns the root of one.
    pub fn returning(&self, side: usize) -> Ir {
        let (mut ir, mut values, mut variables) =
            (Ir::default(), BTreeMap::<usize, Value>::new(), BTreeMap::new());
        for at in self.used([0, 1]).filter(|&at| self.is_variable(at)) {
            let Node { class, ty, .. } = self.nodes[at];
            // Two values that cannot be looked through may be in one class for a reason that is not here.
            values.insert(
                at,
                *variables.entry(class).or_insert_with(|| ir.add_argument(Ir::TOP_BLOCK, Some(ty))),
            );
        }
        for at in self.used([side]).filter(|&at| !self.is_variable(at)) {
            let node = &self.nodes[at];
            let results = if node.ty == no_result() { 0 } else { node.which + 1 };
            if results > 0 || node.op != Op::Poison {
                let operands = node.args.iter().map(|arg| values[arg]).collect();
                let op = ir.append(Ir::TOP_BLOCK, node.op.clone(), operands, vec![Some(node.ty); results]);
                values.extend(ir[op].results.get(node.which).map(|value| (at, value)));
            }
        }
        ir.append(
            Ir::TOP_BLOCK,
            Op::Opaque,
            values.get(&self.roots[side]).copied().into_iter().collect(),
            [],
        );
        ir
    }

    /// Whether it is the op that was matched, or a result that is new. An equality has put those in one class.
    fn is_own(&self, at: usize) -> bool {
        at == self.roots[0] || at == self.roots[1] && at > self.roots[0]
    }

    fn is_variable(&self, at: usize) -> bool {
        self.nodes[at].op == Op::Opaque || self.freed.contains(&self.nodes[at].class) && !self.is_own(at)
    }

    /// The nodes that these sides are made of, operands first.
    fn used<const N: usize>(&self, sides: [usize; N]) -> impl Iterator<Item = usize> {
        let mut used = BTreeSet::from(sides.map(|side| self.roots[side]));
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if used.contains(&at) && !self.is_variable(at) {
                used.extend(&node.args);
            }
        }
        used.into_iter()
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, Node { op, args, ty, .. }) in self.nodes.iter().enumerate() {
            writeln!(f, "  {at} = {op:?} of {args:?} : {ty}")?;
        }
        write!(f, "  {} becomes {}", self.roots[0], self.roots[1])
    }
}
