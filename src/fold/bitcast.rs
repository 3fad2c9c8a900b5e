//! `vector.bitcast` of a constant. Lane 0 holds the lowest bits, as on a little-endian machine.
//!
//! Under a big-endian layout it folds only what the order of bytes does not bear on.

use num_bigint::BigUint;
use num_integer::Integer;

use super::{float, width};
use crate::ir::{Bits, Constant, DataLayout, Type, TypeKind};

/// A splat becomes a dense constant of at most this many lanes, and each dense lane at most this many.
const MAX_EXPANSION: u64 = 64;

/// The constant of type `result` that has the bits of `constant`.
pub fn bitcast(constant: &Constant, source: Type, result: Type, layout: DataLayout) -> Option<Constant> {
    if [source, result].iter().any(|ty| *ty.element().kind() == TypeKind::Index) {
        return None;
    }
    let (from, to) = (width(source)?, width(result)?);
    let written = match constant {
        Constant::Unknown(_) => return None,
        Constant::Dense(lanes) => lanes.len() as u64,
        Constant::Splat(bits) => match uniform(bits, from, to) {
            Some(bits) => return float::survives(&bits, result).then_some(Constant::Splat(bits)),
            None => 1,
        },
    };
    if layout.is_big_endian && from != to {
        return None;
    }
    let count =
        result.min_lanes().filter(|&count| count <= written * MAX_EXPANSION && !result.is_scalable())?;
    let lanes = regroup((0..).map_while(|at| constant.lane(at)), from, to, count as usize)?;
    lanes.iter().all(|bits| float::survives(bits, result)).then(|| Constant::from_lanes(lanes))
}

/// Each lane of the result for a splat, if they are all the same.
fn uniform(bits: &Bits, from: u32, to: u32) -> Option<Bits> {
    let (bits, period) = (bits.to_biguint(), from.gcd(&to));
    let repeats = &bits >> period == low(&bits, from - period);
    repeats.then(|| {
        let (mut pattern, mut length) = (bits, from);
        while length < to {
            pattern |= &pattern << length;
            length *= 2;
        }
        low(&pattern, to).into()
    })
}

/// The first `count` lanes of `to` bits in a run of lanes of `from` bits.
fn regroup<'a>(
    mut lanes: impl Iterator<Item = &'a Bits>,
    from: u32,
    to: u32,
    count: usize,
) -> Option<Vec<Bits>> {
    let (mut pending, mut length) = (BigUint::ZERO, 0);
    let next = |_| {
        while length < to {
            pending |= lanes.next()?.to_biguint() << length;
            length += from;
        }
        let lane = low(&pending, to);
        pending >>= to;
        length -= to;
        Some(lane.into())
    };
    (0..count).map(next).collect()
}

fn low(number: &BigUint, count: u32) -> BigUint {
    number & ((BigUint::from(1u8) << count) - 1u8)
}
