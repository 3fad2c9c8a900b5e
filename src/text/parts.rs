//! Cuts a large text between its functions, so that each part can be read, folded and written by itself.
//!
//! The cuts are guessed from the starts of lines. Reading a part then shows whether they were right.

use std::time::{Duration, Instant};

use memchr::memmem;
use rayon::prelude::*;

use super::read::read_part;
use super::token::{Cursor, Token};
use super::{Known, Source};
use crate::ir::Ir;
use crate::limits;

/// The IR of a part of this size stays in a core's cache.
const PART_BYTES: usize = 64 << 10;
/// Each part reads the head again, so it is at least this many times as long.
const HEADS_PER_PART: usize = 8;

/// A text as runs of functions.
pub struct Parts<'a> {
    text: &'a str,
    /// What stands before the first function, less the aliases of locations, which are never looked up.
    head: String,
    /// Where the line of the first function starts.
    first: usize,
    /// How far the functions are indented.
    depth: usize,
    bounds: Vec<usize>,
}

/// A part that has been read after the head.
pub struct Part {
    pub ir: Ir,
    pub source: Source,
    /// How many bytes and ops belong to the head, and not to this part. None of them is ever rewritten.
    pub borrowed_bytes: usize,
    pub borrowed_ops: usize,
    pub reading: Duration,
}

impl<'a> Parts<'a> {
    /// `None` unless there seem to be at least two.
    pub fn guess(text: &'a str) -> Option<Self> {
        if !(PART_BYTES as u64..=limits::TEXT_BYTES.most).contains(&(text.len() as u64)) {
            return None;
        }
        let (first, depth) = next_function(text, 0)?;
        let head: String = text[..first].split_inclusive('\n').filter(|line| !names_location(line)).collect();
        let (indentation, least) = (&text[first..][..depth], PART_BYTES.max(HEADS_PER_PART * head.len()));
        let (mut bounds, mut earliest) = (vec![0], first + least);
        while let Some((start, indented)) = next_function(text, earliest) {
            let is_cut = text[start..][..indented] == *indentation;
            bounds.extend(is_cut.then_some(start));
            earliest = start + if is_cut { least } else { 1 };
        }
        // An alias, or the end of the module, would bear on all that follows.
        let cut = &text.as_bytes()[first..first.max(bounds[bounds.len() - 1])];
        let marks = &["\n#", "\n!", "\n}"][..if depth > 0 { 3 } else { 2 }];
        if let Some(mark) = marks.iter().filter_map(|mark| memmem::find(cut, mark.as_bytes())).min() {
            bounds.retain(|&start| start <= first + mark);
        }
        bounds.push(text.len());
        (bounds.len() > 2).then_some(Parts { text, head, first, depth, bounds })
    }

    /// Runs `job` on each part, in parallel. `None` if a job fails, or a part is ill formed or depends on
    /// another: the text must then be taken whole, which is also how an error gets its place.
    pub fn each<T: Send>(&self, job: impl Fn(Part) -> Option<T> + Sync) -> Option<Vec<T>> {
        (0..self.bounds.len() - 1)
            .into_par_iter()
            .with_max_len(1)
            .map(|index| job(self.read(index)?))
            .collect()
    }

    fn read(&self, index: usize) -> Option<Part> {
        let start = Instant::now();
        let (head, first) = if index == 0 { ("", self.first) } else { (&*self.head, self.head.len()) };
        let text = [head, &self.text[self.bounds[index]..self.bounds[index + 1]]].concat();
        let (ir, source, head_ops) = read_part(text, first + self.depth, index + 2 == self.bounds.len())?;
        Some(Part {
            ir,
            source,
            borrowed_bytes: head.len(),
            reading: start.elapsed(),
            borrowed_ops: if index == 0 { 0 } else { head_ops },
        })
    }
}

/// The first line that starts a function, and starts at `from` or later, with the length of its indentation.
fn next_function(text: &str, mut from: usize) -> Option<(usize, usize)> {
    let bytes = text.as_bytes();
    loop {
        if from > 0 {
            from += memchr::memchr(b'\n', bytes.get(from - 1..)?)?;
        }
        let before = &bytes[from..][..memmem::find(&bytes[from..], b".func")?];
        let start = from + memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let op = text[start..].trim_start_matches([' ', '\t']);
        if starts_function(op) {
            return Some((start, text.len() - start - op.len()));
        }
        from = start + 1;
    }
}

fn starts_function(text: &str) -> bool {
    let text = text.strip_prefix('"').unwrap_or(text);
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !b"._".contains(&byte));
    let name = &text[..end.unwrap_or(text.len())];
    name.contains('.') && Known::about(name).is_function
}

/// Whether a line is `#name = loc(...)` and nothing else.
fn names_location(line: &str) -> bool {
    let mut cursor = Cursor::new(line, 0);
    if !(cursor.eat(Token::Hash) && cursor.eat(Token::Equal) && cursor.eat_word("loc")) {
        return false;
    }
    let mut open = usize::from(cursor.eat(Token::OpenParen));
    while open > 0 && cursor.token != Token::End {
        open = open + usize::from(cursor.token == Token::OpenParen)
            - usize::from(cursor.token == Token::CloseParen);
        cursor.bump();
    }
    open == 0 && cursor.token == Token::End
}

#[cfg(test)]
mod tests {
    use super::{PART_BYTES, Parts};

    #[test]
    fn the_functions_of_a_module_are_read_without_the_aliases_of_locations() {
        let function = "  func.func @f(%v: !t loc(#loc)) {\n    return\n  }\n";
        let functions = function.repeat(5 * PART_BYTES / 2 / function.len());
        let text = format!("#loc = loc(fused[\"(\"])\n!t = i32\nmodule {{\n{functions}}}\n");
        let borrowed = Parts::guess(&text).unwrap().each(|part| Some(part.borrowed_bytes));
        let head = "!t = i32\nmodule {\n".len();
        assert_eq!(borrowed.unwrap(), [0, head, head]);
    }
}
