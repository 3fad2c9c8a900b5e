//! Counts the uses of values while operands change, so that a round need not look at every op for dead ones.

use crate::ir::{Def, Ir, OpId, Value};
use crate::parallel;

#[derive(Default)]
pub struct Uses {
    by_value: Vec<u32>,
    /// The ops of which a result has lost its last use.
    pub abandoned: Vec<OpId>,
}

impl Uses {
    pub fn of(&self, value: Value) -> u32 {
        self.by_value[value.index()]
    }

    /// Counts the operands of ops that join the program.
    pub fn add(&mut self, ir: &Ir, ops: impl IntoIterator<Item = OpId>) {
        self.by_value.resize(ir.values.len(), 0);
        for op in ops {
            ir[op].operands.iter().for_each(|value| self.by_value[value.index()] += 1);
        }
    }

    /// Drops the uses of an op that leaves the program.
    pub fn remove(&mut self, ir: &Ir, op: OpId) {
        ir[op].operands.iter().for_each(|&value| self.release(ir, value));
    }

    /// Gives `ops` the `replacements` of their operands.
    pub fn replace(&mut self, ir: &mut Ir, ops: &[OpId], replacements: &Replacements) {
        let is_user = |&op: &OpId| ir[op].operands.iter().any(|&value| replacements.get(value) != value);
        let users = parallel::by_chunks(ops, |ops| ops.iter().copied().filter(is_user).collect::<Vec<_>>());
        for op in users.into_iter().flatten() {
            for at in 0..ir[op].operands.len() {
                let new = replacements.get(ir[op].operands[at]);
                let old = std::mem::replace(&mut ir[op].operands[at], new);
                self.by_value[new.index()] += 1;
                self.release(ir, old);
            }
        }
    }

    fn release(&mut self, ir: &Ir, value: Value) {
        self.by_value[value.index()] -= 1;
        if self.of(value) == 0
            && let Def::Result(op) = ir[value].def
        {
            self.abandoned.push(op);
        }
    }
}

/// For each value of a module, the one that its users are to take.
pub struct Replacements {
    /// Left empty until the first replacement.
    by_value: Vec<Value>,
    values: usize,
}

impl Replacements {
    pub fn new(ir: &Ir) -> Self {
        Replacements { by_value: Vec::new(), values: ir.values.len() }
    }

    pub fn is_empty(&self) -> bool {
        self.by_value.is_empty()
    }

    pub fn get(&self, value: Value) -> Value {
        self.by_value.get(value.index()).copied().unwrap_or(value)
    }

    pub fn set(&mut self, old: Value, new: Value) {
        self.by_value.extend((self.by_value.len()..self.values).map(Value::new));
        self.by_value[old.index()] = new;
    }
}
