//! Whether one module refines another.

use lanefold::soundness::{Checked, Checker, Counterexample, Verdict};
use lanefold::{Module, Threads};
use pyo3::prelude::*;

use crate::error;

/// The fields of the dataclass `Checked`, but for its counterexample.
#[derive(IntoPyObject)]
pub struct CheckedFields {
    function: Option<String>,
    verdict: &'static str,
    holds: bool,
    text: String,
}

/// The fields of the dataclass `Counterexample`.
#[derive(IntoPyObject)]
pub struct CounterexampleFields {
    place: String,
    lane: Vec<usize>,
    before: String,
    after: String,
    inputs: Vec<(String, String)>,
}

#[pyfunction]
pub fn check(
    py: Python,
    before: String,
    after: String,
    trials: std::num::NonZeroUsize,
    seed: u64,
    threads: usize,
) -> PyResult<Vec<(CheckedFields, Option<CounterexampleFields>)>> {
    let read = |name: &str, text: String| {
        let module = Module::parse(text).and_then(|module| module.verify().map(|()| module));
        module.map_err(|error| error::in_text(&error, format!("in `{name}`: {error}")))
    };
    let work = move || {
        let (before, after) = (read("before", before)?, read("after", after)?);
        let checked = Checker::new().trials(trials.get()).seed(seed).run(&before, &after);
        checked.map_err(|error| error::in_text(&error, error.to_string()))
    };
    Ok(py.detach(|| Threads::at_most(threads).run(work))?.into_iter().map(fields).collect())
}

fn fields(Checked { function, verdict, .. }: Checked) -> (CheckedFields, Option<CounterexampleFields>) {
    let (holds, text) = (verdict.holds(), verdict.to_string());
    let (verdict, counterexample) = match verdict {
        Verdict::Proved => ("proved", None),
        Verdict::Tested { .. } => ("tested", None),
        Verdict::Unknown(_) => ("unknown", None),
        Verdict::Wrong(found) => {
            let Counterexample { place, lane, before, after, inputs, .. } = *found;
            ("wrong", Some(CounterexampleFields { place, lane, before, after, inputs }))
        }
    };
    (CheckedFields { function, verdict, holds, text }, counterexample)
}
