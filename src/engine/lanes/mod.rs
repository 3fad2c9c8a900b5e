//! What each lane of a value holds, found by composing the ops' lane maps.

mod compose;
mod lane;
mod patches;
mod store;

pub use compose::lanes_of;
pub use lane::{Lane, Lanes, signature};
pub use store::{LaneList, LaneStore};

/// Values with at most this many lanes get a table. Larger ones are looked up lane by lane, on demand.
pub const TABLE_LANES: u32 = 64;
/// Values with at most this many lanes are cheap enough to list on demand.
pub const LISTED_LANES: u32 = 4 * TABLE_LANES;
