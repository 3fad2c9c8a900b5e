//! Why each value changed.

use std::fmt;

use rustc_hash::FxHashMap;

use super::Names;
use crate::engine::{self, Change, Cost, Reason, RuleInfo};
use crate::error::Span;

/// The rules that led from one op of the input to what stands in its place. It prints as one sentence.
///
/// ```
/// let mut module = lanefold::Module::parse(
///     "func.func @f(%v: vector<16xf32>) -> f32 {
///        %at = arith.constant -2 : index
///        %r = vector.extract %v[%at] : f32 from vector<16xf32>
///        return %r : f32
///      }",
/// )?;
/// let report = lanefold::Canonicalizer::new().explain(true).run(&mut module)?;
/// assert_eq!(report.explanations[0].to_string(), "%r: index -2 is out of range, so position -1, so poison");
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The name of the value, or else of its op.
    pub subject: String,
    /// The op, if the module came from text.
    pub span: Option<Span>,
    /// Each rule in turn: its name, and why it holds.
    pub steps: Vec<(&'static str, String)>,
    /// What stands in its place now.
    pub choice: Alternative,
    /// The next best that the last choice was between, which is often what stood there before.
    pub runner_up: Alternative,
}

/// One way to have a value. It prints as `vector.shuffle, at 1.20`.
///
/// ```
/// let mut module = lanefold::Module::parse(std::fs::read_to_string("examples/swap.mlir")?)?;
/// let report = lanefold::Canonicalizer::new().explain(true).run(&mut module)?;
/// assert_eq!(report.explanations[0].choice.to_string(), "vector.shuffle, at 1.20");
/// assert_eq!(report.explanations[0].runner_up.cost, lanefold::Cost::percent(480));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alternative {
    /// The name of the input value that it is, or else of its last op.
    pub name: String,
    /// The price of the ops that are there for its sake alone, and for that of the values that changed with it.
    pub cost: Cost,
}

impl fmt::Display for Alternative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at {}", self.name, self.cost)
    }
}

pub(super) fn explain(
    module: &impl Names,
    changes: Vec<Change>,
    rules: impl Iterator<Item = RuleInfo>,
) -> Vec<Explanation> {
    if changes.is_empty() {
        return Vec::new();
    }
    let (ir, summaries) =
        (module.ir(), rules.map(|rule| (rule.name, rule.summary)).collect::<FxHashMap<_, _>>());
    let step =
        |Reason { rule, detail }| (rule, detail.map_or_else(|| summaries[rule].to_owned(), String::from));
    // A later pass changes the ops of an earlier one, and that goes on the account of the input op.
    let key = |change: &Change| {
        let named = change.value.map(|value| ir[value].named_after.unwrap_or(value));
        let op = ir.input_op(change.op);
        (
            op,
            named
                .filter(|&value| ir[op].results.iter().any(|result| result == value))
                .or(ir[op].results.get(0)),
        )
    };
    let mut changes: Vec<_> = changes.into_iter().map(|change| (key(&change), change)).collect();
    changes.sort_by_key(|&(key, _)| key);
    let spans = module.spans(changes.chunk_by(|a, b| a.0 == b.0).map(|group| group[0].0.0));
    let explain = |(group, span): (&[(_, Change)], _)| {
        let (op, value): (_, Option<_>) = group[0].0;
        let mut steps: Vec<_> =
            group.iter().flat_map(|(_, change)| change.reasons.iter().cloned()).map(step).collect();
        steps.dedup();
        let subject =
            value.and_then(|value| module.value_name(value)).unwrap_or_else(|| module.op_name(op).to_owned());
        let named = |engine::Alternative { op, value, cost }| Alternative {
            name: value.and_then(|value| module.value_name(value)).unwrap_or_else(|| op.to_owned()),
            cost,
        };
        let last = &group[group.len() - 1].1;
        Explanation { subject, span, steps, choice: named(last.choice), runner_up: named(last.runner_up) }
    };
    changes.chunk_by(|a, b| a.0 == b.0).zip(spans).map(explain).collect()
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.subject)?;
        let mut before: Option<&str> = None;
        for (_, why) in &self.steps {
            // A step that opens with the conclusion of the one before goes on from there.
            let conclusion =
                before.and_then(|before| before.rsplit_once(", so ")).map(|(_, conclusion)| conclusion);
            match conclusion.and_then(|conclusion| why.strip_prefix(conclusion)) {
                Some(rest) => f.write_str(rest)?,
                None => write!(f, "{}{why}", if before.is_some() { "; then " } else { "" })?,
            }
            before = Some(why);
        }
        Ok(())
    }
}
