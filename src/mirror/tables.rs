//! What lasts from run to run: types, dictionaries, and the kinds of op that are made of them.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{DictionaryHandle, KindHandle, Mirror, Result, TypeHandle, misuse};
use crate::error::Error;
use crate::ir::{Op, Type};
use crate::ops;
use crate::text::{self, Description, Known};

/// About what an entry of a table takes, besides its text.
const ENTRY_BYTES: usize = 256;

/// All that the generic form says of an op, but for its operands, regions, successors and location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind<'a> {
    /// Its full name, such as `vector.shuffle`.
    pub name: &'a str,
    /// Its inherent attributes, as in `<{...}>`. Those that are left out have their default values.
    pub properties: Option<DictionaryHandle>,
    /// Its discardable attributes. An op that has any is not merged or looked through.
    pub attributes: Option<DictionaryHandle>,
    /// The types of its operands.
    pub operands: &'a [TypeHandle],
    /// The types of its results.
    pub results: &'a [TypeHandle],
}

impl<'a> Kind<'a> {
    /// A kind without attributes.
    pub fn new(name: &'a str, operands: &'a [TypeHandle], results: &'a [TypeHandle]) -> Self {
        Kind { name, properties: None, attributes: None, operands, results }
    }
}

#[derive(Default)]
pub struct Tables {
    types: IndexSet<Type, FxBuildHasher>,
    dictionaries: IndexSet<Box<str>, FxBuildHasher>,
    kinds: Vec<Entry>,
    /// Lets a new op take the kind of an old one, whose attributes the compiler need not parse.
    by_meaning: FxHashMap<Meaning, KindHandle>,
    bytes: usize,
}

pub struct Entry {
    pub op: Arc<Op>,
    pub name: Arc<str>,
    /// The entries of both dictionaries, if it is opaque.
    pub text: Option<Arc<str>>,
    pub attributes: Option<DictionaryHandle>,
    properties: Option<DictionaryHandle>,
    operand_count: usize,
    types: Types,
    /// Boxed, so that a view of it outlives the growth of the table.
    handles: Box<[TypeHandle]>,
}

type Types = SmallVec<[Type; 4]>;

#[derive(PartialEq, Eq, Hash)]
struct Meaning {
    /// Only for an opaque op.
    name: &'static str,
    op: Arc<Op>,
    types: Types,
    operand_count: usize,
    attributes: Option<DictionaryHandle>,
}

impl Entry {
    pub fn operands(&self) -> &[Type] {
        &self.types[..self.operand_count]
    }

    pub fn results(&self) -> &[Type] {
        &self.types[self.operand_count..]
    }

    pub fn description(&self) -> Option<Description> {
        Some(Description::Other { name: Arc::clone(&self.name), attributes: self.text.clone()? })
    }
}

impl Mirror {
    /// Adds a type by its text, without aliases. Equal types get one handle.
    pub fn add_type(&mut self, text: &str) -> Result<TypeHandle> {
        Ok(self.tables.type_handle(text.parse()?))
    }

    /// Adds a dictionary by its text, with braces and without aliases. Equal texts get one handle.
    pub fn add_dictionary(&mut self, text: &str) -> Result<DictionaryHandle> {
        if !(text.starts_with('{') && text.ends_with('}')) {
            return misuse("a dictionary starts with `{` and ends with `}`");
        }
        Ok(self.tables.dictionary_handle(text.into()))
    }

    /// Whether the dictionaries of such an op matter. If not, `{}` will do for them, which spares the printing of
    /// weights and debug information. Those of an op that may declare a data layout always matter.
    pub fn reads_dictionaries(&self, kind: Kind) -> Result<bool> {
        let is_surveyed = || !Known::about(kind.name).is_foreign && !kind.name.starts_with("llvm.");
        let results = self.tables.types(kind.results)?;
        Ok(text::may_be_modelled(kind.name, &results) || !kind.operands.is_empty() && is_surveyed())
    }

    /// Adds a kind of op, and checks its type rule if lanefold models it.
    ///
    /// Each call makes a new kind. Pure ops that are not modelled merge only if they are of one kind.
    pub fn add_kind(&mut self, kind: Kind) -> Result<KindHandle> {
        let tables = &mut self.tables;
        let (operands, results) = (tables.types(kind.operands)?, tables.types(kind.results)?);
        let text = |it: Option<DictionaryHandle>| it.map_or(Ok("{}"), |it| tables.dictionary(it));
        let (properties, attributes) = (text(kind.properties)?, text(kind.attributes)?);
        let op = text::read_properties(kind.name, properties, &operands, &results)?;
        let is_opaque = op == Op::Opaque;
        if !is_opaque && let Err(problem) = ops::check(&op, &operands, &results) {
            return Err(
                Error::Invalid { op: kind.name.to_owned(), problem: problem.into(), span: None }.into()
            );
        }
        let entries = [properties, attributes].map(|text| &text[1..text.len() - 1]);
        let text = is_opaque.then(|| entries.join(", ").trim_matches([',', ' ']).into());
        let meaning = Meaning::new("", Arc::new(op), &operands, &results, kind.attributes);
        let handle = tables.push(&meaning, kind.name, kind.properties, text);
        if !is_opaque {
            tables.by_meaning.entry(meaning).or_insert(handle);
        }
        Ok(handle)
    }

    /// The text of a type, which may be one that a run has added.
    pub fn type_text(&self, ty: TypeHandle) -> Result<&str> {
        Ok(self.tables.types[ty.below(self.tables.types.len())?].as_ref())
    }

    /// The text of a dictionary, which may be one that a run has added.
    pub fn dictionary_text(&self, dictionary: DictionaryHandle) -> Result<&str> {
        self.tables.dictionary(dictionary)
    }

    /// A kind, which may be one that a run has added.
    pub fn kind(&self, kind: KindHandle) -> Result<Kind<'_>> {
        let Entry { name, properties, attributes, handles, operand_count, .. } = self.tables.entry(kind)?;
        let (operands, results) = handles.split_at(*operand_count);
        Ok(Kind { name, properties: *properties, attributes: *attributes, operands, results })
    }

    /// Whether lanefold knows what ops of this kind do, so that it need not be told whether they are pure.
    pub fn is_modelled(&self, kind: KindHandle) -> Result<bool> {
        Ok(self.tables.entry(kind)?.text.is_none())
    }

    /// About the memory that its dictionaries and kinds take. To give it back, go on with a new mirror.
    pub fn table_bytes(&self) -> usize {
        self.tables.bytes
    }
}

impl Meaning {
    fn new(
        name: &'static str,
        op: Arc<Op>,
        operands: &[Type],
        results: &[Type],
        attributes: Option<DictionaryHandle>,
    ) -> Self {
        let types = operands.iter().chain(results).copied().collect();
        Meaning { name, op, types, operand_count: operands.len(), attributes }
    }
}

impl Tables {
    #[inline]
    pub fn entry(&self, kind: KindHandle) -> Result<&Entry> {
        Ok(&self.kinds[kind.below(self.kinds.len())?])
    }

    pub fn types(&self, handles: &[TypeHandle]) -> Result<Types> {
        handles.iter().map(|handle| Ok(self.types[handle.below(self.types.len())?])).collect()
    }

    pub fn type_handle(&mut self, ty: Type) -> TypeHandle {
        TypeHandle(self.types.insert_full(ty).0 as u32)
    }

    /// The kind of a modelled op that a run has made.
    pub fn modelled(
        &mut self,
        op: Arc<Op>,
        operands: &[Type],
        results: &[Type],
        attributes: Option<DictionaryHandle>,
    ) -> KindHandle {
        self.kind_of(Meaning::new("", op, operands, results, attributes))
    }

    /// The kind of an op that has no inherent attributes.
    pub fn opaque(
        &mut self,
        name: &'static str,
        operands: &[Type],
        results: &[Type],
        attributes: Option<DictionaryHandle>,
    ) -> KindHandle {
        self.kind_of(Meaning::new(name, Arc::new(Op::Opaque), operands, results, attributes))
    }

    fn kind_of(&mut self, meaning: Meaning) -> KindHandle {
        if let Some(&known) = self.by_meaning.get(&meaning) {
            return known;
        }
        let (operands, results) = meaning.types.split_at(meaning.operand_count);
        let properties = text::write_properties(&meaning.op, operands, results.first().copied());
        let properties = (properties != "{}").then(|| self.dictionary_handle(properties.into()));
        let is_opaque = *meaning.op == Op::Opaque;
        let name = if is_opaque { meaning.name } else { meaning.op.name() };
        let handle = self.push(&meaning, name, properties, is_opaque.then(Arc::default));
        self.by_meaning.insert(meaning, handle);
        handle
    }

    fn push(
        &mut self,
        meaning: &Meaning,
        name: &str,
        properties: Option<DictionaryHandle>,
        text: Option<Arc<str>>,
    ) -> KindHandle {
        let Meaning { ref op, ref types, operand_count, attributes, .. } = *meaning;
        let handles = types.iter().map(|&ty| self.type_handle(ty)).collect();
        self.bytes += ENTRY_BYTES + size_of_val(&types[..]) + text.as_deref().map_or(0, str::len);
        let (op, name, types) = (Arc::clone(op), name.into(), types.clone());
        self.kinds.push(Entry { op, name, text, attributes, properties, operand_count, types, handles });
        KindHandle(self.kinds.len() as u32 - 1)
    }

    fn dictionary(&self, dictionary: DictionaryHandle) -> Result<&str> {
        Ok(&self.dictionaries[dictionary.below(self.dictionaries.len())?])
    }

    fn dictionary_handle(&mut self, text: Box<str>) -> DictionaryHandle {
        let bytes = text.len();
        let (at, is_new) = self.dictionaries.insert_full(text);
        self.bytes += if is_new { ENTRY_BYTES + bytes } else { 0 };
        DictionaryHandle(at as u32)
    }
}
