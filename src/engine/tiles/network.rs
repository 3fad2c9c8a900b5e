//! Composes the patterns of a CPU into a network that gives some registers from others.
//!
//! Registers that draw on the same sources are a *family*, and are planned together. Each way to make a family leaves
//! simpler families to make, which are mostly alike, so their networks are remembered.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::butterflies::Butterfly;
use crate::engine::targets::{Cost, Pick, Picks, Table, filled, is_in_place};

/// A search tries this many ways for each register that is wanted, and then takes the first that works.
const TRIES_PER_REGISTER: usize = 12;
const MAX_DEPTH: usize = 24;

/// Registers are numbered: the sources first, and then the steps.
#[derive(Clone, Default)]
pub struct Network {
    pub sources: usize,
    /// Each is one instruction.
    pub steps: Vec<Picks>,
    pub results: SmallVec<[u16; 8]>,
    pub cost: Cost,
}

/// The networks of the families that were asked for. Each follows from its family alone.
#[derive(Default)]
pub struct Networks {
    known: FxHashMap<Vec<Picks>, Option<Arc<Network>>>,
    /// The lanes of all those families.
    size: usize,
    /// What the table says of each shuffle of one or two sources that a search has asked for.
    instructions: FxHashMap<Picks, Option<Cost>>,
    /// By the number of lanes.
    butterflies: FxHashMap<usize, Vec<Butterfly>>,
}

impl Networks {
    /// A measure of its memory.
    pub fn size(&self) -> usize {
        self.size + 8 * self.instructions.len()
    }

    /// The `family` draws on the sources from 0 on.
    pub fn find(&mut self, table: &Table, family: Vec<Picks>) -> Option<Arc<Network>> {
        let lanes = family[0].len();
        let butterflies = self.butterflies.entry(lanes).or_insert_with(|| Butterfly::all(table, lanes));
        let search = |family: &Vec<Picks>| {
            let block = (lanes * table.block as usize / table.bits as usize).max(1);
            self.size += family.len() * lanes;
            let (known, budget) = (FxHashMap::default(), TRIES_PER_REGISTER * family.len());
            Search {
                table,
                instructions: &mut self.instructions,
                butterflies,
                block,
                known,
                budget,
                depth: 0,
            }
            .solve(family)
        };
        self.known.entry(family).or_insert_with_key(search).clone()
    }
}

pub struct Search<'a> {
    table: &'a Table,
    instructions: &'a mut FxHashMap<Picks, Option<Cost>>,
    pub butterflies: &'a [Butterfly],
    /// The lanes of a block.
    pub block: usize,
    /// `None` also while a family is being searched, so that no way leads back to it.
    known: FxHashMap<Vec<Picks>, Option<Arc<Network>>>,
    pub budget: usize,
    depth: usize,
}

/// The sources of some lanes, in order.
pub fn sources(picks: &[Pick]) -> SmallVec<[u16; 8]> {
    let mut sources: SmallVec<[u16; 8]> = filled(picks).map(|(_, pick)| pick.source).collect();
    sources.dedup();
    sources.sort_unstable();
    sources.dedup();
    sources
}

/// `picks` with each source replaced.
pub fn renumbered(picks: &[Pick], number: impl Fn(u16) -> u16) -> Picks {
    picks
        .iter()
        .map(|&pick| if pick == Pick::HOLE { pick } else { Pick { source: number(pick.source), ..pick } })
        .collect()
}

fn from_zero(picks: &[Pick], sources: &[u16]) -> Picks {
    renumbered(picks, |source| sources.partition_point(|&other| other < source) as u16)
}

impl Search<'_> {
    fn solve(&mut self, family: &[Picks]) -> Option<Arc<Network>> {
        if let Some(known) = self.known.get(family) {
            return known.clone();
        }
        let start = Network { sources: sources(&family[0]).len(), ..Network::default() };
        let mut direct = start.clone();
        if let Some(results) = family.iter().map(|picks| self.step(&mut direct, picks)).collect() {
            return Some(Network { results, ..direct }.into());
        }
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.known.insert(family.to_vec(), None);
        self.depth += 1;
        let best = self.cheapest(&start, family).map(Arc::new);
        self.depth -= 1;
        self.known.insert(family.to_vec(), best.clone());
        best
    }

    /// Whether to look for a better way than one that is known.
    pub fn may_go_on(&self) -> bool {
        self.budget > 0 || self.depth == 1
    }

    /// Adds the one instruction that gives `picks`, if there is one.
    pub fn step(&mut self, network: &mut Network, picks: &[Pick]) -> Option<u16> {
        let sources = Some(sources(picks)).filter(|sources| sources.len() <= 2)?;
        if sources.len() <= 1 && is_in_place(picks) {
            return Some(sources.first().copied().unwrap_or(0));
        }
        let known = self.instructions.entry(from_zero(picks, &sources));
        let cost = (*known.or_insert_with_key(|picks| self.table.instruction(picks)))?;
        network.push(picks.into(), cost)
    }

    /// Adds what gives each of `wanted`, which may draw on any register of `network`.
    pub fn extend(&mut self, network: &mut Network, wanted: &[Picks]) -> Option<SmallVec<[u16; 8]>> {
        let mut families = IndexMap::<_, SmallVec<[usize; 8]>, FxBuildHasher>::default();
        wanted
            .iter()
            .enumerate()
            .for_each(|(number, picks)| families.entry(sources(picks)).or_default().push(number));
        let mut results = SmallVec::from_elem(0, wanted.len());
        for (sources, members) in families.iter().filter(|(sources, _)| !sources.is_empty()) {
            let family: Vec<Picks> =
                members.iter().map(|&number| from_zero(&wanted[number], sources)).collect();
            let (part, first) = (self.solve(&family)?, network.sources + network.steps.len());
            let number = |own: u16| {
                let own = usize::from(own);
                sources.get(own).copied().unwrap_or_else(|| (first + own - sources.len()) as u16)
            };
            for step in &part.steps {
                network.push(renumbered(step, number), Cost::ZERO)?;
            }
            network.cost = network.cost + part.cost;
            members.iter().zip(&part.results).for_each(|(&member, &result)| results[member] = number(result));
        }
        Some(results)
    }
}

impl Network {
    pub fn push(&mut self, step: Picks, cost: Cost) -> Option<u16> {
        let number =
            u16::try_from(self.sources + self.steps.len()).ok().filter(|&it| it != Pick::HOLE.source)?;
        self.steps.push(step);
        self.cost = self.cost + cost;
        Some(number)
    }
}
