//! Takes the ops, regions and blocks of one run.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::masks::{self, Mask};
use super::tables::Tables;
use super::{
    BlockHandle, KindHandle, Mirror, MirrorError, OpHandle, Result, TypeHandle, ValueHandle, misuse,
};
use crate::error::Error;
use crate::ir::{BlockId, Ir, Op, OpId, RegionId, RegionTraits, Type, Value};
use crate::module::{Module, Reach};
use crate::text::{Descriptions, Known, declared_layout};
use crate::verify::Problem;

/// What the compiler knows of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// Whether it may use values from above.
    pub isolation: Isolation,
    /// Whether definitions must come before their uses, as they need not in a graph region.
    pub is_ordered: bool,
}

/// Whether a region may use values from above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    /// It gets no such use unless it has one.
    #[default]
    Unknown,
    /// It may not.
    Isolated,
    /// It may.
    Open,
}

#[derive(Default)]
pub struct Input {
    ir: Ir,
    descriptions: Descriptions,
    reach: Reach,
    isolated: FxHashSet<RegionId>,
    /// The number of operands that are still [`ValueHandle::LATER`].
    awaited: usize,
    given: Given,
}

/// The input as the compiler has it, for comparison with the result.
#[derive(Default)]
pub struct Given {
    pub ops: Vec<GivenOp>,
    operands: Vec<ValueHandle>,
    pub values: usize,
    /// The number of arguments of each block.
    pub blocks: Vec<usize>,
    pub masks: FxHashMap<OpId, Mask>,
}

pub struct GivenOp {
    pub kind: KindHandle,
    pub block: BlockId,
    /// It is opaque, and may go or merge all the same.
    pub is_pure: bool,
    operands: Range<u32>,
}

impl Given {
    pub fn operands(&self, op: OpId) -> &[ValueHandle] {
        let Range { start, end } = self.ops[op.index()].operands;
        &self.operands[start as usize..end as usize]
    }
}

impl Mirror {
    /// Adds an op at the end of a block, and returns it with its first result.
    ///
    /// An op `is_pure` if it has no effect and is no terminator. Then it goes if it is unused, and merges with an
    /// equal one, though lanefold does not model it. That is not done for ops with regions.
    pub fn add_op(
        &mut self,
        block: BlockHandle,
        kind: KindHandle,
        operands: &[ValueHandle],
        is_pure: bool,
    ) -> Result<(OpHandle, ValueHandle)> {
        let (input, entry) = (&mut self.input, self.tables.entry(kind)?);
        let block = BlockId::new(block.below(input.ir.blocks.len())?);
        if operands.len() != entry.operands().len() {
            let (name, expected) = (&entry.name, entry.operands().len());
            return misuse(format!("this kind of {name} has {expected} operands, not {}", operands.len()));
        }
        for (&operand, &ty) in operands.iter().zip(entry.operands()) {
            if operand != ValueHandle::LATER {
                input.require_type(&entry.name, operand, ty)?;
            }
        }
        let values = operands.iter().map(|operand| Value::new(operand.0 as usize)).collect();
        let first_result = ValueHandle(input.ir.values.len() as u32);
        let op =
            input.ir.append(block, Arc::clone(&entry.op), values, entry.results().iter().copied().map(Some));
        input.ir[op].annotated = entry.attributes.is_some();
        operands.iter().for_each(|&operand| input.note_use(block, operand));
        let is_opaque = entry.description().map(|it| input.descriptions.insert(op, it)).is_some();
        let start = input.given.operands.len() as u32;
        input.given.operands.extend(operands);
        let operands = start..start + operands.len() as u32;
        input.given.ops.push(GivenOp { kind, block, is_pure: is_pure && is_opaque, operands });
        Ok((OpHandle::of(op), first_result))
    }

    /// Gives an operand that was [`ValueHandle::LATER`] its value.
    pub fn set_operand(&mut self, op: OpHandle, index: usize, value: ValueHandle) -> Result {
        let input = &mut self.input;
        let id = OpId::new(op.below(input.ir.ops.len())?);
        if input.given.operands(id).get(index) != Some(&ValueHandle::LATER) {
            return misuse(format!("op {} does not wait for an operand {index}", op.0));
        }
        let given = &input.given.ops[id.index()];
        let (entry, block) = (self.tables.entry(given.kind)?, given.block);
        input.require_type(&entry.name, value, entry.operands()[index])?;
        input.given.operands[given.operands.start as usize + index] = value;
        input.ir[id].operands[index] = Value::new(value.0 as usize);
        input.awaited -= 1;
        input.note_use(block, value);
        Ok(())
    }

    /// Gives an op one more region, without blocks.
    pub fn add_region(&mut self, op: OpHandle, region: Region) -> Result {
        let input = &mut self.input;
        let id = OpId::new(op.below(input.ir.ops.len())?);
        let entry = self.tables.entry(input.given.ops[id.index()].kind)?;
        let Some(attributes) = &entry.text else { return misuse(format!("{} has no regions", entry.name)) };
        let known = Known::about(&entry.name);
        let is_isolated = region.isolation == Isolation::Isolated
            || region.isolation == Isolation::Unknown && known.is_isolated;
        let traits = RegionTraits {
            captures: !is_isolated && (known.traits.captures || region.isolation == Isolation::Open),
            ordered: region.is_ordered,
            ..known.traits
        };
        let added = input.reach.add_region(&mut input.ir, id, traits);
        let added = added.map_err(|error| MirrorError::Refused { error, op: Some(op) })?;
        input.isolated.extend(is_isolated.then_some(added));
        // Functions and loops declare none.
        if !known.traits.ordered {
            input.ir[added].data_layout = declared_layout(attributes, input.ir[added].data_layout);
        }
        input.given.ops[id.index()].is_pure = false;
        Ok(())
    }

    /// Adds a block at the end of the `region` of that number, and returns it with its first argument.
    pub fn add_block(
        &mut self,
        op: OpHandle,
        region: usize,
        arguments: &[TypeHandle],
    ) -> Result<(BlockHandle, ValueHandle)> {
        let (ir, types) = (&mut self.input.ir, self.tables.types(arguments)?);
        let Some(&region) = ir.ops[op.below(ir.ops.len())?].regions.get(region) else {
            return misuse(format!("op {} has no region {region}", op.0));
        };
        let (block, first_argument) = (ir.add_block(region), ValueHandle(ir.values.len() as u32));
        types.into_iter().for_each(|ty| _ = ir.add_argument(block, Some(ty)));
        Ok((BlockHandle::of(block), first_argument))
    }

    /// Says which blocks the last op of `block` can branch to.
    pub fn set_successors(&mut self, block: BlockHandle, successors: &[BlockHandle]) -> Result {
        let ir = &mut self.input.ir;
        let block = BlockId::new(block.below(ir.blocks.len())?);
        let region = ir[block].region;
        let checked = |next: &BlockHandle| match BlockId::new(next.below(ir.blocks.len())?) {
            next if ir[next].region == region && next != ir[region].blocks[0] => Ok(next),
            _ => misuse("a successor must be a block of the same region, and not its first"),
        };
        ir[block].successors = successors.iter().map(checked).collect::<Result<_>>()?;
        Ok(())
    }
}

impl Input {
    pub fn finish(self, tables: &Tables) -> Result<(Module, Given)> {
        let Input { mut ir, descriptions, reach, isolated, awaited, mut given } = self;
        if awaited > 0 {
            return misuse(format!("{awaited} operands have not been set"));
        }
        let is_branch = |&last: &OpId| *ir[last].op == Op::Opaque && !given.ops[last.index()].is_pure;
        if ir.blocks.iter().any(|it| !it.successors.is_empty() && !it.ops.last().is_some_and(is_branch)) {
            return misuse("a block has successors, but its last op is no branch");
        }
        reach.settle(&mut ir, |_, region| isolated.contains(&region));
        (given.values, given.blocks) =
            (ir.values.len(), ir.blocks.iter().map(|it| it.arguments.len()).collect());
        given.masks = masks::merge(&mut ir, |op| {
            tables.entry(given.ops[op.index()].kind).map_or("", |entry| &entry.name)
        });
        Ok((Module::built(ir, descriptions), given))
    }

    #[inline]
    fn require_type(&self, user: &str, value: ValueHandle, used: Type) -> Result {
        match self.ir.values[value.below(self.ir.values.len())?].ty {
            Some(known) if known != used => Err(Error::Invalid {
                op: user.to_owned(),
                problem: Problem::Mismatch { known, used },
                span: None,
            }
            .into()),
            _ => Ok(()),
        }
    }

    #[inline]
    fn note_use(&mut self, user: BlockId, operand: ValueHandle) {
        if operand == ValueHandle::LATER {
            self.awaited += 1;
        } else {
            self.reach.note_use(&self.ir, user, Value::new(operand.0 as usize));
        }
    }
}
