//! The instructions that do the same to each lane. The engine may join or split them, and never evaluates one.

use smallvec::SmallVec;
use spirv::{GlslStd450Op, Op as Opcode};

use super::decorations::Class;
use super::module::{Id, Instruction, emit};
use super::moves::Move;
use super::program::Program;
use crate::ir::{Op, Type};

/// What such an instruction does, apart from its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    opcode: Opcode,
    /// The set and the number of an extended instruction.
    extended: Option<[u32; 2]>,
    /// Only instructions with the same decorations are joined, and the result has them too.
    pub class: Class,
}

impl Kind {
    /// Reads an instruction that may compute on more lanes than it has, whatever those hold. `number` numbers its kind.
    pub fn read(
        program: &Program,
        instruction: &Instruction,
        number: impl FnOnce(Kind) -> u32,
    ) -> Option<Move> {
        let (opcode, words) = (instruction.opcode?, instruction.words);
        let (extended, commutes) = match opcode {
            Opcode::ExtInst if is_lanewise_function(program, words[3], words[4]) => {
                (Some([words[3], words[4]]), false)
            }
            _ => (None, commutes(opcode)?),
        };
        let result = program.types.get(instruction.result_type?).filter(|ty| ty.rank() <= 1)?;
        let operand = |place: usize| {
            let ty = program.types.of(&program.module, words[place])?;
            (ty.dims() == result.dims() && !program.types.is_storage_only(ty)).then_some((place, ty))
        };
        let first = if extended.is_some() { 5 } else { 3 };
        let operands: SmallVec<[(usize, Type); 4]> =
            (first..words.len()).map(operand).collect::<Option<_>>()?;
        if operands.is_empty() || !instruction.unknown.is_empty() || !program.decorations.suit_a_phi(words[2])
        {
            return None;
        }
        let commutes = commutes && matches!(operands[..], [(_, left), (_, right)] if left == right);
        let kind = number(Kind { opcode, extended, class: program.class(words[2]) });
        Some(Move { op: Op::Elementwise { kind, commutes }, operands, result })
    }

    pub fn write(self, words: &mut Vec<u32>, result_type: Id, result: Id, operands: &[Id]) {
        let operands = self.extended.into_iter().flatten().chain(operands.iter().copied());
        emit(words, self.opcode, [result_type, result].into_iter().chain(operands));
    }
}

/// Whether the operands of a lanewise instruction commute; `None` for any other. Integer division and conversion from a
/// float are left out, as some operands make their behavior undefined.
fn commutes(opcode: Opcode) -> Option<bool> {
    use Opcode::*;
    match opcode {
        FAdd | FMul | IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr => {
            Some(true)
        }
        LogicalEqual | LogicalNotEqual | IEqual | INotEqual => Some(true),
        FOrdEqual | FOrdNotEqual | FUnordEqual | FUnordNotEqual => Some(true),
        FSub | FDiv | FRem | FMod | FNegate | ISub | SNegate | Not | LogicalNot | Select => Some(false),
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => Some(false),
        ConvertSToF | ConvertUToF | FConvert | SConvert | UConvert | Bitcast | IsNan | IsInf => Some(false),
        SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => Some(false),
        ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual => Some(false),
        FOrdLessThan | FOrdLessThanEqual | FOrdGreaterThan | FOrdGreaterThanEqual => Some(false),
        FUnordLessThan | FUnordLessThanEqual | FUnordGreaterThan | FUnordGreaterThanEqual => Some(false),
        _ => None,
    }
}

fn is_lanewise_function(program: &Program, set: Id, number: u32) -> bool {
    use GlslStd450Op::*;
    let is_glsl = |import: &Instruction| {
        let name = import.words[2..].iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
        import.is(Opcode::ExtInstImport) && name.eq(*b"GLSL.std.450")
    };
    let is_lanewise = |function| {
        matches!(function, Round | RoundEven | Trunc | FAbs | SAbs | FSign | SSign | Floor | Ceil | Fract)
            || matches!(function, Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Atan2)
            || matches!(function, Sinh | Cosh | Tanh | Pow | Exp | Log | Exp2 | Log2 | Sqrt | InverseSqrt)
            || matches!(function, FMin | UMin | SMin | NMin | FMax | UMax | SMax | NMax | FMix | Step | Fma)
            || matches!(function, FClamp | UClamp | SClamp | NClamp | SmoothStep)
    };
    GlslStd450Op::from_u32(number).is_some_and(is_lanewise)
        && program.module.definition(set).is_some_and(is_glsl)
}
