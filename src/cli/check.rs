//! `lanefold check`: whether one file refines another.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use rayon::prelude::*;

use super::diagnostic::Diagnostic;
use super::fuzz::{Words, counted, words};
use super::input::Input;
use super::{output, split};
use crate::Module;
use crate::soundness::{Checked, Checker, Solver, Verdict};

const UNKNOWN_STATUS: u8 = 3;

/// A module, after the number of lines that come before it in its file.
type Placed = (usize, Module);

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if every function is proved or tested, with 1 if one is wrong or a file \
                        is refused, and otherwise with 3 if one is unknown."
)]
pub struct Check {
    /// The input of the tool under test; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    before: PathBuf,
    /// Its output; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    after: PathBuf,
    /// Treat the text between `// -----` lines as modules of their own
    #[arg(long)]
    split_input_file: bool,
    /// Try this many inputs on a function that needs trials, and then its own constants
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..))]
    trials: u32,
    /// Pick another series of inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Prove with this SMT solver, which reads SMT-LIB 2 on standard input [default: z3, if it is installed]
    #[arg(long, value_name = "COMMAND", value_parser = words, value_hint = ValueHint::CommandString)]
    solver: Option<Words>,
    /// Use no solver, so that what would need one is only tested
    #[arg(long, conflicts_with = "solver")]
    no_solver: bool,
    /// Let the solver take this many of its own steps on one question
    #[arg(long, value_name = "N", default_value_t = Solver::STEPS, value_parser = clap::value_parser!(u32).range(1..))]
    solver_steps: u32,
}

impl Check {
    pub fn run(&self) -> Result<ExitCode, Diagnostic> {
        if self.before == Path::new("-") && self.after == self.before {
            clap::Error::raw(
                clap::error::ErrorKind::ArgumentConflict,
                "only one file can be standard input\n",
            )
            .exit();
        }
        let ((_, before), (name, after)) = (self.read(&self.before)?, self.read(&self.after)?);
        if before.len() != after.len() {
            let cause = format!(
                "it has {}, but the first file has {}",
                counted(after.len() as u64, "module"),
                before.len()
            );
            return Err(Diagnostic::new(name, cause));
        }
        let checker = Checker::new().seed(self.seed).trials(self.trials as usize);
        let solver = self.solver()?.map(|solver| solver.steps(self.solver_steps));
        let check = |((first, old), (second, new)): (&Placed, &Placed)| {
            let checker = checker.lines_before(*first, *second);
            solver.as_ref().map_or_else(|| checker.run(old, new), |solver| checker.prove(old, new, solver))
        };
        let modules: Result<Vec<_>, _> = before.par_iter().zip(&after).map(check).collect();
        let modules = modules.map_err(|error| Diagnostic::new(name, error))?;

        let mut report = String::new();
        let [mut proved, mut tested, mut wrong, mut unknown] = [0; 4];
        for (number, checked) in modules.iter().enumerate() {
            let module = if modules.len() > 1 { format!("module {}: ", number + 1) } else { String::new() };
            for Checked { function, verdict, .. } in checked {
                let function = function.as_ref().map_or("top level".into(), |name| format!("@{name}"));
                _ = writeln!(report, "{module}{function}: {verdict}");
                *match verdict {
                    Verdict::Proved => &mut proved,
                    Verdict::Tested { .. } => &mut tested,
                    Verdict::Wrong(_) => &mut wrong,
                    Verdict::Unknown(_) => &mut unknown,
                } += 1;
            }
        }
        let counts = [(proved, "proved"), (tested, "tested"), (wrong, "wrong"), (unknown, "unknown")];
        if proved + tested + wrong + unknown > 1 {
            let counts =
                counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
            _ = writeln!(report, "{}", counts.collect::<Vec<_>>().join(", "));
        }
        output::write(None, &[report])?;
        Ok(match (wrong, unknown) {
            (0, 0) => ExitCode::SUCCESS,
            (0, _) => ExitCode::from(UNKNOWN_STATUS),
            _ => ExitCode::FAILURE,
        })
    }

    fn solver(&self) -> Result<Option<Solver>, Diagnostic> {
        let Some(Words(program, arguments)) = &self.solver else {
            return Ok((!self.no_solver).then(Solver::z3));
        };
        let solver = Solver::new(program, arguments).probe();
        solver
            .map(Some)
            .map_err(|error| Diagnostic::new(program, format_args!("cannot run it as a solver: {error}")))
    }

    fn read(&self, path: &Path) -> Result<(String, Vec<Placed>), Diagnostic> {
        let input = Input::read(path)?;
        input.refuse_spirv("`check` compares only MLIR text")?;
        let verified = |text: &str| {
            let module = Module::parse(text)?;
            module.verify().map(|()| (memchr::memchr_iter(b'\n', text.as_bytes()).count(), module))
        };
        let mut modules = split::each_module(&input.name, input.text()?, self.split_input_file, verified)?;
        modules.iter_mut().fold(0, |before, (lines, _)| before + std::mem::replace(lines, before));
        Ok((input.name, modules))
    }
}
