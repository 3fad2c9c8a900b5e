//! `vector.transfer_read` and `vector.transfer_write` with known masks or bounds.

use std::sync::Arc;

use super::terms::{has_one_memory_image, truth};
use super::window::{Span, Window};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Masked, Op, Transfer};

const TRANSFERS: &[&str] = &["vector.transfer_read", "vector.transfer_write"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "transfer-of-all-lanes",
        kind: RuleKind::Equality,
        roots: TRANSFERS,
        summary: "the mask is set in every lane",
        apply: |term| {
            let window = masked_by(true, term).filter(|_| has_one_memory_image(term))?;
            let op = with_transfer(term.op(), Transfer { masked: false, ..window.transfer.clone() })?;
            Some(Expr::op(op, term.args().take(term.args().len() - 1), term.ty()))
        },
    },
    Rule {
        name: "transfer-of-no-lane",
        kind: RuleKind::Refinement,
        roots: TRANSFERS,
        summary: "the mask is clear in every lane, so a read gives its padding and a write does nothing",
        apply: |term| {
            let window = masked_by(false, term)?;
            Some(match term.op() {
                Op::TransferRead(_) => Expr::op(Op::Broadcast, [window.value], term.ty()),
                _ if term.has_result() => window.base.into(),
                _ => Expr::nothing(),
            })
        },
    },
    Rule {
        name: "in-bounds",
        kind: RuleKind::Equality,
        roots: &["vector.transfer_read", "vector.transfer_write", "vector.mask"],
        summary: "the indices and sizes show that the transfer stays inside its base",
        apply: in_bounds,
    },
];

fn masked_by(value: bool, term: Term<'_>) -> Option<Window<'_>> {
    let (Op::TransferRead(transfer) | Op::TransferWrite(transfer)) = term.op() else { return None };
    (transfer.masked && truth(term.args().next_back()?)? == value).then(|| Window::of(term))?
}

/// The same kind of op with other attributes.
fn with_transfer(op: &Op, transfer: Transfer) -> Option<Op> {
    Some(match op {
        Op::TransferRead(_) => Op::TransferRead(Arc::new(transfer)),
        Op::TransferWrite(_) => Op::TransferWrite(Arc::new(transfer)),
        Op::Masked(masked) => {
            let op = Some(with_transfer(masked.op.as_ref()?, transfer)?);
            Op::Masked(Arc::new(Masked { op, passthru: masked.passthru }))
        }
        _ => return None,
    })
}

fn in_bounds(term: Term) -> Option<Expr> {
    let window = Window::of(term).filter(|window| window.transfer.in_bounds.contains(&false))?;
    // A transfer that may leave its base is lowered with a mask.
    if !has_one_memory_image(term) {
        return None;
    }
    let mut known = window.transfer.in_bounds.clone();
    let mut all_inside = true;
    for (span, &size) in window.spans.iter().zip(&window.base.ty().memory()?.shape) {
        if let Some(axis) = span.axis {
            known[axis] |= fits(span, size) == Some(true);
            all_inside &= known[axis];
        }
    }
    // A broadcast dimension reads what the others do.
    if all_inside {
        known.fill(true);
    }
    if known == window.transfer.in_bounds {
        return None;
    }
    let op = with_transfer(term.op(), Transfer { in_bounds: known, ..window.transfer.clone() })?;
    Some(Expr::op(op, term.args(), term.ty()))
}

fn fits(span: &Span, size: Option<u64>) -> Option<bool> {
    let end = u64::try_from(span.start.index()?).ok()?.checked_add(span.length.size)?;
    Some(!span.length.scalable && end <= size?)
}
