//! The layouts that are worth trying: those of a region's users, and those of its inputs.

use smallvec::SmallVec;

use super::inputs::layouts_of_inputs;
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
