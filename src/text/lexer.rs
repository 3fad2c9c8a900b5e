//! Finds the next token in a text. It is written by hand, as a generated one took a third of the time of reading.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// `%name`
    Value,
    /// `^name`
    Label,
    /// `#alias`, `#dialect.name<body>`, or the `#1` of `%name#1`.
    Hash,
    /// `!alias` or `!dialect.name<body>`.
    Bang,
    /// `@name`
    Symbol,
    Word,
    /// A shaped type as it is usually written, without spaces, aliases or attributes.
    Shaped,
    Int,
    Float,
    String,

    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Less,
    Greater,
    /// `{-#`
    OpenMetadata,
    /// `#-}`
    CloseMetadata,
    Comma,
    Colon,
    Equal,
    Arrow,
    FatArrow,
    Minus,
    /// `+`, `*`, `?`, `|`, `/` or `...`
    Operator,

    Invalid,
    End,
}

/// Where a token stands in a text.
#[derive(Clone)]
pub struct Lexer<'a> {
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
}

impl Lexer<'_> {
    /// Goes on to the next token, and puts its kind in `token`. Each call is the last step, so no register is saved.
    #[inline(always)]
    pub fn advance(&mut self, token: &mut Token) {
        use Token::*;
        let (text, mut start) = (self.text.as_bytes(), self.end);
        let first = loop {
            match text.get(start) {
                Some(&byte) if is(byte, BLANK) => start += 1,
                Some(&byte) => break byte,
                None => return (*token, self.start, self.end) = (End, start, start),
            }
        };
        (self.start, self.end) = (start, start + 1);
        *token = match first {
            b'(' => OpenParen,
            b')' => CloseParen,
            b'[' => OpenBracket,
            b']' => CloseBracket,
            b'}' => CloseBrace,
            b'<' => Less,
            b'>' => Greater,
            b',' => Comma,
            b':' => Colon,
            b'%' => return self.finish(token, |_, rest| name(Value, rest)),
            b'm' | b't' | b'v' => return self.finish(token, shaped_or_word),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => return self.finish(token, |_, rest| (Word, run(rest, WORD))),
            b'0'..=b'9' => return self.finish(token, number),
            b'=' | b'-' | b'{' => return self.finish(token, sign),
            b'/' if text.get(start + 1) == Some(&b'/') => return self.skip_comments(token),
            _ => return self.finish(token, rare_token),
        };
    }

    /// Lets `find` say what token a first byte and the rest of the text open.
    #[inline(never)]
    fn finish(&mut self, token: &mut Token, find: impl Fn(u8, &[u8]) -> Found) {
        if let Some(&[first, ref rest @ ..]) = self.text.as_bytes().get(self.start..) {
            let (found, more) = find(first, rest);
            (*token, self.end) = (found, self.end + more);
        }
    }

    #[inline(never)]
    fn skip_comments(&mut self, token: &mut Token) {
        self.end = comments_at(self.text, self.start).last().map_or(self.end, |comment| comment.end);
        self.advance(token);
    }
}

/// The comments from `at` on, up to the next token.
pub fn comments_at(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = at + run(&text.as_bytes()[at..], BLANK);
        let line = Some(&text.as_bytes()[start..]).filter(|line| line.starts_with(b"//"))?;
        at = start + line_length(line);
        Some(start..at)
    })
}

/// A token, and how many bytes it has after its first.
type Found = (Token, usize);

#[inline(always)]
fn sign(first: u8, rest: &[u8]) -> Found {
    match (first, rest) {
        (b'=', [b'>', ..]) => (Token::FatArrow, 1),
        (b'=', _) => (Token::Equal, 0),
        (b'-', [b'>', ..]) => (Token::Arrow, 1),
        (b'-', _) => (Token::Minus, 0),
        (_, [b'-', b'#', ..]) => (Token::OpenMetadata, 2),
        _ => (Token::OpenBrace, 0),
    }
}

fn rare_token(first: u8, rest: &[u8]) -> Found {
    use Token::*;
    match (first, rest) {
        (b'#', [b'-', b'}', ..]) => (CloseMetadata, 2),
        (b'#', _) => with_body(name(Hash, rest), rest),
        (b'!', _) => with_body(name(Bang, rest), rest),
        (b'^', _) => name(Label, rest),
        (b'"', _) => string_length(rest).map_or((Invalid, 0), |length| (String, length)),
        (b'@', [b'"', inside @ ..]) => {
            string_length(inside).map_or((Invalid, 1), |length| (Symbol, length + 1))
        }
        (b'@', [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]) => (Symbol, run(rest, WORD)),
        (b'.', [b'.', b'.', ..]) => (Operator, 2),
        (b'+' | b'*' | b'?' | b'|' | b'/', _) => (Operator, 0),
        // The whole character.
        _ => (Invalid, first.leading_ones().saturating_sub(1) as usize),
    }
}

/// What follows a sigil: a number, or a name that starts with no digit.
#[inline(always)]
fn name(token: Token, rest: &[u8]) -> Found {
    let length =
        if rest.first().is_some_and(u8::is_ascii_digit) { run(rest, DIGIT) } else { run(rest, NAME) };
    (if length > 0 { token } else { Token::Invalid }, length)
}

/// The body of a dialect's type or attribute need not be made of tokens.
fn with_body((token, length): Found, rest: &[u8]) -> Found {
    if token == Token::Invalid || rest.get(length) != Some(&b'<') {
        return (token, length);
    }
    angled_length(&rest[length..], false).map_or((Token::Invalid, length), |body| (token, length + body))
}

#[inline(always)]
fn shaped_or_word(first: u8, rest: &[u8]) -> Found {
    if let Some((head, inside)) = rest.split_first_chunk::<6>()
        && (first == b'v' && head == b"ector<"
            || first == b'm' && head == b"emref<"
            || first == b't' && head == b"ensor<")
        && let length @ 1.. = run(inside, SHAPE)
        && inside.get(length) == Some(&b'>')
    {
        return (Token::Shaped, head.len() + length + 1);
    }
    (Token::Word, run(rest, WORD))
}

#[inline(always)]
fn number(first: u8, rest: &[u8]) -> Found {
    let digits = run(rest, DIGIT);
    match &rest[digits..] {
        [b'x', hex @ ..]
            if (first, digits) == (b'0', 0) && hex.first().is_some_and(u8::is_ascii_hexdigit) =>
        {
            (Token::Int, 1 + run(hex, HEX))
        }
        [b'.', fraction @ ..] => float(digits + 1, fraction),
        _ => (Token::Int, digits),
    }
}

/// The `text` after a point, which so many bytes come `before`.
#[inline(never)]
fn float(before: usize, text: &[u8]) -> Found {
    let digits = run(text, DIGIT);
    let exponent = match text[digits..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits + 2,
        [b'e' | b'E', b'0'..=b'9', ..] => digits + 1,
        _ => digits,
    };
    (Token::Float, before + exponent + run(&text[exponent..], DIGIT))
}

// Classes of bytes.
const BLANK: u8 = 1;
const DIGIT: u8 = 2;
const HEX: u8 = 4;
const WORD: u8 = 8;
const NAME: u8 = 16;
const SHAPE: u8 = 32;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b' ' | b'\t' | b'\r' | b'\n' | 0 => BLANK,
            b'0'..=b'9' => DIGIT | HEX | WORD | NAME | SHAPE,
            b'a'..=b'f' | b'A'..=b'F' => HEX | WORD | NAME | SHAPE,
            b'g'..=b'z' | b'G'..=b'Z' => WORD | NAME | SHAPE,
            b'$' | b'.' | b'_' => WORD | NAME,
            b'-' => NAME,
            b'[' | b']' | b'?' => SHAPE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// How many bytes of `class` open `text`.
#[inline(always)]
fn run(text: &[u8], class: u8) -> usize {
    let mut length = 0;
    // Over a fixed length the loop is unrolled, and needs no bounds.
    if let Some(head) = text.first_chunk::<20>() {
        while length < head.len() {
            if !is(head[length], class) {
                return length;
            }
            length += 1;
        }
    }
    while text.get(length).is_some_and(|&byte| is(byte, class)) {
        length += 1;
    }
    length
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

#[cfg(test)]
mod tests {
    use super::{Lexer, Token};

    #[test]
    fn each_token_is_the_longest_that_fits() {
        for (text, expected) in [
            ("%0to %a-1#2 % ^bb0", "Value %0|Word to|Value %a-1|Hash #2|Invalid %|Label ^bb0"),
            ("0x4xf32 0xg 10x1", "Int 0x4|Word xf32|Int 0|Word xg|Int 10|Word x1"),
            ("1.e+5 2.5e+", "Float 1.e+5|Float 2.5|Word e|Operator +"),
            ("vector<[4]xi1> vector<>", "Shaped vector<[4]xi1>|Word vector|Less <|Greater >"),
            (
                "{-# #-} {- => ->",
                "OpenMetadata {-#|CloseMetadata #-}|OpenBrace {|Minus -|FatArrow =>|Arrow ->",
            ),
            ("!a.b<(>)> #c<", "Bang !a.b<(>)>|Invalid #c|Less <"),
            ("@\"a\\\"\" @f é // x\n\"", "Symbol @\"a\\\"\"|Symbol @f|Invalid é|Invalid \""),
        ] {
            let (mut lexer, mut token) = (Lexer { text, start: 0, end: 0 }, Token::End);
            let next = || {
                lexer.advance(&mut token);
                (token != Token::End).then(|| format!("{token:?} {}", &text[lexer.start..lexer.end]))
            };
            let found: Vec<_> = std::iter::from_fn(next).collect();
            assert_eq!(found.join("|"), expected);
        }
    }
}
