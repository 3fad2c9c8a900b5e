//! Merges and removes the opaque ops that the compiler calls pure, in turns with the engine, which keeps them all.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::KindHandle;
use super::input::Given;
use super::tables::Types;
use crate::canonicalizer::Canonicalizer;
use crate::engine::Counts;
use crate::error::Error;
use crate::ir::{Effect, Ir, Op, OpId, Operands, Order, Value};
use crate::module::Module;
use crate::report::Report;

/// Each side can give the other more to merge. So many turns keep the time linear in the input.
const TURNS: usize = 8;

pub fn run(canonicalizer: &Canonicalizer, module: &mut Module, given: &Given) -> Result<Report, Error> {
    if !given.ops.iter().any(|op| op.is_pure) {
        return canonicalizer.run(module);
    }
    // What is invalid must not go unnoticed because it is dead.
    module.verify()?;
    let (ir, mut before) = (module.ir(), Counts::default());
    ir.blocks.iter().flat_map(|block| &block.ops).for_each(|&op| before += Counts::of(&ir[op].op));
    tidy(module.ir_mut(), given);
    let mut report = canonicalizer.run(module)?;
    let mut turns = 1;
    while !canonicalizer.single_fold && turns < TURNS && tidy(module.ir_mut(), given) {
        let next = canonicalizer.run(module)?;
        report.include(&next);
        (report.after, turns) = (next.after, turns + 1);
    }
    report.before = before;
    report.budgets_reached += usize::from(turns == TURNS);
    Ok(report)
}

/// Returns whether a pure opaque op has gone.
fn tidy(ir: &mut Ir, given: &Given) -> bool {
    let order = Order::new(ir);
    let is_open = |ir: &Ir, op: OpId| !ir[op].kept && !order.is_frozen(ir[op].block);
    let pure_kind = |ir: &Ir, op: OpId| {
        let input = &given.ops[ir.input_op(op).index()];
        (input.is_pure && *ir[op].op == Op::Opaque && is_open(ir, op)).then_some(input.kind)
    };
    merge(ir, &order, pure_kind);

    let mut uses = vec![0u32; ir.values.len()];
    order.ops.iter().flat_map(|&op| &ir[op].operands).for_each(|value| uses[value.index()] += 1);
    let (mut is_gone, mut has_changed) = (vec![false; ir.ops.len()], false);
    for &id in order.ops.iter().rev() {
        let op = &ir[id];
        if op.results.iter().any(|value| uses[value.index()] > 0) {
            continue;
        }
        // Modelled ops go too, or a dead chain of both sorts would take a turn for each link.
        let effect = op.op.effect(op.operands.iter().filter_map(|&value| ir[value].ty));
        let is_pure_opaque = pure_kind(ir, id).is_some();
        if is_pure_opaque || effect == Effect::Pure && is_open(ir, id) {
            op.operands.iter().for_each(|value| uses[value.index()] -= 1);
            is_gone[id.index()] = true;
            has_changed |= is_pure_opaque;
        }
    }
    if has_changed {
        ir.blocks.iter_mut().for_each(|block| block.ops.retain(|op| !is_gone[op.index()]));
    }
    has_changed
}

/// Gives the users of each pure op the results of the first equal one in scope.
fn merge(ir: &mut Ir, order: &Order, pure_kind: impl Fn(&Ir, OpId) -> Option<KindHandle>) {
    let mut replacements: Vec<Value> = (0..ir.values.len()).map(Value::new).collect();
    let mut in_scope = FxHashMap::<(KindHandle, Operands, Option<Types>), SmallVec<[OpId; 1]>>::default();
    for &op in &order.ops {
        let Some(kind) = pure_kind(ir, op).filter(|_| !ir[op].annotated) else { continue };
        let operands = ir[op].operands.iter().map(|value| replacements[value.index()]).collect();
        let key = (kind, operands, ir.types(ir[op].results.iter()));
        let (equals, site) = (in_scope.entry(key).or_default(), order.site(op));
        while equals.last().is_some_and(|&last| !order.dominates(order.site(last), site)) {
            equals.pop();
        }
        match equals.last().filter(|&&last| order.is_usable(order.site(last), site)) {
            Some(&twin) => {
                let pairs = ir[op].results.iter().zip(ir[twin].results.iter());
                pairs.for_each(|(old, new)| replacements[old.index()] = new);
            }
            None => equals.push(op),
        }
    }
    for &op in &order.ops {
        ir[op].operands.iter_mut().for_each(|value| *value = replacements[value.index()]);
    }
}
