//! The seven instructions that move lanes, read as ops of the IR and written from them.

use smallvec::{SmallVec, smallvec};
use spirv::{Capability, Op as Opcode};

use super::error::Result;
use super::module::{Id, Instruction, Module, emit};
use super::types::{Types, is_integer};
use crate::ir::{Index, Op, Position, Type, TypeKind};
use crate::ops::{self, Meaning};

/// The component of a shuffle that has no source.
const NO_SOURCE: u32 = u32::MAX;

/// An instruction that moves the lanes of vectors or matrices, or computes on each, and that fits its types.
pub struct Move {
    pub op: Op,
    /// For each operand of the op: its place among the instruction's words, and its type in the IR.
    pub operands: SmallVec<[(usize, Type); 4]>,
    pub result: Type,
}

impl Move {
    /// Reads an instruction whose ids are all defined. Moves of other composites are not modelled.
    pub fn read(module: &Module, types: &Types, instruction: &Instruction) -> Result<Option<Move>> {
        let words = instruction.words;
        let position = |from: usize| words[from..].iter().map(|&index| Index::Static(index.into())).collect();
        let dynamic = || Position::at(&[Position::DYNAMIC]);
        let pick = |&pick: &u32| if pick == NO_SOURCE { Position::POISON } else { pick.into() };
        let (op, places): (Op, SmallVec<[usize; 4]>) = match instruction.opcode {
            Some(Opcode::CompositeExtract) => (Op::Extract(position(4)), smallvec![3]),
            Some(Opcode::CompositeInsert) => (Op::Insert(position(5)), smallvec![3, 4]),
            Some(Opcode::VectorExtractDynamic) => (Op::Extract(dynamic()), smallvec![3, 4]),
            Some(Opcode::VectorInsertDynamic) => (Op::Insert(dynamic()), smallvec![4, 3, 5]),
            Some(Opcode::VectorShuffle) => {
                (Op::Shuffle(words[5..].iter().map(pick).collect()), smallvec![3, 4])
            }
            Some(Opcode::CompositeConstruct) => (Op::Concat, (3..words.len()).collect()),
            Some(Opcode::Transpose) => (Op::Transpose([1, 0][..].into()), smallvec![3]),
            _ => return Ok(None),
        };
        let value_type = |&place: &usize| checked_type(types, module.type_of(words[place])?);
        let operands: Option<SmallVec<[Type; 4]>> = places.iter().map(value_type).collect();
        let result = module.definition(words[1]).and_then(|ty| checked_type(types, ty));
        let (Some(mut operands), Some(result)) = (operands, result) else { return Ok(None) };

        let composite = if let Op::Extract(_) = op { operands[0] } else { result };
        let is_dynamic = matches!(&op, Op::Extract(at) | Op::Insert(at) if !at.is_static());
        if matches!(composite.kind(), TypeKind::Other(_)) && !is_dynamic && !matches!(op, Op::Shuffle(_)) {
            return Ok(None);
        }
        if let (true, Some(index)) = (is_dynamic, operands.last_mut()) {
            if !is_integer(*index) {
                return Err(instruction.invalid(format_args!("needs an integer as its index, not {index}")));
            }
            *index = Type::index();
        }
        // Long vectors can have one component, so with them a vector may be built from a single part.
        let is_allowed =
            || op == Op::Concat && operands[..] == [result] && module.declares(Capability::LongVectorEXT);
        if let Some(fault) = restriction(&op, &operands, result).filter(|_| !is_allowed()) {
            return Err(instruction.invalid(fault));
        }
        match ops::check(&op, &operands, &[result]) {
            Ok(Meaning::Defined) => {
                Ok(Some(Move { op, operands: places.into_iter().zip(operands).collect(), result }))
            }
            Ok(Meaning::Undefined) => {
                Err(instruction.invalid("must be given a part of the size that it replaces"))
            }
            Err(fault) => Err(instruction.invalid(format_args!("does not fit its types: {fault}"))),
        }
    }
}

/// Whether it is one of the seven, on whatever type.
pub fn is_move(instruction: &Instruction) -> bool {
    use Opcode::*;
    matches!(
        instruction.opcode,
        Some(CompositeExtract | CompositeInsert | CompositeConstruct | VectorShuffle)
    ) || matches!(instruction.opcode, Some(VectorExtractDynamic | VectorInsertDynamic | Transpose))
}

/// The type that `declaration` declares, if we model it or know that it is no scalar, vector or matrix.
fn checked_type(types: &Types, declaration: &Instruction) -> Option<Type> {
    let other = match declaration.opcode? {
        Opcode::TypeStruct => "a struct",
        Opcode::TypeArray => "an array",
        Opcode::TypePointer => "a pointer",
        Opcode::TypeVoid => "void",
        _ => return types.get(declaration.result?),
    };
    Some(Type::new(TypeKind::Other(other.into())))
}

/// Why no instruction can stand for `op`, whatever its type rule says.
pub fn restriction(op: &Op, operands: &[Type], result: Type) -> Option<&'static str> {
    let unless = |holds: bool, fault| (!holds).then_some(fault);
    match op {
        Op::Extract(at) | Op::Insert(at) if at.is_static() => unless(!at.raw().is_empty(), "needs an index"),
        Op::Extract(_) => unless(operands.first()?.rank() == 1, "must read from a vector"),
        Op::Insert(_) | Op::Shuffle(_) => unless(result.rank() == 1, "must give a vector"),
        Op::Transpose(order) => unless(order[..] == [1, 0], "must transpose a matrix"),
        Op::Elementwise { .. } => unless(result.rank() <= 1, "must give a scalar or a vector"),
        Op::Concat if result.rank() > 1 => {
            let column = &result.dims()[1..];
            unless(operands.iter().all(|part| part.dims() == column), "must build a matrix from its columns")
        }
        Op::Concat => unless(
            operands.len() > 1 && operands.iter().all(|part| part.rank() <= 1),
            "must build a vector from two or more scalars or vectors",
        ),
        _ => Some("is not an instruction of SPIR-V"),
    }
}

/// Appends the instruction for an op that has no [`restriction`] and no poison in its position.
pub fn write(words: &mut Vec<u32>, op: &Op, result_type: Id, result: Id, operands: &[Id]) {
    let mut operands = SmallVec::<[Id; 4]>::from_slice(operands);
    let (opcode, literals) = match op {
        Op::Extract(at) if at.is_static() => (Opcode::CompositeExtract, at.raw()),
        Op::Insert(at) if at.is_static() => (Opcode::CompositeInsert, at.raw()),
        Op::Extract(_) => (Opcode::VectorExtractDynamic, &[][..]),
        Op::Insert(_) => {
            operands.swap(0, 1);
            (Opcode::VectorInsertDynamic, &[][..])
        }
        Op::Shuffle(mask) => (Opcode::VectorShuffle, &mask[..]),
        Op::Transpose(_) => (Opcode::Transpose, &[][..]),
        _ => (Opcode::CompositeConstruct, &[][..]),
    };
    let literals = literals.iter().map(|&literal| u32::try_from(literal).unwrap_or(NO_SOURCE));
    emit(words, opcode, [result_type, result].into_iter().chain(operands).chain(literals));
}
