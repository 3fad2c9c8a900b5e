//! Takes the comments out of a text.

use super::token::{blanks_start, comments};

/// MLIR text without its comments. One that stands alone takes its line with it.
///
/// ```
/// let text = "// CHECK: x.y\nx.y \"a // b\"  // why\n";
/// assert_eq!(lanefold::without_comments(text), "x.y \"a // b\"\n");
/// ```
pub fn without_comments(text: &str) -> String {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for comment in comments(text) {
        let before = &text[copied..comment.start];
        out += &before[..blanks_start(before)];
        copied = comment.end;
        if matches!(&*out, "" | "\u{feff}") || out.ends_with(['\n', '\r']) {
            let line_break = ["\r\n", "\n", "\r"].into_iter().find(|it| text[copied..].starts_with(it));
            copied += line_break.map_or(0, str::len);
        }
    }
    out + &text[copied..]
}
