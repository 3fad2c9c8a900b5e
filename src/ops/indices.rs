//! The indices of extracts and inserts: from lanes to positions, and from dynamic to static.

use smallvec::SmallVec;

use crate::ir::{Dim, Index, Ints, Op, Position, Type};

pub type Coordinates = SmallVec<[u32; 4]>;

pub fn coordinates(mut lane: u32, shape: &[u32]) -> Coordinates {
    let mut at = Coordinates::from_slice(shape);
    for index in at.iter_mut().skip(1).rev() {
        (*index, lane) = (lane % *index, lane / *index);
    }
    if let Some(outermost) = at.first_mut() {
        *outermost = lane;
    }
    at
}

/// The first `depth` indices of `lane` in a vector, if a static position can name them.
pub fn static_position(lane: u32, vector: Type, depth: usize) -> Option<Position> {
    vector.sample_lanes()?;
    position_at(&coordinates(lane, vector.sample_shape())[..depth], vector)
}

/// The static position with these indices, if they are in range whatever vscale is.
pub fn position_at(at: &[u32], vector: Type) -> Option<Position> {
    let index = |(&index, dim): (&u32, &Dim)| (u64::from(index) < dim.size).then_some(i64::from(index));
    Some(Position::at(&at.iter().zip(vector.dims()).map(index).collect::<Option<Ints>>()?))
}

/// The position of an extract or insert.
pub fn position(op: &Op) -> Option<&Position> {
    if let Op::Extract(at) | Op::Insert(at) = op { Some(at) } else { None }
}

/// How many operands of an extract or insert come before its indices. The last of them is the vector.
pub fn value_operands(op: &Op) -> usize {
    if matches!(op, Op::Insert(_)) { 2 } else { 1 }
}

/// The static position for a constant index. A large one may be in range for a scalable dimension.
pub fn static_index(dim: Dim, index: i64) -> Option<i64> {
    match u64::try_from(index) {
        Ok(lane) if lane < dim.size => Some(index),
        Ok(_) if dim.scalable => None,
        _ => Some(Position::POISON),
    }
}

/// An extract or insert into `vector` with each dynamic index replaced for which `decide` gives a position, if
/// there is one.
pub fn replace_indices<V: Copy>(
    op: &Op,
    operands: &[V],
    vector: Type,
    decide: impl Fn(Dim, V) -> Option<i64>,
) -> Option<(Op, SmallVec<[V; 4]>)> {
    let (values, indices) = operands.split_at(value_operands(op));
    let (mut kept, mut indices) = (SmallVec::from_slice(values), indices.iter());
    let mut fold = |(index, &dim)| {
        let Some(&operand) = (index == Index::Dynamic).then(|| indices.next()).flatten() else {
            return index;
        };
        decide(dim, operand).map(Index::Static).unwrap_or_else(|| {
            kept.push(operand);
            Index::Dynamic
        })
    };
    let at = position(op)?.indices().zip(vector.dims()).map(&mut fold).collect();
    let op = if matches!(op, Op::Insert(_)) { Op::Insert(at) } else { Op::Extract(at) };
    (kept.len() < operands.len()).then_some((op, kept))
}

#[cfg(test)]
mod tests {
    use super::{position_at, replace_indices};
    use crate::ir::{Dim, Op, Position, Type};

    #[test]
    fn a_static_position_reaches_only_the_first_block_of_a_scalable_dimension() {
        let vector = Type::vector(&[Dim::fixed(2), Dim::scalable(4)], Type::f32());
        assert_eq!(position_at(&[1, 3], vector), Some(Position::at(&[1, 3])));
        assert_eq!(position_at(&[1, 4], vector), None);
    }

    #[test]
    fn an_op_is_replaced_only_if_one_of_its_indices_is_decided() {
        let extract = |at: [i64; 2]| Op::Extract(Position::at(&at));
        let replace = |operands: [&'static str; 3]| {
            let (op, vector) = (extract([Position::DYNAMIC; 2]), Type::fixed(&[2, 4], Type::f32()));
            let replaced = replace_indices(&op, &operands, vector, |_, index| index.parse().ok());
            replaced.map(|(op, operands)| (op, operands.into_vec()))
        };
        assert_eq!(replace(["v", "i", "3"]), Some((extract([Position::DYNAMIC, 3]), vec!["v", "i"])));
        assert_eq!(replace(["v", "i", "j"]), None);
    }
}
