//! Reductions and products. Each folds its lanes into the accumulator in row-major order, skipping those
//! that a `vector.mask` turns off. Only `vector.reduction` promises that order.

use super::array::{Array, Layout, Point, each_point, lies_in, offset};
use super::evaluator::{Evaluator, Peer};
use super::lane::Lane;
use super::{Stop, floats};
use crate::ir::{Combiner, Contraction, Flags, Function, Lanewise, Op, Type, TypeKind};
use crate::soundness::keys::key;
use crate::soundness::terms::{Bit, Format, Word};

/// The result of `op`; `None` if it is of another family.
pub fn evaluate(
    e: &Evaluator,
    op: &Op,
    operands: &[&Array],
    mask: Option<&Array>,
    to: &Layout,
) -> Result<Option<Array>, Stop> {
    let fastmath = if let Op::Reduction { fastmath, .. } = *op { fastmath } else { 0 };
    let fold = Fold { e, mask, element: to.ty.element(), fastmath };
    Ok(Some(match (op, operands) {
        (Op::Reduction { kind: Combiner::Add, .. }, [source]) if Format::of(fold.element).is_some() => {
            to.splat(fold.float_sum(source)?)
        }
        (&Op::Reduction { kind, .. }, [source, acc @ ..]) => {
            to.splat(fold.reduction(kind, source, acc.first().map(|acc| acc.scalar()))?)
        }
        // With nothing to reduce, MLIR has the op return its source and ignore the accumulator.
        (Op::MultiReduction(_, dims), [source, _]) if dims.is_empty() => to.try_fill(|at| {
            let lane = if source.shape.is_empty() { source.scalar() } else { source.get(at) };
            fold.if_active(at, fold.poison(), || Ok(lane))
        })?,
        (Op::MultiReduction(kind, dims), [source, acc]) => {
            let kept: Vec<i64> = (0..source.shape.len() as i64).filter(|dim| !dims.contains(dim)).collect();
            fold.accumulate(*kind, &source.shape, &kept, acc, to, |at| Ok((source.get(at), None)))?
        }
        (Op::Contract(contraction), [left, right, acc]) => {
            fold.contract(contraction, [left, right, acc], to)?
        }
        (&Op::OuterProduct(kind), [left, right, acc @ ..]) => to.try_fill(|at| {
            let acc = acc.first().map(|acc| acc.get(at));
            let (a, b) = (left.get(&at[..1]), right.get(&at[1..]));
            fold.if_active(at, acc.unwrap_or_else(|| fold.poison()), || match acc {
                Some(acc) if kind == Combiner::Add && fold.is_float() => {
                    fold.apply(Function::Fma, &[a, b, acc])
                }
                Some(acc) => fold.combine(kind, acc, fold.combine(Combiner::Mul, a, b)?),
                None => fold.combine(Combiner::Mul, a, b),
            })
        })?,
        _ => return Ok(None),
    }))
}

struct Fold<'a> {
    e: &'a Evaluator<'a>,
    mask: Option<&'a Array>,
    element: Type,
    fastmath: u8,
}

impl Fold<'_> {
    fn reduction(&self, kind: Combiner, source: &Array, acc: Option<Lane>) -> Result<Lane, Stop> {
        let e = self.e;
        let (mut total, mut has_begun) =
            (acc.unwrap_or_else(|| self.neutral(kind)), Bit::from(acc.is_some()));
        // A poison mask spoils the result even if a later lane is the first to be active.
        let mut cause = Lane::from(total.bits);
        each_point(&source.shape, |at| {
            let (lane, is_on) = (source.get(at), self.mask_at(at)?);
            let next = if has_begun.may_hold() {
                e.either(has_begun, self.combine(kind, total, lane)?, lane)
            } else {
                lane
            };
            (total, cause) = (e.either(e.truth(is_on), next, total), e.depending(cause, is_on));
            has_begun = e.or(has_begun, e.truth(is_on));
            Ok(())
        })?;
        let any_nan = Format::of(self.element).map_or(Bit::FALSE, |format| e.is_nan(total.bits, format));
        Ok(e.depending(Lane { any_nan, ..total }, cause))
    }

    /// Without an accumulator, MLIR's lowering starts from 0.0. Its folder starts from the first lane, which is to
    /// start from -0.0. So a sum of lanes that are all -0.0 may be either zero.
    fn float_sum(&self, source: &Array) -> Result<Lane, Stop> {
        let (e, count) = (self.e, source.lanes.len());
        let (zero, negative_zero) = (self.neutral(Combiner::Add).bits, e.sign_bit(e.width(self.element)));
        let from = |start: Option<Word>| self.reduction(Combiner::Add, source, start.map(Lane::from));
        if !e.is_symbolic() {
            let sum = from(None)?;
            return Ok(Lane { any_sign: e.or(sum.any_sign, e.equal(sum.bits, negative_zero)), ..sum });
        }
        let open =
            from(Some(e.choose(e.free_bit(key(("starts from 0.0", count)), &[]), zero, negative_zero)))?;
        e.notes.borrow_mut().open_sums.entry(count).or_default().insert(open.bits);
        // The run that is to be refined may make any choice. The one that the other has made leads to a proof.
        let Peer::After { notes, terms } = e.peer else { return Ok(open) };
        let kept = notes.open_sums.get(&count);
        if kept.is_some_and(|sums| sums.contains(&open.bits)) {
            return Ok(open);
        }
        let (from_zero, from_first) = (from(Some(zero))?, from(None)?);
        let was_made = |sum: Lane| sum.bits.node().is_some_and(|node| node < terms);
        Ok(match count {
            _ if was_made(from_zero) => from_zero,
            2.. if was_made(from_first) => from_first,
            _ if kept.is_some() => open,
            2.. => from_zero,
            _ => from_first,
        })
    }

    fn contract(&self, op: &Contraction, operands: [&Array; 3], to: &Layout) -> Result<Array, Stop> {
        let mut space = Point::from_elem(1, op.reduces.len());
        for (map, operand) in op.maps.iter().zip(operands) {
            for (&iterator, &size) in map.iter().zip(&operand.shape) {
                space[iterator as usize] = size;
            }
        }
        if op.maps.iter().zip(operands).any(|(map, operand)| project(&space, map) != operand.shape) {
            return Err(Stop::Unknown("it goes over fixed and scalable dimensions at once"));
        }
        self.accumulate(op.kind, &space, &op.maps[2], operands[2], to, |at| {
            let factor = |side: usize| {
                self.promote(operands[side].get(&project(at, &op.maps[side])), operands[side].ty.element())
            };
            Ok((factor(0)?, Some(factor(1)?)))
        })
    }

    /// Combines the term at each active point of `space`, a lane or the product of two, into the lane of `acc`
    /// that the `kept` indices name.
    fn accumulate(
        &self,
        kind: Combiner,
        space: &[usize],
        kept: &[i64],
        acc: &Array,
        to: &Layout,
        term: impl Fn(&[usize]) -> Result<(Lane, Option<Lane>), Stop>,
    ) -> Result<Array, Stop> {
        let e = self.e;
        e.spend(space.iter().fold(2, |steps, &size| size.saturating_mul(steps)))?;
        let rounds = Format::of(self.element).filter(|_| matches!(kind, Combiner::Add | Combiner::Mul));
        let number = |lane: Lane| floats::exactly(e, lane.bits, rounds?);
        let mut lanes = acc.lanes.to_vec();
        let mut spreads: Vec<_> =
            lanes.iter().map(|&acc| Spread::NONE.with(kind, number(acc)?, 1.0)).collect();
        each_point(space, |at| {
            let into = offset(&acc.shape, &project(at, kept));
            let total = lanes[into];
            lanes[into] = self.if_active(at, total, || {
                let (a, b) = term(at)?;
                spreads[into] =
                    spreads[into].and_then(|it| it.with(kind, number(a)?, b.map_or(Some(1.0), number)?));
                self.combine(kind, total, b.map_or(Ok(a), |b| self.combine(Combiner::Mul, a, b))?)
            })?;
            Ok(())
        })?;
        let marked = |(lane, spread): (Lane, Option<Spread>)| match rounds {
            Some(format) if !spread.is_some_and(|it| it.fits(format)) => floats::reordered(e, lane),
            _ => lane,
        };
        Ok(to.collect(lanes.into_iter().zip(spreads).map(marked)))
    }

    fn mask_at(&self, at: &[usize]) -> Result<Lane, Stop> {
        match self.mask {
            None => Ok(self.e.boolean(Bit::TRUE)),
            Some(mask) if lies_in(at, &mask.shape) => Ok(mask.get(at)),
            Some(_) => Err(Stop::Unknown("its mask does not fit it")),
        }
    }

    fn if_active(
        &self,
        at: &[usize],
        otherwise: Lane,
        then: impl FnOnce() -> Result<Lane, Stop>,
    ) -> Result<Lane, Stop> {
        let is_on = self.mask_at(at)?;
        Ok(self.e.select(is_on, if self.e.truth(is_on).may_hold() { then()? } else { otherwise }, otherwise))
    }

    /// A contraction extends its factors to the accumulator's type, integers by their sign.
    fn promote(&self, lane: Lane, from: Type) -> Result<Lane, Stop> {
        let function = match (from.kind(), self.is_float()) {
            _ if from == self.element => return Ok(lane),
            (TypeKind::Float(_), true) => Function::ExtF,
            (TypeKind::Int(..), false) => Function::ExtSI,
            _ => return Err(Stop::Unknown("it mixes kinds of numbers")),
        };
        self.e.apply(function.into(), from, self.element, &[lane])
    }

    fn combine(&self, kind: Combiner, a: Lane, b: Lane) -> Result<Lane, Stop> {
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
        self.apply(function, &[a, b])
    }

    fn apply(&self, function: Function, lanes: &[Lane]) -> Result<Lane, Stop> {
        let flags = Flags { fastmath: self.fastmath, ..Flags::default() };
        self.e.apply(Lanewise { function, flags }, self.element, self.element, lanes)
    }

    /// The reduction of no lanes. MLIR does not say what that is for the minimum or maximum of floats.
    fn neutral(&self, kind: Combiner) -> Lane {
        let (e, width) = (self.e, self.e.width(self.element));
        Lane::from(match kind {
            Combiner::Mul if self.is_float() => match Format::of(self.element) {
                Some(format) => e.constant(&format.nearest(1.0), width),
                None => return self.poison(),
            },
            Combiner::Add | Combiner::Or | Combiner::Xor | Combiner::MaxUI => e.integer(0, width),
            Combiner::Mul => e.integer(1, width),
            Combiner::And | Combiner::MinUI => e.integer(-1, width),
            Combiner::MaxSI => e.sign_bit(width),
            Combiner::MinSI => e.sub(e.sign_bit(width), e.integer(1, width)),
            Combiner::MinNumF | Combiner::MaxNumF | Combiner::MinimumF | Combiner::MaximumF => {
                return self.poison();
            }
        })
    }

    fn poison(&self) -> Lane {
        self.e.poison(self.e.width(self.element))
    }

    fn is_float(&self) -> bool {
        matches!(self.element.kind(), TypeKind::Float(_))
    }
}

/// Bounds on some known floats, which tell whether they combine without rounding in every order, fused or not.
#[derive(Clone, Copy)]
struct Spread {
    /// Each partial result is a multiple of 2 to this power.
    unit: i32,
    /// None is larger in magnitude.
    reach: f64,
}

impl Spread {
    const NONE: Spread = Spread { unit: 0, reach: 0.0 };

    /// With the term `a * b`.
    fn with(self, kind: Combiner, a: f64, b: f64) -> Option<Spread> {
        let term =
            Some((a * b).abs()).filter(|term| term.is_finite() && a.abs().mul_add(b.abs(), -term) == 0.0)?;
        if kind == Combiner::Mul {
            return (term.fract() == 0.0)
                .then(|| Spread { reach: self.reach.max(1.0) * term.max(1.0), ..self });
        }
        let (digits, exponent, _) = num_traits::Float::integer_decode(term);
        let unit = if term == 0.0 { 0 } else { i32::from(exponent) + digits.trailing_zeros() as i32 };
        Some(Spread { unit: self.unit.min(unit), reach: self.reach + term })
    }

    fn fits(self, format: Format) -> bool {
        let (least, greatest) = format.exponents();
        let digits = format.precision().min(f64::MANTISSA_DIGITS) as i32;
        self.unit >= least && self.reach < f64::from((self.unit + digits).min(greatest)).exp2()
    }
}

fn project(at: &[usize], axes: &[i64]) -> Point {
    axes.iter().map(|&axis| at[axis as usize]).collect()
}
