//! Builds a web anew in a few ways, and takes the cheapest if it beats the old code.

use super::build::build;
use super::code::{Code, Coder, Node, NodeId, Work};
use super::homes::Homes;
use super::members::Members;
use super::network::Networks;
use super::plan::{Choices, Plan};
use super::price::Price;
use super::runs::{Row, Run};
use super::schedule::schedule;
use super::web::Web;
use super::{Context, is_splat};
use crate::engine::heads::Heads;
use crate::engine::lanes::LaneStore;
use crate::engine::targets::Cost;
use crate::ir::{Op, OpId, Value};

/// New code for a web.
pub struct Tiling {
    pub code: Code,
    /// The nodes in order, each with the op that it goes before.
    pub placed: Vec<(NodeId, OpId)>,
    pub price: Price,
}

pub struct Chooser<'a> {
    pub context: Context<'a>,
    pub heads: &'a mut Heads,
    pub store: &'a mut LaneStore,
    pub networks: &'a mut Networks,
}

impl Chooser<'_> {
    /// New code for `members`, and what they cost now.
    pub fn choose(&mut self, members: &Members) -> Option<(Tiling, Price)> {
        let context @ Context { ir, order, uses, prices, table } = self.context;
        let old = self.may_gain(members).then(|| Price::of_old(&context, self.heads, members))?;
        self.store.clear();
        let web = Web::read((ir, order), members, uses, (self.heads, self.store, prices))?;
        let mut homes = Homes::new(&web, table, self.heads, order);
        let (mut plans, weight) = (self.plans(&mut homes)?, context.weight(members.ops[0].0));
        plans.sort_by_key(|plan| plan.least_price);
        let mut best = None::<Tiling>;
        for plan in &plans {
            let limit = best.as_ref().map_or(Cost::MAX, |best| best.price.total());
            let is_better =
                |it: &Tiling| it.price.total() < limit && it.price.beats(old, !it.code.tiles.is_empty());
            if plan.least_price * weight <= limit.min(old.ops) {
                best = self.tiling(&homes, plan).filter(is_better).or(best);
            }
        }
        best.map(|best| (best, old))
    }

    /// The plain one, and one for each choice that makes a difference to it.
    fn plans<'w>(&mut self, homes: &mut Homes<'w>) -> Option<Vec<Plan<'w>>> {
        let mut plans = vec![Plan::new(homes, Choices::default(), (self.heads, self.store))?];
        let open = plans[0].open;
        for (follows_users, interleaves_stores) in [(true, false), (false, true), (true, true)] {
            if follows_users <= open.follows_users && interleaves_stores <= open.interleaves_stores {
                plans.extend(Plan::new(
                    homes,
                    Choices { follows_users, interleaves_stores, ..Choices::default() },
                    (self.heads, self.store),
                ));
            }
        }
        if homes.follow_inputs((self.heads, self.store)) {
            plans.extend(Plan::new(homes, Choices::default(), (self.heads, self.store)));
        }
        if open.follows_for_free {
            plans.extend(Plan::new(
                homes,
                Choices { follows_for_free: true, ..Choices::default() },
                (self.heads, self.store),
            ));
        }
        Some(plans)
    }

    /// Whole registers that are loaded, computed on and stored are as good as it gets, and so are splats of their lanes.
    fn may_gain(&self, Members { ops, runs }: &Members) -> bool {
        let Context { ir, uses, table, .. } = self.context;
        let can_join = |run: &Run| {
            let memory = ir[run.first_op()].operands.iter().find_map(|&it| ir[it].ty?.memory());
            let lanes = memory.map_or(1, |memory| table.lanes(memory.element)) as i64;
            let is_partial = |row: &Row| (row.end - row.start) % lanes != 0;
            run.rows.windows(2).any(|rows| rows[0].end > rows[1].start || is_partial(&rows[0]))
        };
        let is_unmoved = |value: Value| ir.definer(value).is_none_or(|it| !it.op.is_move());
        let (mut extracts, mut splats) = (0, 0);
        for &(op, head) in ops {
            let (head, operands) = (&self.heads[head], &ir[op].operands);
            match &head.op {
                Op::Shuffle(mask) if is_splat(mask) && is_unmoved(operands[0]) => {}
                Op::Extract(_) if !head.ty.is_vector() && is_unmoved(operands[0]) => {
                    extracts += ir[op].results.iter().map(|it| uses[it.index()]).sum::<u32>()
                }
                Op::Broadcast if !head.operands[0].is_vector() => {
                    splats += u32::from(!is_unmoved(operands[0]))
                }
                Op::Reduction { .. } => return true,
                _ if head.has_map => return true,
                _ => {}
            }
        }
        extracts > splats || runs.iter().any(can_join)
    }

    /// `None` if the target has no ops for `plan`, or if it needs a value before that is there.
    fn tiling(&mut self, homes: &Homes, plan: &Plan) -> Option<Tiling> {
        let (Context { ir, order, prices, .. }, like) = (self.context, homes.web.sinks.first()?.before);
        let coder = Coder { code: Code::default(), heads: self.heads, prices, like };
        let code = build(homes, plan, coder, self.store, self.networks)?;
        let (entry, first_load) =
            (order.before_loop(ir[like].block), |run: u32| homes.web.runs[run as usize].first_op());
        let is_outside = |value: Value| {
            let definition = order.definition(ir, value);
            entry
                .map(|entry| order.site(entry))
                .is_some_and(|site| definition != site && order.is_usable(definition, site))
        };
        // By node: whether it goes before the loop, and the time from which it can be made.
        let (mut is_invariant, mut ready) = (Vec::<bool>::new(), Vec::<u32>::new());
        for Node { work, args, .. } in &code.nodes {
            let (may_leave, time) = match *work {
                Work::Input(value) => (is_outside(value), order.definition(ir, value).time + 1),
                Work::Op(_) => (entry.is_some(), 0),
                Work::Load { run, .. } => (false, order.site(first_load(run)).time),
                Work::Store { .. } => (false, 0),
            };
            is_invariant.push(may_leave && args.iter().all(|&arg| is_invariant[arg as usize]));
            ready.push(args.iter().map(|&arg| ready[arg as usize]).fold(time, u32::max));
        }
        let is_lazy: Vec<bool> =
            code.nodes.iter().zip(&is_invariant).map(|(node, &it)| it || node.args.is_empty()).collect();
        let mut placed = schedule(&code, order, &is_lazy, &ready)?;
        for (id, before) in &mut placed {
            *before = match code.nodes[*id as usize].work {
                Work::Load { run, .. } => first_load(run),
                _ => entry.filter(|_| is_invariant[*id as usize]).unwrap_or(*before),
            };
        }
        let price = Price::of_new(&self.context, self.heads, &code, &placed, &is_lazy);
        Some(Tiling { code, placed, price })
    }
}
