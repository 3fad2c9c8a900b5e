//! Shows what would change, as a unified diff.

use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use similar::{Algorithm, TextDiff};

/// The search for the shortest diff can take quadratic time. One that is cut short is longer, but as right.
const SEARCH_TIME: Duration = Duration::from_millis(500);

/// The diff of two versions of the file `name`, in colour if standard output is a terminal.
pub fn unified(name: &str, before: &[u8], after: &[u8]) -> String {
    let (Ok(before), Ok(after)) = (str::from_utf8(before), str::from_utf8(after)) else {
        return format!("Binary file {name} is not canonical\n");
    };
    let diff =
        TextDiff::configure().algorithm(Algorithm::Patience).timeout(SEARCH_TIME).diff_lines(before, after);
    let plain = diff.unified_diff().header(name, name).to_string();
    if AutoStream::choice(&std::io::stdout()) == ColorChoice::Never {
        return plain;
    }
    let paint = |(number, line): (usize, &str)| {
        let style = match line.bytes().next() {
            _ if number < 2 => Style::new().bold(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'+') => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        format!("{style}{line}{style:#}\n")
    };
    plain.lines().enumerate().map(paint).collect()
}
