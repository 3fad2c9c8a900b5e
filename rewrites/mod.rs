//! The rewrite rules, a file for each topic. `README.md` in this folder says how to write a sound one.

mod chains;
mod dynamic;
mod lanes;
mod positions;

use crate::engine::Rule;

pub use positions::fold_position;

/// The built-in rules. Those that name an op are tried in this order, and the first that matches fires.
pub fn all() -> impl Iterator<Item = Rule> {
    [positions::RULES, chains::RULES, dynamic::RULES, lanes::RULES].into_iter().flatten().copied()
}
