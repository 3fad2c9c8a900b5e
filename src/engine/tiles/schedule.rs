//! Puts new code in an order that keeps few registers live: tile by tile, with each result used as soon as it can be.

use std::cmp::Reverse;
use std::collections::VecDeque;

use smallvec::SmallVec;

use super::code::{Code, NodeId};
use crate::ir::{OpId, Order};

/// The users of a value follow it at once if they are all ready, and no more than this.
const FEW_USERS: usize = 8;

/// The nodes that are needed, each with the op that it goes before. A node is `lazy` if it may stand anywhere, and
/// takes a register only once it is used. `None` if a root is needed before the time at which it is `ready`.
pub fn schedule(code: &Code, order: &Order, is_lazy: &[bool], ready: &[u32]) -> Option<Vec<(NodeId, OpId)>> {
    let count = code.nodes.len();
    let mut states: Vec<State> = ready.iter().map(|&due| State { due, ..State::default() }).collect();
    for root in &code.roots {
        let (state, time) = (&mut states[root.node as usize], order.site(root.before).time);
        (state.due <= time).then_some(())?;
        (state.is_needed, state.due) = (true, if root.replaces.is_none() { time } else { state.due });
    }
    for (id, node) in code.nodes.iter().enumerate().rev() {
        for &arg in if states[id].is_needed { &node.args[..] } else { &[] } {
            let arg = &mut states[arg as usize];
            if arg.users.last() != Some(&(id as NodeId)) {
                arg.users.push(id as NodeId);
                (arg.is_needed, arg.uses_left) = (true, arg.uses_left + 1);
            }
        }
    }
    for (id, node) in code.nodes.iter().enumerate() {
        states[id].depth = 1 + node.args.iter().map(|&arg| states[arg as usize].depth).max().unwrap_or(0);
        states[id].users.reverse();
    }
    for (number, tile) in code.tiles.iter().enumerate() {
        tile.iter().for_each(|&node| states[node as usize].tile = Some(number as u32));
    }
    let mut scheduler =
        Scheduler { code, is_lazy, states, offers: VecDeque::new(), done: Vec::with_capacity(count) };
    let mut placed = Vec::with_capacity(count);
    for root in &code.roots {
        scheduler.finish(root.node, order.site(root.before).time);
        placed.extend(scheduler.done.drain(..).map(|node| (node, root.before)));
    }
    Some(placed)
}

#[derive(Clone, Default)]
struct State {
    users: SmallVec<[NodeId; 4]>,
    uses_left: u32,
    depth: u32,
    /// It must not come before this time.
    due: u32,
    tile: Option<u32>,
    is_needed: bool,
    is_visited: bool,
    is_done: bool,
}

struct Scheduler<'a> {
    code: &'a Code,
    is_lazy: &'a [bool],
    states: Vec<State>,
    /// Nodes that take no further register once they are ready.
    offers: VecDeque<NodeId>,
    done: Vec<NodeId>,
}

impl Scheduler<'_> {
    /// Depth first, with the longest chain first. The first result of a tile brings the others with it.
    fn finish(&mut self, root: NodeId, now: u32) {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let state = &mut self.states[id as usize];
            if state.is_done || std::mem::replace(&mut state.is_visited, true) {
                pending.pop();
                self.emit(id);
                self.take_offers(now);
                continue;
            }
            if let Some(tile) = state.tile.map(|tile| &self.code.tiles[tile as usize]) {
                tile.iter().for_each(|&node| self.states[node as usize].tile = None);
                self.states[id as usize].is_visited = false;
                pending.extend(tile.iter().rev().filter(|&&node| {
                    self.states[node as usize].is_needed && self.states[node as usize].due <= now
                }));
                continue;
            }
            let first = pending.len();
            pending.extend(self.args(id).iter().filter(|&&arg| !self.states[arg as usize].is_done));
            pending[first..].sort_by_key(|&arg| (self.states[arg as usize].depth, Reverse(arg)));
        }
    }

    fn args(&self, id: NodeId) -> &[NodeId] {
        &self.code.nodes[id as usize].args
    }

    fn is_ready(&self, id: NodeId) -> bool {
        self.args(id).iter().all(|&arg| {
            self.states[arg as usize].is_done || self.is_lazy[arg as usize] && self.args(arg).is_empty()
        })
    }

    fn take_offers(&mut self, now: u32) {
        while let Some(id) = self.offers.pop_front() {
            if self.states[id as usize].due <= now && self.is_ready(id) {
                self.code.nodes[id as usize].args.iter().for_each(|&arg| self.emit(arg));
                self.emit(id);
            }
        }
    }

    fn emit(&mut self, id: NodeId) {
        if std::mem::replace(&mut self.states[id as usize].is_done, true) {
            return;
        }
        self.done.push(id);
        let args = &self.code.nodes[id as usize].args;
        for (at, &arg) in args.iter().enumerate().filter(|&(_, &arg)| !self.is_lazy[arg as usize]) {
            self.states[arg as usize].uses_left -= u32::from(!args[..at].contains(&arg));
            if let State { uses_left: 1, users, .. } = &self.states[arg as usize] {
                self.offers.extend(users.iter().find(|&&user| !self.states[user as usize].is_done));
            }
        }
        let users = &self.states[id as usize].users;
        if !self.is_lazy[id as usize] && users.len() <= FEW_USERS {
            let are_ready = users.iter().all(|&user| self.is_ready(user));
            let ends_a_value = |user: NodeId| {
                self.args(user)
                    .iter()
                    .any(|&arg| !self.is_lazy[arg as usize] && self.states[arg as usize].uses_left == 1)
            };
            let offered: SmallVec<[NodeId; FEW_USERS]> =
                users.iter().copied().filter(|&user| are_ready || ends_a_value(user)).collect();
            self.offers.extend(offered);
        }
    }
}
