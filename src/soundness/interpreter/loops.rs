//! `scf.for`, `affine.for` and `scf.while`.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::array::Array;
use super::control::{MALFORMED, Then};
use super::evaluator::Detail;
use super::lane::Lane;
use super::machine::{Data, Machine};
use super::{Datum, Stop};
use crate::ir::{OpId, Type};
use crate::soundness::code::Role;
use crate::soundness::terms::{Bit, Word, signed};

/// A symbolic run takes a longer loop for an event.
const MAX_SYMBOLIC_TRIPS: u64 = 256;
/// A longer loop gets this many trips to settle on values that no trip changes.
const MAX_TRIPS: u64 = 1 << 22;
const SETTLING_TRIPS: u64 = 256;
const ENDLESS_TRIPS: u64 = 1 << 31;

pub struct Counter {
    ty: Type,
    next: BigInt,
    step: BigInt,
    trips: u64,
    done: u64,
    /// For a loop that is too long: the effects of the run and the carried values when this trip began.
    began: Option<(usize, Data)>,
}

impl Machine<'_> {
    /// Starts the loop and takes its operands, unless a symbolic run takes it for an event.
    pub fn start_loop(&mut self, op: OpId, role: &Role, operands: &mut Data) -> Result<bool, Stop> {
        let e = &self.evaluator;

        let (ty, bounds, count, unsigned) = match role {
            &Role::For { unsigned } => {
                let ty = self.code.ir[op]
                    .operands
                    .first()
                    .and_then(|&value| self.code.ty(value))
                    .unwrap_or_else(Type::index);
                let bound = |at: usize| e.scalar(operands.get(at).ok_or(MALFORMED)?, || ty);
                (ty, [bound(0)?, bound(1)?, bound(2)?], 3, unsigned)
            }
            Role::AffineFor { lower, upper, step } => {
                let count = lower.inputs + upper.inputs;
                let numbers = e.numbers(operands.get(..count).ok_or(MALFORMED)?)?;
                let (below, above) = numbers.split_at(lower.inputs);
                let bounds = [
                    e.extreme(lower, below, false)?,
                    e.extreme(upper, above, true)?,
                    Word::number(*step).into(),
                ];
                (Type::index(), bounds, count, false)
            }
            _ if e.goes_into(Detail::Unrolled) => {
                return self
                    .enter(self.region(op, 0)?, std::mem::take(operands), Then::Decide(op, Box::default()))
                    .map(|()| true);
            }
            _ => return Ok(false),
        };
        bounds.iter().try_for_each(|&bound| e.steer(bound, Bit::TRUE, "a loop with a poison bound"))?;
        let number = |Lane { bits, .. }| {
            e.known(bits)
                .map(|it| if unsigned { it.to_biguint().into() } else { signed::<BigInt>(&it, bits.width()) })
        };
        let [Some(next), Some(end), Some(step)] = bounds.map(number) else { return Ok(false) };
        if step <= BigInt::ZERO {
            return e.require(Bit::FALSE, "a loop whose step is not positive").map(|()| false);
        }
        let trips = Integer::div_ceil(&(end - &next).max(BigInt::ZERO), &step).to_u64().unwrap_or(u64::MAX);
        if e.is_symbolic() && trips > MAX_SYMBOLIC_TRIPS || !e.goes_into(Detail::Unrolled) {
            return Ok(false);
        }
        let carried = operands.drain(count..).collect();
        self.next_trip(op, Box::new(Counter { ty, next, step, trips, done: 0, began: None }), carried)
            .map(|()| true)
    }

    pub fn next_trip(&mut self, op: OpId, mut counter: Box<Counter>, mut carried: Data) -> Result<(), Stop> {
        let region = self.region(op, 0)?;
        if counter.done == counter.trips
            || counter.trips > MAX_TRIPS && self.has_settled(op, &mut counter, &carried)?
        {
            return self.define_results(op, carried);
        }
        let e = &self.evaluator;
        let induction = e.wrap(counter.next.clone(), e.width(counter.ty));
        carried.insert(0, Datum::Array(Array::of_scalar(counter.ty, induction.into())));
        counter.next += &counter.step;
        counter.done += 1;
        self.enter(region, carried, Then::NextTrip(op, counter))
    }

    /// Whether all further trips of a loop that is too long to run would change nothing.
    fn has_settled(&mut self, op: OpId, counter: &mut Counter, carried: &Data) -> Result<bool, Stop> {
        if counter.done == SETTLING_TRIPS {
            self.trace.last_op = Some(op);
            return Err(if counter.trips >= ENDLESS_TRIPS {
                Stop::Endless(Some(counter.trips))
            } else {
                Stop::TooLarge
            });
        }
        let induction = *self.code.ir[self.entry(self.region(op, 0)?)?].arguments.first().ok_or(MALFORMED)?;
        let is_same =
            |pair: (&Datum, &Datum)| matches!(pair, (Datum::Array(old), Datum::Array(new)) if old == new);
        let began = counter.began.replace((self.effects, carried.clone()));
        let is_idle = began
            .is_some_and(|(effects, old)| effects == self.effects && old.iter().zip(carried).all(is_same));
        let has_settled = is_idle && !self.code.lifetimes.is_used(induction);
        self.trace.has_skipped_endless_loop |= has_settled && counter.trips >= ENDLESS_TRIPS;
        Ok(has_settled)
    }
}
