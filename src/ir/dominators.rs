//! The dominator tree of a region's blocks, by the method of Lengauer and Tarjan.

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

/// The successors of each block of `region`, by their places in it.
pub fn flow_graph(ir: &Ir, region: RegionId) -> Vec<Vec<usize>> {
    let blocks = &ir[region].blocks;
    let place: FxHashMap<BlockId, usize> = blocks.iter().enumerate().map(|(i, &b)| (b, i)).collect();
    let successors =
        |&block: &BlockId| ir[block].successors.iter().filter_map(|next| place.get(next).copied());
    blocks.iter().map(|block| successors(block).collect()).collect()
}

/// By block: whether it lies on a cycle, or between two. The others peel off from the entry or from an exit.
pub fn may_repeat(successors: &[Vec<usize>]) -> Vec<bool> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (block, next) in successors.iter().enumerate() {
        next.iter().for_each(|&next| predecessors[next].push(block));
    }
    let mut repeats = vec![true; successors.len()];
    for (inward, outward) in [(&predecessors[..], successors), (successors, &predecessors)] {
        let mut waits_for: Vec<usize> = inward.iter().map(Vec::len).collect();
        let mut loose: Vec<usize> = (0..inward.len()).filter(|&block| waits_for[block] == 0).collect();
        while let Some(block) = loose.pop() {
            repeats[block] = false;
            for &next in &outward[block] {
                waits_for[next] -= 1;
                loose.extend((waits_for[next] == 0).then_some(next));
            }
        }
    }
    repeats
}

/// Blocks are numbered in preorder here, so an ancestor in the search tree has the lower number.
fn immediate_dominators(successors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let Search { blocks, parents, predecessors } = Search::new(successors);
    let mut forest = Forest::new(parents.clone());
    let mut dominators = vec![0; blocks.len()];
    // By block: those whose semidominator it is.
    let mut waiting = vec![Vec::new(); blocks.len()];
    for block in (1..blocks.len()).rev() {
        for &predecessor in &predecessors[block] {
            let least = forest.least_above(predecessor);
            forest.semi[block] = forest.semi[block].min(forest.semi[least]);
        }
        waiting[forest.semi[block]].push(block);
        forest.first_linked = block;
        for below in std::mem::take(&mut waiting[parents[block]]) {
            let least = forest.least_above(below);
            dominators[below] = if forest.semi[least] < forest.semi[below] { least } else { parents[block] };
        }
    }
    let mut by_place = vec![None; successors.len()];
    for block in 1..blocks.len() {
        if dominators[block] != forest.semi[block] {
            dominators[block] = dominators[dominators[block]];
        }
        by_place[blocks[block]] = Some(blocks[dominators[block]]);
    }
    by_place
}

/// A depth-first search from the entry. The tables are indexed by preorder number.
struct Search {
    blocks: Vec<usize>,
    parents: Vec<usize>,
    predecessors: Vec<Vec<usize>>,
}

impl Search {
    fn new(successors: &[Vec<usize>]) -> Self {
        let mut search = Search { blocks: Vec::new(), parents: Vec::new(), predecessors: Vec::new() };
        let mut numbers = vec![None; successors.len()];
        let mut edges = vec![(0, 0)];
        while let Some((from, block)) = edges.pop() {
            let number = *numbers[block].get_or_insert_with(|| {
                let number = search.blocks.len();
                search.blocks.push(block);
                search.parents.push(from);
                search.predecessors.push(Vec::new());
                edges.extend(successors[block].iter().map(|&next| (number, next)));
                number
            });
            search.predecessors[number].push(from);
        }
        search
    }
}

/// The edges of the search tree into the blocks from `first_linked` on, with paths compressed.
struct Forest {
    first_linked: usize,
    ancestors: Vec<usize>,
    semi: Vec<usize>,
    /// The block with the least semidominator from each block up to, but not with, its ancestor.
    least: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    fn new(ancestors: Vec<usize>) -> Self {
        let each: Vec<usize> = (0..ancestors.len()).collect();
        Forest { first_linked: each.len(), ancestors, semi: each.clone(), least: each, path: Vec::new() }
    }

    /// The block with the least semidominator from `block` up to, but not with, its root.
    fn least_above(&mut self, block: usize) -> usize {
        let mut top = block;
        while self.ancestors[top] >= self.first_linked {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.least[top]] < self.semi[self.least[below]] {
                self.least[below] = self.least[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[block]
    }
}

#[cfg(test)]
mod tests {
    use super::immediate_dominators;

    /// Which blocks the entry reaches without passing through `removed`.
    fn reached(successors: &[Vec<usize>], removed: Option<usize>) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; successors.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if Some(block) != removed && !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(&successors[block]);
            }
        }
        is_reached
    }

    #[test]
    fn a_block_dominates_those_that_its_removal_cuts_off() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = rng.usize(1..14);
            let graph: Vec<Vec<usize>> =
                (0..count).map(|_| (0..rng.usize(..4)).map(|_| rng.usize(..count)).collect()).collect();
            let (parents, is_reached) = (immediate_dominators(&graph), reached(&graph, None));
            for above in 0..count {
                let is_still_reached = reached(&graph, Some(above));
                for block in (0..count).filter(|&block| block != above) {
                    let mut chain = std::iter::successors(parents[block], |&parent| parents[parent]);
                    let is_cut_off = is_reached[block] && !is_still_reached[block];
                    assert_eq!(chain.any(|parent| parent == above), is_cut_off, "{graph:?}");
                }
            }
        }
    }
}
