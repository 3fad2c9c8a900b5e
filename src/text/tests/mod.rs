//! Tests that look at the IR or edit it as the engine does. Those of the public API are in `tests/`.

mod reading;
mod writing;

use crate::Module;
use crate::ir::{BlockId, Ir, Op, OpId, Order, Origin, Value};

const EVERY_OP: &str = include_str!("../../../tests/programs/every-op.mlir");
const EVERY_OP_GENERIC: &str = include_str!("../../../tests/programs/every-op-generic.mlir");

#[track_caller]
fn parse(text: &str) -> Module {
    let module = Module::parse(text).and_then(|module| module.verify().map(|()| module));
    module.unwrap_or_else(|error| panic!("{error} at {:?} of\n{text}", error.span()))
}

/// The last value of this name.
fn value(module: &Module, name: &str) -> Value {
    let mut values = (0..module.ir().values.len()).map(Value::new);
    values.rfind(|&value| module.value_name(value).as_deref() == Some(name)).unwrap()
}

/// Makes a new op just like `op`, for `block`, whose results are named after those of `op`.
fn twin(ir: &mut Ir, op: OpId, block: BlockId) -> OpId {
    let old = ir[op].clone();
    let types: Vec<_> = old.results.iter().map(|result| ir[result].ty).collect();
    let new = ir.make_op(block, old.op, old.operands, types, Origin::Replaces(op));
    ir[new].annotated = old.annotated;
    for (old, new) in old.results.iter().zip(ir[new].results.iter()) {
        ir[new].named_after = Some(old);
    }
    new
}

/// Replaces each modelled op by its twin.
fn remake_all(ir: &mut Ir) {
    let mut values: Vec<Value> = (0..ir.values.len()).map(Value::new).collect();
    for block in (0..ir.blocks.len()).map(BlockId::new) {
        for (at, op) in ir[block].ops.clone().into_iter().enumerate() {
            if *ir[op].op != Op::Opaque {
                let new = twin(ir, op, block);
                ir[block].ops[at] = new;
                ir[op]
                    .results
                    .iter()
                    .zip(ir[new].results.iter())
                    .for_each(|(old, new)| values[old.index()] = new);
            }
        }
    }
    for op in Order::new(ir).ops {
        ir[op].operands.iter_mut().for_each(|operand| *operand = values[operand.index()]);
    }
}
