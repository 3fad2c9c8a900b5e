//! The engine without text.

use lanefold::soundness::Checker;
use lanefold::{Builder, Canonicalizer, Constant, Error, Function, Module, Op, Problem, Type};

use crate::support::verified;

#[path = "../programs/built.rs"]
mod built;

fn names(module: &Module, function: &str) -> Vec<String> {
    module.function(function).unwrap().body().map(|op| op.name().to_owned()).collect()
}

#[test]
fn a_built_module_prints_as_mlir() -> Result<(), Error> {
    let module = built::module()?;
    insta::assert_snapshot!(module, @r#"
    func.func @reverse(%0: vector<4xf32>) -> (vector<4xf32>) {
      %1 = arith.constant 0 : index
      %2 = arith.constant 1 : index
      %3 = arith.constant 3 : index
      %4 = arith.constant 4 : index
      %5 = "scf.for"(%1, %4, %2, %0) ({
      ^bb2(%6: index, %7: vector<4xf32>):
        %8 = arith.subi %3, %6 : index
        %9 = vector.extract %0[%8] : f32 from vector<4xf32>
        %10 = vector.insert %9, %7 [%6] : f32 into vector<4xf32>
        "scf.yield"(%10) : (vector<4xf32>) -> ()
      }) : (index, index, index, vector<4xf32>) -> (vector<4xf32>)
      "func.return"(%5) : (vector<4xf32>) -> ()
    }
    func.func @"say \22\C3\A9\22"(%11: vector<4xf32>) -> (vector<2xf32>) {
      %12, %13 = vector.deinterleave %11 : vector<4xf32> -> vector<2xf32>
      "acme.task"() ({
        "acme.send"(%13) : (vector<2xf32>) -> ()
      }) {priority = 2 : i8} : () -> ()
      "cf.br"(%12)[^bb4] : (vector<2xf32>) -> ()
    ^bb4(%14: vector<2xf32>):
      "func.return"(%14) : (vector<2xf32>) -> ()
    }
    "#);
    assert_eq!(names(&verified(&module.to_string())?, "reverse"), names(&module, "reverse"));
    Ok(())
}

#[test]
fn the_result_is_read_back_without_text() -> Result<(), Error> {
    let (input, mut module) = (built::module()?, built::module()?);
    Canonicalizer::new().unroll(4).run(&mut module)?;
    let [shuffle, exit] = module.function("reverse").unwrap().body().collect::<Vec<_>>()[..] else {
        panic!("{module}")
    };
    assert_eq!(shuffle.op(), &Op::Shuffle([3, 2, 1, 0].into()));
    assert_eq!(exit.operands(), shuffle.results().collect::<Vec<_>>());
    assert_eq!(module.definer(exit.operands()[0]).map(|op| op.name()), Some("vector.shuffle"));
    assert_eq!(module.type_of(exit.operands()[0]), Some("vector<4xf32>".parse()?));
    assert_eq!(exit.origin(), input.function("reverse").unwrap().body().last().unwrap().origin());

    let (before, after) = (verified(&input.to_string())?, verified(&module.to_string())?);
    assert!(Checker::new().run(&before, &after)?.iter().all(|checked| checked.verdict.holds()));
    Ok(())
}

#[test]
fn a_mistake_is_refused_at_its_call_and_adds_nothing() -> Result<(), Error> {
    let mut builder = Builder::new();
    let [v, x] = builder.function("f", &["vector<4xf32>".parse()?, Type::int(8)])?[..] else { panic!() };
    let errors = [
        builder.extract(v, &[4]).err(),
        builder.insert(x, v, &[0]).err(),
        builder.shuffle(v, v, &[]).err(),
        builder.transpose(v, &[1]).err(),
        builder.lanewise(Function::AddF, &[x, x]).err(),
        builder.op(Op::Constant(Constant::Splat(256u64.into())), &[], Type::int(8)).err(),
        builder.op(Op::Poison, &[], Type::fixed(&[0], Type::f32())).err(),
        builder.op(Op::Concat, &[v], builder.type_of(v)).err(),
        builder.opaque("nameless", "", &[], &[]).err(),
        builder.opaque("x.y", "a = [", &[], &[]).err(),
        builder.opaque("x.y", "} x.z {", &[], &[]).err(),
        builder.function("f", &[]).err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.unwrap().to_string()).join("\n"), @r#"
    invalid vector.extract: static position 4 is out of range for vector<4xf32>: it must be 0 to 3, or -1 for poison
    invalid vector.insert: i8 and vector<4xf32> must have the same element type
    invalid vector.shuffle: the mask must not be empty
    invalid vector.transpose: [1] is not a permutation of the 1 dimensions of vector<4xf32>
    invalid arith.addf: i8 must hold floats
    invalid arith.constant: a lane has more bits than i8
    invalid ub.poison: vector<0xf32> is no type: a dimension cannot have the size 0
    invalid spirv.CompositeConstruct: MLIR has no such op
    invalid nameless: the name must be `dialect.op`
    invalid x.y: its attributes cannot be read: expected a closing bracket, but the input ends
    invalid x.y: its attributes are not attributes alone
    invalid func.func: the symbol "f" is empty or taken
    "#);
    builder.ret(&[])?;
    assert_eq!(names(&builder.finish()?, "f"), ["func.return"]);
    Ok(())
}

#[test]
fn a_value_of_another_function_is_refused_at_the_end() -> Result<(), Error> {
    let mut builder = Builder::new();
    let foreign = builder.function("f", &[Type::f32()])?;
    builder.ret(&foreign)?;
    builder.function("g", &[])?;
    builder.ret(&foreign)?;
    assert!(matches!(builder.finish(), Err(Error::Invalid { problem: Problem::OutOfScope, span: None, .. })));
    Ok(())
}
