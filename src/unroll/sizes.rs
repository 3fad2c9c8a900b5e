//! What each op counts for in the budgets. A table of a megabyte is one op, but its copies take gigabytes.

use rustc_hash::FxHashMap;

use crate::ir::{Constant, Op, OpId, Type};
use crate::module::Module;

/// An op counts once more for each so many bytes of its text.
const BYTES_PER_OP: usize = 256;
/// About what an operand, a pick of a shuffle or a word of a constant takes in the text.
const BYTES_PER_ITEM: usize = 8;

/// The size of each op of a module's arena, in ordinary ops.
#[derive(Default)]
pub struct Sizes {
    by_op: Vec<u64>,
    total: u64,
    type_bytes: FxHashMap<Type, usize>,
}

impl Sizes {
    /// Measures the ops that are new since the last time.
    pub fn update(&mut self, module: &Module) {
        for op in (self.by_op.len()..module.ir().ops.len()).map(OpId::new) {
            let bytes = module.text_bytes(op).max(self.printed_bytes(module, op));
            let size = (1 + bytes / BYTES_PER_OP) as u64;
            self.by_op.push(size);
            self.total += size;
        }
    }

    pub fn of(&self, op: OpId) -> u64 {
        self.by_op[op.index()]
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// A modelled op may be printed anew, without the aliases of its types and with all that folded into it.
    fn printed_bytes(&mut self, module: &Module, op: OpId) -> usize {
        let (ir, op) = (module.ir(), &module.ir()[op]);
        let types = op.operands.iter().copied().chain(op.results.iter()).filter_map(|value| ir[value].ty);
        let words = || types.clone().find_map(Type::constant_width).unwrap_or(1).div_ceil(32) as usize;
        let items = match &*op.op {
            Op::Opaque => return 0,
            Op::Constant(Constant::Dense(lanes)) => lanes.len() * words(),
            Op::Constant(Constant::Splat(_)) => words(),
            Op::Constant(Constant::Unknown(text)) => text.len() / BYTES_PER_ITEM,
            Op::Shuffle(mask) => mask.len(),
            _ => op.operands.len() + op.results.len(),
        };
        let lengths = types.map(|ty| *self.type_bytes.entry(ty).or_insert_with(|| ty.to_string().len()));
        items * BYTES_PER_ITEM + lengths.max().unwrap_or(0)
    }
}
