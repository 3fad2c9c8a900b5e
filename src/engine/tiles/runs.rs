//! The loads and stores of a block, as *runs* of cells that may be read or written all at once.
//!
//! The loads of a *group* may all go up to the first of them, and the stores of one down to the last.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::flow::{Address, Indices, Located};
use crate::ir::{Effect, Ir, OpId, Order, Type, Value};
use crate::ops::coordinates;

/// So many groups of stores are told apart, which keeps the time linear.
const REMEMBERED: usize = 16;

/// An innermost row of what an access touches.
#[derive(Clone)]
pub struct Row {
    pub op: OpId,
    /// Its first lane in the vector of `op`.
    pub lane: u32,
    /// Its cells, counted from the origin of its group.
    pub start: i64,
    pub end: i64,
    /// Those of its first cell.
    pub indices: Indices,
    /// The constant part of each index of `op`.
    pub given: SmallVec<[i64; 4]>,
    group: usize,
}

/// Cells with no gap between them.
pub struct Run {
    /// In the order of their cells.
    pub rows: Vec<Row>,
    pub start: i64,
    pub end: i64,
    /// The row of the first access.
    pub first: usize,
    pub group: usize,
    pub is_stored: bool,
}

struct Group {
    base: Option<Value>,
    is_stored: bool,
    /// The time of the first load, or of the last store.
    time: u32,
}

/// Stores that a later access must not pass.
struct Written {
    group: usize,
    address: Address,
    /// `None` if the cells are not known.
    origin: Option<(Value, u32)>,
    /// The end of each row, by its start.
    cells: BTreeMap<i64, i64>,
    /// Whether they may still go further down.
    is_open: bool,
}

#[derive(Default)]
pub struct Groups {
    groups: Vec<Group>,
    rows: Vec<Row>,
    /// The latest group of loads for each origin.
    loads: FxHashMap<(Value, u32), usize>,
    written: Vec<Written>,
    /// No load goes up beyond this time.
    floor: u32,
}

impl Groups {
    /// Takes the next op of the block that has an effect. It joins a group if it is `located`, with the type of its vector.
    pub fn visit(
        &mut self,
        (ir, order): (&Ir, &Order),
        op: OpId,
        address: Option<Address>,
        located: Option<(Located, Type)>,
    ) {
        let (time, writes) = (order.site(op).time, ir.effect(op) != Effect::Reads);
        let Some(address) = address else {
            self.written.iter_mut().for_each(|written| written.is_open = false);
            self.floor = if writes { time } else { self.floor };
            return;
        };
        let (origin, first_row) = (located.as_ref().map(|(it, _)| it.origin), self.rows.len());
        self.rows.extend(located.iter().flat_map(|(located, ty)| rows(op, located, *ty)));
        let mut barrier = self.floor;
        for written in &mut self.written {
            let overlaps = |row: &Row| {
                written.cells.range(..row.end).next_back().is_some_and(|(_, &end)| end > row.start)
            };
            let may_alias = match origin {
                Some(_) if origin == written.origin => self.rows[first_row..].iter().any(overlaps),
                _ => written.address.may_alias(address.whole(), ir, order),
            };
            if may_alias {
                (written.is_open, barrier) = (false, barrier.max(self.groups[written.group].time));
            }
        }
        let group = match origin {
            _ if writes => self.store(address, origin, first_row, time),
            Some(origin) => match self.loads.get(&origin).filter(|&&group| self.groups[group].time > barrier)
            {
                Some(&group) => group,
                None => {
                    self.loads.insert(origin, self.groups.len());
                    self.add(Group { base: Some(origin.0), is_stored: false, time })
                }
            },
            None => return,
        };
        self.rows[first_row..].iter_mut().for_each(|row| row.group = group);
    }

    fn add(&mut self, group: Group) -> usize {
        self.groups.push(group);
        self.groups.len() - 1
    }

    fn store(
        &mut self,
        address: Address,
        origin: Option<(Value, u32)>,
        first_row: usize,
        time: u32,
    ) -> usize {
        let open = self.written.iter().position(|it| it.is_open && it.origin == origin);
        if open.is_none() {
            if self.written.len() == REMEMBERED {
                self.floor = self.floor.max(self.groups[self.written.remove(0).group].time);
            }
            let group = self.add(Group { base: origin.map(|it| it.0), is_stored: true, time });
            let (address, cells, is_open) = (address.whole(), BTreeMap::new(), origin.is_some());
            self.written.push(Written { group, address, origin, cells, is_open });
        }
        let last = self.written.len() - 1;
        let written = &mut self.written[open.unwrap_or(last)];
        written.cells.extend(self.rows[first_row..].iter().map(|row| (row.start, row.end)));
        self.groups[written.group].time = time;
        written.group
    }

    /// A run goes on from one row of a memref into the next if that memref `has_flat_view`.
    pub fn runs(mut self, order: &Order, has_flat_view: impl Fn(Value) -> bool) -> Vec<Run> {
        self.rows.sort_by_key(|row| (row.group, row.start));
        let mut runs: Vec<Run> = Vec::new();
        for row in self.rows {
            let Group { base, is_stored, .. } = self.groups[row.group];
            let goes_on = |run: &&mut Run| {
                run.group == row.group
                    && row.start <= run.end
                    && (run.rows[0].is_level_with(&row) || base.is_some_and(&has_flat_view))
            };
            let Some(run) = runs.last_mut().filter(goes_on) else {
                runs.push(Run {
                    start: row.start,
                    end: row.end,
                    first: 0,
                    group: row.group,
                    is_stored,
                    rows: vec![row],
                });
                continue;
            };
            if order.site(row.op) < order.site(run.rows[run.first].op) {
                run.first = run.rows.len();
            }
            run.end = run.end.max(row.end);
            run.rows.push(row);
        }
        runs
    }
}

fn rows(op: OpId, located: &Located, ty: Type) -> impl Iterator<Item = Row> {
    let (shape, first_axis) = (ty.sample_shape(), located.indices.len() - ty.rank());
    let width = shape.last().copied().unwrap_or(1);
    (0..ty.sample_lanes().unwrap_or(0)).step_by(width as usize).map(move |lane| {
        let (mut start, mut indices) = (located.start, located.indices.clone());
        for (axis, &at) in (first_axis..).zip(&coordinates(lane, shape)) {
            start += located.steps[axis] * i64::from(at);
            indices[axis].1 += i64::from(at);
        }
        Row {
            op,
            lane,
            start,
            end: start + i64::from(width),
            indices,
            given: located.indices.iter().map(|it| it.1).collect(),
            group: 0,
        }
    })
}

impl Row {
    /// Whether the two lie in one innermost row of their memref.
    fn is_level_with(&self, other: &Row) -> bool {
        self.indices.split_last().map(|it| it.1) == other.indices.split_last().map(|it| it.1)
    }
}

impl Run {
    pub fn len(&self) -> u32 {
        (self.end - self.start) as u32
    }

    pub fn first_op(&self) -> OpId {
        self.rows[self.first].op
    }

    /// Whether `len` cells from `first` on were all accessed through one innermost row of the memref.
    pub fn is_level(&self, first: u32, len: u32) -> bool {
        let (row, start) = (self.row_at(first), self.start + i64::from(first));
        let later = &self.rows[self.rows.partition_point(|row| row.start <= start)..];
        later.iter().take_while(|it| it.start < start + i64::from(len)).all(|it| it.is_level_with(row))
            && self.row_at(first + len - 1).is_level_with(row)
    }

    /// A row that holds the cell with this number.
    pub fn row_at(&self, cell: u32) -> &Row {
        let cell = self.start + i64::from(cell);
        let earlier = &self.rows[..self.rows.partition_point(|row| row.start <= cell)];
        earlier.iter().rev().find(|row| cell < row.end).unwrap_or(&self.rows[0])
    }
}
