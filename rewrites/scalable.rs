//! `vector.scalable.extract` and `vector.scalable.insert`.
//!
//! A part may not fit its vector at run time, which leaves the result undefined. So a rule that drops one
//! of these ops is a refinement.

use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Dim, Op};

const EXTRACT: &[&str] = &["vector.scalable.extract"];
const INSERT: &[&str] = &["vector.scalable.insert"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "whole-part",
        kind: RuleKind::Equality,
        roots: &["vector.scalable.extract", "vector.scalable.insert"],
        summary: "the part is the whole vector",
        apply: |term| {
            (Part::of(term)?.start == 0 && term.arg(0).ty() == term.ty()).then(|| term.arg(0).into())
        },
    },
    Rule {
        name: "part-of-splat",
        kind: RuleKind::Refinement,
        roots: EXTRACT,
        summary: "every part of a splat is a splat",
        apply: |term| match term.arg(0).splat_bits() {
            Some(bits) => Some(Expr::splat(bits.clone(), term.ty())),
            None => Some(Expr::op(Op::Broadcast, [term.arg(0).splat_scalar()?], term.ty())),
        },
    },
    Rule {
        name: "part-read-back",
        kind: RuleKind::Refinement,
        roots: EXTRACT,
        summary: "the part that was just written is read back",
        apply: |term| (written(term.arg(0))? == Part::of(term)?).then(|| term.arg(0).arg(0).into()),
    },
    Rule {
        name: "part-past-insert",
        kind: RuleKind::Refinement,
        roots: EXTRACT,
        summary: "the insert cannot touch the part that is read",
        apply: |term| {
            let (written, read) = (written(term.arg(0))?, Part::of(term)?);
            (written.precedes(read) || read.precedes(written))
                .then(|| Expr::op(term.op().clone(), [term.arg(0).arg(1)], term.ty()))
        },
    },
    Rule {
        name: "part-written-back",
        kind: RuleKind::Refinement,
        roots: INSERT,
        summary: "the part already holds the value, or the value is poison",
        apply: |term| {
            let (value, dest) = (term.arg(0), term.arg(1));
            let read_here = matches!(value.op(), Op::ScalableExtract(_))
                && value.arg(0) == dest
                && Part::of(value) == Part::of(term);
            let same_splat = value.splat_lane().is_some() && value.splat_lane() == dest.splat_lane();
            (read_here || same_splat || value.is_poison()).then(|| dest.into())
        },
    },
    Rule {
        name: "overwritten-part",
        kind: RuleKind::Equality,
        roots: INSERT,
        summary: "the earlier insert is written over",
        apply: |term| {
            (written(term.arg(1))? == Part::of(term)?)
                .then(|| Expr::op(term.op().clone(), [term.arg(0), term.arg(1).arg(1)], term.ty()))
        },
    },
];

/// The lanes that an op reads or writes. If the length is scalable, the start grows with vscale too.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    start: u64,
    length: Dim,
}

impl Part {
    fn of(term: Term) -> Option<Self> {
        match *term.op() {
            Op::ScalableExtract(start) => Some(Part { start, length: term.ty().dims()[0] }),
            Op::ScalableInsert(start) => Some(Part { start, length: term.arg(0).ty().dims()[0] }),
            _ => None,
        }
    }

    /// Whether it ends before `other` starts, at every vscale.
    fn precedes(self, other: Part) -> bool {
        self.start.saturating_add(self.length.size) <= other.start
            && self.length.scalable <= other.length.scalable
    }
}

fn written(term: Term) -> Option<Part> {
    Part::of(term).filter(|_| matches!(term.op(), Op::ScalableInsert(_)))
}
