//! Dynamic indices that are known. An index outside its dimension makes the result poison, and -1 is the
//! only static position that can say so.

use smallvec::SmallVec;

use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Dim, Position};
use crate::ops::{position, replace_indices, static_index, value_operands};

const ROOTS: &[&str] = &["vector.extract", "vector.insert"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "poison-position",
        kind: RuleKind::Equality,
        roots: ROOTS,
        summary: "position -1, so poison",
        apply: |term| position(term.op())?.is_poison().then(|| Expr::poison(term.ty())),
    },
    Rule {
        name: "out-of-range-index",
        kind: RuleKind::Equality,
        roots: ROOTS,
        summary: "the index is out of range, so position -1",
        apply: out_of_range_index,
    },
    Rule {
        name: "constant-index",
        kind: RuleKind::Equality,
        roots: ROOTS,
        summary: "the index is a constant in range, so the position is static",
        apply: |term| make_static(term, known),
    },
    Rule {
        name: "index-of-unit-dimension",
        kind: RuleKind::Refinement,
        roots: ROOTS,
        summary: "0 is the only index in range for a dimension of one lane",
        apply: |term| make_static(term, |dim, _| dim.is_unit().then_some(0)),
    },
];

fn out_of_range_index(term: Term) -> Option<Expr> {
    let culprit = std::cell::Cell::new(None);
    let folded = make_static(term, |dim, index| {
        known(dim, index).filter(|&at| at == Position::POISON).inspect(|_| culprit.set(index.index()))
    })?;
    Some(match culprit.get() {
        Some(index) => folded.because(format!("index {index} is out of range, so position -1")),
        None => folded.because("the index is poison, so position -1"),
    })
}

fn known(dim: Dim, index: Term) -> Option<i64> {
    if index.is_poison() { Some(Position::POISON) } else { static_index(dim, index.index()?) }
}

/// The term with each dynamic index replaced for which `decide` gives a position, if there is one.
pub fn make_static<'g>(term: Term<'g>, decide: impl Fn(Dim, Term<'g>) -> Option<i64>) -> Option<Expr> {
    if position(term.op())?.is_static() {
        return None;
    }
    let operands: SmallVec<[Term; 4]> = term.args().collect();
    let vector = operands[value_operands(term.op()) - 1].ty();
    let (op, operands) = replace_indices(term.op(), &operands, vector, decide)?;
    Some(Expr::op(op, operands, term.ty()))
}
