//! A round of the e-graphs over a module: its islands in batches, side by side, and then their edits.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::batch::{Batch, Module};
use super::bug::Bug;
use super::caches::Memory;
use super::counts::Counts;
use super::edit::{self, Edit};
use super::extract::{Change, Extractor, Log};
use super::graph::{Picture, Rewriter};
use super::islands::{Islands, Touched};
use super::options::Options;
use super::program::Program;
use super::targets::Prices;
use super::worklist;
use crate::ir::{Ir, OpId, Order};

/// A batch takes islands until it has this many ops. A module of one batch starts no thread.
const BATCH_OPS: usize = 1500;

/// What a run did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// `None` until it is counted.
    pub before: Option<Counts>,
    pub after: Counts,
    pub has_changed: bool,
    /// The most passes that an island took.
    pub passes: usize,
    pub fired: BTreeMap<&'static str, usize>,
    pub budgets_reached: usize,
    pub changes: Vec<Change>,
    pub pictures: Vec<Picture>,
    pub splitting: Duration,
    pub rewriting: Duration,
    pub placing: Duration,
    pub following: Duration,
}

/// Rewrites the islands that are `touched`, and returns whether that may have given others more to fold.
pub fn rewrite(
    ir: &mut Ir,
    touched: &Touched,
    options: &Options,
    memory: &Memory,
    outcome: &mut Outcome,
) -> Result<bool, Bug> {
    let (prices, mut clock) = (Prices::new(options.target, options.forbidden), Instant::now());
    let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();
    let order = Order::new(ir);
    let islands = Islands::new(ir, &order);
    outcome.before.get_or_insert(islands.counts);
    outcome.splitting += lap();
    let module = Module::new(ir, &islands);
    let rewrite = |batch: &&[&[OpId]]| {
        memory.lend(|graph, book| {
            let program = Program::new(&order, &islands.epochs, batch.iter().map(|ops| ops.len()).sum());
            rewrite_batch(ir, &module, batch, Extractor::new(program, graph, book, &prices, *options))
        })
    };
    let mut all: Vec<&[OpId]> = islands.ops.iter().filter(|ops| touched.holds_any(ir, ops)).collect();
    // The large islands start first, so that the small ones can fill the other threads.
    all.sort_by_key(|ops| Reverse(ops.len() / BATCH_OPS));
    let batches = batches(&all);
    let results: Vec<_> = if batches.len() > 1 {
        batches.par_iter().with_max_len(1).map(rewrite).collect()
    } else {
        batches.iter().map(rewrite).collect()
    };
    let mut edits = Vec::with_capacity(results.len());
    for result in results {
        let (edit, log, passes) = result?;
        outcome.add(log);
        outcome.passes = outcome.passes.max(passes);
        edits.push(edit);
    }
    drop((module, all));
    drop(islands);
    outcome.rewriting += lap();
    let applied = edit::apply(ir, &order, edits);
    (outcome.after, outcome.has_changed) = (applied.counts, outcome.has_changed || applied.has_changed);
    outcome.placing += lap();
    Ok(applied.has_wider_effects)
}

fn batches<'a>(islands: &'a [&'a [OpId]]) -> Vec<&'a [&'a [OpId]]> {
    let mut ops = 0;
    let is_full = |island: &&[OpId]| {
        ops += island.len();
        ops >= BATCH_OPS && std::mem::take(&mut ops) > 0
    };
    islands.split_inclusive(is_full).collect()
}

fn rewrite_batch(
    ir: &Ir,
    module: &Module,
    islands: &[&[OpId]],
    mut extractor: Extractor,
) -> Result<(Edit, Log, usize), Bug> {
    let options = extractor.options;
    let mut rewriter = Rewriter::new(options.rules, extractor.prices, !options.single_fold);
    let (mut batch, mut passes, cut_short) = (Batch::new(module), 1, extractor.book.cut_short);
    for ops in islands {
        let island = batch.read(&mut extractor, ops);
        passes = passes.max(worklist::settle(
            &mut extractor,
            &mut rewriter,
            island,
            ir.data_layout(ir[ops[0]].block),
        )?);
    }
    extractor.log.budgets_reached += rewriter.exhausted + extractor.book.cut_short - cut_short;
    Ok((batch.write(&mut extractor), extractor.log, passes))
}

impl Outcome {
    pub(super) fn add(&mut self, mut log: Log) {
        log.fired.iter().for_each(|&(rule, times)| *self.fired.entry(rule).or_default() += times);
        self.budgets_reached += log.budgets_reached;
        self.changes.append(&mut log.changes);
        self.pictures.append(&mut log.pictures);
    }
}
