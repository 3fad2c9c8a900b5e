//! Counted loops, and their trips.

use super::junctions::{of_structured, terminator};
use crate::ir::{Bits, BlockId, Constant, DataLayout, Ir, Op, OpId, Role, Type, Value};

/// A well-formed counted loop.
#[derive(Clone, Copy)]
pub struct Loop {
    pub op: OpId,
    pub body: BlockId,
    /// Its yield, which the custom form can leave out.
    pub terminator: Option<OpId>,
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
    pub fn new(ir: &Ir, op: OpId) -> Option<Self> {
        if !matches!(ir[op].role, Role::For { .. } | Role::AffineFor) {
            return None;
        }
        let body = of_structured(ir, op)?[0].arguments?;
        let found = Loop { op, body, terminator: terminator(ir, body, Role::Yield) };
        let mut types = found
            .bounds(ir)
            .iter()
            .chain([&found.counter(ir)])
            .filter_map(|&it| ir[it].ty)
            .collect::<Vec<_>>();
        types.dedup();
        (types.len() <= 1).then_some(found)
    }

    /// The values that decide its trips: for a [`Role::For`], the lower bound, the upper bound and the step.
    pub fn bounds<'a>(&self, ir: &'a Ir) -> &'a [Value] {
        ir.own_operands(self.op)
    }

    pub fn counter(&self, ir: &Ir) -> Value {
        ir[self.body].arguments[0]
    }

    pub fn carried<'a>(&self, ir: &'a Ir) -> impl Iterator<Item = Carried> + use<'a> {
        let (op, arguments, first) = (&ir[self.op], &ir[self.body].arguments, self.bounds(ir).len());
        let yielded = self.terminator.map_or(&[][..], |terminator| &ir[terminator].operands);
        yielded.iter().enumerate().map(move |(at, &next)| Carried {
            initial: op.operands[first + at],
            argument: arguments[1 + at],
            next,
            result: op.results.get(at),
        })
    }

    /// Its trips, if its bounds are constants and its counter does not wrap around.
    pub fn trips(&self, ir: &Ir) -> Option<Trips> {
        let is_unsigned = ir[self.op].role == Role::For { is_unsigned: true };
        let (ty, [first, end, step]) = if ir[self.op].role == Role::AffineFor {
            (Type::index(), ir.constant_bounds.get(&ir.input_op(self.op))?.map(i128::from))
        } else {
            let number = |bound: usize| {
                let value = self.bounds(ir)[bound];
                let bits = constant(ir, value)?;
                if is_unsigned {
                    bits.to_u64().map(i128::from)
                } else {
                    bits.to_signed(ir[value].ty?.constant_width()?).map(i128::from)
                }
            };
            (ir[self.bounds(ir)[0]].ty.filter(|ty| !ty.is_vector())?, [number(0)?, number(1)?, number(2)?])
        };
        let width = ty.constant_width().filter(|width| (1..=64).contains(width) && step > 0)?;
        let count = ((end - first).max(0) + step - 1) / step;
        let beyond = 1i128 << (width - u32::from(!is_unsigned));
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

/// The bits of `value`, if it is a constant scalar or splat that may be looked into.
pub fn constant(ir: &Ir, value: Value) -> Option<&Bits> {
    let op = ir.definer(value).filter(|op| !op.annotated)?;
    if let Op::Constant(Constant::Splat(bits)) = &*op.op { Some(bits) } else { None }
}
