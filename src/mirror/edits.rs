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
    /// Gives a block of the input one more argument, after those that it has.
    AddArgument {
        /// The block.
        block: BlockHandle,
        /// The type of the argument.
        ty: TypeHandle,
        /// The value of the input whose location it takes.
        like: ValueHandle,
    },
    /// Moves an op, with all that it holds.
    MoveOp {
        /// The op.
        op: OpHandle,
        /// The block that it goes in.
        block: BlockHandle,
        /// The op that it follows. Without one, it goes first.
        after: Option<OpHandle>,
    },
    /// Moves the blocks of each region of an op to the same region of a new one, which stands in for it.
    MoveRegions {
        /// The op that has them.
        from: OpHandle,
        /// The op that gets them.
        to: OpHandle,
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
    /// Removes ops, with all that they hold. Removals come last. Only ops that go too may still use their results.
    Erase(Box<[OpHandle]>),
    /// Removes a block argument that has no uses left.
    EraseArgument(ValueHandle),
    /// Removes a block that has no ops and no uses left.
    EraseBlock(BlockHandle),
}

pub fn between(given: &Given, ir: &Ir, tables: &mut Tables) -> Result<Vec<Edit>> {
    let order = Order::new(ir);
    let mut comparison = Comparison {
        given,
        ir,
        tables,
        edits: Vec::with_capacity(ir.ops.len()),
        values: (0..ir.values.len())
            .map(|at| if at < given.values { ValueHandle(at as u32) } else { ValueHandle::LATER })
            .collect(),
        blocks: (0..ir.blocks.len() as u32).map(|at| Place { block: BlockHandle(at), after: None }).collect(),
        latest_input: vec![None; given.blocks.len()],
        awaited: Vec::new(),
        next: Next {
            op: given.ops.len() as u32,
            block: given.blocks.len() as u32,
            value: given.values as u32,
        },
    };
    let is_held = |block: BlockId| {
        block == Ir::TOP_BLOCK || ir[ir[block].region].parent.is_some_and(|it| order.contains(it))
    };
    let mut is_listed = vec![false; ir.blocks.len()];
    ir.regions.iter().flat_map(|region| &region.blocks).for_each(|block| is_listed[block.index()] = true);
    let mut removals = Vec::new();
    for block in (0..given.blocks.len()).map(BlockId::new).filter(|&block| is_held(block)) {
        if is_listed[block.index()] {
            removals.extend(
                comparison
                    .renew_arguments(block)?
                    .iter()
                    .rev()
                    .map(|&it| Edit::EraseArgument(ValueHandle::of(it))),
            );
        } else {
            removals.push(Edit::EraseBlock(BlockHandle::of(block)));
        }
    }
    for &op in &order.ops {
        if op.index() < given.ops.len() && !ir[op].is_reshaped {
            comparison.keep(op)?
        } else {
            comparison.add(op)?
        }
    }
    for (op, index, value) in std::mem::take(&mut comparison.awaited) {
        comparison.edits.push(Edit::SetOperand { op, index, value: comparison.handle(value) });
    }
    let is_gone =
        |&op: &OpId| (!order.contains(op) || ir[op].is_reshaped) && is_held(given.ops[op.index()].block);
    let gone: Box<[_]> =
        (0..given.ops.len()).rev().map(OpId::new).filter(is_gone).map(OpHandle::of).collect();
    comparison.edits.extend((!gone.is_empty()).then_some(Edit::Erase(gone)).into_iter().chain(removals));
    Ok(comparison.edits)
}

struct Comparison<'a> {
    given: &'a Given,
    ir: &'a Ir,
    tables: &'a mut Tables,
    edits: Vec<Edit>,
    /// The handle of each value, once it is there.
    values: Vec<ValueHandle>,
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

impl<'a> Comparison<'a> {
    /// Gives a block of the input new arguments from the first that differs on, and returns the old ones among those.
    fn renew_arguments(&mut self, block: BlockId) -> Result<&'a [Value]> {
        let (old, new) = (&self.given.blocks[block.index()], &self.ir[block].arguments);
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        for &argument in &new[same..] {
            let (ty, like) = self.make_argument(argument)?;
            self.edits.push(Edit::AddArgument { block: BlockHandle::of(block), ty, like });
        }
        Ok(&old[same..])
    }

    /// Gives `argument` the next handle, and returns its type and the value of the input that it stems from.
    fn make_argument(&mut self, argument: Value) -> Result<(TypeHandle, ValueHandle)> {
        let mut origins = std::iter::successors(Some(argument), |&it| self.ir[it].named_after);
        let like = origins.find(|it| it.index() < self.given.values);
        let (ty, like) = self.ir[argument].ty.zip(like).ok_or_else(|| beyond_edits("block"))?;
        self.values[argument.index()] = ValueHandle(self.next.value);
        self.next.value += 1;
        Ok((self.tables.type_handle(ty), ValueHandle::of(like)))
    }

    /// Brings the place and the operands of an op of the input up to date.
    fn keep(&mut self, id: OpId) -> Result {
        let (op, given) = (&self.ir[id], self.given);
        let mask = matches!(*op.op, Op::Masked(_)).then(|| given.masks.get(&id)).flatten();
        let users = || [id].into_iter().chain(mask.map(|mask| mask.user()));
        let mut blocks = op.regions.iter().flat_map(|&region| &self.ir[region].blocks);
        if op.block != given.ops[id.index()].block || self.latest_input[op.block.index()] > Some(id) {
            let Place { block, after } = self.blocks[op.block.index()];
            self.edits.push(Edit::MoveOp { op: OpHandle::of(id), block, after });
        } else {
            self.latest_input[op.block.index()] = Some(id);
        }
        let is_as_given = op.origin == Origin::Input
            && (mask.is_some() || given.ops[id.index()].op.as_ref() == Some(&op.op))
            && op.operands.len() == users().map(|user| given.operands(user).len()).sum::<usize>()
            && blocks.all(|&it| it.index() < given.blocks.len());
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

    /// Makes an op that is new, reshaped or a copy, and gives it its blocks.
    fn add(&mut self, id: OpId) -> Result {
        let (ir, op, like) = (self.ir, &self.ir[id], self.ir.input_op(id));
        let input = &self.given.ops[like.index()];
        let attributes = self.tables.entry(input.kind).attributes.filter(|_| op.annotated);
        let types =
            |values: &mut dyn Iterator<Item = Value>| values.filter_map(|it| ir[it].ty).collect::<Types>();
        let (operands, results) = (types(&mut op.operands.iter().copied()), types(&mut op.results.iter()));
        for (at, result) in op.results.iter().enumerate() {
            self.values[result.index()] = ValueHandle(self.next.value + at as u32);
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
            _ if op.is_reshaped => self.tables.reshaped(input.kind, ir, id),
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
        if id.index() < self.given.ops.len() {
            let moved = Edit::MoveRegions { from: OpHandle::of(id), to: added };
            self.edits.extend(op.regions.first().map(|_| moved));
            return Ok(());
        }
        for (number, &region) in op.regions.iter().enumerate() {
            ir[region].blocks.iter().try_for_each(|&block| self.add_block(added, number, block))?;
        }
        Ok(())
    }

    fn add_block(&mut self, op: OpHandle, region: usize, block: BlockId) -> Result {
        if block.index() < self.given.blocks.len() {
            return Err(beyond_edits("block").into());
        }
        let made = self.ir[block].arguments.iter().map(|&argument| self.make_argument(argument));
        let (arguments, like): (Vec<_>, Vec<_>) = made.collect::<Result<_>>()?;
        let (arguments, like) = (arguments.into(), like.into());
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
        self.values[value.index()]
    }
}

fn beyond_edits(what: &str) -> Error {
    Error::Bug { message: format!("no edit can say what has become of a {what}"), span: None }
}
