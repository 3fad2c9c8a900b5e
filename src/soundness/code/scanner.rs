//! Tokens of the text of an op that the IR does not model, in which `%` stands for each value.

use crate::ir::Type;

/// A place in such a text.
#[derive(Clone, Copy)]
pub struct Scanner<'a>(&'a str);

/// Sizes, offsets or strides. `None` is the next operand.
pub type Mixed = Vec<Option<i64>>;

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Scanner(text.trim_start())
    }

    pub fn rest(self) -> &'a str {
        self.0
    }

    pub fn peek(mut self) -> &'a str {
        self.next().unwrap_or_default()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next().is_some()
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    /// The place after the next such token.
    pub fn after(mut self, token: &str) -> Option<Self> {
        self.find(|&next| next == token).map(|_| self)
    }

    /// The place of the next such token.
    pub fn at(mut self, token: &str) -> Option<Self> {
        while self.peek() != token {
            self.next()?;
        }
        Some(self)
    }

    /// The place of the value of the attribute with this name.
    pub fn attribute(self, name: &str) -> Option<Self> {
        let mut value = self.after(name)?;
        value.expect("=").map(|()| value)
    }

    pub fn integer(&mut self) -> Option<i64> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let digits = self.next()?;
        let magnitude =
            digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i128::from_str_radix(hex, 16));
        (sign * magnitude.ok()?).try_into().ok()
    }

    /// Items with commas between them, between these brackets.
    pub fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Reads `[%, 4]`, `(%, 4)` or `array<i64: 4>`.
    pub fn mixed(&mut self) -> Option<Mixed> {
        let item = |it: &mut Self| {
            if it.eat("%") { Some(None) } else { Some(Some(it.integer()?).filter(|&n| n != i64::MIN)) }
        };
        if self.eat("array") {
            *self = self.after("<")?;
            self.next();
            return if self.eat(">") { Some(Vec::new()) } else { self.list([":", ">"], item) };
        }
        self.list(if self.peek() == "(" { ["(", ")"] } else { ["[", "]"] }, item)
    }

    /// The text up to the first of `ends` that stands in no bracket, or to a bracket that closes an outer one.
    pub fn until(&mut self, ends: &[&str]) -> &'a str {
        let (start, mut depth) = (self.0, 0usize);
        loop {
            match self.peek() {
                "" => break,
                token if depth == 0 && (ends.contains(&token) || matches!(token, ")" | "]" | "}" | ">")) => {
                    break;
                }
                "(" | "[" | "{" | "<" => depth += 1,
                ")" | "]" | "}" | ">" => depth -= 1,
                _ => {}
            }
            self.next();
        }
        start[..start.len() - self.0.len()].trim_end()
    }

    /// The types after the colon of a custom form, such as `: a to b`.
    pub fn types(mut self) -> Vec<Option<Type>> {
        self.until(&[":"]);
        let mut types = Vec::new();
        while self.next().is_some() {
            types.push(self.until(&[",", "to", "into", "->"]).parse().ok());
        }
        types
    }

    /// The names of the symbols that it mentions.
    pub fn symbols(self) -> impl Iterator<Item = &'a str> {
        self.filter_map(|token| Some(token.strip_prefix('@')?.trim_matches('"')))
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let first = self.0.chars().next()?;
        let start = usize::from(first == '@');
        let body = &self.0[start..];
        let length = if let Some(string) = body.strip_prefix('"') {
            let mut is_escaped = false;
            let is_end = |c| {
                let is_end = c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_end
            };
            string.find(is_end).map_or(body.len(), |end| end + 2)
        } else if ["->", ">=", "<=", "=="].iter().any(|pair| body.starts_with(pair)) {
            2
        } else {
            body.find(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$')))
                .unwrap_or(body.len())
        };
        let (token, rest) = self.0.split_at((start + length).max(first.len_utf8()));
        self.0 = rest.trim_start();
        Some(token)
    }
}
