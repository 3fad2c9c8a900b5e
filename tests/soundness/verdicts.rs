//! When a check says proved, tested, wrong or unknown.

use lanefold::soundness::{Checker, Counterexample, Verdict};

use crate::pairs::Pair;
use crate::{function, parse, verdict};

fn between(arguments: &str, result: &str, before: &str, after: &str) -> Verdict {
    verdict(&function(arguments, before, result), &function(arguments, after, result))
}

#[track_caller]
fn wrong(verdict: Verdict) -> Counterexample {
    if let Verdict::Wrong(example) = verdict { *example } else { panic!("{verdict}") }
}

#[track_caller]
fn assert_unknown(verdict: Verdict, reason: &str) {
    assert!(matches!(&verdict, Verdict::Unknown(given) if given.contains(reason)), "{verdict}");
}

#[test]
fn poison_may_become_anything_but_not_the_other_way() {
    let shuffle = |mask| format!("%r = vector.shuffle %v, %v {mask} : vector<2xf32>, vector<2xf32>");
    let check =
        |before, after| between("%v: vector<2xf32>", "vector<2xf32>", &shuffle(before), &shuffle(after));
    assert_eq!(check("[-1, 3]", "[0, 1]"), Verdict::Proved);
    let example = wrong(check("[0, 1]", "[0, -1]"));
    assert_eq!((&*example.place, &*example.lane, &*example.after), ("result 0", &[1][..], "poison"));
}

#[test]
fn each_known_pair_gets_its_verdict() {
    let faults: String = Pair::all().iter().filter_map(|pair| pair.fault(None)).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn one_misplaced_bit_is_found_even_with_one_trial() {
    let extract = |lane| {
        parse(&function(
            "%v: vector<99xi1>",
            &format!("%r = vector.extract %v[{lane}] : i1 from vector<99xi1>"),
            "i1",
        ))
    };
    for seed in 0..20 {
        let example = wrong(
            Checker::new().trials(1).seed(seed).run(&extract(3), &extract(4)).unwrap().swap_remove(0).verdict,
        );
        assert_eq!(example.inputs[0].0, "argument 0");
    }
}

#[test]
fn moves_around_arithmetic_are_proved() {
    let before = "%s = math.sin %v : vector<4xf32>\n%r = vector.extract %s[2] : f32 from vector<4xf32>";
    let after =
        |lane| format!("%e = vector.extract %v[{lane}] : f32 from vector<4xf32>\n%r = math.sin %e : f32");
    assert_eq!(between("%v: vector<4xf32>", "f32", before, &after(2)), Verdict::Proved);
    wrong(between("%v: vector<4xf32>", "f32", before, &after(1)));
}

#[test]
fn a_fold_that_holds_only_at_the_least_vscale_is_wrong() {
    let before = "%s = vector.shape_cast %v : vector<[4]xi32> to vector<2x[2]xi32>
        %r = vector.extract %s[1, 0] : i32 from vector<2x[2]xi32>";
    let after = "%r = vector.extract %v[2] : i32 from vector<[4]xi32>";
    assert_eq!(
        wrong(between("%v: vector<[4]xi32>", "i32", before, after)).inputs[0],
        ("vscale".into(), "2".into())
    );
    assert!(matches!(between("%v: vector<[4]xi32>", "i32", before, before), Verdict::Tested { trials: 32 }));
}

#[test]
fn a_dynamic_index_may_be_out_of_range() {
    let arguments = "%v: vector<4xi8>, %x: i8, %i: index";
    let read_back = "%w = vector.insert %x, %v[%i] : i8 into vector<4xi8>\n%r = vector.extract %w[%i] : i8 from vector<4xi8>";
    let direct = "%r = arith.maxsi %x, %x : i8";
    assert!(matches!(between(arguments, "i8", read_back, direct), Verdict::Tested { .. }));
    assert_eq!(wrong(between(arguments, "i8", direct, read_back)).after, "poison");
}

#[test]
fn signed_zeros_differ_and_a_computed_nan_is_any() {
    let add = |zero| format!("%z = arith.constant {zero} : f32\n%r = arith.addf %x, %z : f32");
    let same = "%n = arith.negf %x : f32\n%r = arith.negf %n : f32";
    let lanes = |ops: &str| {
        ops.replace("-0.0", "dense<-0.0>").replace(" 0.0", " dense<0.0>").replace("f32", "vector<16xf32>")
    };
    let check = |before: &str| between("%x: vector<16xf32>", "vector<16xf32>", &lanes(before), &lanes(same));
    assert!(check(&add("-0.0")).holds());
    assert_eq!(wrong(check(&add("0.0"))).after, "-0");
    assert!(check(&add("0.0").replace("%x, %z", "%x, %z fastmath<nsz>")).holds());
}

#[test]
fn new_undefined_behaviour_is_wrong() {
    let (plain, dividing) =
        ("%r = arith.addi %x, %x : i1", "%d = arith.divui %x, %x : i1\n%r = arith.addi %x, %x : i1");
    assert!(between("%x: i1", "i1", dividing, plain).holds());
    assert!(wrong(between("%x: i1", "i1", plain, dividing)).after.contains("undefined"));
}

#[test]
fn reads_merge_only_where_nothing_can_write_between_them() {
    let arguments = "%m: memref<8xi32>, %n: memref<8xi32>, %v: vector<2xi32>";
    let check = |middle: &str| {
        let load = "vector.load %m[%i] : memref<8xi32>, vector<2xi32>";
        let start = format!("%i = arith.constant 0 : index\n%first = {load}\n{middle}\n");
        let (again, merged) = (format!("%r = {load}"), "%r = arith.andi %first, %first : vector<2xi32>");
        between(arguments, "vector<2xi32>", &(start.clone() + &again), &(start + merged))
    };
    assert!(check("%x = memref.load %m[%i] : memref<8xi32>").holds());
    wrong(check("vector.store %v, %n[%i] : memref<8xi32>, vector<2xi32>"));
    wrong(check("\"acme.barrier\"() : () -> ()"));
}

#[test]
fn a_lost_store_names_its_cell_and_line() {
    let start = "%r = arith.constant 3 : index\n";
    let store = format!("{start}vector.store %v, %m[%r] : memref<8xi32>, vector<2xi32>");
    let example = wrong(between("%m: memref<8xi32>, %v: vector<2xi32>", "index", &store, start));
    assert_eq!(
        (&*example.place, &*example.lane, example.lines),
        ("argument 0 at return", &[3][..], [Some(3), None])
    );
}

#[test]
fn opaque_ops_must_get_the_same_operands() {
    let sink = |value| {
        format!(
            "\"acme.loop\"() ({{\n\"acme.sink\"({value}) : (i8) -> ()\n}}) : () -> ()\n%r = arith.addi %x, %y : i8"
        )
    };
    assert_eq!(between("%x: i8, %y: i8", "i8", &sink("%x"), &sink("%x")), Verdict::Proved);
    assert_eq!(
        wrong(between("%x: i8, %y: i8", "i8", &sink("%x"), &sink("%y"))).place,
        "operand 0 of acme.sink"
    );
    assert_unknown(between("%x: i8, %y: i8", "i8", &sink("%x"), "%r = arith.addi %x, %y : i8"), "opaque ops");
}

#[test]
fn folding_an_op_with_no_exact_definition_is_unknown() {
    let before = "%z = arith.constant 0.0 : f32\n%r = math.exp %z : f32";
    assert_unknown(
        between("", "f32", before, "%r = arith.constant 1.0 : f32"),
        "no exact definition: math.exp at line 3 of the first file",
    );
}

#[test]
fn huge_vectors_and_endless_loops_are_unknown() {
    let huge = "%b = vector.broadcast %x : i8 to vector<100000x100000xi8>
        %r = vector.extract %b[1, 1] : i8 from vector<100000x100000xi8>";
    assert_unknown(between("%x: i8", "i8", huge, huge), "too many lanes");
    let endless = "%r = arith.constant dense<1> : vector<4096xi8>\ncf.br ^spin\n^spin:
        %w = vector.shape_cast %r : vector<4096xi8> to vector<64x64xi8>\ncf.br ^spin\n^never:";
    assert_unknown(between("", "vector<4096xi8>", endless, endless), "too many steps");
}

/// Known `f32` lanes are compared by the processor, and `f16` lanes by their bits.
#[test]
fn each_float_predicate_gives_the_same_in_a_wider_format() {
    let (narrow, wide) = ("vector<16xf16>", "vector<16xf32>");
    for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ') {
        let before = format!("%r = arith.cmpf {predicate}, %a, %b : {narrow}");
        let after = format!(
            "%x = arith.extf %a : {narrow} to {wide}\n%y = arith.extf %b : {narrow} to {wide}
            %r = arith.cmpf {predicate}, %x, %y : {wide}"
        );
        let verdict = between(&format!("%a: {narrow}, %b: {narrow}"), "vector<16xi1>", &before, &after);
        assert!(verdict.holds(), "{predicate}: {verdict}");
    }
}

#[test]
fn a_while_loop_that_never_ends_is_named() {
    let endless = |result| {
        format!(
            "%true = arith.constant true
            %last = scf.while (%a = %x) : (i32) -> i32 {{
              scf.condition(%true) %a : i32
            }} do {{
            ^bb0(%b: i32):
              %next = arith.addi %b, %x : i32
              scf.yield %next : i32
            }}
            %r = arith.{result} %last, %x : i32"
        )
    };
    assert_unknown(between("%x: i32", "i32", &endless("addi"), &endless("subi")), "never ends");
    let example = wrong(between("%x: i32", "i32", "%r = arith.addi %x, %x : i32", &endless("addi")));
    assert_eq!(example.after, "a loop that never ends");
}

/// Lane by lane, each chain would take more terms than a symbolic run may make.
#[test]
fn bulk_arithmetic_is_proved_where_it_is_left_alone_and_wrong_where_it_is_not() {
    let (ty, flat) = ("vector<32x32xf32>", "vector<1024xf32>");
    let chain = |middle: &str| {
        let step = |at: usize| match at {
            32 => middle.to_owned(),
            _ => format!("%v{} = arith.addf %v{at}, %w : {ty}\n", at + 1),
        };
        (0..100).map(step).collect::<String>() + &format!("%r = arith.negf %v100 : {ty}")
    };
    let before = chain(&format!(
        "%flat = vector.shape_cast %v32 : {ty} to {flat}\n%back = vector.shape_cast %flat : {flat} to {ty}
        %v33 = arith.subf %back, %w : {ty}\n"
    ));
    let check = |middle: String| between(&format!("%v0: {ty}, %w: {ty}"), ty, &before, &chain(&middle));
    assert_eq!(check(format!("%v33 = arith.subf %v32, %w : {ty}\n")), Verdict::Proved);
    wrong(check(format!("%v33 = arith.subf %w, %v32 : {ty}\n")));
    wrong(check(format!("%v33 = arith.addf %v32, %w : {ty}\n")));
    wrong(check(format!("%v33 = arith.subf %v32, %w fastmath<nnan> : {ty}\n")));
    wrong(check(format!(
        "%t = vector.transpose %v32, [1, 0] : {ty} to {ty}\n%v33 = arith.subf %t, %w : {ty}\n"
    )));
}

#[test]
fn functions_pair_up_by_name_and_must_keep_their_arguments() {
    let before = parse(
        "func.func @a(%x: i8) { return }\nfunc.func @b() { return }\nfunc.func @c() { return }\nfunc.func private @d()",
    );
    let after = parse("module { func.func @b() { return }\nfunc.func @a(%x: i16) { return } }");
    let lines = Checker::new().run(&before, &after).unwrap().into_iter();
    let lines: Vec<String> =
        lines.map(|checked| format!("{} {}", checked.function.unwrap(), checked.verdict)).collect();
    let expected = [
        "a wrong: the type of argument 0 was i8 and is now i16, at line 1 of the first file and line 2 of the second file",
        "b proved",
        "c wrong: the function was defined and is now missing, at line 3 of the first file",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn ops_outside_functions_are_checked_too() {
    let print = |number| format!("%c = arith.constant {number} : i8\nvector.print %c : i8\n");
    assert_eq!(verdict(&print(1), &format!("module {{\n{}}}", print(1))), Verdict::Proved);
    wrong(verdict(&print(1), &print(2)));
}

#[test]
fn deep_nesting_needs_no_call_depth() {
    let ops = format!("{}vector.print %r : i1\n{}", "scf.if %r {\n".repeat(1000), "}\n".repeat(1000));
    assert_eq!(between("%r: i1", "i1", &ops, &ops), Verdict::Proved);
}

#[test]
fn many_stores_and_a_wide_tree_of_calls_are_proved() {
    let update = |at| {
        format!(
            "%l{at} = vector.load %m[%i] : memref<?xi32>, vector<8xi32>\nvector.store %l{at}, %n[%i] : memref<?xi32>, vector<8xi32>\n"
        )
    };
    let stores: String = (0..300).map(update).collect();
    assert_eq!(
        between("%m: memref<?xi32>, %n: memref<?xi32>, %i: index, %r: i1", "i1", &stores, &stores),
        Verdict::Proved
    );
    let caller = |at| {
        format!(
            "func.func @f{at}() {{\n{}return\n}}\n",
            format!("call @f{}() : () -> ()\n", at + 1).repeat(12)
        )
    };
    let calls = (0..20).map(caller).collect::<String>() + "func.func @f20() { return }";
    assert_eq!(verdict(&calls, &calls), Verdict::Proved);
}

#[test]
fn a_statement_does_not_become_a_terminator_when_the_op_after_it_goes() {
    let with = |dead: &str| {
        format!(
            "func.func @f(%c: i1, %m: memref<2xi32>, %i: index) -> vector<2xi32> {{
               scf.if %c {{
                 vector.print %i : index
                 {dead}
               }}
               %v = vector.load %m[%i] : memref<2xi32>, vector<2xi32>
               vector.store %v, %m[%i] : memref<2xi32>, vector<2xi32>
               return %v : vector<2xi32>
             }}"
        )
    };
    let verdict = verdict(&with("%dead = vector.vscale"), &with(""));
    assert!(matches!(verdict, Verdict::Proved | Verdict::Tested { .. }), "{verdict}");
}

#[test]
fn a_result_that_loses_its_only_typed_use_is_not_wrong() {
    let check = |rest: &str| {
        let start = "%p = ub.poison : vector<4xi32>\n%s = arith.unheard_of %v, %p\n";
        format!("{start}{rest}\n%r = arith.constant 0 : i32")
    };
    let before = check("%t = arith.maxsi %s, %s : vector<4xi32>\nacme.use %t");
    let after = check("acme.use %s");
    assert_eq!(between("%v: vector<4xi32>", "i32", &before, &after), Verdict::Proved);
    assert!(between("%v: vector<4xi32>, %needs_trials: vector<[1]xi1>", "i32", &before, &after).holds());
}

#[test]
fn a_fold_that_holds_up_to_a_vscale_of_8_is_wrong() {
    let is_small = "%v = vector.vscale\n%c = arith.constant 9 : index\n%r = arith.cmpi ult, %v, %c : index";
    assert_eq!(
        wrong(between("", "i1", is_small, "%r = arith.constant true")).inputs,
        [("vscale".into(), "16".into())]
    );
}

#[test]
fn a_loop_that_yields_another_type_is_unknown() {
    let [before, after] = [3, 2].map(|lane| {
        let text = format!(
            "func.func @f(%v: vector<4xf32>, %w: vector<2xf32>) -> f32 {{
               %r = affine.for %i = 0 to 1 iter_args(%a = %v) -> vector<4xf32> {{
                 affine.yield %w : vector<2xf32>
               }}
               %e = vector.extract %r[{lane}] : f32 from vector<4xf32>
               return %e : f32
             }}"
        );
        lanefold::Module::parse(text).unwrap()
    });
    assert!(matches!(Checker::new().run(&before, &after).unwrap()[0].verdict, Verdict::Unknown(_)));
}

#[test]
fn a_long_loop_that_settles_only_on_poison_is_not_made_endless_by_a_refinement() {
    let swaps = |index: &str| {
        let text = format!(
            "func.func @f(%a: vector<1xi8>, %b: vector<1xi8>, %i: index, %n: index) -> i8 {{
               %one = arith.constant 1 : index
               %x = vector.extract %a[{index}] : i8 from vector<1xi8>
               %y = vector.extract %b[{index}] : i8 from vector<1xi8>
               %r:2 = scf.for %k = %one to %n step %one iter_args(%p = %x, %q = %y) -> (i8, i8) {{
                 scf.yield %q, %p : i8, i8
               }}
               return %r#0 : i8
             }}"
        );
        lanefold::Module::parse(text).unwrap()
    };
    for seed in 0..8 {
        let checked = Checker::new().seed(seed).run(&swaps("%i"), &swaps("0")).unwrap();
        assert!(!matches!(checked[0].verdict, Verdict::Wrong(_)), "{}", checked[0].verdict);
    }
}
