//! Checks one module against another, function by function.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::interpreter::Body;
use super::refinement::Refinement;
use super::{Counterexample, Verdict};
use crate::error::Error;
use crate::ir::{Ir, RegionId};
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
pub struct Checker(pub(super) Refinement);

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
        Checker(Refinement { seed, ..self.0 })
    }

    /// Sets the number of inputs to try on a function that cannot be proved.
    pub fn trials(self, trials: usize) -> Self {
        Checker(Refinement { trials, ..self.0 })
    }

    /// A verdict for each function of `before`, in order. It fails if either module is invalid.
    pub fn run(&self, before: &Module, after: &Module) -> Result<Vec<Checked>, Error> {
        before.verify()?;
        after.verify()?;
        Ok(self.run_on_valid(before, after))
    }

    pub(super) fn run_on_valid(&self, before: &Module, after: &Module) -> Vec<Checked> {
        // Nested modules can repeat a symbol, so functions of one name pair up in order.
        let mut namesakes = FxHashMap::<String, Vec<RegionId>>::default();
        for (name, region) in definitions(after).into_iter().rev() {
            namesakes.entry(name).or_default().push(region);
        }
        let pair =
            |(name, old): (String, RegionId)| (old, namesakes.get_mut(&name).and_then(Vec::pop), Some(name));
        let mut pairs: Vec<_> = definitions(before).into_iter().map(pair).collect();
        if pairs.is_empty() || body(before, Ir::TOP).has_modelled_ops {
            pairs.push((Ir::TOP, Some(Ir::TOP), None));
        }

        let check = |(old, new, function): (RegionId, Option<RegionId>, Option<String>)| {
            let verdict = match new {
                None => wrong("the function".into(), "defined".into(), "missing".into()),
                Some(new) => changed_argument([before, after], [old, new])
                    .unwrap_or_else(|| self.0.decide(&body(before, old), &body(after, new))),
            };
            Checked { function, verdict }
        };
        if pairs.len() < MIN_PARALLEL_FUNCTIONS {
            pairs.into_iter().map(check).collect()
        } else {
            pairs.into_par_iter().map(check).collect()
        }
    }
}

/// The name and region of each function that is more than a declaration.
fn definitions(module: &Module) -> Vec<(String, RegionId)> {
    let ir = module.ir();
    let regions = module.functions().into_iter().map(|(name, op)| (name, ir[op].regions[0]));
    regions.filter(|&(_, region)| !ir[region].blocks.is_empty()).collect()
}

pub(super) fn body(module: &Module, region: RegionId) -> Body<'_> {
    Body::new(module.ir(), region, |op| (module.op_name(op), module.blanked(op)))
}

fn changed_argument(modules: [&Module; 2], regions: [RegionId; 2]) -> Option<Verdict> {
    let [old, new] = [0, 1].map(|side| {
        let ir = modules[side].ir();
        ir[ir[regions[side]].blocks[0]].arguments.iter().map(|&value| ir[value].ty).collect::<Vec<_>>()
    });
    if old.len() != new.len() {
        return Some(wrong("the number of arguments".into(), old.len().to_string(), new.len().to_string()));
    }
    old.into_iter().zip(new).enumerate().find_map(|(at, (old, new))| {
        let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
        Some(wrong(format!("the type of argument {at}"), old.to_string(), new.to_string()))
    })
}

fn wrong(place: String, before: String, after: String) -> Verdict {
    Verdict::Wrong(Box::new(Counterexample { place, lane: Vec::new(), before, after, inputs: Vec::new() }))
}
