//! The tokens of MLIR, and a cursor over them.

use std::ops::Range;

use logos::{Lexer, Logos};

/// A place in the text, with one token of lookahead. Clone it to look further.
#[derive(Clone)]
pub struct Cursor<'a> {
    lexer: Lexer<'a, Token>,
    pub token: Token,
    /// The token that was last passed.
    pub previous: Token,
    previous_start: usize,
    /// Where the token that was last passed ends.
    pub passed: usize,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x00]+")]
pub enum Token {
    /// `%name`
    #[regex(r"%([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)")]
    Value,
    /// `^name`
    #[regex(r"\^([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)")]
    Label,
    /// `#alias`, `#dialect.name<body>`, or the `#1` of `%name#1`.
    #[regex(r"#([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)", dialect_body)]
    Hash,
    /// `!alias` or `!dialect.name<body>`.
    #[regex(r"!([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)", dialect_body)]
    Bang,
    /// `@name`
    #[regex(r"@[a-zA-Z_][a-zA-Z0-9$._]*")]
    #[token("@\"", string)]
    Symbol,
    #[regex(r"[a-zA-Z_][a-zA-Z0-9$._]*")]
    Word,
    /// A shaped type as it is usually written, without spaces, aliases or attributes.
    #[regex(r"(vector|memref|tensor)<[0-9a-zA-Z\[\]?]+>")]
    Shaped,
    #[regex(r"[0-9]+|0x[0-9a-fA-F]+")]
    Int,
    #[regex(r"[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    Float,
    #[token("\"", string)]
    String,
    #[token("//", comment)]
    Comment,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    Less,
    #[token(">")]
    Greater,
    #[token("{-#")]
    OpenMetadata,
    #[token("#-}")]
    CloseMetadata,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("=")]
    Equal,
    #[token("->")]
    Arrow,
    #[token("=>")]
    FatArrow,
    #[token("-")]
    Minus,
    #[regex(r"[+*?|/]|\.\.\.")]
    Operator,

    Invalid,
    End,
}

impl<'a> Cursor<'a> {
    /// A cursor at the first token from `offset` on.
    pub fn new(text: &'a str, offset: usize) -> Self {
        let mut cursor = Cursor {
            lexer: Token::lexer(text),
            token: Token::End,
            previous: Token::End,
            previous_start: 0,
            passed: 0,
        };
        cursor.lexer.bump(offset);
        cursor.bump();
        cursor
    }

    /// Passes the token.
    #[inline]
    pub fn bump(&mut self) {
        self.previous = self.token;
        Range { start: self.previous_start, end: self.passed } = self.lexer.span();
        self.advance();
    }

    fn advance(&mut self) {
        self.token = loop {
            match self.lexer.next() {
                Some(Ok(Token::Comment)) => {}
                Some(Ok(token)) => break token,
                Some(Err(())) => break Token::Invalid,
                None => break Token::End,
            }
        };
    }

    /// Passes everything up to `end`, as if it were one token of the kind `last`.
    pub fn bump_to(&mut self, end: usize, last: Token) {
        self.lexer.bump(end - self.lexer.span().end);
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
        self.token == Token::Word && self.slice() == word
    }

    /// Whether the last token calls for another.
    #[inline]
    pub fn is_mid_phrase(&self) -> bool {
        matches!(self.previous, Token::Comma | Token::Equal | Token::Colon | Token::Arrow | Token::FatArrow)
    }

    /// A cursor at the next token.
    pub fn next(&self) -> Self {
        let mut next = self.clone();
        next.bump();
        next
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.lexer.span().start
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.lexer.span()
    }

    #[inline]
    pub fn slice(&self) -> &'a str {
        self.lexer.slice()
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.lexer.source()
    }

    pub fn previous_slice(&self) -> &'a str {
        &self.lexer.source()[self.previous_start..self.passed]
    }

    /// Whether no token stands before this one on its line.
    pub fn starts_line(&self) -> bool {
        self.lexer.source().as_bytes()[self.passed..self.start()].iter().copied().any(is_line_break)
    }
}

/// The comments in a stretch of whole tokens.
pub fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Token::lexer(text).spanned();
    tokens.filter(|(token, _)| *token == Ok(Token::Comment)).map(|(_, range)| &text[range])
}

pub fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Where the blanks that end `text` start.
pub fn blanks_start(text: &str) -> usize {
    text.bytes().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last + 1)
}

/// The length of the `<...>` that opens `text`. Inside other brackets, `<` and `>` can be comparisons.
pub fn angled_length(text: &[u8], has_comments: bool) -> Option<usize> {
    let (mut angles, mut brackets, mut at) = (0usize, 0usize, 0);
    loop {
        let byte = *text.get(at)?;
        at += 1;
        match byte {
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' | b'}' => brackets = brackets.checked_sub(1)?,
            b'<' if brackets == 0 => angles += 1,
            b'>' if brackets == 0 && angles == 1 => return Some(at),
            b'>' if brackets == 0 => angles = angles.checked_sub(1)?,
            b'-' if text.get(at) == Some(&b'>') => at += 1,
            b'"' => at += string_length(&text[at..])?,
            b'/' if has_comments && text.get(at) == Some(&b'/') => at += line_length(&text[at..]),
            _ => {}
        }
    }
}

/// The length of what follows an opening quote, with the closing one.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', text.get(at..)?)?;
        match text[at] {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => return None,
        }
    }
}

pub fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

fn string(lexer: &mut Lexer<Token>) -> bool {
    string_length(lexer.remainder().as_bytes()).map(|length| lexer.bump(length)).is_some()
}

fn comment(lexer: &mut Lexer<Token>) {
    lexer.bump(line_length(lexer.remainder().as_bytes()));
}

/// The body of a dialect's type or attribute need not be made of tokens.
fn dialect_body(lexer: &mut Lexer<Token>) -> bool {
    let rest = lexer.remainder().as_bytes();
    rest.first() != Some(&b'<') || angled_length(rest, false).map(|length| lexer.bump(length)).is_some()
}
