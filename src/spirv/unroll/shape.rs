//! Finds the blocks of a loop and the roles that they play.

use rustc_hash::FxHashSet;
use spirv::{LoopControl, Op};

use super::{Hindrance, MAX_UNROLLED};
use crate::spirv::module::Instruction;
use crate::spirv::program::Program;

/// A structured loop that may be unrolled as far as its control and its form go.
pub struct Loop {
    pub header: usize,
    pub merge: usize,
    pub continue_target: usize,
    /// The block with the back edge.
    pub latch: usize,
    /// In the order of the module, with the header first and without the merge block.
    pub blocks: Vec<usize>,
    /// The blocks that are in no inner construct, from the header to the latch.
    pub spine: Vec<usize>,
    /// The number of its instructions.
    pub size: usize,
    pub is_marked_unroll: bool,
}

/// What a pass knows of a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Free,
    /// It heads a loop that is too large or holds a taken block, which the loops around it need not find out again.
    Blocked,
    /// It is in a loop that this pass unrolls, or is its merge block.
    Taken,
}

/// The `OpLoopMerge` of a block.
pub fn loop_merge<'m>(program: &'m Program, block: usize) -> Option<&'m Instruction<'m>> {
    Some(&program.module[program.flow[block].merge?]).filter(|merge| merge.is(Op::LoopMerge))
}

/// The merge block that a header declares.
pub fn merge_block(program: &Program, header: usize) -> Option<usize> {
    Some(program.block(program.module[program.flow[header].merge?].words[1]))
}

/// The merge block and the continue target that a block declares.
pub fn declared(program: &Program, block: usize) -> impl Iterator<Item = usize> {
    let merge = program.flow[block].merge.into_iter();
    merge.flat_map(|at| program.module.uses(&program.module[at])).map(|(_, id)| program.block(id))
}

impl Loop {
    /// The loop with this header, unless it touches a block that is taken.
    pub fn find(program: &Program, header: usize, states: &mut [State]) -> Result<Loop, Hindrance> {
        let flow = &program.flow;
        let Some(&[_, merge, continue_target, control, ..]) = loop_merge(program, header).map(|it| it.words)
        else {
            return Err(Hindrance::Form);
        };
        let (merge, continue_target) = (program.block(merge), program.block(continue_target));
        let control = LoopControl::from_bits_retain(control);
        if control.contains(LoopControl::DONT_UNROLL) {
            return Err(Hindrance::Banned);
        }
        if states[merge] == State::Taken || merge == header {
            return Err(Hindrance::Form);
        }
        let Some(blocks) =
            reach(program, header, |block| block != merge, |block| states[block] == State::Free)
        else {
            states[header] = states[header].max(State::Blocked);
            return Err(Hindrance::Size);
        };
        let mut latches = flow[header].predecessors.iter().filter(|it| blocks.binary_search(it).is_ok());
        let (Some(&latch), None) = (latches.next(), latches.next()) else { return Err(Hindrance::Form) };
        let fits = |&block: &usize| {
            let is_bare = || {
                let mut body = flow[block].body();
                flow[block].successors.is_empty() && body.all(|at| program.module[at].is(Op::Line))
            };
            // An inlined function with early returns is a loop that never goes round.
            let is_idle_latch = || {
                let continues_here = |inner: usize| declared(program, inner).nth(1) == Some(block);
                flow[block].merge.is_none()
                    && matches!(flow[block].successors[..], [inner] if inner != header && continues_here(inner))
            };
            flow.dominates(header, block)
                || block > header && !flow[block].is_reachable() && (is_bare() || is_idle_latch())
        };
        if !blocks.iter().all(fits)
            || !flow.dominates(continue_target, latch)
            || !flow.dominates(header, merge)
        {
            return Err(Hindrance::Form);
        }
        let size = blocks.iter().map(|&block| flow[block].instructions.len() + 1).sum();
        let is_marked_unroll = control.contains(LoopControl::UNROLL);
        let mut found =
            Loop { header, merge, continue_target, latch, blocks, spine: Vec::new(), size, is_marked_unroll };
        found.spine = found.walk_spine(program).ok_or(Hindrance::Form)?;
        Ok(found)
    }

    /// Whether no other construct overlaps it, which the verifier leaves unchecked. `declarations` says, by
    /// block, how often it is [`declared`].
    pub fn nests(&self, program: &Program, declarations: &[usize]) -> bool {
        let inner = &self.blocks[1..];
        let by_inner = || inner.iter().flat_map(|&block| declared(program, block));
        let own = usize::from(self.continue_target != self.header);
        by_inner().all(|block| block != self.header && block != self.merge)
            && by_inner().count() + own == inner.iter().map(|&block| declarations[block]).sum::<usize>()
    }

    fn walk_spine(&self, program: &Program) -> Option<Vec<usize>> {
        let mut spine = vec![self.header];
        let mut block = self.header;
        while block != self.latch {
            let is_onward = |&next: &usize| ![self.merge, self.continue_target, self.header].contains(&next);
            let next = match merge_block(program, block).filter(|_| block != self.header) {
                Some(merge) => {
                    Some(merge).filter(|&merge| program.flow[merge].is_reachable() && is_onward(&merge))
                }
                None => program.flow[block].successors.iter().copied().find(is_onward),
            };
            block = next.unwrap_or(self.continue_target);
            spine.push(block);
            if spine.len() > self.blocks.len() {
                return None;
            }
        }
        Some(spine)
    }

    pub fn contains(&self, block: usize) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    pub fn instructions(&self, program: &Program) -> impl Iterator<Item = usize> {
        let blocks = self.blocks.iter().map(|&block| &program.flow[block]);
        blocks.flat_map(|block| block.instructions.start..=block.terminator())
    }
}

/// The blocks that `header` reaches by branches and by inner merge instructions, sorted. It only goes where
/// it may `enter`, and fails at a block that is not `allowed` or when there is too much to unroll.
pub fn reach(
    program: &Program,
    header: usize,
    enter: impl Fn(usize) -> bool,
    allowed: impl Fn(usize) -> bool,
) -> Option<Vec<usize>> {
    let flow = &program.flow;
    let (mut seen, mut pending) = (FxHashSet::from_iter([header]), vec![header]);
    let mut size = 0;
    while let Some(block) = pending.pop() {
        size += flow[block].instructions.len() + 1;
        if size > MAX_UNROLLED || !allowed(block) {
            return None;
        }
        let next = flow[block]
            .successors
            .iter()
            .copied()
            .chain(declared(program, block).filter(|_| block != header));
        pending.extend(next.filter(|&next| enter(next) && seen.insert(next)));
    }
    let mut blocks = Vec::from_iter(seen);
    blocks.sort_unstable();
    Some(blocks)
}
