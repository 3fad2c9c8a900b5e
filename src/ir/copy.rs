//! Copies ops with all that they hold.

use rustc_hash::FxHashMap;

use super::{BlockId, Ir, OpId, Origin, Value};

impl Ir {
    /// Copies `op` and all that it holds, for `block`, and tells `copied` of each value and its copy. The copies still
    /// have the operands of the originals.
    pub fn copy_tree(&mut self, op: OpId, block: BlockId, copied: &mut impl FnMut(Value, Value)) -> OpId {
        let root = self.copy_op(op, block, copied);
        let mut pending = Vec::from_iter((!self[op].regions.is_empty()).then_some((op, root)));
        while let Some((original, copy)) = pending.pop() {
            for &region in self[original].regions.clone().iter() {
                let new_region = self.add_region(Some(copy), self[region].traits);
                self[new_region].data_layout = self[region].data_layout;
                let blocks = self[region].blocks.clone();
                let new_blocks: FxHashMap<BlockId, BlockId> =
                    blocks.iter().map(|&block| (block, self.add_block(new_region))).collect();
                for block in blocks {
                    let (old, new) = (self[block].clone(), new_blocks[&block]);
                    self[new].successors = old.successors.iter().map(|next| new_blocks[next]).collect();
                    self[new].is_reshaped = old.is_reshaped;
                    for argument in old.arguments {
                        let new_argument = self.add_argument(new, self[argument].ty);
                        self[new_argument].named_after = Some(argument);
                        copied(argument, new_argument);
                    }
                    for inner in old.ops {
                        let new_inner = self.copy_op(inner, new, copied);
                        self[new].ops.push(new_inner);
                        pending.push((inner, new_inner));
                    }
                }
            }
        }
        root
    }

    fn copy_op(&mut self, op: OpId, block: BlockId, copied: &mut impl FnMut(Value, Value)) -> OpId {
        let original = self[op].clone();
        let origin = if original.origin == Origin::Input { Origin::CopyOf(op) } else { original.origin };
        let types: Vec<_> = original.results.iter().map(|result| self[result].ty).collect();
        let copy = self.make_op(block, original.op, original.operands, types, origin);
        let new = &mut self[copy];
        (new.annotated, new.kept) = (original.annotated, original.kept);
        (new.role, new.is_reshaped) = (original.role, original.is_reshaped);
        for (old, new) in original.results.iter().zip(self[copy].results.iter()) {
            self[new].named_after = Some(old);
            copied(old, new);
        }
        copy
    }
}
