//! `lanefold check`: whether one file refines another.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use rayon::prelude::*;

use super::diagnostic::Diagnostic;
use super::fuzz::counted;
use super::input::Input;
use super::{output, split};
use crate::Module;
use crate::soundness::{Checked, Checker, Verdict};

const UNKNOWN_STATUS: u8 = 3;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if every function is proved or tested, with 1 if one is wrong or a file \
                        is refused, and otherwise with 3 if one is unknown."
)]
pub struct Check {
    /// The input of a folder; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    before: PathBuf,
    /// Its output; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    after: PathBuf,
    /// Treat the text between `// -----` lines as modules of their own
    #[arg(long)]
    split_input_file: bool,
    /// Try this many inputs on a function that cannot be proved
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..))]
    trials: u32,
    /// Pick another series of inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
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
        let modules: Result<Vec<_>, _> =
            before.par_iter().zip(&after).map(|(old, new)| checker.run(old, new)).collect();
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

    fn read(&self, path: &Path) -> Result<(String, Vec<Module>), Diagnostic> {
        let input = Input::read(path)?;
        input.refuse_spirv("`check` compares only MLIR text")?;
        let verified = |text: &str| Module::parse(text).and_then(|module| module.verify().map(|()| module));
        let modules = split::each_module(&input.name, input.text()?, self.split_input_file, verified)?;
        Ok((input.name, modules))
    }
}
