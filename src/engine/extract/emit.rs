//! Turns what extraction chose into edits to the IR.

use super::program::{Program, SlotId, Source};
use crate::engine::edit::{Edit, NewOp, Operand};
use crate::engine::graph::no_result;
use crate::ir::Op;

impl Program<'_> {
    /// The live slots, each after its operands.
    pub fn in_order(&self) -> Vec<SlotId> {
        let mut ordered = Vec::with_capacity(self.slots.len());
        let mut seen = vec![false; self.slots.len()];
        let mut path = Vec::new();
        for start in self.ids().filter(|&slot| self[slot].state.is_live) {
            path.extend((!std::mem::replace(&mut seen[start as usize], true)).then_some((start, 0)));
            while let Some((slot, next)) = path.last_mut() {
                if *next == self.arity(*slot) {
                    ordered.extend(path.pop().map(|(slot, _)| slot));
                    continue;
                }
                let arg = self.arg(*slot, *next);
                *next += 1;
                path.extend((!std::mem::replace(&mut seen[arg as usize], true)).then_some((arg, 0)));
            }
        }
        ordered
    }

    pub fn edit(&self) -> Edit {
        let mut edit = Edit::default();
        if self.slots.iter().all(|slot| slot.state.replacement.is_none()) {
            return edit;
        }
        let outside = |slot: &super::program::Slot| match slot.source {
            Source::Outside(value) | Source::Input(Some(value)) => Some(Operand::Old(value)),
            _ => None,
        };
        let mut operands: Vec<Option<Operand>> = self.slots.iter().map(outside).collect();
        for id in self.in_order() {
            let (slot, op) = (&self[id], self.op(id));
            let has_result = slot.head.ty != no_result();
            let is_made = slot.source == Source::New
                && operands[id as usize].is_none()
                && (has_result || *op != Op::Poison);
            let Some(before) = slot.place.op.filter(|_| is_made) else { continue };
            for result in [id].into_iter().chain(slot.sibling) {
                operands[result as usize] =
                    Some(Operand::New { op: edit.new_ops.len() as u32, which: self[result].head.which });
            }
            edit.new_ops.push(NewOp {
                before,
                op: op.clone(),
                operands: self.args(id).filter_map(|arg| operands[arg as usize]).collect(),
                ty: slot.head.ty,
                results: u8::from(has_result) + u8::from(slot.sibling.is_some()),
                annotated: false,
            });
        }
        for id in self.ids().filter(|&id| self[id].state.replacement.is_some()) {
            match self[id].source {
                Source::Input(Some(value)) => {
                    edit.replaced.extend(operands[self.current(id) as usize].map(|new| (value, new)))
                }
                Source::Input(None) => edit.erased.extend(self[id].place.op),
                _ => {}
            }
        }
        edit
    }
}
