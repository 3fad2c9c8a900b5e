//! Decides whether one body refines another: first with symbolic lanes, then by seeded trials.

use super::Verdict;
use super::difference::Comparison;
use super::interpreter::{Body, Stop, Symbols, Trace, Trial, run};

/// Trials to add where symbols show that two lanes come from different places. Each finds the difference
/// with a chance of a third or more, even in `i1` lanes.
const WITNESS_TRIALS: usize = 256;
/// A function that is too large for this many trials gets no more.
const MAX_TOO_LARGE: usize = 3;
/// A function whose runs take more steps than this gets fewer trials, in proportion.
const STEPS_PER_TRIAL: usize = 1 << 16;
/// These already differ in vscale, poison and aliasing.
const MIN_TRIALS: usize = 3;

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
    pub fn decide(&self, before: &Body, after: &Body) -> Verdict {
        if before.needs_its_layout || after.needs_its_layout {
            return Verdict::Unknown("it depends on the data layout that its module declares".into());
        }
        let mut symbols = Symbols::default();
        let trial = Trial::new(self.seed, 0);
        let old = run(before, trial, Some(&mut symbols));
        let mut trials = self.trials;
        if old.stop.is_none() {
            let new = run(after, trial, Some(&mut symbols));
            let only_moves = symbols.are_all_inputs() && old.guesses.is_empty() && new.guesses.is_empty();
            let mut comparison = Comparison::new([before, after], [&old, &new], trial, Some(&mut symbols));
            match comparison.difference() {
                Ok(None) => return Verdict::Proved,
                Ok(Some(_))
                    if only_moves && has_only_opaque_events(before, &old) && comparison.has_same_events() =>
                {
                    trials += WITNESS_TRIALS;
                }
                _ => {}
            }
        }
        self.test(before, after, trials)
    }

    fn test(&self, before: &Body, after: &Body, trials: usize) -> Verdict {
        let (mut passed, mut too_large) = (0, 0);
        let mut last_stop = Stop::Unknown("no trial was run");
        let mut doubt = None;
        let mut steps_left = trials.saturating_mul(STEPS_PER_TRIAL + 64 * before.size);
        for number in 0..trials {
            let trial = Trial::new(self.seed, number);
            let old = run(before, trial, None);
            let outcome = old.stop.map_or_else(|| self.compare([before, after], &old, trial), Err);
            match outcome {
                Ok(None) => passed += 1,
                Ok(Some(wrong @ Verdict::Wrong(_))) => return wrong,
                Ok(Some(unknown)) => doubt = doubt.or(Some(unknown)),
                Err(stop) => {
                    // An input on which only the second body gives up is one that it was not tested on.
                    if old.stop.is_none() {
                        doubt = doubt.or(Some(Verdict::Unknown(explain(stop))));
                    }
                    last_stop = stop;
                    too_large += usize::from(stop == Stop::TooLarge);
                }
            }
            steps_left = steps_left.saturating_sub(old.steps);
            if too_large == MAX_TOO_LARGE || steps_left == 0 && passed >= MIN_TRIALS {
                break;
            }
        }
        doubt.unwrap_or_else(|| match passed {
            0 => Verdict::Unknown(explain(last_stop)),
            trials => Verdict::Tested { trials },
        })
    }

    fn compare(&self, bodies: [&Body; 2], old: &Trace, trial: Trial) -> Result<Option<Verdict>, Stop> {
        let new = run(bodies[1], trial, None);
        let mut comparison = Comparison::new(bodies, [old, &new], trial, None);
        let Some(difference) = comparison.difference()? else { return Ok(None) };
        // Whatever else changed, our guesses and events may not be what the two bodies have in common.
        let same_events = comparison.has_same_events() || bodies[0].events() == bodies[1].events();
        let guessed = difference.guessed || old.guess_spread || new.guess_spread;
        let same_guesses = guesses(old) == guesses(&new) && !old.guess_is_fragile && !new.guess_is_fragile;
        Ok(Some(if !self.strict && !same_events {
            Verdict::Unknown("the two run different opaque ops".into())
        } else if !self.strict && guessed && !same_guesses {
            Verdict::Unknown(format!(
                "{} depends on a rewritten op that has no exact definition",
                difference.example.place
            ))
        } else {
            Verdict::Wrong(Box::new(comparison.with_inputs(difference.example)))
        }))
    }
}

fn has_only_opaque_events(body: &Body, trace: &Trace) -> bool {
    trace.events.iter().all(|event| body.opaque(event.op).is_some())
}

fn guesses(trace: &Trace) -> Vec<u64> {
    let mut signatures: Vec<u64> = trace.guesses.values().copied().collect();
    signatures.sort_unstable();
    signatures
}

fn explain(stop: Stop) -> String {
    match stop {
        Stop::Undefined(cause) => format!("the first function is undefined on every input tried, by {cause}"),
        Stop::Unknown(reason) => reason.into(),
        Stop::TooLarge | Stop::NeedsValue => "it has too many lanes or takes too many steps".into(),
    }
}
