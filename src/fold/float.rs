//! Float ops, bit for bit as IEEE 754 defines them.

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive};
use rustc_apfloat::ieee::{self, Double, IeeeFloat, Quad, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use smallvec::SmallVec;

use super::float_predicate_holds;
use super::int::Number;
use crate::ir::{Bits, FloatFormat, Function, Lanewise, Type, TypeKind};

const NEAREST: Round = Round::NearestTiesToEven;
/// In the order of `arith::RoundingMode`.
const ROUNDING_MODES: [Round; 5] =
    [NEAREST, Round::TowardNegative, Round::TowardPositive, Round::TowardZero, Round::NearestTiesToAway];
/// This many bits of an integer fit a `u128`, and are more than any format keeps.
const LEADING_BITS: u32 = 120;

/// Calls a function that is generic over the semantics of a format, if the format folds.
macro_rules! in_format {
    ($format:expr, $function:ident($($argument:expr),*)) => {
        match $format {
            FloatFormat::F16 => $function::<ieee::HalfS>($($argument),*),
            FloatFormat::BF16 => $function::<ieee::BFloatS>($($argument),*),
            FloatFormat::F32 => $function::<ieee::SingleS>($($argument),*),
            FloatFormat::F64 => $function::<ieee::DoubleS>($($argument),*),
            FloatFormat::F80 => $function::<ieee::X87DoubleExtendedS>($($argument),*),
            FloatFormat::F128 => $function::<ieee::QuadS>($($argument),*),
            FloatFormat::F8E5M2 => $function::<ieee::Float8E5M2S>($($argument),*),
            FloatFormat::F8E4M3FN => $function::<ieee::Float8E4M3FNS>($($argument),*),
            _ => None,
        }
    };
}

/// One lane of an op on floats of this format.
pub fn compute(op: Lanewise, operands: &[&Bits], format: FloatFormat, result: Type) -> Option<Bits> {
    match op.function {
        Function::ExtF | Function::TruncF => {
            let round = ROUNDING_MODES[usize::from(op.flags.rounding.unwrap_or(0))];
            let TypeKind::Float(target) = *result.element().kind() else { return None };
            in_format!(target, narrowed(in_format!(format, widened(operands[0]))?, round))
        }
        Function::FPToSI | Function::FPToUI => {
            let value = in_format!(format, widened(operands[0]))?;
            to_int(value, result.constant_width()?, op.function == Function::FPToSI)
        }
        Function::FPowI => None,
        _ => in_format!(format, compute_in(op, operands)),
    }
}

/// `arith.sitofp` or `arith.uitofp` of an integer of `width` bits.
pub fn from_int(function: Function, bits: &Bits, width: u32, format: FloatFormat) -> Option<Bits> {
    let value =
        if function == Function::SIToFP { BigInt::signed(bits, width) } else { BigInt::unsigned(bits) };
    in_format!(format, rounded_int(&value))
}

/// The bits of `value` in this format, if it has that value.
pub fn exactly(value: f64, format: FloatFormat) -> Option<Bits> {
    let wide = widened::<ieee::DoubleS>(&value.into())?;
    let bits = in_format!(format, narrowed(wide, NEAREST))?;
    (in_format!(format, widened(&bits))? == wide).then_some(bits)
}

/// Whether the lanes of `ty` are floats, of which this one is a quiet NaN.
pub fn is_quiet_nan(bits: &Bits, ty: Type) -> bool {
    fn test<S: Semantics>(bits: &Bits) -> Option<bool> {
        read::<S>(bits).map(|value| value.is_nan() && !value.is_signaling())
    }
    matches!(*ty.element().kind(), TypeKind::Float(format) if in_format!(format, test(bits)) == Some(true))
}

/// Whether a constant of this type keeps these bits. MLIR normalizes the redundant encodings of `f80`.
pub fn survives(bits: &Bits, ty: Type) -> bool {
    *ty.element().kind() != TypeKind::Float(FloatFormat::F80)
        || read::<ieee::X87DoubleExtendedS>(bits).is_some()
}

fn compute_in<S: Semantics>(op: Lanewise, operands: &[&Bits]) -> Option<Bits> {
    use Function::*;
    let x: SmallVec<[IeeeFloat<S>; 3]> = operands.iter().map(|bits| read(bits)).collect::<Option<_>>()?;
    let integral = |round| x[0].round_to_integral(round).value;
    Some(write(match op.function {
        AddF => (x[0] + x[1]).value,
        SubF => (x[0] - x[1]).value,
        MulF => (x[0] * x[1]).value,
        DivF => (x[0] / x[1]).value,
        RemF => x[0].c_fmod(x[1]).value,
        Fma | VectorFma => x[0].mul_add(x[1], x[2]).value,
        NegF => -x[0],
        AbsF => x[0].abs(),
        CopySign => x[0].copy_sign(x[1]),
        Ceil => integral(rustc_apfloat::Round::TowardPositive),
        Floor => integral(rustc_apfloat::Round::TowardNegative),
        Trunc => integral(rustc_apfloat::Round::TowardZero),
        Round => integral(rustc_apfloat::Round::NearestTiesToAway),
        RoundEven => integral(NEAREST),
        Sqrt => exact_root(x[0])?,
        // Machines disagree on whether a signalling NaN counts as a missing number.
        MinNumF | MaxNumF if x.iter().any(|x| x.is_signaling()) => return None,
        MinNumF | MaxNumF if x[0].is_nan() => x[1],
        MinNumF | MaxNumF if x[1].is_nan() => x[0],
        MinimumF | MaximumF if x[0].is_nan() || x[1].is_nan() => (x[0] + x[1]).value,
        MinNumF | MinimumF => x[0].minimum(x[1]),
        MaxNumF | MaximumF => x[0].maximum(x[1]),
        CmpF => return Some(float_predicate_holds(op.flags.predicate, x[0].partial_cmp(&x[1])).into()),
        IsNan => return Some(x[0].is_nan().into()),
        IsInf => return Some(x[0].is_infinite().into()),
        IsFinite => return Some(x[0].is_finite().into()),
        IsNormal => return Some(x[0].is_normal().into()),
        _ => return None,
    }))
}

fn exact_root<S: Semantics>(square: IeeeFloat<S>) -> Option<IeeeFloat<S>> {
    let double: Double = square.convert(&mut false).value;
    let root = Double::from_bits(f64::from_bits(double.to_bits() as u64).sqrt().to_bits().into());
    let root: IeeeFloat<S> = root.convert(&mut false).value;
    let product = root * root;
    (product.status == Status::OK && product.value == square).then_some(root)
}

/// `f128` holds every value of every other format, so a conversion through it rounds once.
fn widened<S: Semantics>(bits: &Bits) -> Option<Quad> {
    Some(read::<S>(bits)?.convert(&mut false).value)
}

fn narrowed<S: Semantics>(value: Quad, round: Round) -> Option<Bits> {
    let converted: StatusAnd<IeeeFloat<S>> = value.convert_r(round, &mut false);
    // Machines disagree on what overflows to in a format without infinities.
    (converted.value.is_nan() == value.is_nan()).then(|| write(converted.value))
}

fn rounded_int<S: Semantics>(value: &BigInt) -> Option<Bits> {
    let dropped = value.bits().saturating_sub(LEADING_BITS.into());
    let is_inexact = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let leading = (value.magnitude() >> dropped).to_u128()? | u128::from(is_inexact);
    let magnitude = IeeeFloat::<S>::from_u128(leading).value.scalbn(i32::try_from(dropped).ok()?);
    (!magnitude.is_nan()).then(|| write(if value.is_negative() { -magnitude } else { magnitude }))
}

/// Rounds toward zero. MLIR does not say what becomes of a value that is out of range.
fn to_int(value: Quad, width: u32, signed: bool) -> Option<Bits> {
    if !value.is_finite() {
        return None;
    }
    let dropped = value.ilogb().max(0).unsigned_abs().saturating_sub(LEADING_BITS);
    let leading = value.scalbn(-(dropped as i32)).to_i128(128).value;
    let whole = BigInt::from(leading) << dropped;
    whole.fits(width, signed).then(|| whole.into_bits(width))
}

fn read<S: Semantics>(bits: &Bits) -> Option<IeeeFloat<S>> {
    let pattern = bits.to_u64().map(u128::from).or_else(|| bits.to_biguint().to_u128())?;
    Some(IeeeFloat::from_bits(pattern)).filter(|value| value.to_bits() == pattern)
}

fn write<S: Semantics>(value: IeeeFloat<S>) -> Bits {
    let pattern = value.to_bits();
    u64::try_from(pattern).map_or_else(|_| BigUint::from(pattern).into(), Bits::from)
}
