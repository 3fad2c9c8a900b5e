//! Writes the iterations of a loop one after another, in its place.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::Op;

use super::count::Known;
use super::plan::{Construct, Plan};
use crate::spirv::computed::refuses;
use crate::spirv::decorations::Class;
use crate::spirv::edit::{Edit, Inherits};
use crate::spirv::globals::Globals;
use crate::spirv::module::{Id, Instruction, emit};
use crate::spirv::program::Program;
use crate::spirv::types::integer;

/// Replaces a loop with its copies. Returns each of its results with the id that later code must use.
pub fn unroll(program: &Program, plan: &Plan, edit: &mut Edit, globals: &mut Globals) -> Vec<(Id, Id)> {
    let header = &program.flow[plan.shape.header];
    let mut copier = Copier {
        program,
        plan,
        edit,
        globals,
        words: Vec::new(),
        label: header.label,
        branch: None,
        ids: FxHashMap::default(),
        known: &plan.count.iterations[0],
        next_iteration: 0,
        exits: Vec::new(),
    };
    copier.copy_all();
    let results = copier.join_exits();
    let words = copier.words;
    plan.shape.instructions(program).skip(1).for_each(|at| edit.remove(at));
    edit.before(header.instructions.start + 1).extend(words);
    results
}

struct Copier<'c, 'e, 'g> {
    program: &'c Program<'c>,
    plan: &'c Plan,
    edit: &'c mut Edit<'e>,
    globals: &'c mut Globals<'g>,
    /// What follows the header's label.
    words: Vec<u32>,
    /// The block that is being written.
    label: Id,
    /// The target of its `OpBranch`, held back in case that block can simply continue it.
    branch: Option<Id>,
    /// The ids of the current iteration, by those of the loop.
    ids: FxHashMap<Id, Id>,
    known: &'c Known,
    /// The label at which the next iteration starts.
    next_iteration: Id,
    exits: Vec<Exit>,
}

/// A copy of a branch to the merge block.
struct Exit {
    label: Id,
    /// The inputs of the merge block's phis, and then the loop's results.
    values: Vec<Id>,
}

impl<'c> Copier<'c, '_, '_> {
    fn copy_all(&mut self) {
        let Plan { shape, count, .. } = self.plan;
        let latch = self.program.flow[shape.latch].label;
        let mut carried: Vec<Id> = self.phis(shape.header).map(|phi| self.entry_value(phi, latch)).collect();
        self.next_iteration = self.edit.fresh_id();
        match self.plan.breaks {
            Some(construct) => {
                self.open(construct, self.program.flow[shape.merge].label, self.next_iteration)
            }
            None => self.branch = Some(self.next_iteration),
        }
        for (number, known) in count.iterations.iter().enumerate() {
            self.known = known;
            let next = count.iterations.get(number + 1);
            self.copy_iteration(&carried, next.is_none());
            for (value, phi) in carried.iter_mut().zip(self.phis(shape.header)) {
                if next.is_some_and(|next| !next.contains_key(&phi.words[2])) {
                    *value = self.operand(input_from(phi, latch));
                }
            }
        }
        self.end_block();
    }

    /// What a phi of the header is on entry. It stays a phi if several blocks enter the loop.
    fn entry_value(&mut self, phi: &Instruction, latch: Id) -> Id {
        let inputs: Vec<[Id; 2]> =
            phi.phi_inputs().iter().copied().filter(|input| input[1] != latch).collect();
        if let [[value, _]] = inputs[..] {
            return value;
        }
        let id = self.edit.heir(phi.words[2], Inherits::NameAndDecorations);
        emit(&mut self.words, Op::Phi, [phi.words[1], id].into_iter().chain(inputs.into_iter().flatten()));
        id
    }

    fn copy_iteration(&mut self, carried: &[Id], is_last: bool) {
        let (Program { module, flow, .. }, Plan { shape, .. }) = (self.program, self.plan);
        let blocks = if is_last { &self.plan.last_blocks } else { &self.plan.full_blocks };
        let start =
            std::mem::replace(&mut self.next_iteration, if is_last { 0 } else { self.edit.fresh_id() });
        self.ids.clear();
        for &block in blocks {
            let label = self.edit.fresh_id();
            self.ids.insert(flow[block].label, label);
            for instruction in &module.instructions[flow[block].body()] {
                let is_carried = block == shape.header && instruction.is(Op::Phi);
                if let Some(id) = instruction.result.filter(|id| !is_carried && !self.known.contains_key(id))
                {
                    self.ids.insert(id, self.edit.heir(id, Inherits::NameAndDecorations));
                }
            }
        }

        self.start_block(start, true);
        let header = flow[shape.header].label;
        if let (Some(construct), Some(&merge)) =
            (self.plan.continues, self.ids.get(&flow[shape.continue_target].label))
        {
            self.open(construct, merge, self.ids[&header]);
            self.start_block(self.ids[&header], false);
        }
        self.ids.insert(header, self.label);
        for (&value, phi) in carried.iter().zip(self.phis(shape.header)) {
            self.carry(phi, value);
        }

        let straight = self.straight_blocks();
        for &block in blocks {
            if block != shape.header {
                self.start_block(self.ids[&flow[block].label], straight.contains(&block));
                self.ids.insert(flow[block].label, self.label);
            }
            for instruction in &module.instructions[flow[block].body()] {
                let is_carried = block == shape.header && instruction.is(Op::Phi);
                if !is_carried && instruction.result.is_none_or(|id| !self.known.contains_key(&id)) {
                    self.copy(instruction);
                }
            }
            self.copy_branch(block, is_last);
        }
    }

    /// Gives a phi of the header its value. A decorated one becomes a copy, which keeps the decorations.
    fn carry(&mut self, phi: &Instruction, mut value: Id) {
        let [ty, id] = [phi.words[1], phi.words[2]];
        if self.program.class(id) != Class::PLAIN && !self.known.contains_key(&id) {
            let copy = self.edit.heir(id, Inherits::NameAndDecorations);
            emit(&mut self.words, Op::CopyObject, [ty, copy, value]);
            value = copy;
        }
        self.ids.insert(id, value);
    }

    /// The blocks whose copy needs no label, as only an `OpBranch` of the block before names it.
    fn straight_blocks(&self) -> FxHashSet<usize> {
        let (flow, Plan { shape, count, continues, .. }) = (&self.program.flow, self.plan);
        let steps = shape.spine.iter().zip(&shape.spine[1..]).filter(|&(&from, &to)| {
            let keeps_merge = flow[from].merge.is_some() && from != shape.header && from != count.test.block;
            let is_merge = keeps_merge || continues.is_some() && to == shape.continue_target;
            flow[to].predecessors[..] == [from] && !is_merge && self.phis(to).next().is_none()
        });
        steps.map(|(_, &to)| to).collect()
    }

    fn copy_branch(&mut self, block: usize, is_last: bool) {
        let (Program { module, flow, .. }, Plan { shape, count, .. }) = (self.program, self.plan);
        let branch = &module[flow[block].terminator()];
        let merge = flow[block].merge.filter(|_| block != shape.header);
        let only_target = if block == count.test.block {
            Some(if is_last { count.test.leave } else { count.test.stay })
        } else {
            (branch.is(Op::Branch) && merge.is_none()).then(|| flow[block].successors[0])
        };
        if only_target.map_or(flow[block].successors.contains(&shape.merge), |target| target == shape.merge) {
            let inputs = self.phis(shape.merge).map(|phi| input_from(phi, flow[block].label));
            let mut values: Vec<Id> = inputs.map(|id| self.operand(id)).collect();
            // Any later instruction might refuse a constant. The copies that none needs go in the next step.
            values.extend(self.plan.results.iter().map(|&id| self.computed_operand(id, |_| true)));
            self.exits.push(Exit { label: self.label, values });
        }
        // Phis name this iteration's header, but a branch to it goes to the next.
        let header = flow[shape.header].label;
        let current = self.ids.insert(header, self.next_iteration);
        match only_target {
            Some(target) => self.branch = Some(self.operand(flow[target].label)),
            None => merge.iter().map(|&at| &module[at]).chain([branch]).for_each(|it| self.copy(it)),
        }
        self.ids.extend(current.map(|current| (header, current)));
    }

    fn copy(&mut self, instruction: &Instruction) {
        let (program, mut words) = (self.program, SmallVec::<[u32; 16]>::from_slice(instruction.words));
        if let Some(id) = instruction.result {
            words[1 + usize::from(instruction.result_type.is_some())] = self.ids[&id];
        }
        for (offset, id) in program.module.uses(instruction) {
            words[offset - instruction.offset] =
                self.computed_operand(id, |value| refuses(program, offset, value));
        }
        self.words.extend(words);
    }

    /// The [`operand`](Self::operand), or a copy of it if it has become a constant that `is_refused`.
    fn computed_operand(&mut self, id: Id, is_refused: impl Fn(i128) -> bool) -> Id {
        let operand = self.operand(id);
        if operand == id || !self.globals.integer(operand).is_some_and(is_refused) {
            return operand;
        }
        let (ty, copy) = (self.program.module[self.program.definer(id)].words[1], self.edit.fresh_id());
        emit(&mut self.words, Op::CopyObject, [ty, copy, operand]);
        copy
    }

    /// What `id` is in the current iteration.
    fn operand(&mut self, id: Id) -> Id {
        match self
            .known
            .get(&id)
            .and_then(|&bits| Some((bits, self.program.types.of(&self.program.module, id)?)))
        {
            Some((bits, ty)) => self.globals.scalar(self.edit, bits, ty),
            None => self.ids.get(&id).copied().unwrap_or(id),
        }
    }

    /// Ends the current block with the header of a construct that goes to `body` once.
    fn open(&mut self, construct: Construct, merge: Id, body: Id) {
        match construct {
            Construct::Switch => {
                let selector = self.globals.scalar(self.edit, 0, integer(32, false));
                emit(&mut self.words, Op::SelectionMerge, [merge, 0]);
                emit(&mut self.words, Op::Switch, [selector, body]);
            }
            Construct::Loop => {
                let [header, never] = [(); 2].map(|()| self.edit.fresh_id());
                self.branch = Some(header);
                self.start_block(header, false);
                emit(&mut self.words, Op::LoopMerge, [merge, never, 0]);
                emit(&mut self.words, Op::Branch, [body]);
                self.start_block(never, false);
                emit(&mut self.words, Op::Branch, [header]);
            }
        }
    }

    fn start_block(&mut self, label: Id, may_continue: bool) {
        if self.branch.take_if(|target| may_continue && *target == label).is_none() {
            self.end_block();
            emit(&mut self.words, Op::Label, [label]);
            self.label = label;
        }
    }

    fn end_block(&mut self) {
        if let Some(target) = self.branch.take() {
            emit(&mut self.words, Op::Branch, [target]);
        }
    }

    /// Gives the merge block's phis their new inputs, and finds what each result of the loop now is.
    fn join_exits(&mut self) -> Vec<(Id, Id)> {
        let (module, merge) = (&self.program.module, &self.program.flow[self.plan.shape.merge]);
        let exits = &self.exits;
        let phi = |words: &mut Vec<u32>, ty: Id, id: Id, column: usize| {
            let inputs = exits.iter().flat_map(|exit| [exit.values[column], exit.label]);
            emit(words, Op::Phi, [ty, id].into_iter().chain(inputs));
        };
        let mut columns = 0..;
        for (at, column) in merge.body().filter(|&at| module[at].is(Op::Phi)).zip(&mut columns) {
            let [ty, id] = [module[at].words[1], module[at].words[2]];
            self.edit.remove(at);
            self.edit.reclaim(id);
            phi(self.edit.before(at), ty, id, column);
        }
        let joined = self.plan.results.iter().zip(columns).map(|(&result, column)| {
            if let [only] = &exits[..] {
                return (result, only.values[column]);
            }
            let id = self.edit.heir(result, Inherits::NameAndDecorations);
            phi(
                self.edit.before(merge.body().start),
                module[self.program.definer(result)].words[1],
                id,
                column,
            );
            (result, id)
        });
        joined.collect()
    }

    fn phis(&self, block: usize) -> impl Iterator<Item = &'c Instruction<'c>> + use<'c> {
        self.program.module.instructions[self.program.flow[block].body()].iter().filter(|it| it.is(Op::Phi))
    }
}

fn input_from(phi: &Instruction, parent: Id) -> Id {
    phi.phi_inputs().iter().find(|input| input[1] == parent).map_or(0, |input| input[0])
}
