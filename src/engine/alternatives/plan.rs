//! Between instances and recipes: asks for a recipe over what is in scope, and puts it into the program.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::roots::{LANES_PER_OP, removed_text};
use crate::engine::extract::Extractor;
use crate::engine::lanes::{Lane, LaneList, LaneStore, Lanes, TABLE_LANES, signature};
use crate::engine::program::{InstanceId, InstanceIds, Place};
use crate::engine::recipes::{Budget, Goal, Part, Pick, Picks, Recipe, Step};
use crate::engine::targets::{Cost, fits};
use crate::ir::{Constant, Op, Type};

/// How many moves in scope are tried as holders, of those that hold some of the lanes.
const MAX_HELPERS: usize = 3;
/// How many moves in scope are looked at.
const MAX_NEARBY: usize = 12;
/// How many of the lanes a move is judged by.
const MAX_SAMPLE: usize = 16;
/// A new dense constant may have this many lanes for each op or constant lane that it replaces.
const DENSE_GROWTH: usize = 4;

/// A recipe, with the values that it starts from.
pub struct Plan {
    recipe: Recipe,
    holders: InstanceIds,
    constants: Constants,
    pub cost: Cost,
    /// Whether it follows from its lanes alone, whatever other moves and constants are in scope, or is an interleave
    /// of halves that are.
    pub is_canonical: bool,
}

type Constants = SmallVec<[Lane; FEW]>;

/// Lanes as a recipe knows them: by the numbers of their sources and constants.
struct Pattern {
    sources: SmallVec<[Lanes; 8]>,
    constants: Constants,
    picks: Picks,
}

impl Pattern {
    /// The sources are in the order of their keys; `None` if one has none.
    fn new(lanes: &[Lane], key: impl Fn(Lanes) -> Option<u64>) -> Option<Self> {
        // Both are numbered as they come, since their numbers in the store depend on other islands.
        let (mut sources, mut constants) = (Numbering::default(), Numbering::default());
        let mut picks = Picks::from_elem(Pick::HOLE, lanes.len());
        let mut last = (None, 0);
        for (pick, &lane) in picks.iter_mut().zip(lanes) {
            if let Some(source) = lane.source() {
                if last.0 != Some(source) {
                    last = (Some(source), sources.number(source));
                }
                *pick = Pick { holder: last.1, index: lane.index() };
            } else if lane.is_constant() {
                *pick = Pick { holder: Pick::CONSTANTS, index: constants.number(lane) };
            }
        }
        let (mut sources, mut order) = (sources.items, SmallVec::<[(u64, Lanes, u32); 8]>::new());
        for (&source, number) in sources.iter().zip(0..) {
            order.push((key(source)?, source, number));
        }
        if !order.is_sorted() {
            order.sort_unstable();
            let mut numbers = SmallVec::<[u32; 8]>::from_elem(0, order.len());
            for (new, &(_, source, old)) in order.iter().enumerate() {
                (sources[new], numbers[old as usize]) = (source, new as u32);
            }
            picks
                .iter_mut()
                .filter(|pick| pick.holder < Pick::CONSTANTS)
                .for_each(|pick| pick.holder = numbers[pick.holder as usize]);
        }
        Some(Pattern { sources, constants: constants.items, picks })
    }
}

/// Numbers items as they come. There are nearly always so few that a hash table would be slower than a scan.
struct Numbering<T> {
    items: SmallVec<[T; FEW]>,
    /// Of the items after the first few.
    numbers: FxHashMap<T, u32>,
}

const FEW: usize = 8;

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Numbering { items: SmallVec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    #[inline]
    fn number(&mut self, item: T) -> u32 {
        let next = self.items.len() as u32;
        let number = match self.items.iter().take(FEW).position(|&known| known == item) {
            Some(known) => return known as u32,
            None if self.items.len() < FEW => next,
            None => *self.numbers.entry(item).or_insert(next),
        };
        if number == next {
            self.items.push(item);
        }
        number
    }
}

fn find_recipe(extractor: &mut Extractor, goal: Goal, holders: &[Type], limit: Cost) -> Option<Recipe> {
    let ops = extractor.transaction.removed.size;
    let has_constants = || goal.picks.iter().any(|pick| pick.holder == Pick::CONSTANTS);
    let text = if goal.picks.len() > LANES_PER_OP && has_constants() { removed_text(extractor) } else { 0 };
    // Under a CPU, what takes several moves is built when the code is cut into registers.
    let is_one_move =
        extractor.options.cpu().is_some() && holders.iter().chain([&goal.ty]).all(|&ty| fits(ty));
    let budget = Budget { limit, ops, dense_lanes: DENSE_GROWTH * text, is_one_move };
    extractor.book.find(goal, holders, budget, extractor.graph.tables_mut().0, extractor.prices)
}

/// What a recipe for `lanes` would cost, whether or not their sources exist yet.
pub fn estimate(extractor: &mut Extractor, ty: Type, lanes: &[Lane]) -> Option<Cost> {
    let pattern = Pattern::new(lanes, |source| Some(source.index() as u64))?;
    let types: SmallVec<[Type; 8]> =
        pattern.sources.iter().map(|&source| extractor.store().ty(source)).collect();
    Some(find_recipe(extractor, Goal { ty, picks: &pattern.picks }, &types, Cost::MAX)?.cost)
}

/// An instance with `lanes` in the place of `at`: one in scope, or else a recipe at any cost.
pub fn provide(extractor: &mut Extractor, lanes: Lanes, at: InstanceId) -> Option<InstanceId> {
    let place = extractor.program[at].place;
    extractor.program.available(lanes, place).or_else(|| {
        let (ty, list) = (extractor.store().ty(lanes), extractor.store().list(lanes));
        let plan = Plan::find(extractor, ty, &list, place, Cost::MAX)?;
        // Ops that were cut and are needed as they were keep their text.
        let program = &extractor.program;
        let is_intact = |id: InstanceId| {
            program[id].state.replacement.is_none() && program[id].place.reaches(place, program.order)
        };
        let old = program.with_lanes(lanes).find(|&id| is_intact(id) && plan.is_already(extractor, id));
        old.or_else(|| plan.build(extractor, at))
    })
}

impl Plan {
    /// The cheapest way found to have `lanes` at `place`, if it costs at most `limit`. Poison lanes are holes.
    pub fn find(
        extractor: &mut Extractor,
        ty: Type,
        lanes: &[Lane],
        place: Place,
        limit: Cost,
    ) -> Option<Plan> {
        Plan::find_narrow(extractor, ty, lanes, place, limit, usize::MAX)
    }

    /// The same among the plans that start from at most `max_holders` values.
    pub fn find_narrow(
        extractor: &mut Extractor,
        ty: Type,
        lanes: &[Lane],
        place: Place,
        limit: Cost,
        max_holders: usize,
    ) -> Option<Plan> {
        let program = &extractor.program;
        let holder = |source| program.holder(source).filter(|&holder| program.is_usable(holder, place));
        let Pattern { sources, constants, mut picks } =
            Pattern::new(lanes, |source| Some(program[holder(source)?].place.key()))?;
        let mut holders: InstanceIds = sources.iter().filter_map(|&source| program.holder(source)).collect();
        let over = |extractor: &mut Extractor, picks: &[Pick], holders: &[InstanceId], limit| {
            if holders.len() > max_holders {
                return None;
            }
            let mut types = SmallVec::<[Type; 8]>::new();
            holders.iter().for_each(|&holder| types.push(extractor.ty(holder)));
            find_recipe(extractor, Goal { ty, picks }, &types, limit).filter(|recipe| recipe.cost <= limit)
        };
        let mut best = over(extractor, &picks, &holders, limit).map(|recipe| (recipe, constants.is_empty()));
        // An interleave wins a tie with a shuffle of two types, which would hide it from the back end.
        if let Some(half) = half_in_scope(extractor, ty, lanes, &holders, place) {
            let (halves, others) = with_helper(extractor, half, lanes, &holders, &picks);
            let limit = best.map_or(limit, |(recipe, _)| recipe.cost);
            if let Some(recipe) = over(extractor, &others, &halves, limit) {
                (best, holders, picks) = (Some((recipe, constants.is_empty())), halves, others);
            }
        }
        // Any other plan that leans on other moves must gain.
        let mut limit = best.map_or(limit, |(recipe, _)| recipe.cost);
        let may_gain =
            |limit| limit > extractor.prices.unit || limit > Cost::ZERO && lanes.contains(&Lane::POISON);
        if lanes.len() <= TABLE_LANES as usize && may_gain(limit) {
            for helper in helpers(extractor, ty, lanes, place) {
                let (fewer, others) = with_helper(extractor, helper, lanes, &holders, &picks);
                // One more holder is one more op, unless it is a base that inserts can start from.
                let held = extractor.ty(helper);
                let is_promising = fewer.len() < holders.len()
                    || held == ty
                    || fewer.len() == holders.len() && (fewer.len() == 1 || held.rank() <= ty.rank());
                if is_promising
                    && let Some(recipe) = over(extractor, &others, &fewer, limit - Cost::percent(1))
                        .filter(|recipe| recipe.cost < limit)
                {
                    (best, limit, holders, picks) = (Some((recipe, false)), recipe.cost, fewer, others);
                }
            }
        }
        best.map(|(recipe, is_canonical)| Plan {
            recipe,
            holders,
            constants,
            cost: recipe.cost,
            is_canonical,
        })
    }

    fn part(&self, part: Part, step: impl Fn(usize) -> Option<InstanceId>) -> Option<InstanceId> {
        match part {
            Part::Holder(holder) => Some(self.holders[holder as usize]),
            Part::Step(number) => step(number as usize),
        }
    }

    fn constant(&self, store: &LaneStore, numbers: &[u32]) -> Option<Op> {
        let bits = numbers.iter().map(|&number| store.bits(self.constants[number as usize]).cloned());
        Some(Op::Constant(Constant::from_lanes(bits.collect::<Option<_>>()?)))
    }

    /// Whether it is the very tree of ops that `root` is.
    pub fn is_already(&self, extractor: &Extractor, root: InstanceId) -> bool {
        let (program, steps) = (&extractor.program, extractor.book.steps(self.recipe));
        let mut matched = SmallVec::<[Option<InstanceId>; 8]>::from_elem(None, steps.len());
        let mut pairs = SmallVec::<[(Part, InstanceId); 8]>::from_slice(&[(self.recipe.result, root)]);
        while let Some((part, id)) = pairs.pop() {
            let is_same = match part {
                Part::Holder(holder) => self.holders[holder as usize] == id,
                Part::Step(step) if matched[step as usize].replace(id) == Some(id) => true,
                Part::Step(step) => match &steps[step as usize] {
                    Step::Op { head, which, args } => {
                        pairs.extend(args.iter().copied().zip(program.args(id)));
                        (program[id].head, program[id].tag) == (*head, *which)
                    }
                    Step::Constant { numbers, .. } => {
                        program[id].is_literal
                            && self
                                .constant(extractor.store(), numbers)
                                .is_some_and(|op| op == extractor.head(id).op)
                    }
                },
            };
            if !is_same {
                return false;
            }
        }
        true
    }

    /// Makes its steps in the place of `at`.
    pub fn build(&self, extractor: &mut Extractor, at: InstanceId) -> Option<InstanceId> {
        let mut made = SmallVec::<[InstanceId; 8]>::new();
        for step in 0..extractor.book.steps(self.recipe).len() {
            let id = match extractor.book.steps(self.recipe)[step] {
                Step::Op { head, which, ref args } => {
                    let args: Option<InstanceIds> =
                        args.iter().map(|&arg| self.part(arg, |step| Some(made[step]))).collect();
                    extractor.make(head, which, &args?, at)
                }
                Step::Constant { ty, ref numbers } => {
                    let op = self.constant(extractor.store(), numbers)?;
                    extractor.introduce(&op, &[], ty, at)?
                }
            };
            made.push(id);
        }
        self.part(self.recipe.result, |step| Some(made[step]))
    }
}

/// Where `lanes` take turns between a holder of half their length and a longer one: a move in scope, however far
/// back, that holds just those of the longer.
fn half_in_scope(
    extractor: &mut Extractor,
    ty: Type,
    lanes: &[Lane],
    holders: &[InstanceId],
    place: Place,
) -> Option<InstanceId> {
    let (&[first, second], 1, ..=LANES_PER_OP) = (holders, ty.rank(), lanes.len()) else { return None };
    let is_half = |&id: &InstanceId| 2 * extractor.lane_count(id) == lanes.len();
    let short = [first, second].into_iter().find(is_half).filter(|_| is_half(&first) != is_half(&second))?;
    let (half, own) = (extractor.ty(short), Some(extractor.program.lanes(short)));
    let parity =
        (0..2).find(|&parity| lanes.iter().skip(parity).step_by(2).all(|lane| lane.source() == own))?;
    let others: LaneList = lanes.iter().copied().skip(1 - parity).step_by(2).collect();
    let others = (half.rank() == 1 && !half.is_scalable() && !ty.is_scalable())
        .then(|| extractor.graph.tables_mut().1.listed(half, &others))?;
    extractor.program.available(others, place)
}

/// The moves in scope that promise most as holders of `lanes`.
fn helpers(extractor: &Extractor, ty: Type, lanes: &[Lane], place: Place) -> InstanceIds {
    let (program, store) = (&extractor.program, extractor.store());
    let mut helpers = SmallVec::<[(u32, InstanceId); 8]>::new();
    let needed = signature(lanes);
    let recent = extractor.recent().iter().rev().take(MAX_NEARBY).filter(|(_, held)| held & needed != 0);
    let nearby = extractor.transaction.frontier.iter().rev().take(MAX_NEARBY).chain(recent.map(|(id, _)| id));
    for id in nearby.map(|&id| program.current(id)) {
        let held = program.lanes(id);
        // Constant lanes are bits alone, so a value of another element type can seem to hold them.
        if let Some(shared) = store.signature(held).map(|held| held & needed).filter(|&shared| shared != 0)
            && program[id].is_mapped
            && program.is_free(id)
            && store.ty(held).element() == ty.element()
            && extractor.lane_count(id) <= TABLE_LANES as usize
            && program.is_usable(id, place)
            && helpers.iter().all(|&(_, seen)| seen != id)
            && let Some(merit) = merit(store, held, shared, ty, lanes)
        {
            helpers.push((merit, id));
        }
    }
    helpers.sort_by_key(|&(merit, _)| std::cmp::Reverse(merit));
    helpers.into_iter().take(MAX_HELPERS).map(|(_, id)| id).collect()
}

/// How much `held` promises as a holder of `lanes`, if it holds two of them, all that matter, or one in a handy shape.
/// Their signatures have the `shared` bits in common.
fn merit(store: &LaneStore, held: Lanes, shared: u64, ty: Type, lanes: &[Lane]) -> Option<u32> {
    let (splat, own) = ([store.get(held, 0)], store.ty(held));
    let table = store.table(held).unwrap_or(&splat);
    let (mut found, mut missing) = (0, 0);
    for lane in lanes.iter().filter(|&&lane| lane != Lane::POISON).take(MAX_SAMPLE) {
        *(if lane.bit() & shared != 0 && table.contains(lane) { &mut found } else { &mut missing }) += 1;
    }
    let suits = u32::from(own == ty) + u32::from(own.rank() == ty.rank());
    (found > 1 || found > 0 && (missing == 0 || own.rank() <= 1 || own.rank() == ty.rank()))
        .then_some(4 * found + suits)
}

/// The holders and picks where each of `lanes` that `helper` holds is taken from there.
fn with_helper(
    extractor: &Extractor,
    helper: InstanceId,
    lanes: &[Lane],
    holders: &[InstanceId],
    picks: &Picks,
) -> (InstanceIds, Picks) {
    let (held, mut picks) = (extractor.store().list(extractor.program.lanes(helper)), picks.clone());
    for ((at, pick), lane) in (0..).zip(&mut picks).zip(lanes).filter(|(_, lane)| **lane != Lane::POISON) {
        let in_place = held.get(at).filter(|&held| held == lane).map(|_| at);
        if let Some(index) = in_place.or_else(|| held.iter().position(|held| held == lane)) {
            *pick = Pick { holder: holders.len() as u32, index: index as u32 };
        }
    }
    let mut used = Goal { ty: extractor.ty(helper), picks: &picks }.holders();
    used.retain(|holder| *holder != Pick::CONSTANTS);
    for pick in picks.iter_mut().filter(|pick| pick.holder < Pick::CONSTANTS) {
        pick.holder = used.partition_point(|&holder| holder < pick.holder) as u32;
    }
    (used.iter().map(|&holder| holders.get(holder as usize).copied().unwrap_or(helper)).collect(), picks)
}
