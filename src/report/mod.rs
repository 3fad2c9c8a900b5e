//! What a run tells its caller: counts, explanations and a picture of the e-graph.

mod dot;
mod explain;

use std::collections::BTreeMap;
use std::time::Duration;

use crate::engine::{Counts, Outcome};

pub(crate) use dot::dot;
pub use explain::Explanation;
pub(crate) use explain::explain;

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
    /// How often the engine went over the module. The last round changes nothing.
    pub rounds: usize,
    /// By name: how often each rule led to a change.
    pub rules_fired: BTreeMap<&'static str, usize>,
    /// How often a search stopped at its step budget. The output is right all the same.
    pub budgets_reached: usize,
    /// The time of each phase.
    pub phases: Vec<(&'static str, Duration)>,
    /// With [`explain`](crate::Canonicalizer::explain): one entry for each changed value, in source order.
    pub explanations: Vec<Explanation>,
    /// With [`dot`](crate::Canonicalizer::dot): the e-graph as Graphviz, with the chosen term marked.
    pub dot: Option<String>,
}

impl Report {
    pub(crate) fn new(outcome: &Outcome) -> Self {
        Report {
            before: outcome.before,
            after: outcome.after,
            rounds: outcome.rounds,
            rules_fired: outcome.fired.clone(),
            budgets_reached: outcome.budgets_reached,
            phases: vec![
                ("survey", outcome.surveying),
                ("rewrite", outcome.rewriting),
                ("place", outcome.placing),
            ],
            ..Report::default()
        }
    }
}
