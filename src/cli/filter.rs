//! The main job, and `verify`: on one input or on many.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;

use super::args::{Filter, Inputs};
use super::diagnostic::Diagnostic;
use super::input::Input;
use super::progress::Progress;
use super::{diff, output, reports, split};
use crate::{Canonicalizer, Module};

pub fn canonicalize(args: &Filter) -> Result<ExitCode, Diagnostic> {
    let canonicalizer = args.engine.0.clone().explain(args.reports.explain).dot(args.reports.dot.is_some());
    let canonicalizer = args.reports.dot_value.iter().fold(canonicalizer, Canonicalizer::dot_value);
    #[cfg(unix)]
    if args.in_place || args.output.iter().chain(&args.reports.dot).any(|path| path != "-") {
        super::signals::watch();
    }
    each_input(&args.inputs, |path, input| {
        let pieces = canonical(input, args, &canonicalizer)?;
        if args.output.is_none() && args.reports.dot.as_ref().is_some_and(|path| path == "-") {
            return Ok(None);
        }
        if !args.in_place && !args.diff {
            output::write(args.output.as_deref(), &pieces)?;
        } else if pieces.iter().try_fold(input.bytes(), |rest, piece| rest.strip_prefix(&piece[..]))
            != Some(&[])
        {
            if args.diff {
                return Ok(Some(diff::unified(path, input, &pieces.concat())));
            }
            output::write(Some(path), &pieces)?;
        }
        Ok(None)
    })
}

pub fn verify(inputs: &Inputs) -> Result<ExitCode, Diagnostic> {
    each_input(inputs, |_, input| {
        #[cfg(feature = "spirv")]
        if input.is_spirv() {
            return super::spirv::verify(input).map(|()| None);
        }
        split::each_module(&input.name, input.text()?, inputs.split_input_file, |text| {
            Module::verify_text(input.share(text))
        })?;
        Ok(None)
    })
}

/// The canonical form of an input, in pieces.
fn canonical(
    input: &Input,
    args: &Filter,
    canonicalizer: &Canonicalizer,
) -> Result<Vec<Vec<u8>>, Diagnostic> {
    #[cfg(feature = "spirv")]
    if input.is_spirv() {
        return Ok(vec![super::spirv::canonical(input, args, canonicalizer)?]);
    }
    let text = input.text()?;
    let runs = split::each_module(&input.name, text, args.inputs.split_input_file, |text| {
        let (output, report) = canonicalizer.run_text(input.share(text))?;
        let output = if args.drops_comments() { crate::without_comments(&output) } else { output };
        Ok((output, (text.len(), report)))
    })?;
    let (mut modules, reports): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    reports::print(&args.reports, &input.name, text, &reports)?;
    if args.drops_comments() {
        split::restore_separators(&mut modules);
    }
    Ok(modules.into_iter().map(String::into_bytes).collect())
}

/// Runs `job` on each file, and then prints the errors and the diffs that it returns, in the files' order.
fn each_input(
    inputs: &Inputs,
    job: impl Fn(&Path, &Input) -> Result<Option<String>, Diagnostic> + Sync,
) -> Result<ExitCode, Diagnostic> {
    let files = &inputs.files;
    let sizes = files.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len());
    let size: u64 = if files.len() > 1 { sizes.sum() } else { 0 };
    let progress = Progress::new(size, files.len());
    let run = |path: &PathBuf| {
        let input = Input::read(path)?;
        let outcome = job(path, &input);
        progress.advance(input.bytes().len());
        outcome
    };
    let outcomes: Vec<_> = if size >= split::PARALLEL_BYTES {
        files.par_iter().map(run).collect()
    } else {
        files.iter().map(run).collect()
    };
    drop(progress);
    let mut status = ExitCode::SUCCESS;
    for outcome in outcomes {
        match outcome {
            Ok(None) => continue,
            Ok(Some(diff)) => output::write(None, &[diff])?,
            Err(diagnostic) => diagnostic.print(),
        }
        status = ExitCode::FAILURE;
    }
    Ok(status)
}
