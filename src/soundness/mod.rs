//! Tests any tool that folds MLIR: [`Checker`] says whether one module refines another, and [`Fuzzer`] looks for programs
//! on which the tool crashes, hangs or changes a value. A [`Solver`] turns tests into proofs, and [`Firing`] proves a rule.

mod checker;
mod code;
mod comparison;
mod driver;
mod fuzz;
mod generator;
mod interpreter;
mod keys;
mod program;
mod refinement;
mod rules;
mod scramble;
mod shrink;
mod solver;
mod terms;
#[cfg(test)]
mod tests;
mod trials;
mod verdict;
mod wording;

pub use checker::{Checked, Checker};
pub use driver::Driver;
pub use fuzz::{Finding, FindingKind, Fuzzer, Summary};
pub use program::Program;
pub use rules::{Firing, Proof};
pub use solver::Solver;
pub use verdict::{Counterexample, Verdict};
