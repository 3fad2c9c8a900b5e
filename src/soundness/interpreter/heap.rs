//! The contents of all memrefs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cells::{Cells, Start};
use super::evaluator::{Detail, Evaluator};
use super::storage::Buffer;
use super::{Input, Stop};
use crate::soundness::keys::key;
use crate::soundness::terms::Bit;

/// Shared buffers that were written, by the names under which the world knows them.
pub type Snapshot = BTreeMap<u64, Cells>;

#[derive(Default)]
pub struct Heap {
    /// How often the world has had the chance to overwrite the shared buffers.
    epoch: u64,
    /// Those that have been touched since.
    shared: Snapshot,
    /// What the world may have seen since the last event.
    seen: Vec<Snapshot>,
    /// The allocations and constants that the run has to itself.
    private: BTreeMap<u64, Private>,
    /// The names of those that it has handed out, in the order of that. So dead ones do not count.
    names: FxHashMap<u64, u64>,
    allocations: u64,
    /// The number of writes that are kept, here or in events.
    pub size: usize,
}

struct Private {
    cells: Cells,
    kind: Kind,
    is_freed: Bit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Stack,
    Heap,
    Constant,
}

impl Heap {
    /// The key of a new private buffer.
    pub fn allocate(&mut self, cells: Cells, kind: Kind) -> u64 {
        self.allocations += 1;
        self.size += 8;
        self.private.insert(self.allocations, Private { cells, kind, is_freed: Bit::FALSE });
        self.allocations
    }

    /// Whether the run itself has made it.
    pub fn has_allocated(&self, buffer: Buffer) -> bool {
        buffer.key <= self.allocations
    }

    /// Gives a shared buffer its initial contents, unless something may have changed them already.
    pub fn initialize(&mut self, name: u64, cells: Cells) {
        if self.epoch == 0 {
            self.shared.entry(name).or_insert(cells);
        }
    }

    pub fn cells(&mut self, e: &Evaluator, buffer: Buffer, writes: bool) -> Result<&mut Cells, Stop> {
        if self.private.contains_key(&buffer.key) {
            let private = self.private.get_mut(&buffer.key).expect("it is there");
            e.require(!private.is_freed, "an access to memory that was freed")?;
            e.require((!writes || private.kind != Kind::Constant).into(), "a store to a constant")?;
            return Ok(&mut private.cells);
        }
        let name = self.name(buffer);
        // A proof must hold if two shared buffers overlap, so it trusts none after a write to another.
        if e.is_symbolic() && self.shared.iter().any(|(&other, cells)| other != name && cells.len() > 0) {
            self.overwrite();
        }
        let contents = Input { key: key((name, self.epoch)), is_guess: false };
        Ok(self.shared.entry(name).or_insert_with(|| Cells::new(buffer.cell, Start::Input(contents))))
    }

    /// Reading back many stores to unknown addresses takes quadratic time, so an outline forgets each at once.
    pub fn end_store(&mut self, e: &Evaluator, buffer: Buffer) {
        if !self.private.contains_key(&buffer.key) && !e.goes_into(Detail::Induction) {
            self.overwrite();
        }
    }

    /// What a shared buffer holds when the run starts, unless it has an initial value.
    pub fn at_start(buffer: Buffer) -> Cells {
        Cells::new(buffer.cell, Start::Input(Input { key: key((buffer.key, 0u64)), is_guess: false }))
    }

    /// Whether it was private, so that nothing else needs to know.
    pub fn free(&mut self, e: &Evaluator, buffer: Buffer) -> Result<bool, Stop> {
        let Some(private) = self.private.get_mut(&buffer.key) else { return Ok(false) };
        e.require(
            e.and(!private.is_freed, (private.kind == Kind::Heap).into()),
            "freeing what is not allocated",
        )?;
        private.is_freed = e.or(private.is_freed, e.path.get());
        if private.is_freed == Bit::TRUE {
            self.size -= std::mem::replace(&mut private.cells, Cells::new(buffer.cell, Start::Poison)).len();
        }
        Ok(true)
    }

    /// Lets the world have a buffer, and returns the name under which it does.
    pub fn share(&mut self, e: &Evaluator, buffer: u64) -> Result<u64, Stop> {
        let Some(private) = self.private.get(&buffer).filter(|_| !self.names.contains_key(&buffer)) else {
            return Ok(self.names.get(&buffer).copied().unwrap_or(buffer));
        };
        if e.is_symbolic() && private.is_freed.known().is_none() {
            return Err(Stop::NeedsValue);
        }
        // Where it lives shows only if the world keeps it, which a trial cannot tell.
        let name =
            key(("shared", self.names.len(), e.is_symbolic().then_some((private.kind, private.is_freed))));
        self.names.insert(buffer, name);
        let cells = match private.kind {
            Kind::Constant => private.cells.clone(),
            _ => self.private.remove(&buffer).expect("it is there").cells,
        };
        self.shared.insert(name, cells);
        Ok(name)
    }

    /// Shares all that can change, for a region that may run any number of times.
    pub fn share_all(&mut self, e: &Evaluator) -> Result<(), Stop> {
        e.spend(self.private.len())?;
        let can_change = |(_, it): &(&u64, &Private)| it.kind != Kind::Constant && it.is_freed != Bit::TRUE;
        let buffers: Vec<u64> = self.private.iter().filter(can_change).map(|(&buffer, _)| buffer).collect();
        buffers.into_iter().try_for_each(|buffer| self.share(e, buffer).map(drop))
    }

    /// Gives every shared buffer new contents, and returns all that the world may have seen since it last looked.
    pub fn publish(&mut self) -> Vec<Snapshot> {
        self.overwrite();
        std::mem::take(&mut self.seen)
    }

    /// A copy of the shared buffers, which stay as they are.
    pub fn peek(&mut self, e: &Evaluator) -> Result<Vec<Snapshot>, Stop> {
        let size: usize = self.shared.values().map(Cells::len).sum();
        self.size += size;
        e.spend(4 * size).map(|()| vec![self.shared.clone()])
    }

    fn overwrite(&mut self) {
        self.epoch += 1;
        self.seen.push(std::mem::take(&mut self.shared));
    }

    fn name(&self, buffer: Buffer) -> u64 {
        self.names.get(&buffer.key).copied().unwrap_or(buffer.key)
    }
}
