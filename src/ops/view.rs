//! Strided lists of lanes: a few words, however many lanes they name.

use smallvec::{SmallVec, smallvec};

/// The lanes `offset + Σ index × stride`, with the indices running over the axes in row-major order.
#[derive(Clone, Debug)]
pub struct View {
    pub offset: u32,
    pub axes: SmallVec<[Axis; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub size: u32,
    pub stride: u32,
}

impl View {
    /// `count` consecutive lanes.
    pub fn run(offset: u32, count: u32) -> Self {
        View { offset, axes: smallvec![Axis { size: count, stride: 1 }] }
    }

    /// All lanes of a vector of this shape.
    pub fn whole(shape: &[u32]) -> Self {
        let mut axes: SmallVec<[Axis; 4]> = shape.iter().map(|&size| Axis { size, stride: 1 }).collect();
        let mut stride = 1;
        for axis in axes.iter_mut().rev() {
            axis.stride = stride;
            stride *= axis.size;
        }
        View { offset: 0, axes }
    }

    /// The lane at place `at` of the list.
    pub fn lane(&self, mut at: u32) -> u32 {
        let Some((outermost, inner)) = self.axes.split_first() else { return self.offset };
        let mut lane = self.offset;
        for axis in inner.iter().rev() {
            lane += at % axis.size * axis.stride;
            at /= axis.size;
        }
        lane + at * outermost.stride
    }

    /// The place of `lane` in the list. The view must be a window: its lanes increase.
    pub fn place(&self, lane: u32) -> Option<u32> {
        let mut rest = lane.checked_sub(self.offset)?;
        let mut at = 0;
        for axis in &self.axes {
            let index = rest / axis.stride;
            if index >= axis.size {
                return None;
            }
            rest %= axis.stride;
            at = at * axis.size + index;
        }
        (rest == 0).then_some(at)
    }

    /// Whether `holds` is true of each lane, visited in order.
    #[inline]
    pub fn all(&self, mut holds: impl FnMut(u32) -> bool) -> bool {
        fn visit(axes: &[Axis], start: u32, holds: &mut impl FnMut(u32) -> bool) -> bool {
            match axes {
                [] => holds(start),
                [last] => (0..last.size).all(|index| holds(start + index * last.stride)),
                [first, rest @ ..] => {
                    (0..first.size).all(|index| visit(rest, start + index * first.stride, holds))
                }
            }
        }
        visit(&self.axes, self.offset, &mut holds)
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u32)) {
        self.all(|lane| {
            visit(lane);
            true
        });
    }

    /// The same list as runs of consecutive lanes: where each starts, and their common length.
    pub fn runs(&self) -> (View, u32) {
        let mut starts = self.clone();
        let mut length = 1;
        while let Some(&last) = starts.axes.last().filter(|last| last.stride == length || last.size == 1) {
            length *= last.size;
            starts.axes.pop();
        }
        (starts, length)
    }
}
