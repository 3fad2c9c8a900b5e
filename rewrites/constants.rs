//! Ops whose operands are constants or poison.

use smallvec::SmallVec;

use super::terms::{flags, function};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::fold::{self, Folded};
use crate::ir::{Constant, Function, Op, Type};

pub const RULES: &[Rule] = &[
    Rule {
        name: "constant-operands",
        kind: RuleKind::Equality,
        roots: &[Rule::LANEWISE],
        summary: "every operand is a constant",
        apply: |term| match folded(term).filter(|_| flags(term).fastmath == 0)? {
            // Arithmetic may give any NaN, so it is not equal to one of them.
            Folded::Constant(constant) => {
                (!has_nan(&constant, term.ty())).then(|| Expr::constant(constant, term.ty()))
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

fn has_nan(constant: &Constant, ty: Type) -> bool {
    match constant {
        Constant::Splat(bits) => fold::is_quiet_nan(bits, ty),
        Constant::Dense(lanes) => lanes.iter().any(|bits| fold::is_quiet_nan(bits, ty)),
        Constant::Unknown(_) => false,
    }
}

fn folded(term: Term) -> Option<Folded> {
    let &Op::Lanewise(op) = term.op() else { return None };
    let operands: SmallVec<[Constant; 3]> = term.args().map(Term::constant).collect::<Option<_>>()?;
    fold::lanewise(op, &operands, term.arg(0).ty(), term.ty(), term.data_layout())
}
