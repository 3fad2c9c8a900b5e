//! The e-graph's language.

use egg::{Id, Language};
use smallvec::SmallVec;

use crate::ir::Type;

/// One result of an op, applied to e-classes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub head: Head,
    pub args: Args,
}

pub type Args = SmallVec<[Id; 4]>;

/// All of a [`Node`] but its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Head {
    pub op: OpKey,
    /// Which of the op's results it is.
    pub which: u32,
    pub pin: Pin,
    /// For an op without results, [`no_result`].
    pub ty: Type,
}

/// An op, interned in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpKey(pub(super) u32);

/// Keeps apart nodes whose operands do not determine their value: it numbers an opaque value, or the
/// state of memory that a read sees or a write leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pin(pub u32);

impl Pin {
    pub const PURE: Pin = Pin(u32::MAX);
}

/// The type that stands in for the result of a store.
pub fn no_result() -> Type {
    static NO_RESULT: std::sync::LazyLock<Type> =
        std::sync::LazyLock::new(|| Type::new(crate::ir::TypeKind::Other("()".into())));
    *NO_RESULT
}

/// egg clones each node several times, and a derived clone would copy the operands one by one.
impl Clone for Node {
    fn clone(&self) -> Self {
        Node { head: self.head, args: Args::from_slice(&self.args) }
    }
}

impl Language for Node {
    type Discriminant = OpKey;

    fn discriminant(&self) -> OpKey {
        self.head.op
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.args.len() == other.args.len()
    }

    fn children(&self) -> &[Id] {
        &self.args
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.args
    }
}
