//! Integer arithmetic of any width, worked out in exact numbers and then wrapped.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::Stop;
use super::array::Lane;
use crate::ir::{Bits, Function, Lanewise};

/// `op` on one or two operands of `from` bits, giving `to` bits. A unary op ignores `b`.
pub fn apply(op: Lanewise, from: u32, to: u32, a: &Bits, b: &Bits) -> Result<Lane, Stop> {
    let doubles = matches!(op.function, Function::MulI | Function::ShlI | Function::IPowI);
    let fits = from.max(to) <= if doubles { 63 } else { 64 };
    if fits { exact::<i128>(op, from, to, a, b) } else { exact::<BigInt>(op, from, to, a, b) }
}

/// Whether `function` is undefined on operands of which one is poison: so it is if some value would trap.
pub fn traps_on_poison(function: Function, width: u32, operands: &[Lane]) -> bool {
    use Function::*;
    let may_be = |at: usize, holds: fn(i64) -> bool| match &operands[at] {
        Lane::Bits(bits) => holds(saturated(bits, width)),
        _ => true,
    };
    match function {
        IPowI => may_be(0, |base| base == 0) && may_be(1, |power| power < 0),
        DivSI | RemSI | CeilDivSI | FloorDivSI => may_be(1, |divisor| matches!(divisor, 0 | -1)),
        _ => may_be(1, |divisor| divisor == 0),
    }
}

/// The signed value of `bits`, or the nearest `i64`.
pub fn saturated(bits: &Bits, width: u32) -> i64 {
    bits.to_signed(width).unwrap_or_else(|| {
        let number = signed::<BigInt>(bits, width);
        number.to_i64().unwrap_or(if number.is_negative() { i64::MIN } else { i64::MAX })
    })
}

/// The value of `bits` in two's complement.
pub fn signed<N: Number>(bits: &Bits, width: u32) -> N {
    let number = N::read(bits);
    if (number.clone() << 1) >> width == N::zero() { number } else { number - (N::one() << width) }
}

/// The low `width` bits of `number`.
pub fn wrapped<N: Number>(number: N, width: u32) -> Bits {
    (number & ((N::one() << width) - N::one())).write()
}

/// A type that holds every exact result.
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

fn exact<N: Number>(op: Lanewise, from: u32, to: u32, a: &Bits, b: &Bits) -> Result<Lane, Stop> {
    use Function::*;
    let Lanewise { function, flags } = op;
    let (ua, ub, sa, sb) = (N::read(a), N::read(b), signed::<N>(a, from), signed::<N>(b, from));
    let wrap = |number: N| Lane::Bits(wrapped(number, to));
    // The exact result, given once for operands read as unsigned and once as signed.
    let checked = |as_unsigned: N, as_signed: N| {
        let bits = wrapped(as_unsigned.clone(), to);
        let overflows =
            flags.nuw && N::read(&bits) != as_unsigned || flags.nsw && signed::<N>(&bits, to) != as_signed;
        if overflows { Lane::Poison } else { Lane::Bits(bits) }
    };
    let unless_inexact =
        |number: N, lost: N| if flags.exact && !lost.is_zero() { Lane::Poison } else { wrap(number) };

    if function.can_trap() && function != IPowI && ub.is_zero() {
        return Err(Stop::Undefined("a division by zero"));
    }
    let signed_division = matches!(function, DivSI | RemSI | CeilDivSI | FloorDivSI);
    if signed_division && sb == -N::one() && sa == -(N::one() << from >> 1) {
        return Err(Stop::Undefined("a signed division that overflows"));
    }
    Ok(match function {
        AddI => checked(ua + ub, sa + sb),
        SubI => checked(ua - ub, sa - sb),
        MulI => checked(ua * ub, sa * sb),
        TruncI => checked(ua, sa),
        ShlI | ShrUI | ShrSI => match ub.to_u32().filter(|&by| by < from) {
            None => Lane::Poison,
            Some(by) if function == ShlI => checked(ua << by, sa << by),
            Some(by) => {
                let lost = ua.clone() % (N::one() << by);
                unless_inexact(if function == ShrUI { ua } else { sa } >> by, lost)
            }
        },
        DivUI => unless_inexact(ua.clone() / ub.clone(), ua % ub),
        DivSI => unless_inexact(sa.clone() / sb.clone(), sa % sb),
        RemUI => wrap(ua % ub),
        RemSI => wrap(sa % sb),
        CeilDivUI => wrap(Integer::div_ceil(&ua, &ub)),
        CeilDivSI => wrap(Integer::div_ceil(&sa, &sb)),
        FloorDivSI => wrap(Integer::div_floor(&sa, &sb)),
        AndI => wrap(ua & ub),
        OrI => wrap(ua | ub),
        XorI => wrap(ua ^ ub),
        MinUI => wrap(ua.min(ub)),
        MaxUI => wrap(ua.max(ub)),
        MinSI => wrap(sa.min(sb)),
        MaxSI => wrap(sa.max(sb)),
        AbsI => wrap(sa.abs()),
        ExtUI | IndexCastUI => wrap(ua),
        ExtSI | IndexCast => wrap(sa),
        Ctlz => Lane::from(u64::from(from) - a.to_biguint().bits()),
        Cttz => Lane::from(a.to_biguint().trailing_zeros().unwrap_or(from.into())),
        CtPop => Lane::from(a.to_biguint().count_ones()),
        IPowI if sb.is_negative() && sa.is_zero() => return Err(Stop::Undefined("a negative power of zero")),
        IPowI if sb.is_negative() && !sa.abs().is_one() => wrap(N::zero()),
        // A negative power of 1 or -1 depends only on its parity, which the unsigned reading keeps.
        IPowI => Lane::from(a.to_biguint().modpow(&b.to_biguint(), &(BigUint::from(1u8) << to))),
        CmpI => Lane::from(match flags.predicate {
            0 => ua == ub,
            1 => ua != ub,
            2 => sa < sb,
            3 => sa <= sb,
            4 => sa > sb,
            5 => sa >= sb,
            6 => ua < ub,
            7 => ua <= ub,
            8 => ua > ub,
            _ => ua >= ub,
        }),
        _ => return Err(Stop::Unknown("an integer op with no definition")),
    })
}
