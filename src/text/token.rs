//! A cursor over the tokens of MLIR.

use std::ops::Range;

pub use super::lexer::Token;
use super::lexer::{skip_blanks, token_at, tokens};

/// A place in the text, with one token of lookahead. Clone it to look further.
#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    pub token: Token,
    start: usize,
    end: usize,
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
            text,
            start: 0,
            end: offset,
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
        (self.previous, self.previous_start, self.passed) = (self.token, self.start, self.end);
        self.advance();
        if self.token == Token::Comment {
            self.skip_comments();
        }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.start = skip_blanks(self.text.as_bytes(), self.end);
        let (token, length) = token_at(self.text.as_bytes(), self.start);
        (self.token, self.end) = (token, self.start + length);
    }

    #[cold]
    #[inline(never)]
    fn skip_comments(&mut self) {
        while self.token == Token::Comment {
            self.advance();
        }
    }

    /// Passes everything up to `end`, as if it were one token of the kind `last`.
    pub fn bump_to(&mut self, end: usize, last: Token) {
        self.end = end;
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
        let &Cursor { token, start, end, previous, previous_start, passed, .. } = self;
        Cursor { text, token, start, end, previous, previous_start, passed }
    }

    /// A cursor at the next token.
    pub fn next(&self) -> Self {
        let mut next = self.clone();
        next.bump();
        next
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    #[inline]
    pub fn slice(&self) -> &'a str {
        &self.text[self.range()]
    }

    /// Like [`slice`](Self::slice), without its checks for the ends of characters.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.range()]
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn previous_slice(&self) -> &'a str {
        &self.text[self.previous_start..self.passed]
    }

    /// Whether no token stands before this one on its line.
    pub fn starts_line(&self) -> bool {
        self.text.as_bytes()[self.passed..self.start()].iter().copied().any(is_line_break)
    }
}

/// The comments in a stretch of whole tokens.
pub fn comments(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|(token, _)| *token == Token::Comment).map(|(_, range)| &text[range])
}

pub fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Where the blanks that end `text` start.
pub fn blanks_start(text: &str) -> usize {
    text.bytes().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last + 1)
}
