//! Fully unrolls the loops of constant trip count that ask for it, or whose counter indexes a vector.
//!
//! It works on words, before the IR exists, as it copies every instruction and not only the moves.

mod copy;
mod count;
mod integers;
mod plan;
mod shape;

use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::edit::Edit;
use super::error::Result;
use super::globals::Globals;
use super::module::{Id, Module};
use super::program::Program;
use plan::Plan;
use shape::{Loop, State};

/// The most instructions that one loop may become.
const MAX_UNROLLED: usize = 1 << 14;
/// The most words that unrolling may bring a module to. A bound on growth would let a second run go on.
const MAX_MODULE_WORDS: usize = 1 << 22;
/// Each pass takes one level off every nest.
const FREE_PASSES: usize = 32;

/// Unrolls loops pass by pass, inner ones first, until none or no budget is left.
pub struct Unroller {
    max_trips: usize,
    pub budget: Budget,
    /// How many loops it has unrolled.
    pub unrolled: usize,
}

impl Unroller {
    pub fn new(max_trips: usize) -> Self {
        Unroller { max_trips, budget: Budget::new(FREE_PASSES), unrolled: 0 }
    }

    /// The module with some more loops unrolled, if there are any.
    pub fn pass(&mut self, program: &Program) -> Result<Option<Vec<u32>>> {
        let plans = self.choose(program);
        if plans.is_empty() {
            return Ok(None);
        }
        let (mut edit, mut globals) = (Edit::new(&program.module), Globals::new(program));
        let mut results = FxHashMap::<Id, Id>::default();
        for plan in plans.iter().rev() {
            for (old, new) in copy::unroll(program, plan, &mut edit, &mut globals) {
                results.insert(old, results.get(&new).copied().unwrap_or(new));
            }
        }
        let Some(words) = edit.finish() else { return Ok(None) };
        self.unrolled += plans.len();
        // The copies of one loop can use the results of another, so uses are renamed once all exist.
        let module = Module::read(&words)?;
        let mut edit = Edit::new(&module);
        edit.substitute(&results);
        Ok(Some(edit.finish().unwrap_or(words)))
    }

    /// Loops that do not touch each other, from the last to the first.
    fn choose(&mut self, program: &Program) -> Vec<Plan> {
        let blocks = &program.flow.blocks;
        let is_header = |&block: &usize| shape::loop_merge(program, block).is_some();
        let headers: Vec<usize> = (0..blocks.len()).rev().filter(is_header).collect();
        if headers.is_empty() || self.budget.is_spent() {
            return Vec::new();
        }
        let (uses, words) = (count_uses(program), words_per_copy(program));
        let mut declarations = vec![0; blocks.len()];
        (0..blocks.len())
            .flat_map(|block| shape::declared(program, block))
            .for_each(|block| declarations[block] += 1);
        let (mut plans, mut states) = (Vec::new(), vec![State::Free; blocks.len()]);
        let mut words_left = MAX_MODULE_WORDS.saturating_sub(program.module.words.len());
        let mut work = program.module.instructions.len();
        for header in headers {
            let shape = Loop::find(program, header, &mut states);
            let Some(shape) = shape.filter(|shape| shape.nests(program, &declarations)) else { continue };
            let words: usize = shape.instructions(program).map(|at| words[at]).sum();
            let max_copies =
                (MAX_UNROLLED / shape.size).min(words_left / words).min(self.max_trips.saturating_add(1));
            work += shape.size * max_copies.max(1);
            let Some(count) = count::count(program, &shape, max_copies) else { continue };
            let plan = Plan::new(program, shape, count, &uses);
            let Some(plan) = plan.filter(|plan| plan.trips() <= self.max_trips) else { continue };
            plan.shape
                .blocks
                .iter()
                .chain([&plan.shape.merge])
                .for_each(|&block| states[block] = State::Taken);
            words_left -= words * plan.count.iterations.len();
            plans.push(plan);
        }
        self.budget.spend(work);
        plans
    }
}

/// By instruction: the words of a copy, with its name and decorations.
fn words_per_copy(program: &Program) -> Vec<usize> {
    let instructions = &program.module.instructions;
    let mut words: Vec<usize> = instructions.iter().map(|it| it.words.len()).collect();
    for annotation in instructions {
        let targets = annotation.annotated();
        targets
            .iter()
            .for_each(|&id| words[program.definer(id)] += annotation.words.len() + 1 - targets.len());
    }
    words
}

/// By instruction: how many operands in blocks name its result.
fn count_uses(program: &Program) -> Vec<u32> {
    let Program { module, flow, .. } = program;
    let mut uses = vec![0; module.instructions.len()];
    for at in flow.blocks.iter().flat_map(|block| block.instructions.start..=block.terminator()) {
        module.uses(&module[at]).for_each(|(_, id)| uses[program.definer(id)] += 1);
    }
    uses
}
