//! Recipes: the cheapest moves that put wanted lanes in place, whatever the input looked like.
//!
//! The search is branch and bound over the last op. It knows values only as [`Holder`]s of lanes.

mod direct;
mod elements;
mod geometry;
mod inserts;
mod reshapes;
mod shuffles;
mod want;

use smallvec::SmallVec;

use super::graph::{Lane, LaneStore, Lanes, TABLE_LANES};
use super::lowering::is_array_of_vectors;
use super::target::{Cost, Prices};
use crate::ir::{Constant, Op, Type};
use crate::ops::{self, Meaning};

pub use geometry::static_position;
pub use want::{Pick, Picks, Want};

/// A search may look at this many lanes for each lane that is wanted, and at `BASE_FUEL` more.
const FUEL_PER_LANE: usize = 24;
const BASE_FUEL: usize = 256;
/// Beyond a few passes over the lanes, it may look at no more than this many for each op that could go.
const FUEL_PER_OP: usize = 128;

/// A value that exists already, or one that a recipe makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Existing(u32),
    /// An index into the search's steps.
    Step(u32),
}

/// One op of a recipe.
#[derive(Clone, Debug)]
pub struct Step {
    pub op: Op,
    pub which: u32,
    pub ty: Type,
    pub args: SmallVec<[Part; 2]>,
}

/// A value and what it costs to make.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub part: Part,
    pub ty: Type,
    pub cost: Cost,
}

/// A value that lanes may be taken from.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub part: Part,
    pub ty: Type,
    /// Unknown for the values that the search prepares.
    pub lanes: Option<Lanes>,
}

/// What the program offers at the place where a recipe would go.
pub trait Scope {
    fn store(&self) -> &LaneStore;

    /// A value that holds exactly these lanes.
    fn existing(&self, ty: Type, lanes: &[Lane]) -> Option<u32>;
}

/// The values and steps of a search, which outlive it.
#[derive(Default)]
pub struct Pantry {
    pub holders: Vec<Holder>,
    pub steps: Vec<Step>,
}

pub struct Search<'a> {
    pantry: &'a mut Pantry,
    prices: &'a Prices<'a>,
    scope: &'a dyn Scope,
    /// The most lanes that a new dense constant may have.
    dense_lanes: usize,
    fuel: usize,
    /// Whether the question is in types that LLVM has, so that the answer must be too.
    is_llvm_typed: bool,
}

/// The cheapest plan so far, and what a new one has to beat.
struct Best {
    plan: Option<Plan>,
    limit: Cost,
    floor: Cost,
}

impl Best {
    fn consider(&mut self, strategy: impl FnOnce(Cost) -> Option<Plan>) {
        if self.floor < self.limit
            && let Some(plan) = strategy(self.limit).filter(|plan| plan.cost < self.limit)
        {
            (self.plan, self.limit) = (Some(plan), plan.cost);
        }
    }
}

/// What a value is wanted for. The wider strategies seldom pay below the top, so they stay there.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Result,
    Operand,
    /// The operand of a shape_cast, or a recipe over one, so that another would be wasted.
    Reshaping,
}

impl<'a> Search<'a> {
    pub fn new(
        pantry: &'a mut Pantry,
        prices: &'a Prices<'a>,
        scope: &'a dyn Scope,
        dense_lanes: usize,
    ) -> Self {
        Search { pantry, prices, scope, dense_lanes, fuel: 0, is_llvm_typed: true }
    }

    /// The cheapest plan for `want` that the search finds, if it costs less than `limit`. The caller has
    /// looked for the very value in scope.
    pub fn run(&mut self, want: Want, limit: Cost, replaced_ops: usize) -> Option<Plan> {
        let lanes = want.picks.len();
        self.fuel = BASE_FUEL + (FUEL_PER_LANE * lanes).min(lanes * 3 + FUEL_PER_OP * replaced_ops);
        let types = self.pantry.holders.iter().map(|holder| holder.ty);
        self.is_llvm_typed = types.chain([want.ty]).all(is_array_of_vectors);
        self.solve_for(want, limit, Purpose::Result)
    }

    /// Whether the last run stopped short for want of fuel.
    pub fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    fn solve(&mut self, want: Want, limit: Cost) -> Option<Plan> {
        self.solve_for(want, limit, Purpose::Operand)
    }

    /// Among plans of one cost the earlier strategy wins, which is what makes the result canonical.
    fn solve_for(&mut self, want: Want, limit: Cost, purpose: Purpose) -> Option<Plan> {
        self.fuel = self.fuel.saturating_sub(want.picks.len());
        if self.fuel == 0 || limit == Cost::ZERO {
            return None;
        }
        let holders = want.holders();
        let cheap = |plan: Option<Plan>| plan.filter(|plan| plan.cost < limit);
        let only = match holders[..] {
            [] => return cheap(self.step(Op::Poison, &[], want.ty)),
            [Pick::CONSTANTS] => match self.constant(want) {
                None => None,
                plan => return cheap(plan),
            },
            [only] => Some(only),
            _ => None,
        };
        let in_scope = || (purpose == Purpose::Operand).then(|| self.existing(want))?;
        if let Some(free) = only.and_then(|holder| self.itself(holder, want)).or_else(in_scope) {
            return Some(free);
        }
        let mut best = Best { plan: None, limit, floor: self.floor(want, &holders) };
        if let Some(holder) = only {
            best.consider(|_| self.in_order(holder, want));
            if !want.ty.is_vector() {
                return best.plan;
            }
            if want.has_holes() {
                best.consider(|limit| self.tiles(want, &holders, true, limit));
            }
            best.consider(|_| self.viewed(holder, want));
            best.consider(|limit| self.shuffled(want, &holders, limit));
            best.consider(|limit| self.concatenated(want, limit));
            best.floor = self.prices.unit * 2;
        } else {
            best.consider(|limit| self.gathered(want, &holders, limit));
            best.consider(|limit| self.tiles(want, &holders, true, limit));
            best.consider(|limit| self.interleaved(want, limit));
            best.consider(|limit| self.shuffled(want, &holders, limit));
            best.consider(|limit| self.concatenated(want, limit));
            if holders.len() > 2 {
                best.consider(|limit| self.tiles(want, &holders, false, limit));
            }
        }
        best.consider(|limit| self.repeated(want, limit));
        // Where everything can be flattened and shuffled, that bounds the cost, and inserts only improve on it.
        let is_fixed = |&holder: &u32| holder == Pick::CONSTANTS || !self.holder(holder).ty.is_scalable();
        let can_flatten = self.prices.flattens && !want.ty.is_scalable() && holders.iter().all(is_fixed);
        if let Some(holder) = only.filter(|_| purpose == Purpose::Result) {
            best.consider(|limit| self.prepared(holder, want, limit));
        }
        if purpose != Purpose::Reshaping {
            best.consider(|limit| self.reshaped(want, &holders, limit));
        }
        if purpose == Purpose::Result || !can_flatten {
            best.consider(|limit| self.patched(want, &holders, can_flatten, limit));
        }
        if only.is_some() {
            best.consider(|limit| self.interleaved(want, limit));
        }
        best.plan
    }

    /// What any plan costs at least: an op joins two values, and one of them has the result's rank.
    fn floor(&self, want: Want, holders: &[u32]) -> Cost {
        let ranked = |&holder: &u32| {
            holder == Pick::CONSTANTS || self.holder(holder).ty.rank().max(1) == want.ty.rank()
        };
        let joins = holders.len() - usize::from(holders.iter().any(ranked));
        self.prices.unit * if self.prices.concatenates { 1 } else { joins.max(1) as u64 }
    }

    fn holder(&self, number: u32) -> Holder {
        self.pantry.holders[number as usize]
    }

    fn held(&self, number: u32) -> Plan {
        let Holder { part, ty, .. } = self.holder(number);
        Plan { part, ty, cost: Cost::ZERO }
    }

    /// A value in scope with exactly the wanted lanes.
    fn existing(&self, want: Want) -> Option<Plan> {
        if want.picks.len() > TABLE_LANES as usize || want.has_holes() {
            return None;
        }
        let mut lanes = SmallVec::<[Lane; 16]>::new();
        for pick in want.picks {
            lanes.push(match pick.holder {
                Pick::CONSTANTS => Lane::constant(pick.index),
                holder => self.scope.store().get(self.holder(holder).lanes?, pick.index),
            });
        }
        let part = Part::Existing(self.scope.existing(want.ty, &lanes)?);
        Some(Plan { part, ty: want.ty, cost: Cost::ZERO })
    }

    /// A constant with the wanted lanes. Holes take the first of them, so that a splat stays one.
    fn constant(&mut self, want: Want) -> Option<Plan> {
        let (_, first) = want.first().filter(|_| want.ty.can_be_constant())?;
        let filled: Picks =
            want.picks.iter().map(|&pick| if pick.is_hole() { first } else { pick }).collect();
        if let Some(free) = self.existing(Want { picks: &filled, ..want }) {
            return Some(free);
        }
        let bits = |pick: &Pick| self.scope.store().bits(Lane::constant(pick.index)).cloned();
        let constant = if filled.iter().all(|&pick| pick == first) {
            Constant::Splat(bits(&first)?)
        } else if want.ty.is_scalable() || filled.len() > self.dense_lanes {
            return None;
        } else {
            Constant::Dense(filled.iter().map(bits).collect::<Option<_>>()?)
        };
        self.step(Op::Constant(constant), &[], want.ty)
    }

    /// `op` over `operands`, if the target allows it. An operand that is named twice is paid for once.
    fn step(&mut self, op: Op, operands: &[Plan], ty: Type) -> Option<Plan> {
        let types: SmallVec<[Type; 4]> = operands.iter().map(|operand| operand.ty).collect();
        let price = self.prices.of_new(&op, &types, ty)?;
        // The strategies work on sample shapes, which do not show what is illegal on scalable dimensions.
        if !operands.is_empty() && types.iter().chain([&ty]).any(|ty| ty.is_scalable()) {
            let results = &[ty; 2][..1 + usize::from(op == Op::Deinterleave)];
            if ops::check(&op, &types, results) != Ok(Meaning::Defined)
                || ops::lane_map(&op, &types, ty, 0).is_none()
                || self.is_llvm_typed && !is_array_of_vectors(ty)
            {
                return None;
            }
        }
        let paid = if matches!(operands, [a, b] if a.part == b.part) { &operands[..1] } else { operands };
        let cost = price + paid.iter().map(|operand| operand.cost).sum();
        let args = operands.iter().map(|operand| operand.part).collect();
        self.pantry.steps.push(Step { op, which: 0, ty, args });
        Some(Plan { part: Part::Step(self.pantry.steps.len() as u32 - 1), ty, cost })
    }

    /// `op` over one operand that is still to be found.
    fn step_over(&mut self, op: Op, operand: Want, ty: Type, limit: Cost, purpose: Purpose) -> Option<Plan> {
        let price = self.prices.of_new(&op, &[operand.ty], ty)?;
        let operand = self.solve_for(operand, limit - price, purpose)?;
        self.step(op, &[operand], ty)
    }
}
