//! Removes each `OpCopyObject` that is only another name for its operand. The IR needs no op for that.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::aggregates::is_aggregate;
use super::computed::refuses;
use super::edit::Edit;
use super::program::Program;

/// The module without such copies, if it has any. One stays for the operands that refuse its constant.
pub fn forward(program: &Program) -> Option<Vec<u32>> {
    let (mut copies, mut originals) = (Vec::new(), FxHashMap::default());
    for (at, copy) in program.module.instructions.iter().enumerate() {
        if let (Some(Op::CopyObject), &[_, ty, result, operand]) = (copy.opcode, copy.words)
            && program.flow.block_of(at).is_some()
            && !program.is_pinned(at)
            && (program.types.get(ty).is_some() || program.module.definition(ty).is_some_and(is_aggregate))
            && program.module.definition(operand).is_some_and(|it| it.result_type == Some(ty))
            && program.class(result) == program.class(operand)
        {
            originals.insert(result, originals.get(&operand).copied().unwrap_or(operand));
            copies.push((at, result));
        }
    }
    if copies.is_empty() {
        return None;
    }
    let mut edit = Edit::new(&program.module);
    edit.substitute(&originals);
    let mut needed = FxHashSet::default();
    for (offset, id) in program.module.instructions.iter().flat_map(|user| program.module.uses(user)) {
        let constant = originals.get(&id).and_then(|&original| program.integer(original));
        if constant.is_some_and(|value| refuses(program, offset, value)) {
            edit.set_word(offset, id);
            needed.insert(id);
        }
    }
    copies.into_iter().filter(|(_, result)| !needed.contains(result)).for_each(|(at, _)| edit.remove(at));
    edit.finish()
}
