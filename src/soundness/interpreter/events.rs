//! The ops that cannot be run: events, which the world sees, and guesses, which it does not.

use std::rc::Rc;

use super::control::Then;
use super::lane::Lane;
use super::machine::{Data, Machine};
use super::storage::Place;
use super::{Datum, Event, EventKind, Input, Stop};
use crate::ir::{OpId, Value};
use crate::soundness::code::Opaque;
use crate::soundness::keys::{digest, key};
use crate::soundness::terms::Bit;

impl Machine<'_> {
    /// Records that `op` runs, gives it arbitrary results, and runs each of its regions once.
    pub fn event(&mut self, op: OpId, opaque: &Opaque, operands: Data) -> Result<(), Stop> {
        let (ir, is_proof) = (self.code.ir, self.evaluator.is_symbolic());
        let (operation, block) = (&ir[op], &ir[ir[op].block]);
        let successors = if block.ops.last() == Some(&op) { &block.successors[..] } else { &[] };
        if is_proof && !successors.is_empty() {
            return Err(Stop::NeedsValue);
        } else if is_proof && !operation.regions.is_empty() {
            self.heap.share_all(&self.evaluator)?;
        }
        // A trial takes an op to write only if it can reach memory or is good for nothing else.
        let is_terminator = ["yield", "terminator", "return", "condition", "reduce"]
            .iter()
            .any(|end| opaque.name.ends_with(end));
        let is_statement =
            operation.results.is_empty() && operation.regions.is_empty() && successors.is_empty();
        let takes_memref =
            operands.iter().any(|datum| matches!(datum, Datum::Storage(base) if base.view().is_some()));
        let writes =
            is_proof || takes_memref || opaque.name.contains("call") || is_statement && !is_terminator;

        let occurrence = self.occurrences.entry(opaque.signature).or_default();
        *occurrence += 1;
        let event = key((opaque.signature, *occurrence));
        // Other tools know what `linalg` computes, and fold the ops that read it.
        let results = self.inputs(operation.results.iter(), event, opaque.name.starts_with("linalg."))?;
        self.record(op, EventKind::Op, opaque.signature, operands, results.to_vec(), writes)?;
        self.define_results(op, results)?;
        if let Some(trial) = self.evaluator.trial().filter(|_| !successors.is_empty()) {
            let target = successors[trial.rng(event).usize(..successors.len())];
            self.jump(
                target,
                self.inputs(ir[target].arguments.iter().copied(), key((event, "successor")), false)?,
            )?;
        }
        if operation.regions.is_empty() {
            Ok(())
        } else {
            self.next_region(op, 0, event, self.evaluator.path.get())
        }
    }

    /// Runs the next region of an unknown op from `number` on, with arbitrary arguments. The op was reached on `path`.
    pub fn next_region(&mut self, op: OpId, number: usize, event: u64, path: Bit) -> Result<(), Stop> {
        let ir = self.code.ir;
        self.record(
            op,
            EventKind::Boundary,
            key(("boundary", number)),
            Data::new(),
            Vec::new(),
            self.evaluator.is_symbolic(),
        )?;
        self.evaluator.path.set(path);
        let mut regions = ir[op].regions.iter().enumerate().skip(number);
        let Some((number, &region)) = regions.find(|(_, region)| !ir[**region].blocks.is_empty()) else {
            return Ok(());
        };
        // It may not run at all, so what is undefined in it excuses nothing outside.
        let is_skipped = self.evaluator.free_bit(key((event, "skips", number)), &[]);
        self.evaluator.path.set(self.evaluator.and(path, !is_skipped));
        let arguments = &ir[self.entry(region)?].arguments;
        let values = self.inputs(arguments.iter().copied(), key((event, "region", number)), false)?;
        self.enter(region, values, Then::Unknown { op, number, event, path })?;
        self.define_shadows(arguments)
    }

    /// Gives each argument that is named after an operand of its op that operand. The reader takes such a
    /// name for an argument or for the operand itself, by what else the region uses, so both must run alike.
    fn define_shadows(&mut self, arguments: &[Value]) -> Result<(), Stop> {
        let ir = self.code.ir;
        for &argument in arguments {
            let Some(outer) = ir[argument].named_after else { continue };
            let Some(datum) = self.get(outer).cloned() else { continue };
            // Only a typed use shows that they differ, and the other program may have lost it.
            if ir[outer].ty.zip(ir[argument].ty).is_some_and(|(a, b)| a != b) {
                return Err(Stop::Unknown("an argument has the name of an operand, but another type"));
            }
            self.define(argument, datum)?;
        }
        Ok(())
    }

    /// Ends the run, which returns `values`.
    pub fn finish(&mut self, values: Data) -> Result<(), Stop> {
        let Some(last) = self.trace.last_op else { return Ok(()) };
        self.record(last, EventKind::Return, 0, values, Vec::new(), true)
    }

    fn record(
        &mut self,
        op: OpId,
        kind: EventKind,
        signature: u64,
        operands: Data,
        results: Vec<Datum>,
        writes: bool,
    ) -> Result<(), Stop> {
        let operands = self.shared(operands)?;
        let memory = match kind {
            _ if writes => self.heap.publish(),
            EventKind::Boundary => self.heap.peek(&self.evaluator)?,
            _ => Vec::new(),
        };
        self.effects += 1;
        self.held += 8 + operands.iter().chain(&results).map(|datum| 2 + datum.size()).sum::<usize>();
        self.trace.events.push(Event {
            op,
            kind,
            signature,
            guard: self.evaluator.path.get(),
            operands,
            results,
            memory,
        });
        Ok(())
    }

    /// `data` as the world sees them, which now has the memrefs among them.
    fn shared(&mut self, data: Data) -> Result<Vec<Datum>, Stop> {
        let mut data = data.into_vec();
        for datum in &mut data {
            if let Datum::Storage(storage) = datum
                && storage.view().is_some()
                && let Place::Memref(view) = &mut Rc::make_mut(storage).place
            {
                view.buffer.key = self.heap.share(&self.evaluator, view.buffer.key)?;
            }
        }
        Ok(data)
    }

    /// Runs an op that is known only to be some function of its operands.
    pub fn guess(&mut self, op: OpId, signature: u64, operands: Data) -> Result<(), Stop> {
        let (mut call, mut is_definite) = (signature, true);
        for datum in self.shared(operands)? {
            self.evaluator.spend(4 * datum.size())?;
            let operand = match &datum {
                Datum::Array(array) => {
                    is_definite &= !array.lanes.iter().any(|lane| lane.poison.may_hold() || lane.is_open());
                    self.trace.guess_is_fragile |= array.lanes.iter().any(|lane| lane.reordered.may_hold());
                    digest(Vec::from_iter(
                        array.lanes.iter().map(|it| (it.bits, it.poison, it.any_nan, it.any_sign)),
                    ))
                }
                Datum::Storage(storage) => match &storage.place {
                    Place::Memref(view) => digest((
                        &storage.sizes,
                        storage.cause,
                        view.buffer.key,
                        view.base,
                        view.offset,
                        &view.strides,
                    )),
                    Place::Tensor(cells) => {
                        self.trace.guess_is_fragile = true;
                        digest((&storage.sizes, storage.cause, cells.digest()))
                    }
                },
                Datum::Untyped(input) => {
                    self.trace.guess_is_fragile = true;
                    input.key
                }
            };
            call = digest((call, operand));
        }
        self.trace.guesses.insert(op, signature);
        let is_proof = self.evaluator.is_symbolic();
        if !self.code.ir[op].operands.is_empty() {
            // For all we know it can trap, so it must not run anew.
            self.evaluator
                .require(!self.evaluator.free_bit(key((call, "traps")), &[]), "an op that traps")?;
        }
        for (number, value) in self.code.ir[op].results.iter().enumerate() {
            // What refines the operands may give other results, which only poison allows for.
            let datum = if is_definite || is_proof {
                Datum::Untyped(Input { key: key((call, number)), is_guess: true })
            } else {
                // The other program may have a use that shows the type, so none is made up here.
                let ty =
                    self.code.ty(value).ok_or(Stop::Unknown("a result that may be poison has no type"))?;
                let e = &self.evaluator;
                Datum::Array(e.layout(ty)?.splat(Lane { guessed: Bit::TRUE, ..e.poison(e.width(ty)) }))
            };
            self.define(value, datum)?;
        }
        Ok(())
    }
}
