//! Tests any folder: whether one module refines another, and a fuzzer built on that.

mod difference;
mod generator;
pub(crate) mod interpreter;
mod program;
pub(crate) mod refinement;
mod shrink;
mod verdict;

pub use program::Program;
pub use verdict::{Counterexample, Verdict};
