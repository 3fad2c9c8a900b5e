//! `vector.broadcast`, `vector.shape_cast` and `vector.transpose`.

use smallvec::{SmallVec, smallvec};

use super::{
    Axis, Meaning, Verdict, View, defined_if, require, require_same_element, require_vector, same_sizes,
};
use crate::ir::{Dim, Type};

pub fn check_broadcast(source: Type, result: Type) -> Verdict {
    require_vector("result", result)?;
    require_same_element(source, result)?;
    require!(source.rank() <= result.rank(), "{source} has a higher rank than {result}");
    for (from, to) in source.dims().iter().rev().zip(result.dims().iter().rev()) {
        // MLIR 22 also lets `[1]` stand where it could be stretched, but only to `[1]`.
        require!(from == to || from.is_unit(), "dimension {from} of {source} cannot stretch to {to}");
    }
    Ok(Meaning::Defined)
}

pub fn broadcast(source: Type, result: Type) -> View {
    let mut axes: SmallVec<[Axis; 4]> =
        result.sample_shape().iter().map(|&size| Axis { size, stride: 0 }).collect();
    for (to, from) in axes.iter_mut().rev().zip(View::whole(source.sample_shape()).axes.iter().rev()) {
        if from.size > 1 {
            to.stride = from.stride;
        }
    }
    View { offset: 0, axes }
}

pub fn check_shape_cast(source: Type, result: Type) -> Verdict {
    require_vector("source", source)?;
    require_vector("result", result)?;
    require_same_element(source, result)?;
    require!(
        source.min_lanes() == result.min_lanes(),
        "{source} and {result} must have the same number of lanes"
    );
    let scalable = |ty: Type| ty.dims().iter().filter(|dim| dim.scalable).count();
    require!(
        scalable(source) == scalable(result),
        "{source} and {result} must have the same number of scalable dimensions"
    );
    Ok(Meaning::Defined)
}

/// `None` if lanes change their block of a scalable dimension, for then the sample vscale proves nothing.
pub fn shape_cast(source: Type, result: Type) -> Option<View> {
    let keeps_blocks = !source.is_scalable() || lanes_between_blocks(source) == lanes_between_blocks(result);
    keeps_blocks.then_some(View::run(0, result.sample_lanes()?))
}

/// Reads `[n]` as the two dimensions `vscale x n`, and multiplies the sizes between the vscales.
fn lanes_between_blocks(ty: Type) -> SmallVec<[u64; 4]> {
    let mut products = smallvec![];
    let mut product = 1;
    for dim in ty.dims() {
        if dim.scalable {
            products.push(std::mem::replace(&mut product, 1));
        }
        product *= dim.size;
    }
    products
}

pub fn check_transpose(order: &[i64], source: Type, result: Type) -> Verdict {
    require_vector("source", source)?;
    require_vector("result", result)?;
    require_same_element(source, result)?;
    let rank = source.rank();
    require!(
        order.len() == rank && (0..rank as i64).all(|dim| order.contains(&dim)),
        "{order:?} is not a permutation of the {rank} dimensions of {source}"
    );
    let dims: SmallVec<[Dim; 4]> = order.iter().map(|&dim| source.dims()[dim as usize]).collect();
    require!(
        same_sizes(result.dims(), &dims),
        "the result must be {}, not {result}",
        source.with_dims(&dims)
    );
    defined_if(result.dims() == &dims[..])
}

pub fn transpose(order: &[i64], source: Type) -> View {
    let whole = View::whole(source.sample_shape());
    View { offset: 0, axes: order.iter().map(|&dim| whole.axes[dim as usize]).collect() }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Dim, Type};

    #[test]
    fn a_shape_cast_has_a_lane_map_only_if_lanes_keep_their_blocks() {
        let ty = |before: u64, scalable: u64| {
            Type::vector(&[Dim::fixed(before), Dim::scalable(scalable)], Type::f32())
        };
        assert!(super::shape_cast(ty(1, 4), ty(2, 2)).is_none());
        assert!(super::shape_cast(ty(2, 2), ty(2, 2)).is_some());
    }
}
