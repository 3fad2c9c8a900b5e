//! Makes names that no value of a function has.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::Source;
use crate::text::number::write_int;
use crate::text::source::{Extent, LARGE_NUMBER, Namespace, ValueText};

/// `%stem`, `%stem_number` or `%number`, and then `#member`.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub stem: Extent,
    pub number: Option<u32>,
    pub member: Option<u32>,
}

impl From<ValueText> for Label {
    fn from(text: ValueText) -> Self {
        Label { stem: text.name, number: None, member: text.member }
    }
}

impl Label {
    /// Writes all but the member.
    #[inline]
    pub fn write_stem(self, out: &mut String, source: &Source) {
        out.push_str(source.slice(self.stem));
        if let Some(number) = self.number {
            out.push(if self.stem.is_empty() { '%' } else { '_' });
            write_int(out, number);
        }
    }
}

pub struct Fresh<'a> {
    source: &'a Source,
    /// One for each namespace, or one for all if the module has values outside functions.
    supplies: Vec<Supply<'a>>,
}

struct Supply<'a> {
    namespaces: &'a [Namespace],
    next_number: u32,
    next_suffix: FxHashMap<&'a str, u32>,
    reserved: Option<FxHashSet<&'a str>>,
    early: Option<FxHashSet<&'a str>>,
}

impl<'a> Fresh<'a> {
    pub fn new(source: &'a Source) -> Self {
        let supply = |namespaces: &'a [Namespace]| Supply {
            namespaces,
            next_number: namespaces.iter().map(|namespace| namespace.next_number).max().unwrap_or(0),
            next_suffix: FxHashMap::default(),
            reserved: None,
            early: None,
        };
        let together = if source.has_outer_values { source.namespaces.len() } else { 1 };
        Fresh { source, supplies: source.namespaces.chunks(together).map(supply).collect() }
    }

    /// A number, for a value `at` a place in the input.
    pub fn number(&mut self, at: u32) -> Label {
        let (source, supply) = (self.source, self.supply(at));
        loop {
            let number = supply.next_number;
            supply.next_number += 1;
            if number < LARGE_NUMBER || !supply.reserved(source).contains(&*format!("%{number}")) {
                return Label { number: Some(number), ..Label::default() };
            }
        }
    }

    /// `stem` with a suffix, if it can take one.
    pub fn like(&mut self, stem: Extent, at: u32) -> Label {
        let (source, name) = (self.source, self.source.slice(stem));
        if name.as_bytes().get(1).is_none_or(u8::is_ascii_digit) {
            return self.number(at);
        }
        let supply = self.supply(at);
        loop {
            let next = supply.next_suffix.entry(name).or_insert(0);
            *next += 1;
            let (number, reserved) = (*next, supply.reserved(source));
            if reserved.is_empty() || !reserved.contains(&*format!("{name}_{number}")) {
                return Label { stem, number: Some(number), member: None };
            }
        }
    }

    /// Whether the function of this definition uses some value of its name before defining it.
    pub fn is_used_early(&mut self, name: Extent) -> bool {
        let (source, supply) = (self.source, self.supply(name.start));
        let early = supply.namespaces.iter().flat_map(|namespace| &namespace.early);
        let early = supply.early.get_or_insert_with(|| early.map(|&name| source.slice(name)).collect());
        early.contains(source.slice(name))
    }

    pub fn start_of_namespace(&self, at: u32) -> u32 {
        self.supplies[self.index(at)].namespaces[0].start
    }

    fn supply(&mut self, at: u32) -> &mut Supply<'a> {
        let index = self.index(at);
        &mut self.supplies[index]
    }

    fn index(&self, at: u32) -> usize {
        self.supplies.partition_point(|supply| supply.namespaces[0].start <= at) - 1
    }
}

impl<'a> Supply<'a> {
    fn reserved(&mut self, source: &'a Source) -> &FxHashSet<&'a str> {
        let names = self.namespaces.iter().flat_map(|namespace| &namespace.reserved);
        self.reserved.get_or_insert_with(|| names.map(|&name| source.slice(name)).collect())
    }
}
