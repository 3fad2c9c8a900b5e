//! The reference interpreter: runs a region on seeded or symbolic inputs and records what can be seen of it.
//!
//! It is the one deliberate second definition of the ops. It shares no index arithmetic and no constant
//! folding with the engine, or it could not catch the engine's faults. Each op is written in [`Terms`], so the
//! same code computes a trial and builds the formula of a proof.

mod access;
mod affine;
mod array;
mod cells;
mod control;
mod endless;
mod evaluator;
mod events;
mod floats;
mod heap;
mod inputs;
mod integers;
mod lane;
mod lanewise;
mod loops;
mod machine;
mod memory;
mod modelled;
mod moves;
mod overhangs;
mod reduce;
mod sketch;
mod storage;
mod views;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use array::{Array, Point, each_point};
pub use cells::{Cells, Start, Write, same_address};
pub use evaluator::{Detail, Evaluator, Inputs, Notes, Peer};
pub use heap::{Heap, Snapshot};
pub use inputs::{Constants, Model, Trial, any_bits, edge_bits};
pub use lane::Lane;
pub use storage::{Place, Storage, View, numbers};

use super::code::Body;
use super::terms::{Bit, Terms};
use crate::ir::{OpId, Type, TypeKind};

/// Runs `body` once. Two runs that are to be compared share their `terms`.
pub fn run(body: &Body, terms: &Terms, inputs: Inputs, peer: Peer) -> Trace {
    let mut evaluator = Evaluator::new(terms, inputs, body);
    evaluator.peer = peer;
    let mut machine = machine::Machine::new(body, evaluator);
    let stop = machine.run().err();
    Trace { stop, steps: machine.evaluator.steps(), notes: machine.evaluator.notes.take(), ..machine.trace }
}

/// All that one run let the world see.
#[derive(Default)]
pub struct Trace {
    pub arguments: Vec<Datum>,
    /// The globals that it may change, each with a digest of its initial value.
    pub globals: BTreeMap<String, (Rc<Storage>, u64)>,
    /// The last one is the return.
    pub events: Vec<Event>,
    /// Why it ended early.
    pub stop: Option<Stop>,
    /// The op that ran last.
    pub last_op: Option<OpId>,
    /// Whether it left out the trips of a loop that would else have counted as endless.
    pub has_skipped_endless_loop: bool,
    pub steps: usize,
    pub notes: Notes,
    /// The signature of each op that ran without an exact definition.
    pub guesses: BTreeMap<OpId, u64>,
    /// A guess took an operand that can be equal to another without looking it, such as a tensor.
    pub guess_is_fragile: bool,
}

/// A point at which the world can look: the return, or an op whose effects are not known.
pub struct Event {
    pub op: OpId,
    pub kind: EventKind,
    pub signature: u64,
    /// On which inputs it happens.
    pub guard: Bit,
    pub operands: Vec<Datum>,
    pub results: Vec<Datum>,
    /// What was written to shared memory since the world last looked, if it may look now.
    pub memory: Vec<Snapshot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Op,
    Return,
    /// A region of an unknown op begins or ends. Whether the op can tell is not known.
    Boundary,
}

/// What an SSA value holds.
#[derive(Clone, Debug)]
pub enum Datum {
    /// A vector or a scalar. Types that we know nothing of count as scalars, and so does a poison memref.
    Array(Array),
    Storage(Rc<Storage>),
    /// An input, until a use reveals the type that an op's custom syntax hid, or a sketch needs its lanes.
    Untyped(Input),
}

/// A value that comes from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub key: u64,
    /// It stands in for the result of an op that has no exact definition.
    pub is_guess: bool,
}

/// Why a run ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program's behaviour is undefined, so anything refines it.
    Undefined(&'static str),
    /// The program is beyond the interpreter.
    Unknown(&'static str),
    /// It has too many lanes or takes too many steps.
    TooLarge,
    /// It has begun a loop of at least this many trips, which is more than anyone waits for, or one that never ends.
    Endless(Option<u64>),
    /// An affine expression overflows, which MLIR takes not to happen.
    Overflow,
    /// The op cannot be worked out on these operands, mostly because they are symbolic.
    NeedsValue,
    /// A symbolic run that is to hold for every vscale has met a scalable vector.
    NeedsVscale,
}

const MISMATCH: Stop = Stop::Unknown("its operands are not as we know them");

/// The bits in a lane of `ty`. Values of `index` and of types that we know nothing of get 64.
#[inline]
pub fn width(ty: Type) -> u32 {
    match *ty.element().kind() {
        TypeKind::Int(width, _) => width,
        TypeKind::Float(format) => format.width(),
        _ => 64,
    }
}
