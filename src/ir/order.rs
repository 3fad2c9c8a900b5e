//! Lays a module out on a line, so that dominance is a comparison of numbers.

use super::dominators::{DominatorTree, flow_graph, may_repeat};
use super::{BlockId, Def, Ir, OpId, RegionId, RegionTraits, Value};

/// The ops of a module in dominance order: blocks in preorder of their dominator tree, and an op before
/// the contents of its regions. Any edit to the blocks outdates it.
pub struct Order {
    /// Every op that is part of the program.
    pub ops: Vec<OpId>,
    /// By op. Asking these spares a pass the ops themselves, which are ten times as large.
    op_facts: Vec<OpFacts>,
    blocks: Vec<BlockFacts>,
}

/// A place in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub time: u32,
    pub block: BlockId,
}

#[derive(Clone, Copy)]
struct OpFacts {
    site: Site,
    /// When its regions are over and its results exist.
    end: u32,
}

#[derive(Clone, Copy)]
struct BlockFacts {
    start: u32,
    /// When the last block that it dominates is over.
    end: u32,
    /// When the innermost region around it that does not capture starts.
    fence: u32,
    repetition: BlockId,
    loop_depth: u32,
    before_loop: Option<OpId>,
    reachable: bool,
    frozen: bool,
}

enum Step {
    Region(RegionId),
    Enter(BlockId, BlockFacts),
    Ops(BlockId, usize),
    Define(OpId),
    Leave(BlockId),
}

impl Order {
    pub fn new(ir: &Ir) -> Self {
        let top = BlockFacts {
            start: 0,
            end: 0,
            fence: 0,
            repetition: Ir::TOP_BLOCK,
            loop_depth: 0,
            before_loop: None,
            reachable: true,
            frozen: false,
        };
        let absent = OpFacts { site: Site { time: u32::MAX, block: Ir::TOP_BLOCK }, end: u32::MAX };
        let mut has_regions = vec![false; ir.ops.len()];
        ir.regions.iter().filter_map(|region| region.parent).for_each(|op| has_regions[op.index()] = true);
        let mut order = Order {
            ops: Vec::with_capacity(ir.ops.len()),
            op_facts: vec![absent; ir.ops.len()],
            blocks: vec![top; ir.blocks.len()],
        };
        let mut time = 0;
        let mut steps = vec![Step::Region(Ir::TOP)];
        while let Some(step) = steps.pop() {
            time += 1;
            match step {
                Step::Region(region) => {
                    let outer =
                        ir[region].parent.map_or(top, |op| order.blocks[order.site(op).block.index()]);
                    plan_region(ir, region, outer, time, &mut steps);
                }
                Step::Enter(block, facts) => {
                    order.blocks[block.index()] = BlockFacts { start: time, ..facts };
                    steps.push(Step::Ops(block, 0));
                }
                Step::Ops(block, from) => {
                    for (at, &op) in ir[block].ops.iter().enumerate().skip(from) {
                        time += 1;
                        order.ops.push(op);
                        order.op_facts[op.index()] = OpFacts { site: Site { time, block }, end: time };
                        if has_regions[op.index()] {
                            steps.extend([Step::Ops(block, at + 1), Step::Define(op)]);
                            steps.extend(ir[op].regions.iter().rev().copied().map(Step::Region));
                            break;
                        }
                    }
                }
                Step::Define(op) => order.op_facts[op.index()].end = time,
                Step::Leave(block) => order.blocks[block.index()].end = time,
            }
        }
        order
    }

    /// Whether a block that is part of the program lists `op`.
    pub fn contains(&self, op: OpId) -> bool {
        self.site(op).time != u32::MAX
    }

    /// Whether `value` is no newer than this order.
    pub fn knows(&self, ir: &Ir, value: Value) -> bool {
        !matches!(ir[value].def, Def::Result(op) if op.index() >= self.op_facts.len())
    }

    /// Where `op` takes its operands.
    pub fn site(&self, op: OpId) -> Site {
        self.op_facts[op.index()].site
    }

    /// Where `value` comes to exist.
    pub fn definition(&self, ir: &Ir, value: Value) -> Site {
        match ir[value].def {
            Def::Result(op) => Site { time: self.op_facts[op.index()].end, ..self.site(op) },
            Def::Argument(block) => Site { time: self.blocks[block.index()].start, block },
        }
    }

    /// Whether every path to `user` passes `definition` first.
    pub fn dominates(&self, definition: Site, user: Site) -> bool {
        definition.time < user.time && user.time < self.blocks[definition.block.index()].end
    }

    /// Whether `user` may gain a use of what is defined at `definition`, or just before it at its own site.
    pub fn is_usable(&self, definition: Site, user: Site) -> bool {
        definition == user
            || self.dominates(definition, user) && definition.time >= self.blocks[user.block.index()].fence
    }

    /// Whether the entry of its own region reaches `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.blocks[block.index()].reachable
    }

    /// Whether `block` is, or is inside, an unreachable block or a frozen region.
    pub fn is_frozen(&self, block: BlockId) -> bool {
        self.blocks[block.index()].frozen
    }

    /// The outermost block that is known to run at least as often as `block`. Work may move between two
    /// blocks that agree on it without moving into a loop.
    pub fn repetition(&self, block: BlockId) -> BlockId {
        self.blocks[block.index()].repetition
    }

    /// How many loops, and regions that may be loops, are around `block`.
    pub fn loop_depth(&self, block: BlockId) -> u32 {
        self.blocks[block.index()].loop_depth
    }

    /// The op that enters a loop around `block`, if pure work of the block may be done just before it.
    pub fn before_loop(&self, block: BlockId) -> Option<OpId> {
        self.blocks[block.index()].before_loop
    }
}

/// Pushes the steps that visit the blocks of `region`, which starts at `time` in a block like `outer`.
fn plan_region(ir: &Ir, region: RegionId, outer: BlockFacts, time: u32, steps: &mut Vec<Step>) {
    let (blocks, traits) = (&ir[region].blocks, ir[region].traits);
    let before_region = match traits {
        RegionTraits { is_loop: true, .. } => ir[region].parent,
        RegionTraits { runs_once: true, .. } => outer.before_loop,
        _ => None,
    };
    // A block on a cycle comes with the branch that leads into that cycle. It runs no more often than its `pace`.
    let enter = |block: BlockId, reachable: bool, branch: Option<OpId>, pace: BlockId| {
        let facts = BlockFacts {
            loop_depth: outer.loop_depth + u32::from(!traits.runs_once) + u32::from(branch.is_some()),
            before_loop: branch.or(before_region),
            fence: if traits.captures { outer.fence } else { time },
            repetition: if traits.runs_once && pace == blocks[0] { outer.repetition } else { pace },
            reachable,
            frozen: outer.frozen || traits.frozen || !reachable,
            ..outer
        };
        Step::Enter(block, facts)
    };
    match blocks[..] {
        [] => {}
        [only] => steps.extend([Step::Leave(only), enter(only, true, None, only)]),
        _ => {
            let successors = flow_graph(ir, region);
            let (tree, repeats) = (DominatorTree::of_graph(&successors), may_repeat(&successors));
            let first = steps.len();
            let mut ways_in = vec![0; blocks.len()];
            successors.iter().flatten().for_each(|&next| ways_in[next] += 1);
            let mut pending = vec![(0, false, None, 0)];
            while let Some((at, entered, above, pace_above)) = pending.pop() {
                if entered {
                    steps.push(Step::Leave(blocks[at]));
                } else {
                    let pace = match ways_in[at] {
                        _ if !repeats[at] => 0,
                        1 => pace_above,
                        _ => at,
                    };
                    steps.push(enter(blocks[at], true, above.filter(|_| repeats[at]), blocks[pace]));
                    pending.push((at, true, None, pace));
                    let branch = if repeats[at] { above } else { ir[blocks[at]].ops.last().copied() };
                    pending.extend(tree.children[at].iter().rev().map(|&child| (child, false, branch, pace)));
                }
            }
            for &at in &tree.unreachable {
                steps.extend([enter(blocks[at], false, None, blocks[at]), Step::Leave(blocks[at])]);
            }
            steps[first..].reverse();
        }
    }
}
