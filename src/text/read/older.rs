//! Knows the syntax of older MLIR in an op that could not be read, so that the error can name the cause.

use std::ops::Range;

use super::{Failure, Head, Reader};
use crate::ir::Op;
use crate::text::token::{Cursor, Token};

impl Reader<'_> {
    /// A better failure for the op of the kind `blank` that starts with `head` and was refused at the cursor.
    #[cold]
    pub(super) fn older_syntax(&self, head: &Head, blank: &Op) -> Option<Failure> {
        let (range, today) = self.older_word(head, blank).or_else(|| self.older_form(head, blank))?;
        Some(Failure::syntax(range, format!("this is the syntax of an older MLIR; {today}")))
    }

    /// What stood where reading stopped.
    fn older_form(&self, head: &Head, blank: &Op) -> Option<(Range<usize>, String)> {
        let cursor = &self.cursor;
        let colon = self
            .tokens_so_far(head)
            .filter(|it| it.previous == Token::Colon && it.token != Token::Int)
            .last();
        let ty = colon.map(|it| it.start()..cursor.passed).filter(|ty| !ty.is_empty() && !head.is_generic);
        let is_over = cursor.starts_line() || cursor.token != Token::Word || cursor.is_word("loc");
        let has_one_type = |ty: &Range<usize>| {
            let mut words = self.text[ty.clone()].split_ascii_whitespace();
            is_over && !words.any(|word| word == "from") && !self.text[ty.clone()].contains("->")
        };
        let today = match (blank, cursor.previous, cursor.token) {
            (Op::Extract(_) | Op::Insert(_), Token::Int, Token::Colon) => "a position now has no type",
            (Op::Reduction { .. }, _, Token::String) => "the kind is now written like `<add>`",
            (Op::MultiReduction(..), Token::Value, Token::OpenBracket) if self.draft.operands.len() == 1 => {
                "an accumulator now follows the vector"
            }
            (Op::Extract(_), ..) if cursor.token != Token::Less && !cursor.is_word("from") => {
                let is_source = self.draft.results.first().is_some_and(|ty| ty.is_vector());
                let ty = ty.filter(has_one_type).filter(|_| is_source)?;
                let today = format!(
                    "the type of the result now comes first: `: TYPE from {}`",
                    &self.text[ty.clone()]
                );
                return Some((ty, today));
            }
            (Op::Interleave, ..) if self.draft.operand_type(0).is_some() => {
                let ty = ty.filter(has_one_type)?;
                let today =
                    format!("the type of the result now follows: `: {} -> TYPE`", &self.text[ty.clone()]);
                return Some((ty, today));
            }
            _ => return None,
        };
        Some((cursor.range(), today.to_owned()))
    }

    /// An attribute or a combining kind that has since been renamed or given another form.
    fn older_word(&self, head: &Head, blank: &Op) -> Option<(Range<usize>, String)> {
        self.tokens_so_far(head).find_map(|at| {
            let is_key = || head.is_generic && at.next().token == Token::Equal;
            let is_list = || is_key() && at.next().next().token == Token::OpenBracket;
            let today = match (blank, at.slice()) {
                (_, "minf" | "#vector.kind<minf>") => "`minf` is now `minnumf` or `minimumf`",
                (_, "maxf" | "#vector.kind<maxf>") => "`maxf` is now `maxnumf` or `maximumf`",
                (Op::Extract(_) | Op::Insert(_), "position") if is_key() => {
                    "this is now `static_position = array<i64: ...>`"
                }
                (Op::Transpose(_), "transp") if is_key() => "this is now `permutation = array<i64: ...>`",
                (Op::Shuffle(_), "mask") | (_, "mask_dim_sizes" | "reduction_dims") if is_list() => {
                    "its value is now written `array<i64: ...>`"
                }
                (_, "operand_segment_sizes") if is_key() => {
                    "this is now `operandSegmentSizes = array<i32: ...>`"
                }
                _ => return None,
            };
            Some((at.range(), today.to_owned()))
        })
    }

    /// The tokens of an op after its name, with the one at the cursor.
    fn tokens_so_far(&self, head: &Head) -> impl Iterator<Item = Cursor<'_>> {
        let first = Cursor::new(self.text, head.name_extent.end as usize);
        std::iter::successors(Some(first), |cursor| Some(cursor.next()))
            .take_while(|cursor| cursor.token != Token::End && cursor.start() <= self.cursor.start())
    }
}
