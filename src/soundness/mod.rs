//! Tests any folder: whether one module refines another, and a fuzzer built on that.

mod difference;
pub(crate) mod interpreter;
pub(crate) mod refinement;
mod verdict;

pub use verdict::{Counterexample, Verdict};
