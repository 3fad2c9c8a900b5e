//! Chooses the names of new values, and new names for old ones.
//!
//! A new value takes the name of the one that it stands for, if that one is gone and no other definition
//! of the name can meet it. Any other name is unique in its function, or in the whole module if that has
//! values outside functions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fresh::{Fresh, Label};
use super::plan::{Change, Plan};
use super::reshaped::List;
use crate::ir::{BlockId, Def, Ir, OpId, Origin, RegionId, Results, Value};
use crate::text::Source;
use crate::text::number::write_int;

pub struct Names<'a> {
    ir: &'a Ir,
    source: &'a Source,
    /// For the values that were not read.
    new: Vec<Label>,
    /// For the input values that had no name, or have lost it.
    late: FxHashMap<Value, Label>,
    /// For the values that were not read, if they have the name of one that was.
    loans: Vec<Option<Loan>>,
    /// By input value: whether a new one has its name.
    is_lent: Vec<bool>,
    fresh: Fresh<'a>,
}

/// A definition with the name of an input value, `at` a place in the input.
#[derive(Clone, Copy)]
struct Loan {
    owner: Value,
    at: u32,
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

impl<'a> Names<'a> {
    pub fn new(ir: &'a Ir, source: &'a Source, plan: &Plan) -> Self {
        let count = ir.values.len() - source.values.len();
        let mut names = Names {
            ir,
            source,
            new: vec![Label::default(); count],
            late: FxHashMap::default(),
            loans: vec![None; count],
            is_lent: vec![false; source.values.len()],
            fresh: Fresh::new(source),
        };
        let mut pending = Vec::new();
        for edit in &plan.edits {
            let op = match edit.change {
                Change::Insert(op) | Change::Append { op, .. } | Change::Name(op) => op,
                Change::Rewrite { op, list: List::Results, .. } => op,
                Change::Rewrite { op, list, .. } => {
                    let block = match list {
                        List::Arguments(block) => block,
                        List::Carried | List::WhileHeader => ir[ir[op].regions[0]].blocks[0],
                        _ => continue,
                    };
                    names.name_arguments(block, block, edit.at);
                    continue;
                }
                _ => continue,
            };
            let place = Place { at: edit.at, region: ir[ir[op].block].region, is_nested: false };
            names.name_op(op, place, plan, &mut pending);
            while let Some(inner) = pending.pop() {
                names.name_op(inner, Place { is_nested: true, ..place }, plan, &mut pending);
            }
        }
        names
    }

    #[inline]
    pub fn write(&self, out: &mut String, value: Value) {
        let label = self.label(value);
        label.write_stem(out, self.source);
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
            label.write_stem(out, self.source);
            if label.member.is_some() {
                out.push(':');
                write_int(out, results.len());
                break;
            }
        }
        out.push_str(if results.is_empty() { "" } else { " = " });
    }

    /// Writes the new names of `value` and of the input values that shared its name.
    pub fn write_renamed(&self, out: &mut String, value: Value) {
        for (at, value) in self.sharers(value).enumerate() {
            out.push_str(if at > 0 { ", " } else { "" });
            self.write(out, value);
        }
    }

    /// The first of the values that `%name` stands for, if `value` is written `%name#N`.
    pub fn group(&self, value: Value) -> Option<Value> {
        self.label(value).member.map(|member| Value::new(value.index() - member as usize))
    }

    /// Whether `value` is defined after the place `at`, under a name that its function has defined before.
    #[inline]
    pub fn is_late_namesake(&self, value: Value, at: u32) -> bool {
        let (text, defined) = match self.source.values.get(value.index()) {
            Some(text) => (text, text.name.start),
            None => match self.loans[value.index() - self.source.values.len()] {
                Some(Loan { owner, at }) => (&self.source.values[owner.index()], at),
                None => return false,
            },
        };
        defined > at && text.previous > self.fresh.start_of_namespace(text.name.start)
    }

    /// Gives `value` a name that nothing else has. The values that shared its name get their own.
    /// Returns the first of them, unless it had such a name already.
    pub fn rename(&mut self, value: Value, at: u32) -> Option<Value> {
        if self.is_renamed(value) && self.group(value).is_none() {
            return None;
        }
        let (stem, first) = (self.label(value).stem, self.group(value).unwrap_or(value));
        for sharer in self.sharers(value) {
            let label = self.fresh.like(stem, at);
            self.set(sharer, label, None);
        }
        Some(first)
    }

    /// Gives the `argument` of a region the new name of the outer value that it may shadow.
    pub fn follow(&mut self, argument: Value, outer: Value) {
        self.late.extend(self.late.get(&outer).map(|&label| (argument, label)));
    }

    /// Whether `value` was read, and does not have the name that it had then.
    pub fn is_renamed(&self, value: Value) -> bool {
        self.late.contains_key(&value)
    }

    /// The values that had, or were to have, one name with `value`.
    fn sharers(&self, value: Value) -> impl Iterator<Item = Value> + use<> {
        let text = self.source.values.get(value.index()).filter(|text| !text.name.is_empty());
        let member = text.map_or(self.label(value).member, |text| text.member);
        let first = value.index() - member.unwrap_or(0) as usize;
        let count = match (member, text) {
            (None, _) => 1,
            (_, Some(_)) => {
                let members = (0..).zip(&self.source.values[first..]);
                members.take_while(|&(member, text)| text.member == Some(member)).count()
            }
            (_, None) => self.ir.definer(value).map_or(1, |op| op.results.len()),
        };
        (first..first + count).map(Value::new)
    }

    #[inline]
    fn label(&self, value: Value) -> Label {
        match self.source.values.get(value.index()) {
            Some(&text) if self.late.is_empty() => text.into(),
            Some(&text) => self.late.get(&value).copied().unwrap_or(text.into()),
            None => self.new[value.index() - self.source.values.len()],
        }
    }

    fn set(&mut self, value: Value, label: Label, loan: Option<Loan>) {
        match value.index().checked_sub(self.source.values.len()) {
            Some(at) => (self.new[at], self.loans[at]) = (label, loan),
            None => _ = self.late.insert(value, label),
        }
    }

    /// Names the results and block arguments of `op`, and adds the ops in its regions to `pending`.
    fn name_op(&mut self, op: OpId, place: Place, plan: &Plan, pending: &mut Vec<OpId>) {
        let (ir, source) = (self.ir, self.source);
        let results = ir[op].results;
        let is_single = |namesake: Value| source.values[namesake.index()].member.is_none();
        if results.len() == 1 || results.iter().filter_map(|result| self.namesake(result)).any(is_single) {
            for result in results.iter() {
                let (label, loan) = self.label_for(self.namesake(result), place, plan);
                self.set(result, label, loan);
            }
        } else if !results.is_empty() {
            let namesake = results.iter().find_map(|result| self.namesake(result));
            let (label, loan) = self.label_for(namesake, place, plan);
            for (member, result) in (0..).zip(results.iter()) {
                self.set(result, Label { member: Some(member), ..label }, loan);
            }
        }
        if let Origin::CopyOf(original) = ir[op].origin {
            let blocks = |op: OpId| ir[op].regions.iter().flat_map(|&region| &ir[region].blocks);
            for (&copy, &original) in blocks(op).rev().zip(blocks(original).rev()) {
                self.name_arguments(copy, original, place.at);
                pending.extend(ir[copy].ops.iter().rev());
            }
        }
    }

    /// Names the new arguments of `block`, which is or copies `original`, and stands `at` a place in the input.
    fn name_arguments(&mut self, block: BlockId, original: BlockId, at: u32) {
        let (ir, source) = (self.ir, self.source);
        // Only the arguments of a later block can be used before they are defined.
        let defined = (ir[ir[block].region].blocks[0] != block).then_some(if block == original {
            at
        } else {
            u32::MAX
        });
        let mut taken: FxHashSet<Value> = ir[block].arguments.iter().copied().collect();
        for &argument in ir[block].arguments.iter().filter(|&&argument| !source.has_read(argument)) {
            let namesake = self.namesake(argument);
            let (label, loan) = match namesake.map(|owner| (owner, source.values[owner.index()])) {
                Some((owner, text)) if ir[owner].def == Def::Argument(original) && taken.insert(owner) => {
                    (text.into(), defined.map(|at| Loan { owner, at }))
                }
                Some((_, text)) => (self.fresh.like(text.name, at), None),
                None => (self.fresh.number(at), None),
            };
            self.set(argument, label, loan);
        }
    }

    /// The named input value that `value` stands for.
    pub fn namesake(&self, mut value: Value) -> Option<Value> {
        let values = &self.source.values;
        while value.index() >= values.len() {
            value = self.ir[value].named_after.filter(|&earlier| earlier < value)?;
        }
        (!values[value.index()].name.is_empty()).then_some(value)
    }

    fn label_for(&mut self, namesake: Option<Value>, place: Place, plan: &Plan) -> (Label, Option<Loan>) {
        let Some(namesake) = namesake else { return (self.fresh.number(place.at), None) };
        let text = self.source.values[namesake.index()];
        let owner = Value::new(namesake.index() - text.member.unwrap_or(0) as usize);
        if !self.is_free(owner, place, plan) {
            return (self.fresh.like(text.name, place.at), None);
        }
        self.is_lent[owner.index()] = true;
        (Label { stem: text.name, ..Label::default() }, Some(Loan { owner, at: place.at }))
    }

    fn is_free(&mut self, owner: Value, place: Place, plan: &Plan) -> bool {
        let (ir, source) = (self.ir, self.source);
        let Def::Result(op) = ir[owner].def else { return false };
        if plan.is_live[op.index()] && ir[op].results.get(0).is_some_and(|it| source.has_read(it))
            || self.is_lent[owner.index()]
        {
            return false;
        }
        let (text, home) = (source.values[owner.index()], ir[ir[op].block].region);
        let around = source.regions[place.region.index()];
        if home == place.region && !place.is_nested {
            text.previous < place.at.max(1)
        } else if around.contains(text.name.start) {
            // Out here it would be seen by the uses that wait for a later value of its name.
            text.previous < around.start.max(1)
                && text.next >= around.end
                && !self.fresh.is_used_early(text.name)
        } else {
            text.name.start < place.at
                && text.next >= around.end
                && source.regions[home.index()].contains(place.at)
        }
    }
}
