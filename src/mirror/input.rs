//! Takes the ops, regions and blocks of one run.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::masks::{self, Mask};
use super::tables::Tables;
use super::{
    BlockHandle, KindHandle, Mirror, MirrorError, OpHandle, Result, TypeHandle, ValueHandle, misuse,
};
use crate::ir::{BlockId, Ir, Op, OpId, Operands, RegionId, RegionTraits, Role, Type, Value};
use crate::module::{Module, Reach};
use crate::text::{Descriptions, declared_layout};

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

pub struct Input {
    ir: Ir,
    reach: Reach,
    isolated: FxHashSet<RegionId>,
    /// What each op is until it has been read.
    unread: Arc<Op>,
    given: Given,
}

/// The input as the compiler has it, for comparison with the result.
#[derive(Default)]
pub struct Given {
    pub ops: Vec<GivenOp>,
    operands: Vec<ValueHandle>,
    pub values: usize,
    /// The arguments of each block.
    pub blocks: Vec<Vec<Value>>,
    pub masks: FxHashMap<OpId, Mask>,
}

pub struct GivenOp {
    pub kind: KindHandle,
    pub block: BlockId,
    /// What the compiler says.
    is_pure: bool,
    /// What it has been read as.
    pub op: Option<Arc<Op>>,
    operands: Range<u32>,
}

impl Given {
    pub fn operands(&self, op: OpId) -> &[ValueHandle] {
        let Range { start, end } = self.ops[op.index()].operands;
        &self.operands[start as usize..end as usize]
    }
}

impl Mirror {
    /// Makes room for about so many ops, which spares a large module the copying as it grows.
    pub fn reserve(&mut self, ops: usize) {
        // A run adds ops of its own. Pages that stay untouched cost nothing, and a refusal only time.
        let (Input { ir, given, .. }, room) = (&mut self.input, ops.saturating_mul(2));
        _ = (ir.ops.try_reserve(room), ir.values.try_reserve(room));
        _ = (given.ops.try_reserve(ops), given.operands.try_reserve(room));
    }

    /// Adds an op at the end of a block, and returns it with its first result. The run checks its type rule.
    ///
    /// An op `is_pure` if it has no effect and is no terminator. Then it goes if it is unused, and merges with an
    /// equal one, though lanefold does not model it. That is not done for ops with regions.
    pub fn add_op(
        &mut self,
        block: BlockHandle,
        kind: KindHandle,
        operands: &[ValueHandle],
        results: &[TypeHandle],
        is_pure: bool,
    ) -> Result<(OpHandle, ValueHandle)> {
        let (input, kind, results) = (&mut self.input, self.tables.check(kind)?, self.tables.types(results)?);
        let block = BlockId::new(block.below(input.ir.blocks.len())?);
        for operand in operands.iter().filter(|&&operand| operand != ValueHandle::LATER) {
            operand.below(input.ir.values.len())?;
        }
        let first_result = ValueHandle(input.ir.values.len() as u32);
        // Which op it is can depend on the types of its operands, so it is read once all are known.
        let op = Arc::clone(&input.unread);
        let op = input.ir.append(block, op, Operands::new(), results.into_iter().map(Some));
        let start = input.given.operands.len() as u32;
        input.given.operands.extend(operands);
        let operands = start..start + operands.len() as u32;
        input.given.ops.push(GivenOp { kind, block, is_pure, op: None, operands });
        Ok((OpHandle::of(op), first_result))
    }

    /// Gives an operand that was [`ValueHandle::LATER`] its value.
    pub fn set_operand(&mut self, op: OpHandle, index: usize, value: ValueHandle) -> Result {
        let Input { ir, given, .. } = &mut self.input;
        let id = OpId::new(op.below(ir.ops.len())?);
        if given.operands(id).get(index) != Some(&ValueHandle::LATER) {
            return misuse(format!("op {} does not wait for an operand {index}", op.0));
        }
        value.below(ir.values.len())?;
        given.operands[given.ops[id.index()].operands.start as usize + index] = value;
        Ok(())
    }

    /// Gives an op one more region, without blocks.
    pub fn add_region(&mut self, op: OpHandle, region: Region) -> Result {
        let input = &mut self.input;
        let id = OpId::new(op.below(input.ir.ops.len())?);
        let kind = input.given.ops[id.index()].kind;
        let known = self.tables.entry(kind).known;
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
            let layout = &mut input.ir[added].data_layout;
            *layout = declared_layout(&self.tables.entries(kind), *layout);
        }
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

impl Default for Input {
    fn default() -> Self {
        let (ir, reach, isolated, given) = Default::default();
        Input { ir, reach, isolated, unread: Arc::new(Op::Opaque), given }
    }
}

impl Input {
    pub fn finish(mut self, tables: &mut Tables) -> Result<(Module, Given)> {
        let (mut descriptions, mut types) = (Descriptions::default(), Vec::new());
        for op in (0..self.ir.ops.len()).map(OpId::new) {
            self.read(op, tables, &mut types)?;
            if *self.ir[op].op == Op::Opaque {
                descriptions.insert(op, tables.description(self.given.ops[op.index()].kind));
            }
        }
        let Input { mut ir, reach, isolated, mut given, .. } = self;
        let is_branch = |&last: &OpId| *ir[last].op == Op::Opaque && !ir[last].role.is_pure();
        if ir.blocks.iter().any(|it| !it.successors.is_empty() && !it.ops.last().is_some_and(is_branch)) {
            return misuse("a block has successors, but its last op is no branch");
        }
        reach.settle(&mut ir, |_, region| isolated.contains(&region));
        (given.values, given.blocks) =
            (ir.values.len(), ir.blocks.iter().map(|it| it.arguments.clone()).collect());
        given.masks = masks::merge(&mut ir, |op| &tables.entry(given.ops[op.index()].kind).name);
        Ok((Module::built(ir, descriptions), given))
    }

    /// Gives an op its operands and its meaning. `types` is scratch space.
    #[inline]
    fn read(&mut self, id: OpId, tables: &mut Tables, types: &mut Vec<Type>) -> Result {
        let (ir, handles) = (&mut self.ir, self.given.operands(id));
        if handles.contains(&ValueHandle::LATER) {
            return misuse(format!("an operand of op {} has not been set", id.index()));
        }
        ir[id].operands.extend(handles.iter().map(|handle| Value::new(handle.0 as usize)));
        ir[id].operands.iter().for_each(|&value| self.reach.note_use(ir, ir[id].block, value));
        types.clear();
        types.extend(ir[id].operands.iter().copied().chain(ir[id].results.iter()).filter_map(|it| ir[it].ty));
        let ((operands, results), given) = (types.split_at(handles.len()), &mut self.given.ops[id.index()]);
        let op = tables.read(given.kind, operands, results);
        let op = op.map_err(|error| MirrorError::Refused { error, op: Some(OpHandle::of(id)) })?;
        let (is_opaque, has_regions) = (*op == Op::Opaque, !ir[id].regions.is_empty());
        if has_regions && !is_opaque {
            return misuse(format!("{} has no regions", op.name()));
        }
        if is_opaque {
            ir[id].role = match tables.entry(given.kind).known.role {
                Role::Unknown if given.is_pure && !has_regions => Role::Pure,
                role => role.with_attributes(&tables.entries(given.kind)),
            };
        }
        given.op = Some(Arc::clone(&op));
        (ir[id].op, ir[id].annotated) = (op, tables.entry(given.kind).attributes.is_some());
        Ok(())
    }
}
