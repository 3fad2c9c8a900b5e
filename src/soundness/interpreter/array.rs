//! Scalars and vectors at run time: a lane for each multi-index.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Stop;
use crate::ir::{Bits, Type};

/// A multi-index, or the sizes that bound one.
pub type Point = SmallVec<[usize; 4]>;

/// A scalar or a vector.
#[derive(Clone, Debug)]
pub struct Array {
    pub ty: Type,
    pub shape: Point,
    /// In row-major order.
    pub lanes: Rc<[Lane]>,
}

/// What one lane holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    Poison,
    Bits(Bits),
    /// A NaN that arithmetic made. Hardware differs on its sign and payload, so any NaN refines it.
    Nan,
    /// In a symbolic run: a lane of an input, or a function of such lanes.
    Symbol(u64),
}

impl Lane {
    /// Its value as a signed number of `width` bits, saturated; `None` if it is poison.
    pub fn number(&self, width: u32) -> Result<Option<i64>, Stop> {
        match self {
            Lane::Bits(bits) => Ok(Some(super::int::saturated(bits, width))),
            Lane::Symbol(_) => Err(Stop::NeedsValue),
            Lane::Poison | Lane::Nan => Ok(None),
        }
    }

    /// Its value as an `i1`; `None` if it is poison.
    pub fn truth(&self) -> Result<Option<bool>, Stop> {
        Ok(self.number(1)?.map(|number| number != 0))
    }
}

impl<T: Into<Bits>> From<T> for Lane {
    fn from(bits: T) -> Self {
        Lane::Bits(bits.into())
    }
}

impl Array {
    pub fn get(&self, at: &[usize]) -> &Lane {
        &self.lanes[offset(&self.shape, at)]
    }

    /// The lane of a scalar.
    pub fn scalar(&self) -> &Lane {
        &self.lanes[0]
    }

    /// Its value as an `index`; `None` if it is poison.
    pub fn index(&self) -> Result<Option<i64>, Stop> {
        self.scalar().number(64)
    }
}

/// A scalar or vector type at one vscale.
#[derive(Clone, Debug)]
pub struct Layout {
    pub ty: Type,
    pub shape: Point,
}

impl Layout {
    pub fn scalar(ty: Type) -> Self {
        Layout { ty, shape: Point::new() }
    }

    pub fn lanes(&self) -> usize {
        self.shape.iter().product()
    }

    /// The array with these lanes, in row-major order.
    pub fn collect(&self, lanes: impl IntoIterator<Item = Lane>) -> Array {
        Array { ty: self.ty, shape: self.shape.clone(), lanes: lanes.into_iter().collect() }
    }

    pub fn splat(&self, lane: Lane) -> Array {
        self.fill(|_| lane.clone())
    }

    /// The array whose lane at each multi-index is `lane` of that index.
    pub fn fill(&self, mut lane: impl FnMut(&[usize]) -> Lane) -> Array {
        let mut at = Point::from_elem(0, self.shape.len());
        self.collect((0..self.lanes()).map(|_| {
            let lane = lane(&at);
            advance(&mut at, &self.shape);
            lane
        }))
    }

    pub fn try_fill(&self, mut lane: impl FnMut(&[usize]) -> Result<Lane, Stop>) -> Result<Array, Stop> {
        let mut lanes = Vec::with_capacity(self.lanes());
        each_point(&self.shape, |at| lane(at).map(|lane| lanes.push(lane)))?;
        Ok(self.collect(lanes))
    }
}

/// Visits every multi-index of a shape in row-major order.
pub fn each_point<E>(shape: &[usize], mut visit: impl FnMut(&[usize]) -> Result<(), E>) -> Result<(), E> {
    let mut at = Point::from_elem(0, shape.len());
    for _ in 0..shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size)) {
        visit(&at)?;
        advance(&mut at, shape);
    }
    Ok(())
}

/// The row-major number of a multi-index.
pub fn offset(shape: &[usize], at: &[usize]) -> usize {
    debug_assert!(lies_in(at, shape));
    at.iter().zip(shape).fold(0, |offset, (index, size)| offset * size + index)
}

pub fn lies_in(at: &[usize], shape: &[usize]) -> bool {
    at.len() == shape.len() && at.iter().zip(shape).all(|(index, size)| index < size)
}

fn advance(at: &mut [usize], shape: &[usize]) {
    for (index, &size) in at.iter_mut().zip(shape).rev() {
        *index += 1;
        if *index < size {
            return;
        }
        *index = 0;
    }
}
