//! Reads the ops of a module without text.

use std::fmt;

use super::Module;
use crate::ir::{BlockId, Def, Ir, Op, OpId, Type, Value};

/// An op of a [`Module`].
///
/// ```
/// let module = lanefold::Module::parse("func.func @f(%x: f32) { acme.sink %x \n return }")?;
/// let names: Vec<_> = module.function("f").unwrap().body().map(|op| op.name()).collect();
/// assert_eq!(names, ["acme.sink", "return"]);
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct OpRef<'a> {
    module: &'a Module,
    id: OpId,
}

/// A block of a [`Module`].
#[derive(Clone, Copy)]
pub struct BlockRef<'a> {
    module: &'a Module,
    id: BlockId,
}

impl Module {
    /// The ops at the top level.
    pub fn ops(&self) -> impl DoubleEndedIterator<Item = OpRef<'_>> + ExactSizeIterator {
        BlockRef { module: self, id: Ir::TOP_BLOCK }.ops()
    }

    /// The first function with a body whose symbol this is, at any depth.
    pub fn function(&self, symbol: &str) -> Option<OpRef<'_>> {
        let id = self.function_ops().find(|&(name, _)| name == symbol)?.1;
        Some(OpRef { module: self, id })
    }

    /// The type of a value. It can be unknown in parsed text, if no modelled op defines or uses the value.
    pub fn type_of(&self, value: Value) -> Option<Type> {
        self.ir[value].ty
    }

    /// The op whose result `value` is; `None` for the argument of a block.
    pub fn definer(&self, value: Value) -> Option<OpRef<'_>> {
        match self.ir[value].def {
            Def::Result(id) => Some(OpRef { module: self, id }),
            Def::Argument(_) => None,
        }
    }
}

impl<'a> OpRef<'a> {
    /// What it does. An op that lanefold does not model is [`Op::Opaque`].
    pub fn op(self) -> &'a Op {
        &self.module.ir[self.id].op
    }

    /// MLIR's name for it; for an opaque op, as it was given.
    pub fn name(self) -> &'a str {
        self.module.op_name(self.id)
    }

    /// The op of the input that it is, copies or replaces: the key to a compiler's own notes on it.
    pub fn origin(self) -> OpId {
        self.module.ir.input_op(self.id)
    }

    /// Its operands.
    pub fn operands(self) -> &'a [Value] {
        &self.module.ir[self.id].operands
    }

    /// Its results.
    pub fn results(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        self.module.ir[self.id].results.iter()
    }

    /// The blocks of each of its regions, the entry first.
    pub fn regions(self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = BlockRef<'a>>> {
        let (module, ir) = (self.module, &self.module.ir);
        ir[self.id]
            .regions
            .iter()
            .map(move |&region| ir[region].blocks.iter().map(move |&id| BlockRef { module, id }))
    }

    /// The ops in its regions, block after block, without those in theirs.
    pub fn body(self) -> impl Iterator<Item = OpRef<'a>> {
        self.regions().flatten().flat_map(BlockRef::ops)
    }
}

impl<'a> BlockRef<'a> {
    /// Its handle, which is the one that the builder gave it unless it is a copy.
    pub fn id(self) -> BlockId {
        self.id
    }

    /// Its arguments.
    pub fn arguments(self) -> &'a [Value] {
        &self.module.ir[self.id].arguments
    }

    /// Its ops, in order.
    pub fn ops(self) -> impl DoubleEndedIterator<Item = OpRef<'a>> + ExactSizeIterator {
        self.module.ir[self.id].ops.iter().map(move |&id| OpRef { module: self.module, id })
    }

    /// The blocks that its last op can branch to.
    pub fn successors(self) -> &'a [BlockId] {
        &self.module.ir[self.id].successors
    }
}

impl fmt::Debug for OpRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple(self.name()).field(self.op()).field(&self.operands()).finish()
    }
}

impl fmt::Debug for BlockRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ops()).finish()
    }
}
