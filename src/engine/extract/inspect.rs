//! Looking at an extraction from outside: checking each change, and picturing the e-graph.

use egg::Id;

use super::Extraction;
use super::program::{Program, SlotId, Source};
use crate::engine::Bug;
use crate::engine::graph::no_result;
use crate::engine::picture::{Picture, PictureNode};
use crate::ir::Op;
use crate::ops::{self, Meaning};

impl Program<'_> {
    /// Checks the types and the dominance of the ops that the open transaction has made for `roots`.
    pub fn audit(&self, roots: &[SlotId], rule: &'static str) -> Result<(), Bug> {
        let fault = |problem: String| Err(Bug { op: self[roots[0]].place.op, ..Bug::new(rule, problem) });
        let dominates = |definition: SlotId, user: SlotId| {
            self.order.is_usable(self[definition].place.site, self[user].place.site)
        };
        for slot in (self.first_new..self.ids().end).filter(|&slot| self[slot].state.is_live) {
            let (op, ty) = (self.op(slot), self.ty(slot));
            let count = if ty == no_result() && *op != Op::Poison {
                0
            } else {
                1 + usize::from(self[slot].sibling.is_some())
            };
            match ops::check(op, &self.types(self.args(slot)), &[ty; 2][..count]) {
                Ok(Meaning::Defined) => {}
                Ok(Meaning::Undefined) => return fault(format!("its {} has no meaning", op.name())),
                Err(error) => return fault(format!("its {} is invalid: {error}", op.name())),
            }
            if !self.args(slot).all(|arg| dominates(arg, slot)) {
                return fault(format!("an operand of its {} does not dominate it", op.name()));
            }
        }
        match roots.iter().find(|&&root| {
            self.ty(self.current(root)) != self.ty(root) || !dominates(self.current(root), root)
        }) {
            Some(&root) => fault(format!("its result cannot stand for a {}", self.op(root).name())),
            None => Ok(()),
        }
    }
}

impl Extraction<'_> {
    /// The e-graph, with both sides of each exact move across an elementwise op in one class.
    pub(super) fn picture(&mut self) -> Picture {
        let program = &mut self.program;
        for (from, to, rule) in self.journal.equal.drain(..) {
            program.graph.equate(from, to, rule.into());
        }
        program.graph.rebuild();
        let graph = &program.graph;
        let node = |id: Id| {
            let node = graph.node(id);
            PictureNode {
                op: graph.op(node.head.op).clone(),
                which: node.head.which,
                ty: node.head.ty,
                args: node.args.iter().copied().map(usize::from).collect(),
                class: graph.find(id).into(),
                value: None,
                is_chosen: false,
            }
        };
        let mut nodes: Vec<PictureNode> = (0..graph.node_count()).map(Id::from).map(node).collect();
        for slot in &program.slots {
            let node = &mut nodes[usize::from(slot.node)];
            let is_outside = matches!(slot.source, Source::Outside(_));
            node.is_chosen |= slot.state.is_live && (slot.state.uses > 0 || !is_outside);
            if let Source::Outside(value) | Source::Input(Some(value)) = slot.source {
                node.value.get_or_insert(value);
            }
        }
        Picture { nodes }
    }
}
