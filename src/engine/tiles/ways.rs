//! The ways to make a family of registers from simpler families.

use smallvec::{SmallVec, smallvec};

use super::butterflies::Butterfly;
use super::network::{Network, Search, renumbered, sources};
use crate::engine::targets::{Cost, Pick, Picks, filled, is_in_place};

/// Each member by itself is tried if the family has at most this many sources, or if nothing else works.
const FEW_SOURCES: usize = 7;
/// So many last instructions are tried for a single register.
const LAST_STEPS: usize = 2;
/// So many last layers are tried for the family that was asked for, even if the search is out of tries.
const LAST_LAYERS: usize = 3;

type Results = Option<SmallVec<[u16; 8]>>;

/// The best network so far.
struct Best<'n> {
    start: &'n Network,
    network: Option<Network>,
    /// A network that costs no more is good enough.
    bound: Cost,
}

impl Search<'_> {
    pub fn cheapest(&mut self, start: &Network, family: &[Picks]) -> Option<Network> {
        let best = &mut Best { start, network: None, bound: self.bound(start.sources, family) };
        if let [picks] = family {
            self.ways_for_one(best, picks);
        } else {
            self.ways_for_many(best, family);
        }
        best.network.take()
    }

    /// What `family` costs if its layers are the cheapest butterflies, and as few as can be cross blocks.
    fn bound(&self, sources: usize, family: &[Picks]) -> Cost {
        let (block, layers) = (self.block, if family.len() >= sources { sources.ilog2().max(1) } else { 1 });
        let distance = |(at, pick): (usize, Pick)| (at ^ usize::from(pick.at)) / block;
        let distances = family.iter().flat_map(|picks| filled(picks)).map(distance);
        let crossing = distances.fold(0, |all, it| all | it).count_ones().min(layers);
        let cheapest = |crosses: bool| {
            let suits = |it: &&Butterfly| !crosses || filled(&it.masks[0]).any(|lane| distance(lane) > 0);
            self.butterflies.iter().find(suits).map_or(Cost::ZERO, |it| it.costs[0].max(it.costs[1]))
        };
        (cheapest(false) * (layers - crossing).into() + cheapest(true) * crossing.into())
            * family.len() as u64
    }

    fn is_done(&self, best: &Best) -> bool {
        best.network.as_ref().is_some_and(|it| it.cost <= best.bound || !self.may_go_on())
    }

    fn attempt(&mut self, best: &mut Best, way: impl FnOnce(&mut Self, &mut Network) -> Results) -> bool {
        let mut network = best.start.clone();
        let Some(results) = (!self.is_done(best)).then(|| way(self, &mut network)).flatten() else {
            return false;
        };
        self.budget = self.budget.saturating_sub(1);
        if best.network.as_ref().is_none_or(|best| network.cost < best.cost) {
            best.network = Some(Network { results, ..network });
        }
        true
    }

    fn ways_for_one(&mut self, best: &mut Best, picks: &Picks) {
        let (count, butterflies, family) =
            (best.start.sources, self.butterflies, std::slice::from_ref(picks));
        if count > 1 {
            self.attempt(best, |it, network| it.gather_first(network, picks, unmoved(picks)?));
            let halves = butterflies.iter().flat_map(|butterfly| [(butterfly, 0), (butterfly, 1)]);
            let mut tried = 0;
            for (butterfly, half) in halves.clone() {
                tried += usize::from(
                    tried < LAST_STEPS
                        && self.attempt(best, |it, network| it.end_with(network, picks, butterfly, half)),
                );
            }
            let orders = halves
                .filter(|_| count == 2)
                .flat_map(|(it, half)| [0, 1].map(|swap| (&it.masks[half], swap)));
            let mut holders = orders.map(|(mask, swap)| renumbered(mask, |source| source ^ swap));
            if let Some(holder) = holders.find(|holder| filled(picks).all(|(_, pick)| holder.contains(&pick)))
            {
                self.attempt(best, |it, network| it.gather_first(network, picks, holder));
            }
            self.attempt(best, |it, network| it.blend_last(network, picks, count.div_ceil(2)));
        }
        self.attempt(best, |it, network| it.align_blocks(network, family));
    }

    fn ways_for_many(&mut self, best: &mut Best, family: &[Picks]) {
        let mut order: SmallVec<[usize; 16]> = (0..family.len()).collect();
        order.sort_by_key(|&member| family[member].iter().min());
        self.attempt(best, |it, network| it.join_narrow(network, family, &order));
        let mut tried = 0;
        for distance in (0..family.len().next_power_of_two().ilog2()).map(|power| 1 << power) {
            // Neighbours nearly always belong together.
            if distance > 1 && best.network.is_some() && family.len() > 4 {
                break;
            }
            for butterfly in self.butterflies {
                if tried < LAST_LAYERS || self.budget > 0 {
                    tried += usize::from(self.attempt(best, |it, network| {
                        it.layer(network, family, (&order, distance), butterfly)
                    }));
                }
            }
        }
        let sources = best.start.sources;
        if sources <= FEW_SOURCES || best.network.is_none() {
            self.attempt(best, |it, network| it.align_blocks(network, family));
            self.attempt(best, |it, network| it.place_first(network, family));
            self.attempt(best, |it, network| {
                family.chunks(1).map(|member| Some(it.extend(network, member)?[0])).collect()
            });
        }
    }

    /// Makes a `holder` of all the lanes, and then puts them in order.
    fn gather_first(&mut self, network: &mut Network, picks: &Picks, holder: Picks) -> Results {
        let gathered = self.extend(network, std::slice::from_ref(&holder))?[0];
        let place = |&pick: &Pick| match holder.iter().position(|&held| held == pick) {
            Some(at) if pick != Pick::HOLE => Pick::new(gathered.into(), at),
            _ => Pick::HOLE,
        };
        self.extend(network, &[picks.iter().map(place).collect()])
    }

    /// Ends with one half of a butterfly, each of whose operands has fewer sources.
    fn end_with(
        &mut self,
        network: &mut Network,
        picks: &Picks,
        butterfly: &Butterfly,
        half: usize,
    ) -> Results {
        let operands = butterfly.operands([0, 1].map(|it| (it == half).then_some(picks)));
        operands.iter().all(|it| sources(it).len() < network.sources).then_some(())?;
        let made = self.extend(network, &operands)?;
        Some(smallvec![network.push(applied(&butterfly.masks[half], picks, &made), butterfly.costs[half])?])
    }

    /// Puts the lanes of the sources below `split` in place, and those of the others, and blends the two.
    fn blend_last(&mut self, network: &mut Network, picks: &Picks, split: usize) -> Results {
        let side = |pick: Pick| usize::from(usize::from(pick.source) >= split);
        let part =
            |own| picks.iter().map(|&pick| if side(pick) == own { pick } else { Pick::HOLE }).collect();
        let mut joined = picks.clone();
        for own in [0, 1] {
            let made = self.extend(network, &[part(own)])?[0];
            filled(picks)
                .filter(|&(_, pick)| side(pick) == own)
                .for_each(|(at, _)| joined[at] = Pick::new(made.into(), at));
            // One instruction may both place the lanes of a last source and blend them.
            if let Some(result) = self.step(network, &joined) {
                return Some(smallvec![result]);
            }
        }
        None
    }

    /// Moves whole blocks first, so that no lane has to leave its block afterwards.
    fn align_blocks(&mut self, network: &mut Network, family: &[Picks]) -> Results {
        let (block, lanes) = (self.block, family[0].len());
        let all = || family.iter().flat_map(|picks| filled(picks));
        let crosses = all().any(|(at, pick)| at / block != usize::from(pick.at) / block);
        let moves_within = all().any(|(at, pick)| at % block != usize::from(pick.at) % block);
        if !crosses || !moves_within {
            return None;
        }
        let start = |pick: Pick| Pick { at: pick.at - pick.at % block as u16, ..pick };
        let mut needed = vec![SmallVec::<[Pick; 8]>::new(); lanes / block];
        all().for_each(|(at, pick)| needed[at / block].push(start(pick)));
        for (number, blocks) in needed.iter_mut().enumerate() {
            // With one source, a block that is in place can stay.
            let own = if network.sources == 1 { (number * block) as u16 } else { 0 };
            blocks.sort_unstable_by_key(|it| (it.source, it.at ^ own));
            blocks.dedup();
        }
        let aligned = |number: usize| {
            let lane = |at: usize| {
                needed[at / block].get(number).map(|it| Pick { at: it.at + (at % block) as u16, ..*it })
            };
            (0..lanes).map(|at| lane(at).unwrap_or(Pick::HOLE)).collect()
        };
        let aligned: Vec<Picks> = (0..needed.iter().map(SmallVec::len).max()?).map(aligned).collect();
        let made = self.extend(network, &aligned)?;
        let within = |picks: &Picks| {
            let mut within = picks.clone();
            for (at, pick) in filled(picks) {
                let number = needed[at / block].iter().position(|&it| it == start(pick))?;
                within[at] = Pick::new(made[number].into(), at - at % block + usize::from(pick.at) % block);
            }
            Some(within)
        };
        self.extend(network, &family.iter().map(within).collect::<Option<Vec<_>>>()?)
    }

    /// Permutes each source once for all members, which are then blends.
    fn place_first(&mut self, network: &mut Network, family: &[Picks]) -> Results {
        let mut placed = vec![Picks::from_elem(Pick::HOLE, family[0].len()); network.sources];
        for (at, pick) in family.iter().flat_map(|picks| filled(picks)) {
            claim(&mut placed[usize::from(pick.source)][at], pick)?;
        }
        (!placed.iter().all(|it| is_in_place(it))).then_some(())?;
        let made = self.extend(network, &placed)?;
        let blend = |picks: &Picks| {
            let mut blend = picks.clone();
            filled(picks)
                .for_each(|(at, pick)| blend[at] = Pick::new(made[usize::from(pick.source)].into(), at));
            blend
        };
        self.extend(network, &family.iter().map(blend).collect::<Vec<_>>())
    }

    /// Makes members that are narrower than their sources, or than a block, in pairs, and shifts the second of each down.
    fn join_narrow(&mut self, network: &mut Network, family: &[Picks], order: &[usize]) -> Results {
        let lanes = family[0].len();
        let used = family.iter().filter_map(|picks| filled(picks).last()).map(|(at, _)| at + 1).max()?;
        // Members wider than their sources would leave steps full of holes, which LLVM lowers badly.
        let widest =
            family.iter().flat_map(|picks| filled(picks)).map(|(_, pick)| usize::from(pick.at) + 1).max()?;
        let used = Some(used.next_power_of_two()).filter(|&used| used < widest.max(self.block))?;
        let joined = |pair: &[usize]| {
            let mut joined: Picks =
                pair.iter().flat_map(|&member| family[member][..used].iter().copied()).collect();
            joined.resize(lanes, Pick::HOLE);
            joined
        };
        let made = self.extend(network, &order.chunks(2).map(joined).collect::<Vec<_>>())?;
        let mut results: SmallVec<[u16; 8]> = smallvec![0; family.len()];
        for (rank, &member) in order.iter().enumerate() {
            let mut part = family[member].clone();
            filled(&family[member])
                .for_each(|(at, _)| part[at] = Pick::new(made[rank / 2].into(), at + rank % 2 * used));
            results[member] = self.step(network, &part)?;
        }
        Some(results)
    }

    /// Ends with a butterfly for each two members that stand at `distance` in `order`.
    fn layer(
        &mut self,
        network: &mut Network,
        family: &[Picks],
        (order, distance): (&[usize], usize),
        butterfly: &Butterfly,
    ) -> Results {
        let pairs = (0..order.len()).filter(|rank| rank & distance == 0);
        let pairs = pairs.map(|rank| [Some(order[rank]), order.get(rank + distance).copied()]);
        let mut operands = Vec::with_capacity(family.len() + 1);
        for pair in pairs.clone() {
            let members = pair.map(|member| member.map(|member| &family[member]));
            let spread = members.iter().flatten().map(|it| self.spread(it)).max()?;
            for operand in butterfly.operands(members) {
                let own = self.spread(&operand);
                let is_simpler = own < spread && own.1 <= spread.1
                    || own.0 <= 2
                        && !self.moves_half_blocks(&operand)
                        && self.step(&mut Network::default(), &operand).is_some();
                operands.push(is_simpler.then_some(operand)?);
            }
        }
        let made = self.extend(network, &operands)?;
        let mut results: SmallVec<[u16; 8]> = smallvec![0; family.len()];
        for (pair, made) in pairs.zip(made.chunks(2)) {
            for (half, member) in pair.into_iter().flatten().enumerate() {
                let step = applied(&butterfly.masks[half], &family[member], made);
                results[member] = network.push(step, butterfly.costs[half])?;
            }
        }
        Some(results)
    }

    /// LLVM joins two layers on the same two registers. It finds them again, unless the first is of this kind.
    fn moves_half_blocks(&self, picks: &[Pick]) -> bool {
        let half = (self.block / 2).max(1);
        filled(picks).all(|(at, pick)| {
            (at ^ usize::from(pick.at)) % half == 0 && picks[at - at % half].source == pick.source
        })
    }

    /// On how many sources a register draws, and on how many of their blocks.
    fn spread(&self, picks: &[Pick]) -> (usize, usize) {
        let shift = self.block.ilog2();
        let mut blocks: Picks =
            filled(picks).map(|(_, pick)| Pick { at: pick.at >> shift, ..pick }).collect();
        blocks.sort_unstable();
        blocks.dedup();
        (blocks.chunk_by(|a, b| a.source == b.source).count(), blocks.len())
    }
}

/// Gives `lane` to `pick`; `None` if another has it.
fn claim(lane: &mut Pick, pick: Pick) -> Option<()> {
    let held = std::mem::replace(lane, pick);
    (held == Pick::HOLE || held == pick).then_some(())
}

/// The lanes of `picks`, each where it is in its source, if no two are at one place and some have to move.
fn unmoved(picks: &Picks) -> Option<Picks> {
    let mut holder = Picks::from_elem(Pick::HOLE, picks.len());
    for (_, pick) in filled(picks) {
        claim(&mut holder[usize::from(pick.at)], pick)?;
    }
    (holder != *picks).then_some(holder)
}

/// `mask` on two `operands`, with the holes of the `result`.
fn applied(mask: &[Pick], result: &[Pick], operands: &[u16]) -> Picks {
    let mut step = renumbered(mask, |source| operands[usize::from(source)]);
    step.iter_mut()
        .zip(result)
        .filter(|(_, wanted)| **wanted == Pick::HOLE)
        .for_each(|(pick, _)| *pick = Pick::HOLE);
    step
}
