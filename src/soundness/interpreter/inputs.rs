//! Seeded inputs. Each is a function of a key that says where it enters the program, and of nothing that
//! ran before it, so removing or merging ops does not shift the others.

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashMap;

use super::width;
use crate::ir::{Bits, Type, TypeKind};
use crate::soundness::code::Body;
use crate::soundness::keys::key;
use crate::soundness::terms::{Format, signed, wrapped};

/// The least and the greatest signed integer of each width count among the constants.
const ENDS: usize = 2;

/// One choice of all inputs.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    seed: u64,
    number: usize,
    values: Values,
    is_in_turn: bool,
    constants: &'a Constants,
    /// The inputs that a solver has chosen. They go before all else.
    pub model: Option<&'a Model>,
    pub vscale: usize,
    /// Whether memref arguments with one element type overlap.
    pub aliased: bool,
    pub has_poison: bool,
    /// Whether a dynamic size may be so large that it leaves room for any access.
    pub is_roomy: bool,
}

/// The value of each input, by its key and its width.
pub type Model = FxHashMap<(u64, u32), Bits>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    /// Whole numbers up to 8. Long sums of them stay finite and exact, and shifts, offsets and bounds in range.
    Small,
    /// -1, 0 and 1, which do so even in narrow floats and long products.
    Tiny,
    /// Any integers, and floats that round.
    Finite,
    /// The same, with zeros, infinities, NaNs and the ends of ranges among them.
    Edges,
    /// The numbers that the two functions mention, and their neighbours.
    Constants,
}

/// What a trial of [`Values::Constants`] draws from.
#[derive(Default)]
pub struct Constants {
    /// As signed numbers.
    integers: Vec<BigInt>,
    floats: FxHashMap<Type, Vec<Bits>>,
}

impl Constants {
    pub fn of(bodies: [&Body; 2]) -> Self {
        let mut all = Constants::default();
        for &(ty, ref bits) in bodies[0].constants.union(&bodies[1].constants) {
            let near = [-1, 0, 1].map(|step| signed::<BigInt>(bits, width(ty)) + step);
            match ty.kind() {
                TypeKind::Float(_) => {
                    all.floats.entry(ty).or_default().extend(near.map(|it| wrapped(it, width(ty))))
                }
                _ => all.integers.extend(near),
            }
        }
        if !all.integers.is_empty() {
            all.integers.extend([-1, 0, 1].map(BigInt::from));
        }
        all.integers.sort_unstable();
        all.integers.dedup();
        all
    }

    /// How many trials make a round, which gives one scalar each of them.
    pub fn count(&self) -> usize {
        let integers = if self.integers.is_empty() { 0 } else { self.integers.len() + ENDS };
        self.floats.values().map(Vec::len).fold(integers, usize::max)
    }
}

impl<'a> Trial<'a> {
    /// A series goes through all kinds of trials in this many.
    pub const KINDS: usize = 8;

    /// Trial `number` of a series. The first few already differ in every respect.
    pub fn new(seed: u64, number: usize, constants: &'a Constants) -> Self {
        use Values::*;
        let kind = number % Trial::KINDS;
        Trial {
            seed: key((seed, number)),
            number,
            values: [Small, Finite, Edges, Tiny, Constants, Edges, Small, Edges][kind],
            is_in_turn: false,
            constants,
            model: None,
            vscale: [1, 2, 4, 3, 16, 1, 2, 5, 8, 1, 7][number % 11],
            aliased: number % 3 == 1,
            has_poison: number % 4 == 2,
            is_roomy: true,
        }
    }

    /// Trial `turn` of a series that gives each scalar each of the constants in turn.
    pub fn of_constants(seed: u64, turn: usize, constants: &'a Constants) -> Self {
        let is_in_turn = (turn / constants.count()).is_multiple_of(2);
        Trial {
            values: Values::Constants,
            is_in_turn,
            has_poison: false,
            ..Trial::new(!seed, turn, constants)
        }
    }

    /// The inputs of `model`, and small ones where it has none.
    pub fn replay(model: &'a Model, vscale: usize, constants: &'a Constants) -> Self {
        Trial { model: Some(model), vscale, ..Trial::new(0, 0, constants) }
    }

    /// The key of the input with the key `name`, on these operands.
    #[inline]
    pub fn point(name: u64, operands: impl Iterator<Item = Bits>) -> u64 {
        operands.fold(name, |point, bits| key((point, bits)))
    }

    /// A source of random numbers for the input with this key.
    #[inline]
    pub fn rng(&self, input: u64) -> Rng {
        Rng::with_seed(key((self.seed, input)))
    }

    pub fn is_poison(&self, rng: &mut Rng) -> bool {
        self.has_poison && rng.u8(..8) == 0
    }

    /// Whether a global that can change still holds its initial value.
    pub fn keeps_globals(&self) -> bool {
        self.model.is_none() && self.number.is_multiple_of(2)
    }

    /// A lane of the input with the key `whole`.
    pub fn bits(&self, rng: &mut Rng, whole: u64, element: Type) -> Bits {
        let integer = |number: i64| match width(element) {
            width @ ..=64 => wrapped(i128::from(number), width),
            width => wrapped(BigInt::from(number), width),
        };
        let reach = [2, 4, 2, 10, 1][self.number % 5];
        match (self.values, element.kind(), Format::of(element)) {
            (Values::Constants, ..) if let Some(bits) = self.constant(rng, whole, element) => bits,
            (Values::Edges, TypeKind::Index, _) if reach > 4 && rng.u8(..4) == 0 => edge_bits(rng, element),
            (_, TypeKind::Index, _) => integer(rng.i64(0..reach)),
            (Values::Small | Values::Constants, _, Some(format)) => {
                format.nearest(f64::from(rng.i8(1..=8) * if rng.bool() { 1 } else { -1 }))
            }
            (Values::Tiny, _, Some(format)) => format.nearest(rng.i8(-1..=1).into()),
            (Values::Small, TypeKind::Int(..), _) => integer(rng.i64(0..8)),
            (Values::Tiny, TypeKind::Int(2.., _), _) => integer(rng.i64(-1..=1)),
            (Values::Edges, ..) => {
                let is_edge = rng.u8(..if self.number % Trial::KINDS == 7 { 2 } else { 5 }) == 0;
                bits(rng, element, is_edge)
            }
            _ => bits(rng, element, false),
        }
    }

    /// Every other round of a series gives all lanes of an input the same one, so that a mask can be all set.
    fn constant(&self, rng: &mut Rng, whole: u64, element: Type) -> Option<Bits> {
        let mut pick = |count: usize| {
            let first = key((whole, self.number / self.constants.count())) as usize % count;
            if self.is_in_turn { (first + self.number) % count } else { rng.usize(..count) }
        };
        match element.kind() {
            TypeKind::Float(_) => self.constants.floats.get(&element).map(|all| all[pick(all.len())].clone()),
            _ if self.constants.integers.is_empty() => None,
            _ => {
                let (at, width) = (pick(self.constants.integers.len() + ENDS), width(element));
                let end = || (BigInt::from(1) << width >> 1) - (at - self.constants.integers.len());
                Some(wrapped(self.constants.integers.get(at).cloned().unwrap_or_else(end), width))
            }
        }
    }

    /// The size of a dynamic dimension. Most trials make all the same, since kernels take some to be.
    pub fn size(&self, rng: &mut Rng) -> usize {
        match self.number % Trial::KINDS {
            3 if !self.is_in_turn => self.rng(0).usize(1..12),
            7 if !self.is_in_turn => rng.usize(1..12),
            _ if self.is_roomy => self.rng(0).usize(1024..2048),
            kind => [16, 32, 19, 8][kind % 4],
        }
    }

    /// Where a memref starts, in elements.
    pub fn address(&self, rng: &mut Rng) -> u64 {
        match self.aliased {
            true if self.number % 2 == 1 => 0,
            true => rng.u64(..4),
            false => rng.u64(1 << 40..1 << 62),
        }
    }
}

/// Any value of a scalar type, with the edge cases far more often than chance would have them.
pub fn any_bits(rng: &mut Rng, element: Type) -> Bits {
    let is_edge = rng.u8(..5) == 0;
    bits(rng, element, is_edge)
}

/// An extreme of its type: a zero, an infinity, a NaN, or an integer near the end of a range.
pub fn edge_bits(rng: &mut Rng, element: Type) -> Bits {
    bits(rng, element, true)
}

fn bits(rng: &mut Rng, element: Type, is_edge: bool) -> Bits {
    let (width, format) = (width(element), Format::of(element));
    let known = match element.kind() {
        TypeKind::Float(_) if is_edge => Some(rng.u64(..)).zip(format).map(|(choice, it)| it.special(choice)),
        TypeKind::Float(_) => Some(rng.f64()).zip(format).map(|(part, it)| it.nearest((part - 0.5) * 200.0)),
        _ if is_edge && width > 1 => {
            let near = if rng.u8(..3) == 0 { BigInt::from(1) << (width - 1) } else { BigInt::ZERO };
            Some(wrapped(near + rng.i8(-1..=1), width))
        }
        _ => None,
    };
    known.unwrap_or_else(|| match 64u32.checked_sub(width) {
        Some(spare) => Bits::from(rng.u64(..).unbounded_shr(spare)),
        None => {
            let digits = BigUint::new((0..width.div_ceil(32)).map(|_| rng.u32(..)).collect());
            Bits::from(digits >> (width.next_multiple_of(32) - width))
        }
    })
}
