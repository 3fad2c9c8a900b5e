//! Loads and stores with known masks or offsets, and casts of their bases.

use smallvec::SmallVec;

use super::terms::{counts_up, has_one_memory_image, replace_if_valid, truth, unmasked};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Access, Memory, MemoryKind, Op};

type Operands<'g> = SmallVec<[Term<'g>; 8]>;

pub const RULES: &[Rule] = &[
    Rule {
        name: "access-of-no-lane",
        kind: RuleKind::Refinement,
        roots: &[
            "vector.maskedload",
            "vector.maskedstore",
            "vector.expandload",
            "vector.compressstore",
            "vector.gather",
            "vector.scatter",
        ],
        summary: "the mask is clear in every lane, so memory is not touched",
        apply: |term| {
            if truth(mask(term)?)? {
                return None;
            }
            Some(match term.op() {
                _ if !term.has_result() => Expr::nothing(),
                Op::Scatter(_) => term.arg(0).into(),
                _ => term.args().next_back()?.into(),
            })
        },
    },
    Rule {
        name: "access-of-all-lanes",
        kind: RuleKind::Equality,
        roots: &["vector.maskedload", "vector.maskedstore", "vector.expandload", "vector.compressstore"],
        summary: "the mask is set in every lane",
        apply: access_of_all_lanes,
    },
    Rule {
        name: "contiguous-offsets",
        kind: RuleKind::Equality,
        roots: &["vector.gather", "vector.scatter"],
        summary: "the offsets count up from 0, so the lanes are neighbours in memory",
        apply: contiguous_offsets,
    },
    Rule {
        name: "identity-cast",
        kind: RuleKind::Equality,
        roots: &["memref.cast", "tensor.cast"],
        summary: "the operand has that type already",
        apply: |term| (term.arg(0).ty() == term.ty()).then(|| term.arg(0).into()),
    },
    Rule {
        name: "access-through-cast",
        kind: RuleKind::Refinement,
        roots: &[
            "vector.load",
            "vector.store",
            "vector.maskedload",
            "vector.maskedstore",
            "vector.expandload",
            "vector.compressstore",
            "vector.gather",
            "vector.scatter",
            "vector.transfer_read",
            "vector.transfer_write",
            "vector.mask",
        ],
        summary: "the cast only hides what is known of the base",
        apply: access_through_cast,
    },
];

fn mask(term: Term<'_>) -> Option<Term<'_>> {
    term.args().nth_back(1)
}

fn access_of_all_lanes(term: Term) -> Option<Expr> {
    let mask = mask(term).filter(|&mask| truth(mask) == Some(true) && has_one_memory_image(term))?;
    let mut operands: Operands = term.args().collect();
    let last = operands.pop()?;
    operands.pop();
    let op = match *term.op() {
        // These pack their rows together in memory, which a plain access does not.
        Op::ExpandLoad(_) | Op::CompressStore(_) if mask.ty().rank() > 1 => return None,
        Op::MaskedLoad(access) | Op::ExpandLoad(access) => Op::Load(access),
        Op::MaskedStore(access) | Op::CompressStore(access) => {
            operands.insert(0, last);
            Op::Store(access)
        }
        _ => return None,
    };
    replace_if_valid(term, op, &operands)
}

fn contiguous_offsets(term: Term) -> Option<Expr> {
    // A gather's alignment is that of each lane, and a load's that of the first.
    let op = match *term.op() {
        Op::Gather(access) if access == Access::default() => Op::MaskedLoad(access),
        Op::Scatter(access) if access == Access::default() => Op::MaskedStore(access),
        _ => return None,
    };
    let mut operands: Operands = term.args().collect();
    let offsets = operands.remove(operands.len() - 3);
    (term.arg(0).ty().memory()?.unit_stride && has_one_memory_image(term) && counts_up(offsets))
        .then(|| replace_if_valid(term, op, &operands))?
}

fn access_through_cast(term: Term) -> Option<Expr> {
    let (op, own) = unmasked(term)?;
    let at = own + usize::from(matches!(op, Op::Store(_) | Op::TransferWrite(_)));
    let cast = Some(term.arg(at)).filter(|base| matches!(base.op(), Op::Cast(_)))?;
    if !knows_as_much(cast.arg(0).ty().memory()?, cast.ty().memory()?) {
        return None;
    }
    let mut operands: Operands = term.args().collect();
    operands[at] = cast.arg(0);
    replace_if_valid(term, term.op().clone(), &operands)
}

/// Whether a cast from `inner` to `outer` adds no size, stride, offset or encoding.
fn knows_as_much(inner: &Memory, outer: &Memory) -> bool {
    if inner.shape.iter().zip(&outer.shape).any(|(inner, outer)| inner.is_none() && outer.is_some()) {
        return false;
    }
    if inner.attributes == outer.attributes {
        return true;
    }
    let Some((own, cast)) = inner.strides().zip(outer.strides()) else { return false };
    // Without a layout, even the rows of unknown length are known to have no gaps.
    let adds_contiguity = outer.layout().is_none() && cast.steps.contains(&None);
    inner.kind == MemoryKind::Memref && own.knows_as_much_as(&cast) && !adds_contiguity
}
