//! Where each part of a module stood in its text.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::boundary::Tail;
use super::spelling::Speller;
use super::token::{Cursor, Token};
use crate::ir::{BlockId, Ir, OpId, Value};

/// The text of a module, with tables that are indexed like the arenas of its [`Ir`]. They cover what was
/// read, and ops are numbered in the order of the text.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub text: Arc<String>,
    pub(super) ops: Vec<OpText>,
    /// The operands of all ops, as they were read.
    pub(super) uses: Vec<Use>,
    pub(super) values: Vec<ValueText>,
    /// From after the label or brace of each block to the end of its last op.
    pub(super) blocks: Vec<Extent>,
    /// Where the label of each block that has one starts, in order.
    pub(super) labels: Vec<(BlockId, u32)>,
    /// Each region with its braces.
    pub(super) regions: Vec<Extent>,
    /// The discardable attributes of each annotated op, without braces.
    pub(super) annotations: FxHashMap<OpId, Box<str>>,
    pub(super) aliases: Aliases,
    /// One from the start of the text, and one from each outermost function on.
    pub(super) namespaces: Vec<Namespace>,
    /// Whether some value stands outside all functions, which makes the namespaces one.
    pub(super) has_outer_values: bool,
    /// The modelled ops whose results have no names.
    pub(super) unnamed: Vec<OpId>,
}

/// The names in a stretch of the text that a fresh name could clash with.
#[derive(Clone, Debug, Default)]
pub(super) struct Namespace {
    pub start: u32,
    /// Above every name `%N` that is below [`LARGE_NUMBER`].
    pub next_number: u32,
    /// The others: `%name_N` and large numbers.
    pub reserved: Vec<Extent>,
    /// The names that are used before their definition.
    pub early: Vec<Extent>,
}

pub(super) const LARGE_NUMBER: u32 = 1 << 30;

/// A `%name`, taken apart.
#[derive(Clone, Copy)]
pub(super) struct Spelling<'a> {
    pub text: &'a [u8],
    /// All before the digits that end it.
    pub stem: &'a [u8],
    /// What those digits say, if there are 1 to 8 and no zero pads them.
    pub counter: Option<u32>,
}

impl<'a> Spelling<'a> {
    #[inline]
    pub fn of(text: &'a [u8]) -> Self {
        let (mut stem, mut counter, mut weight) = (text, 0u32, 1u32);
        while let [before @ .., digit @ b'0'..=b'9'] = stem {
            counter = counter.wrapping_add(weight.wrapping_mul(u32::from(digit - b'0')));
            (stem, weight) = (before, weight.wrapping_mul(10));
        }
        let digits = text.len() - stem.len();
        let is_plain = digits == 1 || (2..=8).contains(&digits) && text[stem.len()] != b'0';
        Spelling { text, stem, counter: is_plain.then_some(counter) }
    }
}

impl Namespace {
    #[inline]
    pub fn note(&mut self, name: Spelling, extent: Extent) {
        let number = || name.counter.or_else(|| str::from_utf8(&name.text[1..]).ok()?.parse().ok());
        match (name.stem == b"%").then(number) {
            Some(Some(number @ ..LARGE_NUMBER)) => self.next_number = self.next_number.max(number + 1),
            Some(_) => self.reserved.push(extent),
            None if name.stem.ends_with(b"_") => self.reserved.push(extent),
            None => {}
        }
    }
}

/// What each `#alias` and `!alias` stands for.
pub(super) type Aliases = FxHashMap<Box<str>, Extent>;

/// A range of bytes of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether the block with this extent has a label, or else comes right after a brace.
    pub fn follows_label(self, text: &str) -> bool {
        text[..self.start as usize].ends_with(':')
    }

    pub fn contains(self, offset: u32) -> bool {
        (self.start..self.end).contains(&offset)
    }
}

impl From<Range<usize>> for Extent {
    fn from(range: Range<usize>) -> Self {
        Extent { start: range.start as u32, end: range.end as u32 }
    }
}

/// Offsets in `%results = name ... loc(...)`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OpText {
    pub start: u32,
    pub name: u32,
    /// Where its location starts, or else its end.
    pub location: u32,
    pub end: u32,
    /// The place of its first operand in [`Source::uses`].
    pub first_use: u32,
    /// Where the token after it starts, unless its tail is closed.
    pub follower: u32,
    pub tail: Tail,
    /// Whether it has operands in brackets that may hold affine expressions.
    pub has_subscripts: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    pub extent: Extent,
    pub value: Value,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ValueText {
    /// Its `%name` where it is defined; empty if it has none.
    pub name: Extent,
    /// The `N` of `%name#N`, if the name stands for several values.
    pub member: Option<u32>,
    /// Where the same name is defined before and after, in any scope.
    pub previous: u32,
    pub next: u32,
}

impl ValueText {
    pub const UNNAMED: Self =
        ValueText { name: Extent { start: 0, end: 0 }, member: None, previous: 0, next: u32::MAX };
}

impl Source {
    /// The name of an input op, without quotes.
    pub fn op_name(&self, op: OpId) -> &str {
        Cursor::new(&self.text, self.ops[op.index()].name as usize).slice().trim_matches('"')
    }

    /// The bytes of an input op from its name on, up to its first region.
    pub fn op_range(&self, ir: &Ir, op: OpId) -> Range<usize> {
        let text = self.ops[op.index()];
        let end =
            ir[op].regions.first().map_or(text.location, |region| self.regions[region.index()].start + 1);
        text.name as usize..end as usize
    }

    /// The length of an input op, without the contents of its blocks.
    pub fn own_bytes(&self, ir: &Ir, op: OpId) -> usize {
        let text = self.ops[op.index()];
        let blocks = ir[op].regions.iter().flat_map(|&region| &ir[region].blocks);
        let held: usize = blocks.map(|block| self.blocks[block.index()].range().len()).sum();
        ((text.end - text.start) as usize).saturating_sub(held)
    }

    /// The bytes of an operand of an input op.
    pub fn operand_range(&self, op: OpId, operand: usize) -> Range<usize> {
        self.uses[self.ops[op.index()].first_use as usize + operand].extent.range()
    }

    /// How the text refers to `value`, if it does.
    pub fn value_name(&self, value: Value) -> Option<String> {
        let text = self.values.get(value.index()).filter(|text| !text.name.is_empty())?;
        let name = self.slice(text.name);
        Some(text.member.map_or_else(|| name.to_owned(), |member| format!("{name}#{member}")))
    }

    /// The text of an input op with `%` for each value, `{}` for each region, and no aliases or location.
    pub fn blanked(&self, ir: &Ir, op: OpId) -> String {
        let mut speller = Speller::new(&self.text, &self.aliases);
        speller.enters_dialects = true;
        for (at, piece) in self.outside_regions(ir, op).enumerate() {
            if at > 0 {
                speller.push_region();
            }
            speller.push(piece);
        }
        speller.into_text()
    }

    /// The symbol that an input op defines, if it is a function, without `@` or quotes.
    pub fn function_name(&self, ir: &Ir, op: OpId) -> Option<&str> {
        if ir[op].regions.is_empty() || !super::dialects::Known::about(self.op_name(op)).is_function {
            return None;
        }
        self.outside_regions(ir, op).find_map(|piece| {
            let mut cursor = Cursor::new(&self.text[..piece.end], piece.start);
            let is_generic = self.text[self.ops[op.index()].name as usize..].starts_with('"');
            while cursor.token != Token::End {
                if !is_generic && cursor.token == Token::Symbol
                    || cursor.eat_word("sym_name") && cursor.eat(Token::Equal)
                {
                    return Some(cursor.slice().trim_start_matches('@').trim_matches('"'));
                }
                cursor.bump();
            }
            None
        })
    }

    pub(super) fn outside_regions(&self, ir: &Ir, op: OpId) -> impl Iterator<Item = Range<usize>> {
        let text = self.ops[op.index()];
        let regions = ir[op].regions.iter().map(|region| self.regions[region.index()]);
        let starts = [text.name].into_iter().chain(regions.clone().map(|region| region.end));
        let ends = regions.map(|region| region.start).chain([text.location]);
        starts.zip(ends).map(|(start, end)| start as usize..end as usize)
    }

    /// Whether `value` is one of the input's.
    pub(super) fn has_read(&self, value: Value) -> bool {
        value.index() < self.values.len()
    }

    pub(super) fn slice(&self, extent: Extent) -> &str {
        &self.text[extent.range()]
    }

    pub(super) fn label(&self, block: BlockId) -> Option<u32> {
        Some(self.labels[self.labels.binary_search_by_key(&block, |&(block, _)| block).ok()?].1)
    }

    /// The operands of an input op or a copy, as they were read. Those that a reshaped op passes on are left out.
    #[inline]
    pub(super) fn uses_of(&self, ir: &Ir, op: OpId) -> &[Use] {
        let count = if ir[op].is_reshaped { ir.own_operands(op).len() } else { ir[op].operands.len() };
        &self.uses[self.ops[ir.input_op(op).index()].first_use as usize..][..count]
    }
}
