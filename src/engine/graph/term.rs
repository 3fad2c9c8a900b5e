//! What a rule sees, and what it returns.

use egg::Id;

use super::{Graph, LISTED_LANES, Lane, Lanes, Node, no_result};
use crate::ir::{Bits, Constant, DataLayout, Op, Type, TypeKind};

/// A value as a [`Rule`](crate::Rule) sees it: an op applied to other terms.
///
/// An operand appears as the simplest member of its e-class, and two terms are `==` if they share a
/// class. A value that cannot be looked through has the op [`Op::Opaque`].
#[derive(Clone, Copy)]
pub struct Term<'g> {
    graph: &'g Graph,
    id: Id,
    node: &'g Node,
}

impl<'g> Term<'g> {
    pub(crate) fn new(graph: &'g Graph, id: Id) -> Self {
        Term { graph, id, node: graph.node(id) }
    }

    fn class(graph: &'g Graph, class: Id) -> Self {
        Term::new(graph, graph.facts(class).simplest)
    }

    /// The op that makes it.
    pub fn op(self) -> &'g Op {
        self.graph.op(self.node.head.op)
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.node.head.ty
    }

    /// Which of its op's results it is.
    pub fn result_number(self) -> usize {
        self.node.head.which as usize
    }

    /// Whether its op has a result at all, which a store to a memref does not.
    pub fn has_result(self) -> bool {
        self.ty() != no_result()
    }

    /// Its op's operand at `index`.
    ///
    /// # Panics
    /// If the op has no such operand.
    pub fn arg(self, index: usize) -> Term<'g> {
        Term::class(self.graph, self.node.args[index])
    }

    /// Its op's operands.
    pub fn args(self) -> impl ExactSizeIterator<Item = Term<'g>> + DoubleEndedIterator + Clone {
        self.node.args.iter().map(move |&arg| Term::class(self.graph, arg))
    }

    /// Whether every lane is poison.
    pub fn is_poison(self) -> bool {
        self.splat_lane() == Some(Lane::POISON)
    }

    /// The bits of a constant scalar, or of every lane of a constant splat.
    pub fn splat_bits(self) -> Option<&'g Bits> {
        self.graph.store().bits(self.splat_lane()?)
    }

    /// What the module around it declares of the target.
    pub(crate) fn data_layout(self) -> DataLayout {
        self.graph.data_layout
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
        let store = self.graph.store();
        match self.graph.facts(self.id).lanes {
            _ if !self.ty().can_be_constant() => None,
            Lanes::Splat(lane) => store.bits(lane).cloned().map(Constant::Splat),
            lanes => {
                let table = store.table(lanes).filter(|_| !self.ty().is_scalable())?;
                (table[0].is_constant() && self.graph.afford_wide(table.len())).then_some(())?;
                if let Op::Constant(constant) = self.op() {
                    return Some(constant.clone());
                }
                let bits = |&lane| store.bits(lane).cloned();
                let known = table.iter().all(|lane| lane.is_constant());
                known.then(|| Constant::Dense(table.iter().filter_map(bits).collect()))
            }
        }
    }

    /// The scalar that every lane holds, if that is a value other than a constant.
    pub fn splat_scalar(self) -> Option<Term<'g>> {
        self.source_of(self.splat_lane()?).filter(|source| !source.ty().is_vector())
    }

    /// What every lane holds, if they all hold the same.
    pub(crate) fn splat_lane(self) -> Option<Lane> {
        if let Lanes::Splat(lane) = self.graph.facts(self.id).lanes { Some(lane) } else { None }
    }

    /// The `count` lanes from `first` on, if they are few enough to list.
    pub(crate) fn lanes(self, first: u32, count: u32) -> Option<impl Iterator<Item = Lane> + Clone + 'g> {
        let (store, lanes) = (self.graph.store(), self.graph.facts(self.id).lanes);
        (count <= LISTED_LANES).then(|| (first..first + count).map(move |at| store.get(lanes, at)))
    }

    /// The value that `lane` is a lane of.
    pub(crate) fn source_of(self, lane: Lane) -> Option<Term<'g>> {
        Some(Term::class(self.graph, lane.source()?))
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.graph.find(self.id) == other.graph.find(other.id)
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
        Expr::new(Shape::Class(term.id))
    }
}
