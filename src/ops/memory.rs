//! Loads, stores, gathers and scatters, and the casts of their bases.

use super::mask::require_mask;
use super::{
    Meaning, TypeError, Verdict, defined_if, require, require_dimensions, require_index, require_vector,
    same_sizes,
};
use crate::ir::{Access, Memory, MemoryKind, Type, TypeKind};

/// `vector.load` and `vector.store`.
pub fn check_plain(access: Access, base: Type, indices: &[Type], vector: Type) -> Verdict {
    check_alignment(access)?;
    let memory = require_memref(base, indices)?;
    require_vector("value", vector)?;
    let one_lane = vector.min_lanes() == Some(1) && !vector.is_scalable();
    require!(one_lane || memory.unit_stride, "the last dimension of {base} must have a stride of 1");
    require!(vector.rank() <= memory.shape.len(), "{vector} has a higher rank than {base}");
    require!(
        memory.element == vector || memory.element == vector.element(),
        "{vector} does not fit the elements of {base}"
    );
    Ok(Meaning::Defined)
}

/// `memref.load`.
pub fn check_element(base: Type, indices: &[Type], result: Type) -> Verdict {
    require!(require_memref(base, indices)?.element == result, "{result} is not the element of {base}");
    Ok(Meaning::Defined)
}

/// The 1-D memref of all elements of `ty`, if they are known to have no gaps, and only its first size may be dynamic.
pub fn flattened(ty: Type) -> Option<Type> {
    let memory =
        ty.memory().filter(|memory| memory.kind == MemoryKind::Memref && memory.layout().is_none())?;
    let (first, inner) = memory.shape.split_first()?;
    let times = |count: u64, size: u64| count.checked_mul(size).filter(|&count| i32::try_from(count).is_ok());
    let row = inner.iter().try_fold(1, |count, &size| times(count, size?))?;
    let size = if let Some(rows) = *first { Some(times(rows, row)?) } else { None };
    Some(Type::new(TypeKind::Memory(Box::new(Memory { shape: vec![size], ..memory.clone() }))))
}

pub fn check_flatten(base: Type, size: &[Type], result: Type) -> Verdict {
    require!(flattened(base) == Some(result), "{result} is not a flat view of {base}");
    let is_dynamic = result.memory().is_some_and(|memory| memory.shape == [None]);
    require!(
        size.len() == usize::from(is_dynamic),
        "{result} needs an operand for a dynamic size, and no other"
    );
    require_index("size", size)?;
    Ok(Meaning::Defined)
}

/// `vector.maskedload` and `vector.maskedstore`.
pub fn check_masked(access: Access, base: Type, indices: &[Type], mask: Type, vector: Type) -> Verdict {
    check_lanes(access, require_memref(base, indices)?, mask, vector)?;
    check_same_shape(mask, vector)
}

/// `vector.expandload` and `vector.compressstore`.
pub fn check_packed(access: Access, base: Type, indices: &[Type], mask: Type, vector: Type) -> Verdict {
    check_lanes(access, require_memref(base, indices)?, mask, vector)?;
    require!(!mask.is_scalable(), "the mask must not be scalable, but is {mask}");
    require!(
        mask.dims()[0].size == vector.dims()[0].size,
        "{mask} and {vector} must have the same first dimension"
    );
    defined_if(mask.dims() == vector.dims())
}

/// `vector.gather` and `vector.scatter`.
pub fn check_indexed(access: Access, base: Type, indices: &[Type], lanes: [Type; 3]) -> Verdict {
    let [offsets, mask, vector] = lanes;
    check_lanes(access, require_base(base, indices)?, mask, vector)?;
    require!(
        offsets.is_vector() && matches!(offsets.element().kind(), TypeKind::Int(..) | TypeKind::Index),
        "the offsets must be a vector of integers or index, not {offsets}"
    );
    let meanings = [check_same_shape(offsets, vector)?, check_same_shape(mask, vector)?];
    defined_if(meanings == [Meaning::Defined; 2])
}

/// A masked read yields the type of its pass-through value.
pub fn require_passthru(passthru: Type, result: Type) -> Result<(), TypeError> {
    require!(passthru == result, "the result must be {passthru} like the pass-through value, not {result}");
    Ok(())
}

/// A write to a tensor yields the new tensor. MLIR takes any ranked tensor, or none.
pub fn check_written(meaning: Meaning, base: Type, results: &[Type]) -> Verdict {
    let is_tensor = |ty: Type| ty.memory().is_some_and(|memory| memory.kind == MemoryKind::Tensor);
    require!(
        results.len() <= 1 && results.iter().copied().all(is_tensor),
        "the only possible result is a ranked tensor"
    );
    defined_if(
        meaning == Meaning::Defined && if is_tensor(base) { results == [base] } else { results.is_empty() },
    )
}

pub fn check_cast(kind: MemoryKind, source: Type, result: Type) -> Verdict {
    let compatible = source.memory().zip(result.memory()).is_some_and(|(from, to)| {
        let agree = |(a, b): (&Option<u64>, &Option<u64>)| a.zip(*b).is_none_or(|(a, b)| a == b);
        (from.kind, to.kind, from.element, from.shape.len()) == (kind, kind, to.element, to.shape.len())
            && from.shape.iter().zip(&to.shape).all(agree)
    });
    require!(compatible, "{source} cannot be cast to {result}");
    Ok(Meaning::Defined)
}

/// The memref or tensor that `indices` point into.
pub fn require_base(base: Type, indices: &[Type]) -> Result<&'static Memory, TypeError> {
    let not_memory = || TypeError::new(format!("the base must be a ranked memref or tensor, not {base}"));
    let memory = base.memory().ok_or_else(not_memory)?;
    require!(
        indices.len() == memory.shape.len(),
        "{base} needs {} indices, not {}",
        memory.shape.len(),
        indices.len()
    );
    require_index("index", indices)?;
    Ok(memory)
}

fn require_memref(base: Type, indices: &[Type]) -> Result<&'static Memory, TypeError> {
    let memory = require_base(base, indices)?;
    require!(memory.kind == MemoryKind::Memref, "the base must be a memref, not {base}");
    Ok(memory)
}

fn check_alignment(access: Access) -> Result<(), TypeError> {
    let alignment = access.alignment.unwrap_or(1);
    require!(
        alignment.is_power_of_two() && i64::try_from(alignment).is_ok(),
        "the alignment must be a positive power of two, not {}",
        alignment as i64
    );
    Ok(())
}

fn check_lanes(access: Access, memory: &Memory, mask: Type, vector: Type) -> Result<(), TypeError> {
    check_alignment(access)?;
    require!(!access.nontemporal, "only vector.load and vector.store can be nontemporal");
    require_mask(mask)?;
    require_dimensions("value", vector)?;
    require!(memory.element == vector.element(), "{vector} must hold the base's {}", memory.element);
    Ok(())
}

fn check_same_shape(one: Type, other: Type) -> Verdict {
    require!(same_sizes(one.dims(), other.dims()), "{one} and {other} must have the same shape");
    defined_if(one.dims() == other.dims())
}
