//! A copy of an e-graph, to draw or to test.

use egg::Id;

use super::egraph::{Graph, RuleKind};
use crate::ir::{Effect, Op, Type, Value};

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
    /// Nodes of other classes that may replace it, each with the rule that says so.
    pub refinements: Vec<(usize, &'static str)>,
    /// Likewise for the nodes of its class that it has led to.
    pub equalities: Vec<(usize, &'static str)>,
    /// The input values that it stands for.
    pub values: Vec<Value>,
    /// Whether the extracted program has it.
    pub is_chosen: bool,
}

impl Picture {
    /// The graph as it is, with nothing named or chosen.
    pub fn of(graph: &Graph) -> Self {
        let node = |id: Id| {
            let (node, head) = (graph.node(id), graph.head(id));
            let steps = |kind| {
                let firings = graph.firings(id).filter(|firing| firing.kind == kind);
                firings.map(|firing| (firing.to.into(), firing.reason.rule)).collect()
            };
            PictureNode {
                op: head.op.clone(),
                which: if head.effect == Effect::Pure { node.tag } else { 0 },
                ty: head.ty,
                args: node.args.iter().copied().map(usize::from).collect(),
                class: graph.facts(id).first.into(),
                refinements: steps(RuleKind::Refinement),
                equalities: steps(RuleKind::Equality),
                values: Vec::new(),
                is_chosen: false,
            }
        };
        Picture { nodes: (0..graph.node_count()).map(Id::from).map(node).collect() }
    }
}
