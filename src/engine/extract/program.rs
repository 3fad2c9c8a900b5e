//! The term that extraction has chosen so far: ops at their places, with counted uses.
//!
//! It starts as the input and changes by transactions, each kept only if it pays. Two invariants make
//! that sound: the value of a slot refines its e-class, and a slot is used only where it dominates.

use egg::Id;
use smallvec::SmallVec;

use super::timeline::Timeline;
use crate::engine::graph::{Graph, Head, Lane, Lanes, Node, TABLE_LANES};
use crate::engine::target::{Cost, Prices};
use crate::ir::{Op, OpId, Order, Site, Type, Value};

pub type SlotId = u32;
pub type SlotIds = SmallVec<[SlotId; 4]>;

/// One result of an op at one place.
#[derive(Clone)]
pub struct Slot {
    pub head: Head,
    /// Any of these may have been replaced since: see [`Program::args`].
    args: SlotIds,
    pub node: Id,
    pub lanes: Lanes,
    /// The [`signature`] of its lanes if it is a small move, and otherwise 0.
    pub signature: u64,
    pub place: Place,
    pub source: Source,
    /// Whether it is a move that the lane analysis sees through.
    pub is_mapped: bool,
    /// The other result of a deinterleave, with which it shares one op.
    pub sibling: Option<SlotId>,
    pub price: Cost,
    /// How many vector ops it counts as, whatever the target.
    pub size: u32,
    pub state: State,
}

/// What a transaction can change in a slot.
#[derive(Clone, Copy)]
pub struct State {
    pub uses: u32,
    pub is_live: bool,
    pub replacement: Option<SlotId>,
}

/// Where a slot stands: at an op of the program, or just before it.
#[derive(Clone, Copy)]
pub struct Place {
    pub site: Site,
    /// `None` for the values of the island's surroundings.
    pub op: Option<OpId>,
    /// The same for two ops of one block if nothing between them writes memory.
    pub epoch: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A value from outside the island, which stays whatever happens here.
    Outside(Value),
    /// A result of the op at its place; `None` for a store.
    Input(Option<Value>),
    New,
}

pub struct Program<'a> {
    pub graph: Graph,
    pub slots: Vec<Slot>,
    pub order: &'a Order,
    pub prices: &'a Prices<'a>,
    /// By canonical class.
    by_class: Vec<Timeline>,
    /// The slots from this one on were made by the open transaction.
    pub(super) first_new: SlotId,
}

impl std::ops::Index<SlotId> for Program<'_> {
    type Output = Slot;

    fn index(&self, slot: SlotId) -> &Slot {
        &self.slots[slot as usize]
    }
}

impl std::ops::IndexMut<SlotId> for Program<'_> {
    fn index_mut(&mut self, slot: SlotId) -> &mut Slot {
        &mut self.slots[slot as usize]
    }
}

impl<'a> Program<'a> {
    pub fn new(order: &'a Order, prices: &'a Prices<'a>, graph: Graph, ops: usize) -> Self {
        let (slots, by_class) = (Vec::with_capacity(2 * ops + 4), Vec::with_capacity(2 * ops + 4));
        Program { graph, slots, order, prices, by_class, first_new: SlotId::MAX }
    }

    pub fn ids(&self) -> std::ops::Range<SlotId> {
        0..self.slots.len() as SlotId
    }

    pub fn op(&self, slot: SlotId) -> &Op {
        self.graph.op(self[slot].head.op)
    }

    pub fn ty(&self, slot: SlotId) -> Type {
        self[slot].head.ty
    }

    /// What stands in the place of `slot` now.
    #[inline]
    pub fn current(&self, mut slot: SlotId) -> SlotId {
        while let Some(replacement) = self[slot].state.replacement {
            slot = replacement;
        }
        slot
    }

    pub fn args(&self, slot: SlotId) -> impl ExactSizeIterator<Item = SlotId> + Clone {
        self[slot].args.iter().map(|&arg| self.current(arg))
    }

    pub fn arity(&self, slot: SlotId) -> usize {
        self[slot].args.len()
    }

    pub fn arg(&self, slot: SlotId, index: usize) -> SlotId {
        self.current(self[slot].args[index])
    }

    pub fn types(&self, slots: impl IntoIterator<Item = SlotId>) -> SmallVec<[Type; 4]> {
        slots.into_iter().map(|slot| self.ty(slot)).collect()
    }

    pub fn lane(&self, slot: SlotId, at: u32) -> Lane {
        self.graph.store().get(self[slot].lanes, at)
    }

    /// The e-node of an op over these slots.
    pub fn node(&self, head: Head, args: &[SlotId]) -> Node {
        let mut node = Node { head, args: args.iter().map(|&arg| self.graph.find(self[arg].node)).collect() };
        if matches!(self.graph.op(head.op), Op::Lanewise(op) if op.function.commutes()) {
            node.args.sort_unstable();
        }
        node
    }

    /// Adds a dead slot for a node that the graph holds. It can be found once it is [listed](Self::list).
    pub fn push(&mut self, head: Head, args: SlotIds, node: Id, place: Place, source: Source) -> SlotId {
        let (op, lanes) = (self.graph.op(head.op), self.graph.facts(node).lanes);
        let (price, size) = match source {
            Source::Outside(_) => (Cost::ZERO, 0),
            _ => (
                self.prices.of(op, &self.types(args.iter().copied()), head.ty),
                size(op, args.len(), head.ty),
            ),
        };
        let is_source = |source| self.graph.find(source) == self.graph.find(node);
        let is_mapped = op.is_move()
            && head.ty.sample_lanes().is_some()
            && !self.graph.store().get(lanes, 0).source().is_some_and(is_source);
        let signature = match (lanes, self.graph.store().table(lanes)) {
            _ if !is_mapped || head.ty.sample_lanes() > Some(TABLE_LANES) => 0,
            (Lanes::Splat(lane), _) => signature(&[lane]),
            (_, table) => signature(table.unwrap_or_default()),
        };
        let state = State { uses: 0, is_live: matches!(source, Source::Outside(_)), replacement: None };
        self.slots.push(Slot {
            head,
            args,
            node,
            lanes,
            signature,
            place,
            source,
            is_mapped,
            sibling: None,
            price,
            size,
            state,
        });
        self.slots.len() as SlotId - 1
    }

    /// Offers `slot` to later uses of its class.
    pub fn list(&mut self, slot: SlotId) {
        let class = usize::from(self.graph.find(self[slot].node));
        if class >= self.by_class.len() {
            self.by_class.resize_with(self.graph.node_count(), Timeline::default);
        }
        self.by_class[class].insert(self.slots[slot as usize].place.site.time, slot);
    }

    pub(super) fn unlist(&mut self, slot: SlotId) {
        let Slot { node, place, .. } = self[slot];
        if let Some(listed) = self.by_class.get_mut(usize::from(self.graph.find(node))) {
            listed.remove(place.site.time, slot);
        }
    }

    /// Whether using `slot` costs nothing.
    pub fn is_free(&self, slot: SlotId) -> bool {
        let Slot { state, sibling, .. } = self[slot];
        state.replacement.is_none()
            && (state.is_live || sibling.is_some_and(|sibling| self[sibling].state.is_live))
    }

    /// Whether an op at `site` may use `slot`. Older slots at the site itself might be its users.
    pub fn is_usable(&self, slot: SlotId, site: Site) -> bool {
        let definition = self[slot].place.site;
        self.order.is_usable(definition, site) && (definition != site || slot >= self.first_new)
    }

    /// A slot of `class` that an op at `site` can use for free.
    pub fn available(&self, class: Id, site: Site) -> Option<SlotId> {
        let listed = self.by_class.get(usize::from(self.graph.find(class)))?;
        listed.find(site.time, |slot| self.is_free(slot) && self.is_usable(slot, site))
    }

    /// A slot for `head` over `args` at `place`: one that is available, or else a new, dead one.
    pub fn make(&mut self, head: Head, args: SlotIds, place: Place) -> SlotId {
        let (node, _) = self.graph.add(self.node(head, &args));
        if let Some(slot) = self.available(node, place.site) {
            return slot;
        }
        let slot = self.push(head, args, node, place, Source::New);
        self.list(slot);
        self.add_sibling(slot, Source::New);
        slot
    }

    /// Gives a deinterleave a dead slot for its other result.
    pub fn add_sibling(&mut self, slot: SlotId, source: Source) {
        if *self.op(slot) == Op::Deinterleave {
            let Slot { head, args, place, .. } = self[slot].clone();
            let head = Head { which: 1 - head.which, ..head };
            let (node, _) = self.graph.add(self.node(head, &args));
            let sibling = self.push(head, args, node, place, source);
            if self.available(node, place.site).is_none() {
                self.list(sibling);
            }
            (self[slot].sibling, self[sibling].sibling) = (Some(sibling), Some(slot));
        }
    }
}

/// A bit for each lane that is not poison. Two lists share no lane if their signatures share no bit.
pub fn signature(lanes: &[Lane]) -> u64 {
    lanes.iter().filter(|&&lane| lane != Lane::POISON).fold(0, |bits, lane| bits | lane.bit())
}

fn size(op: &Op, operands: usize, ty: Type) -> u32 {
    match op {
        Op::Constant(_) | Op::Poison | Op::ConstantMask(_) | Op::Cast(_) => 0,
        Op::Lanewise(_) => u32::from(ty.is_vector()),
        Op::FromElements => operands as u32,
        Op::Masked(masked) => 1 + u32::from(masked.op.is_some()),
        _ => 1,
    }
}
