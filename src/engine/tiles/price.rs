//! What the old code of a web costs, and what new code does.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::code::{Code, Node, NodeId, Work};
use super::members::{Members, lane_operands};
use super::spills::Spills;
use super::{Context, is_splat};
use crate::engine::heads::Heads;
use crate::engine::targets::{Cost, Table};
use crate::ir::{Access, Op, OpId, Type, Value};

/// A real gain is more than one part in so many.
const LEAST_GAIN: u64 = 16;

/// The parts of a CPU that work side by side.
#[derive(Clone, Copy)]
enum Unit {
    Moves,
    Arithmetic,
    Loads,
    Stores,
}

/// Each op counts as often as the loops around it make it.
#[derive(Clone, Copy, Default)]
pub struct Price {
    /// As the e-graphs see them, each by itself.
    pub ops: Cost,
    spills: Cost,
    /// By unit.
    work: [Cost; 4],
}

impl Price {
    pub fn total(self) -> Cost {
        self.work.into_iter().sum::<Cost>() + self.spills
    }

    /// The price of the ops must not rise, or this and the e-graphs could undo each other for ever. Nor may less work in
    /// all be more for the busiest unit. LLVM does worse with code that spills in a new order, or that has more moves, so
    /// those need a real gain, which the order of tiles can be.
    pub fn beats(self, old: Price, has_tiles: bool) -> bool {
        let gain = old.total() - self.total();
        let saved = if has_tiles { gain } else { (old.total() - old.spills) - (self.total() - self.spills) };
        let busiest = old.work.into_iter().max().unwrap_or_default() + old.spills;
        let is_harmless =
            old.spills == Cost::ZERO && self.work[Unit::Moves as usize] <= old.work[Unit::Moves as usize];
        self.ops <= old.ops
            && gain > Cost::ZERO
            && self.work.iter().all(|&work| work <= busiest)
            && (is_harmless || saved * LEAST_GAIN > old.total() - old.spills)
    }

    fn add(&mut self, price: Cost, (unit, work): (Unit, Cost), weight: u64) {
        self.ops = self.ops + price * weight;
        self.work[unit as usize] = self.work[unit as usize] + work * weight;
    }

    pub fn of_old(context: &Context, heads: &Heads, Members { ops, .. }: &Members) -> Price {
        let (Context { ir, table, uses, .. }, weight) = (*context, context.weight(ops[0].0));
        let (mut total, mut values) =
            (Price::default(), IndexMap::<Value, (u64, u32), FxBuildHasher>::default());
        let maker = |op: OpId| ir.definer(*ir[op].operands.first()?).map(|it| &*it.op);
        for &(op, head) in ops {
            let head = &heads[head];
            for (&value, &ty) in lane_operands(ir, op).iter().zip(&head.operands) {
                values.entry(value).or_insert((size(table, ty, Cost::MAX), 0)).1 += 1;
            }
            values.extend(ir[op].results.iter().map(|value| (value, (size(table, head.ty, head.price), 0))));
            let used = ir[op].results.iter().filter(|value| uses[value.index()] > 0).count();
            let price = head.price * if head.op == Op::ToElements { used as u64 } else { 1 };
            total.add(price, work(table, (&head.op, head.ty, price), maker(op)), weight);
        }
        let mut spills = Spills::new(table, values.values().copied());
        let number = |value: Value| values.get_index_of(&value).map(|it| it as u32);
        for &(op, _) in ops.iter().filter(|&&(op, _)| !lane_operands(ir, op).is_empty()) {
            spills.step(
                lane_operands(ir, op).iter().copied().filter_map(number),
                ir[op].results.iter().filter_map(number),
            );
        }
        Price { spills: spills.cost * weight, ..total }
    }

    /// Each node is `placed` before an op. Those that are `lazy` take a register only once they are used.
    pub fn of_new(
        context: &Context,
        heads: &Heads,
        code: &Code,
        placed: &[(NodeId, OpId)],
        is_lazy: &[bool],
    ) -> Price {
        let (table, load, store) = (context.table, Op::Load(Access::default()), Op::Store(Access::default()));
        let op_and_price = |node: &Node| match node.work {
            Work::Input(_) => (&Op::Opaque, Cost::ZERO),
            Work::Op(head) if heads[head].op.is_literal() => (&heads[head].op, Cost::ZERO),
            Work::Op(head) => (&heads[head].op, heads[head].price),
            Work::Load { .. } => (&load, table.price(&load, &[], node.ty)),
            Work::Store { .. } => (&store, table.price(&store, &[node.ty], node.ty)),
        };
        let (mut total, mut values) = (Price::default(), vec![(0, 0); code.nodes.len()]);
        for &(id, before) in placed {
            let (node, is_lazy) = (&code.nodes[id as usize], is_lazy[id as usize]);
            let ((op, price), maker) =
                (op_and_price(node), node.args.first().map(|&arg| op_and_price(&code.nodes[arg as usize]).0));
            total.add(price, work(table, (op, node.ty, price), maker), context.weight(before));
            values[id as usize].0 = size(table, node.ty, if is_lazy { Cost::MAX } else { price });
            node.args.iter().filter(|_| !is_lazy).for_each(|&arg| values[arg as usize].1 += 1);
        }
        let mut spills = Spills::new(table, values.into_iter());
        for &(id, _) in placed.iter().filter(|&&(id, _)| !is_lazy[id as usize]) {
            spills.step(code.nodes[id as usize].args.iter().copied(), [id].into_iter());
        }
        Price {
            spills: spills.cost * code.roots.first().map_or(0, |root| context.weight(root.before)),
            ..total
        }
    }
}

/// The registers that a value takes. A move that is no instruction only names registers anew.
fn size(table: &Table, ty: Type, price: Cost) -> u64 {
    if ty.is_vector() && !Table::is_free(price) { table.registers_of(ty) } else { 0 }
}

/// What an op of some type and price asks of which unit, given the `maker` of its first operand. LLVM loads a lane
/// anew rather than extract it from a load, and a splat of it takes no more.
fn work(table: &Table, (op, ty, price): (&Op, Type, Cost), maker: Option<&Op>) -> (Unit, Cost) {
    let is_loaded = matches!(maker, Some(Op::Load(_) | Op::TransferRead(_)));
    match op {
        Op::Load(_) | Op::TransferRead(_) => (Unit::Loads, price),
        Op::Store(_) | Op::TransferWrite(_) => (Unit::Stores, price),
        Op::Lanewise(_) => (Unit::Arithmetic, price),
        Op::Extract(_) if is_loaded && !ty.is_vector() => (Unit::Loads, table.load),
        Op::Shuffle(mask) if is_loaded && is_splat(mask) => (Unit::Loads, table.load),
        Op::Broadcast if is_loaded || matches!(maker, Some(Op::Extract(_))) => (Unit::Moves, Cost::ZERO),
        _ => (Unit::Moves, price),
    }
}
