//! Compares two runs on the same inputs. Of trials it finds the first difference, and of symbolic runs the
//! conditions under which there is one.

use rustc_hash::FxHashSet;

use super::code::Body;
use super::interpreter::{
    Cells, Datum, Evaluator, EventKind, Inputs, Lane, Place, Snapshot, Start, Stop, Storage, Trace, Write,
    each_point, numbers, same_address,
};
use super::keys::key;
use super::terms::{Bit, Format, Terms, Word};
use crate::ir::{OpId, Type};

/// Two runs, of which the first ran to its end.
pub struct Comparison<'a> {
    pub bodies: [&'a Body<'a>; 2],
    pub traces: [&'a Trace; 2],
    pub evaluator: Evaluator<'a>,
    /// Whether a lane may differ if it depends on open roundings, and if it depends on a guess.
    pub excuses: Excuses,
    pub findings: Findings,
    /// The number of the event that is being compared.
    event: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Excuses {
    pub rounding: bool,
    pub guess: bool,
}

#[derive(Default)]
pub struct Findings {
    /// Symbolic runs differ on the inputs on which any of these holds.
    pub violations: Vec<Bit>,
    /// They have lanes from different places, so a trial that shows it is sure to exist.
    pub is_misplaced: bool,
    pub has_lanes: bool,
    /// Some lane that was compared was neither poison nor a NaN.
    pub is_telling: bool,
    /// The first difference that has each excuse.
    pub by_rounding: Option<Box<Difference>>,
    pub by_guess: Option<Box<Difference>>,
}

/// Why a comparison ends early.
pub enum Halt {
    Differs(Box<Difference>),
    Stopped(Stop),
}

pub struct Difference {
    pub event: usize,
    pub part: Part,
    pub change: Change,
}

/// What differs at an event.
#[derive(Clone, Copy)]
pub enum Part {
    Op,
    OperandCount,
    Operand(usize),
    /// The shared buffer of this name.
    Memory(u64),
    /// The second run has stopped before it.
    Behaviour,
}

pub enum Change {
    Whole,
    /// The number of a lane, or the address of a cell; its type; what it was and is; and the ops that stored it.
    Lane {
        at: Vec<Word>,
        element: Type,
        lanes: [Lane; 2],
        stores: [Option<OpId>; 2],
    },
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stopped(stop)
    }
}

impl<'a> Comparison<'a> {
    pub fn new(bodies: [&'a Body; 2], traces: [&'a Trace; 2], terms: &'a Terms, inputs: Inputs<'a>) -> Self {
        let evaluator = Evaluator::new(terms, inputs, bodies[0]);
        Comparison {
            bodies,
            traces,
            evaluator,
            excuses: Excuses::default(),
            findings: Findings::default(),
            event: 0,
        }
    }

    /// Whether their events are of different ops, or the second has stopped before some.
    pub fn has_other_events(&self) -> bool {
        let [old, new] = self.traces;
        old.events.iter().zip(&new.events).any(|(old, new)| old.signature != new.signature)
            || old.events.len() > new.events.len() + 1
    }

    pub fn run(&mut self) -> Result<(), Halt> {
        let [old, new] = self.traces;
        for (number, (was, is)) in old.events.iter().zip(&new.events).enumerate() {
            self.event = number;
            self.require(
                Part::Op,
                (was.signature == is.signature && was.memory.len() == is.memory.len()).into(),
            )?;
            self.evaluator.path.set(Bit::TRUE);
            self.require(Part::Op, !self.evaluator.xor(was.guard, is.guard))?;
            self.require(Part::OperandCount, (was.operands.len() == is.operands.len()).into())?;
            // Memory counts as overwritten whether or not the event happens, so it must always agree.
            was.memory.iter().zip(&is.memory).try_for_each(|(before, after)| self.memory(before, after))?;
            self.evaluator.path.set(was.guard);
            for (at, (before, after)) in was.operands.iter().zip(&is.operands).enumerate() {
                self.value(Part::Operand(at), before, after)?;
            }
        }
        self.evaluator.path.set(Bit::TRUE);
        match new.stop {
            // Both may take as long, though only in the first do the trips stop changing anything.
            Some(stop @ Stop::Endless(Some(_))) if old.has_skipped_endless_loop => Err(stop.into()),
            Some(Stop::Undefined(_) | Stop::Endless(_)) => Err(self.differs(Part::Behaviour)),
            Some(stop) => Err(stop.into()),
            None => {
                let excused: FxHashSet<Bit> = old.notes.undefined.iter().copied().collect();
                self.findings
                    .violations
                    .extend(new.notes.undefined.iter().filter(|fails| !excused.contains(fails)));
                Ok(())
            }
        }
    }

    /// Whether the difference is in memory where an unknown op may or may not look.
    pub fn is_at_boundary(&self, difference: &Difference) -> bool {
        matches!(difference.part, Part::Memory(_))
            && self.traces[0].events[difference.event].kind == EventKind::Boundary
    }

    /// Whether the difference is in an operand that as a whole stands in for the result of a guess.
    pub fn is_guessed(&self, difference: &Difference) -> bool {
        let Part::Operand(at) = difference.part else { return false };
        self.traces.iter().any(|trace| match &trace.events[difference.event].operands[at] {
            Datum::Array(array) => array.ty.memory().is_some() && array.scalar().guessed.may_hold(),
            Datum::Storage(storage) => storage.cause.guessed.may_hold(),
            Datum::Untyped(input) => input.is_guess,
        })
    }

    fn differs(&self, part: Part) -> Halt {
        Halt::Differs(Box::new(Difference { event: self.event, part, change: Change::Whole }))
    }

    fn require(&mut self, part: Part, holds: Bit) -> Result<(), Halt> {
        if holds == Bit::FALSE {
            return Err(self.differs(part));
        }
        self.violate(!holds);
        Ok(())
    }

    fn violate(&mut self, when: Bit) {
        let when = self.evaluator.and(self.evaluator.path.get(), when);
        self.findings.violations.extend(when.may_hold().then_some(when));
    }

    fn value(&mut self, part: Part, before: &Datum, after: &Datum) -> Result<(), Halt> {
        let ty = |datum: &Datum| match datum {
            Datum::Array(array) => Some(array.ty),
            Datum::Storage(storage) => Some(storage.ty),
            Datum::Untyped(_) => None,
        };
        let typed = |datum: &Datum, like| self.evaluator.typed(datum.clone(), ty(like));
        match (&typed(before, after)?, &typed(after, before)?) {
            (Datum::Array(old), Datum::Array(new)) if old.ty == new.ty => {
                let mut lanes = old.lanes.iter().zip(new.lanes.iter());
                each_point(&old.shape, |at| {
                    let Some((&was, &is)) = lanes.next() else { return Ok(()) };
                    self.lane(part, &numbers(at), old.ty.element(), [was, is], || [None; 2])
                })
            }
            (Datum::Array(old), new) if old.scalar().poison == Bit::TRUE && ty(new) == Some(old.ty) => Ok(()),
            (Datum::Storage(old), Datum::Storage(new)) if old.ty == new.ty => self.storage(part, old, new),
            (Datum::Untyped(old), Datum::Untyped(new)) if old == new => Ok(()),
            _ => Err(self.differs(part)),
        }
    }

    fn storage(&mut self, part: Part, old: &Storage, new: &Storage) -> Result<(), Halt> {
        let e = &self.evaluator;
        let path = e.path.replace(e.and(e.path.get(), !old.cause.poison));
        if !e.path.get().may_hold() {
            e.path.set(path);
            return Ok(());
        }
        self.require(part, e.and(!new.cause.poison, same_address(e, &old.sizes, &new.sizes)))?;
        let e = &self.evaluator;
        match (&old.place, &new.place) {
            (Place::Memref(was), Place::Memref(is)) if was.buffer == is.buffer => {
                let strides = was.strides.iter().zip(&is.strides).zip(&old.sizes);
                let has_strides = e.all(
                    strides.map(|((&a, &b), &size)| e.or(e.equal(a, b), e.below(size, Word::number(2)))),
                );
                self.require(
                    part,
                    e.and(has_strides, same_address(e, &[was.base, was.offset], &[is.base, is.offset])),
                )?;
            }
            (Place::Tensor(was), Place::Tensor(is)) if covers(was, is) => self.written(part, was, is)?,
            (Place::Tensor(was), Place::Tensor(is)) if let Ok(shape) = old.shape() => {
                each_point(&shape, |at| self.cell(part, &numbers(at), was, is))?;
            }
            (Place::Tensor(was), Place::Tensor(is)) => {
                let index = |dim| e.input(key(("any index", dim)), &[], 64);
                let anywhere: Vec<Word> = (0..old.sizes.len()).map(index).collect();
                e.path.set(e.and(e.path.get(), old.contains(e, &anywhere)));
                self.cell(part, &anywhere, was, is)?;
            }
            _ => return Err(self.differs(part)),
        }
        self.evaluator.path.set(path);
        Ok(())
    }

    fn memory(&mut self, before: &Snapshot, after: &Snapshot) -> Result<(), Halt> {
        for (&name, cells) in before.iter().chain(after.iter().filter(|(name, _)| !before.contains_key(name)))
        {
            let untouched = Cells::new(cells.element, cells.start.clone());
            let [old, new] = [before, after].map(|buffers| buffers.get(&name).unwrap_or(&untouched));
            // An allocation that only one side has shared is not the same to a region that runs side by side with itself.
            let is_paired = matches!(cells.start, Start::Input(_))
                || before.contains_key(&name) && after.contains_key(&name);
            // A trial sees another initial value of a global when it is loaded.
            self.require(
                Part::Memory(name),
                (is_paired && covers(old, new) || !self.evaluator.is_symbolic()).into(),
            )?;
            self.written(Part::Memory(name), old, new)?;
        }
        Ok(())
    }

    /// Compares the cells that either side wrote.
    fn written(&mut self, part: Part, old: &Cells, new: &Cells) -> Result<(), Halt> {
        let (e, format) = (&self.evaluator, Format::of(old.element));
        // The same writes in the same order need no reading back, which takes a step for each pair of them.
        let is_like = |(was, is): (Write, Write)| {
            (was.guard, was.address) == (is.guard, is.address)
                && proof_holds(e, [was.lane, is.lane], format) == Bit::TRUE
        };
        if e.is_symbolic() && old.len() == new.len() && old.writes().zip(new.writes()).all(is_like) {
            return Ok(());
        }
        let (path, mut seen) = (e.path.get(), FxHashSet::default());
        for Write { guard, address, .. } in old.writes().chain(new.writes()) {
            if seen.insert((guard, address.clone())) {
                self.evaluator.path.set(self.evaluator.and(path, guard));
                self.cell(part, &address, old, new)?;
            }
        }
        self.evaluator.path.set(path);
        Ok(())
    }

    fn cell(&mut self, part: Part, address: &[Word], old: &Cells, new: &Cells) -> Result<(), Halt> {
        self.evaluator.spend(16)?;
        let lanes = [old.read(&self.evaluator, address)?, new.read(&self.evaluator, address)?];
        self.lane(part, address, old.element, lanes, || [old, new].map(|cells| cells.writer(address)))
    }

    fn lane(
        &mut self,
        part: Part,
        at: &[Word],
        element: Type,
        lanes @ [before, after]: [Lane; 2],
        stores: impl FnOnce() -> [Option<OpId>; 2],
    ) -> Result<(), Halt> {
        let (e, format, findings) = (&self.evaluator, Format::of(element), &mut self.findings);
        e.spend(1)?;
        if e.is_symbolic() {
            let fails = !proof_holds(e, lanes, format);
            findings.is_misplaced |= fails.may_hold()
                && before.bits != after.bits
                && e.is_leaf(before.bits)
                && e.is_leaf(after.bits);
            self.violate(fails);
            return Ok(());
        }
        findings.has_lanes = true;
        findings.is_telling = findings.is_telling
            || !e.or(before.poison, format.map_or(Bit::FALSE, |it| e.is_nan(before.bits, it))).may_hold();
        if e.refines(after, before, format) == Bit::TRUE {
            return Ok(());
        }
        let difference = || {
            Box::new(Difference {
                event: self.event,
                part,
                change: Change::Lane { at: at.into(), element, lanes, stores: stores() },
            })
        };
        if self.excuses.guess && e.or(before.guessed, after.guessed).may_hold() {
            findings.by_guess.get_or_insert_with(difference);
        } else if self.excuses.rounding && before.reordered.may_hold() {
            findings.by_rounding.get_or_insert_with(difference);
        } else {
            return Err(Halt::Differs(difference()));
        }
        Ok(())
    }
}

/// Whether the cells that neither has written surely agree.
fn covers(old: &Cells, new: &Cells) -> bool {
    old.start == new.start || old.start == Start::Poison
}

/// A symbolic run rounds in one order only, so a lane that was exact must stay so.
fn proof_holds(e: &Evaluator, [before, after]: [Lane; 2], format: Option<Format>) -> Bit {
    e.and(e.refines(after, before, format), e.any([!after.reordered, before.reordered, before.poison]))
}
