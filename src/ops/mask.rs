//! `vector.create_mask`, `vector.constant_mask` and `vector.mask`.

use super::{
    Dims, Meaning, TypeError, Verdict, defined_if, is_bool, reduce, require, require_index, transfer,
    wrong_arity,
};
use crate::ir::{Masked, Op, Type};

pub fn check_create(bounds: &[Type], result: Type) -> Verdict {
    check_bound_count(bounds.len(), result)?;
    require_index("bound", bounds)?;
    Ok(Meaning::Defined)
}

pub fn check_constant(sizes: &[i64], result: Type) -> Verdict {
    check_bound_count(sizes.len(), result)?;
    for (axis, &size) in sizes.iter().enumerate() {
        let (most, scalable) = result.dims().get(axis).map_or((1, false), |dim| (dim.size, dim.scalable));
        require!(
            u64::try_from(size).is_ok_and(|size| size <= most),
            "size {size} is out of range for {result}: it must be 0 to {most}"
        );
        require!(
            !scalable || size == 0 || size as u64 == most,
            "a scalable dimension is all set or all clear, so size {size} must be 0 or {most}"
        );
    }
    require!(!sizes.contains(&0) || sizes.iter().all(|&size| size == 0), "if one size is 0, all must be");
    Ok(Meaning::Defined)
}

fn check_bound_count(count: usize, result: Type) -> Result<(), TypeError> {
    require!(
        result.is_vector() && is_bool(result.element()),
        "the result must be a vector of i1, not {result}"
    );
    require!(count == result.rank().max(1), "{result} needs {} bounds, not {count}", result.rank().max(1));
    Ok(())
}

pub fn check_masked(masked: &Masked, operands: &[Type], results: &[Type]) -> Verdict {
    let Some((&[mask, ref passthru @ ..], inner)) =
        operands.split_at_checked(1 + usize::from(masked.passthru))
    else {
        return Err(wrong_arity(operands.len(), results.len()));
    };
    require_mask(mask)?;
    let Some(op) = &masked.op else {
        require!(results.len() <= 1 && inner == results, "the results must be the values that it yields");
        return defined_if(passthru.is_empty() || passthru == results);
    };
    let meaning = super::check(op, inner, results)?;
    let lanes = masked_lanes(op, inner, results);
    require!(lanes.is_some(), "{} cannot be masked", op.name());
    let lanes = lanes.unwrap_or_default();
    require!(mask.dims() == &lanes[..], "the mask must be {}, not {mask}", mask.with_dims(&lanes));
    if let [passthru] = passthru {
        require!(matches!(op, Op::TransferRead(_)), "{} takes no pass-through value", op.name());
        require!(
            results == [*passthru],
            "the pass-through value must have the result's type, not {passthru}"
        );
    }
    Ok(meaning)
}

/// The shape of the mask that `vector.mask` needs for a valid op, if it can be masked.
fn masked_lanes(op: &Op, operands: &[Type], results: &[Type]) -> Option<Dims> {
    Some(match op {
        Op::Reduction { .. } | Op::MultiReduction(..) => operands[0].dims().into(),
        Op::OuterProduct(_) => results[0].dims().into(),
        Op::Gather(_) => operands[operands.len() - 3].dims().into(),
        Op::Contract(contraction) => reduce::iteration_space(contraction, operands[0], operands[1])?,
        Op::TransferRead(transfer) => transfer::mask_dims(transfer, results[0]),
        Op::TransferWrite(transfer) => transfer::mask_dims(transfer, operands[0]),
        _ => return None,
    })
}

pub fn require_mask(mask: Type) -> Result<(), TypeError> {
    require!(
        mask.rank() > 0 && is_bool(mask.element()),
        "the mask must be a vector of i1 with at least one dimension, not {mask}"
    );
    Ok(())
}
