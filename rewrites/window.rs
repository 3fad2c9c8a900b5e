//! The part of a memref or tensor that a transfer reads or writes.

use smallvec::SmallVec;

use super::terms::{either_order, is_small_index, operands_of, unmasked};
use crate::engine::Term;
use crate::ir::{Dim, Function, Op, Transfer, Type};

/// A `vector.transfer_read` or `vector.transfer_write`, with its operands by name.
pub struct Window<'g> {
    pub transfer: &'g Transfer,
    pub base: Term<'g>,
    /// The type of the vector that is read or written.
    pub vector: Type,
    /// The vector that is written, or the padding of a read.
    pub value: Term<'g>,
    pub mask: Option<Term<'g>>,
    /// One for each dimension of the base.
    pub spans: SmallVec<[Span<'g>; 4]>,
}

/// The indices that a transfer touches in one dimension of its base.
#[derive(Clone, Copy)]
pub struct Span<'g> {
    pub start: Term<'g>,
    pub length: Dim,
    /// The dimension of the vector that runs along it.
    pub axis: Option<usize>,
    pub in_bounds: bool,
}

impl<'g> Window<'g> {
    pub fn of_read(term: Term<'g>) -> Option<Self> {
        matches!(term.op(), Op::TransferRead(_)).then(|| Window::of(term))?
    }

    pub fn of_write(term: Term<'g>) -> Option<Self> {
        matches!(term.op(), Op::TransferWrite(_)).then(|| Window::of(term))?
    }

    /// The window of either transfer, also inside a `vector.mask`, whose mask it leaves out.
    pub fn of(term: Term<'g>) -> Option<Self> {
        let (op, own) = unmasked(term)?;
        let (Op::TransferRead(transfer) | Op::TransferWrite(transfer)) = op else { return None };
        let mut operands = term.args().skip(own);
        let mask = if transfer.masked { operands.next_back() } else { None };
        let writes = matches!(op, Op::TransferWrite(_));
        let value = if writes { operands.next() } else { operands.next_back() }?;
        let (base, vector) = (operands.next()?, if writes { value.ty() } else { term.ty() });
        let mut spans: SmallVec<[Span; 4]> = operands
            .map(|start| Span { start, length: Dim::fixed(1), axis: None, in_bounds: true })
            .collect();
        for (axis, dim) in transfer.map.iter().enumerate() {
            if let Some(span) = dim.map(|dim| &mut spans[dim as usize]) {
                (span.length, span.axis, span.in_bounds) =
                    (vector.dims()[axis], Some(axis), transfer.in_bounds[axis]);
            }
        }
        Some(Window { transfer, base, vector, value, mask, spans })
    }

    /// Whether each lane of both vectors stands for the same element.
    pub fn has_layout_of(&self, other: &Window) -> bool {
        self.vector == other.vector && self.transfer.map == other.transfer.map
    }

    /// Whether both have the same layout at the same indices.
    pub fn coincides_with(&self, other: &Window<'g>) -> bool {
        self.has_layout_of(other) && self.pairs(other).all(|(a, b)| a.distance_to(b) == Some(0))
    }

    /// Where `inner` starts in each dimension of this window, if it lies inside. Masks are ignored.
    pub fn offsets_of(&self, inner: &Window<'g>) -> Option<SmallVec<[i64; 4]>> {
        self.pairs(inner).map(|(outer, inner)| outer.offset_of(inner)).collect()
    }

    pub fn is_disjoint_from(&self, other: &Window<'g>) -> bool {
        self.pairs(other).any(|(a, b)| a.precedes(b) || b.precedes(a))
    }

    pub fn is_in_bounds(&self) -> bool {
        self.spans.iter().all(|span| span.in_bounds)
    }

    /// Whether it touches every element of its base, and nothing else.
    pub fn is_whole(&self) -> bool {
        let spans_all = |(span, size): (&Span, &Option<u64>)| {
            span.start.index() == Some(0) && size.map(Dim::fixed) == Some(span.length)
        };
        self.mask.is_none()
            && self.base.ty().memory().is_some_and(|base| self.spans.iter().zip(&base.shape).all(spans_all))
    }

    fn pairs(&self, other: &Window<'g>) -> impl Iterator<Item = (Span<'g>, Span<'g>)> {
        self.spans.iter().copied().zip(other.spans.iter().copied())
    }
}

impl<'g> Span<'g> {
    /// How many indices later `other` starts, if that is known and small enough not to have wrapped round.
    fn distance_to(self, other: Span<'g>) -> Option<i64> {
        let ((base, from), (other_base, to)) = (split_constant(self.start), split_constant(other.start));
        let distance = to.checked_sub(from).filter(|_| base == other_base)?;
        is_small_index(distance, self.start).then_some(distance)
    }

    fn precedes(self, other: Span<'g>) -> bool {
        !self.length.scalable
            && self.distance_to(other).is_some_and(|distance| distance >= self.length.size as i64)
    }

    fn offset_of(self, inner: Span<'g>) -> Option<i64> {
        let offset = self.distance_to(inner)?;
        let end = u64::try_from(offset).ok()?.checked_add(inner.length.size)?;
        (end <= self.length.size && inner.length.scalable <= self.length.scalable).then_some(offset)
    }
}

/// An index as a value, if it needs one, plus a constant.
fn split_constant(index: Term<'_>) -> (Option<Term<'_>>, i64) {
    let sum = || {
        operands_of(Function::AddI, index)?;
        either_order(index, |value, constant| Some((Some(value), constant.index()?)))
    };
    index.index().map(|constant| (None, constant)).or_else(sum).unwrap_or((Some(index), 0))
}
