//! Fully unrolls the loops of constant trip count that ask for it, or whose counter indexes a vector.
//!
//! It works on words, before the IR exists, as it copies every instruction and not only the moves.

mod copy;
mod count;
mod integers;
mod plan;
mod shape;

use rustc_hash::FxHashMap;
use spirv::LoopControl;

use super::budget::Budget;
use super::edit::Edit;
use super::error::Result;
use super::globals::Globals;
use super::module::{Id, Module};
use super::program::Program;
use crate::report::KeptLoop;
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
    /// The loops marked `Unroll` that the last pass has left.
    pub kept: Vec<KeptLoop>,
}

/// Why a loop is not unrolled.
#[derive(Clone, Copy)]
pub enum Hindrance {
    Banned,
    NoGain,
    Form,
    Size,
    Trips,
    UnknownTrips,
    Exits,
    Ids,
}

impl Hindrance {
    fn words(self) -> &'static str {
        match self {
            Hindrance::Banned => "it is also marked DontUnroll",
            Hindrance::NoGain => "its counter indexes no vector",
            Hindrance::Form => "its blocks are not those of one structured loop that can end",
            Hindrance::Size => "its copies would be too large",
            Hindrance::Trips => "it runs more often than the limit on trips allows",
            Hindrance::UnknownTrips => "its trips do not follow from integer phis and constants",
            Hindrance::Exits => "its breaks have no structured form without it",
            Hindrance::Ids => "it has an instruction with unknown operands, or an id that cannot be renamed",
        }
    }
}

impl Unroller {
    pub fn new(max_trips: usize) -> Self {
        Unroller { max_trips, budget: Budget::new(FREE_PASSES), unrolled: 0, kept: Vec::new() }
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
        self.kept.clear();
        let blocks = &program.flow.blocks;
        let is_header = |&block: &usize| shape::loop_merge(program, block).is_some();
        let headers: Vec<usize> = (0..blocks.len()).rev().filter(is_header).collect();
        if headers.is_empty() || self.budget.is_spent() {
            return Vec::new();
        }
        let (uses, words) = (program.count_uses(), words_per_copy(program));
        let mut declarations = vec![0; blocks.len()];
        (0..blocks.len())
            .flat_map(|block| shape::declared(program, block))
            .for_each(|block| declarations[block] += 1);
        let (mut plans, mut states) = (Vec::new(), vec![State::Free; blocks.len()]);
        let mut words_left = MAX_MODULE_WORDS.saturating_sub(program.module.words.len());
        let mut work = program.module.instructions.len();
        for header in headers {
            let mut words_each = 0;
            let plan = Loop::find(program, header, &mut states).and_then(|shape| {
                if !shape.nests(program, &declarations) {
                    return Err(Hindrance::Form);
                }
                words_each = shape.instructions(program).map(|at| words[at]).sum();
                let room = (MAX_UNROLLED / shape.size).min(words_left / words_each);
                let max_copies = room.min(self.max_trips.saturating_add(1));
                work += shape.size * max_copies.max(1);
                let count =
                    count::count(program, &shape, max_copies).map_err(|hindrance| match hindrance {
                        Hindrance::Trips if room <= self.max_trips => Hindrance::Size,
                        hindrance => hindrance,
                    })?;
                let plan = Plan::new(program, shape, count, &uses)?;
                if plan.trips() <= self.max_trips { Ok(plan) } else { Err(Hindrance::Trips) }
            });
            let Ok(plan) = plan.inspect_err(|&hindrance| self.note_kept(program, header, hindrance)) else {
                continue;
            };
            plan.shape
                .blocks
                .iter()
                .chain([&plan.shape.merge])
                .for_each(|&block| states[block] = State::Taken);
            words_left -= words_each * plan.count.iterations.len();
            plans.push(plan);
        }
        self.budget.spend(work);
        self.kept.reverse();
        plans
    }

    fn note_kept(&mut self, program: &Program, header: usize, hindrance: Hindrance) {
        let control = shape::loop_merge(program, header).map_or(0, |merge| merge.words[3]);
        if LoopControl::from_bits_retain(control).contains(LoopControl::UNROLL) {
            self.kept.push(KeptLoop {
                header: format!("%{}", program.flow[header].label),
                reason: hindrance.words(),
            });
        }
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
