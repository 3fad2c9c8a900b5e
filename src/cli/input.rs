//! Reads a file or standard input.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::string::FromUtf8Error;
use std::sync::Arc;

use super::diagnostic::Diagnostic;
use crate::Module;
use crate::text::bytes::{BYTECODE_MAGIC, text_of};

/// The contents of one input.
pub struct Input {
    /// What messages call it.
    pub name: String,
    contents: Result<Arc<String>, FromUtf8Error>,
}

const SPIRV_MAGIC: u32 = 0x0723_0203;

impl Input {
    /// Reads `path`, which is standard input if it is `-`.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = if path == "-" {
            read_within_limit(std::io::stdin().lock(), 0)
        } else {
            std::fs::File::open(path).and_then(|file| read_within_limit(&file, file.metadata()?.len()))
        };
        match bytes {
            Ok(bytes) => Ok(Input { name, contents: String::from_utf8(bytes).map(Arc::new) }),
            Err(error) => Err(Diagnostic::new(name, format_args!("cannot read it: {error}"))),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.contents.as_ref().map_or_else(FromUtf8Error::as_bytes, |text| text.as_bytes())
    }

    /// A `part` of the [`text`](Self::text), which is not copied if it is all of it.
    pub fn share(&self, part: &str) -> Arc<String> {
        match &self.contents {
            Ok(whole) if whole.len() == part.len() => Arc::clone(whole),
            _ => Arc::new(part.to_owned()),
        }
    }

    /// Whether it opens with SPIR-V's magic number, in either byte order.
    pub fn is_spirv(&self) -> bool {
        let magic = [SPIRV_MAGIC.to_le_bytes(), SPIRV_MAGIC.to_be_bytes()];
        self.bytes().first_chunk().is_some_and(|start| magic.contains(start))
    }

    /// An error that gives this `advice`, if the input is SPIR-V in binary form or as assembly.
    pub fn refuse_spirv(&self, advice: &str) -> Result<(), Diagnostic> {
        if self.is_spirv() {
            return Err(Diagnostic::new(&self.name, format_args!("this is a SPIR-V module; {advice}")));
        }
        let text = self.contents.as_ref().map_or("", |text| text);
        first_spirv_opcode(text).map_or(Ok(()), |opcode| {
            Err(Diagnostic::at(&self.name, text, opcode, format_args!("this is SPIR-V assembly; {advice}")))
        })
    }

    /// The contents as MLIR text.
    pub fn text(&self) -> Result<&str, Diagnostic> {
        self.refuse_spirv(if cfg!(feature = "spirv") {
            "convert it to binary with `spirv-as FILE -o FILE.spv`"
        } else {
            "this lanefold was built without the feature `spirv`"
        })?;
        let text = self.contents.as_ref().map(|text| text.as_str()).or_else(|_| text_of(self.bytes()));
        text.map_err(|error| {
            if self.bytes().starts_with(BYTECODE_MAGIC) {
                Diagnostic::new(&self.name, error)
            } else {
                Diagnostic::in_text(&self.name, &String::from_utf8_lossy(self.bytes()), 0, &error)
            }
        })
    }
}

/// The `OpName` that opens `text`, after `;` comments and a result. The name of an MLIR op would have a dot.
fn first_spirv_opcode(text: &str) -> Option<Range<usize>> {
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while rest.starts_with(';') {
        rest = rest[rest.find(['\n', '\r'])?..].trim_start();
    }
    if rest.starts_with('%') {
        rest = rest.split_once('=')?.1.trim_start();
    }
    let (word, start) =
        (rest.split(|c: char| c.is_whitespace() || c == ';').next()?, text.len() - rest.len());
    let name = word.strip_prefix("Op").filter(|name| name.starts_with(|c: char| c.is_ascii_uppercase()))?;
    name.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some(start..start + word.len())
}

fn read_within_limit(source: impl Read, size: u64) -> std::io::Result<Vec<u8>> {
    let most = Module::MAX_TEXT_BYTES;
    let too_large = || std::io::Error::other(format!("it is over the limit of {most} bytes"));
    if size > most {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_large()) } else { Ok(bytes) }
}
