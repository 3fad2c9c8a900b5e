//! Checks one module against another, function by function.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::{Body, Code};
use super::refinement::{Decision, Refinement};
use super::trials::Trials;
use super::wording::site;
use super::{Counterexample, Solver, Verdict};
use crate::error::Error;
use crate::ir::{Ir, OpId, RegionId};
use crate::module::Module;

/// Fewer functions than this are not worth starting threads for.
const MIN_PARALLEL_FUNCTIONS: usize = 16;

/// Decides whether the functions of one module refine those of another.
///
/// ```
/// use lanefold::Module;
/// use lanefold::soundness::{Checker, Verdict};
///
/// let picks = |mask| Module::parse(format!(
///     "func.func @pick(%v: vector<4xf32>) -> vector<2xf32> {{
///        %r = vector.shuffle %v, %v {mask} : vector<4xf32>, vector<4xf32>
///        return %r : vector<2xf32>
///      }}"
/// ));
/// let checker = Checker::new();
/// assert_eq!(checker.run(&picks("[-1, 7]")?, &picks("[0, 3]")?)?[0].verdict, Verdict::Proved);
///
/// let checked = checker.run(&picks("[0, 3]")?, &picks("[0, 2]")?)?;
/// let Verdict::Wrong(example) = &checked[0].verdict else { panic!() };
/// assert_eq!((checked[0].function.as_deref(), &example.lane[..]), (Some("pick"), &[1][..]));
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Checker {
    pub(super) refinement: Refinement,
    pub(super) lines_before: [usize; 2],
}

/// The verdict on one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked {
    /// Its symbol, without the `@`. `None` stands for the ops outside all functions.
    pub function: Option<String>,
    /// Whether it is refined.
    pub verdict: Verdict,
}

impl Checker {
    /// A checker that tries 32 inputs, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Picks another series of inputs.
    pub fn seed(self, seed: u64) -> Self {
        Checker { refinement: Refinement { seed, ..self.refinement }, ..self }
    }

    /// Sets the number of inputs to try on a function that needs trials, besides those made of its own constants.
    pub fn trials(self, trials: usize) -> Self {
        Checker { refinement: Refinement { trials, ..self.refinement }, ..self }
    }

    /// Says how many lines come before each module in its file, so that verdicts name the lines of the files.
    pub fn lines_before(self, first: usize, second: usize) -> Self {
        Checker { lines_before: [first, second], ..self }
    }

    /// A verdict for each function of `before`, in order. It fails if either module is invalid.
    pub fn run(&self, before: &Module, after: &Module) -> Result<Vec<Checked>, Error> {
        before.verify().and_then(|()| after.verify()).map(|()| self.run_on_valid(before, after, None))
    }

    /// Like [`run`](Self::run), but what trials find no fault in goes to `solver` for a proof.
    pub fn prove(&self, before: &Module, after: &Module, solver: &Solver) -> Result<Vec<Checked>, Error> {
        before.verify().and_then(|()| after.verify()).map(|()| self.run_on_valid(before, after, Some(solver)))
    }

    pub(super) fn run_on_valid(
        &self,
        before: &Module,
        after: &Module,
        solver: Option<&Solver>,
    ) -> Vec<Checked> {
        let mut codes = [before, after].map(Code::new);
        [codes[0].lines_before, codes[1].lines_before] = self.lines_before;
        // Nested modules can repeat a symbol, so functions of one name pair up in order.
        let mut namesakes = FxHashMap::<String, Vec<RegionId>>::default();
        for (name, region) in definitions(after).into_iter().rev() {
            namesakes.entry(name).or_default().push(region);
        }
        let pair =
            |(name, old): (String, RegionId)| (old, namesakes.get_mut(&name).and_then(Vec::pop), Some(name));
        let mut pairs: Vec<_> = definitions(before).into_iter().map(pair).collect();
        if pairs.is_empty() || Body::new(&codes[0], Ir::TOP).has_modelled_ops {
            pairs.push((Ir::TOP, Some(Ir::TOP), None));
        }

        let bodies = |&(old, new, _): &(RegionId, Option<RegionId>, _)| {
            (Body::new(&codes[0], old), new.map(|new| Body::new(&codes[1], new)))
        };
        let check = |pair: &(_, _, Option<String>)| {
            let (mut old, new) = bodies(pair);
            let Decision { verdict, trusts_callees } = match new {
                None => {
                    wrong("the function".into(), ["defined", "missing"], [header_line(&old), None]).into()
                }
                Some(new) => changed_argument([&old, &new])
                    .map_or_else(|| self.refinement.decide([&old, &new], solver), Into::into),
            };
            if trusts_callees {
                old.relies_on.append(&mut old.calls);
            }
            (Checked { function: pair.2.clone(), verdict }, old.relies_on)
        };
        let is_parallel = pairs.len() >= if solver.is_some() { 2 } else { MIN_PARALLEL_FUNCTIONS };
        let (mut checked, relies_on): (Vec<_>, Vec<_>) =
            if is_parallel { pairs.par_iter().map(check).unzip() } else { pairs.iter().map(check).unzip() };
        // A trial runs the callees, so it may show that the doubt is a fault.
        for doubted in pass_on_doubts(&mut checked, &relies_on, &codes[0]) {
            if let (old, Some(new)) = bodies(&pairs[doubted])
                && let wrong @ Verdict::Wrong(_) =
                    self.refinement.test(&Trials::new([&old, &new], false), false)
            {
                checked[doubted].verdict = wrong;
            }
        }
        checked
    }
}

/// A function that refers to another, and does not run it, is no surer than that one. These become unknown by that.
fn pass_on_doubts(checked: &mut [Checked], relies_on: &[BTreeMap<&str, OpId>], code: &Code) -> Vec<usize> {
    let mut users = FxHashMap::<&str, Vec<(usize, OpId)>>::default();
    for (user, names) in relies_on.iter().enumerate() {
        names.iter().for_each(|(name, &op)| users.entry(name).or_default().push((user, op)));
    }
    let (mut pending, mut doubted) = (Vec::from_iter(0..checked.len()), Vec::new());
    while let Some(used) = pending.pop() {
        let Checked { function: Some(name), verdict } = &checked[used] else { continue };
        let (name, trials) = match *verdict {
            Verdict::Proved => continue,
            Verdict::Tested { trials } => (name.clone(), Some(trials)),
            _ => (name.clone(), None),
        };
        for &(user, op) in users.get(&*name).into_iter().flatten() {
            checked[user].verdict = match (&checked[user].verdict, trials) {
                (Verdict::Proved, Some(trials)) => Verdict::Tested { trials },
                (verdict, None) if verdict.holds() => Verdict::Unknown(format!(
                    "{} refers to @{name}, which is wrong or unknown",
                    site(code, 0, op)
                )),
                _ => continue,
            };
            pending.push(user);
            doubted.extend(trials.is_none().then_some(user));
        }
    }
    doubted
}

/// The name and region of each function that is more than a declaration.
fn definitions(module: &Module) -> Vec<(String, RegionId)> {
    let ir = module.ir();
    let regions = module.functions().into_iter().map(|(name, op)| (name, ir[op].regions[0]));
    regions.filter(|&(_, region)| !ir[region].blocks.is_empty()).collect()
}

fn header_line(body: &Body) -> Option<usize> {
    body.code.line(body.code.ir[body.region].parent?)
}

fn changed_argument(bodies: [&Body; 2]) -> Option<Verdict> {
    let [old, new] = bodies.map(|Body { code, region, .. }| {
        code.ir[code.ir[*region].blocks[0]]
            .arguments
            .iter()
            .map(|&value| code.ir[value].ty)
            .collect::<Vec<_>>()
    });
    if old.len() != new.len() {
        return Some(wrong(
            "the number of arguments".into(),
            [old.len(), new.len()],
            bodies.map(header_line),
        ));
    }
    old.into_iter().zip(new).enumerate().find_map(|(at, (old, new))| {
        let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
        Some(wrong(format!("the type of argument {at}"), [old, new], bodies.map(header_line)))
    })
}

fn wrong(place: String, values: [impl ToString; 2], lines: [Option<usize>; 2]) -> Verdict {
    let [before, after] = values.map(|value| value.to_string());
    Verdict::Wrong(Box::new(Counterexample {
        place,
        lane: Vec::new(),
        before,
        after,
        lines,
        inputs: Vec::new(),
    }))
}
