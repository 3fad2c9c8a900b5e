//! What the engine may introduce into a binary module, and at what price.

use super::moves::restriction;
use super::types::Types;
use crate::engine::{Cost, Target};
use crate::ir::{Op, Type};

/// The fewest instructions, on types that the module has or can declare without a new capability.
pub struct Instructions<'m>(pub &'m Types);

impl Target for Instructions<'_> {
    fn price(&self, op: &Op, _: &[Type], _: Type) -> Cost {
        match op {
            Op::Poison | Op::Constant(_) => Cost::ZERO,
            Op::Extract(at) | Op::Insert(at) if !at.is_static() => Cost::OP + Cost::percent(1),
            _ => Cost::OP,
        }
    }

    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        let has_type = |ty: Type| {
            matches!(ty.dims(), [dim] if (2..=4).contains(&dim.size))
                || self.0.id(ty).is_some()
                || ty == Type::index()
        };
        has_type(result) && (op.is_literal() || restriction(op, operands, result).is_none())
    }
}
