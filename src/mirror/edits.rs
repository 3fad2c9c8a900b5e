//! Compares the result of a run with its input, and lists the edits that lead from one to the other.
//!
//! It knows nothing of what the engine does. A change that no [`Edit`] can express fails the run.

use std::sync::Arc;

use super::input::Given;
use super::masks::{MASK, YIELD};
use super::tables::{Tables, Types};
use super::{BlockHandle, DictionaryHandle, KindHandle, OpHandle, Result, TypeHandle, ValueHandle};
use crate::error::Error;
use crate::ir::{BlockId, Ir, Masked, Op, OpId, Order, Origin, Type, Value};

/// One change to the compiler's IR. What it makes takes the next free handles.
///
/// The IR is valid again after the last edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Makes an op, with results and empty regions.
    AddOp {
        /// The block that it goes in.
        block: BlockHandle,
        /// The op that it follows. Without one, it goes first.
        after: Option<OpHandle>,
        /// What it is.
        kind: KindHandle,
        /// The op of the input whose location it takes.
        like: OpHandle,
        /// Its operands. A later edit sets those that are [`ValueHandle::LATER`].
        operands: Box<[ValueHandle]>,
        /// The types of its results.
        results: Box<[TypeHandle]>,
        /// The blocks that it can branch to.
        successors: Box<[BlockHandle]>,
        /// The number of its regions.
        regions: usize,
    },
    /// Makes a block, with arguments, at the end of a region.
    AddBlock {
        /// The op that has the region.
        op: OpHandle,
        /// The number of the region.
        region: usize,
        /// The types of its arguments.
        arguments: Box<[TypeHandle]>,
        /// For each argument, the value of the input whose location it takes.
        like: Box<[ValueHandle]>,
    },
    /// Replaces an operand.
    SetOperand {
        /// The op that has it.
        op: OpHandle,
        /// Its number.
        index: usize,
        /// Its new value.
        value: ValueHandle,
    },
    /// Removes ops, with all that they hold. It comes last. Only ops that go too may still use their results.
    Erase(Box<[OpHandle]>),
}

pub fn between(given: &Given, ir: &Ir, tables: &mut Tables) -> Result<Vec<Edit>> {
    let order = Order::new(ir);
    let mut comparison = Comparison {
        given,
        ir,
        tables,
        edits: Vec::with_capacity(ir.ops.len()),
        new_values: vec![ValueHandle::LATER; ir.values.len() - given.values],
        blocks: (0..ir.blocks.len() as u32).map(|at| Place { block: BlockHandle(at), after: None }).collect(),
        latest_input: vec![None; given.blocks.len()],
        awaited: Vec::new(),
        next: Next {
            op: given.ops.len() as u32,
            block: given.blocks.len() as u32,
            value: given.values as u32,
        },
    };
    for &op in &order.ops {
        if op.index() < given.ops.len() { comparison.keep(op)? } else { comparison.add(op)? }
    }
    for (op, index, value) in std::mem::take(&mut comparison.awaited) {
        comparison.edits.push(Edit::SetOperand { op, index, value: comparison.handle(value) });
    }
    let is_outermost = |op: OpId| {
        let block = given.ops[op.index()].block;
        block == Ir::TOP_BLOCK || ir[ir[block].region].parent.is_some_and(|holder| order.contains(holder))
    };
    let gone =
        (0..given.ops.len()).rev().map(OpId::new).filter(|&op| !order.contains(op) && is_outermost(op));
    let gone: Box<[_]> = gone.map(OpHandle::of).collect();
    comparison.edits.extend((!gone.is_empty()).then_some(Edit::Erase(gone)));
    Ok(comparison.edits)
}

struct Comparison<'a> {
    given: &'a Given,
    ir: &'a Ir,
    tables: &'a mut Tables,
    edits: Vec<Edit>,
    /// The handles of the values beyond the input's, once an edit has made them.
    new_values: Vec<ValueHandle>,
    /// Where the next op of each block goes.
    blocks: Vec<Place>,
    /// For each block of the input: the last of its own ops that has been passed.
    latest_input: Vec<Option<OpId>>,
    /// The operands that were used before they were made.
    awaited: Vec<(OpHandle, usize, Value)>,
    next: Next,
}

#[derive(Clone, Copy)]
struct Place {
    block: BlockHandle,
    after: Option<OpHandle>,
}

/// The first free handles.
struct Next {
    op: u32,
    block: u32,
    value: u32,
}

impl Comparison<'_> {
    /// Brings the operands of an op of the input up to date.
    fn keep(&mut self, id: OpId) -> Result {
        let (op, given) = (&self.ir[id], self.given);
        let mask = matches!(*op.op, Op::Masked(_)).then(|| given.masks.get(&id)).flatten();
        let users = || [id].into_iter().chain(mask.map(|mask| mask.user()));
        let mut blocks = op.regions.iter().flat_map(|&region| &self.ir[region].blocks);
        let is_as_given = op.origin == Origin::Input
            && op.block == given.ops[id.index()].block
            && self.latest_input[op.block.index()].replace(id) < Some(id)
            && (mask.is_some() || given.ops[id.index()].op.as_ref() == Some(&op.op))
            && op.operands.len() == users().map(|user| given.operands(user).len()).sum::<usize>()
            && blocks.all(|&it| given.blocks.get(it.index()) == Some(&self.ir[it].arguments.len()));
        if !is_as_given {
            return Err(beyond_edits(op.op.name()).into());
        }
        let mut operands = op.operands.iter();
        for user in users() {
            for ((index, &old), &value) in given.operands(user).iter().enumerate().zip(&mut operands) {
                match self.handle(value) {
                    ValueHandle::LATER => self.awaited.push((OpHandle::of(user), index, value)),
                    new if new == old => {}
                    value => self.edits.push(Edit::SetOperand { op: OpHandle::of(user), index, value }),
                }
            }
        }
        self.blocks[op.block.index()].after = Some(OpHandle::of(id));
        Ok(())
    }

    /// Makes an op that is new or a copy, and the blocks of its regions.
    fn add(&mut self, id: OpId) -> Result {
        let (ir, op, like) = (self.ir, &self.ir[id], self.ir.input_op(id));
        let input = &self.given.ops[like.index()];
        let attributes = self.tables.entry(input.kind).attributes.filter(|_| op.annotated);
        let types =
            |values: &mut dyn Iterator<Item = Value>| values.filter_map(|it| ir[it].ty).collect::<Types>();
        let (operands, results) = (types(&mut op.operands.iter().copied()), types(&mut op.results.iter()));
        for (at, result) in op.results.iter().enumerate() {
            self.new_values[result.index() - self.given.values] = ValueHandle(self.next.value + at as u32);
        }
        // An op of a graph region may use its own results.
        let handles: Box<[_]> = (op.operands.iter().map(|&value| self.handle(value)))
            .map(|it| if it.0 < self.next.value { it } else { ValueHandle::LATER })
            .collect();
        let place = self.blocks[op.block.index()];
        let kind = match (&*op.op, op.origin) {
            (Op::Masked(masked), _) => {
                let added = self.add_mask(id, masked, (&handles, &operands), &results, attributes);
                self.blocks[op.block.index()].after = Some(added);
                return Ok(());
            }
            (Op::Opaque, _) | (_, Origin::CopyOf(_)) => {
                let is_copy =
                    input.op.as_ref() == Some(&op.op) && self.given.operands(like).len() == operands.len();
                is_copy
                    .then_some(input.kind)
                    .ok_or_else(|| beyond_edits(&self.tables.entry(input.kind).name))?
            }
            _ => self.tables.kind_of(op.op.name(), Arc::clone(&op.op), &operands, &results, attributes),
        };
        let branches = ir[op.block].ops.last() == Some(&id);
        let successors = ir[op.block].successors.iter().filter(|_| branches);
        let successors = successors.map(|next| self.blocks[next.index()].block).collect();
        self.await_operands(&handles, &op.operands);
        let added = self.make_op(place, (kind, like), handles, &results, successors, op.regions.len());
        self.blocks[op.block.index()].after = Some(added);
        for (number, &region) in op.regions.iter().enumerate() {
            ir[region].blocks.iter().try_for_each(|&block| self.add_block(added, number, block))?;
        }
        Ok(())
    }

    fn add_block(&mut self, op: OpHandle, region: usize, block: BlockId) -> Result {
        let (ir, inputs) = (self.ir, self.given.values);
        let original = |&argument: &Value| {
            std::iter::successors(Some(argument), |&it| ir[it].named_after).find(|it| it.index() < inputs)
        };
        let like = ir[block].arguments.iter().map(|it| original(it).map(ValueHandle::of));
        let like = like.collect::<Option<_>>().filter(|_| block.index() >= self.given.blocks.len());
        let like = like.ok_or_else(|| beyond_edits("block"))?;
        let arguments = ir[block].arguments.iter().filter_map(|&argument| ir[argument].ty);
        let arguments = arguments.map(|ty| self.tables.type_handle(ty)).collect();
        for argument in &ir[block].arguments {
            self.new_values[argument.index() - inputs] = ValueHandle(self.next.value);
            self.next.value += 1;
        }
        self.blocks[block.index()].block = self.make_block(Edit::AddBlock { op, region, arguments, like });
        Ok(())
    }

    /// Takes an [`Op::Masked`] apart again: the mask, the op inside it if there is one, and a yield.
    fn add_mask(
        &mut self,
        id: OpId,
        masked: &Masked,
        (handles, types): (&[ValueHandle], &[Type]),
        results: &[Type],
        attributes: Option<DictionaryHandle>,
    ) -> OpHandle {
        let (op, input, own) = (&self.ir[id], self.ir.input_op(id), 1 + usize::from(masked.passthru));
        let inner = self.given.masks.get(&input).map_or(input, |mask| mask.user());
        let (place, opaque) = (self.blocks[op.block.index()], Arc::new(Op::Opaque));
        let kind = self.tables.kind_of(MASK, Arc::clone(&opaque), &[], &[], attributes);
        self.await_operands(&handles[..own], &op.operands[..own]);
        let mask = self.make_op(place, (kind, input), handles[..own].into(), results, Box::default(), 1);
        let body = Edit::AddBlock { op: mask, region: 0, arguments: Box::default(), like: Box::default() };
        let mut place = Place { block: self.make_block(body), after: None };

        self.await_operands(&handles[own..], &op.operands[own..]);
        let mut yielded: Box<[_]> = handles[own..].into();
        if let Some(masked) = &masked.op {
            let kind =
                self.tables.kind_of(masked.name(), Arc::new(masked.clone()), &types[own..], results, None);
            let made = (self.next.value..).take(results.len()).map(ValueHandle).collect();
            let operands = std::mem::replace(&mut yielded, made);
            place.after = Some(self.make_op(place, (kind, inner), operands, results, Box::default(), 0));
        }
        let kind = self.tables.kind_of(YIELD, opaque, &[], &[], None);
        self.make_op(place, (kind, inner), yielded, &[], Box::default(), 0);
        mask
    }

    /// Notes which operands the next op lacks.
    fn await_operands(&mut self, handles: &[ValueHandle], values: &[Value]) {
        let lacking = (0..handles.len()).filter(|&index| handles[index] == ValueHandle::LATER);
        self.awaited.extend(lacking.map(|index| (OpHandle(self.next.op), index, values[index])));
    }

    fn make_op(
        &mut self,
        Place { block, after }: Place,
        (kind, like): (KindHandle, OpId),
        operands: Box<[ValueHandle]>,
        results: &[Type],
        successors: Box<[BlockHandle]>,
        regions: usize,
    ) -> OpHandle {
        self.next.value += results.len() as u32;
        let (like, results) =
            (OpHandle::of(like), results.iter().map(|&ty| self.tables.type_handle(ty)).collect());
        self.edits.push(Edit::AddOp { block, after, kind, like, operands, results, successors, regions });
        self.next.op += 1;
        OpHandle(self.next.op - 1)
    }

    fn make_block(&mut self, edit: Edit) -> BlockHandle {
        self.edits.push(edit);
        self.next.block += 1;
        BlockHandle(self.next.block - 1)
    }

    #[inline]
    fn handle(&self, value: Value) -> ValueHandle {
        value.index().checked_sub(self.given.values).map_or(ValueHandle::of(value), |at| self.new_values[at])
    }
}

fn beyond_edits(what: &str) -> Error {
    Error::Bug { message: format!("no edit can say what has become of a {what}"), span: None }
}
