//! Which ops of a block can be cut into registers, and the *webs* that they form.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::runs::{Groups, Run};
use crate::engine::flow::{Addresses, is_plain_access};
use crate::engine::heads::{Head, Heads, no_result};
use crate::engine::islands::{is_literal, is_open};
use crate::engine::partition::Partition;
use crate::engine::targets::{Prices, fits};
use crate::ir::{Access, Bits, Combiner, Constant, Effect, Function, Ir, Op, OpId, Order, Type, Value};
use crate::ops::flattened;

/// Ops of one block that share values, or touch neighbouring cells.
pub struct Members {
    /// In order.
    pub ops: Vec<(OpId, Head)>,
    pub runs: Vec<Run>,
}

impl Members {
    /// It changes with all that new code for them depends on. `uses` is by value.
    pub fn digest(&self, ir: &Ir, uses: &[u32]) -> u64 {
        let mut hasher = DefaultHasher::new();
        for &(op, _) in &self.ops {
            (op, ir[op].block, &ir[op].operands).hash(&mut hasher);
            ir[op].results.iter().for_each(|value| uses[value.index()].hash(&mut hasher));
        }
        for (number, group) in self.runs.chunk_by(|a, b| a.group == b.group).enumerate() {
            group
                .iter()
                .flat_map(|run| &run.rows)
                .for_each(|row| (number, row.op, row.start).hash(&mut hasher));
        }
        hasher.finish()
    }
}

/// The types of the operands and the result of `op`, if it is of a kind that can be a member.
fn types(ir: &Ir, op: OpId) -> Option<(SmallVec<[Type; 4]>, Type)> {
    let op = &ir[op];
    let operands = ir.types(op.operands.iter().copied())?;
    let result = op.results.get(0).map_or(Some(no_result()), |value| ir[value].ty)?;
    let all_fit = || fits(result) && operands.iter().all(|&ty| fits(ty));
    let is_member = match &*op.op {
        Op::Load(access) | Op::Store(access) if *access != Access::default() => false,
        Op::Load(_) | Op::TransferRead(_) => fits(result),
        Op::Store(_) | Op::TransferWrite(_) => op.results.is_empty() && fits(operands[0]),
        Op::Lanewise(it) => {
            !it.function.can_trap()
                && !result.is_index()
                && !operands[0].is_index()
                && all_fit()
                && operands.iter().all(|ty| ty.dims() == result.dims())
        }
        // Which zero or NaN these give depends on the order, and LLVM does not keep that.
        Op::Reduction { kind, .. } => {
            use Combiner::*;
            !matches!(kind, MinNumF | MaxNumF | MinimumF | MaximumF) && operands[0].rank() == 1 && all_fit()
        }
        op => op.is_move() && all_fit(),
    };
    is_member.then_some((operands, result))
}

/// The values that `op`, a member, takes lanes from.
pub fn lane_operands(ir: &Ir, op: OpId) -> &[Value] {
    match *ir[op].op {
        Op::Load(_) | Op::TransferRead(_) => &[],
        Op::Store(_) | Op::TransferWrite(_) => &ir[op].operands[..1],
        _ => &ir[op].operands,
    }
}

/// The webs of the block that has these `ops`.
pub fn webs(
    (ir, order): (&Ir, &Order),
    ops: &[OpId],
    addresses: &mut Addresses,
    (heads, prices): (&mut Heads, &Prices),
) -> Vec<Members> {
    let index = Type::index();
    let allows = |op: Op| prices.allows(&op, &[], index);
    let moves_accesses =
        [Op::Load(Access::default()), Op::Store(Access::default()), Op::Lanewise(Function::AddI.into())]
            .into_iter()
            .all(allows)
            && allows(Op::Constant(Constant::Splat(Bits::ZERO)));
    let (mut members, mut groups) = (Vec::new(), Groups::default());
    for &op in ops {
        // In a graph region, the order of the ops says nothing of memory, and an op may use a later value.
        let is_in_order = ir[ir[ir[op].block].region].traits.ordered
            || ir.effect(op) == Effect::Pure
                && ir[op]
                    .operands
                    .iter()
                    .all(|&it| order.dominates(order.definition(ir, it), order.site(op)));
        let types =
            (is_open(&ir[op], order) && !ir[op].annotated && is_in_order).then(|| types(ir, op)).flatten();
        let head = types.map(|(operands, result)| heads.intern(&ir[op].op, &operands, result, prices));
        let mut head = head.filter(|&it| heads[it].is_defined && heads[it].has_map == ir[op].op.is_move());
        if ir.effect(op) != Effect::Pure || !ir[op].regions.is_empty() {
            let address = addresses.of(ir, op).filter(|_| ir[op].regions.is_empty());
            let accessed =
                head.filter(|_| moves_accesses && is_plain_access(&ir[op].op)).map(|head| &heads[head]);
            let ty = accessed.map(|it| if it.ty == no_result() { it.operands[0] } else { it.ty });
            let located = ty.and_then(|ty| Some((addresses.locate(ir, address?.cells?)?, ty)));
            head = head.filter(|_| located.is_some());
            groups.visit((ir, order), op, address, located);
        } else if matches!(*ir[op].op, Op::TransferRead(_)) {
            continue;
        }
        members.extend(head.map(|head| (op, head)));
    }
    if members.len() < 2 && members.iter().all(|&(op, _)| !ir[op].op.is_move()) {
        return Vec::new();
    }
    let flattens = allows(Op::Flatten) && allows(Op::Lanewise(Function::MulI.into()));
    let has_flat_view = |base: Value| flattens && ir[base].ty.and_then(flattened).is_some();
    connect((ir, order), &members, groups.runs(order, has_flat_view))
}

fn connect((ir, order): (&Ir, &Order), members: &[(OpId, Head)], runs: Vec<Run>) -> Vec<Members> {
    let mut partition = Partition::new(members.len());
    let mut first_with = FxHashMap::<Value, u32>::default();
    for (number, &(op, _)) in (0..).zip(members) {
        let is_variable = |value: &Value| ir.definer(*value).is_none_or(|it| !is_literal(it, order));
        for value in lane_operands(ir, op).iter().copied().filter(is_variable).chain(ir[op].results.iter()) {
            partition.join(*first_with.entry(value).or_insert(number), number);
        }
    }
    let number = |op: OpId| members.partition_point(|&(other, _)| order.site(other) < order.site(op)) as u32;
    for run in &runs {
        run.rows[1..].iter().for_each(|row| partition.join(number(run.rows[0].op), number(row.op)));
    }
    let (mut webs, mut web_of) = (Vec::<Members>::new(), vec![0; members.len()]);
    for (at, &member) in members.iter().enumerate() {
        // A set is named by its first member.
        let first = partition.find(at as u32) as usize;
        if first == at {
            web_of[at] = webs.len();
            webs.push(Members { ops: Vec::new(), runs: Vec::new() });
        }
        webs[web_of[first]].ops.push(member);
    }
    for run in runs {
        webs[web_of[partition.find(number(run.rows[0].op)) as usize]].runs.push(run);
    }
    webs
}
