//! The term that extraction has chosen so far: e-nodes at their places, with counted uses.
//!
//! It starts as the input and changes by transactions, each kept only if it pays. Two invariants make that sound:
//! the value of an instance refines its lanes, and an instance is used only where it dominates.

mod instances;
mod place;
mod transaction;

pub use instances::{Instance, InstanceId, InstanceIds, Kind, Program};
pub use place::Place;
pub use transaction::{Reach, Transaction, loop_weight};
