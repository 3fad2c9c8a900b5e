//! The engine.

mod graph;
mod target;

pub use graph::{Expr, Lane, Rule, RuleKind, RuleSet, Term};
pub use target::{Cost, Generic, Llvm, Spirv, Target};

/// A rule or a recipe made an op that is not valid. This is a fault of that rule, never of the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule {rule} is at fault: {problem}")]
pub struct Bug {
    pub rule: &'static str,
    pub problem: String,
}

impl Bug {
    fn new(rule: &'static str, problem: impl Into<String>) -> Self {
        Bug { rule, problem: problem.into() }
    }
}
