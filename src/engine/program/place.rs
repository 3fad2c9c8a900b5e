//! Where an instance stands.

use crate::ir::{BlockId, OpId, Order, Site};

/// A new op leaves at most this many loops, which keeps time linear in a deep nest.
const MAX_HOISTS: usize = 16;

/// At an op of the input, or just before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    time: u32,
    /// Orders the instances of one time.
    pub(super) turn: u32,
    pub block: BlockId,
}

impl Place {
    /// The turn of an input op, which comes after the new ops before it.
    pub(super) const LAST: u32 = u32::MAX;

    pub fn of_op(order: &Order, op: OpId) -> Self {
        Place::new(order.site(op), Place::LAST)
    }

    pub fn new(Site { time, block }: Site, turn: u32) -> Self {
        Place { time, turn, block }
    }

    pub fn site(self) -> Site {
        Site { time: self.time, block: self.block }
    }

    /// Orders places as the program does.
    #[inline]
    pub fn key(self) -> u64 {
        u64::from(self.time) << 32 | u64::from(self.turn)
    }

    /// Whether what is defined here is in scope at `user`, or just after it.
    #[inline]
    pub fn reaches(self, user: Place, order: &Order) -> bool {
        self.key() <= user.key() && (self.block == user.block || order.is_usable(self.site(), user.site()))
    }

    /// The place before the outermost loop around it that all `operands` reach.
    pub fn hoisted(self, operands: impl Iterator<Item = Place> + Clone, order: &Order) -> Place {
        let outer = |inner: &Place| {
            let outer = Place::of_op(order, order.before_loop(inner.block)?);
            let fits =
                outer.reaches(self, order) && operands.clone().all(|place| place.reaches(outer, order));
            fits.then_some(outer)
        };
        std::iter::successors(Some(self), outer).take(1 + MAX_HOISTS).last().unwrap_or(self)
    }
}
