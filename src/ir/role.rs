//! What is known of an op whose attributes are not modelled.

/// The part that an [opaque](super::Op::Opaque) op plays. A front end says so, and the engine checks that the op has
/// the operands, regions and results for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// It may do anything.
    #[default]
    Unknown,

    /// It has no effect, so it goes if it is dead, and merges with an op of the same text.
    Pure,
    /// Pure, and its first result is memory of its first operand.
    View,
    /// Pure, and its operands are the dynamic sizes of its result.
    Empty,
    /// It gives new memory, whose dynamic sizes are its first operands.
    Allocation,
    /// It ends the life of the memory that is its operand.
    Free,
    /// It reads one element: base, indices.
    Load,
    /// It writes one element: value, base, indices.
    Store,
    /// It reads some memory.
    Read,

    /// A counted loop: lower bound, upper bound, step, initial values.
    For { is_unsigned: bool },
    /// A counted loop whose bounds are its own affair, and whose last operands are the initial values.
    AffineFor,
    /// A loop whose first region ends in a [`Role::Condition`], and whose second leads back to the first.
    While,
    /// It runs its first region if its operand is true, and else its second.
    If,
    /// It runs at most one of its regions, once.
    Choice,
    /// It ends a region of one of those, and passes on its operands.
    Yield,
    /// Whether the loop goes on, and then what it passes on.
    Condition,
    /// It ends a block. Its last operands are the arguments of each successor in turn.
    Branch,
    /// Likewise, and it goes to the first of two if its first operand is true.
    BranchIf,
}

impl Role {
    pub fn is_pure(self) -> bool {
        matches!(self, Role::Pure | Role::View | Role::Empty)
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Role::For { .. } | Role::AffineFor | Role::While)
    }

    /// Whether it has regions, and does nothing but run them.
    pub fn is_structured(self) -> bool {
        self.is_loop() || matches!(self, Role::If | Role::Choice)
    }

    pub fn is_branch(self) -> bool {
        matches!(self, Role::Branch | Role::BranchIf)
    }
}
