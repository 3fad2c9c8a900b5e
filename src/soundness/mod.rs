//! Tests any folder: [`Checker`] says whether one module refines another, and [`Fuzzer`] looks for programs on
//! which a folder crashes, hangs or changes a value.

mod checker;
mod difference;
mod driver;
mod fuzz;
mod generator;
pub(crate) mod interpreter;
mod program;
pub(crate) mod refinement;
mod scramble;
mod shrink;
#[cfg(test)]
mod tests;
mod verdict;

pub use checker::{Checked, Checker};
pub use driver::Driver;
pub use fuzz::{Finding, FindingKind, Fuzzer, Summary};
pub use program::Program;
pub use verdict::{Counterexample, Verdict};
