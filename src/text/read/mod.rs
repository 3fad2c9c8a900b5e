//! Reads MLIR text in one pass. Open regions are on a stack of its own, so nothing recurses on their depth.

mod affine;
mod ahead;
mod attributes;
mod complete;
mod constant;
mod counted;
mod custom;
mod data_layout;
mod failure;
mod guesses;
mod interner;
mod mask;
mod modelled;
mod older;
mod opaque;
mod properties;
mod region;
mod scope;
mod tokens;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::ahead::Ahead;
use self::failure::{Failure, Result};
use self::guesses::Guesses;
use self::modelled::Draft;
use self::opaque::HeaderName;
use self::region::Frame;
use self::scope::{ResultName, Scope};
use super::dialects::Known;
use super::source::{Extent, Namespace, Source};
use super::syntax::blank_op;
use super::token::{Cursor, Token};
use crate::error::Error;
use crate::ir::{AffineMap, Ir, OpId, RegionId, Type};
use crate::limits;

pub use self::data_layout::declared_layout;
pub use self::properties::{may_be_modelled, read_properties};
pub use self::types::is_foreign;
pub(super) use self::types::scalar_kind;

/// Reads a module. It checks syntax, names and that each value has one type, but no type rule.
pub fn read(text: Arc<String>) -> std::result::Result<(Ir, Source), Error> {
    let mut reader = Reader::new(&text);
    reader.ops_with_help().and_then(|()| reader.finish()).map_err(|failure| failure.into_error(&text))?;
    reader.assign_data_layouts();
    let Reader { ir, source, .. } = reader;
    Ok((ir, Source { text, ..source }))
}

/// Reads one of the [`Parts`](super::Parts) of a text, whose first function should start at `first`, and
/// counts the ops before that. Unless it `is_last`, it must end where the next function can start.
pub fn read_part(text: String, first: usize, is_last: bool) -> Option<(Ir, Source, usize)> {
    let mut reader = Reader::new(&text);
    reader.ops_before(usize::MAX).ok()?;
    let (function, surroundings) = reader.first_function?;
    if reader.source.ops[function.index()].start as usize != first {
        return None;
    }
    if is_last {
        reader.finish().ok().filter(|()| !reader.has_late_data_layout(function))?;
    } else {
        let is_at_rest = reader.frame.is_plain() && !reader.cursor.is_mid_phrase();
        if !(is_at_rest && reader.surroundings() == surroundings) {
            return None;
        }
        reader.settle_names().ok()?;
    }
    reader.assign_data_layouts();
    let Reader { ir, source, .. } = reader;
    (!source.has_outer_values).then(|| (ir, Source { text: Arc::new(text), ..source }, function.index()))
}

/// All that the reading of a function can depend on, where no value stands outside functions.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Surroundings {
    region: RegionId,
    aliases: usize,
}

impl std::str::FromStr for Type {
    type Err = Error;

    /// Reads a type from MLIR text.
    ///
    /// ```
    /// use lanefold::Type;
    ///
    /// assert_eq!("vector<2 x 3 x f32>".parse(), Ok(Type::fixed(&[2, 3], Type::f32())));
    /// ```
    fn from_str(text: &str) -> std::result::Result<Self, Error> {
        let mut reader = Reader::new(text);
        let ty = reader.ty().and_then(|ty| reader.expect(Token::End, "the end of the type").map(|()| ty));
        ty.map_err(|failure| failure.into_error(text))
    }
}

struct Reader<'a> {
    text: &'a str,
    cursor: Cursor<'a>,
    ir: Ir,
    source: Source,
    /// The innermost open region.
    frame: Frame<'a>,
    /// The regions around it, outermost first.
    outer: Vec<Frame<'a>>,
    scope: Scope<'a>,
    guesses: Guesses,
    /// The result lists and the headers of the ops that are open, outermost first.
    results: Vec<ResultName>,
    header: Vec<HeaderName>,
    /// The modelled op that is being read.
    draft: Draft,
    ahead: Option<Ahead>,
    /// Types by their text, for those whose meaning depends on this module's aliases.
    types: FxHashMap<&'a str, Type>,
    dictionaries: attributes::Cache<'a>,
    /// By their aliases.
    linear_maps: FxHashMap<&'a str, Arc<AffineMap>>,
    first_function: Option<(OpId, Surroundings)>,
    /// The name of the latest opaque op, which the next often shares.
    latest_opaque: (&'a str, Known),
    index: Type,
}

/// The start of an op, up to its name.
#[derive(Clone, Copy)]
struct Head<'a> {
    start: usize,
    /// Where its result names start in [`Reader::results`].
    first_result: usize,
    /// The number of values that they stand for.
    result_count: usize,
    name: &'a str,
    name_extent: Extent,
    is_generic: bool,
}

/// Its constants can hold much that those of `arith` cannot, so one that is not plain is opaque and no error.
fn is_of_llvm(name: &str) -> bool {
    name.starts_with("llvm.")
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let byte_order_mark = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        // A guess, so that the arenas seldom move. Pages that stay untouched cost nothing.
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count().min(text.len() / 24);
        let ops = lines + lines / 2;
        let mut reader = Reader {
            text,
            cursor: Cursor::new(text, byte_order_mark),
            ir: Ir::default(),
            source: Source::default(),
            frame: Frame::top(),
            outer: Vec::new(),
            scope: Scope::new(text, ops),
            guesses: Guesses::default(),
            results: Vec::new(),
            header: Vec::new(),
            draft: Draft::default(),
            ahead: None,
            types: FxHashMap::default(),
            dictionaries: attributes::Cache::default(),
            linear_maps: FxHashMap::default(),
            first_function: None,
            latest_opaque: ("", Known::about("")),
            index: Type::index(),
        };
        reader.ir.ops.reserve(ops);
        reader.ir.values.reserve(2 * ops);
        reader.source.ops.reserve(ops);
        reader.source.values.reserve(ops);
        reader.source.uses.reserve(2 * ops);
        reader.source.namespaces.push(Namespace::default());
        reader.source.regions.push((0..text.len()).into());
        reader.source.blocks.push((byte_order_mark..byte_order_mark).into());
        reader
    }

    /// Reads up to the end of the text, or to what starts at `limit` or later.
    fn ops_before(&mut self, limit: usize) -> Result {
        Failure::unless_within(limits::TEXT_BYTES, self.text.len() as u64, 0..0)?;
        while self.cursor.start() < limit {
            match (self.cursor.token, self.outer.is_empty()) {
                (Token::Value | Token::Word | Token::String, _) => self.operation()?,
                (Token::CloseBrace, false) => self.close_region()?,
                (Token::Label, false) => self.block_label()?,

                (Token::Hash | Token::Bang, true) => self.alias_definition()?,
                (Token::OpenMetadata, true) => self.metadata()?,
                (Token::End, _) => break,
                _ => return Err(self.expected("an operation")),
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result {
        if !self.outer.is_empty() {
            return Err(self.unclosed_region());
        }
        self.link_successors()?;
        self.settle_names()
    }

    fn settle_names(&mut self) -> Result {
        self.require_all_defined()?;
        self.settle_guesses()
    }

    fn surroundings(&self) -> Surroundings {
        Surroundings { region: self.frame.region, aliases: self.source.aliases.len() }
    }

    fn begin_outermost_function(&mut self, op: OpId, head: &Head) {
        self.first_function = self.first_function.or(Some((op, self.surroundings())));
        self.source.namespaces.push(Namespace { start: head.start as u32, ..Namespace::default() });
    }

    fn operation(&mut self) -> Result {
        let head = self.head()?;
        if let Some(blank) = blank_op(head.name) {
            let (after_name, ops) = (self.cursor.clone(), self.ir.ops.len());
            match self.modelled(&head, blank) {
                Err(failure)
                    if failure.is_unmodelled() || is_of_llvm(head.name) && self.ir.ops.len() == ops =>
                {
                    self.cursor = after_name
                }
                Err(failure) => return Err(self.older_syntax(&head, blank).unwrap_or(failure)),
                Ok(()) => return Ok(()),
            }
        }
        self.opaque(head)
    }

    fn head(&mut self) -> Result<Head<'a>> {
        let (start, first_result) = (self.cursor.start(), self.results.len());
        let mut result_count = 0usize;
        if self.cursor.token == Token::Value {
            loop {
                let result = self.result_name()?;
                result_count = result_count.saturating_add(result.count as usize);
                self.results.push(result);
                if !self.cursor.eat(Token::Comma) {
                    break;
                }
            }
            self.expect(Token::Equal, "`=` after the results")?;
        }
        self.op_name(start, first_result, result_count)
    }

    /// Reads the name of an op, which completes its head.
    #[inline]
    fn op_name(&mut self, start: usize, first_result: usize, result_count: usize) -> Result<Head<'a>> {
        let (slice, name_extent) = (self.cursor.slice(), self.cursor.range().into());
        let is_generic = self.cursor.token == Token::String;
        if !is_generic && self.cursor.token != Token::Word {
            return Err(self.expected("the name of an operation"));
        }
        self.cursor.bump();
        let name = if is_generic { &slice[1..slice.len() - 1] } else { slice };
        Ok(Head { start, first_result, result_count, name, name_extent, is_generic })
    }

    fn alias_definition(&mut self) -> Result {
        let (name, range) = (self.cursor.slice(), self.cursor.range());
        self.cursor.bump();
        self.expect(Token::Equal, "`=` after the name of an alias")?;
        let start = self.cursor.start();
        if self.cursor.is_word("loc") {
            return self.skip_attribute();
        } else if name.starts_with('!') {
            let ty = self.ty()?;
            self.types.insert(name, ty);
        } else {
            self.skip_attribute()?;
        }
        // An alias of an alias is resolved now, so that no chain is ever followed twice.
        let value = start..self.cursor.passed;
        let extent = self.source.aliases.get(&self.text[value.clone()]).copied().unwrap_or(value.into());
        match self.source.aliases.insert(name.into(), extent) {
            Some(_) => Err(Failure::syntax(range, format!("the alias {name} is defined twice"))),
            None => Ok(()),
        }
    }

    fn metadata(&mut self) -> Result {
        while !self.cursor.eat(Token::CloseMetadata) {
            if matches!(self.cursor.token, Token::End | Token::Invalid) {
                return Err(self.expected("`#-}`"));
            }
            self.cursor.bump();
        }
        Ok(())
    }
}
