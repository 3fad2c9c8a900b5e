//! What holds of an extract or insert for every value of its dynamic indices.
//!
//! An index may be out of range, which makes the original poison. So most of these are refinements.

use smallvec::SmallVec;

use crate::engine::{Expr, Lane, Rule, RuleKind, Term};
use crate::ir::{Dim, Index, Op, Position, Type};
use crate::ops::{self, LaneMap, position, static_position, value_operands};

const EXTRACT: &[&str] = &["vector.extract"];
const INSERT: &[&str] = &["vector.insert"];

/// How many inserts a rule looks back through.
const MAX_LOOKBACK: usize = 16;

/// One firing looks past this many inserts. A class can hold an insert into itself, so there must be an end.
const MAX_PASSED_INSERTS: usize = 32;

pub const RULES: &[Rule] = &[
    Rule {
        name: "extract-chain",
        kind: RuleKind::Equality,
        roots: EXTRACT,
        summary: "the positions of two extracts join",
        apply: extract_chain,
    },
    Rule {
        name: "read-back",
        kind: RuleKind::Refinement,
        roots: EXTRACT,
        summary: "the position that was just written is read back",
        apply: read_back,
    },
    Rule {
        name: "extract-past-insert",
        kind: RuleKind::Refinement,
        roots: &["vector.extract", "vector.extract_strided_slice", "vector.to_elements"],
        summary: "the insert cannot touch the lanes that are read",
        apply: extract_past_insert,
    },
    Rule {
        name: "extract-of-repeats",
        kind: RuleKind::Refinement,
        roots: EXTRACT,
        summary: "every index in range reads the same lanes",
        apply: extract_of_repeats,
    },
    Rule {
        name: "extract-of-moved-row",
        kind: RuleKind::Equality,
        roots: EXTRACT,
        summary: "the row that is indexed came whole from another vector",
        apply: extract_of_moved_row,
    },
    Rule {
        name: "extract-of-broadcast",
        kind: RuleKind::Refinement,
        roots: EXTRACT,
        summary: "only the indices of the dimensions that were not repeated matter",
        apply: extract_of_broadcast,
    },
    Rule {
        name: "extract-of-transpose",
        kind: RuleKind::Equality,
        roots: EXTRACT,
        summary: "only the dimensions that are indexed change places, so the indices can instead",
        apply: extract_of_transpose,
    },
    Rule {
        name: "overwritten-insert",
        kind: RuleKind::Refinement,
        roots: INSERT,
        summary: "the earlier insert is written over",
        apply: overwritten_insert,
    },
    Rule {
        name: "write-back",
        kind: RuleKind::Refinement,
        roots: INSERT,
        summary: "the position already holds the value",
        apply: write_back,
    },
    Rule {
        name: "insert-into-poison",
        kind: RuleKind::Refinement,
        roots: INSERT,
        summary: "the other lanes are poison, so they may as well hold the value too",
        apply: |term| {
            let applies = !position(term.op())?.is_static() && term.arg(1).is_poison();
            applies.then(|| Expr::op(Op::Broadcast, [term.arg(0)], term.ty()))
        },
    },
];

#[derive(Clone, Copy, PartialEq)]
enum Step<'g> {
    Static(i64),
    Dynamic(Term<'g>),
}

/// A position with its index operands in place.
type Path<'g> = SmallVec<[Step<'g>; 4]>;

fn path(term: Term<'_>) -> Option<Path<'_>> {
    let at = position(term.op()).filter(|at| !at.is_poison())?;
    let mut operands = term.args().skip(value_operands(term.op()));
    let step = |index| match index {
        Index::Static(index) => Some(Step::Static(index)),
        Index::Dynamic => operands.next().map(Step::Dynamic),
    };
    at.indices().map(step).collect()
}

/// The vector that an extract or insert indexes, with `values` as the operands before the indices.
fn positioned(op: fn(Position) -> Op, values: &[Term], path: &[Step], ty: Type) -> Expr {
    let mut operands = values.to_vec();
    let index =
        |step: &Step<'_>| if let Step::Static(index) = *step { Index::Static(index) } else { Index::Dynamic };
    operands.extend(
        path.iter().filter_map(|step| if let Step::Dynamic(index) = *step { Some(index) } else { None }),
    );
    Expr::op(op(path.iter().map(index).collect()), operands, ty)
}

fn are_disjoint(a: &[Step], b: &[Step]) -> bool {
    a.iter().zip(b).any(|pair| matches!(pair, (Step::Static(i), Step::Static(j)) if i != j))
}

/// Whether the lane analysis sees through this extract or insert, which leaves nothing for these rules.
fn is_mapped(term: Term) -> bool {
    position(term.op()).is_none_or(Position::is_static)
        && term.args().all(|arg| arg.ty().sample_lanes().is_some())
}

/// Whether an extract gives exactly the row at its position, and not a stand-in of one lane.
fn is_plain_extract(term: Term) -> bool {
    matches!(term.op(), Op::Extract(at) if term.arg(0).ty().rank() == at.raw().len() + term.ty().rank())
}

fn as_insert(term: Term<'_>) -> Option<Path<'_>> {
    matches!(term.op(), Op::Insert(_)).then(|| path(term))?
}

fn extract_chain(term: Term) -> Option<Expr> {
    let inner = term.arg(0);
    if !is_plain_extract(inner) || is_mapped(term) && is_mapped(inner) {
        return None;
    }
    let joined: Path = path(inner)?.into_iter().chain(path(term)?).collect();
    Some(positioned(Op::Extract, &[inner.arg(0)], &joined, term.ty()))
}

fn read_back(term: Term) -> Option<Expr> {
    let insert = term.arg(0);
    let (written, read) = (as_insert(insert).filter(|_| !is_mapped(term))?, path(term)?);
    let (value, rest) = (insert.arg(0), read.strip_prefix(&written[..])?);
    if rest.is_empty() {
        return (value.ty() == term.ty()).then(|| value.into());
    }
    Some(positioned(Op::Extract, &[value], rest, term.ty()))
}

fn extract_past_insert(term: Term) -> Option<Expr> {
    let insert = term.arg(0);
    as_insert(insert)?;
    let read = match term.op() {
        Op::ExtractSlice(offsets) => {
            let misses = |((step, &offset), dim): ((&Step, &i64), &Dim)| matches!(*step, Step::Static(at) if !dim.scalable && !(offset..offset + dim.size as i64).contains(&at));
            let dest =
                past_inserts(term, |written| written.iter().zip(offsets).zip(term.ty().dims()).any(misses))?;
            return Some(Expr::op(term.op().clone(), [dest], term.ty()));
        }
        Op::ToElements => static_path(term.result_number() as u32, insert.ty(), insert.ty().rank())?,
        _ => path(term)?,
    };
    let dest = past_inserts(term, |written| are_disjoint(written, &read))?;
    Some(positioned(Op::Extract, &[dest], &read, term.ty()))
}

/// The vector before the run of inserts that `reader` `misses`. One at a time, each would take a pass.
fn past_inserts<'g>(reader: Term<'g>, misses: impl Fn(&Path<'g>) -> bool) -> Option<Term<'g>> {
    let dest = |&insert: &Term<'g>| {
        let written = as_insert(insert).filter(|_| !is_mapped(reader) || !is_mapped(insert))?;
        misses(&written).then(|| insert.arg(1))
    };
    std::iter::successors(dest(&reader.arg(0)), dest).take(MAX_PASSED_INSERTS).last()
}

/// The first `depth` indices of `lane` in a vector, if a static position can name them.
fn static_path<'g>(lane: u32, vector: Type, depth: usize) -> Option<Path<'g>> {
    Some(static_position(lane, vector, depth)?.raw().iter().copied().map(Step::Static).collect())
}

/// The lanes under the static indices that come before the first dynamic one: their start and number.
fn indexed_row(vector: Type, path: &[Step]) -> Option<(usize, u32, u32)> {
    let depth = path.iter().position(|step| matches!(step, Step::Dynamic(_)))?;
    let prefix = path[..depth]
        .iter()
        .filter_map(|step| if let Step::Static(at) = *step { Some(Index::Static(at)) } else { None });
    let extract = Op::Extract(prefix.collect());
    let LaneMap::Gather(row) = ops::lane_map(&extract, &[vector], vector.row(depth), 0)? else { return None };
    Some((depth, row.offset, row.axes[0].size))
}

fn extract_of_repeats(term: Term) -> Option<Expr> {
    if position(term.op())?.is_static() {
        return None;
    }
    let (source, mut path) = (term.arg(0), path(term)?);
    let repeated =
        |&axis: &usize| matches!(path[axis], Step::Dynamic(_)) && repeats_along(source, &path, axis);
    let axis = (0..path.len()).find(repeated)?;
    path[axis] = Step::Static(0);
    Some(positioned(Op::Extract, &[source], &path, term.ty()))
}

/// Whether index 0 of dimension `axis` holds what each other index does, under the start of `path`.
fn repeats_along(vector: Term, path: &[Step], axis: usize) -> bool {
    let stretched = || {
        let added = vector.ty().rank() - vector.arg(0).ty().rank();
        axis.checked_sub(added).is_none_or(|axis| vector.arg(0).ty().dims()[axis].is_unit())
    };
    let listed = || {
        let (_, first, count) = indexed_row(vector.ty(), path)?;
        let lanes: SmallVec<[_; 16]> = vector.lanes(first, count)?.collect();
        let shape = vector.ty().sample_shape();
        let width = shape[axis + 1..].iter().product::<u32>() as usize;
        let repeats = |block: &[_]| {
            block
                .iter()
                .zip(block[..width].iter().cycle())
                .all(|(&lane, &first)| lane == first || lane == Lane::POISON)
        };
        Some(lanes.chunks(width * shape[axis] as usize).all(repeats))
    };
    vector.splat_lane().is_some() || *vector.op() == Op::Broadcast && stretched() || listed() == Some(true)
}

fn extract_of_moved_row(term: Term) -> Option<Expr> {
    let vector = term.arg(0);
    if position(term.op())?.is_static() || !vector.op().is_move() {
        return None;
    }
    let path = path(term)?;
    let (depth, first, count) = indexed_row(vector.ty(), &path)?;
    let mut lanes = vector.lanes(first, count)?;
    let start = lanes.next()?;
    let source = vector.source_of(start).filter(|&source| source != vector)?;
    let row = &vector.ty().dims()[depth..];
    let in_order = lanes
        .zip(start.index() + 1..)
        .all(|(lane, at)| lane.source() == start.source() && lane.index() == at);
    if !in_order || start.index() % count != 0 || !source.ty().dims().ends_with(row) {
        return None;
    }
    let mut moved = static_path(start.index(), source.ty(), source.ty().rank() - row.len())?;
    moved.extend_from_slice(&path[depth..]);
    Some(positioned(Op::Extract, &[source], &moved, term.ty()))
}

fn extract_of_broadcast(term: Term) -> Option<Expr> {
    if *term.arg(0).op() != Op::Broadcast || is_mapped(term) || !is_plain_extract(term) {
        return None;
    }
    let source = term.arg(0).arg(0);
    let added = term.arg(0).ty().rank() - source.ty().rank();
    let steps = path(term)?.into_iter().skip(added).zip(source.ty().dims());
    let path: Path = steps.map(|(step, dim)| if dim.is_unit() { Step::Static(0) } else { step }).collect();
    let ty = source.ty().row(path.len());
    let row = if ty == source.ty() { source.into() } else { positioned(Op::Extract, &[source], &path, ty) };
    Some(if ty == term.ty() { row } else { Expr::op(Op::Broadcast, [row], term.ty()) })
}

fn extract_of_transpose(term: Term) -> Option<Expr> {
    let Op::Transpose(order) = term.arg(0).op() else { return None };
    let path = path(term).filter(|_| !is_mapped(term))?;
    let mut moved = path.clone();
    for (axis, &from) in order.iter().enumerate() {
        match path.get(axis) {
            Some(&step) => *moved.get_mut(from as usize)? = step,
            None if from as usize != axis => return None,
            None => {}
        }
    }
    // LLVM takes a dynamic index only in the last dimension.
    let lowers = |path: &Path| {
        path.iter().take(order.len().saturating_sub(1)).all(|step| matches!(step, Step::Static(_)))
    };
    (lowers(&moved) || !lowers(&path))
        .then(|| positioned(Op::Extract, &[term.arg(0).arg(0)], &moved, term.ty()))
}

/// Drops an earlier insert whose lanes this one covers. Inserts in between stay, in their order.
fn overwritten_insert(term: Term) -> Option<Expr> {
    if is_mapped(term) && is_mapped(term.arg(1)) {
        return None;
    }
    let written = path(term)?;
    let mut kept: SmallVec<[Term; 4]> = smallvec::smallvec![term];
    let mut earlier = term.arg(1);
    while !as_insert(earlier)?.starts_with(&written) {
        if kept.len() == MAX_LOOKBACK {
            return None;
        }
        kept.push(earlier);
        earlier = earlier.arg(1);
    }
    Some(kept.iter().rev().fold(earlier.arg(1).into(), |dest, insert| {
        let mut operands: Vec<Expr> = insert.args().map(Expr::from).collect();
        operands[1] = dest;
        Expr::op(insert.op().clone(), operands, term.ty())
    }))
}

fn write_back(term: Term) -> Option<Expr> {
    if is_mapped(term) {
        return None;
    }
    let (value, dest) = (term.arg(0), term.arg(1));
    let same_splat = value.splat_lane().is_some() && value.splat_lane() == dest.splat_lane();
    let read_here = is_plain_extract(value) && value.arg(0) == dest && path(value)? == path(term)?;
    let repeated = *dest.op() == Op::Broadcast && dest.arg(0) == value;
    (same_splat || read_here || repeated).then(|| dest.into())
}
