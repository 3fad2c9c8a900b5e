//! The scalar integer and Boolean instructions of counters, tests and indices, as ops of the constant folder.

use smallvec::SmallVec;
use spirv::Op as Opcode;

use crate::fold;
use crate::ir::{Bits, Flags, Function, Lanewise, Op, Type};
use crate::ops::{self, Meaning};
use crate::spirv::types::truncate;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    /// Zero-extended.
    pub bits: u64,
    pub width: u32,
}

/// The `width` bits of an instruction's result, if its operands are known and define it.
pub fn evaluate(opcode: Opcode, operand: impl Fn(usize) -> Option<Integer>, width: u32) -> Option<u64> {
    use Function::*;
    let apply = |op: Lanewise, operands: &[Integer]| apply(op, operands, width);
    let binary = |function: Function| apply(function.into(), &[operand(0)?, operand(1)?]);
    let compare = |predicate| {
        let flags = Flags { predicate, ..Flags::default() };
        apply(Lanewise { function: CmpI, flags }, &[operand(0)?, operand(1)?])
    };
    let shift = |function: Function| {
        // The number of places may have a type of its own.
        let places = operand(1).filter(|places| places.bits < width.into())?;
        apply(function.into(), &[operand(0)?, Integer { width, ..places }])
    };
    let convert = |extend: Function| {
        let source = operand(0)?;
        apply(if source.width < width { extend } else { TruncI }.into(), &[source])
    };
    let number = |bits| Integer { bits: truncate(bits, width), width };
    match opcode {
        Opcode::CopyObject | Opcode::Bitcast => Some(operand(0).filter(|it| it.width == width)?.bits),
        Opcode::UConvert => convert(ExtUI),
        Opcode::SConvert => convert(ExtSI),
        Opcode::SNegate => apply(SubI.into(), &[number(0), operand(0)?]),
        Opcode::Not | Opcode::LogicalNot => apply(XorI.into(), &[number(u64::MAX), operand(0)?]),
        Opcode::IAdd => binary(AddI),
        Opcode::ISub => binary(SubI),
        Opcode::IMul => binary(MulI),
        Opcode::UDiv => binary(DivUI),
        Opcode::SDiv => binary(DivSI),
        Opcode::UMod => binary(RemUI),
        Opcode::SRem => binary(RemSI),
        // The two differ only where the operands' signs do.
        Opcode::SMod if binary(XorI)? >> (width - 1) == 0 => binary(RemSI),
        Opcode::ShiftLeftLogical => shift(ShlI),
        Opcode::ShiftRightLogical => shift(ShrUI),
        Opcode::ShiftRightArithmetic => shift(ShrSI),
        Opcode::BitwiseAnd | Opcode::LogicalAnd => binary(AndI),
        Opcode::BitwiseOr | Opcode::LogicalOr => binary(OrI),
        Opcode::BitwiseXor => binary(XorI),
        Opcode::IEqual | Opcode::LogicalEqual => compare(0),
        Opcode::INotEqual | Opcode::LogicalNotEqual => compare(1),
        Opcode::SLessThan => compare(2),
        Opcode::SLessThanEqual => compare(3),
        Opcode::SGreaterThan => compare(4),
        Opcode::SGreaterThanEqual => compare(5),
        Opcode::ULessThan => compare(6),
        Opcode::ULessThanEqual => compare(7),
        Opcode::UGreaterThan => compare(8),
        Opcode::UGreaterThanEqual => compare(9),
        Opcode::Select => apply(Select.into(), &[operand(0)?, operand(1)?, operand(2)?]),
        _ => None,
    }
}

fn apply(op: Lanewise, operands: &[Integer], width: u32) -> Option<u64> {
    let types: SmallVec<[Type; 3]> = operands.iter().map(|operand| Type::int(operand.width)).collect();
    let result = Type::int(width);
    // The verifier leaves the types of arithmetic alone, and the folder relies on them.
    if ops::check(&Op::Lanewise(op), &types, &[result]) != Ok(Meaning::Defined) {
        return None;
    }
    let bits: SmallVec<[Bits; 3]> = operands.iter().map(|operand| operand.bits.into()).collect();
    fold::lane(op, &bits.iter().collect::<SmallVec<[&Bits; 3]>>(), types[0], result)?.bits()?.to_u64()
}
