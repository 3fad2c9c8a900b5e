//! Identities of float arithmetic. None reassociates or fuses, and each keeps the sign of a zero.
//!
//! Arithmetic may return any NaN for a NaN, and fast-math flags may make it poison. A rule that drops such
//! an op settles both, so these are refinements.

use super::terms::{either_order, flags, function, is_zero, operand_of};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::fold;
use crate::ir::Function::*;
use crate::ir::{Lanewise, Op};

/// Two of the bits of `arith::FastMathFlags`.
const NO_NANS: u8 = 2;
const NO_SIGNED_ZEROS: u8 = 8;

pub const RULES: &[Rule] = &[
    Rule {
        name: "neutral-float",
        kind: RuleKind::Refinement,
        roots: &[
            "arith.addf",
            "arith.subf",
            "arith.mulf",
            "arith.divf",
            "arith.minimumf",
            "arith.maximumf",
            "arith.minnumf",
            "arith.maxnumf",
        ],
        summary: "the constant changes nothing, as in x + -0.0 and x * 1.0",
        apply: |term| either_order(term, |x, constant| is_neutral(term, constant)?.then(|| x.into())),
    },
    Rule {
        name: "product-with-zero",
        kind: RuleKind::Refinement,
        roots: &["arith.mulf"],
        summary: "without NaNs and signed zeros, x * 0.0 is 0.0",
        apply: |term| {
            let allowed = allows(term, NO_NANS | NO_SIGNED_ZEROS);
            either_order(term, |_, zero| (allowed && is_zero(zero)).then(|| zero.into()))
        },
    },
    Rule {
        name: "extreme-of-itself",
        kind: RuleKind::Refinement,
        roots: &["arith.minimumf", "arith.maximumf", "arith.minnumf", "arith.maxnumf"],
        summary: "the least or greatest of x and x is x",
        apply: |term| (term.arg(0) == term.arg(1)).then(|| term.arg(0).into()),
    },
    Rule {
        name: "double-negation",
        kind: RuleKind::Refinement,
        roots: &["arith.negf", "arith.mulf", "arith.divf"],
        summary: "two changes of sign cancel",
        apply: |term| {
            let x = operand_of(NegF, term.arg(0))?;
            if function(term)? == NegF {
                return Some(x.into());
            }
            Some(Expr::op(term.op().clone(), [x, operand_of(NegF, term.arg(1))?], term.ty()))
        },
    },
    Rule {
        name: "sum-with-negation",
        kind: RuleKind::Refinement,
        roots: &["arith.addf", "arith.subf"],
        summary: "adding -y is subtracting y, and the other way round",
        apply: |term| {
            let function = if function(term)? == AddF { SubF } else { AddF };
            let op = Lanewise { function, flags: flags(term) };
            either_order(term, |x, y| Some(Expr::op(Op::Lanewise(op), [x, operand_of(NegF, y)?], term.ty())))
        },
    },
];

fn allows(term: Term, fastmath: u8) -> bool {
    flags(term).fastmath & fastmath == fastmath
}

fn is_neutral(term: Term, constant: Term) -> Option<bool> {
    let bits = constant.splat_bits()?;
    Some(match function(term)? {
        MinNumF | MaxNumF => fold::is_quiet_nan(bits, term.ty()),
        AddF if allows(term, NO_SIGNED_ZEROS) && is_zero(constant) => true,
        function => *bits == fold::neutral(function, term.ty(), term.data_layout())?,
    })
}
