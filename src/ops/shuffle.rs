//! `vector.shuffle`.

use super::{Dims, LaneMap, Meaning, Verdict, require, require_same_element, require_vector};
use crate::ir::{Dim, Position, Type};

pub fn check(mask: &[i64], left: Type, right: Type, result: Type) -> Verdict {
    for (role, ty) in [("first operand", left), ("second operand", right), ("result", result)] {
        require_vector(role, ty)?;
        require!(!ty.is_scalable(), "the {role} must not be scalable, but is {ty}");
        require_same_element(left, ty)?;
    }
    let row = |ty: Type| ty.dims().get(1..).unwrap_or_default();
    require!(left.rank() == right.rank(), "{left} and {right} must have the same rank");
    require!(row(left) == row(right), "{left} and {right} may differ only in their first dimension");
    require!(!mask.is_empty(), "the mask must not be empty");
    require!(
        result.dims().split_first() == Some((&Dim::fixed(mask.len() as u64), row(left))),
        "the result must have {} rows like those of {left}, but is {result}",
        mask.len()
    );
    let total = rows(left).saturating_add(rows(right));
    for &pick in mask {
        require!(
            pick == Position::POISON || u64::try_from(pick).is_ok_and(|pick| pick < total),
            "mask index {pick} is out of range: it must be below {total}, or -1 for poison"
        );
    }
    Ok(Meaning::Defined)
}

pub fn lane_map(mask: &[i64], left: Type) -> LaneMap<'_> {
    LaneMap::Rows {
        mask: mask.into(),
        width: left.sample_shape().iter().skip(1).product(),
        split: rows(left) as u32,
    }
}

/// The type of `count` rows of `source`.
pub fn shuffled_type(source: Type, count: usize) -> Type {
    let row = source.dims().iter().skip(1).copied();
    source.with_dims(&[Dim::fixed(count as u64)].into_iter().chain(row).collect::<Dims>())
}

/// A 0-D vector counts as one row.
fn rows(ty: Type) -> u64 {
    ty.dims().first().map_or(1, |dim| dim.size)
}
