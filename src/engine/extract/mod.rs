//! Extraction: chooses the cheapest ops for one island, from its e-graph and its lane maps.

mod cook;
mod demand;
mod emit;
mod hoist;
mod inspect;
pub mod journal;
mod load;
mod network;
mod program;
mod replan;
mod sink;
mod timeline;
mod transaction;

use rustc_hash::FxHashMap;

use super::edit::Edit;
use super::graph::{Graph, Head, LISTED_LANES, Rewriter};
use super::recipes::Pantry;
use super::survey::Survey;
use super::target::Prices;
use super::{Bug, Options, RuleInfo};
use crate::ir::{Constant, Ir, Op, OpId, Order, Type};
use crate::ops::{self, Meaning};
use journal::{Journal, Reason};
use program::{Place, Program, SlotId, SlotIds};
use transaction::Transaction;

/// Rules may read each lane of an island's wide constants this many times. One fold takes a few reads.
const WIDE_READS: usize = 256;

/// What all islands of a round can see.
pub struct Surroundings<'a> {
    pub ir: &'a Ir,
    pub order: &'a Order,
    pub survey: &'a Survey,
    pub options: &'a Options<'a>,
    pub prices: &'a Prices<'a>,
}

/// Works out the edits to one island, whose ops are in order.
pub fn extract(around: &Surroundings, ops: &[OpId]) -> Result<(Edit, Journal), Bug> {
    let (edit, journal) = extract_within(around, ops, WIDE_READS * (wide_lanes(around.ir, ops) + ops.len()))?;
    if !journal.is_overdrawn {
        return Ok((edit, journal));
    }
    // Folding some of the wide constants would leave the rest to the next round, and so on without end.
    let (edit, mut journal) = extract_within(around, ops, 0)?;
    journal.budgets_reached += 1;
    Ok((edit, journal))
}

/// How many lanes the wide constants that `ops` use have.
fn wide_lanes(ir: &Ir, ops: &[OpId]) -> usize {
    let dense = |&value| match &ir.definer(value)?.op {
        Op::Constant(Constant::Dense(bits)) if bits.len() > LISTED_LANES as usize => {
            Some((value, bits.len()))
        }
        _ => None,
    };
    let constants: FxHashMap<_, _> = ops.iter().flat_map(|&op| &ir[op].operands).filter_map(dense).collect();
    constants.values().sum()
}

fn extract_within(around: &Surroundings, ops: &[OpId], wide_lanes: usize) -> Result<(Edit, Journal), Bug> {
    let options = around.options;
    let graph = Graph::new(ops.len(), wide_lanes, around.ir.data_layout(around.ir[ops[0]].block));
    let mut extraction = Extraction {
        program: Program::new(around.order, around.prices, graph, ops.len()),
        transaction: Transaction::default(),
        pantry: Pantry::default(),
        journal: Journal { is_detailed: options.explains, ..Journal::default() },
        recent: Vec::new(),
        dense_lanes: 0,
        options,
        fault: None,
        is_exact: false,
    };
    let mut rewriter = Rewriter::new(options.rules, !options.single_fold);
    extraction.load(around, ops, &mut rewriter)?;
    extraction.is_exact = options.pictures && !extraction.program.graph.has_poison();
    if !options.single_fold {
        if options.allows(journal::RECIPE) {
            extraction.replan_each();
        }
        if options.allows(journal::SINK) {
            extraction.sink_moves();
        }
        if options.allows(journal::HOIST) {
            extraction.hoist_computations();
        }
        if options.allows(journal::RECIPE) {
            extraction.replan_webs();
        }
        if options.allows(journal::UNUSED_LANES) {
            extraction.drop_unread_lanes();
        }
    }
    extraction.journal.budgets_reached += rewriter.exhausted;
    extraction.journal.is_overdrawn = extraction.program.graph.is_overdrawn();
    if let Some(bug) = extraction.fault {
        return Err(bug);
    }
    extraction.journal.picture = options.pictures.then(|| extraction.picture());
    Ok((extraction.program.edit(), extraction.journal))
}

pub struct Extraction<'a> {
    program: Program<'a>,
    transaction: Transaction,
    pantry: Pantry,
    journal: Journal,
    /// The moves that were last kept or made, which later recipes may take lanes from.
    recent: Vec<SlotId>,
    /// The most lanes that a new dense constant may have.
    dense_lanes: usize,
    options: &'a Options<'a>,
    /// The first fault that checking each change has found.
    fault: Option<Bug>,
    /// Whether moves across elementwise ops are known to be equalities, as they are without poison lanes.
    is_exact: bool,
}

impl Extraction<'_> {
    /// A slot for `head` over `args` that the rest of the open transaction can share.
    fn make(&mut self, head: Head, args: SlotIds, place: Place) -> SlotId {
        let slot = self.program.make(head, args, place);
        if !self.program[slot].state.is_live {
            self.transaction.offer(&mut self.program, slot);
            self.recent.extend(self.program[slot].is_mapped.then_some(slot));
        }
        slot
    }

    /// A slot for `op` over `args`, if that is valid and the target allows it.
    fn introduce(&mut self, op: &Op, args: &[SlotId], ty: Type, place: Place) -> Option<SlotId> {
        let types = self.program.types(args.iter().copied());
        self.program.prices.of_new(op, &types, ty)?;
        (ops::check(op, &types, &[ty]) == Ok(Meaning::Defined)).then_some(())?;
        let head = self.program.graph.head(op, ty);
        Some(self.make(head, args.into(), place))
    }

    /// Ends the open transaction, in which `step` has tried to replace `roots`.
    fn close(&mut self, keep: bool, roots: &[SlotId], step: RuleInfo) {
        if !keep {
            self.transaction.abort(&mut self.program);
            let count = self.program.ids().end;
            while self.recent.pop_if(|slot| *slot >= count).is_some() {}
            return;
        }
        self.commit(roots, step.name);
        for &root in roots.iter().filter(|&&root| self.program[root].state.replacement.is_some()) {
            self.journal.note(&self.program, root, &[&Reason { rule: step.name, detail: None }]);
            if self.is_exact && [journal::SINK, journal::HOIST].contains(&step) {
                self.journal.equal.push((
                    self.program[root].node,
                    self.program[self.program.current(root)].node,
                    step.name,
                ));
            }
        }
    }

    fn commit(&mut self, roots: &[SlotId], rule: &'static str) {
        if self.options.verify_each && self.fault.is_none() {
            self.fault = self.program.audit(roots, rule).err();
        }
        self.transaction.commit(&mut self.program);
    }
}
