//! What a run tells its caller: counts, explanations and a picture of the e-graph.

mod dot;
mod explain;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::engine::{Counts, Outcome, RuleInfo};
use crate::error::Span;
use crate::ir::{Ir, OpId, Value};
use crate::module::Module;

pub(crate) use dot::dot;
pub use explain::{Alternative, Explanation};

/// What a run of a [`Canonicalizer`](crate::Canonicalizer) did.
///
/// ```
/// let mut module = lanefold::Module::parse("%unused = vector.step : vector<4xindex>")?;
/// let report = lanefold::Canonicalizer::new().run(&mut module)?;
/// assert_eq!((report.before.ops, report.after.ops), (1, 0));
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The size of the input.
    pub before: Counts,
    /// The size of the output.
    pub after: Counts,
    /// The most passes that a part of the module took. The last pass over each changes nothing.
    pub rounds: usize,
    /// By name: how often each rule led to a change.
    pub rules_fired: BTreeMap<&'static str, usize>,
    /// How often a search stopped at its step budget. The output is right all the same.
    pub budgets_reached: usize,
    /// The time of each phase. Where parts of a text ran side by side, it is their sum.
    pub phases: Vec<(&'static str, Duration)>,
    /// With [`explain`](crate::Canonicalizer::explain): one entry for each changed value, in source order.
    pub explanations: Vec<Explanation>,
    /// With [`dot`](crate::Canonicalizer::dot): the e-graph as Graphviz, with the chosen term marked.
    pub dot: Option<String>,
    /// With [`unroll`](crate::Canonicalizer::unroll): the SPIR-V loops that are marked `Unroll` and have stayed.
    pub kept_loops: Vec<KeptLoop>,
}

/// A loop that asked to be unrolled, and was not. It prints as one sentence.
///
/// ```
/// let (_, report) = lanefold::Canonicalizer::new().unroll(16).run_text(String::new())?;
/// assert!(report.kept_loops.iter().map(lanefold::KeptLoop::to_string).next().is_none());
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeptLoop {
    /// The label of its header in the output.
    pub header: String,
    /// Why it has stayed, as one clause.
    pub reason: &'static str,
}

impl std::fmt::Display for KeptLoop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the loop at {} is not unrolled: {}", self.header, self.reason)
    }
}

impl Report {
    /// Adds the counts and times of a run on another module. `rounds` becomes the larger of the two.
    ///
    /// ```
    /// let (_, one) = lanefold::Canonicalizer::new().run_text("%unused = vector.vscale".to_owned())?;
    /// let mut both = one.clone();
    /// both.include(&one);
    /// assert_eq!((both.before.ops, both.rounds), (2, one.rounds));
    /// # Ok::<(), lanefold::Error>(())
    /// ```
    pub fn include(&mut self, other: &Report) {
        self.before += other.before;
        self.after += other.after;
        self.rounds = self.rounds.max(other.rounds);
        self.budgets_reached += other.budgets_reached;
        self.kept_loops.extend_from_slice(&other.kept_loops);
        self.count_rules(&other.rules_fired);
        other.phases.iter().for_each(|&(phase, time)| self.spend(phase, time));
    }

    /// Adds what one run of the engine did.
    pub(crate) fn add(
        &mut self,
        names: &impl Names,
        outcome: Outcome,
        rules: impl Iterator<Item = RuleInfo>,
    ) {
        self.rounds += outcome.passes;
        self.budgets_reached += outcome.budgets_reached;
        self.count_rules(&outcome.fired);
        self.spend("split", outcome.splitting);
        self.spend("rewrite", outcome.rewriting);
        self.spend("place", outcome.placing);
        self.spend("flow", outcome.following);
        self.explanations.extend(explain::explain(names, outcome.changes, rules));
    }

    fn count_rules(&mut self, fired: &BTreeMap<&'static str, usize>) {
        fired.iter().for_each(|(rule, times)| *self.rules_fired.entry(rule).or_default() += times);
    }

    /// Does `work` as part of a phase.
    pub(crate) fn timed<T>(&mut self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.spend(phase, start.elapsed());
        result
    }

    /// Adds to the time of a phase.
    pub(crate) fn spend(&mut self, phase: &'static str, time: Duration) {
        match self.phases.iter_mut().find(|(known, _)| *known == phase) {
            Some((_, total)) => *total += time,
            None => self.phases.push((phase, time)),
        }
    }
}

/// What a front end calls the ops and values of its IR.
pub(crate) trait Names {
    fn ir(&self) -> &Ir;
    fn value_name(&self, value: Value) -> Option<String>;

    fn op_name(&self, op: OpId) -> &str {
        self.ir()[op].op.name()
    }

    fn spans(&self, ops: impl Iterator<Item = OpId>) -> Vec<Option<Span>> {
        ops.map(|_| None).collect()
    }
}

impl Names for Module {
    fn ir(&self) -> &Ir {
        self.ir()
    }

    fn value_name(&self, value: Value) -> Option<String> {
        self.value_name(value)
    }

    fn op_name(&self, op: OpId) -> &str {
        self.op_name(op)
    }

    fn spans(&self, ops: impl Iterator<Item = OpId>) -> Vec<Option<Span>> {
        self.spans(ops).collect()
    }
}
