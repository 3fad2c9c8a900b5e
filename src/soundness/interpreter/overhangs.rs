//! The cells beyond the bounds that the plain loads of one run have reached. A run that is to refine it may read them too.

use rustc_hash::FxHashSet;

use super::evaluator::Evaluator;
use super::heap::Heap;
use super::storage::Storage;
use crate::ir::Type;
use crate::soundness::terms::{Bit, Word};

#[derive(Default)]
pub struct Overhangs {
    cells: FxHashSet<Overhang>,
    /// The same, with all allocations as one.
    in_any_allocation: FxHashSet<Overhang>,
}

/// A lane of a load that may lie beyond the bounds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Overhang {
    /// On which inputs the load runs, and on which the lane is beyond the bounds.
    path: Bit,
    is_outside: Bit,
    buffer: u64,
    is_allocated: bool,
    element: Type,
    address: Word,
}

impl Overhang {
    /// `None` for a tensor, which has no cells around it.
    pub fn new(
        e: &Evaluator,
        heap: &Heap,
        base: &Storage,
        is_outside: Bit,
        address: &[Word],
    ) -> Option<Self> {
        let buffer = base.view()?.buffer;
        Some(Overhang {
            path: e.path.get(),
            is_outside,
            buffer: buffer.key,
            is_allocated: heap.has_allocated(buffer),
            element: base.element(),
            address: address[0],
        })
    }
}

impl Overhangs {
    /// Whether it is new.
    pub fn insert(&mut self, lane: Overhang) -> bool {
        if lane.is_allocated {
            self.in_any_allocation.insert(Overhang { buffer: 0, ..lane });
        }
        self.cells.insert(lane)
    }

    /// Whether its cell is surely among them. Allocations are known by their order, so where the two functions do
    /// not allocate `alike`, a trial takes any for the right one, and a proof none.
    pub fn cover(&self, e: &Evaluator, lane: Overhang, alike: bool) -> bool {
        if lane.is_allocated && !alike {
            return !e.is_symbolic() && self.in_any_allocation.contains(&Overhang { buffer: 0, ..lane });
        }
        [lane.path, Bit::TRUE].into_iter().any(|path| self.cells.contains(&Overhang { path, ..lane }))
    }

    pub fn includes(&self, other: &Overhangs) -> bool {
        self.cells.is_superset(&other.cells)
    }
}
