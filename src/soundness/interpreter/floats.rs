//! The float ops of `arith` and `math`, and what fast-math flags leave open.

use std::cmp::Ordering;

use super::evaluator::Evaluator;
use super::lane::Lane;
use crate::ir::{Function, Lanewise, Type};
use crate::soundness::keys::key;
use crate::soundness::terms::{Bit, Float, Format, Rounding, Word, Words};

/// The bits of `arith::FastMathFlags` that make a NaN, or an infinity, poison.
const NO_NANS: u8 = 2;
const NO_INFINITIES: u8 = 4;
/// The bit that leaves the sign of a zero open. All others leave roundings open.
const NO_SIGNED_ZEROS: u8 = 8;

/// `op` without its fast-math flags, and whatever the poison of its operands; `None` if it has no exact definition.
pub fn apply(e: &Evaluator, op: Lanewise, from: Type, to: Type, lanes: &[Lane]) -> Option<Lane> {
    use Function::*;
    let function = op.function;
    let format = Format::of(if matches!(function, UIToFP | SIToFP) { to } else { from })?;
    let (x, y) = (lanes[0], lanes[lanes.len() - 1]);
    let (a, b) = (x.bits, y.bits);
    let made = |bits: Word, format| Lane { any_nan: e.is_nan(bits, format), ..bits.into() };
    let operands: Words = lanes.iter().map(|lane| lane.bits).collect();
    let of = |op| made(e.float(op, format, &operands), format);
    Some(match function {
        AddF => of(Float::Add),
        // IEEE 754 defines it so.
        SubF => made(e.float(Float::Add, format, &[a, e.negated(b)]), format),
        MulF => of(Float::Mul),
        DivF => of(Float::Div),
        RemF => of(Float::Rem),
        Fma | VectorFma => of(Float::Fma),
        Sqrt => of(Float::Sqrt),
        Ceil => of(Float::Integral(Rounding::Up)),
        Floor => of(Float::Integral(Rounding::Down)),
        Trunc => of(Float::Integral(Rounding::Zero)),
        Round => of(Float::Integral(Rounding::Away)),
        RoundEven => of(Float::Integral(Rounding::Even)),
        UIToFP | SIToFP => of(Float::FromInteger { signed: function == SIToFP }),
        ExtF | TruncF => {
            let modes = [Rounding::Even, Rounding::Down, Rounding::Up, Rounding::Zero, Rounding::Away];
            let (to, mode) = (Format::of(to)?, *modes.get(usize::from(op.flags.rounding.unwrap_or(0)))?);
            made(e.float(Float::Convert(to, mode), format, &[a]), to)
        }
        FPToUI | FPToSI => {
            let width = e.width(to);
            let both = e.float(Float::ToInteger { signed: function == FPToSI, width }, format, &[a]);
            e.poison_if(e.is_negative(both), e.slice(both, 0, width).into())
        }
        // These touch only the sign, so a NaN keeps its payload.
        NegF => Lane { bits: e.negated(a), ..x },
        AbsF => Lane { bits: e.with_sign(a, Bit::FALSE), ..x },
        CopySign => Lane { bits: e.with_sign(a, e.is_negative(b)), ..x },
        MinimumF | MaximumF | MinNumF | MaxNumF => extreme(e, function, a.min(b), a.max(b), format),
        CmpF => e.boolean(compare(e, op.flags.predicate, a, b, format)),
        IsNan => e.boolean(e.is_nan(a, format)),
        IsInf => e.boolean(e.is_infinite(a, format)),
        IsFinite => e.boolean(is_finite(e, a, format)),
        IsNormal => e.boolean(e.and(is_finite(e, a, format), !e.is_tiny(a, format))),
        _ => return None,
    })
}

/// `result` under the fast-math flags of `op`, which has these operand and result types.
pub fn loosened(
    e: &Evaluator,
    op: Lanewise,
    [from, to]: [Type; 2],
    lanes: &[Lane],
    mut result: Lane,
) -> Lane {
    let has = |flag: u8| op.flags.fastmath & flag != 0;
    let operands = &lanes[..if op.function == Function::FPowI { 1 } else { lanes.len() }];
    let operands = operands.iter().filter_map(|lane| Some((lane.bits, Format::of(from)?)));
    let floats: Vec<(Word, Format)> =
        operands.chain(Format::of(to).map(|format| (result.bits, format))).collect();
    for &(bits, format) in &floats {
        let is_ruled_out = e.or(
            if has(NO_NANS) { e.is_nan(bits, format) } else { Bit::FALSE },
            if has(NO_INFINITIES) { e.is_infinite(bits, format) } else { Bit::FALSE },
        );
        result = e.poison_if(is_ruled_out, result);
    }
    if has(NO_SIGNED_ZEROS) && Format::of(to).is_some() {
        let takes_sign = matches!(op.function, Function::DivF | Function::CopySign);
        let from_zero = if takes_sign { e.is_float_zero(lanes[1].bits) } else { Bit::FALSE };
        result.any_sign = e.any([result.any_sign, e.is_float_zero(result.bits), from_zero]);
    }
    if has(!(NO_NANS | NO_INFINITIES | NO_SIGNED_ZEROS)) {
        // Sums and products of small whole numbers come out the same in any order.
        let is_small = |&(bits, format): &(Word, Format)| {
            exactly(e, bits, format)
                .is_some_and(|it| it.fract() == 0.0 && it.abs() < f64::from(format.precision() / 2).exp2())
        };
        if matches!(op.function, Function::DivF | Function::Sqrt) || !floats.iter().all(is_small) {
            result = reordered(e, result);
        }
    }
    result
}

/// Marks `lane` as the result of roundings that a lowering may make in another way.
pub fn reordered(e: &Evaluator, lane: Lane) -> Lane {
    if !lane.poison.may_hold() {
        let sum = &mut e.notes.borrow_mut().open_roundings;
        *sum = sum.wrapping_add(key(lane.bits));
    }
    Lane { reordered: Bit::TRUE, ..lane }
}

/// The number, if it is known and an `f64` holds it.
pub fn exactly(e: &Evaluator, bits: Word, format: Format) -> Option<f64> {
    format.native_value(bits).or_else(|| format.exactly(&e.known(bits)?))
}

fn is_finite(e: &Evaluator, bits: Word, format: Format) -> Bit {
    !e.or(e.is_nan(bits, format), e.is_infinite(bits, format))
}

/// `minnumf` and `maxnumf` pass over a NaN, and may give either of two zeros.
fn extreme(e: &Evaluator, function: Function, a: Word, b: Word, format: Format) -> Lane {
    let is_least = matches!(function, Function::MinimumF | Function::MinNumF);
    let takes_a = if is_least { e.precedes(a, b) } else { e.precedes(b, a) };
    let (a_is_nan, b_is_nan) = (e.is_nan(a, format), e.is_nan(b, format));
    let (takes_a, any_nan, any_sign) = match function {
        Function::MinimumF | Function::MaximumF => (takes_a, e.or(a_is_nan, b_is_nan), Bit::FALSE),
        _ => (
            e.or(b_is_nan, e.and(!a_is_nan, takes_a)),
            e.and(a_is_nan, b_is_nan),
            e.all([e.is_float_zero(a), e.is_float_zero(b), !e.equal(a, b)]),
        ),
    };
    let bits = e.choose(any_nan, e.constant(&format.nan(), format.width()), e.choose(takes_a, a, b));
    Lane { any_nan, any_sign, ..bits.into() }
}

/// Predicates 1 to 7 are false on a NaN; 8 to 13 are 1 to 6 again, but true on one.
fn compare(e: &Evaluator, predicate: u8, a: Word, b: Word, format: Format) -> Bit {
    let native = |a, b| Some(format.native_value(a)?.partial_cmp(&format.native_value(b)?));
    let is = |a, b, order: Option<Ordering>| native(a, b).map(|known| Bit::from(known == order));
    let is_equal = is(a, b, Some(Ordering::Equal))
        .unwrap_or_else(|| e.or(e.equal(a, b), e.and(e.is_float_zero(a), e.is_float_zero(b))));
    let is_less = |a, b| is(a, b, Some(Ordering::Less)).unwrap_or_else(|| e.and(e.precedes(a, b), !is_equal));
    let holds = match predicate {
        1 | 8 => is_equal,
        2 | 9 => is_less(b, a),
        3 | 10 => !is_less(a, b),
        4 | 11 => is_less(a, b),
        5 | 12 => !is_less(b, a),
        6 | 13 => !is_equal,
        _ => matches!(predicate, 7 | 15).into(),
    };
    let is_unordered = is(a, b, None).unwrap_or_else(|| e.or(e.is_nan(a, format), e.is_nan(b, format)));
    e.choose_bit(is_unordered, (predicate >= 8).into(), holds)
}
