//! The `lanefold` command. Files, flags and exit codes live here; the library sees only text and words.

mod args;
mod check;
mod diagnostic;
mod diff;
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

use std::process::ExitCode;

use self::args::{Args, Command};
use self::diagnostic::Diagnostic;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run(Args::from_command_line()).unwrap_or_else(|diagnostic| {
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
