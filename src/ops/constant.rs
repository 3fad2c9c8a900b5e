//! `arith.constant`, `vector.step` and `vector.vscale`.

use super::{Meaning, Verdict, require, require_index};
use crate::ir::{Bits, Constant, Type, TypeKind};

pub fn check(constant: &Constant, result: Type) -> Verdict {
    require!(result.can_be_constant(), "an integer constant must be signless, not {result}");
    let lanes = match constant {
        Constant::Unknown(text) => {
            require!(
                !result.is_scalable() || is_spelled_as_splat(text),
                "a constant of the scalable {result} must be a splat"
            );
            return Ok(Meaning::Defined);
        }
        Constant::Splat(bits) => std::slice::from_ref(bits),
        Constant::Dense(lanes) => {
            require!(!result.is_scalable(), "a constant of the scalable {result} must be a splat");
            require!(
                result.is_vector() && result.min_lanes() == Some(lanes.len() as u64),
                "{result} does not have {} lanes",
                lanes.len()
            );
            lanes
        }
    };
    let width = result.constant_width();
    require!(width.is_some(), "the lanes of {result} cannot be given as bits");
    let used = lanes.iter().map(significant_bits).max();
    require!(used <= width.map(u64::from), "a lane has more bits than {}", result.element());
    Ok(Meaning::Defined)
}

/// MLIR takes a list of equal lanes for a splat too. Those that are not decoded can only be compared as text.
fn is_spelled_as_splat(text: &str) -> bool {
    text.strip_prefix("dense<").is_some_and(|list| {
        let mut lanes = list
            .split(',')
            .map(|lane| lane.trim_matches(|it: char| it.is_whitespace() || "[]>".contains(it)));
        let first = lanes.next();
        lanes.all(|lane| Some(lane) == first)
    })
}

fn significant_bits(bits: &Bits) -> u64 {
    bits.to_u64().map_or_else(|| bits.to_biguint().bits(), |word| u64::from(64 - word.leading_zeros()))
}

pub fn check_step(result: Type) -> Verdict {
    require!(
        result.rank() == 1 && *result.element().kind() == TypeKind::Index,
        "the result must be a 1-D vector of index, not {result}"
    );
    Ok(Meaning::Defined)
}

pub fn check_vscale(result: Type) -> Verdict {
    require_index("result", &[result])?;
    Ok(Meaning::Defined)
}
