//! What a web computes, lane by lane, with none of its moves.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::members::{Members, lane_operands};
use super::runs::{Row, Run};
use crate::engine::heads::{Head, Heads};
use crate::engine::islands::is_literal;
use crate::engine::lanes::{Lane, LaneList, LaneStore, Lanes, lanes_of};
use crate::engine::targets::Prices;
use crate::ir::{Ir, Op, OpId, Order, Type, Value};

/// A web may list this many lanes for each of its ops, which keeps the time linear.
const LANES_PER_OP: usize = 1024;

/// What a lane can come from.
#[derive(Clone, Copy)]
pub enum Source {
    Input(Value),
    Run(u32),
    Computation(u32),
}

/// An elementwise op, or a reduction.
pub struct Computation {
    pub op: OpId,
    pub head: Head,
    pub lanes: Lanes,
    pub operands: SmallVec<[Lanes; 3]>,
    /// The most computations on a path to it, itself included.
    pub depth: u32,
    /// The time from which all that it needs is there.
    pub ready: u32,
    /// Equal for those that one op can do together. They have one depth, so none needs another.
    pub kind: u32,
}

/// Lanes that something outside the web needs.
pub struct Sink {
    /// The op before which they must be there.
    pub before: OpId,
    pub lanes: Lanes,
    pub user: User,
}

#[derive(Clone, Copy)]
pub enum User {
    Value(Value),
    Run(u32),
}

pub struct Web<'a> {
    pub runs: &'a [Run],
    pub computations: Vec<Computation>,
    /// In order.
    pub sinks: Vec<Sink>,
    /// By the number of their lanes.
    pub sources: Vec<Option<(Source, Type)>>,
}

impl<'a> Web<'a> {
    /// `uses` counts those of each value in the module. `None` if the web has too many lanes.
    pub fn read(
        (ir, order): (&Ir, &Order),
        Members { ops, runs }: &'a Members,
        uses: &[u32],
        tables: (&mut Heads, &mut LaneStore, &Prices),
    ) -> Option<Self> {
        let web = Web { runs, computations: Vec::new(), sinks: Vec::new(), sources: Vec::new() };
        let (heads, store, prices) = tables;
        let (values, kinds, budget) = (FxHashMap::default(), IndexSet::default(), LANES_PER_OP * ops.len());
        let mut reader = Reader { ir, order, heads, store, prices, web, values, kinds, budget };
        reader.load(runs)?;
        for &(op, head) in ops {
            reader.read(op, head)?;
        }
        for &(op, _) in ops {
            for value in ir[op].results.iter() {
                let known = reader.values[&value];
                if known.uses < uses[value.index()] {
                    reader.spend(reader.store.ty(known.lanes))?;
                    reader.web.sinks.push(Sink { before: op, lanes: known.lanes, user: User::Value(value) });
                }
            }
        }
        reader.store_runs(runs);
        reader.web.sinks.sort_by_key(|sink| order.site(sink.before));
        Some(reader.web)
    }

    #[inline]
    pub fn source(&self, lane: Lane) -> Option<Source> {
        Some(self.sources[lane.source()?.index()]?.0)
    }

    #[inline]
    pub fn computation(&self, lane: Lane) -> Option<&Computation> {
        if let Source::Computation(number) = self.source(lane)? {
            self.computations.get(number as usize)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy)]
struct Known {
    lanes: Lanes,
    /// By members.
    uses: u32,
    /// The time from which all that it needs is there.
    ready: u32,
}

struct Reader<'r, 'a> {
    ir: &'r Ir,
    order: &'r Order,
    heads: &'r mut Heads,
    store: &'r mut LaneStore,
    prices: &'r Prices<'r>,
    web: Web<'a>,
    values: FxHashMap<Value, Known>,
    kinds: IndexSet<(Op, SmallVec<[Type; 4]>, u32), FxBuildHasher>,
    budget: usize,
}

impl Reader<'_, '_> {
    fn spend(&mut self, ty: Type) -> Option<()> {
        self.budget = self.budget.checked_sub(ty.sample_lanes()? as usize)?;
        Some(())
    }

    fn source(&mut self, ty: Type, source: Source) -> Lanes {
        let lanes = self.store.source(ty);
        self.web.sources.resize(lanes.index(), None);
        self.web.sources.push(Some((source, ty)));
        lanes
    }

    /// Gives each load the cells of its runs as its lanes.
    fn load(&mut self, runs: &[Run]) -> Option<()> {
        let mut loaded = IndexMap::<Value, (LaneList, u32), FxBuildHasher>::default();
        for (number, run) in (0..).zip(runs) {
            let first = run.first_op();
            let accessed = self.ir[first].results.get(0).unwrap_or(self.ir[first].operands[0]);
            let ty = Type::fixed(&[run.len().into()], self.ir[accessed].ty?.element());
            self.spend(ty)?;
            let cells = self.source(ty, Source::Run(number));
            for row in run.rows.iter().filter(|_| !run.is_stored) {
                let value = self.ir[row.op].results.get(0)?;
                let count = self.ir[value].ty?.sample_lanes()? as usize;
                let (lanes, ready) =
                    loaded.entry(value).or_insert_with(|| (LaneList::from_elem(Lane::POISON, count), 0));
                *ready = self.order.site(first).time.max(*ready);
                for (lane, cell) in lanes[row.lane as usize..].iter_mut().zip(row.start..row.end) {
                    *lane = Lane::of(cells, (cell - run.start) as u32);
                }
            }
        }
        for (value, (lanes, ready)) in loaded {
            let lanes = self.store.listed(self.ir[value].ty?, &lanes);
            self.values.insert(value, Known { lanes, uses: 0, ready });
        }
        Some(())
    }

    fn operand(&mut self, value: Value) -> Option<Known> {
        if let Some(known) = self.values.get_mut(&value) {
            known.uses += 1;
            return Some(*known);
        }
        let ty = self.ir[value].ty?;
        let literal = self.ir.definer(value).filter(|it| is_literal(it, self.order)).and_then(|literal| {
            let head = self.heads.intern(&literal.op, &[], ty, self.prices);
            lanes_of(self.store, &self.heads[head], 0, &[])
        });
        let ready = if literal.is_some() { 0 } else { self.order.definition(self.ir, value).time + 1 };
        let lanes = literal.unwrap_or_else(|| self.source(ty, Source::Input(value)));
        Some(*self.values.entry(value).or_insert(Known { lanes, uses: 1, ready }))
    }

    fn read(&mut self, op: OpId, head: Head) -> Option<()> {
        let (mut operands, mut ready) = (SmallVec::<[Lanes; 3]>::new(), 0);
        for &value in lane_operands(self.ir, op) {
            let known = self.operand(value)?;
            operands.push(known.lanes);
            ready = ready.max(known.ready);
        }
        for (which, value) in (0..).zip(self.ir[op].results.iter()).filter(|_| !operands.is_empty()) {
            let lanes = match self.heads[head].has_map {
                true => lanes_of(self.store, &self.heads[head], which, &operands)?,
                false => self.compute(op, head, &operands, ready)?,
            };
            self.values.insert(value, Known { lanes, uses: 0, ready });
        }
        Some(())
    }

    fn compute(&mut self, op: OpId, head: Head, operands: &[Lanes], ready: u32) -> Option<Lanes> {
        self.spend(self.heads[head].operands[0])?;
        let depth_of = |lane| self.web.computation(lane).map_or(0, |it| it.depth);
        let deepest = |&lanes: &Lanes| match self.store.table(lanes) {
            Some(table) => table.iter().copied().map(depth_of).max(),
            None if self.store.is_source(lanes) || self.store.splat_lane(lanes).is_some() => {
                Some(depth_of(self.store.get(lanes, 0)))
            }
            None => self.store.list(lanes).into_iter().map(depth_of).max(),
        };
        let (depth, data) = (1 + operands.iter().filter_map(deepest).max()?, &self.heads[head]);
        let is_reduction = matches!(data.op, Op::Reduction { .. });
        let types =
            data.operands.iter().chain([&data.ty]).map(|&ty| if is_reduction { ty } else { ty.element() });
        let (kind, ty) =
            (self.kinds.insert_full((data.op.clone(), types.collect(), depth)).0 as u32, data.ty);
        let lanes = self.source(ty, Source::Computation(self.web.computations.len() as u32));
        self.web.computations.push(Computation {
            op,
            head,
            lanes,
            operands: operands.into(),
            depth,
            ready,
            kind,
        });
        Some(lanes)
    }

    /// All stores of a group are due where its last one is, so that they can come in any order.
    fn store_runs(&mut self, runs: &[Run]) {
        let mut number = 0;
        for group in runs.chunk_by(|a, b| a.group == b.group) {
            let last = group
                .iter()
                .flat_map(|run| &run.rows)
                .map(|row| row.op)
                .max_by_key(|&op| self.order.site(op));
            for (run, before) in group.iter().filter_map(|run| Some((run, last?))) {
                if run.is_stored {
                    let stored = |row: &Row| self.values[&self.ir[row.op].operands[0]].lanes;
                    let mut list = LaneList::new();
                    for row in &run.rows {
                        let (lanes, count) = (stored(row), (row.end - row.start) as u32);
                        list.extend((row.lane..row.lane + count).map(|at| self.store.get(lanes, at)));
                    }
                    let ty = Type::fixed(&[list.len() as u64], self.store.ty(stored(&run.rows[0])).element());
                    self.web.sinks.push(Sink {
                        before,
                        lanes: self.store.listed(ty, &list),
                        user: User::Run(number),
                    });
                }
                number += 1;
            }
        }
    }
}
