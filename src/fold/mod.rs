//! The constant folder: what the elementwise ops and `vector.bitcast` make of known bits.
//!
//! It declines wherever the result is not one known pattern or poison: on a division by zero, and on the
//! `math` functions that libraries round in their own ways.

mod bitcast;
mod float;
mod index;
mod int;
mod relation;
mod special;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use crate::ir::{Bits, Constant, DataLayout, Function, Lanewise, Type, TypeKind};

pub use bitcast::bitcast;
pub use float::is_quiet_nan;
pub use index::portable_lane;
pub use relation::{Relation, float_predicate_holds, inverse_float_predicate};
pub use special::{absorbing, all_ones, neutral, signed_range_ends};

/// What an op makes of constants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folded {
    Constant(Constant),
    Poison,
    /// Some lanes are poison, which a constant cannot say. They hold a copy of another lane.
    PartlyPoison(Constant),
}

/// Folds a valid op whose first operand has type `source`. Fast-math flags are ignored.
pub fn lanewise(
    op: Lanewise,
    operands: &[Constant],
    source: Type,
    result: Type,
    layout: DataLayout,
) -> Option<Folded> {
    let length = |operand: &Constant| if let Constant::Dense(lanes) = operand { lanes.len() } else { 1 };
    let lane_at = |at| {
        let bits: Option<SmallVec<[&Bits; 3]>> = operands.iter().map(|operand| operand.lane(at)).collect();
        portable_lane(op, &bits?, source, result, layout)
    };
    let lanes: SmallVec<[Lane; 4]> =
        (0..operands.iter().map(length).max()?).map(lane_at).collect::<Option<_>>()?;
    let Some(filler) = lanes.iter().find_map(Lane::bits) else { return Some(Folded::Poison) };
    let constant =
        Constant::from_lanes(lanes.iter().map(|lane| lane.bits().unwrap_or(filler).clone()).collect());
    Some(if lanes.contains(&Lane::Poison) {
        Folded::PartlyPoison(constant)
    } else {
        Folded::Constant(constant)
    })
}

/// One lane of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lane {
    Bits(Bits),
    Poison,
}

impl Lane {
    pub fn bits(&self) -> Option<&Bits> {
        if let Lane::Bits(bits) = self { Some(bits) } else { None }
    }
}

/// Folds one lane of a valid op, with 64 bits for `index`.
pub fn lane(op: Lanewise, operands: &[&Bits], source: Type, result: Type) -> Option<Lane> {
    let (from, to) = (width(source)?, width(result)?);
    let bits = match (op.function, source.element().kind(), result.element().kind()) {
        (Function::Select, ..) => operands[if *operands[0] == Bits::ONE { 1 } else { 2 }].clone(),
        (Function::Bitcast, ..) => Some(operands[0]).filter(|bits| float::survives(bits, result))?.clone(),
        (_, &TypeKind::Float(format), _) => float::compute(op, operands, format, result)?,
        (_, _, &TypeKind::Float(format)) => float::from_int(op.function, operands[0], from, format)?,
        _ => return int::compute(op, operands, from, to),
    };
    Some(Lane::Bits(bits))
}

/// The bits in a lane of `ty`, if it has any and an `arith.constant` can spell them.
fn width(ty: Type) -> Option<u32> {
    ty.constant_width().filter(|&width| width > 0 && ty.can_be_constant())
}
