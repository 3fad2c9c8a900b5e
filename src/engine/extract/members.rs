//! Chooses among the members of an instance's class, and of the classes that refine it.

use std::cell::Cell;

use egg::Id;
use smallvec::SmallVec;

use super::extractor::Extractor;
use super::log::Alternative;
use crate::engine::graph::{Graph, MAX_MEMBERS, Reason};
use crate::engine::lowering::lowers;
use crate::engine::options::{SAME_LANES, SAME_OP};
use crate::engine::program::{InstanceId, InstanceIds, Reach};
use crate::engine::targets::Cost;
use crate::ir::{Effect, Op};
use crate::ops;

/// A member is given up if more than this many e-nodes would have to be looked at to build it.
const MAX_VISITS: u32 = 128;
/// So many members at most compete for one instance, or for one operand.
const MAX_CANDIDATES: usize = 8;
/// What could go with an instance is added up to this many ops. Beyond that, no member is too dear to try.
const MAX_CONE: usize = 24;
/// Together with others, a member may cost this many times as much as its instance.
const JOINT_ALLOWANCE: u64 = 6;
/// Trying instances together may look at this many e-nodes in a window, and at so many more for each instance.
const JOINT_VISITS: usize = 8192;
const JOINT_VISITS_EACH: usize = 4;
/// An instance is tried together with this many undecided ones on either side.
const MAX_PARTNERS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Candidate {
    /// An instance in scope, and a node of its class.
    Existing(InstanceId, Id),
    Member(Id),
}

type Candidates = SmallVec<[Candidate; 4]>;

/// Replaces `root`, whose e-node is `node`, by the cheapest candidate, unless that costs more. Returns whether it
/// stays although it has some.
#[inline]
pub fn choose(extractor: &mut Extractor, root: InstanceId, node: Id) -> bool {
    let facts = extractor.graph.facts(node);
    let has_others = facts.is_refined || facts.is_literal || extractor.graph.members(facts).nth(1).is_some();
    has_others
        && {
            let mut choice = Choice::new(extractor, root, node, Cost::MAX);
            let is_built = |candidate: &Candidate| matches!(*candidate, Candidate::Member(it) if !extractor.graph.node(it).args.is_empty());
            if choice.candidates.iter().any(is_built) && !extractor.options.takes_worst() {
                choice.limit = cone(extractor, root);
            }
            !choice.candidates.is_empty() && !choice.make(extractor)
        }
}

/// The price of `root` and of all that only it uses.
fn cone(extractor: &mut Extractor, root: InstanceId) -> Cost {
    extractor.begin(root);
    extractor.transaction.max_removed = MAX_CONE;
    extractor.transaction.cut(&mut extractor.program, &[root], Reach::All);
    let removed = extractor.transaction.removed;
    extractor.abort();
    if removed.size < MAX_CONE { removed.all } else { Cost::MAX }
}

/// Finds the gains that take several instances: a new op that they could share, or an old one that they all use.
pub fn choose_together(extractor: &mut Extractor, undecided: &[(InstanceId, Id)]) {
    let mut visits_left = JOINT_VISITS + JOINT_VISITS_EACH * undecided.len();
    for (at, &(root, node)) in undecided.iter().enumerate().filter(|_| undecided.len() > 1) {
        let partners =
            &undecided[at.saturating_sub(MAX_PARTNERS)..undecided.len().min(at + 1 + MAX_PARTNERS)];
        let limit = extractor.program[root].price.max(Cost::OP) * JOINT_ALLOWANCE;
        let first = Choice::new(extractor, root, node, limit);
        for &candidate in &first.candidates {
            visits_left = visits_left.saturating_sub(first.visits.take());
            if visits_left == 0 {
                return;
            }
            if !extractor.program[root].state.is_live {
                break;
            }
            extractor.begin(root);
            let mut taken =
                Vec::from_iter(first.apply(extractor, candidate).map(|_| (root, node, candidate)));
            for &(other, node) in partners.iter().chain(partners) {
                let program = &extractor.program;
                if !taken.is_empty() && program[other].state.is_live && program.run_together(root, other) {
                    let choice = Choice::new(extractor, other, node, program[other].price * 2);
                    let before = extractor.transaction.gain();
                    if let Some(&(gain, best)) = choice.ranking(extractor).first()
                        && Some(gain) >= before
                    {
                        choice.apply(extractor, best);
                        taken.push((other, node, best));
                    }
                    visits_left = visits_left.saturating_sub(choice.visits.get());
                }
            }
            if taken.is_empty() || !extractor.transaction.gains() {
                extractor.abort();
                continue;
            }
            let roots: InstanceIds = taken.iter().map(|&(root, ..)| root).collect();
            extractor.commit(&roots, reasons(extractor.graph, node, candidate)[0].rule);
            for (root, node, candidate) in taken {
                extractor.note(root, reasons(extractor.graph, node, candidate).iter(), None);
            }
        }
    }
}

/// An instance, and what could stand in its place.
struct Choice {
    root: InstanceId,
    node: Id,
    candidates: Candidates,
    /// No member that costs more can gain.
    limit: Cost,
    /// How many e-nodes it has looked at.
    visits: Cell<usize>,
}

/// What is left for building one candidate.
#[derive(Clone, Copy)]
struct Budget {
    visits: u32,
    cost: Cost,
}

impl Budget {
    fn spend(&mut self, price: Cost) -> Option<()> {
        self.cost = (price <= self.cost).then(|| self.cost - price)?;
        Some(())
    }
}

impl Choice {
    fn new(extractor: &Extractor, root: InstanceId, node: Id, limit: Cost) -> Self {
        let mut choice = Choice { root, node, candidates: Candidates::new(), limit, visits: Cell::new(0) };
        let graph = &*extractor.graph;
        let may_merge = extractor.options.allows(SAME_LANES) && extractor.options.allows(SAME_OP);
        choice.candidates = choice.candidates_for(extractor, node, true);
        choice.candidates.retain(|&mut candidate| match candidate {
            Candidate::Member(member) if member == node => false,
            // An op that can trap must not appear where the program had none.
            Candidate::Member(member) if graph.head(member).can_trap() => {
                path(graph, node, |to| to == member).is_some()
            }
            _ => {
                may_merge || path(graph, node, |to| graph.find(to) == graph.find(candidate.node())).is_some()
            }
        });
        choice
    }

    /// What could stand for `class` at the root's place: for it and each class that refines it, an instance in scope
    /// or else the members that may be built.
    fn candidates_for(&self, extractor: &Extractor, class: Id, is_top: bool) -> Candidates {
        let (graph, program) = (&*extractor.graph, &extractor.program);
        let mut candidates = Candidates::new();
        self.visits.set(self.visits.get() + 1);
        for class in graph.refinements(class, MAX_MEMBERS) {
            let facts = graph.facts(class);
            let members = graph.members(facts).take(2 * MAX_MEMBERS);
            let mut lanes =
                [facts.lanes].into_iter().chain(members.clone().map(|member| graph.lanes(member)));
            let existing = lanes.find_map(|lanes| program.available(lanes, program[self.root].place));
            candidates.extend(existing.map(|existing| Candidate::Existing(existing, class)));
            let room = if facts.is_literal { 1 } else { MAX_CANDIDATES.saturating_sub(candidates.len()) };
            if existing.is_none() || extractor.options.takes_worst() && is_top {
                candidates.extend(
                    members
                        .filter(|&member| self.may_build(extractor, member, is_top))
                        .take(room)
                        .map(Candidate::Member),
                );
            } else if !is_top {
                return smallvec::smallvec![candidates[candidates.len() - 1]];
            }
        }
        candidates
    }

    fn may_build(&self, extractor: &Extractor, member: Id, is_top: bool) -> bool {
        let (head, root) = (extractor.graph.head(member), extractor.head(self.root));
        // Reads and writes must see the state of memory that the root saw.
        let stays_put = head.effect == Effect::Pure && (is_top || !head.can_trap())
            || root.effect != Effect::Pure
                && head.effect != Effect::Pure
                && extractor.graph.node(member).tag == extractor.program[self.root].tag;
        // An op that the target would not introduce may fold in place. One that it would must stay so.
        let folds_in_place = || {
            let is_barred = |&id: &InstanceId| {
                extractor.head(id).op.name() == head.op.name()
                    && !extractor.head(id).is_allowed
                    && (lowers(&head.op, &head.operands, head.ty) || !lowers_with_constants(extractor, id))
            };
            is_top
                && head.op != Op::ToElements
                && head.op.name() == root.op.name()
                && extractor.program.args(self.root).chain([self.root]).any(|id| is_barred(&id))
        };
        head.is_defined && stays_put && (head.is_allowed || folds_in_place())
    }

    /// Takes the best candidate in a transaction of its own, and returns whether there was one to take.
    fn make(&self, extractor: &mut Extractor) -> bool {
        extractor.begin(self.root);
        let ranking = if self.candidates.len() > 1 {
            self.ranking(extractor)
        } else {
            smallvec::smallvec![(0, self.candidates[0])]
        };
        let graph = &*extractor.graph;
        let takes_tie = |candidate: Candidate| match candidate {
            Candidate::Member(member) if !graph.head(member).op.is_literal() => {
                path(graph, self.node, |to| to == member).is_some()
                    && path(graph, member, |to| to == self.node).is_none()
            }
            _ => true,
        };
        let is_worst = extractor.options.takes_worst();
        let at = if is_worst {
            ranking.len().saturating_sub(1)
        } else {
            ranking.iter().position(|&(gain, candidate)| gain != 0 || takes_tie(candidate)).unwrap_or(0)
        };
        let best = ranking.get(at).map(|&(_, best)| (best, takes_tie(best)));
        let is_taken = |&(best, takes_tie): &(Candidate, bool)| {
            self.apply(extractor, best).is_some_and(|gain| gain > 0 || gain == 0 && takes_tie || is_worst)
        };
        let Some((best, _)) = best.filter(is_taken) else {
            extractor.abort();
            return false;
        };
        let (steps, cost) = (reasons(extractor.graph, self.node, best), extractor.transaction.removed.all);
        extractor.commit(&[self.root], steps[0].rule);
        // Gains are weighted by loops, and a reader knows plain prices.
        let weight = extractor.transaction.removed.weighted.as_f64() / cost.as_f64().max(1.0);
        let runner_up =
            ranking.get(at + 1).filter(|&&(gain, _)| gain > 0).map(|&(gain, second)| Alternative {
                op: extractor.graph.head(second.node()).op.name(),
                value: if let Candidate::Existing(id, _) = second {
                    extractor.program[id].value
                } else {
                    None
                },
                cost: cost - Cost::percent((gain as f64 / weight) as u64),
            });
        extractor.note(self.root, steps.iter(), runner_up);
        true
    }

    /// The candidates that can be built, the best first, each with what the open transaction would then gain.
    fn ranking(&self, extractor: &mut Extractor) -> SmallVec<[(i64, Candidate); 4]> {
        let savepoint = extractor.transaction.savepoint(&extractor.program);
        let mut ranking = SmallVec::<[(i64, Candidate); 4]>::new();
        for &candidate in &self.candidates {
            ranking.extend(self.apply(extractor, candidate).map(|gain| (gain, candidate)));
            extractor.transaction.roll_back(&mut extractor.program, savepoint);
            extractor.forget_dropped();
        }
        ranking.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.key(extractor).cmp(&b.1.key(extractor))));
        ranking
    }

    /// Puts `candidate` in the root's place, and returns what the open transaction then gains.
    fn apply(&self, extractor: &mut Extractor, candidate: Candidate) -> Option<i64> {
        extractor.transaction.retire(&mut extractor.program, self.root);
        let mut above = smallvec::smallvec![extractor.graph.find(self.node)];
        let replacement = self.build(
            extractor,
            candidate,
            &mut above,
            &mut Budget { visits: MAX_VISITS, cost: self.limit },
        )?;
        let Extractor { program, transaction, .. } = extractor;
        transaction.settle(program, self.root, replacement);
        transaction.release_args(program, self.root, Reach::All);
        transaction.sweep(program);
        program[self.root].state.replacement.and(transaction.gain())
    }

    /// Builds `candidate` over the cheapest candidates for its operands, which use none of the classes `above`.
    fn build(
        &self,
        extractor: &mut Extractor,
        candidate: Candidate,
        above: &mut SmallVec<[Id; 8]>,
        budget: &mut Budget,
    ) -> Option<InstanceId> {
        let node = match candidate {
            Candidate::Existing(id, _) => return Some(id),
            Candidate::Member(member) => extractor.graph.node(member).clone(),
        };
        if !node.args.is_empty() {
            budget.spend(extractor.graph.heads()[node.head].price)?;
        }
        let mut args = InstanceIds::new();
        for &class in &node.args {
            let candidates = self.operand_candidates(extractor, class, above, budget)?;
            above.push(extractor.graph.find(class));
            let best = match candidates[..] {
                [only] => Some(only),
                _ => self.cheapest(extractor, &candidates, above, budget).map(|(_, best)| best),
            };
            args.push(self.build(extractor, best?, above, budget)?);
            above.pop();
        }
        Some(extractor.make(node.head, node.tag, &args, self.root))
    }

    fn operand_candidates(
        &self,
        extractor: &Extractor,
        class: Id,
        above: &[Id],
        budget: &mut Budget,
    ) -> Option<Candidates> {
        budget.visits = budget.visits.checked_sub(1)?;
        (!above.contains(&extractor.graph.find(class))).then(|| self.candidates_for(extractor, class, false))
    }

    /// The candidate whose tree of new ops costs least.
    fn cheapest(
        &self,
        extractor: &Extractor,
        candidates: &[Candidate],
        above: &mut SmallVec<[Id; 8]>,
        budget: &mut Budget,
    ) -> Option<(Cost, Candidate)> {
        let graph = &*extractor.graph;
        let left = budget.cost;
        let mut cost = |candidate: Candidate| {
            let Candidate::Member(member) = candidate else { return Some(Cost::ZERO) };
            let mut total = graph.head(member).price;
            for &class in &graph.node(member).args {
                budget.cost = left;
                budget.spend(total)?;
                let candidates = self.operand_candidates(extractor, class, above, budget)?;
                above.push(graph.find(class));
                let operand = self.cheapest(extractor, &candidates, above, budget);
                above.pop();
                total = total + operand?.0;
            }
            Some(total)
        };
        let priced = candidates.iter().filter_map(|&candidate| Some((cost(candidate)?, candidate)));
        let best = priced.min_by_key(|&(cost, candidate)| (cost, candidate.key(extractor)));
        budget.cost = left;
        best
    }
}

impl Candidate {
    fn node(self) -> Id {
        let (Candidate::Existing(_, node) | Candidate::Member(node)) = self;
        node
    }

    /// Orders candidates of one cost, whatever the order of the rules: poison, constants, what is in scope, and then
    /// what no rule leads on from.
    fn key<'e>(self, extractor: &'e Extractor) -> (bool, bool, Option<InstanceId>, bool, &'e Op) {
        let graph = &*extractor.graph;
        let (op, existing) = match self {
            Candidate::Existing(id, _) => (&extractor.head(id).op, Some(id)),
            Candidate::Member(member) => (&graph.head(member).op, None),
        };
        let leads_on = existing.is_none() && graph.firings(self.node()).next().is_some();
        (
            *op != Op::Poison,
            !op.is_literal(),
            existing.or(Some(InstanceId::new(u32::MAX as usize))),
            leads_on,
            op,
        )
    }
}

/// Whether an instance lowers to LLVM, which makes constant indices static first.
fn lowers_with_constants(extractor: &Extractor, id: InstanceId) -> bool {
    let head = extractor.head(id);
    let folded = ops::position(&head.op).and_then(|_| {
        let vector = head.operands[ops::value_operands(&head.op) - 1];
        ops::replace_indices(&head.op, &extractor.args(id), vector, |_, index| {
            extractor.program[index].is_literal.then_some(0)
        })
    });
    lowers(folded.as_ref().map_or(&head.op, |(op, _)| op), &head.operands, head.ty)
}

/// The shortest chain of rules from `from` to a node that `is_end`.
fn path(graph: &Graph, from: Id, is_end: impl Fn(Id) -> bool) -> Option<SmallVec<[&Reason; 4]>> {
    let mut reached = SmallVec::<[(Id, Option<(usize, &Reason)>); 8]>::new();
    reached.push((from, None));
    let mut next = 0;
    while let Some(&(node, _)) = reached.get(next).filter(|_| next < MAX_VISITS as usize / 2) {
        for firing in graph.firings(node) {
            if is_end(firing.to) {
                let back =
                    std::iter::successors(Some((next, &firing.reason)), |&(before, _)| reached[before].1);
                let mut steps: SmallVec<[&Reason; 4]> = back.map(|(_, reason)| reason).collect();
                steps.reverse();
                return Some(steps);
            }
            if reached.iter().all(|&(seen, _)| seen != firing.to) {
                reached.push((firing.to, Some((next, &firing.reason))));
            }
        }
        next += 1;
    }
    None
}

/// Why `candidate` may replace `node`.
fn reasons(graph: &Graph, node: Id, candidate: Candidate) -> SmallVec<[Reason; 2]> {
    let class = graph.find(candidate.node());
    let exact = path(graph, node, |to| to == candidate.node());
    match exact.or_else(|| path(graph, node, |to| graph.find(to) == class)) {
        Some(steps) => steps.into_iter().cloned().collect(),
        None if graph.head(node).op.is_move() => smallvec::smallvec![SAME_LANES.name.into()],
        None => smallvec::smallvec![SAME_OP.name.into()],
    }
}
