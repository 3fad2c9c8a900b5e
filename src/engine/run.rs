//! A run over a module: rounds of the e-graphs, and between them the steps that cross islands.

use std::time::Instant;

use super::bug::Bug;
use super::caches::Memory;
use super::counts::Counts;
use super::extract::Log;
use super::flow;
use super::islands::Touched;
use super::options::Options;
use super::rounds::{self, Outcome};
use super::tiles;
use crate::ir::{Ir, Order};

/// A run takes at most this many rounds, which keeps the time linear in the input.
const MAX_ROUNDS: usize = 32;

/// Canonicalizes a valid module in place.
pub fn run(ir: &mut Ir, options: &Options, memory: &Memory) -> Result<Outcome, Bug> {
    let (mut outcome, mut touched) = (Outcome::default(), Touched::default());
    let is_one_round = options.single_fold || options.takes_worst();
    let has_flow = !is_one_round && flow::may_apply(ir);
    let (cuts, mut webs) = (options.cpu().is_some(), tiles::Settled::default());
    if has_flow || cuts {
        follow(&mut outcome, &mut touched, |outcome, touched, log| {
            let order = Order::new(ir);
            outcome.before = Some(order.ops.iter().map(|&op| Counts::of(&ir[op].op)).sum());
            flow::merge(ir, &order, options, touched, log);
            // Recipes would be found in vain for most of what is cut.
            tiles::cut(ir, &mut webs, (options, memory), touched, log)
        })?;
    }
    touched.add_all();
    for _ in 0..MAX_ROUNDS {
        if rounds::rewrite(ir, &std::mem::take(&mut touched), options, memory, &mut outcome)? {
            touched.add_all();
        } else if has_flow || cuts {
            follow(&mut outcome, &mut touched, |_, touched, log| {
                let settled = has_flow.then(|| flow::simplify(ir, options, touched, log)).flatten();
                if touched.is_empty() {
                    tiles::cut(ir, &mut webs, (options, memory), touched, log)?;
                }
                match settled.filter(|_| touched.is_empty()) {
                    Some(settled) => {
                        flow::choose_carried_layouts(ir, &settled, (options, memory), touched, log)
                    }
                    None => Ok(()),
                }
            })?;
        }
        if is_one_round || touched.is_empty() {
            return Ok(outcome);
        }
    }
    // What the last steps have left unused must still go.
    rounds::rewrite(ir, &touched, options, memory, &mut outcome)?;
    outcome.budgets_reached += 1;
    Ok(outcome)
}

/// Takes some `steps` of [`flow`] or [`tiles`], and adds what they did to the `outcome`.
fn follow(
    outcome: &mut Outcome,
    touched: &mut Touched,
    steps: impl FnOnce(&mut Outcome, &mut Touched, &mut Log) -> Result<(), Bug>,
) -> Result<(), Bug> {
    let (start, mut log) = (Instant::now(), Log::default());
    steps(outcome, touched, &mut log)?;
    outcome.add(log);
    outcome.has_changed |= !touched.is_empty();
    outcome.following += start.elapsed();
    Ok(())
}
