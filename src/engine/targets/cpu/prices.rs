//! What an op costs on a CPU, by itself.
//!
//! Work on whole registers costs the same in one op as in many, so that cutting it into registers is no loss.

use smallvec::SmallVec;

use super::MAX_LANES;
use super::pattern::{Pick, Picks, filled};
use super::table::{INSTRUCTION, Table};
use crate::engine::targets::{Cost, Generic, Target};
use crate::ir::{Combiner, Op, Type, TypeKind};
use crate::ops::{self, LaneMap};

/// What a move costs that is no instruction, so that among programs that lower alike the smaller IR wins.
const MOVE: Cost = Cost::percent(20);
/// So many instructions are assumed for a permutation of one register that no pattern gives.
const UNKNOWN_PERMUTATION: u64 = 5;
/// The same for a blend of two.
const UNKNOWN_BLEND: u64 = 2;
/// A division takes about this many times as long as other arithmetic.
const DIVISION: u64 = 4;
/// The bit of `arith::FastMathFlags` that lets a sum take any order.
const REASSOC: u8 = 1;

impl Table {
    /// Whether an op of this `price` is no instruction.
    pub fn is_free(price: Cost) -> bool {
        price <= MOVE
    }

    pub fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        let widest = || operands.iter().chain([&result]).map(|&ty| self.registers_of(ty)).max().unwrap_or(1);
        match op {
            Op::Poison | Op::Constant(_) | Op::ConstantMask(_) | Op::Dim(_) | Op::Affine(..) => {
                Generic.price(op, operands, result)
            }
            Op::Lanewise(_) if result.is_index() => Generic.price(op, operands, result),
            Op::Cast(_) | Op::Flatten | Op::Bitcast => MOVE,
            _ if op.is_move() => MOVE.max(self.moving(op, operands, result)),
            Op::Lanewise(it) if it.function.can_trap() => self.arithmetic * DIVISION * widest(),
            Op::Lanewise(_) => self.arithmetic * widest(),
            Op::LoadElement => self.load,
            Op::Load(_) | Op::TransferRead(_) => self.access(result, self.load, self.insert),
            Op::Store(_) | Op::TransferWrite(_) => self.access(operands[0], self.store, self.extract),
            &Op::Reduction { kind, fastmath } => self.reducing(kind, fastmath, operands[0]),
            Op::MultiReduction(kind, _) => self.reducing(*kind, 0, operands[0]),
            // A mask, or addresses for each lane, take further instructions.
            _ => (self.arithmetic + self.load + self.store) * widest() + Generic.price(op, operands, result),
        }
    }

    /// What is left of a row beyond its whole registers takes an access for each power of two, and moves to `join` them.
    fn access(&self, ty: Type, each: Cost, join: Cost) -> Cost {
        let (width, lanes) = (ty.dims().last().map_or(1, |dim| dim.size), self.lanes(ty) as u64);
        let rows = self.registers_of(ty) / width.div_ceil(lanes).max(1);
        let further = u64::from((width % lanes).count_ones().saturating_sub(1));
        each * self.registers_of(ty) + (each + join) * further * rows
    }

    fn reducing(&self, kind: Combiner, fastmath: u8, source: Type) -> Cost {
        let lanes = source.min_lanes().unwrap_or(u64::MAX);
        let is_ordered = matches!(source.element().kind(), TypeKind::Float(_))
            && matches!(kind, Combiner::Add | Combiner::Mul)
            && fastmath & REASSOC == 0;
        if is_ordered {
            return MOVE + (self.extract + self.arithmetic) * lanes;
        }
        let halvings = u64::from(lanes.clamp(1, self.lanes(source) as u64).next_power_of_two().ilog2());
        MOVE + self.arithmetic * self.registers_of(source)
            + (INSTRUCTION + self.arithmetic) * halvings
            + self.extract
    }

    fn moving(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        let (source, registers) = (operands[0], self.registers_of(result));
        let keeps_rows = source.dims().last() == result.dims().last();
        let unknown = INSTRUCTION * UNKNOWN_PERMUTATION;
        match op {
            Op::Extract(at) | Op::Insert(at) if !at.is_static() => {
                (self.store + self.load) * self.registers_of(source).max(registers).saturating_add(1)
            }
            Op::Extract(_) | Op::ToElements if !result.is_vector() => self.extract,
            Op::Insert(_) if !source.is_vector() => self.insert,
            Op::Extract(_) | Op::Insert(_) => Cost::ZERO,
            Op::FromElements => (self.insert + MOVE) * operands.len() as u64,
            Op::Broadcast if !source.is_vector() => {
                self.register(&Picks::from_elem(Pick::new(0, 0), self.lanes(result))).min(self.insert)
            }
            Op::Shuffle(_) if result.rank() > 1 => Cost::ZERO,
            Op::Broadcast | Op::ShapeCast | Op::ExtractSlice(_) | Op::InsertSlice(_) if keeps_rows => {
                Cost::ZERO
            }
            Op::InsertSlice(offsets) => {
                let width = source.dims().last().map_or(1, |dim| dim.size);
                let is_whole =
                    (width | offsets.last().map_or(0, |&at| at as u64)) % self.lanes(result) as u64 == 0;
                if is_whole { Cost::ZERO } else { INSTRUCTION * 2 * self.registers_of(source) }
            }
            // MLIR lowers a shuffle of two types lane by lane.
            Op::Shuffle(mask) if operands[0] != operands[1] => {
                (self.extract + self.insert) * mask.len() as u64
            }
            Op::Shuffle(mask) if let Some(cost) = self.interleaved(mask, source) => cost,
            _ => {
                let results = 0..if *op == Op::Deinterleave { 2 } else { 1 };
                let is_listed =
                    !result.is_scalable() && result.sample_lanes().is_some_and(|it| it <= MAX_LANES);
                let map = |which| ops::lane_map(op, operands, result, which).filter(|_| is_listed);
                results
                    .map(|which| {
                        map(which).map_or(unknown * registers, |it| self.mapped(&it, operands, result))
                    })
                    .sum()
            }
        }
    }

    /// The price of a shuffle that LLVM makes part of an interleaving load or store.
    fn interleaved(&self, mask: &[i64], source: Type) -> Option<Cost> {
        let (lanes, width) = (self.lanes(source), source.min_lanes()? as usize);
        self.interleaving.iter().find_map(|it| {
            let is = |pick: &dyn Fn(usize) -> usize| {
                mask.iter().enumerate().all(|(at, &it)| it == pick(at) as i64)
            };
            if mask.len() == lanes && width == it.fields * lanes {
                let field = usize::try_from(mask[0]).ok().filter(|&field| field < it.fields)?;
                return is(&|at| field + at * it.fields).then_some(it.load);
            }
            let is_joined =
                mask.len() == it.fields * lanes && is(&|at| at % it.fields * lanes + at / it.fields);
            is_joined.then_some(it.store * it.fields as u64)
        })
    }

    /// Each register of the result is made by itself, and equal neighbours once.
    fn mapped(&self, map: &LaneMap, operands: &[Type], result: Type) -> Cost {
        let row = |ty: Type| ty.sample_shape().last().map_or(1, |&width| width);
        let (lanes, width, count) =
            (self.lanes(result) as u32, row(result), result.sample_lanes().unwrap_or(0));
        let (mut total, mut last) = (Cost::ZERO, Default::default());
        for first in
            (0..count).step_by(width as usize).flat_map(|row| (row..row + width).step_by(lanes as usize))
        {
            let (mut sources, mut picks) =
                (SmallVec::<[_; 4]>::new(), Picks::from_elem(Pick::HOLE, lanes as usize));
            for (pick, lane) in picks.iter_mut().zip(first..first - first % width + width) {
                let Some((operand, from)) = map.source(lane) else { continue };
                let at = from % row(operands[operand]) % lanes;
                let known = sources.iter().position(|&source| source == (operand, from - at));
                sources.extend(known.is_none().then_some((operand, from - at)));
                *pick = Pick::new(known.unwrap_or(sources.len() - 1), at as usize);
            }
            let register = (sources, picks);
            if register != last {
                total = total + self.register(&register.1);
                last = register;
            }
        }
        total
    }

    /// A bound on what one register costs: one instruction, or else a permutation of each source, and blends.
    fn register(&self, picks: &[Pick]) -> Cost {
        let sources = filled(picks).map(|(_, pick)| pick.source + 1).max().unwrap_or(0);
        if let Some(cost) = (sources <= 2).then(|| self.instruction(picks)).flatten() {
            return cost;
        }
        let step = |source: u16| {
            let (mut own, mut blend) =
                (Picks::from_elem(Pick::HOLE, picks.len()), Picks::from_elem(Pick::HOLE, picks.len()));
            for (at, pick) in filled(picks).filter(|(_, pick)| pick.source <= source) {
                blend[at] = Pick::new(usize::from(0 < source && pick.source == source), at);
                if pick.source == source {
                    own[at] = Pick { source: 0, ..pick };
                }
            }
            self.instruction(&own).unwrap_or(INSTRUCTION * UNKNOWN_PERMUTATION)
                + self.instruction(&blend).unwrap_or(INSTRUCTION * UNKNOWN_BLEND)
        };
        // Only the first two are looked up, since a register of many sources is dear in any case.
        (0..sources.min(2)).map(step).sum::<Cost>() + INSTRUCTION * 2 * u64::from(sources.saturating_sub(2))
    }
}
