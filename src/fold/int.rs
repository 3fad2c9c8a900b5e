//! Integer ops. Each is computed on true integers and then wrapped, which also shows any overflow.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::{Lane, Relation};
use crate::ir::{Bits, Flags, Function, Lanewise};

/// Products and quotients of wider lanes stay, as they take more than linear time.
const MAX_PRODUCT_WIDTH: u32 = 1 << 16;

/// One lane of an op from integers of `from` bits to one of `to` bits.
pub fn compute(op: Lanewise, operands: &[&Bits], from: u32, to: u32) -> Option<Lane> {
    if from.max(to) <= 64 {
        return compute_in::<i128>(op, operands, from, to);
    }
    let is_slow = op.function == Function::MulI || op.function.can_trap();
    if is_slow && from > MAX_PRODUCT_WIDTH { None } else { compute_in::<BigInt>(op, operands, from, to) }
}

fn compute_in<N: Number>(op: Lanewise, operands: &[&Bits], from: u32, to: u32) -> Option<Lane> {
    use Function::*;
    let Flags { nsw, nuw, exact, predicate, .. } = op.flags;
    let unsigned = |operand: usize| N::unsigned(operands[operand]);
    let signed = |operand: usize| N::signed(operands[operand], from);
    let (unsigned_pair, signed_pair) = (|| (unsigned(0), unsigned(1)), || (signed(0), signed(1)));
    // The true results for both readings of the operands, whose low bits agree.
    let flagged = |as_unsigned: N, as_signed: N| {
        let overflows = nuw && !as_unsigned.fits(to, false) || nsw && !as_signed.fits(to, true);
        (!overflows).then_some(as_unsigned)
    };
    let wrapping = |f: fn(N, N) -> N| flagged(f(unsigned(0), unsigned(1)), f(signed(0), signed(1)));
    let shift = || unsigned(1).to_u32().filter(|&amount| amount < to);
    let shifted_right = |value: N| {
        let amount = shift()?;
        let kept = value.clone() >> amount;
        (!exact || kept.clone() << amount == value).then_some(kept)
    };
    // The outer `None` is undefined behaviour, and the inner one poison.
    let divided = |(a, b): (N, N), f: fn(&N, &N) -> N| {
        let overflows = a.is_negative() && b == -N::one() && !a.abs().fits(to, true);
        (!b.is_zero() && !overflows).then(|| (!exact || a.is_multiple_of(&b)).then(|| f(&a, &b)))
    };
    let (quotient, remainder) = (|a: &N, b: &N| a.div_rem(b).0, |a: &N, b: &N| a.div_rem(b).1);

    let value = match op.function {
        AddI => wrapping(N::add),
        SubI => wrapping(N::sub),
        MulI => wrapping(N::times),
        ShlI => shift().and_then(|amount| flagged(unsigned(0) << amount, signed(0) << amount)),
        ShrUI => shifted_right(unsigned(0)),
        ShrSI => shifted_right(signed(0)),
        TruncI => flagged(unsigned(0), signed(0)),
        DivUI => divided(unsigned_pair(), quotient)?,
        DivSI => divided(signed_pair(), quotient)?,
        RemUI => divided(unsigned_pair(), remainder)?,
        RemSI => divided(signed_pair(), remainder)?,
        CeilDivUI => divided(unsigned_pair(), Integer::div_ceil)?,
        CeilDivSI => divided(signed_pair(), Integer::div_ceil)?,
        FloorDivSI => divided(signed_pair(), Integer::div_floor)?,
        AndI => Some(unsigned(0) & unsigned(1)),
        OrI => Some(unsigned(0) | unsigned(1)),
        XorI => Some(unsigned(0) ^ unsigned(1)),
        MinUI => Some(unsigned(0).min(unsigned(1))),
        MaxUI => Some(unsigned(0).max(unsigned(1))),
        MinSI => Some(signed(0).min(signed(1))),
        MaxSI => Some(signed(0).max(signed(1))),
        ExtUI | IndexCastUI => Some(unsigned(0)),
        ExtSI | IndexCast => Some(signed(0)),
        AbsI => Some(signed(0).abs()),
        CtPop => Some(unsigned(0).ones().into()),
        Ctlz => Some((u64::from(from) - unsigned(0).length()).into()),
        // The bits below the lowest set one.
        Cttz => Some(((unsigned(0) - N::one()) & (-unsigned(0) - N::one())).wrap(from).ones().into()),
        IPowI => Some(power(unsigned(0), signed(1).to_u64()?, to)),
        CmpI => {
            let relation = Relation::of(predicate);
            let (a, b) = if relation.signed { signed_pair() } else { unsigned_pair() };
            Some(u64::from(relation.holds(a.cmp(&b))).into())
        }
        _ => return None,
    };
    Some(value.map_or(Lane::Poison, |value| Lane::Bits(value.into_bits(to))))
}

fn power<N: Number>(base: N, exponent: u64, width: u32) -> N {
    (0..u64::BITS - exponent.leading_zeros()).rev().fold(N::one(), |power, bit| {
        let square = power.clone().times(power).wrap(width);
        if exponent >> bit & 1 == 1 { square.times(base.clone()).wrap(width) } else { square }
    })
}

/// An integer with room for any result: `i128` for lanes of up to 64 bits, and `BigInt` for all.
pub trait Number:
    Integer
    + Signed
    + ToPrimitive
    + Clone
    + From<u64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn unsigned(bits: &Bits) -> Self;

    /// Its low `width` bits.
    fn into_bits(self, width: u32) -> Bits;

    fn times(self, other: Self) -> Self;

    /// How many bits of a number that is not negative are set.
    fn ones(&self) -> u64;

    /// How many bits a number that is not negative needs.
    fn length(&self) -> u64;

    fn signed(bits: &Bits, width: u32) -> Self {
        let sign = Self::one() << (width - 1);
        (Self::unsigned(bits) ^ sign.clone()) - sign
    }

    fn wrap(self, width: u32) -> Self {
        self & ((Self::one() << width) - Self::one())
    }

    fn fits(&self, width: u32, signed: bool) -> bool {
        let rest = self.clone() >> (width - u32::from(signed));
        rest.is_zero() || signed && rest == -Self::one()
    }
}

impl Number for i128 {
    fn unsigned(bits: &Bits) -> Self {
        bits.to_u64().map_or(0, i128::from)
    }

    fn into_bits(self, width: u32) -> Bits {
        Bits::from(self.wrap(width) as u64)
    }

    /// The largest unsigned products turn negative. Their low bits are right, and they still do not fit.
    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }

    fn ones(&self) -> u64 {
        self.count_ones().into()
    }

    fn length(&self) -> u64 {
        (i128::BITS - self.leading_zeros()).into()
    }
}

impl Number for BigInt {
    fn unsigned(bits: &Bits) -> Self {
        bits.to_biguint().into()
    }

    fn into_bits(self, width: u32) -> Bits {
        self.wrap(width).into_parts().1.into()
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn ones(&self) -> u64 {
        self.magnitude().count_ones()
    }

    fn length(&self) -> u64 {
        self.bits()
    }
}
