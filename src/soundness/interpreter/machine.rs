//! The state of a run, and the step from one op to the next.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::control::{Frame, Then};
use super::evaluator::Evaluator;
use super::heap::Heap;
use super::memory::storage;
use super::sketch::Sketch;
use super::storage::{Place, Storage};
use super::{Datum, Input, MISMATCH, Stop, Trace, views, width};
use crate::ir::{OpId, Value};
use crate::soundness::code::{Body, Code, Opaque, Role};
use crate::soundness::keys::key;

/// What an op costs besides its lanes.
const STEPS_PER_OP: usize = 16;
/// The lanes and cells that a run may hold at once, and how many more for each op of the function.
const HELD_LANES: usize = 1 << 22;
const HELD_LANES_PER_OP: usize = 16;

/// The operands or results of an op.
pub type Data = SmallVec<[Datum; 3]>;

pub struct Machine<'a> {
    body: &'a Body<'a>,
    pub code: &'a Code<'a>,
    pub evaluator: Evaluator<'a>,
    pub trace: Trace,
    pub heap: Heap,
    /// The regions that are running. They are no calls of ours, so nesting costs no call depth.
    pub stack: Vec<Frame>,
    /// By their definitions.
    pub globals: FxHashMap<OpId, Rc<Storage>>,
    /// How many events there were of each signature.
    pub occurrences: FxHashMap<u64, usize>,
    /// It grows whenever the run may have done more than compute values.
    pub effects: usize,
    /// The lanes of the values and of the events.
    pub held: usize,
    pub sketch: Sketch,
    values: FxHashMap<Value, (Datum, usize)>,
}

impl<'a> Machine<'a> {
    pub fn new(body: &'a Body<'a>, evaluator: Evaluator<'a>) -> Self {
        Machine {
            body,
            code: body.code,
            evaluator,
            trace: Trace::default(),
            heap: Heap::default(),
            stack: Vec::new(),
            globals: FxHashMap::default(),
            occurrences: FxHashMap::default(),
            effects: 0,
            held: 0,
            sketch: Sketch::default(),
            values: FxHashMap::default(),
        }
    }

    pub fn run(&mut self) -> Result<(), Stop> {
        let ir = self.code.ir;
        self.trace.last_op = ir[self.body.region].parent;
        let entry = self.entry(self.body.region)?;
        self.trace.arguments =
            self.inputs(ir[entry].arguments.iter().copied(), key("argument"), false)?.into_vec();
        self.enter(self.body.region, self.trace.arguments.iter().cloned().collect(), Then::Return)?;
        while let Some(frame) = self.stack.last_mut() {
            let Some(&op) = ir[frame.block].ops.get(frame.next) else {
                self.leave(Data::new())?;
                continue;
            };
            frame.next += 1;
            self.trace.last_op = Some(op);
            self.evaluator.spend(STEPS_PER_OP + ir[op].operands.len())?;
            if self.held + 2 * self.heap.size > HELD_LANES + self.body.size * HELD_LANES_PER_OP {
                return Err(Stop::TooLarge);
            }
            let name = self.sketch(op)?;
            let operands = self.operands(op)?;
            // What reads the result of a guess has no exact definition either.
            if operands
                .iter()
                .any(|datum| matches!(datum, Datum::Storage(base) if base.cause.guessed.may_hold()))
            {
                self.trace.guesses.insert(op, key(self.code.name(op)));
            }
            for value in self.code.lifetimes.ending_at(op) {
                self.held -= self.values.remove(value).map_or(0, |(_, size)| size);
            }
            match (name, self.code.opaque(op)) {
                (Some(name), _) => self.define_sketched(op, name)?,
                (_, Some(opaque)) => self.opaque(op, opaque, operands)?,
                _ => self.modelled(op, &ir[op].op, operands)?,
            }
        }
        Ok(())
    }

    /// An op that its role does not cover on these operands is a guess if it is pure, and else an event.
    fn opaque(&mut self, op: OpId, opaque: &'a Opaque, mut operands: Data) -> Result<(), Stop> {
        let (e, results) = (&self.evaluator, self.code.ir[op].results);
        let data = match &opaque.role {
            Role::Index(index) => {
                let numbers = e.index_op(index, &e.numbers(&operands)?, results.len())?;
                Ok(numbers.into_iter().map(|number| e.index(number)).collect())
            }
            Role::View(view) => operands.split_first().ok_or(MISMATCH).and_then(|(source, dynamic)| {
                let ty = results.get(0).and_then(|result| self.code.ty(result)).ok_or(Stop::NeedsValue)?;
                let view = views::apply(e, op, view, &*storage(source)?, &e.numbers(dynamic)?, ty)?;
                Ok(smallvec![Datum::Storage(Rc::new(view))])
            }),
            Role::Memory(memory) => {
                self.effects += usize::from(results.is_empty());
                self.memory_op(op, opaque, memory, &mut operands)
            }
            Role::Select => self.select_storage(&operands),
            Role::Mask if let Some((inner, masked)) = self.mask_contents(op, operands.len()) => {
                operands.extend(self.operands(inner)?);
                return self.modelled(op, &masked, operands);
            }
            _ if self.control(op, opaque, &mut operands)? => return Ok(()),
            _ => Err(Stop::NeedsValue),
        };
        match data {
            Err(Stop::NeedsValue) if opaque.is_pure => self.guess(op, opaque.signature, operands),
            Err(Stop::NeedsValue) => self.event(op, opaque, operands),
            data => self.define_results(op, data?),
        }
    }

    pub fn operands(&self, op: OpId) -> Result<Data, Stop> {
        const UNDEFINED: Stop = Stop::Unknown("it uses a value from outside, or before its definition");
        self.code.ir[op].operands.iter().map(|&value| self.get(value).cloned().ok_or(UNDEFINED)).collect()
    }

    pub fn get(&self, value: Value) -> Option<&Datum> {
        self.values.get(&value).map(|(datum, _)| datum)
    }

    pub fn define(&mut self, value: Value, mut datum: Datum) -> Result<(), Stop> {
        if matches!(datum, Datum::Untyped(_)) {
            datum = self.evaluator.typed(datum, self.code.ty(value))?;
        }
        // No verifier has compared what a terminator or a call passes on with what takes it.
        if let (Datum::Array(array), Some(ty)) = (&datum, self.code.ty(value))
            && array.ty != ty
            && (array.ty.dims() != ty.dims() || width(array.ty) != width(ty))
        {
            return Err(MISMATCH);
        }
        self.hold(value, datum);
        Ok(())
    }

    /// Defines `value` as just this, whatever its type.
    #[inline]
    pub fn hold(&mut self, value: Value, datum: Datum) {
        let size = datum.size();
        self.sketch.forget(value);
        self.held += size;
        self.held -= self.values.insert(value, (datum, size)).map_or(0, |(_, size)| size);
    }

    /// An op may leave its results unnamed, and then seems to have none.
    pub fn define_results(&mut self, op: OpId, data: Data) -> Result<(), Stop> {
        let results = self.code.ir[op].results;
        if results.is_empty() { Ok(()) } else { self.define_all(results.iter(), data) }
    }

    pub fn define_all(
        &mut self,
        values: impl ExactSizeIterator<Item = Value>,
        data: Data,
    ) -> Result<(), Stop> {
        if values.len() != data.len() {
            return Err(MISMATCH);
        }
        values.zip(data).try_for_each(|(value, datum)| self.define(value, datum))
    }

    /// For each of `values`, the input whose key is `place` and its number.
    pub fn inputs(
        &self,
        values: impl Iterator<Item = Value>,
        place: u64,
        is_guess: bool,
    ) -> Result<Data, Stop> {
        let input = |number: usize| Datum::Untyped(Input { key: key((place, number)), is_guess });
        values
            .enumerate()
            .map(|(number, value)| self.evaluator.typed(input(number), self.code.ty(value)))
            .collect()
    }
}

impl Datum {
    /// The lanes that it holds, with a cell of a tensor as two.
    pub(super) fn size(&self) -> usize {
        match self {
            Datum::Array(array) => array.lanes.len(),
            Datum::Storage(storage) if let Place::Tensor(cells) = &storage.place => 2 * cells.len(),
            _ => 1,
        }
    }
}
