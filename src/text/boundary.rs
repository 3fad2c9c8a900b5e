//! Where an op in unknown syntax ends, and whether its braces hold a region. The reader goes by this, and
//! the writer asks it how its own text will be read.
//!
//! Reading two ops as one only hides the second from the engine, while reading one as two lets new ops
//! land inside it. So a doubtful token goes on with the op.

use super::dialects::{continues_op, is_short_op_name, is_terminator};
use super::read::scalar_kind;
use super::token::{Cursor, Token, is_line_break};
use crate::ir::Function;

/// The start of a line is looked for this far back, which keeps reading linear.
const MAX_LINE: usize = 1024;

/// How the text of an op ends, which decides what can follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tail {
    /// Its syntax is known, and over.
    #[default]
    Closed,
    /// In `loc(...)`.
    Location,
    /// In a type, a name or a bracket, as ops commonly do.
    Complete,
    /// In a keyword or a literal.
    Keyword,
    /// In a token that calls for another.
    Unfinished,
}

impl Tail {
    /// That of an op in unknown syntax which ends before `cursor`, without a location.
    #[inline]
    pub fn before(cursor: &Cursor) -> Tail {
        use Token::*;
        match cursor.previous {
            _ if cursor.is_mid_phrase() => Tail::Unfinished,
            Word if scalar_kind(cursor.previous_slice()).is_some() => Tail::Complete,
            CloseParen | CloseBracket | CloseBrace | Greater | Shaped | Bang | Hash | Value | Label => {
                Tail::Complete
            }
            _ => Tail::Keyword,
        }
    }
}

/// An op in unknown syntax whose brackets are all closed. Most tokens are decided without asking it anything.
pub trait Preceding {
    fn tail(&self) -> Tail;
    /// That of its first line, if the op around it may let ops leave out their dialect.
    fn indentation(&self) -> Option<usize>;
    fn is_at_top(&self) -> bool;
}

/// Whether the token at `cursor` starts what comes after `op`.
#[inline]
pub fn is_boundary(cursor: &Cursor, op: &impl Preceding) -> bool {
    let may_end = || op.tail() != Tail::Unfinished;
    let is_apart = || match op.tail() {
        Tail::Closed | Tail::Location | Tail::Complete => true,
        Tail::Keyword => cursor.starts_line(),
        Tail::Unfinished => false,
    };
    let follows_location = || cursor.starts_line() && op.tail() == Tail::Location;
    match cursor.token {
        Token::CloseBrace | Token::End | Token::OpenMetadata => true,
        // This spares most operands a look ahead.
        _ if cursor.is_mid_phrase() => false,
        Token::Value => op_after_results(cursor.clone())
            .is_some_and(|name| if is_sure_name(&name) { may_end() } else { is_apart() }),
        Token::Word if cursor.slice() == "return" => may_end(),
        Token::Word if is_sure_name(cursor) => is_apart(),
        Token::Word => {
            let is_outdented = |own| indentation(cursor.text(), cursor.start()).len() <= own;
            let opens_line = || cursor.starts_line() && !continues_op(cursor.slice()) && may_end();
            opens_line() && op.indentation().is_some_and(is_outdented) || follows_location()
        }
        Token::String => {
            (cursor.starts_line() || cursor.slice().contains('.'))
                && is_apart()
                && cursor.next().token == Token::OpenParen
        }
        Token::Label => may_end() && is_block_label(cursor.clone()) || follows_location(),
        Token::Hash | Token::Bang => op.is_at_top() && cursor.next().token == Token::Equal && may_end(),
        _ => false,
    }
}

/// That of the line around `at`, which stays the same if an op that shares the line goes.
pub fn indentation(text: &str, at: usize) -> &str {
    let earliest = text.floor_char_boundary(at.saturating_sub(MAX_LINE));
    let start =
        text[earliest..at].bytes().rposition(is_line_break).map_or(earliest, |end| earliest + end + 1);
    let line = &text[start..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether the token can only be the name of an op. `module(@m)` is a clause of `gpu.launch`.
pub fn is_sure_name(name: &Cursor) -> bool {
    name.token == Token::String
        || name.slice().contains('.')
        || is_short_op_name(name.slice()) && name.next().token != Token::OpenParen
}

/// How likely the header of an op makes it that the braces after it hold a region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Certain,
    Awaited,
    Possible,
}

/// Whether braces whose contents start at `first` hold a region, and not a dictionary or a list.
pub fn is_region(first: Cursor, body: Body) -> bool {
    if body == Body::Certain {
        return true;
    }
    let is_awaited = body == Body::Awaited;
    match (first.token, first.next().token) {
        (Token::CloseBrace, _) => is_awaited,
        (Token::Label, _) => is_block_label(first),
        (Token::Value, _) => op_after_results(first).is_some(),
        (Token::String, second) => second == Token::OpenParen,
        (Token::Word, Token::Equal | Token::Comma) => false,
        (Token::Word, Token::CloseBrace) => {
            is_lone_op(first.slice(), body) || is_awaited && first.next().next().token != Token::OpenBrace
        }
        // `linalg.map { arith.addf {attributes} }` only names an op.
        (Token::Word, Token::OpenBrace) => Function::named(first.slice()).is_none(),
        (Token::Word, Token::Colon) => first.slice().contains('.') || is_awaited,
        (token, _) => token == Token::Word,
    }
}

/// Whether `{ word }` is a region whatever follows it, and not a unit attribute.
pub fn is_lone_op(word: &str, body: Body) -> bool {
    body == Body::Certain || is_terminator(word) || body == Body::Awaited && word.contains('.')
}

/// If the cursor is at `%a, %b:2 = name`, a cursor at the name.
pub fn op_after_results(mut cursor: Cursor) -> Option<Cursor> {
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
