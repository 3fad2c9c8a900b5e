//! Comparisons whose outcome is known, or that are simpler as another op.

use super::bounds::{Bound, Mask};
use super::casts::extended_operands;
use super::terms::{apply, boolean, compare, complemented, counts_up, flags, function, is_small_index};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::fold::{self, Relation};
use crate::ir::Function::*;
use crate::ir::{Bits, Op, Type};

const CMPI: &[&str] = &["arith.cmpi"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "compare-with-itself",
        kind: RuleKind::Refinement,
        roots: CMPI,
        summary: "an integer equals itself",
        apply: |term| (term.arg(0) == term.arg(1)).then(|| boolean(relation(term).equal, term.ty())),
    },
    Rule {
        name: "compare-with-extreme",
        kind: RuleKind::Refinement,
        roots: CMPI,
        summary: "no integer lies beyond the end of its range",
        apply: |term| {
            either_side(term, |relation, x, end| Some(boolean(at_extreme(relation, x, end)?, term.ty())))
        },
    },
    Rule {
        name: "compare-of-boolean",
        kind: RuleKind::Equality,
        roots: CMPI,
        summary: "the comparison asks whether a boolean is true",
        apply: |term| either_side(term, tested_boolean),
    },
    Rule {
        name: "compare-of-extensions",
        kind: RuleKind::Equality,
        roots: CMPI,
        summary: "an extension keeps the order of its operands",
        apply: |term| {
            let ((extension, x, y), wide) = (extended_operands(term)?, relation(term));
            let narrow = Relation { signed: wide.signed && extension == ExtSI, ..wide };
            Some(compare(CmpI, narrow.predicate()?, [x.into(), y.into()], term.ty()))
        },
    },
    Rule {
        name: "compare-of-step",
        kind: RuleKind::Equality,
        roots: CMPI,
        summary: "the lanes whose number is below a bound are a mask",
        apply: |term| {
            either_side(term, |relation, step, bound| compare_of_step(relation, step, bound, term.ty()))
        },
    },
    Rule {
        name: "decided-float-compare",
        kind: RuleKind::Refinement,
        roots: &["arith.cmpf"],
        summary: "the predicate is true or false, or a NaN makes the operands unordered",
        apply: |term| {
            let is_nan = |x: Term| x.splat_bits().is_some_and(|bits| fold::is_quiet_nan(bits, x.ty()));
            let predicate = flags(term).predicate;
            (matches!(predicate, 0 | 15) || term.args().any(is_nan))
                .then(|| boolean(fold::float_predicate_holds(predicate, None), term.ty()))
        },
    },
    Rule {
        name: "negated-compare",
        kind: RuleKind::Refinement,
        roots: &["arith.xori"],
        summary: "the opposite of a comparison is another comparison",
        apply: |term| {
            let test = complemented(term)?;
            let predicate = match function(test)? {
                CmpI => relation(test).inverse().predicate()?,
                CmpF if flags(test).fastmath == 0 => fold::inverse_float_predicate(flags(test).predicate)?,
                _ => return None,
            };
            Some(compare(function(test)?, predicate, [test.arg(0).into(), test.arg(1).into()], term.ty()))
        },
    },
];

/// What an `arith.cmpi` tests.
pub fn relation(term: Term) -> Relation {
    Relation::of(flags(term).predicate)
}

/// The first match on a comparison as it stands, or turned round.
fn either_side<'g>(
    term: Term<'g>,
    matches: impl Fn(Relation, Term<'g>, Term<'g>) -> Option<Expr>,
) -> Option<Expr> {
    let (relation, left, right) = (relation(term), term.arg(0), term.arg(1));
    matches(relation, left, right).or_else(|| matches(relation.swapped(), right, left))
}

fn at_extreme(relation: Relation, x: Term, end: Term) -> Option<bool> {
    let bits = end.splat_bits()?;
    let [least, greatest] = if relation.signed {
        fold::signed_range_ends(x.ty(), x.data_layout())?
    } else {
        [Bits::ZERO, fold::all_ones(x.ty())?]
    };
    let is_decided = *bits == least && relation.equal == relation.greater
        || *bits == greatest && relation.equal == relation.less;
    is_decided.then_some(relation.equal)
}

/// `b != 0`, `b == 1` and so on, where `b` is a boolean or the extension of one.
fn tested_boolean(relation: Relation, x: Term, constant: Term) -> Option<Expr> {
    let bits = constant.splat_bits().filter(|_| !relation.is_order())?;
    let (boolean, when_true) = match function(x) {
        Some(ExtUI) => (x.arg(0), Bits::ONE),
        Some(ExtSI) => (x.arg(0), fold::all_ones(x.ty())?),
        _ => (x, Bits::ONE),
    };
    if boolean.ty().constant_width() != Some(1) || *bits != when_true && *bits != Bits::ZERO {
        return None;
    }
    if (*bits == when_true) == relation.equal {
        return Some(boolean.into());
    }
    let ty = boolean.ty();
    (boolean != x).then(|| apply(XorI, [boolean.into(), Expr::splat(Bits::ONE, ty)], ty))
}

/// Whether an `index` surely fits in an `i32`, to which the lowering of `vector.create_mask` cuts its bound.
fn has_32_bits(index: Term) -> bool {
    let most_bits = match function(index) {
        Some(IndexCast) => 32,
        Some(IndexCastUI) => 31,
        _ => return false,
    };
    index.arg(0).ty().constant_width().is_some_and(|bits| bits <= most_bits)
}

fn compare_of_step(relation: Relation, step: Term, bound: Term, ty: Type) -> Option<Expr> {
    let Some(bits) = bound.splat_bits() else {
        let bound = bound.splat_scalar().filter(|_| relation == Relation::SIGNED_LESS)?;
        return (bound.ty() == Type::index() && has_32_bits(bound) && counts_up(step))
            .then(|| Expr::op(Op::CreateMask, [bound], ty));
    };
    if *step.op() != Op::Step || !step.data_layout().holds_index(bits.to_signed(64)?) {
        return None;
    }
    let bound =
        if relation.signed { bits.to_signed(64)? } else { i64::try_from(bits.to_u64()?).unwrap_or(i64::MAX) };
    let dim = ty.dims()[0];
    if !relation.is_order() {
        let is_beyond = !dim.scalable && bound as u64 >= dim.size;
        return is_beyond.then(|| boolean(relation.less, ty));
    }
    // The outcome changes after this many lanes.
    let first = Bound::constant(bound.saturating_add((relation.equal == relation.less).into()), dim);
    match first {
        Bound::First(count) if !is_small_index(count, step) => None,
        _ if relation.less => Mask::new([first]).build(ty),
        Bound::Empty => Some(boolean(true, ty)),
        Bound::Full => Some(boolean(false, ty)),
        _ => None,
    }
}
