//! Finds what has changed since a module was read, as edits to its text.

use std::ops::Range;

use super::reshaped::{self, List};
use crate::ir::{BlockId, Ir, OpId, Origin, Value};
use crate::parallel;
use crate::text::Source;
use crate::text::boundary::Tail;
use crate::text::source::Extent;

pub struct Plan {
    /// In the order of the text.
    pub edits: Vec<Edit>,
    /// For each input op: whether it is still part of the program.
    pub is_live: Vec<bool>,
    /// The input ops whose results had no names and now need them, in order.
    named: Vec<OpId>,
}

pub struct Edit {
    pub at: u32,
    pub change: Change,
}

/// A stretch of the text with its edits, which can be written by itself.
pub struct Piece<'a> {
    pub text: Range<usize>,
    pub edits: &'a [Edit],
}

/// Changes at one place are made in this order.
#[derive(Clone, Copy)]
pub enum Change {
    /// None, but this op in unknown syntax, which ends here, has a new neighbour.
    Seam(OpId),
    /// A label for a block that has lost all its ops.
    Label(BlockId),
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
    /// A part of a reshaped op, or the arguments of a block that it holds.
    Rewrite {
        op: OpId,
        list: List,
        end: u32,
    },
    /// A new name for the definition of this value, and for the others that shared its name.
    Rename {
        end: u32,
        value: Value,
    },
    Respell {
        user: OpId,
        operand: u32,
    },
}

pub fn plan(ir: &Ir, source: &Source) -> Plan {
    let (edits, is_live) = (Vec::with_capacity(ir.ops.len()), vec![false; source.ops.len()]);
    let mut plan = Plan { edits, is_live, named: Vec::new() };
    plan.name_used_results(ir, source);
    let mut is_anchor = vec![false; source.ops.len()];
    // A block comes after the block of its op.
    for block in (0..source.blocks.len()).map(BlockId::new) {
        if ir[ir[block].region].parent.is_none_or(|parent| plan.is_live[parent.index()]) {
            plan.place_new_ops(ir, source, block, &mut is_anchor);
        }
    }
    plan.mend_labels(ir, source);
    let mut dropped_until = 0;
    for (index, text) in source.ops.iter().enumerate() {
        let op = OpId::new(index);
        if plan.is_live[index] {
            if ir[op].is_reshaped {
                plan.rewrite_lists(ir, source, op);
            }
            for (operand, (used, &value)) in (0..).zip(source.uses_of(ir, op).iter().zip(&ir[op].operands)) {
                if used.value != value {
                    plan.push(used.extent.start, Change::Respell { user: op, operand });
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
    plan.sort();
    plan
}

impl Plan {
    pub fn push(&mut self, at: u32, change: Change) {
        self.edits.push(Edit { at, change });
    }

    pub fn sort(&mut self) {
        self.edits.sort_by_key(|edit| {
            let rank = match edit.change {
                Change::Seam(_) | Change::Label(_) => 0,
                Change::Append { .. } => 1,
                Change::KeepComments { .. } => 2,
                Change::Insert(_) => 3,
                Change::Rewrite { .. } => 4,
                Change::Drop { .. } | Change::Name(_) | Change::Rename { .. } | Change::Respell { .. } => 5,
            };
            u64::from(edit.at) << 3 | rank
        });
    }

    /// Drops the new names of the definitions that a rewritten list holds, since it writes those itself.
    pub fn drop_covered_renames(&mut self) {
        let mut covered = 0;
        self.edits.retain(|edit| {
            if let Change::Rewrite { end, .. } = edit.change {
                covered = end;
            }
            !matches!(edit.change, Change::Rename { .. }) || edit.at >= covered
        });
    }

    fn rewrite_lists(&mut self, ir: &Ir, source: &Source, op: OpId) {
        let text = source.ops[op.index()];
        let has_new_results = ir[op].results.get(0).is_none_or(|result| !source.has_read(result));
        let results =
            has_new_results.then_some((Extent { start: text.start, end: text.name }, List::Results));
        for (Extent { start, end }, list) in results.into_iter().chain(reshaped::lists(ir, source, op)) {
            self.push(start, Change::Rewrite { op, list, end });
        }
    }

    /// Drops the labels of the blocks that have gone, and rewrites those of the ones that are reshaped.
    fn mend_labels(&mut self, ir: &Ir, source: &Source) {
        let mut is_listed = vec![false; if source.labels.is_empty() { 0 } else { ir.blocks.len() }];
        for block in ir.regions.iter().filter(|_| !source.labels.is_empty()).flat_map(|region| &region.blocks)
        {
            is_listed[block.index()] = true;
        }
        for &(block, start) in &source.labels {
            let Some(op) = ir[ir[block].region].parent.filter(|op| self.is_live[op.index()]) else {
                continue;
            };
            if !is_listed[block.index()] {
                self.push(
                    start,
                    Change::Drop { end: source.blocks[block.index()].start, is_replaced: false },
                );
            } else if ir[block].is_reshaped
                && let Some(Extent { start, end }) = reshaped::arguments_extent(source, block)
            {
                self.push(start, Change::Rewrite { op, list: List::Arguments(block), end });
            }
        }
    }

    /// A piece for each thread that is worth it. They meet at the names of ops that stay, past which no edit looks.
    pub fn pieces(&self, ir: &Ir, source: &Source) -> Vec<Piece<'_>> {
        let count = parallel::threads_for(self.edits.len());
        let (mut pieces, mut start, mut rest) = (Vec::new(), 0, &self.edits[..]);
        for left in (2..=count).rev() {
            let Some(edit) = rest.get(rest.len() / left) else { break };
            let next = source.ops.partition_point(|op| op.start < edit.at);
            let Some(live) = (next..source.ops.len()).find(|&op| self.is_live[op] && !ir.ops[op].is_reshaped)
            else {
                break;
            };
            let cut = source.ops[live].name;
            let (edits, later) = rest.split_at(rest.partition_point(|edit| edit.at <= cut));
            pieces.push(Piece { text: start..cut as usize, edits });
            (start, rest) = (cut as usize, later);
        }
        pieces.push(Piece { text: start..source.text.len(), edits: rest });
        pieces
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
            if let Some(above) = above {
                self.note_seam(ir, source, above, new, below);
            }
            if let Some(below) = below {
                self.is_live[below.index()] = true;
            }
            above = below;
        }
        match above {
            Some(last) if source.ops[last.index()].end < source.blocks[block.index()].end => {
                self.note_seam(ir, source, last, &[], None)
            }
            None if needs_label(ir, source, block, block) => {
                self.push(source.blocks[block.index()].start, Change::Label(block))
            }
            _ => {}
        }
    }

    /// Notes the end of `above` if that was guessed from a neighbour that no longer follows it as it did.
    #[inline]
    fn note_seam(&mut self, ir: &Ir, source: &Source, above: OpId, new: &[OpId], below: Option<OpId>) {
        let text = &source.ops[above.index()];
        if text.tail == Tail::Closed {
            return;
        }
        let is_as_before = |below: OpId| {
            source.ops[below.index()].start == text.follower
                && !ir[below].is_reshaped
                && self.named.binary_search(&below).is_err()
        };
        let is_no_op = || source.text[text.follower as usize..].starts_with(['#', '!', '{']);
        if !(new.is_empty() && (below.is_some_and(is_as_before) || is_no_op())) {
            self.push(text.end, Change::Seam(above));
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
                self.named.push(op);
            }
        }
    }
}

/// Whether `block`, which is or copies `original`, would vanish without a label: in generic form, empty
/// braces hold no block.
pub fn needs_label(ir: &Ir, source: &Source, block: BlockId, original: BlockId) -> bool {
    let is_generic = |op: OpId| source.text[source.ops[op.index()].name as usize..].starts_with('"');
    ir[block].ops.is_empty()
        && !source.blocks[original.index()].follows_label(&source.text)
        && ir[ir[original].region].parent.is_some_and(is_generic)
}

/// The op of `block` that is or holds `op`.
fn holder_in(ir: &Ir, mut op: OpId, block: BlockId) -> Option<OpId> {
    while ir[op].block != block {
        op = ir[ir[ir[op].block].region].parent?;
    }
    Some(op)
}
