//! The operations on constant bit vectors, worked out in exact numbers and then wrapped.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::{Binary, Test};
use crate::ir::Bits;

/// A type that holds every exact result: `i128` up to 64 bits.
pub trait Number:
    Integer
    + Signed
    + Clone
    + ToPrimitive
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    fn read(bits: &Bits) -> Self;
    fn write(self) -> Bits;
}

impl Number for i128 {
    fn read(bits: &Bits) -> Self {
        bits.to_u64().expect("wide lanes take BigInt").into()
    }

    fn write(self) -> Bits {
        Bits::from(self as u64)
    }
}

impl Number for BigInt {
    fn read(bits: &Bits) -> Self {
        bits.to_biguint().into()
    }

    fn write(self) -> Bits {
        Bits::from(self.into_parts().1)
    }
}

/// The value of `bits` in two's complement.
pub fn signed<N: Number>(bits: &Bits, width: u32) -> N {
    with_sign(N::read(bits), width)
}

/// The low `width` bits of `number`.
pub fn wrapped<N: Number>(number: N, width: u32) -> Bits {
    (number & ((N::one() << width) - N::one())).write()
}

#[inline]
fn with_sign<N: Number>(number: N, width: u32) -> N {
    if (number.clone() << 1) >> width == N::zero() { number } else { number - (N::one() << width) }
}

/// The result before it is wrapped. The operands are read as unsigned.
#[inline]
pub fn binary<N: Number>(op: Binary, a: N, b: N, width: u32) -> N {
    let signed = |number| with_sign(number, width);
    match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => signed(a) * signed(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem if b.is_zero() => b,
        Binary::UDiv => a / b,
        Binary::SDiv => signed(a) / signed(b),
        Binary::URem => a % b,
        Binary::SRem => signed(a) % signed(b),
        Binary::Shl | Binary::LShr | Binary::AShr => match b.to_u32().filter(|&by| by < width) {
            None => N::zero(),
            Some(by) if op == Binary::Shl => signed(a) << by,
            Some(by) if op == Binary::LShr => a >> by,
            Some(by) => signed(a) >> by,
        },
    }
}

#[inline]
pub fn test<N: Number>(test: Test, a: N, b: N, width: u32) -> bool {
    let ones = || (N::one() << width) - N::one();
    match test {
        Test::Equal => a == b,
        Test::Below => a < b,
        Test::Less => with_sign(a, width) < with_sign(b, width),
        Test::ProductOverflows { signed: false } => !b.is_zero() && a > ones() / b,
        Test::ProductOverflows { signed: true } => {
            let product = with_sign(a, width) * with_sign(b, width);
            with_sign(product.clone() & ones(), width) != product
        }
    }
}
