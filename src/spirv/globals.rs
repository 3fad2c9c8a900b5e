//! Finds the ids of types, constants and undefined values, and declares those that a module lacks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op as Opcode;

use super::edit::Edit;
use super::module::{Id, emit};
use super::program::Program;
use super::types::{extend, integer, number};
use crate::ir::{Bits, Constant, Op, Type, TypeKind};

pub struct Globals<'m> {
    program: &'m Program<'m>,
    /// The instruction that new declarations precede.
    end: usize,
    new_types: FxHashMap<Type, Id>,
    new_integers: FxHashMap<Id, i128>,
    /// Filled on first use, which most runs do not have.
    literals: Option<FxHashMap<(Op, Type), Id>>,
}

impl<'m> Globals<'m> {
    pub fn new(program: &'m Program<'m>) -> Self {
        let functions = program.flow.functions.first().map_or(0, |first| first.instructions.start);
        // An `OpLine` just before the first function belongs to it.
        let last = program.module.instructions[..functions].iter().rposition(|it| !it.is(Opcode::Line));
        Globals {
            program,
            end: last.map_or(0, |last| last + 1),
            new_types: FxHashMap::default(),
            new_integers: FxHashMap::default(),
            literals: None,
        }
    }

    /// The id of a declared type, of a vector of a declared type, or of an integer type.
    pub fn ty(&mut self, edit: &mut Edit, ty: Type) -> Id {
        if let Some(id) = self.program.types.id(ty).or_else(|| self.new_types.get(&ty).copied()) {
            return id;
        }
        let (opcode, operands) = match *ty.kind() {
            TypeKind::Int(width, _) => (Opcode::TypeInt, [width, u32::from(ty == integer(width, true))]),
            _ => (Opcode::TypeVector, [self.ty(edit, ty.element()), ty.dims()[0].size as u32]),
        };
        let id = edit.fresh_id();
        emit(edit.before(self.end), opcode, [id].into_iter().chain(operands));
        self.new_types.insert(ty, id);
        id
    }

    pub fn scalar(&mut self, edit: &mut Edit, bits: u64, ty: Type) -> Id {
        self.literal(edit, &Op::Constant(Constant::Splat(bits.into())), ty)
    }

    /// The id of a constant, or of an undefined value if `op` is none.
    pub fn literal(&mut self, edit: &mut Edit, op: &Op, ty: Type) -> Id {
        if *ty.kind() == TypeKind::Index {
            // Whatever does not fit in 32 bits is as far out of range as their largest number.
            return match op {
                Op::Constant(Constant::Splat(bits)) => {
                    self.scalar(edit, extend(bits, ty).min(u32::MAX.into()), integer(32, false))
                }
                _ => self.literal(edit, op, integer(32, false)),
            };
        }
        let key = (op.clone(), ty);
        if let Some(&id) = self.literals().get(&key) {
            return id;
        }
        let (opcode, operands) = match op {
            Op::Constant(constant) => self.constant(edit, constant, ty),
            _ => (Opcode::Undef, SmallVec::new()),
        };
        let (declared, id) = (self.ty(edit, ty), edit.fresh_id());
        emit(edit.before(self.end), opcode, [declared, id].into_iter().chain(operands));
        self.new_integers.extend(number(op, ty).map(|value| (id, value)));
        self.literals().insert(key, id);
        id
    }

    /// The integer constant that `id` is, old or new.
    pub fn integer(&self, id: Id) -> Option<i128> {
        self.new_integers.get(&id).copied().or_else(|| self.program.integer(id))
    }

    fn constant(&mut self, edit: &mut Edit, constant: &Constant, ty: Type) -> (Opcode, SmallVec<[u32; 4]>) {
        let lane = |at: u64| constant.lane(at as usize).expect("all bits of a SPIR-V constant are known");
        if let [outer, inner @ ..] = ty.dims() {
            let width = inner.first().map_or(1, |dim| dim.size);
            let part = |at| {
                let lanes = (at * width..(at + 1) * width).map(lane).cloned().collect();
                self.literal(edit, &Op::Constant(Constant::from_lanes(lanes)), ty.row(1))
            };
            return (Opcode::ConstantComposite, (0..outer.size).map(part).collect());
        }
        let bits = extend(lane(0), ty);
        let (opcode, words) = match ty.constant_width() {
            Some(1) if *lane(0) == Bits::ZERO => (Opcode::ConstantFalse, 0),
            Some(1) => (Opcode::ConstantTrue, 0),
            Some(64) => (Opcode::Constant, 2),
            _ => (Opcode::Constant, 1),
        };
        (opcode, SmallVec::from_slice(&[bits as u32, (bits >> 32) as u32][..words]))
    }

    fn literals(&mut self) -> &mut FxHashMap<(Op, Type), Id> {
        let (program, end) = (self.program, self.end);
        self.literals.get_or_insert_with(|| {
            // In reverse, so that the first of two equal literals wins.
            let ids = program.module.instructions[..end].iter().rev().filter_map(|global| global.result);
            ids.filter_map(|id| Some((program.literal(id)?, id))).collect()
        })
    }
}
