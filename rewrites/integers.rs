//! Identities of integer arithmetic.
//!
//! A rule that drops an operand or a flag also drops the poison that it could bring: it is a refinement.

use super::terms::{
    apply, beside, complemented, either_order, flags, function, is_all_ones, is_zero, operands_of, zero,
};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::fold;
use crate::ir::Bits;
use crate::ir::Function::{self, *};

pub const RULES: &[Rule] = &[
    Rule {
        name: "neutral-integer",
        kind: RuleKind::Equality,
        roots: &[
            "arith.addi",
            "arith.subi",
            "arith.muli",
            "arith.divui",
            "arith.divsi",
            "arith.ceildivui",
            "arith.ceildivsi",
            "arith.floordivsi",
            "arith.andi",
            "arith.ori",
            "arith.xori",
            "arith.shli",
            "arith.shrui",
            "arith.shrsi",
            "arith.minsi",
            "arith.minui",
            "arith.maxsi",
            "arith.maxui",
        ],
        summary: "the constant changes nothing, as in x + 0 and x * 1",
        apply: neutral_integer,
    },
    Rule {
        name: "absorbing-integer",
        kind: RuleKind::Refinement,
        roots: &[
            "arith.muli",
            "arith.andi",
            "arith.ori",
            "arith.minsi",
            "arith.minui",
            "arith.maxsi",
            "arith.maxui",
        ],
        summary: "the constant decides the result alone, as in x * 0",
        apply: |term| {
            either_order(term, |_, constant| {
                (*constant.splat_bits()? == fold::absorbing(function(term)?, term.ty(), term.data_layout())?)
                    .then(|| constant.into())
            })
        },
    },
    Rule {
        name: "zero-result",
        kind: RuleKind::Refinement,
        roots: &[
            "arith.subi",
            "arith.xori",
            "arith.remui",
            "arith.remsi",
            "arith.shli",
            "arith.shrui",
            "arith.shrsi",
        ],
        summary: "nothing is left, as in x - x, x % 1 and 0 << x",
        apply: |term| {
            let (left, right) = (term.arg(0), term.arg(1));
            let vanishes = match function(term)? {
                SubI | XorI => left == right,
                RemUI | RemSI => right.splat_bits() == Some(&Bits::ONE),
                _ => is_zero(left) && right.constant().is_none(),
            };
            vanishes.then(|| zero(term.ty()))
        },
    },
    Rule {
        name: "repeated-operand",
        kind: RuleKind::Equality,
        roots: &["arith.andi", "arith.ori", "arith.minsi", "arith.minui", "arith.maxsi", "arith.maxui"],
        summary: "taking an operand again changes nothing, as in x & x and (x & y) & x",
        apply: |term| {
            let outer = function(term)?;
            either_order(term, |whole, part| {
                (whole == part || beside(outer, whole, |operand| operand == part).is_some())
                    .then(|| whole.into())
            })
        },
    },
    Rule {
        name: "complement",
        kind: RuleKind::Refinement,
        roots: &["arith.andi", "arith.ori"],
        summary: "each bit is set in exactly one of x and its complement",
        apply: |term| {
            either_order(term, |x, not_x| (complemented(not_x)? == x).then_some(()))?;
            Some(Expr::splat(fold::absorbing(function(term)?, term.ty(), term.data_layout())?, term.ty()))
        },
    },
    Rule {
        name: "cancelling-operand",
        kind: RuleKind::Refinement,
        roots: &["arith.addi", "arith.subi", "arith.xori", "arith.divui", "arith.divsi"],
        summary: "one op undoes the other, as in (x + y) - y",
        apply: cancelling_operand,
    },
    Rule {
        name: "constant-offsets",
        kind: RuleKind::Refinement,
        roots: &["arith.addi", "arith.subi"],
        summary: "two constants that are added or subtracted in turn combine",
        apply: constant_offsets,
    },
    Rule {
        name: "constant-factors",
        kind: RuleKind::Refinement,
        roots: &[
            "arith.muli",
            "arith.andi",
            "arith.ori",
            "arith.xori",
            "arith.minsi",
            "arith.minui",
            "arith.maxsi",
            "arith.maxui",
        ],
        summary: "the op is associative, so its two constants combine",
        apply: |term| {
            let (outer, ty) = (function(term)?, term.ty());
            let (inner, second) = with_constant(outer, term)?;
            let (x, first) = with_constant(outer, inner)?;
            Some(apply(outer, [x.into(), apply(outer, [first, second], ty)], ty))
        },
    },
    Rule {
        name: "add-of-negation",
        kind: RuleKind::Refinement,
        roots: &["arith.addi"],
        summary: "adding -y is subtracting y",
        apply: |term| either_order(term, |x, minus_y| Some(apply(SubI, [x, negated(minus_y)?], term.ty()))),
    },
];

fn neutral_integer(term: Term) -> Option<Expr> {
    let function = function(term)?;
    // The `i1` with its bit set is also -1, which can overflow.
    let is_signed = matches!(function, DivSI | CeilDivSI | FloorDivSI) || function == MulI && flags(term).nsw;
    if is_signed && term.ty().constant_width() == Some(1) {
        return None;
    }
    either_order(term, |x, constant| {
        (*constant.splat_bits()? == fold::neutral(function, term.ty(), term.data_layout())?).then(|| x.into())
    })
}

fn cancelling_operand(term: Term) -> Option<Expr> {
    let outer = function(term)?;
    either_order(term, |left, right| {
        let without_right = |inner| beside(inner, left, |operand| operand == right).map(Expr::from);
        match outer {
            AddI => without_right(SubI),
            XorI => without_right(XorI),
            DivUI if flags(left).nuw => without_right(MulI),
            DivSI if flags(left).nsw => without_right(MulI),
            SubI => without_right(AddI).or_else(|| difference_of_differences(left, right)),
            _ => None,
        }
    })
}

/// `x - (x - y)` is `y`, and `(x - y) - x` is `-y`.
fn difference_of_differences(left: Term, right: Term) -> Option<Expr> {
    let taken_from =
        |x, difference| operands_of(SubI, difference).filter(|pair| pair.0 == x).map(|pair| pair.1);
    let negation = |y: Term| apply(SubI, [zero(y.ty()), y.into()], y.ty());
    taken_from(left, right).map(Expr::from).or_else(|| taken_from(right, left).map(negation))
}

/// The operands of `wanted`, of which the second, and only that one, is a constant.
fn with_constant(wanted: Function, term: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    operands_of(wanted, term)?;
    either_order(term, |x, constant| (is_constant(constant) && !is_constant(x)).then_some((x, constant)))
}

fn is_constant(term: Term) -> bool {
    term.constant().is_some()
}

/// `±variable ± constant`, with at most one minus.
struct Sum<'g> {
    variable: Term<'g>,
    minus_variable: bool,
    constant: Term<'g>,
    minus_constant: bool,
}

impl<'g> Sum<'g> {
    fn of(term: Term<'g>) -> Option<Self> {
        let subtracts = function(term).filter(|function| matches!(function, AddI | SubI))? == SubI;
        let (left, right) = (term.arg(0), term.arg(1));
        let (variable, constant, swapped) = match (is_constant(left), is_constant(right)) {
            (false, true) => (left, right, false),
            (true, false) => (right, left, true),
            _ => return None,
        };
        Some(Sum {
            variable,
            minus_variable: subtracts && swapped,
            constant,
            minus_constant: subtracts && !swapped,
        })
    }
}

fn constant_offsets(term: Term) -> Option<Expr> {
    let (outer, ty) = (Sum::of(term)?, term.ty());
    let inner = Sum::of(outer.variable)?;
    let (x, first, second) = (Expr::from(inner.variable), inner.constant, outer.constant);
    let offset = match (inner.minus_constant != outer.minus_variable, outer.minus_constant) {
        (false, false) => apply(AddI, [first, second], ty),
        (false, true) => apply(SubI, [first, second], ty),
        (true, false) => apply(SubI, [second, first], ty),
        (true, true) => return Some(apply(SubI, [x, apply(AddI, [first, second], ty)], ty)),
    };
    let keeps_sign = inner.minus_variable == outer.minus_variable;
    Some(if keeps_sign { apply(AddI, [x, offset], ty) } else { apply(SubI, [offset, x], ty) })
}

/// The `y` of `y * -1` or `0 - y`.
fn negated(term: Term<'_>) -> Option<Term<'_>> {
    let from_zero = || operands_of(SubI, term).filter(|&(left, _)| is_zero(left)).map(|(_, y)| y);
    beside(MulI, term, is_all_ones).or_else(from_zero)
}
