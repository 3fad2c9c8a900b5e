//! The ends of ops in unknown syntax. Only its parser knows where such an op ends, and it may decide that
//! by the next token.

use crate::ir::{Ir, OpId};
use crate::text::boundary::{self, Preceding, Tail};
use crate::text::dialects::optional_end;
use crate::text::token::{Cursor, Token, is_line_break};
use crate::text::{Known, Source};

/// The end of an op in unknown syntax that has a new neighbour, by offsets in the output.
pub struct Seam {
    pub op: OpId,
    /// Where it starts, if it is a copy.
    pub start: Option<usize>,
    pub end: usize,
}

/// What is written between an op and a neighbour that it would run into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    /// Any op may end in one, and has nothing after it.
    Location,
    /// A dead op that starts with its name, for a parser that may take a location for an attribute.
    Op,
}

/// `out`, with a stop and a line break at each of `seams` that would not be read as the end of its op.
pub fn mend_seams(ir: &Ir, source: &Source, seams: &[Seam], out: String, ending: &str) -> String {
    let (mut mended, mut copied) = (String::new(), 0);
    for seam in seams {
        let (op, next) = (Written { ir, source, out: &out, seam }, Cursor::new(&out, seam.end));
        // After `%a`, an alias `#0` would be read as the number of a result.
        let is_number = next.token == Token::Hash && next.slice()[1..].parse::<u32>().is_ok();
        let is_apart = boundary::is_boundary(&next, &op) && !is_number;
        let stop = if is_apart { op.stop_before(next.token) } else { Some(Stop::Location) };
        let Some(stop) = stop else { continue };
        let indentation = boundary::indentation(&out, next.start());
        mended.push_str(&out[copied..seam.end]);
        if stop == Stop::Location && op.tail() != Tail::Location {
            mended.push_str(" loc(unknown)");
        }
        let gap = &out[seam.end..next.start()];
        let (above, own_line) = match gap.bytes().rposition(is_line_break) {
            Some(end) => gap.split_at(end + 1),
            None => (ending, indentation),
        };
        mended.push_str(above);
        if stop == Stop::Op {
            mended.extend([indentation, "arith.constant false", ending]);
        }
        mended.push_str(own_line);
        copied = next.start();
    }
    if mended.is_empty() { out } else { mended + &out[copied..] }
}

struct Written<'a> {
    ir: &'a Ir,
    source: &'a Source,
    out: &'a str,
    seam: &'a Seam,
}

impl Written<'_> {
    fn holder(&self) -> Option<OpId> {
        self.ir[self.ir[self.ir[self.seam.op].block].region].parent.map(|op| self.ir.input_op(op))
    }

    /// What keeps MLIR's parser for the op from taking `next` for an optional operand or attribute. It takes
    /// none if such a token followed in the input, and is trusted to take none after a type or a region.
    fn stop_before(&self, next: Token) -> Option<Stop> {
        let (source, op) = (self.source, self.ir.input_op(self.seam.op));
        let text = source.ops[op.index()];
        let opening = match next {
            Token::Value => '%',
            Token::String => '"',
            _ => return None,
        };
        if text.tail == Tail::Location || source.text[text.follower as usize..].starts_with(opening) {
            return None;
        }
        let (name, whole) = (source.op_name(op), &source.text[text.name as usize..text.end as usize]);
        if !Known::about(name).is_foreign {
            let stop = if next == Token::Value { Stop::Location } else { Stop::Op };
            return (optional_end(name, whole) == Some(next)).then_some(stop);
        }
        let is_typed =
            |text: Option<&str>| text.is_some_and(|text| text.contains(':') || text.contains("->"));
        let is_over = !self.ir[op].regions.is_empty()
            || is_typed(whole.split('{').next())
            || is_typed(whole.rsplit('}').next());
        (!is_over).then_some(Stop::Op)
    }
}

impl Preceding for Written<'_> {
    fn tail(&self) -> Tail {
        self.source.ops[self.ir.input_op(self.seam.op).index()].tail
    }

    fn indentation(&self) -> Option<usize> {
        let (text, start) = match self.seam.start {
            Some(start) => (self.out, start),
            None => (&**self.source.text, self.source.ops[self.seam.op.index()].start as usize),
        };
        let has_default_dialect = Known::about(self.source.op_name(self.holder()?)).has_own_dialect;
        has_default_dialect.then(|| boundary::indentation(text, start).len())
    }

    fn is_at_top(&self) -> bool {
        self.holder().is_none()
    }
}
