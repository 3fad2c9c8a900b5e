//! Moves that do nothing, and pairs of moves that are one.
//!
//! The lane analysis finds all of these, and more, where it can list the lanes. These rules need no list,
//! so they also hold for huge vectors and for shapes whose offsets depend on vscale.

use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Ints, Op};

pub const RULES: &[Rule] = &[
    Rule {
        name: "identity-move",
        kind: RuleKind::Equality,
        roots: &[
            "vector.shape_cast",
            "vector.broadcast",
            "vector.transpose",
            "vector.extract",
            "vector.extract_strided_slice",
            "vector.insert",
            "vector.insert_strided_slice",
        ],
        summary: "the result is the whole operand, in order",
        apply: |term| {
            let keeps_lanes = match term.op() {
                Op::Transpose(order) => order.is_sorted(),
                // A vector of one lane may stand for a scalar, at a position that gives poison.
                Op::Extract(at) | Op::Insert(at) => at.raw().iter().all(|&index| index == 0),
                _ => true,
            };
            (keeps_lanes && term.arg(0).ty() == term.ty()).then(|| term.arg(0).into())
        },
    },
    Rule {
        name: "shape-cast-chain",
        kind: RuleKind::Equality,
        roots: &["vector.shape_cast", "vector.transpose", "vector.broadcast"],
        summary: "two moves that keep the order of all lanes are one shape_cast",
        apply: |term| {
            let inner = term.arg(0);
            (keeps_order(term) && keeps_order(inner))
                .then(|| Expr::op(Op::ShapeCast, [inner.arg(0)], term.ty()))
        },
    },
    Rule {
        name: "broadcast-chain",
        kind: RuleKind::Equality,
        roots: &["vector.broadcast"],
        summary: "two broadcasts are one",
        apply: |term| {
            let inner = term.arg(0);
            (*inner.op() == Op::Broadcast).then(|| Expr::op(Op::Broadcast, [inner.arg(0)], term.ty()))
        },
    },
    Rule {
        name: "transpose-chain",
        kind: RuleKind::Equality,
        roots: &["vector.transpose"],
        summary: "two permutations compose",
        apply: |term| {
            let (Op::Transpose(second), Op::Transpose(first)) = (term.op(), term.arg(0).op()) else {
                return None;
            };
            let order = second.iter().map(|&dim| first[dim as usize]).collect();
            Some(Expr::op(Op::Transpose(order), [term.arg(0).arg(0)], term.ty()))
        },
    },
    Rule {
        name: "slice-chain",
        kind: RuleKind::Equality,
        roots: &["vector.extract_strided_slice"],
        summary: "the offsets of two slices add up",
        apply: |term| {
            let (Op::ExtractSlice(second), Op::ExtractSlice(first)) = (term.op(), term.arg(0).op()) else {
                return None;
            };
            let sum = |dim| first.get(dim).unwrap_or(&0) + second.get(dim).unwrap_or(&0);
            let offsets: Ints = (0..first.len().max(second.len())).map(sum).collect();
            Some(Expr::op(Op::ExtractSlice(offsets), [term.arg(0).arg(0)], term.ty()))
        },
    },
    Rule {
        name: "slice-of-inserted-slice",
        kind: RuleKind::Equality,
        roots: &["vector.extract_strided_slice"],
        summary: "the slice that was just written is read back",
        apply: |term| {
            let (Op::ExtractSlice(read), Op::InsertSlice(written)) = (term.op(), term.arg(0).op()) else {
                return None;
            };
            let value = term.arg(0).arg(0);
            (value.ty() == term.ty() && written.starts_with(read)).then(|| value.into())
        },
    },
    Rule {
        name: "interleave-of-deinterleave",
        kind: RuleKind::Equality,
        roots: &["vector.interleave"],
        summary: "the even and odd lanes go back where they were",
        apply: |term| {
            let whole =
                |half: Term<'_>, parity| *half.op() == Op::Deinterleave && half.result_number() == parity;
            let (even, odd) = (term.arg(0), term.arg(1));
            (whole(even, 0) && whole(odd, 1) && even.arg(0) == odd.arg(0)).then(|| even.arg(0).into())
        },
    },
    Rule {
        name: "deinterleave-of-interleave",
        kind: RuleKind::Equality,
        roots: &["vector.deinterleave"],
        summary: "the even lanes are one operand and the odd lanes the other",
        apply: |term| {
            let half =
                (*term.arg(0).op() == Op::Interleave).then(|| term.arg(0).arg(term.result_number()))?;
            (half.ty() == term.ty()).then(|| half.into())
        },
    },
];

/// Whether the op only changes the shape of a vector: at most it adds, drops or moves unit dimensions.
fn keeps_order(term: Term) -> bool {
    let sized = |term: Term| term.ty().dims().iter().filter(|dim| !dim.is_unit());
    match term.op() {
        Op::ShapeCast => true,
        Op::Broadcast => term.arg(0).ty().is_vector() && sized(term).eq(sized(term.arg(0))),
        Op::Transpose(order) => {
            let dims = term.arg(0).ty().dims();
            order.iter().filter(|&&dim| !dims[dim as usize].is_unit()).is_sorted()
        }
        _ => false,
    }
}
