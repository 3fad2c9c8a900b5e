//! Builds the IR of a module's moves.
//!
//! Other instructions appear only where they touch a move: as a *source* of its operand, or as a *reader* of
//! its result. Moves fold only with moves of the same decorations. The engine needs no notion of that,
//! because each class of decorations gets sources of its own, and sees the moves of another class through an
//! opaque *bridge*. A dynamic index gets its type `index` in the same way.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::Op as Opcode;

use super::decorations::Class;
use super::flow::Function;
use super::module::Id;
use super::moves::Move;
use super::program::Program;
use super::types::extend;
use crate::ir::{BlockId, Constant, Ir, Op, OpId, Origin, Position, RegionTraits, Type, TypeKind, Value};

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
    Move,
    Reader,
    Source,
    Bridge,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub id: Id,
    /// Whether it has other decorations than the moves that use it.
    pub is_foreign: bool,
}

/// `guarded` says, by instruction, whether a move must not take its [undefined](super::undefined) lanes for poison.
pub fn lift(program: &Program, guarded: &[bool]) -> (Ir, Links) {
    let mut lifter = Lifter {
        program,
        guarded,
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
    guarded: &'m [bool],
    ir: Ir,
    links: Links,
    /// By instruction: the result of a move.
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
        let mut is_open = false;
        for at in reachable().flat_map(|block| flow[block].body()) {
            if let Ok(Some(found)) = Move::read(module, types, &module[at])
                && !types.is_storage_only(found.result)
                && !self.program.is_pinned(at)
                && !kept.contains(&module[at].words[2])
                && let Some((found, undefined)) = self.guard(at, found)
            {
                if !std::mem::replace(&mut is_open, true) {
                    self.open(function);
                }
                self.lift_move(at, found, &undefined);
            }
        }
        if is_open {
            reachable().for_each(|block| self.lift_readers(block));
            for &block in self.blocks.iter().flatten() {
                let links = &self.links.ops;
                self.ir[block].ops.sort_by_key(|op| (links[op.index()].instruction, links[op.index()].role));
                self.links.blocks.push(block);
            }
        }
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
        if !self.guarded[at] {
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

    fn lift_move(&mut self, at: usize, found: Move, undefined: &[usize]) {
        let instruction = &self.program.module[at];
        let class = self.program.class(instruction.words[2]);
        let lift_operand = |(place, ty)| {
            let value = match undefined.contains(&place) {
                true => self.opaque_undefined(class, ty),
                false => self.operand(instruction.words[place], class, ty),
            };
            (instruction.offset + place, value)
        };
        let uses = found.operands.into_iter().map(lift_operand).collect();
        self.moves[at] = Some(self.add_value(found.op, found.result, Role::Move, at, uses));
    }

    fn opaque_undefined(&mut self, class: Class, ty: Type) -> Value {
        let entry = self.block(self.first_block);
        let value =
            *self.undefined.entry((class, ty)).or_insert_with(|| self.ir.add_argument(entry, Some(ty)));
        self.links.undefined.insert(value);
        value
    }

    fn operand(&mut self, id: Id, class: Class, ty: Type) -> Value {
        let definer = self.program.definer(id);
        let is_foreign = self.program.class(id) != class;
        if let Some(value) = self.moves[definer].filter(|&it| !is_foreign && self.ir[it].ty == Some(ty)) {
            return value;
        }
        if let Some(&value) = self.views.get(&(id, class, ty)) {
            return value;
        }
        let value = if let Some(moved) = self.moves[definer] {
            let uses = Uses::from_slice(&[(self.program.module[definer].offset + 2, moved)]);
            self.add_value(Op::Opaque, ty, Role::Bridge, definer, uses)
        } else if let Some(literal) = self.literal(id, ty) {
            literal
        } else {
            self.source(definer, Source { id, is_foreign }, ty)
        };
        self.views.insert((id, class, ty), value);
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
        // No new instruction may come before a phi, and no op can come before a block's argument.
        let value = if self.program.flow.block_of(definer).is_none()
            || self.program.module[definer].is(Opcode::Phi)
        {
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
            if instruction.is(Opcode::Phi) {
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
        self.add(self.block(number), Op::Opaque, None, Role::Reader, flow[number].body().end, uses);
    }
}
