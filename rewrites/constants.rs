//! Ops whose operands are constants or poison.

use smallvec::SmallVec;

use super::terms::{flags, function};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::fold::{self, Folded};
use crate::ir::{Bits, Constant, Function, Op};

pub const RULES: &[Rule] = &[
    Rule {
        name: "constant-operands",
        kind: RuleKind::Equality,
        roots: &[Rule::LANEWISE],
        summary: "every operand is a constant",
        apply: |term| match folded(term).filter(|_| flags(term).fastmath == 0)? {
            Folded::Constant(constant) => {
                (!is_one_of_several(term, &constant)).then(|| Expr::constant(constant, term.ty()))
            }
            Folded::Poison => Some(Expr::poison(term.ty())),
            Folded::PartlyPoison(_) => None,
        },
    },
    Rule {
        name: "constant-or-poison-lanes",
        kind: RuleKind::Refinement,
        roots: &[Rule::LANEWISE],
        summary: "every operand is a constant, and a lane that is poison or any NaN may be a certain one",
        apply: |term| match folded(term)? {
            Folded::Constant(constant) | Folded::PartlyPoison(constant) => {
                Some(Expr::constant(constant, term.ty()))
            }
            Folded::Poison => None,
        },
    },
    Rule {
        name: "poison-operand",
        // Dividing by poison is worse than poison.
        kind: RuleKind::Refinement,
        roots: &[
            Rule::LANEWISE,
            "vector.bitcast",
            "vector.create_mask",
            "vector.reduction",
            "vector.outerproduct",
            "vector.contract",
            "vector.scalable.extract",
        ],
        summary: "every lane of the result depends on an operand that is poison",
        apply: |term| {
            let needed = if function(term) == Some(Function::Select) { 1 } else { usize::MAX };
            term.args().take(needed).any(Term::is_poison).then(|| Expr::poison(term.ty()))
        },
    },
];

/// Arithmetic may give any NaN, and `maxnumf` either zero, so such an op is not equal to one of them.
fn is_one_of_several(term: Term, result: &Constant) -> bool {
    let may_be_either_zero = matches!(function(term), Some(Function::MinNumF | Function::MaxNumF));
    let is_open = |bits: &Bits| {
        let is_zero = || {
            *bits == Bits::ZERO
                || Some(bits) == fold::neutral(Function::AddF, term.ty(), term.data_layout()).as_ref()
        };
        fold::is_quiet_nan(bits, term.ty()) || may_be_either_zero && is_zero()
    };
    match result {
        Constant::Splat(bits) => is_open(bits),
        Constant::Dense(lanes) => lanes.iter().any(is_open),
        Constant::Unknown(_) => false,
    }
}

fn folded(term: Term) -> Option<Folded> {
    let &Op::Lanewise(op) = term.op() else { return None };
    let operands: SmallVec<[Constant; 3]> = term.args().map(Term::constant).collect::<Option<_>>()?;
    fold::lanewise(op, &operands, term.arg(0).ty(), term.ty(), term.data_layout())
}
