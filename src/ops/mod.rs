//! The type rule of each op and, for the ops that move lanes, its lane map. A file holds both for a family.

mod elements;
mod interleave;
mod position;
mod reshape;
mod shuffle;
mod slice;
mod view;

use crate::ir::{Op, Type};

pub use view::{Axis, View};

/// Why an op does not fit its types.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TypeError(Box<str>);

/// Whether the types of a valid op make sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Defined,
    /// MLIR's verifier lets it through, but nothing says what it computes. It is treated as opaque.
    Undefined,
}

type Verdict = Result<Meaning, TypeError>;

/// Fails the type rule, with a formatted message, unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::ops::TypeError(format!($($message)+).into()));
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
        _ => Err(TypeError(
            format!("cannot have {} operands and {} results", operands.len(), results.len()).into(),
        )),
    }
}

/// Where each lane of one result of an op comes from. Lanes are row-major offsets at the sample vscale.
#[derive(Clone, Debug)]
pub enum LaneMap<'a> {
    Poison,
    /// The lanes of the first operand that the view lists.
    Gather(View),
    /// The second operand, with the first written over the lanes that the view lists.
    Overwrite(View),
    /// Rows of `width` lanes, picked by `mask` from the `split` rows of one operand and then the other's.
    Rows {
        mask: &'a [i64],
        width: u32,
        split: u32,
    },
    /// One lane of each of two operands in turn.
    Alternate,
    /// All lanes of each operand in turn.
    Concat,
}

/// The lane map of result number `which` of a valid op, if it only moves lanes to places that are known.
pub fn lane_map<'a>(op: &'a Op, operands: &[Type], result: Type, which: u32) -> Option<LaneMap<'a>> {
    let source = *operands.first()?;
    if !op.is_move() || operands.iter().chain([&result]).any(|ty| ty.sample_lanes().is_none()) {
        return None;
    }
    Some(match op {
        Op::Extract(at) | Op::Insert(at) if at.is_poison() => LaneMap::Poison,
        Op::Extract(at) => LaneMap::Gather(position::row(at, source)?),
        Op::Insert(at) => LaneMap::Overwrite(position::row(at, result)?),
        Op::Shuffle(mask) => shuffle::lane_map(mask, source),
        Op::Broadcast => LaneMap::Gather(reshape::broadcast(source, result)),
        Op::ShapeCast => LaneMap::Gather(reshape::shape_cast(source, result)?),
        Op::Transpose(order) => LaneMap::Gather(reshape::transpose(order, source)),
        Op::ExtractSlice(offsets) => LaneMap::Gather(slice::window(offsets, result, source)),
        Op::InsertSlice(offsets) => LaneMap::Overwrite(slice::window(offsets, source, result)),
        Op::FromElements | Op::Concat => LaneMap::Concat,
        Op::ToElements => LaneMap::Gather(View::run(which, 1)),
        Op::Interleave => LaneMap::Alternate,
        Op::Deinterleave => LaneMap::Gather(interleave::every_other(which, result)?),
        _ => return None,
    })
}

fn require_vector(role: &str, ty: Type) -> Result<(), TypeError> {
    require!(ty.is_vector(), "the {role} must be a vector, not {ty}");
    Ok(())
}

fn require_same_element(source: Type, result: Type) -> Result<(), TypeError> {
    require!(source.element() == result.element(), "{source} and {result} must have the same element type");
    Ok(())
}

fn defined_if(sensible: bool) -> Verdict {
    Ok(if sensible { Meaning::Defined } else { Meaning::Undefined })
}
