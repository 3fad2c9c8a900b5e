//! Collects the values to replace and the ops to erase, and then sweeps the module once.

use crate::engine::extract::{Alternative, Change, Log};
use crate::engine::graph::RuleInfo;
use crate::engine::heads::price_of;
use crate::engine::islands::Touched;
use crate::engine::options::Options;
use crate::engine::targets::Cost;
use crate::ir::{BlockId, Effect, Ir, Op, OpId, Operands, Origin, Role, Type, Value};

pub struct Editor<'a> {
    pub ir: &'a mut Ir,
    pub options: &'a Options<'a>,
    pub touched: &'a mut Touched,
    pub log: &'a mut Log,
    /// By value.
    replacements: Vec<Option<Value>>,
    erased: Vec<OpId>,
    /// New ops, each with its place.
    added: Vec<(Place, OpId)>,
    has_changed: bool,
}

/// Where a new op goes. Those of one place keep their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Start(BlockId),
    Before(OpId),
    After(OpId),
}

impl<'a> Editor<'a> {
    pub fn new(ir: &'a mut Ir, options: &'a Options, touched: &'a mut Touched, log: &'a mut Log) -> Self {
        let (replacements, erased, added, has_changed) = Default::default();
        Editor { ir, options, touched, log, replacements, erased, added, has_changed }
    }

    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// Notes a change that was made to `op` itself.
    pub fn changed(&mut self, op: OpId) {
        self.has_changed = true;
        self.touched.add(self.ir, op);
    }

    /// What stands for `value` now.
    #[inline]
    pub fn current(&mut self, value: Value) -> Value {
        let next = |replacements: &[Option<Value>], value: Value| *replacements.get(value.index())?;
        let mut last = value;
        while let Some(later) = next(&self.replacements, last) {
            last = later;
        }
        let mut earlier = value;
        while earlier != last {
            earlier = self.replacements[earlier.index()].replace(last).unwrap_or(last);
        }
        last
    }

    /// Gives the users of `old` the value `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.current(new);
        self.ir[new].ty = self.ir[new].ty.or(self.ir[old].ty);
        self.replacements.resize(self.ir.values.len(), None);
        self.replacements[old.index()] = Some(new).filter(|&new| new != old);
        self.has_changed = true;
    }

    /// Gives `op` what its operands have become so far.
    #[inline]
    pub fn update_operands(&mut self, op: OpId) {
        for at in 0..if self.replacements.is_empty() { 0 } else { self.ir[op].operands.len() } {
            let old = self.ir[op].operands[at];
            let new = self.current(old);
            if new != old {
                self.ir[op].operands[at] = new;
                [old, new].into_iter().for_each(|value| self.touched.add_value(self.ir, value));
                self.touched.add_alone(op);
            }
        }
    }

    /// Erases `op` with all that it holds.
    pub fn erase(&mut self, op: OpId) {
        self.erased.push(op);
        self.has_changed = true;
    }

    /// Adds an op with this many `results` of the type `ty`, and with the location of `like`.
    pub fn add(
        &mut self,
        place: Place,
        like: OpId,
        (op, operands): (Op, Operands),
        (ty, results): (Type, usize),
    ) -> OpId {
        let block = match place {
            Place::Start(block) => block,
            Place::Before(op) | Place::After(op) => self.ir[op].block,
        };
        let (types, origin) =
            (std::iter::repeat_n(Some(ty), results), Origin::Replaces(self.ir.input_op(like)));
        // A second run takes a `memref.load` for opaque, and must find nothing more.
        let role = if op == Op::LoadElement { Role::Load } else { Role::Unknown };
        let added = self.ir.make_op(block, op, operands, types, origin);
        self.ir[added].role = role;
        self.added.push((place, added));
        self.changed(added);
        added
    }

    /// The same for an op with one result, which it returns.
    pub fn add_value(&mut self, place: Place, like: OpId, op: Op, ty: Type) -> Value {
        self.add(place, like, (op, Operands::new()), (ty, 1));
        Value::new(self.ir.values.len() - 1)
    }

    /// Notes that `step` has changed `op`, and that its result is now `value`, if it has one.
    pub fn note(&mut self, step: RuleInfo, op: OpId, value: Option<Value>) {
        let name = if self.ir[op].role.is_structured() { "the old regions" } else { "the old op" };
        let old = Alternative { op: name, value: None, cost: price_of(self.ir, op, self.options.target) };
        self.note_choice(step, op, Alternative { op: "what is left", value, cost: Cost::ZERO }, old);
    }

    /// Notes that `step` has rebuilt the code around `op`, which had the `old` price.
    pub fn note_rebuilt(&mut self, step: RuleInfo, op: OpId, [old, new]: [Cost; 2]) {
        let code = |op, cost| Alternative { op, value: None, cost };
        self.note_choice(step, op, code("the new code", new), code("the old code", old));
    }

    fn note_choice(&mut self, step: RuleInfo, op: OpId, choice: Alternative, runner_up: Alternative) {
        self.log.count(step.name);
        if self.options.explains {
            self.log.changes.push(Change {
                op,
                value: self.ir[op].results.get(0),
                reasons: vec![step.name.into()],
                choice,
                runner_up,
            });
        }
    }

    /// Makes the changes, and returns whether there were any.
    pub fn finish(mut self) -> bool {
        if !self.has_changed {
            return false;
        }
        self.place_added();
        self.remove_erased();
        for block in (0..self.ir.blocks.len()).map(BlockId::new) {
            for at in 0..self.ir[block].ops.len() {
                self.update_operands(self.ir[block].ops[at]);
            }
        }
        self.touched.note_change();
        true
    }

    fn place_added(&mut self) {
        let (ir, added) = (&mut *self.ir, &mut self.added);
        added.sort_by_key(|&(place, _)| place);
        let mut blocks: Vec<BlockId> = added.iter().map(|&(_, op)| ir[op].block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let at = |place: Place| {
            let later = &added[added.partition_point(|&(other, _)| other < place)..];
            later.iter().take_while(move |&&(other, _)| other == place).map(|&(_, op)| op)
        };
        for block in blocks {
            let around = |&op: &OpId| at(Place::Before(op)).chain([op]).chain(at(Place::After(op)));
            ir[block].ops = at(Place::Start(block)).chain(ir[block].ops.iter().flat_map(around)).collect();
        }
    }

    fn remove_erased(&mut self) {
        let ir = &mut *self.ir;
        let (mut is_erased, mut blocks) = (vec![false; ir.ops.len()], Vec::new());
        while let Some(op) = self.erased.pop() {
            if !std::mem::replace(&mut is_erased[op.index()], true) {
                self.touched.add(ir, op);
                blocks.push((ir[op].block, !ir.ends_epoch(op)));
                let held = ir[op].regions.iter().flat_map(|&region| &ir[region].blocks);
                self.erased.extend(held.flat_map(|&block| &ir[block].ops));
            }
        }
        blocks.sort_unstable();
        blocks.dedup_by_key(|&mut (block, _)| block);
        for (block, keeps_epochs) in blocks {
            ir[block].ops.retain(|op| !is_erased[op.index()]);
            let sees_epoch = |&&op: &&OpId| {
                ir.effect(op) != Effect::Pure
                    || matches!(*ir[op].op, Op::Lanewise(it) if it.function.can_trap())
            };
            if !keeps_epochs {
                ir[block].ops.iter().filter(sees_epoch).for_each(|&op| self.touched.add_alone(op));
            }
        }
    }
}
