//! Runs two bodies on seeded inputs, and says what that shows.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::Verdict;
use super::code::Body;
use super::comparison::{Comparison, Difference, Excuses, Halt};
use super::interpreter::{Constants, Inputs, Peer, Stop, Trace, Trial, run};
use super::terms::Terms;
use super::wording::site;
use crate::ir::OpId;

/// A function that is too large for this many trials gets no more.
const MAX_TOO_LARGE: usize = 2;
/// A function whose runs take more steps than this gets fewer trials, in proportion.
const STEPS_PER_TRIAL: usize = 1 << 16;
/// These already differ in their values, vscale, poison and aliasing.
const MIN_TRIALS: usize = 5;
/// Each round pairs the constants anew.
const CONSTANT_ROUNDS: usize = 8;

/// Two bodies, of which the second should refine the first.
pub struct Trials<'a> {
    pub bodies: [&'a Body<'a>; 2],
    pub constants: Constants,
    /// Whether no difference has an excuse.
    strict: bool,
    /// Whether some trial has shown a difference that had an excuse. Then there is no proof to look for.
    pub have_differed: Cell<bool>,
}

/// What one trial shows.
pub enum Outcome {
    Agrees,
    /// It shows nothing, for this reason.
    Idle(String),
    /// Another trial cannot make up for this doubt.
    Doubt(String),
    Wrong(Verdict),
}

impl<'a> Trials<'a> {
    pub fn new(bodies: [&'a Body; 2], strict: bool) -> Self {
        Trials { bodies, constants: Constants::of(bodies), strict, have_differed: false.into() }
    }

    /// Runs `count` trials of all kinds, and then, while they are cheap, up to `of_constants` more.
    pub fn series(&self, seed: u64, count: usize, of_constants: usize) -> Verdict {
        let general = (0..count).map(|number| Trial::new(seed, number, &self.constants));
        let pointed = (0..of_constants.min(CONSTANT_ROUNDS * self.constants.count()))
            .map(|turn| Trial::of_constants(seed, turn, &self.constants));
        let mut steps_left = count.saturating_mul(STEPS_PER_TRIAL + 64 * self.bodies[0].size);
        let (mut passed, mut too_large, mut idle, mut doubt) = (0, 0, None, None);
        for (number, mut trial) in general.chain(pointed).enumerate() {
            trial.is_roomy = too_large == 0 && !self.bodies.iter().any(|body| body.walks_sizes);
            trial.aliased &= !self.bodies[0].has_distinct_arguments;
            let (outcome, limiting) = self.attempt(trial);
            match outcome {
                Outcome::Agrees => passed += 1,
                Outcome::Idle(reason) => idle = idle.or(Some(reason)),
                Outcome::Doubt(reason) => doubt = doubt.or(Some(reason)),
                Outcome::Wrong(verdict) => return verdict,
            }
            too_large += usize::from(limiting.stop == Some(Stop::TooLarge));
            steps_left = steps_left.saturating_sub(limiting.steps);
            let has_had_enough = if 2 * passed > MIN_TRIALS { MIN_TRIALS } else { 2 * Trial::KINDS };
            if steps_left == 0 && (too_large >= MAX_TOO_LARGE || number + 1 >= has_had_enough) {
                break;
            }
        }
        match doubt.or(idle.filter(|_| passed == 0)) {
            Some(reason) => Verdict::Unknown(reason),
            None if passed == 0 => Verdict::Unknown("no trial was run".into()),
            None => Verdict::Tested { trials: passed },
        }
    }

    /// What `trial` shows, and the run that limits further ones: the first body's, unless the second is too large.
    pub fn attempt(&self, trial: Trial) -> (Outcome, Trace) {
        let (terms, inputs) = (Terms::default(), Inputs::Trial(trial));
        let old = run(self.bodies[0], &terms, inputs, Peer::Unknown);
        if let Some(stop) = old.stop {
            return (Outcome::Idle(self.explain(0, &old, stop)), old);
        }
        let new = run(self.bodies[1], &terms, inputs, Peer::before(self.bodies, &old.notes));
        let outcome = self.judge(Comparison::new(self.bodies, [&old, &new], &terms, inputs));
        (outcome, if new.stop == Some(Stop::TooLarge) { new } else { old })
    }

    fn judge(&self, mut comparison: Comparison) -> Outcome {
        let [old, new] = comparison.traces;
        // Whatever else changed, our events and guesses may not be what the two bodies have in common.
        if !self.strict
            && comparison.has_other_events()
            && let Some((side, op)) = odd_one_out(self.bodies.map(|body| body.events.iter().copied()))
        {
            return Outcome::Doubt(format!(
                "the two run different opaque ops, such as {}",
                self.site(side, op)
            ));
        }
        let guesses = [old, new].map(|trace| trace.guesses.iter().map(|(&op, &signature)| (signature, op)));
        let fragile = || {
            [old, new].iter().enumerate().find_map(|(side, it)| {
                Some((side, *it.guesses.keys().next().filter(|_| it.guess_is_fragile)?))
            })
        };
        let guess = odd_one_out(guesses).or_else(fragile).filter(|_| !self.strict);
        let rounding = !self.strict && old.notes.open_roundings != new.notes.open_roundings;
        comparison.excuses = Excuses { rounding, guess: guess.is_some() };

        let halt = comparison.run().err();
        let at = |difference: &Difference| self.site(0, old.events[difference.event].op);
        let by_guess = |difference: &Difference| {
            let (place, culprit) =
                (comparison.counterexample(difference).place, guess.map(|(side, op)| self.site(side, op)));
            Outcome::Doubt(format!(
                "{place} depends on a rewritten op that has no exact definition: {}",
                culprit.unwrap_or_default()
            ))
        };
        let by_rounding = |difference| {
            Outcome::Idle(format!("what reaches {} depends on the order of roundings", at(difference)))
        };
        let findings = &comparison.findings;
        if findings.by_guess.is_some() || findings.by_rounding.is_some() {
            self.have_differed.set(true);
        }
        match halt {
            Some(Halt::Stopped(Stop::Overflow)) => Outcome::Idle(self.explain(1, new, Stop::Overflow)),
            // An input on which only the second body gives up is one that it was not tested on.
            Some(Halt::Stopped(stop)) => Outcome::Doubt(self.explain(1, new, stop)),
            Some(Halt::Differs(it))
                if guess.is_some()
                    && (old.notes.guess_spread || new.notes.guess_spread || comparison.is_guessed(&it)) =>
            {
                by_guess(&it)
            }
            Some(Halt::Differs(it)) if rounding && old.notes.rounding_spread => by_rounding(&it),
            Some(Halt::Differs(it)) if !self.strict && comparison.is_at_boundary(&it) => {
                Outcome::Doubt(format!("memory differs where a region of {} begins or ends", at(&it)))
            }
            Some(Halt::Differs(it)) => {
                Outcome::Wrong(Verdict::Wrong(Box::new(comparison.counterexample(&it))))
            }
            None if let Some(it) = &findings.by_guess => by_guess(it),
            None if let Some(it) = &findings.by_rounding => by_rounding(it),
            None if findings.has_lanes && !findings.is_telling => {
                let end = old.last_op.map(|op| self.site(0, op)).unwrap_or_default();
                Outcome::Idle(format!("only NaN or poison reaches {end} on every input tried"))
            }
            None => Outcome::Agrees,
        }
    }

    fn site(&self, side: usize, op: OpId) -> String {
        site(self.bodies[side].code, side, op)
    }

    fn explain(&self, side: usize, trace: &Trace, stop: Stop) -> String {
        let op = trace.last_op.map_or("the top level".into(), |op| self.site(side, op));
        match stop {
            Stop::Undefined(cause) => {
                format!("the first function is undefined on every input tried, by {cause} in {op}")
            }
            Stop::Unknown(reason) => format!("{op} cannot be run: {reason}"),
            Stop::NeedsValue | Stop::NeedsVscale => format!("{op} cannot be run on its operands"),
            Stop::Overflow => format!("{op} overflows"),
            Stop::Endless(None) => format!("{op} never ends"),
            Stop::TooLarge | Stop::Endless(_) => {
                format!("it has too many lanes or takes too many steps, by {op}")
            }
        }
    }
}

/// The side and the first op of a signature that the two sides do not have equally often.
fn odd_one_out(sides: [impl Iterator<Item = (u64, OpId)>; 2]) -> Option<(usize, OpId)> {
    let mut ops = BTreeMap::<u64, [Vec<OpId>; 2]>::new();
    for (side, list) in sides.into_iter().enumerate() {
        list.for_each(|(signature, op)| ops.entry(signature).or_default()[side].push(op));
    }
    let odd = |[old, new]: [Vec<OpId>; 2]| {
        (old.len() != new.len()).then(|| if old.len() > new.len() { (0, old[0]) } else { (1, new[0]) })
    };
    ops.into_values().filter_map(odd).min()
}
