//! Writes a stretch of tokens again in one way: without aliases, comments or names, and evenly spaced.

use std::ops::Range;

use super::source::Aliases;
use super::token::{Cursor, Token};
use crate::limits;

/// Each body that is entered is read once more, so deeper ones are copied as they are.
const NESTED_BODIES: usize = 16;

pub struct Speller<'a> {
    source: &'a str,
    aliases: &'a Aliases,
    text: String,
    previous: Token,
    /// The bytes of alias definitions that have been read.
    expanded: u64,
    /// Whether to look for aliases inside `#dialect.name<...>`. That can change what an unknown one means.
    pub enters_dialects: bool,
}

impl<'a> Speller<'a> {
    pub fn new(source: &'a str, aliases: &'a Aliases) -> Self {
        Speller {
            source,
            aliases,
            text: String::new(),
            previous: Token::OpenParen,
            expanded: 0,
            enters_dialects: false,
        }
    }

    /// Adds the tokens in `range`. Once it [is over the limit](Self::is_over_limit), aliases stay.
    pub fn push(&mut self, range: Range<usize>) {
        let open = |range: Range<usize>| Cursor::new(&self.source[..range.end], range.start);
        let mut cursors = vec![open(range)];
        let mut spaced = true;
        while let Some(cursor) = cursors.last_mut() {
            let (token, slice, start) = (cursor.token, cursor.slice(), cursor.start());
            if token == Token::End {
                cursors.pop();
                continue;
            }
            spaced |= cursor.passed < start;
            let is_member = cursor.previous == Token::Value && token == Token::Hash && !spaced;
            cursor.bump();
            let alias = matches!(token, Token::Hash | Token::Bang).then(|| self.aliases.get(slice)).flatten();
            match alias
                .filter(|alias| alias.end as usize <= start && self.expanded <= limits::TYPE_BYTES.most)
            {
                Some(alias) => {
                    self.expanded += alias.range().len() as u64;
                    cursors.push(open(alias.range()));
                }
                None if is_member => {}
                None => {
                    if needs_space(self.previous, token, std::mem::take(&mut spaced)) {
                        self.text.push(' ');
                    }
                    let body = slice.find('<').filter(|&body| {
                        self.enters_dialects
                            && cursors.len() < NESTED_BODIES
                            && matches!(token, Token::Hash | Token::Bang)
                            && slice[body..].contains(['#', '!'])
                    });
                    cursors.extend(body.map(|body| open(start + body..start + slice.len())));
                    self.text.push_str(if token == Token::Value {
                        "%"
                    } else {
                        &slice[..body.unwrap_or(slice.len())]
                    });
                    self.previous = token;
                }
            }
        }
    }

    pub fn push_region(&mut self) {
        self.text.push_str(" {}");
        self.previous = Token::CloseBrace;
    }

    pub fn is_over_limit(&self) -> bool {
        self.expanded > limits::TYPE_BYTES.most
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

fn needs_space(before: Token, after: Token, had_one: bool) -> bool {
    use Token::*;
    match (before, after) {
        (OpenParen | OpenBracket | OpenBrace | Less, _) => false,
        (_, CloseParen | CloseBracket | CloseBrace | Comma) => false,
        (Comma | Arrow, _) | (_, Arrow) => true,
        _ => had_one,
    }
}
