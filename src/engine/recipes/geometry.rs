//! Boxes of lanes inside a vector, and the ops that read and write them.

use smallvec::SmallVec;

use crate::ir::{Dim, Ints, Op, Position, Type};
use crate::ops::{self, Axis, Coordinates, LaneMap, View, coordinates, position_at, static_position};

/// A part of a vector that one op can read or write.
#[derive(Clone)]
pub struct Piece {
    pub ty: Type,
    whole: Type,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Row(Position),
    Slice(Ints),
}

impl Piece {
    /// The row of `whole` that holds `lane`, under `depth` indices.
    pub fn row(whole: Type, lane: u32, depth: usize) -> Option<Piece> {
        Some(Piece { ty: whole.row(depth), whole, place: Place::Row(static_position(lane, whole, depth)?) })
    }

    /// The piece of type `ty` whose lane `inner` is lane `outer` of `whole`, as a row if it is one.
    pub fn aligned(whole: Type, outer: u32, ty: Type, inner: u32) -> Option<Piece> {
        let depth = whole.rank().checked_sub(ty.rank())?;
        let mut origin = coordinates(outer, whole.sample_shape());
        let inner = coordinates(inner, ty.sample_shape());
        for (axis, (&index, &size)) in inner.iter().zip(ty.sample_shape()).enumerate() {
            let start = origin[depth + axis].checked_sub(index)?;
            origin[depth + axis] =
                Some(start).filter(|start| start + size <= whole.sample_shape()[depth + axis])?;
        }
        let fits = |(part, all): (&Dim, &Dim)| part == all || !part.scalable && !all.scalable;
        if ty.is_vector() && ty.rank() == 0 || !ty.dims().iter().zip(&whole.dims()[depth..]).all(fits) {
            return None;
        }
        let at = position_at(&origin, whole)?;
        let is_row = ty.dims() == &whole.dims()[depth..];
        let place =
            if is_row { Place::Row(Position::at(&at.raw()[..depth])) } else { Place::Slice(at.raw().into()) };
        Some(Piece { ty, whole, place })
    }

    pub fn extract(&self) -> Op {
        match &self.place {
            Place::Row(at) => Op::Extract(at.clone()),
            Place::Slice(offsets) => Op::ExtractSlice(offsets.clone()),
        }
    }

    pub fn insert(&self) -> Op {
        match &self.place {
            Place::Row(at) => Op::Insert(at.clone()),
            Place::Slice(offsets) => Op::InsertSlice(offsets.clone()),
        }
    }

    /// Its lanes in the whole.
    pub fn window(&self) -> Option<View> {
        match ops::lane_map(&self.insert(), &[self.ty, self.whole], self.whole, 0)? {
            LaneMap::Overwrite(window) => Some(window),
            _ => None,
        }
    }
}

/// The smallest box around some lanes of a vector.
pub struct Bounds {
    whole: Type,
    low: Coordinates,
    high: Coordinates,
}

impl Bounds {
    pub fn around(whole: Type, lanes: impl Iterator<Item = u32> + Clone) -> Option<Bounds> {
        lanes.clone().next()?;
        let mut bounds = Bounds { whole, low: Coordinates::new(), high: Coordinates::new() };
        for Axis { size, stride } in View::whole(whole.sample_shape()).axes {
            let (mut low, mut high) = (u32::MAX, 0);
            for index in lanes.clone().map(|lane| lane / stride % size) {
                (low, high) = (low.min(index), high.max(index));
                if high - low == size - 1 {
                    break;
                }
            }
            bounds.low.push(low);
            bounds.high.push(high);
        }
        Some(bounds)
    }

    /// How many leading indices all the lanes share.
    pub fn depth(&self) -> usize {
        self.low.iter().zip(&self.high).take_while(|(low, high)| low == high).count()
    }

    /// The row that holds the box, under `depth` indices, if that is not the whole.
    pub fn row(&self, depth: usize) -> Option<Piece> {
        let place = Place::Row(position_at(&self.low[..depth], self.whole).filter(|_| depth > 0)?);
        Some(Piece { ty: self.whole.row(depth), whole: self.whole, place })
    }

    /// The slice that holds the box, without its first `depth` dimensions, if that is not the whole.
    pub fn slice(&self, depth: usize) -> Option<Piece> {
        let (mut dims, mut low) = (SmallVec::<[Dim; 4]>::from_slice(self.whole.dims()), self.low.clone());
        for (axis, dim) in dims.iter_mut().enumerate().skip(depth) {
            if dim.scalable {
                low[axis] = 0;
            } else {
                dim.size = u64::from(self.high[axis] - self.low[axis] + 1);
            }
        }
        let offsets =
            position_at(&low, self.whole).filter(|_| dims[depth..] != self.whole.dims()[depth..])?;
        Some(Piece {
            ty: self.whole.with_dims(&dims[depth..]),
            whole: self.whole,
            place: Place::Slice(offsets.raw().into()),
        })
    }
}
