//! Keeps the output valid for the verifiers of ops that we do not model.
//!
//! Some of them look at what defines an operand: `scf.parallel` takes a computed step of 0, but not a constant
//! one. That is rare, so the engine is not asked to foresee it. A run that breaks such a demand is made again,
//! with the ops that compute the operand [kept](crate::ir::Operation::kept).

mod affine;
mod table;

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use self::affine::{Standing, Standings};
use crate::error::Error;
use crate::ir::{Constant, Def, Ir, Op, OpId, Order, Origin, Value};
use crate::module::Module;

/// Calls `fold` on `module`, so that each demand that the module meets is met afterwards too.
pub fn upheld<T>(
    module: &mut Module,
    mut fold: impl FnMut(&mut Module) -> Result<T, Error>,
) -> Result<T, Error> {
    let demands = Demands::met_by(module);
    if demands.by_op.is_empty() {
        return fold(module);
    }
    let mut input = module.ir().clone();
    let mut remedies = [Remedy::Definers, Remedy::Computations, Remedy::Everything].into_iter();
    loop {
        let outcome = fold(module)?;
        let unmet = demands.unmet_by(module);
        let Some(&culprit) = unmet.first() else { return Ok(outcome) };
        let Some(remedy) = remedies.next() else {
            let message = format!("{} would refuse its new operand", module.op_name(culprit.0));
            return Err(Error::Bug { message, span: module.span(culprit.0) });
        };
        demands.keep(&mut input, &unmet, remedy);
        module.ir_mut().clone_from(&input);
    }
}

/// What an op's verifier asks of one of its operands, beyond its type.
#[derive(Clone, Debug)]
struct Demand {
    operand: usize,
    condition: Condition,
}

#[derive(Clone, Debug)]
enum Condition {
    /// If it is a constant, it lies in this range.
    Within(RangeInclusive<i64>),
    /// If it is a constant, it divides this number. Every constant but 0 divides 0.
    Divides(i64),
    /// It is no constant.
    Computed,
    /// If it and this other operand are constants, it is not the smaller.
    AtLeast(usize),
    /// It is good for an affine map in this way, or in a better one.
    Affine(Standing),
    /// It is not an affine dimension that is no symbol.
    NoDimension,
    /// It is a constant, or comes from neither the op's own block nor that of the op around it.
    Invariant,
}

/// What is kept to meet a demand, besides the loops around its user. Each is tried if the one before was not enough.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    /// The op that defines the operand.
    Definers,
    /// All that leads to the operand.
    Computations,
    /// The same, for every demand of the module.
    Everything,
}

/// The demands of a module that a run could break.
struct Demands {
    /// By input op, so that they hold for its copies too.
    by_op: FxHashMap<OpId, Vec<Demand>>,
    users: Vec<OpId>,
}

/// An input op, and the place of a demand among its own.
type Unmet = (OpId, usize);

impl Demands {
    fn met_by(module: &Module) -> Self {
        let (ir, mut standings) = (module.ir(), Standings::new(module));
        let mut found = Demands { by_op: FxHashMap::default(), users: Vec::new() };
        for &op in ir.blocks.iter().flat_map(|block| &block.ops) {
            if !has_own_text(ir, op) || ir[op].operands.is_empty() {
                continue;
            }
            let mut demands = table::demands(module, op, &mut standings);
            demands.retain(|demand| demand.is_met(ir, op, &mut standings));
            if !demands.is_empty() {
                found.by_op.entry(ir.input_op(op)).or_insert(demands);
                found.users.push(op);
            }
        }
        found
    }

    fn of(&self, ir: &Ir, op: OpId) -> impl Iterator<Item = (Unmet, &Demand)> + use<'_> {
        let input = ir.input_op(op);
        let demands = has_own_text(ir, op).then(|| self.by_op.get(&input)).flatten();
        demands.into_iter().flatten().enumerate().map(move |(at, demand)| ((input, at), demand))
    }

    fn unmet_by(&self, module: &Module) -> Vec<Unmet> {
        let (ir, mut standings, mut unmet) = (module.ir(), Standings::new(module), Vec::new());
        for op in Order::new(ir).ops {
            let broken = self.of(ir, op).filter(|(_, demand)| !demand.is_met(ir, op, &mut standings));
            unmet.extend(broken.map(|(key, _)| key));
        }
        unmet.sort_unstable();
        unmet
    }

    fn keep(&self, ir: &mut Ir, unmet: &[Unmet], remedy: Remedy) {
        let (mut values, mut holders) = (Vec::new(), FxHashSet::default());
        for &user in &self.users {
            for (key, demand) in self.of(ir, user) {
                if remedy == Remedy::Everything || unmet.binary_search(&key).is_ok() {
                    values.extend(demand.operands().map(|operand| ir[user].operands[operand]));
                    let mut around = ir.holder(user);
                    while let Some(op) = around.filter(|&op| holders.insert(op)) {
                        around = ir.holder(op);
                    }
                }
            }
        }
        holders.into_iter().for_each(|op| ir[op].kept = true);
        let mut seen = FxHashSet::default();
        while let Some(value) = values.pop() {
            match ir[value].def {
                // The arguments of a block stay unknown while the op around it stays as it is.
                Def::Argument(block) => {
                    ir[ir[block].region].parent.into_iter().for_each(|op| ir[op].kept = true)
                }
                Def::Result(op) if !ir[op].op.is_literal() && seen.insert(op) => {
                    ir[op].kept = true;
                    values.extend(ir[op].operands.iter().filter(|_| remedy != Remedy::Definers));
                }
                Def::Result(_) => {}
            }
        }
    }
}

impl Demand {
    /// The operands that it bears on.
    fn operands(&self) -> impl Iterator<Item = usize> {
        let other = if let Condition::AtLeast(other) = self.condition { Some(other) } else { None };
        other.into_iter().chain([self.operand])
    }

    fn is_met(&self, ir: &Ir, user: OpId, standings: &mut Standings) -> bool {
        let value = ir[user].operands[self.operand];
        let (is_computed, number) = (!may_be_constant(ir, value), integer(ir, value));
        match self.condition {
            Condition::Within(ref range) => is_computed || number.is_some_and(|it| range.contains(&it)),
            Condition::Divides(size) => {
                is_computed || number.is_some_and(|it| size.checked_rem(it) == Some(0))
            }
            Condition::Computed => is_computed,
            Condition::AtLeast(other) => {
                let other = ir[user].operands[other];
                is_computed
                    || !may_be_constant(ir, other)
                    || number.zip(integer(ir, other)).is_some_and(|(own, other)| own >= other)
            }
            Condition::Affine(least) => standings.of(value, user) >= least,
            Condition::NoDimension => standings.of(value, user) != Standing::Dimension,
            Condition::Invariant => {
                ir.definer(value).is_some_and(|op| matches!(*op.op, Op::Constant(_)))
                    || [user].into_iter().chain(ir.holder(user)).all(|op| ir[op].block != ir.home(value))
            }
        }
    }
}

/// Whether `op` is written as it was read. A new `affine.apply` has no symbols, and so no demand.
fn has_own_text(ir: &Ir, op: OpId) -> bool {
    match *ir[op].op {
        Op::Affine(..) => !matches!(ir[op].origin, Origin::Replaces(_)),
        ref op => *op == Op::Opaque,
    }
}

/// Other dialects have constants too, such as `index.constant`, and none of them has an operand.
fn may_be_constant(ir: &Ir, value: Value) -> bool {
    ir.definer(value).is_some_and(|op| match *op.op {
        Op::Opaque => op.operands.is_empty() && op.regions.is_empty(),
        _ => matches!(*op.op, Op::Constant(_)),
    })
}

fn integer(ir: &Ir, value: Value) -> Option<i64> {
    let Op::Constant(Constant::Splat(bits)) = &*ir.definer(value)?.op else { return None };
    bits.to_signed(ir[value].ty?.constant_width()?)
}
