//! Memrefs and tensors: their sizes, and where their cells are.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::cells::{Address, Cells, Start};
use super::evaluator::Evaluator;
use super::inputs::Trial;
use super::lane::Lane;
use super::{Input, MISMATCH, Stop};
use crate::ir::{Memory, MemoryKind, Type};
use crate::soundness::keys::key;
use crate::soundness::terms::{Bit, Word};

/// Numbers of 64 bits, one for each dimension.
pub type Extents = SmallVec<[Word; 4]>;

/// A memref or a tensor.
#[derive(Clone, Debug)]
pub struct Storage {
    /// The type that it was last given.
    pub ty: Type,
    /// Those of its dimensions, and then those of its elements, if they are vectors.
    pub sizes: Extents,
    /// What all its cells depend on. Poison if it is a view that does not lie in its source.
    pub cause: Lane,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Place {
    Memref(View),
    Tensor(Rc<Cells>),
}

/// A strided part of a buffer. Offsets and strides count cells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub buffer: Buffer,
    /// Where its allocation starts. Memref arguments share a buffer, so that they can overlap in any way.
    pub base: Word,
    pub offset: Word,
    pub strides: Extents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    pub key: u64,
    /// The scalar type of its cells. Only a `memref.view` has lanes of another.
    pub cell: Type,
}

impl Storage {
    /// The input with this key.
    pub fn input(e: &Evaluator, input: Input, ty: Type) -> Result<Self, Stop> {
        let memory = ty.memory().ok_or(MISMATCH)?;
        let free = |what: &str, dim: usize, bits: u32, draw: &dyn Fn(&Trial, &mut fastrand::Rng) -> u64| {
            let word = e.free_word(key((input.key, what, dim)), &[], 63, |trial, rng| {
                Word::small(draw(trial, rng), 63)
            });
            let word = e.resize(word, 64, false);
            note_plausible(e, e.below(word, Word::number(1 << bits)));
            word
        };
        let dynamic = memory.shape.iter().filter(|size| size.is_none()).count() as u32;
        let size = |(dim, size): (usize, &Option<u64>)| match *size {
            Some(size) => Word::number(size as i64),
            None => {
                free("size", dim, (30 / dynamic).min(e.data_layout.get().index_bits - 1), &|trial, rng| {
                    trial.size(rng) as u64
                })
            }
        };
        let sizes = memory.shape.iter().enumerate().map(size).collect();
        let buffer = key(("arguments", memory.element.element().as_ref(), space(memory)));
        let mut storage = Storage::new(e, ty, sizes, buffer, Start::Input(input), |dim, usual| {
            let stride = e.free_word(key((input.key, "stride", dim)), &[], 64, |_, _| usual);
            note_plausible(e, e.equal(stride, usual));
            stride
        })?;
        storage.cause.guessed = input.is_guess.into();
        let lanes = storage.element_lanes(e);
        if let Place::Memref(view) = &mut storage.place {
            view.base = free("base", 0, 40, &|trial, rng| trial.address(rng));
            if memory.strides().is_some_and(|strides| strides.offset.is_none()) {
                view.offset = e.mul(free("offset", 0, 20, &|_, rng| rng.u64(..4)), lanes);
            }
        }
        Ok(storage)
    }

    /// All of a buffer, or a tensor with these contents. `stride` gives each that the type leaves open, given the
    /// one that puts its dimension beyond all others.
    pub fn new(
        e: &Evaluator,
        ty: Type,
        mut sizes: Extents,
        buffer: u64,
        start: Start,
        stride: impl Fn(usize, Word) -> Word,
    ) -> Result<Self, Stop> {
        let memory = ty.memory().ok_or(MISMATCH)?;
        let (rank, cell) = (sizes.len(), memory.element.element());
        sizes.extend(e.shape(memory.element)?.iter().map(|&size| Word::number(size as i64)));
        let cause = Word::number(0).into();
        if memory.kind == MemoryKind::Tensor {
            return Ok(Storage { ty, sizes, cause, place: Place::Tensor(Rc::new(Cells::new(cell, start))) });
        }
        let (mut strides, mut offset) = (row_major(e, &sizes, Word::number(1)), Word::number(0));
        // A layout that has no strides is taken to be some way to place the cells apart, as any other would be.
        if let Some(layout) = memory.layout().and_then(|_| memory.strides()) {
            let lanes = product(e, &sizes[rank..]);
            let mut beyond = lanes;
            for (dim, step) in layout.steps.iter().enumerate().filter_map(|(dim, step)| Some((dim, (*step)?)))
            {
                strides[dim] = e.mul(Word::number(step), lanes);
                let reach = e.mul(e.mul(Word::number(step.saturating_abs()), lanes), sizes[dim]);
                beyond = e.choose(e.less(beyond, reach), reach, beyond);
            }
            for dim in (0..rank).rev().filter(|&dim| layout.steps[dim].is_none()) {
                strides[dim] = stride(dim, e.add(beyond, lanes));
                beyond = e.mul(strides[dim], sizes[dim]);
            }
            offset = e.mul(Word::number(layout.offset.unwrap_or(0)), lanes);
        }
        let view = View { buffer: Buffer { key: buffer, cell }, base: Word::number(0), offset, strides };
        Ok(Storage { ty, sizes, cause, place: Place::Memref(view) })
    }

    pub fn memory(&self) -> &'static Memory {
        self.ty.memory().expect("it is made of such a type")
    }

    pub fn rank(&self) -> usize {
        self.memory().shape.len()
    }

    /// The scalar type of its lanes.
    pub fn element(&self) -> Type {
        self.memory().element.element()
    }

    pub fn view(&self) -> Option<&View> {
        if let Place::Memref(view) = &self.place { Some(view) } else { None }
    }

    fn element_lanes(&self, e: &Evaluator) -> Word {
        product(e, &self.sizes[self.rank()..])
    }

    /// The cells that one element takes.
    pub fn element_cells(&self, e: &Evaluator) -> Word {
        e.mul(self.element_lanes(e), Word::number(self.lane_cells(e) as i64))
    }

    /// The cells that one lane takes.
    pub fn lane_cells(&self, e: &Evaluator) -> usize {
        match self.view() {
            Some(view) if view.buffer.cell != self.element() => {
                (e.width(self.element()) / e.width(view.buffer.cell)) as usize
            }
            _ => 1,
        }
    }

    /// All its sizes, if they are known.
    pub fn shape(&self) -> Result<super::Point, Stop> {
        self.sizes.iter().map(|size| size.value().map(|size| size as usize).ok_or(Stop::NeedsValue)).collect()
    }

    pub fn contains(&self, e: &Evaluator, indices: &[Word]) -> Bit {
        e.all(indices.iter().zip(&self.sizes).map(|(&index, &size)| e.below(index, size)))
    }

    /// The address of the lane with these indices, those into its element included.
    pub fn address(&self, e: &Evaluator, indices: &[Word]) -> Address {
        let Some(view) = self.view() else { return Address::from_slice(indices) };
        let moved = |address, (&index, &stride)| e.add(address, e.mul(index, stride));
        smallvec![indices.iter().zip(&view.strides).fold(e.add(view.base, view.offset), moved)]
    }

    /// It as a value of the type `ty`, whose sizes and strides it must have.
    pub fn cast(&self, e: &Evaluator, ty: Type) -> Result<Self, Stop> {
        let to = ty.memory().filter(|to| to.shape.len() == self.rank()).ok_or(MISMATCH)?;
        let mut cast = Storage { ty, ..self.clone() };
        for (size, &promised) in cast.sizes.iter_mut().zip(&to.shape) {
            let promised = promised.map_or(*size, |size| Word::number(size as i64));
            e.require(e.equal(std::mem::replace(size, promised), promised), "a cast to another size")?;
        }
        if let Some((view, layout)) = self.view().zip(to.strides()) {
            let cells = self.element_cells(e);
            let in_cells = |number: Option<i64>| number.map(|number| e.mul(Word::number(number), cells));
            let packed = row_major(e, &self.sizes[..self.rank()], cells);
            for (dim, &step) in layout.steps.iter().enumerate() {
                let promised = if to.layout().is_none() { Some(packed[dim]) } else { in_cells(step) };
                let fits = promised.map_or(Bit::TRUE, |stride| e.equal(view.strides[dim], stride));
                e.require(e.or(fits, e.below(self.sizes[dim], Word::number(2))), "a cast to other strides")?;
            }
            let fits = in_cells(layout.offset).map_or(Bit::TRUE, |offset| e.equal(view.offset, offset));
            e.require(fits, "a cast to another offset")?;
        }
        Ok(cast)
    }

    /// The one that is `then` where `condition` holds, and elsewhere `otherwise`.
    pub fn either(e: &Evaluator, condition: Bit, then: &Self, otherwise: &Self) -> Result<Self, Stop> {
        let each =
            |a: &Extents, b: &Extents| a.iter().zip(b).map(|(&a, &b)| e.choose(condition, a, b)).collect();
        let place = match (&then.place, &otherwise.place) {
            _ if then.sizes.len() != otherwise.sizes.len() => return Err(MISMATCH),
            (Place::Tensor(a), Place::Tensor(b)) if Rc::ptr_eq(a, b) => then.place.clone(),
            (Place::Tensor(a), Place::Tensor(b)) => {
                Place::Tensor(Rc::new(Cells::either(e, condition, a, b)?))
            }
            (Place::Memref(a), Place::Memref(b)) if a.buffer == b.buffer => Place::Memref(View {
                buffer: a.buffer,
                base: e.choose(condition, a.base, b.base),
                offset: e.choose(condition, a.offset, b.offset),
                strides: each(&a.strides, &b.strides),
            }),
            _ => return Err(Stop::NeedsValue),
        };
        let cause = e.either(condition, then.cause, otherwise.cause);
        Ok(Storage { ty: then.ty, sizes: each(&then.sizes, &otherwise.sizes), cause, place })
    }
}

/// The strides that leave no gaps, the last of which is `unit`.
pub fn row_major(e: &Evaluator, sizes: &[Word], unit: Word) -> Extents {
    let mut strides = Extents::from_elem(unit, sizes.len());
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = e.mul(strides[dim], sizes[dim]);
    }
    strides
}

pub fn product(e: &Evaluator, sizes: &[Word]) -> Word {
    sizes.iter().fold(Word::number(1), |product, &size| e.mul(product, size))
}

pub fn numbers(at: &[usize]) -> Extents {
    at.iter().map(|&index| Word::number(index as i64)).collect()
}

fn note_plausible(e: &Evaluator, holds: Bit) {
    if e.is_symbolic() {
        e.notes.borrow_mut().plausible.push(holds);
    }
}

/// What sets its cells apart from those of other memrefs: its memory space, and a layout that has no strides.
fn space(memory: &Memory) -> &str {
    match memory.layout().and_then(|_| memory.strides()) {
        Some(_) => memory.attributes.split_once(">,").map_or("", |(_, space)| space.trim()),
        None => &memory.attributes,
    }
}
