//! Fires rules on each node as it is added.

use egg::Id;
use smallvec::SmallVec;

use super::term::Shape;
use super::{
    Added, Args, Expr, Graph, Head, Node, Pin, Rule, RuleKind, RuleSet, SAME_LANES, Term, no_result,
};
use crate::engine::Bug;
use crate::ir::{Effect, Op, Type};
use crate::ops::{self, Meaning};

/// At most this many rules fire for one op of the program. The next round takes up what is left.
const MAX_FIRINGS: u32 = 48;

/// One step from a node to a simpler one.
#[derive(Clone, Debug)]
pub struct Firing {
    pub reason: Reason,
    pub to: Id,
}

/// The rule behind a step.
#[derive(Clone, Debug)]
pub struct Reason {
    pub rule: &'static str,
    /// What the rule had to say about this very match.
    pub detail: Option<Box<str>>,
}

/// Adds the nodes of a program to a graph, with all that the rules make of them.
pub struct Rewriter<'r> {
    rules: &'r RuleSet,
    /// Whether rules also fire on the results of rules.
    chains: bool,
    fuel: u32,
    /// By node: the step that leads on from it.
    firings: Vec<Option<Firing>>,
    /// How often `MAX_FIRINGS` was reached.
    pub exhausted: usize,
}

impl<'r> Rewriter<'r> {
    pub fn new(rules: &'r RuleSet, chains: bool) -> Self {
        Rewriter { rules, chains, fuel: 0, firings: Vec::new(), exhausted: 0 }
    }

    /// Adds `node` and returns its own id. Its class's facts then say where the rules lead.
    pub fn add(&mut self, graph: &mut Graph, node: Node) -> Result<Id, Bug> {
        self.fuel = if self.chains { MAX_FIRINGS } else { 1 };
        self.add_and_fire(graph, node)
    }

    /// The step that leads on from `node`.
    pub fn firing(&self, node: Id) -> Option<&Firing> {
        self.firings.get(usize::from(node))?.as_ref()
    }

    /// The steps that lead on from `node`, one after another.
    pub fn steps(&self, node: Id) -> impl Iterator<Item = &Firing> {
        let mut next = Some(node);
        std::iter::from_fn(move || {
            let (from, firing) = (next?, self.firing(next?)?);
            // An older node is an operand or a twin, and what became of it is its own story.
            next = (firing.to > from).then_some(firing.to);
            Some(firing)
        })
    }

    /// Whether a rule matched `node`.
    pub fn has_fired(&self, node: Id) -> bool {
        self.firing(node).is_some_and(|firing| firing.reason.rule != SAME_LANES)
    }

    fn record(&mut self, from: Id, reason: Reason, to: Id) {
        let from = usize::from(from);
        self.firings.resize(self.firings.len().max(from + 1), None);
        self.firings[from] = Some(Firing { reason, to });
    }

    fn add_and_fire(&mut self, graph: &mut Graph, node: Node) -> Result<Id, Bug> {
        if self.fuel == 0 {
            self.exhausted += usize::from(self.chains);
            return Ok(graph.add_apart(node).0);
        }
        let pin = node.head.pin;
        let (id, added) = graph.add(node);
        if added == Added::Twin {
            self.record(id, Reason { rule: SAME_LANES, detail: None }, graph.facts(id).simplest);
        }
        if added != Added::Fresh {
            return Ok(id);
        }
        let term = Term::new(graph, id);
        let matched = self.rules.rooted_at(term.op()).find_map(|rule| Some((rule, (rule.0.apply)(term)?)));
        let Some(((rule, symbol), mut result)) = matched else { return Ok(id) };
        let ty = term.ty();
        self.fuel -= 1;
        let detail = result.detail.take();
        let is_new = matches!(result.shape, Shape::Apply(..));
        let to = self.add_expr(graph, result, pin, rule)?;
        self.record(id, Reason { rule: rule.name, detail }, to);
        let facts = *graph.facts(to);
        if facts.ty != ty {
            return Err(Bug::new(
                rule.name,
                format!("it replaces a value of type {ty} by one of type {}", facts.ty),
            ));
        }
        if graph.find(to) == graph.find(id) {
            // The lanes had merged the two already, and only the preference is news.
            if is_new && facts.simplest == id {
                graph.facts_mut(id).simplest = to;
            }
        } else if rule.kind == RuleKind::Equality {
            graph.equate(id, to, *symbol);
        } else {
            graph.facts_mut(id).refined = Some(facts.refined.unwrap_or(to));
        }
        Ok(id)
    }

    /// Ops that touch memory take `pin`, that of the op which they replace.
    fn add_expr(&mut self, graph: &mut Graph, expr: Expr, pin: Pin, rule: &Rule) -> Result<Id, Bug> {
        let (op, operands, ty) = match expr.shape {
            Shape::Class(class) => return Ok(class),
            Shape::Apply(op, operands, ty) => (op, operands, ty),
        };
        let args: Args =
            operands.into_iter().map(|arg| self.add_expr(graph, arg, pin, rule)).collect::<Result<_, _>>()?;
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| graph.facts(arg).ty).collect();
        let results = if ty == no_result() && op != Op::Poison { &[][..] } else { &[ty] };
        match ops::check(&op, &types, results) {
            Ok(Meaning::Defined) => {}
            Ok(Meaning::Undefined) => {
                return Err(Bug::new(rule.name, format!("its {} has no meaning", op.name())));
            }
            Err(error) => return Err(Bug::new(rule.name, format!("its {} is invalid: {error}", op.name()))),
        }
        let pin = match op.effect(types) {
            Effect::Pure => Pin::PURE,
            _ if pin == Pin::PURE => return Err(Bug::new(rule.name, "it makes a pure op touch memory")),
            _ => pin,
        };
        let head = Head { pin, ..graph.head(&op, ty) };
        self.add_and_fire(graph, Node { head, args })
    }
}
