//! `vector.bitcast`.

use super::{Verdict, defined_if, element_bits, require, require_vector, same_sizes};
use crate::ir::{Dim, Type, TypeKind};

pub fn check(source: Type, result: Type) -> Verdict {
    require_vector("source", source)?;
    require_vector("result", result)?;
    require!(source.rank() == result.rank(), "{source} and {result} must have the same rank");
    let split = |ty: Type| ty.dims().split_last().unwrap_or((&const { Dim::fixed(1) }, &[]));
    let ((from, outer), (to, result_outer)) = (split(source), split(result));
    require!(
        same_sizes(outer, result_outer),
        "{source} and {result} may differ only in their last dimension"
    );
    let row_bits = |ty: Type, last: &Dim| Some(u128::from(element_bits(ty)?) * u128::from(last.size));
    if let (Some(before), Some(after)) = (row_bits(source, from), row_bits(result, to)) {
        require!(before == after, "a row of {source} has {before} bits, but one of {result} has {after}");
    }
    // The width of `index` and of a dialect's type is not known until run time.
    let sized = |ty: Type| matches!(ty.element().kind(), TypeKind::Int(1.., _) | TypeKind::Float(_));
    let keeps_bits = sized(source) && sized(result) && outer == result_outer && from.scalable == to.scalable;
    defined_if(keeps_bits || source == result)
}
