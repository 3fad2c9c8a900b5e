//! Which memory an op touches, and whether two ops can touch the same.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::loops::constant;
use crate::ir::{AffineKind, Atom, Def, Function, Ir, Memory, Op, OpId, Operands, Order, Role, Type, Value};

/// An offset or a stride beyond these counts as unknown, so that no sum of them overflows.
const MAX_OFFSET: i64 = 1 << 30;
const MAX_STEP: i64 = 1 << 24;

/// The memory that an op touches.
#[derive(Clone, Copy)]
pub struct Address {
    /// What the memref is a view of, at any depth.
    root: Value,
    /// `None` if it may be any part of that.
    pub cells: Option<Cells>,
}

/// All the cells of a vector or a scalar in a memref.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cells {
    base: Value,
    /// Numbers the indices.
    indices: u32,
    /// That of a vector; `None` for one element.
    ty: Option<Type>,
    /// Numbers the indices less their constants, where those add up to the `start`.
    origin: u32,
    start: i64,
    /// From the first cell to beyond the last, in elements, if that is known.
    extent: Option<i64>,
}

/// An index as a class of values that differ by constants, and the constant. Class 0 is that of the constants.
type Index = (u32, i64);
pub type Indices = SmallVec<[Index; 4]>;

/// Where some cells lie among all that differ from them by constants.
pub struct Located {
    /// The memref, and a number for what is not constant in the indices.
    pub origin: (Value, u32),
    pub start: i64,
    pub indices: Indices,
    /// By axis, in elements; 0 where that is not known.
    pub steps: SmallVec<[i64; 4]>,
}

#[derive(Default)]
pub struct Addresses {
    indices: FxHashMap<Value, Index>,
    roots: FxHashMap<Value, Value>,
    /// A class is a value, or the terms of an affine map over some values.
    classes: IndexSet<(Operands, Vec<(Atom, i64)>), FxBuildHasher>,
    lists: IndexSet<Indices, FxBuildHasher>,
    strides: FxHashMap<Type, Vec<Option<i64>>>,
}

/// Whether `op` reads or writes every lane of a vector, in order, if its base is a memref.
pub fn is_plain_access(op: &Op) -> bool {
    match op {
        Op::Load(_) | Op::Store(_) => true,
        Op::TransferRead(transfer) | Op::TransferWrite(transfer) => {
            !transfer.masked && !transfer.in_bounds.contains(&false)
        }
        _ => false,
    }
}

/// Which operand of a load or store is the memory that it goes through.
pub fn base_operand(ir: &Ir, op: OpId) -> Option<usize> {
    let op = &ir[op];
    match (op.role, &*op.op) {
        (Role::Load, _) => Some(0),
        (Role::Store, _) => Some(1),
        (_, Op::Opaque) => None,
        _ => op.operands.iter().position(|&it| ir[it].ty.is_some_and(|ty| ty.memory().is_some())),
    }
}

impl Addresses {
    /// Learns what `op` says of its result. Ops must come in order.
    #[inline]
    pub fn visit(&mut self, ir: &Ir, op: OpId) {
        let (op, Some(result)) = (&ir[op], ir[op].results.get(0)) else { return };
        match (&*op.op, &op.operands[..]) {
            (Op::Cast(_) | Op::Flatten, [base, ..]) => _ = self.roots.insert(result, self.root(*base)),
            (Op::Opaque, [base, ..]) if op.role == Role::View => {
                _ = self.roots.insert(result, self.root(*base))
            }
            (Op::Lanewise(it), &[left, right])
                if matches!(it.function, Function::AddI | Function::SubI)
                    && ir[result].ty.is_some_and(Type::is_index)
                    && !op.annotated =>
            {
                let index = match (self.index(ir, left), self.index(ir, right), it.function) {
                    ((class, a), (0, b), Function::SubI) => (class, a - b),
                    ((class, a), (0, b), _) | ((0, a), (class, b), Function::AddI) => (class, a + b),
                    _ => return,
                };
                self.learn(result, index);
            }
            (Op::Affine(AffineKind::Apply, map), operands) if !op.annotated => {
                let sum = &map.results[0];
                let (class, offset) = match sum.shifted_input() {
                    Some(input) => self.index(ir, operands[input]),
                    None => (self.class(operands, sum.terms.clone()), 0),
                };
                self.learn(result, (class, offset.saturating_add(sum.constant)));
            }
            _ => {}
        }
    }

    fn learn(&mut self, value: Value, index: Index) {
        self.indices.extend((-MAX_OFFSET..MAX_OFFSET).contains(&index.1).then_some((value, index)));
    }

    fn root(&self, base: Value) -> Value {
        self.roots.get(&base).copied().unwrap_or(base)
    }

    fn class(&mut self, values: &[Value], terms: Vec<(Atom, i64)>) -> u32 {
        1 + self.classes.insert_full((values.into(), terms)).0 as u32
    }

    fn index(&mut self, ir: &Ir, value: Value) -> Index {
        let number = constant(ir, value).and_then(|bits| bits.to_signed(64));
        match number.filter(|number| (-MAX_OFFSET..MAX_OFFSET).contains(number)) {
            Some(number) => (0, number),
            None => {
                self.indices.get(&value).copied().unwrap_or_else(|| (self.class(&[value], Vec::new()), 0))
            }
        }
    }

    /// What `op`, which reads or writes, touches; `None` if that may be anything.
    pub fn of(&mut self, ir: &Ir, id: OpId) -> Option<Address> {
        let op = &ir[id];
        let (at, is_vector) = (base_operand(ir, id)?, op.role == Role::Unknown);
        let accessed = op.results.get(0).or(op.operands.first().copied()).filter(|_| is_vector);
        let ty = accessed.and_then(|value| ir[value].ty);
        let (&base, indices) = op.operands.get(at..)?.split_first()?;
        let is_whole = (!is_vector || is_plain_access(&op.op)) && !op.annotated;
        let cells = is_whole.then(|| self.cells(ir, id, (base, indices), ty)).flatten();
        Some(Address { root: self.root(base), cells })
    }

    /// `None` if it is not known how far apart the lanes of `cells` lie.
    pub fn locate(&self, ir: &Ir, cells: Cells) -> Option<Located> {
        let steps = self.strides.get(&ir[cells.base].ty?).filter(|_| cells.extent.is_some())?;
        (steps.last() == Some(&Some(1))).then(|| Located {
            origin: (cells.base, cells.origin),
            start: cells.start,
            indices: self.lists[cells.indices as usize].clone(),
            steps: steps
                .iter()
                .map(|step| step.filter(|step| (1..MAX_STEP).contains(step)).unwrap_or(0))
                .collect(),
        })
    }

    fn cells(
        &mut self,
        ir: &Ir,
        op: OpId,
        (base, indices): (Value, &[Value]),
        ty: Option<Type>,
    ) -> Option<Cells> {
        let (memory, layout) = (ir[base].ty.and_then(Type::memory), ir.data_layout(ir[op].block));
        let indices = indices.get(..memory.map_or(indices.len(), |memory| memory.shape.len()))?;
        let dims = ty.map_or(&[][..], Type::dims);
        let first_axis = indices.len().checked_sub(dims.len())?;
        let is_in_order = match &*ir[op].op {
            Op::TransferRead(it) | Op::TransferWrite(it) => {
                it.map.iter().copied().eq((first_axis as u32..indices.len() as u32).map(Some))
            }
            _ => true,
        };
        // Each lane must have a cell of its own.
        let fits = |memory: &Memory| {
            let mut sizes = dims.iter().zip(&memory.shape[first_axis..]).skip(1);
            memory.packs_like_a_vector(layout)
                && (dims.len() <= 1 && memory.unit_stride || memory.layout().is_none())
                && sizes.all(|(dim, size)| !dim.scalable && size.is_none_or(|size| dim.size <= size))
        };
        if ty.is_some() && !(is_in_order && fits(memory?)) || !layout.holds_index(2 * MAX_OFFSET - 1) {
            return None;
        }
        let mut list: Indices = indices.iter().map(|&index| self.index(ir, index)).collect();
        let exact = self.lists.insert_full(list.clone()).0 as u32;
        let steps = || memory.and_then(Memory::strides).map(|strides| strides.steps).unwrap_or_default();
        let steps = ir[base].ty.map_or(&[][..], |ty| self.strides.entry(ty).or_insert_with(steps));
        let step =
            |axis: usize| steps.get(axis).copied().flatten().filter(|step| (1..MAX_STEP).contains(step));
        let mut start = 0;
        for (axis, (_, offset)) in list.iter_mut().enumerate() {
            start += step(axis).map_or(0, |step| step * std::mem::take(offset));
        }
        let extent = dims.iter().zip(first_axis..).try_fold(1i64, |extent, (dim, axis)| {
            extent.checked_add(step(axis).filter(|_| !dim.scalable)?.checked_mul(dim.size as i64 - 1)?)
        });
        let origin = self.lists.insert_full(list).0 as u32;
        Some(Cells { base, indices: exact, ty, origin, start, extent })
    }
}

impl Cells {
    /// Where the two lie, if that is known of one beside the other.
    fn beside(self, other: Cells) -> Option<[Range<i64>; 2]> {
        let range = |cells: Cells| Some(cells.start..cells.start.checked_add(cells.extent?)?);
        ((self.base, self.origin) == (other.base, other.origin)).then_some([range(self)?, range(other)?])
    }

    /// Whether writing these cells overwrites all of `other`.
    pub fn covers(self, other: Cells) -> bool {
        let has_no_gaps = self.ty.is_none_or(|ty| ty.min_lanes() == self.extent.map(|extent| extent as u64));
        let holds = |[own, other]: [Range<i64>; 2]| own.start <= other.start && other.end <= own.end;
        self == other || has_no_gaps && self.beside(other).is_some_and(holds)
    }
}

impl Address {
    /// Any part of the same memory.
    pub fn whole(self) -> Address {
        Address { cells: None, ..self }
    }

    /// Whether the two may share a cell.
    pub fn may_alias(self, other: Address, ir: &Ir, order: &Order) -> bool {
        if self.root == other.root {
            let ranges = self.cells.zip(other.cells).and_then(|(own, other)| own.beside(other));
            return ranges.is_none_or(|[own, other]| own.start < other.end && other.start < own.end);
        }
        // New memory is none that there was before it.
        let is_newer = |new: Value, old: Value| {
            matches!(ir[new].def, Def::Result(op) if ir[op].role == Role::Allocation)
                && order.dominates(order.definition(ir, old), order.definition(ir, new))
        };
        !is_newer(self.root, other.root) && !is_newer(other.root, self.root)
    }
}
