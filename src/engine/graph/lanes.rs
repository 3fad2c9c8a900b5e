//! What each lane of a value holds, found by composing the ops' lane maps.

use egg::Id;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::patches::{Patches, Tree};
use crate::ir::Bits;
use crate::ops::{LaneMap, View};

/// Values with at most this many lanes get a table. Larger ones are looked up lane by lane, on demand.
pub const TABLE_LANES: u32 = 64;
/// Values with at most this many lanes are cheap enough to list on demand.
pub const LISTED_LANES: u32 = 4 * TABLE_LANES;
/// Such a value gets a table after all where a lookup would pass through more values than this.
const SHALLOW: u8 = 2;
/// A lookup passes through at most this many large values. Beyond it, a value counts as a source.
const MAX_DEPTH: u8 = 32;
/// An insert of more separate runs than this is looked up through its lane map, not through patches.
const MAX_RUNS: u32 = 256;

/// The contents of one lane: poison, a constant, or a lane of a source, which is a value that no move made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane(u64);

impl Lane {
    pub const POISON: Lane = Lane(u64::MAX);
    const CONSTANTS: u64 = u32::MAX as u64 - 1;

    pub fn of(source: Id, index: u32) -> Self {
        Lane((usize::from(source) as u64) << 32 | u64::from(index))
    }

    /// The constant with this number in its [`LaneStore`].
    pub fn constant(number: u32) -> Self {
        Lane(Self::CONSTANTS << 32 | u64::from(number))
    }

    pub fn is_constant(self) -> bool {
        self.0 >> 32 == Self::CONSTANTS
    }

    pub fn source(self) -> Option<Id> {
        (self.0 >> 32 < Self::CONSTANTS).then(|| Id::from((self.0 >> 32) as usize))
    }

    /// One bit of a word, the same for equal lanes. Nearby lanes of one source get different ones.
    pub fn bit(self) -> u64 {
        1u64.rotate_left(((self.0 >> 32) as u32).wrapping_mul(23).wrapping_add(self.index()))
    }

    /// Its place in its source, or the number of its constant.
    pub fn index(self) -> u32 {
        self.0 as u32
    }
}

/// The lanes of a value: a handle into a [`LaneStore`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// Those of this source, in order.
    Of(Id),
    Splat(Lane),
    Table {
        start: u32,
        count: u32,
    },
    /// Other values' lanes, side by side: what a chain of inserts leaves.
    Patched {
        tree: Tree,
        depth: u8,
    },
    /// A lane map over other values' lanes.
    Mapped {
        number: u32,
        depth: u8,
    },
}

impl Lanes {
    fn depth(self) -> u8 {
        match self {
            Lanes::Patched { depth, .. } | Lanes::Mapped { depth, .. } => depth,
            _ => 0,
        }
    }
}

/// Owns what [`Lanes`] refer to.
#[derive(Debug, Default)]
pub struct LaneStore {
    tables: Vec<Lane>,
    patches: Patches,
    mapped: Vec<(LaneMap<'static>, SmallVec<[Lanes; 2]>)>,
    constants: IndexSet<Bits, FxBuildHasher>,
    scratch: Vec<Lane>,
}

impl LaneStore {
    pub fn with_room(lanes: usize) -> Self {
        LaneStore { tables: Vec::with_capacity(lanes), ..LaneStore::default() }
    }

    pub fn constant(&mut self, bits: Bits) -> Lane {
        Lane::constant(self.constants.insert_full(bits).0 as u32)
    }

    pub fn bits(&self, lane: Lane) -> Option<&Bits> {
        lane.is_constant().then(|| &self.constants[lane.index() as usize])
    }

    #[inline]
    pub fn get(&self, lanes: Lanes, at: u32) -> Lane {
        match lanes {
            Lanes::Of(source) => Lane::of(source, at),
            Lanes::Splat(lane) => lane,
            Lanes::Table { start, .. } => self.tables[(start + at) as usize],
            _ => self.look_up(lanes, at),
        }
    }

    fn look_up(&self, lanes: Lanes, at: u32) -> Lane {
        let next = match lanes {
            Lanes::Patched { tree, .. } => Some(self.patches.get(tree, at)),
            Lanes::Mapped { number, .. } => {
                let (map, operands) = &self.mapped[number as usize];
                map.source(at).map(|(operand, at)| (operands[operand], at))
            }
            _ => Some((lanes, at)),
        };
        next.map_or(Lane::POISON, |(lanes, at)| self.get(lanes, at))
    }

    pub fn table(&self, lanes: Lanes) -> Option<&[Lane]> {
        let Lanes::Table { start, count } = lanes else { return None };
        Some(&self.tables[start as usize..][..count as usize])
    }

    /// Constant lanes with these bits.
    pub fn constants(&mut self, bits: impl IntoIterator<Item = Bits>) -> Lanes {
        let table: Vec<Lane> = bits.into_iter().map(|bits| self.constant(bits)).collect();
        self.store(&table)
    }

    /// The `count` lanes that `map` takes from `operands`; `None` if they lie too deep to look up.
    pub fn compose(&mut self, map: LaneMap, operands: &[Lanes], count: u32) -> Option<Lanes> {
        // A table is also affordable where the op's own text is as long.
        let spelled_out = match &map {
            LaneMap::Poison => return Some(Lanes::Splat(Lane::POISON)),
            LaneMap::Rows { mask, .. } => mask.len(),
            _ => operands.len(),
        };
        let has_holes = || matches!(&map, LaneMap::Rows { mask, .. } if mask.contains(&-1));
        if matches!(operands[0], Lanes::Splat(_))
            && operands.iter().all(|&o| o == operands[0])
            && !has_holes()
        {
            return Some(operands[0]);
        }
        if count <= TABLE_LANES.max(spelled_out as u32) {
            return Some(self.tabulate(&map, operands, count));
        }
        if let LaneMap::Overwrite(window) = &map
            && let Some(patched) = self.patch(window, operands[0], operands[1], count)
        {
            return Some(patched);
        }
        let depth = operands.iter().map(|lanes| lanes.depth()).max()? + 1;
        if depth > SHALLOW && count <= LISTED_LANES {
            return Some(self.tabulate(&map, operands, count));
        }
        (depth <= MAX_DEPTH).then(|| {
            self.mapped.push((map.into_owned(), operands.into()));
            Lanes::Mapped { number: self.mapped.len() as u32 - 1, depth }
        })
    }

    fn tabulate(&mut self, map: &LaneMap, operands: &[Lanes], count: u32) -> Lanes {
        let mut table = std::mem::take(&mut self.scratch);
        table.clear();
        // Walking a view spares the divisions of asking for each lane.
        match map {
            LaneMap::Gather(view) => view.for_each(|at| table.push(self.get(operands[0], at))),
            LaneMap::Overwrite(window) => {
                table.extend((0..count).map(|at| self.get(operands[1], at)));
                let mut place = 0;
                window.for_each(|at| {
                    table[at as usize] = self.get(operands[0], place);
                    place += 1;
                });
            }
            _ => table.extend((0..count).map(|lane| {
                map.source(lane).map_or(Lane::POISON, |(operand, at)| self.get(operands[operand], at))
            })),
        }
        let lanes = self.store(&table);
        self.scratch = table;
        lanes
    }

    fn store(&mut self, table: &[Lane]) -> Lanes {
        if table.iter().all(|&lane| lane == table[0]) {
            return Lanes::Splat(table[0]);
        }
        let start = self.tables.len() as u32;
        self.tables.extend_from_slice(table);
        Lanes::Table { start, count: table.len() as u32 }
    }

    fn patch(&mut self, window: &View, part: Lanes, dest: Lanes, count: u32) -> Option<Lanes> {
        let (starts, length) = window.runs();
        let runs: u32 = starts.axes.iter().map(|axis| axis.size).product();
        let (mut tree, depth) = match dest {
            Lanes::Patched { tree, depth } => (tree, depth),
            _ => (self.patches.whole(dest, count), dest.depth() + 1),
        };
        let depth = depth.max(part.depth() + 1);
        if runs > MAX_RUNS || depth > MAX_DEPTH {
            return None;
        }
        let mut place = 0;
        starts.for_each(|start| {
            tree = self.patches.overwrite(tree, start..start + length, part, place);
            place += length;
        });
        Some(Lanes::Patched { tree, depth })
    }
}
