//! The generator's source of decisions.

use fastrand::Rng;

use crate::soundness::keys::key;

/// Given bytes while they last, and then seeded random numbers.
pub struct Choices {
    bytes: std::vec::IntoIter<u8>,
    rng: Rng,
}

impl Choices {
    pub fn new(seed: u64, bytes: &[u8]) -> Self {
        Choices { bytes: Vec::from(bytes).into_iter(), rng: Rng::with_seed(key(seed)) }
    }

    pub fn below(&mut self, count: usize) -> usize {
        match self.bytes.next() {
            Some(byte) if count <= 256 => usize::from(byte) % count,
            Some(byte) => usize::from(byte) * count / 256,
            None => self.rng.u32(..count as u32) as usize,
        }
    }

    /// Both ends are included.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn weighted<T: Copy>(&mut self, options: &[(usize, T)]) -> T {
        let mut left = self.below(options.iter().map(|&(weight, _)| weight).sum());
        let is_it = |&&(weight, _): &&(usize, T)| left.checked_sub(weight).map(|rest| left = rest).is_none();
        options.iter().find(is_it).unwrap_or(&options[0]).1
    }

    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        self.rng().shuffle(&mut order);
        order
    }

    /// Many random numbers for the price of one choice.
    pub fn rng(&mut self) -> Rng {
        Rng::with_seed(self.below(256) as u64 ^ self.rng.u64(..))
    }
}
