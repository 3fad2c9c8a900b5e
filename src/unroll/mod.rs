//! Fully unrolls the `scf.for` loops whose trips make vector positions constant.
//!
//! It only copies. The engine folds the copies, which can give other loops constant bounds, so the two
//! take turns.

mod annotation;
mod copy;
mod counted;
mod payoff;

use rustc_hash::{FxHashMap, FxHashSet};

use self::counted::Loop;
use crate::ir::{Op, OpId, Order};
use crate::module::Module;

/// The most ops that one loop may become, with the loops inside it that may be unrolled in turn.
const OPS_PER_LOOP: u64 = 1 << 15;
/// The most turns that are taken. A turn unrolls one level of each nest.
pub const TURNS: usize = 32;

/// Unrolls the innermost loops that are worth it and have at most `max_trips`. Returns their number.
pub fn unroll(module: &mut Module, max_trips: u64) -> usize {
    let ir = module.ir();
    let order = Order::new(ir);
    let is_loop = |&&op: &&OpId| {
        ir[op].op == Op::Opaque && ir[op].regions.len() == 1 && module.op_name(op) == "scf.for"
    };
    let loops: FxHashMap<OpId, Loop> = order
        .ops
        .iter()
        .filter(is_loop)
        .filter_map(|&op| Some((op, Loop::new(module, &order, op)?)))
        .collect();
    if loops.is_empty() {
        return 0;
    }

    let mut chosen = Vec::new();
    let mut waiting = FxHashSet::default();
    for candidate in order.ops.iter().rev().filter_map(|op| loops.get(op)) {
        let trips =
            candidate.trips(ir).filter(|trips| trips.count <= max_trips && !waiting.contains(&candidate.op));
        if let Some(trips) =
            trips.filter(|trips| payoff::pays(ir, &order, &loops, candidate, trips.count, max_trips))
        {
            let mut op = candidate.op;
            while let Some(outer) = ir[ir[ir[op].block].region].parent.filter(|&outer| waiting.insert(outer))
            {
                op = outer;
            }
            chosen.push((candidate, trips));
        }
    }
    chosen.reverse();
    copy::replace_loops(module.ir_mut(), &chosen);
    chosen.len()
}
