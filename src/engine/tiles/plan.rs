//! Decides, from the sinks back, which registers there are and which of their lanes each user *wants*.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::homes::{Chunk, Homes, row_of};
use super::web::{Computation, Source, User};
use crate::engine::heads::Heads;
use crate::engine::lanes::{Lane, LaneList, LaneStore, Lanes};
use crate::engine::targets::{Cost, Table};
use crate::ir::{Op, Type};

/// A plan is given up when it computes this many times the lanes that the web does.
const MAX_GROWTH: usize = 3;

/// What a plan may do beyond the plain cutting into registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Choices {
    /// To compute the lanes of vectors where their users want them.
    pub follows_users: bool,
    /// The same, but only where that leaves an operand as it is.
    pub follows_for_free: bool,
    /// To leave the last moves to interleaving stores.
    pub interleaves_stores: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    /// Part of an input, or of a run.
    Held(Chunk),
    /// Each `fields`th cell of a chunk of a run, from `field` on.
    Field {
        cells: Chunk,
        fields: u32,
        field: u32,
    },
    /// Lanes of computations of one kind, which one op makes.
    Pack(Lanes),
    Constants(Lanes),
    /// What some want has gathered.
    Gathered(Lanes),
}

/// A lane of a register; `None` for a hole.
pub type Slot = Option<(u32, u16)>;

pub struct Pack<'a> {
    pub register: u32,
    pub model: &'a Computation,
    /// The wants of its operands. Reductions side by side have their accumulators first, if any, and then each step.
    /// A reduction by itself has its own operands.
    pub operands: SmallVec<[Lanes; 3]>,
    /// How many ops on vectors it takes.
    steps: u32,
}

/// Cells of a run that one op stores, from `first` on: the lanes of one want, or of several in turns.
pub struct Stored {
    pub first: u32,
    pub fields: SmallVec<[Lanes; 4]>,
}

#[derive(Default)]
pub struct Plan<'a> {
    pub registers: IndexSet<Register, FxBuildHasher>,
    /// Each is a scalar, or at most a register of lanes.
    pub wants: IndexMap<Lanes, SmallVec<[Slot; 8]>, FxBuildHasher>,
    pub packs: Vec<Pack<'a>>,
    /// By sink.
    pub stored: Vec<Vec<Stored>>,
    /// The choices that could have made a difference.
    pub open: Choices,
    /// About the least that its code can cost.
    pub least_price: Cost,
}

/// The wants that hold the lanes of a value: each row, in registers.
pub fn parts(table: &Table, store: &mut LaneStore, lanes: Lanes) -> SmallVec<[Lanes; 4]> {
    let ty = store.ty(lanes);
    let Some(&row) = ty.sample_shape().last() else { return smallvec::smallvec![lanes] };
    let list = store.list(lanes);
    let parts = list.chunks(row as usize).flat_map(|row| row.chunks(table.lanes(ty)));
    parts.map(|part| store.listed(row_of(ty, part.len()), part)).collect()
}

impl<'a> Plan<'a> {
    pub fn new(
        homes: &Homes<'a>,
        choices: Choices,
        (heads, store): (&Heads, &mut LaneStore),
    ) -> Option<Self> {
        let size = |it: &Computation| {
            homes.width(heads, it).max(heads[it.head].operands[0].sample_lanes().unwrap_or(0) as usize)
        };
        let budget = MAX_GROWTH * homes.web.computations.iter().map(size).sum::<usize>();
        let mut planner = Planner {
            homes,
            choices,
            heads,
            store,
            plan: Plan::default(),
            at_home: FxHashMap::default(),
            budget,
        };
        for sink in &homes.web.sinks {
            let stored = match sink.user {
                User::Value(_) => {
                    planner.want_all(sink.lanes);
                    Vec::new()
                }
                User::Run(_) => planner.stores(sink.lanes),
            };
            planner.plan.stored.push(stored);
        }
        let mut next = 0;
        while let Some((&want, _)) = planner.plan.wants.get_index(next) {
            planner.plan.wants[next] = planner.slots(want)?;
            next += 1;
        }
        planner.plan.reuse_gathered();
        planner.plan.packs.sort_by_key(|pack| pack.model.depth);
        Some(Plan { least_price: planner.plan.estimate(homes.table), ..planner.plan })
    }

    /// Its arithmetic and stores, and a cheap shuffle for each layer of a network.
    fn estimate(&self, table: &Table) -> Cost {
        let layers = |slots: &SmallVec<[Slot; 8]>| {
            let mut registers: SmallVec<[u32; 8]> = slots.iter().flatten().map(|slot| slot.0).collect();
            registers.dedup();
            registers.sort_unstable();
            registers.dedup();
            let moves = (0..).zip(slots).any(|(at, slot)| slot.is_some_and(|slot| slot.1 != at));
            u64::from(registers.len().max(1).ilog2()).max((moves && slots.len() > 1).into())
        };
        let cheapest = table.patterns.first().map_or(Cost::ZERO, |it| it.cost);
        table.arithmetic * self.packs.iter().map(|pack| pack.steps.max(1) as u64).sum()
            + table.store * self.stored.iter().flatten().map(|it| it.fields.len() as u64).sum()
            + cheapest * self.wants.values().map(layers).sum()
    }

    /// A column that goes unchanged between two transposes is taken from where the first has gathered it. The rows that
    /// it goes to then draw on the same registers, and can share a network.
    fn reuse_gathered(&mut self) {
        let is_held =
            |slot: &Slot| slot.is_some_and(|it| matches!(self.registers[it.0 as usize], Register::Held(_)));
        let is_scattered = |slots: &[Slot]| {
            slots.len() > 2 && slots.windows(2).all(|it| it[0].map(|a| a.0) != it[1].map(|b| b.0))
        };
        let mut gathered = FxHashMap::default();
        for (&want, slots) in
            self.wants.iter().filter(|(_, slots)| is_scattered(slots) && slots.iter().all(is_held))
        {
            gathered.extend(slots.iter().copied().zip((0..).map(|at| (want, at))));
        }
        for slots in self.wants.values_mut().filter(|slots| !gathered.is_empty() && is_scattered(slots)) {
            if 2 * slots.iter().filter(|slot| gathered.contains_key(slot)).count() < slots.len() {
                for slot in slots {
                    if let Some(&(want, at)) = gathered.get(slot) {
                        *slot = Some((self.registers.insert_full(Register::Gathered(want)).0 as u32, at));
                    }
                }
            }
        }
    }
}

struct Planner<'p, 'a> {
    homes: &'p Homes<'a>,
    choices: Choices,
    heads: &'p Heads,
    store: &'p mut LaneStore,
    plan: Plan<'a>,
    /// The register of each chunk.
    at_home: FxHashMap<Chunk, u32>,
    budget: usize,
}

impl<'a> Planner<'_, 'a> {
    fn want(&mut self, ty: Type, lanes: &[Lane]) -> Lanes {
        let want = self.store.listed(ty, lanes);
        self.plan.wants.entry(want).or_default();
        want
    }

    fn want_all(&mut self, lanes: Lanes) {
        parts(self.homes.table, self.store, lanes)
            .into_iter()
            .for_each(|part| _ = self.plan.wants.entry(part).or_default());
    }

    fn stores(&mut self, lanes: Lanes) -> Vec<Stored> {
        let (ty, list) = (self.store.ty(lanes), self.store.list(lanes));
        let (mut stored, mut first) = (Vec::new(), 0);
        while first < list.len() {
            let width = self.homes.table.lanes(ty).min(list.len() - first);
            let fields = self.fields_to_interleave(&list[first..], self.homes.table.lanes(ty));
            self.plan.open.interleaves_stores |= fields.is_some();
            let count = fields.filter(|_| self.choices.interleaves_stores).unwrap_or(1);
            let records = &list[first..first + count * width];
            let fields =
                (0..count).map(|number| self.want(row_of(ty, width), &field(records, count, number)));
            stored.push(Stored { first: first as u32, fields: fields.collect() });
            first += records.len();
        }
        stored
    }

    /// How many fields the first of `lanes` seem to have, if an interleaving store would leave less to join.
    fn fields_to_interleave(&self, lanes: &[Lane], width: usize) -> Option<usize> {
        let joins = |lanes: &[Lane]| {
            let mut chunks = SmallVec::<[Option<Chunk>; 8]>::new();
            for chunk in lanes.iter().map(|&lane| self.homes.chunk(lane)) {
                chunks.extend((!chunks.contains(&chunk)).then_some(chunk));
            }
            self.homes.table.arithmetic * (chunks.len() as u64 - 1)
        };
        let gain = |fields: usize, price: Cost| {
            let records = lanes.get(..fields * width)?;
            let parted: Cost = (0..fields).map(|number| joins(&field(records, fields, number)) + price).sum();
            let gain = records.chunks(width).map(joins).sum::<Cost>().minus(parted);
            (gain > 0).then_some((gain / fields as i64, fields))
        };
        self.homes.table.interleaving.iter().filter_map(|it| gain(it.fields, it.store)).max().map(|it| it.1)
    }

    fn slots(&mut self, want: Lanes) -> Option<SmallVec<[Slot; 8]>> {
        let (ty, lanes) = (self.store.ty(want), self.store.list(want));
        let in_place = |register: u32, lanes: &[Lane], slots: &mut [Slot], start: usize| {
            for (at, _) in (0..).zip(lanes).filter(|(_, lane)| **lane != Lane::POISON) {
                slots[start + usize::from(at)] = Some((register, at));
            }
        };
        let mut slots = SmallVec::from_elem(None, lanes.len());
        if let Some(register) = self.loaded(&lanes) {
            in_place(self.register(register)?, &lanes, &mut slots, 0);
            return Some(slots);
        }
        if lanes.iter().any(|lane| lane.is_constant()) {
            let constants = only(&lanes, |lane| lane.is_constant());
            let register = Register::Constants(self.store.listed(ty, &constants));
            in_place(self.register(register)?, &constants, &mut slots, 0);
        }
        for model in self.kinds_to_pack(&lanes) {
            let width = self.homes.width(self.heads, model);
            for (number, part) in lanes.chunks(width).enumerate() {
                let own = only(part, |lane| {
                    self.homes.web.computation(lane).is_some_and(|it| it.kind == model.kind)
                });
                if own.iter().any(|&lane| lane != Lane::POISON) {
                    let register = Register::Pack(self.store.listed(row_of(ty, own.len()), &own));
                    in_place(self.register(register)?, &own, &mut slots, number * width);
                }
            }
        }
        let mut last: Option<(Chunk, u32)> = None;
        for (slot, &lane) in
            slots.iter_mut().zip(&lanes).filter(|(slot, lane)| slot.is_none() && lane.source().is_some())
        {
            let holds = |(chunk, _): &(Chunk, u32)| {
                Some(chunk.source) == lane.source() && lane.index().wrapping_sub(chunk.first) < chunk.len
            };
            if let Some(group) = last.filter(holds).map_or_else(|| self.homes.group(lane), |_| None) {
                let register = Register::Pack(self.store.listed(row_of(ty, group.len()), group));
                *slot = Some((self.register(register)?, group.iter().position(|&it| it == lane)? as u16));
                continue;
            }
            last = Some(last.filter(holds).or_else(|| self.home(lane))?);
            *slot = last.map(|(chunk, register)| (register, self.homes.place(chunk, lane.index())));
        }
        Some(slots)
    }

    fn home(&mut self, lane: Lane) -> Option<(Chunk, u32)> {
        let chunk = self.homes.chunk(lane)?;
        if let Some(&register) = self.at_home.get(&chunk) {
            return Some((chunk, register));
        }
        let register = match self.homes.web.source(lane)? {
            Source::Computation(_) => {
                let (ty, lanes) = self.homes.lanes(self.store, chunk);
                Register::Pack(self.store.listed(ty, &lanes))
            }
            _ => Register::Held(chunk),
        };
        let register = self.register(register)?;
        self.at_home.insert(chunk, register);
        Some((chunk, register))
    }

    /// The register that has `lanes` in place, if one load can give it.
    fn loaded(&self, lanes: &[Lane]) -> Option<Register> {
        let mut filled = (0u32..).zip(lanes).filter(|(_, lane)| **lane != Lane::POISON);
        let ((at, &lane), last) = (filled.next()?, lanes.iter().rposition(|&it| it != Lane::POISON)?);
        let (Source::Run(run), source) = (self.homes.web.source(lane)?, lane.source()?) else { return None };
        let cells = |first: u32, len: u32| {
            (first + len <= self.homes.web.runs[run as usize].len()).then_some(Chunk { source, first, len })
        };
        let start = |stride: u32| {
            let start = lane.index().checked_sub(at * stride)?;
            filled.clone().all(|(at, &it)| it == Lane::of(source, start + at * stride)).then_some(start)
        };
        if let Some(start) = start(1) {
            return cells(start, (last + 1).next_power_of_two().min(lanes.len()) as u32).map(Register::Held);
        }
        let is_whole = lanes.len() == self.homes.table.lanes(self.store.ty(source))
            && filled.clone().count() + 1 == lanes.len();
        self.homes.table.interleaving.iter().filter(|_| is_whole).find_map(|it| {
            let (fields, start) = (it.fields as u32, start(it.fields as u32)?);
            let cells = cells(start - start % fields, fields * lanes.len() as u32)?;
            Some(Register::Field { cells, fields, field: start % fields })
        })
    }

    /// One computation of each kind that is to be done in the places of `lanes`: that of at least half of them.
    fn kinds_to_pack(&mut self, lanes: &[Lane]) -> SmallVec<[&'a Computation; 2]> {
        let mut kinds = SmallVec::<[(&'a Computation, Lane, usize); 2]>::new();
        let mut is_at_home = true;
        for (at, &lane) in (0..).zip(lanes) {
            let Some(it) = self.homes.web.computation(lane) else { continue };
            is_at_home &= lanes[0].source() == lane.source() && lanes[0].index() + at == lane.index();
            match kinds.iter_mut().find(|kind| kind.0.kind == it.kind) {
                Some((_, last, count)) => *count += usize::from(std::mem::replace(last, lane) != lane),
                None => kinds.push((it, lane, 1)),
            }
        }
        let filled = lanes.iter().filter(|&&lane| lane != Lane::POISON).count();
        kinds.retain(|&mut (model, _, count)| {
            let is_vector = self.heads[model.head].ty.is_vector();
            let is_enough = 2 * count >= filled && self.homes.pays_to_join(self.heads, model, count);
            self.plan.open.follows_users |= is_enough && is_vector && !is_at_home;
            let is_free = is_enough && is_vector && !is_at_home && self.leaves_an_operand(model, lanes);
            self.plan.open.follows_for_free |= is_free;
            is_enough && (self.choices.follows_users || !is_vector)
                || is_free && self.choices.follows_for_free
        });
        kinds.into_iter().map(|kind| kind.0).collect()
    }

    /// Whether one op like `model` for all of `lanes` would take a whole chunk of an input or a run as an operand.
    fn leaves_an_operand(&self, model: &Computation, lanes: &[Lane]) -> bool {
        let web = self.homes.web;
        (0..model.operands.len()).any(|index| {
            let operand = |lane: Lane| {
                Some(self.store.get(
                    web.computation(lane).filter(|it| it.kind == model.kind)?.operands[index],
                    lane.index(),
                ))
            };
            let first = operand(lanes[0]).filter(|&first| web.computation(first).is_none());
            first.and_then(|first| self.homes.chunk(first)).is_some_and(|chunk| {
                (chunk.first..)
                    .zip(lanes)
                    .all(|(at, &lane)| operand(lane) == Some(Lane::of(chunk.source, at)))
            })
        })
    }

    /// Numbers `register`. A new pack wants its operands.
    fn register(&mut self, register: Register) -> Option<u32> {
        let (number, is_new) = self.plan.registers.insert_full(register);
        if let (Register::Pack(lanes), true) = (register, is_new) {
            let pack = self.pack(number as u32, lanes)?;
            self.plan.packs.push(pack);
        }
        Some(number as u32)
    }

    fn pack(&mut self, register: u32, lanes: Lanes) -> Option<Pack<'a>> {
        let (web, ty, list) = (self.homes.web, self.store.ty(lanes), self.store.list(lanes));
        let model = list.iter().find_map(|&lane| web.computation(lane))?;
        let head = &self.heads[model.head];
        let mut operand = |index: usize, step: u32| {
            let lane = |&lane: &Lane| {
                web.computation(lane)
                    .map_or(Lane::POISON, |it| self.store.get(it.operands[index], lane.index() + step))
            };
            let lanes: LaneList = list.iter().map(lane).collect();
            self.want(ty.with_element(head.operands[index].element()), &lanes)
        };
        let (operands, steps) = match head.op {
            Op::Reduction { .. } if ty.is_vector() => {
                let steps = head.operands[0].sample_lanes()?;
                let accumulators = (1..model.operands.len()).map(|index| (index, 0));
                (
                    accumulators
                        .chain((0..steps).map(|step| (0, step)))
                        .map(|it| operand(it.0, it.1))
                        .collect(),
                    steps,
                )
            }
            Op::Reduction { .. } => {
                model.operands.iter().for_each(|&lanes| self.want_all(lanes));
                (model.operands.clone(), 0)
            }
            _ => ((0..model.operands.len()).map(|index| operand(index, 0)).collect(), 1),
        };
        self.budget = self.budget.checked_sub(list.len() * steps as usize)?;
        Some(Pack { register, model, operands, steps })
    }
}

fn field(records: &[Lane], fields: usize, number: usize) -> LaneList {
    records.iter().copied().skip(number).step_by(fields).collect()
}

/// `lanes` with holes for those that are not `kept`.
fn only(lanes: &[Lane], is_kept: impl Fn(Lane) -> bool) -> LaneList {
    lanes.iter().map(|&lane| if is_kept(lane) { lane } else { Lane::POISON }).collect()
}
