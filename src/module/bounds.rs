//! Reads the bounds of an `affine.for` off its text, where they are numbers.

use super::Module;
use crate::ir::{OpId, Role};

impl Module {
    pub(super) fn with_constant_bounds(mut self) -> Self {
        let is_counted =
            |&op: &OpId| self.ir[op].role == Role::AffineFor && self.ir.own_operands(op).is_empty();
        let loops = self.ir.regions.iter().filter_map(|region| region.parent).filter(is_counted);
        self.ir.constant_bounds = loops.filter_map(|op| Some((op, bounds(&self.blanked(op))?))).collect();
        self
    }
}

/// The lower bound, the upper bound and the step, from either form.
fn bounds(text: &str) -> Option<[i64; 3]> {
    let text: String = text.split_whitespace().collect();
    let number = |before: &str, ends: &[char]| text.split_once(before)?.1.split(ends).next()?.parse().ok();
    if text.starts_with('"') {
        let map = |name: &str| number(&format!("{name}BoundMap=affine_map<()->("), &[')']);
        return Some([map("lower")?, map("upper")?, number("step=", &[':'])?]);
    }
    let has_step = text.split(['{', '(']).next()?.contains("step");
    let step = if has_step { number("step", &['i', '{'])? } else { 1 };
    Some([number("%=", &['t'])?, number("to", &['s', 'i', '{'])?, step])
}
