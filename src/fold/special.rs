//! The constants that an op ignores, and those that decide its result alone.

use num_bigint::{BigInt, BigUint};

use super::index::has_other_width;
use super::int::Number;
use super::{float, width};
use crate::ir::{Bits, DataLayout, Function, Type, TypeKind};

/// The `e` for which `function(x, e)` is `x`.
pub fn neutral(function: Function, ty: Type, layout: DataLayout) -> Option<Bits> {
    use Function::*;
    let float = |value| match *ty.element().kind() {
        TypeKind::Float(format) => float::exactly(value, format),
        _ => None,
    };
    width(ty)?;
    match function {
        AddI | SubI | OrI | XorI | ShlI | ShrUI | ShrSI | MaxUI | SubF => Some(Bits::ZERO),
        MulI | DivUI | DivSI | CeilDivUI | CeilDivSI | FloorDivSI => Some(Bits::ONE),
        AndI | MinUI => all_ones(ty),
        MaxSI => signed_range_ends(ty, layout).map(|[least, _]| least),
        MinSI => signed_range_ends(ty, layout).map(|[_, greatest]| greatest),
        AddF => float(-0.0),
        MulF | DivF => float(1.0),
        MinimumF => float(f64::INFINITY),
        MaximumF => float(f64::NEG_INFINITY),
        _ => None,
    }
}

/// The `z` for which `function(x, z)` is `z`.
pub fn absorbing(function: Function, ty: Type, layout: DataLayout) -> Option<Bits> {
    use Function::*;
    let opposite = match function {
        MulI => AddI,
        AndI => OrI,
        OrI => AndI,
        MinUI => MaxUI,
        MaxUI => MinUI,
        MinSI => MaxSI,
        MaxSI => MinSI,
        _ => return None,
    };
    neutral(opposite, ty, layout)
}

/// The integer -1.
pub fn all_ones(ty: Type) -> Option<Bits> {
    width(ty).map(low_ones)
}

/// The least and the greatest signed integer, if no lowering can choose others.
pub fn signed_range_ends(ty: Type, layout: DataLayout) -> Option<[Bits; 2]> {
    if has_other_width(ty, layout) {
        return None;
    }
    let top = width(ty)? - 1;
    let least = 1u64.checked_shl(top).map_or_else(|| (BigUint::from(1u8) << top).into(), Bits::from);
    Some([least, low_ones(top)])
}

fn low_ones(count: u32) -> Bits {
    if count <= 64 { (-1i128).into_bits(count) } else { BigInt::from(-1).into_bits(count) }
}
