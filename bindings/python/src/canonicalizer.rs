//! Runs on text and on SPIR-V, without the interpreter's lock.

use std::collections::BTreeMap;

use lanefold::{OptionError, Threads};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::error;

#[pyclass(frozen, module = "lanefold._native")]
pub struct Canonicalizer {
    inner: lanefold::Canonicalizer,
    threads: Threads,
}

/// It becomes Python objects only if the caller asks for them.
#[pyclass(frozen, module = "lanefold._native")]
pub struct Report(lanefold::Report);

/// The fields of the dataclass `Report`.
#[derive(IntoPyObject)]
struct ReportFields {
    ops_before: usize,
    ops_after: usize,
    moves_before: usize,
    moves_after: usize,
    rounds: usize,
    budgets_reached: usize,
    rules_fired: BTreeMap<&'static str, usize>,
    seconds: BTreeMap<&'static str, f64>,
}

/// The fields of the dataclass `Explanation`.
#[derive(IntoPyObject)]
struct ExplanationFields {
    text: String,
    line: Option<usize>,
    column: Option<usize>,
    rules: Vec<&'static str>,
}

#[pymethods]
impl Canonicalizer {
    #[new]
    fn new(options: Vec<(String, String)>, threads: usize, explain: bool) -> PyResult<Self> {
        let inner = lanefold::Canonicalizer::new().explain(explain);
        match options.iter().try_fold(inner, |inner, (name, value)| inner.option(name, value)) {
            Ok(inner) => Ok(Canonicalizer { inner, threads: Threads::at_most(threads) }),
            Err(error @ OptionError::Unknown(_)) => Err(PyTypeError::new_err(error.to_string())),
            Err(error) => Err(PyValueError::new_err(error.to_string())),
        }
    }

    fn run_text(&self, py: Python, text: String) -> PyResult<(String, Report)> {
        let outcome = py.detach(|| self.threads.for_bytes(&self.inner, text.len(), |it| it.run_text(text)));
        let (text, report) = outcome.map_err(|error| error::in_text(&error, error.to_string()))?;
        Ok((text, Report(report)))
    }

    fn run_spirv(&self, py: Python, bytes: &[u8]) -> PyResult<(Vec<u8>, Report)> {
        let (size, bytes) = (bytes.len(), bytes.to_vec());
        let outcome =
            py.detach(|| self.threads.for_bytes(&self.inner, size, move |it| it.run_spirv_bytes(&bytes)));
        outcome.map(|(bytes, report)| (bytes, Report(report))).map_err(error::in_spirv)
    }
}

#[pymethods]
impl Report {
    fn fields(&self) -> (ReportFields, Vec<ExplanationFields>) {
        let report = &self.0;
        let fields = ReportFields {
            ops_before: report.before.ops,
            ops_after: report.after.ops,
            moves_before: report.before.moves,
            moves_after: report.after.moves,
            rounds: report.rounds,
            budgets_reached: report.budgets_reached,
            rules_fired: report.rules_fired.clone(),
            seconds: report.phases.iter().map(|&(phase, time)| (phase, time.as_secs_f64())).collect(),
        };
        let explanations = report.explanations.iter().map(|explanation| ExplanationFields {
            text: explanation.to_string(),
            line: explanation.span.map(|span| span.line()),
            column: explanation.span.map(|span| span.column()),
            rules: explanation.steps.iter().map(|&(rule, _)| rule).collect(),
        });
        (fields, explanations.collect())
    }
}
