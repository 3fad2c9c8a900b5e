//! Writes a module by splicing its changes into the text that it was read from.

mod attributes;
mod copy;
mod fresh;
mod names;
mod op;
mod plan;
mod properties;
mod readback;
mod reshaped;
mod whole;

use self::names::Names;
use self::plan::{Change, Edit, Piece};
use self::readback::{Seam, Symbols};
use super::Source;
use super::source::Extent;
use super::token::{blanks_start, comments, is_line_break};
use crate::ir::{BlockId, Ir, OpId};
use crate::parallel;

pub use properties::write_properties;
pub use whole::{Description, Descriptions, current_attributes, write_whole};

/// The text of `ir`, which was read from `source` and may have changed since.
pub fn write(ir: &Ir, source: &Source) -> String {
    let mut plan = plan::plan(ir, source);
    let mut names = Names::new(ir, source, &plan);
    let symbols = readback::mend_names(ir, source, &mut plan, &mut names);
    let first_break = source.text.find('\n');
    let ending = if first_break.is_some_and(|at| source.text[..at].ends_with('\r')) { "\r\n" } else { "\n" };
    let write = |piece: &Piece| {
        // The first piece has room for the others.
        let bytes = if piece.text.start == 0 { source.text.len() } else { piece.text.len() };
        let out = String::with_capacity(bytes + bytes / 4);
        Writer { ir, source, names: &names, symbols: &symbols, seams: Vec::new(), out, ending }.write(piece)
    };
    let mut written = parallel::each(&plan.pieces(ir, source), write).into_iter();
    let (mut out, mut seams) = written.next().unwrap_or_default();
    for (piece, later_seams) in written {
        seams.extend(later_seams.into_iter().map(|Seam { op, start, end }| Seam {
            op,
            start: start.map(|start| start + out.len()),
            end: end + out.len(),
        }));
        out.push_str(&piece);
    }
    readback::mend_seams(ir, source, &seams, out, ending)
}

struct Writer<'a> {
    ir: &'a Ir,
    source: &'a Source,
    names: &'a Names<'a>,
    symbols: &'a Symbols,
    seams: Vec<Seam>,
    out: String,
    /// The line ending of the first line.
    ending: &'static str,
}

/// How to start a line like the one that an op stands on.
#[derive(Clone, Copy)]
struct Line<'a> {
    ending: &'a str,
    indentation: &'a str,
    /// Whether something stands before the op on it.
    is_shared: bool,
}

impl<'a> Writer<'a> {
    fn write(mut self, &Piece { ref text, edits }: &Piece) -> (String, Vec<Seam>) {
        let mut copied = text.start;
        for (at, edit) in edits.iter().enumerate() {
            self.out.push_str(&self.source.text[copied.min(edit.at as usize)..edit.at as usize]);
            let replaces = |next: &Edit| next.at == edit.at && matches!(next.change, Change::Drop { .. });
            let is_last_before_drop = edits.get(at + 1).is_some_and(replaces);
            copied = copied.max(self.apply(edit, is_last_before_drop));
        }
        self.out.push_str(&self.source.text[copied..text.end]);
        (self.out, self.seams)
    }

    /// Makes an edit, and returns where the text goes on.
    fn apply(&mut self, edit: &Edit, is_last_before_drop: bool) -> usize {
        let at = edit.at as usize;
        match edit.change {
            Change::Seam(op) => self.seams.push(Seam { op, start: None, end: self.out.len() }),
            Change::Label(block) => self.label(block, None),
            Change::Append { op, like } => {
                let line = self.line_of(like);
                self.separate(line);
                self.new_op(op, line);
                self.keep_apart(at);
            }
            Change::KeepComments { end } => {
                let line = self.line_at(at);
                let dropped = &self.source.text[at..end as usize];
                for comment in comments(dropped) {
                    self.out.push_str(&dropped[comment]);
                    self.separate(Line { is_shared: false, ..line });
                }
            }
            Change::Insert(op) => {
                let line = self.line_at(at);
                self.new_op(op, line);
                if !is_last_before_drop {
                    self.separate(line);
                }
            }
            Change::Drop { end, is_replaced: true } => {
                self.keep_apart(end as usize);
                return end as usize;
            }
            Change::Drop { end, is_replaced: false } => return self.close_gap(end as usize),
            Change::Name(op) => self.names.write_results(&mut self.out, self.ir[op].results),
            Change::Rename { end, value } => {
                self.names.write_renamed(&mut self.out, value);
                self.keep_token_apart(end as usize);
                return end as usize;
            }
            Change::Rewrite { op, list, end } => {
                self.list(op, list, Extent { start: edit.at, end });
                return end as usize;
            }
            Change::Respell { user, operand } => return self.operand(user, operand),
        }
        at
    }

    /// Writes an operand of an input op or a copy, and returns where the text of the input goes on.
    fn operand(&mut self, user: OpId, operand: u32) -> usize {
        let is_symbol = !self.symbols.is_empty() && self.symbols.contains(&(user, operand));
        self.out.push_str(if is_symbol { "symbol(" } else { "" });
        self.names.write(&mut self.out, self.ir[user].operands[operand as usize]);
        self.out.push_str(if is_symbol { ")" } else { "" });
        let end = self.source.operand_range(self.ir.input_op(user), operand as usize).end;
        self.keep_token_apart(end);
        end
    }

    /// Labels the only block of a region, on a `line` like that of its op unless one is given.
    fn label(&mut self, block: BlockId, line: Option<Line>) {
        let holder = self.ir[self.ir[block].region].parent;
        if let Some(line) = line.or_else(|| holder.map(|holder| self.line_of(holder))) {
            self.separate(line);
        }
        self.out.push_str("^bb0:");
    }

    /// Removes the blanks around an op that ended at `end`, and its line if that is left empty.
    fn close_gap(&mut self, end: usize) -> usize {
        let rest = self.source.text[end..].trim_start_matches([' ', '\t']);
        let blanks = blanks_start(&self.out);
        let starts_line = self.out[..blanks].bytes().next_back().is_none_or(is_line_break);
        let next_line = ["\r\n", "\n", "\r"].iter().find_map(|ending| rest.strip_prefix(ending));
        if next_line.is_some() || rest.is_empty() {
            self.out.truncate(blanks);
        } else if !starts_line && blanks == self.out.len() {
            self.out.push(' ');
        }
        self.source.text.len() - next_line.filter(|_| starts_line).unwrap_or(rest).len()
    }

    /// Keeps what was written from running into the op that the text has at `at`.
    fn keep_apart(&mut self, at: usize) {
        if self
            .source
            .text
            .as_bytes()
            .get(at)
            .is_some_and(|next| !next.is_ascii_whitespace() && *next != b'}')
        {
            self.out.push(' ');
        }
    }

    /// `%0to` is two tokens, but `%ato` is one.
    fn keep_token_apart(&mut self, at: usize) {
        if self
            .source
            .text
            .as_bytes()
            .get(at)
            .is_some_and(|next| next.is_ascii_alphanumeric() || b"$._-".contains(next))
        {
            self.out.push(' ');
        }
    }

    fn separate(&mut self, line: Line) {
        if line.is_shared {
            self.out.push(' ');
        } else {
            self.out.push_str(line.ending);
            self.out.push_str(line.indentation);
        }
    }

    fn line_of(&self, op: OpId) -> Line<'a> {
        self.line_at(self.source.ops[op.index()].start as usize)
    }

    fn line_at(&self, at: usize) -> Line<'a> {
        let before = &self.source.text[..at];
        let (above, indentation) = before.split_at(blanks_start(before));
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| above.ends_with(ending));
        let is_shared = ending.is_none() && !matches!(above, "" | "\u{feff}");
        Line { ending: ending.unwrap_or(self.ending), indentation, is_shared }
    }
}
