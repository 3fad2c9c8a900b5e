//! What ops cost, and which ones may be introduced.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

use smallvec::SmallVec;

use super::lowering;
use crate::ir::{Op, Position, Type, TypeKind};

/// A cost model, and the ops that a back end can take.
///
/// ```
/// use lanefold::{Cost, Generic, Op, Target, Type};
///
/// /// A machine on which shuffles are slow.
/// struct SlowShuffles;
///
/// impl Target for SlowShuffles {
///     fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
///         Generic.price(op, operands, result) * if matches!(op, Op::Shuffle(_)) { 4 } else { 1 }
///     }
/// }
/// ```
pub trait Target: Sync {
    /// What `op` costs. `vector.to_elements` is priced once for each result that is used.
    fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost;

    /// Whether `op` may be added to a program. An op that is there already may stay, and fold in place.
    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        Generic.may_introduce(op, operands, result)
    }
}

/// The price of an op or a program. Arithmetic on it saturates.
///
/// ```
/// use lanefold::Cost;
///
/// assert_eq!(Cost::OP * 2, Cost::percent(200));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(u64);

impl Cost {
    /// Nothing.
    pub const ZERO: Cost = Cost(0);
    /// One ordinary op.
    pub const OP: Cost = Cost(100);
    /// More than anything else.
    pub const MAX: Cost = Cost(u64::MAX);

    /// This many hundredths of [`Cost::OP`].
    pub const fn percent(hundredths: u64) -> Self {
        Cost(hundredths)
    }

    /// How much more it is than `other`, in hundredths of [`Cost::OP`].
    pub(crate) fn minus(self, other: Cost) -> i64 {
        (i128::from(self.0) - i128::from(other.0)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// In hundredths of [`Cost::OP`], for estimates that share a price out.
    pub(crate) fn as_f64(self) -> f64 {
        self.0 as f64
    }
}

/// In ordinary ops, as in `2.40`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.0 / 100, self.0 % 100)
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost(self.0.saturating_add(other.0))
    }
}

impl Sub for Cost {
    type Output = Cost;

    fn sub(self, other: Cost) -> Cost {
        Cost(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Cost {
    type Output = Cost;

    fn mul(self, times: u64) -> Cost {
        Cost(self.0.saturating_mul(times))
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::ZERO, Add::add)
    }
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
            // No CPU takes lanes from more than two of its widest registers at once.
            Op::Shuffle(mask)
                if result.rank() == 1 && operands.iter().any(|&ty| lowering::spans_registers(ty)) =>
            {
                let joins = shuffle_instructions(mask, operands[0], lowering::WIDEST_REGISTER_BITS);
                MOVE * joins.filter(|&count| count > 1).sum::<u64>().max(1)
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
            Op::Shuffle(mask) => shuffle_instructions(mask, operands[0], Self::REGISTER_BITS).sum(),
            Op::Transpose(order) if order.last() != Some(&(order.len() as i64 - 1)) => {
                lanes.saturating_mul(2)
            }
            Op::Transpose(_) | Op::Bitcast | Op::Cast(_) => 0,
            Op::Broadcast | Op::ShapeCast | Op::ExtractSlice(_) | Op::InsertSlice(_) if keeps_rows => 0,
            Op::Broadcast if !operands[0].is_vector() => 1,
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

/// A target, less the ops that the user forbids, with what the search needs to know of it.
pub struct Prices<'a> {
    target: &'a dyn Target,
    forbidden: &'a [String],
    /// What the cheapest kind of move costs, which bounds a search from below.
    pub unit: Cost,
    /// What a small shuffle costs, as a measure of one move.
    pub shuffle: Cost,
    /// Whether it has [`Op::Concat`].
    pub concatenates: bool,
    /// Whether it has shape_casts and shuffles.
    pub flattens: bool,
}

impl<'a> Prices<'a> {
    pub fn new(target: &'a dyn Target, forbidden: &'a [String]) -> Self {
        let (lane, pair) = (Type::f32(), Type::fixed(&[2], Type::f32()));
        let (square, swap) = (Type::fixed(&[2, 2], lane), Op::Shuffle([1, 0][..].into()));
        let first = || Op::Extract(Position::at(&[0]));
        let unit = (target.price(&first(), &[square], pair))
            .min(target.price(&first(), &[pair], lane))
            .min(target.price(&swap, &[pair, pair], pair));
        let concatenates = target.may_introduce(&Op::Concat, &[lane, lane], pair);
        let shuffle = target.price(&swap, &[pair, pair], pair);
        let mut prices = Prices { target, forbidden, unit, shuffle, concatenates, flattens: false };
        prices.flattens = prices
            .of_new(&Op::ShapeCast, &[square], Type::fixed(&[4], lane))
            .and(prices.of_new(&swap, &[pair, pair], pair))
            .is_some();
        prices
    }

    pub fn of(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        self.target.price(op, operands, result)
    }

    pub fn allows(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        !self.forbidden.iter().any(|name| name == op.name())
            && self.target.may_introduce(op, operands, result)
    }

    /// The price of an op that is not in the program yet, if it may be introduced.
    pub fn of_new(&self, op: &Op, operands: &[Type], result: Type) -> Option<Cost> {
        self.allows(op, operands, result).then(|| self.of(op, operands, result))
    }
}
