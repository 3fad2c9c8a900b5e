//! Splits a module into islands: sets of modelled ops that share no value but short literals.
//!
//! Nothing that happens in one island bears on another, so each can be taken by itself, on any thread.

use super::counts::Counts;
use super::lanes::TABLE_LANES;
use super::partition::{Groups, Partition};
use crate::ir::{Constant, Ir, Op, OpId, Operation, Order, Role, Value};

pub struct Islands {
    /// The ops of each island, in order.
    pub ops: Groups<OpId>,
    /// By value.
    pub uses: Vec<u32>,
    /// By op: numbers the state of memory just after it, by the last op of its block that writes, or by the block.
    pub epochs: Vec<u32>,
    pub counts: Counts,
}

/// Whether the engine may change `op`, as far as can be told without its types.
pub fn is_open(op: &Operation, order: &Order) -> bool {
    *op.op != Op::Opaque && op.role == Role::Unknown && !op.kept && !order.is_frozen(op.block)
}

/// Whether `op` is a constant or poison that any island may see into.
pub fn is_literal(op: &Operation, order: &Order) -> bool {
    op.op.is_literal() && !op.annotated && !order.is_frozen(op.block)
}

/// Whether a literal joins the islands of its users: its lanes are unknown, or too many for each to load them itself.
pub fn joins_islands(literal: &Op) -> bool {
    match literal {
        Op::Constant(Constant::Dense(bits)) => bits.len() > TABLE_LANES as usize,
        literal => matches!(literal, Op::Constant(Constant::Unknown(_))),
    }
}

impl Islands {
    pub fn new(ir: &Ir, order: &Order) -> Self {
        let (mut uses, mut epochs) = (vec![0; ir.values.len()], vec![0; ir.ops.len()]);
        let mut is_shared = vec![false; ir.values.len()];
        let mut memory: Vec<u32> = (0..ir.blocks.len() as u32).map(|block| u32::MAX - block).collect();
        let (mut partition, mut members) =
            (Partition::new(ir.values.len()), Vec::with_capacity(order.ops.len()));
        let mut counts = Counts::default();
        for &id in &order.ops {
            let op = &ir[id];
            counts += Counts::of(&op.op);
            op.operands.iter().for_each(|value| uses[value.index()] += 1);
            if ir.ends_epoch(id) {
                memory[op.block.index()] = id.index() as u32;
            }
            epochs[id.index()] = memory[op.block.index()];
            if is_literal(op, order) {
                op.results.iter().for_each(|value| is_shared[value.index()] = !joins_islands(&op.op));
            } else if is_open(op, order) {
                let operands = op.operands.iter().copied().filter(|value| !is_shared[value.index()]);
                let mut values = operands.chain(op.results.iter()).map(|value| value.index() as u32);
                if let Some(first) = values.next() {
                    values.for_each(|value| partition.join(first, value));
                    members.push((first, id));
                }
            }
        }
        Islands { ops: partition.groups(members.into_iter()), uses, epochs, counts }
    }
}

/// What has changed since the last round, so that its islands need another.
#[derive(Default)]
pub struct Touched {
    has_any: bool,
    has_all: bool,
    ops: Vec<bool>,
    values: Vec<bool>,
}

impl Touched {
    pub fn is_empty(&self) -> bool {
        !self.has_any
    }

    /// Notes a change that may be in no island, as when a literal has lost its last use.
    pub fn note_change(&mut self) {
        self.has_any = true;
    }

    pub fn add_all(&mut self) {
        (self.has_any, self.has_all) = (true, true);
    }

    /// Adds `op` with its operands and results.
    pub fn add(&mut self, ir: &Ir, op: OpId) {
        self.add_alone(op);
        ir[op]
            .operands
            .iter()
            .copied()
            .chain(ir[op].results.iter())
            .for_each(|value| self.add_value(ir, value));
    }

    pub fn add_alone(&mut self, op: OpId) {
        mark(&mut self.ops, op.index());
    }

    /// Adds a value that has gained or lost a use, unless it is a literal that ties no islands.
    pub fn add_value(&mut self, ir: &Ir, value: Value) {
        if ir.definer(value).is_none_or(|op| !op.op.is_literal() || op.annotated || joins_islands(&op.op)) {
            mark(&mut self.values, value.index());
        }
    }

    pub fn holds_any(&self, ir: &Ir, ops: &[OpId]) -> bool {
        let holds = |&op: &OpId| {
            let mut values = ir[op].operands.iter().copied().chain(ir[op].results.iter());
            self.ops.get(op.index()) == Some(&true)
                || values.any(|it| self.values.get(it.index()) == Some(&true))
        };
        self.has_all || ops.iter().any(holds)
    }
}

fn mark(marks: &mut Vec<bool>, index: usize) {
    if marks.len() <= index {
        marks.resize(index + 1, false);
    }
    marks[index] = true;
}
