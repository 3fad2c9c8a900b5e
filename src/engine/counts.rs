//! The size of a module.

use std::iter::Sum;
use std::ops::{AddAssign, SubAssign};

use crate::ir::Op;

/// A number of ops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// All ops, at any depth.
    pub ops: usize,
    /// The ops that [move lanes](crate::Op::is_move).
    pub moves: usize,
}

impl Counts {
    pub(crate) fn of(op: &Op) -> Self {
        Counts { ops: 1, moves: usize::from(op.is_move()) }
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(counts: I) -> Counts {
        counts.fold(Counts::default(), |a, b| Counts { ops: a.ops + b.ops, moves: a.moves + b.moves })
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.ops += other.ops;
        self.moves += other.moves;
    }
}

impl SubAssign for Counts {
    fn sub_assign(&mut self, other: Counts) {
        self.ops -= other.ops;
        self.moves -= other.moves;
    }
}
