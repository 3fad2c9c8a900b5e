//! Fires every rule that matches on each node as it is added.

use egg::Id;
use smallvec::SmallVec;

use super::egraph::{Graph, Reason, RuleKind};
use super::node::Args;
use super::rule::{Rule, RuleSet};
use super::term::{Expr, Match, Shape};
use crate::engine::bug::Bug;
use crate::engine::heads;
use crate::engine::targets::Prices;
use crate::ir::{Effect, Type};

/// Rules fire for one op of the program until they have made this many e-nodes. The next pass takes up what is left.
const MAX_NODES: usize = 48;
/// One rule is tried on this many combinations of members at most, or until it has this many results.
const MAX_COMBINATIONS: usize = 16;
const MAX_RESULTS: usize = 3;

pub struct Rewriter<'r> {
    rules: &'r RuleSet,
    prices: &'r Prices<'r>,
    /// Whether rules also fire on the results of rules.
    chains: bool,
    /// The nodes that the rules have yet to see. Near ones come first, so that running out drops the far ones.
    pending: Vec<Id>,
    results: Vec<(&'r Rule, RuleKind, Expr)>,
    /// How often `MAX_NODES` was reached.
    pub exhausted: usize,
}

impl<'r> Rewriter<'r> {
    pub fn new(rules: &'r RuleSet, prices: &'r Prices<'r>, chains: bool) -> Self {
        Rewriter { rules, prices, chains, pending: Vec::new(), results: Vec::new(), exhausted: 0 }
    }

    /// Adds all that the rules make of `node`, and of their own results.
    pub fn saturate(&mut self, graph: &mut Graph, node: Id) -> Result<(), Bug> {
        graph.rewriting = node;
        self.pending.clear();
        self.fire(graph, node)?;
        let mut next = 0;
        while let Some(&node) = self.pending.get(next).filter(|_| self.chains) {
            if self.pending.len() >= MAX_NODES {
                self.exhausted += 1;
                break;
            }
            self.fire(graph, node)?;
            next += 1;
        }
        Ok(())
    }

    fn fire(&mut self, graph: &mut Graph, node: Id) -> Result<(), Bug> {
        if graph.mark_rewritten(node) {
            return Ok(());
        }
        let attempt = Match::new(graph);
        let root = attempt.root(node);
        for rule in self.rules.rooted_at(root.op()) {
            let most = self.results.len() + MAX_RESULTS;
            for _ in 0..MAX_COMBINATIONS {
                if let Some(result) = (rule.apply)(root) {
                    let kind = if attempt.is_refined() { RuleKind::Refinement } else { rule.kind };
                    self.results.push((rule, kind, result));
                }
                if !attempt.advance() || self.results.len() == most {
                    break;
                }
            }
            attempt.restart();
        }
        while let Some((rule, kind, mut result)) = self.results.pop() {
            let reason = Reason { rule: rule.name, detail: result.detail.take() };
            let to = self.add(graph, result, node, rule)?;
            let (old, new) = (graph.head(node).ty, graph.head(to).ty);
            if old != new {
                return Err(Bug::new(
                    rule.name,
                    format!("it replaces a value of type {old} by one of type {new}"),
                ));
            }
            if to != node {
                graph.link(node, to, kind, reason);
            }
        }
        Ok(())
    }

    /// Ops that touch memory see the same state of it as `root`, the op which they replace.
    fn add(&mut self, graph: &mut Graph, expr: Expr, root: Id, rule: &Rule) -> Result<Id, Bug> {
        let (op, operands, ty) = match expr.shape {
            Shape::Class(class) => return Ok(class),
            Shape::Apply(op, operands, ty) => (op, operands, ty),
        };
        let args: Args =
            operands.into_iter().map(|arg| self.add(graph, arg, root, rule)).collect::<Result<_, _>>()?;
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| graph.head(arg).ty).collect();
        let head = graph.tables_mut().0.intern(&op, &types, ty, self.prices);
        if !graph.heads()[head].is_defined {
            let problem = match heads::check(&op, &types, ty) {
                Ok(_) => format!("its {} has no meaning", op.name()),
                Err(error) => format!("its {} is invalid: {error}", op.name()),
            };
            return Err(Bug::new(rule.name, problem));
        }
        let tag = match (graph.heads()[head].effect, graph.head(root).effect) {
            (Effect::Pure, _) => 0,
            (_, Effect::Pure) => return Err(Bug::new(rule.name, "it makes a pure op touch memory")),
            _ => graph.node(root).tag,
        };
        let id = if self.chains {
            graph.add(head, tag, args, None)
        } else {
            graph.add_apart(head, tag, args, None)
        };
        self.pending.push(id);
        Ok(id)
    }
}
