//! lanefold itself as the subject, under every target and option.

use std::any::Any;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, panic, thread};

use super::{Case, Finding, FindingKind, Fuzzer, Outcome, Subject, checker, outcome, read_output};
use crate::canonicalizer::Canonicalizer;
use crate::error::Error;
use crate::module::Module;
use crate::options::OptionInfo;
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
        Settings::new(case.seed).command_line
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
    let after = read_output(output.clone())?;
    let verdict = outcome(checker(*seed, true).run_on_valid(&before, &after, None).swap_remove(0).verdict)?;
    if settings.settles {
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

/// One choice of lanefold's options.
struct Settings {
    canonicalizer: Canonicalizer,
    command_line: String,
    /// Whether a second run must change nothing.
    settles: bool,
}

impl Settings {
    fn new(seed: u64) -> Self {
        const MOVES: [&str; 6] =
            ["shuffle", "shape_cast", "broadcast", "transpose", "from_elements", "extract"];
        let mut rng = fastrand::Rng::with_seed(seed);
        let targets = OptionInfo::ALL[0].choices();
        let (target, _) = targets[rng.usize(..targets.len())];
        let mut canonicalizer =
            Canonicalizer::new().option("target", target).expect("it is one of the choices");
        let mut command_line = format!("lanefold --target {target}");
        if let Some(op) = MOVES.get(rng.usize(..8 * MOVES.len())) {
            canonicalizer = canonicalizer.forbid(format!("vector.{op}"));
            command_line += &format!(" --forbid vector.{op}");
        }
        if rng.bool() {
            canonicalizer = canonicalizer.unroll(8);
            command_line += " --unroll=8";
        }
        let (single_fold, verify_each) = (rng.u8(..12) == 0, rng.u8(..8) == 0);
        command_line.extend(single_fold.then_some(" --single-fold"));
        command_line.extend(verify_each.then_some(" --verify-each"));
        let canonicalizer = canonicalizer.single_fold(single_fold).verify_each(verify_each);
        Settings { canonicalizer, command_line, settles: !single_fold }
    }

    fn apply(&self, mut module: Module) -> Result<String, Error> {
        self.canonicalizer.run(&mut module)?;
        Ok(module.to_string())
    }
}
