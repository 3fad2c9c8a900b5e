//! `vector.scalable.extract` and `vector.scalable.insert`.

use super::{Meaning, Verdict, require, require_same_element};
use crate::ir::Type;

pub fn check_extract(position: u64, source: Type, result: Type) -> Verdict {
    check_part(position, result, source)
}

pub fn check_insert(position: u64, value: Type, dest: Type, result: Type) -> Verdict {
    require!(result == dest, "the result must be {dest}, not {result}");
    check_part(position, value, dest)
}

fn check_part(position: u64, part: Type, whole: Type) -> Verdict {
    require!(whole.rank() == 1 && whole.is_scalable(), "{whole} must be a scalable 1-D vector");
    require!(part.rank() == 1, "{part} must be a 1-D vector");
    require_same_element(whole, part)?;
    require!(
        position.is_multiple_of(part.dims()[0].size),
        "position {position} must be a multiple of the length of {part}"
    );
    Ok(Meaning::Defined)
}
