//! Splits words into instructions, and finds where each id is defined and used.

use std::fmt::Display;
use std::ops::{Index, Range};

use rspirv::grammar::OperandKind;
use rustc_hash::FxHashMap;
use spirv::{Capability, Op};

use super::error::{Result, SpirvError};
use super::grammar::{self, Context, Scan, Stop};

/// A SPIR-V `<id>`.
pub type Id = u32;

pub const HEADER_WORDS: usize = 5;
/// Where the header has the bound on ids.
pub const BOUND_WORD: usize = 3;
/// The universal limit on that bound.
pub const MAX_BOUND: Id = 0x3F_FFFF;

/// A view of a module's words. Instructions are known by their number.
pub struct Module<'a> {
    pub words: &'a [u32],
    pub instructions: Vec<Instruction<'a>>,
    /// By id: one more than the number of its instruction, or 0.
    definers: Vec<u32>,
    /// The offset of every id operand.
    uses: Vec<u32>,
    /// By offset: the kinds of the id operands that are no plain `IdRef`.
    kinds: FxHashMap<usize, OperandKind>,
}

pub struct Instruction<'a> {
    /// `None` if it is newer than our grammar.
    pub opcode: Option<Op>,
    pub words: &'a [u32],
    pub offset: usize,
    pub result_type: Option<Id>,
    pub result: Option<Id>,
    /// Its last words, if we do not know which of them are ids.
    pub unknown: &'a [u32],
    uses: Range<u32>,
}

impl<'a> Module<'a> {
    pub fn read(words: &'a [u32]) -> Result<Self> {
        let bound = read_header(words)?;
        let mut module = Module {
            words,
            instructions: Vec::with_capacity(words.len() / 4),
            definers: vec![0; bound as usize],
            uses: Vec::with_capacity(words.len() / 2),
            kinds: FxHashMap::default(),
        };
        let mut offset = HEADER_WORDS;
        while offset < words.len() {
            let instruction = Instruction::read(words, offset)?;
            offset += instruction.words.len();
            module.define(instruction)?;
        }
        (0..module.instructions.len()).try_for_each(|at| module.scan(at))?;
        Ok(module)
    }

    fn define(&mut self, instruction: Instruction<'a>) -> Result<()> {
        if let Some(id) = instruction.result {
            let bound = self.definers.len();
            if id == 0 || id as usize >= bound {
                return Err(
                    instruction.invalid(format_args!("defines %{id}, but ids are above 0 and below {bound}"))
                );
            }
            if let Some(first) = self.definition(id) {
                let first = first.offset;
                return Err(instruction.invalid(format_args!("defines %{id} again, after word {first}")));
            }
            self.definers[id as usize] = self.instructions.len() as u32 + 1;
        }
        self.instructions.push(instruction);
        Ok(())
    }

    fn scan(&mut self, at: usize) -> Result<()> {
        let Instruction { words, offset, result, result_type, .. } = self[at];
        let Some((opcode, operands)) = grammar::operands(words[0] & 0xFFFF) else {
            // Its result, if it has one, is the first or second operand, and nothing else defines that.
            for &id in words[1..].iter().take(2).filter(|&&id| id != 0) {
                if let Some(definer @ 0) = self.definers.get_mut(id as usize) {
                    *definer = at as u32 + 1;
                }
            }
            self.instructions[at].unknown = &words[1..];
            return Ok(());
        };
        let (mut uses, mut kinds) = (std::mem::take(&mut self.uses), std::mem::take(&mut self.kinds));
        let first_use = uses.len() as u32;
        let start = 1 + usize::from(result.is_some()) + usize::from(result_type.is_some());
        let on_id = |word, kind| {
            uses.push((offset + word) as u32);
            if kind != OperandKind::IdRef {
                kinds.insert(offset + word, kind);
            }
        };
        let mut scan = Scan { context: self, opcode, words, at: start, on_id };
        match (scan.run(operands), scan.at) {
            (Ok(()), _) => {}
            (Err(Stop::Unknown), known) => self.instructions[at].unknown = &words[known..],
            (Err(Stop::Malformed(fault)), _) => return Err(self[at].malformed(fault)),
        }
        self.instructions[at].uses = first_use..uses.len() as u32;
        (self.uses, self.kinds) = (uses, kinds);
        Ok(())
    }

    /// The number of the instruction that defines `id`.
    pub fn definer(&self, id: Id) -> Option<usize> {
        (*self.definers.get(id as usize)? as usize).checked_sub(1)
    }

    pub fn definition(&self, id: Id) -> Option<&Instruction<'a>> {
        self.definer(id).map(|at| &self[at])
    }

    /// The instruction that declares the type of the value `id`.
    pub fn type_of(&self, id: Id) -> Option<&Instruction<'a>> {
        self.definition(self.definition(id)?.result_type?)
    }

    /// The offset and id of each operand that is known to be an id, apart from the result and its type.
    pub fn uses(&self, instruction: &Instruction) -> impl Iterator<Item = (usize, Id)> + use<'_> {
        let offsets = &self.uses[instruction.uses.start as usize..instruction.uses.end as usize];
        offsets.iter().map(|&offset| (offset as usize, self.words[offset as usize]))
    }

    /// The instruction that has the word at `offset`.
    pub fn holder(&self, offset: usize) -> &Instruction<'a> {
        &self[self.instructions.partition_point(|it| it.offset <= offset) - 1]
    }

    /// Whether the id at this offset is a scope, memory semantics or anything else.
    pub fn kind_of_use(&self, offset: usize) -> OperandKind {
        self.kinds.get(&offset).copied().unwrap_or(OperandKind::IdRef)
    }

    /// Most capabilities imply `Shader`, and all modules without it are kernels.
    pub fn is_shader(&self) -> bool {
        let shaders = [Capability::Shader, Capability::Geometry, Capability::Tessellation];
        shaders.into_iter().any(|it| self.declares(it)) || !self.declares(Capability::Kernel)
    }

    pub fn declares(&self, capability: Capability) -> bool {
        let mut capabilities = self.instructions.iter().take_while(|first| first.is(Op::Capability));
        capabilities.any(|declaration| declaration.words[1] == capability as u32)
    }
}

impl<'a> Index<usize> for Module<'a> {
    type Output = Instruction<'a>;

    fn index(&self, at: usize) -> &Instruction<'a> {
        &self.instructions[at]
    }
}

impl Context for Module<'_> {
    fn set_name(&self, id: Id) -> Option<&[u32]> {
        self.definition(id).filter(|set| set.is(Op::ExtInstImport)).map(|set| &set.words[2..])
    }

    fn literal_words(&self, id: Id) -> Option<usize> {
        let width = self.type_of(id).filter(|ty| ty.is(Op::TypeInt))?.words.get(2)?;
        Some(width.div_ceil(32) as usize)
    }
}

/// Returns the bound on ids.
fn read_header(words: &[u32]) -> Result<Id> {
    let fault = |offset, message: String| Err(SpirvError::malformed(offset, message));
    match *words {
        [magic, ..] if magic != spirv::MAGIC_NUMBER => {
            fault(0, format!("{magic:#010x} is not the magic number of SPIR-V"))
        }
        [_, version, ..] if version & 0xFFFF_00FF != 0x0001_0000 => {
            fault(1, format!("{version:#010x} is not a version 1.x of SPIR-V"))
        }
        [_, _, _, bound, _, ..] if bound > MAX_BOUND => {
            fault(BOUND_WORD, format!("the bound on ids is {bound}, above the limit of {MAX_BOUND}"))
        }
        _ if u32::try_from(words.len()).is_err() => {
            fault(0, "the module is above the limit of 16 GiB".into())
        }
        [_, _, _, bound, _, ..] => Ok(bound),
        _ => fault(words.len(), format!("the module ends inside its header of {HEADER_WORDS} words")),
    }
}

impl<'a> Instruction<'a> {
    fn read(module: &'a [u32], offset: usize) -> Result<Self> {
        let (count, left) = (module[offset] as usize >> 16, module.len() - offset);
        let grammar = grammar::operands(module[offset] & 0xFFFF);
        let mut instruction = Instruction {
            opcode: grammar.map(|(opcode, _)| opcode),
            words: &module[offset..][..count.clamp(1, left)],
            offset,
            result_type: None,
            result: None,
            unknown: &[],
            uses: 0..0,
        };
        if count == 0 {
            return Err(instruction.malformed("has a word count of 0"));
        }
        if count > left {
            return Err(
                instruction.malformed(format_args!("has {count} words, but the module ends after {left}"))
            );
        }
        for (at, operand) in grammar.iter().flat_map(|(_, operands)| operands.iter().take(2)).enumerate() {
            let word = instruction.words.get(at + 1).copied();
            match operand.kind {
                OperandKind::IdResultType => instruction.result_type = word,
                OperandKind::IdResult => instruction.result = word,
                _ => break,
            }
            if word.is_none() {
                return Err(instruction.malformed("ends before its result"));
            }
        }
        Ok(instruction)
    }

    pub fn is(&self, opcode: Op) -> bool {
        self.opcode == Some(opcode)
    }

    /// The ids that it names or decorates, which need not outlive it.
    pub fn annotated(&self) -> &'a [Id] {
        match self.opcode {
            Some(Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString) => &self.words[1..2],
            Some(Op::GroupDecorate) => &self.words[2..],
            _ => &[],
        }
    }

    /// The value and the parent block of each input of a phi.
    pub fn phi_inputs(&self) -> &'a [[Id; 2]] {
        self.words[3..].as_chunks().0
    }

    pub fn invalid(&self, predicate: impl Display) -> SpirvError {
        SpirvError::Invalid { offset: self.offset, message: self.sentence(predicate) }
    }

    pub fn malformed(&self, predicate: impl Display) -> SpirvError {
        SpirvError::malformed(self.offset, self.sentence(predicate))
    }

    fn sentence(&self, predicate: impl Display) -> String {
        match self.opcode {
            Some(opcode) => format!("Op{opcode:?} {predicate}"),
            None => format!("the instruction with opcode {} {predicate}", self.words[0] & 0xFFFF),
        }
    }
}

/// Appends an instruction to `words`.
pub fn emit(words: &mut Vec<u32>, opcode: Op, operands: impl IntoIterator<Item = u32>) {
    let start = words.len();
    words.push(opcode as u32);
    words.extend(operands);
    words[start] |= ((words.len() - start) as u32) << 16;
}
