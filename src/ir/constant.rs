//! Constants, as bit patterns.

use std::sync::Arc;

use num_bigint::BigUint;

/// The bits of one lane, zero-extended. Its type says how many there are and what they mean.
///
/// ```
/// use lanefold::Bits;
///
/// assert_eq!(Bits::from(0xFF_u64).to_signed(8), Some(-1));
/// assert_eq!(Bits::from(1.0_f32), Bits::from(0x3F80_0000_u64));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bits(Repr);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Repr {
    Word(u64),
    /// Never fits in a word, so that equal patterns have one representation.
    Wide(Arc<BigUint>),
}

impl Bits {
    /// No bit set.
    pub const ZERO: Bits = Bits(Repr::Word(0));
    /// The lowest bit set.
    pub const ONE: Bits = Bits(Repr::Word(1));

    /// The pattern as a word, if it fits in one.
    pub fn to_u64(&self) -> Option<u64> {
        match self.0 {
            Repr::Word(word) => Some(word),
            Repr::Wide(_) => None,
        }
    }

    /// The pattern as a two's complement number of `width` bits, if `width` is at most 64.
    pub fn to_signed(&self, width: u32) -> Option<i64> {
        let spare = 64u32.checked_sub(width)?;
        Some((self.to_u64()? as i64).unbounded_shl(spare).unbounded_shr(spare))
    }

    /// The pattern as an unsigned number.
    pub fn to_biguint(&self) -> BigUint {
        match &self.0 {
            Repr::Word(word) => BigUint::from(*word),
            Repr::Wide(wide) => BigUint::clone(wide),
        }
    }
}

impl From<u64> for Bits {
    fn from(word: u64) -> Self {
        Bits(Repr::Word(word))
    }
}

impl From<bool> for Bits {
    fn from(bit: bool) -> Self {
        Bits::from(u64::from(bit))
    }
}

impl From<f32> for Bits {
    fn from(number: f32) -> Self {
        Bits::from(u64::from(number.to_bits()))
    }
}

impl From<f64> for Bits {
    fn from(number: f64) -> Self {
        Bits::from(number.to_bits())
    }
}

impl From<BigUint> for Bits {
    fn from(number: BigUint) -> Self {
        Bits(u64::try_from(&number).map_or_else(|_| Repr::Wide(Arc::new(number)), Repr::Word))
    }
}

/// The value of an `arith.constant`.
///
/// ```
/// use lanefold::{Bits, Constant};
///
/// assert_eq!(Constant::from_lanes(vec![Bits::ONE, Bits::ONE]), Constant::Splat(Bits::ONE));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Constant {
    /// A scalar, or a vector whose lanes are all the same.
    Splat(Bits),
    /// The lanes of a fixed vector in row-major order, not all the same.
    Dense(Arc<[Bits]>),
    /// An attribute whose bits we do not know, as text without its type: a resource, say, or a float
    /// format that does not fold. Equal text and type mean equal values.
    Unknown(Arc<str>),
}

impl Constant {
    /// The constant with these lanes: a splat if they are all the same.
    pub fn from_lanes(mut lanes: Vec<Bits>) -> Self {
        if lanes.windows(2).all(|pair| pair[0] == pair[1]) {
            Constant::Splat(lanes.pop().unwrap_or(Bits::ZERO))
        } else {
            Constant::Dense(lanes.into())
        }
    }

    /// The bits of the lane at this row-major offset, if they are known.
    pub fn lane(&self, offset: usize) -> Option<&Bits> {
        match self {
            Constant::Splat(bits) => Some(bits),
            Constant::Dense(lanes) => lanes.get(offset),
            Constant::Unknown(_) => None,
        }
    }
}
