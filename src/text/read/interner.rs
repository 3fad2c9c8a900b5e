//! Numbers the `%names` of a module.

use rustc_hash::FxHashMap;

use crate::text::source::Spelling;

/// Most names are a stem and a counter, and are used soon after they are defined. So each stem has an
/// array by counter, which stays in the cache where one large hash table would not.
pub struct Interner<'a> {
    stems: FxHashMap<&'a [u8], usize>,
    /// The stem that was looked up last.
    recent: (&'a [u8], usize),
    by_counter: Vec<Vec<u32>>,
    /// How many more entries the arrays may have. It only shrinks, so a name that did not fit never will.
    room: usize,
    others: FxHashMap<&'a [u8], u32>,
    count: u32,
}

const VACANT: u32 = u32::MAX;

impl<'a> Interner<'a> {
    pub fn for_text(text: &str) -> Self {
        Interner {
            stems: FxHashMap::default(),
            recent: (&[], 0),
            by_counter: Vec::new(),
            room: text.len() / 8,
            others: FxHashMap::default(),
            count: 0,
        }
    }

    /// The number of `name`. New names count up from 0.
    #[inline]
    pub fn number(&mut self, name: Spelling<'a>) -> u32 {
        let next = self.count;
        let number = match self.place(name) {
            Some((stem, counter)) => {
                let entry = &mut self.by_counter[stem][counter];
                if *entry == VACANT {
                    *entry = next;
                }
                *entry
            }
            None => *self.others.entry(name.text).or_insert(next),
        };
        self.count += u32::from(number == next);
        number
    }

    #[inline]
    fn place(&mut self, name: Spelling<'a>) -> Option<(usize, usize)> {
        let (stem, counter) = (name.stem, name.counter? as usize);
        if stem.len() != self.recent.0.len() || stem.iter().zip(self.recent.0).any(|(a, b)| a != b) {
            let index = *self.stems.entry(stem).or_insert_with(|| {
                self.by_counter.push(Vec::new());
                self.by_counter.len() - 1
            });
            self.recent = (stem, index);
        }
        let array = &mut self.by_counter[self.recent.1];
        if counter >= array.len() {
            self.room = self.room.checked_sub(counter + 1 - array.len())?;
            array.resize(counter + 1, VACANT);
        }
        Some((self.recent.1, counter))
    }
}

#[cfg(test)]
mod tests {
    use super::{Interner, Spelling};

    #[test]
    fn a_name_keeps_its_number_whether_or_not_the_arrays_have_room() {
        let mut interner = Interner::for_text(&" ".repeat(80));
        let names = ["%7", "%07", "%a7", "%a", "%900", "%9", "%a2", "%123456789012"];
        for _ in 0..2 {
            assert_eq!(
                names.map(|name| interner.number(Spelling::of(name.as_bytes()))),
                [0, 1, 2, 3, 4, 5, 6, 7]
            );
        }
    }
}
