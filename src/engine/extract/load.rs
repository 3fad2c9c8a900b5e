//! Loads an island op by op, taking each merge and each rule's result that costs nothing.
//!
//! A user's e-node is built from what its operands have become. So a refinement reaches the e-graph only
//! once it is in the program.

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{Place, SlotId, SlotIds, Source, State};
use super::{Extraction, Surroundings, journal};
use crate::engine::Bug;
use crate::engine::graph::{Head, Pin, Rewriter, no_result};
use crate::engine::survey::Role;
use crate::ir::{Def, Effect, Op, OpId, Operation, Value};

/// A rule's result is given up if more than this many ops would have to be made for it.
const MAX_NEW_OPS: u32 = 96;

impl Extraction<'_> {
    pub(super) fn load(
        &mut self,
        around: &Surroundings,
        ops: &[OpId],
        rewriter: &mut Rewriter,
    ) -> Result<(), Bug> {
        let ir = around.ir;
        let mut slots =
            FxHashMap::<Value, SlotId>::with_capacity_and_hasher(2 * ops.len(), Default::default());
        for &id in ops {
            let op = &ir[id];
            let mut args = SlotIds::new();
            for &value in &op.operands {
                args.push(*slots.entry(value).or_insert_with(|| self.outside(around, value)));
            }
            let place = Place { site: around.order.site(id), op: Some(id), epoch: around.survey.epoch(id) };
            let pin = if around.survey.role(id) == Role::Member(Effect::Pure) {
                Pin::PURE
            } else {
                Pin(place.epoch)
            };
            let head = Head { pin, ..self.program.graph.head(&op.op, no_result()) };
            if op.results.is_empty() {
                let uses = u32::from(around.survey.role(id) == Role::Member(Effect::Writes));
                let slot = self.input(head, &args, place, None, uses, rewriter)?;
                self.simplify(slot, rewriter);
            }
            let first = self.program.ids().end;
            let used = (0..).zip(op.results.iter()).filter(|&(_, value)| around.survey.uses(value) > 0);
            for (which, value) in used {
                let head = Head { which, ty: ir[value].ty.unwrap_or(head.ty), ..head };
                let slot =
                    self.input(head, &args, place, Some(value), around.survey.uses(value), rewriter)?;
                slots.insert(value, slot);
            }
            let results = first..self.program.ids().end;
            self.share_op(results.clone(), op);
            results.for_each(|slot| self.simplify(slot, rewriter));
        }
        Ok(())
    }

    fn outside(&mut self, around: &Surroundings, value: Value) -> SlotId {
        let (ir, program) = (around.ir, &mut self.program);
        let ty = ir[value].ty.unwrap_or_else(no_result);
        let head = match ir[value].def {
            Def::Result(op) if around.survey.role(op) == Role::Literal => program.graph.head(&ir[op].op, ty),
            _ => Head { pin: Pin(value.index() as u32), ..program.graph.head(&Op::Opaque, ty) },
        };
        let (node, _) = program.graph.add(program.node(head, &[]));
        let place = Place { site: around.order.definition(ir, value), op: None, epoch: 0 };
        let slot = program.push(head, SlotIds::new(), node, place, Source::Outside(value));
        program[slot].state.uses = around.survey.uses(value);
        program.list(slot);
        slot
    }

    fn input(
        &mut self,
        head: Head,
        args: &[SlotId],
        place: Place,
        value: Option<Value>,
        uses: u32,
        rewriter: &mut Rewriter,
    ) -> Result<SlotId, Bug> {
        let program = &mut self.program;
        let args: SlotIds = args.iter().map(|&arg| program.current(arg)).collect();
        let node = program.node(head, &args);
        let node = rewriter.add(&mut program.graph, node).map_err(|bug| Bug { op: place.op, ..bug })?;
        let slot = program.push(head, args, node, place, Source::Input(value));
        program[slot].state = State { uses, is_live: true, replacement: None };
        Ok(slot)
    }

    /// Each result of an op holds its own use of the operands, and a deinterleave has both of its slots.
    fn share_op(&mut self, results: std::ops::Range<SlotId>, op: &Operation) {
        let (program, first) = (&mut self.program, results.start);
        if results.len() > 1 {
            let source = program.arg(first, 0);
            program[source].state.uses += results.len() as u32 - 1;
        }
        if op.op == Op::Deinterleave && results.len() == 2 {
            (program[first].sibling, program[first + 1].sibling) = (Some(first + 1), Some(first));
        } else if op.op == Op::Deinterleave {
            let other = op.results.get(1 - program[first].head.which as usize);
            program.add_sibling(first, Source::Input(other));
        }
    }

    /// Replaces a slot that was just loaded by an equal one in scope, or by where the rules lead.
    fn simplify(&mut self, slot: SlotId, rewriter: &Rewriter) {
        let program = &self.program;
        let (node, place) = (program[slot].node, program[slot].place);
        let facts = *program.graph.facts(node);
        let class = facts.refined.unwrap_or(node);
        let is_literal = program.graph.op(program.graph.node(facts.simplest).head.op).is_literal();

        let merge = if rewriter.firing(node).is_some() { journal::LANES } else { journal::SAME_OP };
        let may_merge = self.options.allows(merge);
        if rewriter.has_fired(node)
            || may_merge
                && (is_literal && facts.simplest != node || program.available(class, place.site).is_some())
        {
            let end = program.graph.facts(class).simplest;
            if self.replace(slot, end, usize::MAX, rewriter) {
                return;
            }
            // Where the last rule's result costs too much, an earlier one's may not.
            let steps: SmallVec<[Id; 4]> = rewriter.steps(node).map(|firing| firing.to).collect();
            let mut earlier = steps.iter().enumerate().rev().filter(|&(_, &step)| step != end);
            if rewriter.has_fired(node)
                && earlier.any(|(at, &step)| self.replace(slot, step, at + 1, rewriter))
            {
                return;
            }
        }
        self.program.list(slot);
    }

    /// Replaces `slot` by `node`, which this many `steps` led to, if that costs nothing.
    fn replace(&mut self, slot: SlotId, node: Id, steps: usize, rewriter: &Rewriter) -> bool {
        self.transaction.begin(&mut self.program, slot);
        let uses = self.transaction.retire(&mut self.program, slot);
        let replacement = self.instantiate(node, slot, true, &mut { MAX_NEW_OPS });
        let (program, transaction) = (&mut self.program, &mut self.transaction);
        if let Some(replacement) = replacement {
            transaction.settle(program, slot, replacement, uses);
            transaction.release_args(program, slot, true);
            transaction.sweep(program);
        }
        if program[slot].state.replacement.is_none() || !transaction.loses_nothing() {
            transaction.abort(program);
            return false;
        }
        let first = rewriter.firing(program[slot].node);
        self.commit(&[slot], first.map_or(journal::SAME_OP.name, |firing| firing.reason.rule));
        self.journal.rules(&self.program, slot, rewriter.steps(self.program[slot].node).take(steps));
        true
    }

    /// A slot for the class of `id` at the place of `root`. If none is in scope, it is made from that very
    /// node at the top, and from the simplest members below.
    fn instantiate(&mut self, id: Id, root: SlotId, is_top: bool, budget: &mut u32) -> Option<SlotId> {
        let (program, place) = (&self.program, self.program[root].place);
        if let Some(slot) = program.available(id, place.site) {
            return Some(slot);
        }
        *budget = budget.checked_sub(1)?;
        let simplest = || program.graph.facts(program.graph.facts(id).refined.unwrap_or(id)).simplest;
        let node = program.graph.node(if is_top { id } else { simplest() }).clone();
        let op = program.graph.op(node.head.op);
        // Reads, writes and ops that can trap must not appear where the program had none.
        let stays_put = match op {
            Op::Lanewise(op) if op.function.can_trap() => is_top,
            _ => node.head.pin == Pin::PURE || node.head.pin == program[root].head.pin && *op != Op::Opaque,
        };
        let is_own = node == program.node(program[root].head, &program.args(root).collect::<SlotIds>());
        if !stays_put || is_own || *op == Op::ToElements {
            return None;
        }
        let mut args = SlotIds::new();
        for &arg in &node.args {
            args.push(self.instantiate(arg, root, false, budget)?);
        }
        let program = &mut self.program;
        let op = program.graph.op(node.head.op);
        // An op that the target would not introduce may fold in place. One that it would must stay so.
        let is_barred = |slot: SlotId| {
            let types = program.types(program.args(slot));
            program.op(slot).name() == op.name()
                && program.prices.of_new(program.op(slot), &types, program.ty(slot)).is_none()
        };
        let keeps_kind =
            is_top && op.name() == program.op(root).name() && program.args(root).chain([root]).any(is_barred);
        let is_nothing = *op == Op::Poison && node.head.ty == no_result();
        if !keeps_kind && !is_nothing {
            program.prices.of_new(op, &program.types(args.iter().copied()), node.head.ty)?;
        }
        Some(self.make(node.head, args, place))
    }
}
