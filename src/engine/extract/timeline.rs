//! The slots of one e-class, in order of time.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::program::SlotId;

/// Beyond this many, a sorted array is too slow to insert into.
const MAX_FEW: usize = 64;
/// How many slots are tried, latest first, before the class counts as out of scope.
const MAX_CANDIDATES: usize = 8;

type Entry = (u32, SlotId);

pub enum Timeline {
    Few(SmallVec<[Entry; 2]>),
    Many(BTreeSet<Entry>),
}

impl Default for Timeline {
    fn default() -> Self {
        Timeline::Few(SmallVec::new())
    }
}

impl Timeline {
    pub fn insert(&mut self, time: u32, slot: SlotId) {
        match self {
            Timeline::Few(few) if few.len() < MAX_FEW => {
                few.insert(few.partition_point(|&entry| entry < (time, slot)), (time, slot))
            }
            Timeline::Few(few) => *self = Timeline::Many(few.drain(..).chain([(time, slot)]).collect()),
            Timeline::Many(many) => _ = many.insert((time, slot)),
        }
    }

    pub fn remove(&mut self, time: u32, slot: SlotId) {
        match self {
            Timeline::Few(few) => _ = few.binary_search(&(time, slot)).map(|at| few.remove(at)),
            Timeline::Many(many) => _ = many.remove(&(time, slot)),
        }
    }

    /// A slot that `suits`, among the latest up to `time` and the very first.
    #[inline]
    pub fn find(&self, time: u32, suits: impl Fn(SlotId) -> bool) -> Option<SlotId> {
        match self {
            Timeline::Few(few) => pick(few[..few.partition_point(|entry| entry.0 <= time)].iter(), suits),
            Timeline::Many(many) => pick(many.range(..=(time, SlotId::MAX)), suits),
        }
    }
}

#[inline]
fn pick<'a>(
    mut earlier: impl DoubleEndedIterator<Item = &'a Entry>,
    suits: impl Fn(SlotId) -> bool,
) -> Option<SlotId> {
    let latest = earlier.by_ref().rev().take(MAX_CANDIDATES).find(|entry| suits(entry.1));
    latest.or_else(|| earlier.next().filter(|entry| suits(entry.1))).map(|entry| entry.1)
}

#[cfg(test)]
mod tests {
    use super::Timeline;

    #[test]
    fn the_latest_slot_is_found_among_few_and_among_many() {
        for count in [10, 1000] {
            let mut timeline = Timeline::default();
            (0..count).for_each(|slot| timeline.insert(2 * (count - slot), slot));
            assert_eq!(timeline.find(7, |_| true), Some(count - 3));
            timeline.remove(6, count - 3);
            assert_eq!(timeline.find(7, |_| true), Some(count - 2));
            assert_eq!(timeline.find(2 * count, |slot| slot == count - 1), Some(count - 1));
            assert_eq!(timeline.find(1, |_| true), None);
        }
    }
}
