//! The e-graph's language.

use egg::{Id, Language};
use smallvec::SmallVec;

use crate::engine::heads::Head;

/// One result of an op, applied to e-classes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub head: Head,
    /// What else its value depends on: which result of a pure op it is, the state of memory that a read sees or
    /// a write leaves, or the number of an opaque value.
    pub tag: u32,
    pub args: Args,
}

pub type Args = SmallVec<[Id; 4]>;

/// egg clones each node several times, and a derived clone would copy the operands one by one.
impl Clone for Node {
    #[inline]
    fn clone(&self) -> Self {
        Node { args: Args::from_slice(&self.args), ..*self }
    }
}

impl Language for Node {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head
    }

    fn matches(&self, other: &Self) -> bool {
        (self.head, self.tag) == (other.head, other.tag)
    }

    fn children(&self) -> &[Id] {
        &self.args
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.args
    }
}
