//! Dynamic indices that are known. An index outside its dimension makes the result poison, and -1 is the
//! only static position that can say so.

use smallvec::SmallVec;

use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Dim, Index, Op, Position, Type};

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

/// The position of an extract or insert.
pub fn position(op: &Op) -> Option<&Position> {
    if let Op::Extract(at) | Op::Insert(at) = op { Some(at) } else { None }
}

/// How many operands of an extract or insert come before its indices. The last of them is the vector.
pub fn value_operands(op: &Op) -> usize {
    if matches!(op, Op::Insert(_)) { 2 } else { 1 }
}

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

/// The static position for a constant index. A large one may be in range for a scalable dimension.
fn static_index(dim: Dim, index: i64) -> Option<i64> {
    match u64::try_from(index) {
        Ok(lane) if lane < dim.size => Some(index),
        Ok(_) if dim.scalable => None,
        _ => Some(Position::POISON),
    }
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

/// An extract or insert with its constant indices made static, for an op that the e-graph does not hold.
pub fn fold_position<V: Copy>(
    op: &Op,
    operands: &[V],
    ty: impl Fn(V) -> Option<Type>,
    constant: impl Fn(V) -> Option<i64>,
) -> Option<(Op, SmallVec<[V; 4]>)> {
    position(op)?;
    let vector = ty(operands[value_operands(op) - 1])?;
    replace_indices(op, operands, vector, |dim, index| static_index(dim, constant(index)?))
}

fn replace_indices<V: Copy>(
    op: &Op,
    operands: &[V],
    vector: Type,
    decide: impl Fn(Dim, V) -> Option<i64>,
) -> Option<(Op, SmallVec<[V; 4]>)> {
    let (values, indices) = operands.split_at(value_operands(op));
    let (mut kept, mut indices) = (SmallVec::from_slice(values), indices.iter());
    let mut fold = |(index, &dim)| {
        let Some(&operand) = (index == Index::Dynamic).then(|| indices.next()).flatten() else {
            return index;
        };
        decide(dim, operand).map(Index::Static).unwrap_or_else(|| {
            kept.push(operand);
            Index::Dynamic
        })
    };
    let at = position(op)?.indices().zip(vector.dims()).map(&mut fold).collect();
    let op = if matches!(op, Op::Insert(_)) { Op::Insert(at) } else { Op::Extract(at) };
    (kept.len() < operands.len()).then_some((op, kept))
}
