//! Transfers on tensors, which are values: a read sees the write that made its base.
//!
//! These rules drop indices that may be poison and promises that may be broken, so they are refinements.

use smallvec::SmallVec;

use super::window::Window;
use crate::engine::{Expr, Rule, RuleKind, Term};
use crate::ir::{Dim, Ints, Op};
use crate::ops::Dims;

const WRITE: &[&str] = &["vector.transfer_write"];

/// How many writes a read looks back through.
const MAX_READ_LOOKBACK: usize = 64;
/// How many writes a write looks back through. Each of them is made anew.
const MAX_WRITE_LOOKBACK: usize = 16;

pub const RULES: &[Rule] = &[
    Rule {
        name: "read-of-write",
        kind: RuleKind::Refinement,
        roots: &["vector.transfer_read"],
        summary: "every element that is read comes from a vector that was written",
        apply: read_of_write,
    },
    Rule {
        name: "write-of-read",
        kind: RuleKind::Refinement,
        roots: WRITE,
        summary: "the elements go back where they were read, or replace a whole tensor",
        apply: write_of_read,
    },
    Rule {
        name: "overwritten-write",
        kind: RuleKind::Refinement,
        roots: WRITE,
        summary: "the earlier write is written over",
        apply: overwritten_write,
    },
];

fn read_of_write(term: Term) -> Option<Expr> {
    let mut write = Window::of_write(term.arg(0))?;
    let read = Window::of_read(term).filter(|read| read.mask.is_none())?;
    for _ in 0..MAX_READ_LOOKBACK {
        if !write.is_disjoint_from(&read) {
            return forwarded(&write, &read);
        }
        write = Window::of_write(write.base)?;
    }
    None
}

/// The vector that `read` gives, as moves of the one that `write` wrote.
fn forwarded<'g>(write: &Window<'g>, read: &Window<'g>) -> Option<Expr> {
    // An element beyond the tensor is not written, and is read as padding.
    if write.mask.is_some() || !write.is_in_bounds() && !read.is_in_bounds() {
        return None;
    }
    if write.coincides_with(read) {
        return Some(write.value.into());
    }
    let starts = write.offsets_of(read).filter(|_| !read.value.ty().is_vector())?;
    let (mut moved, mut dims) = (Expr::from(write.value), Dims::from_slice(write.vector.dims()));
    let vector = |dims: &[Dim]| read.vector.with_dims(dims);

    // For each dimension of the written vector: where the read starts, and how it sees that dimension.
    let along: SmallVec<[_; 4]> = write
        .transfer
        .map
        .iter()
        .flatten()
        .map(|&dim| (starts[dim as usize], read.spans[dim as usize]))
        .collect();
    let sizes: Dims = along.iter().map(|(_, span)| span.length).collect();
    if sizes != dims {
        if dims.iter().zip(&sizes).any(|(whole, part)| whole.scalable && whole != part) {
            return None;
        }
        dims = sizes;
        moved = Expr::op(
            Op::ExtractSlice(along.iter().map(|&(start, _)| start).collect()),
            [moved],
            vector(&dims),
        );
    }

    let mut order: Ints = (0..dims.len() as i64).collect();
    order.sort_by_key(|&axis| along[axis as usize].1.axis);
    if !order.iter().filter(|&&axis| !dims[axis as usize].is_unit()).is_sorted() {
        dims = order.iter().map(|&axis| dims[axis as usize]).collect();
        moved = Expr::op(Op::Transpose(order), [moved], vector(&dims));
    }

    let stored = |(dim, &size): (&Option<u32>, &Dim)| if dim.is_some() { size } else { Dim::fixed(1) };
    let unstretched: Dims = read.transfer.map.iter().zip(read.vector.dims()).map(stored).collect();
    if !unstretched.ends_with(&dims) {
        dims = unstretched;
        moved = Expr::op(Op::ShapeCast, [moved], vector(&dims));
    }
    Some(if dims[..] == *read.vector.dims() { moved } else { Expr::op(Op::Broadcast, [moved], read.vector) })
}

fn write_of_read(term: Term) -> Option<Expr> {
    let read = Window::of_read(term.arg(0)).filter(|_| term.has_result())?;
    let write = Window::of_write(term)?;
    let goes_back = read.base == write.base
        && write.coincides_with(&read)
        && (read.mask.is_none() || read.mask == write.mask);
    let copies =
        read.base.ty() == term.ty() && write.has_layout_of(&read) && read.is_whole() && write.is_whole();
    (goes_back || copies).then(|| read.base.into())
}

/// Drops an earlier write whose elements this one covers. Writes in between stay, in their order.
fn overwritten_write<'g>(term: Term<'g>) -> Option<Expr> {
    let mut earlier = Window::of_write(term.arg(1))?;
    let last = Window::of_write(term)?;
    let covers = |earlier: &Window<'g>| match last.mask {
        None => last.offsets_of(earlier).is_some(),
        mask => mask == earlier.mask && last.coincides_with(earlier),
    };
    let mut kept: SmallVec<[Term; 4]> = smallvec::smallvec![term];
    while !covers(&earlier) {
        if kept.len() == MAX_WRITE_LOOKBACK {
            return None;
        }
        kept.push(kept.last()?.arg(1));
        earlier = Window::of_write(earlier.base)?;
    }
    Some(kept.iter().rev().fold(earlier.base.into(), |base, write| {
        let mut operands: Vec<Expr> = write.args().map(Expr::from).collect();
        operands[1] = base;
        Expr::op(write.op().clone(), operands, term.ty())
    }))
}
