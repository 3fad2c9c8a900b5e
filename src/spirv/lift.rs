//! Builds the IR of a module's moves, and of the lanewise arithmetic and the phis of the functions that have some.
//!
//! Other instructions appear only where they touch one of those: as a *source* of its operand, or as a *reader* of
//! its result. Moves fold only with moves of the same decorations. The engine needs no notion of that,
//! because each class of decorations gets sources of its own, and sees the moves of another class through an
//! opaque *bridge*. A dynamic index gets its type `index` in the same way.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::Op as Opcode;

use super::arithmetic::Kind;
use super::decorations::Class;
use super::flow::Function;
use super::module::Id;
use super::moves::Move;
use super::program::Program;
use super::types::{extend, is_integer};
use crate::ir::{
    self, BlockId, Constant, Ir, Op, OpId, Origin, Position, RegionTraits, Type, TypeKind, Value,
};

/// What ties the IR to the words that it came from.
#[derive(Default)]
pub struct Links {
    /// By input op.
    pub ops: Vec<Link>,
    /// The values of sources.
    pub sources: FxHashMap<Value, Source>,
    /// The opaque values that guarded moves see in place of an `OpUndef`.
    pub undefined: FxHashSet<Value>,
    /// The blocks in the order of the module, in which dominators come first.
    pub blocks: Vec<BlockId>,
    /// By block: its number in the module.
    pub numbers: FxHashMap<BlockId, usize>,
    /// The other way round.
    pub lifted: FxHashMap<usize, BlockId>,
    /// By block: the arguments that its phis have become.
    pub arguments: FxHashMap<BlockId, Vec<Value>>,
    /// By the argument that each has become.
    pub phis: FxHashMap<Value, Phi>,
    /// Those of the arithmetic, by their numbers.
    pub kinds: IndexSet<Kind, FxBuildHasher>,
    /// The values whose moves have decorations.
    pub classes: FxHashMap<Value, Class>,
}

pub struct Phi {
    pub instruction: usize,
    /// In its own order.
    pub inputs: Uses,
}

/// What is not lifted as it would be.
pub struct Restraints {
    /// By instruction: whether a move must not take its [undefined](super::undefined) lanes for poison.
    pub guarded: Vec<bool>,
    /// By instruction: whether arithmetic or a phi stays out.
    pub left_out: Vec<bool>,
}

pub struct Link {
    pub role: Role,
    /// Its own instruction, or the one whose result it stands for.
    pub instruction: usize,
    pub uses: Uses,
}

/// For each operand: the offset of the word that names it, and its value before the engine ran.
pub type Uses = SmallVec<[(usize, Value); 2]>;

/// Ops of one instruction are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A function or a literal, which is no instruction of a block.
    Outside,
    /// A move, or arithmetic.
    Move,
    Reader,
    /// The reader that ends a block. It also passes on the inputs of the phis.
    Terminator,
    Source,
    Bridge,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub id: Id,
    /// Whether it has other decorations than the moves that use it.
    pub is_foreign: bool,
}

pub fn lift(program: &Program, restraints: &Restraints) -> (Ir, Links) {
    let mut lifter = Lifter {
        program,
        restraints,
        uses: program.count_uses(),
        ir: Ir::default(),
        links: Links::default(),
        moves: vec![None; program.module.instructions.len()],
        first_block: 0,
        blocks: Vec::new(),
        views: FxHashMap::default(),
        literals: FxHashMap::default(),
        undefined: FxHashMap::default(),
    };
    program.flow.functions.iter().for_each(|function| lifter.lift_function(function));
    (lifter.ir, lifter.links)
}

struct Lifter<'m> {
    program: &'m Program<'m>,
    restraints: &'m Restraints,
    /// By instruction.
    uses: Vec<u32>,
    ir: Ir,
    links: Links,
    /// By instruction: the result of one that is lifted.
    moves: Vec<Option<Value>>,
    /// The number of the current function's entry block.
    first_block: usize,
    /// The current function's blocks, apart from the unreachable ones.
    blocks: Vec<Option<BlockId>>,
    /// What an id is to the current function's moves of one class, as an operand of one type.
    views: FxHashMap<(Id, Class, Type), Value>,
    literals: FxHashMap<(Op, Type), Value>,
    undefined: FxHashMap<(Class, Type), Value>,
}

impl Lifter<'_> {
    fn lift_function(&mut self, function: &Function) {
        let Program { module, flow, types, .. } = self.program;
        let reachable = || function.blocks.clone().filter(|&block| flow[block].is_reachable());
        let kept = self.used_by_unreachable_code(function);
        let body = || reachable().flat_map(|block| flow[block].body());
        let may_change = |at: usize| {
            let is_usable = module[at]
                .result_type
                .and_then(|ty| types.get(ty))
                .is_some_and(|ty| !types.is_storage_only(ty));
            is_usable && !self.program.is_pinned(at) && !kept.contains(&module[at].words[2])
        };
        let read = |at: usize| Some((at, self.guard(at, Move::read(module, types, &module[at]).ok()??)?));
        let mut moves =
            body().filter(|&at| may_change(at)).filter_map(read).collect::<Vec<_>>().into_iter().peekable();
        if moves.peek().is_none() {
            return;
        }
        // What is dead stays, unless it is a move.
        let is_wanted = |&at: &usize| self.uses[at] > 0 && !self.restraints.left_out[at] && may_change(at);
        let others: Vec<usize> = body().filter(is_wanted).collect();
        self.open(function);
        others.iter().filter(|&&at| module[at].is(Opcode::Phi)).for_each(|&at| self.lift_phi(at));
        let mut others = others.into_iter().peekable();
        for at in body() {
            let is_wanted = others.next_if_eq(&at).is_some();
            if let Some((_, (found, undefined))) = moves.next_if(|&(next, _)| next == at) {
                self.lift_move(at, found, &undefined, self.program.class(module[at].words[2]));
            } else if is_wanted
                && let Some(found) =
                    Kind::read(self.program, &module[at], |it| self.links.kinds.insert_full(it).0 as u32)
            {
                self.lift_move(
                    at,
                    found,
                    &[],
                    self.program.decorations.around(self.program.class(module[at].words[2])),
                );
            }
        }
        reachable().for_each(|block| self.lift_readers(block));
        for &block in self.blocks.iter().flatten() {
            let links = &self.links.ops;
            self.ir[block].ops.sort_by_key(|op| (links[op.index()].instruction, links[op.index()].role));
            self.links.blocks.push(block);
        }
        reachable().for_each(|block| self.pass_inputs(block));
    }

    /// Makes a phi an argument of its block. One of integers may be a counter, or an operand that must stay computed.
    fn lift_phi(&mut self, at: usize) {
        let Program { module, flow, types, decorations, .. } = self.program;
        let (Some(block), &[_, ty, id, ..]) = (flow.block_of(at), module[at].words) else { return };
        let is_known = |&parent: &usize| {
            let end = &module[flow[parent].terminator()];
            flow[parent].is_reachable() && end.opcode.is_some() && end.unknown.is_empty()
        };
        let parents = &flow[block].predecessors;
        if let Some(ty) = types.get(ty).filter(|&ty| !is_integer(ty) && decorations.suit_a_phi(id))
            && !parents.is_empty()
            && parents.iter().all(is_known)
        {
            let argument = self.ir.add_argument(self.block(block), Some(ty));
            self.moves[at] = Some(argument);
            self.links.arguments.entry(self.ir.home(argument)).or_default().push(argument);
            self.note_class(argument, self.program.class(id));
            self.links.phis.insert(argument, Phi { instruction: at, inputs: Uses::new() });
        }
    }

    /// Gives the terminators before a block the inputs of its phis. Blocks must come in order, as successors do.
    fn pass_inputs(&mut self, number: usize) {
        for argument in self.ir[self.block(number)].arguments.clone() {
            for at in 0..self.links.phis.get(&argument).map_or(0, |phi| phi.inputs.len()) {
                let (offset, value) = self.links.phis[&argument].inputs[at];
                let parent = self.block(self.program.block(self.program.module.words[offset + 1]));
                let terminator = self.ir[parent].ops[self.ir[parent].ops.len() - 1];
                self.ir[terminator].operands.push(value);
            }
        }
    }

    fn note_class(&mut self, value: Value, class: Class) {
        self.links.classes.extend((class != Class::PLAIN).then_some((value, class)));
    }

    fn class(&self, value: Value) -> Class {
        self.links.classes.get(&value).copied().unwrap_or_default()
    }

    /// Unreachable code is not lifted, so the ids that it names stay as they are.
    fn used_by_unreachable_code(&self, function: &Function) -> FxHashSet<Id> {
        let Program { module, flow, .. } = self.program;
        let mut ids = FxHashSet::default();
        let blocks = &flow.blocks[function.blocks.clone()];
        if blocks.iter().all(|block| block.is_reachable()) {
            return ids;
        }
        for block in blocks {
            for instruction in &module.instructions[block.instructions.start..=block.terminator()] {
                if !block.is_reachable() {
                    ids.extend(module.uses(instruction).map(|(_, id)| id));
                } else if instruction.is(Opcode::Phi) {
                    let inputs = instruction.phi_inputs().iter();
                    ids.extend(
                        inputs.filter(|it| !flow[self.program.block(it[1])].is_reachable()).map(|it| it[0]),
                    );
                }
            }
        }
        ids
    }

    fn open(&mut self, function: &Function) {
        let owner = self.add(Ir::TOP_BLOCK, Op::Opaque, None, Role::Outside, 0, Uses::new());
        let region =
            self.ir.add_region(Some(owner), RegionTraits { ordered: true, ..RegionTraits::default() });
        let blocks = &self.program.flow.blocks[function.blocks.clone()];
        self.first_block = function.blocks.start;
        self.blocks =
            blocks.iter().map(|block| block.is_reachable().then(|| self.ir.add_block(region))).collect();
        for (number, block) in function.blocks.clone().zip(blocks).filter(|(_, block)| block.is_reachable()) {
            let lifted = self.block(number);
            self.links.numbers.insert(lifted, number);
            self.links.lifted.insert(number, lifted);
            self.ir[lifted].successors = block.successors.iter().map(|&next| self.block(next)).collect();
        }
        self.views.clear();
        self.literals.clear();
        self.undefined.clear();
    }

    fn block(&self, number: usize) -> BlockId {
        self.blocks[number - self.first_block].expect("what reachable code names is reachable")
    }

    /// The block of an instruction. Parameters and globals count as part of the entry.
    fn home(&self, instruction: usize) -> BlockId {
        self.block(self.program.flow.block_of(instruction).unwrap_or(self.first_block))
    }

    fn add(
        &mut self,
        block: BlockId,
        op: Op,
        ty: Option<Type>,
        role: Role,
        instruction: usize,
        uses: Uses,
    ) -> OpId {
        let operands = uses.iter().map(|&(_, value)| value).collect();
        self.links.ops.push(Link { role, instruction, uses });
        let op = self.ir.make_op(block, op, operands, ty.map(Some), Origin::Input);
        self.ir[block].ops.push(op);
        op
    }

    fn add_value(&mut self, op: Op, ty: Type, role: Role, instruction: usize, uses: Uses) -> Value {
        let op = self.add(self.home(instruction), op, Some(ty), role, instruction, uses);
        self.ir[op].results.get(0).expect("it was given a type")
    }

    /// The move as it is lifted, and the places of the operands that are opaque undefined values. A guarded
    /// shuffle takes the components without a source from one of those, and is not lifted if it can spare none.
    fn guard(&self, at: usize, mut found: Move) -> Option<(Move, Vec<usize>)> {
        if !self.restraints.guarded[at] {
            return Some((found, Vec::new()));
        }
        let words = self.program.module[at].words;
        let is_undefined =
            |&&(place, ty): &&(usize, Type)| self.program.literal(words[place]) == Some((Op::Poison, ty));
        let mut undefined: Vec<usize> = found.operands.iter().filter(is_undefined).map(|it| it.0).collect();
        if let Op::Shuffle(mask) = &mut found.op
            && mask.contains(&Position::POISON)
        {
            let width = found.operands[0].1.dims()[0].size as i64;
            if undefined.is_empty() {
                (words[3] == words[4]).then(|| undefined.push(4))?;
                *mask = mask.iter().map(|&pick| if pick < width { pick } else { pick - width }).collect();
            }
            let spare = if undefined[0] == 3 { 0 } else { width };
            *mask = mask.iter().map(|&pick| if pick == Position::POISON { spare } else { pick }).collect();
        }
        Some((found, undefined))
    }

    fn lift_move(&mut self, at: usize, found: Move, undefined: &[usize], class: Class) {
        let instruction = &self.program.module[at];
        let lift_operand = |(place, ty)| {
            let value = match undefined.contains(&place) {
                true => self.opaque_undefined(class, ty),
                false => self.operand(instruction.words[place], class, ty),
            };
            (instruction.offset + place, value)
        };
        let uses = found.operands.into_iter().map(lift_operand).collect();
        let result = self.add_value(found.op, found.result, Role::Move, at, uses);
        self.moves[at] = Some(result);
        self.note_class(result, class);
    }

    fn opaque_undefined(&mut self, class: Class, ty: Type) -> Value {
        let entry = self.block(self.first_block);
        let value =
            *self.undefined.entry((class, ty)).or_insert_with(|| self.ir.add_argument(entry, Some(ty)));
        self.links.undefined.insert(value);
        self.note_class(value, class);
        value
    }

    fn operand(&mut self, id: Id, class: Class, ty: Type) -> Value {
        let definer = self.program.definer(id);
        let is_foreign = self.program.class(id) != class;
        if let Some(value) =
            self.moves[definer].filter(|&it| self.class(it) == class && self.ir[it].ty == Some(ty))
        {
            return value;
        }
        if let Some(&value) = self.views.get(&(id, class, ty)) {
            return value;
        }
        let value = if let Some(moved) = self.moves[definer] {
            let uses = Uses::from_slice(&[(self.program.module[definer].offset + 2, moved)]);
            self.add_value(Op::Opaque, ty, Role::Bridge, definer, uses)
        } else if let Some(literal) = self.literal(id, ty) {
            return *self.views.entry((id, class, ty)).or_insert(literal);
        } else {
            self.source(definer, Source { id, is_foreign }, ty)
        };
        self.views.insert((id, class, ty), value);
        self.note_class(value, class);
        value
    }

    fn literal(&mut self, id: Id, ty: Type) -> Option<Value> {
        let op = match (self.program.literal(id)?, ty.kind()) {
            ((Op::Constant(Constant::Splat(bits)), declared), TypeKind::Index) => {
                Op::Constant(Constant::Splat(extend(&bits, declared).into()))
            }
            // An undefined index is some index, where a poison one would spoil every lane.
            (_, TypeKind::Index) => return None,
            ((op, _), _) => op,
        };
        let key = (op, ty);
        let known = self.literals.get(&key).copied();
        let value = known.unwrap_or_else(|| self.add_value(key.0.clone(), ty, Role::Outside, 0, Uses::new()));
        self.literals.insert(key, value);
        Some(value)
    }

    fn source(&mut self, definer: usize, source: Source, ty: Type) -> Value {
        let value = if self.program.flow.block_of(definer).is_none() {
            self.ir.add_argument(self.home(definer), Some(ty))
        } else {
            self.add_value(Op::Opaque, ty, Role::Source, definer, Uses::new())
        };
        self.links.sources.insert(value, source);
        value
    }

    /// Adds the readers of a block. A phi reads each input at the end of the block that it comes from.
    fn lift_readers(&mut self, number: usize) {
        let Program { module, flow, .. } = self.program;
        let moved = |lifter: &Self, (offset, id)| Some((offset, lifter.moves[lifter.program.definer(id)]?));
        for at in flow[number].body() {
            let instruction = &module[at];
            if let Some(argument) = self.moves[at].filter(|_| instruction.is(Opcode::Phi)) {
                let (class, ty) = (self.class(argument), self.ir[argument].ty.expect("it was given a type"));
                let offsets = (instruction.offset + 3..).step_by(2).zip(instruction.phi_inputs());
                let inputs =
                    offsets.map(|(offset, &[id, _])| (offset, self.operand(id, class, ty))).collect();
                self.links.phis.insert(argument, Phi { instruction: at, inputs });
            } else if instruction.is(Opcode::Phi) {
                for (input, &[value, parent]) in instruction.phi_inputs().iter().enumerate() {
                    if let Some(found) = moved(self, (instruction.offset + 3 + 2 * input, value)) {
                        let end = flow[self.program.block(parent)].body().end;
                        self.add(
                            self.home(end),
                            Op::Opaque,
                            None,
                            Role::Reader,
                            end,
                            Uses::from_slice(&[found]),
                        );
                    }
                }
            } else if self.moves[at].is_none() {
                let uses: Uses = module.uses(instruction).filter_map(|found| moved(self, found)).collect();
                if !uses.is_empty() {
                    self.add(self.block(number), Op::Opaque, None, Role::Reader, at, uses);
                }
            }
        }
        let uses = module.uses(&module[flow[number].terminator()]).filter_map(|it| moved(self, it)).collect();
        let terminator =
            self.add(self.block(number), Op::Opaque, None, Role::Terminator, flow[number].body().end, uses);
        if !flow[number].successors.is_empty() {
            self.ir[terminator].role = ir::Role::Branch;
        }
    }
}
