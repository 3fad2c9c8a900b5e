//! What a trial has gained. A *component* is all the islands that junctions link, so no two share an op.

use rustc_hash::FxHashMap;

use super::columns::NONE;
use crate::engine::flow::junctions::{Junction, Junctions};
use crate::engine::heads::price_of;
use crate::engine::islands::{is_literal, is_open};
use crate::engine::partition::Partition;
use crate::engine::program::loop_weight;
use crate::engine::targets::{Cost, Target};
use crate::ir::{BlockId, Ir, OpId, Order, Value};

pub struct Components {
    /// By value.
    of_value: Vec<u32>,
    of_junction: Vec<u32>,
}

fn values(ir: &Ir, op: OpId) -> impl Iterator<Item = Value> + Clone {
    ir[op].results.iter().chain(ir[op].operands.iter().copied())
}

fn members(ir: &Ir, junction: &Junction) -> impl Iterator<Item = Value> {
    (0..junction.width()).flat_map(|slot| junction.outputs(ir, slot).chain(junction.inputs(ir, slot)))
}

fn is_variable(ir: &Ir, order: &Order, value: Value) -> bool {
    ir.definer(value).is_none_or(|op| !is_literal(op, order))
}

fn is_priced(ir: &Ir, order: &Order, op: OpId) -> bool {
    is_open(&ir[op], order) && !ir[op].op.is_literal()
}

impl Components {
    pub fn new(ir: &Ir, order: &Order, junctions: &Junctions) -> Self {
        let mut partition = Partition::new(ir.values.len());
        let mut join = |values: &mut dyn Iterator<Item = Value>| {
            let mut values = values.filter(|&it| is_variable(ir, order, it)).map(|it| it.index() as u32);
            values.next().inspect(|&first| values.for_each(|value| partition.join(first, value)))
        };
        let firsts: Vec<_> = junctions.all.iter().map(|junction| join(&mut members(ir, junction))).collect();
        order
            .ops
            .iter()
            .filter(|&&op| is_priced(ir, order, op))
            .for_each(|&op| _ = join(&mut values(ir, op)));
        let of_value: Vec<u32> = (0..ir.values.len() as u32).map(|value| partition.find(value)).collect();
        let of_junction =
            firsts.into_iter().map(|first| first.map_or(NONE, |it| of_value[it as usize])).collect();
        Components { of_value, of_junction }
    }

    pub fn of_junction(&self, junction: usize) -> u32 {
        self.of_junction[junction]
    }

    /// For each of the components `tried` that is cheaper in the `copy`, where these junctions of it are `reshaped`:
    /// its plain price before and after.
    pub fn gains(
        &self,
        tried: &[u32],
        (ir, order): (&Ir, &Order),
        (copy, reshaped): (&Ir, &[(u32, Junction)]),
        target: &dyn Target,
    ) -> Vec<Option<[Cost; 2]>> {
        let new_order = Order::new(copy);
        let mut of_value = self.of_value.clone();
        of_value.resize(copy.values.len(), NONE);
        for (component, junction) in reshaped {
            members(copy, junction).for_each(|value| of_value[value.index()] = *component);
        }
        // A new op belongs with its operands, or else with its users.
        let ops: Vec<OpId> =
            new_order.ops.iter().copied().filter(|&op| is_priced(copy, &new_order, op)).collect();
        for &op in ops.iter().chain(ops.iter().rev()) {
            let values = values(copy, op).filter(|&value| is_variable(copy, &new_order, value));
            let component = values.clone().map(|value| of_value[value.index()]).min().unwrap_or(NONE);
            values.for_each(|value| of_value[value.index()] = of_value[value.index()].min(component));
        }

        let mut prices: FxHashMap<u32, FxHashMap<BlockId, [Cost; 2]>> =
            tried.iter().map(|&component| (component, FxHashMap::default())).collect();
        for (side, (ir, order, of_value)) in
            [(ir, order, &self.of_value), (copy, &new_order, &of_value)].into_iter().enumerate()
        {
            for &op in order.ops.iter().filter(|&&op| is_priced(ir, order, op)) {
                let first = values(ir, op).find(|&value| is_variable(ir, order, value));
                if let Some(prices) = first.and_then(|first| prices.get_mut(&of_value[first.index()])) {
                    let total = &mut prices.entry(order.repetition(ir[op].block)).or_default()[side];
                    *total = *total + price_of(ir, op, target);
                }
            }
        }
        tried.iter().map(|component| gain(order, &prices[component])).collect()
    }
}

/// The totals of these `prices` of blocks, if they fall, and no loop gets dearer but for the sake of a deeper one.
fn gain(order: &Order, prices: &FxHashMap<BlockId, [Cost; 2]>) -> Option<[Cost; 2]> {
    let total = |weight: &dyn Fn(BlockId) -> u64| {
        [0, 1].map(|side| prices.iter().map(|(&block, price)| price[side] * weight(block)).sum::<Cost>())
    };
    let [before, after] = total(&|block| loop_weight(order.loop_depth(block)));
    let deepest = |changes: fn(&[Cost; 2]) -> bool| {
        let loops =
            prices.iter().filter(|&(&block, price)| changes(price) && order.before_loop(block).is_some());
        loops.map(|(&block, _)| order.loop_depth(block)).max()
    };
    let (dearer, cheaper) = (deepest(|[old, new]| new > old), deepest(|[old, new]| new < old));
    (after < before && (dearer.is_none() || dearer < cheaper)).then(|| total(&|_| 1))
}
