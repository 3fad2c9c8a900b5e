//! Keeps undefined lanes from becoming poison.
//!
//! An `OpUndef`, or a shuffle's component 0xFFFFFFFF, is some value of its type: `undef & 0` is 0. It may
//! become a constant, but not a lane of another instruction, which could be poison. The engine knows only
//! poison, which may become anything. So it first takes undefined lanes for poison, which is nearly always
//! right. Where it was not, the moves behind those lanes are *guarded*, and lifted anew with an opaque value.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::lift::{Links, Role};
use crate::ir::{Def, Ir, Op, OpId, Operation, Position, Value};

/// The undefined lanes of the IR as it was lifted.
#[derive(Default)]
pub struct Undefined {
    /// The values that have any, each with its op.
    values: FxHashMap<Value, (OpId, Lanes)>,
    /// The moves that index them dynamically. Their result may be undefined and may be poison, before and
    /// after, so comparing its lanes would tell nothing.
    dynamic: Vec<OpId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    Undefined,
    Constant,
    MayBePoison,
}

type Lanes = SmallVec<[Lane; 16]>;

impl Undefined {
    pub fn find(ir: &Ir, links: &Links) -> Self {
        let mut found = Undefined::default();
        let is_origin = |op: &Op| match op {
            Op::Shuffle(mask) => mask.contains(&Position::POISON),
            op => *op == Op::Poison,
        };
        if !ir.ops.iter().any(|op| is_origin(&op.op)) {
            return found;
        }
        for (value, lanes) in Tracer::new(ir, links).lanes {
            if let (Def::Result(op), true) = (ir[value].def, lanes.contains(&Lane::Undefined)) {
                found.values.insert(value, (op, lanes));
            }
        }
        let is_dynamic = |&op: &OpId| {
            matches!(&*ir[op].op, Op::Extract(at) | Op::Insert(at) if !at.is_static())
                && ir[op].operands.iter().any(|operand| found.values.contains_key(operand))
                && !ir[op].results.iter().any(|result| found.values.contains_key(&result))
        };
        found.dynamic = (0..ir.ops.len()).map(OpId::new).filter(is_dynamic).collect();
        found
    }

    /// The arithmetic and the phis that read such lanes. They must not be lifted, as no later check would see them.
    pub fn readers(&self, ir: &Ir, links: &Links) -> Vec<usize> {
        let is_undefined = |value: &Value| self.values.contains_key(value);
        let computes =
            |op: &Operation| matches!(*op.op, Op::Elementwise { .. }) && op.operands.iter().any(is_undefined);
        let arithmetic =
            ir.ops.iter().zip(&links.ops).filter(|(op, _)| computes(op)).map(|(_, link)| link.instruction);
        let phis = links.phis.values().filter(|phi| phi.inputs.iter().any(|(_, value)| is_undefined(value)));
        arithmetic.chain(phis.map(|phi| phi.instruction)).collect()
    }

    /// The instructions that must be guarded, now that the engine has rewritten `ir`. With none it is right.
    pub fn to_guard(&self, ir: &Ir, links: &Links) -> Vec<usize> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let after = Tracer::new(ir, links);
        let mut pending = self.dynamic.clone();
        let users = links
            .ops
            .iter()
            .zip(&ir.ops)
            .filter(|it| matches!(it.0.role, Role::Reader | Role::Terminator | Role::Bridge));
        for (&(_, old), &new) in users.flat_map(|(link, op)| link.uses.iter().zip(&op.operands)) {
            if let Some((op, before)) = self.values.get(&old)
                && before.iter().zip(after.of(new)).any(|it| it == (&Lane::Undefined, Lane::MayBePoison))
            {
                pending.push(*op);
            }
        }
        let (mut seen, mut instructions) = (FxHashSet::default(), Vec::new());
        while let Some(op) = pending.pop() {
            let link = &links.ops[op.index()];
            if link.role == Role::Move && seen.insert(op) {
                instructions.push(link.instruction);
                pending.extend(link.uses.iter().filter_map(|(_, operand)| Some(self.values.get(operand)?.0)));
            }
        }
        instructions
    }
}

/// Follows lanes through the moves, as the instructions that stand for them would.
struct Tracer<'i> {
    ir: &'i Ir,
    lanes: FxHashMap<Value, Lanes>,
}

impl<'i> Tracer<'i> {
    fn new(ir: &'i Ir, links: &Links) -> Self {
        let mut tracer = Tracer { ir, lanes: FxHashMap::default() };
        for &op in links.blocks.iter().flat_map(|&block| &ir[block].ops) {
            if let Some(result) = ir[op].results.get(0) {
                tracer.lanes.insert(result, tracer.trace(op, result));
            }
        }
        tracer
    }

    fn of(&self, value: Value) -> Lanes {
        self.lanes.get(&value).cloned().unwrap_or_else(|| smallvec![Lane::MayBePoison; self.count(value, 0)])
    }

    fn trace(&self, op: OpId, result: Value) -> Lanes {
        let operands = &self.ir[op].operands;
        let all = |lane| smallvec![lane; self.count(result, 0)];
        let joined = || operands.iter().flat_map(|&operand| self.of(operand)).collect::<Lanes>();
        let part = |whole: Value, at: &Position| {
            let steps =
                at.raw().iter().zip(1..).map(|(&index, depth)| index as usize * self.count(whole, depth));
            let start = steps.sum();
            start..start + self.count(whole, at.raw().len())
        };
        match &*self.ir[op].op {
            Op::Poison => all(Lane::Undefined),
            Op::Constant(_) => all(Lane::Constant),
            Op::Extract(at) | Op::Insert(at) if at.is_poison() => all(Lane::Undefined),
            Op::Extract(at) if at.is_static() => self.of(operands[0])[part(operands[0], at)].into(),
            Op::Extract(_) if self.of(operands[0]).iter().all(|&it| it == Lane::Undefined) => {
                all(Lane::Undefined)
            }
            Op::Insert(at) if at.is_static() => {
                let mut lanes = self.of(operands[1]);
                lanes[part(result, at)].copy_from_slice(&self.of(operands[0]));
                lanes
            }
            Op::Shuffle(mask) => {
                let both = joined();
                mask.iter()
                    .map(|&pick| usize::try_from(pick).map_or(Lane::Undefined, |at| both[at]))
                    .collect()
            }
            Op::Concat => joined(),
            Op::Transpose(_) => {
                let (lanes, width) = (joined(), self.count(operands[0], 1));
                (0..width).flat_map(|at| lanes[at..].iter().copied().step_by(width)).collect()
            }
            _ => all(Lane::MayBePoison),
        }
    }

    /// The lanes of a part of `value` that `depth` indices lead to.
    fn count(&self, value: Value, depth: usize) -> usize {
        let ty = self.ir[value].ty.expect("every lifted value has a type");
        ty.dims()[depth..].iter().map(|dim| dim.size as usize).product()
    }
}
