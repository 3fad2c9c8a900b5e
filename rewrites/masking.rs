//! `vector.mask` with a known mask, or with no op inside.

use super::reductions::empty_reduction;
use super::terms::{apply, has_one_memory_image, truth, unmasked};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Function, Op};

const MASK: &[&str] = &["vector.mask"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "mask-of-nothing",
        kind: RuleKind::Refinement,
        roots: MASK,
        summary: "the region holds no op, so the mask only chooses among what it yields",
        apply: mask_of_nothing,
    },
    Rule {
        name: "all-lanes-active",
        kind: RuleKind::Equality,
        roots: MASK,
        summary: "the mask is set in every lane",
        apply: |term| {
            let (op, own) = unmasked(term)?;
            let is_plain = truth(term.arg(0))? && (matches!(op, Op::Gather(_)) || has_one_memory_image(term));
            is_plain.then(|| Expr::op(op.clone(), term.args().skip(own), term.ty()))
        },
    },
    Rule {
        name: "no-lane-active",
        kind: RuleKind::Refinement,
        roots: MASK,
        summary: "the mask is clear in every lane",
        apply: no_lane_active,
    },
];

fn mask_of_nothing(term: Term) -> Option<Expr> {
    let Op::Masked(masked) = term.op() else { return None };
    if masked.op.is_some() {
        return None;
    }
    if !term.has_result() {
        return Some(Expr::nothing());
    }
    let (mask, yielded) = (term.arg(0), term.args().next_back()?);
    if !masked.passthru || truth(mask) == Some(true) {
        return Some(yielded.into());
    }
    (mask.ty().dims() == term.ty().dims())
        .then(|| apply(Function::Select, [mask, yielded, term.arg(1)], term.ty()))
}

fn no_lane_active(term: Term) -> Option<Expr> {
    let (op, own) = unmasked(term).filter(|_| truth(term.arg(0)) == Some(false))?;
    let (count, last, ty) = (term.args().len() - own, term.args().next_back()?, term.ty());
    Some(match op {
        Op::TransferRead(_) if own == 2 => term.arg(1).into(),
        Op::TransferRead(transfer) => {
            Expr::op(Op::Broadcast, [term.args().nth_back(transfer.masked.into())?], ty)
        }
        Op::TransferWrite(_) if term.has_result() => term.arg(own + 1).into(),
        Op::TransferWrite(_) => Expr::nothing(),
        Op::Contract(_) | Op::OuterProduct(_) if count == 3 => last.into(),
        _ => empty_reduction(term)?,
    })
}
