//! The targets that are CPUs: what their tables make of common kernels, and which tables are refused.

use std::fmt::Write;

use lanefold::soundness::Checker;
use lanefold::{Canonicalizer, Cpu, Module, Op, Type};

const SSE2: &str = include_str!("../examples/sse2.toml");

/// Transposes a whole memref.
fn transpose(rows: usize, columns: usize, element: &str) -> String {
    let (from, to) = (format!("{rows}x{columns}x{element}"), format!("{columns}x{rows}x{element}"));
    format!(
        "func.func @f(%in: memref<{from}>, %out: memref<{to}>) {{
           %c0 = arith.constant 0 : index
           %v = vector.load %in[%c0, %c0] : memref<{from}>, vector<{from}>
           %t = vector.transpose %v, [1, 0] : vector<{from}> to vector<{to}>
           vector.store %t, %out[%c0, %c0] : memref<{to}>, vector<{to}>
           return
         }}"
    )
}

/// The ops of the result, which must refine `text` and be final.
#[track_caller]
fn folded(cpu: &Cpu, text: &str) -> Vec<Op> {
    let canonicalizer = Canonicalizer::new().target(cpu.clone());
    let (output, _) = canonicalizer.run_text(text.to_owned()).unwrap();
    assert_eq!(canonicalizer.run_text(output.clone()).unwrap().0, output);
    let [before, after] = [text, &output].map(|text| Module::parse(text).unwrap());
    let verdict = Checker::new().run(&before, &after).unwrap().swap_remove(0).verdict;
    assert!(verdict.holds(), "{verdict:?}\n{output}");
    after.function("f").unwrap().body().map(|op| op.op().clone()).collect()
}

fn count(ops: &[Op], name: &str) -> usize {
    ops.iter().filter(|op| op.name() == name).count()
}

#[test]
fn transposes_take_a_layer_of_instructions_for_each_halving() {
    let sse2 = Cpu::parse(SSE2).unwrap();
    for (cpu, [rows, columns], element, [loads, shuffles]) in [
        (Cpu::avx2(), [8, 8], "f32", [8, 24]),
        (Cpu::avx2(), [16, 16], "f32", [32, 96]),
        (Cpu::avx2(), [4, 4], "f64", [4, 8]),
        (Cpu::avx2(), [16, 16], "i16", [16, 64]),
        (Cpu::avx512(), [16, 16], "f32", [16, 64]),
        (Cpu::avx512(), [8, 8], "i64", [8, 24]),
        (Cpu::neon(), [16, 16], "i16", [32, 96]),
        (sse2, [16, 16], "i8", [16, 64]),
    ] {
        let (ops, ty) = (folded(&cpu, &transpose(rows, columns, element)), element.parse::<Type>().unwrap());
        assert_eq!(
            [count(&ops, "vector.load"), count(&ops, "vector.shuffle")],
            [loads, shuffles],
            "{rows} of {element}"
        );
        let is_unknown = |op: &&Op| matches!(op, Op::Shuffle(mask) if cpu.pattern(mask, ty).is_none());
        assert_eq!(ops.iter().find(is_unknown), None);
    }
}

#[test]
fn records_of_any_size_are_parted_and_joined() {
    for cpu in [Cpu::avx2(), Cpu::avx512(), Cpu::neon()] {
        for (fields, element) in (2..=5).zip(["i8", "i16", "f32", "f64"]).chain([(3, "i8"), (3, "f32")]) {
            for text in [transpose(32, fields, element), transpose(fields, 32, element)] {
                assert_eq!(count(&folded(&cpu, &text), "vector.transpose"), 0, "{text}");
            }
        }
    }
}

#[test]
fn every_tile_is_cut_however_little_of_a_register_it_fills() {
    for cpu in [Cpu::avx2(), Cpu::avx512(), Cpu::neon()] {
        for (rows, columns, element) in
            [(8, 8, "i8"), (8, 4, "i16"), (3, 16, "i8"), (12, 12, "f32"), (5, 7, "i16")]
        {
            // In wider memrefs, no two rows are adjacent.
            let text = transpose(rows, columns, element);
            let text = [(rows, columns), (columns, rows)].iter().fold(text, |text, (rows, columns)| {
                text.replace(&format!("memref<{rows}x{columns}x"), "memref<64x64x")
            });
            assert_eq!(count(&folded(&cpu, &text), "vector.transpose"), 0, "{text}");
        }
    }
}

#[test]
fn a_large_transpose_is_stored_tile_by_tile() {
    let ops = folded(&Cpu::avx2(), &transpose(32, 32, "f32"));
    let (mut shuffles, mut stores) = (0, 0);
    for op in &ops {
        shuffles += usize::from(matches!(op, Op::Shuffle(_)));
        stores += usize::from(matches!(op, Op::Store(_)));
        assert!(shuffles <= 24 * (stores / 8 + 1), "{shuffles} shuffles before store {stores}");
    }
    assert_eq!((shuffles, stores), (16 * 24, 16 * 8));
}

#[test]
fn the_table_steers_which_patterns_are_used() {
    let uses_unpacks = |table: &str| {
        let cpu = Cpu::parse(table).unwrap();
        let is_unpack =
            |op: &Op| matches!(op, Op::Shuffle(mask) if cpu.pattern(mask, Type::f32()) == Some("unpcklps"));
        folded(&cpu, &transpose(4, 4, "f32")).iter().any(is_unpack)
    };
    assert!(uses_unpacks(&SSE2.replace("\"a*2 b*2\", cost = 1", "\"a*2 b*2\", cost = 2")));
    assert!(!uses_unpacks(&SSE2.replace("\"a0 b0 a1 b1\", cost = 1", "\"a0 b0 a1 b1\", cost = 2")));
}

#[test]
fn random_shuffles_come_out_right() {
    let mut rng = fastrand::Rng::with_seed(1);
    for cpu in [Cpu::avx2(), Cpu::avx512(), Cpu::neon(), Cpu::parse(SSE2).unwrap()] {
        for element in ["i8", "i16", "f32", "i64"] {
            let (lanes, results) = (rng.usize(2..70), rng.usize(1..4));
            let ty = format!("vector<{lanes}x{element}>");
            let mut text = format!("func.func @f(%a: {ty}, %b: {ty}, %m: memref<?x{element}>) {{\n");
            for number in 0..results {
                let mask: Vec<i64> = (0..lanes).map(|_| rng.i64(-1..2 * lanes as i64)).collect();
                writeln!(text, "%s{number} = vector.shuffle %a, %b {mask:?} : {ty}, {ty}").unwrap();
                writeln!(text, "%i{number} = arith.constant {} : index", number * lanes).unwrap();
                writeln!(text, "vector.store %s{number}, %m[%i{number}] : memref<?x{element}>, {ty}")
                    .unwrap();
            }
            folded(&cpu, &(text + "return\n}").replace('?', "256"));
        }
    }
}

#[test]
fn a_table_with_no_patterns_still_gives_right_code() {
    let (start, _) = SSE2.split_once("patterns").unwrap();
    folded(&Cpu::parse(&format!("{start}patterns = []")).unwrap(), &transpose(4, 4, "f32"));
}

#[test]
fn a_faulty_table_is_refused_with_its_place() {
    for (right, wrong, message) in [
        ("bits = 128", "bits = 96", "line 4, column 8: this must be a power of two from 8 to 2048"),
        ("registers = 16", "registers = 0", "line 3, column 13: this must be from 2 to 256"),
        ("load = 0.7", "load = nan", "line 6, column 8: a cost must be from 0.1 to 1000"),
        (
            "a*2 b*2",
            "a*2 b",
            "line 19, column 41: in shufps, the number of picks must be a power of two, up to 64",
        ),
        (
            "a*2 b*2",
            "a*2 b4*2",
            "line 19, column 41: in shufps, `b4` is not `_`, or lanes of `a` and `b` below 4",
        ),
        (
            "a*2 b*2",
            "a*4 b*4",
            "line 19, column 41: in shufps, the picks are more than the 128 bits of a register",
        ),
        ("a*2 b*2", "a*two", "line 19, column 41: in shufps, `a*two` needs a number after its `*`"),
    ] {
        assert_eq!(Cpu::parse(&SSE2.replace(right, wrong)).unwrap_err().to_string(), message);
    }
    assert!(
        Cpu::parse(&SSE2.replace("store", "stores"))
            .unwrap_err()
            .message
            .starts_with("unknown field `stores`")
    );
}

#[test]
fn a_table_may_be_saved_in_any_way() {
    let saved = format!("\u{feff}{}", SSE2.trim_end().replace('\n', "\r\n").replace(' ', "\t"));
    let [clean, saved] =
        [SSE2, &saved].map(|table| folded(&Cpu::parse(table).unwrap(), &transpose(4, 4, "f32")));
    assert_eq!(clean, saved);
}

#[test]
fn an_explanation_gives_the_price_of_one_trip_at_any_depth() {
    let costs = |text: String| {
        let (_, report) = Canonicalizer::new().target(Cpu::avx2()).explain(true).run_text(text).unwrap();
        let is_cut = |it: &&lanefold::Explanation| it.steps[0].0 == "cpu-registers";
        report.explanations.iter().find(is_cut).map(|it| (it.choice.cost, it.runner_up.cost)).unwrap()
    };
    let text = transpose(8, 8, "f32");
    assert_eq!(costs(format!("module {{ {text} }}")), costs(text));
}
