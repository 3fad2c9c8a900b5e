//! The engine: rewrites an [`Ir`] until a round changes nothing. It knows nothing of text or SPIR-V.
//!
//! A round removes dead ops, splits the rest into islands, gives each its own e-graph, and applies what
//! extraction chose. Each round depends on the IR alone, so a second run has nothing left to do.

mod counts;
mod edit;
mod extract;
mod graph;
mod lowering;
mod partition;
mod picture;
mod recipes;
mod survey;
mod target;
mod tidy;
mod uses;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::ir::{Ir, OpId, Order};
use edit::Edit;
use extract::Surroundings;
use partition::Groups;
use survey::Survey;
use target::Prices;

pub use counts::Counts;
pub use extract::journal::{BUILTINS, Change, Reason};
pub use graph::{Expr, Lane, Rule, RuleInfo, RuleKind, RuleSet, Term};
pub use picture::{Picture, PictureNode};
pub use recipes::static_position;
pub use target::{Cost, Generic, Llvm, Spirv, Target};

/// After this many rounds only changes that gain are made, so that equal forms cannot take turns.
const MAX_ROUNDS_WITH_TIES: usize = 12;
/// A run stops after this many rounds, which keeps its time linear in the input.
const MAX_ROUNDS: usize = 48;
/// Fewer ops than this are not worth starting threads for.
const MIN_PARALLEL_OPS: usize = 2000;
/// Islands differ widely in size, so a thread takes at most this many at a time.
const MAX_BATCH: usize = 4;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub target: &'a dyn Target,
    pub rules: &'a RuleSet,
    /// The names of ops that must not be introduced.
    pub forbidden: &'a [String],
    /// The names of the engine's own steps that are left out.
    pub disabled: &'a [String],
    /// One rule at most for each op, and no recipes.
    pub single_fold: bool,
    /// Whether a value takes its canonical form even where that costs the same.
    pub takes_ties: bool,
    /// Whether to list the changes.
    pub explains: bool,
    /// Whether to keep the e-graphs of the first round.
    pub pictures: bool,
    /// Whether to check each change as it is made.
    pub verify_each: bool,
}

impl<'a> Options<'a> {
    /// All built-in rules, for this target.
    pub fn new(target: &'a dyn Target) -> Self {
        static RULES: std::sync::LazyLock<RuleSet> =
            std::sync::LazyLock::new(|| RuleSet::new(crate::rewrites::all()));
        Options {
            target,
            rules: &RULES,
            forbidden: &[],
            disabled: &[],
            single_fold: false,
            takes_ties: true,
            explains: false,
            pictures: false,
            verify_each: false,
        }
    }

    fn allows(&self, step: RuleInfo) -> bool {
        !self.disabled.iter().any(|name| name == step.name)
    }
}

/// What a run did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub before: Counts,
    pub after: Counts,
    pub rounds: usize,
    pub fired: BTreeMap<&'static str, usize>,
    pub budgets_reached: usize,
    pub changes: Vec<Change>,
    pub pictures: Vec<Picture>,
    pub surveying: Duration,
    pub rewriting: Duration,
    pub placing: Duration,
}

/// A rule or a recipe made an op that is not valid. This is a fault of that rule, never of the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule {rule} is at fault: {problem}")]
pub struct Bug {
    pub rule: &'static str,
    pub problem: String,
    /// The op that was being rewritten.
    pub op: Option<OpId>,
}

impl Bug {
    fn new(rule: &'static str, problem: impl Into<String>) -> Self {
        Bug { rule, problem: problem.into(), op: None }
    }
}

/// Canonicalizes a valid module in place.
pub fn run(ir: &mut Ir, options: &Options) -> Result<Outcome, Bug> {
    let prices = Prices::new(options.target, options.forbidden);
    let max_rounds = if options.single_fold { 1 } else { MAX_ROUNDS };
    let mut run =
        Run { outcome: Outcome::default(), survey: Survey::default(), settled: FxHashSet::default() };
    let mut clock = Instant::now();
    let mut lap = |phase: &mut Duration| *phase += std::mem::replace(&mut clock, Instant::now()).elapsed();
    let mut order = Order::new(ir);
    run.outcome.before = Counts::of(ir, order.ops.iter().copied());
    run.outcome.after = run.outcome.before;
    run.survey.uses.add(ir, order.ops.iter().copied());
    loop {
        run.outcome.after -= tidy::tidy(ir, &mut order, &mut run.survey);
        if run.outcome.rounds == max_rounds {
            run.outcome.budgets_reached += usize::from(!options.single_fold);
            return Ok(run.outcome);
        }
        run.outcome.rounds += 1;
        let islands = run.survey.islands(ir, &order);
        lap(&mut run.outcome.surveying);
        let edits = run.rewrite(ir, &order, &islands, options, &prices)?;
        lap(&mut run.outcome.rewriting);
        if edits.is_empty() {
            return Ok(run.outcome);
        }
        let known = ir.ops.len();
        run.outcome.after.ops -= edits.iter().map(|edit| edit.erased.len()).sum::<usize>();
        let changed = edit::apply(ir, &order, &mut run.survey.uses, edits);
        run.outcome.after += Counts::of(ir, (known..ir.ops.len()).map(OpId::new));
        // A region that sees nothing outside itself, and did not change, is done.
        order = Order::without(ir, |region| !ir[region].traits.captures && !changed[region.index()]);
        lap(&mut run.outcome.placing);
    }
}

/// What carries over from round to round.
struct Run {
    outcome: Outcome,
    survey: Survey,
    /// The fingerprints of the islands that a round has left as they were.
    settled: FxHashSet<u64>,
}

impl Run {
    /// The edits of one round, none of them empty.
    fn rewrite(
        &mut self,
        ir: &Ir,
        order: &Order,
        islands: &Groups<OpId>,
        options: &Options,
        prices: &Prices,
    ) -> Result<Vec<Edit>, Bug> {
        let Run { outcome, survey, settled } = self;
        let takes_ties = options.takes_ties && outcome.rounds <= MAX_ROUNDS_WITH_TIES;
        let options = &Options { pictures: options.pictures && outcome.rounds == 1, takes_ties, ..*options };
        let around = Surroundings { ir, order, survey, options, prices };
        let extract = |ops: &&[OpId]| {
            let fingerprint = survey.fingerprint(ir, ops);
            (!settled.contains(&fingerprint)).then(|| (fingerprint, extract::extract(&around, ops)))
        };
        // The large islands start first, so that the small ones can fill the other threads.
        let mut islands: Vec<&[OpId]> = islands.iter().collect();
        islands.sort_by_key(|ops| Reverse(ops.len() / MIN_PARALLEL_OPS));
        let results: Vec<_> = if islands.len() > 1 && order.ops.len() >= MIN_PARALLEL_OPS {
            islands.par_iter().with_max_len(MAX_BATCH).filter_map(extract).collect()
        } else {
            islands.iter().filter_map(extract).collect()
        };
        let mut edits =
            Vec::from_iter(Some(tidy::fold_annotated(ir, order, survey)).filter(|edit| !edit.is_empty()));
        for (fingerprint, result) in results {
            let (edit, mut journal) = result?;
            if edit.is_empty() {
                settled.insert(fingerprint);
            } else {
                edits.push(edit);
            }
            journal.fired.iter().for_each(|&(rule, times)| *outcome.fired.entry(rule).or_default() += times);
            outcome.budgets_reached += journal.budgets_reached;
            outcome.changes.append(&mut journal.changes);
            outcome.pictures.extend(journal.picture);
        }
        Ok(edits)
    }
}
