//! The engine: rewrites an [`Ir`] to the cheapest program that it finds. It knows nothing of text or SPIR-V, and
//! gets its rules from its caller.
//!
//! A module falls into islands. Each is loaded into an e-graph, where rules, recipes and layouts add alternatives, and
//! extraction chooses among them. Between such rounds, [`flow`] folds across loops, branches and memory, and [`tiles`]
//! cuts code into the registers of a CPU.

mod alternatives;
mod batch;
mod bug;
mod caches;
mod counts;
mod edit;
mod extract;
mod flow;
mod graph;
mod heads;
mod islands;
mod lanes;
mod lowering;
mod options;
mod partition;
mod program;
mod recipes;
mod rounds;
mod run;
mod targets;
#[cfg(test)]
mod tests;
mod tiles;
mod worklist;

pub use bug::Bug;
pub use caches::Memory;
pub use counts::Counts;
pub use extract::{Alternative, Change};
pub use flow::{Carried, Loop, Trips};
pub use graph::{Expr, Picture, PictureNode, Reason, Rule, RuleInfo, RuleKind, RuleSet, Term};
pub use heads::no_result;
pub use lanes::Lane;
pub use options::{BUILTINS, Options};
pub use rounds::Outcome;
pub use run::run;
pub use targets::{Cost, Cpu, Generic, Llvm, Spirv, TableError, Target};
