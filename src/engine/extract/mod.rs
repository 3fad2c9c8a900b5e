//! Extraction: chooses among the members of the e-graph by what the whole program then costs.
//!
//! There is one way to choose. A transaction removes some instances and what only they use, puts an alternative in
//! their place with all that is in scope counted as free, and is kept if the cost falls.

mod extractor;
mod load;
mod log;
mod members;

pub use extractor::Extractor;
pub use load::load;
pub use log::{Alternative, Change, Log};
