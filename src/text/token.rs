//! A cursor over the tokens of MLIR.

use std::ops::Range;

pub use super::lexer::Token;
use super::lexer::{Lexer, comments_at};

/// A place in the text, with one token of lookahead. Clone it to look further.
#[derive(Clone)]
pub struct Cursor<'a> {
    lexer: Lexer<'a>,
    pub token: Token,
    /// The token that was last passed.
    pub previous: Token,
    previous_start: usize,
    /// Where the token that was last passed ends.
    pub passed: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor at the first token from `offset` on.
    pub fn new(text: &'a str, offset: usize) -> Self {
        let mut cursor = Cursor {
            lexer: Lexer { text, start: 0, end: offset },
            token: Token::End,
            previous: Token::End,
            previous_start: 0,
            passed: 0,
        };
        cursor.bump();
        cursor
    }

    /// Passes the token.
    #[inline(never)]
    pub fn bump(&mut self) {
        (self.previous, self.previous_start, self.passed) = (self.token, self.lexer.start, self.lexer.end);
        self.lexer.advance(&mut self.token);
    }

    /// Passes everything up to `end`, as if it were one token of the kind `last`.
    pub fn bump_to(&mut self, end: usize, last: Token) {
        self.lexer.end = end;
        self.token = last;
        self.bump();
    }

    /// Passes the token if it is of this kind.
    #[inline]
    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.is_word(word) && self.eat(Token::Word)
    }

    #[inline]
    pub fn is_word(&self, word: &str) -> bool {
        self.token == Token::Word && self.bytes() == word.as_bytes()
    }

    /// Whether the last token calls for another.
    #[inline]
    pub fn is_mid_phrase(&self) -> bool {
        matches!(self.previous, Token::Comma | Token::Equal | Token::Colon | Token::Arrow | Token::FatArrow)
    }

    /// The same place in another `text`.
    #[inline]
    pub fn within<'b>(&self, text: &'b str) -> Cursor<'b> {
        let &Cursor { lexer: Lexer { start, end, .. }, token, previous, previous_start, passed } = self;
        Cursor { lexer: Lexer { text, start, end }, token, previous, previous_start, passed }
    }

    /// A cursor at the next token.
    pub fn next(&self) -> Self {
        let mut next = self.clone();
        next.bump();
        next
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.lexer.start
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.lexer.start..self.lexer.end
    }

    #[inline]
    pub fn slice(&self) -> &'a str {
        &self.lexer.text[self.range()]
    }

    /// Like [`slice`](Self::slice), without its checks for the ends of characters.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        &self.lexer.text.as_bytes()[self.range()]
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.lexer.text
    }

    pub fn previous_slice(&self) -> &'a str {
        &self.lexer.text[self.previous_start..self.passed]
    }

    /// Whether no token stands before this one on its line.
    pub fn starts_line(&self) -> bool {
        self.lexer.text.as_bytes()[self.passed..self.start()].iter().copied().any(is_line_break)
    }
}

/// Where the comments stand in a stretch of whole tokens.
pub fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(Some(Cursor::new(text, 0)), |cursor| {
        (cursor.token != Token::End).then(|| cursor.next())
    })
    .flat_map(|cursor| comments_at(text, cursor.passed))
}

pub fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Where the blanks that end `text` start.
pub fn blanks_start(text: &str) -> usize {
    text.bytes().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last + 1)
}
