//! The dominator tree of a region's blocks, by the iterative method of Cooper, Harvey and Kennedy.

use rustc_hash::FxHashMap;

use super::{BlockId, Ir, RegionId};

/// The blocks of one region, by their place in it.
pub struct DominatorTree {
    /// The blocks that each block immediately dominates, in region order.
    pub children: Vec<Vec<usize>>,
    /// The blocks that the entry does not reach.
    pub unreachable: Vec<usize>,
}

impl DominatorTree {
    pub fn new(ir: &Ir, region: RegionId) -> Self {
        let blocks = &ir[region].blocks;
        let place: FxHashMap<BlockId, usize> = blocks.iter().enumerate().map(|(i, &b)| (b, i)).collect();
        let successors: Vec<Vec<usize>> = blocks
            .iter()
            .map(|&block| ir[block].successors.iter().filter_map(|next| place.get(next).copied()).collect())
            .collect();
        Self::of_graph(&successors)
    }

    /// The tree of a graph whose entry is block 0.
    pub fn of_graph(successors: &[Vec<usize>]) -> Self {
        let parents = immediate_dominators(successors);
        let mut tree = DominatorTree { children: vec![Vec::new(); parents.len()], unreachable: Vec::new() };
        for (block, parent) in parents.into_iter().enumerate().skip(1) {
            match parent {
                Some(parent) => tree.children[parent].push(block),
                None => tree.unreachable.push(block),
            }
        }
        tree
    }
}

fn immediate_dominators(successors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let postorder = postorder(successors);
    let mut rank = vec![0; successors.len()];
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (at, &block) in postorder.iter().enumerate() {
        rank[block] = at;
        successors[block].iter().for_each(|&next| predecessors[next].push(block));
    }
    let mut parents = vec![None; successors.len()];
    parents[0] = Some(0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in postorder.iter().rev().skip(1) {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    let deeper = if rank[a] < rank[b] { &mut a } else { &mut b };
                    *deeper = parents[*deeper].unwrap_or(0);
                }
                a
            };
            let parent = predecessors[block].iter().copied().filter(|&p| parents[p].is_some()).reduce(common);
            changed |= parent != std::mem::replace(&mut parents[block], parent);
        }
    }
    parents
}

fn postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    seen[0] = true;
    let mut path = vec![(0, successors[0].iter())];
    let mut order = Vec::new();
    while let Some((block, rest)) = path.last_mut() {
        match rest.next() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => {
                path.push((next, successors[next].iter()))
            }
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}
