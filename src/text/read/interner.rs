//! Numbers the `%names` of a module.

use rustc_hash::FxHashMap;

/// Most names are a stem and a counter, and are used soon after they are defined. So each stem has an
/// array by counter, which stays in the cache where one large hash table would not.
pub struct Interner<'a> {
    stems: FxHashMap<&'a str, usize>,
    /// The stem that was looked up last.
    recent: (&'a str, usize),
    by_counter: Vec<Vec<u32>>,
    /// How many more entries the arrays may have. It only shrinks, so a name that did not fit never will.
    room: usize,
    others: FxHashMap<&'a str, u32>,
    count: u32,
}

const VACANT: u32 = u32::MAX;
const COUNTER_DIGITS: usize = 8;

impl<'a> Interner<'a> {
    pub fn for_text(text: &str) -> Self {
        Interner {
            stems: FxHashMap::default(),
            recent: ("", 0),
            by_counter: Vec::new(),
            room: text.len() / 8,
            others: FxHashMap::default(),
            count: 0,
        }
    }

    /// The number of `name`. New names count up from 0.
    #[inline]
    pub fn number(&mut self, name: &'a str) -> u32 {
        let next = self.count;
        let number = match self.place(name) {
            Some((stem, counter)) => {
                let entry = &mut self.by_counter[stem][counter];
                if *entry == VACANT {
                    *entry = next;
                }
                *entry
            }
            None => *self.others.entry(name).or_insert(next),
        };
        self.count += u32::from(number == next);
        number
    }

    #[inline]
    fn place(&mut self, name: &'a str) -> Option<(usize, usize)> {
        let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
        let (stem, counter) = name.split_at(name.len() - digits);
        if !(1..=COUNTER_DIGITS).contains(&digits) || digits > 1 && counter.starts_with('0') {
            return None;
        }
        if !stem.bytes().eq(self.recent.0.bytes()) {
            let index = *self.stems.entry(stem).or_insert_with(|| {
                self.by_counter.push(Vec::new());
                self.by_counter.len() - 1
            });
            self.recent = (stem, index);
        }
        let counter = counter.bytes().fold(0, |counter, digit| counter * 10 + usize::from(digit - b'0'));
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
    use super::Interner;

    #[test]
    fn a_name_keeps_its_number_whether_or_not_the_arrays_have_room() {
        let mut interner = Interner::for_text(&" ".repeat(80));
        let names = ["%7", "%07", "%a7", "%a", "%900", "%9", "%a2", "%123456789012"];
        for _ in 0..2 {
            assert_eq!(names.map(|name| interner.number(name)), [0, 1, 2, 3, 4, 5, 6, 7]);
        }
    }
}
