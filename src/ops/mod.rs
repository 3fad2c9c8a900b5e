//! The type rule of each op and, for the ops that move lanes, its lane map. A file holds both for a family.

mod addresses;
mod bitcast;
mod constant;
mod elements;
mod indices;
mod interleave;
mod lane_map;
mod lanewise;
mod mask;
mod memory;
mod position;
mod reduce;
mod reshape;
mod scalable;
mod shuffle;
mod slice;
mod transfer;
mod view;

use smallvec::SmallVec;

use crate::ir::{Dim, Op, Signedness, Type, TypeKind};

pub use indices::{
    Coordinates, coordinates, position, position_at, replace_indices, static_index, static_position,
    value_operands,
};
pub use lane_map::{LaneMap, lane_map};
pub use memory::flattened;
pub use shuffle::shuffled_type;
pub use transfer::mask_dims as transfer_mask_dims;
pub use view::{Axis, View};

/// Why an op does not fit its types.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TypeError(Box<str>);

impl TypeError {
    pub(crate) fn new(reason: impl Into<Box<str>>) -> Self {
        TypeError(reason.into())
    }
}

/// Whether the types of a valid op make sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Defined,
    /// MLIR's verifier lets it through, but nothing says what it computes. It is treated as opaque.
    Undefined,
}

type Verdict = Result<Meaning, TypeError>;

/// The dimensions of a vector.
pub type Dims = SmallVec<[Dim; 4]>;

/// Fails the type rule, with a formatted message, unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::ops::TypeError::new(format!($($message)+)));
        }
    };
}
use require;

/// Checks `op` against its operand and result types, as MLIR 22 does.
pub fn check(op: &Op, operands: &[Type], results: &[Type]) -> Verdict {
    match (op, operands, results) {
        (Op::Opaque, ..) => Ok(Meaning::Undefined),
        (Op::Poison, [], [_]) => Ok(Meaning::Defined),
        (Op::Extract(at), &[source, ref indices @ ..], &[result]) => {
            position::check_extract(at, source, indices, result)
        }
        (Op::Insert(at), &[value, dest, ref indices @ ..], &[result]) => {
            position::check_insert(at, value, dest, indices, result)
        }
        (Op::Shuffle(mask), &[left, right], &[result]) => shuffle::check(mask, left, right, result),
        (Op::Broadcast, &[source], &[result]) => reshape::check_broadcast(source, result),
        (Op::ShapeCast, &[source], &[result]) => reshape::check_shape_cast(source, result),
        (Op::Transpose(order), &[source], &[result]) => reshape::check_transpose(order, source, result),
        (Op::ExtractSlice(offsets), &[source], &[result]) => slice::check_extract(offsets, source, result),
        (Op::InsertSlice(offsets), &[value, dest], &[result]) => {
            slice::check_insert(offsets, value, dest, result)
        }
        (Op::FromElements, _, &[result]) => elements::check_from_elements(operands, result),
        (Op::ToElements, &[source], _) => elements::check_to_elements(source, results),
        (Op::Concat, _, &[result]) => elements::check_concat(operands, result),
        (Op::Interleave, &[left, right], &[result]) => interleave::check_interleave(left, right, result),
        (Op::Deinterleave, &[source], &[even, odd]) => interleave::check_deinterleave(source, even, odd),
        (Op::Bitcast, &[source], &[result]) => bitcast::check(source, result),
        (&Op::ScalableExtract(at), &[source], &[result]) => scalable::check_extract(at, source, result),
        (&Op::ScalableInsert(at), &[value, dest], &[result]) => {
            scalable::check_insert(at, value, dest, result)
        }

        (Op::Constant(constant), [], &[result]) => constant::check(constant, result),
        (Op::Step, [], &[result]) => constant::check_step(result),
        (Op::Vscale, [], &[result]) => constant::check_vscale(result),
        (&Op::Lanewise(lanewise), _, &[result]) => lanewise::check(lanewise, operands, result),
        (Op::Elementwise { .. }, [_, ..], &[result]) => {
            defined_if(operands.iter().all(|ty| ty.dims() == result.dims()))
        }
        (Op::CreateMask, _, &[result]) => mask::check_create(operands, result),
        (Op::ConstantMask(sizes), [], &[result]) => mask::check_constant(sizes, result),
        (Op::Masked(masked), ..) => mask::check_masked(masked, operands, results),

        (&Op::Reduction { kind, fastmath }, &[source, ref acc @ ..], &[result]) => {
            reduce::check_reduction(kind, fastmath, source, acc, result)
        }
        (Op::MultiReduction(kind, axes), &[source, acc], &[result]) => {
            reduce::check_multi_reduction(*kind, axes, source, acc, result)
        }
        (Op::Contract(contraction), &[left, right, acc], &[result]) => {
            reduce::check_contract(contraction, [left, right, acc], result)
        }
        (&Op::OuterProduct(kind), &[left, right, ref acc @ ..], &[result]) => {
            reduce::check_outer_product(kind, left, right, acc, result)
        }

        (&Op::Load(access), &[base, ref indices @ ..], &[vector])
        | (&Op::Store(access), &[vector, base, ref indices @ ..], []) => {
            memory::check_plain(access, base, indices, vector)
        }
        (Op::LoadElement, &[base, ref indices @ ..], &[result]) => {
            memory::check_element(base, indices, result)
        }
        (Op::Flatten, &[base, ref size @ ..], &[result]) => memory::check_flatten(base, size, result),
        (&Op::MaskedLoad(access), &[base, ref indices @ .., mask, passthru], &[result]) => {
            memory::require_passthru(passthru, result)?;
            memory::check_masked(access, base, indices, mask, result)
        }
        (&Op::MaskedStore(access), &[base, ref indices @ .., mask, value], []) => {
            memory::check_masked(access, base, indices, mask, value)
        }
        (&Op::ExpandLoad(access), &[base, ref indices @ .., mask, passthru], &[result]) => {
            memory::require_passthru(passthru, result)?;
            memory::check_packed(access, base, indices, mask, result)
        }
        (&Op::CompressStore(access), &[base, ref indices @ .., mask, value], []) => {
            memory::check_packed(access, base, indices, mask, value)
        }
        (&Op::Gather(access), &[base, ref indices @ .., offsets, mask, passthru], &[result]) => {
            memory::require_passthru(passthru, result)?;
            memory::check_indexed(access, base, indices, [offsets, mask, result])
        }
        (&Op::Scatter(access), &[base, ref indices @ .., offsets, mask, value], _) => memory::check_written(
            memory::check_indexed(access, base, indices, [offsets, mask, value])?,
            base,
            results,
        ),
        (Op::TransferRead(transfer), _, &[result]) => transfer::check_read(transfer, operands, result),
        (Op::TransferWrite(transfer), ..) => transfer::check_write(transfer, operands, results),
        (&Op::Cast(kind), &[source], &[result]) => memory::check_cast(kind, source, result),
        (&Op::Dim(kind), &[source, index], &[result]) => addresses::check_dim(kind, source, index, result),
        (Op::Affine(kind, map), _, &[result]) => addresses::check_affine(*kind, map, operands, result),
        _ => Err(wrong_arity(operands.len(), results.len())),
    }
}

fn require_vector(role: &str, ty: Type) -> Result<(), TypeError> {
    require!(ty.is_vector(), "the {role} must be a vector, not {ty}");
    Ok(())
}

fn require_dimensions(role: &str, ty: Type) -> Result<(), TypeError> {
    require!(ty.rank() > 0, "the {role} must be a vector with at least one dimension, not {ty}");
    Ok(())
}

fn require_index(role: &str, types: &[Type]) -> Result<(), TypeError> {
    for ty in types {
        require!(*ty.kind() == TypeKind::Index, "the {role} must have type index, not {ty}");
    }
    Ok(())
}

fn require_same_element(source: Type, result: Type) -> Result<(), TypeError> {
    require!(source.element() == result.element(), "{source} and {result} must have the same element type");
    Ok(())
}

fn defined_if(sensible: bool) -> Verdict {
    Ok(if sensible { Meaning::Defined } else { Meaning::Undefined })
}

fn wrong_arity(operands: usize, results: usize) -> TypeError {
    TypeError::new(format!("it cannot have {operands} operands and {results} results"))
}

fn is_bool(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Int(1, Signedness::Signless))
}

/// MLIR's verifier often compares sizes without asking whether they are scalable.
fn same_sizes(one: &[Dim], other: &[Dim]) -> bool {
    one.iter().map(|dim| dim.size).eq(other.iter().map(|dim| dim.size))
}

/// The width of an element in MLIR's default data layout, unless it is a dialect's type.
fn element_bits(ty: Type) -> Option<u32> {
    match ty.element().kind() {
        TypeKind::Float(format) => Some(format.width()),
        _ => ty.constant_width(),
    }
}
