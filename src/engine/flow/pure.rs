//! Merges opaque ops that have no effect, and reads sizes off those that are given some.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::editor::Editor;
use super::loops::constant;
use crate::engine::options::{GIVEN_SIZE, SAME_OP};
use crate::ir::{Ir, Op, OpId, Operands, Order, Role, Value};

/// The pure ops that have been seen.
#[derive(Default)]
pub struct Twins {
    /// The first op over some operands, until there is a second. Few have one, so few need spelling out.
    unspelled: FxHashMap<Operands, Option<OpId>>,
    /// Those that may be in scope, the innermost last.
    spelled: FxHashMap<(Operands, String), SmallVec<[OpId; 1]>>,
}

impl Twins {
    #[inline]
    pub fn visit(&mut self, editor: &mut Editor, order: &Order, id: OpId) {
        let op = &editor.ir[id];
        if !(op.role.is_pure() || matches!(*op.op, Op::Dim(_)))
            || op.annotated
            || op.kept
            || !op.regions.is_empty()
            || order.is_frozen(op.block)
        {
            return;
        }
        if op.role.is_pure() {
            self.merge(editor, order, id);
        } else if let Some((size, result)) = given_size(editor.ir, order, id).zip(op.results.get(0))
            && editor.options.allows(GIVEN_SIZE)
        {
            editor.note(GIVEN_SIZE, id, Some(size));
            editor.replace(result, size);
            editor.erase(id);
        }
    }

    fn merge(&mut self, editor: &mut Editor, order: &Order, op: OpId) {
        let ir = &*editor.ir;
        let key = |op: OpId| (ir[op].operands.clone(), (editor.options.spelling)(ir, op));
        let Some(first) = self.unspelled.get_mut(&ir[op].operands) else {
            self.unspelled.insert(ir[op].operands.clone(), Some(op));
            return;
        };
        self.spelled.extend(first.take().map(|first| (key(first), [first].into())));
        let (equals, site) = (self.spelled.entry(key(op)).or_default(), order.site(op));
        while equals.last().is_some_and(|&last| !order.dominates(order.site(last), site)) {
            equals.pop();
        }
        let has_same_results = |twin: OpId| {
            let mut pairs = ir[twin].results.iter().zip(ir[op].results.iter());
            ir[twin].results.len() == ir[op].results.len()
                && pairs.all(|(a, b)| ir[a].ty.zip(ir[b].ty).is_none_or(|(a, b)| a == b))
        };
        let is_fit = |&twin: &OpId| order.is_usable(order.site(twin), site) && has_same_results(twin);
        let Some(twin) = equals.last().copied().filter(|twin| is_fit(twin) && editor.options.allows(SAME_OP))
        else {
            return equals.push(op);
        };
        let (old, new) = (ir[op].results, ir[twin].results);
        editor.note(SAME_OP, op, new.get(0));
        old.iter().zip(new.iter()).for_each(|(old, new)| editor.replace(old, new));
        editor.erase(op);
    }
}

/// The operand that gave the dynamic size which `dim` asks for.
fn given_size(ir: &Ir, order: &Order, dim: OpId) -> Option<Value> {
    let [source, index] = ir[dim].operands[..] else { return None };
    let maker = ir.definer(source).filter(|op| matches!(op.role, Role::Empty | Role::Allocation))?;
    let (before, rest) =
        ir[source].ty?.memory()?.shape.split_at_checked(constant(ir, index)?.to_u64()? as usize)?;
    let &size = maker.operands.get(before.iter().filter(|size| size.is_none()).count())?;
    (rest.first()?.is_none() && order.is_usable(order.definition(ir, size), order.site(dim))).then_some(size)
}
