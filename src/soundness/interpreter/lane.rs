//! What one lane holds, and when one lane refines another.

use super::evaluator::Evaluator;
use crate::soundness::keys::key;
use crate::soundness::terms::{Bit, Format, Word};

/// Bits, and the ways in which they are not the whole truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub bits: Word,
    pub poison: Bit,
    /// It is a NaN that arithmetic made. Hardware differs on its sign and payload, so it may be any NaN.
    pub any_nan: Bit,
    /// It is a float that may have either sign, such as the greater of two zeros.
    pub any_sign: Bit,
    /// It depends on roundings that a lowering may make in another order, or fuse.
    pub reordered: Bit,
    /// It depends on an op that has no exact definition.
    pub guessed: Bit,
}

impl From<Word> for Lane {
    #[inline]
    fn from(bits: Word) -> Self {
        let no = Bit::FALSE;
        Lane { bits, poison: no, any_nan: no, any_sign: no, reordered: no, guessed: no }
    }
}

impl Lane {
    /// Whether its bits are the whole truth.
    #[inline]
    pub fn is_plain(&self) -> bool {
        *self == Lane::from(self.bits)
    }

    /// Whether it may stand for more than one bit pattern.
    pub fn is_open(&self) -> bool {
        self.any_nan.may_hold() || self.any_sign.may_hold()
    }
}

impl Evaluator<'_> {
    pub fn poison(&self, width: u32) -> Lane {
        Lane { poison: Bit::TRUE, ..self.integer(0, width).into() }
    }

    pub fn boolean(&self, holds: Bit) -> Lane {
        self.indicator(holds, 1).into()
    }

    /// Whether an `i1` is set.
    #[inline]
    pub fn truth(&self, lane: Lane) -> Bit {
        self.is(lane.bits, 1)
    }

    /// `lane`, as the result of an op that depends on `cause`.
    #[inline]
    pub fn depending(&self, lane: Lane, cause: Lane) -> Lane {
        Lane {
            poison: self.or(lane.poison, cause.poison),
            reordered: self.or(lane.reordered, cause.reordered),
            guessed: self.or(lane.guessed, cause.guessed),
            ..lane
        }
    }

    #[inline]
    pub fn computed(&self, lane: impl Into<Lane>, operands: &[Lane]) -> Lane {
        operands.iter().fold(lane.into(), |lane, &operand| self.depending(lane, operand))
    }

    #[inline]
    pub fn poison_if(&self, condition: Bit, lane: Lane) -> Lane {
        Lane { poison: self.or(lane.poison, condition), ..lane }
    }

    #[inline]
    pub fn either(&self, condition: Bit, then: Lane, otherwise: Lane) -> Lane {
        if let Some(holds) = condition.known() {
            return if holds { then } else { otherwise };
        }
        let bit = |field: fn(&Lane) -> Bit| self.choose_bit(condition, field(&then), field(&otherwise));
        // The bits of poison do not matter.
        let shown = match (then.poison, otherwise.poison) {
            (Bit::TRUE, _) => Bit::FALSE,
            (_, Bit::TRUE) => Bit::TRUE,
            _ => condition,
        };
        Lane {
            bits: self.choose(shown, then.bits, otherwise.bits),
            poison: bit(|lane| lane.poison),
            any_nan: bit(|lane| lane.any_nan),
            any_sign: bit(|lane| lane.any_sign),
            reordered: bit(|lane| lane.reordered),
            guessed: bit(|lane| lane.guessed),
        }
    }

    /// `arith.select`
    #[inline]
    pub fn select(&self, condition: Lane, then: Lane, otherwise: Lane) -> Lane {
        match condition.bits.value() {
            Some(bit) if condition.is_plain() => {
                if bit == 1 {
                    then
                } else {
                    otherwise
                }
            }
            _ => self.depending(self.either(self.truth(condition), then, otherwise), condition),
        }
    }

    /// `lane` for an op that looks at all its bits. Where those are open, a proof must hold for each choice.
    /// A trial must not blame either side for a choice, so it gets poison.
    pub fn settled(&self, lane: Lane, format: Option<Format>) -> Lane {
        let Some(format) = format.filter(|_| lane.is_open()) else { return lane };
        if !self.is_symbolic() {
            return self.depending(self.poison(format.width()), lane);
        }
        let (lane, nan) =
            (self.with_settled_sign(lane), self.input(key(("nan", lane.bits)), &[], format.width()));
        let bits = self.choose(self.and(lane.any_nan, self.is_nan(nan, format)), nan, lane.bits);
        Lane { bits, any_nan: Bit::FALSE, ..lane }
    }

    /// For a proof: `lane` with one sign, which may be either.
    pub fn with_settled_sign(&self, lane: Lane) -> Lane {
        if !lane.any_sign.may_hold() {
            return lane;
        }
        let is_flipped = self.and(lane.any_sign, self.free_bit(key(("sign", lane.bits)), &[]));
        Lane {
            bits: self.choose(is_flipped, self.negated(lane.bits), lane.bits),
            any_sign: Bit::FALSE,
            ..lane
        }
    }

    /// Whether all that `after` may hold is something that `before` may hold.
    pub fn refines(&self, after: Lane, before: Lane, format: Option<Format>) -> Bit {
        if after == before {
            return Bit::TRUE;
        }
        // Where the bits are one term, the flags alone decide, and need no solver if they are the same too.
        let is_covered = |flag: fn(&Lane) -> Bit| self.or(!flag(&after), flag(&before));
        let mut agrees = self.all([
            self.equal(after.bits, before.bits),
            is_covered(|it| it.any_nan),
            is_covered(|it| it.any_sign),
        ]);
        if let Some(format) = format.filter(|_| before.is_open()) {
            let has_size = self.equal(self.magnitude(after.bits), self.magnitude(before.bits));
            let is_some_nan = self.and(before.any_nan, self.is_nan(after.bits, format));
            agrees = self.any([agrees, is_some_nan, self.all([before.any_sign, has_size, !after.any_nan])]);
        }
        self.and(is_covered(|it| it.poison), self.or(before.poison, agrees))
    }
}
