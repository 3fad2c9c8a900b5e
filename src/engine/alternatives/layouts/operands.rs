//! One step back through a region: which operands give some lanes of elementwise ops as one op.

use smallvec::SmallVec;

use super::region::{Region, sources};
use crate::engine::extract::Extractor;
use crate::engine::heads::Head;
use crate::engine::lanes::{Lane, LaneList, Lanes};
use crate::engine::lowering;
use crate::engine::program::{InstanceId, InstanceIds};
use crate::ir::{Dim, Op, Type};

/// Lanes that all come from computations of one kind.
pub struct Computed {
    /// In the order of `sources`.
    pub computations: InstanceIds,
    sources: SmallVec<[Lanes; 4]>,
    /// The last of the computations, in whose place one op can do for all.
    pub last: InstanceId,
}

impl Computed {
    /// The computations behind `lanes`, if one op of type `ty` may do their work.
    pub fn of(extractor: &Extractor, region: &Region, ty: Type, lanes: &[Lane]) -> Option<Self> {
        region.computation(extractor, lanes.iter().find_map(|lane| lane.source())?)?;
        if lanes.iter().any(|lane| lane.is_constant()) {
            return None;
        }
        let (program, sources) = (&extractor.program, sources(lanes.iter().copied()));
        let computations: InstanceIds =
            sources.iter().map(|&source| region.computation(extractor, source)).collect::<Option<_>>()?;
        let last = *computations.iter().max_by_key(|&&id| program[id].rank)?;
        let can_trap = extractor.head(last).can_trap();
        let may_join = |&id: &InstanceId| {
            are_alike(extractor, id, last)
                && may_reshape(extractor, id, ty)
                && program.run_together(id, last)
                && (!can_trap || program.epoch(id) == program.epoch(last))
        };
        let is_safe = !can_trap || !lanes.contains(&Lane::POISON);
        (is_safe && computations.iter().all(may_join)).then_some(Computed { computations, sources, last })
    }

    /// The op that gives `lanes` of type `ty`, and the lanes of its operands.
    pub fn operands(
        &self,
        extractor: &mut Extractor,
        region: &Region,
        ty: Type,
        lanes: &[Lane],
    ) -> Option<(Head, SmallVec<[Lanes; 3]>)> {
        let op = extractor.head(self.last).op.clone();
        let swaps = self.swaps(extractor, region);
        let mut operands = SmallVec::<[Lanes; 3]>::new();
        for index in 0..extractor.program.arity(self.last) {
            let program = &extractor.program;
            let arg = |(&id, &swaps): (&InstanceId, &bool)| {
                program.lanes(program.arg(id, index ^ usize::from(swaps)))
            };
            let args: SmallVec<[Lanes; 4]> = self.computations.iter().zip(&swaps).map(arg).collect();
            let store = extractor.store();
            let get = |lane: Lane, at: u32| match lane.source() {
                Some(source) => store.get(args[self.sources.partition_point(|&other| other < source)], at),
                None => Lane::POISON,
            };
            let from = store.ty(args[0]);
            let (ty, needed) = if op == Op::Bitcast {
                bitcast_operand(from, extractor.ty(self.computations[0]), ty, lanes, get)?
            } else if from.is_vector() == extractor.ty(self.computations[0]).is_vector() {
                (ty.with_element(from.element()), lanes.iter().map(|&lane| get(lane, lane.index())).collect())
            } else if args.iter().all(|&arg| arg == args[0]) {
                // The one condition of a select on whole vectors.
                (from, store.list(args[0]))
            } else {
                return None;
            };
            operands.push(extractor.graph.tables_mut().1.listed(ty, &needed));
        }
        let types: SmallVec<[Type; 3]> = operands.iter().map(|&lanes| extractor.store().ty(lanes)).collect();
        let head = extractor.intern(&op, &types, ty);
        extractor.graph.heads()[head].is_allowed.then_some((head, operands))
    }

    /// For each computation: whether its operands, if they commute, are more like the first one's when swapped.
    fn swaps(&self, extractor: &Extractor, region: &Region) -> SmallVec<[bool; 16]> {
        if self.computations.len() == 1 || !extractor.head(self.last).commutes() {
            return smallvec::smallvec![false; self.computations.len()];
        }
        let (program, store) = (&extractor.program, extractor.store());
        let traits = |id: InstanceId| {
            [0, 1].map(|index| {
                let (arg, lane) =
                    (program.arg(id, index), store.get(program.lanes(program.arg(id, index)), 0));
                let maker = lane.source().and_then(|source| program.holder(source));
                (
                    region.shape(extractor, arg),
                    lane.source(),
                    maker.map(|maker| &extractor.head(maker).op),
                    lane.index(),
                )
            })
        };
        let model = traits(self.computations[0]);
        let likeness = |operands: [&(u64, Option<Lanes>, Option<&Op>, u32); 2]| {
            let alike = |(a, b): (&(_, _, _, _), &(_, _, _, _))| {
                8 * u32::from(a.0 == b.0) + 4 * u32::from(a.1 == b.1) + 2 * u32::from(a.2 == b.2)
            };
            let keeps_order = (operands[0].3 < operands[1].3) == (model[0].3 < model[1].3);
            operands.into_iter().zip(&model).map(alike).sum::<u32>() + u32::from(keeps_order)
        };
        let swaps = |&id: &InstanceId| {
            let [left, right] = &traits(id);
            likeness([right, left]) > likeness([left, right])
        };
        self.computations.iter().map(swaps).collect()
    }
}

/// Whether two computations do the same to a lane.
pub fn are_alike(extractor: &Extractor, a: InstanceId, b: InstanceId) -> bool {
    let kinds = |id| {
        let head = extractor.head(id);
        head.operands.iter().map(|ty| (ty.element(), ty.is_vector() == head.ty.is_vector()))
    };
    extractor.program[a].head == extractor.program[b].head
        || extractor.head(a).op == extractor.head(b).op
            && extractor.ty(a).element() == extractor.ty(b).element()
            && kinds(a).eq(kinds(b))
}

/// Whether `computation` may be done in the shape of `ty`.
pub fn may_reshape(extractor: &Extractor, computation: InstanceId, ty: Type) -> bool {
    let head = extractor.head(computation);
    let widths = head.operands.iter().chain([&head.ty]).map(|ty| ty.constant_width().unwrap_or(u8::BITS));
    head.op == Op::Bitcast
        || lowering::may_reshape(head.ty, ty, widths.max().unwrap_or(0), extractor.prices.register_bits)
}

/// How many lanes of its operand a bitcast reads for how many of its result, as the smallest whole groups.
pub fn bitcast_groups(from: Type, to: Type) -> Option<(u32, u32)> {
    let (inputs, outputs) = (from.sample_lanes()?, to.sample_lanes()?);
    let common = num_integer::gcd(inputs, outputs);
    Some((inputs / common, outputs / common))
}

/// The operand of a bitcast like that `from` one type `to` another, which gives `lanes` of type `ty`. Each group of
/// lanes must move whole.
fn bitcast_operand(
    from: Type,
    to: Type,
    ty: Type,
    lanes: &[Lane],
    operand_lane: impl Fn(Lane, u32) -> Lane,
) -> Option<(Type, LaneList)> {
    let (read, made) = bitcast_groups(from, to)?;
    let mut dims = SmallVec::<[Dim; 4]>::from_slice(ty.dims());
    let last = dims.last_mut().filter(|last| last.size % u64::from(made) == 0)?;
    last.size = last.size / u64::from(made) * u64::from(read);
    let mut needed = LaneList::new();
    for group in lanes.chunks(made as usize) {
        let known = group.iter().copied().find(|&lane| lane != Lane::POISON).unwrap_or(Lane::POISON);
        let number = known.index() / made;
        let is_intact = |(at, &lane): (u32, &Lane)| {
            lane == Lane::POISON || lane.source() == known.source() && lane.index() == number * made + at
        };
        if !(0..).zip(group).all(is_intact) {
            return None;
        }
        needed.extend((0..read).map(|at| operand_lane(known, number.wrapping_mul(read).wrapping_add(at))));
    }
    Some(from.with_dims(&dims)).filter(|ty| ty.sample_lanes() == Some(needed.len() as u32)).zip(Some(needed))
}
