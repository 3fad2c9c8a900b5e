//! What ops cost, and which ones may be introduced.

mod cost;
mod cpu;
mod portable;
mod prices;

use crate::ir::{Op, Type};

pub use cost::Cost;
pub use cpu::{Cpu, Pick, Picks, Table, TableError, filled, fits, is_in_place};
pub use portable::{BLOCK_BITS, Generic, Llvm, Spirv};
pub use prices::Prices;

/// A cost model, and the ops that a back end can take.
///
/// ```
/// use lanefold::{Cost, Generic, Op, Target, Type};
///
/// /// A machine on which shuffles are slow.
/// struct SlowShuffles;
///
/// impl Target for SlowShuffles {
///     fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
///         Generic.price(op, operands, result) * if matches!(op, Op::Shuffle(_)) { 4 } else { 1 }
///     }
/// }
/// ```
pub trait Target: Sync {
    /// What `op` costs. `vector.to_elements` is priced once for each result that is used.
    fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost;

    /// Whether `op` may be added to a program. An op that is there already may stay, and fold in place.
    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        Generic.may_introduce(op, operands, result)
    }

    /// The CPU into whose registers code is cut, if there is one. Its prices should be this target's.
    fn cpu(&self) -> Option<&Cpu> {
        None
    }
}
