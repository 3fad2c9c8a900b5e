//! Moves the result of an elementwise op in the place of its operands, where that is cheaper.

use super::cook::LaneList;
use super::program::{Program, SlotId, SlotIds, Source};
use super::replan::LANES_PER_OP;
use super::sink::Needs;
use super::{Extraction, journal};
use crate::engine::graph::{Lane, Lanes};
use crate::engine::recipes::{Pick, Picks, Want};
use crate::ir::{Function, Op, Type};

impl Extraction<'_> {
    /// Tries, wherever an elementwise op takes operands that were moved alike, to move its result instead.
    pub(super) fn hoist_computations(&mut self) {
        for slot in self.program.ids() {
            let program = &self.program;
            let is_candidate = program.is_computation(slot)
                && program[slot].source != Source::New
                && *program.op(slot) != Op::Bitcast
                && program.ty(slot).is_vector()
                && program.args(slot).any(|arg| program[arg].is_mapped && program[arg].state.uses <= 3);
            if let Some((picks, ty, needs)) = is_candidate.then(|| unmoved(program, slot)).flatten() {
                let keep = self.hoist(slot, picks, ty, &needs).is_some();
                self.close(keep, &[slot], journal::HOIST);
            }
        }
    }

    fn hoist(&mut self, root: SlotId, picks: Option<Picks>, ty: Type, needs: &Needs) -> Option<()> {
        let (place, op, result) =
            (self.program[root].place, self.program.op(root).clone(), self.program.ty(root));
        let uses = self.cut_all(&[root])[0];
        self.recent.clear();
        self.dense_lanes = LANES_PER_OP;
        let args: SlotIds =
            needs.iter().map(|(ty, lanes)| self.moved(*ty, lanes, place)).collect::<Option<_>>()?;
        let computed = self.introduce(&op, &args, ty, place)?;
        let replacement = match picks {
            None => self.introduce(&Op::Broadcast, &[computed], result, place)?,
            Some(picks) => {
                self.pantry.holders.clear();
                self.pantry.steps.clear();
                self.pantry.holders.push(self.program.holder(computed));
                let plan =
                    self.search(Want { ty: result, picks: &picks }, place.site, self.transaction.credit())?;
                self.cook(plan.part, place)
            }
        };
        self.transaction.settle(&mut self.program, root, replacement, uses);
        self.transaction.sweep(&mut self.program);
        self.transaction.gains().then_some(())
    }
}

/// The lanes that `root` picks from the same op over its operands' sources, that op's type, and its operands.
/// There are no picks where all operands are splats, however large.
fn unmoved(program: &Program, root: SlotId) -> Option<(Option<Picks>, Type, Needs)> {
    let result = program.ty(root);
    let is_splat = |arg: SlotId| matches!(program[arg].lanes, Lanes::Splat(_));
    let varies = program.args(root).find(|&arg| !is_splat(arg) && !program.lane(arg, 0).is_constant());
    if program.args(root).all(is_splat) {
        let need = |arg| (program.ty(arg).element(), smallvec::smallvec![program.lane(arg, 0)]);
        return Some((None, result.element(), program.args(root).map(need).collect()));
    }
    let pattern = program
        .lanes(varies.filter(|&arg| program[arg].is_mapped && program.lane_count(arg) <= LANES_PER_OP)?);
    let source = pattern.iter().find_map(|lane| lane.source())?;
    let shape = program.graph.facts(source).ty;
    // Computing on more lanes than before would save an op and cost time.
    let count = shape.sample_lanes().filter(|&count| count as usize <= pattern.len())? as usize;
    if !program.may_reshape(root, shape) {
        return None;
    }
    let may_skip = !program.can_trap(root)
        && !matches!(program.op(root), Op::Lanewise(op) if op.function == Function::Select);
    let pick = |lane: &Lane| match lane.source() {
        Some(class) if class == source => Some(Pick { holder: 0, index: lane.index() }),
        _ => (*lane == Lane::POISON && may_skip).then_some(Pick::HOLE),
    };
    let picks: Picks = pattern.iter().map(pick).collect::<Option<_>>()?;
    let need = |arg: SlotId| {
        if !program.ty(arg).is_vector() {
            return Some((program.ty(arg), program.lanes(arg)));
        }
        let mut lanes: LaneList = smallvec::smallvec![Lane::POISON; count];
        for (pick, lane) in picks
            .iter()
            .zip(program.lanes(arg))
            .filter(|(pick, lane)| !pick.is_hole() && *lane != Lane::POISON)
        {
            let before = std::mem::replace(&mut lanes[pick.index as usize], lane);
            (before == Lane::POISON || before == lane).then_some(())?;
        }
        let is_safe = !program.can_trap(root) || !lanes.contains(&Lane::POISON);
        is_safe.then(|| (shape.with_element(program.ty(arg).element()), lanes))
    };
    let needs = program.args(root).map(need).collect::<Option<_>>()?;
    Some((Some(picks), shape.with_element(result.element()), needs))
}
