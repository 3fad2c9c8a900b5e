//! Checks a module of any front end: the type rule of each modelled op, scope and dominance.
//!
//! It never knows where an op stands in a file. A front end turns a [`Fault`] into an error with a place.

use crate::ir::{BlockId, Def, Ir, Op, OpId, Order, Site, Type, Value};
use crate::ops::{self, TypeError};
use crate::parallel;

/// The first invalid op of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub op: OpId,
    /// The number of the operand to blame, if it is one.
    pub operand: Option<usize>,
    pub problem: Problem,
}

/// What makes an op invalid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The op does not fit its operand and result types.
    #[error(transparent)]
    Type(#[from] TypeError),
    /// The op gives an operand another type than its definition or an earlier use does.
    #[error("this value has type {known}, but is used as {used}")]
    Mismatch {
        /// The type that the value has elsewhere.
        known: Type,
        /// The type that this op gives it.
        used: Type,
    },
    /// An operand or result of a modelled op has no known type.
    #[error("the type of a value is not known")]
    UnknownType,
    /// Some path reaches the use without passing the definition.
    #[error("the definition does not dominate this use")]
    NotDominated,
    /// The definition is in no region around the use.
    #[error("the value is not defined in a region around this use")]
    OutOfScope,
    /// The use is in a region that cannot see the values above it.
    #[error("the value is defined outside a region that is isolated from above")]
    Isolated,
}

/// Checks every op that is part of the program.
pub fn verify(ir: &Ir) -> Result<(), Fault> {
    let order = Order::new(ir);
    parallel::by_chunks(&order.ops, |ops| check_ops(ir, &order, ops)).into_iter().collect()
}

fn check_ops(ir: &Ir, order: &Order, ops: &[OpId]) -> Result<(), Fault> {
    let mut types = Vec::new();
    for &op in ops {
        let user = order.site(op);
        for (at, &value) in ir[op].operands.iter().enumerate() {
            check_use(ir, order, value, user).map_err(|problem| Fault { op, operand: Some(at), problem })?;
        }
        check_types(ir, op, &mut types).map_err(|problem| Fault { op, operand: None, problem })?;
    }
    Ok(())
}

/// Checks the type rule of one op. `types` is scratch space.
pub fn check_types(ir: &Ir, op: OpId, types: &mut Vec<Type>) -> Result<(), Problem> {
    let op = &ir[op];
    if !matches!(*op.op, Op::Opaque) {
        types.clear();
        for value in op.operands.iter().copied().chain(op.results.iter()) {
            types.push(ir[value].ty.ok_or(Problem::UnknownType)?);
        }
        let (operands, results) = types.split_at(op.operands.len());
        ops::check(&op.op, operands, results)?;
    }
    Ok(())
}

#[inline]
fn check_use(ir: &Ir, order: &Order, value: Value, user: Site) -> Result<(), Problem> {
    let definition = order.definition(ir, value);
    if definition != user && order.is_usable(definition, user) {
        return Ok(());
    }
    if matches!(ir[value].def, Def::Result(op) if !order.contains(op)) {
        return Err(Problem::OutOfScope);
    }
    // MLIR asks for no dominance in a graph region, nor where control never comes.
    let around = block_around(ir, definition.block, user.block)?;
    let region = &ir[ir[around].region];
    let is_graph = !region.traits.ordered && region.blocks.len() == 1;
    let unreached =
        !order.is_reachable(user.block) || around != definition.block && !order.is_reachable(around);
    if is_graph || unreached { Ok(()) } else { Err(Problem::NotDominated) }
}

/// The block that is or holds `user`, in the region of `definition`.
fn block_around(ir: &Ir, definition: BlockId, mut user: BlockId) -> Result<BlockId, Problem> {
    let mut captured = true;
    while ir[user].region != ir[definition].region {
        let region = &ir[ir[user].region];
        captured &= region.traits.captures;
        user = ir[region.parent.ok_or(Problem::OutOfScope)?].block;
    }
    if captured { Ok(user) } else { Err(Problem::Isolated) }
}
