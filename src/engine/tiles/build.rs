//! Turns a plan into code: an op for each register, and moves for each want.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Code, Coder, NodeId, Root, Work};
use super::homes::{Chunk, Homes, row_of};
use super::network::{Networks, sources};
use super::plan::{Pack, Plan, Register, Slot, parts};
use super::web::{Source, User};
use crate::engine::lanes::{Lane, LaneStore, Lanes};
use crate::engine::targets::{Pick, Picks, filled};
use crate::ir::{Bits, Combiner, Constant, Flags, Function, Lanewise, Op, Position, Type};
use crate::ops::static_position;

/// The registers of vectors that a want draws on, in order.
type Sources = SmallVec<[u32; 4]>;

pub fn build(
    homes: &Homes,
    plan: &Plan,
    coder: Coder,
    store: &mut LaneStore,
    networks: &mut Networks,
) -> Option<Code> {
    let mut builder = Builder {
        homes,
        plan,
        coder,
        store,
        networks,
        used: used_lanes(plan),
        registers: vec![None; plan.registers.len()],
        routed: vec![None; plan.wants.len()],
        families: Vec::new(),
        family_of: Vec::new(),
    };
    builder.find_families();
    for pack in &plan.packs {
        builder.coder.like = pack.model.op;
        builder.registers[pack.register as usize] = Some((builder.pack(pack)?, 0));
    }
    for (sink, stored) in homes.web.sinks.iter().zip(&plan.stored) {
        builder.coder.like = sink.before;
        match sink.user {
            User::Value(value) => {
                let node = builder.whole(sink.lanes)?;
                builder.coder.code.roots.push(Root { node, before: sink.before, replaces: Some(value) });
            }
            User::Run(run) => {
                for stored in stored {
                    builder.coder.like = homes.web.runs[run as usize].row_at(stored.first).op;
                    let value = builder.interleaved(&stored.fields)?;
                    let node = builder.coder.add(
                        Work::Store { run, first: stored.first },
                        &[value],
                        builder.coder.ty(value),
                    );
                    builder.coder.code.roots.push(Root { node, before: sink.before, replaces: None });
                }
            }
        }
    }
    Some(builder.coder.code)
}

/// By register: its first and last lane that are wanted.
fn used_lanes(plan: &Plan) -> Vec<(u16, u16)> {
    let mut used = vec![(u16::MAX, 0); plan.registers.len()];
    for &(register, at) in plan.wants.values().flatten().flatten() {
        let (first, last) = &mut used[register as usize];
        (*first, *last) = (at.min(*first), at.max(*last));
    }
    used
}

struct Builder<'b, 'a> {
    homes: &'b Homes<'b>,
    plan: &'b Plan<'b>,
    coder: Coder<'a>,
    store: &'b mut LaneStore,
    networks: &'b mut Networks,
    used: Vec<(u16, u16)>,
    /// Each with the number of its first lanes that it leaves out.
    registers: Vec<Option<(NodeId, u16)>>,
    /// By want: a vector with the lanes that it takes from vectors.
    routed: Vec<Option<NodeId>>,
    families: Vec<SmallVec<[usize; 2]>>,
    /// By want.
    family_of: Vec<usize>,
}

impl Builder<'_, '_> {
    /// A transpose gives as many registers as one has lanes. Larger families are split, which keeps the search linear.
    fn find_families(&mut self) {
        let mut open = FxHashMap::<Sources, usize>::default();
        for (want, &lanes) in self.plan.wants.keys().enumerate() {
            let (sources, most) = (self.sources(want), self.homes.table.lanes(self.store.ty(lanes)));
            let family = open.get(&sources).copied().filter(|&family| self.families[family].len() < most);
            let family = family.unwrap_or_else(|| {
                open.extend((sources.len() > 1).then_some((sources, self.families.len())));
                self.families.push(SmallVec::new());
                self.families.len() - 1
            });
            self.families[family].push(want);
            self.family_of.push(family);
        }
    }

    fn is_vector(&self, register: u32) -> bool {
        match self.plan.registers[register as usize] {
            Register::Held(Chunk { source: lanes, .. })
            | Register::Pack(lanes)
            | Register::Constants(lanes) => self.store.ty(lanes).is_vector(),
            Register::Field { .. } | Register::Gathered(_) => true,
        }
    }

    fn sources(&self, want: usize) -> Sources {
        let mut sources = Sources::new();
        for &(register, _) in self.plan.wants[want].iter().flatten() {
            sources
                .extend((sources.last() != Some(&register) && self.is_vector(register)).then_some(register));
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    fn pack(&mut self, pack: &Pack) -> Option<NodeId> {
        let Register::Pack(lanes) = self.plan.registers[pack.register as usize] else { return None };
        let (ty, op) = (self.store.ty(lanes), self.coder.heads[pack.model.head].op.clone());
        let operand = |&lanes: &Lanes| {
            if self.plan.wants.contains_key(&lanes) { self.want(lanes) } else { self.whole(lanes) }
        };
        let args: SmallVec<[NodeId; 3]> = pack.operands.iter().map(operand).collect::<Option<_>>()?;
        let (&Op::Reduction { kind, fastmath }, true) = (&op, ty.is_vector()) else {
            return self.coder.op(&op, &args, ty);
        };
        let function = kind.function(ty)?;
        let is_float = matches!(function, Function::AddF | Function::MulF);
        let step = Op::Lanewise(Lanewise {
            function,
            flags: Flags { fastmath: if is_float { fastmath } else { 0 }, ..Flags::default() },
        });
        // As MLIR lowers it, a sum of floats with no accumulator starts from +0, which shows if all lanes are -0.
        let zero = is_float && kind == Combiner::Add && pack.model.operands.len() == 1;
        let zero = if zero {
            Some(self.coder.op(&Op::Constant(Constant::Splat(Bits::ZERO)), &[], ty)?)
        } else {
            None
        };
        let mut args = zero.into_iter().chain(args);
        let first = args.next()?;
        args.try_fold(first, |total, arg| self.coder.op(&step, &[total, arg], ty))
    }

    fn register(&mut self, number: u32) -> Option<(NodeId, u16)> {
        if self.registers[number as usize].is_none() {
            let made = match self.plan.registers[number as usize] {
                Register::Held(chunk) => self.held(chunk, self.used[number as usize])?,
                Register::Field { cells, fields, field } => {
                    let (records, _) = self.held(cells, (0, cells.len as u16 - 1))?;
                    (
                        self.coder
                            .pick(records, (field as usize..cells.len as usize).step_by(fields as usize))?,
                        0,
                    )
                }
                Register::Constants(lanes) => {
                    let list = self.store.list(lanes);
                    let any = list.iter().find_map(|&lane| self.store.bits(lane))?;
                    let bits =
                        list.iter().map(|&lane| self.store.bits(lane).unwrap_or(any).clone()).collect();
                    (
                        self.coder.op(
                            &Op::Constant(Constant::from_lanes(bits)),
                            &[],
                            self.store.ty(lanes),
                        )?,
                        0,
                    )
                }
                Register::Gathered(want) => (self.want(want)?, 0),
                Register::Pack(_) => return None,
            };
            self.registers[number as usize] = Some(made);
        }
        self.registers[number as usize]
    }

    /// The `register` as one of so many `sources` of a family. A register by itself that joins parts of two loads has
    /// just those parts loaded, since LLVM would permute each of the two before it joins them.
    fn source(&mut self, register: u32, family: &[usize], sources: usize) -> Option<(NodeId, u16)> {
        match (self.plan.registers[register as usize], family) {
            (Register::Held(chunk), &[want])
                if sources == 2 && self.homes.table.block < self.homes.table.bits =>
            {
                let own = self.plan.wants[want]
                    .iter()
                    .flatten()
                    .filter(|slot| slot.0 == register)
                    .map(|slot| slot.1);
                let block = (self.homes.table.block / self.homes.table.lane_bits(self.store.ty(chunk.source)))
                    .max(1) as u16;
                let (first, last) = (own.clone().min()?, own.max()?);
                if first / block == last / block {
                    return self.held(chunk, (first - first % block, first - first % block + block - 1));
                }
                self.register(register)
            }
            _ => self.register(register),
        }
    }

    /// Of memory, only the least aligned part is loaded that holds the lanes from `first` to `last`.
    fn held(&mut self, chunk: Chunk, (first, last): (u16, u16)) -> Option<(NodeId, u16)> {
        let ty = self.store.ty(chunk.source);
        match self.homes.web.source(Lane::of(chunk.source, 0))? {
            Source::Run(run) => {
                let size = (u32::from(first ^ last) + 1).next_power_of_two();
                let skipped = u32::from(first) & !(size - 1);
                let load = Work::Load { run, first: chunk.first + skipped };
                Some((
                    self.coder.add(load, &[], row_of(ty, size.min(chunk.len - skipped) as usize)),
                    skipped as u16,
                ))
            }
            Source::Input(value) => {
                let mut node = self.coder.add(Work::Input(value), &[], ty);
                if let depth @ 1.. = ty.rank().saturating_sub(1) {
                    node = self.coder.op(
                        &Op::Extract(static_position(chunk.first, ty, depth)?),
                        &[node],
                        ty.row(depth),
                    )?;
                }
                let (start, len) = (chunk.first as usize % self.coder.len(node), chunk.len as usize);
                Some((
                    if len == self.coder.len(node) {
                        node
                    } else {
                        self.coder.pick(node, start..start + len)?
                    },
                    0,
                ))
            }
            Source::Computation(_) => None,
        }
    }

    /// A value of any size.
    fn whole(&mut self, lanes: Lanes) -> Option<NodeId> {
        let (ty, parts) = (self.store.ty(lanes), parts(self.homes.table, self.store, lanes));
        let parts: SmallVec<[NodeId; 4]> =
            parts.into_iter().map(|part| self.want(part)).collect::<Option<_>>()?;
        let depth @ 1.. = ty.rank().saturating_sub(1) else { return self.coder.concatenate(&parts) };
        let (width, mut whole) = (ty.sample_shape()[depth], self.coder.op(&Op::Poison, &[], ty)?);
        for (row, parts) in (0..).zip(parts.chunks((width as usize).div_ceil(self.homes.table.lanes(ty)))) {
            let args = [self.coder.concatenate(parts)?, whole];
            whole = self.coder.op(&Op::Insert(static_position(row * width, ty, depth)?), &args, ty)?;
        }
        Some(whole)
    }

    fn interleaved(&mut self, fields: &[Lanes]) -> Option<NodeId> {
        let nodes: SmallVec<[NodeId; 4]> =
            fields.iter().map(|&field| self.want(field)).collect::<Option<_>>()?;
        let (all, count, width) = (self.coder.concatenate(&nodes)?, nodes.len(), self.coder.len(nodes[0]));
        if count == 1 {
            Some(all)
        } else {
            self.coder.pick(all, (0..count * width).map(|at| at % count * width + at / count))
        }
    }

    fn want(&mut self, lanes: Lanes) -> Option<NodeId> {
        let (plan, ty) = (self.plan, self.store.ty(lanes));
        let (want, _, slots) = plan.wants.get_full(&lanes)?;
        if !ty.is_vector() {
            return self.scalar(slots[0], ty);
        }
        let mut scalars = SmallVec::<[(usize, NodeId); 8]>::new();
        for (at, &(register, _)) in
            slots.iter().enumerate().filter_map(|(at, slot)| Some((at, slot.as_ref()?)))
        {
            if !self.is_vector(register) {
                scalars.push((at, self.register(register)?.0));
            }
        }
        if self.routed[want].is_none() {
            self.route(want, ty)?;
        }
        let base = match (self.routed[want], &scalars[..]) {
            (Some(base), _) => base,
            (None, [(_, first), _, ..]) if scalars.iter().all(|it| it.1 == *first) => {
                return self.coder.op(&Op::Broadcast, &[*first], ty);
            }
            (None, _) if scalars.len() == slots.len() => {
                return self.coder.op(
                    &Op::FromElements,
                    &scalars.iter().map(|it| it.1).collect::<Vec<_>>(),
                    ty,
                );
            }
            (None, _) => self.coder.op(&Op::Poison, &[], ty)?,
        };
        let insert = |base, &(at, scalar): &(usize, NodeId)| {
            self.coder.op(&Op::Insert(Position::at(&[at as i64])), &[scalar, base], ty)
        };
        scalars.iter().try_fold(base, insert)
    }

    fn scalar(&mut self, slot: Slot, ty: Type) -> Option<NodeId> {
        let Some((register, at)) = slot else { return self.coder.op(&Op::Poison, &[], ty) };
        if let Register::Held(Chunk { source, first, .. }) = self.plan.registers[register as usize]
            && let Source::Run(run) = self.homes.web.source(Lane::of(source, 0))?
            && self.coder.prices.allows(&Op::LoadElement, &[], ty)
        {
            return Some(self.coder.add(Work::Load { run, first: first + u32::from(at) }, &[], ty));
        }
        let (node, skipped) = self.register(register)?;
        if !self.is_vector(register) {
            return Some(node);
        }
        self.coder.op(&Op::Extract(Position::at(&[i64::from(at - skipped)])), &[node], ty)
    }

    /// Makes the network for `want`, and for the others of its family.
    fn route(&mut self, want: usize, ty: Type) -> Option<()> {
        let (registers, lanes) = (self.sources(want), self.homes.table.lanes(ty));
        if registers.is_empty() {
            return Some(());
        }
        let members = std::mem::take(&mut self.families[self.family_of[want]]);
        // Numbered as the first member meets them, the sources of equal families are in one order.
        let mut order = Sources::new();
        for &(register, _) in self.plan.wants[members[0]].iter().flatten() {
            order.extend((!order.contains(&register) && registers.contains(&register)).then_some(register));
        }
        let held: SmallVec<[(NodeId, u16); 4]> =
            order.iter().map(|&it| self.source(it, &members, order.len())).collect::<Option<_>>()?;
        let picks = |&member: &usize| {
            let pick = |slot: &Slot| {
                let source = order.iter().position(|&it| Some(it) == slot.map(|slot| slot.0))?;
                Some(Pick::new(source, usize::from(slot.as_ref()?.1 - held[source].1)))
            };
            let mut picks: Picks =
                self.plan.wants[member].iter().map(|slot| pick(slot).unwrap_or(Pick::HOLE)).collect();
            picks.resize(lanes, Pick::HOLE);
            picks
        };
        let network = self.networks.find(self.homes.table, members.iter().map(picks).collect())?;
        let mut nodes: Vec<NodeId> = held.iter().map(|it| it.0).collect();
        // A result that no step uses is made in its own length at once.
        let mut lens = vec![None; network.sources + network.steps.len()];
        members
            .iter()
            .zip(&network.results)
            .for_each(|(&it, &result)| lens[usize::from(result)] = Some(self.plan.wants[it].len()));
        network
            .steps
            .iter()
            .flat_map(|step| filled(step))
            .for_each(|(_, pick)| lens[usize::from(pick.source)] = None);
        for step in &network.steps {
            let sides = sources(step);
            let used = filled(step).last().map_or(1, |(at, _)| (at + 1).next_power_of_two());
            let lane = |&pick: &Pick| {
                (pick != Pick::HOLE).then(|| (usize::from(pick.source != sides[0]), usize::from(pick.at)))
            };
            let operands = [sides.first()?, sides.last()?].map(|&side| nodes[usize::from(side)]);
            nodes.push(
                self.coder.shuffle(operands, step[..lens[nodes.len()].unwrap_or(used)].iter().map(lane))?,
            );
        }
        for (&member, &result) in members.iter().zip(&network.results) {
            self.routed[member] =
                Some(self.coder.resize(nodes[usize::from(result)], self.plan.wants[member].len())?);
        }
        if members.len() > 1 {
            self.coder.code.tiles.push(members.iter().filter_map(|&member| self.routed[member]).collect());
        }
        Some(())
    }
}
