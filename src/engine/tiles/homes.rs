//! In which register each lane lies, unless a user has it computed elsewhere.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::web::{Computation, Source, Web};
use crate::engine::heads::Heads;
use crate::engine::lanes::{Lane, LaneList, LaneStore, Lanes};
use crate::engine::targets::Table;
use crate::ir::{Dim, Op, Order, Type, TypeKind};

/// The lanes of a source that share a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Chunk {
    pub source: Lanes,
    pub first: u32,
    pub len: u32,
}

/// Each `row` of lanes of a source is cut into chunks of this `width`.
#[derive(Clone, Copy, Default)]
struct Cut {
    row: u32,
    width: u32,
}

pub struct Homes<'a> {
    pub web: &'a Web<'a>,
    pub table: &'a Table,
    /// By the number of a source's lanes.
    cuts: Vec<Cut>,
    /// The place of each lane of a chunk that is not computed in its own order.
    places: FxHashMap<Chunk, SmallVec<[u16; 16]>>,
    /// Reductions that are done side by side: the number of its group for each, and the groups.
    group_of: FxHashMap<Lanes, usize>,
    groups: Vec<LaneList>,
}

impl<'a> Homes<'a> {
    pub fn new(web: &'a Web<'a>, table: &'a Table, heads: &Heads, order: &Order) -> Self {
        let mut homes = Homes {
            web,
            table,
            places: FxHashMap::default(),
            group_of: FxHashMap::default(),
            groups: Vec::new(),
            cuts: Vec::new(),
        };
        let cut = |source: &Option<(Source, Type)>| {
            source.map_or(Cut::default(), |(it, ty)| homes.cut(heads, it, ty))
        };
        homes.cuts = web.sources.iter().map(cut).collect();
        // By kind: the group that is being filled, and the time of its first member.
        let mut open = FxHashMap::<u32, (usize, u32)>::default();
        for it in web.computations.iter().filter(|it| matches!(heads[it.head].op, Op::Reduction { .. })) {
            let has_room = |&&(group, time): &&(usize, u32)| {
                it.ready <= time && homes.groups[group].len() < homes.width(heads, it)
            };
            let group = open.get(&it.kind).filter(has_room).map(|it| it.0).unwrap_or_else(|| {
                open.insert(it.kind, (homes.groups.len(), order.site(it.op).time));
                homes.groups.push(LaneList::new());
                homes.groups.len() - 1
            });
            homes.groups[group].push(Lane::of(it.lanes, 0));
        }
        for (number, group) in homes.groups.iter().enumerate() {
            if web.computation(group[0]).is_some_and(|it| homes.pays_to_join(heads, it, group.len())) {
                homes.group_of.extend(group.iter().filter_map(|lane| Some((lane.source()?, number))));
            }
        }
        homes
    }

    /// How many lanes one instruction computes.
    pub fn width(&self, heads: &Heads, computation: &Computation) -> usize {
        let head = &heads[computation.head];
        head.operands.iter().fold(self.table.lanes(head.ty), |width, &ty| width.min(self.table.lanes(ty)))
    }

    /// Whether so many like `computation` are better done by one op. Integers can be summed in any order, and so quickly.
    pub fn pays_to_join(&self, heads: &Heads, computation: &Computation, count: usize) -> bool {
        let head = &heads[computation.head];
        let is_quick = matches!(head.op, Op::Reduction { .. }) && matches!(head.ty.kind(), TypeKind::Int(..));
        count >= 2 && (!is_quick || 2 * count >= self.width(heads, computation))
    }

    /// The reductions that are done beside that of `lane`.
    pub fn group(&self, lane: Lane) -> Option<&LaneList> {
        Some(&self.groups[*self.group_of.get(&lane.source()?)?])
    }

    /// The chunk that holds `lane`.
    #[inline]
    pub fn chunk(&self, lane: Lane) -> Option<Chunk> {
        let (source, at) = (lane.source()?, lane.index());
        let Cut { row, width } = self.cuts[source.index()];
        let column = if at < row { at } else { at % row };
        let skipped = column & !(width - 1);
        Some(Chunk { source, first: at - column + skipped, len: width.min(row - skipped) })
    }

    /// Rows are cut into registers, but arithmetic joins those that are shorter than a block.
    fn cut(&self, heads: &Heads, source: Source, ty: Type) -> Cut {
        let row = ty.sample_shape().last().copied().unwrap_or(1);
        let Source::Computation(number) = source else {
            return Cut { row, width: self.table.lanes(ty) as u32 };
        };
        let width = self.width(heads, &self.web.computations[number as usize]) as u32;
        let is_short = row * (self.table.bits / self.table.block) < width;
        Cut { row: ty.sample_lanes().filter(|_| is_short).unwrap_or(row), width }
    }

    /// Where the lane `at` of its source lies in the register of `chunk`.
    #[inline]
    pub fn place(&self, chunk: Chunk, at: u32) -> u16 {
        let own = (at - chunk.first) as u16;
        if self.places.is_empty() {
            own
        } else {
            self.places.get(&chunk).map_or(own, |places| places[usize::from(own)])
        }
    }

    /// The type and the lanes of the register of `chunk`.
    pub fn lanes(&self, store: &LaneStore, chunk: Chunk) -> (Type, LaneList) {
        let mut lanes = LaneList::from_elem(Lane::POISON, chunk.len as usize);
        for at in chunk.first..chunk.first + chunk.len {
            lanes[usize::from(self.place(chunk, at))] = Lane::of(chunk.source, at);
        }
        let ty = store.ty(chunk.source);
        (if ty.is_vector() { row_of(ty, lanes.len()) } else { ty }, lanes)
    }

    /// Has each lane computed in the block where its first operand lies. Returns whether that changes anything.
    pub fn follow_inputs(&mut self, (heads, store): (&Heads, &LaneStore)) -> bool {
        let blocks = (self.table.bits / self.table.block) as usize;
        for it in self.web.computations.iter().filter(|it| blocks > 1 && heads[it.head].ty.is_vector()) {
            let is_varied =
                |&&lanes: &&Lanes| store.splat_lane(lanes).is_none() && !store.get(lanes, 0).is_constant();
            let Some(&guide) = it.operands.iter().find(is_varied) else { continue };
            if store.is_source(guide) && self.places.is_empty() {
                continue;
            }
            let (block, mut next) = ((self.table.lanes(store.ty(guide)) / blocks).max(1) as u16, 0);
            while let Some(chunk) = (next < heads[it.head].ty.sample_lanes().unwrap_or(0))
                .then(|| self.chunk(Lane::of(it.lanes, next)))
                .flatten()
            {
                next += chunk.len;
                let block_of = |at: u32| {
                    let lane = store.get(guide, at);
                    self.chunk(lane).map_or(0, |chunk| self.place(chunk, lane.index()) / block)
                };
                let mut order: SmallVec<[(u16, u16); 16]> =
                    (chunk.first..next).map(block_of).zip(0..).collect();
                if !order.is_sorted() {
                    order.sort_unstable();
                    let mut places = SmallVec::from_elem(0, order.len());
                    order.iter().zip(0..).for_each(|(&(_, own), place)| places[usize::from(own)] = place);
                    self.places.insert(chunk, places);
                }
            }
        }
        !self.places.is_empty()
    }
}

/// The 1-D vector of so many elements of `ty`.
pub fn row_of(ty: Type, lanes: usize) -> Type {
    ty.with_dims(&[Dim::fixed(lanes as u64)])
}
