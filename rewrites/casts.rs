//! Chains of `arith` casts.
//!
//! The width of `index` is unknown, so a cast to it and back may lose bits, and stays.

use std::cmp::Ordering;

use super::terms::{apply, flags, function, operand_of};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::Function::{self, *};
use crate::ir::{FloatFormat, Type, TypeKind};

pub const RULES: &[Rule] = &[
    Rule {
        name: "cast-of-extension",
        kind: RuleKind::Equality,
        roots: &[
            "arith.extui",
            "arith.extsi",
            "arith.index_cast",
            "arith.index_castui",
            "arith.sitofp",
            "arith.uitofp",
        ],
        summary: "an extension keeps the value that the next cast reads",
        apply: |term| {
            let direct = match (function(term)?, function(term.arg(0))?) {
                (outer @ (ExtSI | IndexCast | SIToFP), ExtSI) => outer,
                (ExtUI | ExtSI, ExtUI) => ExtUI,
                (IndexCastUI | IndexCast, ExtUI) => IndexCastUI,
                (UIToFP | SIToFP, ExtUI) => UIToFP,
                _ => return None,
            };
            Some(apply(direct, [term.arg(0).arg(0)], term.ty()))
        },
    },
    Rule {
        name: "truncation-chain",
        kind: RuleKind::Refinement,
        roots: &["arith.trunci"],
        summary: "only the low bits of the first operand are kept",
        apply: |term| {
            let first = function(term.arg(0)).filter(|first| matches!(first, ExtUI | ExtSI | TruncI))?;
            let x = term.arg(0).arg(0);
            Some(match x.ty().constant_width().cmp(&term.ty().constant_width()) {
                Ordering::Less => apply(first, [x], term.ty()),
                Ordering::Equal => x.into(),
                Ordering::Greater => apply(TruncI, [x], term.ty()),
            })
        },
    },
    Rule {
        name: "float-extension-chain",
        kind: RuleKind::Refinement,
        roots: &["arith.extf", "arith.truncf"],
        summary: "a float extension is exact, so the next cast may start from its operand",
        apply: float_extension_chain,
    },
    Rule {
        name: "bitwise-of-extensions",
        kind: RuleKind::Equality,
        roots: &["arith.andi", "arith.ori", "arith.xori"],
        summary: "a bitwise op on two extended values extends that op on the narrow ones",
        apply: |term| {
            let (extension, x, y) = extended_operands(term)?;
            Some(apply(extension, [Expr::op(term.op().clone(), [x, y], x.ty())], term.ty()))
        },
    },
    Rule {
        name: "scalar-bitcast-chain",
        kind: RuleKind::Equality,
        roots: &["arith.bitcast"],
        summary: "the bits of each lane stay as they were",
        apply: |term| {
            let source = term.arg(0);
            if source.ty() == term.ty() {
                return Some(source.into());
            }
            Some(apply(Bitcast, [operand_of(Bitcast, source)?], term.ty()))
        },
    },
];

/// The extension that makes both operands of `term` from one type, and what it extends.
pub fn extended_operands(term: Term<'_>) -> Option<(Function, Term<'_>, Term<'_>)> {
    let extension = function(term.arg(0)).filter(|function| matches!(function, ExtUI | ExtSI))?;
    let (x, y) = (term.arg(0).arg(0), operand_of(extension, term.arg(1))?);
    (x.ty() == y.ty()).then_some((extension, x, y))
}

fn float_extension_chain(term: Term) -> Option<Expr> {
    let x = operand_of(ExtF, term.arg(0))?;
    let format =
        |ty: Type| if let TypeKind::Float(format) = *ty.element().kind() { Some(format) } else { None };
    let (from, wide, to) = (format(x.ty())?, format(term.arg(0).ty())?, format(term.ty())?);
    // A wider format need not hold every value of a narrower one, but these do.
    if !matches!(wide, FloatFormat::F32 | FloatFormat::F64 | FloatFormat::F80 | FloatFormat::F128) {
        return None;
    }
    match from.width().cmp(&to.width()) {
        Ordering::Equal => (from == to).then(|| x.into()),
        Ordering::Greater => Some(Expr::op(term.op().clone(), [x], term.ty())),
        Ordering::Less => {
            let is_exact = to.width() >= 32 || from.folds() && to.folds();
            (is_exact && flags(term).rounding.is_none()).then(|| apply(ExtF, [x], term.ty()))
        }
    }
}
