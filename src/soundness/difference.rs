//! Finds the first place where one run fails to refine another, and puts it in words.

use std::collections::BTreeSet;

use num_bigint::BigInt;

use super::Counterexample;
use super::interpreter::{
    Array, Body, Buffers, Cells, Datum, Evaluator, Event, Lane, MAX_LANES, Point, Role, Stop, Storage,
    Symbols, Trace, Trial, decimal, each_point, input, is_nan, signed,
};
use crate::ir::{MemoryKind, Signedness, Type, TypeKind};

/// A counterexample shows this many lanes of an input, and this many results of opaque ops.
const SHOWN_LANES: usize = 64;
const SHOWN_RESULTS: usize = 8;

/// Two runs on the same inputs, of which the first ran to its end.
pub struct Comparison<'a> {
    bodies: [&'a Body<'a>; 2],
    traces: [&'a Trace; 2],
    evaluator: Evaluator<'a>,
}

pub struct Difference {
    /// Without its inputs.
    pub example: Counterexample,
    pub guessed: bool,
}

/// A lane, with what it was and what it is.
type Change = (Point, String, String);

impl<'a> Comparison<'a> {
    pub fn new(
        bodies: [&'a Body; 2],
        traces: [&'a Trace; 2],
        trial: Trial,
        symbols: Option<&'a mut Symbols>,
    ) -> Self {
        Comparison { bodies, traces, evaluator: Evaluator::new(trial, symbols, bodies[0].size) }
    }

    /// Whether both had the same events, as far as the second ran.
    pub fn has_same_events(&self) -> bool {
        let [old, new] = self.traces;
        (old.events.len() == new.events.len() || new.stop.is_some())
            && old.events.iter().zip(&new.events).all(|(old, new)| old.signature == new.signature)
    }

    pub fn difference(&mut self) -> Result<Option<Difference>, Stop> {
        let [old, new] = self.traces;
        let found = |place: String, (lane, before, after): Change, guessed| {
            let example = Counterexample { place, lane: lane.to_vec(), before, after, inputs: Vec::new() };
            Ok(Some(Difference { example, guessed }))
        };
        let whole = |before: &str, after: &str| (Point::new(), before.to_owned(), after.to_owned());
        for (number, (was, is)) in old.events.iter().zip(&new.events).enumerate() {
            let name = self.name(0, was);
            if was.signature != is.signature {
                return found(format!("opaque op {number} of the run"), whole(name, self.name(1, is)), false);
            }
            let returns = self.bodies[0].opaque(was.op).is_some_and(|op| op.role == Role::Return);
            if was.operands.len() != is.operands.len() {
                let [before, after] = [was, is].map(|event| event.operands.len().to_string());
                return found(format!("the number of operands of {name}"), whole(&before, &after), false);
            }
            for (at, (before, after)) in was.operands.iter().zip(&is.operands).enumerate() {
                if let Some(change) = self.value(&before.datum, &after.datum)? {
                    let place =
                        if returns { format!("result {at}") } else { format!("operand {at} of {name}") };
                    return found(place, change, before.guessed || after.guessed);
                }
            }
            if let Some((buffer, change)) = self.memory(&was.memory, &is.memory) {
                let is_it = |datum: &Datum| matches!(datum, Datum::Storage(base) if base.cells.key == buffer);
                let argument = old.arguments.iter().position(is_it);
                let memref = argument.map_or("a memref".into(), |number| format!("argument {number}"));
                return found(format!("{memref} at {name}"), change, false);
            }
        }
        match new.stop {
            Some(Stop::Undefined(cause)) => {
                found("the behaviour".into(), whole("defined", &format!("undefined, by {cause}")), false)
            }
            Some(stop) => Err(stop),
            None => Ok(None),
        }
    }

    pub fn with_inputs(&self, mut example: Counterexample) -> Counterexample {
        let trace = self.traces[0];
        if self.traces.iter().any(|trace| trace.used_vscale) {
            example.inputs.push(("vscale".into(), self.evaluator.trial.vscale.to_string()));
        }
        let arguments =
            trace.arguments.iter().enumerate().map(|(at, datum)| (format!("argument {at}"), datum));
        let results = trace.events.iter().flat_map(|event| {
            let name = self.name(0, event);
            event.results.iter().enumerate().map(move |(at, datum)| (format!("result {at} of {name}"), datum))
        });
        let inputs = arguments.chain(results.take(SHOWN_RESULTS));
        example.inputs.extend(inputs.map(|(name, datum)| (name, show(&self.evaluator.trial, datum))));
        example
    }

    fn name(&self, side: usize, event: &Event) -> &'a str {
        let body = self.bodies[side];
        body.opaque(event.op).map_or(body.ir[event.op].op.name(), |opaque| &opaque.name)
    }

    fn value(&mut self, before: &Datum, after: &Datum) -> Result<Option<Change>, Stop> {
        let trial = self.evaluator.trial;
        match (before, after) {
            (Datum::Array(old), _) if old.lanes[..] == [Lane::Poison] => return Ok(None),
            (Datum::Untyped(old), Datum::Untyped(new)) if old == new => return Ok(None),
            (&Datum::Untyped(key), Datum::Array(Array { ty, .. }) | Datum::Storage(Storage { ty, .. })) => {
                let before = input(&mut self.evaluator, key, Some(*ty))?;
                return self.value(&before, after);
            }
            (Datum::Array(Array { ty, .. }) | Datum::Storage(Storage { ty, .. }), &Datum::Untyped(key)) => {
                let after = input(&mut self.evaluator, key, Some(*ty))?;
                return self.value(before, &after);
            }
            (Datum::Array(old), Datum::Array(new)) if old.ty == new.ty => {
                let mut lanes = old.lanes.iter().zip(new.lanes.iter());
                let compare = |at: &[usize]| {
                    lanes.next().map_or(Ok(()), |(was, is)| lane(at, was, is, old.ty.element()))
                };
                return Ok(each_point(&old.shape, compare).err());
            }
            (Datum::Storage(old), Datum::Storage(new)) if old.shape == new.shape && old.kind == new.kind => {
                if old.cells.key == new.cells.key {
                    return Ok(written(&trial, &old.cells, &new.cells));
                }
                if old.kind == MemoryKind::Tensor {
                    let shape = [&old.shape[..], &old.element_shape[..]].concat();
                    let count = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
                    let mut left = MAX_LANES;
                    // A difference mostly shows at once, so only agreement needs a tensor that is small.
                    let outcome = each_point(&shape, |at| {
                        left = left.checked_sub(1).ok_or(None)?;
                        cell(&trial, &old.cells, &new.cells, at).map_err(Some)
                    });
                    return match outcome {
                        Err(Some(change)) => Ok(Some(change)),
                        _ if count > MAX_LANES => Err(Stop::TooLarge),
                        _ => Ok(None),
                    };
                }
            }
            _ => {}
        }
        Ok(Some((Point::new(), show(&trial, before), show(&trial, after))))
    }

    fn memory(&self, before: &Buffers, after: &Buffers) -> Option<(u64, Change)> {
        before.iter().chain(after).find_map(|(buffer, cells)| {
            let untouched = Cells::new(cells.key, cells.element);
            let [old, new] = [before, after].map(|buffers| buffers.get(buffer).unwrap_or(&untouched));
            Some((*buffer, written(&self.evaluator.trial, old, new)?))
        })
    }
}

/// The first change among the cells that either side wrote.
fn written(trial: &Trial, old: &Cells, new: &Cells) -> Option<Change> {
    let addresses: BTreeSet<&Point> = old.written.keys().chain(new.written.keys()).collect();
    addresses.into_iter().find_map(|at| cell(trial, old, new, at).err())
}

fn cell(trial: &Trial, old: &Cells, new: &Cells, at: &[usize]) -> Result<(), Change> {
    lane(at, &old.get(trial, at), &new.get(trial, at), old.element)
}

fn lane(at: &[usize], before: &Lane, after: &Lane, element: Type) -> Result<(), Change> {
    match (before, after) {
        _ if before == after => Ok(()),
        (Lane::Poison, _) => Ok(()),
        (Lane::Nan, Lane::Bits(_)) if is_nan(after, element) => Ok(()),
        _ => Err((at.into(), show_lane(before, element), show_lane(after, element))),
    }
}

fn show(trial: &Trial, datum: &Datum) -> String {
    let list = |lanes: &mut dyn Iterator<Item = Lane>, element| {
        let shown: Vec<String> = lanes.take(SHOWN_LANES).map(|lane| show_lane(&lane, element)).collect();
        format!("[{}{}]", shown.join(", "), if lanes.next().is_some() { ", ..." } else { "" })
    };
    match datum {
        Datum::Array(array) if !array.ty.is_vector() => {
            format!("{} : {}", show_lane(array.scalar(), array.ty), array.ty)
        }
        Datum::Array(array) => {
            format!("{} : {}", list(&mut array.lanes.iter().cloned(), array.ty.element()), array.ty)
        }
        Datum::Storage(Storage { ty, shape, element_shape, cells, .. }) => {
            let mut lanes = Vec::new();
            let _cut_short = each_point(&[&shape[..], &element_shape[..]].concat(), |at| {
                lanes.push(cells.get(trial, at));
                if lanes.len() > SHOWN_LANES { Err(()) } else { Ok(()) }
            });
            format!("{} : {ty} of shape {shape:?}", list(&mut lanes.into_iter(), cells.element))
        }
        Datum::Untyped(key) => format!("opaque value {key:016x}"),
    }
}

fn show_lane(lane: &Lane, element: Type) -> String {
    match (lane, element.kind()) {
        (Lane::Poison, _) => "poison".into(),
        (Lane::Nan, _) => "some NaN".into(),
        (Lane::Symbol(symbol), _) => format!("symbol {symbol}"),
        (Lane::Bits(bits), TypeKind::Int(1, _) | TypeKind::Int(_, Signedness::Unsigned)) => {
            bits.to_biguint().to_string()
        }
        (Lane::Bits(bits), &TypeKind::Int(width, _)) => signed::<BigInt>(bits, width).to_string(),
        (Lane::Bits(bits), TypeKind::Index) => signed::<i128>(bits, 64).to_string(),
        (Lane::Bits(bits), _) => {
            decimal(lane, element).unwrap_or_else(|| format!("{:#X}", bits.to_biguint()))
        }
    }
}
