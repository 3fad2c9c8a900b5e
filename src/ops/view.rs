//! Strided lists of lanes: a few words, however many lanes they name.

use smallvec::{SmallVec, smallvec};

/// The lanes `offset + Σ index × stride`, with the indices running over the axes in row-major order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub offset: u32,
    pub axes: SmallVec<[Axis; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

    /// The same list over the fewest axes, so that equal lists are equal views.
    pub fn simplified(&self) -> View {
        let mut axes = SmallVec::<[Axis; 4]>::new();
        for &axis in self.axes.iter().filter(|axis| axis.size > 1) {
            match axes.last_mut() {
                Some(outer) if u64::from(outer.stride) == u64::from(axis.stride) * u64::from(axis.size) => {
                    *outer = Axis { size: outer.size * axis.size, stride: axis.stride };
                }
                _ => axes.push(axis),
            }
        }
        View { offset: self.offset, axes }
    }

    /// The lanes at the places of this list that `places` names, if they are a view again. They are where no
    /// step along an axis of `places` carries from one axis of this list into the next.
    pub fn at(&self, places: &View) -> Option<View> {
        let own = View::whole(&self.axes.iter().map(|axis| axis.size).collect::<SmallVec<[u32; 4]>>()).axes;
        let mut reach: SmallVec<[u32; 4]> =
            own.iter().map(|axis| places.offset / axis.stride % axis.size).collect();
        let mut axes = SmallVec::<[Axis; 4]>::new();
        for &(mut rest) in places.axes.iter().rev() {
            while rest.size > 1 && rest.stride > 0 {
                let along = own.iter().position(|axis| axis.stride <= rest.stride)?;
                let (room, step) = (own[along].size, rest.stride / own[along].stride);
                let size = rest.size.min(room.div_ceil(step));
                reach[along] += (size - 1) * step;
                if rest.stride % own[along].stride != 0
                    || rest.size % size != 0
                    || reach[along] >= room
                    || size == 1
                {
                    return None;
                }
                axes.push(Axis { size, stride: step * self.axes[along].stride });
                rest = Axis { size: rest.size / size, stride: rest.stride.saturating_mul(size) };
            }
            axes.push(rest);
        }
        axes.reverse();
        Some(View { offset: self.lane(places.offset), axes }.simplified())
    }
}

#[cfg(test)]
mod tests {
    use super::{Axis, View};

    /// The view with these sizes and strides.
    fn view(offset: u32, axes: &[(u32, u32)]) -> View {
        View { offset, axes: axes.iter().map(|&(size, stride)| Axis { size, stride }).collect() }
    }

    /// Each window of a 3x2x4 vector, with its lanes.
    fn windows() -> impl Iterator<Item = (View, Vec<u32>)> {
        let spans =
            |size: u32| (0..size).flat_map(move |start| (start + 1..=size).map(move |end| start..end));
        let boxes = spans(3).flat_map(move |a| spans(2).map(move |b| (a.clone(), b)));
        boxes.flat_map(move |(a, b)| spans(4).map(move |c| [a.clone(), b.clone(), c])).map(|spans| {
            let mut view = View::whole(&[3, 2, 4]);
            for (axis, span) in view.axes.iter_mut().zip(&spans) {
                view.offset += span.start * axis.stride;
                axis.size = span.end - span.start;
            }
            let is_inside = |lane: &u32| {
                spans.iter().zip([lane / 8, lane / 4 % 2, lane % 4]).all(|(span, at)| span.contains(&at))
            };
            (view, (0..24).filter(is_inside).collect())
        })
    }

    #[test]
    fn place_undoes_lane() {
        for (view, lanes) in windows() {
            assert!((0..).zip(&lanes).all(|(at, &lane)| view.lane(at) == lane), "{view:?}");
            for lane in 0..24 {
                assert_eq!(view.place(lane).map(|at| at as usize), lanes.iter().position(|&it| it == lane));
            }
        }
    }

    #[test]
    fn a_view_of_a_view_lists_the_lanes_of_one_at_the_places_of_the_other() {
        let list = |view: &View| {
            let mut lanes = Vec::new();
            view.for_each(|lane| lanes.push(lane));
            lanes
        };
        let mut composed = 0;
        for shape in [[2, 3, 4], [4, 2, 3], [6, 4, 1], [3, 8, 1], [2, 2, 6]] {
            let mut turned = View::whole(&shape);
            turned.axes.rotate_left(1);
            for (window, places) in windows() {
                let expected: Vec<u32> = places.iter().map(|&at| turned.lane(at)).collect();
                if let Some(view) = turned.simplified().at(&window.simplified()) {
                    assert_eq!(list(&view), expected, "{turned:?} at {window:?}");
                    composed += 1;
                }
            }
        }
        assert!(composed > 300, "{composed}");
    }

    #[test]
    fn equal_lists_simplify_to_equal_views() {
        assert_eq!(View::whole(&[2, 3, 4]).simplified(), View::run(0, 24));
        assert_eq!(view(5, &[(2, 3), (1, 7), (3, 1)]).simplified(), View::run(5, 6));
        assert_eq!(view(0, &[(2, 0), (3, 0), (4, 2)]).simplified(), view(0, &[(6, 0), (4, 2)]));
    }

    #[test]
    fn places_make_a_view_unless_a_step_carries_into_the_next_axis() {
        // Steps of 2 through the places run along the middle axis, which has room for 4 of them.
        let turned = view(0, &[(3, 1), (4, 3), (2, 12)]);
        assert_eq!(turned.at(&view(0, &[(4, 2)])), Some(view(0, &[(4, 3)])));
        assert_eq!(turned.at(&view(2, &[(3, 2)])), Some(view(3, &[(3, 3)])));
        assert_eq!(turned.at(&view(4, &[(3, 2)])), None);
        assert_eq!(turned.at(&view(0, &[(2, 6)])), Some(view(0, &[(2, 9)])));
        assert_eq!(turned.at(&view(2, &[(2, 6)])), None);
    }

    #[test]
    fn repeated_places_give_repeated_lanes() {
        let turned = view(0, &[(3, 1), (2, 3)]);
        assert_eq!(turned.at(&view(2, &[(5, 0), (2, 1)])), Some(view(1, &[(5, 0), (2, 3)])));
    }

    #[test]
    fn runs_are_the_longest_stretches_of_lanes() {
        for (view, lanes) in windows() {
            let ((starts, length), mut runs) = (view.runs(), Vec::new());
            starts.for_each(|start| runs.push(Vec::from_iter(start..start + length)));
            assert_eq!(runs, Vec::from_iter(lanes.chunk_by(|a, b| a + 1 == *b)), "{view:?}");
        }
    }
}
