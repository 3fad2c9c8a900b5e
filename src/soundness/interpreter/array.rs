//! Scalars and vectors at run time: a lane for each multi-index.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Stop;
use super::lane::Lane;
use crate::ir::Type;

/// A multi-index, or the sizes that bound one.
pub type Point = SmallVec<[usize; 4]>;

/// A scalar or a vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub ty: Type,
    pub shape: Point,
    /// In row-major order.
    pub lanes: Rc<[Lane]>,
}

impl Array {
    pub fn of_scalar(ty: Type, lane: Lane) -> Self {
        Array { ty, shape: Point::new(), lanes: Rc::new([lane]) }
    }

    #[inline]
    pub fn get(&self, at: &[usize]) -> Lane {
        self.lanes[offset(&self.shape, at)]
    }

    /// The lane of a scalar.
    #[inline]
    pub fn scalar(&self) -> Lane {
        self.lanes[0]
    }
}

/// A scalar or vector type at one vscale.
#[derive(Clone, Debug)]
pub struct Layout {
    pub ty: Type,
    pub shape: Point,
}

impl Layout {
    pub fn lanes(&self) -> usize {
        self.shape.iter().product()
    }

    /// The array with these lanes, in row-major order.
    pub fn collect(&self, lanes: impl IntoIterator<Item = Lane>) -> Array {
        Array { ty: self.ty, shape: Point::from_slice(&self.shape), lanes: lanes.into_iter().collect() }
    }

    pub fn splat(&self, lane: Lane) -> Array {
        self.collect(std::iter::repeat_n(lane, self.lanes()))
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
