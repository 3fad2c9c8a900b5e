//! Trees of shuffles, and interleaves.

use smallvec::SmallVec;

use super::geometry::Piece;
use super::goal::{Goal, Pick, Picks};
use super::search::{Plan, Search};
use crate::engine::lanes::TABLE_LANES;
use crate::engine::targets::Cost;
use crate::ir::{Dim, Op, Position, Type};

/// A holder is reshaped as a whole only if it has at most this many lanes for each that is needed.
const MAX_WASTE: usize = 64;

/// A row of one of the vectors that a tree of shuffles starts from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    leaf: u32,
    row: u32,
}

type Rows = SmallVec<[Option<Row>; 16]>;

/// Where one row of the result comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Supply {
    /// It lies whole in a holder, as this row of the holder's lanes.
    Whole {
        holder: u32,
        row: u32,
    },
    Constants,
    /// It has to be put together first.
    Assembled,
    Anything,
}

impl Supply {
    /// In the order of the variants and their fields.
    fn key(self) -> u64 {
        match self {
            Supply::Whole { holder, row } => u64::from(holder) << 32 | u64::from(row),
            Supply::Constants => u64::MAX - 2,
            Supply::Assembled => u64::MAX - 1,
            Supply::Anything => u64::MAX,
        }
    }
}

impl Search<'_> {
    /// A tree of shuffles over the vectors that hold whole rows, the constants, and the remaining rows.
    pub(super) fn shuffled(&mut self, goal: Goal, holders: &[u32], limit: Cost) -> Option<Plan> {
        let row_dims = goal.ty.dims().get(1..).filter(|_| !goal.ty.is_scalable())?;
        if holders.iter().any(|&holder| holder != Pick::CONSTANTS && self.holder(holder).ty.is_scalable()) {
            return None;
        }
        let fits = |&holder: &u32| {
            holder == Pick::CONSTANTS || self.holder(holder).ty.dims().get(1..) == Some(row_dims)
        };
        let least = (holders.len() as u64 - 1).max(1) + u64::from(!holders.iter().all(fits));
        if self.prices.unit * least >= limit {
            return None;
        }
        if row_dims.is_empty()
            && holders.len() <= 2
            && holders.iter().all(|&holder| holder != Pick::CONSTANTS && self.holder(holder).ty.rank() == 1)
        {
            // The most common case needs no sorting into leaves.
            let row = |pick: &Pick| {
                (!pick.is_hole()).then(|| Row { leaf: u32::from(pick.holder != holders[0]), row: pick.index })
            };
            let leaves: SmallVec<[Plan; 2]> = holders.iter().map(|&holder| self.holder(holder)).collect();
            return self.tree(&leaves, &goal.picks.iter().map(row).collect::<Rows>(), goal.ty);
        }
        let width = goal.picks.len() / goal.ty.sample_shape()[0] as usize;
        let (mut supplies, is_last_op) = (SmallVec::<[Supply; 8]>::new(), limit <= self.prices.unit * 2);
        for row in goal.picks.chunks(width) {
            supplies
                .push(Some(self.supply(row)).filter(|&supply| !is_last_op || supply != Supply::Assembled)?);
        }
        let repeats = || {
            (1..supplies.len().min(16))
                .any(|at| goal.picks.chunks(width).take(at).any(|row| row[0] == goal.picks[at * width]))
        };
        if supplies.iter().all(|&supply| supply == Supply::Assembled) && !repeats() {
            return None;
        }
        let mut by_supply = SmallVec::<[u32; 16]>::from_elem(0, supplies.len());
        by_supply.iter_mut().zip(0..).for_each(|(row, at)| *row = at);
        by_supply.sort_unstable_by_key(|&at| (supplies[at as usize].key(), at));
        let same_leaf = |&a: &u32, &b: &u32| match (supplies[a as usize], supplies[b as usize]) {
            (Supply::Whole { holder: a, .. }, Supply::Whole { holder: b, .. }) => a == b,
            (a, b) => a == b,
        };
        let groups =
            by_supply.chunk_by(same_leaf).filter(|group| supplies[group[0] as usize] != Supply::Anything);
        let mut spent = self.prices.unit * (groups.clone().count() as u64 - 1).max(1);
        let mut leaves = SmallVec::<[Plan; 4]>::new();
        let mut rows: Rows = smallvec::smallvec![None; supplies.len()];
        for group in groups {
            let (leaf, before) = (leaves.len() as u32, leaves.len());
            match supplies[group[0] as usize] {
                _ if spent >= limit => return None,
                Supply::Whole { holder, .. } => {
                    let row_of = |&at: &u32| {
                        if let Supply::Whole { row, .. } = supplies[at as usize] {
                            (at, row)
                        } else {
                            (at, 0)
                        }
                    };
                    self.leaves_of(
                        holder,
                        goal,
                        row_dims,
                        group.iter().map(row_of),
                        &mut leaves,
                        &mut rows,
                        limit - spent,
                    )?;
                }
                Supply::Constants => {
                    let picks = goal.only(|lane, _| supplies[lane as usize / width] == Supply::Constants);
                    leaves.push(self.constant(Goal { picks: &picks, ..goal })?);
                    group.iter().for_each(|&at| rows[at as usize] = Some(Row { leaf, row: at }));
                }
                _ => leaves.push(self.assembled(goal, group, leaf, &mut rows, limit - spent)?),
            }
            spent = spent + leaves[before..].iter().map(|leaf| leaf.cost).sum();
        }
        (spent < limit).then(|| self.tree(&leaves, &rows, goal.ty))?
    }

    /// Whether all rows of this shape, or all but one, lie whole in some holder.
    pub(super) fn has_whole_rows(&self, goal: Goal, row: &[Dim]) -> bool {
        let width = row.iter().map(|dim| dim.size as usize).product();
        let mut assembled = goal.picks.chunks(width).filter(|row| self.supply(row) == Supply::Assembled);
        goal.picks.len().is_multiple_of(width)
            && assembled.nth(usize::from(goal.picks.len() > 2 * width)).is_none()
    }

    fn supply(&self, row: &[Pick]) -> Supply {
        let mut filled = (0..).zip(row).filter(|(_, pick)| !pick.is_hole());
        let Some((lane, &Pick { holder, index })) = filled.next() else { return Supply::Anything };
        if holder == Pick::CONSTANTS {
            return if filled.all(|(_, pick)| pick.holder == holder) {
                Supply::Constants
            } else {
                Supply::Assembled
            };
        }
        let (ty, width) = (self.holder(holder).ty, row.len() as u32);
        let is_whole = ty.is_vector()
            && (width == 1
                || index % width == lane
                    && ty.sample_lanes().is_some_and(|lanes| lanes % width == 0)
                    && filled.all(|(at, &pick)| pick == Pick { holder, index: index - lane + at }));
        if is_whole { Supply::Whole { holder, row: index / width } } else { Supply::Assembled }
    }

    /// Brings the rows of `holder` into a shape that a shuffle takes. `uses` lists each row of the result
    /// with the holder's row that it wants, in the order of the latter.
    #[expect(clippy::too_many_arguments, reason = "one step of `shuffled`, which owns these")]
    fn leaves_of(
        &mut self,
        holder: u32,
        goal: Goal,
        row_dims: &[Dim],
        uses: impl DoubleEndedIterator<Item = (u32, u32)> + Clone,
        leaves: &mut SmallVec<[Plan; 4]>,
        rows: &mut Rows,
        limit: Cost,
    ) -> Option<()> {
        let held = self.holder(holder);
        let (dims, rank) = (held.ty.dims(), goal.ty.rank());
        let (lanes, width) = (held.ty.sample_lanes()?, goal.picks.len() as u32 / goal.ty.sample_shape()[0]);
        let leaf = leaves.len() as u32;
        // The holder may be an array of vectors of the right shape.
        let block_rows =
            (dims.len() >= rank && dims.ends_with(row_dims)).then(|| dims[dims.len() - rank].size as u32);
        let whole = if block_rows.is_some() && dims.len() == rank {
            Some(held)
        } else {
            let (first, last) = (uses.clone().next()?.1, uses.clone().next_back()?.1);
            let one_block = block_rows.is_some_and(|count| first / count == last / count);
            let affordable = !one_block && lanes as usize <= MAX_WASTE * goal.picks.len();
            if limit <= self.prices.unit {
                return None;
            }
            affordable.then(|| self.step(Op::ShapeCast, &[held], with_rows(goal.ty, lanes / width))).flatten()
        };
        if let Some(whole) = whole {
            leaves.push(whole);
            uses.for_each(|(at, row)| rows[at as usize] = Some(Row { leaf, row }));
            return Some(());
        }
        let (count, mut block, mut spent) = (block_rows?, None, Cost::ZERO);
        for (at, row) in uses {
            if block.replace(row / count) != Some(row / count) {
                let start = row / count * count * width;
                let piece = Piece::row(held.ty, start, dims.len() - rank)?;
                let plan = self.step(piece.extract(), &[held], piece.ty)?;
                spent = Some(spent + plan.cost).filter(|&spent| spent < limit)?;
                leaves.push(plan);
            }
            rows[at as usize] = Some(Row { leaf: leaves.len() as u32 - 1, row: row % count });
        }
        Some(())
    }

    /// A vector that holds once each of the rows of `goal` that `group` lists.
    fn assembled(
        &mut self,
        goal: Goal,
        group: &[u32],
        leaf: u32,
        rows: &mut Rows,
        limit: Cost,
    ) -> Option<Plan> {
        let width = goal.picks.len() / rows.len();
        let mut picks = Picks::new();
        for &at in group {
            let needed = &goal.picks[at as usize * width..][..width];
            let serves = |row: &[Pick]| needed.iter().zip(row).all(|(pick, &other)| pick.accepts(other));
            let row = picks.chunks(width).take(TABLE_LANES as usize).position(serves).unwrap_or_else(|| {
                picks.extend_from_slice(needed);
                picks.len() / width - 1
            });
            rows[at as usize] = Some(Row { leaf, row: row as u32 });
        }
        let count = picks.len() / width;
        if leaf == 0 && count == group.len() {
            return None;
        }
        if picks.len() == 1 && leaf > 0 {
            // A shuffle of two vectors of one type is what back ends do best.
            picks = smallvec::smallvec![picks[0]; goal.picks.len()];
        }
        self.solve(Goal { ty: with_rows(goal.ty, (picks.len() / width) as u32), picks: &picks }, limit)
    }

    /// Shuffles `rows` out of `leaves`.
    fn tree(&mut self, leaves: &[Plan], rows: &[Option<Row>], like: Type) -> Option<Plan> {
        let mut held = Rows::new();
        if leaves.len() > 2 {
            held.extend(rows.iter().copied().filter(Option::is_some));
            held.sort_unstable();
            held.dedup();
        }
        self.subtree(leaves, 0, rows, &held, like)
    }

    /// The same for the leaves from number `first` on, where `held` lists the different `rows` in order. That is how the shuffles below hold them.
    fn subtree(
        &mut self,
        leaves: &[Plan],
        first: u32,
        rows: &[Option<Row>],
        held: &[Option<Row>],
        like: Type,
    ) -> Option<Plan> {
        let (left, right) = leaves.split_at(leaves.len().div_ceil(2));
        let middle = first + left.len() as u32;
        let halves = held.split_at(held.partition_point(|row| row.is_some_and(|row| row.leaf < middle)));
        let mut side = |leaves: &[Plan], first: u32, held| match *leaves {
            [leaf] => Some(leaf),
            _ => self.subtree(leaves, first, held, held, like),
        };
        let low = side(left, first, halves.0)?;
        let high = if right.is_empty() { low } else { side(right, middle, halves.1)? };
        let split = low.ty.sample_shape()[0] as usize;
        // Only a 1-D shuffle lowers with -1 in its mask.
        let hole = if like.rank() == 1 { Position::POISON } else { 0 };
        let index = |(at, &needed): (usize, &Option<Row>)| {
            let Some(Row { leaf, row }) = needed else { return hole };
            let place = || {
                if held.get(at) == Some(&needed) { at } else { held.partition_point(|&other| other < needed) }
            };
            let (leaves, before, start) =
                if leaf < middle { (left, 0, 0) } else { (right, halves.0.len(), split) };
            (start + if leaves.len() == 1 { row as usize } else { place() - before }) as i64
        };
        self.step(
            Op::Shuffle(rows.iter().enumerate().map(index).collect()),
            &[low, high],
            with_rows(like, rows.len() as u32),
        )
    }

    /// An interleave, where the even lanes have one holder and the odd lanes one.
    pub(super) fn interleaved(&mut self, goal: Goal, holders: &[u32], limit: Cost) -> Option<Plan> {
        let is_half = |&holder: &u32| {
            holder == Pick::CONSTANTS
                || self.holder(holder).ty.sample_lanes() == Some(goal.picks.len() as u32 / 2)
        };
        let least = 1 + holders.iter().filter(|holder| !is_half(holder)).count() as u64;
        if goal.ty.dims().last()?.size % 2 != 0 || holders.len() > 2 || self.prices.unit * least >= limit {
            return None;
        }
        let mut sides = [Pick::HOLES; 2];
        for (lane, pick) in goal.filled() {
            let known = std::mem::replace(&mut sides[lane as usize % 2], pick.holder);
            if known != Pick::HOLES && known != pick.holder {
                return None;
            }
        }
        if sides.contains(&Pick::HOLES) {
            return None;
        }
        let mut dims = SmallVec::<[Dim; 4]>::from_slice(goal.ty.dims());
        dims.last_mut()?.size /= 2;
        let ty = goal.ty.with_dims(&dims);
        let limit = limit - self.prices.of_new(&Op::Interleave, &[ty, ty], goal.ty)?;
        let [even, odd] =
            [0, 1].map(|parity| goal.picks.chunks_exact(2).map(|pair| pair[parity]).collect::<Picks>());
        let left = self.solve(Goal { ty, picks: &even }, limit)?;
        let right = if odd == even { left } else { self.solve(Goal { ty, picks: &odd }, limit - left.cost)? };
        self.step(Op::Interleave, &[left, right], goal.ty)
    }
}

/// `like`, with this many rows.
fn with_rows(like: Type, rows: u32) -> Type {
    if like.sample_shape()[0] == rows {
        return like;
    }
    let mut dims = SmallVec::<[Dim; 4]>::from_slice(like.dims());
    dims[0].size = rows.into();
    like.with_dims(&dims)
}
