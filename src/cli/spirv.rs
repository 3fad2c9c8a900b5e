//! The main job and `verify` on a binary SPIR-V module.

use super::args::Filter;
use super::diagnostic::Diagnostic;
use super::input::Input;
use super::reports;
use crate::Canonicalizer;
use crate::spirv::{verify_spirv, words_of};

pub fn canonical(input: &Input, args: &Filter, canonicalizer: &Canonicalizer) -> Result<Vec<u8>, Diagnostic> {
    let (bytes, report) =
        canonicalizer.run_spirv_bytes(input.bytes()).map_err(|error| Diagnostic::new(&input.name, error))?;
    reports::print(&args.reports, &input.name, "", &[(0, report)])?;
    Ok(bytes)
}

pub fn verify(input: &Input) -> Result<(), Diagnostic> {
    let verified = words_of(input.bytes()).and_then(|words| verify_spirv(&words));
    verified.map_err(|error| Diagnostic::new(&input.name, error))
}
