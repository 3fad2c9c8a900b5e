//! Adds an island to the e-graph op by op, fires the rules on each, and takes its cheapest member so far.
//!
//! A user's e-node is built from what its operands have become. So a refinement that is chosen carries on to the
//! users at once, and one that is not stays in the graph for their rules to see.

use egg::Id;
use smallvec::SmallVec;

use super::extractor::Extractor;
use super::members;
use crate::engine::bug::Bug;
use crate::engine::graph::{Reason, Rewriter};
use crate::engine::lanes::{LISTED_LANES, LaneStore, Lanes};
use crate::engine::options::{RECIPE, SAME_LANES, SAME_OP};
use crate::engine::program::{Instance, InstanceId, Reach};
use crate::ir::{Op, Type};
use crate::ops;

/// Loads the live instances of `island`, which is in order.
pub fn load(extractor: &mut Extractor, rewriter: &mut Rewriter, island: &[InstanceId]) -> Result<(), Bug> {
    // The instances that have other members, of which none is cheaper by itself. Moves go together as webs.
    let mut undecided = Vec::new();
    for &id in island {
        if extractor.is_window_full() {
            close_window(extractor, &mut undecided);
            extractor.make_room();
        }
        if extractor.program[id].state.is_live {
            let op = extractor.program[id].op;
            let node = load_one(extractor, rewriter, id).map_err(|bug| Bug { op, ..bug })?;
            undecided.extend(
                node.filter(|&node| members::choose(extractor, id, node) && !extractor.program[id].is_mapped)
                    .map(|node| (id, node)),
            );
        }
    }
    close_window(extractor, &mut undecided);
    Ok(())
}

fn close_window(extractor: &mut Extractor, undecided: &mut Vec<(InstanceId, Id)>) {
    if !extractor.options.single_fold {
        if extractor.graph.rebuild() {
            undecided.clear();
            for (id, node) in extractor.window().to_vec() {
                let Instance { state, is_literal, is_annotated, .. } = extractor.program[id];
                let is_member =
                    state.is_live && !is_literal && !is_annotated && extractor.head(id).is_defined;
                undecided.extend((is_member && members::choose(extractor, id, node)).then_some((id, node)));
            }
        }
        members::choose_together(extractor, undecided);
    }
    undecided.clear();
}

/// Returns the e-node of `id`, unless there is nothing to choose.
fn load_one(extractor: &mut Extractor, rewriter: &mut Rewriter, id: InstanceId) -> Result<Option<Id>, Bug> {
    let (Instance { head, tag, place, is_annotated, .. }, args) = (extractor.program[id], extractor.args(id));
    for &arg in &args {
        if extractor.program.known_lanes(arg).is_none() {
            let Instance { head, is_literal, .. } = extractor.program[arg];
            let composed = if is_literal { extractor.compose(head, 0, &[]) } else { None };
            extractor.list(arg, None, composed);
        }
    }
    if is_annotated {
        let id = fold_position(extractor, id, &args).unwrap_or(id);
        extractor.list(id, None, None);
        return Ok(None);
    }
    if let Some(sibling) = extractor.program.sibling(id)
        && extractor.program.known_lanes(sibling).is_none()
        && !extractor.program[sibling].state.is_live
    {
        extractor.list_unused(sibling);
    }
    let composed = extractor.compose(head, tag, &args);
    // A move whose lanes are in scope needs a lookup, and no e-node.
    let twin = composed.and_then(|lanes| extractor.program.available(lanes, place));
    if twin.is_some_and(|twin| merge(extractor, id, twin)) {
        return Ok(None);
    }
    if composed.is_some_and(|lanes| is_plain(extractor, id, &args, lanes) || extractor.is_too_wide(head)) {
        extractor.list(id, None, composed);
        return Ok(None);
    }
    if composed.is_none() && is_inert(extractor, id, &args) {
        if !extractor
            .twin_without_node(head, tag, &args, place)
            .is_some_and(|twin| merge(extractor, id, twin))
        {
            extractor.list(id, None, None);
            extractor.offer_without_node(id, &args);
            extractor.draw_later(id);
        }
        return Ok(None);
    }
    let node = extractor.add_node(head, tag, &args, composed);
    let twin = extractor.program.available(extractor.graph.lanes(node), place);
    if twin
        .or_else(|| extractor.twin_without_node(head, tag, &args, place))
        .is_some_and(|twin| merge(extractor, id, twin))
    {
        return Ok(None);
    }
    extractor.list(id, Some(node), composed);
    rewriter.saturate(extractor.graph, node)?;
    Ok(Some(node))
}

/// Whether `id` is a move for which recipes will find all that a rule could.
fn is_plain(extractor: &Extractor, id: InstanceId, args: &[InstanceId], lanes: Lanes) -> bool {
    let (options, store) = (&extractor.options, extractor.store());
    // Of the moves too large to list, the rules know only those that keep a vector whole.
    let is_patch = || {
        matches!(extractor.head(id).op, Op::Insert(_) | Op::InsertSlice(_) | Op::Shuffle(_))
            && (extractor.ty(args[0]) != extractor.ty(id) || matches!(extractor.head(id).op, Op::Shuffle(_)))
            && store.splat_lane(lanes).is_none()
    };
    let has_recipes = options.allows(RECIPE) && !options.single_fold;
    has_recipes
        && extractor.head(id).has_map
        && (extractor.lane_count(id) <= LISTED_LANES as usize || is_patch())
        && !extractor.ty(id).is_scalable()
        && !has_telling_operand(extractor, id, args)
        && varies(store, lanes)
}

/// Whether `id` is a computation that no rule can match, so that it has at most a twin.
fn is_inert(extractor: &Extractor, id: InstanceId, args: &[InstanceId]) -> bool {
    let (head, store, lanes) = (extractor.head(id), extractor.store(), |&arg| extractor.program.lanes(arg));
    // The graph may know of a splat that extraction has not taken, since it gains only with the users.
    let is_splat = |lanes| {
        let graph = &extractor.graph;
        let known = graph.class_with(lanes).map(|class| graph.facts(class).lanes);
        store.splat_lane(lanes).or_else(|| store.splat_lane(known?)).is_some()
    };
    let are_splats = || head.operands.iter().any(|ty| ty.is_vector()) && args.iter().map(lanes).all(is_splat);
    let may_match = args.is_empty() || head.op.is_move() || has_telling_operand(extractor, id, args);
    !may_match && args.iter().all(|arg| varies(store, lanes(arg))) && !are_splats()
}

fn has_telling_operand(extractor: &Extractor, id: InstanceId, args: &[InstanceId]) -> bool {
    let root = extractor.head(id);
    args.iter().any(|&arg| {
        let op = if extractor.program[arg].is_mapped { &Op::Opaque } else { &extractor.head(arg).op };
        (extractor.options.is_telling)(&root.op, root.ty, op)
    })
}

/// Whether some lane may be neither constant nor poison.
fn varies(store: &LaneStore, lanes: Lanes) -> bool {
    match store.table(lanes) {
        Some(table) => table.iter().any(|lane| lane.source().is_some()),
        None => store.splat_lane(lanes).is_none_or(|lane| lane.source().is_some()),
    }
}

/// Replaces `id` by an equal instance in scope, unless the user has ruled that out.
fn merge(extractor: &mut Extractor, id: InstanceId, twin: InstanceId) -> bool {
    let program = &extractor.program;
    let is_same_op = program[id].head == program[twin].head && program.args(id).eq(program.args(twin));
    let step = if is_same_op || !extractor.head(id).op.is_move() { SAME_OP } else { SAME_LANES };
    if extractor.options.allows(step) {
        extractor.begin(id);
        replace(extractor, id, twin, step.name);
    }
    extractor.options.allows(step)
}

fn replace(extractor: &mut Extractor, id: InstanceId, replacement: InstanceId, rule: &'static str) {
    let Extractor { program, transaction, .. } = extractor;
    transaction.retire(program, id);
    transaction.settle(program, id, replacement);
    transaction.release_args(program, id, Reach::All);
    extractor.commit(&[id], rule);
    extractor.note(id, [Reason::from(rule)].iter(), None);
}

/// Makes the constant indices of an annotated extract or insert static. The new op keeps the attributes.
fn fold_position(extractor: &mut Extractor, id: InstanceId, args: &[InstanceId]) -> Option<InstanceId> {
    let (head, store) = (extractor.head(id), extractor.store());
    ops::position(&head.op)?;
    let decide = |dim, index: InstanceId| {
        let index = store.bits(store.splat_lane(extractor.program.lanes(index))?)?.to_signed(64)?;
        ops::static_index(dim, Some(index).filter(|&index| extractor.graph.data_layout.holds_index(index))?)
    };
    let (op, args) =
        ops::replace_indices(&head.op, args, head.operands[ops::value_operands(&head.op) - 1], decide)?;
    let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| extractor.ty(arg)).collect();
    let head = extractor.intern(&op, &types, head.ty);
    extractor.begin(id);
    let folded = extractor.push(head, 0, &args, id);
    extractor.program[folded].is_annotated = true;
    replace(extractor, id, folded, "constant-index");
    Some(folded)
}
