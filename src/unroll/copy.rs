//! Puts copies of a loop's body in the place of the loop.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::{Carried, Loop, Trips};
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
        ops.extend(body.iter().map(|&op| copy_tree(ir, op, block, &mut copies)));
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

/// Copies `op` and all that it holds, for `block`. The copies still have the operands of the originals.
fn copy_tree(ir: &mut Ir, op: OpId, block: BlockId, copies: &mut Substitution) -> OpId {
    let root = copy_op(ir, op, block, copies);
    let mut pending = Vec::from_iter((!ir[op].regions.is_empty()).then_some((op, root)));
    while let Some((original, copy)) = pending.pop() {
        for &region in ir[original].regions.clone().iter() {
            let new_region = ir.add_region(Some(copy), ir[region].traits);
            ir[new_region].data_layout = ir[region].data_layout;
            let blocks = ir[region].blocks.clone();
            let new_blocks: FxHashMap<BlockId, BlockId> =
                blocks.iter().map(|&block| (block, ir.add_block(new_region))).collect();
            for block in blocks {
                let (old, new) = (ir[block].clone(), new_blocks[&block]);
                ir[new].successors = old.successors.iter().map(|next| new_blocks[next]).collect();
                for argument in old.arguments {
                    let new_argument = ir.add_argument(new, ir[argument].ty);
                    ir[new_argument].named_after = Some(argument);
                    copies.insert(argument, new_argument);
                }
                for inner in old.ops {
                    let new_inner = copy_op(ir, inner, new, copies);
                    ir[new].ops.push(new_inner);
                    pending.push((inner, new_inner));
                }
            }
        }
    }
    root
}

fn copy_op(ir: &mut Ir, op: OpId, block: BlockId, copies: &mut Substitution) -> OpId {
    let original = ir[op].clone();
    let origin = if original.origin == Origin::Input { Origin::CopyOf(op) } else { original.origin };
    let types: Vec<_> = original.results.iter().map(|result| ir[result].ty).collect();
    let copy = ir.make_op(block, original.op, original.operands, types, origin);
    (ir[copy].annotated, ir[copy].kept) = (original.annotated, original.kept);
    for (old, new) in original.results.iter().zip(ir[copy].results.iter()) {
        ir[new].named_after = Some(old);
        copies.insert(old, new);
    }
    copy
}

fn substitute(values: &mut [Value], substitution: &Substitution) {
    for value in values {
        *value = substitution.get(value).copied().unwrap_or(*value);
    }
}
