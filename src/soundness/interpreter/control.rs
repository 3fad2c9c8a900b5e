//! Branches and calls. Where a condition is symbolic, each way runs in turn, and what they yield is merged.

use std::rc::Rc;

use super::array::Array;
use super::endless::Watch;
use super::evaluator::Detail;
use super::lane::Lane;
use super::loops::Counter;
use super::machine::{Data, Machine};
use super::storage::Storage;
use super::{Datum, Stop};
use crate::ir::{BlockId, OpId, RegionId, Type};
use crate::soundness::code::{MAX_CALL_DEPTH, Opaque, Role};
use crate::soundness::terms::Bit;

pub const MALFORMED: Stop = Stop::Unknown("its control flow is not in the form that we know");

/// A place in a block, and what happens when its region is over.
pub struct Frame {
    pub block: BlockId,
    pub next: usize,
    then: Then,
    /// On which inputs the region runs.
    path: Bit,
    /// The ways that are still to run: on which inputs, and from which block with which arguments.
    pending: Vec<(Bit, BlockId, Data)>,
    /// What the ways that have run yield.
    yielded: Option<Data>,
    /// The functions that are running.
    callees: Rc<[RegionId]>,
}

pub enum Then {
    /// The region is the body.
    Return,
    /// It is this region of an op of which we know nothing, so its terminators are events. The event had this key,
    /// and was reached on these inputs.
    Unknown {
        op: OpId,
        number: usize,
        event: u64,
        path: Bit,
    },
    /// What it yields is the results of this op.
    Results(OpId),
    NextTrip(OpId, Box<Counter>),
    /// It is the first region of this `scf.while`.
    Decide(OpId, Box<Watch>),
    /// It is the second region of this `scf.while`.
    Repeat(OpId, Box<Watch>),
}

impl<'a> Machine<'a> {
    /// Runs `op` and takes its operands, if it is control flow that can be followed here.
    pub fn control(&mut self, op: OpId, opaque: &Opaque, operands: &mut Data) -> Result<bool, Stop> {
        let (e, frame) = (&self.evaluator, self.stack.last().ok_or(MALFORMED)?);
        let is_in_function = self.code.ir[self.code.ir[frame.block].region].parent.is_none_or(|holder| {
            self.code.opaque(holder).is_some_and(|holder| matches!(holder.role, Role::Function))
        });
        let is_in_known_op = !is_in_function && !matches!(frame.then, Then::Unknown { .. });
        match &opaque.role {
            Role::Function => {}
            Role::Return if is_in_function => self.leave(std::mem::take(operands))?,
            Role::Yield if is_in_known_op => self.leave(std::mem::take(operands))?,
            Role::Execute => self.choose(op, &[Bit::TRUE])?,
            Role::If | Role::AffineIf(_) => {
                let holds = match &opaque.role {
                    Role::AffineIf(set) => self.decide(e.contains(set, &e.numbers(operands)?)?)?,
                    _ => self.condition(operands)?,
                };
                self.choose(op, &[holds, !holds])?;
            }
            Role::Switch(cases) => {
                let [number] = e.numbers(operands)?[..] else { return Err(MALFORMED) };
                e.steer(number, Bit::TRUE, "a branch on poison")?;
                let is_any = e.any(cases.iter().flatten().map(|&case| e.is(number.bits, case)));
                let ways: Vec<Bit> =
                    cases.iter().map(|case| case.map_or(!is_any, |case| e.is(number.bits, case))).collect();
                self.choose(op, &ways)?;
            }
            Role::Branch | Role::ConditionalBranch => {
                self.branch(op, &opaque.role, std::mem::take(operands))?
            }
            Role::Call(_) => {
                let callees = frame.callees.clone();
                let is_new = |callee: &RegionId| !callees.contains(callee) && callees.len() <= MAX_CALL_DEPTH;
                let Some(callee) =
                    self.code.callee(opaque).filter(is_new).filter(|_| e.goes_into(Detail::Induction))
                else {
                    return Ok(false);
                };
                self.enter(callee, std::mem::take(operands), Then::Results(op))?;
                self.frame()?.callees = callees.iter().copied().chain([callee]).collect();
            }
            Role::For { .. } | Role::AffineFor { .. } | Role::While => {
                return self.start_loop(op, &opaque.role, operands);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Ends the way through the innermost region, which yields `values`.
    pub fn leave(&mut self, mut values: Data) -> Result<(), Stop> {
        let mut frame = self.stack.pop().ok_or(MALFORMED)?;
        if let Some(others) = frame.yielded.take() {
            if values.len() != others.len() {
                return Err(Stop::NeedsValue);
            }
            let merged = values
                .iter()
                .zip(&others)
                .map(|(own, other)| self.either(self.evaluator.path.get(), own, other));
            values = merged.collect::<Result<_, _>>()?;
        }
        if let Some((path, block, arguments)) = frame.pending.pop() {
            self.stack.push(Frame { yielded: Some(values), ..frame });
            self.evaluator.path.set(path);
            return self.jump(block, arguments);
        }
        self.evaluator.path.set(frame.path);
        if let Some(outer) = self.stack.last() {
            self.evaluator.data_layout.set(self.code.ir.data_layout(outer.block));
        }
        match frame.then {
            Then::Return => self.finish(values),
            Then::Unknown { op, number, event, path } => self.next_region(op, number + 1, event, path),
            Then::Results(op) => self.define_results(op, values),
            Then::NextTrip(op, counter) => self.next_trip(op, counter, values),
            Then::Repeat(op, mut watch) => {
                watch.trip(self.code, op, &values).inspect_err(|_| self.trace.last_op = Some(op))?;
                self.enter(self.region(op, 0)?, values, Then::Decide(op, watch))
            }
            Then::Decide(op, watch) => match self.condition(&mut values)?.known().ok_or(Stop::NeedsValue)? {
                true => self.enter(self.region(op, 1)?, values, Then::Repeat(op, watch)),
                false => self.define_results(op, values),
            },
        }
    }

    /// Runs each region of `op` on the inputs on which its condition holds. One that is absent or empty yields nothing.
    fn choose(&mut self, op: OpId, conditions: &[Bit]) -> Result<(), Stop> {
        let (ir, path) = (self.code.ir, self.evaluator.path.get());
        let mut ways = Vec::new();
        for (&region, &holds) in ir[op].regions.iter().zip(conditions) {
            if holds.may_hold() && !ir[region].blocks.is_empty() {
                ways.push((self.evaluator.and(path, holds), self.entry(region)?, Data::new()));
            }
        }
        ways.reverse();
        let Some((first, block, _)) = ways.pop() else { return Ok(()) };
        self.enter(ir[block].region, Data::new(), Then::Results(op))?;
        self.frame()?.pending = ways;
        self.evaluator.path.set(first);
        Ok(())
    }

    fn branch(&mut self, op: OpId, role: &Role, mut values: Data) -> Result<(), Stop> {
        let ir = self.code.ir;
        let (first, second) = match (role, &ir[ir[op].block].successors[..]) {
            (Role::Branch, &[target]) => return self.jump(target, values),
            (Role::ConditionalBranch, &[first, second] | &[first @ second]) => (first, second),
            _ => return Err(MALFORMED),
        };
        let holds = self.condition(&mut values)?;
        let others: Data = values.drain(ir[first].arguments.len().min(values.len())..).collect();
        if holds == Bit::FALSE {
            return self.jump(second, others);
        } else if holds != Bit::TRUE {
            // A way that came round again would change values that the other still needs.
            if self.is_on_a_cycle(ir[op].block)? {
                return Err(Stop::NeedsValue);
            }
            let path = self.evaluator.path.get();
            let elsewhere = self.evaluator.and(path, !holds);
            self.frame()?.pending.push((elsewhere, second, others));
            self.evaluator.path.set(self.evaluator.and(path, holds));
        }
        self.jump(first, values)
    }

    fn is_on_a_cycle(&self, start: BlockId) -> Result<bool, Stop> {
        let (mut seen, mut blocks) = (rustc_hash::FxHashSet::default(), vec![start]);
        while let Some(block) = blocks.pop() {
            self.evaluator.spend(4)?;
            blocks.extend(self.code.ir[block].successors.iter().filter(|&&next| seen.insert(next)));
        }
        Ok(seen.contains(&start))
    }

    /// Takes an `i1` off the front of `values`.
    fn condition(&self, values: &mut Data) -> Result<Bit, Stop> {
        let lane = self.evaluator.scalar(values.first().ok_or(MALFORMED)?, || Type::int(1))?;
        values.remove(0);
        self.decide(lane)
    }

    fn decide(&self, condition: Lane) -> Result<Bit, Stop> {
        self.evaluator.steer(condition, Bit::TRUE, "a branch on poison")?;
        Ok(self.evaluator.truth(condition))
    }

    /// The value that is `then` where `condition` holds, and elsewhere `otherwise`.
    pub fn either(&self, condition: Bit, then: &Datum, otherwise: &Datum) -> Result<Datum, Stop> {
        let e = &self.evaluator;
        Ok(match (condition, then, otherwise) {
            (Bit::TRUE, ..) => then.clone(),
            (Bit::FALSE, ..) => otherwise.clone(),
            (_, Datum::Array(a), Datum::Array(b)) if a.ty == b.ty => {
                let lanes = a
                    .lanes
                    .iter()
                    .zip(&*b.lanes)
                    .map(|(&a, &b)| e.spend(1).map(|()| e.either(condition, a, b)));
                Datum::Array(Array { lanes: lanes.collect::<Result<_, _>>()?, ..a.clone() })
            }
            (_, Datum::Storage(a), Datum::Storage(b)) => {
                Datum::Storage(Rc::new(Storage::either(e, condition, a, b)?))
            }
            _ => return Err(Stop::NeedsValue),
        })
    }

    pub fn enter(&mut self, region: RegionId, values: Data, then: Then) -> Result<(), Stop> {
        let (block, path) = (self.entry(region)?, self.evaluator.path.get());
        let callees = self.stack.last().map_or_else(|| Rc::from([region]), |outer| outer.callees.clone());
        self.stack.push(Frame { block, next: 0, then, path, pending: Vec::new(), yielded: None, callees });
        self.jump(block, values)
    }

    pub fn jump(&mut self, block: BlockId, values: Data) -> Result<(), Stop> {
        let frame = self.frame()?;
        (frame.block, frame.next) = (block, 0);
        self.evaluator.data_layout.set(self.code.ir.data_layout(block));
        self.evaluator.spend(16 + values.len())?;
        self.define_all(self.code.ir[block].arguments.iter().copied(), values)
    }

    fn frame(&mut self) -> Result<&mut Frame, Stop> {
        self.stack.last_mut().ok_or(MALFORMED)
    }

    pub fn region(&self, op: OpId, number: usize) -> Result<RegionId, Stop> {
        self.code.ir[op].regions.get(number).copied().ok_or(MALFORMED)
    }

    pub fn entry(&self, region: RegionId) -> Result<BlockId, Stop> {
        let region = &self.code.ir[region];
        // The reader freezes a region in which a name could be either, and a fold can bring such a name.
        if region.traits.frozen && region.blocks.len() > 1 {
            return Err(Stop::Unknown("a name may be an argument or a value of a later block"));
        }
        region.blocks.first().copied().ok_or(MALFORMED)
    }
}
