//! Decides whether one body refines another: by symbolic runs, by seeded trials, and last by a solver.

use super::Verdict;
use super::code::Body;
use super::comparison::{Comparison, Findings};
use super::interpreter::{Detail, Inputs, Peer, Stop, Trial, run};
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
/// Less bulk arithmetic than this is quickly worked out lane by lane.
const SKETCHED_BULK: u64 = 1 << 15;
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

pub struct Decision {
    pub verdict: Verdict,
    /// It takes for granted that each function which the first body calls is refined too.
    pub trusts_callees: bool,
}

impl From<Verdict> for Decision {
    fn from(verdict: Verdict) -> Self {
        Decision { verdict, trusts_callees: false }
    }
}

impl Refinement {
    pub fn decide(&self, bodies: [&Body; 2], solver: Option<&Solver>) -> Decision {
        // A sketch says too little to be worth a question, or to hint at a fault.
        if bodies[0].bulk >= SKETCHED_BULK
            && let Ok(sketch) = Claim::new(bodies, Terms::default(), None, Detail::Sketch)
            && let Some(proof) = sketch.evident()
        {
            return proof;
        }
        let general = Claims::new(bodies, None);
        if let Some(proof) = general.evident() {
            return proof;
        }
        let trials = Trials::new(bodies, self.strict);
        let verdict = self.test(&trials, general.claims.iter().any(|claim| claim.is_misplaced));
        match verdict {
            Verdict::Wrong(_) => return verdict.into(),
            _ if trials.have_differed.get() => return verdict.into(),
            _ if !general.need_vscale => return general.settle(solver, &trials).unwrap_or(verdict.into()),
            Verdict::Tested { .. } if solver.is_none() => return verdict.into(),
            _ => {}
        }
        // A proof at a few vscales is no proof at all of them, but it is better than any trial there.
        for vscale in 1..=PROVED_VSCALES {
            match Claims::new(bodies, Some(vscale)).settle(solver, &trials) {
                Some(Decision { verdict: Verdict::Proved, .. }) => {}
                other => return other.unwrap_or(verdict.into()),
            }
        }
        match verdict {
            Verdict::Unknown(_) => {
                Decision { verdict: Verdict::Tested { trials: PROVED_VSCALES }, trusts_callees: true }
            }
            tested => tested.into(),
        }
    }

    pub fn test(&self, trials: &Trials, expects_witness: bool) -> Verdict {
        let of_constants = if self.strict { 0 } else { self.trials.saturating_mul(CONSTANT_TRIALS) };
        trials.series(
            self.seed,
            self.trials.saturating_add(if expects_witness { WITNESS_TRIALS } else { 0 }),
            of_constants,
        )
    }
}

/// Ways to show one refinement, of which any is enough.
#[derive(Default)]
struct Claims {
    /// In ever more detail, up to one that is evident.
    claims: Vec<Claim>,
    need_vscale: bool,
}

impl Claims {
    fn new(bodies: [&Body; 2], vscale: Option<usize>) -> Self {
        let (mut all, mut next) = (Claims::default(), Some(Detail::Outline));
        while let Some(detail) = next.filter(|_| all.evident().is_none()) {
            let claim = Claim::new(bodies, Terms::default(), vscale, detail);
            next = claim.as_ref().map_or_else(|it| it.finer, |it| it.finer);
            all.need_vscale |= matches!(claim, Err(Obstacle { stop: Some((_, Stop::NeedsVscale)), .. }));
            all.claims.extend(claim);
        }
        all
    }

    fn evident(&self) -> Option<Decision> {
        self.claims.last()?.evident()
    }

    /// An outline is the least likely to hold, so it is asked last.
    fn settle(&self, solver: Option<&Solver>, trials: &Trials) -> Option<Decision> {
        let (outline, others): (Vec<_>, Vec<_>) =
            self.claims.iter().partition(|claim| claim.detail == Detail::Outline);
        let settle = |claim: &Claim| Some(claim.decision(claim.settle(solver?, trials, MAX_PARTS)?));
        self.evident().or_else(|| others.into_iter().chain(outline).find_map(settle))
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
    detail: Detail,
    /// The detail at which the claim would be another.
    finer: Option<Detail>,
}

/// Why there is no [`Claim`]: a body cannot run on symbols, or the two do not have the same events.
pub struct Obstacle {
    /// The side that has stopped, and why.
    pub stop: Option<(usize, Stop)>,
    finer: Option<Detail>,
}

impl Claim {
    pub fn new(
        bodies: [&Body; 2],
        terms: Terms,
        vscale: Option<usize>,
        detail: Detail,
    ) -> Result<Claim, Obstacle> {
        let (inputs, mut finer) = (Inputs::Symbolic { vscale, detail }, None);
        let mut run = |side: usize, peer: Peer| {
            let trace = run(bodies[side], &terms, inputs, peer);
            finer = finer.into_iter().chain(trace.notes.finer).min();
            match trace.stop {
                None => Ok(trace),
                Some(stop) => Err(Obstacle { stop: Some((side, stop)), finer }),
            }
        };
        let mut old = run(0, Peer::Unknown)?;
        let new = run(1, Peer::before(bodies, &old.notes))?;
        if !old.notes.open_sums.is_empty() && old.notes.open_sums != new.notes.open_sums {
            let suited = run(0, Peer::After { notes: &new.notes, terms: terms.count() })?;
            // The second run has relied on these.
            if suited.notes.overhangs.includes(&old.notes.overhangs) {
                old = suited;
            }
        }
        let keeps_globals =
            old.globals.iter().all(|(name, it)| new.globals.get(name).is_none_or(|now| now.1 == it.1));
        let is_as_exact = old.notes.rounding_spread || !new.notes.rounding_spread;
        let mut comparison = Comparison::new(bodies, [&old, &new], &terms, inputs);
        if !keeps_globals || !is_as_exact || comparison.run().is_err() {
            return Err(Obstacle { stop: None, finer });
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
            detail,
            finer,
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

    fn evident(&self) -> Option<Decision> {
        (self.refutation(&self.violations) == Bit::FALSE).then(|| self.decision(Verdict::Proved))
    }

    fn decision(&self, verdict: Verdict) -> Decision {
        Decision { verdict, trusts_callees: self.detail <= Detail::Outline }
    }

    fn refutation(&self, violations: &[Bit]) -> Bit {
        self.terms.and(self.premise, self.terms.any(violations.iter().copied()))
    }
}
