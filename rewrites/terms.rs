//! Small matchers and builders that the rules share.

use crate::engine::{Expr, Term};
use crate::fold;
use crate::ir::{Bits, Constant, Flags, Function, Lanewise, MemoryKind, Op, Type};
use crate::ops::{self, Meaning};

/// The function of an elementwise op.
pub fn function(term: Term) -> Option<Function> {
    if let Op::Lanewise(op) = term.op() { Some(op.function) } else { None }
}

/// The flags of an elementwise op; none for any other.
pub fn flags(term: Term) -> Flags {
    if let Op::Lanewise(op) = term.op() { op.flags } else { Flags::default() }
}

/// The operand of `term`, if it applies `wanted`.
pub fn operand_of(wanted: Function, term: Term<'_>) -> Option<Term<'_>> {
    (function(term)? == wanted).then(|| term.arg(0))
}

/// The two operands of `term`, if it applies `wanted`.
pub fn operands_of(wanted: Function, term: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    (function(term)? == wanted).then(|| (term.arg(0), term.arg(1)))
}

/// The first match on the operands of a binary op: as they stand, and then swapped if it commutes.
pub fn either_order<'g, T>(term: Term<'g>, matches: impl Fn(Term<'g>, Term<'g>) -> Option<T>) -> Option<T> {
    let (left, right) = (term.arg(0), term.arg(1));
    matches(left, right).or_else(|| function(term)?.commutes().then(|| matches(right, left))?)
}

/// The other operand, if `term` applies `wanted` with `known` on the right, or on either side if it commutes.
pub fn beside<'g>(wanted: Function, term: Term<'g>, known: impl Fn(Term<'g>) -> bool) -> Option<Term<'g>> {
    operands_of(wanted, term)?;
    either_order(term, |other, operand| known(operand).then_some(other))
}

/// The `x` of `x ^ -1`.
pub fn complemented(term: Term<'_>) -> Option<Term<'_>> {
    beside(Function::XorI, term, is_all_ones)
}

pub fn is_zero(term: Term) -> bool {
    term.splat_bits() == Some(&Bits::ZERO)
}

pub fn is_all_ones(term: Term) -> bool {
    term.splat_bits().is_some_and(|bits| Some(bits) == fold::all_ones(term.ty()).as_ref())
}

/// What every lane of a condition or mask is, if that is known.
pub fn truth(term: Term) -> Option<bool> {
    term.splat_bits().map(|bits| *bits == Bits::ONE)
}

/// Whether the lanes are the signed integers 0, 1, 2 and so on, in one dimension.
pub fn counts_up(term: Term) -> bool {
    let listed = || {
        let (Constant::Dense(lanes), width) = (term.constant()?, term.ty().constant_width()?) else {
            return None;
        };
        Some(lanes.iter().zip(0..).all(|(bits, at)| bits.to_signed(width) == Some(at)))
    };
    let is_single = || is_zero(term) && term.ty().dims()[0].is_unit();
    term.ty().rank() == 1 && (*term.op() == Op::Step || is_single() || listed() == Some(true))
}

/// Whether `value` survives as an `index` near `term`. Some lowerings cut indices to 32 bits unasked.
pub fn is_small_index(value: i64, term: Term) -> bool {
    i32::try_from(value).is_ok() && term.data_layout().holds_index(value)
}

/// `function` without flags.
pub fn apply<E: Into<Expr>>(function: Function, operands: impl IntoIterator<Item = E>, ty: Type) -> Expr {
    Expr::op(Op::Lanewise(function.into()), operands, ty)
}

/// A comparison of type `ty`, by `arith.cmpi` or `arith.cmpf`.
pub fn compare(function: Function, predicate: u8, operands: [Expr; 2], ty: Type) -> Expr {
    Expr::op(
        Op::Lanewise(Lanewise { function, flags: Flags { predicate, ..Flags::default() } }),
        operands,
        ty,
    )
}

pub fn zero(ty: Type) -> Expr {
    Expr::splat(Bits::ZERO, ty)
}

pub fn boolean(value: bool, ty: Type) -> Expr {
    Expr::splat(value.into(), ty)
}

pub fn index(value: i64) -> Expr {
    Expr::splat(Bits::from(value as u64), Type::index())
}

/// `op` over `operands` in the place of `term`, if its type rule allows that.
pub fn replace_if_valid(term: Term, op: Op, operands: &[Term]) -> Option<Expr> {
    let types: Vec<Type> = operands.iter().map(|operand| operand.ty()).collect();
    let result = term.has_result().then(|| term.ty());
    let is_valid = ops::check(&op, &types, result.as_slice()) == Ok(Meaning::Defined);
    is_valid.then(|| Expr::op(op, operands.iter().copied(), term.ty()))
}

/// Whether `op` finds the same bits whether it is lowered to one vector access or lane by lane.
///
/// For `i1`, `i4` or `i24` it matters which op is used, and whether it has a mask.
pub fn has_one_memory_image(op: Term) -> bool {
    let Some(base) = op.args().find_map(|arg| arg.ty().memory()) else { return true };
    base.kind == MemoryKind::Tensor || base.element.is_vector() || base.packs_like_a_vector(op.data_layout())
}

/// The op inside a `vector.mask` and the number of operands before its own; any other op as it is.
pub fn unmasked(term: Term<'_>) -> Option<(&Op, usize)> {
    match term.op() {
        Op::Masked(masked) => Some((masked.op.as_ref()?, 1 + usize::from(masked.passthru))),
        op => Some((op, 0)),
    }
}
