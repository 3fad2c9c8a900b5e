//! Takes the firings of rules out of the e-graph, makes them as general as they stay true, and proves them.

mod pair;

use std::fmt;

use self::pair::Pair;
use super::code::{Body, Code};
use super::interpreter::{Detail, Stop};
use super::refinement::{Claim, Obstacle, Refinement};
use super::terms::Terms;
use super::trials::Trials;
use super::{Counterexample, Solver, Verdict};
use crate::canonicalizer::Canonicalizer;
use crate::engine::{self, BUILTINS, Generic, Memory, Options, RuleKind};
use crate::error::Error;
use crate::ir::{Ir, Op, Type};
use crate::module::Module;

/// The trials that say whether a firing still holds with a variable in the place of a term.
const TRIALS: usize = 16;
/// The most lanes that are put to the solver one by one.
const MAX_PARTS: usize = 1024;

/// One use of a [`Rule`](crate::Rule): the term that it matched, and its result.
///
/// ```no_run
/// use lanefold::soundness::{Firing, Proof, Solver};
/// use lanefold::{Canonicalizer, Module};
///
/// let module = Module::parse(
///     "func.func @f(%x: i8) -> i8 {
///        %r = arith.subi %x, %x : i8
///        return %r : i8
///      }",
/// )?;
/// let solver = Solver::z3();
/// for firing in Firing::all(&Canonicalizer::new(), &module)? {
///     assert!(matches!(firing.prove(&solver), Proof::Holds { .. }), "{firing}");
/// }
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Firing {
    rule: &'static str,
    kind: RuleKind,
    pair: Pair,
}

/// What a solver makes of a [`Firing`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// The result refines the term. If the rule claims equality, the term also refines the result wherever it is defined.
    Holds {
        /// Whether that is so with any value in the place of some constant.
        for_any_constant: bool,
    },
    /// It does not.
    Fails(Box<Counterexample>),
    /// The term is never defined, so that anything may replace it.
    Vacuous,
    /// The solver could not tell.
    Open,
}

impl Firing {
    /// A firing on scalable vectors is proved for each vscale from 1 to this.
    pub const MAX_VSCALE: usize = 4;

    /// The firings of the rules of `canonicalizer` on `module`, whether or not their results are chosen. Those on
    /// terms of more than 24 ops are left out, and so are the steps that the engine takes by itself.
    pub fn all(canonicalizer: &Canonicalizer, module: &Module) -> Result<Vec<Firing>, Error> {
        module.verify()?;
        let run = |options| {
            let options = Options { pictures: true, is_telling: |_, _, _| true, ..options };
            engine::run(module.clone().ir_mut(), &options, &Memory::default())
        };
        let outcome = canonicalizer.options(&Generic).and_then(run);
        let outcome = outcome.map_err(|bug| Error::Bug { message: bug.to_string(), span: None })?;
        let rules: Vec<_> = canonicalizer.rules().filter(|rule| !BUILTINS.contains(rule)).collect();
        let mut firings = Vec::new();
        for picture in &outcome.pictures {
            for (from, node) in picture.nodes.iter().enumerate() {
                let steps = node
                    .equalities
                    .iter()
                    .map(|step| (step, true))
                    .chain(node.refinements.iter().map(|step| (step, false)));
                for (&(to, name), is_merged) in steps {
                    let Some((rule, pair)) =
                        rules.iter().find(|rule| rule.name == name).zip(Pair::new(picture, [from, to]))
                    else {
                        continue;
                    };
                    // An equality that has matched across a refinement is one itself.
                    firings.push(Firing {
                        rule: name,
                        kind: if is_merged { rule.kind } else { RuleKind::Refinement },
                        pair,
                    });
                }
            }
        }
        Ok(firings)
    }

    /// The name of its rule.
    pub fn rule(&self) -> &'static str {
        self.rule
    }

    /// The op that it replaces.
    pub fn op(&self) -> &Op {
        self.pair.op()
    }

    /// The types of that op's result, if it has one, and of its operands.
    pub fn types(&self) -> Vec<Type> {
        self.pair.types()
    }

    /// The number of lanes in all its values, at a vscale of 1.
    pub fn lanes(&self) -> u64 {
        self.pair.lanes()
    }

    /// Proves it with a variable for each term that the rule turns out not to depend on, constants included.
    pub fn prove(&self, solver: &Solver) -> Proof {
        let mut last = None;
        // Trials can miss why a term matters. Then the solver refutes the general form, and a narrower one decides.
        for frees in [|_: &Op| true, |op: &Op| !op.is_literal(), |_: &Op| false] {
            let pair = self.pair.generalized(frees, |pair| with_bodies(pair, [0, 1], holds_in_trials));
            if last.as_ref().is_some_and(|(tried, _)| *tried == pair) {
                continue;
            }
            let proof = self.prove_pair(&pair, solver);
            if matches!(proof, Proof::Holds { .. }) {
                return Proof::Holds { for_any_constant: pair.frees_a_constant() };
            }
            last = Some((pair, proof));
        }
        last.map_or(Proof::Open, |(_, proof)| proof)
    }

    fn prove_pair(&self, pair: &Pair, solver: &Solver) -> Proof {
        let ways: &[[usize; 2]] = if self.kind == RuleKind::Equality { &[[0, 1], [1, 0]] } else { &[[0, 1]] };
        let mut proof = Proof::Vacuous;
        for vscale in 1..=if pair.uses_vscale() { Firing::MAX_VSCALE } else { 1 } {
            for &way in ways {
                match with_bodies(pair, way, |bodies| prove(bodies, vscale, way == [1, 0], solver)) {
                    Proof::Vacuous => break,
                    holds @ Proof::Holds { .. } => proof = holds,
                    other => return other,
                }
            }
        }
        proof
    }
}

/// `judge` of the two sides of `pair`, in this order.
fn with_bodies<T>(pair: &Pair, order: [usize; 2], judge: impl FnOnce([&Body; 2]) -> T) -> T {
    let irs = order.map(|side| pair.returning(side));
    let codes = irs.each_ref().map(Code::of_ir);
    judge(codes.each_ref().map(|code| Body::new(code, Ir::TOP)).each_ref())
}

fn holds_in_trials(bodies: [&Body; 2]) -> bool {
    Refinement { trials: TRIALS, strict: true, ..Refinement::default() }.decide(bodies, None).verdict.holds()
}

fn prove(bodies: [&Body; 2], vscale: usize, is_backwards: bool, solver: &Solver) -> Proof {
    let trials = Trials::new(bodies, true);
    let verdict = match Claim::new(bodies, Terms::without_float_identities(), Some(vscale), Detail::Induction)
    {
        Ok(claim) if is_backwards => claim.where_both_are_defined().settle(solver, &trials, MAX_PARTS),
        Ok(claim) => claim.settle(solver, &trials, MAX_PARTS),
        Err(Obstacle { stop: Some((side, Stop::Undefined(_))), .. }) if side == usize::from(is_backwards) => {
            return Proof::Vacuous;
        }
        Err(_) => Some(trials.series(0, TRIALS, 0)),
    };
    match verdict {
        Some(Verdict::Proved) => Proof::Holds { for_any_constant: false },
        Some(Verdict::Wrong(example)) => Proof::Fails(example),
        _ => Proof::Open,
    }
}

/// The name of its rule, and then a line for each op.
impl fmt::Display for Firing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?}):\n{}", self.rule, self.kind, self.pair)
    }
}
