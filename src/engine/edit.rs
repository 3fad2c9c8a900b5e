//! Edits to the IR. They are worked out on a shared module, in parallel, and then applied in order.

use smallvec::SmallVec;

use crate::ir::{BlockId, Ir, Op, OpId, Operation, Order, Origin, Site, Type, Value};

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
pub fn apply(ir: &mut Ir, order: &Order, edits: impl IntoIterator<Item = Edit>) -> Vec<bool> {
    let mut changed = vec![false; ir.regions.len()];
    let mut replacements = Replacements::new(ir);
    let mut is_erased = vec![false; ir.ops.len()];
    let mut added: Vec<(u32, OpId)> = Vec::new();
    for edit in edits {
        let first = ir.ops.len();
        let value = |ir: &Ir, operand| match operand {
            Operand::Old(value) => Some(value),
            Operand::New { op, which } => ir.ops[first + op as usize].results.get(which as usize),
        };
        for NewOp { before, op, operands, ty, results, annotated } in edit.new_ops {
            let operands = operands.into_iter().filter_map(|operand| value(ir, operand)).collect();
            let (block, origin) = (ir[before].block, Origin::Replaces(ir.input_op(before)));
            let id = ir.make_op(block, op, operands, std::iter::repeat_n(Some(ty), results.into()), origin);
            ir[id].annotated = annotated;
            added.push((order.site(ir, before).time, id));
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
            mark(ir, ir[op].block, &mut changed);
        }
    }
    added.sort_by_key(|&(time, _)| time);
    let mut added = added.into_iter().peekable();
    let mut is_begun = vec![false; ir.blocks.len()];
    for &op in &order.ops {
        let Site { time, block } = order.site(ir, op);
        if !std::mem::replace(&mut is_begun[block.index()], true) {
            ir[block].ops.clear();
        }
        let before = std::iter::from_fn(|| added.next_if(|&(at, _)| at == time)).map(|(_, op)| op);
        for op in before.chain((!is_erased[op.index()]).then_some(op)) {
            replacements.apply(&mut ir[op]);
            ir[block].ops.push(op);
        }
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

/// For each value of a module, the one that its users are to take.
pub struct Replacements {
    /// Left empty until the first replacement.
    by_value: Vec<Value>,
    values: usize,
}

impl Replacements {
    pub fn new(ir: &Ir) -> Self {
        Replacements { by_value: Vec::new(), values: ir.values.len() }
    }

    pub fn is_empty(&self) -> bool {
        self.by_value.is_empty()
    }

    pub fn get(&self, value: Value) -> Value {
        self.by_value.get(value.index()).copied().unwrap_or(value)
    }

    pub fn set(&mut self, old: Value, new: Value) {
        self.by_value.extend((self.by_value.len()..self.values).map(Value::new));
        self.by_value[old.index()] = new;
    }

    pub fn apply(&self, op: &mut Operation) {
        op.operands.iter_mut().for_each(|value| *value = self.get(*value));
    }
}
