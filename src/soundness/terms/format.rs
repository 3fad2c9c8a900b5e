//! The float formats whose bit patterns we know, and arithmetic on their constants.

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive};
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Soft, FloatConvert, Round};

use super::{Float, Rounding, Word, signed, wrapped};
use crate::ir::{Bits, FloatFormat, Type, TypeKind};

/// A format whose bit patterns we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format(pub(super) FloatFormat);

/// Evaluates `$body` with `$F` the software type for `$format`.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        in_format!($format, $F, $body; F16 Half, BF16 BFloat, F32 Single, F64 Double, F80 X87DoubleExtended,
            F128 Quad, F8E5M2 Float8E5M2, F8E4M3FN Float8E4M3FN)
    };
    ($format:expr, $F:ident, $body:expr; $($name:ident $float:ty),*) => {
        match $format.0 {
            $(FloatFormat::$name => {
                type $F = $float;
                $body
            })*
            _ => unreachable!("`Format::of` admits no other"),
        }
    };
}

/// The processor's own result, which is the same and many times quicker.
macro_rules! natively {
    ($F:ty, $op:expr, $operands:expr) => {{
        let at = |at: usize| Some(<$F>::from_bits($operands[at].value()? as _));
        let result = match $op {
            Float::Add => at(0)? + at(1)?,

            Float::Mul => at(0)? * at(1)?,
            Float::Fma => at(0)?.mul_add(at(1)?, at(2)?),
            _ => return None,
        };
        (!result.is_nan()).then(|| Word::small(result.to_bits().into(), $operands[0].width()))
    }};
}

impl Format {
    pub fn of(ty: Type) -> Option<Self> {
        match *ty.kind() {
            TypeKind::Float(format) if format.folds() => Some(Format(format)),
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        self.0.width()
    }

    /// The bits of the significand, with the leading one.
    pub fn precision(self) -> u32 {
        in_format!(self, F => F::PRECISION as u32)
    }

    /// The least and the greatest exponent of a normal number.
    pub fn exponents(self) -> (i32, i32) {
        in_format!(self, F => (F::MIN_EXP, F::MAX_EXP))
    }

    /// Whether it is laid out as IEEE 754 lays out its formats, which solvers know.
    pub fn is_ieee(self) -> bool {
        !matches!(self.0, FloatFormat::F80 | FloatFormat::F8E4M3FN)
    }

    pub fn nan(self) -> Bits {
        in_format!(self, F => pattern(F::NAN))
    }

    pub fn nearest(self, number: f64) -> Bits {
        match self.0 {
            FloatFormat::F32 => Bits::from(number as f32),
            _ => {
                in_format!(self, F => pattern::<F>(Double::from_bits(number.to_bits().into()).convert(&mut false).value))
            }
        }
    }

    /// The number, if an `f64` holds it exactly.
    pub fn exactly(self, bits: &Bits) -> Option<f64> {
        let mut is_rounded = false;
        let number: Double = in_format!(self, F => read::<F>(bits).convert(&mut is_rounded).value);
        (!is_rounded).then(|| f64::from_bits(number.to_bits() as u64))
    }

    /// A zero, an infinity, a NaN or an extreme number, picked by `choice`.
    pub fn special(self, choice: u64) -> Bits {
        fn pick<F: Soft>(choice: u64) -> F {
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
        in_format!(self, F => pattern(pick::<F>(choice)))
    }

    /// In decimal, unless it is a NaN, whose payload matters.
    pub fn decimal(self, bits: &Bits) -> Option<String> {
        in_format!(self, F => Some(read::<F>(bits)).filter(|number| !number.is_nan()).map(|it| it.to_string()))
    }

    /// The greatest magnitude that is no NaN.
    #[inline]
    pub fn last_number(self) -> Bits {
        if self.0 == FloatFormat::F32 {
            return f32::INFINITY.into();
        }
        in_format!(self, F => pattern(if self.0 == FloatFormat::F8E4M3FN { F::largest() } else { F::INFINITY }))
    }

    pub fn least_normal(self) -> Bits {
        in_format!(self, F => pattern(F::smallest_normalized()))
    }

    #[inline]
    pub(super) fn native(self, op: Float, operands: &[Word]) -> Option<Word> {
        match self.0 {
            FloatFormat::F32 => natively!(f32, op, operands),
            FloatFormat::F64 => natively!(f64, op, operands),
            _ => None,
        }
    }

    /// The number, if it is known and the processor has its format.
    #[inline]
    pub fn native_value(self, word: Word) -> Option<f64> {
        match self.0 {
            FloatFormat::F32 => Some(f32::from_bits(word.value()? as u32).into()),
            FloatFormat::F64 => Some(f64::from_bits(word.value()?)),
            _ => None,
        }
    }

    /// `width` is that of the first operand.
    pub(super) fn fold(self, op: Float, operands: &[Bits], width: u32) -> Bits {
        // `f128` holds every number of the other formats.
        let widened = || -> Quad { in_format!(self, F => read::<F>(&operands[0]).convert(&mut false).value) };
        match op {
            Float::Convert(to, rounding) => to.narrowed(widened(), rounding.into()),
            Float::Sqrt => self.square_root(widened()).unwrap_or_else(|| self.nan()),
            Float::FromInteger { signed: true } => self.rounded(signed(&operands[0], width)),
            Float::FromInteger { signed: false } => self.rounded(operands[0].to_biguint().into()),
            Float::ToInteger { signed: is_signed, width } => {
                let fitting = to_integer(widened()).and_then(|number| {
                    let bits = wrapped(number.clone(), width);
                    let back = if is_signed { signed(&bits, width) } else { BigInt::from(bits.to_biguint()) };
                    (back == number).then_some(bits)
                });
                fitting.unwrap_or_else(|| (BigUint::from(1u8) << width).into())
            }
            _ => in_format!(self, F => computed(arithmetic::<F>(op, operands))),
        }
    }

    fn narrowed(self, number: Quad, mode: Round) -> Bits {
        in_format!(self, F => computed::<F>(number.convert_r(mode, &mut false).value))
    }

    /// The root is worked out to 120 bits and a last one that says whether any bit below is set.
    fn square_root(self, number: Quad) -> Option<Bits> {
        if number.is_zero() || number.is_infinite() && !number.is_negative() {
            return Some(self.narrowed(number, Round::NearestTiesToEven));
        }
        let half_shift = (number.is_finite() && !number.is_negative()).then(|| (240 - number.ilogb()) / 2)?;
        let square = to_integer(number.scalbn(2 * half_shift))?;
        let root = square.sqrt();
        let sticky = &root * &root != square;
        // `f128` has more than twice the digits of `f64`, so rounding twice does no harm.
        let root = root.to_u128()? | u128::from(sticky);
        Some(match self.0 {
            FloatFormat::F80 => computed(X87DoubleExtended::from_u128(root).value.scalbn(-half_shift)),
            _ => self.narrowed(Quad::from_u128(root).value.scalbn(-half_shift), Round::NearestTiesToEven),
        })
    }

    fn rounded(self, number: BigInt) -> Bits {
        // The top 120 bits round like the whole, once their last bit says whether any bit below is set.
        let dropped = number.bits().saturating_sub(120);
        let sticky = number.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = (number.magnitude() >> dropped).to_i128().expect("it has 120 bits") | i128::from(sticky);
        let top = if number.is_negative() { -top } else { top };
        in_format!(self, F => computed(F::from_i128(top).value.scalbn(dropped as i32)))
    }
}

impl From<Rounding> for Round {
    fn from(rounding: Rounding) -> Self {
        match rounding {
            Rounding::Even => Round::NearestTiesToEven,
            Rounding::Down => Round::TowardNegative,
            Rounding::Up => Round::TowardPositive,
            Rounding::Zero => Round::TowardZero,
            Rounding::Away => Round::NearestTiesToAway,
        }
    }
}

fn arithmetic<F: Soft>(op: Float, operands: &[Bits]) -> F {
    let at = |at: usize| read::<F>(&operands[at]);
    match op {
        Float::Add => (at(0) + at(1)).value,

        Float::Mul => (at(0) * at(1)).value,
        Float::Div => (at(0) / at(1)).value,
        Float::Rem => at(0).c_fmod(at(1)).value,
        Float::Fma => at(0).mul_add(at(1), at(2)).value,
        Float::Integral(rounding) => at(0).round_to_integral(rounding.into()).value,
        _ => at(0),
    }
}

/// Rounds toward zero.
fn to_integer(number: Quad) -> Option<BigInt> {
    if !number.is_finite() {
        return None;
    }
    let dropped = if number.is_zero() { 0 } else { (number.ilogb() - 120).max(0) };
    Some(BigInt::from(number.scalbn(-dropped).to_i128(128).value) << dropped)
}

fn read<F: Soft>(bits: &Bits) -> F {
    F::from_bits(bits.to_u64().map_or_else(|| bits.to_biguint().to_u128().unwrap_or(0), u128::from))
}

fn computed<F: Soft>(number: F) -> Bits {
    pattern(if number.is_nan() { F::NAN } else { number })
}

#[inline]
fn pattern<F: Soft>(number: F) -> Bits {
    let bits = number.to_bits();
    u64::try_from(bits).map_or_else(|_| BigUint::from(bits).into(), Bits::from)
}
