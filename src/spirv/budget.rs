//! Bounds the steps that each go over the whole module, so that time stays linear.

/// Steps beyond the free ones may read this many instructions in all. That is enough for loops that nest as
/// deep as SPIR-V allows.
const WORK: usize = 1 << 25;

/// A number of steps that is enough for any likely module, and more while the module is small.
pub struct Budget {
    free_steps: usize,
    work_left: usize,
}

impl Budget {
    pub fn new(free_steps: usize) -> Self {
        Budget { free_steps, work_left: WORK }
    }

    pub fn is_spent(&self) -> bool {
        self.work_left == 0
    }

    /// Counts a step that took as long as reading this many instructions.
    pub fn spend(&mut self, work: usize) {
        self.free_steps = self.free_steps.saturating_sub(1);
        if self.free_steps == 0 {
            self.work_left = self.work_left.saturating_sub(work);
        }
    }
}
