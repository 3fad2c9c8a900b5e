//! A target as the search sees it.

use super::portable::WIDEST_REGISTER_BITS;
use super::{Cost, Cpu, Table, Target};
use crate::ir::{Op, Position, Type};

/// A target, less the ops that the user forbids, with what the search needs to know of it.
pub struct Prices<'a> {
    target: &'a dyn Target,
    forbidden: &'a [String],
    /// That of the CPU into whose registers code is cut.
    table: Option<&'a Table>,
    /// What the cheapest kind of move costs, which bounds a search from below.
    pub unit: Cost,
    /// What a small shuffle costs, as a measure of one move.
    pub shuffle: Cost,
    /// Whether it has [`Op::Concat`].
    pub concatenates: bool,
    /// Whether it has shape_casts and shuffles.
    pub flattens: bool,
    /// Pieces of arithmetic are joined up to this width.
    pub register_bits: u64,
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
        let table = target.cpu().map(Cpu::table);
        let register_bits = table.map_or(WIDEST_REGISTER_BITS, |table| table.bits.into());
        let mut prices =
            Prices { target, forbidden, table, unit, shuffle, concatenates, flattens: false, register_bits };
        prices.flattens = prices
            .of_new(&Op::ShapeCast, &[square], Type::fixed(&[4], lane))
            .and(prices.of_new(&swap, &[pair, pair], pair))
            .is_some();
        prices
    }

    pub fn of(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        self.target.price(op, operands, result)
    }

    /// Whether `op` is one that the cutting into registers makes best, so that no recipe need try.
    pub fn is_step(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        self.table.is_some_and(|table| table.is_step(op, operands, result))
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
