//! The layouts that are worth trying: those of a region's users, and those of its inputs.

use std::rc::Rc;

use smallvec::SmallVec;

use super::operands::{are_alike, bitcast_groups, may_reshape};
use super::region::{Region, sources};
use super::search::{Search, Seed};
use crate::engine::alternatives::roots::{LANES_PER_OP, Roots, is_plannable};
use crate::engine::extract::Extractor;
use crate::engine::lanes::{Lane, LaneList, Lanes};
use crate::engine::options::{INPUTS_LAYOUT, UNREAD_LANES, USERS_LAYOUT};
use crate::engine::partition::{Groups, Partition};
use crate::engine::program::{InstanceId, InstanceIds};
use crate::ir::{Op, Type};

/// The lanes of one root are joined into at most this many kinds of op.
const MAX_KINDS: usize = 4;
/// A move with more users than this is not expected to go.
const MAX_USERS: u32 = 3;

/// Tries other layouts for the elementwise ops of an island.
pub fn choose_layouts(extractor: &mut Extractor, roots: &Roots) {
    let Some(mut region) = Region::new(extractor, &roots.live) else { return };
    let (region, search, options) = (&mut region, &mut Search::default(), extractor.options);
    let (wholes, parts) =
        (results_of_regions(extractor, region, roots), users_of_computations(extractor, region, roots));
    let mut tried: Vec<&[InstanceId]> = Vec::new();
    let are_live =
        |extractor: &Extractor, ids: &[InstanceId]| ids.iter().all(|&id| extractor.program[id].state.is_live);
    for results in wholes.iter().filter(|_| options.allows(USERS_LAYOUT)) {
        if are_live(extractor, results) {
            search.attempt(extractor, region, results, USERS_LAYOUT, true, |it, region| {
                of_users(it, region, results)
            });
            tried.push(results);
        }
    }
    tried.sort_unstable();
    for users in parts.iter().collect::<Vec<_>>().into_iter().rev() {
        if options.allows(USERS_LAYOUT) && are_live(extractor, users) && tried.binary_search(&users).is_err()
        {
            search.attempt(extractor, region, users, USERS_LAYOUT, false, |it, region| {
                of_users(it, region, users)
            });
        }
        if options.allows(UNREAD_LANES) && are_live(extractor, users) {
            search.attempt(extractor, region, users, UNREAD_LANES, false, |it, region| {
                of_read_lanes(it, region, users)
            });
        }
    }
    for users in first_moves(extractor, region, roots).iter().filter(|_| options.allows(USERS_LAYOUT)) {
        if are_live(extractor, users) {
            search.attempt(extractor, region, users, USERS_LAYOUT, false, |it, region| {
                of_users(it, region, users)
            });
        }
    }
    if options.allows(INPUTS_LAYOUT) {
        for (id, layout) in layouts_of_inputs(extractor, region, &roots.live).into_iter().rev() {
            if extractor.program[id].state.is_live {
                search.attempt(extractor, region, &[id], INPUTS_LAYOUT, false, |it, _| {
                    Some(layout.seed(it, id))
                });
            }
        }
    }
}

/// For each region, which is computations and the moves around them: what is used outside it and could gain.
fn results_of_regions(extractor: &Extractor, region: &Region, roots: &Roots) -> Groups<InstanceId> {
    let program = &extractor.program;
    let is_inside = |id| {
        region.of(extractor, id).is_computation
            || region.of(extractor, id).is_computed && is_plannable(extractor, id)
    };
    let (mut partition, mut inner_uses) = (Partition::new(roots.live.len()), vec![0; roots.live.len()]);
    for &user in roots.live.iter().filter(|&&user| is_inside(user)) {
        for arg in program.args(user).filter(|&arg| is_inside(arg) && program.run_together(arg, user)) {
            partition.join(program[arg].rank, program[user].rank);
            inner_uses[program[arg].rank as usize] += 1;
        }
    }
    let is_result = |&&id: &&InstanceId| {
        is_inside(id)
            && program[id].state.uses > inner_uses[program[id].rank as usize]
            && (program[id].is_mapped || region.of(extractor, id).has_inner_moves)
    };
    partition.groups(roots.live.iter().filter(is_result).map(|&id| (program[id].rank, id)))
}

/// The roots that take lanes from computations. Those of one computation go together, or it would not die.
fn users_of_computations(extractor: &Extractor, region: &Region, roots: &Roots) -> Groups<InstanceId> {
    let (program, mut partition) = (&extractor.program, Partition::new(roots.live.len()));
    let mut users = Vec::new();
    for (rank, &root) in roots.live.iter().enumerate() {
        if region.known[rank].is_computed && roots.is_root(rank) {
            let mut computations = region.computations_in(extractor, root);
            computations.retain(|&mut id| program.run_together(id, root));
            computations.iter().for_each(|&id| partition.join(program[id].rank, rank as u32));
            users.extend(computations.first().map(|_| (rank as u32, root)));
        }
    }
    partition.groups(users.into_iter())
}

/// For each computation that only moves use, and not only roots: those moves.
fn first_moves(extractor: &Extractor, region: &Region, roots: &Roots) -> Vec<InstanceIds> {
    let program = &extractor.program;
    let mut uses = Vec::new();
    for &user in roots
        .live
        .iter()
        .filter(|&&user| region.of(extractor, user).is_computed && is_plannable(extractor, user))
    {
        let is_used =
            |&arg: &InstanceId| region.of(extractor, arg).is_computation && program.run_together(arg, user);
        uses.extend(program.args(user).filter(is_used).map(|arg| (program[arg].rank, program[user].rank)));
    }
    uses.sort_unstable();
    let are_all = |uses: &&[(u32, u32)]| {
        uses.len() == program[roots.live[uses[0].0 as usize]].state.uses as usize
            && uses.iter().any(|&(_, user)| !roots.is_root(user as usize))
    };
    let users = |uses: &[(u32, u32)]| {
        uses.chunk_by(|a, b| a == b).map(|same| roots.live[same[0].1 as usize]).collect()
    };
    uses.chunk_by(|a, b| a.0 == b.0).filter(are_all).map(users).collect()
}

impl Seed {
    /// Adds a value to compute, and returns the source that stands in for it.
    fn result(&mut self, extractor: &mut Extractor, ty: Type, lanes: &[Lane]) -> Lanes {
        let store = extractor.graph.tables_mut().1;
        self.results.push((store.source(ty), store.listed(ty, lanes)));
        self.results[self.results.len() - 1].0
    }

    fn root(&mut self, extractor: &mut Extractor, root: InstanceId, lanes: &[Lane]) {
        let ty = extractor.ty(root);
        self.roots.push((root, extractor.graph.tables_mut().1.listed(ty, lanes)));
    }
}

/// Computes the lanes of each root where the root has them: one op for each kind of computation among them.
fn of_users(extractor: &mut Extractor, region: &Region, roots: &[InstanceId]) -> Option<Seed> {
    let mut seed = Seed::default();
    for &root in roots {
        let mut lanes = extractor.store().list(extractor.program.lanes(root));
        let mut kinds = SmallVec::<[(InstanceId, SmallVec<[Lanes; 4]>); 2]>::new();
        for source in sources(lanes.iter().copied()) {
            let computation = region.computation(extractor, source);
            let Some(id) = computation.filter(|&id| extractor.program.run_together(id, root)) else {
                continue;
            };
            match kinds.iter().position(|kind| are_alike(extractor, kind.0, id)) {
                Some(kind) => kinds[kind].1.push(source),
                None if kinds.len() < MAX_KINDS => kinds.push((id, smallvec::smallvec![source])),
                None => {}
            }
        }
        for (model, sources) in kinds {
            let is_ours =
                |lane: &Lane| lane.source().is_some_and(|source| sources.binary_search(&source).is_ok());
            let ty = extractor.ty(root);
            let is_all = lanes.iter().all(|lane| is_ours(lane) || *lane == Lane::POISON);
            if extractor.head(model).op == Op::Bitcast
                && !ty.is_scalable()
                && (!is_all || ty.sample_lanes() < extractor.ty(model).sample_lanes())
            {
                whole_groups(extractor, &mut seed, model, &mut lanes, is_ours);
            } else if is_all || sources.len() > 1 {
                in_place(extractor, &mut seed, model, ty, &mut lanes, |lane| {
                    is_ours(lane) || *lane == Lane::POISON && is_all
                });
            }
        }
        seed.root(extractor, root, &lanes);
    }
    (!seed.results.is_empty()).then_some(seed)
}

/// Takes those of `lanes`, which have type `ty`, that come from computations like `model` from one such op that has
/// them in the same places. Where that op would be too wide, there is one for each run of lanes.
fn in_place(
    extractor: &mut Extractor,
    seed: &mut Seed,
    model: InstanceId,
    ty: Type,
    lanes: &mut [Lane],
    is_ours: impl Fn(&Lane) -> bool,
) {
    let row = |lanes: usize| Type::fixed(&[lanes as u64], ty.element());
    let is_whole = may_reshape(extractor, model, ty)
        || ty.is_scalable()
        || ty.rank() > 1 && extractor.ty(model).is_vector();
    // Scalars may not have the root's rows, but may be joined in one.
    let powers = (0..lanes.len().ilog2() + 1).rev().map(|power| 1 << power);
    let width = [lanes.len()]
        .into_iter()
        .chain(powers)
        .find(|&width| is_whole || may_reshape(extractor, model, row(width)));
    for run in lanes.chunks_mut(width.unwrap_or(usize::MAX)).filter(|run| run.iter().any(&is_ours)) {
        let ours: LaneList =
            run.iter().map(|lane| if is_ours(lane) { *lane } else { Lane::POISON }).collect();
        let stand_in = seed.result(extractor, if is_whole { ty } else { row(run.len()) }, &ours);
        for (at, lane) in (0..).zip(run).filter(|(_, lane)| is_ours(lane)) {
            *lane = Lane::of(stand_in, at);
        }
    }
}

/// Takes those of `lanes` that come from bitcasts like `model` from one bitcast of only the groups that hold them.
fn whole_groups(
    extractor: &mut Extractor,
    seed: &mut Seed,
    model: InstanceId,
    lanes: &mut [Lane],
    is_ours: impl Fn(&Lane) -> bool,
) -> Option<()> {
    let head = extractor.head(model);
    let (_, size) = bitcast_groups(head.operands[0], head.ty).filter(|_| !head.ty.is_scalable())?;
    let start = |lane: &Lane| Some(Lane::of(lane.source()?, lane.index() - lane.index() % size));
    let starts: indexmap::IndexSet<Lane, rustc_hash::FxBuildHasher> =
        lanes.iter().filter(|lane| is_ours(lane)).filter_map(start).collect();
    let count = Some(starts.len() * size as usize).filter(|&count| count <= LANES_PER_OP.max(lanes.len()))?;
    let group = |start: &Lane| {
        let (source, first) = (start.source(), start.index());
        (first..first + size).filter_map(move |at| Some(Lane::of(source?, at)))
    };
    let groups: LaneList = starts.iter().flat_map(group).collect();
    let stand_in = seed.result(extractor, Type::fixed(&[count as u64], head.ty.element()), &groups);
    for lane in lanes.iter_mut().filter(|lane| is_ours(lane)) {
        *lane = Lane::of(stand_in, starts.get_index_of(&start(lane)?)? as u32 * size + lane.index() % size);
    }
    Some(())
}

/// Computes each computation where it is, but with holes for the lanes that no root reads.
fn of_read_lanes(extractor: &mut Extractor, region: &Region, roots: &[InstanceId]) -> Option<Seed> {
    let mut lists: SmallVec<[LaneList; 2]> =
        roots.iter().map(|&root| extractor.store().list(extractor.program.lanes(root))).collect();
    let mut read: LaneList = lists.iter().flatten().copied().filter(|lane| lane.source().is_some()).collect();
    read.sort_unstable();
    read.dedup();
    let mut seed = Seed::default();
    let mut stand_ins = SmallVec::<[(Option<Lanes>, Lanes); 2]>::new();
    for lanes in read.chunk_by(|a, b| a.source() == b.source()) {
        let is_worth_it = |&id: &InstanceId| {
            (lanes.len() + 1..=LANES_PER_OP).contains(&extractor.lane_count(id))
                && extractor.program[id].state.uses == 0
                && extractor
                    .program
                    .args(id)
                    .any(|arg| extractor.program[arg].is_mapped || region.of(extractor, arg).is_computation)
        };
        if let Some(id) = region.computation(extractor, lanes[0].source()?).filter(is_worth_it) {
            let mut needed: LaneList = smallvec::smallvec![Lane::POISON; extractor.lane_count(id)];
            lanes.iter().for_each(|&lane| needed[lane.index() as usize] = lane);
            stand_ins.push((lanes[0].source(), seed.result(extractor, extractor.ty(id), &needed)));
        }
    }
    stand_ins.first()?;
    for (&root, lanes) in roots.iter().zip(&mut lists) {
        for lane in lanes.iter_mut() {
            if let Ok(at) = stand_ins.binary_search_by_key(&lane.source(), |&(source, _)| source) {
                *lane = Lane::of(stand_ins[at].1, lane.index());
            }
        }
        seed.root(extractor, root, lanes);
    }
    Some(seed)
}

/// Where the lanes of a computation would lie if some input came to it without a move.
#[derive(Clone)]
struct Layout {
    /// A type of that shape.
    shape: Type,
    /// For each lane: its place in that shape. Equal lanes may share one, and a poison lane has none.
    places: Rc<[Option<u32>]>,
    /// How many moves that would spare.
    moves: u32,
}

impl Layout {
    fn seed(&self, extractor: &mut Extractor, id: InstanceId) -> Seed {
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
fn layouts_of_inputs(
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
        let may_skip = !head.can_trap()
            && !matches!(head.op, Op::Lanewise(op) if op.function == crate::ir::Function::Select);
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
