//! Whether one module refines another.

use std::ffi::OsString;

use lanefold::soundness::{Checked, Checker, Counterexample, Solver, Verdict};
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
    lines: (Option<usize>, Option<usize>),
    inputs: Vec<(String, String)>,
}

/// Whether to use z3 if it is installed, or the words of a solver's command.
#[derive(FromPyObject)]
pub enum SolverChoice {
    Default(bool),
    Command(Vec<OsString>),
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the keywords of the Python function")]
pub fn check(
    py: Python,
    before: String,
    after: String,
    trials: std::num::NonZeroUsize,
    seed: u64,
    solver: SolverChoice,
    solver_steps: Option<u32>,
    threads: usize,
) -> PyResult<Vec<(CheckedFields, Option<CounterexampleFields>)>> {
    let read = |name: &str, text: String| {
        let module = Module::parse(text).and_then(|module| module.verify().map(|()| module));
        module.map_err(|error| error::in_text(&error, format!("in `{name}`: {error}")))
    };
    let work = move || {
        let solver = match solver {
            SolverChoice::Default(is_wanted) => is_wanted.then(Solver::z3),
            SolverChoice::Command(words) => words
                .split_first()
                .map(|(program, arguments)| Solver::new(program, arguments).probe())
                .transpose()?,
        };
        let (before, after) = (read("before", before)?, read("after", after)?);
        let checker = Checker::new().trials(trials.get()).seed(seed);
        let checked = match solver {
            Some(solver) => {
                checker.prove(&before, &after, &solver.steps(solver_steps.unwrap_or(Solver::STEPS)))
            }
            None => checker.run(&before, &after),
        };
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
            let Counterexample { place, lane, before, after, lines, inputs, .. } = *found;
            ("wrong", Some(CounterexampleFields { place, lane, before, after, lines: lines.into(), inputs }))
        }
    };
    (CheckedFields { function, verdict, holds, text }, counterexample)
}
