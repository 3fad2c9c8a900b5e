//! A module from the builder, with a loop, blocks, an unknown region and names that need quotes.

use lanefold::{Builder, Constant, Error, Function, Module, Op, Position, Type};

pub fn module() -> Result<Module, Error> {
    let (row, index) = (Type::fixed(&[4], Type::f32()), Type::index());
    let mut builder = Builder::new();

    let source = builder.function("reverse", &[row])?[0];
    let mut number = |number: u64| builder.op(Op::Constant(Constant::Splat(number.into())), &[], index);
    let (zero, one, last, end) = (number(0)?, number(1)?, number(3)?, number(4)?);
    let counted = builder.opaque("scf.for", "", &[zero, end, one, source], &[row])?;
    builder.ret(&builder.results(counted))?;
    let body = builder.add_region(counted, &[index, row])?;
    builder.set_block(body);
    let (at, so_far) = (builder.arguments(body)[0], builder.arguments(body)[1]);
    let mirrored = builder.lanewise(Function::SubI, &[last, at])?;
    let dynamic = Position::at(&[Position::DYNAMIC]);
    let lane = builder.op(Op::Extract(dynamic.clone()), &[source, mirrored], Type::f32())?;
    let next = builder.op(Op::Insert(dynamic), &[lane, so_far, at], row)?;
    builder.opaque("scf.yield", "", &[next], &[])?;

    let source = builder.function("say \"é\"", &[row])?[0];
    let half = Type::fixed(&[2], Type::f32());
    let halves = builder.op_with_results(Op::Deinterleave, &[source], &[half, half])?;
    let halves = builder.results(halves);
    let exit = builder.add_block(&[half])?;
    let task = builder.opaque("acme.task", "priority = 2 : i8", &[], &[])?;
    builder.opaque("cf.br", "", &halves[..1], &[])?;
    builder.set_successors(&[exit])?;
    let inside = builder.add_region(task, &[])?;
    builder.set_block(inside);
    builder.opaque("acme.send", "", &halves[1..], &[])?;
    builder.set_block(exit);
    builder.ret(&[builder.arguments(exit)[0]])?;
    builder.finish()
}
