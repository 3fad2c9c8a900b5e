//! `index` under a layout that declares another width than 64.

use num_bigint::BigInt;
use smallvec::SmallVec;

use super::int::Number;
use super::{Lane, lane};
use crate::ir::{Bits, DataLayout, Function, Lanewise, Type, TypeKind};
use crate::limits;

/// Folds one lane of a valid op, if the result is the same for 64 bits of `index` and for those of `layout`.
pub fn portable_lane(
    op: Lanewise,
    operands: &[&Bits],
    source: Type,
    result: Type,
    layout: DataLayout,
) -> Option<Lane> {
    let folded = lane(op, operands, source, result)?;
    if !has_other_width(source, layout) && !has_other_width(result, layout) || op.function == Function::Select
    {
        return Some(folded);
    }
    let width = Some(layout.index_bits).filter(|&width| width <= limits::DECODED_WIDTH)?;
    let declared = |ty: Type| if has_other_width(ty, layout) { Type::int(width) } else { ty };
    // A constant is cut to the width of `index`, or extended by its sign.
    let lowered = |bits: &Bits, ty: Type| match has_other_width(ty, layout) {
        true => BigInt::signed(bits, 64).into_bits(width),
        false => bits.clone(),
    };
    let operands: SmallVec<[Bits; 3]> = operands.iter().map(|bits| lowered(bits, source)).collect();
    let operands: SmallVec<[&Bits; 3]> = operands.iter().collect();
    let other = lane(op, &operands, declared(source), declared(result))?;
    (other.bits() == folded.bits().map(|bits| lowered(bits, result)).as_ref()).then_some(folded)
}

/// Whether the lanes of `ty` are `index`, and `layout` gives that another width than our constants have.
pub fn has_other_width(ty: Type, layout: DataLayout) -> bool {
    layout.index_bits != DataLayout::DEFAULT.index_bits && *ty.element().kind() == TypeKind::Index
}
