//! Floats as bit patterns. Only what rounds is an operation of its own, and the rest is said in bit vectors.

use super::{Binary, Bit, Format, Node, Terms, Word, Words};
use crate::ir::{Bits, FloatFormat};

/// An operation on floats of one [`Format`]. Whatever NaN it is given, it makes [`Format::nan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    /// The operand, unless that is a NaN.
    Quiet,
    Add,
    Mul,
    Div,
    Rem,
    Fma,
    Sqrt,
    Integral(Rounding),
    Convert(Format, Rounding),
    FromInteger {
        signed: bool,
    },
    /// Toward zero, to this width and one more bit on top. That is set, and the rest is 0, if it does not fit.
    ToInteger {
        signed: bool,
        width: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Even,
    Down,
    Up,
    Zero,
    Away,
}

impl Float {
    /// The width of its result.
    pub fn width(self, format: Format) -> u32 {
        match self {
            Float::Convert(to, _) => to.width(),
            Float::ToInteger { width, .. } => width + 1,
            _ => format.width(),
        }
    }

    /// Whether its first two operands may change places.
    pub fn commutes(self) -> bool {
        matches!(self, Float::Add | Float::Mul | Float::Fma)
    }
}

impl Terms {
    #[inline]
    pub fn float(&self, op: Float, format: Format, operands: &[Word]) -> Word {
        format.native(op, operands).unwrap_or_else(|| self.float_term(op, format, operands))
    }

    fn float_term(&self, op: Float, format: Format, operands: &[Word]) -> Word {
        let known: Option<smallvec::SmallVec<[Bits; 3]>> =
            operands.iter().map(|&word| self.known(word)).collect();
        if let Some(known) = known {
            return self.constant(&format.fold(op, &known, operands[0].width()), op.width(format));
        }
        let takes_floats = !matches!(op, Float::FromInteger { .. });
        let plain = |&word: &Word| if takes_floats { self.unquieted(word, format) } else { word };
        let mut operands: Words = operands.iter().map(plain).collect();
        if op.commutes() {
            operands[..2].sort_unstable();
        }
        let neutral = match op {
            Float::Mul | Float::Div => Some(1.0),
            Float::Add => Some(-0.0),

            _ => None,
        };
        match neutral.filter(|_| self.knows_float_identities && operands[1].value().is_some()) {
            Some(neutral) if self.known(operands[1]) == Some(format.nearest(neutral)) => {
                self.float_term(Float::Quiet, format, &operands[..1])
            }
            _ => self.word(Node::Float(op, format, operands), op.width(format)),
        }
    }

    /// A word that is the same number, or also a NaN.
    #[inline]
    fn unquieted(&self, word: Word, format: Format) -> Word {
        match self.behind(word) {
            Some(Node::Float(Float::Quiet, own, operands)) if own == format => operands[0],
            _ => word,
        }
    }

    /// All bits of a float but its sign.
    #[inline]
    pub fn magnitude(&self, word: Word) -> Word {
        self.slice(word, 0, word.width() - 1)
    }

    pub fn with_sign(&self, word: Word, is_negative: Bit) -> Word {
        self.join(self.indicator(is_negative, 1), self.magnitude(word))
    }

    #[inline]
    pub fn negated(&self, word: Word) -> Word {
        let sign = self.sign_bit(word.width());
        match self.behind(word) {
            Some(Node::Binary(Binary::Xor, inner, mask)) if mask == sign => inner,
            _ => self.binary(Binary::Xor, word, sign),
        }
    }

    #[inline]
    pub fn is_float_zero(&self, word: Word) -> Bit {
        self.is(self.magnitude(word), 0)
    }

    #[inline]
    pub fn is_nan(&self, word: Word, format: Format) -> Bit {
        let magnitude = self.magnitude(self.unquieted(word, format));
        let is_beyond = self.below(self.constant(&format.last_number(), magnitude.width()), magnitude);
        if format.0 != FloatFormat::F80 {
            return is_beyond;
        }
        // Its leading bit is stored, and must be set unless the exponent is 0.
        let is_unnormal =
            self.and(!self.is(self.slice(word, 64, 15), 0), self.is(self.slice(word, 63, 1), 0));
        self.or(is_beyond, is_unnormal)
    }

    pub fn is_infinite(&self, word: Word, format: Format) -> Bit {
        let is_last =
            self.equal(self.magnitude(word), self.constant(&format.last_number(), word.width() - 1));
        self.and(is_last, (format.0 != FloatFormat::F8E4M3FN).into())
    }

    /// Whether it is zero or subnormal.
    pub fn is_tiny(&self, word: Word, format: Format) -> Bit {
        self.below(self.magnitude(word), self.constant(&format.least_normal(), word.width() - 1))
    }

    /// `a < b` for floats that are no NaNs, with -0.0 before 0.0.
    #[inline]
    pub fn precedes(&self, a: Word, b: Word) -> Bit {
        let both_negative = self.and(self.is_negative(a), self.is_negative(b));
        self.choose_bit(both_negative, self.less(b, a), self.less(a, b))
    }
}
