//! Numbers that stand for where an input enters a program. Types hash by address, so their text must stand for them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

/// Mixes a few parts quickly.
#[inline]
pub fn key(parts: impl Hash) -> u64 {
    Rng::with_seed(FxBuildHasher.hash_one(parts)).u64(..)
}

/// Mixes any number of parts, so well that a proof can take equal digests for equal parts.
pub fn digest(parts: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(parts)
}
