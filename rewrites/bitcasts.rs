//! `vector.bitcast`.

use crate::engine::{Expr, Rule, RuleKind};
use crate::fold;
use crate::ir::Op;

const BITCAST: &[&str] = &["vector.bitcast"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "identity-bitcast",
        kind: RuleKind::Equality,
        roots: BITCAST,
        summary: "the operand has that type already",
        apply: |term| (term.arg(0).ty() == term.ty()).then(|| term.arg(0).into()),
    },
    Rule {
        name: "constant-bitcast",
        kind: RuleKind::Equality,
        roots: BITCAST,
        summary: "the bits of a constant are known",
        apply: |term| {
            let source = term.arg(0);
            let bits = fold::bitcast(&source.constant()?, source.ty(), term.ty(), term.data_layout())?;
            Some(Expr::constant(bits, term.ty()))
        },
    },
    Rule {
        name: "bitcast-chain",
        // A wide lane in between spreads the poison of one narrow lane to its neighbours.
        kind: RuleKind::Refinement,
        roots: BITCAST,
        summary: "two bitcasts are one",
        apply: |term| {
            let inner = term.arg(0);
            let source = (*inner.op() == Op::Bitcast).then(|| inner.arg(0))?;
            Some(if source.ty() == term.ty() {
                source.into()
            } else {
                Expr::op(Op::Bitcast, [source], term.ty())
            })
        },
    },
];
