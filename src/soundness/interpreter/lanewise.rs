//! Elementwise ops: what all have in common, around the arithmetic of `integers` and `floats`.

use smallvec::SmallVec;

use super::array::{Array, Layout};
use super::evaluator::Evaluator;
use super::inputs::Trial;
use super::lane::Lane;
use super::{Stop, floats, integers};
use crate::ir::{Function, Lanewise, Type, TypeKind};
use crate::soundness::keys::key;
use crate::soundness::terms::{Bit, Float, Format, Words};

type Lanes = SmallVec<[Lane; 3]>;

impl Evaluator<'_> {
    /// A scalar operand, such as the condition of a select, serves every lane.
    pub fn lanewise(&self, op: Lanewise, operands: &[&Array], to: &Layout) -> Result<Array, Stop> {
        let (from, into) = (operands[0].ty.element(), to.ty.element());
        let lane = |operand: &Array, at: usize| *operand.lanes.get(at).unwrap_or(&operand.lanes[0]);
        let mut lanes = Vec::with_capacity(to.lanes());
        for at in 0..to.lanes() {
            lanes.push(match *operands {
                [a, b, c] if op.function == Function::Select => {
                    self.select(lane(a, at), lane(b, at), lane(c, at))
                }
                _ => {
                    self.apply(op, from, into, &operands.iter().map(|it| lane(it, at)).collect::<Lanes>())?
                }
            });
            self.spend(0)?;
        }
        Ok(to.collect(lanes))
    }

    /// `op`, which is no select, on one lane of each operand. The first has the type `from`, and the result `to`.
    pub fn apply(&self, op: Lanewise, from: Type, to: Type, lanes: &[Lane]) -> Result<Lane, Stop> {
        let is_float = |ty: Type| matches!(ty.kind(), TypeKind::Float(_));
        self.spend(2)?;
        Ok(match op.function {
            Function::Bitcast if from == to => lanes[0],
            Function::Bitcast => self.settled(lanes[0], Format::of(from)),
            _ if is_float(from) || is_float(to) => self.on_floats(op, from, to, lanes),
            _ => self.computed(
                integers::apply(self, op, lanes[0], lanes[lanes.len() - 1], self.width(to))?,
                lanes,
            ),
        })
    }

    /// Settles the signs that are open: a proof by one that may be either, and a trial by trying both.
    fn on_floats(&self, op: Lanewise, from: Type, to: Type, lanes: &[Lane]) -> Lane {
        if op.function == Function::NegF || !lanes.iter().any(Lane::is_open) {
            return self.on_settled_floats(op, from, to, lanes);
        }
        let mut lanes = Lanes::from_slice(lanes);
        if self.is_symbolic() {
            let sees_payload = matches!(op.function, Function::AbsF | Function::CopySign);
            for lane in &mut lanes {
                *lane = if sees_payload {
                    self.settled(*lane, Format::of(from))
                } else {
                    self.with_settled_sign(*lane)
                };
            }
            return self.on_settled_floats(op, from, to, &lanes);
        }
        if op.function == Function::CopySign && lanes[1].any_nan.may_hold() {
            (lanes[1].any_nan, lanes[1].any_sign) = (Bit::FALSE, Bit::TRUE);
        }
        let Some(open) = lanes.iter().position(|lane| lane.any_sign.may_hold()) else {
            return self.on_settled_floats(op, from, to, &lanes);
        };
        lanes[open].any_sign = Bit::FALSE;
        let one = self.on_floats(op, from, to, &lanes);
        lanes[open].bits = self.negated(lanes[open].bits);
        let other = self.on_floats(op, from, to, &lanes);
        let is_same = self.equal(one.bits, other.bits);
        let is_mirrored =
            self.and(Format::of(to).is_some().into(), self.equal(one.bits, self.negated(other.bits)));
        let any_sign = self.any([one.any_sign, other.any_sign, is_mirrored]);
        self.poison_if(!self.or(is_same, is_mirrored), self.depending(Lane { any_sign, ..one }, other))
    }

    fn on_settled_floats(&self, op: Lanewise, from: Type, to: Type, lanes: &[Lane]) -> Lane {
        let result =
            floats::apply(self, op, from, to, lanes).unwrap_or_else(|| self.guess(op, from, to, lanes));
        self.computed(
            if op.flags.fastmath == 0 {
                result
            } else {
                floats::loosened(self, op, [from, to], lanes, result)
            },
            lanes,
        )
    }

    /// Some function of the operands, in place of one such as `math.sin`. Of a NaN, it does not see the payload.
    fn guess(&self, op: Lanewise, from: Type, to: Type, lanes: &[Lane]) -> Lane {
        self.has_guessed.set(true);
        let floats = if op.function == Function::FPowI { 1 } else { lanes.len() };
        let mut operands: Words = lanes.iter().map(|lane| lane.bits).collect();
        let mut has_nan = Bit::FALSE;
        if let Some(format) = Format::of(from) {
            for word in &mut operands[..floats] {
                has_nan = self.or(has_nan, self.is_nan(*word, format));
                *word = self.float(Float::Quiet, format, &[*word]);
            }
        }
        if op.function.commutes() {
            operands.sort_unstable();
        }
        let name = key((op.function, op.flags.predicate, op.flags.rounding, from.as_ref(), to.as_ref()));
        let draw = |_: &Trial, rng: &mut _| self.literal(&super::any_bits(rng, to), to).bits;
        let lane =
            Lane { guessed: Bit::TRUE, ..self.free_word(name, &operands, self.width(to), draw).into() };
        // What a NaN gives is not known, so a trial does not compare it.
        self.poison_if(self.and(has_nan, (!self.is_symbolic()).into()), lane)
    }
}
