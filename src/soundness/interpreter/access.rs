//! Loads, stores and transfers: each gives every lane an address or none, and the rest is shared.

use std::rc::Rc;

use super::array::{Array, Lane, Layout, Point, each_point, lies_in};
use super::evaluator::Evaluator;
use super::memory::{Heap, Storage};
use super::{Datum, Stop, width};
use crate::ir::{MemoryKind, Op, Transfer};

const OUT_OF_BOUNDS: Stop = Stop::Undefined("an access out of bounds");
const POISON_ADDRESS: Stop = Stop::Undefined("an access with a poison index or mask");
const UNCLEAR: Stop = Stop::Unknown("an access whose vector does not match its memory");

/// One run of an op that touches `base`.
pub struct Access<'a, 'b> {
    pub evaluator: &'a mut Evaluator<'b>,
    pub heap: &'a mut Heap,
    pub base: &'a Storage,
    /// That of a `vector.mask` around the op.
    pub mask: Option<&'a Array>,
}

/// For each lane in row-major order: its cell, unless it is skipped.
type Addresses = Vec<Option<Point>>;

impl Access<'_, '_> {
    /// `operands` are all but the base. A read has a layout `to`, and a write gives a result on a tensor.
    pub fn run(mut self, op: &Op, operands: &[&Array], to: Option<&Layout>) -> Result<Option<Datum>, Stop> {
        let leads = usize::from(matches!(op, Op::Store(_) | Op::TransferWrite(_)));
        let (value, rest) = operands.split_at(leads);
        let (indices, rest) = rest.split_at_checked(self.base.shape.len()).ok_or(UNCLEAR)?;
        let start = indices.iter().map(|index| index.index()?.ok_or(POISON_ADDRESS));
        let start = &start.collect::<Result<Vec<i64>, _>>()?;
        match (op, value, rest, to) {
            (Op::Load(_), [], [], Some(to)) => self.read(self.block(start, &to.shape, None)?, None, to),
            (Op::Store(_), [value], [], _) => self.write(self.block(start, &value.shape, None)?, value),
            (Op::MaskedLoad(_), [], [mask, other], Some(to)) => {
                self.read(self.block(start, &to.shape, Some(mask))?, Some(other), to)
            }
            (Op::MaskedStore(_), [], [mask, value], _) => {
                self.write(self.block(start, &value.shape, Some(mask))?, value)
            }
            (Op::ExpandLoad(_), [], [mask, other], Some(to)) => {
                self.read(self.packed(start, &to.shape, mask)?, Some(other), to)
            }
            (Op::CompressStore(_), [], [mask, value], _) => {
                self.write(self.packed(start, &value.shape, mask)?, value)
            }
            (Op::Gather(_), [], [offsets, mask, other], Some(to)) => {
                self.read(self.scattered(start, offsets, mask, &to.shape)?, Some(other), to)
            }
            (Op::Scatter(_), [], [offsets, mask, value], _) => {
                let addresses = self.scattered(start, offsets, mask, &value.shape)?;
                let mut cells: Vec<&Point> = addresses.iter().flatten().collect();
                cells.sort_unstable();
                if cells.windows(2).any(|pair| pair[0] == pair[1]) {
                    return Err(Stop::Undefined("a scatter of two lanes to one cell"));
                }
                self.write(addresses, value)
            }
            (Op::TransferRead(transfer), [], [padding, mask @ ..], Some(to)) => self.read(
                self.transfer(transfer, start, &to.shape, mask.first().copied())?,
                Some(padding),
                to,
            ),
            (Op::TransferWrite(transfer), [value], mask, _) => {
                self.write(self.transfer(transfer, start, &value.shape, mask.first().copied())?, value)
            }
            _ => Err(UNCLEAR),
        }
    }

    /// A skipped lane comes from `other`, which repeats if it is smaller than the result.
    fn read(
        &mut self,
        addresses: Addresses,
        other: Option<&Array>,
        to: &Layout,
    ) -> Result<Option<Datum>, Stop> {
        if to.ty.element() != self.base.cells.element {
            return Err(UNCLEAR);
        }
        self.evaluator.spend(4 * addresses.len())?;
        let cells =
            if self.base.kind == MemoryKind::Memref { self.heap.cells(self.base) } else { &*self.base.cells };
        let lanes = addresses.iter().enumerate().map(|(lane, address)| match (address, other) {
            (Some(address), _) => cells.get(&self.evaluator.trial, address),
            (None, Some(other)) => other.lanes[lane % other.lanes.len()].clone(),
            (None, None) => Lane::Poison,
        });
        Ok(Some(Datum::Array(to.collect(lanes))))
    }

    fn write(&mut self, addresses: Addresses, value: &Array) -> Result<Option<Datum>, Stop> {
        if value.ty.element() != self.base.cells.element {
            return Err(UNCLEAR);
        }
        self.evaluator.spend(8 * addresses.len() + 4 * self.base.cells.written.len())?;
        let lanes = addresses.into_iter().zip(value.lanes.iter());
        let writes = lanes.filter_map(|(address, lane)| Some((address?, lane.clone())));
        if self.base.kind == MemoryKind::Memref {
            self.heap.cells(self.base).written.extend(writes);
            return Ok(None);
        }
        let mut tensor = self.base.clone();
        Rc::make_mut(&mut tensor.cells).written.extend(writes);
        Ok(Some(Datum::Storage(tensor)))
    }

    /// The vector lies along the last dimensions of the base, or is one of its elements.
    fn block(&self, start: &[i64], shape: &[usize], mask: Option<&Array>) -> Result<Addresses, Stop> {
        self.addresses(shape, |at| is_on(mask, at)?.then(|| self.shifted(start, at)).transpose())
    }

    /// Within each row, the lanes that are on take consecutive cells.
    fn packed(&self, start: &[i64], shape: &[usize], mask: &Array) -> Result<Addresses, Stop> {
        let mut taken = 0;
        self.addresses(shape, |at| {
            let (&lane, row) = at.split_last().ok_or(UNCLEAR)?;
            if lane == 0 {
                taken = 0;
            }
            if !is_on(Some(mask), at)? {
                return Ok(None);
            }
            taken += 1;
            self.shifted(start, &[row, &[taken - 1]].concat()).map(Some)
        })
    }

    /// Each lane moves the last index by its own signed offset.
    fn scattered(
        &self,
        start: &[i64],
        offsets: &Array,
        mask: &Array,
        shape: &[usize],
    ) -> Result<Addresses, Stop> {
        if offsets.shape[..] != *shape || !self.base.element_shape.is_empty() {
            return Err(UNCLEAR);
        }
        self.addresses(shape, |at| {
            if !is_on(self.mask, at)? || !is_on(Some(mask), at)? {
                return Ok(None);
            }
            let offset = offsets.get(at).number(width(offsets.ty))?.ok_or(POISON_ADDRESS)?;
            let mut indices = start.to_vec();
            let last = indices.last_mut().ok_or(UNCLEAR)?;
            *last = last.saturating_add(offset);
            self.cell(&indices, &[]).map(Some)
        })
    }

    fn transfer(
        &self,
        op: &Transfer,
        start: &[i64],
        shape: &[usize],
        mask: Option<&Array>,
    ) -> Result<Addresses, Stop> {
        // A mask has the dimensions that are not broadcast, in the order of the base's.
        let mut mask_axes: Point = (0..op.map.len()).filter(|&axis| op.map[axis].is_some()).collect();
        mask_axes.sort_by_key(|&axis| op.map[axis]);
        let mut indices = start.to_vec();
        self.addresses(shape, |at| {
            let (outer, inner) = at.split_at_checked(op.map.len()).ok_or(UNCLEAR)?;
            let in_mask: Point = mask_axes.iter().map(|&axis| outer[axis]).collect();
            if !is_on(self.mask, &in_mask)? || !is_on(mask, &in_mask)? {
                return Ok(None);
            }
            for &axis in &mask_axes {
                let dim = op.map[axis].unwrap_or_default() as usize;
                indices[dim] = start[dim].saturating_add(outer[axis] as i64);
                if !op.in_bounds[axis] && start[dim] >= 0 && indices[dim] as usize >= self.base.shape[dim] {
                    return Ok(None);
                }
            }
            self.cell(&indices, inner).map(Some)
        })
    }

    fn addresses(
        &self,
        shape: &[usize],
        mut address: impl FnMut(&[usize]) -> Result<Option<Point>, Stop>,
    ) -> Result<Addresses, Stop> {
        let mut addresses = Vec::with_capacity(shape.iter().product());
        each_point(shape, |at| address(at).map(|address| addresses.push(address)))?;
        Ok(addresses)
    }

    fn shifted(&self, start: &[i64], at: &[usize]) -> Result<Point, Stop> {
        let (outer, inner) = at.split_at(at.len().checked_sub(self.base.element_shape.len()).ok_or(UNCLEAR)?);
        let leading = start.len().checked_sub(outer.len()).ok_or(UNCLEAR)?;
        let step = |dim: usize| dim.checked_sub(leading).map_or(0, |axis| outer[axis] as i64);
        let indices: Vec<i64> =
            start.iter().enumerate().map(|(dim, index)| index.saturating_add(step(dim))).collect();
        self.cell(&indices, inner)
    }

    /// The address of lane `inner` of the element at `indices`.
    fn cell(&self, indices: &[i64], inner: &[usize]) -> Result<Point, Stop> {
        if !lies_in(inner, &self.base.element_shape) {
            return Err(UNCLEAR);
        }
        let within =
            |(&index, &size)| usize::try_from(index).ok().filter(|&index| index < size).ok_or(OUT_OF_BOUNDS);
        indices.iter().zip(&self.base.shape).map(within).chain(inner.iter().copied().map(Ok)).collect()
    }
}

/// Without a mask every lane is on. A mask with nothing to index has one lane.
fn is_on(mask: Option<&Array>, at: &[usize]) -> Result<bool, Stop> {
    let lane = match mask {
        None => return Ok(true),
        Some(mask) if at.is_empty() => mask.scalar(),
        Some(mask) if lies_in(at, &mask.shape) => mask.get(at),
        Some(_) => return Err(UNCLEAR),
    };
    lane.truth()?.ok_or(POISON_ADDRESS)
}
