//! Layouts: an elementwise op does not care how its lanes are arranged.
//!
//! So a region of such ops can be computed in any permutation, shape or split of its lanes, down to scalars, and moves
//! are needed only where the layout changes. The good candidates are few: the layouts of the region's users, and those
//! of its inputs. `seeds` lists them. From each, `search` goes back through the region, at any depth, and then forward
//! to decide where the new layout starts.

mod inputs;
mod operands;
mod region;
mod search;
mod seeds;

pub use seeds::choose_layouts;
