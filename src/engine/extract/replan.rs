//! Replaces moves by recipes: one root at a time, and all roots of a web of moves at once.

use super::network::Networks;
use super::program::{Program, SlotId};
use super::{Extraction, journal};
use crate::engine::Cost;
use crate::engine::graph::{LISTED_LANES, Lane};
use crate::engine::partition::Partition;
use crate::ir::{Constant, Op};

/// Listing a value's lanes is affordable up to this many for each op that a recipe could replace.
pub const LANES_PER_OP: usize = LISTED_LANES as usize;
/// No value with more lanes than this is planned.
const MAX_LANES: u32 = 1 << 20;
/// A new dense constant may have this many lanes for each op or constant lane that it replaces.
const DENSE_GROWTH: usize = 4;
/// A move that only other moves use is replaced on its own only if at most this many ops go with it.
const MAX_INNER_CONE: usize = 64;

/// How the live moves of a program are used.
pub struct Webs {
    /// By slot: its uses by moves of the same web.
    inner_uses: Vec<u32>,
    /// By slot: whether a move too large for a table uses it.
    feeds_large: Vec<bool>,
}

impl Program<'_> {
    /// Whether `slot` is a live move whose lanes a recipe could be made for.
    pub fn is_plannable(&self, slot: SlotId) -> bool {
        let slot = &self[slot];
        slot.is_mapped && slot.state.is_live && slot.head.ty.sample_lanes() <= Some(MAX_LANES)
    }

    /// Whether a recipe for `user` could do away with its operand `arg`.
    fn is_inner(&self, arg: SlotId, user: SlotId) -> bool {
        let repetition = |slot: SlotId| self.order.repetition(self[slot].place.site.block);
        // The rows that a concatenation stacks count as roots, so that a network can serve them all.
        let stacks = *self.op(user) == Op::Concat && self.ty(user).rank() > 1;
        self.is_plannable(arg) && !stacks && repetition(arg) == repetition(user)
    }

    pub fn lane_count(&self, slot: SlotId) -> usize {
        self.ty(slot).sample_lanes().map_or(usize::MAX, |count| count as usize)
    }
}

impl Webs {
    pub fn new(program: &Program) -> Self {
        let count = program.slots.len();
        let mut webs = Webs { inner_uses: vec![0; count], feeds_large: vec![false; count] };
        for user in program.ids().filter(|&user| program.is_plannable(user)) {
            for arg in program.args(user).filter(|&arg| program.is_inner(arg, user)) {
                webs.inner_uses[arg as usize] += 1;
                webs.feeds_large[arg as usize] |= program.lane_count(user) > LANES_PER_OP;
            }
        }
        webs
    }

    /// Whether something other than a move of its web uses `slot`.
    pub fn is_root(&self, program: &Program, slot: SlotId) -> bool {
        program.is_plannable(slot) && program[slot].state.uses > self.inner_uses[slot as usize]
    }
}

impl Extraction<'_> {
    /// Tries a recipe for each root, and for each move that several others share.
    pub(super) fn replan_each(&mut self) {
        let webs = Webs::new(&self.program);
        let roots: Vec<bool> = self.program.ids().map(|slot| webs.is_root(&self.program, slot)).collect();
        self.recent.clear();
        for slot in self.program.ids() {
            let program = &self.program;
            if !program.is_plannable(slot) {
                continue;
            }
            let is_root = roots[slot as usize];
            let is_shared = program[slot].state.uses > 1 && program.lane_count(slot) <= LANES_PER_OP;
            let is_small_part = webs.feeds_large[slot as usize] && program.lane_count(slot) <= LANES_PER_OP;
            if is_root || is_shared || is_small_part {
                self.replan(slot, is_root, None);
            }
            if self.program[slot].state.is_live {
                self.recent.push(slot);
            }
        }
    }

    /// Replaces `root` if a recipe for its lanes, or for the `needed` ones, is cheaper. A root also takes
    /// the canonical recipe at equal cost.
    pub(super) fn replan(&mut self, root: SlotId, is_root: bool, needed: Option<&[Lane]>) {
        let (place, ty) = (self.program[root].place, self.program.ty(root));
        self.transaction.begin(&mut self.program, root);
        self.transaction.max_deaths = if is_root { usize::MAX } else { MAX_INNER_CONE };
        let uses = self.transaction.cut(&mut self.program, root);
        let attempt = |this: &mut Self| {
            let is_modest =
                this.transaction.deaths < std::mem::replace(&mut this.transaction.max_deaths, usize::MAX);
            (this.can_list(&[root]) && is_modest).then_some(())?;
            let takes_ties =
                this.options.takes_ties && is_root && needed.is_none() && !this.is_unpacked(root);
            let (credit, own) =
                (this.transaction.credit(), needed.is_none().then(|| this.program.lanes(root)));
            let limit = credit + Cost::percent(u64::from(takes_ties));
            let plan = this.plan_within(ty, needed.or(own.as_deref())?, place.site, limit, credit)?;
            (!this.is_already(plan.part, root)).then_some(())?;
            let is_canonical = this.is_canonical(plan.part);
            (plan.cost < credit || is_canonical).then_some(())?;
            let replacement = this.cook(plan.part, place);
            this.transaction.settle(&mut this.program, root, replacement, uses);
            this.transaction.sweep(&mut this.program);
            this.program[root].state.replacement?;
            Some(this.transaction.gains() || takes_ties && is_canonical && this.transaction.loses_nothing())
        };
        let keep = attempt(self) == Some(true);
        self.close(keep, &[root], if needed.is_some() { journal::UNUSED_LANES } else { journal::RECIPE });
    }

    /// Whether `slot` is a result of a to_elements of a source, which is as good as an extract.
    fn is_unpacked(&self, slot: SlotId) -> bool {
        *self.program.op(slot) == Op::ToElements && !self.program[self.program.arg(slot, 0)].is_mapped
    }

    /// Whether the lanes of `roots` are few enough beside the ops that were just cut. Also sets how large
    /// a constant they may become.
    pub(super) fn can_list(&mut self, roots: &[SlotId]) -> bool {
        let program = &self.program;
        let lanes = roots.iter().map(|&root| program.lane_count(root)).fold(0, usize::saturating_add);
        let mut weight = self.transaction.weight();
        if lanes > LANES_PER_OP {
            let spelled_out = |slot: SlotId| match program.op(slot) {
                Op::Constant(Constant::Dense(bits)) => bits.len(),
                Op::Shuffle(mask) => mask.len(),
                _ => 0,
            };
            weight += self.transaction.touched().map(spelled_out).max().unwrap_or(0);
        }
        self.dense_lanes = LANES_PER_OP.max(DENSE_GROWTH * weight);
        lanes <= LANES_PER_OP * self.transaction.weight()
            || lanes <= LANES_PER_OP * weight && program.graph.afford_wide(lanes)
    }

    /// Rebuilds each web of moves from its sources, so that what its roots share can go too. A root stays in
    /// any case, so it does not tie its users together.
    pub(super) fn replan_webs(&mut self) {
        let (program, webs) = (&self.program, Webs::new(&self.program));
        let mut partition = Partition::new(program.slots.len());
        let mut roots: Vec<SlotId> = Vec::new();
        for user in program.ids().filter(|&user| program.is_plannable(user)) {
            let sibling = program[user].sibling.filter(|&sibling| program.is_plannable(sibling));
            for other in program
                .args(user)
                .filter(|&arg| program.is_inner(arg, user) && !webs.is_root(program, arg))
                .chain(sibling)
            {
                partition.join(other, user);
            }
            roots.extend(webs.is_root(program, user).then_some(user));
        }
        roots.sort_by_key(|&root| program[root].place.site.time);
        let mut networks = if self.options.allows(journal::NETWORK) {
            Networks::find(program, &roots)
        } else {
            Networks::default()
        };
        networks
            .families()
            .for_each(|family| family.iter().for_each(|&root| partition.join(family[0], root)));
        for web in partition.groups(roots.iter().map(|&root| (root, root))).iter().filter(|web| web.len() > 1)
        {
            if web.iter().all(|&root| self.program.is_plannable(root)) {
                self.replan_web(web, &mut networks);
            }
        }
    }

    fn replan_web(&mut self, roots: &[SlotId], networks: &mut Networks) {
        let mut margin = Cost::ZERO;
        let mut network_gains = false;
        if roots.iter().any(|&root| networks.has(root)) {
            network_gains = self.rebuild(roots, Some(networks), Cost::ZERO);
            margin = if network_gains { self.transaction.credit() } else { margin };
            self.transaction.abort(&mut self.program);
        }
        let plain_gains = self.rebuild(roots, None, margin);
        self.close(plain_gains, roots, journal::RECIPE);
        if network_gains && !plain_gains {
            let gains = self.rebuild(roots, Some(networks), Cost::ZERO);
            self.close(gains, roots, journal::NETWORK);
        }
    }

    /// Opens a transaction that rebuilds `roots`, which are in order of time. Returns whether it gains more
    /// than `margin`.
    fn rebuild(&mut self, roots: &[SlotId], mut networks: Option<&mut Networks>, margin: Cost) -> bool {
        let uses = self.cut_all(roots);
        self.recent.clear();
        networks.iter_mut().for_each(|networks| networks.forget());
        let mut attempt = || {
            // Where each root is one op already, only a network can do better.
            let has_slack = self.transaction.weight() > roots.len() || networks.is_some();
            (has_slack && self.can_list(roots)).then_some(())?;
            for ((&root, uses), later) in roots.iter().zip(&uses).zip((0..roots.len() as u64).rev()) {
                let (place, lanes) = (self.program[root].place, self.program.lanes(root));
                let routed = networks.as_mut().and_then(|networks| networks.route(self, root));
                let replacement = routed.or_else(|| {
                    // Most of the later roots will need an op too.
                    let limit = self.transaction.credit() - margin - self.program.prices.unit * (later / 2);
                    let part = self.plan(self.program.ty(root), &lanes, place.site, limit)?.part;
                    Some(if self.is_already(part, root) { root } else { self.cook(part, place) })
                })?;
                self.transaction.settle(&mut self.program, root, replacement, *uses);
                self.recent.push(replacement);
            }
            let beats_margin = self.transaction.credit() > margin;
            self.transaction.sweep(&mut self.program);
            Some(beats_margin && self.transaction.gains())
        };
        attempt() == Some(true)
    }

    /// Opens a transaction that cuts all `roots`, and returns the uses that each had from elsewhere.
    pub(super) fn cut_all(&mut self, roots: &[SlotId]) -> Vec<u32> {
        let (program, transaction) = (&mut self.program, &mut self.transaction);
        transaction.begin(program, roots[0]);
        transaction.cut_all(program, roots)
    }
}
