//! Recognizes an `scf.for`, and counts its trips.

use super::annotation::forbids_unrolling;
use crate::ir::{Bits, BlockId, Constant, DataLayout, Ir, Op, OpId, Order, Type, Value};
use crate::module::Module;

/// A well-formed `scf.for` that may be unrolled.
#[derive(Clone, Copy)]
pub struct Loop {
    pub op: OpId,
    pub body: BlockId,
    /// Its `scf.yield`, which the custom form can leave out.
    pub terminator: Option<OpId>,
    is_unsigned: bool,
}

/// The values that the counter of a loop takes.
#[derive(Clone, Copy)]
pub struct Trips {
    pub count: u64,
    pub ty: Type,
    first: i128,
    step: i128,
}

/// One value that a loop carries from trip to trip.
#[derive(Clone, Copy)]
pub struct Carried {
    pub initial: Value,
    pub argument: Value,
    pub next: Value,
    pub result: Option<Value>,
}

impl Loop {
    pub fn new(module: &Module, order: &Order, op: OpId) -> Option<Self> {
        let ir = module.ir();
        let [body] = ir[ir[op].regions[0]].blocks[..] else { return None };
        let terminator = ir[body].ops.last().copied().filter(|&last| module.op_name(last) == "scf.yield");
        let carried = terminator.map_or(0, |terminator| ir[terminator].operands.len());
        let text = module.blanked(op);
        let is_unsigned = text.starts_with("scf.for unsigned") || text.contains("unsignedCmp");
        let found = Loop { op, body, terminator, is_unsigned };
        let is_well_formed = ir[op].operands.len() == 3 + carried
            && ir[body].arguments.len() == 1 + carried
            && [0, carried].contains(&ir[op].results.len())
            && found.carried(ir).all(|Carried { initial, argument, next, result }| {
                has_one_type(ir, [initial, argument, next].into_iter().chain(result))
            })
            && has_one_type(ir, found.bounds(ir).iter().copied().chain([found.counter(ir)]));
        let stays = ir[op].kept || order.is_frozen(body) || forbids_unrolling(&text);
        (is_well_formed && !stays).then_some(found)
    }

    /// The lower bound, the upper bound and the step.
    pub fn bounds<'a>(&self, ir: &'a Ir) -> &'a [Value] {
        &ir[self.op].operands[..3]
    }

    pub fn counter(&self, ir: &Ir) -> Value {
        ir[self.body].arguments[0]
    }

    pub fn carried<'a>(&self, ir: &'a Ir) -> impl Iterator<Item = Carried> + use<'a> {
        let (op, arguments) = (&ir[self.op], &ir[self.body].arguments);
        let yielded = self.terminator.map_or(&[][..], |terminator| &ir[terminator].operands);
        yielded.iter().enumerate().map(move |(at, &next)| Carried {
            initial: op.operands[3 + at],
            argument: arguments[1 + at],
            next,
            result: op.results.get(at),
        })
    }

    /// Its trips, if its bounds are constants and its counter does not wrap around.
    pub fn trips(&self, ir: &Ir) -> Option<Trips> {
        let ty = ir[self.bounds(ir)[0]].ty.filter(|ty| !ty.is_vector())?;
        let width = ty.constant_width().filter(|width| (1..=64).contains(width))?;
        let number = |bound: usize| match &*ir.definer(self.bounds(ir)[bound]).filter(|op| !op.annotated)?.op
        {
            Op::Constant(Constant::Splat(bits)) if self.is_unsigned => bits.to_u64().map(i128::from),
            Op::Constant(Constant::Splat(bits)) => bits.to_signed(width).map(i128::from),
            _ => None,
        };
        let (first, end, step) = (number(0)?, number(1)?, number(2).filter(|&step| step > 0)?);
        let count = ((end - first).max(0) + step - 1) / step;
        let beyond = 1i128 << (width - u32::from(!self.is_unsigned));
        let (last, layout) = (first + count * step, ir.data_layout(self.body));
        let is_held = |number| i64::try_from(number).is_ok_and(|number| layout.holds_index(number));
        let is_portable = layout == DataLayout::DEFAULT
            || ty != Type::index()
            || [first, end, step, last].into_iter().all(is_held);
        (last < beyond && is_portable).then_some(Trips { count: count as u64, ty, first, step })
    }
}

impl Trips {
    /// The counter in trip number `trip`.
    pub fn counter(&self, trip: u64) -> Bits {
        let spare = 64 - self.ty.constant_width().unwrap_or(64);
        Bits::from((self.first + i128::from(trip) * self.step) as u64 & u64::MAX >> spare)
    }
}

fn has_one_type(ir: &Ir, values: impl Iterator<Item = Value>) -> bool {
    let mut known = values.filter_map(|value| ir[value].ty);
    known.next().is_none_or(|first| known.all(|ty| ty == first))
}
