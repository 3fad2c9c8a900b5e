//! Keeps a program and its e-graph in step: every op that it makes is an e-node first.

use std::hash::{Hash, Hasher};

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::log::{Alternative, Change, Log};
use crate::engine::bug::Bug;
use crate::engine::graph::{Args, Graph, Picture, Reason};
use crate::engine::heads::{Head, HeadData};
use crate::engine::lanes::{LISTED_LANES, LaneStore, Lanes, TABLE_LANES, lanes_of};
use crate::engine::options::Options;
use crate::engine::program::{Instance, InstanceId, InstanceIds, Kind, Place, Program, Transaction};
use crate::engine::recipes::RecipeBook;
use crate::engine::targets::Prices;
use crate::ir::{Effect, Op, Type};

/// egg is quick while its tables fit the cache, so a graph of more nodes than this gives way to an empty one.
const WINDOW_NODES: usize = 4096;
/// A value that is not in the graph comes into it with the ops behind it, for the rules to match, until their levels
/// add up to this. Rules look far back through moves and writes, and not through other ops.
const CONTEXT: u32 = 18;
const LEVEL: u32 = 9;
const SMALL_TABLE: usize = 64;

pub struct Extractor<'a> {
    pub program: Program<'a>,
    pub graph: &'a mut Graph,
    pub book: &'a mut RecipeBook,
    pub transaction: Transaction,
    pub prices: &'a Prices<'a>,
    pub options: Options<'a>,
    pub log: Log,
    /// The moves that were last kept or made, which later recipes may take lanes from, each with its signature.
    recent: Vec<(InstanceId, u64)>,
    /// How many changes this pass has made.
    pub commits: usize,
    /// The instances of this window that have e-nodes.
    window: Vec<(InstanceId, Id)>,
    /// Those that have no e-node here and that their lanes do not identify, by the hash that it would have.
    without_node: FxHashMap<u64, InstanceId>,
    /// The computations of this window that have needed no e-node, if a picture is to show them.
    undrawn: Vec<InstanceId>,
    /// The lanes of large moves, which the store cannot intern, so that equal moves still get equal ones.
    large: FxHashMap<(Head, u32, [Lanes; 2]), Option<Lanes>>,
    /// Those of `recent` and `window` when the open transaction began.
    lengths: (usize, usize),
}

impl<'a> Extractor<'a> {
    pub fn new(
        program: Program<'a>,
        graph: &'a mut Graph,
        book: &'a mut RecipeBook,
        prices: &'a Prices<'a>,
        options: Options<'a>,
    ) -> Self {
        let (transaction, log, recent, window, without_node, undrawn, large, lengths) = Default::default();
        Extractor {
            program,
            graph,
            book,
            transaction,
            prices,
            options,
            log,
            recent,
            commits: 0,
            window,
            without_node,
            undrawn,
            large,
            lengths,
        }
    }

    /// Forgets all that the last pass knew of the program.
    pub fn begin_pass(&mut self) {
        self.program.begin_pass();
        self.graph.begin_pass();
        self.recent.clear();
        self.window.clear();
        self.undrawn.clear();
        // Clearing a large table for each of many small islands would take long.
        self.without_node.clear();
        self.without_node.shrink_to(SMALL_TABLE);
        self.large = FxHashMap::default();
        self.commits = 0;
    }

    pub fn is_window_full(&self) -> bool {
        self.graph.node_count() > WINDOW_NODES
    }

    /// Starts a new e-graph if this one is full. Lanes carry over, and other values come back as they are used.
    pub fn make_room(&mut self) {
        if self.is_window_full() {
            self.take_picture();
            for (id, _) in std::mem::take(&mut self.window) {
                if self.program[id].state.is_live && !self.store().is_interned(self.program.lanes(id)) {
                    self.offer_without_node(id, &self.args(id));
                }
            }
            self.graph.clear();
        }
    }

    #[inline]
    pub fn head(&self, id: InstanceId) -> &HeadData {
        &self.graph.heads()[self.program[id].head]
    }

    #[inline]
    pub fn ty(&self, id: InstanceId) -> Type {
        self.head(id).ty
    }

    /// The number of lanes, or the most that can be counted.
    #[inline]
    pub fn lane_count(&self, id: InstanceId) -> usize {
        self.ty(id).sample_lanes().map_or(usize::MAX, |count| count as usize)
    }

    #[inline]
    pub fn args(&self, id: InstanceId) -> InstanceIds {
        let mut args = InstanceIds::with_capacity(self.program.arity(id));
        self.program.args(id).for_each(|arg| args.push(arg));
        args
    }

    #[inline]
    pub fn store(&self) -> &LaneStore {
        self.graph.store()
    }

    pub fn intern(&mut self, op: &Op, operands: &[Type], ty: Type) -> Head {
        self.graph.tables_mut().0.intern(op, operands, ty, self.prices)
    }

    /// The lanes of `head` over `args`, unless it is a source.
    pub fn compose(&mut self, head: Head, tag: u32, args: &[InstanceId]) -> Option<Lanes> {
        let ((heads, store), lanes) = (self.graph.tables_mut(), |arg| self.program.lanes(arg));
        match *args {
            [first, .., last] | [first @ last]
                if args.len() <= 2
                    && heads[head].ty.sample_lanes() > Some(TABLE_LANES)
                    && heads[head].has_map =>
            {
                let operands = &[lanes(first), lanes(last)];
                *self
                    .large
                    .entry((head, tag, *operands))
                    .or_insert_with(|| lanes_of(store, &heads[head], tag, &operands[..args.len()]))
            }
            [only] => lanes_of(store, &heads[head], tag, &[lanes(only)]),
            [left, right] => lanes_of(store, &heads[head], tag, &[lanes(left), lanes(right)]),
            _ => lanes_of(
                store,
                &heads[head],
                tag,
                &args.iter().copied().map(lanes).collect::<SmallVec<[_; 8]>>(),
            ),
        }
    }

    /// Whether an op is too wide to be worth an e-node. Its lanes say all there is to know.
    pub fn is_too_wide(&self, head: Head) -> bool {
        let head = &self.graph.heads()[head];
        let is_wide = |ty: Type| ty.sample_lanes() > Some(LISTED_LANES);
        head.op == Op::FromElements && is_wide(head.ty)
            || head.op == Op::ToElements && is_wide(head.operands[0])
    }

    /// Adds the e-node of `head` over `args`, whose lanes are `composed` unless it is a source.
    pub fn add_node(&mut self, head: Head, tag: u32, args: &[InstanceId], composed: Option<Lanes>) -> Id {
        let args: Args = args.iter().map(|&arg| self.class_of(arg)).collect();
        let ty = self.graph.heads()[head].ty;
        let is_move = self.graph.heads()[head].op.is_move();
        let lanes = composed.or_else(|| is_move.then(|| self.graph.tables_mut().1.source(ty)));
        self.graph.add(head, tag, args, lanes)
    }

    /// A node of the class of `id`.
    #[inline]
    pub fn class_of(&mut self, id: InstanceId) -> Id {
        match self.graph.class_with(self.program.lanes(id)) {
            Some(class) if self.program[id].kind == Kind::Outside || !self.graph.is_stub(class) => class,
            _ => self.import(id, CONTEXT),
        }
    }

    fn import(&mut self, id: InstanceId, context: u32) -> Id {
        let (lanes, Instance { head, tag, kind, is_literal, is_annotated, .. }) =
            (self.program.lanes(id), self.program[id]);
        let is_seen_into = context > 0 && kind != Kind::Outside && !is_annotated && !self.is_too_wide(head);
        let known = self.graph.class_with(lanes);
        if let Some(class) = known.filter(|&class| !is_seen_into || !self.graph.is_stub(class)) {
            return class;
        }
        let is_seen_into = is_seen_into && (is_literal || !self.is_refined(id));
        if let Some(stub) = known.filter(|_| !is_seen_into) {
            return stub;
        }
        let node = if is_literal || is_seen_into {
            let is_link = self.program[id].is_mapped
                || matches!(self.head(id).op, Op::Insert(_) | Op::TransferWrite(_));
            let left = context.saturating_sub(if is_link { 1 } else { LEVEL });
            let args = self.args(id).into_iter().map(|arg| self.import(arg, left)).collect();
            self.graph.add(head, tag, args, Some(lanes))
        } else {
            let head = if kind == Kind::Outside { head } else { self.intern(&Op::Opaque, &[], self.ty(id)) };
            self.graph.add(head, lanes.index() as u32, Args::new(), Some(lanes))
        };
        if self.options.pictures {
            self.window.push((id, node));
        }
        node
    }

    /// Whether an operand of the move `id` has been refined since `id` got its lanes. Its op on its operands is then
    /// more defined than those lanes, so it is no member of their class.
    fn is_refined(&mut self, id: InstanceId) -> bool {
        let (Instance { head, tag, .. }, args) = (self.program[id], self.args(id));
        self.compose(head, tag, &args).is_some_and(|lanes| lanes != self.program.lanes(id))
    }

    /// Gives `id` its lanes: the `composed` ones, or else those of a source that is the e-node `node`.
    pub fn list(&mut self, id: InstanceId, node: Option<Id>, composed: Option<Lanes>) {
        let (ty, is_move) = (self.ty(id), self.head(id).op.is_move());
        self.program[id].is_mapped = is_move && composed.is_some() && ty.sample_lanes().is_some();
        // A source has one instance, so that a recipe finds it in one step.
        let is_unclaimed =
            |&lanes: &Lanes| self.store().is_source(lanes) && self.program.holder(lanes).is_none();
        let known = composed.or_else(|| node.map(|node| self.graph.lanes(node)).filter(is_unclaimed));
        let lanes = known.unwrap_or_else(|| {
            let lanes = self.graph.tables_mut().1.source(ty);
            node.inspect(|&node| self.graph.set_lanes(node, lanes));
            lanes
        });
        self.program.list(id, lanes);
        self.window.extend(node.map(|node| (id, node)));
    }

    /// The instances of this window, each with its e-node.
    pub fn window(&self) -> &[(InstanceId, Id)] {
        &self.window
    }

    /// Lets later ops find `id`, which has these `args`, although the e-graph does not hold it.
    pub fn offer_without_node(&mut self, id: InstanceId, args: &[InstanceId]) {
        let Instance { head, tag, .. } = self.program[id];
        self.without_node.insert(self.node_hash(head, tag, args), id);
    }

    /// Such an instance of `head` over `args`, that an op at `place` can use for free.
    pub fn twin_without_node(
        &self,
        head: Head,
        tag: u32,
        args: &[InstanceId],
        place: Place,
    ) -> Option<InstanceId> {
        if self.without_node.is_empty() {
            return None;
        }
        let twin = *self.without_node.get(&self.node_hash(head, tag, args))?;
        let is_same = (self.program[twin].head, self.program[twin].tag) == (head, tag)
            && self.operand_lanes(head, &self.args(twin)).eq(self.operand_lanes(head, args));
        (is_same && self.program.is_free(twin) && self.program.is_usable(twin, place)).then_some(twin)
    }

    fn node_hash(&self, head: Head, tag: u32, args: &[InstanceId]) -> u64 {
        let mut hasher = FxHasher::default();
        (head, tag).hash(&mut hasher);
        self.operand_lanes(head, args).for_each(|lanes| lanes.hash(&mut hasher));
        hasher.finish()
    }

    /// In one order, whichever way they commute.
    fn operand_lanes(&self, head: Head, args: &[InstanceId]) -> impl Iterator<Item = Lanes> {
        let lanes = |at: usize| self.program.lanes(args[at]);
        let swaps = self.graph.heads()[head].commutes() && lanes(0) > lanes(1);
        (0..args.len()).map(move |at| lanes(at ^ usize::from(swaps)))
    }

    /// An instance with these lanes for an op at `place`: a free one, or a dead computation that is this very op, so that
    /// its text stays.
    fn reusable(&self, lanes: Lanes, head: Head, args: &[InstanceId], place: Place) -> Option<InstanceId> {
        let program = &self.program;
        program.available(lanes, place).or_else(|| {
            // Equal literals merge only after the round.
            let is_same_arg = |(own, &arg): (InstanceId, &InstanceId)| {
                own == arg || program[own].is_literal && program.known_lanes(own) == Some(program.lanes(arg))
            };
            let is_same = |id: InstanceId| {
                program[id].head == head
                    && !program[id].is_mapped
                    && program[id].state.replacement.is_none()
                    && program[id].place.reaches(place, program.order)
                    && program.args(id).zip(args).all(is_same_arg)
            };
            program.with_lanes(lanes).find(|&id| is_same(id))
        })
    }

    /// An instance of `head` over `args` in the place of `at`, which the rest of the open transaction can share.
    pub fn make(&mut self, head: Head, tag: u32, args: &[InstanceId], at: InstanceId) -> InstanceId {
        let place = self.program[at].place;
        let composed = self.compose(head, tag, args);
        let id = composed.and_then(|lanes| self.reusable(lanes, head, args, place)).unwrap_or_else(|| {
            let node = (composed.is_none() || !self.is_too_wide(head))
                .then(|| self.add_node(head, tag, args, composed));
            let twin = node.and_then(|node| self.reusable(self.graph.lanes(node), head, args, place));
            twin.or_else(|| self.twin_without_node(head, tag, args, place)).unwrap_or_else(|| {
                let id = self.push(head, tag, args, at);
                self.list(id, node, composed);
                if self.head(id).op == Op::Deinterleave {
                    let sibling = self.push(head, 1 - tag, args, at);
                    self.program.pair_last_two();
                    self.list_unused(sibling);
                }
                id
            })
        });
        if !self.program[id].state.is_live {
            self.transaction.offer(&mut self.program, id);
            self.remember(id);
        }
        id
    }

    /// Offers `id` to later recipes, if it is a short move.
    #[inline]
    pub fn remember(&mut self, id: InstanceId) {
        if self.program[id].is_mapped {
            self.recent
                .extend(self.store().signature(self.program.lanes(id)).map(|signature| (id, signature)));
        }
    }

    /// The moves that were offered since they were last forgotten, each with its signature.
    pub fn recent(&self) -> &[(InstanceId, u64)] {
        &self.recent
    }

    pub fn forget_recent(&mut self) {
        self.recent.clear();
    }

    /// Lists the result of a deinterleave that comes for free with the other.
    pub fn list_unused(&mut self, sibling: InstanceId) {
        let (Instance { head, tag, .. }, args) = (self.program[sibling], self.args(sibling));
        let composed = self.compose(head, tag, &args);
        self.list(sibling, None, composed);
    }

    /// A dead instance in the place of `at`, or before the loops around it that `args` allow.
    pub fn push(&mut self, head: Head, tag: u32, args: &[InstanceId], at: InstanceId) -> InstanceId {
        let (program, data) = (&mut self.program, &self.graph.heads()[head]);
        let mut place = program[at].place;
        // An access to a tensor may be out of bounds just where the loop does not run.
        let is_safe = !data.can_trap() && data.operands.iter().all(|ty| ty.memory().is_none());
        if self.options.hoists && data.effect == Effect::Pure && is_safe && !program[at].is_annotated {
            place = place.hoisted(args.iter().map(|&arg| program[arg].place), program.order);
        }
        program.push(Instance::new(Kind::New, (head, data), tag, place, program[at].op), args)
    }

    /// An instance of `op` over `args`, if that is valid and the target allows it.
    pub fn introduce(
        &mut self,
        op: &Op,
        args: &[InstanceId],
        ty: Type,
        at: InstanceId,
    ) -> Option<InstanceId> {
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.ty(arg)).collect();
        let head = self.intern(op, &types, ty);
        self.graph.heads()[head].is_allowed.then(|| self.make(head, 0, args, at))
    }

    /// Opens a transaction about ops that run as often as `root`.
    #[inline]
    pub fn begin(&mut self, root: InstanceId) {
        self.lengths = (self.recent.len(), self.window.len());
        self.transaction.begin(&mut self.program, root);
    }

    /// Takes back the open transaction.
    pub fn abort(&mut self) {
        self.transaction.abort(&mut self.program);
        self.forget_dropped();
    }

    /// Forgets the instances that a transaction has taken back.
    pub fn forget_dropped(&mut self) {
        let count = self.program.len();
        let (recent, window) = self.lengths;
        self.recent.extract_if(recent.min(self.recent.len()).., |(id, _)| id.index() >= count).for_each(drop);
        self.window.extract_if(window.., |(id, _)| id.index() >= count).for_each(drop);
    }

    /// Keeps the open transaction, in which `rule` has replaced some of `roots`.
    pub fn commit(&mut self, roots: &[InstanceId], rule: &'static str) {
        if self.options.verify_each && self.log.fault.is_none() {
            self.log.fault = self
                .audit(roots)
                .map(|problem| Bug { op: self.program[roots[0]].op, ..Bug::new(rule, problem) });
        }
        self.commits += 1;
        self.transaction.commit(&mut self.program);
    }

    /// Notes why the last transaction has replaced `root`. Without another `runner_up`, that was the root itself.
    pub fn note<'r>(
        &mut self,
        root: InstanceId,
        reasons: impl Iterator<Item = &'r Reason> + Clone,
        runner_up: Option<Alternative>,
    ) {
        reasons.clone().for_each(|reason| self.log.count(reason.rule));
        if let Some(op) = self.program[root].op.filter(|_| self.options.explains) {
            let alternative = |id: InstanceId, cost| Alternative {
                op: self.head(id).op.name(),
                value: self.program[id].value,
                cost,
            };
            let choice = alternative(self.program.current(root), self.transaction.added.all);
            let runner_up = runner_up.unwrap_or(alternative(root, self.transaction.removed.all));
            let (value, reasons) = (self.program[root].value, reasons.cloned().collect());
            self.log.changes.push(Change { op, value, reasons, choice, runner_up });
        }
    }

    /// What is wrong with the types or the dominance of the ops that the open transaction has made.
    fn audit(&self, roots: &[InstanceId]) -> Option<String> {
        let program = &self.program;
        let reaches =
            |from: InstanceId, to: InstanceId| program[from].place.reaches(program[to].place, program.order);
        for id in self.transaction.made(program).filter(|&id| program[id].state.is_live) {
            let head = self.head(id);
            if !head.is_defined || !program.args(id).map(|arg| self.ty(arg)).eq(head.operands.iter().copied())
            {
                return Some(format!("its {} does not fit its operands", head.op.name()));
            }
            if !program.args(id).all(|arg| reaches(arg, id)) {
                return Some(format!("an operand of its {} does not dominate it", head.op.name()));
            }
        }
        let is_unfit = |&&root: &&InstanceId| {
            self.ty(program.current(root)) != self.ty(root) || !reaches(program.current(root), root)
        };
        roots
            .iter()
            .find(is_unfit)
            .map(|&root| format!("its result cannot stand for a {}", self.head(root).op.name()))
    }

    pub fn draw_later(&mut self, id: InstanceId) {
        self.undrawn.extend(self.options.pictures.then_some(id));
    }

    /// Keeps a picture of the e-graph as it is, if those are asked for.
    pub fn take_picture(&mut self) {
        if self.options.pictures {
            std::mem::take(&mut self.undrawn).into_iter().for_each(|id| _ = self.class_of(id));
            let mut picture = Picture::of(self.graph);
            // A value from outside always counts as live, so its users decide.
            let program = &self.program;
            let is_kept = |id: InstanceId| program[id].is_live_inside();
            let mut used = FxHashSet::default();
            for &(id, _) in &self.window {
                used.extend(program.args(id).filter(|_| is_kept(id)));
                used.extend(Some(program.current(id)).filter(|&now| now != id && program[now].state.is_live));
            }
            for &(id, node) in &self.window {
                picture.nodes[usize::from(node)].is_chosen |= is_kept(id) || used.contains(&id);
                picture.nodes[usize::from(node)].values.extend(self.program[id].value);
            }
            self.log.pictures.push(picture);
        }
    }
}
