//! Groups instructions into functions and blocks, and works out which blocks dominate which.

use std::ops::{Index, Range};

use rspirv::grammar::reflect;
use smallvec::SmallVec;
use spirv::Op;

use super::error::{Result, SpirvError};
use super::module::{Id, Instruction, Module};
use crate::ir::DominatorTree;

/// The control flow of a module. Blocks are known by their number, which runs through all functions.
pub struct Flow {
    pub functions: Vec<Function>,
    pub blocks: Vec<Block>,
    /// By instruction.
    places: Vec<Place>,
}

pub struct Function {
    pub instructions: Range<usize>,
    pub blocks: Range<usize>,
}

#[derive(Default)]
pub struct Block {
    pub label: Id,
    /// From its label up to its terminator, which is not included.
    pub instructions: Range<usize>,
    /// Its `OpSelectionMerge` or `OpLoopMerge`.
    pub merge: Option<usize>,
    /// Sorted, and each once.
    pub successors: SmallVec<[usize; 2]>,
    /// Sorted, and each once.
    pub predecessors: SmallVec<[usize; 2]>,
    /// The blocks that it dominates, numbered in preorder of the dominator tree. Empty if it is unreachable.
    dominated: Range<u32>,
}

/// Where an instruction stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Global,
    /// In a function but in none of its blocks, like a parameter.
    Function,
    Block(u32),
}

impl Flow {
    pub fn new(module: &Module) -> Result<Self> {
        let places = vec![Place::Global; module.instructions.len()];
        let mut flow = Flow { functions: Vec::new(), blocks: Vec::new(), places };
        let mut at = 0;
        while let Some(instruction) = module.instructions.get(at) {
            at = match instruction.opcode {
                Some(Op::Function) => flow.read_function(module, at)?,
                Some(opcode) if opcode.is_control_flow() || opcode == Op::FunctionEnd => {
                    return Err(instruction.malformed("is outside any function"));
                }
                _ => at + 1,
            };
        }
        Ok(flow)
    }

    /// Returns the number of the instruction after the function.
    fn read_function(&mut self, module: &Module, start: usize) -> Result<usize> {
        let first_block = self.blocks.len();
        let mut at = start + 1;
        loop {
            let instruction = within_function(module, at)?;
            self.places[at] = Place::Function;
            at = match instruction.opcode {
                Some(Op::FunctionEnd) => break,
                Some(Op::Label) => self.read_block(module, at)?,
                Some(Op::FunctionParameter) if self.blocks.len() == first_block => at + 1,
                None | Some(Op::Line | Op::NoLine | Op::ExtInst) => at + 1,
                Some(_) => return Err(instruction.malformed("is in a function but outside any block")),
            };
        }
        let function = Function { instructions: start..at + 1, blocks: first_block..self.blocks.len() };
        if !function.blocks.is_empty() {
            self.connect(module, &function)?;
            self.number_dominators(module, function.blocks.clone())?;
        }
        self.functions.push(function);
        Ok(at + 1)
    }

    fn read_block(&mut self, module: &Module, start: usize) -> Result<usize> {
        let (mut merge, mut last) = (None, start);
        for at in start + 1.. {
            let instruction = within_function(module, at)?;
            match instruction.opcode {
                Some(Op::Line | Op::NoLine) => continue,
                // An instruction that we do not know may be a terminator.
                Some(Op::Label | Op::FunctionEnd) if module[last].opcode.is_none() => break,
                Some(Op::Label | Op::FunctionEnd | Op::Function) => {
                    return Err(instruction.malformed("follows a block that has no terminator"));
                }
                _ => last = at,
            }
            if merge.is_some() && !instruction.opcode.is_none_or(reflect::is_branch) {
                return Err(instruction.malformed("stands between a merge instruction and its branch"));
            }
            match instruction.opcode {
                Some(Op::SelectionMerge | Op::LoopMerge) => merge = Some(at),
                Some(opcode) if reflect::is_block_terminator(opcode) => break,
                _ => {}
            }
        }
        self.places[start..=last].fill(Place::Block(self.blocks.len() as u32));
        let label = module[start].words[1];
        self.blocks.push(Block { label, instructions: start..last, merge, ..Block::default() });
        Ok(last + 1)
    }

    fn connect(&mut self, module: &Module, function: &Function) -> Result<()> {
        for block in function.blocks.clone() {
            let local = |id| self.labelled(module, id).filter(|target| function.blocks.contains(target));
            let targets = |instruction: &Instruction, skip| -> Result<SmallVec<[usize; 2]>> {
                let stray =
                    |id| instruction.invalid(format_args!("names %{id}, which is no block of its function"));
                module
                    .uses(instruction)
                    .skip(skip)
                    .map(|(_, id)| local(id).ok_or_else(|| stray(id)))
                    .collect()
            };
            if let Some(merge) = self[block].merge {
                targets(&module[merge], 0)?;
            }
            let terminator = &module[self[block].terminator()];
            let mut successors = match terminator.opcode {
                Some(Op::Branch) => targets(terminator, 0)?,
                Some(Op::BranchConditional | Op::Switch) => targets(terminator, 1)?,
                _ => SmallVec::new(),
            };
            if successors.contains(&function.blocks.start) {
                return Err(terminator.invalid("targets the entry block of its function"));
            }
            let guessed = terminator.unknown.iter().filter_map(|&id| local(id));
            successors.extend(guessed.filter(|&target| target != function.blocks.start));
            successors.sort_unstable();
            successors.dedup();
            successors.iter().for_each(|&next| self.blocks[next].predecessors.push(block));
            self.blocks[block].successors = successors;
        }
        Ok(())
    }

    fn number_dominators(&mut self, module: &Module, blocks: Range<usize>) -> Result<()> {
        let first = blocks.start;
        let blocks = &mut self.blocks[blocks];
        let edges = |block: &Block| block.successors.iter().map(|next| next - first).collect();
        let children = DominatorTree::of_graph(&blocks.iter().map(edges).collect::<Vec<_>>()).children;
        let mut sizes = vec![1; blocks.len()];
        for (parent, children) in children.iter().enumerate().rev() {
            if let Some(&early) = children.iter().find(|&&child| child < parent) {
                let (label, dominator) = (&module[blocks[early].instructions.start], blocks[parent].label);
                return Err(label.invalid(format_args!("comes before its dominator %{dominator}")));
            }
            sizes[parent] += children.iter().map(|&child| sizes[child]).sum::<u32>();
        }
        blocks[0].dominated = first as u32..first as u32 + sizes[0];
        for (parent, children) in children.iter().enumerate() {
            let mut next = blocks[parent].dominated.start + 1;
            for &child in children {
                blocks[child].dominated = next..next + sizes[child];
                next += sizes[child];
            }
        }
        Ok(())
    }

    pub fn place(&self, instruction: usize) -> Place {
        self.places[instruction]
    }

    pub fn block_of(&self, instruction: usize) -> Option<usize> {
        if let Place::Block(block) = self.places[instruction] { Some(block as usize) } else { None }
    }

    /// The block whose label is `id`.
    pub fn labelled(&self, module: &Module, id: Id) -> Option<usize> {
        self.block_of(module.definer(id)?).filter(|&block| self[block].label == id)
    }

    /// Whether `block` is reachable, and only through `dominator`.
    pub fn dominates(&self, dominator: usize, block: usize) -> bool {
        self[block].is_reachable() && self[dominator].dominated.contains(&self[block].dominated.start)
    }
}

impl Index<usize> for Flow {
    type Output = Block;

    fn index(&self, block: usize) -> &Block {
        &self.blocks[block]
    }
}

impl Block {
    pub fn terminator(&self) -> usize {
        self.instructions.end
    }

    /// Its instructions after the label and before the merge instruction or terminator.
    pub fn body(&self) -> Range<usize> {
        self.instructions.start + 1..self.merge.unwrap_or(self.terminator())
    }

    pub fn is_reachable(&self) -> bool {
        !self.dominated.is_empty()
    }
}

fn within_function<'m, 'a>(module: &'m Module<'a>, at: usize) -> Result<&'m Instruction<'a>> {
    let truncated = || SpirvError::malformed(module.words.len(), "the module ends inside a function");
    module.instructions.get(at).ok_or_else(truncated)
}
