//! The types and constants of a module, as those of the IR.

use rustc_hash::FxHashMap;
use spirv::{Capability, FPEncoding, Op as Opcode};

use super::module::{Id, Instruction, Module};
use crate::ir::{Bits, Constant, Dim, FloatFormat, Op, Signedness, Type, TypeKind};

/// The most components or columns in a type that we model.
const MAX_SIZE: u32 = 16;

/// The scalar, vector and matrix types of a module. A matrix is a 2-D vector whose rows are its columns.
pub struct Types {
    by_id: FxHashMap<Id, Type>,
    ids: FxHashMap<Type, Id>,
    int8: bool,
    int16: bool,
    float16: bool,
}

impl Types {
    pub fn new(module: &Module) -> Self {
        let mut types = Types {
            by_id: FxHashMap::default(),
            ids: FxHashMap::default(),
            int8: module.declares(Capability::Int8),
            int16: module.declares(Capability::Int16),
            float16: module.declares(Capability::Float16),
        };
        for instruction in module.instructions.iter().take_while(|global| !global.is(Opcode::Function)) {
            // A second declaration of a type is another type, which only stands out if it is left alone.
            if let Some(ty) = types.decode(instruction).filter(|ty| !types.ids.contains_key(ty)) {
                types.by_id.insert(instruction.words[1], ty);
                types.ids.insert(ty, instruction.words[1]);
            }
        }
        types
    }

    fn decode(&self, declaration: &Instruction) -> Option<Type> {
        let composite = |part, size: u32, rank| {
            let part = self.get(part).filter(|part| part.rank() == rank && (2..=MAX_SIZE).contains(&size))?;
            Some(part.with_dims(&[&[Dim::fixed(size.into())], part.dims()].concat()))
        };
        match (declaration.opcode?, declaration.words.get(2..)?) {
            (Opcode::TypeBool, []) => Some(Type::int(1)),
            (Opcode::TypeInt, &[width @ (8 | 16 | 32 | 64), signed @ (0 | 1)]) => {
                Some(integer(width, signed == 1))
            }
            (Opcode::TypeFloat, &[width, ref encoding @ ..]) => {
                float_format(width, encoding).map(Type::float)
            }
            (Opcode::TypeVector, &[component, size]) => composite(component, size, 0),
            (Opcode::TypeMatrix, &[column, size]) => composite(column, size, 1),
            _ => None,
        }
    }

    /// The type that `id` declares, if we model it.
    pub fn get(&self, id: Id) -> Option<Type> {
        self.by_id.get(&id).copied()
    }

    /// The type of the value `id`, if we model it.
    pub fn of(&self, module: &Module, id: Id) -> Option<Type> {
        self.get(module.definition(id)?.result_type?)
    }

    /// The id of `ty`, if the module declares it.
    pub fn id(&self, ty: Type) -> Option<Id> {
        self.ids.get(&ty).copied()
    }

    /// Whether the module's capabilities let values of `ty` only be loaded, stored and converted.
    pub fn is_storage_only(&self, ty: Type) -> bool {
        match ty.element().kind() {
            TypeKind::Int(8, _) => !self.int8,
            TypeKind::Int(16, _) => !self.int16,
            TypeKind::Float(format) => format.width() == 16 && !self.float16,
            _ => false,
        }
    }

    /// What `instruction` defines, if that is undefined or a constant whose every lane is known.
    pub fn literal(&self, module: &Module, instruction: &Instruction) -> Option<(Op, Type)> {
        let ty = self.get(instruction.result_type?)?;
        if instruction.is(Opcode::Undef) {
            return Some((Op::Poison, ty));
        }
        let mut lanes = Vec::new();
        self.push_lanes(module, instruction, ty, &mut lanes)?;
        Some((Op::Constant(Constant::from_lanes(lanes)), ty))
    }

    fn push_lanes(
        &self,
        module: &Module,
        constant: &Instruction,
        ty: Type,
        lanes: &mut Vec<Bits>,
    ) -> Option<()> {
        if self.get(constant.result_type?)? != ty {
            return None;
        }
        let (width, size) = (ty.constant_width()?, ty.dims().first().map(|dim| dim.size as usize));
        let mut push_part = |&part| self.push_lanes(module, module.definition(part)?, ty.row(1), lanes);
        match (constant.opcode?, &constant.words[3..], size) {
            (Opcode::ConstantComposite, parts, Some(size)) if parts.len() == size => {
                parts.iter().try_for_each(push_part)?;
            }
            (Opcode::ConstantCompositeReplicateEXT, [part], Some(size)) => {
                (0..size).try_for_each(|_| push_part(part))?;
            }
            (Opcode::ConstantNull, ..) => lanes.resize(lanes.len() + ty.min_lanes()? as usize, Bits::ZERO),
            (Opcode::ConstantTrue, _, None) if width == 1 => lanes.push(Bits::ONE),
            (Opcode::ConstantFalse, _, None) if width == 1 => lanes.push(Bits::ZERO),
            (Opcode::Constant, &[word], None) if (8..=32).contains(&width) => {
                lanes.push(truncate(word.into(), width).into());
            }
            (Opcode::Constant, &[low, high], None) if width == 64 => {
                lanes.push((u64::from(high) << 32 | u64::from(low)).into());
            }
            _ => return None,
        }
        Some(())
    }
}

fn float_format(width: u32, encoding: &[u32]) -> Option<FloatFormat> {
    match (width, encoding.first().map(|&encoding| FPEncoding::from_u32(encoding))) {
        (16, None) => Some(FloatFormat::F16),
        (32, None) => Some(FloatFormat::F32),
        (64, None) => Some(FloatFormat::F64),
        (16, Some(Some(FPEncoding::BFloat16KHR))) => Some(FloatFormat::BF16),
        (8, Some(Some(FPEncoding::Float8E4M3EXT))) => Some(FloatFormat::F8E4M3FN),
        (8, Some(Some(FPEncoding::Float8E5M2EXT))) => Some(FloatFormat::F8E5M2),
        _ => None,
    }
}

/// The type that an `OpTypeInt` declares.
pub fn integer(width: u32, signed: bool) -> Type {
    Type::new(TypeKind::Int(width, if signed { Signedness::SpirvSigned } else { Signedness::Signless }))
}

/// Whether `ty` is a scalar that an `OpTypeInt` declares.
pub fn is_integer(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Int(8.., _))
}

/// The value of a literal, if it is an integer constant.
pub fn number(literal: &Op, ty: Type) -> Option<i128> {
    match (literal, ty.kind()) {
        (Op::Constant(Constant::Splat(bits)), &TypeKind::Int(width, Signedness::SpirvSigned)) => {
            bits.to_signed(width).map(i128::from)
        }
        (Op::Constant(Constant::Splat(bits)), _) if is_integer(ty) => bits.to_u64().map(i128::from),
        _ => None,
    }
}

/// The lowest `width` bits.
pub fn truncate(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> (64 - width)
}

/// A scalar in 64 bits, with its sign extended if its type is signed.
pub fn extend(bits: &Bits, ty: Type) -> u64 {
    let extended = match *ty.kind() {
        TypeKind::Int(width, Signedness::SpirvSigned) => bits.to_signed(width).map(i64::cast_unsigned),
        _ => bits.to_u64(),
    };
    extended.expect("no modelled scalar is wider than 64 bits")
}
