//! The arena of instances, and their order.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::place::Place;
use crate::engine::heads::{Head, HeadData};
use crate::engine::lanes::Lanes;
use crate::engine::targets::Cost;
use crate::ir::{Op, OpId, Order, Value};

/// How many instances with the same lanes are tried, the latest first, before those count as out of scope.
const MAX_CANDIDATES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(NonZeroU32);

pub type InstanceIds = SmallVec<[InstanceId; 4]>;

impl InstanceId {
    pub fn new(index: usize) -> Self {
        InstanceId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// One result of an op at one place.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub head: Head,
    /// The tag of its e-node.
    pub tag: u32,
    pub place: Place,
    /// The input op that it is, or whose location it takes. A block argument has none.
    pub op: Option<OpId>,
    /// The input value that it is.
    pub value: Option<Value>,
    pub kind: Kind,
    pub price: Cost,
    pub state: State,
    /// Whether it is a move that the lane analysis sees through.
    pub is_mapped: bool,
    pub is_literal: bool,
    /// Whether it is a from_elements, which counts as an op for each operand.
    pub is_list: bool,
    /// Whether it carries attributes, so that it is neither merged nor looked through.
    pub is_annotated: bool,
    /// How far away the other result of its deinterleave is, or 0.
    to_sibling: i8,
    /// Its place in the last list that [`Program::live`] gave.
    pub rank: u32,
    lanes: Option<Lanes>,
    /// The pass that last gave it lanes.
    pass: u32,
    previous_twin: Option<InstanceId>,
    first_arg: u32,
    arity: u32,
}

const _: () = assert!(size_of::<Instance>() <= 80);

/// What a transaction can change in an instance.
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub uses: u32,
    pub is_live: bool,
    pub replacement: Option<InstanceId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A value from outside the island, which stays whatever happens here.
    Outside,
    Input,
    New,
}

impl Instance {
    pub const UNRANKED: u32 = u32::MAX;

    /// A dead instance.
    pub fn new(
        kind: Kind,
        (head, data): (Head, &HeadData),
        tag: u32,
        place: Place,
        op: Option<OpId>,
    ) -> Self {
        Instance {
            head,
            tag,
            place,
            op,
            value: None,
            kind,
            price: data.price,
            state: State { uses: 0, is_live: kind == Kind::Outside, replacement: None },
            is_mapped: false,
            is_literal: data.op.is_literal(),
            is_list: matches!(data.op, Op::FromElements),
            is_annotated: false,
            to_sibling: 0,
            rank: Self::UNRANKED,
            lanes: None,
            pass: 0,
            previous_twin: None,
            first_arg: 0,
            arity: 0,
        }
    }

    /// Whether it is live and part of the island.
    pub fn is_live_inside(&self) -> bool {
        self.state.is_live && self.kind != Kind::Outside
    }
}

pub struct Program<'a> {
    pub order: &'a Order,
    /// By input op: the state of memory just after it.
    epochs: &'a [u32],
    instances: Vec<Instance>,
    args: Vec<InstanceId>,
    /// By lanes: the latest instance that was listed with them.
    latest: Vec<Option<InstanceId>>,
    pass: u32,
    /// The instances from this index on were made by the open transaction.
    pub(super) first_new: usize,
}

impl std::ops::Index<InstanceId> for Program<'_> {
    type Output = Instance;

    #[inline]
    fn index(&self, id: InstanceId) -> &Instance {
        &self.instances[id.index()]
    }
}

impl std::ops::IndexMut<InstanceId> for Program<'_> {
    #[inline]
    fn index_mut(&mut self, id: InstanceId) -> &mut Instance {
        &mut self.instances[id.index()]
    }
}

impl<'a> Program<'a> {
    pub fn new(order: &'a Order, epochs: &'a [u32], ops: usize) -> Self {
        let (instances, args) = (Vec::with_capacity(2 * ops + 4), Vec::with_capacity(3 * ops + 4));
        Program { order, epochs, instances, args, latest: Vec::new(), pass: 0, first_new: usize::MAX }
    }

    pub fn len(&self) -> usize {
        self.instances.len()
    }

    /// The instances from this index on.
    pub fn since(&self, index: usize) -> impl DoubleEndedIterator<Item = InstanceId> + Clone + use<> {
        (index..self.len()).map(InstanceId::new)
    }

    pub fn push(&mut self, mut instance: Instance, args: &[InstanceId]) -> InstanceId {
        if instance.is_literal && instance.kind == Kind::New {
            // It is in no island, so it comes before all that might use it.
            instance.place.turn = 0;
        }
        self.instances.push(Instance {
            first_arg: self.args.len() as u32,
            arity: args.len() as u32,
            ..instance
        });
        self.args.extend_from_slice(args);
        InstanceId::new(self.len() - 1)
    }

    /// Drops the instances from this index on.
    pub(super) fn truncate(&mut self, length: usize) {
        for instance in self.instances.drain(length..).rev() {
            self.args.truncate(instance.first_arg as usize);
            if let Some(lanes) = instance.lanes {
                self.latest[lanes.index()] = instance.previous_twin;
            }
        }
    }

    /// What stands in the place of `id` now.
    #[inline]
    pub fn current(&self, mut id: InstanceId) -> InstanceId {
        while let Some(replacement) = self[id].state.replacement {
            id = replacement;
        }
        id
    }

    #[inline]
    pub fn args(&self, id: InstanceId) -> impl ExactSizeIterator<Item = InstanceId> + Clone {
        self.args[self[id].first_arg as usize..][..self.arity(id)].iter().map(|&arg| self.current(arg))
    }

    #[inline]
    pub fn arity(&self, id: InstanceId) -> usize {
        self[id].arity as usize
    }

    #[inline]
    pub fn arg(&self, id: InstanceId, index: usize) -> InstanceId {
        self.current(self.args[self[id].first_arg as usize + index])
    }

    /// The other result of a deinterleave, with which it shares one op.
    #[inline]
    pub fn sibling(&self, id: InstanceId) -> Option<InstanceId> {
        let distance = isize::from(self[id].to_sibling);
        (distance != 0).then(|| InstanceId::new(id.index().wrapping_add_signed(distance)))
    }

    /// Makes siblings of the last two instances.
    pub fn pair_last_two(&mut self) {
        if let [.., first, second] = &mut self.instances[..] {
            (first.to_sibling, second.to_sibling) = (1, -1);
        }
    }

    /// Starts a pass over an island: all lanes and lists are forgotten.
    pub fn begin_pass(&mut self) {
        self.pass += 1;
    }

    /// The lanes of an instance, if this pass has given it any.
    #[inline]
    pub fn known_lanes(&self, id: InstanceId) -> Option<Lanes> {
        self[id].lanes.filter(|_| self[id].pass == self.pass)
    }

    /// The lanes of an instance that this pass has loaded or made.
    #[inline]
    pub fn lanes(&self, id: InstanceId) -> Lanes {
        self[id].lanes.expect("operands are loaded before their users")
    }

    /// Gives `id` its lanes, and offers it to later uses of those.
    pub fn list(&mut self, id: InstanceId, lanes: Lanes) {
        if self.latest.len() <= lanes.index() {
            self.latest.resize(lanes.index() + 64, None);
        }
        let (previous, pass) = (self.with_lanes(lanes).next(), self.pass);
        self.latest[lanes.index()] = Some(id);
        let instance = &mut self[id];
        (instance.lanes, instance.pass, instance.previous_twin) = (Some(lanes), pass, previous);
    }

    /// Some of the instances that were listed with these lanes, the latest first.
    #[inline]
    pub fn with_lanes(&self, lanes: Lanes) -> impl Iterator<Item = InstanceId> {
        let latest = self.latest.get(lanes.index()).copied().flatten();
        let latest = latest.filter(|&id| self.known_lanes(id) == Some(lanes));
        std::iter::successors(latest, |&id| self[id].previous_twin).take(MAX_CANDIDATES)
    }

    /// Whether using `id` costs nothing.
    #[inline]
    pub fn is_free(&self, id: InstanceId) -> bool {
        let (state, sibling) = (self[id].state, self.sibling(id));
        state.replacement.is_none()
            && (state.is_live || sibling.is_some_and(|other| self[other].state.is_live))
    }

    /// Whether an op at `place` may use `id`. Older instances of that very place might be its users.
    #[inline]
    pub fn is_usable(&self, id: InstanceId, place: Place) -> bool {
        let own = self[id].place;
        own.reaches(place, self.order) && (own.key() != place.key() || id.index() >= self.first_new)
    }

    /// An instance with these lanes that an op at `place` can use for free.
    #[inline]
    pub fn available(&self, lanes: Lanes, place: Place) -> Option<InstanceId> {
        self.with_lanes(lanes).find(|&id| self.is_free(id) && self.is_usable(id, place))
    }

    /// What holds the lanes of `source` now.
    #[inline]
    pub fn holder(&self, source: Lanes) -> Option<InstanceId> {
        let mut twins = self.with_lanes(source);
        let first = twins.next()?;
        Some(self.current(if self[first].is_mapped { twins.last().unwrap_or(first) } else { first }))
    }

    /// The same for two instances of one block if nothing between them writes memory.
    pub fn epoch(&self, id: InstanceId) -> Option<u32> {
        self[id].op.map(|op| self.epochs[op.index()])
    }

    /// Whether two instances run equally often, as far as is known.
    #[inline]
    pub fn run_together(&self, a: InstanceId, b: InstanceId) -> bool {
        let (a, b) = (self[a].place.block, self[b].place.block);
        a == b || self.order.repetition(a) == self.order.repetition(b)
    }

    /// The live instances among some, in the order of the program, each with its new `rank`.
    pub fn live(&mut self, mut sorted: Vec<InstanceId>) -> Vec<InstanceId> {
        let mut has_new = false;
        sorted.retain(|&id| {
            let instance = &mut self[id];
            instance.rank = Instance::UNRANKED;
            has_new |= instance.state.is_live && instance.kind == Kind::New;
            instance.is_live_inside()
        });
        let key = |&id: &InstanceId| (self[id].place.key(), self[id].kind == Kind::Input);
        if !sorted.is_sorted_by_key(key) {
            // The list is a few sorted runs, which this sort merges.
            sorted.sort_by_key(key);
        }
        if !has_new {
            (0..).zip(&sorted).for_each(|(rank, &id)| self[id].rank = rank);
            return sorted;
        }
        // Among those of one place, an operand may be the younger.
        const WAITING: u32 = Instance::UNRANKED - 1;
        sorted.iter().for_each(|&id| self[id].rank = WAITING);
        let mut ordered = Vec::with_capacity(sorted.len());
        let mut path = SmallVec::<[(InstanceId, usize); 8]>::new();
        for &start in &sorted {
            if self[start].rank == WAITING && self.args(start).all(|arg| self[arg].rank != WAITING) {
                self[start].rank = ordered.len() as u32;
                ordered.push(start);
            }
            path.extend((self[start].rank == WAITING).then_some((start, 0)));
            while let Some((id, next)) = path.pop() {
                match (next..self.arity(id)).find(|&at| self[self.arg(id, at)].rank == WAITING) {
                    Some(at) => path.extend([(id, at + 1), (self.arg(id, at), 0)]),
                    None => {
                        self[id].rank = ordered.len() as u32;
                        ordered.push(id);
                    }
                }
            }
        }
        ordered
    }

    /// Ranks an ordered list, and gives each new op in it a place of its own.
    pub fn spread_out(&mut self, ordered: &[InstanceId]) {
        for (rank, &id) in (0..ordered.len() as u32).zip(ordered).rev() {
            self[id].rank = rank;
            if self[id].kind == Kind::New {
                for result in [id].into_iter().chain(self.sibling(id)) {
                    self[result].place.turn = rank + 1;
                }
            }
        }
    }
}
