//! Ops with their types, interned, so that all that follows from those is worked out once.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::targets::{Cost, Prices, Target};
use crate::ir::{Effect, Ir, Op, OpId, Type, TypeKind};
use crate::ops::{self, Meaning};

/// The most lanes of a result for which a head lists where each comes from.
const PICKED_LANES: u32 = 64;

/// An op with its operand and result types. Its number depends on what a thread has seen, so nothing else may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Head(u32);

#[derive(Debug)]
pub struct HeadData {
    pub op: Op,
    /// The type of each result, or [`no_result`].
    pub ty: Type,
    pub operands: SmallVec<[Type; 2]>,
    pub price: Cost,
    /// Whether it is valid and means something.
    pub is_defined: bool,
    /// Whether it is defined, and the target lets it be introduced.
    pub is_allowed: bool,
    pub effect: Effect,
    /// Whether it is a [step](Prices::is_step) of a CPU.
    pub is_step: bool,
    /// Whether it has a lane map.
    pub has_map: bool,
    /// That of its first result, as an operand and a lane of it for each lane, if it is short and has no poison. A
    /// splat has one entry.
    pub picks: Box<[(u32, u32)]>,
    hash: u64,
}

#[derive(Debug, Default)]
pub struct Heads {
    table: HashTable<Head>,
    data: Vec<HeadData>,
}

/// The type that stands in for the result of a store.
pub fn no_result() -> Type {
    static NO_RESULT: LazyLock<Type> = LazyLock::new(|| Type::new(TypeKind::Other("()".into())));
    *NO_RESULT
}

/// What `target` charges for `op`. Literals and opaque ops are free.
pub fn price_of(ir: &Ir, op: OpId, target: &dyn Target) -> Cost {
    let op = &ir[op];
    let result = op.results.get(0).map_or(Some(no_result()), |value| ir[value].ty);
    let is_priced = *op.op != Op::Opaque && !op.op.is_literal();
    let types = is_priced.then(|| ir.types(op.operands.iter().copied()).zip(result)).flatten();
    let times = if *op.op == Op::ToElements { op.results.len() as u64 } else { 1 };
    types.map_or(Cost::ZERO, |(operands, result)| target.price(&op.op, &operands, result) * times)
}

impl Heads {
    pub fn intern(&mut self, op: &Op, operands: &[Type], ty: Type, prices: &Prices) -> Head {
        let (hash, data) = (FxBuildHasher.hash_one((op, operands, ty)), &mut self.data);
        let is_same = |head: &Head| {
            let known = &data[head.0 as usize];
            known.hash == hash && known.ty == ty && known.operands[..] == *operands && known.op == *op
        };
        if let Some(&head) = self.table.find(hash, is_same) {
            return head;
        }
        let head = Head(data.len() as u32);
        data.push(HeadData::new(op, operands, ty, prices, hash));
        self.table.insert_unique(hash, head, |head| data[head.0 as usize].hash);
        head
    }

    pub fn len(&self) -> usize {
        self.data.len()
    }
}

impl std::ops::Index<Head> for Heads {
    type Output = HeadData;

    #[inline]
    fn index(&self, head: Head) -> &HeadData {
        &self.data[head.0 as usize]
    }
}

impl HeadData {
    fn new(op: &Op, operands: &[Type], ty: Type, prices: &Prices, hash: u64) -> Self {
        let is_defined = check(op, operands, ty) == Ok(Meaning::Defined);
        let is_nothing = *op == Op::Poison && ty == no_result();
        let map = is_defined.then(|| ops::lane_map(op, operands, ty, 0)).flatten();
        let short = ty.sample_lanes().filter(|&lanes| lanes <= PICKED_LANES && operands.len() <= 2);
        let mut picks =
            map.as_ref().zip(short).and_then(|(map, lanes)| map.listed(lanes)).unwrap_or_default();
        if picks.iter().all(|&pick| pick == picks[0]) {
            picks.truncate(1);
        }
        HeadData {
            op: op.clone(),
            picks: picks.into(),
            ty,
            operands: operands.into(),
            price: if is_defined { prices.of(op, operands, ty) } else { Cost::ZERO },
            is_defined,
            is_allowed: is_nothing || is_defined && *op != Op::ToElements && prices.allows(op, operands, ty),
            effect: op.effect(operands.iter().copied()),
            is_step: is_defined && prices.is_step(op, operands, ty),
            has_map: map.is_some(),
            hash,
        }
    }

    /// Whether some operands make it undefined, so that it must not run where or on what it did not.
    pub fn can_trap(&self) -> bool {
        matches!(self.op, Op::Lanewise(op) if op.function.can_trap())
    }

    pub fn commutes(&self) -> bool {
        matches!(self.op, Op::Lanewise(op) if op.function.commutes())
            || matches!(self.op, Op::Elementwise { commutes: true, .. })
    }
}

/// The type rule of an op whose results all have the type `ty`.
pub fn check(op: &Op, operands: &[Type], ty: Type) -> Result<Meaning, ops::TypeError> {
    let results = match (op, operands) {
        (Op::ToElements, [vector]) => vector.sample_lanes().unwrap_or(0) as usize,
        (Op::Deinterleave, _) => 2,
        (Op::Poison, _) => 1,
        _ => usize::from(ty != no_result()),
    };
    ops::check(op, operands, &SmallVec::<[Type; 2]>::from_elem(ty, results))
}
