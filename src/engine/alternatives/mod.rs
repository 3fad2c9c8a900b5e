//! The members that no rule could list: other moves for the same lanes, and other layouts for the same arithmetic.
//!
//! There are too many to add them all, so each is priced first, and added to the e-graph only if it promises a gain.

mod layouts;
mod moves;
mod network;
mod plan;
mod roots;

pub use layouts::choose_layouts;
pub use moves::{replan_each, replan_webs};
pub use roots::Roots;
