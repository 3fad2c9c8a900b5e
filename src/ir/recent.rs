//! Lets equal ops share one copy of their attributes.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::{Ir, Op};

/// An op as it is, or one that is shared already.
pub trait Share {
    fn share(self, ir: &mut Ir) -> Arc<Op>;
}

impl Share for Op {
    fn share(self, ir: &mut Ir) -> Arc<Op> {
        ir.recent.share(self)
    }
}

impl Share for Arc<Op> {
    fn share(self, _: &mut Ir) -> Arc<Op> {
        self
    }
}

/// The table starts small, and grows until it would no longer stay in the cache.
const FEWEST_SLOTS: usize = 64;
const MOST_SLOTS: usize = 4096;

/// The latest op of each hash. It forgets, so ops that are all different cost it no memory.
#[derive(Clone, Debug, Default)]
pub struct RecentOps {
    slots: Vec<Option<Arc<Op>>>,
    misses: usize,
}

impl RecentOps {
    #[inline]
    fn share(&mut self, op: Op) -> Arc<Op> {
        if self.misses >= self.slots.len() && self.slots.len() < MOST_SLOTS {
            self.slots = vec![None; FEWEST_SLOTS.max(8 * self.slots.len())];
        }
        let at = FxBuildHasher.hash_one(&op) as usize & (self.slots.len() - 1);
        match &mut self.slots[at] {
            Some(known) if **known == op => Arc::clone(known),
            slot => {
                self.misses += 1;
                Arc::clone(slot.insert(Arc::new(op)))
            }
        }
    }
}
