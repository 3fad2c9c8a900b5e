//! The numbers by which a mirror and its user refer to things.

use super::{Result, misuse};
use crate::ir::{BlockId, OpId, Value};

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident $what:literal $(, $id:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// Its place in a table of `count` entries.
            #[inline]
            pub(super) fn below(self, count: usize) -> Result<usize> {
                let at = self.0 as usize;
                if at < count { Ok(at) } else { misuse(format!("there is no {} {at}", $what)) }
            }

            $(
                /// The input keeps its numbers in the IR.
                pub(super) fn of(id: $id) -> Self {
                    Self(id.index() as u32)
                }
            )?
        }
    };
}

handle!(
    /// A type.
    TypeHandle "type"
);
handle!(
    /// A dictionary of attributes.
    DictionaryHandle "dictionary"
);
handle!(
    /// A [`Kind`](super::Kind) of op.
    KindHandle "kind"
);
handle!(
    /// An op.
    OpHandle "op", OpId
);
handle!(
    /// A block.
    BlockHandle "block", BlockId
);
handle!(
    /// A result or a block argument. Those of one op or block are consecutive.
    ValueHandle "value", Value
);

impl BlockHandle {
    /// The block of the outermost ops.
    pub const TOP: Self = BlockHandle(0);
}

impl ValueHandle {
    /// Stands for an operand that is defined later, and is set once it is.
    pub const LATER: Self = ValueHandle(u32::MAX);
}
