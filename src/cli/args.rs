//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;

use super::engine::Engine;
use super::pipeline::Pipeline;

/// Canonicalizes and folds MLIR's vector dialect and SPIR-V's composites. What it does not rewrite stays byte for byte.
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
    Check(super::check::Check),
    /// Look for programs on which lanefold, or another tool, fails
    Fuzz(super::fuzz::Fuzz),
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
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    passes: Passes,
}

/// The passes of mlir-opt that lanefold stands in for. Both are always on.
#[derive(clap::Args)]
#[command(next_help_heading = AS_IN_MLIR_OPT)]
struct Passes {
    /// Drop comments, as mlir-opt does; the pass is always on, and OPTIONS have no effect
    #[arg(long, value_name = "OPTIONS", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    canonicalize: Option<String>,
    /// The same
    #[arg(long, value_name = "OPTIONS", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    cse: Option<String>,
    /// The same, for a pipeline of only canonicalize and cse
    #[arg(short, long, value_name = "PIPELINE")]
    pass_pipeline: Option<Pipeline>,
}

impl Filter {
    /// Whether the output is for FileCheck, which would match the comments that hold its own patterns.
    /// `--in-place` and `--diff` are about the user's own files, which must not lose them.
    pub fn drops_comments(&self) -> bool {
        let Passes { canonicalize, cse, pass_pipeline } = &self.passes;
        (canonicalize.is_some() || cse.is_some() || pass_pipeline.is_some()) && !self.in_place && !self.diff
    }
}

/// What to tell besides the result.
#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Say on standard error which rules led to each changed value
    #[arg(long)]
    pub explain: bool,
    /// Print ops before and after, rules fired, budgets reached and times on standard error
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub stats: Option<StatsFormat>,
    /// Write the e-graph as Graphviz to this file, or in place of the result
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "-")]
    #[arg(conflicts_with_all = ["in_place", "diff"])]
    pub dot: Option<PathBuf>,
    /// Draw only the part of the e-graph that leads to the value of this name
    #[arg(long, value_name = "%NAME", requires = "dot")]
    pub dot_value: Option<String>,
    /// List the rules and steps, and exit
    #[arg(long)]
    pub list_rules: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum StatsFormat {
    Text,
    Json,
}

const AS_IN_MLIR_OPT: &str = "For RUN lines";

impl Args {
    /// Reads a command line. Bad usage ends the process with status 2.
    pub fn from_command_line(mut words: Vec<OsString>) -> Self {
        words.iter_mut().skip(1).take_while(|word| *word != "--").for_each(double_dash);
        let args = Args::parse_from(words);
        let Filter { inputs, in_place, diff, .. } = &args.filter;
        let refuse = |message: &str| Args::command().error(ErrorKind::ArgumentConflict, message).exit();
        if inputs.files.len() > 1 && !in_place && !diff {
            refuse(
                "several files need --in-place or --diff; an optional value needs its `=`, as in --unroll=16",
            );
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
