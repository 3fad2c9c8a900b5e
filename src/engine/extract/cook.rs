//! Between slots and recipes: asks the search for lanes, and puts its answer into the program.

use egg::Id;
use smallvec::SmallVec;

use super::Extraction;
use super::program::{Place, Program, SlotId, SlotIds, Source, signature};
use crate::engine::Cost;
use crate::engine::graph::{Head, Lane, LaneStore, Lanes, TABLE_LANES};
use crate::engine::recipes::{Holder, Part, Pick, Picks, Plan, Scope, Search, Step, Want};
use crate::ir::{Site, Type};

/// How many moves in scope are tried as holders, of those that hold some wanted lanes.
const MAX_HELPERS: usize = 3;
/// How many moves in scope are looked at.
const MAX_NEARBY: usize = 12;

/// How many of the wanted lanes a move is judged by.
const MAX_SAMPLE: usize = 16;

pub type LaneList = SmallVec<[Lane; 16]>;

struct At<'p, 'a>(&'p Program<'a>, Site);

impl Scope for At<'_, '_> {
    fn store(&self) -> &LaneStore {
        self.0.graph.store()
    }

    fn existing(&self, ty: Type, lanes: &[Lane]) -> Option<u32> {
        self.0.available(self.0.graph.with_lanes(ty, lanes)?, self.1)
    }
}

impl Program<'_> {
    /// All lanes of a slot that has a number of them.
    pub fn lanes(&self, slot: SlotId) -> LaneList {
        let count = self.ty(slot).sample_lanes().unwrap_or(0);
        match (self[slot].lanes, self.graph.store().table(self[slot].lanes)) {
            (_, Some(table)) => LaneList::from_slice(table),
            (Lanes::Splat(lane), _) => smallvec::smallvec![lane; count as usize],
            _ => (0..count).map(|at| self.lane(slot, at)).collect(),
        }
    }

    /// The slots that `lanes` come from, in order of definition, if an op at `site` can use them all.
    pub fn sources(&self, lanes: &[Lane], site: Site) -> Option<SmallVec<[(Id, SlotId); 8]>> {
        let mut sources = SmallVec::<[(Id, SlotId); 8]>::new();
        let mut last = None;
        for class in lanes.iter().filter_map(|lane| lane.source()) {
            if last.replace(class) != Some(class)
                && !sources.iter().rev().take(4).any(|&(seen, _)| seen == class)
            {
                sources.push((class, 0));
            }
        }
        sources.sort_unstable();
        sources.dedup();
        for (class, slot) in &mut sources {
            *slot = self.available(*class, site)?;
        }
        sources.sort_unstable_by_key(|&(_, slot)| match self[slot].source {
            Source::Outside(value) => (self[slot].place.site.time, value.index()),
            _ => (self[slot].place.site.time, slot as usize),
        });
        Some(sources)
    }

    pub fn holder(&self, slot: SlotId) -> Holder {
        Holder { part: Part::Existing(slot), ty: self.ty(slot), lanes: Some(self[slot].lanes) }
    }
}

impl Extraction<'_> {
    /// The cheapest way found to have `lanes` at `site`, if it costs less than `limit`. Poison lanes are holes.
    pub(super) fn plan(&mut self, ty: Type, lanes: &[Lane], site: Site, limit: Cost) -> Option<Plan> {
        self.plan_within(ty, lanes, site, limit, limit)
    }

    /// Like [`plan`](Self::plan), with a limit of its own for a plan that takes lanes from other moves.
    pub(super) fn plan_within(
        &mut self,
        ty: Type,
        lanes: &[Lane],
        site: Site,
        limit: Cost,
        helped_limit: Cost,
    ) -> Option<Plan> {
        if lanes.len() <= TABLE_LANES as usize
            && limit > Cost::ZERO
            && let Some(slot) = At(&self.program, site).existing(ty, lanes)
        {
            return Some(Plan { part: Part::Existing(slot), ty, cost: Cost::ZERO });
        }
        let sources = self.program.sources(lanes, site)?;
        self.pantry.holders.clear();
        self.pantry.steps.clear();
        self.pantry.holders.extend(sources.iter().map(|&(_, slot)| self.program.holder(slot)));
        let mut numbers: SmallVec<[(Id, u32); 8]> =
            sources.iter().zip(0..).map(|(&(class, _), at)| (class, at)).collect();
        numbers.sort_unstable();
        let pick = |&lane: &Lane| match lane.source() {
            Some(class) => {
                Pick { holder: numbers[numbers.partition_point(|&(c, _)| c < class)].1, index: lane.index() }
            }
            None if lane.is_constant() => Pick { holder: Pick::CONSTANTS, index: lane.index() },
            None => Pick::HOLE,
        };
        let picks: Picks = lanes.iter().map(pick).collect();
        let plain = self.search(Want { ty, picks: &picks }, site, limit);
        let limit = plain.map_or(limit, |plan| plan.cost).min(helped_limit);
        self.plan_with_helpers(ty, lanes, picks, site, limit).or(plain)
    }

    /// Whether `part` follows from its lanes alone, whatever other moves are in scope.
    pub(super) fn is_canonical(&self, part: Part) -> bool {
        let mut parts = SmallVec::<[Part; 8]>::from_slice(&[part]);
        while let Some(part) = parts.pop() {
            match part {
                Part::Existing(slot) if self.program[slot].is_mapped => return false,
                Part::Existing(_) => {}
                Part::Step(step) => {
                    parts
                        .extend(self.pantry.steps[step as usize].args.chunk_by(Part::eq).map(|same| same[0]));
                }
            }
        }
        true
    }

    pub(super) fn search(&mut self, want: Want, site: Site, limit: Cost) -> Option<Plan> {
        let scope = At(&self.program, site);
        let mut search = Search::new(&mut self.pantry, self.program.prices, &scope, self.dense_lanes);
        let plan = search.run(want, limit, self.transaction.weight());
        self.journal.budgets_reached += usize::from(search.is_exhausted());
        plan
    }

    /// Searches again, taking lanes from moves that are in scope anyway in the place of their sources.
    fn plan_with_helpers(
        &mut self,
        ty: Type,
        lanes: &[Lane],
        picks: Picks,
        site: Site,
        mut limit: Cost,
    ) -> Option<Plan> {
        let has_holes = lanes.contains(&Lane::POISON);
        if lanes.len() > TABLE_LANES as usize
            || limit == Cost::ZERO
            || limit <= self.program.prices.unit && !has_holes
        {
            return None;
        }
        let (program, mut helpers) = (&self.program, SmallVec::<[(u32, SlotId); 8]>::new());
        let nearby = self
            .transaction
            .frontier
            .iter()
            .rev()
            .take(MAX_NEARBY)
            .chain(self.recent.iter().rev().take(MAX_NEARBY));
        let wanted = signature(lanes);
        for slot in nearby.map(|&slot| program.current(slot)) {
            // Constant lanes are bits alone, so a value of another element type can seem to hold them.
            if program[slot].signature & wanted != 0
                && program.ty(slot).element() == ty.element()
                && program[slot].is_mapped
                && program.is_free(slot)
                && program.is_usable(slot, site)
                && helpers.iter().all(|&(_, seen)| seen != slot)
                && let Some(merit) = merit(program, slot, ty, lanes)
            {
                helpers.push((merit, slot));
            }
        }
        helpers.sort_by_key(|&(merit, _)| std::cmp::Reverse(merit));
        helpers.first()?;
        let (mut before, mut best, mut base) = (Want { ty, picks: &picks }.holders().len(), None, picks);
        for &(_, slot) in helpers.iter().take(MAX_HELPERS) {
            let (holder, held) = (self.pantry.holders.len() as u32, self.program.lanes(slot));
            self.pantry.holders.push(self.program.holder(slot));
            let mut picks = base.clone();
            for ((at, pick), lane) in
                (0..).zip(&mut picks).zip(lanes).filter(|(_, lane)| **lane != Lane::POISON)
            {
                let in_place = held.get(at).filter(|&held| held == lane).map(|_| at);
                if let Some(index) = in_place.or_else(|| held.iter().position(|held| held == lane)) {
                    *pick = Pick { holder, index: index as u32 };
                }
            }
            // One more holder is one more op, unless it is a base that inserts can start from.
            let after = Want { ty, picks: &picks }.holders().len();
            let helper = self.program.ty(slot);
            let is_promising = after < before
                || helper == ty
                || after == before && (after == 1 || helper.rank() <= ty.rank());
            if is_promising && let Some(plan) = self.search(Want { ty, picks: &picks }, site, limit) {
                (best, limit, base, before) = (Some(plan), plan.cost, picks, after);
            }
        }
        best
    }

    /// Whether `part` is the very tree of ops that `slot` is.
    pub(super) fn is_already(&self, part: Part, slot: SlotId) -> bool {
        let (program, mut pairs) =
            (&self.program, SmallVec::<[(Part, SlotId); 8]>::from_slice(&[(part, slot)]));
        let mut previous = None;
        while let Some((part, slot)) = pairs.pop() {
            let same = match part {
                _ if previous.replace((part, slot)) == Some((part, slot)) => true,
                Part::Existing(other) => other == slot,
                Part::Step(step) => {
                    let Step { op, which, ty, args } = &self.pantry.steps[step as usize];
                    let head = program[slot].head;
                    pairs.extend(args.iter().copied().zip(program.args(slot)));
                    head.ty == *ty && head.which == *which && program.op(slot) == op
                }
            };
            if !same {
                return false;
            }
        }
        true
    }

    /// Makes the steps that `part` needs at `place`.
    pub(super) fn cook(&mut self, part: Part, place: Place) -> SlotId {
        let top = match part {
            Part::Existing(slot) => return slot,
            Part::Step(top) => top,
        };
        let mut made: SmallVec<[Option<SlotId>; 32]> = smallvec::smallvec![None; top as usize + 1];
        let mut path = SmallVec::<[(u32, SlotIds); 8]>::new();
        path.push((top, SlotIds::new()));
        let mut last = 0;
        while let Some((number, args)) = path.last_mut() {
            let step = &self.pantry.steps[*number as usize];
            match step.args.get(args.len()) {
                Some(&Part::Existing(slot)) => args.push(slot),
                Some(&Part::Step(operand)) => match made[operand as usize] {
                    Some(slot) => args.push(slot),
                    None => path.push((operand, SlotIds::new())),
                },
                None => {
                    let head = Head { which: step.which, ..self.program.graph.head(&step.op, step.ty) };
                    last = self.make(head, std::mem::take(args), place);
                    made[*number as usize] = Some(last);
                    path.pop();
                }
            }
        }
        last
    }
}

/// How much `slot` promises as a holder of `wanted`, if it holds two lanes, or all that matter.
fn merit(program: &Program, slot: SlotId, ty: Type, wanted: &[Lane]) -> Option<u32> {
    let splat = [program.lane(slot, 0)];
    let held = program.graph.store().table(program[slot].lanes).unwrap_or(&splat);
    let (mut found, mut missing, signature) = (0, 0, program[slot].signature);
    for lane in wanted.iter().filter(|&&lane| lane != Lane::POISON).take(MAX_SAMPLE) {
        *(if lane.bit() & signature != 0 && held.contains(lane) { &mut found } else { &mut missing }) += 1;
    }
    let suits = u32::from(program.ty(slot) == ty) + u32::from(program.ty(slot).rank() == ty.rank());
    (found > 1 || found > 0 && (missing == 0 || !program.ty(slot).is_vector())).then_some(4 * found + suits)
}
