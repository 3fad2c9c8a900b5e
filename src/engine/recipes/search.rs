//! The search for a recipe: branch and bound over the last op. Of its operands it knows only the types.

use smallvec::SmallVec;

use super::goal::{Goal, Pick};
use crate::engine::lanes::LISTED_LANES;
use crate::engine::lowering::is_array_of_vectors;
use crate::engine::targets::{Cost, Prices};
use crate::ir::{Bits, Constant, Op, Type};
use crate::ops::{self, Meaning};

/// A search may look at this many lanes for each lane of its goal, and at `BASE_FUEL` more.
const FUEL_PER_LANE: usize = 24;
const BASE_FUEL: usize = 256;
/// Beyond a few passes over the lanes, it may look at no more than this many for each op that could go.
const FUEL_PER_OP: usize = 128;
/// Goals nest at most this deep. A small one in a large one could otherwise be reshaped until the stack runs out.
const MAX_DEPTH: usize = 32;

/// One of the values that lanes are taken from, or one that a step makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Holder(u32),
    Step(u32),
}

/// One op that the search has thought of.
#[derive(Clone, Debug)]
pub struct Draft {
    pub op: Op,
    pub which: u32,
    pub ty: Type,
    pub args: SmallVec<[Part; 2]>,
    /// For a constant, whose `op` only stands in for it: the number of the constant in each lane.
    pub constants: Box<[u32]>,
}

/// A value and what it costs to make.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub part: Part,
    pub ty: Type,
    pub cost: Cost,
}

/// What a search may spend.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// A plan must cost less.
    pub limit: Cost,
    /// How many ops it could replace.
    pub ops: usize,
    /// The most lanes that a new dense constant may have.
    pub dense_lanes: usize,
    /// Whether only a recipe of one move is of use.
    pub is_one_move: bool,
}

pub struct Search<'a> {
    pub(super) prices: &'a Prices<'a>,
    /// The values that were given, and then those that the search has prepared from them.
    pub(super) holders: Vec<Plan>,
    pub(super) steps: Vec<Draft>,
    dense_lanes: usize,
    is_one_move: bool,
    fuel: usize,
    depth: usize,
    /// Whether the question is in types that LLVM has, so that the answer must be too.
    is_llvm_typed: bool,
}

/// The memory of a search, for the next to use.
#[derive(Debug, Default)]
pub struct Scratch {
    holders: Vec<Plan>,
    steps: Vec<Draft>,
}

/// The cheapest plan so far, and what a new one has to beat.
pub(super) struct Best {
    pub plan: Option<Plan>,
    pub limit: Cost,
    pub floor: Cost,
}

impl Best {
    pub fn consider(&mut self, strategy: impl FnOnce(Cost) -> Option<Plan>) {
        if self.floor < self.limit
            && let Some(plan) = strategy(self.limit).filter(|plan| plan.cost < self.limit)
        {
            (self.plan, self.limit) = (Some(plan), plan.cost);
        }
    }
}

/// What a value is needed for. The wider strategies seldom pay below the top, so they stay there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Result,
    Operand,
    /// The operand of a shape_cast, or a recipe over one, so that another would be wasted.
    Reshaping,
}

impl<'a> Search<'a> {
    pub fn new(prices: &'a Prices<'a>, Scratch { holders, steps }: Scratch) -> Self {
        Search {
            prices,
            holders,
            steps,
            dense_lanes: 0,
            is_one_move: false,
            fuel: 0,
            depth: 0,
            is_llvm_typed: true,
        }
    }

    pub fn into_scratch(self) -> Scratch {
        Scratch { holders: self.holders, steps: self.steps }
    }

    /// The cheapest plan that the search finds for `goal`, over holders of these types.
    pub fn run(&mut self, goal: Goal, holders: &[Type], budget: Budget) -> Option<Plan> {
        let lanes = goal.picks.len();
        self.fuel = BASE_FUEL + (FUEL_PER_LANE * lanes).min(lanes * 3 + FUEL_PER_OP * budget.ops);
        (self.dense_lanes, self.is_one_move) = (budget.dense_lanes, budget.is_one_move);
        self.is_llvm_typed = holders.iter().chain([&goal.ty]).all(|&ty| is_array_of_vectors(ty));
        self.steps.clear();
        self.holders.clear();
        let holder = |(number, &ty)| Plan { part: Part::Holder(number), ty, cost: Cost::ZERO };
        self.holders.extend((0..).zip(holders).map(holder));
        self.solve_for(goal, budget.limit, Purpose::Result)
    }

    /// Whether the last run stopped short for lack of fuel.
    pub fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    pub(super) fn solve(&mut self, goal: Goal, limit: Cost) -> Option<Plan> {
        self.solve_for(goal, limit, Purpose::Operand)
    }

    pub(super) fn solve_for(&mut self, goal: Goal, limit: Cost, purpose: Purpose) -> Option<Plan> {
        self.fuel = self.fuel.saturating_sub(goal.picks.len());
        if self.fuel == 0 || limit == Cost::ZERO || self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let plan = self.try_strategies(goal, limit, purpose);
        self.depth -= 1;
        plan
    }

    /// Among plans of one cost the earlier strategy wins, which is what makes the result canonical.
    fn try_strategies(&mut self, goal: Goal, limit: Cost, purpose: Purpose) -> Option<Plan> {
        let holders = goal.holders();
        let cheap = |plan: Option<Plan>| plan.filter(|plan| plan.cost < limit);
        let only = match holders[..] {
            [] => return cheap(self.step(Op::Poison, &[], goal.ty)),
            [Pick::CONSTANTS] => match self.constant(goal) {
                None if goal.ty.is_vector() => None,
                plan => return cheap(plan),
            },
            [only] => Some(only),
            _ => None,
        };
        if let Some(free) = only.and_then(|holder| self.itself(holder, goal)) {
            return Some(free);
        }
        let mut best = Best { plan: None, limit, floor: self.floor(goal, &holders) };
        if self.is_one_move {
            let is_flat = |&holder: &u32| holder != Pick::CONSTANTS && self.holder(holder).ty.rank() == 1;
            let is_shuffle = goal.ty.rank() == 1 && holders.len() <= 2 && holders.iter().all(is_flat);
            best.consider(|_| self.in_order(only?, goal));
            best.consider(|_| self.viewed(only.filter(|_| goal.ty.is_vector())?, goal));
            best.consider(|limit| is_shuffle.then(|| self.shuffled(goal, &holders, limit))?);
            return best.plan;
        }
        if let Some(holder) = only {
            best.consider(|_| self.in_order(holder, goal));
            if !goal.ty.is_vector() {
                return best.plan;
            }
            if goal.has_holes() {
                best.consider(|limit| self.tiles(goal, &holders, true, limit));
            }
            best.consider(|_| self.viewed(holder, goal));
            best.consider(|limit| self.shuffled(goal, &holders, limit));
            best.consider(|limit| self.concatenated(goal, limit));
            // A long shuffle is priced as several moves, but splitting it would only make more of those.
            if best.plan.is_some()
                && goal.picks.len() > LISTED_LANES as usize
                && goal.ty.rank() == 1
                && self.holder(holder).ty.rank() == 1
            {
                return best.plan;
            }
            best.floor = self.prices.unit * 2;
        } else {
            best.consider(|limit| self.gathered(goal, &holders, limit));
            best.consider(|limit| self.tiles(goal, &holders, true, limit));
            best.consider(|limit| self.interleaved(goal, &holders, limit));
            best.consider(|limit| self.shuffled(goal, &holders, limit));
            best.consider(|limit| self.concatenated(goal, limit));
            best.consider(|limit| self.concatenated_across(goal, limit));
            if holders.len() > 2 {
                best.consider(|limit| self.tiles(goal, &holders, false, limit));
            }
            best.floor = best.floor.max(self.prices.unit * 2);
        }
        best.consider(|limit| self.repeated(goal, limit));
        // Where everything can be flattened and shuffled, that bounds the cost, and inserts only improve on it.
        let is_fixed = |&holder: &u32| holder == Pick::CONSTANTS || !self.holder(holder).ty.is_scalable();
        let can_flatten = self.prices.flattens && !goal.ty.is_scalable() && holders.iter().all(is_fixed);
        if let Some(holder) = only.filter(|_| purpose == Purpose::Result) {
            best.consider(|limit| self.prepared(holder, goal, limit));
        }
        if purpose != Purpose::Reshaping {
            best.consider(|limit| self.reshaped(goal, &holders, limit));
        }
        if purpose == Purpose::Result || !can_flatten {
            best.consider(|limit| self.patched(goal, &holders, can_flatten, limit));
        }
        if only.is_some() {
            best.consider(|limit| self.interleaved(goal, &holders, limit));
        }
        best.plan
    }

    /// What any plan costs at least: an op joins two values, and one of them has the result's rank.
    fn floor(&self, goal: Goal, holders: &[u32]) -> Cost {
        let ranked = |&holder: &u32| {
            holder == Pick::CONSTANTS || self.holder(holder).ty.rank().max(1) == goal.ty.rank()
        };
        let joins = holders.len() - usize::from(holders.iter().any(ranked));
        self.prices.unit * if self.prices.concatenates { 1 } else { joins.max(1) as u64 }
    }

    pub(super) fn holder(&self, number: u32) -> Plan {
        self.holders[number as usize]
    }

    /// A constant with the goal's lanes. Holes take the first of them, so that a splat stays one.
    pub(super) fn constant(&mut self, goal: Goal) -> Option<Plan> {
        let (_, first) = goal.first().filter(|_| goal.ty.can_be_constant())?;
        let is_splat = goal.picks.iter().all(|pick| pick.accepts(first));
        if !is_splat && (goal.ty.is_scalable() || goal.picks.len() > self.dense_lanes) {
            return None;
        }
        let plan = self.step(Op::Constant(Constant::Splat(Bits::ZERO)), &[], goal.ty)?;
        let picks = if is_splat { &[first] } else { goal.picks };
        let number = |pick: &Pick| if pick.is_hole() { first.index } else { pick.index };
        self.steps.last_mut()?.constants = picks.iter().map(number).collect();
        Some(plan)
    }

    /// `op` over `operands`, if the target allows it. An operand that is named twice is paid for once.
    pub(super) fn step(&mut self, op: Op, operands: &[Plan], ty: Type) -> Option<Plan> {
        let (mut types, mut args) = (SmallVec::<[Type; 4]>::new(), SmallVec::new());
        for operand in operands {
            types.push(operand.ty);
            args.push(operand.part);
        }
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

        self.steps.push(Draft { op, which: 0, ty, args, constants: Box::default() });
        Some(Plan { part: Part::Step(self.steps.len() as u32 - 1), ty, cost })
    }

    /// `op` over one operand that is still to be found.
    pub(super) fn step_over(
        &mut self,
        op: Op,
        operand: Goal,
        ty: Type,
        limit: Cost,
        purpose: Purpose,
    ) -> Option<Plan> {
        let price = self.prices.of_new(&op, &[operand.ty], ty)?;
        let operand = self.solve_for(operand, limit - price, purpose)?;
        self.step(op, &[operand], ty)
    }
}
