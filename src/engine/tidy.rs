//! The folds that cross islands, or concern ops that are in none.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::{Edit, NewOp, Operand, Replacements};
use super::survey::{Role, Survey};
use crate::ir::{Constant, Def, Effect, Ir, Op, OpId, Operands, Order, Type, Value};
use crate::rewrites::fold_position;

/// Points each use of a literal, or of an op on literals alone, at the first equal one in scope. Returns
/// whether there was one.
pub fn merge_leaves(ir: &mut Ir, order: &Order, survey: &Survey) -> bool {
    let mut in_scope = FxHashMap::<(&Op, Option<Type>, Operands), SmallVec<[OpId; 2]>>::default();
    let mut merged = Replacements::new(ir);
    for &id in &order.ops {
        let op = &ir[id];
        let is_leaf = matches!(survey.role(id), Role::Literal | Role::Member(Effect::Pure))
            && op.operands.iter().all(|&value| survey.is_literal(ir, value));
        let Some(value) = op.results.get(0).filter(|_| is_leaf) else { continue };
        let operands = op.operands.iter().map(|&value| merged.get(value)).collect();
        let (equals, site) =
            (in_scope.entry((&op.op, ir[value].ty, operands)).or_default(), order.site(ir, id));
        while equals.last().is_some_and(|&last| !order.dominates(order.site(ir, last), site)) {
            equals.pop();
        }
        match equals.last().filter(|&&last| order.is_usable(order.site(ir, last), site)) {
            Some(&first) => {
                op.results.iter().zip(ir[first].results.iter()).for_each(|(old, new)| merged.set(old, new))
            }
            None => equals.push(id),
        }
    }
    if !merged.is_empty() {
        order.ops.iter().for_each(|&id| merged.apply(&mut ir[id]));
    }
    !merged.is_empty()
}

/// Makes the constant indices of annotated extracts and inserts static. The ops keep their attributes.
pub fn fold_annotated(ir: &Ir, order: &Order, survey: &Survey) -> Edit {
    let constant = |value: Value| match ir[value].def {
        Def::Result(op) if survey.role(op) == Role::Literal => match &ir[op].op {
            Op::Constant(Constant::Splat(bits)) => bits.to_signed(64),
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
