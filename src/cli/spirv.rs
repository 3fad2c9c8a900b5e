//! The main job and `verify` on a binary SPIR-V module.

use lanefold::{Canonicalizer, SpirvError};

use crate::args::Filter;
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::reports;

pub fn canonical(input: &Input, args: &Filter, canonicalizer: &Canonicalizer) -> Result<Vec<u8>, Diagnostic> {
    let (words, report) = with_words(input, |words| canonicalizer.run_spirv(words))?;
    reports::print(&args.reports, &input.name, "", &[(0, report)])?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub fn verify(input: &Input) -> Result<(), Diagnostic> {
    with_words(input, lanefold::verify_spirv)
}

fn with_words<T>(input: &Input, job: impl FnOnce(&[u32]) -> Result<T, SpirvError>) -> Result<T, Diagnostic> {
    let outcome = match input.bytes().as_chunks() {
        (words, []) => job(&words.iter().copied().map(u32::from_le_bytes).collect::<Vec<_>>()),
        (words, _) => Err(SpirvError::Malformed {
            offset: words.len(),
            message: "the module ends inside a word".into(),
        }),
    };
    outcome.map_err(|error| Diagnostic::new(&input.name, error))
}
