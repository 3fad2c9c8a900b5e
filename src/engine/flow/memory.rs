//! Follows what memory holds, to forward stores, merge loads and drop stores that nothing reads.

use super::addresses::{Address, Addresses, is_plain_access};
use super::editor::Editor;
use crate::engine::options::{KNOWN_CONTENTS, OVERWRITTEN_STORE};
use crate::ir::{Effect, Ir, OpId, Order, Role, Value};

/// So many accesses are remembered, which keeps the time linear.
const REMEMBERED: usize = 64;

pub struct Contents {
    addresses: Addresses,
    /// By op: whether it holds one that may write.
    holds_writes: Vec<bool>,
    /// The value at each address since some op, for the ops which that one dominates.
    known: Vec<(Address, Value, OpId)>,
    /// The stores of this block that nothing may have read.
    unread: Vec<(Address, OpId)>,
}

impl Contents {
    /// `None` if there is no access to follow.
    pub fn new(ir: &Ir, order: &Order) -> Option<Self> {
        let is_followed =
            |&op: &OpId| matches!(ir[op].role, Role::Load | Role::Store) || is_plain_access(&ir[op].op);
        order.ops.iter().copied().filter(is_followed).nth(1)?;
        let mut holds_writes = vec![false; ir.ops.len()];
        for &op in order.ops.iter().filter(|&&op| ir.effect(op) == Effect::Writes) {
            let mut holder = ir.holder(op);
            while let Some(op) = holder.filter(|op| !std::mem::replace(&mut holds_writes[op.index()], true)) {
                holder = ir.holder(op);
            }
        }
        Some(Contents {
            addresses: Addresses::default(),
            holds_writes,
            known: Vec::new(),
            unread: Vec::new(),
        })
    }

    /// Ops must come in order.
    pub fn visit(&mut self, editor: &mut Editor, order: &Order, op: OpId) {
        let (ir, effect) = (&*editor.ir, editor.ir.effect(op));
        let (role, block) = (ir[op].role, ir[op].block);
        self.addresses.visit(ir, op);
        if self.unread.first().is_some_and(|&(_, store)| ir[store].block != block)
            || !ir[op].regions.is_empty()
        {
            self.unread.clear();
        }
        // The ops of a block come after those that dominate it, but other blocks may have run between.
        let is_entry = ir[ir[block].region].blocks[0] == block;
        if role.is_loop() && self.holds_writes[op.index()] || !is_entry && ir[block].ops[0] == op {
            self.known.clear();
        }
        if effect == Effect::Pure {
            return;
        }
        let is_open = !ir[op].kept && !order.is_frozen(block) && ir[ir[block].region].traits.ordered;
        let address = self.addresses.of(ir, op).filter(|_| ir[op].regions.is_empty());
        match (address, effect, ir[op].results.get(0)) {
            (Some(address), Effect::Reads, Some(result)) if is_open => {
                self.read(editor, order, op, address, result)
            }
            (Some(address), Effect::Writes, None) if is_open => self.write(editor, order, op, address),
            _ => {
                self.unread.clear();
                self.known.retain(|_| effect == Effect::Reads);
            }
        }
    }

    /// The value that `op` finds at `address`.
    fn value_at(&self, editor: &Editor, order: &Order, op: OpId, address: Address) -> Option<Value> {
        let (ir, site) = (&*editor.ir, order.site(op));
        let is_there = |&&(known, value, since): &&(Address, Value, OpId)| {
            known.cells == address.cells
                && order.is_usable(order.site(since), site)
                && order.is_usable(order.definition(ir, value), site)
        };
        let found = self.known.iter().rev().find(is_there).filter(|_| editor.options.allows(KNOWN_CONTENTS));
        found.map(|&(_, value, _)| value)
    }

    fn read(&mut self, editor: &mut Editor, order: &Order, op: OpId, address: Address, result: Value) {
        let (ir, found) = (&*editor.ir, self.value_at(editor, order, op, address));
        let fits = |&value: &Value| ir[value].ty.zip(ir[result].ty).is_none_or(|(a, b)| a == b);
        if let Some(value) = found.filter(fits) {
            editor.note(KNOWN_CONTENTS, op, Some(value));
            editor.replace(result, value);
            return editor.erase(op);
        }
        self.unread.retain(|(stored, _)| !stored.may_alias(address, ir, order));
        if address.cells.is_some() {
            remember(&mut self.known, (address, result, op));
        }
    }

    fn write(&mut self, editor: &mut Editor, order: &Order, op: OpId, address: Address) {
        let value = editor.ir[op].operands[0];
        if self.value_at(editor, order, op, address) == Some(value) {
            editor.note(KNOWN_CONTENTS, op, None);
            return editor.erase(op);
        }
        self.known.retain(|(known, ..)| !known.may_alias(address, editor.ir, order));
        let Some(cells) = address.cells else { return };
        if editor.options.allows(OVERWRITTEN_STORE) {
            let is_covered = |(old, _): &mut (Address, OpId)| old.cells.is_some_and(|old| cells.covers(old));
            for (_, store) in self.unread.extract_if(.., is_covered) {
                editor.note(OVERWRITTEN_STORE, store, None);
                editor.erase(store);
            }
        }
        remember(&mut self.known, (address, value, op));
        remember(&mut self.unread, (address, op));
    }
}

fn remember<T>(list: &mut Vec<T>, item: T) {
    if list.len() == 2 * REMEMBERED {
        list.drain(..REMEMBERED);
    }
    list.push(item);
}
