//! What lasts from run to run: types, dictionaries, and the kinds of op that are made of them.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{DictionaryHandle, KindHandle, Mirror, Result, TypeHandle, misuse};
use crate::error::Error;
use crate::ir::{Ir, Op, OpId, Role, Type};
use crate::text::{self, Description, Known};

/// About what an entry of a table takes, besides its text.
const ENTRY_BYTES: usize = 256;

/// The name and attributes of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind<'a> {
    /// Its full name, such as `vector.shuffle`.
    pub name: &'a str,
    /// Its inherent attributes, as in `<{...}>`. Those that are left out have their default values.
    pub properties: Option<DictionaryHandle>,
    /// Its discardable attributes. An op that has any is not merged or looked through.
    pub attributes: Option<DictionaryHandle>,
}

impl<'a> Kind<'a> {
    /// A kind without attributes.
    pub fn named(name: &'a str) -> Self {
        Kind { name, properties: None, attributes: None }
    }
}

#[derive(Default)]
pub struct Tables {
    types: IndexSet<Type, FxBuildHasher>,
    dictionaries: IndexSet<Box<str>, FxBuildHasher>,
    names: FxHashMap<Arc<str>, Known>,
    kinds: Vec<Entry>,
    /// What a kind is on these types, where [`Entry::on_numbers`] does not say.
    readings: FxHashMap<(KindHandle, Signature), Arc<Op>>,
    /// Lets a new op take the kind of an old one, whose attributes the compiler need not parse.
    by_meaning: FxHashMap<Meaning, KindHandle>,
    /// The kinds that loops and branches have become, by the kind that they were and their new properties.
    reshaped: FxHashMap<(KindHandle, Option<DictionaryHandle>), KindHandle>,
    bytes: usize,
}

pub struct Entry {
    pub name: Arc<str>,
    pub known: Known,
    pub attributes: Option<DictionaryHandle>,
    properties: Option<DictionaryHandle>,
    /// What it is on any numbers and vectors of them, once it has been read and if that does not depend on which.
    on_numbers: Option<Arc<Op>>,
    /// The entries of both dictionaries, once they have been asked for.
    text: Option<Arc<str>>,
}

pub type Types = SmallVec<[Type; 4]>;

/// The types of the operands, and those of the results.
type Signature = (Types, Types);

#[derive(PartialEq, Eq, Hash)]
struct Meaning {
    name: &'static str,
    op: Arc<Op>,
    /// Only if its properties depend on it, which is rare.
    signature: Option<Box<Signature>>,
    attributes: Option<DictionaryHandle>,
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
        Ok(self.tables.dictionary_handle(text))
    }

    /// Whether the dictionaries of an op of this name and these results matter. If not, `{}` will do for them, which
    /// spares the printing of weights and debug information. Those of an op that may declare a data layout always matter.
    pub fn reads_dictionaries(&self, name: &str, results: &[TypeHandle]) -> Result<bool> {
        let is_plain = || {
            let (dialect, short) = name.split_once('.').unwrap_or_default();
            let holds_data = matches!(short, "constant" | "const" | "global" | "binary" | "func");
            !holds_data && dialect != "llvm" && !Known::about(name).is_foreign
        };
        Ok(text::may_be_modelled(name, &self.tables.types(results)?) || is_plain())
    }

    /// Adds a kind of op. Each call makes a new one, and pure ops that are not modelled merge only within a kind.
    pub fn add_kind(&mut self, kind: Kind) -> Result<KindHandle> {
        kind.properties
            .into_iter()
            .chain(kind.attributes)
            .try_for_each(|it| self.dictionary_text(it).map(drop))?;
        Ok(self.tables.push(kind))
    }

    /// The text of a type, which may be one that a run has added.
    pub fn type_text(&self, ty: TypeHandle) -> Result<&str> {
        Ok(self.tables.types[ty.below(self.tables.types.len())?].as_ref())
    }

    /// The text of a dictionary, which may be one that a run has added.
    pub fn dictionary_text(&self, dictionary: DictionaryHandle) -> Result<&str> {
        Ok(&self.tables.dictionaries[dictionary.below(self.tables.dictionaries.len())?])
    }

    /// A kind, which may be one that a run has added.
    pub fn kind(&self, kind: KindHandle) -> Result<Kind<'_>> {
        let Entry { name, properties, attributes, .. } = self.tables.entry(self.tables.check(kind)?);
        Ok(Kind { name, properties: *properties, attributes: *attributes })
    }

    /// About the memory that its dictionaries and kinds take. To give it back, go on with a new mirror.
    pub fn table_bytes(&self) -> usize {
        self.tables.bytes
    }
}

impl Tables {
    #[inline]
    pub fn check(&self, kind: KindHandle) -> Result<KindHandle> {
        kind.below(self.kinds.len()).map(|_| kind)
    }

    /// The entry of a kind that has been [checked](Self::check).
    #[inline]
    pub fn entry(&self, kind: KindHandle) -> &Entry {
        &self.kinds[kind.0 as usize]
    }

    #[inline]
    pub fn types(&self, handles: &[TypeHandle]) -> Result<Types> {
        handles.iter().map(|handle| Ok(self.types[handle.below(self.types.len())?])).collect()
    }

    pub fn type_handle(&mut self, ty: Type) -> TypeHandle {
        TypeHandle(self.types.insert_full(ty).0 as u32)
    }

    /// What an op of this kind is on these types.
    #[inline]
    pub fn read(
        &mut self,
        kind: KindHandle,
        operands: &[Type],
        results: &[Type],
    ) -> std::result::Result<Arc<Op>, Error> {
        let entry = &self.kinds[kind.0 as usize];
        let is_on_numbers = !operands.iter().chain(results).copied().any(text::is_foreign);
        if let Some(op) = entry.on_numbers.as_ref().filter(|op| is_on_numbers || ***op == Op::Opaque) {
            return Ok(Arc::clone(op));
        }
        let key = (kind, (operands.into(), results.into()));
        if let Some(op) = self.readings.get(&key) {
            return Ok(Arc::clone(op));
        }
        let op =
            Arc::new(text::read_properties(&entry.name, self.text_of(entry.properties), operands, results)?);
        let is_opaque = *op == Op::Opaque;
        if !is_opaque && op.name() == &*entry.name {
            let meaning = Meaning::new(op.name(), Arc::clone(&op), operands, results, entry.attributes);
            self.by_meaning.entry(meaning).or_insert(kind);
        }
        if is_on_numbers && ignores_types(&op) || is_opaque && !text::may_be_modelled(&entry.name, &[]) {
            self.kinds[kind.0 as usize].on_numbers = Some(Arc::clone(&op));
        } else {
            self.readings.insert(key, Arc::clone(&op));
            self.bytes += ENTRY_BYTES + size_of_val(operands) + size_of_val(results);
        }
        Ok(op)
    }

    /// The entries of both dictionaries of a kind. Its number tells apart those whose dictionaries were left out.
    pub fn entries(&mut self, kind: KindHandle) -> Arc<str> {
        let entry = self.entry(kind);
        if let Some(text) = &entry.text {
            return Arc::clone(text);
        }
        let entries =
            [entry.properties, entry.attributes].map(|it| self.text_of(it)).map(|it| &it[1..it.len() - 1]);
        let text = format!("{}, kind = {}", entries.join(", "), kind.0);
        let text: Arc<str> = text.trim_start_matches([',', ' ']).into();
        self.bytes += text.len();
        Arc::clone(self.kinds[kind.0 as usize].text.insert(text))
    }

    pub fn description(&mut self, kind: KindHandle) -> Description {
        Description::Other { name: Arc::clone(&self.entry(kind).name), attributes: self.entries(kind) }
    }

    /// The kind of an op that a run has made. If it is opaque, it has no inherent attributes.
    pub fn kind_of(
        &mut self,
        name: &'static str,
        op: Arc<Op>,
        operands: &[Type],
        results: &[Type],
        attributes: Option<DictionaryHandle>,
    ) -> KindHandle {
        let meaning = Meaning::new(name, op, operands, results, attributes);
        if let Some(&known) = self.by_meaning.get(&meaning) {
            return known;
        }
        let properties = text::write_properties(&meaning.op, operands, results.first().copied());
        let properties = (properties != "{}").then(|| self.dictionary_handle(&properties));
        let kind = self.push(Kind { name, properties, attributes });
        self.by_meaning.insert(meaning, kind);
        kind
    }

    /// The kind of the loop, branch or terminator `op`, which was of the kind `input` and now passes on other values.
    pub fn reshaped(&mut self, input: KindHandle, ir: &Ir, op: OpId) -> KindHandle {
        let Entry { name, attributes, properties, .. } = self.entry(input);
        let (name, attributes, old) = (Arc::clone(name), *attributes, self.text_of(*properties));
        let new = format!("{{{}}}", text::current_attributes(ir, op, &old[1..old.len() - 1]));
        let new_name = if ir[op].role == Role::Branch { "cf.br" } else { &name };
        if (new_name, &*new) == (&name, old) {
            return input;
        }
        let properties = (new != "{}").then(|| self.dictionary_handle(&new));
        if let Some(&known) = self.reshaped.get(&(input, properties)) {
            return known;
        }
        let kind = self.push(Kind { name: new_name, properties, attributes });
        self.reshaped.insert((input, properties), kind);
        kind
    }

    fn push(&mut self, Kind { name, properties, attributes }: Kind) -> KindHandle {
        let (name, known) = match self.names.get_key_value(name) {
            Some((name, &known)) => (Arc::clone(name), known),
            None => {
                let (name, known) = (Arc::from(name), Known::about(name));
                self.names.insert(Arc::clone(&name), known);
                (name, known)
            }
        };
        self.bytes += ENTRY_BYTES;
        self.kinds.push(Entry { name, known, attributes, properties, on_numbers: None, text: None });
        KindHandle(self.kinds.len() as u32 - 1)
    }

    fn text_of(&self, dictionary: Option<DictionaryHandle>) -> &str {
        dictionary.map_or("{}", |it| &self.dictionaries[it.0 as usize])
    }

    fn dictionary_handle(&mut self, text: &str) -> DictionaryHandle {
        let at = self.dictionaries.get_index_of(text).unwrap_or_else(|| {
            self.bytes += ENTRY_BYTES + text.len();
            self.dictionaries.insert_full(text.into()).0
        });
        DictionaryHandle(at as u32)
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
        let signature = (!ignores_types(&op)).then(|| Box::new((operands.into(), results.into())));
        Meaning { name, op, signature, attributes }
    }
}

/// The common ops whose properties are read and written alike on all types. To leave one out only costs time.
fn ignores_types(op: &Op) -> bool {
    use Op::*;
    matches!(op, Extract(_) | Insert(_) | Shuffle(_) | Transpose(_) | Broadcast | ShapeCast | Bitcast)
        || matches!(op, FromElements | ToElements | Interleave | Deinterleave | Lanewise(_) | Poison)
}
