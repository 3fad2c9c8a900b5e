//! Folds branches between blocks on a constant, and removes the blocks that control then never reaches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;
use super::junctions::{Junctions, branch};
use super::loops::constant;
use crate::engine::options::CONSTANT_BRANCH;
use crate::ir::{Bits, BlockId, Ir, OpId, Order, RegionId, Role};

pub fn fold(editor: &mut Editor, order: &Order, junctions: &Junctions) {
    for region in (0..editor.ir.regions.len()).map(RegionId::new) {
        let (ir, blocks) = (&*editor.ir, &editor.ir[region].blocks);
        let Some(holder) = ir[region].parent.filter(|&op| blocks.len() > 1 && order.contains(op)) else {
            continue;
        };
        let decided: Vec<_> = blocks.iter().filter_map(|&block| taken_edge(ir, junctions, block)).collect();
        // A copy of a region is written with the blocks of its original.
        let may_be_copied =
            || std::iter::successors(Some(holder), |&op| ir.holder(op)).any(|op| ir[op].role.is_structured());
        if decided.is_empty()
            || !editor.options.allows(CONSTANT_BRANCH)
            || ir[holder].kept
            || blocks.iter().any(|&block| order.is_frozen(block))
            || may_be_copied()
        {
            continue;
        }
        let before = predecessor_counts(ir, region);
        decided.iter().for_each(|&(op, edge)| keep_edge(editor, op, edge));
        remove_unreached(editor, region);
        join_blocks(editor, region, &before, &decided.into_iter().map(|(op, _)| op).collect());
        editor.touched.add_all();
    }
}

/// The branch that ends `block` and the edge that it takes, if that is always the same.
fn taken_edge(ir: &Ir, junctions: &Junctions, block: BlockId) -> Option<(OpId, usize)> {
    let op = branch(ir, block).filter(|&op| ir[op].role == Role::BranchIf && !ir[op].annotated)?;
    let edge = usize::from(*constant(ir, ir[op].operands[0])? == Bits::ZERO);
    (!junctions.is_fixed(op)).then_some((op, edge))
}

fn keep_edge(editor: &mut Editor, op: OpId, edge: usize) {
    editor.note(CONSTANT_BRANCH, op, None);
    editor.changed(op);
    let (block, ir) = (editor.ir[op].block, &mut *editor.ir);
    let successors = std::mem::take(&mut ir[block].successors);
    let (first, second) = ir[op].operands[1..].split_at(ir[successors[0]].arguments.len());
    ir[op].operands = [first, second][edge].into();
    (ir[op].role, ir[op].is_reshaped) = (Role::Branch, true);
    ir[block].successors.push(successors[edge]);
}

fn predecessor_counts(ir: &Ir, region: RegionId) -> FxHashMap<BlockId, usize> {
    let mut counts = FxHashMap::default();
    let edges = ir[region].blocks.iter().flat_map(|&block| &ir[block].successors);
    edges.for_each(|&next| *counts.entry(next).or_default() += 1);
    counts
}

fn remove_unreached(editor: &mut Editor, region: RegionId) {
    let (mut reached, mut pending) = (FxHashSet::default(), vec![editor.ir[region].blocks[0]]);
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(&editor.ir[block].successors);
        }
    }
    for block in std::mem::take(&mut editor.ir[region].blocks) {
        if reached.contains(&block) {
            editor.ir[region].blocks.push(block);
        } else {
            editor.ir[block].successors.clear();
            editor.ir[block].ops.clone().into_iter().for_each(|op| editor.erase(op));
        }
    }
}

/// Joins each block to the one that stands above it, where the folds have left that as its only way in.
fn join_blocks(
    editor: &mut Editor,
    region: RegionId,
    before: &FxHashMap<BlockId, usize>,
    folded: &FxHashSet<OpId>,
) {
    let after = predecessor_counts(editor.ir, region);
    for block in std::mem::take(&mut editor.ir[region].blocks) {
        let ir = &*editor.ir;
        let above = ir[region].blocks.last().copied().filter(|&above| ir[above].successors[..] == [block]);
        let is_needless = |&op: &OpId| {
            after[&block] == 1
                && (before[&block] > 1 || folded.contains(&op))
                && !ir[op].annotated
                && ir.own_operands(op).is_empty()
        };
        let Some((above, op)) = above.zip(above.and_then(|above| branch(ir, above)).filter(is_needless))
        else {
            editor.ir[region].blocks.push(block);
            continue;
        };
        for (argument, value) in ir[block].arguments.clone().into_iter().zip(ir[op].operands.clone()) {
            editor.replace(argument, value);
        }
        let ir = &mut *editor.ir;
        let ops = std::mem::take(&mut ir[block].ops);
        ops.iter().for_each(|&op| ir[op].block = above);
        ir[above].ops.pop();
        ir[above].ops.extend(ops);
        ir[above].successors = std::mem::take(&mut ir[block].successors);
    }
}
