//! Writes a result to a stream, or replaces a file with it in one step.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::diagnostic::Diagnostic;

/// Linux follows no more either.
const MAX_LINKS: usize = 40;

/// Writes `pieces` in a row to `path`, which is standard output if it is `None` or `-`.
pub fn write(path: Option<&Path>, pieces: &[impl AsRef<[u8]>]) -> Result<(), Diagnostic> {
    let path = path.filter(|&path| path != "-");
    let outcome = path.map_or_else(|| write_to(io::stdout().lock(), pieces), |path| write_at(path, pieces));
    let name = path.unwrap_or(Path::new("<stdout>")).display();
    outcome.map_err(|error| Diagnostic::new(name, format_args!("cannot write it: {error}")))
}

fn write_to(sink: impl Write, pieces: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 16, sink);
    pieces.iter().try_for_each(|piece| sink.write_all(piece.as_ref()))?;
    sink.flush()
}

/// Follows links one by one, as the last may lead to a file that is yet to be made, or name a descriptor.
fn write_at(path: &Path, pieces: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        let folder = path.parent().unwrap_or(&path);
        #[cfg(unix)]
        if let Some(stream) = descriptor(folder, &path) {
            return write_to(stream?, pieces);
        }
        match fs::symlink_metadata(&path) {
            Ok(link) if link.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(old) if old.is_file() => return replace(folder, &path, Some(old), pieces),
            Ok(_device_or_pipe) => return write_to(File::options().write(true).open(&path)?, pieces),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return replace(folder, &path, None, pieces);
            }
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// The stream behind a `path` such as `/dev/fd/1`. What it was redirected to is not ours to replace.
#[cfg(unix)]
fn descriptor(folder: &Path, path: &Path) -> Option<io::Result<File>> {
    use filedescriptor::{Error, FileDescriptor};

    let number: std::os::fd::RawFd = path.file_name()?.to_str()?.parse().ok()?;
    let folder = fs::canonicalize(folder).ok()?;
    if folder == Path::new("/dev/fd")
        || folder.ends_with("fd") && folder.starts_with(fs::canonicalize("/proc/self").ok()?)
    {
        // Opened anew, a file would have an offset of its own, and the next writer would overwrite our text.
        let copy = FileDescriptor::dup(&number).and_then(|copy| copy.as_file());
        return Some(copy.map_err(|error| match error {
            Error::Dup { source, .. } => source,
            other => io::Error::other(other),
        }));
    }
    let is_of_another_process = folder.starts_with("/proc") && folder.ends_with("fd");
    is_of_another_process.then(|| File::options().append(true).open(path))
}

fn replace(folder: &Path, path: &Path, old: Option<Metadata>, pieces: &[impl AsRef<[u8]>]) -> io::Result<()> {
    #[cfg(unix)]
    let _signals = super::signals::hold();
    let new = tempfile::Builder::new().prefix(".lanefold").make_in(folder, |path| File::create_new(path))?;
    old.map_or(Ok(()), |old| inherit(new.as_file(), &old))?;
    write_to(new.as_file(), pieces)?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Gives `new` the owner, group and permissions of `old`. New contents get no setuid or setgid.
#[cfg(unix)]
fn inherit(new: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    // Only root may give a file away, but any member may set its group.
    _ = fchown(new, None, Some(old.gid()));
    new.set_permissions(fs::Permissions::from_mode(old.mode() & 0o777))?;
    _ = fchown(new, Some(old.uid()), None);
    Ok(())
}

#[cfg(not(unix))]
fn inherit(new: &File, old: &Metadata) -> io::Result<()> {
    new.set_permissions(old.permissions())
}
