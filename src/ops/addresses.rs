//! `affine.apply`, `min` and `max`, and the `dim` of a memref or tensor.

use super::{Meaning, Verdict, require, require_index};
use crate::ir::{AffineKind, AffineMap, MemoryKind, Type};

pub fn check_affine(kind: AffineKind, map: &AffineMap, operands: &[Type], result: Type) -> Verdict {
    require!(operands.len() == map.inputs, "the map takes {} operands, not {}", map.inputs, operands.len());
    require!(kind != AffineKind::Apply || map.results.len() == 1, "the map must have one result");
    require!(!map.results.is_empty(), "the map must have a result");
    require_index("operands", operands)?;
    require_index("result", &[result])?;
    Ok(Meaning::Defined)
}

pub fn check_dim(kind: MemoryKind, source: Type, index: Type, result: Type) -> Verdict {
    let name = if kind == MemoryKind::Memref { "memref" } else { "tensor" };
    let fits = source.memory().is_some_and(|memory| memory.kind == kind && !memory.shape.is_empty());
    require!(fits, "the source must be a {name} with at least one dimension, not {source}");
    require_index("index", &[index])?;
    require_index("result", &[result])?;
    Ok(Meaning::Defined)
}
