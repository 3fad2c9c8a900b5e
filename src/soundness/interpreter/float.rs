//! Bit-exact float arithmetic.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive};
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round as Rounding};

use super::array::Lane;
use super::{int, width};
use crate::ir::{Bits, FloatFormat, Function, Lanewise, Type, TypeKind};

/// The bits of `arith::FastMathFlags` that make a NaN, or an infinity, poison.
pub const NO_NANS: u8 = 2;
pub const NO_INFINITIES: u8 = 4;
/// The bit that leaves the sign of a zero open.
pub const NO_SIGNED_ZEROS: u8 = 8;

/// Evaluates to `Some(body)`, with `$F` the type for the float `$ty`, or to `None` if there is none.
macro_rules! in_format {
    ($ty:expr, $F:ident => $body:expr) => {
        in_format!($ty, $F, $body; F16 Half, BF16 BFloat, F32 Single, F64 Double, F80 X87DoubleExtended,
            F128 Quad, F8E5M2 Float8E5M2, F8E4M3FN Float8E4M3FN)
    };
    ($ty:expr, $F:ident, $body:expr; $($format:ident $float:ty),*) => {
        match $ty.kind() {
            $(TypeKind::Float(FloatFormat::$format) => {
                type $F = $float;
                Some($body)
            })*
            _ => None,
        }
    };
}

/// `op` on lanes that are neither poison nor symbols; `None` if it has no exact definition.
pub fn apply(op: Lanewise, from: Type, to: Type, operands: &[Lane]) -> Option<Lane> {
    use Function::*;
    match (op.function, &operands[0]) {
        (ExtF | TruncF, lane) => {
            let modes = [
                Rounding::TowardNegative,
                Rounding::TowardPositive,
                Rounding::TowardZero,
                Rounding::NearestTiesToAway,
            ];
            let mode = op.flags.rounding.and_then(|mode| modes.get(usize::from(mode).checked_sub(1)?));
            narrowed(widened(lane, from)?, to, *mode.unwrap_or(&Rounding::NearestTiesToEven))
        }
        (Sqrt, lane) => square_root(widened(lane, from)?, to),
        (UIToFP, Lane::Bits(bits)) => from_integer(bits.to_biguint().into(), to),
        (SIToFP, Lane::Bits(bits)) => from_integer(int::signed(bits, width(from)), to),
        (FPToUI | FPToSI, lane) => {
            let bits = to_integer(widened(lane, from)?).and_then(|number| {
                let bits = int::wrapped(number.clone(), width(to));
                let back = if op.function == FPToSI {
                    int::signed(&bits, width(to))
                } else {
                    BigInt::from(bits.to_biguint())
                };
                (back == number).then_some(bits)
            });
            Some(bits.map_or(Lane::Poison, Lane::Bits))
        }
        _ => in_format!(from, F => arithmetic::<F>(op, operands)?),
    }
}

pub fn is_nan(lane: &Lane, ty: Type) -> bool {
    in_format!(ty, F => read::<F>(lane).is_nan()).unwrap_or(false)
}

pub fn is_infinite(lane: &Lane, ty: Type) -> bool {
    in_format!(ty, F => read::<F>(lane).is_infinite()).unwrap_or(false)
}

pub fn is_zero(lane: &Lane, ty: Type) -> bool {
    in_format!(ty, F => read::<F>(lane).is_zero()).unwrap_or(false)
}

/// The float nearest to `number`, if the format of `ty` is one that we know.
pub fn nearest(number: f64, ty: Type) -> Option<Bits> {
    let number = Double::from_bits(number.to_bits().into());
    in_format!(ty, F => pattern::<F>(number.convert(&mut false).value))
}

/// A zero, an infinity, a NaN or an extreme number, picked by `choice`.
pub fn special(choice: u64, ty: Type) -> Option<Bits> {
    fn pick<F: Float>(choice: u64) -> F {
        let magnitude = match choice / 2 % 8 {
            0..=2 => F::ZERO,
            3 => F::INFINITY,
            4 => F::NAN,
            5 => F::qnan(Some(u128::from(choice >> 4))),
            6 => F::SMALLEST,
            _ => F::largest(),
        };
        if choice.is_multiple_of(2) { magnitude } else { -magnitude }
    }
    in_format!(ty, F => pattern(pick::<F>(choice)))
}

/// A lane in decimal, unless it is a NaN, whose payload matters.
pub fn decimal(lane: &Lane, ty: Type) -> Option<String> {
    in_format!(ty, F => Some(read::<F>(lane)).filter(|number| !number.is_nan())?.to_string())
}

fn arithmetic<F: Float>(op: Lanewise, operands: &[Lane]) -> Option<Lane> {
    use Function::*;
    let operand = |at| operands.get(at).map_or(F::ZERO, read::<F>);
    let (a, b) = (operand(0), operand(1));
    let integral = |mode| a.round_to_integral(mode).value;
    // Orders -0.0 before 0.0.
    let a_is_less = || a < b || a == b && a.is_negative();
    let number = match op.function {
        NegF | AbsF | CopySign if operands[0] == Lane::Nan => F::NAN,
        CopySign if operands[1] == Lane::Nan => return Some(Lane::Poison),
        // These touch only the sign, so a NaN keeps its payload.
        NegF => return Some(pattern(-a).into()),
        AbsF => return Some(pattern(a.abs()).into()),
        CopySign => return Some(pattern(a.copy_sign(b)).into()),
        AddF => (a + b).value,
        SubF => (a - b).value,
        MulF => (a * b).value,
        DivF => (a / b).value,
        RemF => a.c_fmod(b).value,
        Fma | VectorFma => a.mul_add(b, operand(2)).value,
        Ceil => integral(Rounding::TowardPositive),
        Floor => integral(Rounding::TowardNegative),
        Trunc => integral(Rounding::TowardZero),
        Round => integral(Rounding::NearestTiesToAway),
        RoundEven => integral(Rounding::NearestTiesToEven),
        MinimumF | MaximumF if a.is_nan() || b.is_nan() => F::NAN,
        MinNumF | MaxNumF if a.is_nan() => b,
        MinNumF | MaxNumF if b.is_nan() => a,
        MinimumF | MinNumF => {
            if a_is_less() {
                a
            } else {
                b
            }
        }
        MaximumF | MaxNumF => {
            if a_is_less() {
                b
            } else {
                a
            }
        }
        CmpF => return Some(compare(op.flags.predicate, a.partial_cmp(&b)).into()),
        IsNan => return Some(a.is_nan().into()),
        IsInf => return Some(a.is_infinite().into()),
        IsFinite => return Some(a.is_finite().into()),
        IsNormal => return Some(a.is_normal().into()),
        _ => return None,
    };
    Some(computed(number))
}

/// Predicates 1 to 7 are false on a NaN; 8 to 13 are 1 to 6 again, but true on one.
fn compare(predicate: u8, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return predicate >= 8 };
    match predicate {
        1 | 8 => order.is_eq(),
        2 | 9 => order.is_gt(),
        3 | 10 => order.is_ge(),
        4 | 11 => order.is_lt(),
        5 | 12 => order.is_le(),
        6 | 13 => order.is_ne(),
        _ => matches!(predicate, 7 | 15),
    }
}

/// `f128` holds every number of the other formats.
fn widened(lane: &Lane, from: Type) -> Option<Quad> {
    in_format!(from, F => read::<F>(lane).convert(&mut false).value)
}

fn narrowed(number: Quad, to: Type, mode: Rounding) -> Option<Lane> {
    in_format!(to, F => computed::<F>(number.convert_r(mode, &mut false).value))
}

/// The root is worked out to 120 bits and a last one that says whether any bit below is set.
fn square_root(number: Quad, to: Type) -> Option<Lane> {
    if number.is_zero() || number.is_infinite() && !number.is_negative() {
        return narrowed(number, to, Rounding::NearestTiesToEven);
    }
    let half_shift = if number.is_finite() && !number.is_negative() {
        (240 - number.ilogb()) / 2
    } else {
        return Some(Lane::Nan);
    };
    let square = to_integer(number.scalbn(2 * half_shift))?;
    let root = square.sqrt();
    let sticky = &root * &root != square;
    // `f128` has more than twice the digits of `f64`, so rounding twice does no harm.
    let root = root.to_u128()? | u128::from(sticky);
    match to.kind() {
        TypeKind::Float(FloatFormat::F80) => {
            Some(computed(X87DoubleExtended::from_u128(root).value.scalbn(-half_shift)))
        }
        _ => narrowed(Quad::from_u128(root).value.scalbn(-half_shift), to, Rounding::NearestTiesToEven),
    }
}

fn from_integer(number: BigInt, to: Type) -> Option<Lane> {
    // The top 120 bits round like the whole, once their last bit says whether any bit below is set.
    let dropped = number.bits().saturating_sub(120);
    let sticky = number.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let top = (number.magnitude() >> dropped).to_i128()? | i128::from(sticky);
    let top = if number.is_negative() { -top } else { top };
    in_format!(to, F => computed(F::from_i128(top).value.scalbn(dropped as i32)))
}

/// Rounds toward zero.
fn to_integer(number: Quad) -> Option<BigInt> {
    if !number.is_finite() {
        return None;
    }
    let dropped = if number.is_zero() { 0 } else { (number.ilogb() - 120).max(0) };
    Some(BigInt::from(number.scalbn(-dropped).to_i128(128).value) << dropped)
}

fn read<F: Float>(lane: &Lane) -> F {
    let Lane::Bits(bits) = lane else { return F::NAN };
    F::from_bits(bits.to_u64().map_or_else(|| bits.to_biguint().to_u128().unwrap_or(0), u128::from))
}

fn computed<F: Float>(number: F) -> Lane {
    if number.is_nan() { Lane::Nan } else { pattern(number).into() }
}

fn pattern<F: Float>(number: F) -> Bits {
    let bits = number.to_bits();
    u64::try_from(bits).map_or_else(|_| BigUint::from(bits).into(), Bits::from)
}
