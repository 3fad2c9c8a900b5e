//! What it costs that straight code does not fit the registers.

use crate::engine::targets::{Cost, Table};

/// Follows the registers through some code. The value that has been idle longest makes room.
pub struct Spills<'a> {
    table: &'a Table,
    values: Vec<Held>,
    /// The values in registers, the latest last.
    resident: Vec<u32>,
    taken: u32,
    pub cost: Cost,
}

#[derive(Clone, Copy, Default)]
struct Held {
    registers: u32,
    uses_left: u32,
    was_resident: bool,
    was_stored: bool,
}

impl<'a> Spills<'a> {
    /// Each value has a size in registers, and a number of uses.
    pub fn new(table: &'a Table, values: impl Iterator<Item = (u64, u32)>) -> Self {
        let held = |(size, uses_left): (u64, u32)| Held {
            registers: size.min(table.registers.into()) as u32,
            uses_left,
            ..Held::default()
        };
        Spills { table, values: values.map(held).collect(), resident: Vec::new(), taken: 0, cost: Cost::ZERO }
    }

    /// A value that no step has made comes for free when it is first used.
    pub fn step(&mut self, args: impl Iterator<Item = u32> + Clone, results: impl Iterator<Item = u32>) {
        args.clone().for_each(|arg| self.fetch(arg));
        for arg in args {
            self.values[arg as usize].uses_left -= 1;
            if self.values[arg as usize].uses_left == 0 {
                self.release(arg);
            }
        }
        results.for_each(|result| self.fetch(result));
    }

    fn release(&mut self, value: u32) -> bool {
        let Some(at) = self.resident.iter().rposition(|&it| it == value) else { return false };
        self.taken -= self.values[self.resident.remove(at) as usize].registers;
        true
    }

    fn fetch(&mut self, value: u32) {
        let Held { registers: size @ 1.., uses_left: 1.., was_resident, .. } = self.values[value as usize]
        else {
            return;
        };
        if !self.release(value) && was_resident {
            self.cost = self.cost + self.table.load * size.into();
        }
        while self.taken + size > self.table.registers {
            let idle = &mut self.values[self.resident.remove(0) as usize];
            self.taken -= idle.registers;
            if !std::mem::replace(&mut idle.was_stored, true) {
                self.cost = self.cost + self.table.store * idle.registers.into();
            }
        }
        self.values[value as usize].was_resident = true;
        self.resident.push(value);
        self.taken += size;
    }
}
