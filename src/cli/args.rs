//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand, ValueHint};
use clap_complete::Shell;
use lanefold::Canonicalizer;

/// Canonicalizes and folds MLIR's vector dialect. What it does not rewrite stays byte for byte.
#[derive(Parser)]
#[command(name = "lanefold", version, args_conflicts_with_subcommands = true, args_override_self = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub filter: Filter,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check files without changing them
    Verify(Inputs),
    /// Check that AFTER refines BEFORE, function by function
    Check(crate::check::Check),
    /// Look for programs on which lanefold, or another folder, fails
    Fuzz(crate::fuzz::Fuzz),
    /// Print a script that completes this command in a shell
    Completions { shell: Shell },
}

/// What to read.
#[derive(clap::Args)]
pub struct Inputs {
    /// The files to read; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
    /// Treat the text between `// -----` lines as modules of their own
    #[arg(long)]
    pub split_input_file: bool,
    /// Always on; accepted as in mlir-opt
    #[arg(long, help_heading = AS_IN_MLIR_OPT)]
    allow_unregistered_dialect: bool,
}

/// The arguments of the main job.
#[derive(clap::Args)]
pub struct Filter {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// Rewrite each file that is not canonical
    #[arg(short, long, conflicts_with_all = ["output", "diff"])]
    pub in_place: bool,
    /// Print the changes as a unified diff, and exit with 1 if there are any
    #[arg(long, conflicts_with = "output")]
    pub diff: bool,
    #[command(flatten)]
    pub engine: Engine,
    /// Always on; accepted as in mlir-opt
    #[arg(long, help_heading = AS_IN_MLIR_OPT)]
    canonicalize: bool,
    /// Always on; accepted as in mlir-opt
    #[arg(long, help_heading = AS_IN_MLIR_OPT)]
    cse: bool,
}

/// The options of the [`Canonicalizer`].
#[derive(clap::Args)]
pub struct Engine {}

impl Engine {
    pub fn canonicalizer(&self) -> Canonicalizer {
        Canonicalizer::new()
    }
}

const AS_IN_MLIR_OPT: &str = "For RUN lines";

impl Args {
    /// The arguments of this process. Bad usage ends it with status 2.
    pub fn from_command_line() -> Self {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        words.iter_mut().skip(1).take_while(|word| *word != "--").for_each(double_dash);
        let args = Args::parse_from(words);
        let Filter { inputs, in_place, diff, .. } = &args.filter;
        let refuse = |message: &str| Args::command().error(ErrorKind::ArgumentConflict, message).exit();
        if inputs.files.len() > 1 && !in_place && !diff {
            refuse("several files need --in-place or --diff");
        }
        if *in_place && inputs.files.iter().any(|file| file == "-") {
            refuse("--in-place needs files, not standard input");
        }
        args
    }

    pub fn completions(shell: Shell) -> Vec<u8> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Args::command(), "lanefold", &mut script);
        script
    }
}

/// LLVM's tools take long options with one dash too.
fn double_dash(word: &mut OsString) {
    let Some(option) = word.to_str().and_then(|word| word.strip_prefix('-')) else { return };
    let name = option.split('=').next().filter(|name| name.len() > 1 && !name.starts_with('-'));
    let is_long = |name| {
        matches!(name, "help" | "version")
            || Args::command().get_arguments().any(|arg| arg.get_long() == Some(name))
    };
    if name.is_some_and(is_long) {
        *word = format!("--{option}").into();
    }
}
