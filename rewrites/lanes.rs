//! Ops whose lanes the analysis has found to be poison, constant or all the same.

use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Function, Ints, Op, Position};
use crate::ops::static_position;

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
        apply: |term| {
            let constant = term.constant()?;
            // A part of a mask is a mask, which says more to a back end than its bits do.
            let is_mask = term.splat_bits().is_none() && matches!(term.arg(0).op(), Op::ConstantMask(_));
            (!is_mask).then(|| Expr::constant(constant, term.ty()))
        },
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
    Rule {
        name: "splat-operands",
        kind: RuleKind::Equality,
        roots: &[Rule::LANEWISE],
        summary: "every lane is computed from the same scalars",
        apply: splat_operands,
    },
];

fn splat_operands(term: Term) -> Option<Expr> {
    // `vector.fma` has no scalar form, and constants fold by themselves.
    let is_fma = matches!(term.op(), Op::Lanewise(op) if op.function == Function::VectorFma);
    let are_splats = term.ty().is_vector() && term.args().all(|arg| arg.splat_lane().is_some());
    if !are_splats || is_fma || term.args().all(|arg| arg.splat_bits().is_some()) {
        return None;
    }
    let scalar = |arg: Term| {
        let (lane, ty) = (arg.splat_lane()?, arg.ty().element());
        if let Some(bits) = arg.splat_bits() {
            return ty.can_be_constant().then(|| Expr::splat(bits.clone(), ty));
        }
        let source = arg.source_of(lane)?;
        if !source.ty().is_vector() {
            return Some(source.into());
        }
        Some(Expr::op(
            Op::Extract(static_position(lane.index(), source.ty(), source.ty().rank())?),
            [source],
            ty,
        ))
    };
    let scalars: Vec<Expr> = term.args().map(scalar).collect::<Option<_>>()?;
    Some(Expr::op(Op::Broadcast, [Expr::op(term.op().clone(), scalars, term.ty().element())], term.ty()))
}

fn is_listed(term: Term) -> bool {
    term.ty().sample_lanes().is_some_and(|count| term.lanes(0, count).is_some())
        && term.args().all(|arg| arg.ty().sample_lanes().is_some())
}

fn shuffle_of_poison(term: Term) -> Option<Expr> {
    let Op::Shuffle(mask) = term.op() else { return None };
    let (left, right) = (term.arg(0), term.arg(1));
    if left.is_poison() == right.is_poison() {
        return None;
    }
    let split = left.ty().dims().first().map_or(1, |dim| dim.size as i64);
    let (kept, rows) = if right.is_poison() { (left, 0..split) } else { (right, split..i64::MAX) };
    let new: Ints =
        mask.iter().map(|row| if rows.contains(row) { row - rows.start } else { Position::POISON }).collect();
    // An n-D shuffle with -1 in its mask does not lower to LLVM.
    let lowers = |mask: &Ints| term.ty().rank() == 1 || !mask.contains(&Position::POISON);
    (lowers(&new) || !lowers(mask)).then(|| Expr::op(Op::Shuffle(new), [kept, kept], term.ty()))
}
