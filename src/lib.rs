//! Canonicalizes and folds MLIR's vector dialect in an e-graph.

mod error;
mod ir;
mod ops;
mod verify;

pub use error::{Error, Span};
pub use ir::{
    Access, Bits, Combiner, Constant, Contraction, Dim, Flags, FloatFormat, Function, Index, Ints, Lanewise,
    Masked, Memory, MemoryKind, Op, Position, Signedness, Transfer, Type, TypeKind, Value,
};
pub use ops::TypeError;
pub use verify::Problem;
