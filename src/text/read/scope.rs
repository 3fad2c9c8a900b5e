//! Resolves `%names` to values, also where the use comes before the definition.

use super::guesses::keep;
use super::interner::Interner;
use super::types::outline;
use super::{Failure, Head, Reader, Result};
use crate::ir::{Op, OpId, Operands, Share, Type, Value};
use crate::limits;
use crate::text::source::{Extent, OpText, Spelling, Use, ValueText};
use crate::text::token::{Cursor, Token};
use crate::verify::Problem;

pub struct Scope<'a> {
    ids: Interner<'a>,
    names: Vec<Name>,
    /// The names that the open regions define, in order.
    defined: Vec<NameId>,
    /// The bindings that some of those hide, by their place there.
    shadowed: Vec<(usize, Binding)>,
    forward: Vec<Forward>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NameId(u32);

/// How far a [`Scope`] had got when a region or block opened.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    defined: usize,
    forward: usize,
}

#[derive(Default)]
struct Name {
    binding: Option<Binding>,
    /// Its latest definition in any scope, and where that is.
    latest: Option<(Value, u32)>,
    /// The latest [`Forward`] that waits for it.
    awaited: Option<u32>,
    /// The latest namespace that knows of it, counted from 1.
    noted_in: u32,
}

/// The values that a name stands for, and the depth of the region that defines them.
#[derive(Clone, Copy)]
pub struct Binding {
    pub first: Value,
    pub count: u32,
    pub depth: u32,
}

/// `%name` or `%name:count`, where it is defined.
#[derive(Clone, Copy)]
pub struct ResultName {
    pub name: NameId,
    pub extent: Extent,
    pub count: u32,
}

/// `%name` or `%name#member` as it is written, with the type that the op gives it.
#[derive(Clone, Copy)]
pub struct Reference {
    extent: Extent,
    name_end: u32,
    member: u32,
    pub ty: Option<Type>,
}

impl Reference {
    /// One to a value that stands in no text.
    pub fn of_type(ty: Type) -> Self {
        Reference { extent: Extent::default(), name_end: 0, member: 0, ty: Some(ty) }
    }
}

/// A [`Reference`] whose name has been looked up.
#[derive(Clone, Copy)]
pub struct Mention {
    pub name: NameId,
    pub extent: Extent,
    pub member: u32,
    pub ty: Option<Type>,
    /// It may be a parameter of a declaration, which nothing defines.
    pub may_dangle: bool,
}

impl Mention {
    pub fn as_definition(&self) -> ResultName {
        ResultName { name: self.name, extent: self.extent, count: 1 }
    }
}

/// A mention of a name that is not yet defined.
struct Forward {
    mention: Mention,
    waiter: Waiter,
    /// The one before it that waits for the same name.
    previous: Option<u32>,
}

#[derive(Clone, Copy)]
enum Waiter {
    Operand(OpId, usize),
    /// It was read as the argument of a region, but may be a use after all.
    Doubt,
    Settled,
}

impl Scope<'_> {
    /// An empty scope for `text`, with room for so many `names`.
    pub fn new(text: &str, names: usize) -> Self {
        Scope {
            ids: Interner::for_text(text),
            names: Vec::with_capacity(names),
            defined: Vec::with_capacity(names),
            shadowed: Vec::new(),
            forward: Vec::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { defined: self.defined.len(), forward: self.forward.len() }
    }

    /// Forgets the definitions since `mark`.
    pub fn leave(&mut self, mark: Mark) {
        for (at, name) in self.defined.drain(mark.defined..).enumerate().rev() {
            let hidden = self.shadowed.pop_if(|(place, _)| *place == mark.defined + at);
            self.names[name.0 as usize].binding = hidden.map(|(_, binding)| binding);
        }
    }

    pub fn is_defined(&self, name: NameId) -> bool {
        self.binding(name).is_some()
    }

    pub fn binding(&self, name: NameId) -> Option<Binding> {
        self.names[name.0 as usize].binding
    }

    /// Gives `name` a meaning until the open region closes.
    #[inline]
    pub fn bind(&mut self, name: NameId, binding: Binding) {
        let hidden = self.names[name.0 as usize].binding.replace(binding);
        self.shadowed.extend(hidden.map(|hidden| (self.defined.len(), hidden)));
        self.defined.push(name);
    }

    /// The mentions since `mark` of names that are not yet defined, unless some are not operands of `user`.
    pub fn awaited_by(&self, user: Option<OpId>, mark: Mark) -> Option<Vec<Mention>> {
        let of_user = |forward: &Forward| {
            matches!(forward.waiter, Waiter::Operand(op, _) if Some(op) == user).then_some(forward.mention)
        };
        self.forward[mark.forward..].iter().map(of_user).collect()
    }

    /// Forgets the mentions since `mark`, which all still wait.
    pub fn stop_waiting(&mut self, mark: Mark) {
        for forward in self.forward.drain(mark.forward..).rev() {
            self.names[forward.mention.name.0 as usize].awaited = forward.previous;
        }
    }

    pub fn doubt(&mut self, mention: Mention) {
        self.wait(mention, Waiter::Doubt);
    }

    fn wait(&mut self, mention: Mention, waiter: Waiter) {
        let previous = self.names[mention.name.0 as usize].awaited.replace(self.forward.len() as u32);
        self.forward.push(Forward { mention, waiter, previous });
    }
}

impl Reader<'_> {
    #[inline]
    fn name(&mut self) -> Result<Extent> {
        let extent = self.cursor.range().into();
        self.expect(Token::Value, "a value").map(|()| extent)
    }

    #[inline]
    fn number(&mut self, extent: Extent) -> NameId {
        let text = Spelling::of(&self.text.as_bytes()[extent.range()]);
        let id = NameId(self.scope.ids.number(text));
        if id.0 as usize == self.scope.names.len() {
            self.scope.names.push(Name::default());
        }
        let namespaces = self.source.namespaces.len() as u32;
        if std::mem::replace(&mut self.scope.names[id.0 as usize].noted_in, namespaces) != namespaces {
            self.source.namespaces[namespaces as usize - 1].note(text, extent);
        }
        id
    }

    pub(super) fn result_name(&mut self) -> Result<ResultName> {
        let extent = self.name()?;
        let name = self.number(extent);
        let count = if self.cursor.eat(Token::Colon) { self.integer()? } else { 1 };
        if count < 1 {
            return Err(Failure::syntax(extent.range(), "a name must stand for at least one result"));
        }
        Ok(ResultName { name, extent, count: u32::try_from(count).unwrap_or(u32::MAX) })
    }

    #[inline]
    pub(super) fn mention(&mut self) -> Result<Mention> {
        self.reference().map(|reference| self.look_up(reference))
    }

    #[inline]
    pub(super) fn reference(&mut self) -> Result<Reference> {
        let mut extent = self.name()?;
        let (name_end, mut member) = (extent.end, 0);
        if self.cursor.token == Token::Hash
            && let Ok(number) = self.cursor.slice()[1..].parse()
        {
            member = number;
            extent.end = self.cursor.range().end as u32;
            self.cursor.bump();
        }
        Ok(Reference { extent, name_end, member, ty: None })
    }

    #[inline]
    pub(super) fn look_up(&mut self, Reference { extent, name_end, member, ty }: Reference) -> Mention {
        let name = self.number(Extent { end: name_end, ..extent });
        Mention { name, extent, member, ty, may_dangle: false }
    }

    /// Adds an op to the open block, without operands. Its results are not yet in scope.
    #[inline]
    pub(super) fn begin_op(
        &mut self,
        head: &Head,
        op: impl Share,
        result_types: impl ExactSizeIterator<Item = Option<Type>>,
    ) -> Result<OpId> {
        self.require_room(result_types.len(), head)?;
        self.source.has_outer_values |= !self.frame.is_in_function && result_types.len() > 0;
        let block = self.open_block();
        let id = self.ir.append(block, op, Operands::new(), result_types);
        self.source.values.resize(self.ir.values.len(), ValueText::UNNAMED);
        self.source.ops.push(OpText {
            start: head.start as u32,
            name: head.name_extent.start,
            ..OpText::default()
        });
        Ok(id)
    }

    /// Fails if there cannot be `count` more values.
    pub(super) fn require_room(&self, count: usize, head: &Head) -> Result {
        let surplus = self.ir.values.len().saturating_add(count).saturating_sub(self.text.len());
        Failure::unless_within(limits::SURPLUS_VALUES, surplus as u64, head.name_extent.range())
    }

    /// Gives `op` its next operand. The operands of one op are added in a row.
    #[inline]
    pub(super) fn add_operand(&mut self, op: OpId, mention: Mention) -> Result {
        let operand = self.ir[op].operands.len();
        let value = match self.scope.names[mention.name.0 as usize].binding {
            Some(binding) => {
                self.frame.reach = self.frame.reach.min(binding.depth);
                self.resolve(op, &mention, binding)?
            }
            None => {
                self.scope.wait(mention, Waiter::Operand(op, operand));
                Value::new(0)
            }
        };
        self.ir[op].operands.push(value);
        self.source.uses.push(Use { extent: mention.extent, value });
        Ok(())
    }

    /// Ends `op` at the last token, and brings its results into scope.
    #[inline]
    pub(super) fn end_op(&mut self, head: &Head, op: OpId, location: usize) -> Result {
        let end = self.cursor.passed as u32;
        let first_use = (self.source.uses.len() - self.ir[op].operands.len()) as u32;
        let text = &mut self.source.ops[op.index()];
        *text = OpText { location: location as u32, end, first_use, ..*text };
        self.source.blocks[self.ir[op].block.index()].end = end;
        if let Some(mut first) = self.ir[op].results.get(0) {
            for at in head.first_result..self.results.len() {
                let result = self.results[at];
                self.define(result, first)?;
                first = Value::new(first.index() + result.count as usize);
            }
        }
        self.results.truncate(head.first_result);
        Ok(())
    }

    /// Makes a name stand for `first` and the values after it.
    pub(super) fn define(
        &mut self,
        ResultName { name: id, extent, count }: ResultName,
        first: Value,
    ) -> Result {
        let depth = self.outer.len() as u32;
        if let Some(hidden) = self.scope.binding(id) {
            if hidden.depth >= self.frame.shadows_below && !self.is_guessed(hidden.first) {
                let message = format!("{} is defined twice", &self.text[extent.range()]);
                return Err(Failure::syntax(extent.range(), message));
            }
            self.guesses.hidden.push((self.frame.region, hidden.first));
        }
        let binding = Binding { first, count, depth };
        self.scope.bind(id, binding);

        let name = &mut self.scope.names[id.0 as usize];
        let mut text = ValueText { name: extent, ..ValueText::UNNAMED };
        if let Some((latest, at)) = name.latest {
            text.previous = at;
            if let Some(latest) =
                self.source.values.get_mut(latest.index()).filter(|text| text.name.start == at)
            {
                latest.next = latest.next.min(extent.start);
            }
        }
        // The results of an op are defined after its regions, but stand before them.
        if text.previous < extent.start {
            name.latest = Some((first, extent.start));
        }
        for member in 0..count {
            self.source.values[first.index() + member as usize] =
                ValueText { member: (count > 1).then_some(member), ..text };
        }
        if name.awaited.is_some() { self.settle_forward(id, binding) } else { Ok(()) }
    }

    /// Resolves the mentions inside the open region that wait for a name.
    fn settle_forward(&mut self, name: NameId, binding: Binding) -> Result {
        let name = name.0 as usize;
        while let Some(at) =
            self.scope.names[name].awaited.filter(|&at| at as usize >= self.frame.opened.forward)
        {
            let forward = &mut self.scope.forward[at as usize];
            self.scope.names[name].awaited = forward.previous;
            let mention = forward.mention;
            let is_later_block = (at as usize) < self.frame.block_opened.forward;
            let can_be_a_use = is_later_block || !self.ir[self.frame.region].traits.ordered;
            if mention.may_dangle && !can_be_a_use {
                continue;
            }
            if let Waiter::Operand(op, operand) = std::mem::replace(&mut forward.waiter, Waiter::Settled) {
                let value = self.resolve(op, &mention, binding)?;
                self.ir[op].operands[operand] = value;
                self.source.uses[self.source.ops[op.index()].first_use as usize + operand].value = value;
                self.capture_up_from(op);
                if let Some(namespace) = self.source.namespaces.last_mut() {
                    namespace.early.push(self.source.values[value.index()].name);
                }
            } else if can_be_a_use {
                // If the name was a use of this value, the value must stay, under this name.
                self.ir[self.frame.region].traits.frozen = true;
                keep(&mut self.ir, self.frame.op.map(|op| op.id));
            }
        }
        Ok(())
    }

    /// The value that `op` mentions, which takes the type that `op` gives it.
    #[inline]
    fn resolve(&mut self, op: OpId, mention: &Mention, binding: Binding) -> Result<Value> {
        if mention.member >= binding.count {
            let message = format!("this name stands for only {} of its op's results", binding.count);
            return Err(Failure::syntax(mention.extent.range(), message));
        }
        let value = Value::new(binding.first.index() + mention.member as usize);
        if let Some(used) = mention.ty {
            self.use_as(op, mention.extent, value, used)?;
        }
        Ok(value)
    }

    /// Gives `value` the type as which `op` uses it `at` some place, unless it has another.
    #[inline]
    pub(super) fn use_as(&mut self, op: OpId, at: Extent, value: Value, used: Type) -> Result {
        let known = *self.ir[value].ty.get_or_insert(used);
        if known == used { Ok(()) } else { self.reconcile(op, at, known, used) }
    }

    #[cold]
    fn reconcile(&mut self, op: OpId, at: Extent, known: Type, used: Type) -> Result {
        if outline(known) == outline(used) {
            self.ir[op].op = Op::Opaque.into();
            return Ok(());
        }
        let name =
            Cursor::new(self.text, self.source.ops[op.index()].name as usize).slice().trim_matches('"');
        Err(Failure::invalid(at.range(), name, Problem::Mismatch { known, used }))
    }

    pub(super) fn require_all_defined(&mut self) -> Result {
        let waiting = self.scope.forward.iter().filter_map(|forward| match forward.waiter {
            Waiter::Operand(op, operand) => Some((forward.mention, op, operand)),
            _ => None,
        });
        let undefined = waiting.clone().map(|(mention, ..)| mention).filter(|mention| !mention.may_dangle);
        if let Some(mention) = undefined.min_by_key(|mention| mention.extent.start) {
            let name = &self.text[mention.extent.range()];
            let message = match self.scope.names[mention.name.0 as usize].latest {
                Some(_) => format!("{name} is used outside the region that defines it"),
                None => format!("{name} is never defined"),
            };
            return Err(Failure::syntax(mention.extent.range(), message));
        }
        for (_, op, operand) in waiting.rev() {
            let first_use = self.source.ops[op.index()].first_use as usize;
            self.source.uses[first_use..][operand..self.ir[op].operands.len()].rotate_left(1);
            self.ir[op].operands.remove(operand);
        }
        Ok(())
    }
}
