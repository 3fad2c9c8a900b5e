//! Reads the attributes of a modelled op, wherever they are written.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Failure, Reader, Result};
use crate::ir::{Access, AffineMap, Combiner, Constant, Flags, Function, Ints, Op, Type};
use crate::limits;
use crate::text::number;
use crate::text::syntax::{FAST, FASTMATH};
use crate::text::token::Token;

/// The attributes that have been read of one op.
#[derive(Clone, Default)]
pub struct Attributes {
    /// The op's one list: its position, mask, permutation, offsets or the like.
    pub list: Option<Ints>,
    pub sizes: Option<Ints>,
    pub strides: Option<Ints>,
    pub kind: Option<Combiner>,
    pub predicate: Option<u8>,
    pub flags: Flags,
    pub access: Access,
    pub value: Option<(Constant, Type)>,
    /// The indexing maps, or the one permutation map.
    pub maps: Option<Rc<[Map]>>,
    pub linear_map: Option<Arc<AffineMap>>,
    /// For each iterator whether it reduces, or for each dimension whether it is in bounds.
    pub switches: Option<SmallVec<[bool; 8]>>,
    /// Whether the op has its optional operand.
    pub has_optional: bool,
    /// The entries that are not inherent, as text.
    pub discardable: String,
}

/// An affine map whose results are dimensions or, as `None`, zeros.
#[derive(Clone)]
pub struct Map {
    pub inputs: usize,
    pub results: SmallVec<[Option<u32>; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// `<{...}>`, where all entries are inherent.
    Properties,
    Dictionary,
}

/// Dictionaries by the name of their op and their text. Lowerings repeat a few long ones many times.
pub type Cache<'a> = FxHashMap<(&'static str, &'a str), Attributes>;

/// No dictionary that is longer than this is cached, and no more than so many.
const CACHED_BYTES: usize = 512;
const CACHED_DICTIONARIES: usize = 1 << 14;

impl Attributes {
    /// Sets the `fastmath` or `overflow` flags that `names` lists.
    pub fn set_flags<'a>(&mut self, group: &str, names: impl Iterator<Item = &'a str>) -> Result {
        for name in names {
            match (group, name) {
                (_, "none") => {}
                ("overflow", "nsw") => self.flags.nsw = true,
                ("overflow", "nuw") => self.flags.nuw = true,
                ("fastmath", "fast") => self.flags.fastmath = FAST,
                _ => {
                    let bit = FASTMATH.iter().position(|&flag| flag == name).filter(|_| group == "fastmath");
                    self.flags.fastmath |= 1 << bit.ok_or(Failure::UNMODELLED)?;
                }
            }
        }
        Ok(())
    }

    fn is_empty(&self) -> bool {
        (self.list.is_none() && self.kind.is_none() && self.predicate.is_none() && self.value.is_none())
            && (self.sizes.is_none()
                && self.strides.is_none()
                && self.maps.is_none()
                && self.linear_map.is_none()
                && self.switches.is_none())
            && (self.flags == Flags::default() && self.access == Access::default())
            && (!self.has_optional && self.discardable.is_empty())
    }
}

impl<'a> Reader<'a> {
    /// Reads `{name = value, ...}` for an op of the kind `blank`.
    pub(super) fn dictionary(
        &mut self,
        blank: &'static Op,
        place: Place,
        attributes: &mut Attributes,
    ) -> Result {
        let start = self.cursor.start();
        if self.cursor.token != Token::OpenBrace {
            return Err(self.expected("a dictionary of attributes"));
        }
        let window = &self.text.as_bytes()[start..self.text.len().min(start + CACHED_BYTES)];
        let length = memchr::memchr(b'}', window).filter(|_| attributes.is_empty());
        let key = length.map(|length| (blank.name(), &self.text[start..=start + length]));
        if let Some((key, known)) = key.and_then(|key| Some((key, self.dictionaries.get(&key)?))) {
            attributes.clone_from(known);
            self.cursor.bump_to(start + key.1.len(), Token::CloseBrace);
            return Ok(());
        }

        self.cursor.bump();
        self.list_until(Token::CloseBrace, |this| this.entry(blank, place, attributes))?;
        if let Some(key) = key.filter(|key| start + key.1.len() == self.cursor.passed)
            && attributes.discardable.is_empty()
            && self.dictionaries.len() < CACHED_DICTIONARIES
        {
            self.dictionaries.insert(key, attributes.clone());
        }
        Ok(())
    }

    fn entry(&mut self, blank: &Op, place: Place, attributes: &mut Attributes) -> Result {
        let (start, name) = (self.cursor.start(), self.cursor.slice().trim_matches('"'));
        if !self.cursor.eat(Token::String) {
            self.expect(Token::Word, "the name of an attribute")?;
        }
        let has_value = self.cursor.eat(Token::Equal);
        if is_inherent(blank, name) {
            return match name {
                "isExact" if !has_value || self.cursor.eat_word("unit") => {
                    attributes.flags.exact = true;
                    Ok(())
                }
                _ if has_value => self.through_alias(|this| this.inherent(blank, name, attributes)),
                _ => Err(self.expected("`=` and a value")),
            };
        }
        if place == Place::Properties {
            return Err(Failure::UNMODELLED);
        }
        if has_value {
            self.skip_attribute()?;
        }
        if !attributes.discardable.is_empty() {
            attributes.discardable.push_str(", ");
        }
        attributes.discardable.push_str(&self.text[start..self.cursor.passed]);
        Ok(())
    }

    fn inherent(&mut self, blank: &Op, name: &str, attributes: &mut Attributes) -> Result {
        match name {
            "value" if *blank == Op::Poison => {
                if self.cursor.slice() != "#ub.poison" {
                    return Err(Failure::UNMODELLED);
                }
                self.cursor.bump();
            }
            "value" => attributes.value = Some(self.constant()?),
            "offsets" => attributes.list = Some(self.each(|this| this.typed_integer(64))?),
            "sizes" => attributes.sizes = Some(self.each(|this| this.typed_integer(64))?),
            "strides" => attributes.strides = Some(self.each(|this| this.typed_integer(64))?),
            "pos" => attributes.list = Some(Ints::from_elem(self.typed_integer(64)?, 1)),
            "kind" => attributes.kind = Some(self.kind_attribute()?),
            "predicate" => {
                attributes.predicate = Some(u8::try_from(self.typed_integer(64)?).unwrap_or(u8::MAX))
            }
            "roundingmode" => {
                attributes.flags.rounding = Some(u8::try_from(self.typed_integer(32)?).unwrap_or(u8::MAX))
            }
            "fastmath" => attributes.set_flags(name, self.enumerators("arith", name)?)?,
            "overflowFlags" => attributes.set_flags("overflow", self.enumerators("arith", "overflow")?)?,
            "alignment" => attributes.access.alignment = Some(self.typed_integer(64)? as u64),
            "nontemporal" => attributes.access.nontemporal = self.boolean()?,
            "in_bounds" => attributes.switches = Some(self.each(Self::boolean)?),
            "iterator_types" => attributes.switches = Some(self.each(Self::iterator_reduces)?),
            "map" => attributes.linear_map = Some(self.linear_map()?),
            "permutation_map" => attributes.maps = Some([self.affine_map()?].into()),
            "indexing_maps" => attributes.maps = Some(self.each::<[Map; 3]>(Self::affine_map)?[..].into()),
            "operandSegmentSizes" => attributes.sizes = Some(self.dense_array("i32")?),
            "isExact" => return Err(self.expected("`unit`")),
            _ => attributes.list = Some(self.dense_array("i64")?),
        }
        Ok(())
    }

    /// Reads `[item, item]`, where each can be an alias.
    fn each<A: smallvec::Array>(&mut self, item: fn(&mut Self) -> Result<A::Item>) -> Result<SmallVec<A>> {
        let mut items = SmallVec::new();
        self.bracketed(|this| this.through_alias(item).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Reads `array<i64: 1, 2>`.
    fn dense_array(&mut self, element: &str) -> Result<Ints> {
        if !(self.cursor.eat_word("array") && self.cursor.eat(Token::Less) && self.cursor.eat_word(element)) {
            return Err(self.expected(&format!("`array<{element}: ...>`")));
        }
        self.cursor.eat(Token::Colon);
        self.integers_until(Token::Greater)
    }

    /// Reads an integer attribute of the type `i<width>`.
    fn typed_integer(&mut self, width: u32) -> Result<i64> {
        let start = self.cursor.start();
        let number = self.integer()?;
        let fits = if self.cursor.eat(Token::Colon) { self.ty()? == Type::int(width) } else { width == 64 };
        if !fits {
            return Err(Failure::syntax(
                start..self.cursor.passed,
                format!("this integer must have type i{width}"),
            ));
        }
        Ok(number)
    }

    fn boolean(&mut self) -> Result<bool> {
        if self.cursor.token == Token::Int {
            return Ok(self.typed_integer(1)? != 0);
        }
        let truth = self.cursor.eat_word("true");
        if truth || self.cursor.eat_word("false") {
            Ok(truth)
        } else {
            Err(self.expected("`true` or `false`"))
        }
    }

    /// Reads `#dialect.name<a, b>`, and returns `a` and `b`.
    fn enumerators(&mut self, dialect: &str, name: &str) -> Result<impl Iterator<Item = &'a str> + use<'a>> {
        let mut words = words(self.cursor.slice());
        if self.cursor.token != Token::Hash || words.next() != Some(dialect) || words.next() != Some(name) {
            return Err(self.expected(&format!("`#{dialect}.{name}<...>`")));
        }
        self.cursor.bump();
        Ok(words)
    }

    pub(super) fn kind_attribute(&mut self) -> Result<Combiner> {
        let range = self.cursor.range();
        let name = self.enumerators("vector", "kind")?.next();
        let kind = Combiner::ALL.into_iter().find(|kind| Some(kind.name()) == name);
        kind.ok_or_else(|| Failure::syntax(range, "this is not a combining kind"))
    }

    fn iterator_reduces(&mut self) -> Result<bool> {
        let (range, slice) = (self.cursor.range(), self.cursor.slice());
        let name = if self.cursor.eat(Token::String) {
            words(slice).next()
        } else {
            self.enumerators("vector", "iterator_type")?.next()
        };
        match name {
            Some("parallel") => Ok(false),
            Some("reduction") => Ok(true),
            _ => Err(Failure::syntax(range, "an iterator is `parallel` or `reduction`")),
        }
    }

    fn affine_map(&mut self) -> Result<Map> {
        if !(self.cursor.eat_word("affine_map")
            && self.cursor.eat(Token::Less)
            && self.cursor.eat(Token::OpenParen))
        {
            return Err(self.expected("an affine map"));
        }
        let mut inputs = SmallVec::<[&str; 8]>::new();
        self.list_until(Token::CloseParen, |this| {
            Failure::unless_within(limits::ITERATORS, inputs.len() as u64 + 1, this.cursor.range())?;
            if inputs.contains(&this.cursor.slice()) {
                return Err(this.expected("a new name for each dimension"));
            }
            inputs.push(this.cursor.slice());
            this.expect(Token::Word, "the name of a dimension")
        })?;
        if !(self.cursor.eat(Token::Arrow) && self.cursor.eat(Token::OpenParen)) {
            return Err(Failure::UNMODELLED);
        }
        let mut results = SmallVec::new();
        self.list_until(Token::CloseParen, |this| {
            let mut after = this.cursor.next();
            if this.cursor.token == Token::Minus && after.token == Token::Int {
                after.bump();
            }
            // MLIR simplifies an expression, and it may come out as a dimension.
            if !matches!(after.token, Token::Comma | Token::CloseParen) {
                return Err(Failure::UNMODELLED);
            }
            let input = inputs.iter().position(|&input| input == this.cursor.slice());
            if input.is_none() && number::word(this.cursor.slice()) != Some(0) {
                return Err(this.expected("a dimension of the map or 0"));
            }
            results.push(input.map(|input| input as u32));
            this.cursor = after;
            Ok(())
        })?;
        self.expect(Token::Greater, "`>`")?;
        Ok(Map { inputs: inputs.len(), results })
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_inherent(op: &Op, name: &str) -> bool {
    let names: &[&str] = match op {
        Op::Constant(_) | Op::Poison => &["value"],
        Op::Extract(_) | Op::Insert(_) => &["static_position"],
        Op::Shuffle(_) => &["mask"],
        Op::Transpose(_) => &["permutation"],
        Op::Affine(..) => &["map"],
        Op::ExtractSlice(_) => &["offsets", "sizes", "strides"],
        Op::InsertSlice(_) => &["offsets", "strides"],
        Op::ScalableExtract(_) | Op::ScalableInsert(_) => &["pos"],
        Op::ConstantMask(_) => &["mask_dim_sizes"],
        Op::Lanewise(lanewise) if matches!(lanewise.function, Function::CmpI | Function::CmpF) => {
            &["predicate"]
        }
        Op::Reduction { .. } | Op::OuterProduct(_) => &["kind"],
        Op::MultiReduction(..) => &["kind", "reduction_dims"],
        Op::Contract(_) => &["indexing_maps", "iterator_types", "kind"],
        Op::Load(_) | Op::Store(_) => &["alignment", "nontemporal"],
        Op::MaskedLoad(_) | Op::MaskedStore(_) | Op::ExpandLoad(_) | Op::CompressStore(_) => &["alignment"],
        Op::Gather(_) | Op::Scatter(_) => &["alignment"],
        Op::TransferRead(_) | Op::TransferWrite(_) => {
            &["permutation_map", "in_bounds", "operandSegmentSizes"]
        }
        _ => &[],
    };
    names.contains(&name) || is_flag(op, name)
}

/// Whether `name` is the attribute of a flag that `op` has.
pub fn is_flag(op: &Op, name: &str) -> bool {
    let possible = match op {
        Op::Lanewise(lanewise) => lanewise.function.possible_flags(),
        Op::Reduction { .. } => return name == "fastmath",
        _ => return false,
    };
    match name {
        "fastmath" => possible.fastmath != 0,
        "overflowFlags" => possible.nsw,
        "isExact" => possible.exact,
        "roundingmode" => possible.rounding.is_some(),
        _ => false,
    }
}
