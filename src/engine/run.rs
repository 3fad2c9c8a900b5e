//! A run over a module: its islands in batches, side by side, and then their edits.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::batch::{Batch, Module};
use super::bug::Bug;
use super::counts::Counts;
use super::edit::{self, Edit};
use super::extract::{Change, Extractor, Log};
use super::graph::{Graph, Picture, Rewriter};
use super::islands::Islands;
use super::options::Options;
use super::program::Program;
use super::recipes::RecipeBook;
use super::target::Prices;
use super::worklist;
use crate::ir::{Ir, OpId, Order};

/// A batch takes islands until it has this many ops. A module of one batch starts no thread.
const BATCH_OPS: usize = 1500;
/// A module is split anew at most this often, which keeps the time linear in the input.
const MAX_SPLITS: usize = 16;
/// A thread forgets its heads and recipes when it has more of those, or a larger book, than this.
const MAX_HEADS: usize = 1 << 16;
const MAX_BOOK_SIZE: usize = 1 << 20;

/// What a run did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub before: Counts,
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
}

/// The prices and recipes that runs with one target and one list of forbidden ops have worked out, a set for each
/// thread. It only saves time.
#[derive(Default)]
pub struct Memory(Mutex<Vec<(Graph, RecipeBook)>>);

impl Memory {
    fn lend<T>(&self, work: impl FnOnce(&mut Graph, &mut RecipeBook) -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tables = lock().pop().unwrap_or_default();
        let (graph, book) = &mut tables;
        let result = work(graph, book);
        if graph.heads().len() <= MAX_HEADS
            && book.size() <= MAX_BOOK_SIZE
            && graph.store().len() <= MAX_HEADS
        {
            graph.clear();
            graph.tables_mut().1.clear();
            lock().push(tables);
        }
        result
    }
}

/// Canonicalizes a valid module in place.
pub fn run(ir: &mut Ir, options: &Options, memory: &Memory) -> Result<Outcome, Bug> {
    let prices = Prices::new(options.target, options.forbidden);
    let mut outcome = Outcome::default();
    let mut clock = Instant::now();
    let mut lap = |phase: &mut Duration| *phase += std::mem::replace(&mut clock, Instant::now()).elapsed();
    for split in 1..=MAX_SPLITS {
        let order = Order::new(ir);
        let islands = Islands::new(ir, &order);
        if split == 1 {
            outcome.before = islands.counts;
        }
        lap(&mut outcome.splitting);
        let module = Module::new(ir, &islands);
        let rewrite = |batch: &&[&[OpId]]| {
            memory.lend(|graph, book| {
                let program = Program::new(&order, &islands.epochs, batch.iter().map(|ops| ops.len()).sum());
                rewrite(ir, &module, batch, Extractor::new(program, graph, book, &prices, *options))
            })
        };
        let mut all: Vec<&[OpId]> = islands.ops.iter().collect();
        // The large islands start first, so that the small ones can fill the other threads.
        all.sort_by_key(|ops| Reverse(ops.len() / BATCH_OPS));
        let batches = batches(&all);
        let results: Vec<_> = if batches.len() > 1 {
            batches.par_iter().with_max_len(1).map(rewrite).collect()
        } else {
            batches.iter().map(rewrite).collect()
        };
        let edits = results
            .into_iter()
            .map(|result| result.map(|done| outcome.add(done)))
            .collect::<Result<_, _>>()?;
        drop((module, all));
        drop(islands);
        lap(&mut outcome.rewriting);
        let applied = edit::apply(ir, &order, edits);
        (outcome.after, outcome.has_changed) = (applied.counts, outcome.has_changed || applied.has_changed);
        lap(&mut outcome.placing);
        if !applied.has_wider_effects || options.single_fold || options.takes_worst() {
            return Ok(outcome);
        }
    }
    outcome.budgets_reached += 1;
    Ok(outcome)
}

fn batches<'a>(islands: &'a [&'a [OpId]]) -> Vec<&'a [&'a [OpId]]> {
    let mut ops = 0;
    let is_full = |island: &&[OpId]| {
        ops += island.len();
        ops >= BATCH_OPS && std::mem::take(&mut ops) > 0
    };
    islands.split_inclusive(is_full).collect()
}

fn rewrite(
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
    /// Adds what a batch did, and hands its edit on.
    fn add(&mut self, (edit, mut log, passes): (Edit, Log, usize)) -> Edit {
        log.fired.iter().for_each(|&(rule, times)| *self.fired.entry(rule).or_default() += times);
        self.budgets_reached += log.budgets_reached;
        self.passes = self.passes.max(passes);
        self.changes.append(&mut log.changes);
        self.pictures.append(&mut log.pictures);
        edit
    }
}
