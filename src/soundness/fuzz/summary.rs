//! What a fuzzing run has found.

use std::fmt;

use super::Failure;
use crate::soundness::{Program, Verdict};

/// Shrinking takes most of a run's time, and after this many failures it tells nothing new.
const MAX_FAILURES: u64 = 100;

/// The outcome of the cases so far.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The cases whose output is proved to refine them.
    pub proved: u64,
    /// The cases whose output refines them on each input that was tried.
    pub tested: u64,
    /// The cases on which the check could not tell.
    pub unknown: u64,
    /// The other cases, in groups.
    pub findings: Vec<Finding>,
}

/// The failures of one kind that shrink to the same ops.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// How they fail.
    pub kind: FindingKind,
    /// The names of those ops, sorted, without `arith.constant`.
    pub ops: Vec<String>,
    /// How many cases failed so.
    pub count: u64,
    /// The smallest program that they shrank to.
    pub program: Program,
    /// What went wrong with that program.
    pub detail: String,
    /// The command line that fails on it.
    pub command: String,
}

/// How a tool can fail.
///
/// ```
/// assert_eq!(lanefold::soundness::FindingKind::Crash.to_string(), "crash");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FindingKind {
    /// It panics, dies of a signal, or exits with a status above 1.
    Crash,
    /// It does not end in time.
    Hang,
    /// It reports an error, or writes something that is not a valid module.
    Invalid,
    /// Its output does not refine its input.
    Wrong,
    /// A second run changes its output. Only lanefold itself is held to this.
    Unstable,
}

impl Summary {
    /// The number of cases that have run.
    pub fn cases(&self) -> u64 {
        self.proved + self.tested + self.unknown + self.failures()
    }

    /// The number of cases that failed.
    pub fn failures(&self) -> u64 {
        self.findings.iter().map(|finding| finding.count).sum()
    }

    pub(super) fn is_full(&self) -> bool {
        self.failures() >= MAX_FAILURES
            || self.findings.iter().any(|finding| finding.kind == FindingKind::Hang)
    }

    /// The order in which outcomes arrive does not change the result.
    pub(super) fn record(&mut self, outcome: Result<Verdict, Finding>) {
        let mut new = match outcome {
            Ok(Verdict::Proved) => return self.proved += 1,
            Ok(Verdict::Tested { .. }) => return self.tested += 1,
            Ok(_) => return self.unknown += 1,
            Err(finding) => finding,
        };
        match self.findings.binary_search_by(|old| (old.kind, &old.ops).cmp(&(new.kind, &new.ops))) {
            Err(at) => self.findings.insert(at, new),
            Ok(at) => {
                let old = &mut self.findings[at];
                if new.size() < old.size() {
                    std::mem::swap(old, &mut new);
                }
                old.count += new.count;
            }
        }
    }
}

impl Finding {
    pub(super) fn new(Failure { kind, detail }: Failure, command: String, program: Program) -> Self {
        let names = program.statements().into_iter().map(|statement| statement.op_name().to_owned());
        let mut ops: Vec<String> = names.filter(|name| name != "arith.constant").collect();
        ops.sort_unstable();
        ops.dedup();
        Finding { kind, ops, count: 1, program, detail, command }
    }

    fn size(&self) -> impl Ord + use<> {
        let text = self.to_string();
        (self.program.ops(), self.program.to_string().len(), text)
    }
}

/// A `.mlir` file: the program, under a comment that says what goes wrong.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!("{}\n{}: {}", self.command, self.kind, self.detail);
        let mut lines = heading.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        lines.try_for_each(|line| writeln!(f, "// {}", line.trim_end()))?;
        self.program.fmt(f)
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            FindingKind::Crash => "crash",
            FindingKind::Hang => "hang",
            FindingKind::Invalid => "invalid",
            FindingKind::Wrong => "wrong",
            FindingKind::Unstable => "unstable",
        })
    }
}
