//! Turns what the engine did to the IR into changes to the module's words.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op as Opcode;

use super::computed::refuses;
use super::decorations::Class;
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
        classes: links.classes.clone(),
        copies: FxHashMap::default(),
        may_fold_further: false,
    };
    lowerer.remove_dead_moves();
    links.blocks.iter().for_each(|&block| lowerer.name_phis(block));
    links.blocks.iter().for_each(|&block| lowerer.lower_block(block));
    let phis: Vec<_> = links.blocks.iter().map(|&block| (block, lowerer.new_phis(block))).collect();
    for (block, words) in phis {
        let first = program.flow[links.numbers[&block]].body().start;
        lowerer.edit.before(first).splice(..0, words);
    }
    Some(Lowered { words: lowerer.edit.finish()?, may_fold_further: lowerer.may_fold_further })
}

struct Lowerer<'m> {
    program: &'m Program<'m>,
    ir: &'m Ir,
    links: &'m Links,
    edit: Edit<'m>,
    globals: Globals<'m>,
    /// By op.
    live: Vec<bool>,
    /// The ids of sources and phis, and of the bridges and new ops seen so far.
    named: FxHashMap<Value, Source>,
    /// Those of the input, and of the new values so far.
    classes: FxHashMap<Value, Class>,
    /// For a move that folded to a value with other decorations, or to a constant that a user refuses: the
    /// copy of that value which stands for it.
    copies: FxHashMap<Value, Id>,
    may_fold_further: bool,
}

impl<'m> Lowerer<'m> {
    /// The engine keeps every opaque op, but a bridge is only needed while it is used.
    fn remove_dead_moves(&mut self) {
        let ir = self.ir;
        for &op in self.links.blocks.iter().rev().flat_map(|&block| ir[block].ops.iter().rev()) {
            match self.link(op).map(|link| link.role) {
                Some(Role::Reader | Role::Terminator | Role::Source) => self.live[op.index()] = true,
                Some(Role::Bridge) => self.may_fold_further |= !self.live[op.index()],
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

    /// Gives each argument of `block` the id of its phi, and removes the phis that have gone.
    fn name_phis(&mut self, block: BlockId) {
        let (ir, links, module) = (self.ir, self.links, &self.program.module);
        let id = |argument: &Value| module[links.phis[argument].instruction].words[2];
        let (old, new): (Vec<Value>, Vec<Value>) =
            ir[block].arguments.iter().partition(|it| links.phis.contains_key(it));
        self.named.extend(old.iter().map(|it| (*it, Source { id: id(it), is_foreign: false })));
        if !ir[block].is_reshaped {
            return;
        }
        self.may_fold_further = true;
        for argument in &links.arguments[&block] {
            if !self.named.contains_key(argument) {
                self.edit.remove(links.phis[argument].instruction);
            }
        }
        for argument in new {
            let original = self.original(argument);
            let class = original.and_then(|it| self.classes.get(&it)).copied().unwrap_or_default();
            self.name(argument, class, original.map(|it| id(&it)));
        }
    }

    /// The phi of the input that a new `argument` is named after.
    fn original(&self, argument: Value) -> Option<Value> {
        std::iter::successors(Some(argument), |&it| self.ir[it].named_after)
            .find(|it| self.links.phis.contains_key(it))
    }

    /// Gives the phis of `block` their inputs, and returns the words of the new ones.
    fn new_phis(&mut self, block: BlockId) -> Vec<u32> {
        let (ir, links, flow, mut words) = (self.ir, self.links, &self.program.flow, Vec::new());
        for (slot, argument) in ir[block].arguments.iter().enumerate() {
            let input = |parent: usize| {
                let from = links.lifted[&parent];
                let terminator = &ir[ir[from].ops[ir[from].ops.len() - 1]];
                let later = ir[from].successors.iter().skip_while(|&&next| next != block);
                terminator.operands[terminator.operands.len()
                    - later.map(|&it| ir[it].arguments.len()).sum::<usize>()
                    + slot]
            };
            if let Some(phi) = links.phis.get(argument) {
                for &(offset, old) in &phi.inputs {
                    let new = input(self.program.block(self.program.module.words[offset + 1]));
                    if !self.is_same_literal(old, new) {
                        let id = self.id(new);
                        self.edit.set_word(offset, id);
                    }
                }
            } else if ir[block].is_reshaped {
                let ty = self.ty(*argument);
                let mut operands = vec![self.globals.ty(&mut self.edit, ty), self.id(*argument)];
                for &parent in &flow[links.numbers[&block]].predecessors {
                    operands.extend([self.id(input(parent)), flow[parent].label]);
                }
                emit(&mut words, Opcode::Phi, operands);
            }
        }
        words
    }

    /// The first instruction of a block before which one that is no phi may go.
    fn after_phis(&self, block: usize) -> usize {
        let mut body = self.program.flow[block].body();
        let start = body.start;
        body.rfind(|&at| self.program.module[at].is(Opcode::Phi)).map_or(start, |last| last + 1)
    }

    fn is_same_literal(&self, old: Value, new: Value) -> bool {
        let literal = |value| self.definer(value).and_then(|op| self.literal(op));
        literal(old).is_some_and(|old| Some(old) == literal(new))
    }

    fn lower_block(&mut self, block: BlockId) {
        let (mut earliest, mut pending) = (self.after_phis(self.links.numbers[&block]), Vec::new());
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
            let is_same = old == new || self.is_same_literal(old, new);
            let id = match link.role {
                Role::Move if self.is_same_literal(old, new) => continue,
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
                self.may_fold_further |= !is_same;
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
        let ir = self.ir;
        let around =
            ir[op].operands.iter().find_map(|operand| self.classes.get(operand)).copied().unwrap_or_default();
        let kind = if let Op::Elementwise { kind, .. } = *ir[op].op {
            Some(self.links.kinds[kind as usize])
        } else {
            None
        };
        let namesake = ir[result].named_after.filter(|&it| ir[it].ty == ir[result].ty);
        let id = self.name(
            result,
            kind.map_or(around, |kind| kind.class),
            namesake.and_then(|it| self.move_id(self.definer(it)?)),
        );
        self.classes.remove(&result);
        self.classes.extend((around != Class::PLAIN).then_some((result, around)));
        let ty = self.ty(result);
        let ty = self.globals.ty(&mut self.edit, ty);
        match kind {
            Some(kind) => kind.write(self.edit.before(before), ty, id, &operands),
            None => moves::write(self.edit.before(before), &ir[op].op, ty, id, &operands),
        }
        // Its operands may have undefined lanes, which the next run must see.
        self.may_fold_further |= kind.is_some();
    }

    /// Gives a new `value` an id with the decorations of `class`: that of its `namesake`, if that is free and has them.
    fn name(&mut self, value: Value, class: Class, namesake: Option<Id>) -> Id {
        let id = match (
            namesake.filter(|&id| self.program.class(id) == class),
            self.program.decorations.model(class),
        ) {
            (Some(id), _) => self.successor(id),
            (None, Some(model)) => self.edit.heir(model, Inherits::Decorations),
            (None, None) => self.edit.fresh_id(),
        };
        self.named.insert(value, Source { id, is_foreign: false });
        self.classes.extend((class != Class::PLAIN).then_some((value, class)));
        id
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
        if !is_foreign && !is_refused {
            return id;
        }
        let (at, is_live) = match self.definer(old) {
            Some(op) => (self.links.ops[op.index()].instruction, self.live[op.index()]),
            None => (self.links.phis[&old].instruction, self.named.contains_key(&old)),
        };
        let [ty, original] = [1, 2].map(|word| self.program.module[at].words[word]);
        if is_live {
            return original;
        }
        if let Some(&copy) = self.copies.get(&old) {
            return copy;
        }
        let copy = self.successor(original);
        let at = at.max(self.program.flow.block_of(at).map_or(at, |block| self.after_phis(block)));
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
