//! `arith.select`. It ignores the operand that it does not choose, even if that is poison.

use super::comparisons::relation;
use super::terms::{apply, boolean, complemented, function, is_all_ones, is_zero, operands_of, truth};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::Function::*;
use crate::ir::{Bits, Constant, Dim, Op, Signedness, TypeKind};

const SELECT: &[&str] = &["arith.select"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "known-condition",
        kind: RuleKind::Equality,
        roots: SELECT,
        summary: "the condition is true in every lane, or false in every lane",
        apply: |term| Some(term.arg(if truth(term.arg(0))? { 1 } else { 2 }).into()),
    },
    Rule {
        name: "select-of-one-value",
        kind: RuleKind::Refinement,
        roots: SELECT,
        summary: "one operand will do whatever the condition is",
        apply: |term| {
            let (chosen, other) = (term.arg(1), term.arg(2));
            (chosen == other || other.is_poison())
                .then_some(chosen)
                .or(chosen.is_poison().then_some(other))
                .map(Expr::from)
        },
    },
    Rule {
        name: "select-of-equals",
        kind: RuleKind::Refinement,
        roots: SELECT,
        summary: "where the operands are equal, it does not matter which is chosen",
        apply: |term| {
            let (compared, chosen, other) = (operands_of(CmpI, term.arg(0))?, term.arg(1), term.arg(2));
            let relation = relation(term.arg(0));
            let applies =
                !relation.is_order() && (compared == (chosen, other) || compared == (other, chosen));
            applies.then(|| if relation.equal { other.into() } else { chosen.into() })
        },
    },
    Rule {
        name: "select-of-booleans",
        kind: RuleKind::Equality,
        roots: SELECT,
        summary: "choosing between 1 and 0 gives the condition itself",
        apply: select_of_booleans,
    },
    Rule {
        name: "negated-condition",
        kind: RuleKind::Equality,
        roots: SELECT,
        summary: "negating the condition swaps the operands",
        apply: |term| Some(apply(Select, [complemented(term.arg(0))?, term.arg(2), term.arg(1)], term.ty())),
    },
    Rule {
        name: "repeated-condition",
        kind: RuleKind::Equality,
        roots: SELECT,
        summary: "an inner select on the same condition is already decided",
        apply: |term| {
            let condition = term.arg(0);
            let decided = |side| {
                let inner = term.arg(side);
                (function(inner) == Some(Select) && inner.arg(0) == condition).then(|| inner.arg(side))
            };
            let (chosen, other) = (decided(1), decided(2));
            chosen.or(other)?;
            Some(apply(
                Select,
                [condition, chosen.unwrap_or(term.arg(1)), other.unwrap_or(term.arg(2))],
                term.ty(),
            ))
        },
    },
    Rule {
        name: "select-as-shuffle",
        kind: RuleKind::Equality,
        roots: SELECT,
        summary: "a constant condition says where each lane comes from",
        apply: select_as_shuffle,
    },
];

fn select_of_booleans(term: Term) -> Option<Expr> {
    let (condition, chosen, other, ty) = (term.arg(0), term.arg(1), term.arg(2), term.ty());
    if condition.ty().is_vector() != ty.is_vector()
        || !matches!(ty.element().kind(), TypeKind::Int(_, Signedness::Signless))
    {
        return None;
    }
    let is_one = |term: Term| term.splat_bits() == Some(&Bits::ONE);
    if condition.ty() == ty {
        let (chosen, other) = (truth(chosen)?, truth(other)?);
        return (chosen != other).then(|| {
            if chosen { condition.into() } else { apply(XorI, [condition.into(), boolean(true, ty)], ty) }
        });
    }
    let extension = if is_one(chosen) { ExtUI } else { is_all_ones(chosen).then_some(ExtSI)? };
    is_zero(other).then(|| apply(extension, [condition], ty))
}

fn select_as_shuffle(term: Term) -> Option<Expr> {
    let Constant::Dense(condition) = term.arg(0).constant()? else { return None };
    let count = condition.len() as i64;
    let mask = (0..).zip(condition.iter()).map(|(at, bit)| if *bit == Bits::ONE { at } else { at + count });
    let (op, ty) = (Op::Shuffle(mask.collect()), term.ty());
    if ty.rank() == 1 {
        return Some(Expr::op(op, [term.arg(1), term.arg(2)], ty));
    }
    let flat = ty.with_dims(&[Dim::fixed(count as u64)]);
    let operands = [1, 2].map(|side| Expr::op(Op::ShapeCast, [term.arg(side)], flat));
    Some(Expr::op(Op::ShapeCast, [Expr::op(op, operands, flat)], ty))
}
