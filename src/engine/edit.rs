//! Edits to the IR. They are worked out on a shared module, in parallel, and then applied in order.

use smallvec::SmallVec;

use super::uses::{Replacements, Uses};
use crate::ir::{BlockId, Ir, Op, OpId, Order, Origin, Site, Type, Value};

#[derive(Default)]
pub struct Edit {
    /// Each comes after those that it uses.
    pub new_ops: Vec<NewOp>,
    pub replaced: Vec<(Value, Operand)>,
    /// Ops without results that go. The others go once they are dead.
    pub erased: Vec<OpId>,
}

pub struct NewOp {
    pub before: OpId,
    pub op: Op,
    pub operands: SmallVec<[Operand; 2]>,
    /// The type of each of its `results`.
    pub ty: Type,
    pub results: u8,
    pub annotated: bool,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Old(Value),
    /// A result of an op of the same edit.
    New {
        op: u32,
        which: u32,
    },
}

impl Edit {
    pub fn is_empty(&self) -> bool {
        self.replaced.is_empty() && self.erased.is_empty()
    }
}

/// Applies edits that were worked out for `order`, which they outdate. Returns, by region, whether
/// anything in it has changed.
pub fn apply(ir: &mut Ir, order: &Order, uses: &mut Uses, edits: Vec<Edit>) -> Vec<bool> {
    let mut changed = vec![false; ir.regions.len()];
    let mut replacements = Replacements::new(ir);
    let (mut is_erased, mut erased) = (vec![false; ir.ops.len()], Vec::new());
    let mut added: Vec<(u32, OpId)> = Vec::new();
    for edit in edits {
        let first = ir.ops.len();
        let value = |ir: &Ir, operand| match operand {
            Operand::Old(value) => Some(value),
            Operand::New { op, which } => ir.ops[first + op as usize].results.get(which as usize),
        };
        for NewOp { before, op, operands, ty, results, annotated } in edit.new_ops {
            let operands = operands.into_iter().filter_map(|operand| value(ir, operand)).collect();
            let (block, origin) = (order.site(before).block, Origin::Replaces(ir.input_op(before)));
            let id = ir.make_op(block, op, operands, std::iter::repeat_n(Some(ty), results.into()), origin);
            ir[id].annotated = annotated;
            added.push((order.site(before).time, id));
        }
        for (old, operand) in edit.replaced {
            let Some(new) = value(ir, operand) else { continue };
            replacements.set(old, new);
            mark(ir, order.definition(ir, old).block, &mut changed);
            if matches!(operand, Operand::New { .. }) && ir[new].named_after.is_none() {
                ir[new].named_after = Some(ir[old].named_after.unwrap_or(old));
            }
        }
        for op in edit.erased {
            is_erased[op.index()] = true;
            erased.push(op);
            mark(ir, ir[op].block, &mut changed);
        }
    }
    let new_ops: Vec<OpId> = added.iter().map(|&(_, op)| op).collect();
    uses.add(ir, new_ops.iter().copied());
    uses.replace(ir, &new_ops, &replacements);
    uses.replace(ir, &order.ops, &replacements);
    erased.into_iter().for_each(|op| uses.remove(ir, op));

    added.sort_by_key(|&(time, _)| time);
    let mut added = added.into_iter().peekable();
    let mut is_begun = vec![false; ir.blocks.len()];
    for &op in &order.ops {
        let Site { time, block } = order.site(op);
        if !std::mem::replace(&mut is_begun[block.index()], true) {
            ir[block].ops.clear();
        }
        let before = std::iter::from_fn(|| added.next_if(|&(at, _)| at == time)).map(|(_, op)| op);
        ir[block].ops.extend(before.chain((!is_erased[op.index()]).then_some(op)));
    }
    changed
}

/// Marks the regions around `block`.
fn mark(ir: &Ir, block: BlockId, changed: &mut [bool]) {
    let outwards = std::iter::successors(Some(ir[block].region), |&region| {
        Some(ir[ir[ir[region].parent?].block].region)
    });
    for region in outwards {
        if std::mem::replace(&mut changed[region.index()], true) {
            break;
        }
    }
}
