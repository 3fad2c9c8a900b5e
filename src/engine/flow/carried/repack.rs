//! Gives a junction new slots, with moves that pack what goes in and unpack what comes out.

use smallvec::SmallVec;

use super::layouts::Bin;
use crate::engine::flow::editor::{Editor, Place};
use crate::engine::flow::junctions::{Junction, Junctions, Slot};
use crate::engine::heads::Heads;
use crate::engine::recipes::{Budget, Goal, Part, Pick, RecipeBook, Step};
use crate::engine::targets::{Cost, Prices};
use crate::ir::{Op, OpId, Type, Value};

pub struct Repacking {
    pub junction: Junction,
    /// For each new slot: the old one that it is or is named after, its type, and how it is made of the old ones.
    packs: Vec<(usize, Type, Option<Route>)>,
    /// How each old slot that goes is made of the new ones.
    unpacks: Vec<(usize, Route)>,
}

/// A recipe over some slots, apart from the tables of any thread.
struct Route {
    slots: Vec<usize>,
    /// Each op with the result that is meant, and its type.
    steps: Vec<(Op, usize, Type, SmallVec<[Part; 2]>)>,
    result: Part,
}

type Tables<'a, 'p> = (&'a mut Heads, &'a mut RecipeBook, &'a Prices<'p>);

impl Repacking {
    /// `None` if the target has no moves for it.
    pub fn new(junctions: &Junctions, number: usize, bins: &[Bin], mut tables: Tables) -> Option<Self> {
        let junction = junctions.all[number].clone();
        let lanes = |ty: Type| ty.sample_lanes().unwrap_or(1) as usize;
        let mut places: Vec<Option<Vec<_>>> =
            junction.types.iter().map(|&ty| Some(vec![None; lanes(ty)])).collect();
        let mut packs = Vec::new();
        for (number, bin) in bins.iter().enumerate() {
            let (like, _) = bin.lanes.iter().flatten().copied().next()?;
            if bin.ty == junction.types[like]
                && (0..).zip(&bin.lanes).all(|(at, &lane)| lane == Some((like, at)))
            {
                places[like] = None;
                packs.push((like, bin.ty, None));
                continue;
            }
            for (at, (slot, lane)) in (0..).zip(&bin.lanes).filter_map(|(at, &lane)| Some((at, lane?))) {
                places[slot].as_mut()?[lane as usize] = Some((number, at));
            }
            packs.push((like, bin.ty, Some(Route::new(bin.ty, &bin.lanes, &junction.types, &mut tables)?)));
        }
        let types: Vec<Type> = bins.iter().map(|bin| bin.ty).collect();
        let gone = places.iter().enumerate().filter_map(|(slot, places)| Some((slot, places.as_ref()?)));
        let unpack = |(slot, places): (usize, &Vec<_>)| {
            Some((slot, Route::new(junction.types[slot], places, &types, &mut tables)?))
        };
        let unpacks = gone.map(unpack).collect::<Option<_>>()?;
        Some(Repacking { junction, packs, unpacks })
    }

    /// Returns what the junction has become.
    pub fn apply(&self, editor: &mut Editor) -> Junction {
        let old = &self.junction;
        let mut slots = Vec::new();
        for (like, ty, route) in &self.packs {
            let mut values = SmallVec::new();
            for &source in route.iter().flat_map(|_| &old.sources) {
                let passed = old.values(editor.ir, source).to_vec();
                values.extend(
                    route.iter().map(|it| it.build(editor, Place::Before(source.op), source.op, &passed)),
                );
            }
            slots.push(if route.is_some() {
                Slot::New { ty: *ty, values, like: *like }
            } else {
                Slot::Kept(*like)
            });
        }
        let outputs = |editor: &Editor, junction: &Junction| {
            [Junction::argument, Junction::result].map(|output| {
                (0..junction.width()).filter_map(|slot| output(junction, editor.ir, slot)).collect()
            })
        };
        let before: [Vec<Value>; 2] = outputs(editor, old);
        let new = old.reshape(editor, &slots);
        let after: [Vec<Value>; 2] = outputs(editor, &new);
        let places = [old.arguments.map(Place::Start), old.results.map(Place::After)];
        for ((before, after), place) in before.iter().zip(&after).zip(places) {
            for (slot, route) in &self.unpacks {
                if let Some((&output, place)) = before.get(*slot).zip(place) {
                    let value = route.build(editor, place, old.owner, after);
                    editor.ir[value].named_after.get_or_insert(output);
                    editor.replace(output, value);
                }
            }
        }
        new
    }
}

impl Route {
    /// The moves that make a value of type `ty` from these `lanes` of slots of these `types`.
    fn new(
        ty: Type,
        lanes: &[Option<(usize, u32)>],
        types: &[Type],
        (heads, book, prices): &mut Tables,
    ) -> Option<Self> {
        let mut slots: Vec<usize> = lanes.iter().flatten().map(|&(slot, _)| slot).collect();
        slots.sort_unstable();
        slots.dedup();
        let pick = |(slot, index)| Pick { holder: slots.partition_point(|&it| it < slot) as u32, index };
        let picks: Vec<Pick> = lanes.iter().map(|lane| lane.map_or(Pick::HOLE, pick)).collect();
        let holders: Vec<Type> = slots.iter().map(|&slot| types[slot]).collect();
        let budget = Budget { limit: Cost::MAX, ops: lanes.len(), dense_lanes: 0, is_one_move: false };
        let recipe = book.find(Goal { ty, picks: &picks }, &holders, budget, heads, prices)?;
        let step = |step: &Step| match step {
            Step::Op { head, which, args } => {
                Some((heads[*head].op.clone(), *which as usize, heads[*head].ty, args.clone()))
            }
            Step::Constant { .. } => None,
        };
        Some(Route {
            steps: book.steps(recipe).iter().map(step).collect::<Option<_>>()?,
            slots,
            result: recipe.result,
        })
    }

    /// Makes its ops over the `values` of all slots.
    fn build(&self, editor: &mut Editor, place: Place, like: OpId, values: &[Value]) -> Value {
        let mut made = Vec::new();
        let value = |part: Part, made: &[Value]| match part {
            Part::Holder(holder) => values[self.slots[holder as usize]],
            Part::Step(step) => made[step as usize],
        };
        for (op, which, ty, args) in &self.steps {
            let (operands, first) =
                (args.iter().map(|&arg| value(arg, &made)).collect(), editor.ir.values.len());
            editor.add(place, like, (op.clone(), operands), (*ty, 1 + usize::from(*op == Op::Deinterleave)));
            made.push(Value::new(first + which));
        }
        value(self.result, &made)
    }
}
