//! Writes a result to standard output, or replaces a file with it in one step.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::diagnostic::Diagnostic;

/// Writes `pieces` in a row to `path`, which is standard output if it is `None` or `-`.
pub fn write(path: Option<&Path>, pieces: &[impl AsRef<[u8]>]) -> Result<(), Diagnostic> {
    let path = path.filter(|&path| path != "-");
    let outcome = path.map_or_else(|| write_to(io::stdout().lock(), pieces), |path| replace(path, pieces));
    let name = path.unwrap_or(Path::new("<stdout>")).display();
    outcome.map_err(|error| Diagnostic::new(name, format_args!("cannot write it: {error}")))
}

fn write_to(sink: impl Write, pieces: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 16, sink);
    pieces.iter().try_for_each(|piece| sink.write_all(piece.as_ref()))?;
    sink.flush()
}

fn replace(path: &Path, pieces: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe must not be renamed over.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write_to(File::create(path)?, pieces);
    }
    let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let new = tempfile::Builder::new().prefix(".lanefold").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    write_to(new.as_file(), pieces)?;
    new.persist(&target).map(drop).map_err(|failure| failure.error)
}
