//! Some islands on one thread: from the IR to a program, and from what it becomes to an edit.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::edit::{Edit, NewOp, Operand};
use super::extract::Extractor;
use super::heads::no_result;
use super::islands::{self, Islands};
use super::program::{Instance, InstanceId, InstanceIds, Kind, Place, Reach};
use super::worklist::Island;
use crate::ir::{Def, Effect, Ir, Op, OpId, Value};

/// What all batches of a module can see.
pub struct Module<'a> {
    ir: &'a Ir,
    islands: &'a Islands,
    /// By value: one more than the index of its instance. A value is in one batch alone, short literals aside.
    instances: Vec<AtomicU32>,
    /// The places of the arguments of each block whose arguments are not in the order of their numbers.
    reordered: FxHashMap<Value, u32>,
}

impl<'a> Module<'a> {
    pub fn new(ir: &'a Ir, islands: &'a Islands) -> Self {
        let reordered = ir.blocks.iter().filter(|block| !block.arguments.is_sorted());
        let reordered = reordered.flat_map(|block| block.arguments.iter().copied().zip(0..)).collect();
        Module { ir, islands, instances: ir.values.iter().map(|_| AtomicU32::new(0)).collect(), reordered }
    }

    /// Orders the values that are defined at one place as their text does, which a second run would read.
    fn turn(&self, value: Value) -> u32 {
        self.reordered.get(&value).copied().unwrap_or(value.index() as u32)
    }
}

pub struct Batch<'a> {
    module: &'a Module<'a>,
    literals: FxHashMap<Value, InstanceId>,
    /// Whether an op was left out because it uses a later value, which may yet be replaced by an earlier one.
    has_unordered: bool,
}

impl<'a> Batch<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        Batch { module, literals: FxHashMap::default(), has_unordered: false }
    }

    /// Adds the ops of an island to the program, less those that are dead.
    pub fn read(&mut self, extractor: &mut Extractor, ops: &[OpId]) -> Island {
        let (first, mut is_connected) = (extractor.program.len(), true);
        ops.iter().for_each(|&op| is_connected &= self.read_op(extractor, op).is_some());
        let Extractor { program, transaction, .. } = extractor;
        for id in program.since(first).rev() {
            // Only their operand ties the results of a to_elements together.
            is_connected &= program[id].tag == 0 || program.args(id).any(|arg| !program[arg].is_literal);
            if program[id].kind == Kind::Input && program[id].state.is_live && program[id].state.uses == 0 {
                is_connected = false;
                transaction.begin(program, id);
                transaction.cut(program, &[id], Reach::All);
                transaction.commit(program);
            }
        }
        Island { instances: program.since(first).collect(), is_connected }
    }

    /// `None` for an op that stays as it is. Its results are then values from outside.
    fn read_op(&mut self, extractor: &mut Extractor, id: OpId) -> Option<()> {
        let (Module { ir, islands, instances, .. }, order) = (self.module, extractor.program.order);
        let (op, site) = (&ir[id], order.site(id));
        // In a graph region an op may use what comes later, or itself.
        if !op.operands.iter().all(|&value| order.dominates(order.definition(ir, value), site)) {
            self.has_unordered = true;
            return None;
        }
        let ty = op.results.get(0).map_or(Some(no_result()), |value| ir[value].ty)?;
        let head = extractor.intern(&op.op, &ir.types(op.operands.iter().copied())?, ty);
        let data = Some(&extractor.graph.heads()[head]).filter(|data| data.is_defined)?;
        let effect = data.effect;
        let mut instance = Instance::new(Kind::Input, (head, data), 0, Place::of_op(order, id), Some(id));
        (instance.is_annotated, instance.is_literal, instance.state.is_live) = (op.annotated, false, true);
        let mut args = InstanceIds::with_capacity(op.operands.len());
        op.operands.iter().for_each(|&value| args.push(self.operand(extractor, value)));
        let program = &mut extractor.program;

        let first = program.len();
        for which in 0..op.results.len().max(1) {
            instance.value = op.results.get(which);
            instance.tag = if effect == Effect::Pure { which as u32 } else { islands.epochs[id.index()] };
            instance.state.uses = instance.value.map_or(0, |value| islands.uses[value.index()])
                + u32::from(effect == Effect::Writes);
            if which == 0 || instance.state.uses > 0 || *op.op == Op::Deinterleave {
                let added = program.push(instance, &args);
                instance
                    .value
                    .inspect(|value| instances[value.index()].store(added.index() as u32 + 1, Relaxed));
            }
        }
        // Each result holds its own use of the operands.
        let count = program.len() - first;
        args.iter().for_each(|&arg| program[arg].state.uses += count as u32 - 1);
        if *op.op == Op::Deinterleave {
            program.pair_last_two();
        }
        Some(())
    }

    fn operand(&mut self, extractor: &mut Extractor, value: Value) -> InstanceId {
        let (Module { ir, instances, .. }, order) = (self.module, extractor.program.order);
        if let Some(index) = instances[value.index()].load(Relaxed).checked_sub(1) {
            return InstanceId::new(index as usize);
        }
        let literal = ir.definer(value).filter(|op| islands::is_literal(op, order)).map(|op| &*op.op);
        let mut add = || {
            let ty = ir[value].ty.unwrap_or_else(no_result);
            let head = extractor.intern(literal.unwrap_or(&Op::Opaque), &[], ty);
            let place = Place::new(order.definition(ir, value), self.module.turn(value));
            let op = if let Def::Result(op) = ir[value].def { Some(op) } else { None };
            let mut instance =
                Instance::new(Kind::Outside, (head, &extractor.graph.heads()[head]), 0, place, op);
            instance.value = Some(value);
            extractor.program.push(instance, &[])
        };
        if literal.is_some() {
            return *self.literals.entry(value).or_insert_with(add);
        }
        let id = add();
        instances[value.index()].store(id.index() as u32 + 1, Relaxed);
        id
    }

    /// The edit that turns the input into the program.
    pub fn write(self, extractor: &mut Extractor) -> Edit {
        let mut edit = Edit::default();
        let (program, heads) = (&mut extractor.program, extractor.graph.heads());
        let new: Vec<InstanceId> = program.since(0).filter(|&id| program[id].kind == Kind::New).collect();
        let new = program.live(new);
        let mut numbers = vec![0; new.len()];
        let program = &*program;
        let operand = |id: InstanceId, numbers: &[u32]| match program[id].value {
            Some(value) => Operand::Old(value),
            None => {
                let which = if program.sibling(id).is_some() { program[id].tag } else { 0 };
                Operand::New { op: numbers[program[id].rank as usize], which }
            }
        };
        for (rank, &id) in new.iter().enumerate() {
            let (instance, head) = (&program[id], &heads[program[id].head]);
            let earlier = program
                .sibling(id)
                .map(|sibling| program[sibling].rank as usize)
                .filter(|&other| other < rank);
            numbers[rank] = earlier.map_or(edit.new_ops.len() as u32, |other| numbers[other]);
            let has_result = head.ty != no_result();
            if let Some(like) =
                instance.op.filter(|_| earlier.is_none() && (has_result || head.op != Op::Poison))
            {
                edit.new_ops.push(NewOp {
                    site: instance.place.site(),
                    like,
                    op: head.op.clone(),
                    operands: program.args(id).map(|arg| operand(arg, &numbers)).collect(),
                    ty: head.ty,
                    results: u8::from(has_result) + u8::from(program.sibling(id).is_some()),
                    annotated: instance.is_annotated,
                });
            }
        }
        let inputs: Vec<InstanceId> =
            program.since(0).filter(|&id| program[id].kind == Kind::Input).collect();
        for results in inputs.chunk_by(|&a, &b| program[a].op == program[b].op) {
            for &id in results.iter().filter(|&&id| program[id].state.replacement.is_some()) {
                let current = program.current(id);
                let old = program[id].value.filter(|_| program[current].state.is_live);
                edit.replaced.extend(old.map(|value| (value, operand(current, &numbers))));
                edit.has_wider_effects |= heads[program[id].head].effect == Effect::Writes;
            }
            edit.erased.extend(
                program[results[0]].op.filter(|_| results.iter().all(|&id| !program[id].state.is_live)),
            );
        }
        edit.has_wider_effects |= self.has_unordered && !edit.replaced.is_empty();
        edit
    }
}
