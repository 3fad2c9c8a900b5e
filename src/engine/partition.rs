//! Disjoint sets of numbers.

pub struct Partition {
    parents: Vec<u32>,
    sets: usize,
}

/// Lists of items, side by side in one allocation.
pub struct Groups<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl Partition {
    pub fn new(count: usize) -> Self {
        Partition { parents: (0..count as u32).collect(), sets: count }
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
        self.sets -= usize::from(a != b);
    }

    pub fn is_one_set(&self) -> bool {
        self.sets == 1
    }

    /// The items, grouped by the set of their key. Groups and items keep their order of first appearance.
    pub fn groups<T: Copy>(mut self, keyed: impl Iterator<Item = (u32, T)>) -> Groups<T> {
        let mut numbers = vec![u32::MAX; self.parents.len()];
        let mut ends: Vec<u32> = Vec::new();
        let number = |(key, item): (u32, T)| {
            let number = &mut numbers[self.find(key) as usize];
            if *number == u32::MAX {
                *number = ends.len() as u32;
                ends.push(0);
            }
            ends[*number as usize] += 1;
            (*number, item)
        };
        let numbered: Vec<(u32, T)> = keyed.map(number).collect();
        let mut start = 0;
        for end in &mut ends {
            start += std::mem::replace(end, start);
        }
        let mut items: Vec<T> = numbered.iter().map(|&(_, item)| item).collect();
        for (number, item) in numbered {
            items[ends[number as usize] as usize] = item;
            ends[number as usize] += 1;
        }
        Groups { items, ends }
    }
}

impl<T> Groups<T> {
    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.items[start as usize..end as usize])
    }
}
