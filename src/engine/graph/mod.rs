//! The e-graph: values that are equal lane for lane, poison included, share a class.
//!
//! It holds the alternatives and chooses none. It knows nothing of where an op stands in a program.

mod analysis;
mod egraph;
mod node;
mod picture;
mod rewrite;
mod rule;
mod term;

pub use egraph::{Graph, Reason, RuleKind};
pub use node::Args;
pub use picture::{Picture, PictureNode};
pub use rewrite::Rewriter;
pub use rule::{Rule, RuleInfo, RuleSet};
pub use term::{Expr, Term};

/// Rules and extraction look at this many members of a class, which keeps their time linear.
pub const MAX_MEMBERS: usize = 8;
