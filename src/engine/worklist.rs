//! Passes over islands until each has come out of one as it went in.
//!
//! A pass starts from nothing but the island's ops. So the last one is the very pass that a second run would make.

use super::alternatives::{Roots, choose_layouts, replan_each, replan_webs};
use super::bug::Bug;
use super::extract::{Extractor, load};
use super::graph::Rewriter;
use super::islands::joins_islands;
use super::lanes::LISTED_LANES;
use super::options::RECIPE;
use super::partition::Partition;
use super::program::{Instance, InstanceId, Kind};
use crate::ir::{Constant, DataLayout, Op};

/// After this many passes only changes that gain are made, so that equal forms cannot take turns.
const MAX_PASSES_WITH_TIES: usize = 12;
/// An island is left after this many passes, which keeps the time linear in the input.
const MAX_PASSES: usize = 48;
/// Small islands share an e-graph until it has this many nodes, which spares them the growing of its tables.
const SHARED_NODES: usize = 512;
/// Folds may go through the lanes of an island's wide constants this many times.
const WIDE_READS: usize = 64;

/// An island as it was read.
pub struct Island {
    pub instances: Vec<InstanceId>,
    /// Whether it surely still hangs together: no op was dead or left out.
    pub is_connected: bool,
}

/// Brings an island to its final form, and returns the most passes that any part of it took.
pub fn settle(
    extractor: &mut Extractor,
    rewriter: &mut Rewriter,
    Island { instances, is_connected }: Island,
    layout: DataLayout,
) -> Result<usize, Bug> {
    let options = extractor.options;
    let live = extractor.program.live(instances);
    let mut work = Vec::new();
    if is_connected {
        work.push((live, 1));
    } else {
        split(extractor, live, 1, &mut work);
    }
    let mut most = 1;
    while let Some((island, pass)) = work.pop() {
        extractor.options.takes_ties = options.takes_ties && pass <= MAX_PASSES_WITH_TIES;
        most = most.max(pass);
        let live = make_pass(extractor, rewriter, island, layout, pass == 1)?;
        if extractor.commits > 0 && !options.single_fold && !options.takes_worst() {
            if pass < MAX_PASSES {
                split(extractor, live, pass + 1, &mut work);
            } else {
                extractor.log.budgets_reached += 1;
            }
        }
    }
    extractor.options = options;
    Ok(most)
}

/// Returns the instances that are live afterwards.
fn make_pass(
    extractor: &mut Extractor,
    rewriter: &mut Rewriter,
    island: Vec<InstanceId>,
    layout: DataLayout,
    is_first: bool,
) -> Result<Vec<InstanceId>, Bug> {
    // A step or a constant mask would meet the equal literal of an earlier island.
    let has_leaf =
        island.iter().any(|&id| extractor.program.arity(id) == 0 && !extractor.program[id].is_literal);
    let graph = &mut *extractor.graph;
    if graph.node_count() + 8 * island.len() > SHARED_NODES
        || graph.has_constant_ops
        || has_leaf
        || graph.data_layout != layout
        || extractor.options.pictures
    {
        graph.clear();
        graph.tables_mut().1.clear();
        graph.data_layout = layout;
    }
    extractor.begin_pass();
    extractor.program.spread_out(&island);
    extractor.graph.reads_wide_constants = can_fold_wide_constants(extractor, &island);
    extractor.log.budgets_reached += usize::from(!extractor.graph.reads_wide_constants);

    let (program, made) = (&extractor.program, extractor.program.len());
    // The unused result of a deinterleave may come to life.
    let siblings: Vec<_> = island
        .iter()
        .filter_map(|&id| program.sibling(id))
        .filter(|&id| !program[id].state.is_live)
        .collect();
    let roots = |extractor: &mut Extractor| {
        let program = &extractor.program;
        let ids = island
            .iter()
            .chain(&siblings)
            .copied()
            .chain(program.since(made).filter(|&id| !program[id].is_literal))
            .collect();
        let live = extractor.program.live(ids);
        Roots::new(extractor, live)
    };
    load(extractor, rewriter, &island)?;
    let mut current = roots(extractor);
    let has_moves = current.live.iter().any(|&id| extractor.program[id].is_mapped);
    let finds_recipes = extractor.options.allows(RECIPE);
    for (is_allowed, add_alternatives) in [
        (finds_recipes, replan_each as fn(&mut Extractor, &Roots)),
        (finds_recipes, replan_webs),
        (true, choose_layouts),
    ] {
        let commits = extractor.commits;
        if is_allowed && has_moves && !extractor.options.single_fold {
            add_alternatives(extractor, &current);
        }
        if extractor.commits > commits {
            current = roots(extractor);
        }
    }
    if is_first || extractor.commits > 0 {
        extractor.take_picture();
    }
    extractor.log.fault.take().map_or(Ok(current.live), Err)
}

/// A few words of input can ask for the lanes of a wide constant any number of times. Folding only some of those ops
/// would leave the rest to the next pass, and so on without end, so it is all or none.
fn can_fold_wide_constants(extractor: &Extractor, island: &[InstanceId]) -> bool {
    let program = &extractor.program;
    let is_wide = |id| extractor.lane_count(id) > LISTED_LANES as usize;
    let is_wide_constant = |id: InstanceId| {
        program[id].is_literal
            && matches!(extractor.head(id).op, Op::Constant(Constant::Dense(_)))
            && is_wide(id)
    };
    let (mut constants, mut work) = (Vec::new(), 0usize);
    let mut is_constant = Vec::new();
    for (rank, &id) in island.iter().enumerate() {
        let is_folded = |arg: InstanceId| {
            program[arg].kind != Kind::Outside && is_constant.get(program[arg].rank as usize) == Some(&true)
        };
        if is_wide(id) && program.args(id).any(|arg| is_wide_constant(arg) || is_folded(arg)) {
            constants.extend(program.args(id).filter(|&arg| is_wide_constant(arg)));
            work = work.saturating_add(if program[id].is_mapped { 0 } else { extractor.lane_count(id) });
            let folds = program.args(id).all(|arg| program[arg].is_literal || is_folded(arg));
            is_constant.resize(rank, false);
            is_constant.push(folds);
        }
    }
    constants.sort_unstable();
    constants.dedup();
    work / WIDE_READS <= island.len() + constants.iter().map(|&id| extractor.lane_count(id)).sum::<usize>()
}

/// Adds the islands that `live` falls into to the `work`, so that the first is taken first.
fn split(
    extractor: &mut Extractor,
    live: Vec<InstanceId>,
    pass: usize,
    work: &mut Vec<(Vec<InstanceId>, usize)>,
) {
    let (program, heads) = (&mut extractor.program, extractor.graph.heads());
    let mut partition = Partition::new(live.len());
    let mut outside = Vec::new();
    for &id in &live {
        if let Some(sibling) = program.sibling(id).filter(|&sibling| program[sibling].state.is_live) {
            partition.join(program[sibling].rank, program[id].rank);
        }
        for index in 0..program.arity(id) {
            let arg = program.arg(id, index);
            if program[arg].is_literal && !joins_islands(&heads[program[arg].head].op) {
                continue;
            }
            // A value from outside joins its users through the first of them.
            if program[arg].rank == Instance::UNRANKED {
                program[arg].rank = program[id].rank;
                outside.push(arg);
            }
            partition.join(program[arg].rank, program[id].rank);
        }
    }
    outside.into_iter().for_each(|id| program[id].rank = Instance::UNRANKED);
    if partition.is_one_set() {
        return work.push((live, pass));
    }
    let first = work.len();
    work.extend(
        partition
            .groups(live.iter().map(|&id| (program[id].rank, id)))
            .iter()
            .map(|ids| (ids.to_vec(), pass)),
    );
    work[first..].reverse();
}
