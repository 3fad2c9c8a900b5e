//! Holds extraction against an exhaustive search, on e-graphs that are small enough for one.

use std::cell::RefCell;
use std::fmt::Write;

use super::{Cost, Expr, Memory, Options, Rule, RuleKind, RuleSet, Target, Term};
use crate::ir::{Flags, Function, Lanewise, Op, Order, Type};
use crate::module::Module;

const CLASSES: usize = 9;
const MEMBERS: usize = 3;

/// A member is a float op that is told from the others by its fast-math flags. Class 0 is the function's argument.
#[derive(Clone, Default)]
struct Graph {
    /// By class: each member's price and operands, which are earlier classes.
    members: Vec<Vec<(u64, Vec<usize>)>>,
    roots: Vec<usize>,
}

thread_local!(static GRAPH: RefCell<Graph> = RefCell::default());

impl Graph {
    fn random(rng: &mut fastrand::Rng) -> Self {
        let mut members = vec![Vec::new()];
        for class in 1..CLASSES {
            let count = rng.usize(1..=MEMBERS);
            let member = |_| (rng.u64(1..10), (0..rng.usize(1..=2)).map(|_| rng.usize(0..class)).collect());
            members.push((0..count).map(member).collect());
        }
        Graph { members, roots: vec![CLASSES - 1, rng.usize(1..CLASSES), rng.usize(1..CLASSES)] }
    }

    fn op(&self, class: usize, member: usize) -> Op {
        let function = if self.members[class][member].1.len() == 1 { Function::NegF } else { Function::SubF };
        Op::Lanewise(Lanewise {
            function,
            flags: Flags { fastmath: (class * MEMBERS + member) as u8, ..Flags::default() },
        })
    }

    /// The class and the member that `op` is.
    fn member(op: &Op) -> Option<(usize, usize)> {
        let Op::Lanewise(Lanewise { flags, .. }) = op else { return None };
        Some((usize::from(flags.fastmath) / MEMBERS, usize::from(flags.fastmath) % MEMBERS))
    }

    fn expr(&self, class: usize, member: usize, argument: Term) -> Expr {
        let Some((_, operands)) = self.members[class].get(member) else { return argument.into() };
        Expr::op(
            self.op(class, member),
            operands.iter().map(|&class| self.expr(class, 0, argument)),
            Type::f32(),
        )
    }

    /// The function of the first members.
    fn input(&self) -> Module {
        let mut text = String::from("func.func @f(%0: f32) {\n");
        for (class, members) in self.members.iter().enumerate().skip(1) {
            let operands: Vec<String> = members[0].1.iter().map(|class| format!("%{class}")).collect();
            writeln!(text, "%{class} = {} {} : f32", self.op(class, 0).name(), operands.join(", ")).unwrap();
        }
        self.roots.iter().for_each(|root| writeln!(text, "vector.print %{root} : f32").unwrap());
        let mut module = Module::parse(text + "return\n}").unwrap();
        let ops = module.ir_mut().ops.iter_mut().filter(|op| matches!(*op.op, Op::Lanewise(_)));
        ops.zip(1..).for_each(|(op, class)| op.op = self.op(class, 0).into());
        module
    }

    /// The least cost of the classes up to `class`, where those that are `needed` have a bit each.
    fn optimum(&self, class: usize, needed: u32) -> u64 {
        let with = |(price, operands): &(u64, Vec<usize>)| {
            price + self.optimum(class - 1, operands.iter().fold(needed, |needed, class| needed | 1 << class))
        };
        match class {
            0 => 0,
            _ if needed >> class & 1 == 0 => self.optimum(class - 1, needed),
            _ => self.members[class].iter().map(with).min().unwrap(),
        }
    }

    fn price_of(&self, op: &Op) -> u64 {
        Graph::member(op).map_or(0, |(class, member)| self.members[class][member].0)
    }
}

impl Target for Graph {
    fn price(&self, op: &Op, _: &[Type], _: Type) -> Cost {
        Cost::OP * self.price_of(op)
    }
}

const fn to_member<const MEMBER: usize>() -> Rule {
    Rule {
        name: "member",
        kind: RuleKind::Equality,
        roots: &[Rule::LANEWISE],
        summary: "the generated graph says so",
        apply: |term| {
            let (class, _) = Graph::member(term.op()).filter(|&(_, member)| member != MEMBER)?;
            let argument = std::iter::successors(Some(term), |term| term.args().next()).last()?;
            GRAPH.with_borrow(|graph| {
                (MEMBER < graph.members[class].len()).then(|| graph.expr(class, MEMBER, argument))
            })
        },
    }
}

#[test]
fn extraction_is_within_a_percent_of_an_exhaustive_search() {
    let rules = RuleSet::new([to_member::<0>(), to_member::<1>(), to_member::<2>()]).unwrap();
    let (mut rng, mut before, mut after, mut least) = (fastrand::Rng::with_seed(11), 0, 0, 0);
    for _ in 0..1000 {
        let graph = Graph::random(&mut rng);
        GRAPH.set(graph.clone());
        let cost = |module: &Module| {
            Order::new(module.ir()).ops.iter().map(|&op| graph.price_of(&module.ir()[op].op)).sum::<u64>()
        };
        let mut module = graph.input();
        before += cost(&module);
        super::run(module.ir_mut(), &Options::new(&graph, &rules), &Memory::default()).unwrap();
        let optimum =
            graph.optimum(CLASSES - 1, graph.roots.iter().fold(0, |needed, root| needed | 1 << root));
        assert!(cost(&module) >= optimum);
        (after, least) = (after + cost(&module), least + optimum);
    }
    assert!(
        before > 2 * least && 100 * after <= 101 * least,
        "{before} became {after}, and could be {least}"
    );
}
