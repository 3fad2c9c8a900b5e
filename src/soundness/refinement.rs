//! Decides whether one body refines another: by symbolic runs, by seeded trials, and last by a solver.

use super::Verdict;
use super::code::Body;
use super::comparison::{Comparison, Findings};
use super::interpreter::{Inputs, Stop, Trial, run};
use super::solver::{Solver, Unsure};
use super::terms::{Bit, Terms};
use super::trials::{Outcome, Trials};

/// Trials to add where symbols show that two lanes come from different places. Each finds the difference
/// with a chance of a third or more, even in `i1` lanes.
const WITNESS_TRIALS: usize = 256;
/// For each trial that is asked for, this many more may go through the constants of the functions.
const CONSTANT_TRIALS: usize = 8;
/// A function with more lanes to compare gets no question for each.
const MAX_PARTS: usize = 32;
const PROVED_VSCALES: usize = 2;

/// How to check a refinement.
#[derive(Clone, Copy, Debug)]
pub struct Refinement {
    pub seed: u64,
    pub trials: usize,
    /// The second body is known to come from a tool that leaves alone whatever has no exact definition
    /// here. Then every difference is a fault.
    pub strict: bool,
}

impl Default for Refinement {
    fn default() -> Self {
        Refinement { seed: 0, trials: 32, strict: false }
    }
}

impl Refinement {
    pub fn decide(&self, bodies: [&Body; 2], solver: Option<&Solver>) -> Verdict {
        let general = Claims::new(bodies, None);
        if general.are_evident() {
            return Verdict::Proved;
        }
        let trials = Trials::new(bodies, self.strict);
        let witnesses =
            if general.claims.iter().any(|claim| claim.is_misplaced) { WITNESS_TRIALS } else { 0 };
        let of_constants = if self.strict { 0 } else { self.trials.saturating_mul(CONSTANT_TRIALS) };
        let verdict = trials.series(self.seed, self.trials.saturating_add(witnesses), of_constants);
        match verdict {
            Verdict::Wrong(_) => return verdict,
            _ if trials.have_differed.get() => return verdict,
            _ if !general.need_vscale => return general.settle(solver, &trials).unwrap_or(verdict),
            Verdict::Tested { .. } if solver.is_none() => return verdict,
            _ => {}
        }
        // A proof at a few vscales is no proof at all of them, but it is better than any trial there.
        for vscale in 1..=PROVED_VSCALES {
            match Claims::new(bodies, Some(vscale)).settle(solver, &trials) {
                Some(Verdict::Proved) => {}
                other => return other.unwrap_or(verdict),
            }
        }
        if verdict.holds() { verdict } else { Verdict::Tested { trials: PROVED_VSCALES } }
    }
}

/// Ways to show one refinement, of which any is enough.
#[derive(Default)]
struct Claims {
    claims: Vec<Claim>,
    need_vscale: bool,
}

impl Claims {
    /// Two loops that stay alike are proved by one trip each. Only others have to run.
    fn new(bodies: [&Body; 2], vscale: Option<usize>) -> Self {
        let mut all = Claims::default();
        for unrolls in [false, true] {
            let claim = Claim::new(bodies, Terms::default(), vscale, unrolls);
            let could_unroll = claim.as_ref().map_or_else(|it| it.could_unroll, |it| it.could_unroll);
            all.need_vscale |= claim
                .as_ref()
                .is_err_and(|obstacle| obstacle.stop.is_some_and(|it| it.1 == Stop::NeedsVscale));
            all.claims.extend(claim);
            if !could_unroll || all.are_evident() {
                break;
            }
        }
        all
    }

    fn are_evident(&self) -> bool {
        self.claims.iter().any(|claim| claim.refutation(&claim.violations) == Bit::FALSE)
    }

    fn settle(&self, solver: Option<&Solver>, trials: &Trials) -> Option<Verdict> {
        if self.are_evident() {
            Some(Verdict::Proved)
        } else {
            self.claims.iter().find_map(|claim| claim.settle(solver?, trials, MAX_PARTS))
        }
    }
}

/// That one body refines another, as a formula.
pub struct Claim {
    terms: Terms,
    vscale: Option<usize>,
    /// On which inputs the claim says something.
    premise: Bit,
    /// It is refuted on those of them on which any of these holds.
    violations: Vec<Bit>,
    /// On which inputs the second body is undefined.
    second_fails: Bit,
    /// Which inputs are worth showing.
    plausible: Bit,
    is_misplaced: bool,
    /// It has taken a loop for an event that it could have run.
    could_unroll: bool,
}

/// Why there is no [`Claim`]: a body cannot run on symbols, or the two do not have the same events.
pub struct Obstacle {
    /// The side that has stopped, and why.
    pub stop: Option<(usize, Stop)>,
    could_unroll: bool,
}

impl Claim {
    pub fn new(
        bodies: [&Body; 2],
        terms: Terms,
        vscale: Option<usize>,
        unrolls: bool,
    ) -> Result<Claim, Obstacle> {
        let (inputs, mut could_unroll) = (Inputs::Symbolic { vscale, unrolls }, false);
        let mut run = |side: usize| {
            let trace = run(bodies[side], &terms, inputs);
            could_unroll |= trace.could_unroll;
            match trace.stop {
                None => Ok(trace),
                Some(stop) => Err(Obstacle { stop: Some((side, stop)), could_unroll }),
            }
        };
        let (old, new) = (run(0)?, run(1)?);
        let keeps_globals =
            old.globals.iter().all(|(name, it)| new.globals.get(name).is_none_or(|now| now.1 == it.1));
        let is_as_exact = old.notes.rounding_spread || !new.notes.rounding_spread;
        let mut comparison = Comparison::new(bodies, [&old, &new], &terms, inputs);
        if !keeps_globals || !is_as_exact || comparison.run().is_err() {
            return Err(Obstacle { stop: None, could_unroll });
        }
        let Findings { mut violations, is_misplaced, .. } = comparison.findings;
        let [first_fails, second_fails] =
            [&old, &new].map(|trace| terms.any(trace.notes.undefined.iter().copied()));
        violations.sort_unstable();
        violations.dedup();
        let plausible = terms.all(old.notes.plausible.iter().copied());
        Ok(Claim {
            terms,
            vscale,
            premise: !first_fails,
            violations,
            second_fails,
            plausible,
            is_misplaced,
            could_unroll,
        })
    }

    /// The claim for only the inputs on which the second body is defined too.
    pub fn where_both_are_defined(self) -> Self {
        Claim { premise: self.terms.and(self.premise, !self.second_fails), ..self }
    }

    /// Proved, or wrong on inputs that the solver has found and a trial confirms. A question that is too hard is
    /// asked again lane by lane, if that makes at most `max_parts`.
    pub fn settle(&self, solver: &Solver, trials: &Trials, max_parts: usize) -> Option<Verdict> {
        match self.ask(&self.violations, solver, trials) {
            Err(Unsure) if (2..=max_parts).contains(&self.violations.len()) => {
                let mut parts =
                    self.violations.chunks(1).map(|part| self.ask(part, solver, trials).ok().flatten());
                parts.find(|verdict| *verdict != Some(Verdict::Proved)).unwrap_or(Some(Verdict::Proved))
            }
            verdict => verdict.ok().flatten(),
        }
    }

    /// `None` if the solver's inputs show no fault in a trial.
    fn ask(&self, violations: &[Bit], solver: &Solver, trials: &Trials) -> Result<Option<Verdict>, Unsure> {
        let refutation = self.refutation(violations);
        let model = match solver.solve(&self.terms, refutation)? {
            None => return Ok(Some(Verdict::Proved)),
            model if self.plausible == Bit::TRUE => model,
            Some(_) => solver.solve(&self.terms, self.terms.and(refutation, self.plausible))?,
        };
        let outcome = model.map(|model| {
            trials.attempt(Trial::replay(&model, self.vscale.unwrap_or(1), &trials.constants)).0
        });
        Ok(if let Some(Outcome::Wrong(verdict)) = outcome { Some(verdict) } else { None })
    }

    fn refutation(&self, violations: &[Bit]) -> Bit {
        self.terms.and(self.premise, self.terms.any(violations.iter().copied()))
    }
}
