//! Memrefs and tensors. Only written cells are stored, so their size does not matter.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Stop;
use super::array::{Lane, Point};
use super::evaluator::Evaluator;
use super::inputs::{Trial, key};
use crate::ir::{Memory, MemoryKind, Type};

/// A memref or a tensor.
#[derive(Clone, Debug)]
pub struct Storage {
    /// The type that it had as an input.
    pub ty: Type,
    pub kind: MemoryKind,
    pub shape: Point,
    /// The shape of each element, if they are vectors. A cell's address ends with an index into it.
    pub element_shape: Point,
    /// Those of a tensor. A memref has only their key, under which the [`Heap`] has the rest.
    pub cells: Rc<Cells>,
}

impl Storage {
    /// The input with this key.
    pub fn input(evaluator: &mut Evaluator, input: u64, ty: Type, memory: &Memory) -> Result<Self, Stop> {
        let mut rng = evaluator.trial.rng(input);
        let size =
            |size: &Option<u64>| size.map_or_else(|| evaluator.trial.size(&mut rng), |size| size as usize);
        Ok(Storage {
            ty,
            kind: memory.kind,
            shape: memory.shape.iter().map(size).collect(),
            element_shape: evaluator.layout(memory.element)?.shape,
            cells: Rc::new(Cells::new(input, memory.element.element())),
        })
    }

    pub fn cast(&self, to: &Memory) -> Result<Self, Stop> {
        let fits =
            to.shape.iter().zip(&self.shape).all(|(size, &real)| size.is_none_or(|size| size == real as u64));
        if fits { Ok(self.clone()) } else { Err(Stop::Undefined("a cast to another size")) }
    }
}

/// Seeded contents, and what has been written over them.
#[derive(Clone, Debug)]
pub struct Cells {
    pub key: u64,
    pub element: Type,
    pub written: BTreeMap<Point, Lane>,
}

impl Cells {
    pub fn new(key: u64, element: Type) -> Self {
        Cells { key, element, written: BTreeMap::new() }
    }

    pub fn get(&self, trial: &Trial, at: &[usize]) -> Lane {
        let initial = || trial.lane(&mut trial.rng(key((self.key, at))), self.element);
        self.written.get(at).cloned().unwrap_or_else(initial)
    }
}

/// The contents of all memrefs.
#[derive(Default)]
pub struct Heap {
    /// How often an opaque op has overwritten everything.
    epoch: u64,
    pub buffers: Buffers,
}

/// The buffers that were touched, by the key of their memref.
pub type Buffers = BTreeMap<u64, Cells>;

impl Heap {
    pub fn cells(&mut self, memref: &Storage) -> &mut Cells {
        let Cells { key: buffer, element, .. } = *memref.cells;
        let contents = if self.epoch == 0 { buffer } else { key((buffer, self.epoch)) };
        self.buffers.entry(buffer).or_insert_with(|| Cells::new(contents, element))
    }

    /// Gives every buffer new contents, and returns the old ones.
    pub fn overwrite(&mut self) -> Buffers {
        self.epoch += 1;
        std::mem::take(&mut self.buffers)
    }
}
