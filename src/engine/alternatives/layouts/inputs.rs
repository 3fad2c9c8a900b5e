//! The layouts of a region's inputs, carried forward through it.

use std::rc::Rc;

use smallvec::SmallVec;

use super::operands::may_reshape;
use super::region::{Region, sources};
use super::search::Seed;
use crate::engine::alternatives::roots::LANES_PER_OP;
use crate::engine::extract::Extractor;
use crate::engine::lanes::{Lane, LaneList};
use crate::engine::program::{InstanceId, InstanceIds};
use crate::ir::{Function, Op, Type};

/// A move with more users than this is not expected to go.
const MAX_USERS: u32 = 3;

/// Where the lanes of a computation would lie if some input came to it without a move.
#[derive(Clone)]
pub struct Layout {
    /// A type of that shape.
    shape: Type,
    /// For each lane: its place in that shape. Equal lanes may share one, and a poison lane has none.
    places: Rc<[Option<u32>]>,
    /// How many moves that would spare.
    moves: u32,
}

impl Layout {
    pub fn seed(&self, extractor: &mut Extractor, id: InstanceId) -> Seed {
        let (own, ty) = (extractor.program.lanes(id), self.shape.with_element(extractor.ty(id).element()));
        let mut needed: LaneList = smallvec::smallvec![Lane::POISON; ty.sample_lanes().unwrap_or(0) as usize];
        for (at, place) in self.places.iter().enumerate().rev() {
            place.inspect(|&place| needed[place as usize] = Lane::of(own, at as u32));
        }
        let mut seed = Seed::default();
        let stand_in = seed.result(extractor, ty, &needed);
        let lanes: LaneList =
            self.places.iter().map(|place| place.map_or(Lane::POISON, |at| Lane::of(stand_in, at))).collect();
        seed.root(extractor, id, &lanes);
        seed
    }
}

/// Carries the layouts of the inputs forward, and returns the computations at which two moves meet, or at which fewer
/// lanes would do.
pub fn layouts_of_inputs(
    extractor: &Extractor,
    region: &Region,
    live: &[InstanceId],
) -> Vec<(InstanceId, Layout)> {
    let (program, store) = (&extractor.program, extractor.store());
    let (mut layouts, mut seeds) = (Vec::<Option<Layout>>::new(), Vec::new());
    for (rank, &id) in live.iter().enumerate() {
        let head = extractor.head(id);
        let suits = region.known[rank].is_computation && program[id].state.is_live && head.op != Op::Bitcast;
        let layout_of = |id: InstanceId| {
            let is_own = region.of(extractor, id).is_computation;
            layouts.get(program[id].rank as usize).filter(|_| is_own).and_then(Option::as_ref)
        };
        let is_spare = |arg: InstanceId| program[arg].is_mapped && program[arg].state.uses <= MAX_USERS;
        let may_move = |arg: InstanceId| {
            (is_spare(arg) || layout_of(arg).is_some()) && store.splat_lane(program.lanes(arg)).is_none()
        };
        if !suits
            || !(2..=LANES_PER_OP).contains(&extractor.lane_count(id))
            || !program.args(id).any(may_move)
        {
            continue;
        }
        // Each operand's lanes, as places of the source or layout that they come from.
        let placed = |arg: InstanceId| -> LaneList {
            let place = |lane: Lane| {
                let layout = lane.source().and_then(|source| layout_of(program.holder(source)?));
                layout.zip(lane.source()).map_or(lane, |(layout, source)| {
                    layout.places[lane.index() as usize].map_or(Lane::POISON, |at| Lane::of(source, at))
                })
            };
            store.list(program.lanes(arg)).into_iter().map(place).collect()
        };
        let mut args: InstanceIds = program.args(id).filter(|&arg| extractor.ty(arg).is_vector()).collect();
        args.dedup();
        let operands: SmallVec<[LaneList; 2]> = args.iter().map(|&arg| placed(arg)).collect();
        // A select may not read the lane that is poison.
        let may_skip =
            !head.can_trap() && matches!(head.op, Op::Lanewise(op) if op.function != Function::Select);
        let own = |(&arg, lanes): (&InstanceId, &LaneList)| {
            let [source] = sources(lanes.iter().copied())[..] else { return None };
            let inner = layout_of(program.holder(source)?);
            let place = |lane: &Lane| match lane.source() {
                Some(_) => Some(Some(lane.index())),
                None => (*lane == Lane::POISON && may_skip).then_some(None),
            };
            let moves = u32::from(is_spare(arg)) + inner.map_or(0, |inner| inner.moves);
            let shape = inner.map_or(store.ty(source), |inner| inner.shape);
            // Computing on more lanes than before would save an op and cost time.
            let suits = may_move(arg)
                && shape.sample_lanes()? as usize <= lanes.len()
                && may_reshape(extractor, id, shape);
            suits.then(|| {
                Some(Layout { shape, places: lanes.iter().map(place).collect::<Option<_>>()?, moves })
            })?
        };
        let candidates: SmallVec<[Layout; 2]> = args.iter().zip(&operands).filter_map(own).collect();
        let agreeing = |layout: &Layout| {
            let agrees =
                |other: &&Layout| other.shape.dims() == layout.shape.dims() && other.places == layout.places;
            candidates
                .iter()
                .filter(agrees)
                .fold((0, 0), |(count, moves), other| (count + 1, other.moves.saturating_add(moves)))
        };
        let fitting = candidates.iter().filter(|layout| operands.iter().all(|lanes| fits(layout, lanes)));
        if let Some(best) = fitting.rev().max_by_key(|layout| agreeing(layout)) {
            let ((count, moves), lanes) = (agreeing(best), best.shape.sample_lanes().unwrap_or(0) as usize);
            let layout = Layout { moves: moves.min(u16::MAX.into()), ..best.clone() };
            if count > 1
                || moves > best.moves.min(1) && args.iter().any(|&arg| is_spare(arg))
                || lanes < layout.places.len()
            {
                seeds.push((id, layout.clone()));
            }
            layouts.resize(rank, None);
            layouts.push(Some(layout));
        }
    }
    seeds
}

/// Whether the lanes that share a place of `layout` are equal in an operand with these `lanes`.
fn fits(layout: &Layout, lanes: &[Lane]) -> bool {
    let mut held =
        SmallVec::<[Option<Lane>; 16]>::from_elem(None, layout.shape.sample_lanes().unwrap_or(0) as usize);
    let mut placed =
        layout.places.iter().zip(lanes).filter_map(|(place, lane)| Some((*place.as_ref()?, *lane)));
    placed.all(|(place, lane)| *held[place as usize].get_or_insert(lane) == lane)
}
