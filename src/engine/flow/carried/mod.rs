//! Chooses the layouts of the values that loops and branches pass on.
//!
//! A slot does not care how its lanes are arranged, any more than an elementwise op does. `columns` follows each lane
//! through both, `layouts` lets them all take after the values around them, and `repack` gives the slots such a layout,
//! with moves on either side that make up for it. The e-graphs then fold those moves, on a copy of the module, and the
//! layout is taken if the copy has become cheaper.

mod columns;
mod costs;
mod layouts;
mod repack;

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use self::columns::Columns;
use self::costs::Components;
use self::repack::Repacking;
use super::editor::Editor;
use super::junctions::Junctions;
use crate::engine::bug::Bug;
use crate::engine::caches::Memory;
use crate::engine::extract::Log;
use crate::engine::islands::Touched;
use crate::engine::options::{CARRIED_LAYOUT, Options};
use crate::engine::rounds;
use crate::engine::targets::{Cost, Prices};
use crate::engine::tiles;
use crate::ir::{Ir, OpId, Order};

/// So many sets of layouts are tried on one component at a time.
const MAX_TRIALS: usize = 3;

/// New layouts for the junctions of one web.
type Proposal = Vec<Repacking>;

/// Gives each component the first layouts that gain, which the next round of the e-graphs then makes good.
pub fn choose_carried_layouts(
    ir: &mut Ir,
    (order, junctions): &(Order, Junctions),
    (options, memory): (&Options, &Memory),
    touched: &mut Touched,
    log: &mut Log,
) -> Result<(), Bug> {
    let Some(columns) = options.allows(CARRIED_LAYOUT).then(|| Columns::new(ir, order, junctions)).flatten()
    else {
        return Ok(());
    };
    let mut candidates = layouts::candidates(&columns, junctions, options.leaves_holes);
    if candidates.is_empty() {
        return Ok(());
    }
    let components = Components::new(ir, order, junctions);
    let component = |it: &layouts::Candidate| components.of_junction(it.bins[0].0);
    candidates.sort_by_key(|it| (component(it), Reverse(it.gain)));
    let prices = Prices::new(options.target, options.forbidden);
    let prepare = |it: &layouts::Candidate| {
        memory.lend(|graph, book| {
            let heads = graph.tables_mut().0;
            let repack = |(number, bins): &(usize, Vec<_>)| {
                Repacking::new(junctions, *number, bins, (&mut *heads, &mut *book, &prices))
            };
            it.bins.iter().map(repack).collect::<Option<Proposal>>()
        })
    };

    // First the best of every web together, and then each by itself.
    let mut queues: Vec<(u32, VecDeque<Proposal>)> = Vec::new();
    for group in candidates.chunk_by(|a, b| component(a) == component(b)) {
        let mut webs = FxHashSet::default();
        let best: Vec<_> = group.iter().filter(|it| webs.insert(it.web)).collect();
        let together = (best.len() > 1).then(|| best.into_iter().filter_map(prepare).flatten().collect());
        let queue = together.into_iter().chain(group.iter().filter_map(prepare)).take(MAX_TRIALS);
        queues.push((component(&group[0]), queue.collect()));
    }
    let mut taken = Vec::new();
    loop {
        let tried: Vec<(u32, Proposal)> = queues
            .iter_mut()
            .filter_map(|(component, queue)| Some((*component, queue.pop_front()?)))
            .collect();
        if tried.is_empty() {
            break;
        }
        let gains = trial(ir, order, &components, &tried, (options, memory))?;
        let done: FxHashSet<u32> =
            tried.iter().zip(&gains).filter_map(|(it, gain)| gain.map(|_| it.0)).collect();
        queues.retain(|(component, _)| !done.contains(component));
        taken
            .extend(tried.into_iter().zip(gains).filter_map(|((_, proposal), gain)| Some((proposal, gain?))));
    }
    let mut editor = Editor::new(ir, options, touched, log);
    for (proposal, costs) in taken {
        for repacking in proposal {
            editor.note_rebuilt(CARRIED_LAYOUT, repacking.junction.owner, costs);
            repacking.apply(&mut editor);
        }
    }
    if editor.finish() {
        tiles::cut(ir, &mut Default::default(), (options, memory), touched, log)
    } else {
        Ok(())
    }
}

/// For each of the `tried` that gains: what its component costs before and after.
fn trial(
    ir: &Ir,
    order: &Order,
    components: &Components,
    tried: &[(u32, Proposal)],
    (options, memory): (&Options, &Memory),
) -> Result<Vec<Option<[Cost; 2]>>, Bug> {
    let options = &Options { explains: false, pictures: false, ..*options };
    let mut copy = ir.clone();
    keep_only_around(&mut copy, tried.iter().flat_map(|(_, proposal)| proposal).map(|it| it.junction.owner));
    let (mut touched, mut log) = (Touched::default(), Log::default());
    let mut editor = Editor::new(&mut copy, options, &mut touched, &mut log);
    let mut reshaped = Vec::new();
    for (component, proposal) in tried {
        reshaped.extend(proposal.iter().map(|repacking| (*component, repacking.apply(&mut editor))));
    }
    editor.finish();
    tiles::cut(&mut copy, &mut Default::default(), (options, memory), &mut touched, &mut log)?;
    rounds::rewrite(&mut copy, &touched, options, memory, &mut rounds::Outcome::default())?;
    let numbers: Vec<u32> = tried.iter().map(|&(component, _)| component).collect();
    Ok(components.gains(&numbers, (ir, order), (&copy, &reshaped), options.target))
}

/// Takes out the functions that hold none of `ops`, which spares a trial their time.
fn keep_only_around(ir: &mut Ir, ops: impl Iterator<Item = OpId>) {
    let (mut around, mut blocks) = (FxHashSet::default(), FxHashSet::default());
    for op in ops {
        let mut next = Some(op);
        while let Some(op) = next.filter(|&op| around.insert(op)) {
            blocks.insert(ir[op].block);
            next = ir.holder(op);
        }
    }
    for block in blocks {
        let mut ops = std::mem::take(&mut ir[block].ops);
        ops.retain(|op| {
            let it = &ir[*op];
            let stands_alone = it.operands.is_empty()
                && it.results.is_empty()
                && !it.regions.is_empty()
                && it.regions.iter().all(|&region| !ir[region].traits.captures);
            !stands_alone || ir[ir[block].region].traits.ordered || around.contains(op)
        });
        ir[block].ops = ops;
    }
}
