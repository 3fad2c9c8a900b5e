//! The operations on bit vectors, with the few simplifications that let addresses and moves compare without a solver.

use num_bigint::BigInt;

use super::fold::{self, Number, signed, wrapped};
use super::{Binary, Bit, Node, Terms, Test, Word};

impl Terms {
    /// `value`, extended by its sign or cut to `width`.
    #[inline]
    pub fn integer(&self, value: i64, width: u32) -> Word {
        if width <= 64 { Word::small(value as u64, width) } else { self.wrap(value.into(), width) }
    }

    pub fn wrap(&self, value: BigInt, width: u32) -> Word {
        self.constant(&wrapped(value, width), width)
    }

    /// The word with only its highest bit set.
    #[inline]
    pub fn sign_bit(&self, width: u32) -> Word {
        match width {
            ..=64 => Word::small(1 << width.saturating_sub(1), width),
            _ => self.wrap(BigInt::from(1) << (width - 1), width),
        }
    }

    #[inline]
    pub fn choose(&self, condition: Bit, then: Word, otherwise: Word) -> Word {
        match condition {
            Bit::TRUE => then,
            Bit::FALSE => otherwise,
            _ if then == otherwise => then,
            _ if condition.is_negated() => self.word(Node::Choice(!condition, otherwise, then), then.width()),
            _ => self.word(Node::Choice(condition, then, otherwise), then.width()),
        }
    }

    /// 1 if it holds, and else 0.
    pub fn indicator(&self, bit: Bit, width: u32) -> Word {
        self.choose(bit, self.integer(1, width), self.integer(0, width))
    }

    #[inline]
    pub fn binary(&self, op: Binary, a: Word, b: Word) -> Word {
        debug_assert_eq!(a.width(), b.width());
        match (a.value(), b.value()) {
            (Some(x), Some(y)) => {
                Word::small(fold::binary::<i128>(op, x.into(), y.into(), a.width()) as u64, a.width())
            }
            _ => self.binary_term(op, a, b),
        }
    }

    fn binary_term(&self, op: Binary, mut a: Word, mut b: Word) -> Word {
        use Binary::*;
        let width = a.width();
        if let Some((x, y)) = self.known(a).zip(self.known(b)) {
            return self.wrap(fold::binary(op, BigInt::read(&x), BigInt::read(&y), width), width);
        }
        if matches!(op, Add | Mul | And | Or | Xor) && a > b {
            (a, b) = (b, a);
        }
        match (op, b.value(), self.split_offset(a)) {
            (Add | Sub | Or | Xor, Some(0), _) | (Mul, Some(1), _) => a,
            (Mul | And, Some(0), _) => b,
            (Add, Some(_), (base, Some(offset))) => self.add(base, self.add(offset, b)),
            (Mul, Some(_), (base, Some(offset))) => self.add(self.mul(base, b), self.mul(offset, b)),
            (Add, None, (base, Some(offset))) => self.add(self.add(base, b), offset),
            (Add, None, _) if let (base, Some(offset)) = self.split_offset(b) => {
                self.add(self.add(a, base), offset)
            }
            _ => self.word(Node::Binary(op, a, b), width),
        }
    }

    /// A sum keeps its constant outermost, so that two addresses from one base compare at once.
    fn split_offset(&self, word: Word) -> (Word, Option<Word>) {
        match self.behind(word) {
            Some(Node::Binary(Binary::Add, base, offset)) if offset.value().is_some() => (base, Some(offset)),
            _ => (word, None),
        }
    }

    #[inline]
    pub fn add(&self, a: Word, b: Word) -> Word {
        self.binary(Binary::Add, a, b)
    }

    #[inline]
    pub fn sub(&self, a: Word, b: Word) -> Word {
        self.binary(Binary::Sub, a, b)
    }

    #[inline]
    pub fn mul(&self, a: Word, b: Word) -> Word {
        self.binary(Binary::Mul, a, b)
    }

    #[inline]
    pub fn test(&self, test: Test, a: Word, b: Word) -> Bit {
        debug_assert_eq!(a.width(), b.width());
        match (a.value(), b.value()) {
            (Some(x), Some(y)) if test == Test::Equal => (x == y).into(),
            (Some(x), Some(y)) => fold::test::<i128>(test, x.into(), y.into(), a.width()).into(),
            _ => self.test_term(test, a, b),
        }
    }

    fn test_term(&self, test: Test, a: Word, b: Word) -> Bit {
        if let Some((x, y)) = self.known(a).zip(self.known(b)) {
            return fold::test(test, BigInt::read(&x), BigInt::read(&y), a.width()).into();
        }
        let (low, high) = (a.min(b), a.max(b));
        match test {
            Test::Below | Test::Less if a == b => Bit::FALSE,
            Test::Below | Test::Less => self.bit(Node::Test(test, a, b)),
            Test::Equal if self.split_offset(a).0 == self.split_offset(b).0 => (a == b).into(),
            Test::Equal
                if let Some(Node::Choice(condition, then, otherwise)) = self.behind(low)
                    && [then, otherwise, high].iter().all(|word| word.value().is_some()) =>
            {
                self.choose_bit(condition, (then == high).into(), (otherwise == high).into())
            }
            _ => self.bit(Node::Test(test, low, high)),
        }
    }

    #[inline]
    pub fn equal(&self, a: Word, b: Word) -> Bit {
        self.test(Test::Equal, a, b)
    }

    /// `a < b`, unsigned.
    #[inline]
    pub fn below(&self, a: Word, b: Word) -> Bit {
        self.test(Test::Below, a, b)
    }

    /// `a < b`, signed.
    #[inline]
    pub fn less(&self, a: Word, b: Word) -> Bit {
        self.test(Test::Less, a, b)
    }

    #[inline]
    pub fn is(&self, word: Word, value: i64) -> Bit {
        self.equal(word, self.integer(value, word.width()))
    }

    #[inline]
    pub fn is_negative(&self, word: Word) -> Bit {
        self.less(word, self.integer(0, word.width()))
    }

    /// `width` bits of `word`, from bit `low` on.
    #[inline]
    pub fn slice(&self, word: Word, low: u32, width: u32) -> Word {
        match word.value().or((width == 0).then_some(0)) {
            Some(value) => Word::small(value.unbounded_shr(low), width),
            None => self.slice_term(word, low, width),
        }
    }

    fn slice_term(&self, word: Word, low: u32, width: u32) -> Word {
        match self.behind(word) {
            _ if width == word.width() => word,
            Some(Node::Wide(bits, _)) => self.wrap(BigInt::read(&bits) >> low, width),
            Some(Node::Slice(whole, first, _)) => self.word(Node::Slice(whole, first + low, width), width),
            Some(Node::Join(_, part)) if (low, width) == (0, part.width()) => part,
            Some(Node::Join(part, rest)) if (low, width) == (rest.width(), part.width()) => part,
            _ => self.word(Node::Slice(word, low, width), width),
        }
    }

    pub fn join(&self, high: Word, low: Word) -> Word {
        let width = high.width() + low.width();
        match (high.value(), low.value()) {
            _ if high.width() == 0 => low,
            _ if low.width() == 0 => high,
            (Some(x), Some(y)) if width <= 64 => Word::small(x << low.width() | y, width),
            _ => match self.known(high).zip(self.known(low)) {
                Some((x, y)) => self.wrap(BigInt::read(&x) << low.width() | BigInt::read(&y), width),
                None => self.word(Node::Join(high, low), width),
            },
        }
    }

    /// `word` cut to `width`, or extended by zeros or by its sign.
    #[inline]
    pub fn resize(&self, word: Word, width: u32, is_signed: bool) -> Word {
        match width.checked_sub(word.width()) {
            Some(0) => word,
            None => self.slice(word, 0, width),
            Some(more) if !is_signed => self.join(self.integer(0, more), word),
            Some(_) => match self.known(word) {
                Some(bits) if width <= 64 => Word::small(signed::<i128>(&bits, word.width()) as u64, width),
                Some(bits) => self.wrap(signed(&bits, word.width()), width),
                None => self.word(Node::SignExtend(word, width), width),
            },
        }
    }
}
