//! Seeded inputs. Each is a function of a key that says where it enters the program, and of nothing that
//! ran before it, so removing or merging ops does not shift the others.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxBuildHasher;

use super::array::Lane;
use super::{float, int, width};
use crate::ir::{Bits, Type, TypeKind};

/// One choice of all inputs.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    seed: u64,
    pub vscale: usize,
    /// Whether memref arguments of one type are the same memory.
    pub aliased: bool,
    /// Whether some lanes are poison.
    poison: bool,
    /// Most indices are below this.
    reach: u64,
    /// Whether integers are as small as indices, which keeps shifts, offsets and loop bounds in range.
    small_integers: bool,
    /// Whether dynamic sizes leave room for any access.
    roomy: bool,
}

impl Trial {
    /// Trial `number` of a series. The first few already differ in every respect.
    pub fn new(seed: u64, number: usize) -> Self {
        Trial {
            seed: key((seed, number)),
            vscale: [1, 2, 4, 3, 1, 2, 5][number % 7],
            aliased: number % 3 == 1,
            poison: number % 4 == 2,
            reach: [2, 4, 2, 10, 1][number % 5],
            small_integers: number % 4 == 1,
            roomy: number % 4 != 3,
        }
    }

    /// A source of random numbers for the input with this key.
    pub fn rng(&self, input: u64) -> Rng {
        Rng::with_seed(key((self.seed, input)))
    }

    /// The next lane of an input, which may be poison.
    pub fn lane(&self, rng: &mut Rng, element: Type) -> Lane {
        if self.poison && rng.u8(..8) == 0 { Lane::Poison } else { Lane::Bits(self.bits(rng, element)) }
    }

    pub fn bits(&self, rng: &mut Rng, element: Type) -> Bits {
        match *element.kind() {
            TypeKind::Index if self.reach > 4 && rng.u8(..8) == 0 => any_bits(rng, element),
            TypeKind::Index => Bits::from(rng.u64(..self.reach)),
            TypeKind::Int(width, _) if self.small_integers && width > 3 => Bits::from(rng.u64(..8)),
            _ => any_bits(rng, element),
        }
    }

    /// The size of a dynamic dimension.
    pub fn size(&self, rng: &mut Rng) -> usize {
        if self.roomy { rng.usize(1024..2048) } else { rng.usize(1..12) }
    }
}

/// Any value of a scalar type, with the edge cases far more often than chance would have them.
pub fn any_bits(rng: &mut Rng, element: Type) -> Bits {
    let is_edge = rng.u8(..5) == 0;
    bits(rng, element, is_edge)
}

/// An extreme of its type: a zero, an infinity, a NaN, or an integer near the end of a range.
pub fn edge_bits(rng: &mut Rng, element: Type) -> Bits {
    bits(rng, element, true)
}

fn bits(rng: &mut Rng, element: Type, is_edge: bool) -> Bits {
    let width = width(element);
    let known = match element.kind() {
        TypeKind::Float(_) if is_edge => float::special(rng.u64(..), element),
        TypeKind::Float(_) => float::nearest((rng.f64() - 0.5) * 200.0, element),
        _ if is_edge && width > 1 => {
            let near = if rng.u8(..3) == 0 { BigInt::from(1) << (width - 1) } else { BigInt::ZERO };
            Some(int::wrapped(near + rng.i8(-1..=1), width))
        }
        _ => None,
    };
    known.unwrap_or_else(|| match 64u32.checked_sub(width) {
        Some(spare) => Bits::from(rng.u64(..).unbounded_shr(spare)),
        None => {
            let digits = BigUint::new((0..width.div_ceil(32)).map(|_| rng.u32(..)).collect());
            Bits::from(digits >> (width.next_multiple_of(32) - width))
        }
    })
}

/// Mixes the parts of a key. Types hash by address, so their text must stand for them.
pub fn key(parts: impl Hash) -> u64 {
    Rng::with_seed(FxBuildHasher.hash_one(parts)).u64(..)
}
