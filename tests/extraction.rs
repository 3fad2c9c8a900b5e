//! What extraction achieves on families of programs, and what a run reports.

use std::collections::BTreeMap;

use lanefold::{
    Bits, Builder, Canonicalizer, Constant, Error, Expr, Function, Llvm, Module, Op, OpRef, Rule, RuleKind,
    Spirv, Type, Value, soundness::Checker,
};

fn f32s(sizes: &[u64]) -> Type {
    Type::fixed(sizes, Type::f32())
}

/// A function of these arguments that returns what `body` makes of them.
fn function(arguments: &[Type], body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>) -> Module {
    let mut builder = Builder::new();
    let arguments = builder.function("f", arguments).unwrap();
    let results = body(&mut builder, &arguments);
    builder.ret(&results).unwrap();
    builder.finish().unwrap()
}

/// How often each op occurs in the output, literals aside. The output must refine the input.
fn ops_after(canonicalizer: Canonicalizer, input: &Module) -> BTreeMap<String, usize> {
    let mut output = input.clone();
    canonicalizer.verify_each(true).run(&mut output).unwrap();
    assert!(Checker::new().run(input, &output).unwrap()[0].verdict.holds(), "{output}");
    counts(&output)
}

fn counts(module: &Module) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    let is_counted = |op: &OpRef| *op.op() != Op::Opaque && !op.op().is_literal();
    for op in module.ops().flat_map(OpRef::body).filter(is_counted) {
        *counts.entry(op.name().to_owned()).or_default() += 1;
    }
    counts
}

/// With each of the targets for LLVM that name no CPU.
fn portable() -> [Canonicalizer; 2] {
    [Canonicalizer::new(), Canonicalizer::new().target(Llvm)]
}

fn only(name: &str, count: usize) -> BTreeMap<String, usize> {
    BTreeMap::from([(name.to_owned(), count)])
}

/// `rows` vectors of `columns` lanes, turned lane by lane into `columns` vectors of `rows` lanes.
fn transpose_by_lanes(rows: u64, columns: u64) -> Module {
    function(&vec![f32s(&[columns]); rows as usize], |builder, sources| {
        let column = |column: i64| {
            let lanes: Vec<Value> =
                sources.iter().map(|&row| builder.extract(row, &[column]).unwrap()).collect();
            builder.op(Op::FromElements, &lanes, f32s(&[rows])).unwrap()
        };
        (0..columns as i64).map(column).collect()
    })
}

#[test]
fn a_transpose_between_rows_is_a_network_of_log_depth() {
    for (rows, columns, shuffles) in [(4, 4, 8), (8, 8, 24), (12, 12, 44), (16, 16, 64), (32, 32, 160)] {
        let ops = ops_after(Canonicalizer::new().target(Llvm), &transpose_by_lanes(rows, columns));
        assert_eq!(ops, only("vector.shuffle", shuffles), "{rows}x{columns}");
    }
}

#[test]
fn a_network_for_a_transpose_only_moves_blocks_and_interleaves_within_them() {
    for (size, canonicalizer) in [4, 8, 16, 32].into_iter().flat_map(|size| portable().map(|it| (size, it))) {
        let mut module = transpose_by_lanes(size, size);
        canonicalizer.run(&mut module).unwrap();
        let (mut interleaves, right) = (0, size as i64);
        for op in module.ops().flat_map(OpRef::body) {
            let Op::Shuffle(mask) = op.op() else { continue };
            for (start, block) in (0..).step_by(4).zip(mask.chunks(4)) {
                let at = block[0];
                if at % 4 != 0 || block != [at, at + 1, at + 2, at + 3] {
                    assert!(at == start || at == start + 2, "{mask:?}");
                    assert_eq!(block, [at, right + at, at + 1, right + at + 1]);
                    interleaves += 1;
                }
            }
        }
        assert_eq!(interleaves, 2 * size * size / 4, "{module}");
    }
}

#[test]
fn a_network_that_is_there_does_not_become_a_transpose_again() {
    let input = function(&[f32s(&[8, 8])], |builder, matrix| {
        let mut rows: Vec<Value> = (0..8).map(|row| builder.extract(matrix[0], &[row]).unwrap()).collect();
        for _ in 0..3 {
            let zip = |at: usize| {
                let mask = Vec::from_iter((0..8).map(|lane| at as i64 % 2 * 4 + lane / 2 + lane % 2 * 8));
                builder.shuffle(rows[at / 2], rows[at / 2 + 4], &mask).unwrap()
            };
            rows = (0..8).map(zip).collect();
        }
        rows
    });
    for canonicalizer in portable() {
        assert_eq!(ops_after(canonicalizer, &input), counts(&input));
    }
}

#[test]
fn halves_that_were_parted_are_interleaved_as_halves() {
    let (row, half, halves) = (f32s(&[8]), f32s(&[4]), f32s(&[16, 4]));
    let input = function(&[row; 16], |builder, rows| {
        let (mut evens, mut odds) = (builder.op(Op::Poison, &[], halves).unwrap(), Vec::new());
        for (at, &row) in (0..).zip(rows) {
            let parts = builder.op_with_results(Op::Deinterleave, &[row], &[half; 2]).unwrap();
            let parts = builder.results(parts);
            evens = builder.insert(parts[0], evens, &[at]).unwrap();
            odds.push(parts[1]);
        }
        let squares = builder.lanewise(Function::MulF, &[evens, evens]).unwrap();
        let join = |(at, odd)| {
            let even = builder.extract(squares, &[at]).unwrap();
            builder.op(Op::Interleave, &[even, odd], row).unwrap()
        };
        (0..).zip(odds).map(join).collect()
    });
    for canonicalizer in portable() {
        let mut module = input.clone();
        canonicalizer.run(&mut module).unwrap();
        let joins = module.ops().flat_map(OpRef::body).filter(|op| {
            let are_halves = op.operands().iter().all(|&value| module.type_of(value) == Some(half));
            are_halves && matches!(op.op(), Op::Shuffle(_) | Op::Interleave)
        });
        assert_eq!(joins.count(), 16, "{module}");
    }
}

#[test]
fn a_network_serves_any_number_of_rows() {
    for (rows, columns) in (3..12).flat_map(|rows| (2..12).map(move |columns| (rows, columns))) {
        let ops = ops_after(Canonicalizer::new().target(Llvm), &transpose_by_lanes(rows, columns));
        // A level has under twice as many shuffles as a side has lanes, and a tree for each row is never better.
        let levels = u64::from(rows.next_power_of_two().ilog2());
        assert!(
            ops.values().sum::<usize>() as u64 <= (2 * rows.max(columns) * levels).min(columns * (rows - 1)),
            "{rows}x{columns}: {ops:?}"
        );
    }
}

#[test]
fn a_large_vector_that_is_transposed_lane_by_lane_is_one_transpose() {
    let input = function(&[f32s(&[40, 50])], |builder, arguments| {
        let mut result = builder.op(Op::Poison, &[], f32s(&[50, 40])).unwrap();
        for (row, column) in (0..40).flat_map(|row| (0..50).map(move |column| (row, column))) {
            let lane = builder.extract(arguments[0], &[row, column]).unwrap();
            result = builder.insert(lane, result, &[column, row]).unwrap();
        }
        vec![result]
    });
    assert_eq!(ops_after(Canonicalizer::new(), &input), only("vector.transpose", 1));
    for canonicalizer in [Canonicalizer::new().target(Llvm), Canonicalizer::new().target(Spirv)] {
        let ops = ops_after(canonicalizer, &input);
        assert!(!ops.contains_key("vector.transpose") && !ops.contains_key("vector.shape_cast"), "{ops:?}");
    }
}

#[test]
fn each_link_of_a_long_chain_of_inserts_keeps_its_own_lanes() {
    let input = function(&[f32s(&[300]), Type::f32(), f32s(&[3])], |builder, arguments| {
        let (mut vector, mut read) = (arguments[0], Vec::new());
        for link in 0..200 {
            vector = if link % 2 == 0 {
                builder.insert(arguments[1], vector, &[link * 7 % 300]).unwrap()
            } else {
                builder
                    .op(Op::InsertSlice([link * 11 % 297][..].into()), &[arguments[2], vector], f32s(&[300]))
                    .unwrap()
            };
            read.push(builder.extract(vector, &[link * link % 300]).unwrap());
        }
        read
    });
    assert_eq!(ops_after(Canonicalizer::new(), &input).into_keys().collect::<Vec<_>>(), ["vector.extract"]);
}

#[test]
fn a_chain_deeper_than_a_lookup_goes_in_later_passes() {
    let input = function(&[f32s(&[8, 16])], |builder, arguments| {
        let mut vector = arguments[0];
        for _ in 0..1000 {
            vector = builder.shuffle(vector, vector, &[1, 2, 3, 4, 5, 6, 7, 0]).unwrap();
        }
        vec![vector]
    });
    assert_eq!(ops_after(Canonicalizer::new(), &input), BTreeMap::new());
}

#[test]
fn the_same_lanes_come_out_in_the_same_form() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let picks: Vec<i64> = (0..6).map(|_| rng.i64(0..12)).collect();
        let by_lanes = function(&[f32s(&[3, 2]); 2], |builder, sources| {
            let lane =
                |&pick: &i64| builder.extract(sources[pick as usize / 6], &[pick % 6 / 2, pick % 2]).unwrap();
            let lanes: Vec<Value> = picks.iter().map(lane).collect();
            vec![builder.op(Op::FromElements, &lanes, f32s(&[2, 3])).unwrap()]
        });
        let by_shuffle = function(&[f32s(&[3, 2]); 2], |builder, sources| {
            let [b, a] = [1, 0].map(|at| builder.op(Op::ShapeCast, &[sources[at]], f32s(&[6])).unwrap());
            let mask: Vec<i64> = picks.iter().map(|pick| (pick + 6) % 12).collect();
            let flat = builder.shuffle(b, a, &mask).unwrap();
            vec![builder.op(Op::ShapeCast, &[flat], f32s(&[2, 3])).unwrap()]
        });
        let [by_lanes, by_shuffle] = [by_lanes, by_shuffle].map(|mut module| {
            Canonicalizer::new().run(&mut module).unwrap();
            module.ops().flat_map(OpRef::body).map(|op| op.op().clone()).collect::<Vec<_>>()
        });
        assert_eq!(by_lanes, by_shuffle, "{picks:?}");
    }
}

#[test]
fn a_rule_that_makes_an_invalid_op_is_named_with_the_place() {
    let faulty = Rule {
        name: "far-lane",
        kind: RuleKind::Equality,
        roots: &["vector.extract"],
        summary: "wrong on purpose",
        apply: |term| Some(Expr::op(Op::Extract(lanefold::Position::at(&[99])), term.args(), term.ty())),
    };
    let mut module = Module::parse(include_str!("../examples/swap.mlir")).unwrap();
    let error = Canonicalizer::new().rule(faulty).run(&mut module).unwrap_err();
    assert!(matches!(error, Error::Bug { .. }) && error.to_string().contains("rule far-lane"), "{error}");
    assert_eq!(error.span().unwrap().line(), 2);
}

#[test]
fn explanations_name_each_changed_value_in_source_order() {
    let mut module = Module::parse(include_str!("../examples/reverse.mlir")).unwrap();
    let report = Canonicalizer::new().explain(true).run(&mut module).unwrap();
    let told: Vec<_> =
        report.explanations.iter().map(|it| (it.span.unwrap().line(), it.to_string())).collect();
    let recipe = "%b: a recipe gives these lanes at less cost, or in the canonical way";
    assert_eq!(
        told,
        [(5, recipe.to_owned()), (7, "%e: index -2 is out of range, so position -1, so poison".to_owned())]
    );
    assert_eq!((report.before.ops, report.after.ops, report.before.moves, report.after.moves), (8, 4, 5, 1));
}

#[test]
fn the_picture_marks_the_chosen_term_and_keeps_text_as_text() {
    let text = r#"func.func @f(%v: vector<2x!acme.t<"a\\b&c">>) -> !acme.t<"a\\b&c"> {
      %s = vector.shuffle %v, %v [1, 0] : vector<2x!acme.t<"a\\b&c">>, vector<2x!acme.t<"a\\b&c">>
      %zero = arith.constant 0 : index
      %r = vector.extract %s[%zero] : !acme.t<"a\\b&c"> from vector<2x!acme.t<"a\\b&c">>
      return %r : !acme.t<"a\\b&c">
    }"#;
    let dot = Canonicalizer::new().dot(true).run(&mut Module::parse(text).unwrap()).unwrap().dot.unwrap();
    let chosen: Vec<&str> = dot
        .lines()
        .filter(|line| line.contains("filled"))
        .filter_map(|line| line.split('"').nth(1))
        .collect();
    assert_eq!(chosen, ["%v", "extract [1]"]);
    assert!(dot.contains(r#"label="!acme.t<\"a\\\\b&amp;c\">""#), "{dot}");
}

#[test]
fn a_sum_that_is_made_lane_by_lane_is_one_addition_at_any_width() {
    for lanes in [3, 64, 1000] {
        let input = function(&[f32s(&[lanes]); 2], |builder, arguments| {
            let mut sum = arguments[0];
            for at in 0..lanes as i64 {
                let pair = [0, 1].map(|side| builder.extract(arguments[side], &[at]).unwrap());
                let lane = builder.lanewise(Function::AddF, &pair).unwrap();
                sum = builder.insert(lane, sum, &[at]).unwrap();
            }
            vec![sum]
        });
        assert_eq!(ops_after(Canonicalizer::new(), &input), only("arith.addf", 1), "{lanes}");
    }
}

#[test]
fn folding_wide_constants_stops_short_of_lanes_times_ops() {
    for (additions, left, budgets_reached) in [(20, 0, 0), (200, 200, 1)] {
        let mut module = function(&[], |builder, _| {
            let lanes = Constant::from_lanes((0..10_000_u64).map(Bits::from).collect());
            let step = builder.op(Op::Constant(lanes), &[], Type::fixed(&[10_000], Type::int(32))).unwrap();
            vec![(0..additions).fold(step, |sum, _| builder.lanewise(Function::AddI, &[sum, step]).unwrap())]
        });
        let report = Canonicalizer::new().run(&mut module).unwrap();
        assert_eq!(
            (counts(&module).values().sum::<usize>(), report.budgets_reached),
            (left, budgets_reached)
        );
    }
}

/// `depth` ops on three vectors, each on its own permutation of the lanes, or else lane by lane.
fn in_disguise(depth: usize, is_scalar: bool) -> Module {
    let mut rng = fastrand::Rng::with_seed(depth as u64);
    function(&[f32s(&[8]); 3], |builder, arguments| {
        let plain: Vec<i64> = (0..8).collect();
        let mut values: Vec<(Value, Vec<i64>)> =
            arguments.iter().map(|&value| (value, plain.clone())).collect();
        let permute = |builder: &mut Builder, (value, order): &(Value, Vec<i64>), to: &[i64]| {
            let mask: Vec<i64> =
                to.iter().map(|lane| order.iter().position(|it| it == lane).unwrap() as i64).collect();
            builder.shuffle(*value, *value, &mask).unwrap()
        };
        for step in 0..depth {
            let (function, mut order) = ([Function::AddF, Function::MulF][step % 2], plain.clone());
            rng.shuffle(&mut order);
            let operands = [step + 2, rng.usize(step.saturating_sub(2)..step + 2)]
                .map(|at| permute(builder, &values[at], &order));
            let result = if is_scalar {
                let lane = |at: i64| {
                    let mut pair = operands.map(|operand| builder.extract(operand, &[at]).unwrap());
                    rng.shuffle(&mut pair);
                    builder.lanewise(function, &pair).unwrap()
                };
                let lanes: Vec<Value> = (0..8).map(lane).collect();
                builder.op(Op::FromElements, &lanes, f32s(&[8])).unwrap()
            } else {
                builder.lanewise(function, &operands).unwrap()
            };
            values.push((result, order));
        }
        vec![permute(builder, &values[depth + 2], &plain)]
    })
}

#[test]
fn a_region_finds_the_layout_without_moves_at_any_depth() {
    for (depth, is_scalar) in [(6, false), (6, true), (50, false), (50, true), (6000, false), (700, true)] {
        let mut module = in_disguise(depth, is_scalar);
        Canonicalizer::new().verify_each(true).run(&mut module).unwrap();
        let expected = ["arith.addf", "arith.mulf"].map(|name| (name.to_owned(), depth / 2));
        assert_eq!(counts(&module), BTreeMap::from(expected), "{depth} {is_scalar}");
        assert!(
            depth > 50
                || Checker::new().run(&in_disguise(depth, is_scalar), &module).unwrap()[0].verdict.holds()
        );
    }
}

#[test]
fn equal_ops_merge_however_many_windows_lie_between_them() {
    let mut module = function(&[Type::f32(); 2], |builder, arguments| {
        let mut chain = |length| {
            (0..length)
                .fold(arguments[0], |x, _| builder.lanewise(Function::MulF, &[x, arguments[1]]).unwrap())
        };
        vec![chain(10_000), chain(10_000)]
    });
    let report = Canonicalizer::new().run(&mut module).unwrap();
    assert_eq!((counts(&module), report.rounds), (only("arith.mulf", 10_000), 2));
}

#[test]
fn transposes_of_a_large_vector_compose_across_inserts() {
    let square = f32s(&[32, 32]);
    let input = function(&[square, Type::f32()], |builder, arguments| {
        let step = |matrix, at: i64| {
            let matrix = builder.insert(arguments[1], matrix, &[at % 2, 1 - at % 2]).unwrap();
            builder.op(Op::Transpose([1, 0][..].into()), &[matrix], square).unwrap()
        };
        vec![(0..200).fold(arguments[0], step)]
    });
    assert_eq!(ops_after(Canonicalizer::new(), &input), only("vector.insert", 1));
}

#[test]
fn a_transpose_comes_out_the_same_from_one_wide_shuffle() {
    let wide = function(&[f32s(&[8]); 8], |builder, rows| {
        let mut all = builder.op(Op::Poison, &[], f32s(&[64])).unwrap();
        for (at, &row) in (0..).zip(rows) {
            all = builder.op(Op::InsertSlice([8 * at][..].into()), &[row, all], f32s(&[64])).unwrap();
        }
        let turned =
            builder.shuffle(all, all, &Vec::from_iter((0..64).map(|at| at % 8 * 8 + at / 8))).unwrap();
        (0..8)
            .map(|at| builder.op(Op::ExtractSlice([8 * at][..].into()), &[turned], f32s(&[8])).unwrap())
            .collect()
    });
    for canonicalizer in portable() {
        for input in [&wide, &transpose_by_lanes(8, 8)] {
            assert_eq!(ops_after(canonicalizer.clone(), input), only("vector.shuffle", 24));
        }
    }
}

#[test]
fn a_rule_with_an_unknown_root_is_an_error() {
    let typo =
        Rule { name: "typo", kind: RuleKind::Equality, roots: &["arith.add"], summary: "", apply: |_| None };
    let error = Canonicalizer::new().rule(typo).run_text(String::new()).unwrap_err();
    assert!(error.to_string().contains("rule typo is at fault: its root arith.add is no op"), "{error}");
}

#[test]
fn the_picture_can_be_limited_to_one_value() {
    let draw = |name| {
        let (_, report) = Canonicalizer::new()
            .dot_value(name)
            .run_text(include_str!("../examples/reverse.mlir").to_owned())
            .unwrap();
        report.dot.unwrap()
    };
    assert!(draw("%b").contains("shuffle [2, 1, 0]") && !draw("%b").contains("ub.poison"), "{}", draw("%b"));
    assert!(draw("%e").contains("ub.poison"));
}

#[test]
fn equal_inserts_into_a_large_vector_merge() {
    for lanes in [100, 1000] {
        let input = function(&[f32s(&[lanes]), Type::f32()], |builder, arguments| {
            (0..6).map(|at| builder.insert(arguments[1], arguments[0], &[at % 2]).unwrap()).collect()
        });
        assert_eq!(ops_after(Canonicalizer::new(), &input), only("vector.insert", 2));
    }
}

#[test]
fn a_dynamic_extract_looks_past_a_long_chain_of_inserts_in_one_run() {
    let ty = "vector<201x2xf32>";
    let mut text = format!("func.func @f(%v0: {ty}, %i: index) -> (f32, {ty}) {{\n");
    for row in 1..=200 {
        text += &format!("%s{row} = \"x.y\"() : () -> f32\n");
        text += &format!("%v{row} = vector.insert %s{row}, %v{}[{row}, 0] : f32 into {ty}\n", row - 1);
    }
    text += &format!("%r = vector.extract %v200[0, %i] : f32 from {ty}\nreturn %r, %v200 : f32, {ty}\n}}");
    let (output, report) = Canonicalizer::new().run_text(text).unwrap();
    assert!(output.contains("vector.extract %v0[0, %i]"), "{output}");
    assert_eq!(report.budgets_reached, 0);
}

#[test]
fn the_search_for_a_recipe_fits_the_smallest_stack_of_a_thread() {
    let text = "func.func @f(%a: vector<1x4x3xf32>) -> vector<2x1x3x4xf32> {
        %t = vector.transpose %a, [1, 2, 0] : vector<1x4x3xf32> to vector<4x3x1xf32>
        %column = vector.extract %t[2] : vector<3x1xf32> from vector<4x3x1xf32>
        %u = vector.transpose %t, [2, 1, 0] : vector<4x3x1xf32> to vector<1x3x4xf32>
        %x = vector.broadcast %u : vector<1x3x4xf32> to vector<2x1x3x4xf32>
        %y = vector.broadcast %column : vector<3x1xf32> to vector<2x1x3x4xf32>
        %r = vector.shuffle %x, %y [0, 2] : vector<2x1x3x4xf32>, vector<2x1x3x4xf32>
        return %r : vector<2x1x3x4xf32>
    }";
    let fold = move || ops_after(Canonicalizer::new().forbid("shuffle"), &Module::parse(text).unwrap());
    let ops = std::thread::Builder::new().stack_size(512 << 10).spawn(fold).unwrap().join().unwrap();
    assert!(ops.values().sum::<usize>() <= 6, "{ops:?}");
}
