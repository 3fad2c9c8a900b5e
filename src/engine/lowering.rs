//! What MLIR's `--convert-vector-to-llvm` can lower, and the shapes in which arithmetic lowers well.

use crate::ir::{FloatFormat, Op, Position, Signedness, Type, TypeKind};

/// Whether `op` lowers wherever its types do. Many that verify do not.
pub fn lowers(op: &Op, operands: &[Type], result: Type) -> bool {
    let Some(&source) = operands.first().filter(|_| op.is_move()) else { return true };
    if !operands.iter().chain([&result]).all(|&ty| is_array_of_vectors(ty)) {
        // Such code is on its way to another back end, such as Arm SME.
        return true;
    }
    // Some lowerings start from a vector of zeros.
    let has_zero = !matches!(result.element().kind(), TypeKind::Other(_));
    let is_addressable = |at: &Position, vector: Type, part: Type| {
        let outer = &at.raw()[..at.raw().len().min(vector.rank().saturating_sub(1))];
        !outer.contains(&Position::DYNAMIC) && (at.raw().len() < vector.rank() || !part.is_vector())
    };
    match op {
        Op::Extract(at) => is_addressable(at, source, result),
        Op::Insert(at) => is_addressable(at, result, source),
        Op::Shuffle(mask) => result.rank() == 1 || !mask.contains(&Position::POISON),
        Op::Transpose(_) => !result.is_scalable(),
        Op::Deinterleave if !result.is_scalable() && !is_llvm_type(result.element()) => false,
        Op::Interleave | Op::Deinterleave | Op::ExtractSlice(_) => result.rank() == 1 || has_zero,
        Op::ShapeCast => !result.is_scalable() || has_zero,
        _ => true,
    }
}

/// LLVM has no arrays of a scalable length.
pub fn is_array_of_vectors(ty: Type) -> bool {
    !ty.dims().iter().rev().skip(1).any(|dim| dim.scalable)
}

/// Whether LLVM has this element type as it is, so that no conversion changes it.
fn is_llvm_type(element: Type) -> bool {
    use FloatFormat::*;
    matches!(
        element.kind(),
        TypeKind::Int(_, Signedness::Signless)
            | TypeKind::Float(F16 | BF16 | F32 | F64 | F80 | F128)
            | TypeKind::Other(_)
    )
}

/// Whether arithmetic that had the shape of `old` may take that of `new`, on lanes of this many `bits`. An
/// n-D op lowers to one for each row, so more rows, or rows beyond a register, would undo the user's tiling.
pub fn may_reshape(old: Type, new: Type, bits: u32, register_bits: u64) -> bool {
    let rows =
        |ty: Type| ty.dims().iter().rev().skip(1).fold(1u64, |rows, dim| rows.saturating_mul(dim.size));
    let width = |ty: Type| ty.dims().last().map_or(1, |dim| dim.size);
    let fits = width(new) <= width(old) || width(new).saturating_mul(bits.into()) <= register_bits;
    rows(new) <= rows(old) && (fits || !old.is_vector())
}

/// Whether a value of this type takes more than so many `bits` of registers.
pub fn exceeds(ty: Type, bits: u64) -> bool {
    ty.min_lanes().is_none_or(|lanes| lanes > bits / ty.constant_width().map_or(64, u64::from).max(8))
}

/// Whether `op` takes the rows of a matrix apart, which by default lowers lane by lane or piece by piece.
pub fn breaks_rows(op: &Op, operands: &[Type], result: Type) -> bool {
    let is_column = |ty: Type| matches!(ty.dims(), [_, .., last] if last.is_unit());
    match op {
        Op::Transpose(order) => order.last() != Some(&(order.len() as i64 - 1)),
        Op::ExtractSlice(_) => is_column(result) && !is_column(operands[0]),
        Op::ShapeCast => operands[0].rank() > 1 && operands[0].dims().last() != result.dims().last(),
        _ => false,
    }
}
