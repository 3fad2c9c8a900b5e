//! Puts a region in the place of its op, where it is known to run once, and removes an op that runs none.

use super::editor::{Editor, Place};
use super::junctions::{Junctions, terminator};
use super::loops::{Loop, constant};
use crate::engine::graph::RuleInfo;
use crate::engine::options::{CONSTANT_BRANCH, FEW_TRIPS};
use crate::ir::{Bits, BlockId, Constant, Ir, Op, OpId, Operands, Order, Origin, Role, Value};

/// What an op comes down to.
struct Outcome {
    step: RuleInfo,
    /// The block that runs, once.
    block: Option<BlockId>,
    /// Its arguments, less a loop's counter.
    arguments: Operands,
    results: Operands,
}

pub fn inline(editor: &mut Editor, order: &Order, junctions: &Junctions) {
    if order.ops.iter().all(|&op| outcome(editor, junctions, op).is_none()) {
        return;
    }
    // Each block with whether it now runs in other loops than before.
    let mut blocks = vec![(Ir::TOP_BLOCK, false)];
    while let Some((block, has_moved)) = blocks.pop() {
        let mut pending = std::mem::take(&mut editor.ir[block].ops);
        pending.reverse();
        while let Some(mut op) = pending.pop() {
            editor.update_operands(op);
            let is_foreign = editor.ir[op].block != block;
            if let Some(outcome) = outcome(editor, junctions, op) {
                pending.extend(dissolve(editor, op, outcome, block).into_iter().rev());
                continue;
            }
            // The text of an input op stays where it is, so only a copy can go elsewhere.
            if is_foreign && editor.ir[op].origin == Origin::Input {
                let mut copies = Vec::new();
                let original = std::mem::replace(&mut op, OpId::new(editor.ir.ops.len()));
                editor.ir.copy_tree(original, block, &mut |old, new| copies.push((old, new)));
                copies.into_iter().for_each(|(old, new)| editor.replace(old, new));
            }
            editor.ir[op].block = block;
            editor.ir[block].ops.push(op);
            if has_moved || is_foreign {
                editor.changed(op);
            }
            let held = editor.ir[op].regions.iter().flat_map(|&region| &editor.ir[region].blocks);
            blocks.extend(held.map(|&inner| (inner, has_moved || is_foreign)));
        }
    }
}

fn outcome(editor: &Editor, junctions: &Junctions, op: OpId) -> Option<Outcome> {
    let ir = &*editor.ir;
    if !junctions.is_understood(op) || ir[op].annotated {
        return None;
    }
    let (step, block, arguments) = if ir[op].role == Role::If {
        let region = ir[op].regions.get(usize::from(*constant(ir, ir[op].operands[0])? == Bits::ZERO));
        (CONSTANT_BRANCH, region.and_then(|&region| ir[region].blocks.first().copied()), Operands::new())
    } else {
        let bounds = ir.own_operands(op);
        let is_empty = matches!(ir[op].role, Role::For { .. }) && bounds[0] == bounds[1];
        if !is_empty && bounds.iter().any(|&bound| constant(ir, bound).is_none()) {
            return None;
        }
        let counted = Loop::new(ir, op)?;
        let trips = if is_empty { 0 } else { counted.trips(ir).filter(|trips| trips.count <= 1)?.count };
        (FEW_TRIPS, (trips == 1).then_some(counted.body), counted.carried(ir).map(|it| it.initial).collect())
    };
    let last = block.and_then(|block| terminator(ir, block, Role::Yield));
    let results = last.map_or_else(|| arguments.clone(), |last| ir[last].operands.clone());
    let loses_nothing = last.is_none_or(|last| !ir[last].annotated);
    (editor.options.allows(step) && loses_nothing).then_some(Outcome { step, block, arguments, results })
}

/// Takes `op` apart, and returns the ops that are to stand in its place, in `home`.
fn dissolve(editor: &mut Editor, op: OpId, outcome: Outcome, home: BlockId) -> Vec<OpId> {
    let mut ops = Vec::new();
    if let Some(block) = outcome.block {
        let mut arguments: &[Value] = &editor.ir[block].arguments.clone();
        if let Some(trips) = Loop::new(editor.ir, op).and_then(|counted| counted.trips(editor.ir)) {
            let counter = if editor.ir[op].role == Role::AffineFor {
                let first = Op::Constant(Constant::Splat(trips.counter(0)));
                editor.add_value(Place::Start(home), op, first, trips.ty)
            } else {
                editor.ir[op].operands[0]
            };
            editor.replace(arguments[0], counter);
            arguments = &arguments[1..];
        }
        arguments
            .iter()
            .zip(outcome.arguments)
            .for_each(|(&argument, value)| editor.replace(argument, value));
        let last = terminator(editor.ir, block, Role::Yield);
        ops = std::mem::replace(&mut editor.ir[block].ops, last.into_iter().collect());
        ops.truncate(ops.len() - usize::from(last.is_some()));
    }
    editor.note(outcome.step, op, outcome.results.first().copied());
    editor.ir[op]
        .results
        .iter()
        .zip(outcome.results)
        .for_each(|(result, value)| editor.replace(result, value));
    editor.erase(op);
    ops
}
