//! `vector.extract` and `vector.insert`.

use super::{
    TypeError, Verdict, View, defined_if, require, require_index, require_same_element, require_vector,
};
use crate::ir::{Dim, Index, Position, Type};

pub fn check_extract(at: &Position, source: Type, indices: &[Type], result: Type) -> Verdict {
    require_vector("source", source)?;
    check_position(at, source, indices)?;
    require_same_element(source, result)?;
    let row = &source.dims()[at.raw().len()..];
    // MLIR lets a scalar and a vector of one lane stand for each other here.
    let one_lane = |dims: &[Dim]| matches!(dims, [] | [Dim { size: 1, .. }]);
    require!(!result.is_vector() || result.rank() > 0, "the result must be a scalar, not the 0-D {result}");
    require!(
        result.dims() == row || one_lane(row) && one_lane(result.dims()) && row.len() != result.rank(),
        "the result must be {}, not {result}",
        source.row(at.raw().len())
    );
    defined_if(result.is_scalable() == row.iter().any(|dim| dim.scalable))
}

pub fn check_insert(at: &Position, value: Type, dest: Type, indices: &[Type], result: Type) -> Verdict {
    require_vector("destination", dest)?;
    require!(result == dest, "the result must be {dest}, not {result}");
    check_position(at, dest, indices)?;
    require_same_element(value, dest)?;
    let depth = at.raw().len();
    require!(!value.is_vector() || value.rank() > 0, "the value must be a scalar, not the 0-D {value}");
    require!(value.rank() + depth == dest.rank(), "the value must be {}, not {value}", dest.row(depth));
    defined_if(value.dims() == &dest.dims()[depth..])
}

fn check_position(at: &Position, vector: Type, indices: &[Type]) -> Result<(), TypeError> {
    require!(at.raw().len() <= vector.rank(), "the position has more indices than {vector} has dimensions");
    let dynamic = at.indices().filter(|&index| index == Index::Dynamic).count();
    require!(
        dynamic == indices.len(),
        "the position has {dynamic} dynamic indices but {} are given",
        indices.len()
    );
    require_index("dynamic position", indices)?;
    for (index, dim) in at.indices().zip(vector.dims()) {
        if let Index::Static(index) = index {
            require!(
                index == Position::POISON || u64::try_from(index).is_ok_and(|index| index < dim.size),
                "static position {index} is out of range for {vector}: it must be 0 to {}, or -1 for poison",
                dim.size.saturating_sub(1)
            );
        }
    }
    Ok(())
}

/// The lanes of `vector` at a static position.
pub fn row(at: &Position, vector: Type) -> Option<View> {
    let mut width = vector.sample_lanes()?;
    let mut offset = 0;
    for (&index, size) in at.raw().iter().zip(vector.sample_shape()) {
        width /= size;
        offset += u32::try_from(index).ok()? * width;
    }
    Some(View::run(offset, width))
}
