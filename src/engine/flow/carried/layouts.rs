//! The layouts that are worth a trial: those of the nodes around the slots, carried on to them.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::columns::{Columns, Kind, NONE, Node};
use crate::engine::flow::junctions::{Junction, Junctions};
use crate::engine::program::loop_weight;
use crate::ir::Type;

/// A lane looks for its place in this many of the latest bins.
const MAX_OPEN: usize = 32;

/// New slots for some junctions of one web.
pub struct Candidate {
    pub web: u32,
    /// How many fewer runs of lanes would have to move, with those in loops weighing more.
    pub gain: u64,
    /// Each with the number of its junction.
    pub bins: Vec<(usize, Vec<Bin>)>,
}

/// A new slot.
#[derive(Clone, PartialEq, Eq)]
pub struct Bin {
    pub ty: Type,
    /// For each lane: the old slot and the lane of it that it holds, unless nothing reads it.
    pub lanes: Vec<Option<(usize, u32)>>,
}

/// An order in which nodes may give their layout to all that they reach, as a key to sort by.
type Precedence = fn(&Node) -> (u32, Reverse<u32>);

const PRECEDENCES: [Precedence; 5] = [
    |node| (u32::from(node.kind != Kind::Sink), Reverse(node.depth)),
    |node| (u32::from(node.kind != Kind::Input), Reverse(node.depth)),
    |node| (if node.kind == Kind::Sink { node.depth } else { u32::MAX }, Reverse(0)),
    |node| (u32::from(node.kind != Kind::Computation), Reverse(node.depth)),
    |node| (u32::from(!matches!(node.kind, Kind::Slot { .. })), Reverse(node.depth)),
];

/// Those that promise a gain. Without `leaves_holes`, lanes that nothing reads stay.
pub fn candidates(columns: &Columns, junctions: &Junctions, leaves_holes: bool) -> Vec<Candidate> {
    let is_slot = |node: &&Node| matches!(node.kind, Kind::Slot { .. });
    let junction_of = |node: &Node| if let Kind::Slot { junction, .. } = node.kind { junction } else { 0 };
    let slots: Vec<&Node> = columns.nodes.iter().filter(is_slot).collect();
    let (mut present, mut found) = (None, Vec::<Candidate>::new());
    for precedence in PRECEDENCES {
        let labels = labels(columns, precedence);
        let mut changed: Vec<(u32, usize, Vec<Bin>)> = Vec::new();
        for slots in slots.chunk_by(|a, b| junction_of(a) == junction_of(b)) {
            let bins = bins(columns, &labels, &junctions.all[junction_of(slots[0])], slots, leaves_holes);
            changed.extend(bins.map(|bins| (slots[0].web, junction_of(slots[0]), bins)));
        }
        if changed.is_empty() {
            continue;
        }
        let present = present.get_or_insert_with(|| runs(columns, &Vec::from_iter(0..labels.len() as u32)));
        let runs = runs(columns, &labels);
        changed.sort_by_key(|&(web, ..)| web);
        for changed in changed.chunk_by(|a, b| a.0 == b.0) {
            let (web, bins) = (changed[0].0, changed.iter().map(|(_, number, bins)| (*number, bins.clone())));
            let gain = present[&web].saturating_sub(runs[&web]);
            found.extend((gain > 0).then(|| Candidate { web, gain, bins: bins.collect() }));
        }
    }
    found.sort_by_key(|it| (it.bins[0].0, Reverse(it.gain)));
    let mut distinct: Vec<Candidate> = Vec::new();
    for candidate in found {
        if !distinct.iter().rev().take(PRECEDENCES.len()).any(|known| known.bins == candidate.bins) {
            distinct.push(candidate);
        }
    }
    distinct
}

/// By column: the column whose place it would take, or `NONE` if nothing reads it.
fn labels(columns: &Columns, precedence: fn(&Node) -> (u32, Reverse<u32>)) -> Vec<u32> {
    let mut nodes: Vec<&Node> = columns.nodes.iter().collect();
    nodes.sort_by_key(|node| precedence(node));
    let (mut labels, mut pending) = (vec![NONE; columns.node_of.len()], VecDeque::new());
    for node in nodes {
        // All lanes spread at one pace, or the first would go round a loop that rotates them.
        pending.extend(node.columns.clone().map(|column| (column, column)));
        while let Some((column, label)) = pending.pop_front() {
            if labels[column as usize] == NONE && columns.is_read[column as usize] {
                labels[column as usize] = label;
                let ties = &columns.ties[columns.ties.partition_point(|tie| tie.0 < column)..];
                pending.extend(ties.iter().take_while(|tie| tie.0 == column).map(|tie| (tie.1, label)));
            }
        }
    }
    labels
}

/// The new slots of `junction`, of whose present ones `slots` are the nodes; `None` if they would be the same.
fn bins(
    columns: &Columns,
    labels: &[u32],
    junction: &Junction,
    slots: &[&Node],
    leaves_holes: bool,
) -> Option<Vec<Bin>> {
    let whole = |slot: usize| {
        let ty = junction.types[slot];
        Bin { ty, lanes: (0..ty.sample_lanes().unwrap_or(1)).map(|lane| Some((slot, lane))).collect() }
    };
    let (mut bins, mut nodes) = (Vec::<Bin>::new(), slots.iter().peekable());
    // By the node that they take after and their element type: the bins that later lanes may join.
    let mut open = FxHashMap::<(u32, Type), VecDeque<usize>>::default();
    for slot in 0..junction.width() {
        let Some(node) =
            nodes.next_if(|node| matches!(node.kind, Kind::Slot { slot: own, .. } if own == slot))
        else {
            bins.push(whole(slot));
            continue;
        };
        for (lane, &label) in (0..).zip(&labels[node.columns.start as usize..node.columns.end as usize]) {
            if label == NONE {
                if !leaves_holes {
                    return None;
                }
                continue;
            }
            let (model, element) = (columns.node(label), node.ty.element());
            let (place, open) = (
                (label - model.columns.start) as usize,
                open.entry((model.columns.start, element)).or_default(),
            );
            let free = open.iter().copied().find(|&bin| bins[bin].lanes[place].is_none());
            let bin = free.unwrap_or_else(|| {
                bins.push(Bin { ty: model.ty.with_element(element), lanes: vec![None; model.columns.len()] });
                open.push_back(bins.len() - 1);
                open.drain(..open.len().saturating_sub(MAX_OPEN));
                bins.len() - 1
            });
            bins[bin].lanes[place] = Some((slot, lane));
        }
    }
    for bin in bins.iter_mut().filter(|bin| bin.lanes.contains(&None)) {
        let filled = bin.lanes.iter().flatten().count();
        if bin.ty.is_scalable() && !leaves_holes {
            return None;
        } else if !bin.ty.is_scalable() && (2 * filled <= bin.lanes.len() || !leaves_holes) {
            bin.lanes.retain(Option::is_some);
            bin.ty =
                if filled == 1 { bin.ty.element() } else { Type::fixed(&[filled as u64], bin.ty.element()) };
        }
    }
    let is_same =
        bins.len() == junction.width() && bins.iter().enumerate().all(|(slot, bin)| *bin == whole(slot));
    (!is_same).then_some(bins)
}

/// Where a lane would lie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// The node whose shape its vector would have.
    model: u32,
    /// Tells apart the vectors of one node that take after the same.
    layer: u32,
    lane: u32,
}

/// By column. Inputs and sinks stay as they are.
fn places(columns: &Columns, labels: &[u32]) -> Vec<Option<Place>> {
    // By label: the last node that had it, and how often.
    let mut seen = vec![(NONE, 0); labels.len()];
    let place = |(column, (&label, &node)): (u32, (&u32, &u32))| {
        let is_fixed = matches!(columns.node(column).kind, Kind::Input | Kind::Sink);
        let label =
            Some(label).filter(|&label| label != NONE).map(|it| if is_fixed { column } else { it })?;
        let (last, layer) = &mut seen[label as usize];
        *layer = if std::mem::replace(last, node) == node { *layer + 1 } else { 0 };
        let lane = label - columns.node(label).columns.start;
        Some(Place { model: columns.node_of[label as usize], layer: *layer, lane })
    };
    (0..).zip(labels.iter().zip(&columns.node_of)).map(place).collect()
}

/// By web: how many runs of lanes have to move, and how many more ops there are, if each column has its label's place.
fn runs(columns: &Columns, labels: &[u32]) -> FxHashMap<u32, u64> {
    let places = places(columns, labels);
    // The slots of one junction can become one value.
    let owner = |column: u32| match columns.node(column).kind {
        Kind::Slot { junction, .. } => NONE - junction as u32,
        _ => columns.node_of[column as usize],
    };
    let shape =
        |place: Place| Some(columns.nodes[place.model as usize].ty).map(|ty| (ty.is_vector(), ty.dims()));
    let (mut totals, mut lanes) = (FxHashMap::default(), Vec::new());
    for node in &columns.nodes {
        let total: &mut u64 = totals.entry(node.web).or_default();
        for (number, (used, list)) in columns.uses(node).enumerate() {
            let source = |from: u32| places.get(from as usize)?.map(|place| (owner(from), place));
            let pairs = node.columns.clone().zip(list);
            lanes.clear();
            lanes.extend(pairs.filter_map(|(own, &from)| Some((places[own as usize]?, source(from)))));
            lanes.sort_unstable();
            let pieces = lanes.chunk_by(|(a, _), (b, _)| (a.model, a.layer) == (b.model, b.layer));
            if node.kind == Kind::Computation && number == 0 {
                // The pieces of several computations may fill one op together.
                let share = |piece: &[(Place, _)]| {
                    piece.len() as f64 / columns.nodes[piece[0].0.model as usize].columns.len() as f64
                };
                *total += loop_weight(node.depth)
                    * (pieces.clone().map(share).sum::<f64>().round() as u64).saturating_sub(1);
            }
            for piece in pieces {
                let course = |&(to, from): &(Place, Option<(u32, Place)>)| {
                    from.map(|(owner, from)| (owner, Place { lane: from.lane.wrapping_sub(to.lane), ..from }))
                };
                let runs = piece.chunk_by(|a, b| course(a) == course(b)).count() as u64;
                let (to, from) = piece[0];
                if runs > 1 || from.is_some_and(|(_, from)| (from.lane, shape(from)) != (to.lane, shape(to)))
                {
                    *total += loop_weight(used.depth) * runs;
                }
            }
        }
    }
    totals
}
