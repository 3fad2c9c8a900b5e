//! Owns and interns what [`Lanes`] refer to.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::lane::{Lane, Lanes, signature};
use super::patches::{Patches, Tree};
use crate::ir::{Bits, Type};
use crate::ops::{LaneMap, View};

pub type LaneList = SmallVec<[Lane; 16]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// Its own lanes, in order.
    Source,
    Splat(Lane),
    Table {
        start: u32,
        /// The [`signature`] of its lanes.
        signature: u64,
    },
    /// The lanes of `base` that a view lists.
    View {
        base: Lanes,
        view: u32,
    },
    /// Other values' lanes, side by side: what a chain of inserts leaves.
    Patched(Tree),
    /// A lane map over other values' lanes.
    Mapped(u32),
}

#[derive(Debug)]
struct Entry {
    ty: Type,
    form: Form,
    hash: u32,
    /// How many entries a lookup passes through.
    depth: u8,
}

#[derive(Debug, Default)]
pub struct LaneStore {
    entries: Vec<Entry>,
    interned: HashTable<Lanes>,
    tables: Vec<Lane>,
    constants: IndexSet<Bits, FxBuildHasher>,
    pub(super) views: IndexSet<View, FxBuildHasher>,
    pub(super) patches: Patches,
    pub(super) mapped: Vec<(LaneMap<'static>, SmallVec<[Lanes; 2]>)>,
    pub(super) scratch: Vec<Lane>,
}

impl LaneStore {
    /// Forgets all lanes, and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.interned.clear();
        self.tables.clear();
        self.constants.clear();
        self.views.clear();
        self.mapped.clear();
        self.patches = Patches::default();
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The lanes of a new source.
    pub fn source(&mut self, ty: Type) -> Lanes {
        self.push(ty, Form::Source, 0)
    }

    pub fn constant(&mut self, bits: Bits) -> Lane {
        Lane::constant(self.constants.insert_full(bits).0 as u32)
    }

    pub fn splat(&mut self, ty: Type, lane: Lane) -> Lanes {
        let is_itself = |&source: &Lanes| ty.sample_lanes() == Some(1) && self.ty(source) == ty;
        lane.source().filter(is_itself).unwrap_or_else(|| self.intern(ty, Form::Splat(lane), 0))
    }

    /// The value of type `ty` with these lanes.
    pub fn listed(&mut self, ty: Type, lanes: &[Lane]) -> Lanes {
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.splat(ty, lanes[0]);
        }
        if let Some(source) = lanes[0].source()
            && lanes.iter().zip(0..).all(|(&lane, at)| lane == Lane::of(source, at))
            && self.ty(source) == ty
        {
            return source;
        }
        let hash = FxBuildHasher.hash_one((ty, lanes)) as u32;
        let is_same = |&known: &Lanes| self.ty(known) == ty && self.table(known) == Some(lanes);
        if let Some(&known) = self.interned.find(widen(hash), is_same) {
            return known;
        }
        let start = self.tables.len() as u32;
        self.tables.extend_from_slice(lanes);
        self.push_interned(ty, Form::Table { start, signature: signature(lanes) }, 0, hash)
    }

    /// The value of type `ty` whose lanes are `picks` of one or two operands.
    pub(super) fn picked(&mut self, ty: Type, picks: &[(u32, u32)], operands: &[Lanes]) -> Lanes {
        if let [(operand, at)] = *picks {
            return self.splat(ty, self.get(operands[operand as usize], at));
        }
        let sides = [operands[0], operands[operands.len() - 1]].map(|lanes| (lanes, self.form(lanes)));
        let mut list = std::mem::take(&mut self.scratch);
        list.clear();
        list.extend(picks.iter().map(|&(operand, at)| {
            let (lanes, form) = &sides[operand as usize & 1];
            self.get_from(*lanes, form, at)
        }));
        let lanes = self.listed(ty, &list);
        self.scratch = list;
        lanes
    }

    pub(super) fn intern(&mut self, ty: Type, form: Form, depth: u8) -> Lanes {
        let hash = FxBuildHasher.hash_one((ty, form)) as u32;
        let known =
            self.interned.find(widen(hash), |&known| self.ty(known) == ty && self.form(known) == form);
        known.copied().unwrap_or_else(|| self.push_interned(ty, form, depth, hash))
    }

    fn push_interned(&mut self, ty: Type, form: Form, depth: u8, hash: u32) -> Lanes {
        let lanes = self.push(ty, form, depth);
        self.entries[lanes.index()].hash = hash;
        self.interned.insert_unique(widen(hash), lanes, |known| widen(self.entries[known.index()].hash));
        lanes
    }

    pub(super) fn push(&mut self, ty: Type, form: Form, depth: u8) -> Lanes {
        self.entries.push(Entry { ty, form, hash: 0, depth });
        Lanes::new(self.entries.len() - 1)
    }

    #[inline]
    pub fn ty(&self, lanes: Lanes) -> Type {
        self.entries[lanes.index()].ty
    }

    #[inline]
    pub(super) fn form(&self, lanes: Lanes) -> Form {
        self.entries[lanes.index()].form
    }

    /// How many other values it takes to look up one of these lanes.
    pub fn depth(&self, lanes: Lanes) -> u8 {
        self.entries[lanes.index()].depth
    }

    pub fn is_source(&self, lanes: Lanes) -> bool {
        matches!(self.form(lanes), Form::Source)
    }

    /// Whether equal lanes are sure to have this very handle.
    pub fn is_interned(&self, lanes: Lanes) -> bool {
        matches!(self.form(lanes), Form::Splat(_) | Form::Table { .. })
    }

    /// The [`signature`] of a table or a splat.
    pub fn signature(&self, lanes: Lanes) -> Option<u64> {
        match self.form(lanes) {
            Form::Table { signature, .. } => Some(signature),
            Form::Splat(lane) => Some(signature(&[lane])),
            _ => None,
        }
    }

    pub fn bits(&self, lane: Lane) -> Option<&Bits> {
        lane.is_constant().then(|| &self.constants[lane.index() as usize])
    }

    /// What every lane holds, if they all hold the same.
    #[inline]
    pub fn splat_lane(&self, lanes: Lanes) -> Option<Lane> {
        match self.form(lanes) {
            Form::Splat(lane) => Some(lane),
            Form::Source if self.ty(lanes).sample_lanes() == Some(1) => Some(Lane::of(lanes, 0)),
            _ => None,
        }
    }

    #[inline]
    pub fn table(&self, lanes: Lanes) -> Option<&[Lane]> {
        let Entry { ty, form: Form::Table { start, .. }, .. } = self.entries[lanes.index()] else {
            return None;
        };
        Some(&self.tables[start as usize..][..ty.sample_lanes()? as usize])
    }

    #[inline]
    pub fn get(&self, lanes: Lanes, at: u32) -> Lane {
        self.get_from(lanes, &self.entries[lanes.index()].form, at)
    }

    #[inline(always)]
    fn get_from(&self, lanes: Lanes, form: &Form, at: u32) -> Lane {
        match *form {
            Form::Source => Lane::of(lanes, at),
            Form::Splat(lane) => lane,
            Form::Table { start, .. } => self.tables[(start + at) as usize],
            _ => self.look_up(form, at),
        }
    }

    #[inline(never)]
    fn look_up(&self, form: &Form, at: u32) -> Lane {
        let next = match *form {
            Form::View { base, view } => Some((base, self.views[view as usize].lane(at))),
            Form::Patched(tree) => Some(self.patches.get(tree, at)),
            Form::Mapped(number) => {
                let (map, operands) = &self.mapped[number as usize];
                map.source(at).map(|(operand, at)| (operands[operand], at))
            }
            _ => None,
        };
        next.map_or(Lane::POISON, |(lanes, at)| self.get(lanes, at))
    }

    /// Appends all lanes of a value that has a number of them.
    pub fn append(&self, lanes: Lanes, list: &mut impl Extend<Lane>) {
        let count = self.ty(lanes).sample_lanes().unwrap_or(0);
        match self.form(lanes) {
            Form::Source => list.extend((0..count).map(|at| Lane::of(lanes, at))),
            Form::Splat(lane) => list.extend(std::iter::repeat_n(lane, count as usize)),
            Form::Table { start, .. } => {
                list.extend(self.tables[start as usize..][..count as usize].iter().copied())
            }
            Form::View { base, view } => {
                self.views[view as usize].for_each(|at| list.extend([self.get(base, at)]))
            }
            _ => list.extend((0..count).map(|at| self.get(lanes, at))),
        }
    }

    pub fn list(&self, lanes: Lanes) -> LaneList {
        self.table(lanes).map_or_else(
            || {
                let mut list = LaneList::new();
                self.append(lanes, &mut list);
                list
            },
            LaneList::from_slice,
        )
    }
}

/// The hash table takes its buckets from the low bits and its tags from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
