//! Removes the slots, loops, choices and other ops that no effect depends on.

use rustc_hash::FxHashMap;

use super::addresses::base_operand;
use super::editor::Editor;
use super::junctions::{Junctions, Slot};
use crate::engine::options::UNUSED_VALUE;
use crate::ir::{Def, Effect, Ir, Op, OpId, Order, Role, Value};
use crate::ops::{self, Meaning};

pub fn remove(editor: &mut Editor, order: &Order, junctions: &Junctions) {
    let ir = &*editor.ir;
    // Each island removes its own dead ops.
    if !editor.options.allows(UNUSED_VALUE) || order.ops.iter().all(|&op| ir[op].role == Role::Unknown) {
        return;
    }
    let (ops, values) = (vec![false; ir.ops.len()], vec![false; ir.values.len()]);
    let slots = junctions.all.iter().map(|junction| vec![false; junction.width()]).collect();
    let (mut roots, mut writers) = (Vec::new(), FxHashMap::<Value, Vec<OpId>>::default());
    for &op in order.ops.iter().rev().filter(|&&op| must_stay(ir, junctions, op)) {
        match written_allocation(ir, op).filter(|_| !junctions.is_fixed(op)) {
            Some(memory) => writers.entry(memory).or_default().push(op),
            None => roots.push(op),
        }
    }
    let mut live = Liveness { ir, junctions, ops, values, slots, writers, pending: Vec::new() };
    roots.into_iter().for_each(|op| live.keep(op));
    for &op in &order.ops {
        if !live.ops[op.index()] && !is_defined(ir, op) {
            live.keep(op);
        }
    }
    let Liveness { ops, slots, .. } = live;

    for (junction, is_live) in junctions.all.iter().zip(slots) {
        if ops[junction.owner.index()] && is_live.contains(&false) {
            editor.note(UNUSED_VALUE, junction.owner, None);
            let kept: Vec<Slot> = (0..is_live.len()).filter(|&slot| is_live[slot]).map(Slot::Kept).collect();
            junction.reshape(editor, &kept);
        }
    }
    for &op in order.ops.iter().filter(|op| !ops[op.index()]) {
        let ir = &*editor.ir;
        let is_outermost = ir.holder(op).is_none_or(|holder| ops[holder.index()]);
        if is_outermost && ir[op].role != Role::Yield && !ir[op].op.is_literal() {
            if *ir[op].op == Op::Opaque {
                editor.note(UNUSED_VALUE, op, None);
            }
            editor.erase(op);
        }
    }
}

fn must_stay(ir: &Ir, junctions: &Junctions, op: OpId) -> bool {
    junctions.is_fixed(op)
        || match ir[op].role {
            // It may never end.
            Role::While | Role::Condition | Role::Branch | Role::BranchIf => true,
            role if role == Role::Yield || role.is_structured() => !junctions.is_understood(op),
            _ => ir.effect(op) == Effect::Writes || !ir[op].regions.is_empty(),
        }
}

/// The allocation that `op` writes or frees, if it does nothing else.
fn written_allocation(ir: &Ir, op: OpId) -> Option<Value> {
    let at = if ir[op].role == Role::Free { 0 } else { base_operand(ir, op)? };
    let op = &ir[op];
    let is_allocated = |&value: &Value| ir.definer(value).is_some_and(|it| it.role == Role::Allocation);
    op.operands.get(at).copied().filter(|it| is_allocated(it) && !op.annotated && op.regions.is_empty())
}

/// An op that verifies and means nothing is left alone.
fn is_defined(ir: &Ir, op: OpId) -> bool {
    let types = || ir.types(ir[op].operands.iter().copied()).zip(ir.types(ir[op].results.iter()));
    *ir[op].op == Op::Opaque
        || types().is_some_and(|(operands, results)| {
            ops::check(&ir[op].op, &operands, &results) == Ok(Meaning::Defined)
        })
}

struct Liveness<'a> {
    ir: &'a Ir,
    junctions: &'a Junctions,
    ops: Vec<bool>,
    values: Vec<bool>,
    /// By junction.
    slots: Vec<Vec<bool>>,
    /// The ops that matter only if something else uses this allocation.
    writers: FxHashMap<Value, Vec<OpId>>,
    pending: Vec<Value>,
}

impl Liveness<'_> {
    /// Marks `op` and all that it needs.
    fn keep(&mut self, op: OpId) {
        self.mark(op);
        while let Some(value) = self.pending.pop() {
            if std::mem::replace(&mut self.values[value.index()], true) {
                continue;
            }
            if let Def::Result(op) = self.ir[value].def {
                self.mark(op);
                if self.ir[op].role == Role::Allocation {
                    self.writers.remove(&value).into_iter().flatten().for_each(|writer| self.mark(writer));
                }
            }
            if let Some((junction, slot)) = self.junctions.slot_of(value)
                && !std::mem::replace(&mut self.slots[junction][slot], true)
            {
                self.pending.extend(self.junctions.all[junction].inputs(self.ir, slot));
            }
        }
    }

    fn mark(&mut self, op: OpId) {
        let mut next = Some(op);
        while let Some(op) = next.filter(|op| !std::mem::replace(&mut self.ops[op.index()], true)) {
            self.junctions.for_each_read(self.ir, op, |value| self.pending.push(value));
            next = self.ir.holder(op);
        }
    }
}
