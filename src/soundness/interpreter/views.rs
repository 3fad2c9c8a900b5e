//! The ops that give other coordinates to the cells of a memref or tensor.

use std::rc::Rc;

use super::access::require_aligned;
use super::affine::filled;
use super::array::each_point;
use super::cells::{Cells, Start, Write};
use super::evaluator::Evaluator;
use super::lane::Lane;
use super::storage::{Extents, Place, Storage, View, numbers, product, row_major};
use super::{MISMATCH, Stop};
use crate::ir::{Memory, OpId, Type};
use crate::soundness::code::{ViewOp, Window};
use crate::soundness::terms::{Binary, Bit, Word};

/// A part of a memref or tensor, by dimension.
pub struct Slice {
    offsets: Extents,
    pub sizes: Extents,
    steps: Extents,
    /// The dimensions that the part has. The others have one element.
    kept: Vec<usize>,
}

impl Slice {
    /// The part of `whole` that has the type `part`.
    pub fn new(window: &Window, dynamic: &[Lane], whole: &Storage, part: &Memory) -> Result<Self, Stop> {
        let [mut offsets, mut sizes, mut steps] = lists(window, dynamic)?;
        let mut kept = Vec::new();
        for (dim, &size) in window[1].iter().enumerate() {
            if part.shape.get(kept.len()).is_some_and(|&next| next == size.map(|size| size as u64)) {
                kept.push(dim);
            }
        }
        if kept.len() != part.shape.len()
            || [&offsets, &sizes, &steps].iter().any(|list| list.len() != whole.rank())
        {
            return Err(MISMATCH);
        }
        for dim in whole.rank()..whole.sizes.len() {
            offsets.push(Word::number(0));
            sizes.push(whole.sizes[dim]);
            steps.push(Word::number(1));
            kept.push(dim);
        }
        Ok(Slice { offsets, sizes, steps, kept })
    }

    pub fn lies_in(&self, e: &Evaluator, whole: &Storage) -> Bit {
        e.all((0..whole.rank()).map(|dim| {
            let (first, size) = (self.offsets[dim], self.sizes[dim]);
            let last = e.add(first, e.mul(e.sub(size, Word::number(1)), self.steps[dim]));
            let is_inside = e.all([
                !e.is_negative(size),
                e.below(first, whole.sizes[dim]),
                e.below(last, whole.sizes[dim]),
            ]);
            e.or(e.is(size, 0), is_inside)
        }))
    }

    pub fn kept_sizes(&self) -> Extents {
        self.kept.iter().map(|&dim| self.sizes[dim]).collect()
    }

    /// The indices in the whole of the lane `at` of the part.
    pub fn place(&self, e: &Evaluator, at: &[usize]) -> Extents {
        let mut indices = self.offsets.clone();
        for (&dim, &index) in self.kept.iter().zip(at) {
            indices[dim] = e.add(indices[dim], e.mul(Word::number(index as i64), self.steps[dim]));
        }
        indices
    }
}

/// The result of the op `id`, which has the type `ty`.
pub fn apply(
    e: &Evaluator,
    id: OpId,
    op: &ViewOp,
    source: &Storage,
    dynamic: &[Lane],
    ty: Type,
) -> Result<Storage, Stop> {
    let (to, rank) = (ty.memory().ok_or(MISMATCH)?, source.rank());
    let mut result = Storage { ty, cause: e.computed(source.cause, dynamic), ..source.clone() };
    let inner = || source.sizes[rank..].iter().copied();
    let mut slice = None;
    let mut fits = Bit::TRUE;
    result.sizes = match op {
        ViewOp::Slice(window) => {
            let slice = slice.insert(Slice::new(window, dynamic, source, to)?);
            fits = slice.lies_in(e, source);
            slice.kept_sizes()
        }
        ViewOp::Reinterpret(window) => lists(window, dynamic)?[1].iter().copied().chain(inner()).collect(),
        ViewOp::Collapse(groups) => {
            let size = |group: &Vec<usize>| Ok(product(e, &pick(&source.sizes[..rank], group)?));
            groups.iter().map(size).chain(inner().map(Ok)).collect::<Result<_, _>>()?
        }
        ViewOp::Expand(groups, sizes) => {
            let sizes: Extents =
                filled(sizes, &mut dynamic.iter().copied())?.iter().map(|size| size.bits).collect();
            for (group, &size) in groups.iter().zip(&source.sizes) {
                fits = e.and(fits, e.equal(product(e, &pick(&sizes, group)?), size));
            }
            sizes.into_iter().chain(inner()).collect()
        }
        ViewOp::Transpose(order) => pick(&source.sizes[..rank], order)?.into_iter().chain(inner()).collect(),
        ViewOp::Bytes => {
            let shape = to.shape.iter().map(|size| size.map(|size| size as i64)).collect();
            let sizes = filled(&shape, &mut dynamic.iter().copied().skip(1))?;
            sizes.iter().map(|size| size.bits).chain(numbers(&e.shape(to.element)?)).collect()
        }
        ViewOp::Regroup | ViewOp::Aligned(_) => source.sizes.clone(),
    };
    if result.sizes.len() != to.shape.len() + to.element.rank() {
        return Err(MISMATCH);
    }
    result.place = match &source.place {
        Place::Memref(view) => {
            Place::Memref(restrided(e, op, [source, &result], view, slice, dynamic, &mut fits)?)
        }
        Place::Tensor(_) if fits == Bit::FALSE => source.place.clone(),
        Place::Tensor(cells) => Place::Tensor(Rc::new(copied(e, id, [source, &result], cells, slice)?)),
    };
    result.cause = e.poison_if(!fits, result.cause);
    Ok(result)
}

/// Where the cells of a memref `result` lie, whose sizes are known. It `fits` only if they are the source's.
fn restrided(
    e: &Evaluator,
    op: &ViewOp,
    [source, result]: [&Storage; 2],
    old: &View,
    slice: Option<Slice>,
    dynamic: &[Lane],
    fits: &mut Bit,
) -> Result<View, Stop> {
    let (mut view, rank, cells) = (old.clone(), source.rank(), source.element_cells(e));
    let inner = old.strides[rank..].iter().copied();
    match (op, slice) {
        (_, Some(slice)) => {
            view.offset = slice
                .offsets
                .iter()
                .zip(&old.strides)
                .fold(old.offset, |at, (&by, &stride)| e.add(at, e.mul(by, stride)));
            view.strides = slice.kept.iter().map(|&dim| e.mul(old.strides[dim], slice.steps[dim])).collect();
        }
        (ViewOp::Reinterpret(window), _) => {
            let [offset, _, strides] = lists(window, dynamic)?;
            view.offset = e.mul(*offset.first().ok_or(MISMATCH)?, cells);
            view.strides = strides.iter().map(|&stride| e.mul(stride, cells)).chain(inner).collect();
        }
        (ViewOp::Collapse(groups), _) => {
            let stride = |group: &Vec<usize>| {
                let (mut stride, mut size) = (cells, Word::number(1));
                for &dim in group.iter().rev() {
                    // The stride of a dimension of one element says nothing.
                    let (is_first, is_unit) = (e.is(size, 1), e.is(source.sizes[dim], 1));
                    *fits = e.and(
                        *fits,
                        e.any([is_first, is_unit, e.equal(old.strides[dim], e.mul(stride, size))]),
                    );
                    stride = e.choose(is_first, old.strides[dim], stride);
                    size = e.mul(size, source.sizes[dim]);
                }
                stride
            };
            view.strides = groups.iter().map(stride).chain(inner).collect();
        }
        (ViewOp::Expand(groups, _), _) => {
            view.strides = Extents::from_elem(cells, if groups.is_empty() { result.rank() } else { 0 });
            for (group, &stride) in groups.iter().zip(&old.strides) {
                view.strides.extend(row_major(e, &pick(&result.sizes, group)?, stride));
            }
            view.strides.extend(inner);
        }
        (ViewOp::Transpose(order), _) => {
            view.strides = pick(&old.strides, order)?.into_iter().chain(inner).collect()
        }
        (ViewOp::Bytes, _) => {
            let (shift, width) = (dynamic.first().ok_or(MISMATCH)?.bits, e.width(result.element()));
            if e.width(old.buffer.cell) != 8 || width < 8 || !width.is_power_of_two() {
                return Err(Stop::Unknown("its elements do not fill their bytes"));
            }
            let bytes = Word::number((width / 8).into());
            (view.base, view.offset) = (e.add(e.add(old.base, old.offset), shift), Word::number(0));
            view.strides = row_major(e, &result.sizes, bytes);
            let (length, room) = (e.mul(product(e, &result.sizes), bytes), product(e, &source.sizes));
            *fits = e.and(!e.below(room, shift), !e.below(e.sub(room, shift), length));
        }
        (&ViewOp::Aligned(bytes), _) => require_aligned(e, source, &[], bytes)?,
        _ => {}
    }
    if view.strides.len() == result.sizes.len() { Ok(view) } else { Err(MISMATCH) }
}

/// The cells of a tensor `result`: a slice of the source's, or else all of them in row-major order.
fn copied(
    e: &Evaluator,
    op: OpId,
    [source, result]: [&Storage; 2],
    old: &Cells,
    slice: Option<Slice>,
) -> Result<Cells, Stop> {
    let mut cells = Cells::new(old.element, Start::Poison);
    let (strides, mut number) = (row_major(e, &source.sizes, Word::number(1)), 0);
    each_point(&result.shape()?, |at| {
        let index = |(&stride, &size)| {
            e.binary(Binary::URem, e.binary(Binary::UDiv, Word::number(number), stride), size)
        };
        let from = slice
            .as_ref()
            .map_or_else(|| strides.iter().zip(&source.sizes).map(index).collect(), |it| it.place(e, at));
        number += 1;
        cells.write(Write {
            guard: Bit::TRUE,
            address: numbers(at)[..].into(),
            lane: old.read(e, &from)?,
            op,
        });
        e.spend(32)
    })?;
    Ok(cells)
}

fn lists(window: &Window, dynamic: &[Lane]) -> Result<[Extents; 3], Stop> {
    let mut dynamic = dynamic.iter().copied();
    let mut list = |at: usize| Ok(filled(&window[at], &mut dynamic)?.iter().map(|lane| lane.bits).collect());
    Ok([list(0)?, list(1)?, list(2)?])
}

fn pick(words: &[Word], dims: &[usize]) -> Result<Extents, Stop> {
    dims.iter().map(|&dim| words.get(dim).copied().ok_or(MISMATCH)).collect()
}
