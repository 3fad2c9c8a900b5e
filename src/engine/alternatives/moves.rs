//! Recipes in the place of moves: for one root at a time, and for all roots of a web of moves at once.

use super::network::Networks;
use super::plan::Plan;
use super::roots::{LANES_PER_OP, Roots, can_list, close, is_inner, is_plannable, raises_network};
use crate::engine::extract::Extractor;
use crate::engine::graph::RuleKind;
use crate::engine::lanes::{Lane, LaneList};
use crate::engine::options::{NETWORK, RECIPE};
use crate::engine::partition::Partition;
use crate::engine::program::{InstanceId, Reach};
use crate::engine::targets::Cost;
use crate::ir::{Op, Position, Type};

/// A move that only other moves use is replaced on its own only if at most this many ops go with it.
const MAX_INNER_CONE: usize = 64;

/// Tries a recipe for each root, and for each move that several others share.
pub fn replan_each(extractor: &mut Extractor, roots: &Roots) {
    extractor.forget_recent();
    for (rank, &id) in roots.live.iter().enumerate() {
        if is_plannable(extractor, id) {
            let program = &extractor.program;
            let is_least = || {
                program[id].price <= extractor.prices.shuffle
                    && program.args(id).all(|arg| !program[arg].is_mapped)
            };
            let is_shared = (program[id].state.uses > 1 || roots.feeds_large(rank)) && !is_least();
            if roots.is_root(rank) || is_shared && extractor.lane_count(id) <= LANES_PER_OP {
                extractor.begin(id);
                let is_kept = replan(extractor, id, roots.is_root(rank)) == Some(true);
                close(extractor, &[id], RECIPE, is_kept.then_some(RuleKind::Refinement));
            }
            if extractor.program[id].state.is_live {
                extractor.remember(id);
            }
        }
    }
}

/// Whether a recipe for `id` is cheaper. A root also takes the canonical recipe at equal cost.
fn replan(extractor: &mut Extractor, id: InstanceId, is_root: bool) -> Option<bool> {
    let Extractor { program, transaction, .. } = extractor;
    transaction.max_removed = if is_root { usize::MAX } else { MAX_INNER_CONE };
    transaction.cut(program, &[id], Reach::Moves);
    if transaction.removed.size >= std::mem::replace(&mut transaction.max_removed, usize::MAX)
        || !can_list(extractor, &[id])
    {
        return None;
    }
    // A result of a to_elements of a source is as good as an extract.
    let is_unpacked =
        extractor.head(id).op == Op::ToElements && !extractor.program[extractor.program.arg(id, 0)].is_mapped;
    // Code that is cut into registers has its order for a reason.
    let takes_ties =
        extractor.options.takes_ties && extractor.options.cpu().is_none() && is_root && !is_unpacked;
    let (credit, place) = (extractor.transaction.credit(), extractor.program[id].place);
    let limit = if extractor.options.takes_worst() { Cost::MAX } else { credit };
    let lanes = extractor.store().list(extractor.program.lanes(id));
    // An op joins two values, and a recipe may not be longer than what goes. Some of its steps may be there already.
    let is_unbounded = extractor.prices.concatenates || extractor.options.takes_worst();
    let max_holders = if is_unbounded { usize::MAX } else { 2 * (extractor.transaction.removed.size + 1) };
    let plan = Plan::find_narrow(extractor, extractor.ty(id), &lanes, place, limit, max_holders)?;
    let takes_tie = takes_ties && plan.is_canonical || extractor.options.takes_worst();
    if plan.cost >= credit && !takes_tie || plan.is_already(extractor, id) {
        return None;
    }
    // There is a choice now, so the input must be a member too.
    extractor.class_of(id);
    let replacement = plan.build(extractor, id)?;
    let Extractor { program, transaction, .. } = extractor;
    transaction.settle(program, id, replacement);
    transaction.sweep(program);
    let gain = program[id].state.replacement.and(transaction.gain())?;
    // To split one move into more is to lower it, and that is the back end's job.
    let is_no_longer = transaction.added.size <= transaction.removed.size;
    let is_better = is_no_longer && (gain > 0 || gain == 0 && takes_tie) && !raises_network(extractor);
    Some(is_better || extractor.options.takes_worst())
}

/// Rebuilds each web of moves from its sources, so that what its roots share can go too. A root stays in any case,
/// so it does not tie its users together.
pub fn replan_webs(extractor: &mut Extractor, roots: &Roots) {
    let program = &extractor.program;
    let rank = |id: InstanceId| program[id].rank;
    let all: Vec<InstanceId> =
        roots.live.iter().copied().filter(|&id| roots.is_root(rank(id) as usize)).collect();
    if all.len() < 2 && all.iter().all(|&root| extractor.ty(root).rank() < 2) {
        return;
    }
    let mut networks = if extractor.options.allows(NETWORK) && extractor.options.cpu().is_none() {
        Networks::find(extractor, &all)
    } else {
        Networks::default()
    };
    if !roots.shares_moves && networks.families().next().is_none() {
        return;
    }
    let mut partition = Partition::new(roots.live.len());
    for &user in roots.live.iter().filter(|&&user| is_plannable(extractor, user)) {
        let is_in_web =
            |&arg: &InstanceId| is_inner(extractor, arg, user) && !roots.is_root(rank(arg) as usize);
        let sibling = program.sibling(user).filter(|&sibling| is_plannable(extractor, sibling));
        program
            .args(user)
            .filter(is_in_web)
            .chain(sibling)
            .for_each(|other| partition.join(rank(other), rank(user)));
    }
    for family in networks.families() {
        family.reduce(|first, root| {
            partition.join(rank(first), rank(root));
            first
        });
    }
    let webs = partition.groups(all.iter().map(|&root| (rank(root), root)));
    for web in webs.iter() {
        if (web.len() > 1 || networks.has(web[0])) && web.iter().all(|&root| is_plannable(extractor, root)) {
            replan_web(extractor, web, &mut networks);
        }
    }
}

/// A way to make all roots of a web.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// Each by a recipe, which may share steps with those before it.
    Recipes,
    /// Rows that draw on the same rows by a network, and the other roots by recipes.
    Network,
    /// All as the rows of one vector.
    Stack,
}

/// Takes the first way that gains. The next pass then holds the others against that one.
fn replan_web(extractor: &mut Extractor, roots: &[InstanceId], networks: &mut Networks) {
    let has_family = roots.iter().any(|&root| networks.has(root));
    for way in
        [Way::Network, Way::Stack, Way::Recipes].into_iter().filter(|&way| has_family || way == Way::Recipes)
    {
        let gains = rebuild(extractor, roots, way, networks);
        close(
            extractor,
            roots,
            if way == Way::Network { NETWORK } else { RECIPE },
            gains.then_some(RuleKind::Refinement),
        );
        if gains {
            break;
        }
    }
}

/// Makes the rows `roots` of one source into one vector, from which each is then one extract.
fn stack(extractor: &mut Extractor, roots: &[InstanceId]) -> Option<()> {
    let (row, mut lanes) = (extractor.ty(roots[0]), LaneList::new());
    roots.iter().for_each(|&root| extractor.store().append(extractor.program.lanes(root), &mut lanes));
    let source = lanes[0].source()?;
    if row.rank() != 1
        || roots.iter().any(|&root| extractor.ty(root) != row)
        || lanes.iter().any(|lane| lane.source() != Some(source))
    {
        return None;
    }
    let mut rows: Vec<&[Lane]> = lanes.chunks(lanes.len() / roots.len()).collect();
    rows.sort_unstable();
    let ty = Type::fixed(&[roots.len() as u64, rows[0].len() as u64], row.element());
    let (place, limit) = (extractor.program[roots[0]].place, extractor.transaction.credit());
    let whole = Plan::find(extractor, ty, &rows.concat(), place, limit)?.build(extractor, roots[0])?;
    (0..rows.len() as i64).try_for_each(|at| {
        extractor.introduce(&Op::Extract(Position::at(&[at])), &[whole], row, roots[0]).map(drop)
    })
}

/// Opens a transaction that rebuilds `roots`, which are in order. Returns whether it gains.
fn rebuild(extractor: &mut Extractor, roots: &[InstanceId], way: Way, networks: &mut Networks) -> bool {
    extractor.forget_recent();
    extractor.begin(roots[0]);
    extractor.transaction.cut(&mut extractor.program, roots, Reach::Moves);
    networks.forget();
    // Where each root is one op already, only sharing can do better.
    if way == Way::Recipes && (extractor.transaction.removed.size <= roots.len() || roots.len() == 1)
        || way == Way::Stack
            && extractor.transaction.credit() <= extractor.prices.shuffle * roots.len() as u64
        || way == Way::Network
            && extractor.transaction.credit() <= extractor.prices.shuffle * networks.least_shuffles(roots)
        || !can_list(extractor, roots)
        || way == Way::Stack && stack(extractor, roots).is_none()
    {
        return false;
    }
    for (&root, later) in roots.iter().zip((0..roots.len() as u64).rev()) {
        let (place, lanes) = (extractor.program[root].place, extractor.program.lanes(root));
        let routed = if way == Way::Network { networks.route(extractor, root) } else { None };
        let replacement = routed.or_else(|| extractor.program.available(lanes, place)).or_else(|| {
            // Most of the later roots will need an op too.
            let limit = extractor.transaction.credit() - extractor.prices.unit * (later / 2);
            let plan =
                Plan::find(extractor, extractor.ty(root), &extractor.store().list(lanes), place, limit)?;
            if plan.is_already(extractor, root) { Some(root) } else { plan.build(extractor, root) }
        });
        let Some(replacement) = replacement else { return false };
        extractor.transaction.settle(&mut extractor.program, root, replacement);
        extractor.remember(replacement);
    }

    extractor.transaction.sweep(&mut extractor.program);
    extractor.transaction.gains() && !raises_network(extractor)
}
