//! Decides how the copies of a counted loop stay structured, and whether they can.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Hindrance;
use super::count::Count;
use super::shape::{Loop, merge_block, reach};
use crate::spirv::aggregates::is_aggregate;
use crate::spirv::module::Id;
use crate::spirv::program::Program;

pub struct Plan {
    pub shape: Loop,
    pub count: Count,
    /// The blocks of each iteration but the last.
    pub full_blocks: Vec<usize>,
    /// The blocks of the last iteration, which leaves at the test.
    pub last_blocks: Vec<usize>,
    /// Around all iterations, for `break` to leave.
    pub breaks: Option<Construct>,
    /// Around each iteration up to its continue target, for `continue` to leave.
    pub continues: Option<Construct>,
    /// The loop's values that are used after it, other than by the phis of its merge block.
    pub results: Vec<Id>,
}

/// A construct that runs once. It only exists to make an early branch to its merge block structured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    Switch,
    /// For a branch that comes from inside a switch, which may leave a loop but no second switch.
    Loop,
}

impl Plan {
    /// `uses` has the number of uses of each instruction's result.
    pub fn new(program: &Program, shape: Loop, count: Count, uses: &[u32]) -> Result<Plan, Hindrance> {
        let (flow, test) = (&program.flow, count.test);
        let full_blocks = shape.blocks.iter().copied().filter(|&block| block != test.leave).collect();
        let is_before_test = |block| {
            block != shape.merge
                && (block == test.leave || block == test.block || !flow.dominates(test.block, block))
        };
        let last_blocks = reach(program, shape.header, is_before_test, |_| true).ok_or(Hindrance::Size)?;

        let to_continue = &flow[shape.continue_target].predecessors[..];
        let falls_through = |&block: &usize| {
            block == test.block || flow[block].successors.len() == 1 && shape.spine.contains(&block)
        };
        let has_continue =
            shape.continue_target != shape.header && !matches!(to_continue, [only] if falls_through(only));
        let continues = has_continue.then(|| construct_for(program, &shape, to_continue));

        let is_break =
            |block: &usize| *block != if test.leave == shape.merge { test.block } else { test.leave };
        let to_merge: Vec<usize> = flow[shape.merge].predecessors.iter().copied().filter(is_break).collect();
        let breaks = match continues {
            _ if to_merge.is_empty() => None,
            _ if !to_merge.iter().all(|&block| shape.contains(block)) => return Err(Hindrance::Form),
            None => Some(construct_for(program, &shape, &to_merge)),
            Some(Construct::Switch) => Some(Construct::Loop),
            Some(Construct::Loop) => return Err(Hindrance::Exits),
        };

        let results = results(program, &shape, uses).ok_or(Hindrance::Ids)?;
        // With several ways out, each result needs a phi.
        if breaks.is_some() && !results.iter().all(|&id| can_be_a_phi(program, id)) {
            return Err(Hindrance::Exits);
        }
        Ok(Plan { shape, count, full_blocks, last_blocks, breaks, continues, results })
    }

    /// How often the whole body runs.
    pub fn trips(&self) -> usize {
        self.count.iterations.len() - usize::from(self.count.test.block != self.shape.latch)
    }
}

/// The construct that branches from `blocks` can leave.
fn construct_for(program: &Program, shape: &Loop, blocks: &[usize]) -> Construct {
    let flow = &program.flow;
    let mut switches =
        shape.blocks.iter().filter(|&&it| program.module[flow[it].terminator()].is(Op::Switch));
    let in_switch = switches.any(|&switch| {
        let is_after = |block| merge_block(program, switch).is_some_and(|merge| flow.dominates(merge, block));
        blocks.iter().any(|&block| flow.dominates(switch, block) && !is_after(block))
    });
    if in_switch { Construct::Loop } else { Construct::Switch }
}

/// The values that outlive the loop. Fails if the loop has ids that cannot all be renamed.
fn results(program: &Program, shape: &Loop, uses: &[u32]) -> Option<Vec<Id>> {
    let Program { module, flow, .. } = program;
    let merge_phis = flow[shape.merge].body().filter(|&at| module[at].is(Op::Phi));
    let mut inner_uses = FxHashMap::<Id, u32>::default();
    for at in shape.instructions(program).chain(merge_phis) {
        module.uses(&module[at]).for_each(|(_, id)| *inner_uses.entry(id).or_default() += 1);
    }
    let mut results = Vec::new();
    // The header's label stays, for the branches into the loop.
    for at in shape.instructions(program).skip(1) {
        let instruction = &module[at];
        if instruction.opcode.is_none() || !instruction.unknown.is_empty() || program.is_pinned(at) {
            return None;
        }
        if let Some(id) = instruction.result.filter(|id| uses[at] > inner_uses.get(id).copied().unwrap_or(0))
        {
            if instruction.result_type.is_none() || !flow.dominates(flow.block_of(at)?, shape.merge) {
                return None;
            }
            results.push(id);
        }
    }
    Some(results)
}

fn can_be_a_phi(program: &Program, id: Id) -> bool {
    let is_aggregate = program.module.type_of(id).is_some_and(is_aggregate);
    let is_number =
        program.types.of(&program.module, id).is_some_and(|ty| !program.types.is_storage_only(ty));
    (is_aggregate || is_number) && program.decorations.suit_a_phi(id)
}
