//! Removes the slots that always hold one value from outside, or the same as their neighbour.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::editor::{Editor, Place};
use super::junctions::{Junction, Junctions, Slot};
use crate::engine::options::UNCHANGED_VALUE;
use crate::ir::{Ir, Op, Order, Role, Value};

pub fn remove(editor: &mut Editor, order: &Order, junctions: &Junctions) {
    if !editor.options.allows(UNCHANGED_VALUE) {
        return;
    }
    // A nest resolves from the inside, and a sequence from its start.
    let mut gone: Vec<SmallVec<[bool; 8]>> =
        junctions.all.iter().map(|it| smallvec::smallvec![false; it.width()]).collect();
    let mut numbers: Vec<usize> = (0..gone.len()).collect();
    numbers.sort_by_key(|&number| {
        let last = junctions.all[number].sources.iter().map(|source| order.site(source.op).time).max();
        (last, std::cmp::Reverse(number))
    });
    for number in numbers {
        let junction = &junctions.all[number];
        let mut by_inputs = FxHashMap::default();
        for (slot, is_gone) in gone[number].iter_mut().enumerate() {
            let inputs = inputs(editor, junctions, junction, slot);
            let outputs = junction.outputs(editor.ir, slot);
            if let Some(value) = only_value(editor, order, junction, &inputs) {
                outputs.for_each(|output| editor.replace(output, value));
            } else if let Some(&twin) = by_inputs.get(&inputs) {
                outputs
                    .zip(junction.outputs(editor.ir, twin))
                    .for_each(|(old, new)| editor.replace(old, new));
            } else {
                by_inputs.extend((junction.width() > 1).then_some((inputs, slot)));
                continue;
            }
            *is_gone = true;
        }
    }
    for (junction, gone) in junctions.all.iter().zip(gone).filter(|(_, gone)| gone.contains(&true)) {
        editor.note(UNCHANGED_VALUE, junction.owner, None);
        let kept: Vec<Slot> = (0..gone.len()).filter(|&slot| !gone[slot]).map(Slot::Kept).collect();
        junction.reshape(editor, &kept);
    }
}

/// What each source puts in a slot; `None` for what the slot holds already.
type Inputs = SmallVec<[Option<Value>; 2]>;

fn inputs(editor: &mut Editor, junctions: &Junctions, junction: &Junction, slot: usize) -> Inputs {
    let own = junction.argument(editor.ir, slot);
    let mut inputs: Inputs = junction.inputs(editor.ir, slot).map(Some).collect();
    for input in &mut inputs {
        let value = input.map(|value| editor.current(value));
        // The second region of a while loop gets what the first passes on.
        let passed = value.and_then(|value| junctions.slot_of(value)).and_then(|(other, slot)| {
            let other = &junctions.all[other];
            let is_second = editor.ir[other.owner].role == Role::While && other.results.is_some();
            (is_second && other.owner == junction.owner)
                .then(|| other.values(editor.ir, other.sources[0])[slot])
        });
        *input =
            value.filter(|_| value != own && (own.is_none() || passed.map(|it| editor.current(it)) != own));
    }
    inputs
}

/// The one value among `inputs`, if it can stand wherever the outputs of `junction` do.
fn only_value(editor: &mut Editor, order: &Order, junction: &Junction, inputs: &Inputs) -> Option<Value> {
    let (ir, mut values) = (&*editor.ir, inputs.iter().flatten().copied());
    let first = values.next()?;
    let literal = |value| literal(ir, value);
    if !values
        .clone()
        .all(|value| value == first || literal(value).is_some() && literal(value) == literal(first))
    {
        return None;
    }
    let is_structured = ir[junction.owner].role.is_structured();
    let (site, place) = match junction.arguments.filter(|_| !is_structured) {
        Some(block) => (order.definition(ir, ir[block].arguments[0]), Place::Start(block)),
        None => (order.site(junction.owner), Place::Before(junction.owner)),
    };
    let is_usable = |&value: &Value| {
        order.knows(ir, value) && {
            let definition = order.definition(ir, value);
            definition != site && order.is_usable(definition, site)
        }
    };
    [first].into_iter().chain(values).find(is_usable).or_else(|| {
        let (op, ty) = (self::literal(editor.ir, first)?.clone(), editor.ir[first].ty?);
        Some(editor.add_value(place, junction.owner, op, ty))
    })
}

fn literal(ir: &Ir, value: Value) -> Option<&Op> {
    ir.definer(value).filter(|op| op.op.is_literal() && !op.annotated).map(|op| &*op.op)
}
