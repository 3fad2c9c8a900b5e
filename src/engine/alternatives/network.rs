//! Shuffle networks, for rows that all draw on the same rows: a transpose or a deinterleave between them.
//!
//! Each level merges pairs of groups of sources, and halves the set of roots that a vector serves. So n
//! rows of n lanes take n log n shuffles, where a tree for each row takes n².

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::roots::LANES_PER_OP;
use crate::engine::extract::Extractor;
use crate::engine::lanes::{Lane, LaneStore, Lanes};
use crate::engine::program::InstanceId;
use crate::engine::targets::BLOCK_BITS;
use crate::ir::{Op, Position, Type};
use crate::ops::static_position;

/// With fewer rows than this, a network has nothing to share.
const MIN_ROWS: usize = 3;
/// The rows of an n-D root are routed if it has at least this many lanes, and not too many rows.
const MIN_MATRIX_LANES: usize = 16;
const MAX_MATRIX_ROWS: usize = 64;

/// An innermost row of a source: its lanes, and the one at which the row starts.
type Row = (Lanes, u32);

/// An innermost row of a root: the root, and the lane at which the row starts.
type Member = (InstanceId, u32);

struct Family {
    members: Vec<Member>,
    /// The rows, in order of their first lanes in the first member.
    rows: Vec<Row>,
    /// For each member and lane: the number of its row, and the lane of that row.
    picks: Vec<Vec<Option<(u32, u32)>>>,
    /// How many lanes the longest row has, unless that is far more than a member.
    width: usize,
    /// How many lanes a block has.
    block: u32,
    /// How many members of a transpose are made together: a square, or as many squares as fill a register.
    tile: usize,
    order: Order,
}

/// Which rows a network merges first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Neighbours, so that lanes stay in their blocks of the sources for as long as they can.
    NearFirst,
    /// Neighbours too, but the members part only at the last level. That is for short rows that do not divide a
    /// block, such as pixels of three bytes: back ends know how to take a field from an array of them.
    Whole,
    /// Those furthest apart, for a transpose. The first levels then only rename registers, whatever their width,
    /// and leave tiles that are finished one after the other, so that few registers are live.
    FarFirst,
}

/// A vector of a network, and the `(row, lane of the row)` that each of its lanes holds.
#[derive(Clone)]
struct Wire {
    instance: InstanceId,
    /// In order, each with its lane. `None` for a row as it is.
    holds: Option<Vec<((u32, u32), u32)>>,
}

#[derive(Default)]
pub struct Networks {
    families: Vec<Family>,
    /// By member: its family and its place in it.
    members: FxHashMap<Member, (usize, usize)>,
    /// By family, level, group of rows and class of members. The first of each stands for it.
    wires: FxHashMap<(usize, u32, usize, usize), Wire>,
}

impl Networks {
    /// Groups the rows of `roots` that draw on the same three or more rows and stand in one block.
    pub fn find(extractor: &Extractor, roots: &[InstanceId]) -> Self {
        let (mut networks, mut groups) =
            (Networks::default(), IndexMap::<_, Vec<Member>, FxBuildHasher>::default());
        let (program, mut finder) = (&extractor.program, RowFinder::new(extractor.store()));
        for &root in roots {
            let (ty, count) = (extractor.ty(root), extractor.lane_count(root));
            let width = ty.sample_shape().last().map_or(1, |&width| width as usize);
            // A matrix must cost more than its rows would to put together. Those of a concatenation are roots themselves.
            let is_dear = || {
                count >= MIN_MATRIX_LANES
                    && !extractor.prices.concatenates
                    && (program.args(root).any(|arg| program[arg].is_mapped)
                        || program[root].price > extractor.prices.shuffle * MIN_ROWS as u64)
            };
            if ty.is_scalable()
                || !(MIN_ROWS..=LANES_PER_OP).contains(&width)
                || count > MAX_MATRIX_ROWS * width
                || ty.rank() > 1 && !is_dear()
                || extractor.store().splat_lane(program.lanes(root)).is_some()
            {
                continue;
            }
            for start in (0..count as u32).step_by(width) {
                let Some(rows) =
                    finder.rows(lanes(extractor, (root, start))).filter(|rows| rows.len() >= MIN_ROWS)
                else {
                    break;
                };
                groups.entry((program[root].place.block, width, rows)).or_default().push((root, start));
            }
        }
        for members in groups.into_values().filter(|members| members.len() > 1) {
            let (family, number) = (Family::new(extractor, members), networks.families.len());
            networks
                .members
                .extend(family.members.iter().enumerate().map(|(at, &member)| (member, (number, at))));
            networks.families.push(family);
        }
        networks
    }

    /// The roots of each family.
    pub fn families(&self) -> impl Iterator<Item = impl Iterator<Item = InstanceId>> {
        self.families.iter().map(|family| family.members.iter().map(|&(root, _)| root))
    }

    pub fn has(&self, root: InstanceId) -> bool {
        self.members.contains_key(&(root, 0))
    }

    /// How many shuffles the networks of `roots` have at least.
    pub fn least_shuffles(&self, roots: &[InstanceId]) -> u64 {
        let mut families: SmallVec<[usize; 8]> =
            roots.iter().filter_map(|&root| Some(self.members.get(&(root, 0))?.0)).collect();
        families.sort_unstable();
        families.dedup();
        let shuffles = |family: &Family| {
            family.members.len() + (1..family.levels()).map(|level| family.least_wires(level)).sum::<usize>()
        };
        families.into_iter().map(|number| shuffles(&self.families[number]) as u64).sum()
    }

    /// Forgets the instances of an earlier transaction.
    pub fn forget(&mut self) {
        self.wires.clear();
    }

    /// Makes each row of `root` as the last shuffle of its family's network, and as much of the rest as that needs.
    pub fn route(&mut self, extractor: &mut Extractor, root: InstanceId) -> Option<InstanceId> {
        let ty = Some(extractor.ty(root)).filter(|_| self.has(root))?;
        let mut row = |extractor: &mut Extractor, start: u32| {
            let (number, at) = *self.members.get(&(root, start))?;
            let family = &self.families[number];
            let mut router = Router { extractor, family, number, wires: &mut self.wires, root };
            router.shuffle(family.levels(), 0, at, &family.picks[at])
        };
        if ty.rank() == 1 {
            return row(extractor, 0);
        }
        let mut matrix = extractor.introduce(&Op::Poison, &[], ty, root)?;
        for start in (0..ty.sample_lanes()?).step_by(*ty.sample_shape().last()? as usize) {
            let (insert, row) =
                (Op::Insert(static_position(start, ty, ty.rank() - 1)?), row(extractor, start)?);
            matrix = extractor.introduce(&insert, &[row, matrix], ty, root)?;
        }
        Some(matrix)
    }
}

fn lanes<'e>(extractor: &'e Extractor, (root, start): Member) -> impl Iterator<Item = Lane> + 'e {
    let (store, lanes) = (extractor.store(), extractor.program.lanes(root));
    let width = extractor.ty(root).sample_shape().last().copied().unwrap_or(1);
    (start..start + width).map(move |at| store.get(lanes, at))
}

/// Finds the rows of lanes, which mostly come in runs of one source.
struct RowFinder<'s> {
    store: &'s LaneStore,
    /// The last source, and the length of its rows.
    last: Option<(Lanes, u32)>,
}

impl<'s> RowFinder<'s> {
    fn new(store: &'s LaneStore) -> Self {
        RowFinder { store, last: None }
    }

    /// The rows that `lanes` draw on, in order, if they draw on nothing else.
    fn rows(&mut self, lanes: impl Iterator<Item = Lane>) -> Option<SmallVec<[Row; 8]>> {
        let mut rows = SmallVec::<[Row; 8]>::new();
        for lane in lanes.filter(|&lane| lane != Lane::POISON) {
            let row = self.row(lane)?;
            rows.extend((rows.last() != Some(&row)).then_some(row));
        }
        rows.sort_unstable();
        rows.dedup();
        Some(rows)
    }

    /// `None` for a lane that is not in a row of a fixed vector.
    fn row(&mut self, lane: Lane) -> Option<Row> {
        let source = lane.source()?;
        if self.last.is_none_or(|(last, _)| last != source) {
            let ty = self.store.ty(source);
            self.last = Some((source, *ty.sample_shape().last().filter(|_| !ty.is_scalable())?));
        }
        self.last.map(|(_, width)| (source, lane.index() - lane.index() % width))
    }
}

impl Family {
    fn new(extractor: &Extractor, mut members: Vec<Member>) -> Self {
        members.sort_by_cached_key(|&member| lanes(extractor, member).map(|lane| lane.index()).min());
        let mut rows = IndexSet::<Row, FxBuildHasher>::default();
        let mut finder = RowFinder::new(extractor.store());
        let mut pick = |lane: Lane| {
            let row = finder.row(lane)?;
            Some((rows.insert_full(row).0 as u32, lane.index() - row.1))
        };
        let picks: Vec<Vec<_>> =
            members.iter().map(|&member| lanes(extractor, member).map(&mut pick).collect()).collect();
        let width = |&(source, _): &Row| extractor.store().ty(source).sample_shape().last().copied();
        let longest = rows.iter().filter_map(width).max().unwrap_or(1) as usize;
        let bits = extractor.ty(members[0].0).constant_width().unwrap_or(BLOCK_BITS).max(1);
        let block = (BLOCK_BITS / bits).max(1);
        let tile =
            rows.len().max((extractor.prices.register_bits / u64::from(bits)) as usize).next_power_of_two();
        let is_transpose = rows.len() > MIN_ROWS && rows.len() == picks[0].len() && members.len() <= longest;
        // A back end may join the loads of such neighbours.
        let are_records = 2 * longest <= block as usize && rows.len() > longest;
        let order = match (is_transpose, are_records) {
            (true, false) => Order::FarFirst,
            (true, true) if !longest.is_power_of_two() => Order::Whole,
            _ => Order::NearFirst,
        };
        let width = longest.min(2 * picks[0].len());
        Family { members, rows: rows.into_iter().collect(), picks, width, block, tile, order }
    }

    fn levels(&self) -> u32 {
        self.rows.len().next_power_of_two().ilog2()
    }

    /// The bit in which the numbers of the rows differ that this level merges.
    fn merged_bit(&self, level: u32) -> usize {
        match self.order {
            Order::NearFirst | Order::Whole => 1 << (level - 1),
            Order::FarFirst => 1 << (self.levels() - level),
        }
    }

    /// The bits in which the numbers of the rows of one group differ.
    fn group_bits(&self, level: u32) -> usize {
        (1..=level).map(|level| self.merged_bit(level)).sum()
    }

    /// A vector of this level serves the members whose numbers agree in these bits.
    fn class_bits(&self, level: u32) -> usize {
        match self.order {
            Order::NearFirst => self.modulus(level) - 1,
            Order::Whole => 0,
            Order::FarFirst => self.group_bits(level) | !(self.tile - 1),
        }
    }

    fn least_wires(&self, level: u32) -> usize {
        let (rows, members, bit) = (self.rows.len(), self.members.len(), self.merged_bit(level));
        match self.order {
            Order::NearFirst | Order::Whole => (rows >> level) * (self.class_bits(level) + 1).min(members),
            Order::FarFirst => {
                let classes = members.min(1 << self.levels()).div_ceil(bit) * (members / self.tile).max(1);
                bit.min(rows - bit) * classes
            }
        }
    }

    /// Into how many classes the members have parted where neighbours are merged first. They part as late as they
    /// can, but a vector does not grow longer than the rows and the members are.
    fn modulus(&self, level: u32) -> usize {
        let (members, splits) = (self.members.len(), self.members.len().next_power_of_two().ilog2());
        let mut modulus = 1 << (level + splits).saturating_sub(self.levels()).min(level);
        let lanes_of_member = (self.picks[0].len() << level).div_ceil(self.rows.len());
        while modulus < members
            && members.div_ceil(modulus) * lanes_of_member > self.width.max(self.picks[0].len())
        {
            modulus *= 2;
        }
        modulus
    }

    /// The lanes of a wire, in an order that makes most shuffles stay within blocks.
    fn lanes(&self, level: u32, group: usize, class: usize) -> Vec<Option<(u32, u32)>> {
        let (group_bits, class_bits) = (self.group_bits(level), self.class_bits(level));
        // Counts up in the other bits.
        let next = |&member: &usize| Some((member | class_bits).checked_add(1)? & !class_bits | class);
        let served = std::iter::successors(Some(class), next).map_while(|member| self.picks.get(member));
        let mut lanes: Vec<_> = (served.flatten().flatten().copied())
            .filter(|&(row, _)| row as usize & !group_bits == group)
            .collect();
        let (block, levels) = (self.block, self.levels());
        match self.order {
            Order::NearFirst | Order::Whole => lanes.sort_unstable_by_key(|&(row, at)| (at / block, row, at)),
            // Square tiles lie side by side. The rows that end in one block are interleaved.
            Order::FarFirst => lanes.sort_unstable_by_key(|&(row, at)| (at >> levels, row / block, at, row)),
        }
        lanes.dedup();
        lanes.into_iter().map(Some).collect()
    }
}

struct Router<'r, 'a> {
    extractor: &'r mut Extractor<'a>,
    family: &'r Family,
    number: usize,
    wires: &'r mut FxHashMap<(usize, u32, usize, usize), Wire>,
    root: InstanceId,
}

impl Router<'_, '_> {
    /// The shuffle at `level` that picks `lanes` from the two halves of `group`, as they serve `member`.
    fn shuffle(
        &mut self,
        level: u32,
        group: usize,
        member: usize,
        lanes: &[Option<(u32, u32)>],
    ) -> Option<InstanceId> {
        let bit = self.family.merged_bit(level);
        let keys = [self.wire(level - 1, group, member)?, self.wire(level - 1, group | bit, member)?];
        let [left, right] = keys.map(|key| &self.wires[&key]);
        let extractor = &*self.extractor;
        let split = extractor.lane_count(left.instance) as i64;
        let index = |&lane: &Option<(u32, u32)>| {
            let Some((row, at)) = lane else { return Position::POISON };
            let (wire, start) = if row as usize & bit == 0 { (left, 0) } else { (right, split) };
            start
                + i64::from(
                    wire.holds
                        .as_ref()
                        .map_or(at, |holds| holds[holds.partition_point(|held| held.0 < (row, at))].1),
                )
        };
        let ty = Type::fixed(&[lanes.len() as u64], extractor.ty(self.root).element());
        let (op, args) = (Op::Shuffle(lanes.iter().map(index).collect()), [left.instance, right.instance]);
        self.extractor.introduce(&op, &args, ty, self.root)
    }

    /// Makes the vector that holds what the members like `member` need of a group of `1 << level` rows.
    fn wire(&mut self, mut level: u32, group: usize, member: usize) -> Option<(usize, u32, usize, usize)> {
        // A group whose second half is empty is its first half.
        while level > 0 && group | self.family.merged_bit(level) >= self.family.rows.len() {
            level -= 1;
        }
        let class = member & self.family.class_bits(level);
        let key = (self.number, level, group, class);
        let place = self.extractor.program[self.root].place;
        if self.wires.get(&key).is_some_and(|wire| self.extractor.program.is_usable(wire.instance, place)) {
            return Some(key);
        }
        let wire = if level == 0 {
            Wire { instance: self.row(self.family.rows[group])?, holds: None }
        } else {
            let mut lanes = self.family.lanes(level, group, class);
            let mut holds: Vec<_> = lanes.iter().flatten().copied().zip(0..).collect();
            holds.sort_unstable();
            // Only a shuffle of two vectors of one type lowers to one LLVM shuffle.
            lanes.resize(lanes.len().max(self.family.width), None);
            Wire { instance: self.shuffle(level, group, member, &lanes)?, holds: Some(holds) }
        };
        self.wires.insert(key, wire);
        Some(key)
    }

    fn row(&mut self, (source, start): Row) -> Option<InstanceId> {
        let place = self.extractor.program[self.root].place;
        let source = self
            .extractor
            .program
            .holder(source)
            .filter(|&it| self.extractor.program.is_usable(it, place))?;
        let ty = self.extractor.ty(source);
        if ty.rank() == 1 {
            return Some(source);
        }
        let extract = Op::Extract(static_position(start, ty, ty.rank() - 1)?);
        self.extractor.introduce(&extract, &[source], ty.row(ty.rank() - 1), self.root)
    }
}
