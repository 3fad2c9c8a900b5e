//! Which words of an instruction are ids, according to `rspirv`'s tables.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{self, LogicalOperand, OperandKind as Kind, OperandQuantifier};
use spirv::Op;

/// The operands of the instruction with this opcode, its result type and result included.
pub fn operands(opcode: u32) -> Option<(Op, &'static [LogicalOperand])> {
    static BY_OPCODE: LazyLock<Vec<Option<&grammar::Instruction>>> = LazyLock::new(|| {
        let mut table = Vec::new();
        for entry in grammar::INSTRUCTION_TABLE.iter() {
            table.resize(table.len().max(entry.opcode as usize + 1), None);
            table[entry.opcode as usize] = Some(entry);
        }
        table
    });
    BY_OPCODE.get(opcode as usize)?.map(|entry| (entry.opcode, entry.operands))
}

/// The operands of an instruction of the extended set called `set`, if we know them.
pub fn extended_operands(set: &[u32], opcode: u32) -> Option<&'static [LogicalOperand]> {
    let named =
        |prefix: &str| set.iter().flat_map(|word| word.to_le_bytes()).take(prefix.len()).eq(prefix.bytes());
    let entry = if named("GLSL.std.450\0") || named("NonSemantic.") || named("SPV_AMD_") {
        return Some(IDS);
    } else if named("OpenCL.std\0") {
        grammar::OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(opcode)
    } else if named("OpenCL.DebugInfo.100\0") {
        grammar::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE.lookup_opcode(opcode)
    } else {
        None
    };
    entry.map(|entry| entry.operands)
}

const IDS: &[LogicalOperand] =
    &[LogicalOperand { kind: Kind::IdRef, quantifier: OperandQuantifier::ZeroOrMore }];

/// What the operands of an instruction depend on, besides its own words.
pub trait Context {
    /// The name of the extended instruction set `id`, unless it is none.
    fn set_name(&self, id: u32) -> Option<&[u32]>;
    /// The words in a literal of the integer type that the value `id` has, if that is known.
    fn literal_words(&self, id: u32) -> Option<usize>;
}

/// Why a [`Scan`] stopped before the end of the grammar.
pub enum Stop {
    /// Nothing is known of the remaining words: any of them might be an id.
    Unknown,
    Malformed(&'static str),
}

/// A walk over the operands of one instruction.
pub struct Scan<'a, C, F> {
    pub context: &'a C,
    pub opcode: Op,
    pub words: &'a [u32],
    /// The next word.
    pub at: usize,
    /// Called with the place of each id among the words, and its kind.
    pub on_id: F,
}

impl<C: Context, F: FnMut(usize, Kind)> Scan<'_, C, F> {
    /// Walks over all remaining words. It leaves the result type and the result to the caller.
    pub fn run(&mut self, operands: &[LogicalOperand]) -> Result<(), Stop> {
        self.operands(operands)?;
        if self.at < self.words.len() { Err(Stop::Malformed("has more words than operands")) } else { Ok(()) }
    }

    fn operands(&mut self, operands: &[LogicalOperand]) -> Result<(), Stop> {
        for operand in operands {
            let more = |scan: &Self| scan.at < scan.words.len();
            match operand.quantifier {
                _ if matches!(operand.kind, Kind::IdResultType | Kind::IdResult) => {}
                OperandQuantifier::One => self.operand(operand.kind)?,
                OperandQuantifier::ZeroOrOne if more(self) => self.operand(operand.kind)?,
                OperandQuantifier::ZeroOrOne => {}
                OperandQuantifier::ZeroOrMore => {
                    while more(self) {
                        self.operand(operand.kind)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn word(&mut self) -> Result<u32, Stop> {
        let word = *self.words.get(self.at).ok_or(Stop::Malformed("ends before its operands do"))?;
        self.at += 1;
        Ok(word)
    }

    fn id(&mut self, kind: Kind) -> Result<(), Stop> {
        self.word()?;
        (self.on_id)(self.at - 1, kind);
        Ok(())
    }

    fn operand(&mut self, kind: Kind) -> Result<(), Stop> {
        match kind {
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => self.id(kind)?,
            Kind::LiteralString => while self.word()? >> 24 != 0 {},
            Kind::PairIdRefIdRef => (0..2).try_for_each(|_| self.id(Kind::IdRef))?,
            Kind::PairIdRefLiteralInteger => self.id(Kind::IdRef).and_then(|()| self.word().map(drop))?,
            Kind::PairLiteralIntegerIdRef => {
                self.at += self.context.literal_words(self.words[1]).ok_or(Stop::Unknown)?;
                self.id(Kind::IdRef)?;
            }
            Kind::LiteralContextDependentNumber | Kind::Decoration | Kind::ExecutionMode => {
                self.word()?;
                match self.opcode {
                    Op::DecorateId | Op::MemberDecorateIdEXT | Op::ExecutionModeId => self.operands(IDS)?,
                    _ => self.at = self.words.len(),
                }
            }
            Kind::LiteralExtInstInteger => {
                let set = self.context.set_name(self.words[self.at - 1]);
                let set = set.ok_or(Stop::Malformed("does not name an OpExtInstImport"))?;
                let operands = extended_operands(set, self.word()?).ok_or(Stop::Unknown)?;
                self.operands(operands)?;
            }
            Kind::LiteralSpecConstantOpInteger => match operands(self.word()?).ok_or(Stop::Unknown)? {
                (Op::SpecConstantOp, _) => return Err(Stop::Malformed("cannot hold itself")),
                (_, operands) => self.operands(operands)?,
            },
            Kind::ImageOperands
            | Kind::LoopControl
            | Kind::MemoryAccess
            | Kind::TensorOperands
            | Kind::TensorAddressingOperands => {
                // Parameters follow in the order of their bits, which `rspirv` keeps only bit by bit.
                let mask = self.word()?;
                for bit in (0..u32::BITS - mask.leading_zeros()).map(|bit| mask & 1 << bit) {
                    if bit != 0 {
                        self.operands(&flag(kind, bit).ok_or(Stop::Unknown)?.additional_operands())?;
                    }
                }
            }
            Kind::OpenclDebuginfo100(_) => return Err(Stop::Unknown),
            _ => drop(self.word()?),
        }
        Ok(())
    }
}

/// One bit of a mask whose bits can have parameters.
fn flag(kind: Kind, bit: u32) -> Option<Operand> {
    match kind {
        Kind::ImageOperands => spirv::ImageOperands::from_bits(bit).map(Operand::from),
        Kind::LoopControl => spirv::LoopControl::from_bits(bit).map(Operand::from),
        Kind::MemoryAccess => spirv::MemoryAccess::from_bits(bit).map(Operand::from),
        Kind::TensorOperands => spirv::TensorOperands::from_bits(bit).map(Operand::from),
        _ => spirv::TensorAddressingOperands::from_bits(bit).map(Operand::from),
    }
}
