//! Which moves of an island are *roots*, and what replacing them takes.

use crate::engine::extract::Extractor;
use crate::engine::graph::{Reason, RuleInfo, RuleKind};
use crate::engine::lanes::LISTED_LANES;
use crate::engine::lowering::{breaks_rows, exceeds};
use crate::engine::program::InstanceId;
use crate::ir::{Constant, Op};

/// Listing a value's lanes is affordable up to this many for each op that could go.
pub const LANES_PER_OP: usize = LISTED_LANES as usize;
/// No value with more lanes than this is planned.
const MAX_LANES: usize = 1 << 20;

/// The live instances of an island in order, and how its moves are used.
pub struct Roots {
    pub live: Vec<InstanceId>,
    /// By rank.
    uses: Vec<Uses>,
    /// Whether some op serves two moves and is no root, so that a web can have two roots.
    pub shares_moves: bool,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    /// By moves of the same web.
    inner: u32,
    is_root: bool,
    /// Whether a move too large to list is among those.
    feeds_large: bool,
}

impl Roots {
    /// `live` is ranked.
    pub fn new(extractor: &Extractor, live: Vec<InstanceId>) -> Self {
        let (mut uses, program) = (vec![Uses::default(); live.len()], &extractor.program);
        let mut shares_moves = false;
        for (rank, &user) in live.iter().enumerate().rev().filter(|&(_, &user)| is_plannable(extractor, user))
        {
            let own = &mut uses[rank];
            own.is_root = program[user].state.uses > own.inner;
            shares_moves |= !own.is_root && own.inner > 1 || program.sibling(user).is_some();
            let is_large = extractor.lane_count(user) > LANES_PER_OP;
            for arg in program.args(user).filter(|&arg| is_inner(extractor, arg, user)) {
                uses[program[arg].rank as usize].inner += 1;
                uses[program[arg].rank as usize].feeds_large |= is_large;
            }
        }
        Roots { live, uses, shares_moves }
    }

    /// Whether the instance of this rank was a move that something other than a move of its web used.
    pub fn is_root(&self, rank: usize) -> bool {
        self.uses[rank].is_root
    }

    pub fn feeds_large(&self, rank: usize) -> bool {
        self.uses[rank].feeds_large
    }
}

/// Whether `id` is a live move whose lanes a recipe could be made for.
#[inline]
pub fn is_plannable(extractor: &Extractor, id: InstanceId) -> bool {
    extractor.program[id].is_mapped
        && extractor.program[id].state.is_live
        && extractor.lane_count(id) <= MAX_LANES
        && !(extractor.head(id).is_step && extractor.options.cpu().is_some())
}

/// Whether a recipe for `user` could do away with its operand `arg`.
#[inline]
pub fn is_inner(extractor: &Extractor, arg: InstanceId, user: InstanceId) -> bool {
    // The rows that a concatenation stacks count as roots, so that a network can serve them all.
    let stacks = || matches!(extractor.head(user).op, Op::Concat) && extractor.ty(user).rank() > 1;
    is_plannable(extractor, arg) && !stacks() && extractor.program.run_together(arg, user)
}

/// The size of the text that the open transaction has removed, in ops or in the lanes that one of the first spells out.
pub fn removed_text(extractor: &Extractor) -> usize {
    let spelled_out = |id: InstanceId| {
        let is_constant = |arg| matches!(extractor.head(arg).op, Op::Constant(Constant::Dense(_)));
        let constant = extractor.program.args(id).take(2).find(|&arg| is_constant(arg));
        match &extractor.head(id).op {
            _ if extractor.program[id].state.is_live => 0,
            Op::Shuffle(mask) => mask.len(),
            _ => constant
                .filter(|_| extractor.graph.reads_wide_constants)
                .map_or(0, |arg| extractor.lane_count(arg)),
        }
    };
    extractor.transaction.removed.size
        + extractor.transaction.touched().take(LANES_PER_OP).map(spelled_out).max().unwrap_or(0)
}

/// Whether the lanes of `roots` are few enough to list, beside the ops that were just cut.
pub fn can_list(extractor: &Extractor, roots: &[InstanceId]) -> bool {
    let work = |&root: &InstanceId| {
        let depth = usize::from(extractor.store().depth(extractor.program.lanes(root)));
        extractor.lane_count(root).saturating_mul(1 + depth / 4)
    };
    let work = roots.iter().map(work).fold(0, usize::saturating_add);
    work <= LANES_PER_OP * extractor.transaction.removed.size.max(1)
        || work <= LANES_PER_OP * removed_text(extractor)
}

/// Whether the open transaction breaks the rows of a matrix of several registers, where several shuffles did the
/// work. That is fewer ops, but it undoes a lowering, and the default one that follows goes lane by lane.
pub fn raises_network(extractor: &Extractor) -> bool {
    let Extractor { program, transaction, prices, .. } = extractor;
    let breaks_wide_rows = |&id: &InstanceId| {
        let head = extractor.head(id);
        breaks_rows(&head.op, &head.operands, head.ty) && exceeds(head.operands[0], prices.register_bits)
    };
    if !transaction.made(program).any(|id| program[id].state.is_live && breaks_wide_rows(&id)) {
        return false;
    }
    let mut removed: Vec<InstanceId> =
        transaction.touched().filter(|&id| !program[id].state.is_live).collect();
    removed.sort_unstable();
    removed.dedup();
    let is_shuffle =
        |&&id: &&InstanceId| matches!(extractor.head(id).op, Op::Shuffle(_)) && extractor.ty(id).rank() == 1;
    !removed.iter().any(breaks_wide_rows) && removed.iter().filter(is_shuffle).count() > 1
}

/// Ends the open transaction, in which `step` has tried to replace `roots`. If it is to be kept, the e-graph learns
/// that each root `relates` so to its replacement.
pub fn close(extractor: &mut Extractor, roots: &[InstanceId], step: RuleInfo, relates: Option<RuleKind>) {
    let Some(kind) = relates else { return extractor.abort() };
    extractor.commit(roots, step.name);
    for &root in roots {
        if let Some(replacement) = extractor.program[root].state.replacement {
            let (from, to) = (extractor.class_of(root), extractor.class_of(replacement));
            if from != to {
                extractor.graph.link(from, to, kind, step.name.into());
            }
            extractor.note(root, [Reason::from(step.name)].iter(), None);
        }
    }
    extractor.make_room();
}
