//! Shuffle networks, for rows that all draw on the same rows: a transpose or a deinterleave between them.
//!
//! Each level merges pairs of groups of sources, and halves the set of roots that a vector serves. So n
//! rows of n lanes take n log n shuffles, where a tree for each row takes n².

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Extraction;
use super::program::{Program, SlotId};
use super::replan::LANES_PER_OP;
use crate::engine::graph::{Lane, Lanes};
use crate::engine::recipes::static_position;
use crate::ir::{Op, Position, Type};

/// Shuffles are cheapest within blocks of this many bits, on x86 and elsewhere.
const BLOCK_BITS: u32 = 128;

/// An innermost row of a source: its class, and the lane at which the row starts.
type Row = (Id, u32);

struct Family {
    roots: Vec<SlotId>,
    /// The rows, in order of their first lanes in the first root.
    rows: Vec<Row>,
    /// For each root and lane: the number of its row, and the lane of that row.
    picks: Vec<Vec<Option<(u32, u32)>>>,
    /// How many lanes the longest row has, unless that is far more than a root.
    width: usize,
}

/// A vector of a network: its slot, and the `(row, lane of the row)` that each of its lanes holds.
#[derive(Clone)]
struct Wire {
    slot: SlotId,
    holds: Option<FxHashMap<(u32, u32), u32>>,
}

#[derive(Default)]
pub struct Networks {
    families: Vec<Family>,
    /// By root: its family and its place in it.
    members: FxHashMap<SlotId, (usize, usize)>,
    /// By family, level, group of rows and residue of roots.
    wires: FxHashMap<(usize, u32, usize, usize), Wire>,
}

impl Networks {
    /// Groups the 1-D `roots` that draw on the same three or more rows and stand in one block.
    pub fn find(program: &Program, roots: &[SlotId]) -> Self {
        let mut networks = Networks::default();
        let mut by_rows = FxHashMap::default();
        let mut groups: Vec<Vec<SlotId>> = Vec::new();
        for &root in roots {
            let is_row = program.ty(root).rank() == 1 && !program.ty(root).is_scalable();
            if is_row
                && (3..=LANES_PER_OP).contains(&program.lane_count(root))
                && roots.len() > 1
                && !matches!(program[root].lanes, Lanes::Splat(_))
            {
                let mut rows = SmallVec::<[Row; 8]>::new();
                let mut finder = RowFinder::new(program);
                let mut add = |lane: Lane| {
                    lane == Lane::POISON
                        || finder
                            .row(lane)
                            .inspect(|&row| rows.extend((rows.last() != Some(&row)).then_some(row)))
                            .is_some()
                };
                if !program.lanes(root).into_iter().all(&mut add) {
                    continue;
                }
                rows.sort_unstable();
                rows.dedup();
                if rows.len() >= 3 {
                    let group =
                        *by_rows.entry((program[root].place.site.block, rows)).or_insert(groups.len());
                    groups.resize_with(groups.len().max(group + 1), Vec::new);
                    groups[group].push(root);
                }
            }
        }
        for roots in groups.into_iter().filter(|roots| roots.len() > 1) {
            let family = Family::new(program, roots);
            let number = networks.families.len();
            networks.members.extend(family.roots.iter().enumerate().map(|(at, &root)| (root, (number, at))));
            networks.families.push(family);
        }
        networks
    }

    pub fn families(&self) -> impl Iterator<Item = &[SlotId]> {
        self.families.iter().map(|family| &family.roots[..])
    }

    pub fn has(&self, root: SlotId) -> bool {
        self.members.contains_key(&root)
    }

    /// Forgets the slots of an earlier transaction.
    pub fn forget(&mut self) {
        self.wires.clear();
    }

    /// Makes `root` as the last shuffle of its family's network, and as much of the rest as that needs.
    pub fn route(&mut self, extraction: &mut Extraction, root: SlotId) -> Option<SlotId> {
        let (number, at) = *self.members.get(&root)?;
        let family = &self.families[number];
        let mut router = Router { extraction, family, number, wires: &mut self.wires, root };
        router.shuffle(family.levels(), 0, at, &family.picks[at])
    }
}

/// Finds the rows of lanes, which mostly come in runs of one source.
struct RowFinder<'p, 'a> {
    program: &'p Program<'a>,
    /// The last source, and the length of its rows.
    last: Option<(Id, u32)>,
}

impl<'p, 'a> RowFinder<'p, 'a> {
    fn new(program: &'p Program<'a>) -> Self {
        RowFinder { program, last: None }
    }

    /// `None` for a lane that is not in a row of a fixed vector.
    fn row(&mut self, lane: Lane) -> Option<Row> {
        let source = lane.source()?;
        if self.last.is_none_or(|(last, _)| last != source) {
            let ty = self.program.graph.facts(source).ty;
            self.last = Some((source, *ty.sample_shape().last().filter(|_| !ty.is_scalable())?));
        }
        self.last.map(|(_, width)| (source, lane.index() - lane.index() % width))
    }
}

impl Family {
    fn new(program: &Program, mut roots: Vec<SlotId>) -> Self {
        roots.sort_by_cached_key(|&root| program.lanes(root).iter().map(|lane| lane.index()).min());
        let mut rows = indexmap::IndexSet::<Row, rustc_hash::FxBuildHasher>::default();
        let mut finder = RowFinder::new(program);
        let mut pick = |lane: Lane| {
            let row = finder.row(lane)?;
            Some((rows.insert_full(row).0 as u32, lane.index() - row.1))
        };
        let picks: Vec<Vec<_>> =
            roots.iter().map(|&root| program.lanes(root).into_iter().map(&mut pick).collect()).collect();
        let width = |&(class, _): &Row| program.graph.facts(class).ty.sample_shape().last().copied();
        let width = (rows.iter().filter_map(width).max().unwrap_or(1) as usize).min(2 * picks[0].len());
        Family { roots, rows: rows.into_iter().collect(), picks, width }
    }

    fn levels(&self) -> u32 {
        self.rows.len().next_power_of_two().ilog2()
    }

    /// A vector of this level serves the roots that agree modulo this. They part as late as they can, but a
    /// vector does not grow longer than the rows and the roots are.
    fn modulus(&self, level: u32) -> usize {
        let (roots, splits) = (self.roots.len(), self.roots.len().next_power_of_two().ilog2());
        let mut modulus = 1 << (level + splits).saturating_sub(self.levels()).min(level);
        let lanes_of_root = (self.picks[0].len() << level).div_ceil(self.rows.len());
        while modulus < roots && roots.div_ceil(modulus) * lanes_of_root > self.width.max(self.picks[0].len())
        {
            modulus *= 2;
        }
        modulus
    }
}

struct Router<'r, 'a> {
    extraction: &'r mut Extraction<'a>,
    family: &'r Family,
    number: usize,
    wires: &'r mut FxHashMap<(usize, u32, usize, usize), Wire>,
    root: SlotId,
}

impl Router<'_, '_> {
    /// The shuffle at `level` that picks `lanes` from the two halves of `group`, as they serve `member`.
    fn shuffle(
        &mut self,
        level: u32,
        group: usize,
        member: usize,
        lanes: &[Option<(u32, u32)>],
    ) -> Option<SlotId> {
        let keys = [self.wire(level - 1, 2 * group, member)?, self.wire(level - 1, 2 * group + 1, member)?];
        let [left, right] = keys.map(|key| &self.wires[&key]);
        let program = &self.extraction.program;
        let split = program.lane_count(left.slot) as i64;
        let index = |&lane: &Option<(u32, u32)>| {
            let Some((row, at)) = lane else { return Position::POISON };
            let (wire, start) = if row >> (level - 1) & 1 == 0 { (left, 0) } else { (right, split) };
            start + i64::from(wire.holds.as_ref().map_or(at, |holds| holds[&(row, at)]))
        };
        let ty = Type::fixed(&[lanes.len() as u64], program.ty(self.root).element());
        let (op, args) = (Op::Shuffle(lanes.iter().map(index).collect()), [left.slot, right.slot]);
        self.extraction.introduce(&op, &args, ty, self.extraction.program[self.root].place)
    }

    /// Makes the vector that holds what the roots like `member` want of a group of `1 << level` rows.
    fn wire(
        &mut self,
        mut level: u32,
        mut group: usize,
        member: usize,
    ) -> Option<(usize, u32, usize, usize)> {
        // A last group whose second half is empty is its first half.
        while level > 0 && (2 * group + 1) << (level - 1) >= self.family.rows.len() {
            (level, group) = (level - 1, 2 * group);
        }
        let modulus = self.family.modulus(level);
        let key = (self.number, level, group, member % modulus);
        let site = self.extraction.program[self.root].place.site;
        if self.wires.get(&key).is_some_and(|wire| self.extraction.program.is_usable(wire.slot, site)) {
            return Some(key);
        }
        let wire = if level == 0 {
            Wire { slot: self.row(self.family.rows[group])?, holds: None }
        } else {
            let mut lanes = self.lanes(level, group, member % modulus, modulus);
            let holds = lanes.iter().flatten().copied().zip(0..).collect();
            // Only a shuffle of two vectors of one type lowers to one LLVM shuffle.
            lanes.resize(lanes.len().max(self.family.width), None);
            Wire { slot: self.shuffle(level, group, member, &lanes)?, holds: Some(holds) }
        };
        self.wires.insert(key, wire);
        Some(key)
    }

    /// The lanes of a wire. Roots that share a block of the sources stay in one block.
    fn lanes(&self, level: u32, group: usize, residue: usize, modulus: usize) -> Vec<Option<(u32, u32)>> {
        let width = self.extraction.program.ty(self.root).constant_width().unwrap_or(BLOCK_BITS);
        let block = (BLOCK_BITS / width.max(1)).max(1);
        let served = self.family.picks.iter().skip(residue).step_by(modulus);
        let mut lanes: Vec<_> =
            served.flatten().flatten().copied().filter(|&(row, _)| row as usize >> level == group).collect();
        lanes.sort_unstable_by_key(|&(row, at)| (at / block, row, at));
        lanes.dedup();
        lanes.into_iter().map(Some).collect()
    }

    fn row(&mut self, (class, start): Row) -> Option<SlotId> {
        let place = self.extraction.program[self.root].place;
        let source = self.extraction.program.available(class, place.site)?;
        let ty = self.extraction.program.ty(source);
        if ty.rank() == 1 {
            return Some(source);
        }
        let extract = Op::Extract(static_position(start, ty, ty.rank() - 1)?);
        self.extraction.introduce(&extract, &[source], ty.row(ty.rank() - 1), place)
    }
}
