//! Reductions and products. Each folds its lanes into the accumulator in row-major order, skipping those
//! that a `vector.mask` turns off.

use num_bigint::BigInt;

use super::array::{Array, Lane, Layout, Point, each_point, lies_in, offset};
use super::evaluator::Evaluator;
use super::{Stop, float, int, width};
use crate::ir::{Combiner, Contraction, Flags, Function, Lanewise, Op, Type, TypeKind};

/// The result of `op`; `None` if it is of another family.
pub fn evaluate(
    evaluator: &mut Evaluator,
    op: &Op,
    operands: &[&Array],
    mask: Option<&Array>,
    to: &Layout,
) -> Result<Option<Array>, Stop> {
    let fastmath = if let Op::Reduction { fastmath, .. } = *op { fastmath } else { 0 };
    let mut fold = Fold { evaluator, mask, element: to.ty.element(), fastmath };
    Ok(Some(match (op, operands) {
        (&Op::Reduction { kind, .. }, [source, acc @ ..]) => {
            to.splat(fold.reduction(kind, source, acc.first().map(|acc| acc.scalar().clone()))?)
        }
        // With nothing to reduce, MLIR has the op return its source and ignore the accumulator.
        (Op::MultiReduction(_, dims), [source, _]) if dims.is_empty() => to.try_fill(|at| {
            let lane = if source.shape.is_empty() { source.scalar() } else { source.get(at) };
            Ok(if fold.is_active(at)? == Some(true) { lane.clone() } else { Lane::Poison })
        })?,
        (Op::MultiReduction(kind, dims), [source, acc]) => {
            let kept: Vec<i64> = (0..source.shape.len() as i64).filter(|dim| !dims.contains(dim)).collect();
            fold.accumulate(&source.shape, &kept, acc, to, |fold, at, acc| {
                fold.combine(*kind, acc, source.get(at).clone())
            })?
        }
        (Op::Contract(contraction), [left, right, acc]) => {
            fold.contract(contraction, [left, right, acc], to)?
        }
        (&Op::OuterProduct(kind), [left, right, acc @ ..]) => to.try_fill(|at| {
            let acc = acc.first().map(|acc| acc.get(at).clone());
            let (a, b) = (left.get(&at[..1]).clone(), right.get(&at[1..]).clone());
            match (fold.is_active(at)?, acc) {
                (None, _) | (Some(false), None) => Ok(Lane::Poison),
                (Some(false), Some(acc)) => Ok(acc),
                (Some(true), Some(acc)) if kind == Combiner::Add && fold.is_float() => {
                    fold.apply(Function::Fma, &mut [a, b, acc])
                }
                (Some(true), acc) => {
                    let product = fold.combine(Combiner::Mul, a, b)?;
                    acc.into_iter().try_fold(product, |product, acc| fold.combine(kind, acc, product))
                }
            }
        })?,
        _ => return Ok(None),
    }))
}

struct Fold<'a, 'b> {
    evaluator: &'a mut Evaluator<'b>,
    mask: Option<&'a Array>,
    element: Type,
    fastmath: u8,
}

impl Fold<'_, '_> {
    fn reduction(&mut self, kind: Combiner, source: &Array, mut total: Option<Lane>) -> Result<Lane, Stop> {
        self.evaluator.spend(source.lanes.len())?;
        each_point(&source.shape, |at| {
            let lane = source.get(at).clone();
            total = match (self.is_active(at)?, total.take()) {
                (None, _) => Some(Lane::Poison),
                (Some(false), total) => total,
                (Some(true), Some(total)) => Some(self.combine(kind, total, lane)?),
                (Some(true), None) => Some(lane),
            };
            Ok(())
        })?;
        Ok(match total {
            Some(lane @ Lane::Bits(_)) if float::is_nan(&lane, self.element) => Lane::Nan,
            total => total.unwrap_or_else(|| self.neutral(kind)),
        })
    }

    fn contract(&mut self, op: &Contraction, operands: [&Array; 3], to: &Layout) -> Result<Array, Stop> {
        let mut space = Point::from_elem(1, op.reduces.len());
        for (map, operand) in op.maps.iter().zip(operands) {
            for (&iterator, &size) in map.iter().zip(&operand.shape) {
                space[iterator as usize] = size;
            }
        }
        if op.maps.iter().zip(operands).any(|(map, operand)| project(&space, map) != operand.shape) {
            return Err(Stop::Unknown("a contraction over fixed and scalable dimensions at once"));
        }
        self.accumulate(&space, &op.maps[2], operands[2], to, |fold, at, acc| {
            let mut factor = |side: usize| {
                fold.promote(
                    operands[side].get(&project(at, &op.maps[side])).clone(),
                    operands[side].ty.element(),
                )
            };
            let (a, b) = (factor(0)?, factor(1)?);
            let product = fold.combine(Combiner::Mul, a, b)?;
            fold.combine(op.kind, acc, product)
        })
    }

    /// Runs `step` at each active point of `space`, on the lane of `acc` that the `kept` indices name.
    fn accumulate(
        &mut self,
        space: &[usize],
        kept: &[i64],
        acc: &Array,
        to: &Layout,
        mut step: impl FnMut(&mut Self, &[usize], Lane) -> Result<Lane, Stop>,
    ) -> Result<Array, Stop> {
        self.evaluator.spend(space.iter().fold(4, |steps, &size| size.saturating_mul(steps)))?;
        let mut lanes = acc.lanes.to_vec();
        each_point(space, |at| {
            let total = &mut lanes[offset(&acc.shape, &project(at, kept))];
            match self.is_active(at)? {
                None => *total = Lane::Poison,
                Some(false) => {}
                Some(true) => *total = step(self, at, total.clone())?,
            }
            Ok(())
        })?;
        Ok(to.collect(lanes))
    }

    /// `None` if the mask is poison there.
    fn is_active(&self, at: &[usize]) -> Result<Option<bool>, Stop> {
        match self.mask {
            None => Ok(Some(true)),
            Some(mask) if lies_in(at, &mask.shape) => mask.get(at).truth(),
            Some(_) => Err(Stop::Unknown("a mask that does not fit its op")),
        }
    }

    /// A contraction extends its factors to the accumulator's type, integers by their sign.
    fn promote(&mut self, lane: Lane, from: Type) -> Result<Lane, Stop> {
        let function = match (from.kind(), self.is_float()) {
            _ if from == self.element => return Ok(lane),
            (TypeKind::Float(_), true) => Function::ExtF,
            (TypeKind::Int(..), false) => Function::ExtSI,
            _ => return Err(Stop::Unknown("a contraction that mixes kinds of numbers")),
        };
        self.evaluator.apply(function.into(), from, self.element, &mut [lane])
    }

    fn combine(&mut self, kind: Combiner, a: Lane, b: Lane) -> Result<Lane, Stop> {
        let function = match kind {
            Combiner::Add if self.is_float() => Function::AddF,
            Combiner::Mul if self.is_float() => Function::MulF,
            Combiner::Add => Function::AddI,
            Combiner::Mul => Function::MulI,
            Combiner::MinUI => Function::MinUI,
            Combiner::MinSI => Function::MinSI,
            Combiner::MaxUI => Function::MaxUI,
            Combiner::MaxSI => Function::MaxSI,
            Combiner::And => Function::AndI,
            Combiner::Or => Function::OrI,
            Combiner::Xor => Function::XorI,
            Combiner::MinNumF => Function::MinNumF,
            Combiner::MaxNumF => Function::MaxNumF,
            Combiner::MinimumF => Function::MinimumF,
            Combiner::MaximumF => Function::MaximumF,
        };
        self.apply(function, &mut [a, b])
    }

    fn apply(&mut self, function: Function, lanes: &mut [Lane]) -> Result<Lane, Stop> {
        let flags = Flags { fastmath: self.fastmath, ..Flags::default() };
        self.evaluator.apply(Lanewise { function, flags }, self.element, self.element, lanes)
    }

    /// The reduction of no lanes. MLIR does not say what that is for the minimum or maximum of floats.
    fn neutral(&self, kind: Combiner) -> Lane {
        let width = width(self.element);
        let lowest = || BigInt::from(1) << width >> 1;
        Lane::Bits(match kind {
            Combiner::Mul if self.is_float() => {
                return float::nearest(1.0, self.element).map_or(Lane::Poison, Lane::Bits);
            }
            Combiner::Add | Combiner::Or | Combiner::Xor | Combiner::MaxUI => 0u64.into(),
            Combiner::Mul => 1u64.into(),
            Combiner::And | Combiner::MinUI => int::wrapped(BigInt::from(-1), width),
            Combiner::MaxSI => int::wrapped(lowest(), width),
            Combiner::MinSI => int::wrapped(lowest() - 1, width),
            Combiner::MinNumF | Combiner::MaxNumF | Combiner::MinimumF | Combiner::MaximumF => {
                return Lane::Poison;
            }
        })
    }

    fn is_float(&self) -> bool {
        matches!(self.element.kind(), TypeKind::Float(_))
    }
}

fn project(at: &[usize], axes: &[i64]) -> Point {
    axes.iter().map(|&axis| at[axis as usize]).collect()
}
