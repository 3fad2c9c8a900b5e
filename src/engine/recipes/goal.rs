//! The question that a search answers.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::ir::Type;

/// A value of this type with these lanes, in row-major order at the sample vscale.
#[derive(Clone, Copy, Debug)]
pub struct Goal<'a> {
    pub ty: Type,
    pub picks: &'a [Pick],
}

/// One lane of a holder, a constant, or a hole, which may hold anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pick {
    pub holder: u32,
    pub index: u32,
}

/// As one word, which halves the time to look a goal up.
impl Hash for Pick {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.holder) << 32 | u64::from(self.index));
    }
}

pub type Picks = SmallVec<[Pick; 16]>;

impl Pick {
    /// The holder of holes.
    pub const HOLES: u32 = u32::MAX;
    /// The holder of constants, whose index numbers the different ones.
    pub const CONSTANTS: u32 = u32::MAX - 1;
    pub const HOLE: Pick = Pick { holder: Self::HOLES, index: 0 };

    pub fn is_hole(self) -> bool {
        self.holder == Self::HOLES
    }

    /// Whether `other` will do where this is needed.
    pub fn accepts(self, other: Pick) -> bool {
        self.is_hole() || self == other
    }

    /// Narrows this pick so that it also satisfies `other`. Returns whether one lane can do both.
    pub fn unify(&mut self, other: Pick) -> bool {
        if self.is_hole() {
            *self = other;
        }
        other.accepts(*self)
    }
}

impl Goal<'_> {
    /// The picks that are not holes, each with its lane of the result.
    pub fn filled(&self) -> impl Iterator<Item = (u32, Pick)> + Clone {
        (0..).zip(self.picks.iter().copied()).filter(|(_, pick)| !pick.is_hole())
    }

    pub fn first(&self) -> Option<(u32, Pick)> {
        self.filled().next()
    }

    pub fn has_holes(&self) -> bool {
        self.picks.iter().any(|pick| pick.is_hole())
    }

    /// The holders that it draws on, in increasing order, so with constants last.
    pub fn holders(&self) -> SmallVec<[u32; 8]> {
        // Nearly always a word has a bit for each.
        let (mut low, mut high) = (0u64, SmallVec::<[u32; 8]>::new());
        for pick in self.picks {
            if pick.holder < u64::BITS {
                low |= 1 << pick.holder;
            } else if !pick.is_hole() && high.last() != Some(&pick.holder) {
                high.push(pick.holder);
            }
        }
        if high.len() > 1 {
            high.sort_unstable();
            high.dedup();
        }
        let mut holders = SmallVec::new();
        while low != 0 {
            holders.push(low.trailing_zeros());
            low &= low - 1;
        }
        high.into_iter().for_each(|holder| holders.push(holder));
        holders
    }

    /// Its picks, with holes for those that `keep` turns down.
    pub fn only(&self, keep: impl Fn(u32, Pick) -> bool) -> Picks {
        let mut picks = Picks::from_slice(self.picks);
        (0..)
            .zip(picks.iter_mut())
            .filter(|(lane, pick)| !keep(*lane, **pick))
            .for_each(|(_, pick)| *pick = Pick::HOLE);
        picks
    }
}
