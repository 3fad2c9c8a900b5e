//! Finds what has changed since a module was read, as edits to its text.

use crate::ir::{BlockId, Ir, OpId, Origin, Value};
use crate::text::Source;

pub struct Plan {
    /// In the order of the text.
    pub edits: Vec<Edit>,
    /// For each input op: whether it is still part of the program.
    pub is_live: Vec<bool>,
}

pub struct Edit {
    pub at: u32,
    pub change: Change,
}

/// Changes at one place are made in this order.
#[derive(Clone, Copy)]
pub enum Change {
    /// A new op after the text so far, on a line like that of an input op.
    Append {
        op: OpId,
        like: OpId,
    },
    /// The comments inside an op that is dropped.
    KeepComments {
        end: u32,
    },
    /// A new op before an input op.
    Insert(OpId),
    Drop {
        end: u32,
        is_replaced: bool,
    },
    /// Names for the results of an input op that had none.
    Name(OpId),
    Respell {
        end: u32,
        value: Value,
    },
}

pub fn plan(ir: &Ir, source: &Source) -> Plan {
    let mut plan = Plan { edits: Vec::with_capacity(ir.ops.len()), is_live: vec![false; source.ops.len()] };
    let mut is_anchor = vec![false; source.ops.len()];
    // A block comes after the block of its op.
    for block in (0..source.blocks.len()).map(BlockId::new) {
        if ir[ir[block].region].parent.is_none_or(|parent| plan.is_live[parent.index()]) {
            plan.place_new_ops(ir, source, block, &mut is_anchor);
        }
    }
    let mut dropped_until = 0;
    for (index, text) in source.ops.iter().enumerate() {
        let op = OpId::new(index);
        if plan.is_live[index] {
            for (used, &value) in source.uses_of(ir, op).iter().zip(&ir[op].operands) {
                if used.value != value {
                    plan.push(used.extent.start, Change::Respell { end: used.extent.end, value });
                }
            }
        } else if text.start >= dropped_until {
            dropped_until = text.end;
            if memchr::memchr(b'/', &source.text.as_bytes()[text.start as usize..text.end as usize]).is_some()
            {
                plan.push(text.start, Change::KeepComments { end: text.end });
            }
            plan.push(text.start, Change::Drop { end: text.end, is_replaced: is_anchor[index] });
        }
    }
    plan.name_used_results(ir, source);
    plan.edits.sort_by_key(|edit| {
        let rank = match edit.change {
            Change::Respell { .. } | Change::Name(_) | Change::Drop { .. } => 3,
            Change::Insert(_) => 2,
            Change::KeepComments { .. } => 1,
            Change::Append { .. } => 0,
        };
        u64::from(edit.at) << 2 | rank
    });
    plan
}

impl Plan {
    fn push(&mut self, at: u32, change: Change) {
        self.edits.push(Edit { at, change });
    }

    /// Puts each new op where the op that it replaces stood, as far as their order allows.
    fn place_new_ops(&mut self, ir: &Ir, source: &Source, block: BlockId, is_anchor: &mut [bool]) {
        let mut above: Option<OpId> = None;
        for run in ir[block].ops.split_inclusive(|&op| ir[op].origin == Origin::Input) {
            let below = run.last().copied().filter(|&op| ir[op].origin == Origin::Input);
            let new = &run[..run.len() - usize::from(below.is_some())];
            let own_place = |op: OpId| {
                let place = holder_in(ir, ir.input_op(op), block);
                place.filter(|&place| Some(place) > above && below.is_none_or(|below| place <= below))
            };
            let mut anchor = new.iter().find_map(|&op| own_place(op)).or(below);
            for &op in new {
                anchor = anchor.max(own_place(op));
                if let Some(anchor) = anchor {
                    is_anchor[anchor.index()] = true;
                    self.push(source.ops[anchor.index()].start, Change::Insert(op));
                } else {
                    let end = above
                        .map_or(source.blocks[block.index()].start, |above| source.ops[above.index()].end);
                    self.push(end, Change::Append { op, like: above.unwrap_or(ir.input_op(op)) });
                }
            }
            if let Some(below) = below {
                self.is_live[below.index()] = true;
            }
            above = below;
        }
    }

    fn name_used_results(&mut self, ir: &Ir, source: &Source) {
        if source.unnamed.is_empty() {
            return;
        }
        let mut is_used = vec![false; ir.values.len()];
        for op in crate::ir::Order::new(ir).ops {
            ir[op].operands.iter().for_each(|operand| is_used[operand.index()] = true);
        }
        for &op in &source.unnamed {
            if ir[op].results.iter().any(|result| is_used[result.index()]) {
                self.push(source.ops[op.index()].start, Change::Name(op));
            }
        }
    }
}

/// The op of `block` that is or holds `op`.
fn holder_in(ir: &Ir, mut op: OpId, block: BlockId) -> Option<OpId> {
    while ir[op].block != block {
        op = ir[ir[ir[op].block].region].parent?;
    }
    Some(op)
}
