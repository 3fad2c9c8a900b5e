//! `vector.create_mask` and `vector.constant_mask`, and the ops that make another mask of one.
//!
//! A bound that is poison makes the whole mask poison, so a rule that can drop a bound is a refinement.

use super::bounds::{Bound, Mask, mask_dims};
use super::terms::{apply, boolean, compare, index};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::fold::Relation;
use crate::ir::{Dim, Function, Index, Op, Type};

pub const RULES: &[Rule] = &[
    Rule {
        name: "uniform-mask",
        kind: RuleKind::Equality,
        roots: &["vector.constant_mask"],
        summary: "all lanes are set, or none",
        apply: |term| {
            let mask = Mask::of(term)?;
            (mask.is_empty() || mask.is_full()).then(|| boolean(mask.is_full(), term.ty()))
        },
    },
    Rule {
        name: "known-bounds",
        kind: RuleKind::Refinement,
        roots: &["vector.create_mask"],
        summary: "every bound is known, or one leaves no lane set",
        apply: |term| Mask::of(term)?.constant(term.ty()),
    },
    Rule {
        name: "transpose-of-mask",
        kind: RuleKind::Refinement,
        roots: &["vector.transpose"],
        summary: "the bounds change places with their dimensions",
        apply: |term| {
            let (Op::Transpose(order), mask) = (term.op(), Mask::of(term.arg(0))?) else { return None };
            Mask::new(order.iter().map(|&dim| mask.bounds[dim as usize].clone())).build(term.ty())
        },
    },
    Rule {
        name: "extract-of-mask",
        kind: RuleKind::Refinement,
        roots: &["vector.extract"],
        summary: "a row within the bounds is a mask, and one beyond them is clear",
        apply: extract_of_mask,
    },
    Rule {
        name: "slice-of-mask",
        kind: RuleKind::Refinement,
        roots: &["vector.extract_strided_slice"],
        summary: "the bounds move by the offsets",
        apply: slice_of_mask,
    },
    Rule {
        name: "shape-cast-of-mask",
        kind: RuleKind::Refinement,
        roots: &["vector.shape_cast"],
        summary: "only dimensions of one set lane come and go",
        apply: shape_cast_of_mask,
    },
    Rule {
        name: "broadcast-of-mask",
        kind: RuleKind::Refinement,
        roots: &["vector.broadcast"],
        summary: "the new dimensions are set throughout",
        apply: broadcast_of_mask,
    },
    Rule {
        name: "and-of-masks",
        kind: RuleKind::Refinement,
        roots: &["arith.andi"],
        summary: "the lower bound of each dimension holds",
        apply: |term| {
            let (left, right) = (Mask::of(term.arg(0))?, Mask::of(term.arg(1))?);
            let pairs = left.bounds.into_iter().zip(right.bounds).zip(mask_dims(term.ty()));
            Mask::new(pairs.map(|(pair, &dim)| lower(pair, dim))).build(term.ty())
        },
    },
];

fn extract_of_mask(term: Term) -> Option<Expr> {
    let (Op::Extract(at), mut mask) = (term.op(), Mask::of(term.arg(0))?) else { return None };
    let mut operands = term.args().skip(1);
    let mut tests = Vec::new();
    for (position, bound) in at.indices().zip(mask.bounds.drain(..at.raw().len())) {
        let position = match position {
            Index::Static(position) => Ok(position),
            Index::Dynamic => Err(operands.next()?),
        };
        match (position, bound) {
            (_, Bound::Full) => {}
            (Ok(position), Bound::First(count)) if position < count => {}
            (Ok(_), Bound::First(_)) | (_, Bound::Empty) => return Some(boolean(false, term.ty())),
            (position, bound) => {
                tests.push([position.map_or_else(Expr::from, index), bound.into_value(Dim::fixed(1))]);
            }
        }
    }
    match tests.pop() {
        None => mask.build(term.ty()),
        Some(test) if tests.is_empty() && mask.bounds.is_empty() && !term.ty().is_vector() => {
            Some(compare(Function::CmpI, Relation::SIGNED_LESS.predicate()?, test, term.ty()))
        }
        Some(_) => None,
    }
}

fn slice_of_mask(term: Term) -> Option<Expr> {
    let (Op::ExtractSlice(offsets), mask) = (term.op(), Mask::of(term.arg(0))?) else { return None };
    let offsets = offsets.iter().copied().chain(std::iter::repeat(0));
    let moved = |((bound, offset), &dim)| match bound {
        Bound::First(count) => Bound::constant(count - offset, dim),
        Bound::Value(value) if offset != 0 => {
            // Without the maximum, a very negative bound would wrap round and set every lane.
            let clamped = apply(Function::MaxSI, [value, index(offset)], Type::index());
            Bound::Value(apply(Function::SubI, [clamped, index(offset)], Type::index()))
        }
        bound => bound,
    };
    Mask::new(mask.bounds.into_iter().zip(offsets).zip(term.ty().dims()).map(moved)).build(term.ty())
}

fn shape_cast_of_mask(term: Term) -> Option<Expr> {
    let mask = Mask::of(term.arg(0))?;
    // A unit dimension that is not surely set must stay.
    let mut kept = (mask.bounds.into_iter().zip(mask_dims(term.arg(0).ty())))
        .filter(|(bound, dim)| !(dim.is_unit() && matches!(bound, Bound::Full)))
        .peekable();
    let next = |dim: &Dim| match kept.next_if(|(_, old)| *old == dim) {
        Some((bound, _)) => Some(bound),
        None => dim.is_unit().then_some(Bound::Full),
    };
    let bounds = mask_dims(term.ty()).iter().map(next).collect::<Option<_>>()?;
    kept.next().is_none().then(|| Mask { bounds }.build(term.ty()))?
}

fn broadcast_of_mask(term: Term) -> Option<Expr> {
    let mask = Mask::of(term.arg(0))?;
    let (old, new) = (mask_dims(term.arg(0).ty()), mask_dims(term.ty()));
    let added = new.len() - old.len();
    let mut dims = mask.bounds.iter().zip(old).zip(&new[added..]);
    let fits = dims.all(|((bound, old), new)| old == new || matches!(bound, Bound::Full));
    fits.then(|| Mask::new(std::iter::repeat_n(Bound::Full, added).chain(mask.bounds)).build(term.ty()))?
}

fn lower(bounds: (Bound, Bound), dim: Dim) -> Bound {
    match bounds {
        (Bound::Full, bound) | (bound, Bound::Full) => bound,
        (Bound::First(one), Bound::First(other)) => Bound::First(one.min(other)),
        (one, other) => {
            Bound::Value(apply(Function::MinSI, [one.into_value(dim), other.into_value(dim)], Type::index()))
        }
    }
}
