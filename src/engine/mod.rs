//! The engine: rewrites an [`Ir`] until a round changes nothing. It knows nothing of text or SPIR-V.
//!
//! A round removes dead ops, splits the rest into islands, gives each its own e-graph, and applies what
//! extraction chose. Each round depends on the IR alone, so a second run has nothing left to do.

mod edit;
mod extract;
mod graph;
mod partition;
mod picture;
mod recipes;
mod survey;
mod target;
mod tidy;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::ir::{Ir, OpId, Order};
use extract::Surroundings;
use survey::Survey;
use target::Prices;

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

/// The size of a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// All ops, at any depth.
    pub ops: usize,
    /// The ops that [move lanes](crate::Op::is_move).
    pub moves: usize,
}

impl Counts {
    fn of(ir: &Ir, order: &Order) -> Self {
        Counts { ops: order.ops.len(), moves: order.ops.iter().filter(|&&op| ir[op].op.is_move()).count() }
    }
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
    let mut outcome = Outcome::default();
    let mut survey = Survey::default();
    let mut settled = FxHashSet::default();
    let mut clock = Instant::now();
    let mut lap = |phase: &mut Duration| *phase += std::mem::replace(&mut clock, Instant::now()).elapsed();
    loop {
        let mut order = Order::new(ir);
        if outcome.rounds == 0 {
            outcome.before = Counts::of(ir, &order);
        }
        survey.meet(ir, &order);
        survey.remove_dead(ir, &mut order);
        if tidy::merge_leaves(ir, &order, &survey) {
            survey.remove_dead(ir, &mut order);
        }
        if outcome.rounds == max_rounds {
            outcome.budgets_reached += usize::from(!options.single_fold);
            return Ok(Outcome { after: Counts::of(ir, &order), ..outcome });
        }
        outcome.rounds += 1;
        let islands = survey.islands(ir, &order);
        let unsettled =
            |ops| Some((ops, survey.fingerprint(ir, ops))).filter(|(_, print)| !settled.contains(print));
        let work: Vec<(&[OpId], u64)> = islands.iter().filter_map(unsettled).collect();
        lap(&mut outcome.surveying);
        if std::env::var_os("LFDEBUG").is_some() {
            eprintln!(
                "round: {} islands, {} ops, max {:?}",
                work.len(),
                work.iter().map(|w| w.0.len()).sum::<usize>(),
                work.iter().map(|w| w.0.len()).max()
            );
        }
        let takes_ties = options.takes_ties && outcome.rounds <= MAX_ROUNDS_WITH_TIES;
        let options = &Options { pictures: options.pictures && outcome.rounds == 1, ..*options };
        let around =
            Surroundings { ir, order: &order, survey: &survey, options, prices: &prices, takes_ties };
        let extract = |&(ops, _): &(&[OpId], u64)| extract::extract(&around, ops);
        let is_large =
            work.len() > 1 && work.iter().map(|(ops, _)| ops.len()).sum::<usize>() >= MIN_PARALLEL_OPS;
        let results: Vec<_> = if is_large {
            work.par_iter().map(extract).collect()
        } else {
            work.iter().map(extract).collect()
        };
        let mut edits = vec![tidy::fold_annotated(ir, &order, &survey)];
        for (result, (_, fingerprint)) in results.into_iter().zip(work) {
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
        lap(&mut outcome.rewriting);
        if edits.iter().all(edit::Edit::is_empty) {
            return Ok(Outcome { after: Counts::of(ir, &order), ..outcome });
        }
        edit::apply(ir, &order, edits);
        lap(&mut outcome.placing);
    }
}
