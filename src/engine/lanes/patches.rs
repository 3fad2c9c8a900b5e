//! Persistent segment trees over the lanes of large vectors.
//!
//! An insert shares all but a logarithmic part of its destination's tree, so a chain of n inserts costs
//! n log n to build, and any lane of any link is found in log n.

use std::ops::Range;

use super::lane::Lanes;

/// One version of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    root: Link,
    /// It spans `1 << height` lanes.
    height: u8,
}

/// An index into `covers` if the top bit is set, and otherwise into `halves`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Link(u32);

impl Link {
    const COVER: u32 = 1 << 31;

    fn cover(self) -> Option<usize> {
        self.0.checked_sub(Self::COVER).map(|number| number as usize)
    }
}

#[derive(Debug, Default)]
pub struct Patches {
    halves: Vec<[Link; 2]>,
    /// Lane `i` under such a link is lane `i + shift` of these, with wrapping.
    covers: Vec<(Lanes, u32)>,
}

impl Patches {
    /// The tree that holds the `count` lanes of `base`.
    pub fn whole(&mut self, base: Lanes, count: u32) -> Tree {
        Tree { root: self.add_cover(base, 0), height: count.next_power_of_two().ilog2() as u8 }
    }

    /// `tree`, with the lanes of `part` from `first` on written over `range`.
    pub fn overwrite(&mut self, tree: Tree, range: Range<u32>, part: Lanes, first: u32) -> Tree {
        let cover = self.add_cover(part, first.wrapping_sub(range.start));
        Tree { root: self.assign(tree.root, 0..1 << tree.height, &range, cover), ..tree }
    }

    /// The value, and the lane of it, that `lane` holds.
    pub fn get(&self, tree: Tree, lane: u32) -> (Lanes, u32) {
        let (mut link, mut height) = (tree.root, tree.height);
        loop {
            if let Some(cover) = link.cover() {
                let (lanes, shift) = self.covers[cover];
                return (lanes, lane.wrapping_add(shift));
            }
            height -= 1;
            link = self.halves[link.0 as usize][(lane >> height & 1) as usize];
        }
    }

    fn add_cover(&mut self, lanes: Lanes, shift: u32) -> Link {
        self.covers.push((lanes, shift));
        Link(Link::COVER + self.covers.len() as u32 - 1)
    }

    fn assign(&mut self, link: Link, span: Range<u32>, range: &Range<u32>, cover: Link) -> Link {
        if range.end <= span.start || span.end <= range.start {
            return link;
        }
        if range.start <= span.start && span.end <= range.end {
            return cover;
        }
        let [low, high] = if link.cover().is_some() { [link; 2] } else { self.halves[link.0 as usize] };
        let middle = span.start.midpoint(span.end);
        let low = self.assign(low, span.start..middle, range, cover);
        let high = self.assign(high, middle..span.end, range, cover);
        self.halves.push([low, high]);
        Link(self.halves.len() as u32 - 1)
    }
}
