//! What a rule sees, and what it returns.

use std::cell::{Cell, RefCell};

use egg::Id;
use smallvec::SmallVec;

use super::MAX_MEMBERS;
use super::analysis::Facts;
use super::egraph::Graph;
use crate::engine::heads::no_result;
use crate::engine::lanes::{LISTED_LANES, Lane, LaneStore};
use crate::ir::{Bits, Constant, DataLayout, Effect, Op, Type, TypeKind};

/// How many of the classes that refine an operand a rule also sees in its place.
const MAX_REFINEMENTS: usize = 2;

/// A value as a [`Rule`](crate::Rule) sees it: an op applied to other terms.
///
/// An operand is an e-class, and a rule that asks for its op is run again for each member. Two terms are `==` if
/// they share a class. A value that cannot be looked through has the op [`Op::Opaque`].
#[derive(Clone, Copy)]
pub struct Term<'g> {
    attempt: &'g Match<'g>,
    facts: &'g Facts,
    /// The node at the root of a match. Below it, the match says which member stands for a class.
    node: Option<Id>,
}

/// One combination of members, for the classes that a rule has looked into. It counts through all of them.
pub(super) struct Match<'g> {
    graph: &'g Graph,
    choices: RefCell<SmallVec<[Choice; 4]>>,
    is_refined: Cell<bool>,
}

struct Choice {
    /// The first member of the class, and whether the choice is among its refinements and not its members.
    about: (Id, bool),
    options: SmallVec<[Id; 4]>,
    taken: usize,
}

impl<'g> Match<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Match { graph, choices: RefCell::default(), is_refined: Cell::new(false) }
    }

    pub fn root(&'g self, node: Id) -> Term<'g> {
        Term { attempt: self, facts: self.graph.facts(node), node: Some(node) }
    }

    /// Whether some operand was seen as a class that refines it.
    pub fn is_refined(&self) -> bool {
        self.is_refined.get()
    }

    /// Goes on to the next combination, if there is one.
    #[inline]
    pub fn advance(&self) -> bool {
        let mut choices = self.choices.borrow_mut();
        self.is_refined.set(false);
        while choices.last().is_some_and(|last| last.taken + 1 == last.options.len()) {
            choices.pop();
        }
        choices.last_mut().map(|last| last.taken += 1).is_some()
    }

    #[inline]
    pub fn restart(&self) {
        self.choices.borrow_mut().clear();
    }

    fn choose(&self, about: (Id, bool), options: impl FnOnce() -> SmallVec<[Id; 4]>) -> (usize, Id) {
        let mut choices = self.choices.borrow_mut();
        let at = choices.iter().position(|choice| choice.about == about).unwrap_or_else(|| {
            choices.push(Choice { about, options: options(), taken: 0 });
            choices.len() - 1
        });
        (choices[at].taken, choices[at].options[choices[at].taken])
    }

    #[inline]
    fn class(&'g self, class: Id) -> Term<'g> {
        let mut facts = self.graph.facts(class);
        if facts.is_refined {
            let (taken, class) =
                self.choose((facts.first, true), || self.graph.refinements(class, MAX_REFINEMENTS));
            self.is_refined.set(self.is_refined() || taken > 0);
            facts = self.graph.facts(class);
        }
        Term { attempt: self, facts, node: None }
    }

    #[inline]
    fn member(&self, facts: &Facts) -> Id {
        let graph = self.graph;
        let mut others = graph.members(facts).skip(1).take(MAX_MEMBERS - 1);
        if others.clone().next().is_none() {
            return facts.first;
        }
        // A member such as `x + 0` in the class of `x` says nothing about it.
        let class = graph.find(facts.first);
        let is_telling = |&member: &Id| graph.node(member).args.iter().all(|&arg| graph.find(arg) != class);
        let options = || [facts.first].into_iter().chain(others.by_ref().filter(is_telling)).collect();
        self.choose((facts.first, false), options).1
    }
}

impl<'g> Term<'g> {
    #[inline]
    fn node(self) -> Id {
        self.node.unwrap_or_else(|| self.attempt.member(self.facts))
    }

    fn store(self) -> &'g LaneStore {
        self.attempt.graph.store()
    }

    /// The op that makes it.
    #[inline]
    pub fn op(self) -> &'g Op {
        &self.attempt.graph.head(self.node()).op
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.facts.ty
    }

    /// Which of its op's results it is.
    pub fn result_number(self) -> usize {
        let (graph, node) = (self.attempt.graph, self.node());
        if graph.head(node).effect == Effect::Pure { graph.node(node).tag as usize } else { 0 }
    }

    /// Whether its op has a result at all, which a store to a memref does not.
    pub fn has_result(self) -> bool {
        self.ty() != no_result()
    }

    /// Its op's operand at `index`.
    ///
    /// # Panics
    /// If the op has no such operand.
    #[inline]
    pub fn arg(self, index: usize) -> Term<'g> {
        self.attempt.class(self.attempt.graph.node(self.node()).args[index])
    }

    /// Its op's operands.
    pub fn args(self) -> impl ExactSizeIterator<Item = Term<'g>> + DoubleEndedIterator + Clone {
        self.attempt.graph.node(self.node()).args.iter().map(move |&arg| self.attempt.class(arg))
    }

    /// Whether every lane is poison.
    pub fn is_poison(self) -> bool {
        self.splat_lane() == Some(Lane::POISON)
    }

    /// The bits of a constant scalar, or of every lane of a constant splat.
    pub fn splat_bits(self) -> Option<&'g Bits> {
        self.store().bits(self.splat_lane()?)
    }

    /// What the module around it declares of the target.
    pub(crate) fn data_layout(self) -> DataLayout {
        self.attempt.graph.data_layout
    }

    /// The value of a constant `index` scalar, unless the module declares an `index` too narrow for it.
    pub fn index(self) -> Option<i64> {
        if *self.ty().kind() != TypeKind::Index {
            return None;
        }
        self.splat_bits()?.to_signed(64).filter(|&value| self.data_layout().holds_index(value))
    }

    /// Its bits, if every lane is a known constant and an `arith.constant` could hold them.
    pub fn constant(self) -> Option<Constant> {
        let (graph, store) = (self.attempt.graph, self.store());
        if let Some(lane) = self.splat_lane() {
            return store.bits(lane).filter(|_| self.ty().can_be_constant()).cloned().map(Constant::Splat);
        }
        let table = store.table(self.facts.lanes).filter(|table| table[0].is_constant())?;
        if self.ty().is_scalable() || table.len() > LISTED_LANES as usize && !graph.reads_wide_constants {
            return None;
        }
        if let Op::Constant(constant) = &graph.head(self.facts.first).op {
            return Some(constant.clone());
        }
        let bits = |&lane| store.bits(lane).cloned();
        let known = table.iter().all(|lane| lane.is_constant());
        known.then(|| Constant::Dense(table.iter().filter_map(bits).collect()))
    }

    /// The scalar that every lane holds, if that is a value other than a constant.
    pub fn splat_scalar(self) -> Option<Term<'g>> {
        self.source_of(self.splat_lane()?).filter(|source| !source.ty().is_vector())
    }

    /// What every lane holds, if they all hold the same.
    pub(crate) fn splat_lane(self) -> Option<Lane> {
        self.store().splat_lane(self.facts.lanes)
    }

    /// The `count` lanes from `first` on, if they are few enough to list.
    pub(crate) fn lanes(self, first: u32, count: u32) -> Option<impl Iterator<Item = Lane> + Clone + 'g> {
        let (store, lanes) = (self.store(), self.facts.lanes);
        (count <= LISTED_LANES).then(|| (first..first + count).map(move |at| store.get(lanes, at)))
    }

    /// The value that `lane` is a lane of.
    pub(crate) fn source_of(self, lane: Lane) -> Option<Term<'g>> {
        Some(self.attempt.class(self.attempt.graph.class_with(lane.source()?)?))
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.facts.first == other.facts.first
    }
}

/// The result of a [`Rule`](crate::Rule): new ops over existing [`Term`]s.
///
/// ```
/// use lanefold::{Bits, Expr, Op, Type};
///
/// let zero = Expr::splat(Bits::ZERO, Type::f32());
/// let zeros = Expr::op(Op::Broadcast, [zero], Type::fixed(&[4], Type::f32()));
/// ```
#[derive(Clone, Debug)]
pub struct Expr {
    pub(super) shape: Shape,
    pub(super) detail: Option<Box<str>>,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Class(Id),
    Apply(Op, Vec<Expr>, Type),
}

impl Expr {
    fn new(shape: Shape) -> Self {
        Expr { shape, detail: None }
    }

    /// The same result, with words for an explanation that fit this match better than the rule's summary.
    pub fn because(self, detail: impl Into<Box<str>>) -> Self {
        Expr { detail: Some(detail.into()), ..self }
    }

    /// `op` applied to `operands`, with one result of type `ty`. A store takes the [type](Term::ty) of the
    /// store that it replaces.
    pub fn op<E: Into<Expr>>(op: Op, operands: impl IntoIterator<Item = E>, ty: Type) -> Self {
        Expr::new(Shape::Apply(op, operands.into_iter().map(Into::into).collect(), ty))
    }

    /// An `arith.constant`.
    pub fn constant(value: Constant, ty: Type) -> Self {
        Expr::new(Shape::Apply(Op::Constant(value), Vec::new(), ty))
    }

    /// The constant with these bits in every lane.
    pub fn splat(bits: Bits, ty: Type) -> Self {
        Expr::constant(Constant::Splat(bits), ty)
    }

    /// A `ub.poison`.
    pub fn poison(ty: Type) -> Self {
        Expr::new(Shape::Apply(Op::Poison, Vec::new(), ty))
    }

    /// No op at all, in the place of one that has no result.
    pub fn nothing() -> Self {
        Expr::poison(no_result())
    }
}

impl From<Term<'_>> for Expr {
    fn from(term: Term<'_>) -> Self {
        Expr::new(Shape::Class(term.facts.first))
    }
}
