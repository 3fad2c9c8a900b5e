//! Removes dead ops, and makes the folds that cross islands or concern ops that are in none.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Counts;
use super::edit::{Edit, NewOp, Operand};
use super::survey::{Role, Survey};
use super::uses::Replacements;
use crate::ir::{Constant, Def, Effect, Ir, Op, OpId, Operands, Order, Type, Value};
use crate::parallel;
use crate::rewrites::fold_position;

/// Takes dead ops and repeated leaves out of `ir` and `order`, and returns how many there were.
pub fn tidy(ir: &mut Ir, order: &mut Order, survey: &mut Survey) -> Counts {
    let met = survey.meet(ir, order);
    survey.uses.abandoned.extend(met);
    let mut removed = remove_dead(ir, order, survey);
    let is_leaf = |&id: &OpId| match survey.role(id) {
        Role::Member(Effect::Pure) => ir[id].operands.iter().all(|&value| survey.is_literal(ir, value)),
        role => role == Role::Literal,
    };
    let leaves_of = |ops: &[OpId]| ops.iter().copied().filter(is_leaf).collect::<Vec<_>>();
    let leaves = parallel::by_chunks(&order.ops, leaves_of).concat();
    let merged = merge(&leaves, ir, order);
    if !merged.is_empty() {
        survey.uses.replace(ir, &order.ops, &merged);
        removed += remove_dead(ir, order, survey);
    }
    removed
}

/// Removes the abandoned ops that are dead, and all that dies with them.
fn remove_dead(ir: &mut Ir, order: &mut Order, survey: &mut Survey) -> Counts {
    let (mut is_removed, mut blocks, mut counts) = (vec![false; ir.ops.len()], Vec::new(), Counts::default());
    while let Some(op) = survey.uses.abandoned.pop() {
        if !is_removed[op.index()] && order.contains(op) && survey.is_dead(ir, op) {
            is_removed[op.index()] = true;
            survey.uses.remove(ir, op);
            counts += Counts::of(ir, std::iter::once(op));
            blocks.extend((blocks.last() != Some(&ir[op].block)).then_some(ir[op].block));
        }
    }
    blocks.sort_unstable();
    blocks.dedup();
    blocks.into_iter().for_each(|block| ir[block].ops.retain(|op| !is_removed[op.index()]));
    order.remove(|op| is_removed[op.index()]);
    counts
}

/// For each leaf, which is a literal or an op on literals alone: the first equal one in scope.
fn merge(leaves: &[OpId], ir: &Ir, order: &Order) -> Replacements {
    let mut in_scope = FxHashMap::<(&Op, Option<Type>, Operands), SmallVec<[OpId; 2]>>::default();
    let mut merged = Replacements::new(ir);
    for &id in leaves {
        let op = &ir[id];
        let Some(value) = op.results.get(0) else { continue };
        let operands = op.operands.iter().map(|&value| merged.get(value)).collect();
        let (equals, site) = (in_scope.entry((&op.op, ir[value].ty, operands)).or_default(), order.site(id));
        while equals.last().is_some_and(|&last| !order.dominates(order.site(last), site)) {
            equals.pop();
        }
        match equals.last().filter(|&&last| !op.kept && order.is_usable(order.site(last), site)) {
            Some(&first) => {
                op.results.iter().zip(ir[first].results.iter()).for_each(|(old, new)| merged.set(old, new))
            }
            None => equals.push(id),
        }
    }
    merged
}

/// Makes the constant indices of annotated extracts and inserts static. The ops keep their attributes.
pub fn fold_annotated(ir: &Ir, order: &Order, survey: &Survey) -> Edit {
    let constant = |value: Value| match ir[value].def {
        Def::Result(op) if survey.role(op) == Role::Literal => match &ir[op].op {
            Op::Constant(Constant::Splat(bits)) => {
                bits.to_signed(64).filter(|&index| ir.data_layout(ir[op].block).holds_index(index))
            }
            _ => None,
        },
        _ => None,
    };
    let mut edit = Edit::default();
    for &id in order.ops.iter().filter(|&&id| matches!(survey.role(id), Role::Annotated(_))) {
        if let Some((op, operands)) =
            fold_position(&ir[id].op, &ir[id].operands, |value| ir[value].ty, constant)
            && let Some(old) = ir[id].results.get(0)
            && let Some(ty) = ir[old].ty
        {
            edit.replaced.push((old, Operand::New { op: edit.new_ops.len() as u32, which: 0 }));
            let operands = operands.into_iter().map(Operand::Old).collect();
            edit.new_ops.push(NewOp { before: id, op, operands, ty, results: 1, annotated: true });
        }
    }
    edit
}
