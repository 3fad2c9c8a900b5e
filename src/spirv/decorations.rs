//! Sorts ids into classes by their decorations.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::module::{Id, Module};

/// The decorations of every id of a module.
pub struct Decorations<'a> {
    classes: FxHashMap<Id, Class>,
    /// By class.
    sets: Vec<Set<'a>>,
    /// By class: an id that has it, and the class that it is without `NoContraction`, if some id has that.
    kin: Vec<(Option<Id>, Class)>,
}

/// Stands for a set of decorations, with their parameters.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Class(usize);

/// Sorted: the opcode that applies each decoration, and its words apart from the target.
type Set<'a> = Vec<(u32, &'a [u32])>;

impl Class {
    /// No decorations.
    pub const PLAIN: Class = Class(0);
}

impl<'a> Decorations<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let mut applied = Vec::new();
        for instruction in &module.instructions {
            let decoration = match instruction.opcode {
                Some(Op::Function) => break,
                Some(Op::Decorate | Op::DecorateId | Op::DecorateString) => &instruction.words[2..],
                Some(Op::GroupDecorate) => &instruction.words[1..2],
                _ => continue,
            };
            let opcode = instruction.words[0] & 0xFFFF;
            applied.extend(instruction.annotated().iter().map(|&id| (id, opcode, decoration)));
        }
        applied.sort_unstable();
        applied.dedup();
        let mut decorations = Decorations {
            classes: FxHashMap::default(),
            sets: vec![Set::new()],
            kin: vec![(None, Class::PLAIN)],
        };
        let mut known = FxHashMap::default();
        for of_one_id in applied.chunk_by(|a, b| a.0 == b.0) {
            let set: Set = of_one_id.iter().map(|&(_, opcode, words)| (opcode, words)).collect();
            let class = known.entry(set).or_insert_with_key(|set| {
                decorations.sets.push(set.clone());
                decorations.kin.push((Some(of_one_id[0].0), Class(decorations.kin.len())));
                Class(decorations.sets.len() - 1)
            });
            decorations.classes.insert(of_one_id[0].0, *class);
        }
        known.insert(Set::new(), Class::PLAIN);
        for (set, (_, class)) in decorations.sets.iter().zip(&mut decorations.kin) {
            let no_contraction = (Op::Decorate as u32, &[Decoration::NoContraction as u32][..]);
            let rest: Set = set.iter().copied().filter(|&it| it != no_contraction).collect();
            *class = known.get(&rest).copied().unwrap_or(*class);
        }
        decorations
    }

    /// An id of this class, unless it is the plain one.
    pub fn model(&self, class: Class) -> Option<Id> {
        self.kin[class.0].0
    }

    /// The class of the moves around arithmetic of this class. `NoContraction` says nothing of the value.
    pub fn around(&self, class: Class) -> Class {
        self.kin[class.0].1
    }

    pub fn class(&self, id: Id) -> Class {
        self.classes.get(&id).copied().unwrap_or(Class::PLAIN)
    }

    /// Whether `id` has this decoration, itself or through a group.
    pub fn has(&self, id: Id, decoration: Decoration) -> bool {
        let applied = |id, by: Op| {
            self.sets[self.class(id).0].iter().filter(move |it| it.0 == by as u32).map(|it| it.1[0])
        };
        let mut holders = applied(id, Op::GroupDecorate).chain([id]);
        holders.any(|holder| applied(holder, Op::Decorate).any(|it| it == decoration as u32))
    }

    /// Whether the decorations of `id` would be valid on a phi, as those for certain opcodes are not.
    pub fn suit_a_phi(&self, id: Id) -> bool {
        use Decoration::*;
        self.sets[self.class(id).0].iter().all(|&(opcode, words)| {
            opcode == Op::Decorate as u32
                && matches!(
                    Decoration::from_u32(words[0]),
                    Some(RelaxedPrecision | NonUniform | NoContraction)
                )
        })
    }
}
