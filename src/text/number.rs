//! The literals of integers and floats, to bits and back.

use std::fmt::Write;

use num_bigint::BigUint;
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::ir::{Bits, FloatFormat, Signedness, Type, TypeKind};

/// Evaluates `$body` with `$float` as the type of a format that folds.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        in_format!($format, $float, $body; F16 Half, BF16 BFloat, F32 Single, F80 X87DoubleExtended, F128 Quad,
            F8E5M2 Float8E5M2, F8E4M3FN Float8E4M3FN)
    };
    ($format:expr, $float:ident, $body:expr; $($variant:ident $ty:ty),*) => {
        match $format {
            $(FloatFormat::$variant => { type $float = $ty; $body })*
            _ => { type $float = Double; $body }
        }
    };
}

/// The value of an integer token, if it fits in a word.
pub fn word(digits: &str) -> Option<u64> {
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

/// The bits of an integer token, if it fits in `width` bits as a signed or an unsigned number.
pub fn integer(digits: &str, negative: bool, width: u32) -> Option<Bits> {
    if let (Some(magnitude), 1..=64) = (word(digits), width) {
        let most = u64::MAX >> (64 - width);
        let (fits, bits) = if negative {
            (magnitude <= most / 2 + 1, magnitude.wrapping_neg())
        } else {
            (magnitude <= most, magnitude)
        };
        return fits.then(|| Bits::from(bits & most));
    }
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |hex| (hex, 16));
    if digits.trim_start_matches('0').len() > width as usize {
        return None;
    }
    let magnitude = BigUint::parse_bytes(digits.as_bytes(), radix)?;
    let modulus = BigUint::from(1u8) << width;
    if negative && magnitude.bits() > 0 {
        (&magnitude << 1u8 <= modulus).then(|| Bits::from(modulus - magnitude))
    } else {
        (magnitude < modulus).then(|| Bits::from(magnitude))
    }
}

/// The bits of a decimal float, which MLIR reads as an `f64` first, whatever its format.
pub fn float(literal: &str, negative: bool, format: FloatFormat) -> Option<Bits> {
    let magnitude: f64 = literal.parse().ok()?;
    let number = if negative { -magnitude } else { magnitude };
    Some(match format {
        FloatFormat::F64 => Bits::from(number),
        FloatFormat::F32 => Bits::from(number as f32),
        _ => {
            let double = Double::from_bits(number.to_bits().into());
            let bits =
                in_format!(format, F => FloatConvert::<F>::convert(double, &mut false).value.to_bits());
            u64::try_from(bits).map_or_else(|_| Bits::from(BigUint::from(bits)), Bits::from)
        }
    })
}

/// Writes one lane as MLIR would, in a form that reads back as the same bits.
pub fn write_lane(out: &mut String, bits: &Bits, element: Type) {
    match *element.kind() {
        TypeKind::Float(format) => write_float(out, bits, format),
        TypeKind::Int(1, _) => out.push_str(if *bits == Bits::ZERO { "false" } else { "true" }),
        TypeKind::Int(_, Signedness::Unsigned) => _ = write!(out, "{}", bits.to_biguint()),
        _ => {
            let width = element.constant_width().unwrap_or(64);
            match bits.to_signed(width) {
                Some(number) => write_int(out, number),
                None => {
                    let number = bits.to_biguint();
                    _ = if number.bit(u64::from(width - 1)) {
                        write!(out, "-{}", (BigUint::from(1u8) << width) - number)
                    } else {
                        write!(out, "{number}")
                    };
                }
            }
        }
    }
}

pub fn write_int(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// Six digits if they are exact, else all digits, else the bits in hexadecimal.
fn write_float(out: &mut String, bits: &Bits, format: FloatFormat) {
    let raw = bits.to_u64().map_or_else(|| u128::try_from(bits.to_biguint()).unwrap_or_default(), u128::from);
    let start = out.len();
    // Decimals are read as doubles, so a number that is none need not be spelled out, which is slow.
    let mut is_finer = false;
    let _: Double = in_format!(format, F => F::from_bits(raw).convert(&mut is_finer).value);
    for six_digits in [true, false].into_iter().filter(|_| !is_finer) {
        _ = in_format!(format, F => if six_digits {
            write!(out, "{:#padding$.6}", F::from_bits(raw), padding = 0)
        } else {
            write!(out, "{}", F::from_bits(raw))
        });
        let written = &out[start..];
        if written.contains('.') && float(written, false, format).as_ref() == Some(bits) {
            return;
        }
        out.truncate(start);
    }
    _ = write!(out, "0x{raw:X}");
}
