//! The scalar integer and Boolean instructions from which counters, tests and indices are made.

use spirv::Op;

use crate::spirv::types::truncate;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    /// Zero-extended.
    pub bits: u64,
    pub width: u32,
}

impl Integer {
    fn signed(self) -> i128 {
        i128::from(self.bits) << (128 - self.width) >> (128 - self.width)
    }
}

/// The `width` bits of an instruction's result, if its operands are known and define it.
pub fn evaluate(opcode: Op, operand: impl Fn(usize) -> Option<Integer>, width: u32) -> Option<u64> {
    let unsigned = |at| Some(i128::from(operand(at)?.bits));
    let signed = |at| Some(operand(at)?.signed());
    let shift = || unsigned(1).filter(|&places| places < width.into());
    let result = match opcode {
        Op::CopyObject | Op::Bitcast | Op::UConvert => unsigned(0)?,
        Op::SConvert => signed(0)?,
        Op::SNegate => -signed(0)?,
        Op::Not | Op::LogicalNot => !unsigned(0)?,
        Op::IAdd => unsigned(0)? + unsigned(1)?,
        Op::ISub => unsigned(0)? - unsigned(1)?,
        Op::IMul => unsigned(0)?.wrapping_mul(unsigned(1)?),
        Op::UDiv => unsigned(0)?.checked_div(unsigned(1)?)?,
        Op::UMod => unsigned(0)?.checked_rem(unsigned(1)?)?,
        Op::SDiv => signed(0)?.checked_div(signed(1)?)?,
        Op::SRem => signed(0)?.checked_rem(signed(1)?)?,
        Op::SMod => (signed(0)?.checked_rem(signed(1)?)? + signed(1)?) % signed(1)?,
        Op::ShiftLeftLogical => unsigned(0)? << shift()?,
        Op::ShiftRightLogical => unsigned(0)? >> shift()?,
        Op::ShiftRightArithmetic => signed(0)? >> shift()?,
        Op::BitwiseAnd | Op::LogicalAnd => unsigned(0)? & unsigned(1)?,
        Op::BitwiseOr | Op::LogicalOr => unsigned(0)? | unsigned(1)?,
        Op::BitwiseXor | Op::LogicalNotEqual => unsigned(0)? ^ unsigned(1)?,
        Op::IEqual | Op::LogicalEqual => (unsigned(0)? == unsigned(1)?).into(),
        Op::INotEqual => (unsigned(0)? != unsigned(1)?).into(),
        Op::ULessThan => (unsigned(0)? < unsigned(1)?).into(),
        Op::ULessThanEqual => (unsigned(0)? <= unsigned(1)?).into(),
        Op::UGreaterThan => (unsigned(0)? > unsigned(1)?).into(),
        Op::UGreaterThanEqual => (unsigned(0)? >= unsigned(1)?).into(),
        Op::SLessThan => (signed(0)? < signed(1)?).into(),
        Op::SLessThanEqual => (signed(0)? <= signed(1)?).into(),
        Op::SGreaterThan => (signed(0)? > signed(1)?).into(),
        Op::SGreaterThanEqual => (signed(0)? >= signed(1)?).into(),
        Op::Select => unsigned(if unsigned(0)? != 0 { 1 } else { 2 })?,
        _ => return None,
    };
    Some(truncate(result as u64, width))
}
