//! Moves whose lanes the analysis has found to be poison or constant.

use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Ints, Op, Position};

pub const RULES: &[Rule] = &[
    Rule {
        name: "poison-lanes",
        kind: RuleKind::Equality,
        roots: &[Rule::MOVES],
        summary: "every lane is poison",
        apply: |term| term.is_poison().then(|| Expr::poison(term.ty())),
    },
    Rule {
        name: "constant-lanes",
        kind: RuleKind::Equality,
        roots: &[Rule::MOVES],
        summary: "every lane is a constant",
        apply: |term| Some(Expr::constant(term.constant()?, term.ty())),
    },
    Rule {
        name: "shuffle-of-poison",
        kind: RuleKind::Equality,
        roots: &["vector.shuffle"],
        summary: "a row drawn from poison is -1 in the mask",
        apply: shuffle_of_poison,
    },
    Rule {
        name: "insert-of-poison",
        kind: RuleKind::Refinement,
        roots: &["vector.insert", "vector.insert_strided_slice"],
        summary: "poison lanes may as well keep what they held",
        apply: |term| term.arg(0).is_poison().then(|| term.arg(1).into()),
    },
    Rule {
        name: "broadcast-of-splat",
        kind: RuleKind::Equality,
        roots: &[Rule::MOVES],
        summary: "every lane holds the same scalar",
        apply: |term| {
            let is_plain = *term.op() == Op::Broadcast && !term.arg(0).ty().is_vector();
            // The recipes do this for the vectors that they can list, and weigh it against what is in scope.
            let scalar = term.splat_scalar().filter(|_| !is_plain && !is_listed(term))?;
            Some(if term.ty().is_vector() {
                Expr::op(Op::Broadcast, [scalar], term.ty())
            } else {
                scalar.into()
            })
        },
    },
];

fn is_listed(term: Term) -> bool {
    term.ty().sample_lanes().is_some_and(|count| term.lanes(0, count).is_some())
        && term.args().all(|arg| arg.ty().sample_lanes().is_some())
}

fn shuffle_of_poison(term: Term) -> Option<Expr> {
    let Op::Shuffle(mask) = term.op() else { return None };
    let (left, right) = (term.arg(0), term.arg(1));
    // An n-D shuffle with -1 in its mask does not lower to LLVM.
    if left.is_poison() == right.is_poison() || term.ty().rank() > 1 && !mask.contains(&Position::POISON) {
        return None;
    }
    let split = left.ty().dims().first().map_or(1, |dim| dim.size as i64);
    let (kept, rows) = if right.is_poison() { (left, 0..split) } else { (right, split..i64::MAX) };
    let mask: Ints =
        mask.iter().map(|row| if rows.contains(row) { row - rows.start } else { Position::POISON }).collect();
    Some(Expr::op(Op::Shuffle(mask), [kept, kept], term.ty()))
}
