//! Rewrites a module step by step. Each step's words are read and verified anew, the last ones too.

use std::borrow::Cow;

use super::error::{Result, SpirvError};
use super::lift::{Links, Role, lift};
use super::lower::{Lowered, lower};
use super::moves::is_move;
use super::program::Program;
use super::unroll::Unroller;
use super::{copies, target};
use crate::canonicalizer::Canonicalizer;
use crate::engine::{self, Counts, Generic, Options};
use crate::ir::{Def, Ir, Value};
use crate::report::{self, Names, Report};

/// The engine runs again when it has changed what other moves see as opaque, but no more often than this.
const MAX_ENGINE_RUNS: usize = 16;

pub fn run<'w>(canonicalizer: &Canonicalizer, mut words: Cow<'w, [u32]>) -> Result<(Cow<'w, [u32]>, Report)> {
    let options = canonicalizer.options(&Generic);
    let mut unroller = canonicalizer.max_trips.map(Unroller::new);
    let mut runs_left = if options.single_fold { 1 } else { MAX_ENGINE_RUNS };
    let (mut report, mut is_input, mut may_fold) = (Report::default(), true, true);
    loop {
        let program = report.timed("read", || Program::read(&words));
        let program = program.map_err(|error| if is_input { error } else { bug_in_output(error) })?;
        let instructions = &program.module.instructions;
        report.after =
            Counts { ops: instructions.len(), moves: instructions.iter().filter(|it| is_move(it)).count() };
        if is_input {
            report.before = report.after;
        }
        let unrolled = unroller.as_mut().map(|unroller| report.timed("unroll", || unroller.pass(&program)));
        let unrolled = unrolled.transpose().map_err(bug_in_output)?.flatten();
        let next = if let Some(next) = unrolled.or_else(|| copies::forward(&program)) {
            may_fold = true;
            next
        } else if may_fold && runs_left > 0 {
            let Some(lowered) = fold(canonicalizer, &program, &mut report)? else { break };
            (may_fold, runs_left) = (lowered.crossed_bridge, runs_left - 1);
            lowered.words
        } else {
            report.budgets_reached += usize::from(may_fold && !options.single_fold);
            break;
        };
        (words, is_input) = (next.into(), false);
    }
    report.rules_fired.extend(unroller.map(|it| ("unroll", it.unrolled)).filter(|&(_, loops)| loops > 0));
    Ok((words, report))
}

/// Runs the engine once, and returns the module if that has changed it.
fn fold(canonicalizer: &Canonicalizer, program: &Program, report: &mut Report) -> Result<Option<Lowered>> {
    let (mut ir, links) = report.timed("lift", || lift(program));
    let target = target::Instructions(&program.types);
    // Without ties, a module in which nothing gains stays as it is.
    let options = Options { takes_ties: false, ..canonicalizer.options(&target) };
    let outcome = engine::run(&mut ir, &options).map_err(|bug| SpirvError::Internal(bug.to_string()))?;
    let ids = Ids { program, ir: &ir, links: &links };
    if options.pictures {
        report.dot.get_or_insert_with(|| report::dot(&ids, &outcome.pictures));
    }
    report.add(&ids, outcome, canonicalizer.rules());
    Ok(report.timed("write", || lower(program, &ir, &links)))
}

fn bug_in_output(error: SpirvError) -> SpirvError {
    SpirvError::Internal(format!("in the output, {error}"))
}

/// Calls each value by its id.
struct Ids<'m> {
    program: &'m Program<'m>,
    ir: &'m Ir,
    links: &'m Links,
}

impl Names for Ids<'_> {
    fn ir(&self) -> &Ir {
        self.ir
    }

    fn value_name(&self, value: Value) -> Option<String> {
        let id = match self.ir[value].def {
            Def::Argument(_) => self.links.sources.get(&value)?.id,
            Def::Result(op) => {
                let link = self.links.ops.get(op.index()).filter(|link| link.role != Role::Outside)?;
                self.program.module[link.instruction].result?
            }
        };
        Some(format!("%{id}"))
    }
}
