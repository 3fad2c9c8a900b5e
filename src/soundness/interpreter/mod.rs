//! The reference interpreter: runs a region on seeded or symbolic inputs and records what can be seen of it.
//!
//! It is the one deliberate second definition of the ops. It shares no index arithmetic and no constant
//! folding with the engine, or it could not catch the engine's faults.

mod access;
mod array;
mod body;
mod control;
mod evaluator;
mod float;
mod inputs;
mod int;
mod machine;
mod memory;
mod moves;
mod reduce;

use rustc_hash::FxHashMap;

pub use array::{Array, Lane, Point, each_point};
pub use body::{Body, Role};
pub use evaluator::{Evaluator, MAX_LANES, Symbols};
pub use float::{decimal, is_nan, nearest};
pub use inputs::{Trial, any_bits, edge_bits, key};
pub use int::{signed, wrapped};
pub use machine::input;
pub use memory::{Buffers, Cells, Storage};

use crate::ir::{OpId, Type, TypeKind};

/// Runs `body` once. With `symbols`, its inputs are symbolic and the trial does not matter.
pub fn run(body: &Body, trial: Trial, symbols: Option<&mut Symbols>) -> Trace {
    let mut machine = machine::Machine::new(body, Evaluator::new(trial, symbols, body.size));
    let fuel = machine.evaluator.fuel;
    machine.trace.stop = machine.run().err();
    machine.trace.steps = fuel - machine.evaluator.fuel;
    machine.trace.used_vscale = machine.evaluator.used_vscale;
    machine.trace
}

/// All that one run let the world see.
#[derive(Default)]
pub struct Trace {
    pub arguments: Vec<Datum>,
    /// The last one is the return.
    pub events: Vec<Event>,
    /// Why it ended early.
    pub stop: Option<Stop>,
    pub steps: usize,
    pub used_vscale: bool,
    /// The signature of each op that ran without an exact definition.
    pub guesses: FxHashMap<OpId, u64>,
    /// A guess has decided a branch or reached memory, so everything may depend on it.
    pub guess_spread: bool,
    /// A guess took an operand that can be equal to another without looking it, such as a tensor.
    pub guess_is_fragile: bool,
}

/// One run of an op whose effects are not known.
pub struct Event {
    pub op: OpId,
    pub signature: u64,
    pub operands: Vec<Held>,
    pub results: Vec<Datum>,
    /// What had been written to memrefs, if the op may look.
    pub memory: Buffers,
}

/// What an SSA value holds.
#[derive(Clone, Debug)]
pub struct Held {
    pub datum: Datum,
    /// It depends on an op that has no exact definition.
    pub guessed: bool,
}

#[derive(Clone, Debug)]
pub enum Datum {
    /// A vector or a scalar. Types that we know nothing of count as scalars.
    Array(Array),
    Storage(Storage),
    /// The input with this key, until a use reveals the type that an op's custom syntax hid.
    Untyped(u64),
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
    /// A symbolic run met an op that needs the value of a symbol.
    NeedsValue,
}

/// The bits in a lane of `ty`. Values of `index` and of types that we know nothing of get 64.
pub fn width(ty: Type) -> u32 {
    match *ty.element().kind() {
        TypeKind::Int(width, _) => width,
        TypeKind::Float(format) => format.width(),
        _ => 64,
    }
}
