//! Where an op in unknown syntax ends, and whether its braces hold a region.
//!
//! Reading two ops as one only hides the second from the engine, while reading one as two lets new ops
//! land inside it. So a doubtful token goes on with the op.

use super::Reader;
use super::opaque::OpenOp;
use super::types::scalar_kind;
use crate::ir::Function;
use crate::text::dialects::{continues_op, is_short_op_name, is_terminator};
use crate::text::token::{Cursor, Token, is_line_break};

/// The start of a line is looked for this far back, which keeps reading linear.
const MAX_LINE: usize = 1024;

impl Reader<'_> {
    /// Whether the token, which is in none of the brackets of `op`, starts what comes after `op`.
    #[inline]
    pub(super) fn at_boundary(&self, op: &OpenOp) -> bool {
        let cursor = &self.cursor;
        match cursor.token {
            Token::CloseBrace | Token::End | Token::OpenMetadata => true,
            _ if cursor.is_mid_phrase() => false,
            Token::Value => self.at_result_list(op),
            Token::Word => self.at_op_name(op),
            Token::String => {
                let is_apart = cursor.starts_line() || self.could_end() && cursor.slice().contains('.');
                is_apart && cursor.next().token == Token::OpenParen
            }
            Token::Label => is_block_label(cursor.clone()),
            Token::Hash | Token::Bang => self.outer.is_empty() && cursor.next().token == Token::Equal,
            _ => false,
        }
    }

    pub(super) fn at_result_list(&self, op: &OpenOp) -> bool {
        let Some(name) = op_after_results(self.cursor.clone()) else { return false };
        if name.token == Token::String || name.slice().contains('.') || is_short_op_name(name.slice()) {
            return true;
        }
        let is_loop_counter = op.known.assigns_arguments && self.ir[op.id].regions.is_empty();
        !is_loop_counter && (self.cursor.starts_line() || self.could_end())
    }

    fn at_op_name(&self, op: &OpenOp) -> bool {
        let word = self.cursor.slice();
        if word.contains('.') || is_short_op_name(word) {
            return word == "return" || self.cursor.starts_line() || self.could_end();
        }
        // That of the line, which stays the same if an op that shares it goes.
        let indentation = |at: usize| {
            let before = self.text.as_bytes()[at.saturating_sub(MAX_LINE)..at]
                .rsplit(|&byte| is_line_break(byte))
                .next();
            before.unwrap_or_default().iter().take_while(|byte| byte.is_ascii_whitespace()).count()
        };
        self.frame.op.as_ref().is_some_and(|outer| outer.known.has_own_dialect)
            && self.cursor.starts_line()
            && indentation(self.cursor.start()) <= indentation(op.head.start)
            && !continues_op(word)
    }

    /// Whether the last token is one that ops commonly end with, which a keyword is not.
    fn could_end(&self) -> bool {
        use Token::*;
        match self.cursor.previous {
            Word => scalar_kind(self.cursor.previous_slice()).is_some(),
            last => matches!(
                last,
                CloseParen | CloseBracket | CloseBrace | Greater | Shaped | Bang | Hash | Value | Label
            ),
        }
    }

    /// Whether the `{` at the cursor opens a region, and not a dictionary or a list.
    pub(super) fn at_region(&self, op: &OpenOp) -> bool {
        let keyword = if self.cursor.previous == Token::Word { self.cursor.previous_slice() } else { "" };
        if keyword == "attributes" || op.known.is_function && op.depth > 0 {
            return false;
        }
        let lacks_body = op.known.has_body && self.ir[op.id].regions.is_empty();
        let is_at_body = lacks_body && op.depth == 0;
        if is_at_body && !op.known.has_own_dialect {
            return true;
        }
        let first = self.cursor.next();
        let awaits_body =
            || op.depth == 0 && (lacks_body || matches!(keyword, "else" | "do") || op.has_new_names);
        match (first.token, first.next().token) {
            (Token::CloseBrace, _) => awaits_body(),
            (Token::Label, _) => is_block_label(first),
            (Token::Value, _) => op_after_results(first).is_some(),
            (Token::String, second) => second == Token::OpenParen,
            (Token::Word, Token::Equal | Token::Comma) => false,
            (Token::Word, Token::CloseBrace) => {
                let is_last = || first.next().next().token != Token::OpenBrace;
                is_terminator(first.slice()) || awaits_body() && (first.slice().contains('.') || is_last())
            }
            // `linalg.map { arith.addf {attributes} }` only names an op.
            (Token::Word, Token::OpenBrace) => Function::named(first.slice()).is_none(),
            (Token::Word, Token::Colon) => first.slice().contains('.') || awaits_body(),
            (Token::Word, _) => true,
            _ => is_at_body,
        }
    }
}

/// If the cursor is at `%a, %b:2 = name`, a cursor at the name.
fn op_after_results(mut cursor: Cursor) -> Option<Cursor> {
    loop {
        if !cursor.eat(Token::Value) || cursor.eat(Token::Colon) && !cursor.eat(Token::Int) {
            return None;
        }
        if !cursor.eat(Token::Comma) {
            break;
        }
    }
    let is_name = |name: &Cursor| {
        name.token == Token::Word || name.token == Token::String && name.next().token == Token::OpenParen
    };
    (cursor.eat(Token::Equal) && is_name(&cursor)).then_some(cursor)
}

/// Whether the label at the cursor opens a block. A successor can have a `:` after it too, and then a type.
fn is_block_label(mut cursor: Cursor) -> bool {
    cursor.bump();
    let mut depth = usize::from(cursor.eat(Token::OpenParen));
    while depth > 0 {
        match cursor.token {
            Token::OpenParen => depth += 1,
            Token::CloseParen => depth -= 1,
            Token::End | Token::Label => return false,
            _ => {}
        }
        cursor.bump();
    }
    cursor.eat(Token::Colon)
        && match cursor.token {
            Token::Word => {
                scalar_kind(cursor.slice()).is_none()
                    && !matches!(cursor.slice(), "vector" | "memref" | "tensor")
            }
            token => matches!(token, Token::Value | Token::String | Token::Label | Token::CloseBrace),
        }
}
