use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ir::{Bits, Constant, Def, FloatFormat, Type};
use crate::{Builder, TypeKind};

fn definer(module: &Module, name: &str) -> OpId {
    let Def::Result(op) = module.ir()[value(module, name)].def else { panic!("{name} is an argument") };
    op
}

fn drop_op(module: &mut Module, name: &str) {
    let op = definer(module, name);
    let block = module.ir()[op].block;
    module.ir_mut()[block].ops.retain(|&other| other != op);
}

/// Puts a twin of the op that defines `name` just before the op that defines `place`.
fn add_twin(module: &mut Module, name: &str, place: &str) -> Value {
    let (op, place) = (definer(module, name), definer(module, place));
    let ir = module.ir_mut();
    let block = ir[place].block;
    let new = twin(ir, op, block);
    let at = ir[block].ops.iter().position(|&other| other == place).unwrap();
    ir[block].ops.insert(at, new);
    ir[new].results.get(0).unwrap()
}

fn set_operand(module: &mut Module, user: &str, operand: Value) {
    let op = definer(module, user);
    module.ir_mut()[op].operands[0] = operand;
}

#[track_caller]
fn check(before: &str, edit: impl FnOnce(&mut Module), after: &str) {
    let mut module = parse(before);
    edit(&mut module);
    assert_eq!(module.to_string(), after);
    parse(after);
}

#[test]
fn every_op_prints_as_it_was_read() {
    for text in [EVERY_OP.to_owned(), EVERY_OP.replace('\n', "\r\n").replace("  ", "\t")] {
        check(&text, |module| remake_all(module.ir_mut()), &text);
    }
}

#[test]
fn a_new_op_takes_the_name_location_and_comment_of_the_old_one() {
    check(
        "  %a = \"vector.vscale\"() {k} : () -> index loc(#l) // why\n#l = loc(unknown)",
        |module| remake_all(module.ir_mut()),
        "  %a = vector.vscale {k} loc(#l) // why\n#l = loc(unknown)",
    );
}

#[test]
fn a_dropped_op_takes_its_line_but_no_comment() {
    let drop_a = |module: &mut Module| drop_op(module, "%a");
    check("x.y\r\n  %a = vector.vscale \r\nx.z", drop_a, "x.y\r\nx.z");
    check("x.y\n  %a = vector.vscale // why\nx.z", drop_a, "x.y\n  // why\nx.z");
    check("  %a = ub.poison // one\n    : i8\nx.z", drop_a, "  // one\nx.z");
    check("x.y : i8 %a = vector.vscale\nx.z", drop_a, "x.y : i8\nx.z");
    check("x.y:i8%a=ub.poison:vector<i8>x.z", drop_a, "x.y:i8 x.z");
    check("x.y\n%a = vector.vscale", drop_a, "x.y\n");
}

#[test]
fn only_a_changed_operand_is_respelled() {
    check(
        "%0:2 = x.pair\n%one = x.one\n%u = x.use %0#1to %0 #0",
        |module| set_operand(module, "%u", value(module, "%one")),
        "%0:2 = x.pair\n%one = x.one\n%u = x.use %one to %0 #0",
    );
}

#[test]
fn an_unnamed_result_gets_a_name_once_it_is_used() {
    check(
        "vector.vscale\n%4 = vector.vscale\n%u = x.use %4",
        |module| set_operand(module, "%u", Value::new(0)),
        "%5 = vector.vscale\n%4 = vector.vscale\n%u = x.use %5",
    );
}

#[test]
fn a_name_that_is_still_in_use_gets_a_free_suffix() {
    check(
        "%a = vector.vscale\n%7 = vector.vscale\nx.y { %a_1 = x.z }",
        |module| _ = [add_twin(module, "%a", "%a"), add_twin(module, "%7", "%7")],
        "%a_2 = vector.vscale\n%a = vector.vscale\n%8 = vector.vscale\n%7 = vector.vscale\nx.y { %a_1 = x.z }",
    );
}

#[test]
fn a_name_does_not_move_past_a_region_that_defines_it_too() {
    let move_up = |module: &mut Module| {
        add_twin(module, "%a", "%r");
        drop_op(module, "%a");
    };
    check(
        "%r = x.y { %a = x.z }\n%a = vector.vscale\n",
        move_up,
        "%a_1 = vector.vscale\n%r = x.y { %a = x.z }\n",
    );
    check("%r = x.y { %a = vector.vscale }\n", move_up, "%a = vector.vscale\n%r = x.y { }\n");
    check(
        "%r = x.y { %a = x.z } do { %a = vector.vscale }\n",
        move_up,
        "%a_1 = vector.vscale\n%r = x.y { %a = x.z } do { }\n",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn constants_keep_their_bits(
        element in prop_oneof![
            (1..=128u32).prop_map(Type::int),
            prop::sample::select(&["f16", "bf16", "f32", "f64", "f80", "f128", "f8E5M2", "f8E4M3FN"][..])
                .prop_map(|name| Type::new(TypeKind::Float(FloatFormat::named(name).unwrap()))),
        ],
        patterns in prop_oneof![prop::collection::vec(any::<u128>(), 1..8), prop::collection::vec(any::<u128>(), 101)],
    ) {
        let spare = 128 - element.constant_width().unwrap();
        let lanes = patterns.iter().map(|pattern| Bits::from(num_bigint::BigUint::from(pattern >> spare)));
        let op = Op::Constant(Constant::from_lanes(lanes.collect()));
        let mut builder = Builder::new();
        builder.op(op.clone(), &[], Type::fixed(&[1, patterns.len() as u64], element))?;
        let module = parse(&builder.finish()?.to_string());
        prop_assert_eq!(&*module.ir().ops[0].op, &op);
    }
}

#[test]
fn many_edits_are_written_alike_on_any_number_of_threads() {
    let lines = |n: usize| {
        format!(
            "  %a{n} = vector.shape_cast %v : vector<2xf32> to vector<2xf32>  // gone\n  x.y %a{n}, %a{n} keyword\n"
        )
    };
    let text = format!(
        "func.func @f(%v: vector<2xf32>) {{\n{}  return\n}}\n",
        (0..18_000).map(lines).collect::<String>()
    );
    let mut module = crate::Module::parse(text).unwrap();
    crate::Canonicalizer::new().run(&mut module).unwrap();
    let [alone, in_pieces] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| module.to_text())
    });
    assert!(alone == in_pieces && !alone.contains("%a"));
}
