//! Chooses the names of new values.
//!
//! A new value takes the name of the one that it stands for, if that one is gone and no other definition
//! of the name can meet it. Any other name is unique in its function, or in the whole module if that has
//! values outside functions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Change, Plan};
use crate::ir::{Def, Ir, OpId, Origin, RegionId, Results, Value};
use crate::text::Source;
use crate::text::number::write_int;
use crate::text::source::{Extent, LARGE_NUMBER, Namespace, ValueText};

pub struct Names<'a> {
    source: &'a Source,
    /// For the values that were not read.
    new: Vec<Label>,
    /// For the input values that had no name.
    late: FxHashMap<Value, Label>,
}

/// `%stem`, `%stem_number` or `%number`, and then `#member`.
#[derive(Clone, Copy, Default)]
struct Label {
    stem: Extent,
    number: Option<u32>,
    member: Option<u32>,
}

impl From<ValueText> for Label {
    fn from(text: ValueText) -> Self {
        Label { stem: text.name, number: None, member: text.member }
    }
}

impl<'a> Names<'a> {
    pub fn new(ir: &'a Ir, source: &'a Source, plan: &Plan) -> Self {
        let new = vec![Label::default(); ir.values.len() - source.values.len()];
        let mut namer = Namer {
            names: Names { source, new, late: FxHashMap::default() },
            ir,
            is_live: &plan.is_live,
            is_taken: vec![false; source.values.len()],
            fresh: Fresh::beside(&source.namespaces),
        };
        let mut ahead = if source.has_outer_values { &[] } else { &source.namespaces[..] };
        let mut pending = Vec::new();
        for edit in &plan.edits {
            let (Change::Insert(op) | Change::Append { op, .. } | Change::Name(op)) = edit.change else {
                continue;
            };
            if ahead.first().is_some_and(|next| next.start <= edit.at) {
                let passed = ahead.iter().take_while(|namespace| namespace.start <= edit.at).count();
                (namer.fresh, ahead) = (Fresh::beside(&ahead[passed - 1..passed]), &ahead[passed..]);
            }
            let place = Place { at: edit.at, region: ir[ir[op].block].region, is_nested: false };
            namer.name_op(op, place, &mut pending);
            while let Some(inner) = pending.pop() {
                namer.name_op(inner, Place { is_nested: true, ..place }, &mut pending);
            }
        }
        namer.names
    }

    #[inline]
    pub fn write(&self, out: &mut String, value: Value) {
        let label = self.label(value);
        self.write_stem(out, label);
        if let Some(member) = label.member {
            out.push('#');
            write_int(out, member);
        }
    }

    /// Writes `%a, %b = ` or `%name:2 = `.
    pub fn write_results(&self, out: &mut String, results: Results) {
        for (at, result) in results.iter().enumerate() {
            let label = self.label(result);
            out.push_str(if at > 0 { ", " } else { "" });
            self.write_stem(out, label);
            if label.member.is_some() {
                out.push(':');
                write_int(out, results.len());
                break;
            }
        }
        out.push_str(if results.is_empty() { "" } else { " = " });
    }

    fn label(&self, value: Value) -> Label {
        match self.source.values.get(value.index()) {
            Some(text) if text.name.is_empty() => self.late.get(&value).copied().unwrap_or_default(),
            Some(&text) => text.into(),
            None => self.new[value.index() - self.source.values.len()],
        }
    }

    fn write_stem(&self, out: &mut String, label: Label) {
        out.push_str(self.source.slice(label.stem));
        if let Some(number) = label.number {
            out.push(if label.stem.is_empty() { '%' } else { '_' });
            write_int(out, number);
        }
    }

    fn set(&mut self, value: Value, label: Label) {
        match value.index().checked_sub(self.source.values.len()) {
            Some(at) => self.new[at] = label,
            None => _ = self.late.insert(value, label),
        }
    }
}

struct Namer<'a, 'p> {
    names: Names<'a>,
    ir: &'a Ir,
    is_live: &'p [bool],
    is_taken: Vec<bool>,
    fresh: Fresh<'a>,
}

/// Makes names that are in none of some namespaces.
struct Fresh<'a> {
    namespaces: &'a [Namespace],
    next_number: u32,
    next_suffix: FxHashMap<&'a str, u32>,
    reserved: Option<FxHashSet<&'a str>>,
}

/// Where a new op is written.
#[derive(Clone, Copy)]
struct Place {
    at: u32,
    /// The innermost region of the input around it.
    region: RegionId,
    /// Whether it is inside a copied region.
    is_nested: bool,
}

impl Namer<'_, '_> {
    /// Names the results and block arguments of `op`, and adds the ops in its regions to `pending`.
    fn name_op(&mut self, op: OpId, place: Place, pending: &mut Vec<OpId>) {
        let (ir, source) = (self.ir, self.names.source);
        let results = ir[op].results;
        let is_single = |namesake: Value| source.values[namesake.index()].member.is_none();
        if results.len() == 1 || results.iter().filter_map(|result| self.namesake(result)).any(is_single) {
            for result in results.iter() {
                let label = self.label_for(self.namesake(result), place);
                self.names.set(result, label);
            }
        } else if !results.is_empty() {
            let label = self.label_for(results.iter().find_map(|result| self.namesake(result)), place);
            for (member, result) in (0..).zip(results.iter()) {
                self.names.set(result, Label { member: Some(member), ..label });
            }
        }
        if let Origin::CopyOf(original) = ir[op].origin {
            let blocks = |op: OpId| ir[op].regions.iter().flat_map(|&region| &ir[region].blocks);
            for (&copy, &original) in blocks(op).rev().zip(blocks(original).rev()) {
                for (&argument, original) in ir[copy].arguments.iter().zip(&ir[original].arguments) {
                    self.names.set(argument, source.values[original.index()].into());
                }
                pending.extend(ir[copy].ops.iter().rev());
            }
        }
    }

    /// The named input value that `value` stands for.
    fn namesake(&self, mut value: Value) -> Option<Value> {
        let values = &self.names.source.values;
        while value.index() >= values.len() {
            value = self.ir[value].named_after.filter(|&earlier| earlier < value)?;
        }
        (!values[value.index()].name.is_empty()).then_some(value)
    }

    fn label_for(&mut self, namesake: Option<Value>, place: Place) -> Label {
        let source = self.names.source;
        let Some(namesake) = namesake else { return self.fresh.number(source) };
        let first = namesake.index() - source.values[namesake.index()].member.unwrap_or(0) as usize;
        let stem = source.values[first].name;
        if self.is_free(Value::new(first), place) {
            self.is_taken[first] = true;
            return Label { stem, ..Label::default() };
        }
        if source.slice(stem).as_bytes()[1].is_ascii_digit() {
            self.fresh.number(source)
        } else {
            self.fresh.like(stem, source)
        }
    }

    fn is_free(&self, owner: Value, place: Place) -> bool {
        let (ir, source) = (self.ir, self.names.source);
        let Def::Result(op) = ir[owner].def else { return false };
        if self.is_live[op.index()] || self.is_taken[owner.index()] {
            return false;
        }
        let (text, home) = (source.values[owner.index()], ir[ir[op].block].region);
        let around = source.regions[place.region.index()];
        if home == place.region && !place.is_nested {
            text.previous < place.at.max(1)
        } else if around.contains(text.name.start) {
            text.previous < around.start.max(1) && text.next >= around.end
        } else {
            text.name.start < place.at
                && text.next >= around.end
                && source.regions[home.index()].contains(place.at)
        }
    }
}

impl<'a> Fresh<'a> {
    fn beside(namespaces: &'a [Namespace]) -> Self {
        let next_number = namespaces.iter().map(|namespace| namespace.next_number).max().unwrap_or(0);
        Fresh { namespaces, next_number, next_suffix: FxHashMap::default(), reserved: None }
    }

    fn number(&mut self, source: &'a Source) -> Label {
        loop {
            let number = self.next_number;
            self.next_number += 1;
            if number < LARGE_NUMBER || !self.reserved(source).contains(&*format!("%{number}")) {
                return Label { number: Some(number), ..Label::default() };
            }
        }
    }

    fn like(&mut self, stem: Extent, source: &'a Source) -> Label {
        let name = source.slice(stem);
        loop {
            let next = self.next_suffix.entry(name).or_insert(0);
            *next += 1;
            let (number, reserved) = (*next, self.reserved(source));
            if reserved.is_empty() || !reserved.contains(&*format!("{name}_{number}")) {
                return Label { stem, number: Some(number), member: None };
            }
        }
    }

    fn reserved(&mut self, source: &'a Source) -> &FxHashSet<&'a str> {
        let names = self.namespaces.iter().flat_map(|namespace| &namespace.reserved);
        self.reserved.get_or_insert_with(|| names.map(|&name| source.slice(name)).collect())
    }
}
