//! Loads, stores and transfers: each gives every lane an address and a condition, and the rest is shared.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::array::{Array, Layout, Point, each_point, lies_in};
use super::cells::{Address, Write, is_known, same_address};
use super::evaluator::{Evaluator, Peer};
use super::heap::Heap;
use super::lane::Lane;
use super::moves::regrouped;
use super::overhangs::Overhang;
use super::storage::{Extents, Place, Storage, numbers};
use super::{Datum, Stop};
use crate::ir::{Op, OpId, Transfer};
use crate::soundness::keys::key;
use crate::soundness::terms::{Bit, Format, Word};

const OUT_OF_BOUNDS: &str = "an access out of bounds";
const POISON_ADDRESS: &str = "an access with a poison index or mask";
const UNCLEAR: Stop = Stop::Unknown("its vector does not match its memory");

/// One run of the op `id`, which touches `base`.
pub struct Access<'a> {
    pub e: &'a Evaluator<'a>,
    pub heap: &'a mut Heap,
    pub id: OpId,
    pub base: Rc<Storage>,
    /// That of a `vector.mask` around the op.
    pub mask: Option<&'a Array>,
}

/// For each lane in row-major order: whether it is accessed, and where.
type Targets = Vec<(Bit, Address)>;

impl Access<'_> {
    /// `operands` are all but the base and the indices. A read has a layout `to`, and a write gives a result on a tensor.
    pub fn run(
        mut self,
        op: &Op,
        indices: &[Lane],
        operands: &[&Array],
        to: Option<&Layout>,
    ) -> Result<Option<Datum>, Stop> {
        let e = self.e;
        e.steer(self.base.cause, Bit::TRUE, "an access to a view that does not lie in its source")?;
        indices.iter().try_for_each(|&index| e.steer(index, Bit::TRUE, POISON_ADDRESS))?;
        let start: &Extents = &indices.iter().map(|index| index.bits).collect();
        if start.len() != self.base.rank() {
            return Err(UNCLEAR);
        }
        if let Op::Load(it)
        | Op::Store(it)
        | Op::MaskedLoad(it)
        | Op::MaskedStore(it)
        | Op::ExpandLoad(it)
        | Op::CompressStore(it)
        | Op::Gather(it)
        | Op::Scatter(it) = op
            && let Some(bytes) = it.alignment
        {
            require_aligned(e, &self.base, start, bytes)?;
        }
        let (targets, other) = match (op, operands, to) {
            (Op::Load(_), [], Some(to)) => (self.overhanging(start, &to.shape)?, None),
            (Op::MaskedLoad(_), [mask, other], Some(to)) => {
                (self.block(start, &to.shape, Some(mask))?, Some(*other))
            }
            (Op::ExpandLoad(_), [mask, other], Some(to)) => {
                (self.packed(start, &to.shape, mask)?, Some(*other))
            }
            (Op::Gather(_), [offsets, mask, other], Some(to)) => {
                (self.scattered(start, offsets, mask, &to.shape)?, Some(*other))
            }
            (Op::TransferRead(transfer), [padding, mask @ ..], Some(to)) => {
                (self.transfer(transfer, start, &to.shape, mask.first().copied())?, Some(*padding))
            }
            _ => return self.store(op, start, operands),
        };
        let to = to.filter(|to| to.ty.element() == self.base.element()).ok_or(UNCLEAR)?;
        // A skipped lane comes from `other`, which repeats if it is smaller than the result.
        let lanes = targets.iter().enumerate().map(|(at, (is_on, address))| {
            let other =
                other.map_or_else(|| e.poison(e.width(to.ty)), |other| other.lanes[at % other.lanes.len()]);
            Ok(if is_on.may_hold() { e.either(*is_on, self.read(address)?, other) } else { other })
        });
        Ok(Some(Datum::Array(to.collect(lanes.collect::<Result<Vec<_>, _>>()?))))
    }

    fn store(mut self, op: &Op, start: &[Word], operands: &[&Array]) -> Result<Option<Datum>, Stop> {
        let (targets, value) = match (op, operands) {
            (Op::Store(_), [value]) => (self.block(start, &value.shape, None)?, value),
            (Op::MaskedStore(_), [mask, value]) => (self.block(start, &value.shape, Some(mask))?, value),
            (Op::CompressStore(_), [mask, value]) => (self.packed(start, &value.shape, mask)?, value),
            (Op::Scatter(_), [offsets, mask, value]) => {
                let targets = self.scattered(start, offsets, mask, &value.shape)?;
                self.e.require(!self.collide(&targets)?, "a scatter of two lanes to one cell")?;
                (targets, value)
            }
            (Op::TransferWrite(transfer), [value, mask @ ..]) => {
                (self.transfer(transfer, start, &value.shape, mask.first().copied())?, value)
            }
            _ => return Err(UNCLEAR),
        };
        if value.ty.element() != self.base.element() {
            return Err(UNCLEAR);
        }
        for ((is_on, address), &lane) in targets.into_iter().zip(value.lanes.iter()) {
            self.write(is_on, address, lane)?;
        }
        if let Some(view) = self.base.view() {
            self.heap.end_store(self.e, view.buffer);
        }
        Ok(self.base.view().is_none().then_some(Datum::Storage(self.base)))
    }

    pub fn read(&mut self, address: &[Word]) -> Result<Lane, Stop> {
        let (e, base) = (self.e, &*self.base);
        let lane = match &base.place {
            Place::Tensor(cells) => cells.read(e, address)?,
            Place::Memref(view) if view.buffer.cell == base.element() => {
                self.heap.cells(e, view.buffer, false)?.read(e, address)?
            }
            Place::Memref(view) => {
                let cells = self.heap.cells(e, view.buffer, false)?;
                let byte = |at| cells.read(e, &[e.add(address[0], Word::number(at as i64))]);
                let bytes = (0..base.lane_cells(e)).map(byte).collect::<Result<_, _>>()?;
                regrouped(e, bytes, e.width(base.element()) as usize)?[0]
            }
        };
        Ok(Lane { guessed: e.or(lane.guessed, base.cause.guessed), ..lane })
    }

    pub fn write(&mut self, is_on: Bit, address: Address, lane: Lane) -> Result<(), Stop> {
        let (e, op, element) = (self.e, self.id, self.base.element());
        e.spend(8)?;
        let Some(view) = self.base.view() else {
            let Place::Tensor(cells) = &mut Rc::make_mut(&mut self.base).place else { return Err(UNCLEAR) };
            e.spend(if Rc::get_mut(cells).is_none() { 2 * cells.len() } else { 0 })?;
            Rc::make_mut(cells).write(Write { guard: is_on, address, lane, op });
            return Ok(());
        };
        let guard = e.and(e.path.get(), is_on);
        if !guard.may_hold() {
            return Ok(());
        }
        let cells = self.heap.cells(e, view.buffer, true)?;
        let before = cells.len();
        if view.buffer.cell == element {
            cells.write(Write { guard, address, lane, op });
        } else {
            let bytes =
                regrouped(e, vec![e.settled(lane, Format::of(element))], e.width(view.buffer.cell) as usize)?;
            for (at, lane) in bytes.into_iter().enumerate() {
                cells.write(Write {
                    guard,
                    address: smallvec![e.add(address[0], Word::number(at as i64))],
                    lane,
                    op,
                });
            }
        }
        self.heap.size += cells.len() - before;
        Ok(())
    }

    /// The lanes of a plain load that lie beyond the bounds are poison. It must start in bounds, unless the run
    /// that it is to refine has overhung each of those cells too.
    fn overhanging(&mut self, start: &[Word], shape: &[usize]) -> Result<Targets, Stop> {
        let (e, starts_inside) = (self.e, self.base.contains(self.e, start));
        let targets = self.targets(shape, |at| {
            let indices = self.shifted(start, at, None)?;
            Ok((self.base.contains(e, &indices), indices))
        })?;
        let outside = targets.iter().filter(|(is_inside, _)| *is_inside != Bit::TRUE);
        let mut outside =
            outside.map(|(is_inside, address)| Overhang::new(e, self.heap, &self.base, !*is_inside, address));
        if let Peer::Before { notes, allocates_alike } = e.peer {
            if starts_inside != Bit::TRUE
                && let Some(view) = self.base.view()
                && outside
                    .all(|lane| lane.is_some_and(|lane| notes.overhangs.cover(e, lane, allocates_alike)))
            {
                // It must not have been freed.
                return self.heap.cells(e, view.buffer, false).map(|_| targets);
            }
        } else {
            self.heap.size +=
                outside.flatten().filter(|&lane| e.notes.borrow_mut().overhangs.insert(lane)).count();
        }
        e.require(starts_inside, OUT_OF_BOUNDS).map(|()| targets)
    }

    /// The vector lies along the last dimensions of the base, or is one of its elements.
    fn block(&self, start: &[Word], shape: &[usize], mask: Option<&Array>) -> Result<Targets, Stop> {
        self.targets(shape, |at| Ok((self.is_on(mask, at, Bit::TRUE)?, self.shifted(start, at, None)?)))
    }

    /// Within each row, the lanes that are on take consecutive cells.
    fn packed(&self, start: &[Word], shape: &[usize], mask: &Array) -> Result<Targets, Stop> {
        let mut taken = Word::number(0);
        self.targets(shape, |at| {
            if *at.last().ok_or(UNCLEAR)? == 0 {
                taken = Word::number(0);
            }
            let (is_on, indices) =
                (self.is_on(Some(mask), at, Bit::TRUE)?, self.shifted(start, at, Some(taken))?);
            taken = self.e.add(taken, self.e.indicator(is_on, 64));
            Ok((is_on, indices))
        })
    }

    /// Each lane moves the last index by its own signed offset.
    fn scattered(
        &self,
        start: &[Word],
        offsets: &Array,
        mask: &Array,
        shape: &[usize],
    ) -> Result<Targets, Stop> {
        if offsets.shape[..] != *shape || self.base.sizes.len() != start.len() {
            return Err(UNCLEAR);
        }
        self.targets(shape, |at| {
            let is_on = self.is_on(Some(mask), at, self.is_on(self.mask, at, Bit::TRUE)?)?;
            self.e.steer(offsets.get(at), is_on, POISON_ADDRESS)?;
            let mut indices = Extents::from_slice(start);
            let last = indices.last_mut().ok_or(UNCLEAR)?;
            *last = self.e.add(*last, self.e.number(offsets.get(at).bits));
            Ok((is_on, indices))
        })
    }

    fn transfer(
        &self,
        op: &Transfer,
        start: &[Word],
        shape: &[usize],
        mask: Option<&Array>,
    ) -> Result<Targets, Stop> {
        let e = self.e;
        // A mask has the dimensions that are not broadcast, in the order of the base's.
        let mut mask_axes: Point = (0..op.map.len()).filter(|&axis| op.map[axis].is_some()).collect();
        mask_axes.sort_by_key(|&axis| op.map[axis]);
        self.targets(shape, |at| {
            let (outer, inner) = at.split_at_checked(op.map.len()).ok_or(UNCLEAR)?;
            let in_mask: Point = mask_axes.iter().map(|&axis| outer[axis]).collect();
            let mut is_on = self.is_on(mask, &in_mask, self.is_on(self.mask, &in_mask, Bit::TRUE)?)?;
            let mut indices: Extents = start.iter().copied().chain(numbers(inner)).collect();
            for &axis in &mask_axes {
                let dim = op.map[axis].unwrap_or_default() as usize;
                indices[dim] = e.add(start[dim], Word::number(outer[axis] as i64));
                if !op.in_bounds[axis] {
                    is_on = e.and(
                        is_on,
                        e.or(e.is_negative(start[dim]), e.below(indices[dim], self.base.sizes[dim])),
                    );
                }
            }
            Ok((is_on, indices))
        })
    }

    /// Each lane that is on must be in bounds.
    fn targets(
        &self,
        shape: &[usize],
        mut target: impl FnMut(&[usize]) -> Result<(Bit, Extents), Stop>,
    ) -> Result<Targets, Stop> {
        let mut targets = Vec::with_capacity(shape.iter().product());
        each_point(shape, |at| {
            let (is_on, indices) = target(at)?;
            if indices.len() != self.base.sizes.len() {
                return Err(UNCLEAR);
            }
            self.e.require(self.e.or(!is_on, self.base.contains(self.e, &indices)), OUT_OF_BOUNDS)?;
            targets.push((is_on, self.base.address(self.e, &indices)));
            self.e.spend(indices.len())
        })?;
        Ok(targets)
    }

    /// The indices of lane `at` of a vector that starts at `start`, with `last` in place of its last one.
    fn shifted(&self, start: &[Word], at: &[usize], last: Option<Word>) -> Result<Extents, Stop> {
        let mut indices = Extents::from_slice(start);
        indices.resize(self.base.sizes.len(), Word::number(0));
        // A vector of one lane may stand for the element of a 0-D memref.
        let at = if indices.is_empty() && at.iter().all(|&index| index == 0) { &[] } else { at };
        let leading =
            indices.len().checked_sub(at.len()).filter(|&leading| leading <= start.len()).ok_or(UNCLEAR)?;
        for (axis, index) in indices[leading..].iter_mut().enumerate() {
            *index = self
                .e
                .add(*index, last.filter(|_| axis + 1 == at.len()).unwrap_or(Word::number(at[axis] as i64)));
        }
        Ok(indices)
    }

    /// Whether a lane that is on `so_far` is on in `mask` too. A mask with nothing to index has one lane.
    fn is_on(&self, mask: Option<&Array>, at: &[usize], so_far: Bit) -> Result<Bit, Stop> {
        let lane = match mask {
            None => return Ok(so_far),
            Some(mask) if at.is_empty() => mask.scalar(),
            Some(mask) if lies_in(at, &mask.shape) => mask.get(at),
            Some(_) => return Err(UNCLEAR),
        };
        self.e.steer(lane, so_far, POISON_ADDRESS)?;
        Ok(self.e.and(so_far, self.e.truth(lane)))
    }

    fn collide(&self, targets: &Targets) -> Result<Bit, Stop> {
        let e = self.e;
        if targets.iter().all(|(is_on, address)| is_on.known().is_some() && is_known(address)) {
            let mut cells = FxHashSet::default();
            return Ok(targets
                .iter()
                .any(|(is_on, address)| is_on.may_hold() && !cells.insert(address))
                .into());
        }
        targets.iter().enumerate().try_fold(Bit::FALSE, |collide, (at, (is_on, address))| {
            e.spend(at)?;
            let earlier =
                targets[..at].iter().map(|(was_on, other)| e.and(*was_on, same_address(e, address, other)));
            Ok(e.or(collide, e.and(*is_on, e.any(earlier))))
        })
    }
}

/// Where a buffer lies is not known, so a proof needs the same promise on both sides, and a trial keeps every promise.
pub fn require_aligned(e: &Evaluator, base: &Storage, indices: &[Word], bytes: u64) -> Result<(), Stop> {
    let is_off = e.free_bit(key(("misaligned", bytes, base.element().as_ref())), &base.address(e, indices));
    e.require(!is_off, "an address that is not aligned as promised")
}
