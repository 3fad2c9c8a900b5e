//! Shows what would change, as a unified diff that `patch -p0` applies.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use similar::{Algorithm, ChangeTag};

use super::input::Input;

const CONTEXT_LINES: usize = 3;

/// The diff from the `input` at `path` to `after`, in colour if standard output is a terminal.
pub fn unified(path: &Path, input: &Input, after: &[u8]) -> String {
    let (Ok(before), Ok(after)) = (input.text(), str::from_utf8(after)) else {
        return format!("Binary file {} is not canonical\n", input.name);
    };
    let is_coloured = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
    let mut out = String::new();
    let mut print = |style: Style, mark: &str, line: &str| {
        let style = if is_coloured { style } else { Style::new() };
        _ = writeln!(out, "{style}{mark}{line}{style:#}");
    };
    let name = if path == "-" { input.name.clone() } else { quoted(path) };
    ["--- ", "+++ "].into_iter().for_each(|mark| print(Style::new().bold(), mark, &name));

    // To `patch`, a lone carriage return ends no line.
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    // As in Git, this search gives up the shortest diff after so many steps, and so is not quadratic.
    let changes = similar::capture_diff_slices(Algorithm::Myers, &before, &after);
    for hunk in similar::group_diff_ops(changes, CONTEXT_LINES) {
        let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
        let old = numbered(first.old_range().start..last.old_range().end);
        let new = numbered(first.new_range().start..last.new_range().end);
        print(AnsiColor::Cyan.on_default(), "@@ ", &format!("-{old} +{new} @@"));
        for change in hunk.iter().flat_map(|op| op.iter_changes(&before, &after)) {
            let (style, mark) = match change.tag() {
                ChangeTag::Equal => (Style::new(), " "),
                ChangeTag::Delete => (AnsiColor::Red.on_default(), "-"),
                ChangeTag::Insert => (AnsiColor::Green.on_default(), "+"),
            };
            let line = change.value();
            print(style, mark, line.strip_suffix('\n').unwrap_or(line));
            if !line.ends_with('\n') {
                print(Style::new(), "\\ ", "No newline at end of file");
            }
        }
    }
    out
}

/// The first line and the number of lines. No lines are placed by the line before them.
fn numbered(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

/// `path`, as a string of C if `patch` would not take it for one whole name.
fn quoted(path: &Path) -> String {
    let is_plain = |c: char| !matches!(c, ' ' | '"' | '\\') && !c.is_control();
    if let Some(name) = path.to_str().filter(|name| name.chars().all(is_plain)) {
        return name.to_owned();
    }
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' | b'\t' | b'\n' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(path.as_os_str().as_encoded_bytes().iter().map(escape)))
}
