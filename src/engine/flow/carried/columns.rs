//! Follows each lane through the moves, elementwise ops and slots around junctions.
//!
//! A *node* is a value that no move made, or a use that needs its lanes as they are. Each of its lanes is a *column*. The
//! nodes that hang together by lanes or by a junction are a *web*.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::flow::junctions::Junctions;
use crate::engine::islands::is_literal;
use crate::engine::partition::Partition;
use crate::ir::{Ir, Op, OpId, Order, Type, TypeKind, Value};
use crate::ops::{self, Meaning};

/// A web is left alone if a value has more lanes than this, or if all have more than `MEAN_LANES` each beyond four such.
const MAX_LANES: usize = 1024;
const MEAN_LANES: usize = 256;

/// In the place of a column: a constant or poison.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A value that comes as it is.
    Input,
    /// A use that takes a value as it is.
    Sink,
    Computation,
    Slot {
        junction: usize,
        slot: usize,
    },
}

pub struct Node {
    pub kind: Kind,
    pub ty: Type,
    pub columns: Range<u32>,
    /// How many loops are around it.
    pub depth: u32,
    pub web: u32,
    /// Its operands, or what the sources put in it.
    uses: Range<u32>,
}

pub struct Use {
    /// Where its list starts, which has the column behind each lane.
    first: u32,
    /// How many loops would be around the moves that it needs.
    pub depth: u32,
}

#[derive(Default)]
pub struct Columns {
    pub nodes: Vec<Node>,
    /// By column.
    pub node_of: Vec<u32>,
    /// By column: whether a sink depends on it.
    pub is_read: Vec<bool>,
    /// Each pair of columns of which one takes its lane from the other, in both orders, sorted. A use that repeats a
    /// lane ties none.
    pub ties: Vec<(u32, u32)>,
    uses: Vec<Use>,
    lists: Vec<u32>,
}

impl Columns {
    /// `None` if no web has a move.
    pub fn new(ir: &Ir, order: &Order, junctions: &Junctions) -> Option<Self> {
        let webs = webs(ir, order, junctions)?;
        let mut tracer = Tracer { ir, order, webs, columns: Columns::default(), held: FxHashMap::default() };
        let mut slots = Vec::new();
        for (number, junction) in junctions.all.iter().enumerate() {
            for slot in (0..junction.width()).filter(|&slot| is_numeric(junction.types[slot])) {
                let Some(first) = junction.outputs(ir, slot).next().filter(|&it| tracer.web(it).is_some())
                else {
                    continue;
                };
                slots.push((tracer.columns.nodes.len(), junction, slot));
                let list = tracer.add_source(Kind::Slot { junction: number, slot }, first);
                tracer
                    .held
                    .extend(junction.outputs(ir, slot).map(|it| (it, (list, depth_of(ir, order, it)))));
            }
        }
        let mut sinks = FxHashMap::default();
        for &op in &order.ops {
            let is_traced = tracer.trace(junctions, op);
            let ty = ir[op].results.get(0).and_then(|result| ir[result].ty);
            junctions.for_each_read(ir, op, |value| {
                // The one condition of a select on vectors is no lane of it.
                let is_lanewise =
                    || ir[op].op.is_move() || ir[value].ty.map(Type::dims) == ty.map(Type::dims);
                if tracer.web(value).is_some() && !(is_traced && is_lanewise()) {
                    let node = *sinks.entry(value).or_insert_with(|| tracer.add_sink(value));
                    tracer.deepen(node, value, order.loop_depth(ir[op].block));
                }
            });
        }
        for (node, junction, slot) in slots {
            let inputs = junction.inputs(ir, slot).zip(&junction.sources);
            tracer
                .add_uses(node, inputs.map(|(value, source)| (value, order.loop_depth(ir[source.op].block))));
        }
        tracer.columns.find_read();
        tracer.columns.find_ties();
        Some(tracer.columns)
    }

    /// The uses of `node`, each with the column behind each lane.
    pub fn uses(&self, node: &Node) -> impl Iterator<Item = (&Use, &[u32])> {
        let (uses, lanes) =
            (&self.uses[node.uses.start as usize..node.uses.end as usize], node.columns.len());
        uses.iter().map(move |used| (used, &self.lists[used.first as usize..][..lanes]))
    }

    pub fn node(&self, column: u32) -> &Node {
        &self.nodes[self.node_of[column as usize] as usize]
    }

    fn find_read(&mut self) {
        let mut is_read = vec![false; self.node_of.len()];
        let sinks = self.nodes.iter().filter(|node| node.kind == Kind::Sink);
        let mut pending: Vec<u32> = sinks.flat_map(|node| node.columns.clone()).collect();
        while let Some(column) = pending.pop() {
            if column != NONE && !std::mem::replace(&mut is_read[column as usize], true) {
                let node = self.node(column);
                pending.extend(self.uses(node).map(|(_, list)| list[(column - node.columns.start) as usize]));
            }
        }
        self.is_read = is_read;
    }

    fn find_ties(&mut self) {
        let (mut ties, mut last_use) = (Vec::new(), vec![usize::MAX; self.node_of.len()]);
        let uses = self.nodes.iter().flat_map(|node| self.uses(node).map(move |(_, list)| (node, list)));
        for (number, (node, list)) in uses.enumerate() {
            let pairs = node.columns.clone().zip(list.iter().copied());
            let pairs = pairs.filter(|&(user, from)| from != NONE && self.is_read[user as usize]);
            if pairs
                .clone()
                .all(|(_, from)| std::mem::replace(&mut last_use[from as usize], number) != number)
            {
                ties.extend(pairs.flat_map(|(user, from)| [(user, from), (from, user)]));
            }
        }
        ties.sort_unstable();
        self.ties = ties;
    }
}

struct Tracer<'a> {
    ir: &'a Ir,
    order: &'a Order,
    /// By value.
    webs: Vec<u32>,
    columns: Columns,
    /// Where the list of a value starts, and how many loops are around the nodes behind it.
    held: FxHashMap<Value, (u32, u32)>,
}

impl Tracer<'_> {
    fn web(&self, value: Value) -> Option<u32> {
        Some(self.webs[value.index()]).filter(|&web| web != NONE)
    }

    fn lanes(&self, value: Value) -> u32 {
        self.ir[value].ty.and_then(Type::sample_lanes).unwrap_or(1)
    }

    fn add_node(&mut self, kind: Kind, value: Value) -> usize {
        let (first, lanes, number) =
            (self.columns.node_of.len() as u32, self.lanes(value), self.columns.nodes.len());
        let (ty, depth) =
            (self.ir[value].ty.unwrap_or_else(Type::index), depth_of(self.ir, self.order, value));
        let web = self.webs[value.index()];
        self.columns.nodes.push(Node { kind, ty, columns: first..first + lanes, depth, web, uses: 0..0 });
        self.columns.node_of.extend(std::iter::repeat_n(number as u32, lanes as usize));
        number
    }

    /// Adds the node that `value` is, and returns where its list starts.
    fn add_source(&mut self, kind: Kind, value: Value) -> u32 {
        let (node, first) = (self.add_node(kind, value), self.columns.lists.len() as u32);
        self.columns.lists.extend(self.columns.nodes[node].columns.clone());
        self.held.insert(value, (first, self.columns.nodes[node].depth));
        first
    }

    fn add_sink(&mut self, value: Value) -> usize {
        let node = self.add_node(Kind::Sink, value);
        self.columns.nodes[node].depth = 0;
        self.add_uses(node, [(value, 0)]);
        node
    }

    /// Notes that the sink `node` of `value` stands inside so many loops.
    fn deepen(&mut self, node: usize, value: Value, depth: u32) {
        let node = &mut self.columns.nodes[node];
        node.depth = node.depth.max(depth);
        self.columns.uses[node.uses.start as usize].depth = node.depth.min(self.held[&value].1);
    }

    fn add_uses(&mut self, node: usize, values: impl IntoIterator<Item = (Value, u32)>) {
        let start = self.columns.uses.len() as u32;
        for (value, depth) in values {
            let (first, behind) = self.list(value);
            self.columns.uses.push(Use { first, depth: depth.min(behind) });
        }
        self.columns.nodes[node].uses = start..self.columns.uses.len() as u32;
    }

    fn list(&mut self, value: Value) -> (u32, u32) {
        if !self.held.contains_key(&value) {
            if self.web(value).is_some() {
                self.add_source(Kind::Input, value);
            } else {
                self.held.insert(value, (self.columns.lists.len() as u32, 0));
                self.columns.lists.extend(std::iter::repeat_n(NONE, self.lanes(value) as usize));
            }
        }
        self.held[&value]
    }

    /// Follows the lanes through `op`, and returns whether it could.
    fn trace(&mut self, junctions: &Junctions, id: OpId) -> bool {
        let (ir, op) = (self.ir, &self.ir[id]);
        let Some(result) = op.results.get(0).filter(|&it| self.web(it).is_some()) else { return false };
        // In a graph region a result can be used before this, and has then been taken for an input.
        if op.results.iter().any(|result| self.held.contains_key(&result)) {
            return false;
        }
        let types = ir.types(op.operands.iter().copied()).zip(ir.types(op.results.iter()));
        let Some((operands, results)) = types.filter(|_| passes_lanes(ir, junctions, id)) else {
            return false;
        };
        if ops::check(&op.op, &operands, &results) != Ok(Meaning::Defined) {
            return false;
        }
        if !op.op.is_move() {
            let (node, depth) = (self.columns.nodes.len(), self.order.loop_depth(op.block));
            self.add_source(Kind::Computation, result);
            let lanewise = op.operands.iter().zip(&operands).filter(|(_, ty)| ty.dims() == results[0].dims());
            self.add_uses(node, lanewise.map(|(&value, _)| (value, depth)));
            return true;
        }
        for (which, result) in (0..).zip(op.results.iter()) {
            let Some(map) = ops::lane_map(&op.op, &operands, results[0], which) else { return false };
            let list = |&value: &Value| self.web(value).map(|_| self.list(value));
            let lists: SmallVec<[_; 2]> = op.operands.iter().map(list).collect();
            let depth = lists.iter().flatten().map(|&(_, depth)| depth).max().unwrap_or(0);
            self.held.insert(result, (self.columns.lists.len() as u32, depth));
            for lane in 0..self.lanes(result) {
                let place = map.source(lane).and_then(|(operand, at)| Some(lists[operand]?.0 + at));
                self.columns.lists.push(place.map_or(NONE, |place| self.columns.lists[place as usize]));
            }
        }
        true
    }
}

fn depth_of(ir: &Ir, order: &Order, value: Value) -> u32 {
    order.loop_depth(ir.home(value))
}

pub fn is_numeric(ty: Type) -> bool {
    matches!(ty.element().kind(), TypeKind::Int(..) | TypeKind::Index | TypeKind::Float(_))
}

/// Whether `op` may be a move with a lane map, or an elementwise op whose unread lanes may hold anything.
fn passes_lanes(ir: &Ir, junctions: &Junctions, op: OpId) -> bool {
    let is_of_a_kind = match &*ir[op].op {
        Op::Lanewise(lanewise) => !lanewise.function.can_trap(),
        Op::Elementwise { .. } => true,
        Op::Extract(at) | Op::Insert(at) => at.is_static(),
        op => op.is_move() && *op != Op::Bitcast,
    };
    is_of_a_kind
        && !ir[op].annotated
        && !junctions.is_fixed(op)
        && ir[op].results.get(0).and_then(|result| ir[result].ty).is_some_and(is_numeric)
}

/// By value: its web, if that has a slot and a move, and is short enough to list. `None` if there is none such.
fn webs(ir: &Ir, order: &Order, junctions: &Junctions) -> Option<Vec<u32>> {
    junctions.all.first()?;
    let is_variable = |value: &Value| ir.definer(*value).is_none_or(|op| !is_literal(op, order));
    let (mut partition, mut slots, mut moves) = (Partition::new(ir.values.len()), Vec::new(), Vec::new());
    let mut join = |values: &mut dyn Iterator<Item = Value>| {
        let mut values = values.filter(is_variable).map(|value| value.index() as u32);
        values.next().inspect(|&first| values.for_each(|value| partition.join(first, value)))
    };
    for junction in &junctions.all {
        let numeric = (0..junction.width()).filter(|&slot| is_numeric(junction.types[slot]));
        slots.extend(join(
            &mut numeric.flat_map(|slot| junction.outputs(ir, slot).chain(junction.inputs(ir, slot))),
        ));
    }
    for &op in order.ops.iter().filter(|&&op| passes_lanes(ir, junctions, op)) {
        let first = join(&mut ir[op].results.iter().chain(ir[op].operands.iter().copied()));
        moves.extend(first.filter(|_| ir[op].op.is_move()));
    }
    let mut webs: Vec<u32> = (0..ir.values.len() as u32).map(|value| partition.find(value)).collect();
    // By web: whether it has a slot and a move, and how many more lanes it may have.
    let mut facts = vec![(false, false, 4 * MAX_LANES as i64); webs.len()];
    slots.into_iter().for_each(|value| facts[webs[value as usize] as usize].0 = true);
    moves.into_iter().for_each(|value| facts[webs[value as usize] as usize].1 = true);
    for (value, &web) in ir.values.iter().zip(&webs) {
        let lanes = value.ty.and_then(Type::sample_lanes).map_or(usize::MAX, |lanes| lanes as usize);
        let (_, has_move, room) = &mut facts[web as usize];
        *has_move &= lanes <= MAX_LANES;
        *room += MEAN_LANES as i64 - lanes.min(MAX_LANES) as i64;
    }
    webs.iter_mut()
        .filter(|web| !matches!(facts[**web as usize], (true, true, 0..)))
        .for_each(|web| *web = NONE);
    webs.iter().any(|&web| web != NONE).then_some(webs)
}
