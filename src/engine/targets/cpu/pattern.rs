//! The lane patterns that are one instruction, and whether a shuffle is one of them.

use serde::Deserialize;
use smallvec::SmallVec;

use crate::engine::targets::Cost;

/// A pattern has at most this many lanes, so that its choices for one of them fit a word.
pub const MAX_PATTERN_LANES: usize = 64;

/// A lane of one of some registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pick {
    pub source: u16,
    pub at: u16,
}

/// What each lane of a register holds.
pub type Picks = SmallVec<[Pick; 16]>;

impl Pick {
    /// A lane that may hold anything.
    pub const HOLE: Pick = Pick { source: u16::MAX, at: u16::MAX };

    pub fn new(source: usize, at: usize) -> Self {
        Pick { source: source as u16, at: at as u16 }
    }
}

/// The lanes of `picks` that are no holes, each with its place.
pub fn filled(picks: &[Pick]) -> impl Iterator<Item = (usize, Pick)> + Clone {
    picks.iter().copied().enumerate().filter(|&(_, pick)| pick != Pick::HOLE)
}

/// Whether no lane changes its place.
pub fn is_in_place(picks: &[Pick]) -> bool {
    filled(picks).all(|(at, pick)| usize::from(pick.at) == at)
}

/// The same bits in lanes of twice the width, if they move in such pairs.
pub fn widened(picks: &[Pick]) -> Option<Picks> {
    let whole = |pair: &[Pick]| {
        let Some((half, pick)) = filled(pair).next() else { return Some(Pick::HOLE) };
        let is_pair = usize::from(pick.at % 2) == half
            && (half == 1 || [Pick::HOLE, Pick { at: pick.at + 1, ..pick }].contains(&pair[1]));
        is_pair.then_some(Pick { at: pick.at / 2, ..pick })
    };
    picks.chunks_exact(2).map(whole).collect()
}

/// The same bits in lanes of half the width.
pub fn narrowed(picks: &[Pick]) -> Picks {
    let half =
        |pick: Pick, half| if pick == Pick::HOLE { pick } else { Pick { at: 2 * pick.at + half, ..pick } };
    picks.iter().flat_map(|&pick| [half(pick, 0), half(pick, 1)]).collect()
}

/// What ties the choices of a pattern's lanes together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// Each lane chooses by itself.
    #[default]
    Free,
    /// Each repetition of the pattern chooses alike.
    Uniform,
    /// All lanes choose the same one.
    Splat,
    /// All lanes are taken from the same distance further on, through `a` and then `b`.
    Slides,
}

/// What one instruction can do to two registers, `a` and `b`. It repeats until a register is full.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub name: String,
    pub lane_bits: u32,
    /// For each lane: a bit for each lane of `a`, and then of `b`, that it may take from its own repetition.
    pub choices: Vec<u128>,
    pub rule: Rule,
    pub cost: Cost,
}

impl Pattern {
    /// Reads choices such as `a0 b0|b1 a*2`.
    pub fn choices(text: &str) -> Result<Vec<u128>, String> {
        let mut lanes = Vec::new();
        for word in text.split_whitespace() {
            let (lane, times) = word.split_once('*').unwrap_or((word, "1"));
            let times: usize = times.parse().map_err(|_| format!("`{word}` needs a number after its `*`"))?;
            lanes.extend(std::iter::repeat_n(lane, times.min(2 * MAX_PATTERN_LANES + 1)));
        }
        let count = lanes.len();
        if !count.is_power_of_two() || count > MAX_PATTERN_LANES {
            return Err(format!("the number of picks must be a power of two, up to {MAX_PATTERN_LANES}"));
        }
        let choice = |word: &str| {
            let (register, lane) = word.split_at_checked(1)?;
            let first = ["a", "b"].iter().position(|&name| name == register)? * count;
            match lane {
                "" => Some(((1u128 << count) - 1) << first),
                _ => lane.parse().ok().filter(|&lane: &usize| lane < count).map(|lane| 1 << (first + lane)),
            }
        };
        let choices = |lane: &str| {
            let words = lane.split('|').filter(|_| lane != "_");
            let all = words.map(choice).try_fold(0, |all, choice| Some(all | choice?));
            all.ok_or_else(|| format!("`{lane}` is not `_`, or lanes of `a` and `b` below {count}"))
        };
        lanes.into_iter().map(choices).collect()
    }

    /// Whether it gives `picks`, which are lanes of its own width from the sources 0 and 1.
    pub fn gives(&self, picks: &[Pick], has_one_source: bool) -> bool {
        let operands: &[[usize; 2]] = if has_one_source { &[[0, 1]] } else { &[[0, 0], [1, 1]] };
        operands.iter().any(|&sides| self.gives_with(picks, sides))
    }

    /// Source 0 is the operands in `sides`, and source 1 the other.
    fn gives_with(&self, picks: &[Pick], sides: [usize; 2]) -> bool {
        let count = self.choices.len();
        // A bit for each way in which the lane `at` can get its pick.
        let ways = |at: usize| {
            let (pick, choices) = (picks[at], self.choices[at & (count - 1)]);
            let from = usize::from(pick.at) ^ (at & !(count - 1));
            if from >= count {
                return if pick == Pick::HOLE { u128::MAX } else { 0 };
            }
            let [one, other] = sides.map(|side| 1u128 << ((side ^ usize::from(pick.source)) * count + from));
            match self.rule {
                Rule::Slides => (one | other).unbounded_shr(choices.trailing_zeros()) & ((1 << count) - 1),
                _ => (one | other) & choices,
            }
        };
        let agree = |first: usize, step: usize| {
            let mut lanes = (first..picks.len()).step_by(step);
            lanes.try_fold(u128::MAX, |open, at| Some(open & ways(at)).filter(|&open| open != 0)).is_some()
        };
        match self.rule {
            Rule::Free => (0..picks.len()).all(|at| ways(at) != 0),
            Rule::Uniform => (0..count).all(|lane| agree(lane, count)),
            Rule::Splat | Rule::Slides => agree(0, 1),
        }
    }
}
