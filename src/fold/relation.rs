//! The predicates of `arith.cmpi` and `arith.cmpf`.

use std::cmp::Ordering;

/// An integer predicate, as the orderings for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub signed: bool,
}

/// Whether each predicate holds for less, equal and greater, in the order of `arith::CmpIPredicate`.
const INTEGER: [Relation; 10] = {
    const fn relation([less, equal, greater]: [u8; 3], signed: bool) -> Relation {
        Relation { less: less == 1, equal: equal == 1, greater: greater == 1, signed }
    }
    [
        relation([0, 1, 0], false),
        relation([1, 0, 1], false),
        relation([1, 0, 0], true),
        relation([1, 1, 0], true),
        relation([0, 0, 1], true),
        relation([0, 1, 1], true),
        relation([1, 0, 0], false),
        relation([1, 1, 0], false),
        relation([0, 0, 1], false),
        relation([0, 1, 1], false),
    ]
};

impl Relation {
    pub const SIGNED_LESS: Relation = INTEGER[2];

    pub fn of(predicate: u8) -> Self {
        INTEGER[usize::from(predicate)]
    }

    /// Its number, if `arith.cmpi` has one for it.
    pub fn predicate(self) -> Option<u8> {
        let signed = self.signed && self.is_order();
        (0..)
            .zip(INTEGER)
            .find_map(|(number, known)| (known == Relation { signed, ..self }).then_some(number))
    }

    pub fn holds(self, ordering: Ordering) -> bool {
        match ordering {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }

    /// Whether it tells less from greater, which `eq` and `ne` do not.
    pub fn is_order(self) -> bool {
        self.less != self.greater
    }

    /// The same test, for operands that changed places.
    pub fn swapped(self) -> Self {
        Relation { less: self.greater, greater: self.less, ..self }
    }

    pub fn inverse(self) -> Self {
        Relation { less: !self.less, equal: !self.equal, greater: !self.greater, ..self }
    }
}

/// For each `arith::CmpFPredicate`, the outcomes for which it holds: unordered, less, greater, equal.
const FLOAT: [u8; 16] = [
    0b0000, 0b0001, 0b0010, 0b0011, 0b0100, 0b0101, 0b0110, 0b0111, 0b1001, 0b1010, 0b1011, 0b1100, 0b1101,
    0b1110, 0b1000, 0b1111,
];

pub fn float_predicate_holds(predicate: u8, ordering: Option<Ordering>) -> bool {
    let outcome = match ordering {
        None => 0b1000,
        Some(Ordering::Less) => 0b0100,
        Some(Ordering::Greater) => 0b0010,
        Some(Ordering::Equal) => 0b0001,
    };
    FLOAT[usize::from(predicate)] & outcome != 0
}

/// The float predicate that holds exactly where this one does not.
pub fn inverse_float_predicate(predicate: u8) -> Option<u8> {
    let outcomes = FLOAT[usize::from(predicate)] ^ 0b1111;
    (0..).zip(FLOAT).find_map(|(number, known)| (known == outcomes).then_some(number))
}
