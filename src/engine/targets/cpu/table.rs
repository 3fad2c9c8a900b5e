//! Reads the table of a CPU from TOML.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::pattern::{Pattern, Rule};
use crate::engine::targets::Cost;

/// The price of a cost of 1. What is less than a hundredth of that only breaks ties.
pub const INSTRUCTION: Cost = Cost::percent(10_000);
const MAX_COST: f64 = 1000.0;
const MAX_BITS: u32 = 2048;
const MAX_REGISTERS: u32 = 256;
const MAX_PATTERNS: usize = 1024;
const MAX_FIELDS: u32 = 8;

/// Why a text is no table of a CPU.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
#[non_exhaustive]
pub struct TableError {
    /// The line, from 1.
    pub line: usize,
    /// The character of that line, from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

#[derive(Debug)]
pub struct Table {
    pub registers: u32,
    pub bits: u32,
    /// Shuffles are cheapest within blocks of this many bits.
    pub block: u32,
    pub load: Cost,
    pub store: Cost,
    pub arithmetic: Cost,
    pub insert: Cost,
    pub extract: Cost,
    pub interleaving: Vec<Interleaving>,
    /// The cheapest come first.
    pub patterns: Vec<Pattern>,
}

/// A load that parts records into a register for each field, and the store that joins them.
#[derive(Clone, Copy, Debug)]
pub struct Interleaving {
    pub fields: usize,
    /// For each register, beyond a plain load.
    pub load: Cost,
    pub store: Cost,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTable {
    registers: Spanned<u32>,
    bits: Spanned<u32>,
    block: Option<Spanned<u32>>,
    load: Spanned<f64>,
    store: Spanned<f64>,
    arithmetic: Spanned<f64>,
    insert: Spanned<f64>,
    extract: Spanned<f64>,
    #[serde(default)]
    interleaving: Vec<WrittenInterleaving>,
    patterns: Spanned<Vec<WrittenPattern>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenInterleaving {
    fields: Spanned<u32>,
    load: Spanned<f64>,
    store: Spanned<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPattern {
    name: String,
    lane: Spanned<u32>,
    picks: Spanned<String>,
    #[serde(default)]
    rule: Rule,
    cost: Spanned<f64>,
}

type Checked<T> = Result<T, (Range<usize>, String)>;

impl Table {
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let written = toml::from_str::<WrittenTable>(text)
            .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()));
        written.and_then(WrittenTable::checked).map_err(|(span, message)| {
            let before = text.get(..span.start).unwrap_or(text);
            let column = 1 + before.rsplit('\n').next().map_or(0, |line| line.chars().count());
            TableError { line: 1 + before.matches('\n').count(), column, message }
        })
    }
}

impl WrittenTable {
    fn checked(self) -> Checked<Table> {
        let bits = width(&self.bits, MAX_BITS)?;
        if self.patterns.get_ref().len() > MAX_PATTERNS {
            return Err((self.patterns.span(), format!("a table has at most {MAX_PATTERNS} patterns")));
        }
        let mut patterns: Vec<_> =
            self.patterns.get_ref().iter().map(|pattern| pattern.checked(bits)).collect::<Checked<_>>()?;
        patterns.sort_by_key(|pattern| pattern.cost);
        let interleaving = |it: &WrittenInterleaving| {
            let fields = count(&it.fields, MAX_FIELDS)? as usize;
            Ok(Interleaving { fields, load: cost(&it.load)?, store: cost(&it.store)? })
        };
        Ok(Table {
            registers: count(&self.registers, MAX_REGISTERS)?,
            bits,
            block: self.block.map_or(Ok(bits), |block| width(&block, bits))?,
            load: cost(&self.load)?,
            store: cost(&self.store)?,
            arithmetic: cost(&self.arithmetic)?,
            insert: cost(&self.insert)?,
            extract: cost(&self.extract)?,
            interleaving: self.interleaving.iter().map(interleaving).collect::<Checked<_>>()?,
            patterns,
        })
    }
}

impl WrittenPattern {
    fn checked(&self, bits: u32) -> Checked<Pattern> {
        let at_picks = |message| (self.picks.span(), format!("in {}, {message}", self.name));
        let (lane_bits, choices) = (width(&self.lane, bits)?, Pattern::choices(self.picks.get_ref()));
        let choices = choices.map_err(at_picks)?;
        if choices.len() as u32 * lane_bits > bits {
            return Err(at_picks(format!("the picks are more than the {bits} bits of a register")));
        }
        Ok(Pattern { name: self.name.clone(), lane_bits, choices, rule: self.rule, cost: cost(&self.cost)? })
    }
}

fn width(bits: &Spanned<u32>, most: u32) -> Checked<u32> {
    let is_valid = |bits: &u32| bits.is_power_of_two() && (u8::BITS..=most).contains(bits);
    let refusal = || (bits.span(), format!("this must be a power of two from 8 to {most}"));
    Some(*bits.get_ref()).filter(is_valid).ok_or_else(refusal)
}

fn count(count: &Spanned<u32>, most: u32) -> Checked<u32> {
    let refusal = || (count.span(), format!("this must be from 2 to {most}"));
    Some(*count.get_ref()).filter(|count| (2..=most).contains(count)).ok_or_else(refusal)
}

fn cost(cost: &Spanned<f64>) -> Checked<Cost> {
    let refusal = || (cost.span(), format!("a cost must be from 0.1 to {MAX_COST}"));
    let valid = Some(*cost.get_ref()).filter(|cost| (0.1..=MAX_COST).contains(cost)).ok_or_else(refusal)?;
    Ok(Cost::percent((valid * INSTRUCTION.as_f64()).round() as u64))
}
