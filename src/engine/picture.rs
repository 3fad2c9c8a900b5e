//! A copy of an island's e-graph, to draw or to test.

use crate::ir::{Op, Type, Value};

/// The nodes of one e-graph. Each comes after its operands.
#[derive(Clone, Debug)]
pub struct Picture {
    pub nodes: Vec<PictureNode>,
}

#[derive(Clone, Debug)]
pub struct PictureNode {
    /// [`Op::Opaque`] for a value that cannot be looked through.
    pub op: Op,
    /// Which of the op's results it is.
    pub which: u32,
    pub ty: Type,
    /// A node of each operand's class.
    pub args: Vec<usize>,
    /// The same node for all members of its class.
    pub class: usize,
    /// The first input value that it stands for.
    pub value: Option<Value>,
    /// Whether the extracted program has it.
    pub is_chosen: bool,
}
