//! The error that a faulty rule causes.

use crate::ir::OpId;

/// A rule or a recipe made an op that is not valid. This is a fault of that rule, never of the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule {rule} is at fault: {problem}")]
pub struct Bug {
    pub rule: &'static str,
    pub problem: String,
    /// The op that was being rewritten.
    pub op: Option<OpId>,
}

impl Bug {
    pub(super) fn new(rule: &'static str, problem: impl Into<String>) -> Self {
        Bug { rule, problem: problem.into(), op: None }
    }
}
