//! Small steps over tokens: expecting them, reading lists and numbers, and skipping what we do not model.

use super::{Failure, Reader, Result};
use crate::ir::Ints;
use crate::text::lexer::angled_length;
use crate::text::number;
use crate::text::token::{Cursor, Token};

impl Reader<'_> {
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Failure {
        let (slice, range) = (self.cursor.slice(), self.cursor.range());
        let shown = &slice[..slice.floor_char_boundary(40)];
        let message = match self.cursor.token {
            Token::End => {
                let end = self.cursor.passed;
                return Failure::syntax(end..end, format!("expected {what}, but the input ends"));
            }
            Token::Invalid if slice.ends_with('"') => "this string does not end on its line".to_owned(),
            Token::Invalid if slice.len() > 1 && self.text[range.end..].starts_with('<') => {
                format!("the `<` after {shown} is never closed")
            }
            Token::Invalid => format!("unexpected character {:?}", slice.chars().next().unwrap_or_default()),
            _ => format!("expected {what}, but found `{shown}`"),
        };
        Failure::syntax(range, message)
    }

    #[inline]
    pub(super) fn expect(&mut self, token: Token, what: &str) -> Result {
        if self.cursor.eat(token) { Ok(()) } else { Err(self.expected(what)) }
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Result {
        if self.cursor.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Reads items with commas between them, and then `close`.
    #[inline]
    pub(super) fn list_until(&mut self, close: Token, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        if self.cursor.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.cursor.eat(close) {
                return Ok(());
            }
            self.expect(Token::Comma, "`,` or the end of the list")?;
        }
    }

    /// Reads `[item, item]`.
    #[inline]
    pub(super) fn bracketed(&mut self, item: impl FnMut(&mut Self) -> Result) -> Result {
        self.expect(Token::OpenBracket, "`[`")?;
        self.list_until(Token::CloseBracket, item)
    }

    /// Reads integers with commas between them, and then `close`.
    pub(super) fn integers_until(&mut self, close: Token) -> Result<Ints> {
        let mut list = Ints::new();
        self.list_until(close, |this| this.integer().map(|number| list.push(number)))?;
        Ok(list)
    }

    #[inline]
    pub(super) fn integer(&mut self) -> Result<i64> {
        if let (Token::Int, &[digit]) = (self.cursor.token, self.cursor.bytes()) {
            self.cursor.bump();
            return Ok(i64::from(digit - b'0'));
        }
        self.longer_integer()
    }

    fn longer_integer(&mut self) -> Result<i64> {
        let negative = self.cursor.eat(Token::Minus);
        if self.cursor.token != Token::Int {
            return Err(self.expected("an integer"));
        }
        let magnitude = number::word(self.cursor.slice()).map(i128::from);
        let number =
            magnitude.and_then(|magnitude| i64::try_from(if negative { -magnitude } else { magnitude }).ok());
        let number = number
            .ok_or_else(|| Failure::syntax(self.cursor.range(), "this integer does not fit in 64 bits"))?;
        self.cursor.bump();
        Ok(number)
    }

    /// Runs `read` on the value of the alias at the cursor, or else at the cursor itself.
    pub(super) fn through_alias<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let alias = (self.cursor.token == Token::Hash).then(|| self.source.aliases.get(self.cursor.slice()));
        let Some(&alias) = alias.flatten() else { return read(self) };
        let after = self.cursor.next();
        self.cursor = Cursor::new(self.text, alias.start as usize);
        let outcome = read(self);
        self.cursor = after;
        outcome
    }

    /// Skips `loc(...)` if it is there. Returns where it starts, or else where the last token ended.
    #[inline]
    pub(super) fn skip_location(&mut self) -> Result<usize> {
        if !self.cursor.is_word("loc") {
            return Ok(self.cursor.passed);
        }
        let start = self.cursor.start();
        self.cursor.bump();
        if self.cursor.token != Token::OpenParen {
            return Err(self.expected("`(` after `loc`"));
        }
        self.skip_group()?;
        Ok(start)
    }

    /// Skips from an opening bracket past the one that closes it.
    pub(super) fn skip_group(&mut self) -> Result {
        let mut depth = 0usize;
        loop {
            match self.cursor.token {
                Token::OpenParen | Token::OpenBracket | Token::OpenBrace => depth += 1,
                Token::CloseParen | Token::CloseBracket | Token::CloseBrace => {
                    depth = depth.saturating_sub(1)
                }
                Token::End | Token::Invalid => return Err(self.expected("a closing bracket")),
                _ => {}
            }
            self.cursor.bump();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips `<...>` if it is there.
    pub(super) fn skip_angled(&mut self) -> Result {
        if self.cursor.token == Token::Less {
            let start = self.cursor.start();
            let length = angled_length(&self.text.as_bytes()[start..], true);
            let length =
                length.ok_or_else(|| Failure::syntax(self.cursor.range(), "this `<` is never closed"))?;
            self.cursor.bump_to(start + length, Token::Greater);
        }
        Ok(())
    }

    pub(super) fn skip_type(&mut self) -> Result {
        if self.cursor.token == Token::OpenParen {
            self.skip_group()?;
            self.expect(Token::Arrow, "`->` in a function type")?;
        }
        match self.cursor.token {
            Token::OpenParen => return self.skip_group(),
            Token::Shaped | Token::Bang => self.cursor.bump(),
            _ => {
                self.expect(Token::Word, "a type")?;
                self.skip_angled()?;
            }
        }
        Ok(())
    }

    pub(super) fn skip_attribute(&mut self) -> Result {
        self.cursor.eat(Token::Minus);
        match self.cursor.token {
            Token::OpenBracket | Token::OpenBrace => return self.skip_group(),
            Token::Int | Token::Float | Token::String | Token::Hash => self.cursor.bump(),
            Token::Symbol => {
                while self.cursor.eat(Token::Symbol) && self.cursor.eat(Token::Colon) {
                    self.expect(Token::Colon, "`::` between symbols")?;
                }
            }
            Token::Word if matches!(self.cursor.slice(), "loc" | "distinct") => {
                self.cursor.bump();
                self.skip_group()?;
                self.skip_angled()?;
            }
            Token::Word | Token::Shaped | Token::Bang | Token::OpenParen => self.skip_type()?,
            _ => return Err(self.expected("an attribute")),
        }
        if self.cursor.eat(Token::Colon) { self.skip_type() } else { Ok(()) }
    }
}
