//! Edits to the IR. They are worked out on a shared module, in parallel, and then applied in order.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::counts::Counts;
use super::islands::{is_literal, is_open, joins_islands};
use crate::ir::{Effect, Ir, Op, OpId, Operands, Order, Origin, Site, Type, Value};

#[derive(Default)]
pub struct Edit {
    /// Each comes after those that it uses.
    pub new_ops: Vec<NewOp>,
    pub replaced: Vec<(Value, Operand)>,
    pub erased: Vec<OpId>,
    /// Whether it may give other islands more to fold, as a store that goes does.
    pub has_wider_effects: bool,
}

pub struct NewOp {
    /// That of the op which it goes before.
    pub site: Site,
    /// The op whose location it takes.
    pub like: OpId,
    pub op: Op,
    pub operands: SmallVec<[Operand; 2]>,
    /// The type of each of its `results`.
    pub ty: Type,
    pub results: u8,
    pub annotated: bool,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Old(Value),
    /// A result of an op of the same edit.
    New {
        op: u32,
        which: u32,
    },
}

pub struct Applied {
    pub counts: Counts,
    pub has_changed: bool,
    /// Whether islands have changed in ways that they could not see.
    pub has_wider_effects: bool,
}

/// Applies edits that were worked out for `order`, which they outdate. Literals belong to no island, so this is also
/// where equal ones merge and unused ones go.
pub fn apply(ir: &mut Ir, order: &Order, edits: Vec<Edit>) -> Applied {
    let mut applied = Applied {
        counts: Counts::default(),
        has_changed: edits.iter().any(|edit| !edit.erased.is_empty() || !edit.replaced.is_empty()),
        has_wider_effects: edits.iter().any(|edit| edit.has_wider_effects),
    };
    let (mut ops, mut replacements) = splice(ir, order, edits);
    let mut is_used = vec![false; ir.values.len()];
    for &(_, id) in &ops {
        for value in &mut ir[id].operands {
            *value = replacements[value.index()];
            is_used[value.index()] = true;
        }
    }
    let (mut leaves, mut holds_literal) = (Leaves::default(), vec![false; ir.values.len()]);
    let (count, mut has_merged) = (ops.len(), false);
    ops.retain(|&(site, id)| {
        let op = &ir[id];
        if is_literal(op, order) {
            if !op.kept && op.results.iter().all(|value| !is_used[value.index()]) {
                return false;
            }
            op.results.iter().for_each(|value| holds_literal[value.index()] = true);
        } else if !(op.operands.iter().all(|value| holds_literal[value.index()])
            && is_open(op, order)
            && !op.annotated
            && ir.effect(id) == Effect::Pure)
        {
            return true;
        }
        let operands = op.operands.iter().map(|value| replacements[value.index()]).collect();
        let Some(first) = leaves.twin(ir, order, id, site, operands) else { return true };
        op.results
            .iter()
            .zip(ir[first].results.iter())
            .for_each(|(old, new)| replacements[old.index()] = new);
        applied.has_wider_effects |= !op.op.is_literal() || joins_islands(&op.op);
        has_merged = true;
        false
    });
    drop(leaves);
    applied.has_changed |= ops.len() < count;
    order.ops.iter().for_each(|&op| ir[order.site(op).block].ops.clear());
    for (site, id) in ops {
        if has_merged {
            ir[id].operands.iter_mut().for_each(|value| *value = replacements[value.index()]);
        }
        applied.counts += Counts::of(&ir[id].op);
        ir[site.block].ops.push(id);
    }
    applied
}

/// Makes the new ops. Returns all ops that stay, in order, and for each value the one that its users are to take.
fn splice(ir: &mut Ir, order: &Order, edits: Vec<Edit>) -> (Vec<(Site, OpId)>, Vec<Value>) {
    let mut is_erased = vec![false; ir.ops.len()];
    let mut added = Vec::with_capacity(edits.iter().map(|edit| edit.new_ops.len()).sum());
    let mut replacements: Vec<Value> = (0..ir.values.len()).map(Value::new).collect();
    ir.ops.reserve_exact(added.capacity());
    for edit in edits {
        let first = ir.ops.len();
        let value = |ir: &Ir, operand| match operand {
            Operand::Old(value) => Some(value),
            Operand::New { op, which } => ir.ops[first + op as usize].results.get(which as usize),
        };
        for NewOp { site, like, op, operands, ty, results, annotated } in edit.new_ops {
            let operands = operands.into_iter().filter_map(|operand| value(ir, operand)).collect();
            let (types, origin) =
                (std::iter::repeat_n(Some(ty), results.into()), Origin::Replaces(ir.input_op(like)));
            let id = ir.make_op(site.block, op, operands, types, origin);
            ir[id].annotated = annotated;
            added.push((site, id));
        }
        for (old, operand) in edit.replaced {
            let Some(new) = value(ir, operand) else { continue };
            replacements[old.index()] = new;
            if matches!(operand, Operand::New { .. }) && ir[new].named_after.is_none() {
                ir[new].named_after = Some(ir[old].named_after.unwrap_or(old));
            }
        }
        edit.erased.iter().for_each(|op| is_erased[op.index()] = true);
    }
    replacements.extend((replacements.len()..ir.values.len()).map(Value::new));
    added.sort_by_key(|&(site, _)| site.time);
    let (mut ops, mut added) = (Vec::with_capacity(order.ops.len()), added.into_iter().peekable());
    for &op in &order.ops {
        let site = order.site(op);
        ops.extend(std::iter::from_fn(|| added.next_if(|(at, _)| at.time == site.time)));
        ops.extend((!is_erased[op.index()]).then_some((site, op)));
    }
    (ops, replacements)
}

/// The literals, and the ops on literals alone, that are in scope.
#[derive(Default)]
struct Leaves<'i> {
    in_scope: FxHashMap<Leaf<'i>, SmallVec<[(Site, OpId); 1]>>,
}

type Leaf<'i> = (&'i Op, Option<Type>, Operands);

impl<'i> Leaves<'i> {
    /// The first op in scope at `site` that is equal to `id`. If there is none, `id` is that op from now on.
    fn twin(&mut self, ir: &'i Ir, order: &Order, id: OpId, site: Site, operands: Operands) -> Option<OpId> {
        let equals = self.in_scope.entry((&ir[id].op, ir[ir[id].results.get(0)?].ty, operands)).or_default();
        while equals.last().is_some_and(|&(last, _)| last != site && !order.dominates(last, site)) {
            equals.pop();
        }
        let twin = equals
            .last()
            .filter(|&&(last, _)| !ir[id].kept && order.is_usable(last, site))
            .map(|&(_, twin)| twin);
        equals.extend(twin.is_none().then_some((site, id)));
        twin
    }
}
