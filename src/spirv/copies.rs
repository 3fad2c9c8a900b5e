//! Removes each `OpCopyObject` that is only another name for its operand. The IR needs no op for that.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::edit::Edit;
use super::program::Program;

/// The module without such copies, if it has any.
pub fn forward(program: &Program) -> Option<Vec<u32>> {
    let (mut copies, mut originals) = (Vec::new(), FxHashMap::default());
    for (at, copy) in program.module.instructions.iter().enumerate() {
        if let (Some(Op::CopyObject), &[_, ty, result, operand]) = (copy.opcode, copy.words)
            && program.flow.block_of(at).is_some()
            && !program.is_pinned(at)
            && program.types.get(ty).is_some()
            && program.types.of(&program.module, operand).is_some()
            && program.class(result) == program.class(operand)
        {
            originals.insert(result, originals.get(&operand).copied().unwrap_or(operand));
            copies.push(at);
        }
    }
    if copies.is_empty() {
        return None;
    }
    let mut edit = Edit::new(&program.module);
    edit.substitute(&originals);
    copies.into_iter().for_each(|copy| edit.remove(copy));
    edit.finish()
}
