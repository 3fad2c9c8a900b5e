//! Affine maps and sets, and the ops that compute indices. All numbers here have 64 bits.

use smallvec::SmallVec;

use super::evaluator::Evaluator;
use super::integers::{difference_overflows, rounded_quotient, sum_overflows};
use super::lane::Lane;
use super::{MISMATCH, Stop};
use crate::soundness::code::{IndexOp, Map, Mixed, Set, Step};
use crate::soundness::terms::{Bit, Test, Word};

pub type Numbers = SmallVec<[Lane; 4]>;

impl Evaluator<'_> {
    pub fn index_op(&self, op: &IndexOp, operands: &[Lane], results: usize) -> Result<Numbers, Stop> {
        let one = |lane| Ok(Numbers::from_slice(&[lane]));
        match op {
            IndexOp::Least(map) => one(self.extreme(map, operands, true)?),
            IndexOp::Greatest(map) => one(self.extreme(map, operands, false)?),
            IndexOp::Linearize { basis, disjoint } => {
                let count = operands
                    .len()
                    .checked_sub(basis.iter().filter(|size| size.is_none()).count())
                    .ok_or(MISMATCH)?;
                let (indices, dynamic) = operands.split_at(count);
                let sizes = inner_sizes(basis, dynamic, count)?;
                one(indices[1..].iter().zip(sizes).try_fold(indices[0], |outer, (&index, size)| {
                    let is_overlapping = self.and((*disjoint).into(), !self.below(index.bits, size.bits));
                    Ok(self.poison_if(
                        is_overlapping,
                        self.step(Step::Add, self.step(Step::Mul, outer, size)?, index)?,
                    ))
                })?)
            }
            IndexOp::Delinearize(basis) => {
                let (&(mut rest), dynamic) = operands.split_first().ok_or(MISMATCH)?;
                let mut indices = Numbers::new();
                for size in inner_sizes(basis, dynamic, results)?.into_iter().rev() {
                    indices.push(self.step(Step::Mod, rest, size)?);
                    rest = self.step(Step::FloorDiv, rest, size)?;
                }
                Ok(indices.into_iter().chain([rest]).rev().collect())
            }
        }
    }

    pub fn map(&self, map: &Map, operands: &[Lane]) -> Result<Numbers, Stop> {
        if operands.len() != map.inputs {
            return Err(MISMATCH);
        }
        let mut stack = Numbers::new();
        for &step in map.results.iter().flatten() {
            let next = match step {
                Step::Input(at) => operands[at],
                Step::Number(number) => Word::number(number).into(),
                _ => {
                    let (b, a) = stack.pop().zip(stack.pop()).ok_or(MISMATCH)?;
                    self.step(step, a, b)?
                }
            };
            stack.push(next);
        }
        Ok(stack)
    }

    /// The least or the greatest result of `map`.
    pub fn extreme(&self, map: &Map, operands: &[Lane], is_least: bool) -> Result<Lane, Stop> {
        let pick = |a: Lane, b: Lane| {
            let takes_a = if is_least { self.less(a.bits, b.bits) } else { self.less(b.bits, a.bits) };
            self.computed(self.choose(takes_a, a.bits, b.bits), &[a, b])
        };
        self.map(map, operands)?.into_iter().reduce(pick).ok_or(MISMATCH)
    }

    /// An `i1` that says whether the operands lie in `set`.
    pub fn contains(&self, set: &Set, operands: &[Lane]) -> Result<Lane, Stop> {
        let results = self.map(&set.map, operands)?;
        let holds = |(result, &is_equality): (&Lane, _)| {
            if is_equality { self.is(result.bits, 0) } else { !self.is_negative(result.bits) }
        };
        Ok(self.computed(self.boolean(self.all(results.iter().zip(&set.equalities).map(holds))), &results))
    }

    /// MLIR rearranges these as if they could not overflow. So a trial in which one does shows nothing.
    fn step(&self, step: Step, x: Lane, y: Lane) -> Result<Lane, Stop> {
        let (a, b) = (x.bits, y.bits);
        self.spend(2)?;
        let (bits, overflows) = match step {
            Step::Add => (self.add(a, b), sum_overflows(self, a, b)),
            Step::Sub => (self.sub(a, b), difference_overflows(self, a, b)),
            Step::Mul => (self.mul(a, b), self.test(Test::ProductOverflows { signed: true }, a, b)),
            _ => {
                self.steer(y, Bit::TRUE, "a division by poison")?;
                self.require(
                    self.less(Word::number(0), b),
                    "an affine division by a number that is not positive",
                )?;
                let quotient = rounded_quotient(self, a, b, step == Step::CeilDiv);
                (if step == Step::Mod { self.sub(a, self.mul(quotient, b)) } else { quotient }, Bit::FALSE)
            }
        };
        let at_run_time = self.resize(bits, self.data_layout.get().index_bits.min(64), true);
        let overflows = self.or(overflows, !self.equal(self.resize(at_run_time, 64, true), bits));
        if overflows == Bit::TRUE {
            return Err(Stop::Overflow);
        }
        Ok(self.poison_if(overflows, self.computed(bits, &[x, y])))
    }
}

/// Each number of `list`, with the next of `operands` for each that is dynamic.
pub fn filled(list: &Mixed, operands: &mut impl Iterator<Item = Lane>) -> Result<Numbers, Stop> {
    list.iter()
        .map(|number| number.map(|it| Word::number(it).into()).or_else(|| operands.next()).ok_or(MISMATCH))
        .collect()
}

/// The sizes of all but the first of `count` dimensions. A basis may give that one too.
fn inner_sizes(basis: &Mixed, dynamic: &[Lane], count: usize) -> Result<Numbers, Stop> {
    let sizes = filled(basis, &mut dynamic.iter().copied())?;
    match (sizes.len() + 1).checked_sub(count) {
        Some(outer @ ..=1) if count > 0 => Ok(sizes[outer..].into()),
        _ => Err(MISMATCH),
    }
}
