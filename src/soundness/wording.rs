//! Puts a difference between two trials, and their inputs, in words.

use std::cmp::Reverse;

use num_bigint::BigInt;

use super::Counterexample;
use super::code::Code;
use super::comparison::{Change, Comparison, Difference, Part};
use super::interpreter::{
    Cells, Datum, EventKind, Heap, Lane, Place, Stop, Storage, View, each_point, numbers,
};
use super::terms::{Format, Word, signed};
use crate::ir::{OpId, Signedness, Type, TypeKind};

/// A counterexample shows this many lanes of an input, and this many results of opaque ops.
const SHOWN_LANES: usize = 64;
const SHOWN_RESULTS: usize = 8;

/// Such as `math.exp at line 3 of the first file`. The `side` is 0 or 1.
pub fn site(code: &Code, side: usize, op: OpId) -> String {
    let ordinal = ["first", "second"][side];
    match code.line(op) {
        Some(line) => format!("{} at line {line} of the {ordinal} file", code.name(op)),
        None => format!("{} in the {ordinal} module", code.name(op)),
    }
}

impl Comparison<'_> {
    pub fn counterexample(&self, difference: &Difference) -> Counterexample {
        let events = self.traces.map(|trace| trace.events.get(difference.event));
        let mut ops = events.map(|event| event.map(|event| event.op));
        let name = |side: usize| ops[side].map_or("nothing", |op| self.bodies[side].code.name(op));
        let both = |show: &dyn Fn(usize) -> String| [0, 1].map(show);
        let mut lane = Vec::new();
        let (mut place, mut values) = match difference.part {
            Part::Op => ("the next opaque op".into(), both(&|side| name(side).into())),
            Part::OperandCount => {
                let count = |side: usize| events[side].map_or(0, |event| event.operands.len()).to_string();
                (format!("the number of operands of {}", name(0)), both(&count))
            }
            Part::Operand(at) => {
                let returns = events[0].is_some_and(|event| event.kind == EventKind::Return);
                let place =
                    if returns { format!("result {at}") } else { format!("operand {at} of {}", name(0)) };
                (
                    place,
                    both(&|side| {
                        events[side].map(|event| self.show(&event.operands[at])).unwrap_or_default()
                    }),
                )
            }
            Part::Memory(_) => ("a memref".into(), Default::default()),
            Part::Behaviour => (
                "the behaviour".into(),
                match self.traces[1].stop {
                    Some(Stop::Undefined(cause)) => ["defined".into(), format!("undefined, by {cause}")],
                    Some(Stop::Endless(None)) => ["to return".into(), "a loop that never ends".into()],
                    Some(Stop::Endless(Some(trips))) => {
                        ["to return".into(), format!("a loop of at least {trips} trips")]
                    }
                    _ => Default::default(),
                },
            ),
        };
        if let Change::Lane { at, element, lanes, .. } = &difference.change {
            lane = at.iter().filter_map(|index| Some(index.value()? as usize)).collect();
            values = lanes.map(|lane| self.show_lane(lane, *element));
        }
        match (difference.part, &difference.change) {
            (Part::Memory(buffer), Change::Lane { at, stores, .. }) => {
                (place, lane) = self
                    .memrefs()
                    .find_map(|(name, memref)| Some((name, indices(memref, buffer, at[0])?)))
                    .unwrap_or((place, lane));
                place = format!("{place} at {}", name(0));
                ops = *stores;
            }
            (Part::Behaviour, _) => ops = [None, self.traces[1].last_op],
            _ => {}
        }
        let ([before, after], lines) = (values, [0, 1].map(|side| self.bodies[side].code.line(ops[side]?)));
        Counterexample { place, lane, before, after, lines, inputs: self.inputs() }
    }

    /// The arguments and globals that are memrefs or tensors, with their names.
    fn memrefs(&self) -> impl Iterator<Item = (String, &Storage)> {
        let arguments = self.traces[0].arguments.iter().enumerate();
        let arguments = arguments.filter_map(|(at, datum)| {
            if let Datum::Storage(it) = datum { Some((format!("argument {at}"), &**it)) } else { None }
        });
        let globals = self.traces.iter().flat_map(|trace| &trace.globals);
        arguments.chain(globals.map(|(name, (storage, _))| (format!("@{name}"), &**storage)))
    }

    fn inputs(&self) -> Vec<(String, String)> {
        let (trace, mut inputs) = (self.traces[0], Vec::new());
        if self.traces.iter().any(|trace| trace.notes.used_vscale) {
            inputs.extend(self.evaluator.vscale().map(|vscale| ("vscale".into(), vscale.to_string())));
        }
        let arguments =
            trace.arguments.iter().enumerate().map(|(at, datum)| (format!("argument {at}"), datum));
        let results = trace.events.iter().flat_map(|event| {
            let name = self.bodies[0].code.name(event.op);
            event.results.iter().enumerate().map(move |(at, datum)| (format!("result {at} of {name}"), datum))
        });
        inputs.extend(
            arguments.chain(results.take(SHOWN_RESULTS)).map(|(name, datum)| (name, self.show(datum))),
        );
        for (at, (name, memref)) in self.memrefs().enumerate() {
            let overlap =
                self.memrefs().take(at).find_map(|(other, earlier)| Some((other, overlap(earlier, memref)?)));
            if let Some((other, distance)) = overlap.filter(|(other, _)| *other != name) {
                inputs.push((
                    format!("the start of {name}"),
                    format!("that of {other} {} {}", if distance < 0 { '-' } else { '+' }, distance.abs()),
                ));
            }
        }
        inputs
    }

    fn show(&self, datum: &Datum) -> String {
        let e = &self.evaluator;
        let list = |lanes: &[Lane], element| {
            let shown: Vec<String> =
                lanes.iter().take(SHOWN_LANES).map(|&lane| self.show_lane(lane, element)).collect();
            format!("[{}{}]", shown.join(", "), if lanes.len() > SHOWN_LANES { ", ..." } else { "" })
        };
        match datum {
            Datum::Array(array) if !array.ty.is_vector() => {
                format!("{} : {}", self.show_lane(array.scalar(), array.ty), array.ty)
            }
            Datum::Array(array) => format!("{} : {}", list(&array.lanes, array.ty.element()), array.ty),
            Datum::Storage(storage) => {
                let cells: &Cells = match &storage.place {
                    Place::Memref(view) => &Heap::at_start(view.buffer),
                    Place::Tensor(cells) => cells,
                };
                let (shape, mut lanes) = (storage.shape().unwrap_or_default(), Vec::new());
                let _cut_short = each_point(&shape, |at| {
                    lanes.push(cells.read(e, &storage.address(e, &numbers(at)))?);
                    if lanes.len() > SHOWN_LANES { Err(Stop::TooLarge) } else { Ok(()) }
                });
                format!(
                    "{} : {} of shape {:?}",
                    list(&lanes, cells.element),
                    storage.ty,
                    &shape[..storage.rank().min(shape.len())]
                )
            }
            Datum::Untyped(input) => format!("opaque value {:016x}", input.key),
        }
    }

    fn show_lane(&self, lane: Lane, element: Type) -> String {
        let bits = match self.evaluator.known(lane.bits) {
            _ if lane.poison.may_hold() => return "poison".into(),
            _ if lane.any_nan.may_hold() => return "some NaN".into(),
            bits => bits.expect("a trial knows every lane"),
        };
        let number = match element.kind() {
            TypeKind::Int(1, _) | TypeKind::Int(_, Signedness::Unsigned) => bits.to_biguint().to_string(),
            TypeKind::Int(..) | TypeKind::Index => signed::<BigInt>(&bits, lane.bits.width()).to_string(),
            _ => Format::of(element)
                .and_then(|it| it.decimal(&bits))
                .unwrap_or_else(|| format!("{:#X}", bits.to_biguint())),
        };
        if lane.any_sign.may_hold() {
            format!("{} of either sign", number.trim_start_matches('-'))
        } else {
            number
        }
    }
}

fn start(view: &View) -> Option<i64> {
    Some(view.base.value()?.wrapping_add(view.offset.value()?) as i64)
}

/// The indices at which `memref` has the cell at `address` of `buffer`, if it has.
fn indices(memref: &Storage, buffer: u64, address: Word) -> Option<Vec<usize>> {
    let (view, shape) = (memref.view().filter(|view| view.buffer.key == buffer)?, memref.shape().ok()?);
    let mut rest = address.value()?.wrapping_sub(start(view)? as u64);
    let mut dims: Vec<usize> = (0..shape.len()).filter(|&dim| shape[dim] != 1).collect();
    dims.sort_by_key(|&dim| Reverse(view.strides[dim].value()));
    let mut indices = vec![0; shape.len()];
    for dim in dims {
        let stride = view.strides[dim].value()?;
        indices[dim] = Some(rest.checked_div(stride)? as usize).filter(|&index| index < shape[dim])?;
        rest %= stride;
    }
    (rest == 0).then_some(indices)
}

/// How many elements after `earlier` a memref starts, if one starts in the other.
fn overlap(earlier: &Storage, memref: &Storage) -> Option<i64> {
    let starts_in = |inner: &Storage, outer| {
        indices(outer, inner.view()?.buffer.key, Word::number(start(inner.view()?)?))
    };
    starts_in(memref, earlier).or_else(|| starts_in(earlier, memref))?;
    Some(start(memref.view()?)?.wrapping_sub(start(earlier.view()?)?))
}
