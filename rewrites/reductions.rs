//! `vector.reduction`, `vector.multi_reduction`, `vector.contract` and `vector.outerproduct`.
//!
//! Only integers are regrouped: a sum of floats depends on its order.

use super::terms::{apply, either_order, is_zero, unmasked};
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::fold;
use crate::ir::{Combiner, Constant, Flags, Function, Lanewise, Op, Position, Type, TypeKind};

/// A splat of more lanes is not summed.
const MAX_SPLAT_LANES: u64 = 1 << 12;

pub const RULES: &[Rule] = &[
    Rule {
        name: "reduction-over-nothing",
        kind: RuleKind::Refinement,
        roots: &["vector.multi_reduction", "vector.mask"],
        summary: "no dimension is reduced",
        apply: |term| {
            let (op, own) = unmasked(term)?;
            matches!(op, Op::MultiReduction(_, axes) if axes.is_empty()).then(|| term.arg(own).into())
        },
    },
    Rule {
        name: "constant-reduction",
        kind: RuleKind::Equality,
        roots: &["vector.reduction", "vector.multi_reduction"],
        summary: "all the integers that are combined are constants",
        apply: constant_reduction,
    },
    Rule {
        name: "reduction-of-one-lane",
        kind: RuleKind::Refinement,
        roots: &["vector.reduction", "vector.multi_reduction", "vector.mask"],
        summary: "each result combines one lane with its accumulator",
        apply: reduction_of_one_lane,
    },
    Rule {
        name: "reduction-of-splat",
        kind: RuleKind::Equality,
        roots: &["vector.reduction"],
        summary: "the least, the greatest, or the common bits of equal integers are that integer",
        apply: |term| {
            use Combiner::*;
            let absorbs =
                matches!(term.op(), Op::Reduction { kind: And | Or | MinSI | MinUI | MaxSI | MaxUI, .. });
            term.arg(0).splat_lane().filter(|_| absorbs)?;
            Reduction::of(term)?.accumulate(first_lane(term.arg(0)))
        },
    },
    Rule {
        name: "sum-of-zero-products",
        kind: RuleKind::Refinement,
        roots: &["vector.contract", "vector.outerproduct"],
        summary: "a factor of every integer product is 0",
        apply: |term| {
            let vanishes = is_integer_sum(term) && (is_zero(term.arg(0)) || is_zero(term.arg(1)));
            term.args().nth(2).filter(|_| vanishes).map(Expr::from)
        },
    },
    Rule {
        name: "add-into-accumulator",
        kind: RuleKind::Refinement,
        roots: &["arith.addi"],
        summary: "an integer sum that starts from 0 may start from what is added to it",
        apply: |term| either_order(term, add_into_accumulator),
    },
];

/// A `vector.reduction` or `vector.multi_reduction`, masked or not.
struct Reduction<'g> {
    function: Option<Function>,
    fastmath: u8,
    source: Term<'g>,
    accumulator: Option<Term<'g>>,
    mask: Option<Term<'g>>,
    /// Whether each dimension that it reduces has one lane.
    is_trivial: bool,
    ty: Type,
}

impl<'g> Reduction<'g> {
    fn of(term: Term<'g>) -> Option<Self> {
        let (op, own) = unmasked(term)?;
        let (source, ty) = (term.arg(own), term.ty());
        let dims = source.ty().dims();
        let (kind, fastmath, is_trivial) = match op {
            &Op::Reduction { kind, fastmath } => (kind, fastmath, dims.iter().all(|dim| dim.is_unit())),
            Op::MultiReduction(kind, axes) if !axes.is_empty() => {
                (*kind, 0, axes.iter().all(|&axis| dims[axis as usize].is_unit()))
            }
            _ => return None,
        };
        let (accumulator, mask) = (term.args().nth(own + 1), (own > 0).then(|| term.arg(0)));
        Some(Reduction { function: kind.function(ty), fastmath, source, accumulator, mask, is_trivial, ty })
    }

    /// The result, given what the lanes of the source combine to.
    fn accumulate(&self, lanes: Expr) -> Option<Expr> {
        let Some(accumulator) = self.accumulator else { return Some(lanes) };
        let fastmath = if is_integer(self.ty) { 0 } else { self.fastmath };
        let op = Lanewise { function: self.function?, flags: Flags { fastmath, ..Flags::default() } };
        Some(Expr::op(Op::Lanewise(op), [accumulator.into(), lanes], self.ty))
    }

    /// The result where the mask is clear. Nothing says which zero an empty sum of floats is.
    fn when_inactive(&self) -> Option<Expr> {
        let layout = self.source.data_layout();
        let neutral = || fold::neutral(self.function.filter(|_| is_integer(self.ty))?, self.ty, layout);
        self.accumulator.map(Expr::from).or_else(|| Some(Expr::splat(neutral()?, self.ty)))
    }
}

/// What a masked reduction gives if no lane is active.
pub fn empty_reduction(term: Term) -> Option<Expr> {
    Reduction::of(term)?.when_inactive()
}

fn is_integer(ty: Type) -> bool {
    matches!(ty.element().kind(), TypeKind::Int(..) | TypeKind::Index)
}

fn first_lane(vector: Term) -> Expr {
    let origin = Position::at(&vec![0; vector.ty().rank()]);
    Expr::op(Op::Extract(origin), [vector], vector.ty().element())
}

fn constant_reduction(term: Term) -> Option<Expr> {
    let ty = Some(term.ty()).filter(|&ty| is_integer(ty) && !ty.is_vector())?;
    let reduction = Reduction::of(term)?;
    let (source, op) = (reduction.source, Lanewise::from(reduction.function?));
    let lanes = source.constant().filter(|_| !source.ty().is_scalable())?;
    let count = source.ty().min_lanes()?;
    if matches!(lanes, Constant::Splat(_)) && count > MAX_SPLAT_LANES {
        return None;
    }
    let combine = |total, at| {
        fold::portable_lane(op, &[&total, lanes.lane(at)?], ty, ty, term.data_layout())?.bits().cloned()
    };
    let total = (1..count as usize).try_fold(lanes.lane(0)?.clone(), combine)?;
    reduction.accumulate(Expr::splat(total, ty))
}

fn reduction_of_one_lane(term: Term) -> Option<Expr> {
    let reduction = Reduction::of(term).filter(|reduction| reduction.is_trivial)?;
    let ty = term.ty();
    let squeezed = |vector: Term| match ty.is_vector() {
        true => Expr::op(Op::ShapeCast, [vector], vector.ty().with_dims(ty.dims())),
        false => first_lane(vector),
    };
    let active = reduction.accumulate(squeezed(reduction.source))?;
    let Some(mask) = reduction.mask else { return Some(active) };
    Some(apply(Function::Select, [squeezed(mask), active, reduction.when_inactive()?], ty))
}

/// Whether it adds integers to its last operand.
fn is_integer_sum(term: Term) -> bool {
    let (kind, operands) = match term.op() {
        Op::Contract(contraction) => (contraction.kind, 3),
        &Op::OuterProduct(kind) => (kind, 3),
        Op::MultiReduction(kind, axes) if !axes.is_empty() => (*kind, 2),
        &Op::Reduction { kind, .. } => (kind, 2),
        _ => return false,
    };
    kind == Combiner::Add
        && term.args().len() == operands
        && is_integer(term.ty())
        && is_integer(term.arg(0).ty())
}

fn add_into_accumulator(sum: Term, addend: Term) -> Option<Expr> {
    if !is_integer_sum(sum) || !is_zero(sum.args().next_back()?) {
        return None;
    }
    let mut operands: Vec<Expr> = sum.args().map(Expr::from).collect();
    *operands.last_mut()? = addend.into();
    Some(Expr::op(sum.op().clone(), operands, sum.ty()))
}
