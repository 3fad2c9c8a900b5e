//! Control flow, on an explicit stack so that nesting costs no call depth.

use num_bigint::BigInt;

use super::array::{Array, Lane, Layout};
use super::body::{Opaque, Role};
use super::inputs::key;
use super::machine::{Machine, input};
use super::{Datum, Held, Stop, int, width};
use crate::ir::{Bits, BlockId, OpId, RegionId, Type, Value};

/// A symbolic run treats a longer loop as an opaque op, whose body it sees once.
const MAX_SYMBOLIC_TRIPS: u32 = 256;
const MAX_TRIPS: u32 = 1 << 20;

const MALFORMED: Stop = Stop::Unknown("its control flow is not in the form that we know");

/// A place in a block, and what happens when its region is over.
struct Frame {
    block: BlockId,
    next: usize,
    then: Then,
}

enum Then {
    /// The region is the body, or belongs to an op of which we know nothing: its terminators are events.
    Nothing,
    /// What it yields is the results of this op.
    Results(OpId),
    NextTrip(OpId, Box<Counter>),
    /// It is the first region of this `scf.while`.
    Decide(OpId),
    /// It is the second region of this `scf.while`.
    Repeat(OpId),
}

struct Counter {
    ty: Type,
    next: BigInt,
    end: BigInt,
    step: BigInt,
}

type Stack = Vec<Frame>;

impl Machine<'_> {
    pub fn run(&mut self) -> Result<(), Stop> {
        let ir = self.body.ir;
        let block = self.entry(self.body.region)?;
        self.define_arguments(&ir[block].arguments)?;
        let mut stack = vec![Frame { block, next: 0, then: Then::Nothing }];
        let mut last = None;
        while let Some(frame) = stack.last_mut() {
            let Some(&op) = ir[frame.block].ops.get(frame.next) else {
                self.leave(&mut stack, Vec::new())?;
                continue;
            };
            frame.next += 1;
            last = Some(op);
            match self.body.opaque(op) {
                Some(opaque) => self.opaque(&mut stack, op, opaque)?,
                None => self.modelled(op)?,
            }
        }
        last.into_iter().for_each(|last| self.finish(last));
        Ok(())
    }

    fn opaque(&mut self, stack: &mut Stack, op: OpId, opaque: &Opaque) -> Result<(), Stop> {
        self.evaluator.spend(16)?;
        let Some(Frame { block, then, .. }) = stack.last() else { return Ok(()) };
        let (ir, block) = (self.body.ir, *block);
        let is_inside_known = !matches!(then, Then::Nothing);
        let is_last = ir[block].ops.last() == Some(&op);
        let done = match opaque.role {
            Role::Pure => self.guess(op, opaque.signature),
            Role::Yield | Role::Condition if is_inside_known => self.leave(stack, self.operands(op)?),
            Role::For { unsigned } => self.start_loop(stack, op, unsigned),
            Role::If => self
                .condition(&mut self.operands(op)?)
                .and_then(|holds| self.execute(stack, op, usize::from(!holds))),
            Role::Execute => self.execute(stack, op, 0),
            Role::Function => Ok(()),
            Role::While if self.evaluator.symbols.is_none() => {
                self.enter(stack, self.region(op, 0)?, self.operands(op)?, Then::Decide(op))
            }
            Role::Branch | Role::ConditionalBranch => return self.branch(stack, op, opaque.role),
            Role::Dim => self.dim(op),
            _ => Err(Stop::NeedsValue),
        };
        if done != Err(Stop::NeedsValue) {
            return done;
        }

        let event = self.event(op, opaque.signature, opaque.role)?;
        let successors = &ir[block].successors;
        if is_last && !successors.is_empty() {
            if self.evaluator.symbols.is_some() {
                return Err(Stop::NeedsValue);
            }
            let target = successors[self.evaluator.trial.rng(event).usize(..successors.len())];
            self.define_inputs(ir[target].arguments.iter().copied(), key((event, "successor")))?;
            jump(stack, target);
        }
        // Each region runs once, on arbitrary arguments.
        for (number, &region) in ir[op].regions.iter().enumerate().rev() {
            if !ir[region].blocks.is_empty() {
                let block = self.entry(region)?;
                self.define_inputs(ir[block].arguments.iter().copied(), key((event, "region", number)))?;
                self.define_shadows(&ir[block].arguments)?;
                stack.push(Frame { block, next: 0, then: Then::Nothing });
            }
        }
        Ok(())
    }

    /// Ends the innermost region, which yields `values`.
    fn leave(&mut self, stack: &mut Stack, mut values: Vec<Held>) -> Result<(), Stop> {
        match stack.pop().map_or(Then::Nothing, |frame| frame.then) {
            Then::Nothing => Ok(()),
            Then::Results(op) => self.assign(self.body.ir[op].results.iter(), values),
            Then::NextTrip(op, counter) => self.next_trip(stack, op, counter, values),
            Then::Repeat(op) => self.enter(stack, self.region(op, 0)?, values, Then::Decide(op)),
            Then::Decide(op) => {
                if self.condition(&mut values)? {
                    self.enter(stack, self.region(op, 1)?, values, Then::Repeat(op))
                } else {
                    self.assign(self.body.ir[op].results.iter(), values)
                }
            }
        }
    }

    /// Runs a region of `op` for its results, unless it is absent or empty.
    fn execute(&mut self, stack: &mut Stack, op: OpId, number: usize) -> Result<(), Stop> {
        match self.body.ir[op].regions.get(number) {
            Some(&region) if !self.body.ir[region].blocks.is_empty() => {
                self.enter(stack, region, Vec::new(), Then::Results(op))
            }
            _ => Ok(()),
        }
    }

    fn start_loop(&mut self, stack: &mut Stack, op: OpId, unsigned: bool) -> Result<(), Stop> {
        let ir = self.body.ir;
        let mut bounds = self.operands(op)?;
        if bounds.len() < 3 {
            return Err(MALFORMED);
        }
        let carried = bounds.split_off(3);
        let induction = ir[self.entry(self.region(op, 0)?)?].arguments.first();
        let mut types = ir[op].operands[..3].iter().chain(induction).filter_map(|&value| ir[value].ty);
        let ty = types.next().unwrap_or_else(Type::index);
        let mut number = |at: usize| {
            let bits = self.decisive(&bounds[at], ty)?;
            Ok(if unsigned { bits.to_biguint().into() } else { int::signed::<BigInt>(&bits, width(ty)) })
        };
        let counter = Counter { ty, next: number(0)?, end: number(1)?, step: number(2)? };
        if counter.step <= BigInt::ZERO {
            return Err(Stop::Undefined("a loop whose step is not positive"));
        }
        let trips = (&counter.end - &counter.next) / &counter.step;
        match self.evaluator.symbols {
            Some(_) if trips > MAX_SYMBOLIC_TRIPS.into() => Err(Stop::NeedsValue),
            _ if trips > MAX_TRIPS.into() => Err(Stop::TooLarge),
            _ => self.next_trip(stack, op, Box::new(counter), carried),
        }
    }

    fn next_trip(
        &mut self,
        stack: &mut Stack,
        op: OpId,
        mut counter: Box<Counter>,
        mut carried: Vec<Held>,
    ) -> Result<(), Stop> {
        if counter.next >= counter.end {
            return self.assign(self.body.ir[op].results.iter(), carried);
        }
        self.evaluator.spend(16)?;
        let induction =
            Layout::scalar(counter.ty).splat(int::wrapped(counter.next.clone(), width(counter.ty)).into());
        carried.insert(0, Held { datum: Datum::Array(induction), guessed: false });
        counter.next += &counter.step;
        self.enter(stack, self.region(op, 0)?, carried, Then::NextTrip(op, counter))
    }

    fn branch(&mut self, stack: &mut Stack, op: OpId, role: Role) -> Result<(), Stop> {
        let ir = self.body.ir;
        let mut values = self.operands(op)?;
        let target = match (role, &ir[ir[op].block].successors[..]) {
            (Role::Branch, &[target]) => target,
            (Role::ConditionalBranch, &[first, second] | &[first @ second]) => {
                let taken = self.condition(&mut values)?;
                let others = values.split_off(ir[first].arguments.len().min(values.len()));
                if taken {
                    first
                } else {
                    values = others;
                    second
                }
            }
            _ => return Err(MALFORMED),
        };
        jump(stack, target);
        self.assign(ir[target].arguments.iter().copied(), values)
    }

    fn dim(&mut self, op: OpId) -> Result<(), Stop> {
        let [Held { datum: Datum::Storage(base), guessed }, axis] = &self.operands(op)?[..] else {
            return self.guess(op, key("dim"));
        };
        let axis =
            self.decisive(axis, Type::index())?.to_u64().and_then(|axis| base.shape.get(axis as usize));
        let size = *axis.ok_or(Stop::Undefined("the size of a dimension that does not exist"))?;
        let datum = Datum::Array(Layout::scalar(Type::index()).splat(Lane::from(size as u64)));
        self.assign(self.body.ir[op].results.iter(), vec![Held { datum, guessed: *guessed }])
    }

    /// Takes an `i1` off the front of `values`.
    fn condition(&mut self, values: &mut Vec<Held>) -> Result<bool, Stop> {
        if values.is_empty() {
            return Err(MALFORMED);
        }
        Ok(self.decisive(&values.remove(0), Type::int(1))? != Bits::ZERO)
    }

    /// The bits of a scalar that decides where the run goes.
    fn decisive(&mut self, held: &Held, ty: Type) -> Result<Bits, Stop> {
        self.trace.guess_spread |= held.guessed;
        let datum = if let Datum::Untyped(key) = held.datum {
            &input(&mut self.evaluator, key, Some(ty))?
        } else {
            &held.datum
        };
        let Datum::Array(Array { lanes, .. }) = datum else { return Err(MALFORMED) };
        match &lanes[..] {
            [Lane::Bits(bits)] => Ok(bits.clone()),
            [Lane::Symbol(_)] => Err(Stop::NeedsValue),
            _ => Err(Stop::Undefined("a branch on poison")),
        }
    }

    fn enter(
        &mut self,
        stack: &mut Stack,
        region: RegionId,
        values: Vec<Held>,
        then: Then,
    ) -> Result<(), Stop> {
        let block = self.entry(region)?;
        stack.push(Frame { block, next: 0, then });
        self.assign(self.body.ir[block].arguments.iter().copied(), values)
    }

    fn assign(
        &mut self,
        targets: impl ExactSizeIterator<Item = Value>,
        values: Vec<Held>,
    ) -> Result<(), Stop> {
        if targets.len() != values.len() {
            return Err(MALFORMED);
        }
        self.evaluator.spend(values.len())?;
        targets.zip(values).try_for_each(|(target, held)| self.define(target, held))
    }

    fn region(&self, op: OpId, number: usize) -> Result<RegionId, Stop> {
        self.body.ir[op].regions.get(number).copied().ok_or(MALFORMED)
    }

    fn entry(&self, region: RegionId) -> Result<BlockId, Stop> {
        let region = &self.body.ir[region];
        // The reader freezes a region in which a name could be either, and a fold can bring such a name.
        if region.traits.frozen && region.blocks.len() > 1 {
            return Err(Stop::Unknown("a name may be an argument or a value of a later block"));
        }
        region.blocks.first().copied().ok_or(MALFORMED)
    }
}

fn jump(stack: &mut Stack, target: BlockId) {
    if let Some(frame) = stack.last_mut() {
        (frame.block, frame.next) = (target, 0);
    }
}
