//! What extraction did, and why.

use crate::engine::bug::Bug;
use crate::engine::graph::{Picture, Reason};
use crate::engine::targets::Cost;
use crate::ir::{OpId, Value};

/// A value, or a store, that was replaced.
#[derive(Clone, Debug)]
pub struct Change {
    pub op: OpId,
    pub value: Option<Value>,
    pub reasons: Vec<Reason>,
    pub choice: Alternative,
    pub runner_up: Alternative,
}

/// One way to have a value.
#[derive(Clone, Copy, Debug)]
pub struct Alternative {
    /// The name of its last op.
    pub op: &'static str,
    /// The input value that it is.
    pub value: Option<Value>,
    /// The price of the ops that the program has for its sake alone, and for the values that changed with it.
    pub cost: Cost,
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub changes: Vec<Change>,
    /// How often each rule led to a change.
    pub fired: Vec<(&'static str, usize)>,
    pub budgets_reached: usize,
    pub pictures: Vec<Picture>,
    /// The first fault that checking each change has found.
    pub fault: Option<Bug>,
}

impl Log {
    pub fn count(&mut self, rule: &'static str) {
        match self.fired.iter_mut().find(|(name, _)| std::ptr::eq(*name, rule)) {
            Some((_, count)) => *count += 1,
            None => self.fired.push((rule, 1)),
        }
    }
}
