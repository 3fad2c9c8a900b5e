//! Rewrites a module step by step. Each step's words are read and verified anew, the last ones too.

use std::borrow::Cow;

use super::budget::Budget;
use super::error::{Result, SpirvError};
use super::lift::{Links, Restraints, Role, lift};
use super::lower::{Lowered, lower};
use super::module::Module;
use super::moves::is_move;
use super::program::Program;
use super::undefined::Undefined;
use super::unroll::Unroller;
use super::{aggregates, copies, target};
use crate::canonicalizer::Canonicalizer;
use crate::engine::{self, Bug, Counts, Generic, Memory, Options};
use crate::ir::{Def, Ir, Value};
use crate::report::{self, Names, Report};

/// The engine runs again when it has changed what other moves see as opaque.
const FREE_ENGINE_RUNS: usize = 16;
/// Folding an instruction takes about as long as reading this many.
const FOLDING_WORK: usize = 32;
/// After this many tries at guarding only the moves that need it, all are guarded.
const GUARDING_TRIES: usize = 3;

pub fn run<'w>(canonicalizer: &Canonicalizer, mut words: Cow<'w, [u32]>) -> Result<(Cow<'w, [u32]>, Report)> {
    let options = canonicalizer.options(&Generic).map_err(internal)?;
    let mut unroller = canonicalizer.max_trips.map(Unroller::new);
    let (mut budget, mut has_folded) = (Budget::new(FREE_ENGINE_RUNS), false);
    let (mut report, mut is_input, mut may_fold) = (Report::default(), true, true);
    loop {
        let program = report.timed("read", || Program::read(&words));
        let program = program.map_err(|error| if is_input { error } else { bug_in_output(error) })?;
        let instructions = &program.module.instructions;
        report.after = counts(&program.module);
        if is_input {
            report.before = report.after;
        }
        let unrolled = unroller.as_mut().map(|unroller| report.timed("unroll", || unroller.pass(&program)));
        let unrolled = unrolled.transpose().map_err(bug_in_output)?.flatten();
        let looked_through = || {
            let next = (!budget.is_spent()).then(|| aggregates::forward(&program)).flatten();
            next.inspect(|_| budget.spend(instructions.len()))
        };
        let next = if let Some(next) = unrolled.or_else(|| copies::forward(&program)).or_else(looked_through)
        {
            may_fold = true;
            next
        } else if may_fold && !budget.is_spent() && !(options.single_fold && has_folded) {
            let Some(lowered) = fold(canonicalizer, &program, &mut report)? else { break };
            budget.spend(instructions.len() * FOLDING_WORK);
            (may_fold, has_folded) = (lowered.may_fold_further, true);
            lowered.words
        } else {
            report.budgets_reached += usize::from(may_fold && !options.single_fold);
            break;
        };
        (words, is_input) = (next.into(), false);
    }
    report.budgets_reached += usize::from(unroller.as_ref().is_some_and(|it| it.budget.is_spent()));
    report.kept_loops = unroller.as_mut().map(|it| std::mem::take(&mut it.kept)).unwrap_or_default();
    report.rules_fired.extend(unroller.map(|it| ("unroll", it.unrolled)).filter(|&(_, loops)| loops > 0));
    Ok((words, report))
}

/// Runs the engine, and returns the module if that has changed it. It gains neither an instruction nor a move.
fn fold(canonicalizer: &Canonicalizer, program: &Program, report: &mut Report) -> Result<Option<Lowered>> {
    let (before, mut tried) = (counts(&program.module), report.clone());
    let lowered = fold_lifted(canonicalizer, program, true, &mut tried)?;
    let after = lowered.as_ref().map(|it| Module::read(&it.words).map(|module| counts(&module))).transpose();
    if after.map_err(bug_in_output)?.is_some_and(|after| after.ops > before.ops || after.moves > before.moves)
    {
        return fold_lifted(canonicalizer, program, false, report);
    }
    *report = tried;
    Ok(lowered)
}

fn counts(module: &Module) -> Counts {
    Counts {
        ops: module.instructions.len(),
        moves: module.instructions.iter().filter(|it| is_move(it)).count(),
    }
}

/// Unless it `lifts_all`, arithmetic and phis stay as they are.
fn fold_lifted(
    canonicalizer: &Canonicalizer,
    program: &Program,
    lifts_all: bool,
    report: &mut Report,
) -> Result<Option<Lowered>> {
    let target = target::Instructions(&program.types);
    // Without ties, a module in which nothing gains stays as it is.
    let (takes_ties, hoists, leaves_holes) = Default::default();
    let options =
        Options { takes_ties, hoists, leaves_holes, ..canonicalizer.options(&target).map_err(internal)? };
    let (memory, count) = (Memory::default(), program.module.instructions.len());
    let mut restraints = Restraints { guarded: vec![false; count], left_out: vec![!lifts_all; count] };
    let (mut failed_tries, mut has_left_out) = (0, false);
    let (ir, links, outcome) = loop {
        let (mut ir, links) = report.timed("lift", || lift(program, &restraints));
        let undefined = Undefined::find(&ir, &links);
        if let readers @ [_, ..] = &undefined.readers(&ir, &links)[..] {
            readers.iter().for_each(|&at| restraints.left_out[at] = true);
            has_left_out = true;
            continue;
        }
        let outcome = engine::run(&mut ir, &options, &memory).map_err(internal)?;
        let to_guard = undefined.to_guard(&ir, &links);
        if to_guard.is_empty() {
            break (ir, links, outcome);
        }
        to_guard.into_iter().for_each(|at| restraints.guarded[at] = true);
        failed_tries += 1;
        if failed_tries == GUARDING_TRIES {
            restraints.guarded.fill(true);
        }
    };
    let was_held_back = failed_tries > 0 || has_left_out || !lifts_all || outcome.budgets_reached > 0;
    let ids = Ids { program, ir: &ir, links: &links };
    if options.pictures {
        report
            .dot
            .get_or_insert_with(|| report::dot(&ids, &outcome.pictures, canonicalizer.dot_value.as_deref()));
    }
    report.add(&ids, outcome, canonicalizer.rules());
    let lowered = report.timed("write", || lower(program, &ir, &links));
    Ok(lowered.map(|it| Lowered { may_fold_further: it.may_fold_further || was_held_back, ..it }))
}

fn internal(bug: Bug) -> SpirvError {
    SpirvError::Internal(bug.to_string())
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
            Def::Argument(_) => match self.links.phis.get(&value) {
                Some(phi) => self.program.module[phi.instruction].result?,
                None => self.links.sources.get(&value)?.id,
            },
            Def::Result(op) => {
                let link = self.links.ops.get(op.index()).filter(|link| link.role != Role::Outside)?;
                self.program.module[link.instruction].result?
            }
        };
        Some(format!("%{id}"))
    }
}
