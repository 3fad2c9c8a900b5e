//! Puts copies of a loop's body in the place of the loop.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Carried, Loop, Trips};
use crate::ir::{BlockId, Constant, Ir, Op, OpId, Operands, Origin, Value};

type Substitution = FxHashMap<Value, Value>;

/// Unrolls `loops`, which are in dominance order and of which none holds another.
pub fn replace_loops(ir: &mut Ir, loops: &[(Loop, Trips)]) {
    let mut results = Substitution::default();
    let mut bodies: FxHashMap<OpId, Vec<OpId>> = loops
        .iter()
        .map(|(unrolled, trips)| (unrolled.op, unroll(ir, unrolled, *trips, &mut results)))
        .collect();
    let blocks: FxHashSet<BlockId> = loops.iter().map(|(unrolled, _)| ir[unrolled.op].block).collect();
    for block in blocks {
        for op in std::mem::take(&mut ir[block].ops) {
            match bodies.remove(&op) {
                Some(copies) => ir[block].ops.extend(copies),
                None => ir[block].ops.push(op),
            }
        }
    }
    if !results.is_empty() {
        ir.ops.iter_mut().for_each(|op| substitute(&mut op.operands, &results));
    }
}

/// The ops of all trips. What stands for each result of the loop is added to `results`.
fn unroll(ir: &mut Ir, unrolled: &Loop, trips: Trips, results: &mut Substitution) -> Vec<OpId> {
    let (block, counter) = (ir[unrolled.op].block, unrolled.counter(ir));
    let carried: Vec<Carried> = unrolled.carried(ir).collect();
    let body: Vec<OpId> =
        ir[unrolled.body].ops.iter().copied().filter(|&op| Some(op) != unrolled.terminator).collect();
    for &Carried { argument, next, .. } in &carried {
        ir[next].ty = ir[argument].ty;
    }

    let mut ops = Vec::new();
    let mut current: Operands = carried.iter().map(|carried| carried.initial).collect();
    let mut copies = Substitution::default();
    for trip in 0..trips.count {
        let (first_new, origin) = (ir.ops.len(), Origin::Replaces(ir.input_op(unrolled.op)));
        let constant = Op::Constant(Constant::Splat(trips.counter(trip)));
        ops.push(ir.make_op(block, constant, Operands::new(), [Some(trips.ty)], origin));
        let constant = Value::new(ir.values.len() - 1);
        ir[constant].named_after = Some(counter);
        copies.insert(counter, constant);
        copies.extend(carried.iter().map(|carried| carried.argument).zip(current));
        ops.extend(
            body.iter().map(|&op| ir.copy_tree(op, block, &mut |old, new| _ = copies.insert(old, new))),
        );
        ir.ops[first_new..].iter_mut().for_each(|op| substitute(&mut op.operands, &copies));
        current = carried.iter().map(|carried| carried.next).collect();
        substitute(&mut current, &copies);
    }

    substitute(&mut current, results);
    for (carried, last) in carried.iter().zip(current) {
        let Some(result) = carried.result else { continue };
        results.insert(result, last);
        if ir[unrolled.op].results.len() == 1 && ir[last].named_after == Some(carried.next) {
            ir[last].named_after = Some(result);
        }
    }
    ops
}

fn substitute(values: &mut [Value], substitution: &Substitution) {
    for value in values {
        *value = substitution.get(value).copied().unwrap_or(*value);
    }
}
