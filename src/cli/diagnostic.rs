//! Errors as the user sees them: `file:line:col: error: cause`, and the source line.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

/// One or more errors, ready to print.
pub struct Diagnostic(String);

/// A line of more characters is shown only around the fault.
pub const SHOWN_CHARACTERS: usize = 400;

impl Diagnostic {
    /// An error about a whole file, or about the `place` that is named.
    pub fn new(place: impl Display, cause: impl Display) -> Self {
        let (bold, red) = (Style::new().bold(), AnsiColor::Red.on_default().bold());
        Diagnostic(format!("{bold}{place}:{bold:#} {red}error:{red:#} {bold}{cause}{bold:#}\n"))
    }

    /// A library error about the module that starts `offset` bytes into the `text` of the file `name`.
    pub fn in_text(name: &str, text: &str, offset: usize, error: &crate::Error) -> Self {
        match error.span().map(|span| span.range()) {
            Some(range) => Self::at(name, text, offset + range.start..offset + range.end, error),
            None => Self::new(name, error),
        }
    }

    /// An error about the bytes `range` of `text`.
    pub fn at(name: &str, text: &str, range: Range<usize>, cause: impl Display) -> Self {
        let (above, below) = text.split_at(range.start);
        let before = above.rsplit('\n').next().unwrap_or_default();
        let after = below.split(['\n', '\r']).next().unwrap_or_default();
        let (line, column) =
            (above.bytes().filter(|&byte| byte == b'\n').count() + 1, before.chars().count() + 1);
        let mut diagnostic = Self::new(format_args!("{name}:{line}:{column}"), cause);

        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(SHOWN_CHARACTERS))..];
        let after = &after[..after.floor_char_boundary(SHOWN_CHARACTERS)];
        let marked = before.len()..before.len() + range.len().min(after.len());
        let source = format!("{before}{after}");
        let snippet =
            Snippet::source(&source).line_start(line).annotation(AnnotationKind::Primary.span(marked));
        diagnostic.0 += &Renderer::styled().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        diagnostic.0.push('\n');
        diagnostic
    }

    pub fn append(&mut self, other: Diagnostic) {
        self.0 += &other.0;
    }

    /// Prints it to standard error, in colour if that is a terminal. If that fails, nobody can be told.
    pub fn print(&self) {
        _ = AutoStream::new(std::io::stderr(), ColorChoice::Auto).write_all(self.0.as_bytes());
    }
}
