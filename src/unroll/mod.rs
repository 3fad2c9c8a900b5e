//! Fully unrolls the `scf.for` loops whose trips make vector positions constant.
//!
//! It only copies. The engine folds the copies, which can give other loops constant bounds, so the two
//! take turns.

mod annotation;
mod copy;
mod payoff;
mod sizes;

use rustc_hash::{FxHashMap, FxHashSet};

use self::annotation::forbids_unrolling;
use self::sizes::Sizes;
use crate::engine::{Loop, Trips};
use crate::ir::{OpId, Order, Role};
use crate::module::Module;

/// The most ops that one loop may become, with the loops inside it that may be unrolled in turn. In all
/// budgets a long op counts as [several](Sizes).
const OPS_PER_LOOP: u64 = 1 << 15;
/// The most turns that are taken. A turn unrolls one level of each nest.
const TURNS: usize = 32;
/// No loop is unrolled once this many ops have been made for each op of the input, and two million more.
const GROWTH: u64 = 64;

/// Unrolls the loops of one module, turn by turn.
pub struct Unroller {
    max_trips: u64,
    turns_left: usize,
    /// The size that the arena of ops may reach.
    most_ops: u64,
    sizes: Sizes,
}

impl Unroller {
    pub fn new(module: &Module, max_trips: usize) -> Self {
        let mut sizes = Sizes::default();
        sizes.update(module);
        Unroller {
            max_trips: max_trips as u64,
            turns_left: TURNS,
            most_ops: sizes.total() * GROWTH + (1 << 21),
            sizes,
        }
    }

    /// Whether it has stopped at a budget.
    pub fn is_spent(&self) -> bool {
        self.turns_left == 0
    }

    /// Unrolls the innermost loops that are worth it, and returns their number.
    pub fn turn(&mut self, module: &mut Module) -> usize {
        if self.is_spent() {
            return 0;
        }
        self.turns_left -= 1;
        self.sizes.update(module);
        let mut chosen = choose(module, &self.sizes, self.max_trips);
        let mut size = self.sizes.total();
        chosen.retain(|&(.., ops)| {
            size += ops;
            size <= self.most_ops
        });
        if size > self.most_ops {
            self.turns_left = 0;
        }
        let chosen: Vec<_> = chosen.into_iter().map(|(unrolled, trips, _)| (unrolled, trips)).collect();
        copy::replace_loops(module.ir_mut(), &chosen);
        chosen.len()
    }
}

/// The loops to unroll now, in dominance order, each with the number of ops that it may become.
fn choose(module: &Module, sizes: &Sizes, max_trips: u64) -> Vec<(Loop, Trips, u64)> {
    let ir = module.ir();
    let order = Order::new(ir);
    let may_unroll = |found: &Loop| {
        let (op, is_banned) = (&ir[found.op], || forbids_unrolling(&module.blanked(found.op)));
        let must_stay = op.kept || order.is_frozen(found.body) || op.annotated && is_banned();
        op.role != Role::AffineFor && !must_stay
    };
    let loops: FxHashMap<OpId, Loop> = order
        .ops
        .iter()
        .filter_map(|&op| Loop::new(ir, op))
        .filter(may_unroll)
        .map(|it| (it.op, it))
        .collect();

    let mut chosen = Vec::new();
    let mut waiting = FxHashSet::default();
    for &candidate in order.ops.iter().rev().filter_map(|op| loops.get(op)) {
        if !waiting.contains(&candidate.op)
            && let Some(trips) = candidate.trips(ir).filter(|trips| trips.count <= max_trips)
            && let Some(size) =
                payoff::size_if_it_pays(ir, &order, sizes, &loops, &candidate, trips.count, max_trips)
        {
            let mut op = candidate.op;
            while let Some(outer) = ir[ir[ir[op].block].region].parent.filter(|&outer| waiting.insert(outer))
            {
                op = outer;
            }
            chosen.push((candidate, trips, size));
        }
    }
    chosen.reverse();
    chosen
}
