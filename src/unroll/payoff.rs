//! Foresees whether unrolling a loop makes a position constant, and what it may cost.

use rustc_hash::{FxHashMap, FxHashSet};

use super::OPS_PER_LOOP;
use super::sizes::Sizes;
use crate::engine::Loop;
use crate::ir::{Ir, Op, OpId, Order, Value};

/// What a value is once the loop is unrolled. Of two operands, the later kind decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// A constant, without help from this loop.
    Fixed,
    /// A constant in each trip.
    ByTrip,
    Unknown,
}

/// A carried value is taken to be constant until its next value is seen not to be. Each look drops some.
const LOOKS: usize = 8;

/// The most ops that `outer` may become, if it is worth unrolling. `loops` are those that may be unrolled.
pub fn size_if_it_pays(
    ir: &Ir,
    order: &Order,
    sizes: &Sizes,
    loops: &FxHashMap<OpId, Loop>,
    outer: &Loop,
    trips: u64,
    max_trips: u64,
) -> Option<u64> {
    let mut forecast = Forecast {
        ir,
        order,
        sizes,
        loops,
        max_trips,
        kinds: FxHashMap::default(),
        varying: FxHashSet::default(),
    };
    for _ in 0..LOOKS {
        let varying = forecast.varying.len();
        let size = forecast.look(outer, trips.max(1))?;
        if forecast.varying.len() == varying {
            return Some(size);
        }
    }
    None
}

struct Forecast<'a> {
    ir: &'a Ir,
    order: &'a Order,
    sizes: &'a Sizes,
    loops: &'a FxHashMap<OpId, Loop>,
    max_trips: u64,
    kinds: FxHashMap<Value, Kind>,
    /// The carried values that are not constant.
    varying: FxHashSet<Value>,
}

/// An op whose regions are being looked through.
struct Open<'a> {
    /// The loop that it is, and its trips, if it can be unrolled.
    unrollable: Option<(&'a Loop, u64)>,
    /// The ops that are left, last first.
    rest: Vec<OpId>,
    size: u64,
    /// Whether it holds a position that can become constant.
    has_position: bool,
}

impl<'a> Forecast<'a> {
    /// The unrolled size, if a position becomes constant, the size is in budget and the uses are in order.
    fn look(&mut self, outer: &'a Loop, trips: u64) -> Option<u64> {
        self.require_order(outer.op)?;
        self.enter(outer, Kind::ByTrip);
        let mut open = vec![self.open(outer.op, Some((outer, trips)))?];
        let (mut gains, mut seen) = (false, 0);
        while let Some(top) = open.last_mut() {
            let Some(op) = top.rest.pop() else {
                let done = open.pop()?;
                let trips = done.unrollable.filter(|_| done.has_position).map_or(1, |(_, trips)| trips);
                let size = done.size.checked_mul(trips).filter(|&size| size <= OPS_PER_LOOP)?;
                done.unrollable.into_iter().for_each(|(inner, _)| self.leave(inner));
                let Some(around) = open.last_mut() else { return gains.then_some(size) };
                around.size += size;
                around.has_position |= done.has_position;

                continue;
            };
            seen += trips;
            if seen > OPS_PER_LOOP {
                return None;
            }
            self.require_order(op)?;
            top.size += self.sizes.of(op);
            let operation = &self.ir[op];
            let indices = match *operation.op {
                Op::Extract(_) => &operation.operands[1..],
                Op::Insert(_) => &operation.operands[2..],
                _ => &[],
            };
            top.has_position |= indices.iter().any(|&index| self.kind(index) != Kind::Unknown);
            gains |= indices.iter().any(|&index| self.kind(index) == Kind::ByTrip);
            if operation.op.is_move() || matches!(*operation.op, Op::Lanewise(_) | Op::Step) {
                let kind = self.joint_kind(&operation.operands);
                self.kinds.extend(operation.results.iter().map(|result| (result, kind)));
            } else if !operation.regions.is_empty() {
                let unrollable = self.loops.get(&op).and_then(|inner| self.enter_inner(inner));
                open.push(self.open(op, unrollable)?);
            }
        }
        None
    }

    fn open(&self, op: OpId, unrollable: Option<(&'a Loop, u64)>) -> Option<Open<'a>> {
        let blocks = self.ir[op].regions.iter().flat_map(|&region| &self.ir[region].blocks);
        let size: usize = blocks.clone().map(|&block| self.ir[block].ops.len()).sum();
        let ops = blocks.flat_map(|&block| &self.ir[block].ops).copied();
        (size as u64 <= OPS_PER_LOOP).then(|| Open {
            unrollable,
            rest: ops.rev().collect(),
            size: 1,
            has_position: false,
        })
    }

    fn enter_inner(&mut self, inner: &'a Loop) -> Option<(&'a Loop, u64)> {
        let kind = self.joint_kind(inner.bounds(self.ir));
        let trips = inner.trips(self.ir).map_or(self.max_trips.min(OPS_PER_LOOP), |trips| trips.count);
        (kind != Kind::Unknown && trips <= self.max_trips).then(|| {
            self.enter(inner, kind);
            (inner, trips.max(1))
        })
    }

    fn enter(&mut self, entered: &Loop, counter: Kind) {
        self.kinds.insert(entered.counter(self.ir), counter);
        for carried in entered.carried(self.ir) {
            let is_varying = self.varying.contains(&carried.argument);
            let kind = if is_varying { Kind::Unknown } else { counter.max(self.kind(carried.initial)) };
            self.kinds.insert(carried.argument, kind);
        }
    }

    fn leave(&mut self, left: &Loop) {
        for carried in left.carried(self.ir) {
            let (before, after) = (self.kind(carried.argument), self.kind(carried.next));
            if after == Kind::Unknown && before != Kind::Unknown {
                self.varying.insert(carried.argument);
            }
            self.kinds.extend(carried.result.map(|result| (result, before.max(after))));
        }
    }

    fn kind(&self, value: Value) -> Kind {
        let is_constant = self.ir.definer(value).is_some_and(|op| op.op.is_literal() && !op.annotated);
        if is_constant { Kind::Fixed } else { self.kinds.get(&value).copied().unwrap_or(Kind::Unknown) }
    }

    fn joint_kind(&self, values: &[Value]) -> Kind {
        values.iter().map(|&value| self.kind(value)).max().unwrap_or(Kind::Fixed)
    }

    /// In a graph region a loop can use its own results, and then it has no first trip.
    fn require_order(&self, op: OpId) -> Option<()> {
        let user = self.order.site(op);
        let is_ready = |&value: &Value| self.order.dominates(self.order.definition(self.ir, value), user);
        self.ir[op].operands.iter().all(is_ready).then_some(())
    }
}
