//! When a run can forget each value, so that its memory follows what is live and not all that was computed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Ir, OpId, Value};

pub struct Lifetimes {
    /// By op: the values that nothing needs once it has taken its operands.
    ends: Vec<SmallVec<[Value; 2]>>,
    is_used: Vec<bool>,
}

#[derive(Clone, Copy)]
enum End {
    At(OpId),
    /// It is used in another block of its region, or nothing follows its last use.
    Never,
}

impl Lifetimes {
    pub fn new(ir: &Ir) -> Self {
        let mut ends: Vec<Option<End>> = vec![None; ir.values.len()];
        let mut is_used = vec![false; ir.values.len()];
        // For each block around the op that is visited: the place after the op that holds it.
        let mut open = FxHashMap::<BlockId, usize>::default();
        let mut blocks = vec![Ir::TOP_BLOCK];
        while let Some(&block) = blocks.last() {
            let next = open.entry(block).or_default();
            let Some(&op) = ir[block].ops.get(*next) else {
                open.remove(&block);
                blocks.pop();
                continue;
            };
            *next += 1;
            let mut extend = |value: Value, is_taken: bool| {
                let home = ir.home(value);
                let after = || open.get(&home).and_then(|&next| ir[home].ops.get(next)).copied();
                let end = if is_taken && home == block { Some(op) } else { after() };
                if !matches!(ends[value.index()], Some(End::Never)) {
                    ends[value.index()] = Some(end.map_or(End::Never, End::At));
                }
            };
            for &value in &ir[op].operands {
                is_used[value.index()] = true;
                extend(value, ir[op].regions.is_empty());
            }
            ir[op].results.iter().for_each(|value| extend(value, false));
            blocks.extend(ir[op].regions.iter().flat_map(|&region| &ir[region].blocks));
        }
        let mut by_op = vec![SmallVec::new(); ir.ops.len()];
        for (value, end) in ends.into_iter().enumerate() {
            if let Some(End::At(op)) = end {
                by_op[op.index()].push(Value::new(value));
            }
        }
        Lifetimes { ends: by_op, is_used }
    }

    pub fn ending_at(&self, op: OpId) -> &[Value] {
        &self.ends[op.index()]
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.is_used[value.index()]
    }
}
