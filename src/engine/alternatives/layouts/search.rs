//! Tries one layout on a region: back from its results, forward to price it, and then in a transaction.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::operands::Computed;
use super::region::Region;
use crate::engine::alternatives::plan::{estimate, provide};
use crate::engine::alternatives::roots::{LANES_PER_OP, can_list, close, raises_network};
use crate::engine::extract::Extractor;
use crate::engine::graph::{RuleInfo, RuleKind};
use crate::engine::heads::Head;
use crate::engine::lanes::{Lane, LaneList, Lanes};
use crate::engine::program::{InstanceId, InstanceIds, Reach};
use crate::ir::Type;

/// After this many searches have gone through an op, later ones stop at it. That keeps their time linear.
const MAX_VISITS: u8 = 6;
/// A search goes on until it has lost this many moves.
const MAX_LOSS: f64 = 4.0;
/// It makes at most this many demands for each op that it removes.
const DEMANDS_PER_OP: usize = 8;
/// One search makes at most this many, which bounds its memory. The next takes up where it stopped.
const MAX_DEMANDS: usize = 1 << 15;

/// A layout to try: the roots that it replaces, each as lanes of the values that it computes.
#[derive(Default)]
pub struct Seed {
    /// In order, each with its lanes.
    pub roots: SmallVec<[(InstanceId, Lanes); 2]>,
    /// Each value to compute, by a source that stands in for it and by the lanes that it is to hold.
    pub results: SmallVec<[(Lanes, Lanes); 2]>,
}

impl Seed {
    /// Adds a value to compute, and returns the source that stands in for it.
    pub fn result(&mut self, extractor: &mut Extractor, ty: Type, lanes: &[Lane]) -> Lanes {
        let store = extractor.graph.tables_mut().1;
        self.results.push((store.source(ty), store.listed(ty, lanes)));
        self.results[self.results.len() - 1].0
    }

    pub fn root(&mut self, extractor: &mut Extractor, root: InstanceId, lanes: &[Lane]) {
        let ty = extractor.ty(root);
        self.roots.push((root, extractor.graph.tables_mut().1.listed(ty, lanes)));
    }
}

/// Some lanes that are needed in a certain arrangement.
struct Demand {
    lanes: Lanes,
    /// How many ops and roots need it.
    users: u32,
    /// The computations behind its lanes, if one op could do their work.
    computed: Option<Computed>,
    /// That op and its operands, once the search has gone through them.
    op: Option<(Head, SmallVec<[usize; 3]>)>,
    /// The price of moving the lanes into place from where they are.
    moving: f64,
    /// How much less it takes to compute them in place, with what goes and what is shared priced by its share.
    gain: f64,
    is_needed: bool,
    built: Option<InstanceId>,
}

#[derive(Default)]
pub struct Search {
    demands: Vec<Demand>,
    by_lanes: FxHashMap<Lanes, usize>,
    /// The demands to go through, by the rank of their last computation. So all users of a computation come before it.
    /// Those of one rank keep the order of the results that led to them.
    pending: BinaryHeap<(u32, usize, usize)>,
    /// Those that were gone through, in that order.
    expanded: Vec<usize>,
    /// For each computation that goes: the price of what goes with it, and how many demands share that.
    freed: FxHashMap<InstanceId, (f64, u32)>,
    /// The least that the ops and the last moves so far can cost.
    spent: f64,
    has_holes: bool,
}

impl Search {
    /// Replaces the roots of `seed` if that gains. `make_seed` may list their lanes, and runs only if that is affordable.
    pub fn attempt(
        &mut self,
        extractor: &mut Extractor,
        region: &mut Region,
        roots: &[InstanceId],
        step: RuleInfo,
        is_patient: bool,
        make_seed: impl FnOnce(&mut Extractor, &Region) -> Option<Seed>,
    ) -> bool {
        self.clear();
        extractor.forget_recent();
        extractor.begin(roots[0]);
        roots.iter().for_each(|&root| extractor.transaction.retire(&mut extractor.program, root));
        let mut credit = extractor.transaction.removed.here.as_f64();
        for &root in roots {
            let before = extractor.transaction.removed.here;
            extractor.transaction.release_args(&mut extractor.program, root, Reach::Moves);
            let freed = (extractor.transaction.removed.here - before).as_f64();
            credit += freed;
            // A computation that is a root goes only if it is computed anew.
            if region.of(extractor, root).is_computation {
                let freed = freed + extractor.program[root].price.as_f64();
                self.freed.insert(root, (freed, 0));
                credit -= freed;
            }
        }
        let seed = can_list(extractor, roots).then(|| make_seed(extractor, region)).flatten();
        let gains = seed.is_some_and(|seed| {
            let results: SmallVec<[usize; 2]> = seed
                .results
                .iter()
                .enumerate()
                .map(|(result, &(_, lanes))| self.demand(extractor, region, lanes, result))
                .collect();
            self.spent += seed.roots.iter().map(|&(_, lanes)| least_price(extractor, lanes)).sum::<f64>();
            let is_hopeful =
                self.go_back(extractor, region, results.len(), is_patient) || extractor.options.takes_worst();
            let is_promising = is_hopeful
                && self.go_forward(extractor, &seed, &results).is_some_and(|cost| cost + 0.5 < credit);
            (is_promising || extractor.options.takes_worst())
                && self.build(extractor, &seed, &results).is_some()
        });
        let gains = gains
            && (extractor.transaction.gains() && !raises_network(extractor)
                || extractor.options.takes_worst());
        let kind = if self.has_holes { RuleKind::Refinement } else { RuleKind::Equality };
        close(extractor, roots, step, gains.then_some(kind));
        gains
    }

    fn clear(&mut self) {
        if self.demands.len() > LANES_PER_OP {
            // Clearing a large table for each of many small searches would take long.
            *self = Search::default();
        }
        self.demands.clear();
        self.by_lanes.clear();
        self.pending.clear();
        self.expanded.clear();
        self.freed.clear();
        (self.spent, self.has_holes) = (0.0, false);
    }

    /// The number of the demand for `lanes`, which has gained a user.
    fn demand(&mut self, extractor: &mut Extractor, region: &Region, lanes: Lanes, result: usize) -> usize {
        let number = *self.by_lanes.entry(lanes).or_insert(self.demands.len());
        if number == self.demands.len() {
            let (ty, list) = (extractor.store().ty(lanes), extractor.store().list(lanes));
            // What is needed as it is can gain only from the moves further back.
            let is_settled = |computed: &Computed| {
                extractor.store().is_source(lanes) && !region.of(extractor, computed.last).has_inner_moves
            };
            let computed =
                Computed::of(extractor, region, ty, &list).filter(|computed| !is_settled(computed));
            self.has_holes |= list.contains(&Lane::POISON);
            self.pending.extend(
                computed.as_ref().map(|computed| (extractor.program[computed.last].rank, result, number)),
            );
            if computed.is_none() {
                self.spent += least_price(extractor, lanes);
            }
            let demand = Demand {
                lanes,
                users: 0,
                computed,
                op: None,
                moving: 0.0,
                gain: 0.0,
                is_needed: false,
                built: None,
            };

            self.demands.push(demand);
        }
        self.demands[number].users += 1;
        number
    }

    /// Goes through the computations that would lose all their users, the last first. Returns whether at some
    /// point more was gone than the new ops and moves could cost.
    fn go_back(
        &mut self,
        extractor: &mut Extractor,
        region: &mut Region,
        results: usize,
        is_patient: bool,
    ) -> bool {
        let mut is_hopeful = false;
        let max_loss = if is_patient { f64::MAX } else { MAX_LOSS * extractor.prices.shuffle.as_f64() };
        while let Some((_, result, number)) = self.pending.pop() {
            let (lanes, removed) = (self.demands[number].lanes, extractor.transaction.removed);
            let Some(computed) = self.demands[number].computed.take() else { continue };
            let is_unused = |id: InstanceId| {
                extractor.program[id].state.uses == 0 || !extractor.program[id].state.is_live
            };
            let unused: InstanceIds =
                computed.computations.iter().copied().filter(|&id| is_unused(id)).collect();
            let is_affordable = self.spent - removed.here.as_f64() <= max_loss
                && self.demands.len() <= MAX_DEMANDS.min(DEMANDS_PER_OP * removed.size)
                && region.of(extractor, computed.last).visits < MAX_VISITS;
            let op = (2 * unused.len() >= computed.computations.len() && (is_affordable || number < results))
                .then(|| {
                    let (ty, list) = (extractor.store().ty(lanes), extractor.store().list(lanes));
                    computed.operands(extractor, region, ty, &list)
                });
            if let Some((head, operands)) = op.flatten() {
                for &id in &unused {
                    self.remove(extractor, region, id);
                }
                self.spent += extractor.graph.heads()[head].price.as_f64();
                let operands =
                    operands.into_iter().map(|lanes| self.demand(extractor, region, lanes, result)).collect();
                self.demands[number].op = Some((head, operands));
                self.demands[number].computed = Some(computed);
                self.expanded.push(number);
                is_hopeful |= self.spent < extractor.transaction.removed.here.as_f64();
            } else {
                self.spent += least_price(extractor, lanes);
            }
        }
        is_hopeful
    }

    fn remove(&mut self, extractor: &mut Extractor, region: &mut Region, computation: InstanceId) {
        let Extractor { program, transaction, .. } = extractor;
        let (freed, sharers) = self.freed.entry(computation).or_default();
        if program[computation].state.is_live {
            let before = transaction.removed.here;
            transaction.cut(program, &[computation], Reach::Moves);
            *freed = (transaction.removed.here - before).as_f64();
        }
        let visits = &mut region.known[program[computation].rank as usize].visits;
        *visits = visits.saturating_add(u8::from(*sharers == 0));
        *sharers += 1;
    }

    /// Decides for each demand between moving and computing, the first first, and returns what the roots then cost
    /// less what that frees. `None` if nothing is computed.
    fn go_forward(&mut self, extractor: &mut Extractor, seed: &Seed, results: &[usize]) -> Option<f64> {
        let share = |demand: &Demand| (demand.moving - demand.gain) / f64::from(demand.users);
        self.demands.iter_mut().for_each(|demand| demand.moving = price_of_moving(extractor, demand.lanes));
        for &number in self.expanded.iter().rev() {
            let Demand { moving, op: Some((head, operands)), computed: Some(computed), .. } =
                &self.demands[number]
            else {
                continue;
            };
            let freed = computed.computations.iter().filter_map(|id| self.freed.get(id));
            let freed: f64 = freed.map(|&(price, sharers)| price / f64::from(sharers.max(1))).sum();
            let operands: f64 = operands.iter().map(|&operand| share(&self.demands[operand])).sum();
            let computing = extractor.graph.heads()[*head].price.as_f64() + operands - freed;

            let least = if extractor.options.takes_worst() { 1.0 } else { 0.0 };
            self.demands[number].gain = (moving - computing).max(least);
        }
        if results.iter().all(|&result| self.demands[result].gain <= 0.0) {
            return None;
        }
        let last_moves: f64 = seed.roots.iter().map(|&(_, lanes)| price_of_moving(extractor, lanes)).sum();
        Some(last_moves + results.iter().map(|&result| share(&self.demands[result])).sum::<f64>())
    }

    /// Makes each op that was decided on in the place of the last one whose work it does, and settles the roots.
    fn build(&mut self, extractor: &mut Extractor, seed: &Seed, results: &[usize]) -> Option<()> {
        results.iter().for_each(|&result| self.demands[result].is_needed = true);
        let mut ops = Vec::new();
        for &number in &self.expanded {
            if let Demand {
                op: Some((head, operands)), computed: Some(computed), is_needed: true, gain, ..
            } = &self.demands[number]
                && *gain > 0.0
            {
                let (head, operands, last) = (*head, operands.clone(), computed.last);
                operands.iter().for_each(|&operand| self.demands[operand].is_needed = true);
                ops.push((number, head, operands, last));
            }
        }
        let stand_ins: FxHashMap<Lanes, usize> =
            seed.results.iter().map(|&(stand_in, _)| stand_in).zip(results.iter().copied()).collect();
        for &(root, lanes) in &seed.roots {
            let rank = extractor.program[root].rank;
            while let Some((number, head, operands, last)) =
                ops.pop_if(|op| extractor.program[op.3].rank <= rank)
            {
                let args: InstanceIds = operands
                    .iter()
                    .map(|&operand| self.instance(extractor, operand, last))
                    .collect::<Option<_>>()?;
                self.demands[number].built = Some(extractor.make(head, 0, &args, last));
            }
            let (ty, mut list): (_, LaneList) = (extractor.store().ty(lanes), extractor.store().list(lanes));
            self.has_holes |= list.contains(&Lane::POISON);
            for lane in &mut list {
                if let Some(&result) = lane.source().and_then(|source| stand_ins.get(&source)) {
                    let result = self.instance(extractor, result, root)?;
                    *lane = extractor.store().get(extractor.program.lanes(result), lane.index());
                }
            }
            let lanes = extractor.graph.tables_mut().1.listed(ty, &list);
            let is_itself = lanes == extractor.program.lanes(root) && extractor.store().is_source(lanes);
            let replacement = if is_itself { root } else { provide(extractor, lanes, root)? };
            extractor.transaction.settle(&mut extractor.program, root, replacement);
        }
        extractor.transaction.sweep(&mut extractor.program);
        Some(())
    }

    /// The instance that meets a demand for an op in the place of `at`.
    fn instance(&mut self, extractor: &mut Extractor, number: usize, at: InstanceId) -> Option<InstanceId> {
        let (demand, program) = (&mut self.demands[number], &extractor.program);
        let reaches = |&built: &InstanceId| program[built].place.reaches(program[at].place, program.order);
        let is_source = extractor.store().is_source(demand.lanes);
        let known = demand.built.or_else(|| program.holder(demand.lanes).filter(|_| is_source));
        demand.built = known
            .map(|built| program.current(built))
            .filter(reaches)
            .or_else(|| provide(extractor, demand.lanes, at));
        demand.built
    }
}

/// Whether `lanes` are in scope, or can be put in place before the loop that the open transaction is about.
fn is_free(extractor: &Extractor, lanes: Lanes) -> bool {
    let (program, store) = (&extractor.program, extractor.store());
    let is_outside = |lane: Lane| {
        let holder = lane.source().and_then(|source| program.holder(source));
        holder.is_some_and(|holder| !extractor.transaction.is_here(program, holder))
    };
    store.is_source(lanes)
        || program.with_lanes(lanes).any(|id| program.is_free(id))
        || extractor.transaction.is_in_loop(program) && store.list(lanes).into_iter().all(is_outside)
}

/// A bound on [`price_of_moving`] that needs no recipe.
fn least_price(extractor: &Extractor, lanes: Lanes) -> f64 {
    let (store, splat) = (extractor.store(), [extractor.store().get(lanes, 0)]);
    let table = store.table(lanes).unwrap_or(&splat);
    // With holes, a source may do as it is.
    let is_in_place = |(lane, at): (&Lane, u32)| {
        lane.source().is_none_or(|source| lane.index() == at && store.ty(source) == store.ty(lanes))
    };
    let may_be_free =
        table.iter().zip(0..).all(is_in_place) && (table.contains(&Lane::POISON) || table[0].is_constant());
    if may_be_free || is_free(extractor, lanes) { 0.0 } else { extractor.prices.unit.as_f64() }
}

fn price_of_moving(extractor: &mut Extractor, lanes: Lanes) -> f64 {
    let store = extractor.store();
    if is_free(extractor, lanes) {
        return 0.0;
    }
    let (ty, list) = (store.ty(lanes), store.list(lanes));
    // Where no recipe is known, computing is the only way.
    estimate(extractor, ty, &list).unwrap_or(extractor.prices.shuffle * (1 << 20)).as_f64()
}
