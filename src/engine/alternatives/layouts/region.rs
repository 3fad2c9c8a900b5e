//! The elementwise ops of an island, and what is known of each before any layout is tried.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::engine::alternatives::roots::LANES_PER_OP;
use crate::engine::extract::Extractor;
use crate::engine::lanes::{Lane, Lanes};
use crate::engine::program::{Instance, InstanceId, InstanceIds, Kind};
use crate::ir::Op;

/// What is known of an instance, by its rank.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub is_computation: bool,
    /// Whether it is a computation, or a move with one among its operands at any depth.
    pub is_computed: bool,
    /// Whether a move lies between two of the computations that lead to it.
    pub has_inner_moves: bool,
    /// The same for computations that do the same to their lanes of the same vectors, whichever way they commute.
    shape: u64,
    /// How many searches have gone through it.
    pub visits: u8,
}

pub struct Region {
    pub known: Vec<Known>,
}

impl Region {
    /// `None` if `live` has no computation.
    pub fn new(extractor: &Extractor, live: &[InstanceId]) -> Option<Self> {
        let program = &extractor.program;
        let is_computation = |id: InstanceId| {
            !program[id].is_mapped
                && !program[id].is_annotated
                && matches!(extractor.head(id).op, Op::Lanewise(_) | Op::Elementwise { .. } | Op::Bitcast)
        };
        if !live.iter().any(|&id| is_computation(id)) {
            return None;
        }
        let mut region = Region { known: Vec::with_capacity(live.len()) };
        for &id in live {
            let mut known = Known { is_computation: is_computation(id), ..Known::default() };
            known.is_computed = known.is_computation;
            if known.is_computation || program[id].is_mapped {
                for arg in program.args(id) {
                    let operand = region.of(extractor, arg);
                    known.is_computed |= operand.is_computed;
                    known.has_inner_moves |= operand.has_inner_moves
                        || known.is_computation && operand.is_computed && !operand.is_computation;
                }
            }
            if known.is_computation {
                let mut operands: SmallVec<[u64; 3]> =
                    program.args(id).map(|arg| region.shape(extractor, arg)).collect();
                if extractor.head(id).commutes() {
                    operands.sort_unstable();
                }
                known.shape = FxBuildHasher.hash_one((&extractor.head(id).op, &operands[..]));
            }
            region.known.push(known);
        }
        Some(region)
    }

    /// Nothing is known of what is outside the island, or newer than its ranks.
    #[inline]
    pub fn of(&self, extractor: &Extractor, id: InstanceId) -> Known {
        let Instance { kind, rank, is_literal, .. } = extractor.program[id];
        let known = self.known.get(rank as usize).filter(|_| kind != Kind::Outside && !is_literal);
        known.copied().unwrap_or_default()
    }

    /// The computation whose lanes are `source`.
    #[inline]
    pub fn computation(&self, extractor: &Extractor, source: Lanes) -> Option<InstanceId> {
        extractor.program.holder(source).filter(|&id| self.of(extractor, id).is_computation)
    }

    /// The computations that the lanes of `id` come from. Of a value too large to list, only the first lane counts.
    pub fn computations_in(&self, extractor: &Extractor, id: InstanceId) -> InstanceIds {
        let (store, lanes) = (extractor.store(), extractor.program.lanes(id));
        let count = if extractor.lane_count(id) > LANES_PER_OP || store.splat_lane(lanes).is_some() {
            1
        } else {
            extractor.lane_count(id)
        };
        let sources = sources((0..count as u32).map(|at| store.get(lanes, at)));
        sources.into_iter().filter_map(|source| self.computation(extractor, source)).collect()
    }

    /// Equal for operands that are likely to be pieces of one vector, or of what could become one.
    pub fn shape(&self, extractor: &Extractor, operand: InstanceId) -> u64 {
        let store = extractor.store();
        let Some(source) = store.get(extractor.program.lanes(operand), 0).source() else { return 0 };
        let is_piece = store.ty(source).sample_lanes() <= extractor.ty(operand).sample_lanes();
        match self.computation(extractor, source) {
            _ if !is_piece => 2 + source.index() as u64,
            Some(computation) => self.of(extractor, computation).shape,
            None => 1,
        }
    }
}

/// The sources of some lanes, once each.
pub fn sources(lanes: impl Iterator<Item = Lane>) -> SmallVec<[Lanes; 4]> {
    let mut sources = SmallVec::<[Lanes; 4]>::new();
    for source in lanes.filter_map(Lane::source) {
        if sources.last() != Some(&source) {
            sources.push(source);
        }
    }
    if sources.len() > 1 {
        sources.sort_unstable();
        sources.dedup();
    }
    sources
}
