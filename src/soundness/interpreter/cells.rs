//! The contents of a buffer or a tensor. Only written cells are stored, so its size does not matter.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::evaluator::Evaluator;
use super::lane::Lane;
use super::{Input, Stop};
use crate::ir::{Constant, OpId, Type};
use crate::soundness::keys::digest;
use crate::soundness::terms::{Bit, Word};

/// One number for a cell of a buffer, and the indices for one of a tensor.
pub type Address = SmallVec<[Word; 2]>;

#[derive(Clone, Debug)]
pub struct Cells {
    /// A scalar type.
    pub element: Type,
    pub start: Start,
    /// The writes up to the latest whose address or guard is not known.
    log: Vec<Write>,
    /// Those since.
    recent: IndexMap<Address, (Lane, OpId), FxBuildHasher>,
}

/// What the cells hold until they are written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    Input(Input),
    Poison,
    /// With the sizes that bound an address.
    Constant(Constant, SmallVec<[u64; 2]>),
}

#[derive(Clone, Debug)]
pub struct Write {
    pub guard: Bit,
    pub address: Address,
    pub lane: Lane,
    pub op: OpId,
}

impl Cells {
    pub fn new(element: Type, start: Start) -> Self {
        Cells { element, start, log: Vec::new(), recent: IndexMap::default() }
    }

    /// The number of writes that it keeps.
    pub fn len(&self) -> usize {
        self.log.len() + self.recent.len()
    }

    /// Oldest first.
    pub fn writes(&self) -> impl DoubleEndedIterator<Item = Write> {
        let write = |(address, &(lane, op)): (&Address, _)| Write {
            guard: Bit::TRUE,
            address: address.clone(),
            lane,
            op,
        };
        self.log.iter().cloned().chain(self.recent.iter().map(write))
    }

    /// The op that last wrote to a known address.
    pub fn writer(&self, address: &[Word]) -> Option<OpId> {
        self.recent.get(address).map(|&(_, op)| op)
    }

    /// Equal for two that were made in the same way.
    pub fn digest(&self) -> u64 {
        let start = match &self.start {
            Start::Input(input) => input.key,
            Start::Poison => 0,
            Start::Constant(lanes, _) => digest(lanes),
        };
        self.writes().fold(start, |all, write| digest((all, write.guard, write.address, write.lane)))
    }

    pub fn write(&mut self, write: Write) {
        match write.guard {
            Bit::FALSE => {}
            Bit::TRUE if is_known(&write.address) => {
                _ = self.recent.insert(write.address, (write.lane, write.op))
            }
            _ => {
                let recent = self.recent.drain(..);
                self.log.extend(recent.map(|(address, (lane, op))| Write {
                    guard: Bit::TRUE,
                    address,
                    lane,
                    op,
                }));
                self.log.push(write);
            }
        }
    }

    pub fn read(&self, e: &Evaluator, address: &[Word]) -> Result<Lane, Stop> {
        e.spend(4)?;
        if let Some(&(lane, _)) = self.recent.get(address) {
            return Ok(lane);
        }
        let mut later = Vec::new();
        let mut last = None;
        for write in
            self.writes().rev().take(if self.log.is_empty() && is_known(address) { 0 } else { usize::MAX })
        {
            e.spend(4)?;
            match e.and(write.guard, same_address(e, &write.address, address)) {
                Bit::FALSE => {}
                Bit::TRUE => {
                    last = Some(write.lane);
                    break;
                }
                hits => later.push((hits, write.lane)),
            }
        }
        let first = last.map_or_else(|| self.initial(e, address), Ok)?;
        Ok(later.into_iter().rev().fold(first, |old, (hits, new)| e.either(hits, new, old)))
    }

    fn initial(&self, e: &Evaluator, address: &[Word]) -> Result<Lane, Stop> {
        let poison = || e.poison(e.width(self.element));
        let (lanes, shape) = match &self.start {
            Start::Input(input) => return Ok(e.input_lane(*input, 0, address, self.element)),
            Start::Constant(Constant::Splat(bits), _) => return Ok(e.literal(bits, self.element)),
            Start::Constant(Constant::Dense(lanes), shape) => (lanes, shape),
            _ => return Ok(poison()),
        };
        let deeper =
            |outer, (&index, &size): (&Word, &u64)| e.add(e.mul(outer, Word::number(size as i64)), index);
        let number = address.iter().zip(shape).fold(Word::number(0), deeper);
        if let Some(number) = number.value() {
            return Ok(lanes.get(number as usize).map_or_else(poison, |bits| e.literal(bits, self.element)));
        }
        lanes.iter().enumerate().try_fold(poison(), |others, (at, bits)| {
            e.spend(4).map(|()| e.either(e.is(number, at as i64), e.literal(bits, self.element), others))
        })
    }

    /// The cells that are `then` where `condition` holds, and elsewhere `otherwise`.
    pub fn either(e: &Evaluator, condition: Bit, then: &Cells, otherwise: &Cells) -> Result<Cells, Stop> {
        if then.start != otherwise.start {
            return Err(Stop::NeedsValue);
        }
        e.spend(8 * (then.len() + otherwise.len()))?;
        let mut cells = Cells::new(then.element, then.start.clone());
        for (holds, side) in [(condition, then), (!condition, otherwise)] {
            side.writes().for_each(|write| cells.write(Write { guard: e.and(holds, write.guard), ..write }));
        }
        Ok(cells)
    }
}

pub fn is_known(address: &[Word]) -> bool {
    address.iter().all(|index| index.value().is_some())
}

pub fn same_address(e: &Evaluator, a: &[Word], b: &[Word]) -> Bit {
    e.all(a.iter().zip(b).map(|(&a, &b)| e.equal(a, b)))
}
