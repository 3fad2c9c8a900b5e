//! Canonicalizes and folds MLIR's vector dialect in an e-graph.

mod ir;
mod ops;

pub use ir::{
    Access, Bits, Combiner, Constant, Contraction, Dim, Flags, FloatFormat, Function, Index, Ints, Lanewise,
    Masked, Memory, MemoryKind, Op, Position, Signedness, Transfer, Type, TypeKind, Value,
};
