//! Runs the engine over a module.

use crate::error::Error;
use crate::module::Module;

/// Canonicalizes modules.
#[derive(Default)]
#[non_exhaustive]
pub struct Canonicalizer {}

/// What a run did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {}

impl Canonicalizer {
    /// A canonicalizer with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Verifies `module`.
    pub fn run(&self, module: &mut Module) -> Result<Report, Error> {
        module.verify()?;
        Ok(Report::default())
    }
}
