//! Runs a job on each module of a text, in parallel where that pays.

use std::ops::Range;

use rayon::prelude::*;

use super::diagnostic::Diagnostic;
use super::progress::Progress;
use crate::Error;

const SEPARATOR: &str = "// -----";
/// Starting threads takes about as long as canonicalizing this much.
pub const PARALLEL_BYTES: u64 = 32 << 10;
const SHOWN_ERRORS: usize = 20;

/// Gives `job` the text of each module in `text`, the contents of the file `name`.
pub fn each_module<T: Send>(
    name: &str,
    text: &str,
    is_split: bool,
    job: impl Fn(&str) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Diagnostic> {
    let cases = cases(text, is_split);
    let progress = Progress::new(text.len() as u64, cases.len());
    let run = |case: &Range<usize>| {
        let outcome = job(&text[case.clone()]);
        progress.advance(case.len());
        outcome
    };
    let outcomes: Vec<_> = if cases.len() > 1 && text.len() as u64 >= PARALLEL_BYTES {
        cases.par_iter().map(run).collect()
    } else {
        cases.iter().map(run).collect()
    };

    let mut errors =
        cases.iter().zip(&outcomes).filter_map(|(case, outcome)| Some((case, outcome.as_ref().err()?)));
    let mut shown = errors
        .by_ref()
        .take(SHOWN_ERRORS)
        .map(|(case, error)| Diagnostic::in_text(name, text, case.start, error));
    let Some(mut all) = shown.next() else { return Ok(outcomes.into_iter().flatten().collect()) };
    shown.for_each(|next| all.append(next));
    if let hidden @ 1.. = errors.count() {
        all.append(Diagnostic::new(name, format_args!("{hidden} more modules are refused")));
    }
    Err(all)
}

/// Ends each module but the last with a separator, in place of the one that went with the comments.
pub fn restore_separators(modules: &mut [String]) {
    for module in modules.iter_mut().rev().skip(1) {
        module.truncate(module.trim_end_matches([' ', '\t']).len());
        let is_mid_line = !module.is_empty() && !module.ends_with(['\n', '\r']);
        let line_break = if module.ends_with("\r\n") { "\r\n" } else { "\n" };
        module.extend([if is_mid_line { line_break } else { "" }, SEPARATOR, line_break]);
    }
}

/// Each separator stays as a comment at the start of its module. A longer row of dashes is none.
fn cases(text: &str, is_split: bool) -> Vec<Range<usize>> {
    let separators = memchr::memmem::find_iter(if is_split { text.as_bytes() } else { &[] }, SEPARATOR);
    let mut bounds = vec![0];
    bounds.extend(separators.filter(|at| !text[at + SEPARATOR.len()..].starts_with('-')));
    bounds.push(text.len());
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
