//! Asks an SMT solver, which runs as another process, whether a truth value can hold.

mod process;
mod script;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use self::process::Process;
use self::script::{Precision, Script};
use super::interpreter::Model;
use super::terms::{Bit, Terms};

/// A solver that reads SMT-LIB 2 on its standard input. Each thread that asks it gets a process of its own.
///
/// ```no_run
/// use lanefold::Module;
/// use lanefold::soundness::{Checker, Solver, Verdict};
///
/// let doubles = |op| Module::parse(format!(
///     "func.func @f(%x: i32) -> i32 {{
///        %one = arith.constant 1 : i32
///        %r = {op} : i32
///        return %r : i32
///      }}"
/// ));
/// let (sum, shift) = (doubles("arith.addi %x, %x")?, doubles("arith.shli %x, %one")?);
/// assert_eq!(Checker::new().prove(&sum, &shift, &Solver::z3())?[0].verdict, Verdict::Proved);
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Debug)]
pub struct Solver {
    program: OsString,
    arguments: Vec<OsString>,
    steps: u32,
    idle: Mutex<Vec<Process>>,
}

/// The solver could not tell.
pub(super) struct Unsure;

/// Inputs on which a truth value holds, if the solver has been told all that matters, or `None` if there are none.
type Answer = Result<Option<Model>, Unsure>;

impl Solver {
    /// The steps that one question may take at first, in the solver's own measure.
    pub const STEPS: u32 = 5_000_000;

    /// The `z3` on the `PATH`.
    pub fn z3() -> Self {
        Solver::new("z3", [""; 0])
    }

    /// The solver that this command starts, once there is a question for it. If it does not run, it proves nothing.
    /// A z3 is told to read its standard input.
    pub fn new(
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let (program, mut arguments): (OsString, Vec<OsString>) =
            (program.into(), arguments.into_iter().map(Into::into).collect());
        let is_z3 = Path::new(&program)
            .file_name()
            .and_then(OsStr::to_str)
            .is_some_and(|name| name.starts_with("z3"));
        arguments.extend((is_z3 && !arguments.contains(&"-in".into())).then(|| "-in".into()));
        Solver { program, arguments, steps: Solver::STEPS, idle: Mutex::default() }
    }

    /// Starts it now, and fails unless it answers a simple question.
    pub fn probe(self) -> io::Result<Self> {
        let mut process = Process::start(&self.program, &self.arguments)?;
        if process.ask("(set-logic QF_BV)\n(assert false)\n(check-sat)\n")?.trim() != "unsat" {
            return Err(io::Error::other("it does not answer SMT-LIB 2 on its standard input"));
        }
        Ok(Solver { idle: Mutex::new(vec![process]), ..self })
    }

    /// Sets the steps that one question may take, so that an answer does not depend on the machine or its load.
    pub fn steps(self, steps: u32) -> Self {
        Solver { steps: steps.max(1), ..self }
    }

    /// Most rewrites hold whatever a product or a rounding is, and that is far quicker to show. So it is tried first.
    pub(super) fn solve(&self, terms: &Terms, goal: Bit) -> Answer {
        if goal == Bit::FALSE {
            return Ok(None);
        }
        let rough = Script::new(terms, goal, Precision::Rough);
        match self.ask(&rough) {
            Ok(Some(_)) | Err(Unsure) if rough.leaves_out_arithmetic => {
                self.ask(&Script::new(terms, goal, Precision::Exact))
            }
            answer => answer,
        }
    }

    /// A process that fails is dropped, and its question stays open.
    fn ask(&self, script: &Script) -> Answer {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let ask = || {
            let process = idle().pop();
            let mut process = process.map_or_else(|| Process::start(&self.program, &self.arguments), Ok)?;
            // After an error it may have answered another question than ours, so only the bare word counts.
            let answer = match process.ask(&script.question(self.steps))?.trim() {
                "unsat" => Ok(None),
                "sat" => script.model(|request| process.ask(request).ok()).map(Some).ok_or(Unsure),
                _ => Err(Unsure),
            };
            idle().push(process);
            io::Result::Ok(answer)
        };
        if script.is_within(self.steps) { ask().unwrap_or(Err(Unsure)) } else { Err(Unsure) }
    }
}
