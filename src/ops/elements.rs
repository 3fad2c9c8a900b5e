//! `vector.from_elements`, `vector.to_elements` and concatenation.

use super::{Meaning, TypeError, Verdict, defined_if, require, require_same_element, require_vector};
use crate::ir::Type;

pub fn check_from_elements(elements: &[Type], result: Type) -> Verdict {
    check_elements(elements, result)?;
    require!(!result.is_scalable(), "the result must not be scalable, but is {result}");
    Ok(Meaning::Defined)
}

pub fn check_to_elements(source: Type, elements: &[Type]) -> Verdict {
    check_elements(elements, source)?;
    defined_if(!source.is_scalable())
}

fn check_elements(elements: &[Type], vector: Type) -> Result<(), TypeError> {
    require_vector("whole", vector)?;
    require!(
        vector.min_lanes() == Some(elements.len() as u64),
        "{vector} does not have {} lanes",
        elements.len()
    );
    for &element in elements {
        require!(element == vector.element(), "a lane of {vector} cannot be {element}");
    }
    Ok(())
}

pub fn check_concat(parts: &[Type], result: Type) -> Verdict {
    require_vector("result", result)?;
    parts.iter().try_for_each(|&part| require_same_element(part, result))?;
    require!(!parts.iter().chain([&result]).any(|ty| ty.is_scalable()), "scalable vectors cannot be joined");
    let lanes = parts.iter().try_fold(0u64, |lanes, part| lanes.checked_add(part.min_lanes()?));
    require!(lanes == result.min_lanes(), "the operands must have as many lanes as {result}");
    Ok(Meaning::Defined)
}

/// The lane of the result at which each part starts.
pub fn starts(parts: &[Type]) -> Option<Vec<u32>> {
    let mut end = 0;
    let start = |part: &Type| {
        let next = end + part.sample_lanes()?;
        Some(std::mem::replace(&mut end, next))
    };
    parts.iter().map(start).collect()
}
