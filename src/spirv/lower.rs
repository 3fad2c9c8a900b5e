//! Turns what the engine did to the IR into changes to the module's words.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op as Opcode;

use super::computed::refuses;
use super::edit::{Edit, Inherits};
use super::globals::Globals;
use super::lift::{Link, Links, Role, Source};
use super::module::{Id, emit};
use super::moves;
use super::program::Program;
use crate::ir::{BlockId, Def, Ir, Op, OpId, Origin, Type, Value};

pub struct Lowered {
    pub words: Vec<u32>,
    /// Whether another run might gain, as when something changed behind a bridge.
    pub may_fold_further: bool,
}

/// The module that `ir` now describes, if it differs from `program`.
pub fn lower(program: &Program, ir: &Ir, links: &Links) -> Option<Lowered> {
    let mut lowerer = Lowerer {
        program,
        ir,
        links,
        edit: Edit::new(&program.module),
        globals: Globals::new(program),
        live: vec![false; ir.ops.len()],
        named: links.sources.clone(),
        copies: FxHashMap::default(),
        crossed_bridge: false,
    };
    lowerer.remove_dead_moves();
    links.blocks.iter().for_each(|&block| lowerer.lower_block(block));
    Some(Lowered { words: lowerer.edit.finish()?, may_fold_further: lowerer.crossed_bridge })
}

struct Lowerer<'m> {
    program: &'m Program<'m>,
    ir: &'m Ir,
    links: &'m Links,
    edit: Edit<'m>,
    globals: Globals<'m>,
    /// By op.
    live: Vec<bool>,
    /// The ids of sources, and of the bridges and new ops seen so far.
    named: FxHashMap<Value, Source>,
    /// For a move that folded to a value with other decorations, or to a constant that a user refuses: the
    /// copy of that value which stands for it.
    copies: FxHashMap<Value, Id>,
    crossed_bridge: bool,
}

impl<'m> Lowerer<'m> {
    /// The engine keeps every opaque op, but a bridge is only needed while it is used.
    fn remove_dead_moves(&mut self) {
        let ir = self.ir;
        for &op in self.links.blocks.iter().rev().flat_map(|&block| ir[block].ops.iter().rev()) {
            match self.link(op).map(|link| link.role) {
                Some(Role::Reader | Role::Source) => self.live[op.index()] = true,
                Some(Role::Bridge) => self.crossed_bridge |= !self.live[op.index()],
                _ => {}
            }
            if self.live[op.index()] {
                for &operand in &ir[op].operands {
                    if let Def::Result(definer) = ir[operand].def {
                        self.live[definer.index()] = true;
                    }
                }
            }
        }
        for (link, &live) in self.links.ops.iter().zip(&self.live) {
            if link.role == Role::Move && !live {
                self.edit.remove(link.instruction);
            }
        }
    }

    fn lower_block(&mut self, block: BlockId) {
        let (mut earliest, mut pending) = (0, Vec::new());
        for &op in &self.ir[block].ops {
            if !self.live[op.index()] || self.literal(op).is_some() {
                continue;
            }
            let Some(link) = self.link(op) else {
                pending.push(op);
                continue;
            };
            for new in pending.drain(..) {
                // In the place of the move that it replaces, it has that move's `OpLine` and debug scope.
                let replaced = self.ir.input_op(new);
                let is_near = self.ir[replaced].block == block;
                let wanted = if is_near { self.links.ops[replaced.index()].instruction } else { usize::MAX };
                earliest = wanted.min(link.instruction).max(earliest);
                self.write_new(new, earliest);
            }
            self.update(op, link);
            let defines = matches!(link.role, Role::Move | Role::Source);
            earliest = earliest.max(link.instruction + usize::from(defines));
        }
    }

    /// Gives an input op the operands that it now has.
    fn update(&mut self, op: OpId, link: &Link) {
        for (&(offset, old), &new) in link.uses.iter().zip(&self.ir[op].operands) {
            let literal = |value| self.definer(value).and_then(|op| self.literal(op));
            let is_same = old == new || literal(old).is_some_and(|old| Some(old) == literal(new));
            let id = match link.role {
                Role::Move if is_same && literal(old).is_some() => continue,
                Role::Move if self.links.undefined.contains(&old) => {
                    if self
                        .program
                        .literal(self.program.module.words[offset])
                        .is_some_and(|it| it.0 == Op::Poison)
                    {
                        continue;
                    }
                    // A guarded shuffle of a vector with itself, whose words still pick from both operands.
                    self.edit.word(offset - 1)
                }
                Role::Move => self.id(new),
                _ => self.id_as(new, old, offset),
            };
            if link.role == Role::Bridge {
                self.crossed_bridge |= !is_same;
                let is_foreign = self.definer(new).and_then(|op| self.literal(op)).is_none();
                self.named.insert(self.result(op), Source { id, is_foreign });
            } else {
                self.edit.set_word(offset, id);
            }
        }
    }

    fn write_new(&mut self, op: OpId, before: usize) {
        let result = self.result(op);
        let operands: SmallVec<[Id; 4]> =
            self.ir[op].operands.iter().map(|&operand| self.id(operand)).collect();
        let namesake = self.ir[result].named_after.filter(|&it| self.ir[it].ty == self.ir[result].ty);
        let id = match namesake.and_then(|it| self.move_id(self.definer(it)?)) {
            Some(id) => self.successor(id),
            None => match self.move_id(self.ir.input_op(op)) {
                Some(replaced) => self.edit.heir(replaced, Inherits::Decorations),
                None => self.edit.fresh_id(),
            },
        };
        let ty = self.ty(result);
        let ty = self.globals.ty(&mut self.edit, ty);
        moves::write(self.edit.before(before), &self.ir[op].op, ty, id, &operands);
        self.named.insert(result, Source { id, is_foreign: false });
    }

    fn id(&mut self, value: Value) -> Id {
        if let Some(named) = self.named.get(&value) {
            return named.id;
        }
        if self.links.undefined.contains(&value) {
            let ty = self.ty(value);
            return self.globals.literal(&mut self.edit, &Op::Poison, ty);
        }
        let op = self.definer(value).expect("every other argument is a source");
        match self.literal(op) {
            Some((literal, ty)) => self.globals.literal(&mut self.edit, literal, ty),
            None => self.move_id(op).expect("a new op comes before its uses"),
        }
    }

    /// The id of `value` as a replacement of the move `old`, whose decorations it must have, at the word `offset`.
    fn id_as(&mut self, value: Value, old: Value, offset: usize) -> Id {
        let id = self.id(value);
        let is_foreign = self.named.get(&value).is_some_and(|it| it.is_foreign);
        let is_refused = self.globals.integer(id).is_some_and(|value| refuses(self.program, offset, value));
        let Some(op) = self.definer(old).filter(|_| is_foreign || is_refused) else { return id };
        let at = self.links.ops[op.index()].instruction;
        let [ty, original] = [1, 2].map(|word| self.program.module[at].words[word]);
        if self.live[op.index()] {
            return original;
        }
        if let Some(&copy) = self.copies.get(&old) {
            return copy;
        }
        let copy = self.successor(original);
        emit(self.edit.before(at), Opcode::CopyObject, [ty, copy, id]);
        self.copies.insert(old, copy);
        copy
    }

    /// An id for what stands for `original`: the same one if it is free, which keeps its name too.
    fn successor(&mut self, original: Id) -> Id {
        if self.edit.reclaim(original) { original } else { self.edit.heir(original, Inherits::Decorations) }
    }

    /// What a constant or an op that gives poison is. SPIR-V has no position -1, so that is undefined too.
    fn literal(&self, op: OpId) -> Option<(&'m Op, Type)> {
        let literal = match &*self.ir[op].op {
            literal if literal.is_literal() => literal,
            Op::Extract(at) | Op::Insert(at) if at.is_poison() => &Op::Poison,
            _ => return None,
        };
        Some((literal, self.ty(self.result(op))))
    }

    fn link(&self, op: OpId) -> Option<&'m Link> {
        (self.ir[op].origin == Origin::Input).then(|| &self.links.ops[op.index()])
    }

    fn move_id(&self, op: OpId) -> Option<Id> {
        self.program.module[self.link(op).filter(|link| link.role == Role::Move)?.instruction].result
    }

    fn definer(&self, value: Value) -> Option<OpId> {
        if let Def::Result(op) = self.ir[value].def { Some(op) } else { None }
    }

    fn result(&self, op: OpId) -> Value {
        self.ir[op].results.get(0).expect("moves, bridges and literals have one result")
    }

    fn ty(&self, value: Value) -> Type {
        self.ir[value].ty.expect("every lifted value has a type")
    }
}
