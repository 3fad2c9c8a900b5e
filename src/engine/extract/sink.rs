//! Moves the operands of elementwise ops and bitcasts in the place of their results, where that is cheaper.

use smallvec::SmallVec;

use super::cook::LaneList;
use super::program::{Place, Program, SlotId, SlotIds};
use super::replan::{LANES_PER_OP, Webs};
use super::{Extraction, journal};
use crate::engine::graph::Lane;
use crate::engine::{Cost, lowering};
use crate::ir::{Dim, Function, Op, Type};

/// Moves pass through at most this many ops in one transaction.
const MAX_DEPTH: u32 = 4;

/// What one op over moved operands would need: for each operand its type and lanes.
pub type Needs = SmallVec<[(Type, LaneList); 2]>;

impl Program<'_> {
    pub fn is_computation(&self, slot: SlotId) -> bool {
        self[slot].state.is_live
            && matches!(self.op(slot), Op::Lanewise(_) | Op::Bitcast)
            && !self[slot].is_mapped
    }

    pub fn can_trap(&self, slot: SlotId) -> bool {
        matches!(self.op(slot), Op::Lanewise(op) if op.function.can_trap())
    }

    /// Whether the computation `slot` may be done in the shape of `ty`.
    pub fn may_reshape(&self, slot: SlotId, ty: Type) -> bool {
        let widths = self.args(slot).chain([slot]).map(|it| self.ty(it).constant_width().unwrap_or(8));
        *self.op(slot) == Op::Bitcast || lowering::may_reshape(self.ty(slot), ty, widths.max().unwrap_or(0))
    }

    /// The ops that compute `lanes`, if they all do the same and may run at `place` instead.
    fn computations(&self, lanes: &[Lane], place: Place) -> Option<SlotIds> {
        let first = self.available(lanes.iter().find_map(|lane| lane.source())?, place.site)?;
        if !self.is_computation(first) || lanes.iter().any(|lane| lane.is_constant()) {
            return None;
        }
        let operands = |slot| {
            self.args(slot)
                .map(move |arg| (self.ty(arg).element(), self.ty(arg).rank() == self.ty(slot).rank()))
        };
        let may_move = |&slot: &SlotId| {
            let own = self[slot].place;
            self[slot].head.op == self[first].head.op
                && operands(slot).eq(operands(first))
                && self.order.repetition(own.site.block) == self.order.repetition(place.site.block)
                && (!self.can_trap(slot) || own.epoch == place.epoch && !lanes.contains(&Lane::POISON))
        };
        let slots: SlotIds = self.sources(lanes, place.site)?.into_iter().map(|(_, slot)| slot).collect();
        slots.iter().all(may_move).then_some(slots)
    }

    /// The operands over which the op of `computations` gives `lanes` of type `ty`.
    fn needs(&self, ty: Type, lanes: &[Lane], computations: &[SlotId], place: Place) -> Option<Needs> {
        let first = computations[0];
        let operand_lane = |lane: Lane, operand: usize, at: u32| match lane.source() {
            Some(class) => Some(self.lane(self.arg(self.available(class, place.site)?, operand), at)),
            None => Some(Lane::POISON),
        };
        if *self.op(first) == Op::Bitcast {
            return Some(smallvec::smallvec![
                self.bitcast_need(ty, lanes, first, |lane, at| operand_lane(lane, 0, at))?
            ]);
        }
        let need = |(operand, arg): (usize, SlotId)| {
            if self.ty(arg).is_vector() != self.ty(first).is_vector() {
                // The one condition of a select on whole vectors.
                let is_shared = computations.iter().all(|&slot| self.arg(slot, operand) == arg);
                return is_shared.then(|| (self.ty(arg), self.lanes(arg)));
            }
            let lanes =
                lanes.iter().map(|&lane| operand_lane(lane, operand, lane.index())).collect::<Option<_>>()?;
            Some((ty.with_element(self.ty(arg).element()), lanes))
        };
        self.args(first).enumerate().map(need).collect()
    }

    /// A bitcast turns groups of lanes into groups of lanes, so those must move whole.
    fn bitcast_need(
        &self,
        ty: Type,
        lanes: &[Lane],
        cast: SlotId,
        operand_lane: impl Fn(Lane, u32) -> Option<Lane>,
    ) -> Option<(Type, LaneList)> {
        let from = self.ty(self.arg(cast, 0));
        let (inputs, outputs) = (from.sample_lanes()?, self.ty(cast).sample_lanes()?);
        let (group, made) = ((inputs / outputs).max(1), (outputs / inputs).max(1));
        let mut dims = SmallVec::<[Dim; 4]>::from_slice(ty.dims());
        let last = dims.last_mut().filter(|last| last.size % u64::from(made) == 0)?;
        last.size = last.size / u64::from(made) * u64::from(group);
        if u64::from(inputs) * u64::from(made) != u64::from(outputs) * u64::from(group) {
            return None;
        }
        let mut needed = LaneList::new();
        for chunk in lanes.chunks(made as usize) {
            let known = chunk.iter().copied().find(|&lane| lane != Lane::POISON).unwrap_or(Lane::POISON);
            let whole = known.index() / made;
            let is_intact = |(at, &lane): (u32, &Lane)| {
                lane == Lane::POISON || lane.source() == known.source() && lane.index() == whole * made + at
            };
            (0..).zip(chunk).all(is_intact).then_some(())?;
            for at in 0..group {
                needed.push(operand_lane(known, whole.wrapping_mul(group).wrapping_add(at))?);
            }
        }
        Some((from.with_dims(&dims), needed))
    }
}

impl Extraction<'_> {
    /// Tries, wherever moves take the results of elementwise ops, to move the operands instead.
    pub(super) fn sink_moves(&mut self) {
        let (program, webs) = (&self.program, Webs::new(&self.program));
        // The moves that use one computation go together, or it would not die.
        let mut users: Vec<(SlotId, SlotId)> = Vec::new();
        let mut work: Vec<SlotIds> = Vec::new();
        for user in program.ids().filter(|&user| program.is_plannable(user)) {
            users
                .extend(program.args(user).filter(|&arg| program.is_computation(arg)).map(|arg| (arg, user)));
        }
        if users.is_empty() {
            return;
        }
        work.extend(
            program.ids().filter(|&slot| webs.is_root(program, slot)).map(|root| smallvec::smallvec![root]),
        );
        users.sort_unstable();
        for uses in users
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|uses| uses.len() == program[uses[0].0].state.uses as usize)
        {
            let mut roots: SlotIds = uses.iter().map(|&(_, user)| user).collect();
            roots.dedup();
            roots.sort_by_key(|&root| program[root].place.site.time);
            work.extend((roots.len() > 1 || !webs.is_root(program, roots[0])).then_some(roots));
        }
        while let Some(roots) = work.pop() {
            for depth in 1..=MAX_DEPTH {
                match self.sink(&roots, depth) {
                    Sunk::Done(operands) => work.extend(operands),
                    Sunk::TooShallow => continue,
                    Sunk::No => {}
                }
                break;
            }
        }
    }

    fn sink(&mut self, roots: &[SlotId], depth: u32) -> Sunk {
        let program = &self.program;
        let suits = |&root: &SlotId| {
            let is_computed = |class| {
                program
                    .available(class, program[root].place.site)
                    .is_some_and(|slot| program.is_computation(slot))
            };
            let is_listed = program.lane_count(root) <= LANES_PER_OP;
            program.is_plannable(root)
                && program.lane(root, 0).source().map_or(is_listed, is_computed)
                && (!is_listed || program.computations(&program.lanes(root), program[root].place).is_some())
        };
        if !roots.iter().all(suits) {
            return Sunk::No;
        }
        let uses = self.cut_all(roots);
        if !self.can_list(roots) {
            self.close(false, roots, journal::SINK);
            return Sunk::No;
        }
        self.recent.clear();
        // The old ops go first, so that what only they use is not taken for free.
        let mut layers = SmallVec::<[SlotIds; 4]>::new();
        let mut plans: Vec<Option<Layer>> = Vec::new();
        let mut goes_deeper = false;
        for &root in roots {
            let (place, lanes) = (self.program[root].place, self.program.lanes(root));
            plans.push(self.layer(
                self.program.ty(root),
                &lanes,
                place,
                depth,
                0,
                &mut layers,
                &mut goes_deeper,
            ));
        }
        let attempt = |this: &mut Self| {
            for slot in layers.into_iter().flatten() {
                if this.program[slot].state.is_live {
                    (this.program[slot].state.uses == 0).then_some(())?;
                    this.transaction.cut(&mut this.program, slot);
                }
            }
            let mut operands = SmallVec::<[SlotIds; 2]>::new();
            for ((&root, uses), layer) in roots.iter().zip(uses).zip(plans) {
                let replacement = this.compute(&layer?, this.program[root].place)?;
                operands.resize(this.program.arity(replacement), SlotIds::new());
                operands
                    .iter_mut()
                    .zip(this.program.args(replacement))
                    .for_each(|(list, arg)| list.push(arg));
                this.transaction.settle(&mut this.program, root, replacement, uses);
            }
            this.transaction.sweep(&mut this.program);
            operands.iter_mut().for_each(|list| {
                list.sort_unstable();
                list.dedup();
            });
            this.transaction.gains().then_some(operands)
        };
        let operands = attempt(self);
        self.close(operands.is_some(), roots, journal::SINK);
        match operands {
            Some(operands) => Sunk::Done(operands),
            None if goes_deeper => Sunk::TooShallow,
            None => Sunk::No,
        }
    }

    /// Describes `lanes` as an op over moved operands, and so on for `depth` levels. `layers` collects the
    /// ops that this replaces, by level.
    #[expect(clippy::too_many_arguments, reason = "a recursion with two results on the side")]
    fn layer(
        &self,
        ty: Type,
        lanes: &[Lane],
        place: Place,
        depth: u32,
        level: usize,
        layers: &mut SmallVec<[SlotIds; 4]>,
        goes_deeper: &mut bool,
    ) -> Option<Layer> {
        let program = &self.program;
        let computations = program.computations(lanes, place)?;
        if level > 0 && computations.iter().any(|&slot| program[slot].state.uses > 2) {
            return None;
        }
        if level as u32 == depth {
            *goes_deeper = true;
            return None;
        }
        if !computations.iter().all(|&slot| program.may_reshape(slot, ty)) {
            return None;
        }
        let needs = program.needs(ty, lanes, &computations, place)?;
        layers.resize(layers.len().max(level + 1), SlotIds::new());
        layers[level].extend_from_slice(&computations);
        let operand = |(ty, lanes): (Type, LaneList)| match self.layer(
            ty,
            &lanes,
            place,
            depth,
            level + 1,
            layers,
            goes_deeper,
        ) {
            Some(layer) => Operand::Computed(Box::new(layer)),
            None => Operand::Moved(ty, lanes),
        };
        let op = match program.op(computations[0]) {
            Op::Lanewise(op) if op.function == Function::VectorFma && !ty.is_vector() => return None,
            op => op.clone(),
        };
        Some(Layer { op, ty, operands: needs.into_iter().map(operand).collect() })
    }

    fn compute(&mut self, layer: &Layer, place: Place) -> Option<SlotId> {
        let mut args = SlotIds::new();
        for operand in &layer.operands {
            args.push(match operand {
                Operand::Computed(layer) => self.compute(layer, place)?,
                Operand::Moved(ty, lanes) => self.moved(*ty, lanes, place)?,
            });
        }
        self.introduce(&layer.op, &args, layer.ty, place)
    }

    /// Makes a recipe for `lanes`, if the open transaction can afford one.
    pub(super) fn moved(&mut self, ty: Type, lanes: &[Lane], place: Place) -> Option<SlotId> {
        let plan = self.plan(ty, lanes, place.site, self.transaction.credit() + Cost::percent(1))?;
        Some(self.cook(plan.part, place))
    }
}

enum Sunk {
    /// The new operands, by position, which may sink further.
    Done(SmallVec<[SlotIds; 2]>),
    TooShallow,
    No,
}

struct Layer {
    op: Op,
    ty: Type,
    operands: Vec<Operand>,
}

enum Operand {
    Computed(Box<Layer>),
    Moved(Type, LaneList),
}
