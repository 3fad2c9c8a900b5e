//! Canonicalizes and folds MLIR's vector dialect in an e-graph.

mod engine;
mod error;
mod fold;
mod ir;
mod ops;
#[path = "../rewrites/mod.rs"]
mod rewrites;
pub mod soundness;
mod verify;

pub use engine::{Cost, Expr, Generic, Llvm, Rule, RuleKind, Spirv, Target, Term};
pub use error::{Error, Span};
pub use ir::{
    Access, Bits, Combiner, Constant, Contraction, Dim, Flags, FloatFormat, Function, Index, Ints, Lanewise,
    Masked, Memory, MemoryKind, Op, Position, Signedness, Transfer, Type, TypeKind, Value,
};
pub use ops::TypeError;
pub use verify::Problem;
