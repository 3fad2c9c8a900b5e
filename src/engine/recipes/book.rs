//! Remembers recipes by type and pattern: unrolled code asks for the same few thousands of times.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::goal::{Goal, Pick};
use super::search::{Budget, Part, Plan, Scratch, Search};
use crate::engine::heads::{Head, Heads};
use crate::engine::lanes::LISTED_LANES;
use crate::engine::targets::{Cost, Prices};
use crate::ir::Type;

/// A goal that is remembered is searched up to the price of this many moves, then of the next number, and at last
/// without a limit. A low limit makes a search quick, and one that is the same for all callers makes it repeatable.
const TIERS: [u64; 4] = [1, 2, 3, 5];

/// The ops that make a goal from its holders.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    first: u32,
    count: u32,
    pub result: Part,
    /// Without its literals.
    pub cost: Cost,
}

/// One op of a recipe. Each comes after those that it uses.
#[derive(Clone, Debug)]
pub enum Step {
    Op {
        head: Head,
        which: u32,
        args: SmallVec<[Part; 2]>,
    },
    /// With the number of the constant in each lane, or in all of them.
    Constant {
        ty: Type,
        numbers: Box<[u32]>,
    },
}

#[derive(Debug)]
struct Page {
    hash: u64,
    ty: Type,
    is_one_move: bool,
    /// How many of the tiers were searched.
    tiers: u8,
    holder_count: u16,
    first_holder: u32,
    /// There is one for each lane of `ty`.
    first_pick: u32,
    recipe: Option<Recipe>,
}

#[derive(Debug, Default)]
pub struct RecipeBook {
    index: HashTable<u32>,
    pages: Vec<Page>,
    holders: Vec<Type>,
    picks: Vec<Pick>,
    steps: Vec<Step>,
    scratch: Scratch,
    /// How many searches for goals too long to remember have run out of fuel.
    pub cut_short: usize,
}

impl RecipeBook {
    /// The cheapest recipe found for `goal` over holders of these types.
    ///
    /// It may cost more than the `budget` allows. What is remembered depends on the goal alone, so
    /// that the result does not depend on what a thread has seen.
    pub fn find(
        &mut self,
        goal: Goal,
        holders: &[Type],
        budget: Budget,
        heads: &mut Heads,
        prices: &Prices,
    ) -> Option<Recipe> {
        // The search counts literals, for a little each.
        let slack = Cost::percent(9);
        let floor = floor(goal, holders, prices);
        if floor > budget.limit + slack {
            return None;
        }
        let mut search_within = |book: &mut Self, budget| {
            let mut search = Search::new(prices, std::mem::take(&mut book.scratch));
            let recipe =
                search.run(goal, holders, budget).map(|plan| book.write(&mut search, plan, holders, heads));
            let is_cut_short = search.is_exhausted();
            book.scratch = search.into_scratch();
            (recipe, is_cut_short)
        };
        if goal.picks.len() > LISTED_LANES as usize {
            let (recipe, is_cut_short) =
                search_within(self, Budget { limit: budget.limit + slack, ..budget });
            self.cut_short += usize::from(is_cut_short);
            self.scratch = Scratch::default();
            return recipe;
        }
        let hash = FxBuildHasher.hash_one((goal.ty, holders, goal.picks));
        let is_same = |&page: &u32| {
            let page = &self.pages[page as usize];
            (page.hash, page.ty, page.is_one_move) == (hash, goal.ty, budget.is_one_move)
                && self.holders[page.first_holder as usize..][..page.holder_count.into()] == *holders
                && self.picks[page.first_pick as usize..][..goal.picks.len()] == *goal.picks
        };
        let page = self.index.find(hash, is_same).copied().unwrap_or_else(|| {
            // One move is found as quickly without a limit.
            let tiers = if budget.is_one_move { TIERS.len() as u8 } else { 0 };
            self.pages.push(Page {
                hash,
                ty: goal.ty,
                is_one_move: budget.is_one_move,
                holder_count: holders.len() as u16,
                first_holder: keep(&mut self.holders, holders),
                first_pick: keep(&mut self.picks, goal.picks),
                recipe: None,
                tiers,
            });
            let page = self.pages.len() as u32 - 1;
            self.index.insert_unique(hash, page, |&page| self.pages[page as usize].hash);
            page
        }) as usize;
        let limit_of =
            |tier: usize| TIERS.get(tier).map_or(Cost::MAX, |&moves| prices.shuffle * moves + slack);
        let is_needed = |&tier: &usize| {
            budget.is_one_move
                || limit_of(tier + 1).min(limit_of(tier) + prices.unit) <= budget.limit + slack + slack
        };
        let needed = 1 + (0..TIERS.len()).take_while(is_needed).count() as u8;
        while self.pages[page].recipe.is_none() && self.pages[page].tiers < needed {
            let (limit, lanes) = (limit_of(self.pages[page].tiers.into()), goal.picks.len());
            if floor < limit {
                self.pages[page].recipe =
                    search_within(self, Budget { limit, ops: lanes, dense_lanes: lanes, ..budget }).0;
            }
            self.pages[page].tiers += 1;
        }
        self.pages[page].recipe.filter(|_| self.pages[page].tiers <= needed)
    }

    pub fn steps(&self, recipe: Recipe) -> &[Step] {
        &self.steps[recipe.first as usize..][..recipe.count as usize]
    }

    /// A measure of its memory.
    pub fn size(&self) -> usize {
        self.picks.len() + 8 * self.steps.len()
    }

    /// Keeps the steps that `plan` needs, each right before its first user.
    fn write(&mut self, search: &mut Search, plan: Plan, holders: &[Type], heads: &mut Heads) -> Recipe {
        let first = self.steps.len();
        let mut numbers: SmallVec<[Option<u32>; 32]> = smallvec::smallvec![None; search.steps.len()];
        let renumbered = |part: Part, numbers: &[Option<u32>]| match part {
            Part::Step(step) => numbers[step as usize].map(Part::Step),
            holder => Some(holder),
        };
        let mut path = SmallVec::<[(usize, SmallVec<[Part; 2]>); 8]>::new();
        if let Part::Step(last) = plan.part {
            path.push((last as usize, SmallVec::new()));
        }
        while let Some((step, args)) = path.last_mut() {
            let draft = &search.steps[*step];
            match draft.args.get(args.len()).map(|&arg| (arg, renumbered(arg, &numbers))) {
                Some((_, Some(known))) => args.push(known),
                Some((Part::Step(next) | Part::Holder(next), None)) => {
                    path.push((next as usize, SmallVec::new()))
                }
                None => {
                    let ty = |arg: &Part| match *arg {
                        Part::Holder(holder) => holders[holder as usize],
                        Part::Step(step) => search.steps[step as usize].ty,
                    };
                    numbers[*step] = Some((self.steps.len() - first) as u32);
                    self.steps.push(if draft.constants.is_empty() {
                        let types: SmallVec<[Type; 4]> = draft.args.iter().map(ty).collect();
                        let head = heads.intern(&draft.op, &types, draft.ty, search.prices);
                        Step::Op { head, which: draft.which, args: std::mem::take(args) }
                    } else {
                        Step::Constant {
                            ty: draft.ty,
                            numbers: std::mem::take(&mut search.steps[*step].constants),
                        }
                    });
                    path.pop();
                }
            }
        }
        let result = renumbered(plan.part, &numbers).unwrap_or(plan.part);
        let price = |step: &Step| match step {
            Step::Op { head, args, .. } if !args.is_empty() => heads[*head].price,
            _ => Cost::ZERO,
        };
        let cost = self.steps[first..].iter().map(price).sum();
        Recipe { first: first as u32, count: (self.steps.len() - first) as u32, result, cost }
    }
}

/// What any recipe costs at least: an op joins two values.
fn floor(goal: Goal, holders: &[Type], prices: &Prices) -> Cost {
    let is_ranked = |ty: &Type| ty.rank().max(1) == goal.ty.rank();
    let has_base =
        || holders.iter().any(is_ranked) || goal.picks.iter().any(|pick| pick.holder == Pick::CONSTANTS);
    if prices.concatenates || holders.len() < 2 {
        Cost::ZERO
    } else {
        prices.unit * (holders.len() as u64 - u64::from(has_base())) - Cost::percent(holders.len() as u64)
    }
}

fn keep<T: Copy>(arena: &mut Vec<T>, items: &[T]) -> u32 {
    arena.extend_from_slice(items);
    (arena.len() - items.len()) as u32
}
