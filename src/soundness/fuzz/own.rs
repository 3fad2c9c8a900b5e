//! lanefold itself as the subject, under every target and option.

use std::any::Any;
use std::sync::mpsc;
use std::time::Duration;
use std::{fmt, io, panic, thread};

use super::{Case, Finding, FindingKind, Fuzzer, Outcome, Subject, checker, outcome};
use crate::engine::{self, Generic, Llvm, Spirv, Target};
use crate::error::Error;
use crate::module::Module;
use crate::soundness::Program;

pub struct Lanefold;

impl Subject for Lanefold {
    fn batch(&self, shrinking: Option<FindingKind>) -> usize {
        match shrinking {
            None => 256,
            // Each hang would leave a thread running.
            Some(FindingKind::Hang) => 0,
            Some(_) => 8,
        }
    }

    fn examine(&self, cases: &[Case], timeout: Duration) -> io::Result<Vec<Outcome>> {
        let (sender, receiver) = mpsc::channel();
        let work = cases.to_vec();
        thread::Builder::new().name(Fuzzer::SUBJECT_THREAD.into()).spawn(move || {
            work.iter()
                .try_for_each(|case| sender.send(panic::catch_unwind(|| examine(case)).unwrap_or_else(crash)))
        })?;
        let mut outcomes: Vec<Outcome> =
            cases.iter().map_while(|_| receiver.recv_timeout(timeout).ok()).collect();
        if outcomes.len() < cases.len() {
            outcomes.push(Err(FindingKind::Hang.because(format_args!("it did not end within {timeout:?}"))));
        }
        Ok(outcomes)
    }

    fn command_line(&self, case: &Case) -> String {
        Settings::new(case.seed).to_string()
    }
}

impl Program {
    /// Canonicalizes it under the target and options that `seed` picks, as [`Fuzzer`] does.
    /// This is for other fuzzing engines, so it does not catch panics.
    ///
    /// ```
    /// assert_eq!(lanefold::soundness::Program::from_choices(b"any bytes").failure(0), None);
    /// ```
    pub fn failure(self, seed: u64) -> Option<String> {
        let case = Case { program: self, seed };
        let failure = examine(&case).err()?;
        Some(Finding::new(failure, Lanefold.command_line(&case), case.program).to_string())
    }
}

fn examine(Case { program, seed }: &Case) -> Outcome {
    let settings = Settings::new(*seed);
    let invalid = |error: Error| FindingKind::Invalid.because(error);
    let before = Module::parse(program.to_string()).map_err(invalid)?;
    let output = settings.apply(before.clone()).map_err(invalid)?;
    let after = Module::parse(output.clone()).map_err(invalid)?;
    after.verify().map_err(invalid)?;
    let verdict = outcome(checker(*seed, true).run_on_valid(&before, &after).swap_remove(0).verdict)?;
    if !settings.single_fold {
        let again = settings.apply(after).map_err(invalid)?;
        if again != output {
            return Err(
                FindingKind::Unstable.because(format_args!("one run gives\n{output}and a second\n{again}"))
            );
        }
    }
    Ok(verdict)
}

fn crash(payload: Box<dyn Any + Send>) -> Outcome {
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
    Err(FindingKind::Crash.because(format_args!("it panicked: {}", message.unwrap_or("no message"))))
}

/// One choice of lanefold's options. It prints as a command line.
pub struct Settings {
    target: (&'static str, &'static dyn Target),
    forbidden: Option<&'static str>,
    single_fold: bool,
    unroll: bool,
    verify_each: bool,
}

impl Settings {
    pub fn new(seed: u64) -> Self {
        const TARGETS: [(&str, &dyn Target); 3] = [("generic", &Generic), ("llvm", &Llvm), ("spirv", &Spirv)];
        const MOVES: [&str; 6] = [
            "vector.shuffle",
            "vector.shape_cast",
            "vector.broadcast",
            "vector.transpose",
            "vector.from_elements",
            "vector.extract",
        ];
        let mut rng = fastrand::Rng::with_seed(seed);
        Settings {
            target: TARGETS[rng.usize(..TARGETS.len())],
            forbidden: MOVES.get(rng.usize(..8 * MOVES.len())).copied(),
            single_fold: rng.u8(..12) == 0,
            unroll: rng.bool(),
            verify_each: rng.u8(..8) == 0,
        }
    }

    fn apply(&self, mut module: Module) -> Result<String, Error> {
        module.verify()?;
        let forbidden: Vec<String> = self.forbidden.iter().map(|x| x.to_string()).collect();
        let options = engine::Options {
            forbidden: &forbidden,
            single_fold: self.single_fold,
            verify_each: self.verify_each,
            ..engine::Options::new(self.target.1)
        };
        engine::run(module.ir_mut(), &options)
            .map_err(|bug| Error::Bug { message: bug.to_string(), span: None })?;
        Ok(module.to_string())
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lanefold --target {}", self.target.0)?;
        self.forbidden.iter().try_for_each(|op| write!(f, " --forbid {op}"))?;
        let flags =
            [(self.single_fold, "single-fold"), (self.unroll, "unroll"), (self.verify_each, "verify-each")];
        flags.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, flag)| write!(f, " --{flag}"))
    }
}
