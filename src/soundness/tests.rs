//! The properties of the engine that can be seen only from inside: its e-classes and its costs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Body, Code};
use super::refinement::Refinement;
use super::{Checker, Program, Verdict};
use crate::engine::{self, Cost, Generic, Llvm, Memory, Options, Outcome, Picture, RuleSet, Spirv, Target};
use crate::ir::{Ir, Op, Order, Value};
use crate::module::Module;
use crate::rewrites;

const TARGETS: [&dyn Target; 3] = [&Generic, &Llvm, &Spirv];

fn programs() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<u8>(), 0..400).prop_map(|bytes| Program::from_choices(&bytes).to_string())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each member, chosen or not, refines the first of its class and is refined by it.
    #[test]
    fn every_class_holds_only_equal_values(text in programs(), target in 0..TARGETS.len()) {
        let rules = RuleSet::new(rewrites::all())?;
        let options = Options { pictures: true, is_telling: rewrites::is_telling, ..Options::new(TARGETS[target], &rules) };
        for picture in run(&text, &options).1.pictures {
            let mut firsts = FxHashMap::default();
            for (member, node) in picture.nodes.iter().enumerate() {
                let first = *firsts.entry(node.class).or_insert(member);
                if first != member {
                    let verdict = inequality(&picture, first, member).or_else(|| inequality(&picture, member, first));
                    prop_assert!(verdict.is_none(), "{:?} is not {node:?}: {}\n{text}", picture.nodes[first], verdict.unwrap());
                }
            }
        }
    }

    #[test]
    fn the_output_costs_no_more_than_the_input(text in programs(), target in 0..TARGETS.len()) {
        let (rules, target) = (RuleSet::new(rewrites::all())?, TARGETS[target]);
        let (module, _) = run(&text, &Options::new(target, &rules));
        let (before, after) = (cost(Module::parse(&*text)?.ir(), target), cost(module.ir(), target));
        prop_assert!(after <= before, "{before:?} became {after:?}:\n{text}{module}");
    }

    #[test]
    fn any_order_of_the_rules_gives_the_same_cost(text in programs(), target in 0..TARGETS.len(), seed: u64) {
        let (mut rules, target) = (Vec::from_iter(rewrites::all()), TARGETS[target]);
        let (first, _) = run(&text, &Options::new(target, &RuleSet::new(rules.clone())?));
        fastrand::Rng::with_seed(seed).shuffle(&mut rules);
        let (second, _) = run(&text, &Options::new(target, &RuleSet::new(rules)?));
        prop_assert_eq!(cost(first.ir(), target), cost(second.ir(), target), "{}{}{}", text, first, second);
    }

    #[test]
    fn the_worst_member_of_each_class_is_sound_too(text in programs(), target in 0..TARGETS.len()) {
        let rules = RuleSet::new(rewrites::all())?;
        let (worst, _) = run(&text, &Options { takes_worst: true, ..Options::new(TARGETS[target], &rules) });
        worst.verify()?;
        for function in Checker::new().run(&Module::parse(&*text)?, &worst)? {
            prop_assert!(!matches!(function.verdict, Verdict::Wrong(_)), "{}\n{text}{worst}", function.verdict);
        }
    }
}

#[test]
fn the_worst_members_cost_more_than_the_input() {
    let text = "func.func @f(%v: vector<4xf32>, %w: vector<4xf32>) -> vector<4xf32> {
      %sum = arith.addf %v, %w : vector<4xf32>
      %back = vector.shuffle %sum, %sum [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
      return %back : vector<4xf32>
    }";
    let rules = RuleSet::new(rewrites::all()).unwrap();
    let (worst, _) = run(text, &Options { takes_worst: true, ..Options::new(&Generic, &rules) });
    assert!(cost(worst.ir(), &Generic) > cost(Module::parse(text).unwrap().ir(), &Generic), "{worst}");
}

fn run(text: &str, options: &Options) -> (Module, Outcome) {
    let mut module = Module::parse(text).unwrap();
    let outcome = engine::run(module.ir_mut(), options, &Memory::default()).unwrap();
    (module, outcome)
}

/// How node `after` fails to refine node `before`.
fn inequality(picture: &Picture, before: usize, after: usize) -> Option<Verdict> {
    let [before, after] = [before, after].map(|node| returning(picture, [before, after], node));
    let [before, after] = [&before, &after].map(Code::of_ir);
    let [before, after] = [&before, &after].map(|code| Body::new(code, Ir::TOP));
    match (Refinement { trials: 8, strict: true, ..Refinement::default() })
        .decide([&before, &after], None)
        .verdict
    {
        // Arithmetic may give any NaN, so a class may hold both the op and one of the NaNs.
        Verdict::Wrong(example) if example.after != "some NaN" => Some(Verdict::Wrong(example)),
        _ => None,
    }
}

/// A function of all the leaves of `picture` that returns node `root`. It computes both of `pair`, so that
/// its twin is undefined on the same inputs.
fn returning(picture: &Picture, pair: [usize; 2], root: usize) -> Ir {
    let mut needed = FxHashSet::from_iter(pair);
    for (at, node) in picture.nodes.iter().enumerate().rev() {
        if needed.contains(&at) {
            needed.extend(&node.args);
        }
    }
    let mut ir = Ir::default();
    let mut values = FxHashMap::<usize, Value>::default();
    for (at, node) in picture.nodes.iter().enumerate() {
        if node.op == Op::Opaque {
            values.insert(at, ir.add_argument(Ir::TOP_BLOCK, Some(node.ty)));
        } else if needed.contains(&at) {
            let operands = node.args.iter().map(|arg| values[arg]).collect();
            let results = vec![Some(node.ty); node.which as usize + 1];
            let op = ir.append(Ir::TOP_BLOCK, node.op.clone(), operands, results);
            values.insert(at, ir[op].results.get(node.which as usize).unwrap());
        }
    }
    ir.append(Ir::TOP_BLOCK, Op::Opaque, [values[&root]].into_iter().collect(), []);
    ir
}

fn cost(ir: &Ir, target: &dyn Target) -> Cost {
    let ops = Order::new(ir).ops;
    let used: FxHashSet<Value> = ops.iter().flat_map(|&op| ir[op].operands.iter().copied()).collect();
    let modelled = ops.iter().map(|&op| &ir[op]).filter(|operation| *operation.op != Op::Opaque);
    let prices = modelled.map(|operation| {
        let operands = ir.types(operation.operands.iter().copied()).unwrap();
        let result = operation.results.get(0).map_or_else(|| operands[0], |result| ir[result].ty.unwrap());
        let times = if *operation.op == Op::ToElements {
            operation.results.iter().filter(|value| used.contains(value)).count()
        } else {
            1
        };
        target.price(&operation.op, &operands, result) * times as u64
    });
    prices.sum()
}
