//! Keeps the ops without which a region in unknown syntax could be read otherwise than it was.
//!
//! The writer mends what a spelling can mend. Nothing that it could write tells an unknown parser that two
//! arguments differ or that braces hold a block, so there the engine must leave the text alone.

use super::opaque::OpenOp;
use super::scope::{Binding, Mention};
use super::{Reader, Result};
use crate::ir::{Def, Ir, Op, OpId, RegionId, Role, Value};
use crate::text::boundary::{self, Body};
use crate::text::token::Cursor;

/// A name for more values than this is not taken for that of an argument, which keeps reading linear.
const MAX_SHADOWED_VALUES: u32 = 64;

/// What cannot be judged until it is known which regions use values from above.
#[derive(Default)]
pub struct Guesses {
    /// The values whose names, in the header of an op, may also name arguments of this region.
    shadowed: Vec<(RegionId, Value)>,
    /// The values whose names this region defines again.
    pub hidden: Vec<(RegionId, Value)>,
}

impl Reader<'_> {
    /// In `x.isolated %a { ... }`, `%a` may name an argument. The region that has just opened reads it as
    /// one, named after the outer value, unless it turns out to use some other value from above.
    pub(super) fn suspect_of_shadowing(&mut self, mention: &Mention) {
        let (region, depth) = (self.frame.region, self.outer.len() as u32);
        let Some(outer) = self.scope.binding(mention.name).filter(|outer| outer.depth < depth) else {
            return;
        };
        self.guesses.shadowed.push((region, outer.first));
        let Some(&entry) = self.ir[region].blocks.first().filter(|_| outer.count <= MAX_SHADOWED_VALUES)
        else {
            return;
        };
        self.scope.bind(mention.name, Binding { first: Value::new(self.ir.values.len()), depth, ..outer });
        for namesake in (outer.first.index()..).take(outer.count as usize) {
            let argument = self.ir.add_argument(entry, None);
            self.ir[argument].named_after = Some(Value::new(namesake));
            self.source.values.push(self.source.values[namesake]);
        }
    }

    pub(super) fn is_guessed(&self, value: Value) -> bool {
        self.ir[value].named_after.is_some()
    }

    pub(super) fn settle_guesses(&mut self) -> Result {
        if self.guesses.shadowed.is_empty() && self.guesses.hidden.is_empty() {
            return Ok(());
        }
        let meant = self.drop_refuted_arguments()?;
        for &(region, value) in &self.guesses.shadowed {
            if !self.ir[region].traits.captures {
                keep_definer(&mut self.ir, meant[value.index()]);
                let holder = self.ir[region].parent;
                keep(&mut self.ir, holder);
            }
        }
        self.freeze_contradictions(&meant);
        Ok(())
    }

    /// A region that uses a value from above is not isolated, so it shadows nothing. Gives the users of its
    /// guessed arguments the outer values, and returns what each value was meant to be.
    fn drop_refuted_arguments(&mut self) -> Result<Vec<Value>> {
        let ir = &mut self.ir;
        let mut meant: Vec<Value> = Vec::with_capacity(ir.values.len());
        for value in (0..ir.values.len()).map(Value::new) {
            let outer = ir[value].named_after.filter(|_| ir[ir[ir.home(value)].region].traits.captures);
            meant.push(outer.map_or(value, |outer| meant[outer.index()]));
        }
        for block in &mut ir.blocks {
            block.arguments.retain(|&argument| meant[argument.index()] == argument);
        }
        for op in (0..self.ir.ops.len()).map(OpId::new) {
            let first_use = self.source.ops[op.index()].first_use as usize;
            for operand in 0..self.ir[op].operands.len() {
                let used = &mut self.source.uses[first_use + operand];
                let (guessed, value, at) = (used.value, meant[used.value.index()], used.extent);
                (used.value, self.ir[op].operands[operand]) = (value, value);
                if let Some(ty) = self.ir[guessed].ty {
                    self.use_as(op, at, value, ty)?;
                }
            }
        }
        Ok(meant)
    }

    /// Only an isolated region may define a name again. If the regions in between all seem to use values from
    /// above, some name in them was misread, so they stay as they are, with all that they use.
    fn freeze_contradictions(&mut self, meant: &[Value]) {
        let ir = &mut self.ir;
        let around =
            |ir: &Ir, region: RegionId| ir[region].parent.map_or(Ir::TOP, |op| ir[ir[op].block].region);
        let inner_regions = (1..ir.regions.len()).map(RegionId::new);
        // By region: its depth, and that of the outermost region whose values it can see.
        let mut depths = vec![(0u32, 0u32)];
        for region in inner_regions.clone() {
            let (depth, sight) = depths[around(ir, region).index()];
            depths.push((depth + 1, if ir[region].traits.captures { sight } else { depth + 1 }));
        }
        // By region: the least depth that is in doubt because of a definition in it.
        let mut doubts = vec![u32::MAX; ir.regions.len()];
        for &(region, hidden) in &self.guesses.hidden {
            let hidden = meant[hidden.index()];
            let (home, _) = depths[ir[ir.home(hidden)].region.index()];
            if depths[region.index()].1 <= home {
                let is_guessed = ir[hidden].named_after.is_some();
                doubts[region.index()] = doubts[region.index()].min(home + u32::from(!is_guessed));
                keep_definer(ir, hidden);
            }
        }
        for region in inner_regions.clone().rev() {
            let outer = around(ir, region).index();
            doubts[outer] = doubts[outer].min(doubts[region.index()]);
        }
        let mut is_frozen = vec![false];
        for region in inner_regions {
            let is_in_doubt = doubts[region.index()] <= depths[region.index()].0;
            is_frozen.push(is_in_doubt || is_frozen[around(ir, region).index()]);
            ir[region].traits.frozen |= is_in_doubt;
        }
        for op in (0..ir.ops.len()).map(OpId::new) {
            if is_frozen[ir[ir[op].block].region.index()] {
                keep(ir, Some(op));
                ir[op].operands.clone().into_iter().for_each(|value| keep_definer(ir, value));
            }
        }
    }

    /// Keeps an op of `region`, which has just closed, if its braces might otherwise come to hold
    /// what is read as a dictionary, or to lose their first block.
    pub(super) fn keep_opening(&mut self, op: &OpenOp, region: RegionId) {
        let blocks = &self.ir[region].blocks;
        let Some(&entry) = blocks.first().filter(|_| op.body != Body::Certain || blocks.len() > 1) else {
            return;
        };
        if self.source.blocks[entry.index()].follows_label(self.text) {
            return;
        }
        let has_arguments = self.ir[entry].arguments.first().is_some_and(|&first| !self.is_guessed(first));
        let may_be_empty =
            blocks.len() == 1 && op.body != Body::Possible && (has_arguments || !op.known.is_foreign);
        let mut blocks = vec![entry];
        while let Some(block) = blocks.pop() {
            let ops = &self.ir[block].ops;
            let (leading, rest) = ops.split_at(ops.iter().take_while(|&&op| self.may_go(op)).count());
            // A region may come to stand in the place of its op.
            let loops = leading.iter().flat_map(|&op| self.ir[op].regions.iter());
            blocks.extend(loops.filter_map(|&region| self.ir[region].blocks.first()));
            let rest = if block == entry {
                rest
            } else {
                &rest[..rest.iter().take_while(|&&op| self.ir[op].role != Role::Yield).count()]
            };
            let opens = match rest {
                [] => may_be_empty || block != entry,
                [first, later @ ..] => {
                    let is_followed = block == entry && later.iter().any(|&op| !self.may_go(op));
                    self.opens_region(*first, is_followed, op.body)
                }
            };
            if !opens {
                // The last one, because new ops come before old ones: a second run keeps the same.
                let instead =
                    if block == entry { rest.last().copied() } else { self.ir[self.ir[block].region].parent };
                let kept = leading.last().copied().or(instead);
                keep(&mut self.ir, kept);
            }
        }
    }

    /// Whether braces that start with `op` are read as a region.
    fn opens_region(&self, op: OpId, is_followed: bool, body: Body) -> bool {
        let text = self.source.ops[op.index()];
        let start = Cursor::new(self.text, text.start as usize);
        if start.range().end < text.end as usize {
            boundary::is_region(start, body)
        } else {
            is_followed || boundary::is_lone_op(start.slice(), body)
        }
    }

    fn may_go(&self, op: OpId) -> bool {
        let role = self.ir[op].role;
        *self.ir[op].op != Op::Opaque
            || !(matches!(role, Role::Unknown | Role::Yield | Role::Condition) || role.is_branch())
    }
}

fn keep_definer(ir: &mut Ir, value: Value) {
    if let Def::Result(op) = ir[value].def {
        keep(ir, Some(op));
    }
}

/// Keeps `op` and the ops around it, since unrolling one of those would replace it by copies.
pub fn keep(ir: &mut Ir, mut op: Option<OpId>) {
    while let Some(inner) = op.filter(|&op| !ir[op].kept) {
        ir[inner].kept = true;
        op = ir[ir[ir[inner].block].region].parent;
    }
}
