//! Canonicalizes and folds MLIR's vector dialect and SPIR-V's composites in an e-graph.

mod canonicalizer;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod demands;
mod engine;
mod error;
mod fold;
mod ir;
mod limits;
pub mod mirror;
mod module;
mod ops;
mod options;
mod parallel;
mod report;
#[path = "../rewrites/mod.rs"]
mod rewrites;
pub mod soundness;
#[cfg(feature = "spirv")]
mod spirv;
mod text;
mod threads;
mod unroll;
mod verify;

pub use canonicalizer::Canonicalizer;
pub use engine::{
    Cost, Counts, Cpu, Expr, Generic, Llvm, Rule, RuleInfo, RuleKind, Spirv, TableError, Target, Term,
};
pub use error::{Error, Span};
pub use ir::{
    Access, AffineKind, AffineMap, Bits, BlockId, Combiner, Constant, Contraction, Dim, Flags, FloatFormat,
    Function, Index, Ints, Lanewise, Masked, Memory, MemoryKind, Op, OpId, Position, Signedness, Transfer,
    Type, TypeKind, Value,
};
pub use module::{BlockRef, Builder, Module, OpRef};
pub use ops::TypeError;
pub use options::{OptionError, OptionInfo, OptionKind};
pub use report::{Alternative, Explanation, KeptLoop, Report};
#[cfg(feature = "spirv")]
pub use spirv::{SpirvError, canonicalize_spirv, verify_spirv};
pub use text::{text_of, without_comments};
pub use threads::Threads;
pub use verify::Problem;

/// Canonicalizes MLIR text with the default options.
///
/// ```
/// let text = "func.func @same(%v: vector<4xf32>) -> vector<4xf32> { return %v : vector<4xf32> }";
/// assert_eq!(lanefold::canonicalize(text)?, text);
/// # Ok::<(), lanefold::Error>(())
/// ```
pub fn canonicalize(text: &str) -> Result<String, Error> {
    Canonicalizer::new().run_text(text.to_owned()).map(|(text, _)| text)
}

/// The examples of the manual run as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
