//! Opens and closes regions and their blocks.

use rustc_hash::FxHashMap;

use super::opaque::OpenOp;
use super::scope::{Mark, Mention};
use super::{Failure, Reader, Result};
use crate::ir::{BlockId, Ir, OpId, RegionId};
use crate::limits;
use crate::text::dialects::Known;
use crate::text::source::{Extent, ValueText};
use crate::text::token::{Cursor, Token};

/// A region that is being read.
pub struct Frame<'a> {
    /// The op that goes on when the region closes; `None` at the top.
    pub op: Option<OpenOp<'a>>,
    pub region: RegionId,
    block: Option<BlockId>,
    /// How far the scope had got when the region opened, and when its latest block did.
    pub opened: Mark,
    pub block_opened: Mark,
    /// The least depth of a definition that is used in it.
    pub reach: u32,
    /// Names from below this depth may be defined again, for an op in between may be isolated.
    pub shadows_below: u32,
    pub is_in_function: bool,
    /// Whether an op around it may let any op leave out its dialect.
    pub has_default_dialect: bool,
    labels: FxHashMap<&'a str, BlockId>,
    branches: Vec<(BlockId, Extent)>,
}

impl Frame<'_> {
    pub fn top() -> Self {
        Frame {
            op: None,
            region: Ir::TOP,
            block: Some(Ir::TOP_BLOCK),
            opened: Mark::default(),
            block_opened: Mark::default(),
            reach: u32::MAX,
            shadows_below: 0,
            is_in_function: false,
            has_default_dialect: false,
            labels: FxHashMap::default(),
            branches: Vec::new(),
        }
    }

    /// Whether it is a mere list of ops, outside all functions.
    pub fn is_plain(&self) -> bool {
        !self.is_in_function && self.labels.is_empty() && self.branches.is_empty()
    }
}

impl<'a> Reader<'a> {
    /// Opens a region of `op` at its brace, with arguments that the header named.
    pub(super) fn open_region(&mut self, op: OpenOp<'a>, arguments: &[Mention]) -> Result {
        let brace = self.cursor.range();
        self.expect(Token::OpenBrace, "`{` to open a region")?;
        let depth = self.outer.len() as u32 + 1;
        Failure::unless_within(limits::REGION_DEPTH, depth.into(), brace.clone())?;
        self.source.regions.push(brace.into());
        let may_shadow = !op.head.is_generic && !op.known.traits.captures;
        // Only in generic form does an empty region declare a function.
        let may_be_empty = arguments.is_empty() && (op.head.is_generic || !op.known.is_function);
        let frame = Frame {
            region: self.ir.add_region(Some(op.id), op.known.traits),
            is_in_function: self.frame.is_in_function || op.known.is_function,
            has_default_dialect: self.frame.has_default_dialect || op.known.has_own_dialect,
            op: Some(op),
            block: None,
            opened: self.scope.mark(),
            shadows_below: if may_shadow { depth } else { self.frame.shadows_below },
            ..Frame::top()
        };
        self.outer.push(std::mem::replace(&mut self.frame, frame));
        match self.cursor.token {
            Token::Label if arguments.is_empty() => {}
            Token::CloseBrace if may_be_empty => {}
            _ => _ = self.add_block(),
        }
        arguments.iter().try_for_each(|argument| self.add_argument(argument))
    }

    pub(super) fn close_region(&mut self) -> Result {
        self.link_successors()?;
        self.cursor.bump();
        let depth = self.outer.len() as u32;
        let frame = std::mem::replace(&mut self.frame, self.outer.pop().unwrap_or_else(Frame::top));
        self.scope.leave(frame.opened);
        self.source.regions[frame.region.index()].end = self.cursor.passed as u32;
        self.frame.reach = self.frame.reach.min(frame.reach);
        let Some(op) = frame.op else { return Ok(()) };
        self.ir[frame.region].traits.captures |= frame.reach < depth && !op.known.is_isolated;
        self.keep_opening(&op, frame.region);
        self.resume(op)
    }

    /// Notes that `op` uses a value of the open region, which came after it.
    pub(super) fn capture_up_from(&mut self, op: OpId) {
        let mut region = self.ir[self.ir[op].block].region;
        while let Some(parent) = self.ir[region].parent.filter(|_| region != self.frame.region) {
            if !self.ir[region].traits.captures {
                let name = Cursor::new(self.text, self.source.ops[parent.index()].name as usize).slice();
                self.ir[region].traits.captures = !Known::about(name.trim_matches('"')).is_isolated;
            }
            region = self.ir[self.ir[parent].block].region;
        }
    }

    pub(super) fn unclosed_region(&self) -> Failure {
        Failure::syntax(self.source.regions[self.frame.region.index()].range(), "this `{` is never closed")
    }

    #[inline]
    pub(super) fn open_block(&mut self) -> BlockId {
        self.frame.block.unwrap_or_else(|| self.add_block())
    }

    fn add_block(&mut self) -> BlockId {
        let block = self.ir.add_block(self.frame.region);
        self.source.blocks.push((self.cursor.passed..self.cursor.passed).into());
        self.frame.block = Some(block);
        self.frame.block_opened = self.scope.mark();
        block
    }

    fn add_argument(&mut self, argument: &Mention) -> Result {
        let block = self.open_block();
        let value = self.ir.add_argument(block, argument.ty);
        self.source.values.push(ValueText::UNNAMED);
        self.source.has_outer_values |= !self.frame.is_in_function;
        self.define(argument.as_definition(), value)
    }

    /// Reads `^name(%argument: type):`.
    pub(super) fn block_label(&mut self) -> Result {
        let (block, label) = (self.add_block(), self.cursor.slice());
        self.source.labels.push((block, self.cursor.start() as u32));
        if self.frame.labels.insert(label, block).is_some() {
            return Err(Failure::syntax(self.cursor.range(), format!("{label} is defined twice")));
        }
        self.cursor.bump();
        if self.cursor.eat(Token::OpenParen) {
            self.list_until(Token::CloseParen, |this| {
                let mut argument = this.mention()?;
                this.expect(Token::Colon, "`:` and the type of the argument")?;
                argument.ty = Some(this.ty()?);
                this.skip_location()?;
                this.add_argument(&argument)
            })?;
        }
        self.expect(Token::Colon, "`:` after the label of a block")?;
        self.source.blocks[block.index()] = (self.cursor.passed..self.cursor.passed).into();
        Ok(())
    }

    /// Reads the label of a block that the open one can branch to.
    pub(super) fn successor(&mut self) -> Result {
        let branch = (self.open_block(), self.cursor.range().into());
        self.frame.branches.push(branch);
        self.expect(Token::Label, "the label of a block")
    }

    pub(super) fn link_successors(&mut self) -> Result {
        for &(from, label) in &self.frame.branches {
            let name = &self.text[label.range()];
            let undefined = || Failure::syntax(label.range(), format!("this region has no block {name}"));
            self.ir[from].successors.push(*self.frame.labels.get(name).ok_or_else(undefined)?);
        }
        Ok(())
    }
}
