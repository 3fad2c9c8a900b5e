//! A generated function, in a form that stays valid when any part of it is deleted.

use std::fmt::{self, Write};
use std::sync::Arc;

use super::scramble::scrambled;
use crate::ir::Type;

/// A random function that is valid MLIR. It prints as `func.func @f`.
///
/// ```
/// use lanefold::soundness::Program;
///
/// let text = Program::generate(7).to_string();
/// assert_eq!(text, Program::generate(7).to_string());
/// assert!(lanefold::Module::parse(text)?.verify().is_ok());
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// By the number of a value. One that is used and not defined is an argument of the function.
    pub(super) types: Arc<[Type]>,
    pub(super) body: Vec<Statement>,
    pub(super) results: Vec<usize>,
    /// The seed of the order of its blocks, if it is written [`scrambled`].
    pub(super) scrambling: Option<u64>,
}

/// An op with its regions, or a group of blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Statement {
    /// The values that it defines for the statements after it.
    pub results: Vec<usize>,
    /// The other values that its own text defines.
    pub locals: Vec<usize>,
    /// Each is text in which values are written `%number`, and the statements that follow that text.
    pub parts: Vec<(String, Vec<Statement>)>,
}

impl Program {
    pub(super) fn empty() -> Self {
        Program { types: Arc::new([]), body: Vec::new(), results: Vec::new(), scrambling: None }
    }

    /// The number of ops, without terminators.
    pub fn ops(&self) -> usize {
        self.statements().len()
    }

    /// Every statement, each before those inside it.
    pub(super) fn statements(&self) -> Vec<&Statement> {
        let mut all = Vec::new();
        let mut pending: Vec<&Statement> = self.body.iter().rev().collect();
        while let Some(statement) = pending.pop() {
            all.push(statement);
            pending.extend(statement.parts.iter().flat_map(|(_, inner)| inner).rev());
        }
        all
    }

    /// The function as text, under this name.
    pub(super) fn named(&self, name: &str) -> String {
        let mut printer =
            Printer { names: vec![None; self.types.len()], arguments: Vec::new(), text: String::new() };
        let statements = self.statements();
        let defined =
            statements.iter().flat_map(|statement| statement.results.iter().chain(&statement.locals));
        for (number, &value) in defined.enumerate() {
            printer.names[value] = Some(("", number));
        }
        printer.block(&self.body, 1);
        let types = list(self.results.iter().map(|&value| self.types[value]));
        let values = list(self.results.iter().map(|value| format!("%{value}")));
        printer
            .line(&if values.is_empty() { "return".into() } else { format!("return {values} : {types}") }, 1);

        let argument = |(number, &value): (usize, &usize)| format!("%a{number}: {}", self.types[value]);
        let arguments = list(printer.arguments.iter().enumerate().map(argument));
        let body = match self.scrambling {
            Some(seed) => scrambled(&printer.text, seed),
            None => printer.text,
        };
        format!("func.func @{name}({arguments}) -> ({types}) {{\n{body}}}\n")
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.named("f"))
    }
}

impl Statement {
    /// The values that its own text uses.
    pub fn uses(&self) -> impl Iterator<Item = usize> {
        let mentioned = self.parts.iter().flat_map(|(text, _)| pieces(text)).filter_map(|(_, value)| value);
        mentioned.filter(|value| !self.results.contains(value) && !self.locals.contains(value))
    }

    /// The name of its first op.
    pub fn op_name(&self) -> &str {
        let mut words = self.parts.iter().flat_map(|(text, _)| text.split_whitespace());
        words.find(|word| word.contains('.')).unwrap_or_default()
    }
}

/// Splits text into stretches, each with the value that follows it.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<usize>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let is_number = |&at: &usize| text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let Some(at) = text.match_indices('%').map(|(at, _)| at).find(is_number) else {
            return Some((text, None));
        };
        let (before, after) = (&text[..at], &text[at + 1..]);
        let (number, after) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        rest = Some(after);
        Some((before, number.parse().ok()))
    })
}

/// The items with commas between them.
pub(super) fn list(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let mut text = String::new();
    for item in items {
        let comma = if text.is_empty() { "" } else { ", " };
        write!(text, "{comma}{item}").expect("a string takes any text");
    }
    text
}

/// Numbers the values afresh, and makes an argument of each that has no definition.
struct Printer {
    names: Vec<Option<(&'static str, usize)>>,
    arguments: Vec<usize>,
    text: String,
}

impl Printer {
    fn block(&mut self, statements: &[Statement], depth: usize) {
        for (text, inner) in statements.iter().flat_map(|statement| &statement.parts) {
            text.lines().for_each(|line| self.line(line, depth - usize::from(line.starts_with('^'))));
            self.block(inner, depth + usize::from(text.ends_with('{')));
        }
    }

    fn line(&mut self, line: &str, depth: usize) {
        self.text.extend(std::iter::repeat_n("  ", depth));
        for (text, value) in pieces(line) {
            self.text.push_str(text);
            if let Some(value) = value {
                let (prefix, number) = *self.names[value].get_or_insert_with(|| {
                    self.arguments.push(value);
                    ("a", self.arguments.len() - 1)
                });
                write!(self.text, "%{prefix}{number}").expect("a string takes any text");
            }
        }
        self.text.push('\n');
    }
}
