//! The constant folder agrees with mlir-opt's on random and extreme constants.

use fastrand::Rng;
use num_bigint::BigUint;

use crate::tool;

const ROUNDS: usize = 12;
const INTEGERS: &[(&str, u32)] =
    &[("i1", 1), ("i3", 3), ("i8", 8), ("i32", 32), ("i64", 64), ("i65", 65), ("i128", 128), ("i200", 200)];
const FLOATS: &[(&str, u32)] = &[
    ("f8E5M2", 8),
    ("f8E4M3FN", 8),
    ("f16", 16),
    ("bf16", 16),
    ("f32", 32),
    ("f64", 64),
    ("f80", 80),
    ("f128", 128),
];
const INTEGER_OPS: &str = "addi subi muli divui divsi remui remsi ceildivui ceildivsi floordivsi andi ori xori \
    shli shrui shrsi minsi minui maxsi maxui";
const FLOAT_OPS: &str = "addf subf mulf divf remf minimumf maximumf minnumf maxnumf";
const INTEGER_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno";

type Element = (&'static str, u32);

#[test]
fn constants_fold_as_in_mlir_opt() {
    let mut cases = Cases { rng: Rng::with_seed(1), functions: Vec::new() };
    (0..ROUNDS).for_each(|_| cases.add_each_op());
    let input = cases.functions.concat();
    // mlir-opt prints both results, so that equal constants are equal text.
    let ours = tool::run(&[], &lanefold::canonicalize(&input).unwrap()).unwrap();
    let theirs = tool::run(&["--canonicalize"], &input).unwrap();

    let mut compared = 0;
    for ((function, ours), theirs) in cases.functions.iter().zip(constants(&ours)).zip(constants(&theirs)) {
        if ours.is_some() && theirs.is_some() {
            assert_eq!(ours, theirs, "on\n{function}");
            compared += 1;
        }
    }
    println!("compared {compared} of {} results", cases.functions.len());
    assert!(compared * 4 > cases.functions.len() * 3, "only {compared} results are constants in both");
}

/// For each function, the constant that is all of its body.
fn constants(module: &str) -> impl Iterator<Item = Option<&str>> {
    module.split("func.func").skip(1).map(|function| {
        let mut definitions = function.lines().filter_map(|line| Some(line.split_once(" = ")?.1));
        definitions.next()?.strip_prefix("arith.constant ").filter(|_| definitions.next().is_none())
    })
}

struct Cases {
    rng: Rng,
    functions: Vec<String>,
}

impl Cases {
    fn add_each_op(&mut self) {
        for &ty in INTEGERS {
            self.add_family(ty, INTEGER_OPS, "cmpi", INTEGER_PREDICATES);
            self.add_unary(ty, "absi ctlz cttz ctpop");
            self.add_casts("index_cast index_castui", ty, "index");
            for &(other, width) in INTEGERS.iter().filter(|other| other.1 != ty.1) {
                self.add_casts(if width > ty.1 { "extui extsi" } else { "trunci" }, ty, other);
            }
            for &float in FLOATS {
                self.add_casts("sitofp uitofp", ty, float.0);
                self.add_casts("fptosi fptoui", float, ty.0);
            }
        }
        for &ty in FLOATS {
            self.add_family(ty, FLOAT_OPS, "cmpf", FLOAT_PREDICATES);
            self.add_unary(ty, "absf ceil floor trunc round roundeven");
            for &(other, width) in FLOATS.iter().filter(|other| other.1 > ty.1) {
                self.add_casts("extf", ty, other);
                for mode in ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"] {
                    self.add((other, width), &format!("arith.truncf %a {mode} : {other} to {}", ty.0), ty.0);
                }
            }
        }
    }

    fn add_family(&mut self, ty: Element, ops: &str, comparison: &str, predicates: &str) {
        for op in ops.split_whitespace() {
            self.add(ty, &format!("arith.{op} %a, %b : {}", ty.0), ty.0);
        }
        for predicate in predicates.split_whitespace() {
            self.add(ty, &format!("arith.{comparison} {predicate}, %a, %b : {}", ty.0), "i1");
        }
    }

    fn add_unary(&mut self, ty: Element, ops: &str) {
        ops.split_whitespace().for_each(|op| self.add(ty, &format!("math.{op} %a : {}", ty.0), ty.0));
    }

    fn add_casts(&mut self, ops: &str, from: Element, to: &str) {
        ops.split_whitespace()
            .for_each(|op| self.add(from, &format!("arith.{op} %a : {} to {to}", from.0), to));
    }

    fn add(&mut self, operand: Element, op: &str, result: &str) {
        let (number, ty, a, b) = (self.functions.len(), operand.0, self.bits(operand), self.bits(operand));
        self.functions.push(format!(
            "func.func @f{number}() -> {result} {{\n  %a = arith.constant {a:#X} : {ty}\n  \
             %b = arith.constant {b:#X} : {ty}\n  %r = {op}\n  return %r : {result}\n}}\n"
        ));
    }

    /// Small numbers, runs of ones, floats of moderate size, and noise.
    fn bits(&mut self, (name, width): Element) -> BigUint {
        let ones = |count: u32| (BigUint::from(1u8) << count) - 1u8;
        let noise = BigUint::new((0..7).map(|_| self.rng.u32(..)).collect()) & ones(width);
        let cut = self.rng.u32(..=width);
        let mut bits = match self.rng.u32(..6) {
            0 => noise & ones(3),
            1 => ones(cut),
            2 => ones(width) ^ ones(cut),
            3 => noise & ones(width * 3 / 4) | (BigUint::from(1u8) << width >> 2),
            _ => noise,
        };
        // The leading bit of an `f80`'s significand follows from its exponent.
        if name == "f80" {
            bits.set_bit(63, (64..79).any(|bit| bits.bit(bit)));
        }
        bits
    }
}
