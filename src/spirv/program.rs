//! A module that has passed the verifier, with all that the later stages ask about it.

use spirv::Op as Opcode;

use super::computed::Bounds;
use super::decorations::{Class, Decorations};
use super::error::Result;
use super::flow::{Flow, Place};
use super::module::{Id, Module};
use super::types::{Types, number};
use super::verify::verify;
use crate::ir::{Op, Type};

pub struct Program<'a> {
    pub module: Module<'a>,
    pub flow: Flow,
    pub types: Types,
    pub decorations: Decorations<'a>,
    pub bounds: Bounds,
    /// By instruction.
    pinned: Vec<bool>,
}

impl<'a> Program<'a> {
    pub fn read(words: &'a [u32]) -> Result<Self> {
        let module = Module::read(words)?;
        let flow = Flow::new(&module)?;
        let types = Types::new(&module);
        verify(&module, &flow, &types)?;
        let mut pinned = vec![false; module.instructions.len()];
        for (at, instruction) in module.instructions.iter().enumerate() {
            let mut pin = |id| module.definer(id).into_iter().for_each(|definer| pinned[definer] = true);
            instruction.unknown.iter().copied().for_each(&mut pin);
            if flow.block_of(at).is_none() {
                let targets = instruction.annotated().len();
                let others = if instruction.is(Opcode::GroupDecorate) { targets + 1 } else { targets };
                module.uses(instruction).skip(others).for_each(|(_, id)| pin(id));
            }
        }
        let (decorations, bounds) = (Decorations::new(&module), Bounds::new(&module));
        Ok(Program { module, flow, types, decorations, bounds, pinned })
    }

    /// Whether the result of an instruction must stay under its id, because an operand that we do not know
    /// might name it, or an instruction outside the blocks does.
    pub fn is_pinned(&self, instruction: usize) -> bool {
        self.pinned[instruction]
    }

    /// By instruction: how many operands in blocks name its result.
    pub fn count_uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.module.instructions.len()];
        for at in self.flow.blocks.iter().flat_map(|block| block.instructions.start..=block.terminator()) {
            self.module.uses(&self.module[at]).for_each(|(_, id)| uses[self.definer(id)] += 1);
        }
        uses
    }

    /// The number of the instruction that defines an id which a known operand names.
    pub fn definer(&self, id: Id) -> usize {
        self.module.definer(id).expect("the verifier has seen every id")
    }

    /// The block of a label that a branch, merge instruction or phi names.
    pub fn block(&self, label: Id) -> usize {
        self.flow.labelled(&self.module, label).expect("the verifier has seen every label")
    }

    /// The decorations that a replacement of the value `id` must have. Those of a global, such as `SpecId`,
    /// describe its declaration and not its uses.
    pub fn class(&self, id: Id) -> Class {
        match self.flow.place(self.definer(id)) {
            Place::Global => Class::PLAIN,
            _ => self.decorations.class(id),
        }
    }

    /// The integer constant that `id` is to a validator, whatever its decorations.
    pub fn integer(&self, id: Id) -> Option<i128> {
        let constant =
            self.module.definition(id).filter(|it| it.is(Opcode::Constant) || it.is(Opcode::ConstantNull))?;
        let (op, ty) = self.types.literal(&self.module, constant)?;
        number(&op, ty)
    }

    /// The constant or undefined value that `id` is. A decorated one is left alone: it may be a built-in.
    pub fn literal(&self, id: Id) -> Option<(Op, Type)> {
        let definition = self.module.definition(id)?;
        let is_candidate = definition.opcode.is_some_and(|it| it.is_constant() || it == Opcode::Undef);
        if !is_candidate || self.decorations.class(id) != Class::PLAIN {
            return None;
        }
        self.types.literal(&self.module, definition)
    }
}
