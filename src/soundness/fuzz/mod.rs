//! Feeds generated programs to a tool, and shrinks and groups those on which it fails.

mod command;
mod own;
mod summary;

use std::ffi::OsString;
use std::io;
use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub use summary::{Finding, FindingKind, Summary};

use super::keys::key;
use super::refinement::Refinement;
use super::{Checker, Counterexample, Program, Verdict};
use crate::module::Module;

/// These few inputs already cover every kind of value, six vscales, poison lanes, aliasing and tight memory.
const TRIALS: usize = 8;

/// Property-based fuzzing of lanefold, or of any command that filters MLIR.
///
/// ```
/// use lanefold::soundness::Fuzzer;
///
/// let summary = Fuzzer::new().seed(3).cases(20).run(|_so_far| {})?;
/// assert_eq!((summary.cases(), summary.findings.len()), (20, 0));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fuzzer {
    seed: u64,
    cases: u64,
    command: Option<command::Command>,
    timeout: Duration,
    jobs: Option<NonZero<usize>>,
}

/// What is being fuzzed.
trait Subject: Sync {
    /// How many cases to examine at once: in the search, or while shrinking a failure of this kind.
    /// With 0, such a failure is not shrunk.
    fn batch(&self, shrinking: Option<FindingKind>) -> usize;

    /// One outcome for each case, up to the first that hangs.
    fn examine(&self, cases: &[Case], timeout: Duration) -> io::Result<Vec<Outcome>>;

    /// The command line that does to a file what `examine` does to this case.
    fn command_line(&self, case: &Case) -> String;
}

#[derive(Clone)]
struct Case {
    program: Program,
    /// Chooses the inputs to try, and lanefold's own options. It stays the same while the program shrinks.
    seed: u64,
}

/// A verdict other than wrong, or a failure.
type Outcome = Result<Verdict, Failure>;

#[derive(Clone, Debug)]
struct Failure {
    kind: FindingKind,
    detail: String,
}

impl Default for Fuzzer {
    fn default() -> Self {
        Fuzzer { seed: 0, cases: 1000, command: None, timeout: Duration::from_secs(10), jobs: None }
    }
}

impl Fuzzer {
    /// The name of the threads on which panics are caught and become findings. A panic hook can keep
    /// quiet about those.
    pub const SUBJECT_THREAD: &str = "lanefold under test";

    /// A fuzzer that gives lanefold 1,000 programs, under all its targets and options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Picks another series of programs.
    pub fn seed(self, seed: u64) -> Self {
        Fuzzer { seed, ..self }
    }

    /// Sets the number of programs.
    pub fn cases(self, cases: u64) -> Self {
        Fuzzer { cases, ..self }
    }

    /// Fuzzes a command that reads a module on standard input and writes one on standard output.
    pub fn against(
        self,
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Fuzzer { command: Some(command::Command { program: program.into(), arguments }), ..self }
    }

    /// Sets how long a run may take before it counts as a hang; 10 seconds at first. A command is then
    /// killed. lanefold's own thread cannot be, and runs on until the process ends.
    pub fn timeout(self, timeout: Duration) -> Self {
        Fuzzer { timeout, ..self }
    }

    /// Sets the number of threads, which is one for each core at first.
    pub fn jobs(self, jobs: NonZero<usize>) -> Self {
        Fuzzer { jobs: Some(jobs), ..self }
    }

    /// Runs the cases, and shows `progress` the summary each time that it grows. The run ends early after
    /// 100 failures or a hang. It fails only if the command cannot be started.
    pub fn run(&self, progress: impl FnMut(&Summary) + Send) -> io::Result<Summary> {
        let subject: &dyn Subject = self.command.as_ref().map_or(&own::Lanefold, |command| command);
        let batch = subject.batch(None);
        let shared = Mutex::new((Summary::default(), (0..self.cases).step_by(batch), progress));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let record = |case: Case, outcome: Outcome| {
            let outcome = match outcome {
                Ok(verdict) => Ok(verdict),
                Err(failure) => Err(self.shrink(subject, case, failure)?),
            };
            let (summary, _, progress) = &mut *lock();
            summary.record(outcome);
            progress(summary);
            io::Result::Ok(!summary.is_full())
        };

        // A command that fails on this would fail on everything.
        let nothing = Case { program: Program::empty(), seed: 0 };
        if let Some(failure @ Err(_)) = subject.examine(std::slice::from_ref(&nothing), self.timeout)?.pop() {
            record(nothing, failure)?;
            return Ok(std::mem::take(&mut lock().0));
        }

        let next_batch = || {
            let (summary, starts, _) = &mut *lock();
            starts.next().filter(|_| !summary.is_full())
        };
        let work = || {
            while let Some(first) = next_batch() {
                let seeds = (first..self.cases).take(batch).map(|number| key((self.seed, number)));
                let cases: Vec<Case> =
                    seeds.map(|seed| Case { program: Program::generate(seed), seed }).collect();
                let outcomes = subject.examine(&cases, self.timeout)?;
                for (case, outcome) in cases.into_iter().zip(outcomes) {
                    if !record(case, outcome)? {
                        break;
                    }
                }
            }
            io::Result::Ok(())
        };
        let jobs = self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(std::mem::take(&mut lock().0))
    }

    fn shrink(
        &self,
        subject: &dyn Subject,
        Case { program, seed }: Case,
        mut failure: Failure,
    ) -> io::Result<Finding> {
        let kind = failure.kind;
        let batch = subject.batch(Some(kind));
        let program = program.shrink(|candidates| {
            for (number, chunk) in candidates.chunks(batch.max(1)).enumerate().filter(|_| batch > 0) {
                let cases: Vec<Case> =
                    chunk.iter().map(|program| Case { program: program.clone(), seed }).collect();
                for (at, outcome) in subject.examine(&cases, self.timeout)?.into_iter().enumerate() {
                    if let Some(smaller) = outcome.err().filter(|other| other.kind == kind) {
                        failure = smaller;
                        return Ok(Some(number * batch + at));
                    }
                }
            }
            io::Result::Ok(None)
        })?;
        let case = Case { program, seed };
        Ok(Finding::new(failure, subject.command_line(&case), case.program))
    }
}

impl FindingKind {
    fn because(self, detail: impl ToString) -> Failure {
        Failure { kind: self, detail: detail.to_string() }
    }
}

fn checker(seed: u64, strict: bool) -> Checker {
    Checker { refinement: Refinement { seed, trials: TRIALS, strict }, ..Checker::new() }
}

fn read_output(text: String) -> Result<Module, Failure> {
    let module = Module::parse(text).and_then(|module| module.verify().map(|()| module));
    module.map_err(|error| FindingKind::Invalid.because(format_args!("in its output: {error}")))
}

fn outcome(verdict: Verdict) -> Outcome {
    match verdict {
        // Its lines are those of a batch of programs, and not of the file that is saved.
        Verdict::Wrong(example) => {
            Err(FindingKind::Wrong.because(Counterexample { lines: [None; 2], ..*example }))
        }
        other => Ok(other),
    }
}
