//! The handles of lanes.

use std::num::NonZeroU32;

/// A type and what each of its lanes holds: a handle into a lane store.
///
/// Equal handles mean equal values. Up to [`TABLE_LANES`](super::TABLE_LANES) lanes, and for splats and views,
/// equal lanes mean equal handles too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lanes(NonZeroU32);

impl Lanes {
    pub(super) fn new(index: usize) -> Self {
        Lanes(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The contents of one lane: poison, a constant, or a lane of a *source*, which is a value that no move made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane(u64);

impl Lane {
    pub const POISON: Lane = Lane(u64::MAX);
    const CONSTANTS: u64 = u32::MAX as u64 - 1;

    pub fn of(source: Lanes, index: u32) -> Self {
        Lane(u64::from(source.0.get()) << 32 | u64::from(index))
    }

    /// The constant with this number in its store.
    pub(super) fn constant(number: u32) -> Self {
        Lane(Self::CONSTANTS << 32 | u64::from(number))
    }

    pub fn is_constant(self) -> bool {
        self.0 >> 32 == Self::CONSTANTS
    }

    pub fn source(self) -> Option<Lanes> {
        NonZeroU32::new((self.0 >> 32) as u32).filter(|_| self.0 >> 32 < Self::CONSTANTS).map(Lanes)
    }

    /// Its place in its source, or the number of its constant.
    pub fn index(self) -> u32 {
        self.0 as u32
    }

    /// Its part of a [`signature`].
    pub fn bit(self) -> u64 {
        1u64.rotate_left(((self.0 >> 32) as u32).wrapping_mul(23).wrapping_add(self.index()))
    }
}

/// A bit for each lane that is not poison. Two lists share no lane if their signatures share no bit.
pub fn signature(lanes: &[Lane]) -> u64 {
    lanes.iter().filter(|&&lane| lane != Lane::POISON).fold(0, |bits, lane| bits | lane.bit())
}
