//! Makes one op of a `vector.mask` and the ops inside it, as the engine sees them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::{Ir, Masked, Op, OpId, RegionId};

pub const MASK: &str = "vector.mask";
pub const YIELD: &str = "vector.yield";

/// The ops that a mask held.
#[derive(Clone, Copy)]
pub struct Mask {
    masked: Option<OpId>,
    terminator: OpId,
}

impl Mask {
    /// The op that has the operands beyond the mask's own.
    pub fn user(self) -> OpId {
        self.masked.unwrap_or(self.terminator)
    }
}

/// Turns each mask into an [`Op::Masked`] where that can stand for it.
pub fn merge<'n>(ir: &mut Ir, name: impl Fn(OpId) -> &'n str) -> FxHashMap<OpId, Mask> {
    let mut merged = FxHashMap::default();
    for region in (0..ir.regions.len()).map(RegionId::new) {
        let Some(op) = ir[region].parent.filter(|&op| name(op) == MASK) else { continue };
        let Some(mask) = contents(ir, op).filter(|mask| name(mask.terminator) == YIELD) else { continue };
        let inner = mask.masked.map(|inner| Op::clone(&ir[inner].op));
        let (masked, operands) =
            (Masked { op: inner, passthru: ir[op].operands.len() == 2 }, ir[mask.user()].operands.clone());
        ir[op].op = Arc::new(Op::Masked(Arc::new(masked)));
        ir[op].operands.extend(operands);
        (ir[op].regions, ir[region].parent) = (Default::default(), None);
        let block = ir[mask.terminator].block;
        ir[block].ops.clear();
        merged.insert(op, mask);
    }
    merged
}

fn contents(ir: &Ir, op: OpId) -> Option<Mask> {
    let [region] = ir[op].regions[..] else { return None };
    let [block] = ir[region].blocks[..] else { return None };
    let (mask, has_results_of_body) = match ir[block].ops[..] {
        [terminator] => (Mask { masked: None, terminator }, ir[op].results.len() <= 1),
        [inner, terminator] if !matches!(*ir[inner].op, Op::Opaque | Op::Masked(_)) => {
            let yields_them = ir[inner].results.iter().eq(ir[terminator].operands.iter().copied());
            (Mask { masked: Some(inner), terminator }, yields_them)
        }
        _ => return None,
    };
    let is_plain = ir[block].arguments.is_empty()
        && ir[block].ops.iter().all(|&inner| ir[inner].regions.is_empty() && !ir[inner].annotated)
        && ir[mask.user()].operands.iter().all(|&value| ir.home(value) != block)
        && (1..=2).contains(&ir[op].operands.len());
    let types_agree =
        ir.types(ir[mask.terminator].operands.iter().copied()) == ir.types(ir[op].results.iter());
    (has_results_of_body && is_plain && types_agree).then_some(mask)
}
