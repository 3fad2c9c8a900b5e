//! `vector.transfer_read` and `vector.transfer_write`.

use smallvec::{SmallVec, smallvec};

use super::mask::require_mask;
use super::memory::{check_written, require_base};
use super::{Dims, Verdict, defined_if, element_bits, require, require_vector, wrong_arity};
use crate::ir::{Dim, MemoryKind, Transfer, Type};

pub fn check_read(transfer: &Transfer, operands: &[Type], result: Type) -> Verdict {
    let Some((&[base, ref indices @ .., padding], mask)) = split_mask(transfer, operands) else {
        return Err(wrong_arity(operands.len(), 1));
    };
    let meaning = check(transfer, base, indices, mask, result)?;
    require!(
        base.memory().is_some_and(|memory| memory.element == padding),
        "the padding must be an element of {base}, not {padding}"
    );
    Ok(meaning)
}

pub fn check_write(transfer: &Transfer, operands: &[Type], results: &[Type]) -> Verdict {
    let Some((&[vector, base, ref indices @ ..], mask)) = split_mask(transfer, operands) else {
        return Err(wrong_arity(operands.len(), results.len()));
    };
    require!(!transfer.map.contains(&None), "a write cannot broadcast a dimension");
    let meaning = check_written(check(transfer, base, indices, mask, vector)?, base, results)?;
    require!(
        results.is_empty() == (base.memory().map(|memory| memory.kind) == Some(MemoryKind::Memref))
            && results.iter().all(|&result| result == base),
        "a write to a tensor yields that tensor's type, and one to a memref nothing"
    );
    Ok(meaning)
}

/// The shape of a mask for `vector`: its dimensions that are not broadcast, in the order of the base's.
pub fn mask_dims(transfer: &Transfer, vector: Type) -> Dims {
    let transferred = transfer.map.iter().zip(vector.dims());
    let mut dims: SmallVec<[(u32, Dim); 4]> =
        transferred.filter_map(|(axis, &dim)| Some(((*axis)?, dim))).collect();
    dims.sort_unstable();
    if dims.is_empty() { smallvec![Dim::fixed(1)] } else { dims.into_iter().map(|(_, dim)| dim).collect() }
}

fn split_mask<'a>(transfer: &Transfer, operands: &'a [Type]) -> Option<(&'a [Type], Option<Type>)> {
    if transfer.masked {
        operands.split_last().map(|(&mask, rest)| (rest, Some(mask)))
    } else {
        Some((operands, None))
    }
}

fn check(transfer: &Transfer, base: Type, indices: &[Type], mask: Option<Type>, vector: Type) -> Verdict {
    let element = require_base(base, indices)?.element;
    require_vector("value", vector)?;
    let row_bits = |ty: Type| {
        Some(u128::from(element_bits(ty)?) * u128::from(ty.dims().last().map_or(1, |dim| dim.size)))
    };
    require!(
        row_bits(vector).zip(row_bits(element)).is_none_or(|(row, unit)| row.is_multiple_of(unit)),
        "a row of {vector} must be a whole number of elements of {base}"
    );
    require!(element.rank() <= vector.rank(), "the elements of {base} have a higher rank than {vector}");
    let rank = vector.rank() - element.rank();
    require!(transfer.map.len() == rank, "the permutation map must have {rank} results for {vector}");
    require!(transfer.in_bounds.len() == rank, "in_bounds must have {rank} entries for {vector}");
    for (at, axis) in transfer.map.iter().enumerate() {
        require!(
            axis.is_none_or(|named| (named as usize) < indices.len() && !transfer.map[..at].contains(axis)),
            "the permutation map must name different dimensions of {base}"
        );
    }
    if let Some(mask) = mask {
        require!(!element.is_vector(), "a transfer cannot be masked if the elements of {base} are vectors");
        require_mask(mask)?;
        let dims = mask_dims(transfer, vector);
        require!(mask.dims() == &dims[..], "the mask must be {}, not {mask}", mask.with_dims(&dims));
    }
    defined_if(element.element() == vector.element() && element.dims() == &vector.dims()[rank..])
}
