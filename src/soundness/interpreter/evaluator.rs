//! What the ops of one run share: its inputs, its budget, and the conditions under which it is undefined.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::array::{Array, Layout, Point};
use super::inputs::Trial;
use super::lane::Lane;
use super::overhangs::Overhangs;
use super::storage::Storage;
use super::{Datum, Input, MISMATCH, Stop, width};
use crate::ir::{Bits, DataLayout, Type, TypeKind};
use crate::soundness::code::Body;
use crate::soundness::keys::key;
use crate::soundness::terms::{Bit, Terms, Word};

/// The most lanes in one value.
const MAX_LANES: usize = 1 << 20;
/// The steps that a trial and a symbolic run may take, of about one lane each, and the terms that two runs may make.
const TRIAL_STEPS: usize = 1 << 26;
const SYMBOLIC_STEPS: usize = 1 << 24;
const TERMS: usize = 1 << 18;
/// Each op of the function adds this many steps and terms.
const STEPS_PER_OP: usize = 64;
const TERMS_PER_OP: usize = 16;

/// Where the inputs of a run come from.
#[derive(Clone, Copy)]
pub enum Inputs<'a> {
    Trial(Trial<'a>),
    Symbolic {
        /// Without one, a run that needs it stops.
        vscale: Option<usize>,
        detail: Detail,
    },
}

/// How much a symbolic run works out. What it does not is an event, which must be the same in both runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// An outline in which bulk arithmetic is some function of whole vectors.
    Sketch,
    /// Loops, calls and stores to shared memory are events. It takes linear time.
    Outline,
    /// Only loops are. The body of each runs once, on arbitrary values.
    Induction,
    /// Only loops that are not known to be short are.
    Unrolled,
}

/// What a run knows of the one that it will be compared with.
#[derive(Clone, Copy)]
pub enum Peer<'a> {
    Unknown,
    /// This run is to refine that one.
    Before {
        notes: &'a Notes,
        allocates_alike: bool,
    },
    /// That symbolic run is to refine this one, which may choose to suit it. There were this many terms after it.
    After {
        notes: &'a Notes,
        terms: usize,
    },
}

impl<'a> Peer<'a> {
    /// For a run of the second of `bodies`, given the `notes` on the first.
    pub fn before(bodies: [&Body; 2], notes: &'a Notes) -> Self {
        Peer::Before { notes, allocates_alike: bodies[0].allocations == bodies[1].allocations }
    }
}

pub struct Evaluator<'a> {
    terms: &'a Terms,
    pub inputs: Inputs<'a>,
    pub peer: Peer<'a>,
    pub data_layout: Cell<DataLayout>,
    /// On which inputs the run gets to where it is.
    pub path: Cell<Bit>,
    pub notes: RefCell<Notes>,
    /// Set when a result stands in for one that has no exact definition.
    pub has_guessed: Cell<bool>,
    steps: Cell<usize>,
    max_steps: usize,
    max_terms: usize,
}

/// What a run has found out besides its values.
#[derive(Default)]
pub struct Notes {
    /// A symbolic run is undefined on the inputs on which any of these holds.
    pub undefined: Vec<Bit>,
    /// What holds of the sizes and addresses of any input that is worth showing.
    pub plausible: Vec<Bit>,
    /// The least detail at which a symbolic run would have worked out more.
    pub finer: Option<Detail>,
    pub used_vscale: bool,
    /// A guess has decided a branch or an address, so everything may depend on it.
    pub guess_spread: bool,
    /// Likewise for a rounding that is left open.
    pub rounding_spread: bool,
    /// Equal for two trials that have made the same such roundings.
    pub open_roundings: u64,
    /// By their number of lanes, the symbolic sums that may have started from either zero.
    pub open_sums: FxHashMap<usize, FxHashSet<Word>>,
    pub overhangs: Overhangs,
}

impl Deref for Evaluator<'_> {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        self.terms
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(terms: &'a Terms, inputs: Inputs<'a>, body: &Body) -> Self {
        let steps = if matches!(inputs, Inputs::Trial(_)) { TRIAL_STEPS } else { SYMBOLIC_STEPS };
        Evaluator {
            terms,
            inputs,
            peer: Peer::Unknown,
            data_layout: body.code.ir[body.region].data_layout.into(),
            path: Bit::TRUE.into(),
            notes: RefCell::default(),
            has_guessed: false.into(),
            steps: 0.into(),
            max_steps: steps + body.size * STEPS_PER_OP,
            max_terms: terms.count() + TERMS + body.size * TERMS_PER_OP,
        }
    }

    #[inline]
    pub fn is_symbolic(&self) -> bool {
        matches!(self.inputs, Inputs::Symbolic { .. })
    }

    pub fn trial(&self) -> Option<&Trial<'a>> {
        if let Inputs::Trial(trial) = &self.inputs { Some(trial) } else { None }
    }

    /// `None` in a trial.
    #[inline]
    pub fn detail(&self) -> Option<Detail> {
        if let Inputs::Symbolic { detail, .. } = self.inputs { Some(detail) } else { None }
    }

    /// Whether the run works out what takes this much detail. A trial works out everything.
    pub fn goes_into(&self, needed: Detail) -> bool {
        let is_enough = self.detail().is_none_or(|detail| detail >= needed);
        if !is_enough {
            let finer = &mut self.notes.borrow_mut().finer;
            *finer = Some(finer.map_or(needed, |finer| finer.min(needed)));
        }
        is_enough
    }

    pub fn steps(&self) -> usize {
        self.steps.get()
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Stop> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > self.max_steps || self.count() > self.max_terms {
            Err(Stop::TooLarge)
        } else {
            Ok(())
        }
    }

    /// The behaviour is undefined unless this holds.
    #[inline]
    pub fn require(&self, holds: Bit, cause: &'static str) -> Result<(), Stop> {
        match self.and(self.path.get(), !holds) {
            Bit::FALSE => {}
            Bit::TRUE => return Err(Stop::Undefined(cause)),
            fails => self.notes.borrow_mut().undefined.push(fails),
        }
        Ok(())
    }

    /// Notes that `lane` decides a branch or an address where `matters` holds, so that it must not be poison.
    #[inline]
    pub fn steer(&self, lane: Lane, matters: Bit, cause: &'static str) -> Result<(), Stop> {
        if lane.is_plain() || !matters.may_hold() {
            return Ok(());
        }
        self.notes.borrow_mut().guess_spread |= lane.guessed.may_hold();
        self.notes.borrow_mut().rounding_spread |= lane.reordered.may_hold();
        self.require(!self.and(matters, lane.poison), cause)
    }

    pub fn vscale(&self) -> Result<usize, Stop> {
        self.notes.borrow_mut().used_vscale = true;
        match self.inputs {
            Inputs::Trial(Trial { vscale, .. }) | Inputs::Symbolic { vscale: Some(vscale), .. } => Ok(vscale),
            Inputs::Symbolic { .. } => Err(Stop::NeedsVscale),
        }
    }

    #[inline]
    pub fn width(&self, ty: Type) -> u32 {
        if matches!(ty.element().kind(), TypeKind::Index) {
            self.data_layout.get().index_bits
        } else {
            width(ty)
        }
    }

    /// A constant of the scalar type `ty`. One of `index` is written in 64 bits, whatever it has at run time.
    #[inline]
    pub fn literal(&self, bits: &Bits, ty: Type) -> Lane {
        self.resize(self.constant(bits, width(ty)), self.width(ty), true).into()
    }

    /// An integer as a signed number of 64 bits, or the nearest one.
    #[inline]
    pub fn number(&self, word: Word) -> Word {
        let number = self.resize(word, 64, true);
        if word.width() <= 64 {
            return number;
        }
        let extreme = self.choose(self.is_negative(word), Word::number(i64::MIN), Word::number(i64::MAX));
        self.choose(self.equal(self.resize(number, word.width(), true), word), number, extreme)
    }

    /// A number of 64 bits as an `index`.
    pub fn index(&self, number: Lane) -> Datum {
        let bits = self.resize(number.bits, self.data_layout.get().index_bits, true);
        Datum::Array(Array::of_scalar(Type::index(), Lane { bits, ..number }))
    }

    /// The shape of a scalar or vector at this run's vscale.
    #[inline]
    pub fn shape(&self, ty: Type) -> Result<Point, Stop> {
        let vscale = if ty.is_scalable() { self.vscale()? } else { 1 };
        let size = |size| usize::try_from(size).unwrap_or(usize::MAX);
        let shape: Point = ty
            .dims()
            .iter()
            .map(|dim| size(dim.size).saturating_mul(if dim.scalable { vscale } else { 1 }))
            .collect();
        let lanes = shape.iter().fold(1usize, |lanes, &size| lanes.saturating_mul(size));
        if lanes > MAX_LANES { Err(Stop::TooLarge) } else { Ok(shape) }
    }

    /// The layout of a value that is about to be made, whose lanes this pays for.
    pub fn layout(&self, ty: Type) -> Result<Layout, Stop> {
        let layout = Layout { ty, shape: self.shape(ty)? };
        let steps = layout.lanes()
            * (1 + self.width(ty) as usize / 16 * usize::from(self.width(ty) > 64) + ty.rank() / 8);
        // To move a symbol costs no more than to move a number, so both runs get as many moves.
        self.spend(if self.is_symbolic() { steps / (TRIAL_STEPS / SYMBOLIC_STEPS) } else { steps })?;
        Ok(layout)
    }

    /// The unknown function with this key, on these operands. A trial has `draw` make up its value.
    #[inline]
    pub fn free_word(
        &self,
        name: u64,
        operands: &[Word],
        width: u32,
        draw: impl FnOnce(&Trial, &mut Rng) -> Word,
    ) -> Word {
        let Some(trial) = self.trial() else { return self.input(name, operands, width) };
        let point = Trial::point(name, operands.iter().filter_map(|&word| self.known(word)));
        match trial.model.and_then(|model| model.get(&(point, width))) {
            Some(bits) => self.constant(bits, width),
            None => draw(trial, &mut trial.rng(point)),
        }
    }

    /// A truth value that a proof must allow for, and that is false in any trial.
    pub fn free_bit(&self, name: u64, operands: &[Word]) -> Bit {
        if self.is_symbolic() { self.is(self.input(name, operands, 1), 1) } else { Bit::FALSE }
    }

    /// A lane of an input: lane `number` of a vector, or the cell at `address`.
    pub fn input_lane(&self, input: Input, number: usize, address: &[Word], element: Type) -> Lane {
        let (name, width) = (key((input.key, number)), self.width(element));
        let draw =
            |trial: &Trial, rng: &mut Rng| self.literal(&trial.bits(rng, input.key, element), element).bits;
        let poison = match self.trial() {
            Some(trial) if !trial.has_poison && trial.model.is_none() => Bit::FALSE,
            _ => self.is(
                self.free_word(!name, address, 1, |trial, rng| Word::small(trial.is_poison(rng).into(), 1)),
                1,
            ),
        };
        Lane { poison, guessed: input.is_guess.into(), ..self.free_word(name, address, width, draw).into() }
    }

    /// `datum`, which now turns out to have the type `ty`, if that is known.
    pub fn typed(&self, datum: Datum, ty: Option<Type>) -> Result<Datum, Stop> {
        let (&Datum::Untyped(input), Some(ty)) = (&datum, ty) else { return Ok(datum) };
        if ty.memory().is_some() {
            return Ok(Datum::Storage(Rc::new(Storage::input(self, input, ty)?)));
        }
        let layout = self.layout(ty)?;
        if self.is_symbolic() && self.count() + 3 * layout.lanes() > self.max_terms {
            return Err(Stop::TooLarge);
        }
        Ok(Datum::Array(
            layout.collect((0..layout.lanes()).map(|at| self.input_lane(input, at, &[], ty.element()))),
        ))
    }

    /// The lane of a scalar, which has the type `ty` if its own is not known.
    pub fn scalar(&self, datum: &Datum, ty: impl FnOnce() -> Type) -> Result<Lane, Stop> {
        match datum {
            Datum::Array(array) if array.lanes.len() == 1 => Ok(array.scalar()),
            &Datum::Untyped(input) => Ok(self.input_lane(input, 0, &[], ty())),
            _ => Err(MISMATCH),
        }
    }

    /// Each `index` as a number of 64 bits.
    pub fn numbers(&self, indices: &[Datum]) -> Result<smallvec::SmallVec<[Lane; 4]>, Stop> {
        let number =
            |datum| self.scalar(datum, Type::index).map(|lane| Lane { bits: self.number(lane.bits), ..lane });
        indices.iter().map(number).collect()
    }
}
