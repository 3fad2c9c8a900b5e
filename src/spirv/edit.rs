//! Collects changes to a module and writes it anew. Instructions that are not changed keep their words.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op as Opcode;

use super::module::{BOUND_WORD, HEADER_WORDS, Id, Instruction, MAX_BOUND, Module, emit};

pub struct Edit<'m> {
    module: &'m Module<'m>,
    /// The module's words, with operands replaced in place.
    words: Vec<u32>,
    /// By instruction.
    removed: Vec<bool>,
    /// New words, by the instruction that they precede.
    inserted: BTreeMap<usize, Vec<u32>>,
    /// Ids that are no longer defined, and so lose their names and decorations.
    retired: FxHashSet<Id>,
    heirs: FxHashMap<Id, Vec<(Id, Inherits)>>,
}

/// What a new id takes from an old one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inherits {
    Decorations,
    NameAndDecorations,
}

impl<'m> Edit<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Edit {
            module,
            words: module.words.to_vec(),
            removed: vec![false; module.instructions.len()],
            inserted: BTreeMap::new(),
            retired: FxHashSet::default(),
            heirs: FxHashMap::default(),
        }
    }

    pub fn fresh_id(&mut self) -> Id {
        self.words[BOUND_WORD] += 1;
        self.words[BOUND_WORD] - 1
    }

    /// A fresh id that takes after `original`.
    pub fn heir(&mut self, original: Id, inherits: Inherits) -> Id {
        let heir = self.fresh_id();
        self.heirs.entry(original).or_default().push((heir, inherits));
        heir
    }

    /// Takes the id of a removed instruction for a new one, with its name and decorations, if it is free.
    pub fn reclaim(&mut self, id: Id) -> bool {
        self.retired.remove(&id)
    }

    pub fn word(&self, offset: usize) -> u32 {
        self.words[offset]
    }

    pub fn set_word(&mut self, offset: usize, word: u32) {
        self.words[offset] = word;
    }

    pub fn remove(&mut self, instruction: usize) {
        self.removed[instruction] = true;
        self.retired.extend(self.module[instruction].result);
    }

    /// The new words that precede an instruction.
    pub fn before(&mut self, instruction: usize) -> &mut Vec<u32> {
        self.inserted.entry(instruction).or_default()
    }

    /// Makes every use of a key of `replacements` a use of its value. Names and decorations do not follow.
    pub fn substitute(&mut self, replacements: &FxHashMap<Id, Id>) {
        for instruction in self.module.instructions.iter().filter(|it| it.annotated().is_empty()) {
            for (offset, id) in self.module.uses(instruction) {
                self.words[offset] = replacements.get(&id).copied().unwrap_or(id);
            }
        }
    }

    /// The new module, unless it is the old one or has run out of ids.
    pub fn finish(self) -> Option<Vec<u32>> {
        if self.words[BOUND_WORD] > MAX_BOUND {
            return None;
        }
        let mut output = Vec::with_capacity(self.words.len());
        output.extend_from_slice(&self.words[..HEADER_WORDS]);
        let mut inserted = self.inserted.iter().peekable();
        for (at, instruction) in self.module.instructions.iter().enumerate() {
            if let Some((_, words)) = inserted.next_if(|&(&next, _)| next == at) {
                output.extend_from_slice(words);
            }
            let is_affected = |id| self.retired.contains(id) || self.heirs.contains_key(id);
            if instruction.annotated().iter().any(is_affected) {
                self.write_annotation(instruction, &mut output);
            } else if !self.removed[at] {
                output.extend_from_slice(&self.words[instruction.offset..][..instruction.words.len()]);
            }
        }
        (output != self.module.words).then_some(output)
    }

    fn write_annotation(&self, annotation: &Instruction, output: &mut Vec<u32>) {
        for &target in annotation.annotated() {
            let heirs = self.heirs.get(&target).into_iter().flatten();
            let heirs =
                heirs.filter(|it| it.1 == Inherits::NameAndDecorations || !annotation.is(Opcode::Name));
            let survivor = Some(target).filter(|target| !self.retired.contains(target));
            for id in survivor.into_iter().chain(heirs.map(|it| it.0)) {
                if annotation.is(Opcode::GroupDecorate) {
                    emit(output, Opcode::GroupDecorate, [annotation.words[1], id]);
                } else {
                    output.extend([annotation.words[0], id].iter().chain(&annotation.words[2..]));
                }
            }
        }
    }
}
