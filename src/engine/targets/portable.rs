//! The targets that name no CPU.

use smallvec::SmallVec;

use super::{Cost, Target};
use crate::engine::lowering;
use crate::ir::{Op, Type, TypeKind};

/// That of any of today's CPUs.
pub const WIDEST_REGISTER_BITS: u64 = 512;
/// On each of them, shuffles are cheapest within blocks of this many bits.
pub const BLOCK_BITS: u32 = 128;

/// Whether a value of this type needs more than one register on every CPU.
fn spans_registers(ty: Type) -> bool {
    lowering::exceeds(ty, WIDEST_REGISTER_BITS)
}

/// The default target: the fewest ops, with any op of the vector dialect that lowers to LLVM.
#[derive(Clone, Copy, Debug)]
pub struct Generic;

impl Target for Generic {
    fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        // The small change breaks ties: first against moves, then against computing on more lanes.
        const MOVE: u64 = 120;
        let lanes = result.min_lanes().unwrap_or(u64::MAX).max(1);
        Cost::percent(match op {
            Op::Poison => 0,
            Op::Constant(_) => 1,
            Op::ConstantMask(_) => 2,
            Op::FromElements => (MOVE - 1) * operands.len() as u64 + 2,
            Op::Shuffle(mask) if result.rank() == 1 => {
                // No CPU takes lanes from more than two of its widest registers at once.
                let joins = operands.iter().any(|&ty| spans_registers(ty)).then(|| {
                    shuffle_instructions(mask, operands[0], WIDEST_REGISTER_BITS)
                        .filter(|&count| count > 1)
                        .sum()
                });
                // On a tie, rows are not joined into a vector that only the widest registers hold.
                let outgrows = lowering::exceeds(result, WIDEST_REGISTER_BITS - 1)
                    && operands.iter().all(|ty| ty.min_lanes() < Some(lanes));
                MOVE * joins.unwrap_or(1).max(1) + u64::from(outgrows)
            }
            Op::Lanewise(_) if result.is_vector() => 100 + 2 * u64::from(lanes.ilog2().min(8)),
            // Arithmetic on indices and mask bounds runs beside the vector unit.
            Op::Lanewise(_) if *result.kind() == TypeKind::Index => 16,
            Op::Affine(_, map) => 16 * map.atom_count() as u64 + map.inputs as u64,
            Op::Dim(_) => 16,
            Op::Lanewise(_) => 96,
            // To a scalar, a reduction of one lane is dearer than the extract and the arithmetic that it is.
            Op::Reduction { .. } | Op::MultiReduction(..) if !result.is_vector() => 2 * MOVE,
            Op::Masked(masked) if masked.op.is_some() => {
                if result.is_vector() {
                    2 * MOVE
                } else {
                    4 * MOVE
                }
            }
            _ => MOVE,
        })
    }

    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        *op != Op::Concat && lowering::lowers(op, operands, result)
    }
}

/// For code on its way to LLVM. Ops are priced by the instructions that they lower to, and none that
/// vector lowering removes comes back.
#[derive(Clone, Copy, Debug)]
pub struct Llvm;

impl Llvm {
    const REGISTER_BITS: u64 = 256;

    /// An n-D vector lowers to an array of 1-D vectors, each in as many registers as it needs.
    fn registers(ty: Type) -> u64 {
        let Some((last, leading)) = ty.dims().split_last() else { return 1 };
        let bits = last.size.saturating_mul(ty.constant_width().map_or(64, u64::from));
        leading.iter().fold(bits.div_ceil(Self::REGISTER_BITS), |count, dim| count.saturating_mul(dim.size))
    }
}

/// For each register of a 1-D shuffle's result, the instructions that make it. It is free if it is a register of an
/// operand. Otherwise it takes an instruction to rearrange one, or to join two.
fn shuffle_instructions(mask: &[i64], left: Type, register_bits: u64) -> impl Iterator<Item = u64> {
    let lanes = (register_bits / left.constant_width().map_or(64, u64::from).max(8).next_power_of_two())
        .max(1) as i64;
    let split = left.min_lanes().unwrap_or(0) as i64;
    let place = move |pick: i64| {
        let (operand, lane) = if pick < split { (0, pick) } else { (1, pick - split) };
        (2 * (lane >> lanes.ilog2()) + operand, lane & (lanes - 1))
    };
    mask.chunks(lanes as usize).map(move |picks| {
        let (mut registers, mut is_in_place) = (SmallVec::<[i64; 32]>::new(), true);
        for (at, (register, lane)) in
            (0..).zip(picks).filter(|&(_, &pick)| pick >= 0).map(|(at, &pick)| (at, place(pick)))
        {
            is_in_place &= lane == at;
            if registers.last() != Some(&register) && !registers.contains(&register) {
                registers.push(register);
            }
        }
        (registers.len() as u64).saturating_sub(1).max(u64::from(!is_in_place))
    })
}

/// Whether a 1-D shuffle takes turns between operands of two types, one of them half its length. Over two types it
/// lowers lane by lane. LLVM finds shuffles in that again, but not the interleave, which could have joined a store.
fn hides_interleave(mask: &[i64], operands: &[Type]) -> bool {
    let is_left = |pick: i64| Some(pick as u64) < operands[0].min_lanes();
    operands[0] != operands[1]
        && operands.iter().any(|ty| ty.min_lanes() == Some(mask.len() as u64 / 2))
        && mask.windows(2).all(|pair| is_left(pair[0]) != is_left(pair[1]))
}

impl Target for Llvm {
    fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        let (registers, lanes) = (Self::registers(result), result.min_lanes().unwrap_or(u64::MAX));
        let keeps_rows = operands.first().is_some_and(|source| source.dims().last() == result.dims().last());
        let instructions = match op {
            Op::Poison | Op::Constant(_) | Op::ConstantMask(_) | Op::Dim(_) => {
                return Generic.price(op, operands, result);
            }
            Op::Affine(_, map) => map.atom_count() as u64,
            Op::Extract(at) if at.is_static() && result.is_vector() => 0,
            Op::Insert(at) if at.is_static() && operands[0].is_vector() => 0,
            Op::Extract(at) | Op::Insert(at) if at.is_static() => 1,
            Op::Extract(_) | Op::Insert(_) => Self::registers(operands[0]).max(registers).saturating_add(1),
            Op::Shuffle(_) if result.rank() > 1 => 0,
            Op::Shuffle(mask) => {
                let detour = if hides_interleave(mask, operands) { registers.saturating_add(1) } else { 0 };
                shuffle_instructions(mask, operands[0], Self::REGISTER_BITS).sum::<u64>() + detour
            }
            Op::Transpose(_) if lowering::breaks_rows(op, operands, result) => lanes.saturating_mul(2),
            Op::Transpose(_) | Op::Bitcast | Op::Cast(_) => 0,
            Op::Broadcast | Op::ShapeCast | Op::ExtractSlice(_) | Op::InsertSlice(_) if keeps_rows => 0,
            Op::Broadcast if !operands[0].is_vector() => 1,
            // Rows of one lane are scalars.
            Op::InsertSlice(_) if operands[0].dims().last().is_some_and(|dim| dim.is_unit()) => {
                Self::registers(operands[0])
            }
            Op::InsertSlice(_) => Self::registers(operands[0]).saturating_mul(2),
            Op::ShapeCast => Self::registers(operands[0]).max(registers),
            Op::FromElements => lanes,
            Op::Deinterleave => registers.saturating_mul(2),
            _ => registers,
        };
        // Among programs that lower alike, the smaller IR wins.
        Cost::OP * 10 * instructions + Generic.price(op, operands, result)
    }

    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        let flat = result.rank() <= 1;
        match op {
            _ if !lowering::lowers(op, operands, result) => false,
            Op::Shuffle(_) | Op::FromElements | Op::Bitcast | Op::CreateMask | Op::ConstantMask(_) => flat,
            Op::Load(_) | Op::Store(_) | Op::MaskedLoad(_) | Op::MaskedStore(_) => true,
            Op::Broadcast => flat && !operands[0].is_vector(),
            Op::Interleave | Op::Deinterleave => flat && result.is_scalable(),
            Op::Extract(at) | Op::Insert(at) => at.raw().iter().rev().skip(1).all(|&index| index >= 0),
            Op::Poison | Op::Constant(_) | Op::Lanewise(_) | Op::Reduction { .. } => true,
            Op::ScalableExtract(_) | Op::ScalableInsert(_) | Op::Affine(..) | Op::Dim(_) => true,
            _ => false,
        }
    }
}

/// For MLIR on its way to SPIR-V: the only vector ops introduced are extract, insert, shuffle, broadcast
/// and from_elements, on 1-D vectors of up to 4 lanes.
#[derive(Clone, Copy, Debug)]
pub struct Spirv;

impl Target for Spirv {
    fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        Generic.price(op, operands, result)
    }

    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        let fits =
            |ty: &Type| !ty.is_vector() || matches!(ty.dims(), [dim] if !dim.scalable && dim.size <= 4);
        let known = matches!(op, Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) | Op::Broadcast)
            || matches!(op, Op::FromElements | Op::Lanewise(_) | Op::Affine(..) | Op::Dim(_));
        op.is_literal() || known && operands.iter().chain([&result]).all(fits)
    }
}
