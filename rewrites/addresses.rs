//! Affine maps, and the sizes of memrefs and tensors.

use smallvec::SmallVec;

use super::terms::index;
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{AffineKind, AffineMap, Atom, Op, Sum};

const AFFINE: &[&str] = &["affine.apply", "affine.min", "affine.max"];
const DIM: &[&str] = &["memref.dim", "tensor.dim"];

// An affine expression means a whole number, and one that overflows means nothing.
pub const RULES: &[Rule] = &[
    Rule {
        name: "affine-constants",
        kind: RuleKind::Refinement,
        roots: AFFINE,
        summary: "constants go into the map, and what makes no difference goes from it",
        apply: |term| simplified(term, false),
    },
    Rule {
        name: "affine-composition",
        kind: RuleKind::Refinement,
        roots: AFFINE,
        summary: "a map of a map is one map",
        apply: |term| term.args().any(|arg| applied(arg).is_some()).then(|| simplified(term, true))?,
    },
    Rule {
        name: "static-size",
        kind: RuleKind::Refinement,
        roots: DIM,
        summary: "the type gives that size",
        apply: |term| {
            let size =
                (*term.arg(0).ty().memory()?.shape.get(usize::try_from(term.arg(1).index()?).ok()?)?)?;
            term.data_layout().holds_index(size as i64).then(|| index(size as i64))
        },
    },
    Rule {
        name: "size-of-operand",
        kind: RuleKind::Refinement,
        roots: DIM,
        summary: "a cast or a write keeps the sizes of its operand",
        apply: |term| {
            let source = match term.arg(0).op() {
                Op::Cast(_) | Op::Scatter(_) => term.arg(0).arg(0),
                Op::TransferWrite(_) => term.arg(0).arg(1),
                _ => return None,
            };
            Some(Expr::op(term.op().clone(), [source, term.arg(1)], term.ty()))
        },
    },
];

fn applied(term: Term<'_>) -> Option<&Sum> {
    if let Op::Affine(AffineKind::Apply, map) = term.op() { map.results.first() } else { None }
}

/// The different values that a new map takes.
#[derive(Default)]
struct Inputs<'g>(SmallVec<[Term<'g>; 4]>);

impl<'g> Inputs<'g> {
    fn sum(&mut self, value: Term<'g>) -> Sum {
        value.index().and_then(Sum::number).unwrap_or_else(|| {
            let known = self.0.iter().position(|&known| known == value);
            self.0.extend(known.is_none().then_some(value));
            Sum::of(Atom::Input(known.unwrap_or(self.0.len() - 1)))
        })
    }
}

fn simplified(term: Term, composes: bool) -> Option<Expr> {
    let &Op::Affine(kind, ref map) = term.op() else { return None };
    let holds = |number| term.data_layout().holds_index(number);
    let mut inputs = Inputs::default();
    let operand = |arg| match composes.then(|| applied(arg)).flatten() {
        Some(inner) => inner.over(&arg.args().map(|arg| inputs.sum(arg)).collect::<Vec<_>>(), &holds),
        None => Some(inputs.sum(arg)),
    };
    let operands: Vec<Sum> = term.args().map(operand).collect::<Option<_>>()?;

    // Of the results that differ by a constant, only one can be the least or the greatest.
    let mut results: Vec<Sum> = Vec::new();
    for result in &map.results {
        let result = result.over(&operands, &holds)?;
        match results.iter_mut().find(|known| known.terms == result.terms) {
            Some(known) if kind == AffineKind::Min => known.constant = known.constant.min(result.constant),
            Some(known) => known.constant = known.constant.max(result.constant),
            None => results.push(result),
        }
    }
    match &results[..] {
        [only] if only.terms.is_empty() => return Some(index(only.constant)),
        [only @ Sum { constant: 0, .. }] if let Some(input) = only.shifted_input() => {
            return Some(inputs.0[input].into());
        }
        _ => {}
    }

    let mut is_used = vec![false; inputs.0.len()];
    let mut note = |atom: &Atom| {
        if let Atom::Input(input) = *atom {
            is_used[input] = true;
        }
    };
    results.iter().for_each(|result| result.for_each_atom(&mut note));
    let renumbered = |input| Sum::of(Atom::Input(is_used[..input].iter().filter(|&&it| it).count()));
    let renumbered: Vec<Sum> = (0..is_used.len()).map(renumbered).collect();
    let used: SmallVec<[Term; 4]> =
        inputs.0.iter().zip(&is_used).filter(|it| *it.1).map(|it| *it.0).collect();
    let results = results.iter().map(|result| result.over(&renumbered, &holds)).collect::<Option<_>>()?;
    let new = AffineMap { inputs: used.len(), results };
    let is_short = new.atom_count() <= AffineMap::MAX_ATOMS;
    let op = Op::Affine(if new.results.len() == 1 { AffineKind::Apply } else { kind }, new.into());
    (is_short && (composes || op != *term.op())).then(|| Expr::op(op, used, term.ty()))
}
