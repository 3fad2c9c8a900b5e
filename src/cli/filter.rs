//! The main job, and `verify`: on one input or on many.

use std::path::Path;
use std::process::ExitCode;

use lanefold::Canonicalizer;
use rayon::prelude::*;

use crate::args::{Filter, Inputs};
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::{diff, output, split};

pub fn canonicalize(args: &Filter) -> Result<ExitCode, Diagnostic> {
    let canonicalizer = args.engine.canonicalizer();
    each_input(&args.inputs, |path, input| {
        let pieces = canonical(input, args, &canonicalizer)?;
        if !args.in_place && !args.diff {
            output::write(args.output.as_deref(), &pieces)?;
        } else if pieces.iter().try_fold(&input.bytes[..], |rest, piece| rest.strip_prefix(&piece[..]))
            != Some(&[])
        {
            if args.diff {
                return Ok(Some(diff::unified(&input.name, &input.bytes, &pieces.concat())));
            }
            output::write(Some(path), &pieces)?;
        }
        Ok(None)
    })
}

pub fn verify(inputs: &Inputs) -> Result<ExitCode, Diagnostic> {
    each_input(inputs, |_, input| {
        split::each_module(&input.name, input.text()?, inputs.split_input_file, |module| module.verify())?;
        Ok(None)
    })
}

/// The canonical form of an input, in pieces.
fn canonical(
    input: &Input,
    args: &Filter,
    canonicalizer: &Canonicalizer,
) -> Result<Vec<Vec<u8>>, Diagnostic> {
    split::each_module(&input.name, input.text()?, args.inputs.split_input_file, |mut module| {
        canonicalizer.run(&mut module)?;
        Ok(module.to_string().into_bytes())
    })
}

/// Runs `job` on each file, and then prints the errors and the diffs that it returns, in the files' order.
fn each_input(
    inputs: &Inputs,
    job: impl Fn(&Path, &Input) -> Result<Option<String>, Diagnostic> + Sync,
) -> Result<ExitCode, Diagnostic> {
    let files = &inputs.files;
    let run = |path: &std::path::PathBuf| job(path, &Input::read(path)?);
    let size = || files.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum::<u64>();
    let outcomes: Vec<_> = if files.len() > 1 && size() >= split::PARALLEL_BYTES {
        files.par_iter().map(run).collect()
    } else {
        files.iter().map(run).collect()
    };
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
