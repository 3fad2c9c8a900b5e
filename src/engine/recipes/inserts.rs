//! A base with scalars, rows or tiles inserted.

use smallvec::SmallVec;

use super::geometry::{Bounds, Piece};
use super::goal::{Goal, Pick, Picks};
use super::search::{Best, Plan, Search};
use crate::engine::lanes::TABLE_LANES;
use crate::engine::targets::Cost;

/// How often a holder is picked.
#[derive(Clone, Copy, Default)]
struct Tally {
    picks: u32,
    /// How many of the picks stay in their lane.
    in_place: u32,
    /// The first lane of the result that picks it.
    first: u32,
}

/// How the lanes that a base lacks are split into inserts.
#[derive(Clone, Copy)]
enum Split {
    OneSlice,
    Rows,
    Lanes,
}

fn tallies(goal: Goal, holders: &[u32]) -> SmallVec<[Tally; 8]> {
    let mut tallies: SmallVec<[Tally; 8]> = smallvec::smallvec![Tally::default(); holders.len()];
    for (lane, pick) in goal.filled() {
        let tally = &mut tallies[holders.partition_point(|&holder| holder < pick.holder)];
        if tally.picks == 0 {
            tally.first = lane;
        }
        tally.picks += 1;
        tally.in_place += u32::from(pick.index == lane);
    }
    tallies
}

impl Search<'_> {
    /// Inserts the holders that appear whole and once, as they are, into a recipe for the other lanes.
    /// Without `slices`, those that a shuffle could take are left to that recipe.
    pub(super) fn tiles(&mut self, goal: Goal, holders: &[u32], slices: bool, limit: Cost) -> Option<Plan> {
        let size = |holder: u32| self.holder(holder).ty.sample_lanes();
        let may_fit = |holder: u32| {
            holder != Pick::CONSTANTS
                && self.holder(holder).ty.rank() <= goal.ty.rank()
                && size(holder) <= goal.ty.sample_lanes()
                && self.holder(holder).ty != goal.ty
        };
        holders.iter().find(|&&holder| may_fit(holder))?;
        // Each holder but one that is the base as it is takes an op.
        let is_base = |&holder: &u32| holder == Pick::CONSTANTS || self.holder(holder).ty == goal.ty;
        let least = holders.len() - usize::from(holders.iter().any(is_base));
        if self.prices.unit * least as u64 >= limit {
            return None;
        }
        let mut candidates: SmallVec<[(u32, Tally); 8]> =
            (holders.iter().copied().zip(tallies(goal, holders)))
                .filter(|&(holder, tally)| may_fit(holder) && Some(tally.picks) <= size(holder))
                .collect();
        let is_slice = |holder: u32| self.holder(holder).ty.rank() == goal.ty.rank();
        if !slices {
            // If that changes nothing, the run with slices has been here.
            candidates.iter().find(|(holder, _)| is_slice(*holder))?;
            candidates.retain(|(holder, _)| !is_slice(*holder));
        }
        // Small tiles may lie on top of larger ones, so they are lifted off first and inserted last.
        candidates.sort_by_key(|&(holder, tally)| (size(holder), std::cmp::Reverse(tally.first)));
        let mut rest = Picks::from_slice(goal.picks);
        let mut lifted = SmallVec::<[(Piece, Plan); 4]>::new();
        let mut spent = Cost::ZERO;
        for (holder, tally) in candidates {
            let held = self.holder(holder);
            let piece = Piece::aligned(goal.ty, tally.first, held.ty, goal.picks[tally.first as usize].index);
            let Some((window, piece)) = piece.and_then(|piece| Some((piece.window()?, piece))) else {
                continue;
            };
            let (mut indices, mut found) = (0.., 0);
            let fits = window.all(|lane| {
                found += u32::from(!rest[lane as usize].is_hole());
                indices.next().is_some_and(|index| rest[lane as usize].accepts(Pick { holder, index }))
            });
            let price = self.prices.of_new(&piece.insert(), &[held.ty, goal.ty], goal.ty);
            if let Some(price) = price.filter(|_| fits && found == tally.picks) {
                spent = Some(spent + price).filter(|&spent| spent < limit)?;
                window.for_each(|lane| rest[lane as usize] = Pick::HOLE);
                lifted.push((piece, held));
            }
        }
        lifted.first()?;
        let base = self.solve(Goal { picks: &rest, ..goal }, limit - spent)?;
        lifted
            .into_iter()
            .rev()
            .try_fold(base, |base, (piece, tile)| self.step(piece.insert(), &[tile, base], goal.ty))
    }

    /// Starts from the lanes of one holder, or from nothing, and inserts recipes for what is missing.
    pub(super) fn patched(
        &mut self,
        goal: Goal,
        holders: &[u32],
        can_flatten: bool,
        limit: Cost,
    ) -> Option<Plan> {
        // What a single insert can do, `tiles` has done.
        if can_flatten && limit <= self.prices.unit * 2 {
            return None;
        }
        let tallies = tallies(goal, holders);
        let stays = |at: usize| match holders[at] {
            Pick::CONSTANTS => tallies[at].picks,
            holder if self.holder(holder).ty == goal.ty => tallies[at].in_place,
            _ => 0,
        };
        let stays: SmallVec<[u32; 8]> = (0..holders.len()).map(stays).collect();
        let mut best =
            Best { plan: None, limit, floor: self.prices.unit * (holders.len() as u64 - 1).max(1) };
        let by_rows = !can_flatten || goal.picks.len() > TABLE_LANES as usize;
        let all = &[Split::Rows, Split::OneSlice, Split::Lanes][usize::from(!by_rows)..];
        let steady = (0..holders.len()).rev().max_by_key(|&at| stays[at]).filter(|&at| stays[at] > 0);
        if let Some(holder) = steady.map(|at| holders[at]).filter(|_| holders != [Pick::CONSTANTS]) {
            let base = goal.only(|lane, pick| {
                pick.holder == holder && (holder == Pick::CONSTANTS || pick.index == lane)
            });
            self.patch_each_way(goal, &base, all, &mut best);
        }
        let largest = (0..holders.len()).rev().max_by_key(|&at| tallies[at].picks)?;
        if holders.len() > 1 && tallies[largest].picks > stays[largest].max(1) {
            self.patch_each_way(goal, &goal.only(|_, pick| pick.holder == holders[largest]), all, &mut best);
        } else if let [only] = *holders {
            // A splat with a few other lanes: on a scalable vector, there is no other way to say it.
            let last = goal.filled().last()?.1;
            if goal.ty.is_scalable() && goal.filled().any(|(_, pick)| pick != last) || only == Pick::CONSTANTS
            {
                self.patch_each_way(goal, &goal.only(|_, pick| pick == last), &[Split::Lanes], &mut best);
            }
        }
        if by_rows {
            self.patch_each_way(goal, &goal.only(|_, _| false), all, &mut best);
        }
        best.plan
    }

    fn patch_each_way(&mut self, goal: Goal, base: &[Pick], splits: &[Split], best: &mut Best) {
        let missing: SmallVec<[u32; 16]> =
            goal.filled().filter(|&(lane, pick)| base[lane as usize] != pick).map(|(lane, _)| lane).collect();
        if missing.is_empty() {
            return;
        }
        for &split in splits {
            best.consider(|limit| {
                let pieces = self.pieces(goal, &missing, split, limit)?;
                self.patch(goal, base, &pieces, limit)
            });
        }
    }

    /// Pieces that cover the `missing` lanes, unless there are too many for `limit` or another split has them.
    fn pieces(&self, goal: Goal, missing: &[u32], split: Split, limit: Cost) -> Option<SmallVec<[Piece; 2]>> {
        let affordable = |count: usize| (self.prices.unit * (count as u64) < limit).then_some(());
        let row_around = |lanes: &[u32]| {
            let bounds = Bounds::around(goal.ty, lanes.iter().copied())?;
            bounds.row(bounds.depth())
        };
        match split {
            Split::OneSlice if missing.len() == 1 => None,

            Split::OneSlice => {
                let bounds = Bounds::around(goal.ty, missing.iter().copied())?;
                Some(smallvec::smallvec![
                    bounds.slice(bounds.depth()).or_else(|| bounds.row(bounds.depth()))?
                ])
            }
            Split::Rows => {
                let width = goal.picks.len() as u32 / goal.ty.sample_shape().first()?;
                let rows = missing.chunk_by(|a, b| a / width == b / width);
                affordable(Some(rows.clone().count()).filter(|&count| count < missing.len())?)?;
                rows.map(row_around).collect()
            }
            Split::Lanes => {
                affordable(missing.len())?;
                missing.iter().map(|&lane| Piece::row(goal.ty, lane, goal.ty.rank())).collect()
            }
        }
    }

    fn patch(&mut self, goal: Goal, base: &[Pick], pieces: &[Piece], limit: Cost) -> Option<Plan> {
        let price = |piece: &Piece| self.prices.of_new(&piece.insert(), &[piece.ty, goal.ty], goal.ty);
        let mut left = limit - pieces.iter().map(price).sum::<Option<Cost>>()?;
        let mut base = Picks::from_slice(base);
        let mut values = SmallVec::<[(Picks, Plan); 2]>::new();
        for piece in pieces {
            let mut picks = Picks::new();
            piece.window()?.for_each(|lane| {
                picks.push(goal.picks[lane as usize]);
                base[lane as usize] = Pick::HOLE;
            });
            let again =
                values.iter().rev().take(8).find(|(other, plan)| *other == picks && plan.ty == piece.ty);
            let value = match again {
                Some(&(_, plan)) => Plan { cost: Cost::ZERO, ..plan },
                None => self.solve(Goal { ty: piece.ty, picks: &picks }, left)?,
            };
            left = left - value.cost;
            values.push((picks, value));
        }
        let base = self.solve(Goal { picks: &base, ..goal }, left)?;
        let mut inserts = pieces.iter().zip(values);
        inserts.try_fold(base, |base, (piece, (_, value))| self.step(piece.insert(), &[value, base], goal.ty))
    }
}
