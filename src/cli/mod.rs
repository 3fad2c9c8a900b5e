//! The `lanefold` command. Files, flags and exit codes live here; the rest sees only text and words.
//!
//! It is part of the library so that the Python package can be the command too.

mod args;
mod check;
mod diagnostic;
mod diff;
mod engine;
mod filter;
mod fuzz;
mod input;
mod output;
mod pipeline;
mod progress;
mod reports;
#[cfg(unix)]
mod signals;
#[cfg(feature = "spirv")]
mod spirv;
mod split;

use std::ffi::OsString;
use std::process::ExitCode;

use self::args::{Args, Command};
use self::diagnostic::Diagnostic;

/// Runs the command, as the whole job of a process: it may end it, and changes its signal mask.
pub fn main(command_line: Vec<OsString>) -> ExitCode {
    run(Args::from_command_line(command_line)).unwrap_or_else(|diagnostic| {
        diagnostic.print();
        ExitCode::FAILURE
    })
}

fn run(args: Args) -> Result<ExitCode, Diagnostic> {
    match args.command {
        None if args.filter.reports.list_rules => reports::list_rules(),
        None => filter::canonicalize(&args.filter),
        Some(Command::Verify(inputs)) => filter::verify(&inputs),
        Some(Command::Check(check)) => check.run(),
        Some(Command::Fuzz(fuzz)) => fuzz.run(),
        Some(Command::Completions { shell }) => {
            output::write(None, &[Args::completions(shell)])?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
