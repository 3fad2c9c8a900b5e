//! Checks ids, the types of the modelled instructions, dominance and structured selections.

use rustc_hash::FxHashSet;
use spirv::{Capability, Op};

use super::error::{Result, SpirvError};
use super::flow::{Flow, Function, Place};
use super::module::{Id, Instruction, Module};
use super::moves::{Move, is_move};
use super::types::Types;

pub fn verify(module: &Module, flow: &Flow, types: &Types) -> Result<()> {
    check_completeness(module)?;
    module.instructions.iter().try_for_each(|instruction| check_ids(module, instruction))?;
    let structured = module.is_shader();
    for function in &flow.functions {
        let verifier = Verifier { module, flow, types, function };
        function.instructions.clone().try_for_each(|at| verifier.check_instruction(at))?;
        if structured {
            verifier.check_selections()?;
        }
    }
    Ok(())
}

/// Notices a module that was cut off between two instructions, before any that names a later id.
fn check_completeness(module: &Module) -> Result<()> {
    let has = |opcode| module.instructions.iter().any(|instruction| instruction.is(opcode));
    let missing = if !has(Op::MemoryModel) {
        "an OpMemoryModel"
    } else if !has(Op::EntryPoint) && !has(Op::GraphEntryPointARM) && !module.declares(Capability::Linkage) {
        "an OpEntryPoint or the Linkage capability"
    } else {
        return Ok(());
    };
    Err(SpirvError::malformed(module.words.len(), format!("the module ends without {missing}")))
}

fn check_ids(module: &Module, instruction: &Instruction) -> Result<()> {
    let ids = instruction.result_type.into_iter().chain(module.uses(instruction).map(|(_, id)| id));
    for id in ids {
        if module.definer(id).is_none() {
            return Err(instruction.invalid(format_args!("uses %{id}, which is never defined")));
        }
    }
    if matches!(instruction.opcode, Some(Op::GroupDecorate | Op::GroupMemberDecorate))
        && let group = instruction.words[1]
        && !module.definition(group).is_some_and(|it| it.is(Op::DecorationGroup))
    {
        return Err(instruction.invalid(format_args!("applies %{group}, which is no decoration group")));
    }
    // Some instructions of extensions declare a type without being listed as such.
    let is_no_type = |it: &Instruction| it.result_type.is_some() || it.is(Op::Label) || it.is(Op::String);
    match instruction.result_type {
        Some(id) if module.definition(id).is_some_and(is_no_type) => {
            Err(instruction.invalid(format_args!("has %{id} as its result type, which is no type")))
        }
        _ => Ok(()),
    }
}

struct Verifier<'m> {
    module: &'m Module<'m>,
    flow: &'m Flow,
    types: &'m Types,
    function: &'m Function,
}

impl Verifier<'_> {
    fn check_instruction(&self, at: usize) -> Result<()> {
        let instruction = &self.module[at];
        let Some(block) = self.flow.block_of(at) else { return Ok(()) };
        match instruction.opcode {
            Some(Op::Phi) => return self.check_phi(at, block),
            Some(Op::Branch | Op::SelectionMerge | Op::LoopMerge) => return Ok(()),
            Some(Op::BranchConditional | Op::Switch) => {
                return self.check_value(instruction, instruction.words[1], block, at);
            }
            Some(Op::CopyObject) => {
                self.check_value(instruction, instruction.words[3], block, at)?;
                return self.check_same_type(instruction, instruction.words[3]);
            }
            _ if is_move(instruction) => {
                self.module
                    .uses(instruction)
                    .try_for_each(|(_, id)| self.check_value(instruction, id, block, at))?;
                return Move::read(self.module, self.types, instruction).map(drop);
            }
            Some(opcode) if is_global_only(opcode) => {
                return Err(instruction.malformed("is inside a function"));
            }
            _ => {}
        }
        self.module.uses(instruction).try_for_each(|(_, id)| self.check_dominance(instruction, id, block, at))
    }

    fn check_phi(&self, at: usize, block: usize) -> Result<()> {
        let phi = &self.module[at];
        let is_note = |it: &&Instruction| matches!(it.opcode, Some(Op::Line | Op::NoLine | Op::ExtInst));
        let previous = self.module.instructions[..at].iter().rev().find(|it| !is_note(it));
        if !previous.is_some_and(|it| it.is(Op::Label) || it.is(Op::Phi)) {
            return Err(phi.invalid("must come before the other instructions of its block"));
        }
        let mut parents = Vec::with_capacity(phi.phi_inputs().len());
        for &[value, label] in phi.phi_inputs() {
            let parent = self.flow.labelled(self.module, label);
            let Some(parent) = parent.filter(|it| self.flow[block].predecessors.binary_search(it).is_ok())
            else {
                return Err(phi.invalid(format_args!("names %{label}, which does not branch to its block")));
            };
            // Only here may a value come from a later block that is not reachable.
            let end =
                if self.flow[parent].is_reachable() { self.flow[parent].terminator() } else { usize::MAX };
            self.check_value(phi, value, parent, end)?;
            self.check_same_type(phi, value)?;
            parents.push(parent);
        }
        parents.sort_unstable();
        let is_guessed = |&it: &usize| !self.module[self.flow[it].terminator()].unknown.is_empty();
        let predecessors = &self.flow[block].predecessors;
        if parents[..] != predecessors[..] && !predecessors.iter().any(is_guessed) {
            return Err(phi.invalid("must have one value for each block that branches to its own"));
        }
        Ok(())
    }

    fn check_same_type(&self, user: &Instruction, id: Id) -> Result<()> {
        match self.module.definition(id).and_then(|definition| definition.result_type) {
            Some(ty) if Some(ty) != user.result_type => {
                Err(user.invalid(format_args!("must have the type of %{id}, which is %{ty}")))
            }
            _ => Ok(()),
        }
    }

    fn check_value(&self, user: &Instruction, id: Id, block: usize, before: usize) -> Result<()> {
        let is_value =
            |it: &Instruction| it.opcode.is_none() || it.result_type.is_some() && !it.is(Op::Function);
        if !self.module.definition(id).is_some_and(is_value) {
            return Err(user.invalid(format_args!("uses %{id}, which is no value")));
        }
        self.check_dominance(user, id, block, before)
    }

    /// Checks that `id` exists in `block`, before the instruction numbered `before`.
    fn check_dominance(&self, user: &Instruction, id: Id, block: usize, before: usize) -> Result<()> {
        let Some(definer) = self.module.definer(id) else { return Ok(()) };
        let fault = match self.flow.place(definer) {
            Place::Global => return Ok(()),
            _ if self.module[definer].opcode.is_none() => return Ok(()),
            _ if !self.function.instructions.contains(&definer) => "belongs to another function",
            _ if self.module[definer].is(Op::Label) => "is a block",
            _ if definer >= before => "is defined after this use",
            Place::Block(home)
                if self.flow[block].is_reachable() && !self.flow.dominates(home as usize, block) =>
            {
                "is defined in a block that does not dominate this use"
            }
            _ => return Ok(()),
        };
        Err(user.invalid(format_args!("uses %{id}, which {fault}")))
    }

    fn check_selections(&self) -> Result<()> {
        let blocks = &self.flow.blocks[self.function.blocks.clone()];
        let merges = blocks.iter().filter_map(|block| block.merge);
        let exits: FxHashSet<Id> =
            merges.flat_map(|merge| self.module.uses(&self.module[merge])).map(|(_, label)| label).collect();
        for block in blocks.iter().filter(|block| block.is_reachable()) {
            let branch = &self.module[block.terminator()];
            if block.merge.is_some_and(|merge| self.module[merge].is(Op::SelectionMerge)) {
                continue;
            }
            match (branch.opcode, branch.words) {
                (Some(Op::Switch), _) => return Err(branch.invalid("needs an OpSelectionMerge")),
                (Some(Op::BranchConditional), [_, _, yes, no, ..])
                    if yes != no && !exits.contains(yes) && !exits.contains(no) =>
                {
                    return Err(branch.invalid(format_args!(
                        "needs an OpSelectionMerge, as neither %{yes} nor %{no} is a merge block or a continue target"
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn is_global_only(opcode: Op) -> bool {
    opcode.is_type() || opcode.is_constant() || opcode.is_annotation() || opcode == Op::Name
}
