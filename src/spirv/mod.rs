//! The SPIR-V front end: words in, the engine on their moves, arithmetic and phis, words out.

mod aggregates;
mod arithmetic;
mod budget;
mod computed;
mod copies;
mod decorations;
mod edit;
mod error;
mod flow;
mod globals;
mod grammar;
mod lift;
mod lower;
mod module;
mod moves;
mod pipeline;
mod program;
mod target;
mod types;
mod undefined;
mod unroll;
mod verify;

use std::borrow::Cow;

use crate::canonicalizer::Canonicalizer;
use crate::report::Report;
use program::Program;

pub use error::SpirvError;

/// Canonicalizes the composite instructions of a SPIR-V module, of either byte order.
///
/// ```
/// // A library with nothing in it: OpCapability Shader, OpCapability Linkage and OpMemoryModel.
/// let module = [0x0723_0203, 0x0001_0000, 0, 1, 0, 0x0002_0011, 1, 0x0002_0011, 5, 0x0003_000E, 0, 1];
/// assert_eq!(lanefold::canonicalize_spirv(&module)?, module);
/// # Ok::<(), lanefold::SpirvError>(())
/// ```
pub fn canonicalize_spirv(words: &[u32]) -> Result<Vec<u32>, SpirvError> {
    Canonicalizer::new().run_spirv(words).map(|(words, _)| words)
}

/// Checks a SPIR-V module's ids, the types of its composite instructions, dominance and structured
/// selections. That is what lanefold relies on, and far less than `spirv-val` checks.
///
/// ```
/// // OpCapability Linkage, and then an OpMemoryModel that is cut short.
/// let module = [0x0723_0203, 0x0001_0000, 0, 1, 0, 0x0002_0011, 5, 0x0003_000E, 0];
/// assert_eq!(lanefold::verify_spirv(&module).unwrap_err().offset(), Some(7));
/// ```
pub fn verify_spirv(words: &[u32]) -> Result<(), SpirvError> {
    Program::read(&swap_if(is_swapped(words), words.into())).map(drop)
}

impl Canonicalizer {
    /// Verifies a SPIR-V module, canonicalizes it, and verifies the result. The [`target`](Self::target)
    /// plays no part, and the report counts instructions as ops.
    ///
    /// ```
    /// let module = [0x0723_0203, 0x0001_0000, 0, 1, 0, 0x0002_0011, 1, 0x0002_0011, 5, 0x0003_000E, 0, 1];
    /// let (words, report) = lanefold::Canonicalizer::new().unroll(16).run_spirv(&module)?;
    /// assert_eq!((words.len(), report.after.ops, report.after.moves), (12, 3, 0));
    /// # Ok::<(), lanefold::SpirvError>(())
    /// ```
    pub fn run_spirv(&self, words: &[u32]) -> Result<(Vec<u32>, Report), SpirvError> {
        let (output, report) = pipeline::run(self, swap_if(is_swapped(words), words.into()))?;
        Ok((swap_if(is_swapped(words), output).into_owned(), report))
    }

    /// [`run_spirv`](Self::run_spirv) on the bytes of a file.
    ///
    /// ```
    /// let refused = lanefold::Canonicalizer::new().run_spirv_bytes(&[3, 2, 0x23, 7, 0]).unwrap_err();
    /// assert_eq!(refused.to_string(), "word 1: the module ends inside a word");
    /// ```
    pub fn run_spirv_bytes(&self, bytes: &[u8]) -> Result<(Vec<u8>, Report), SpirvError> {
        let (words, report) = self.run_spirv(&words_of(bytes)?)?;
        Ok((words.into_iter().flat_map(u32::to_le_bytes).collect(), report))
    }
}

pub(crate) fn words_of(bytes: &[u8]) -> Result<Vec<u32>, SpirvError> {
    match bytes.as_chunks() {
        (words, []) => Ok(words.iter().copied().map(u32::from_le_bytes).collect()),
        (words, _) => Err(SpirvError::malformed(words.len(), "the module ends inside a word")),
    }
}

fn is_swapped(words: &[u32]) -> bool {
    words.first() == Some(&spirv::MAGIC_NUMBER.swap_bytes())
}

fn swap_if(swap: bool, words: Cow<[u32]>) -> Cow<[u32]> {
    if swap { words.iter().map(|word| word.swap_bytes()).collect() } else { words }
}
