//! The targets that are the table of a CPU.

mod pattern;
mod prices;
mod table;

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use self::pattern::{Pattern, narrowed, widened};
use super::{Cost, Llvm, Target};
use crate::ir::{Op, Signedness, Type, TypeKind};

pub use pattern::{Pick, Picks, filled, is_in_place};
pub use table::{Table, TableError};

/// No value with more lanes than this is cut into registers, or priced lane by lane.
const MAX_LANES: u32 = 1 << 14;

/// A real CPU: its registers, and the lane patterns that are one instruction, with their costs.
///
/// Under it, code is also cut into registers, and loads, stores and reductions take part. `docs/targets.md` gives the
/// format of a table.
///
/// ```
/// use lanefold::{Canonicalizer, Cpu};
///
/// let text = "func.func @f(%m: memref<16xf32>) -> vector<4xf32> {
///   %c0 = arith.constant 0 : index
///   %all = vector.load %m[%c0] : memref<16xf32>, vector<16xf32>
///   %some = vector.shuffle %all, %all [4, 5, 6, 7] : vector<16xf32>, vector<16xf32>
///   return %some : vector<4xf32>
/// }";
/// let (folded, _) = Canonicalizer::new().target(Cpu::avx2()).run_text(text.to_owned())?;
/// assert!(folded.contains("%some = vector.load %m[") && !folded.contains("vector<16xf32>"));
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cpu(Arc<Table>);

macro_rules! built_in {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name() -> Self {
            const TABLE: &str = include_str!(concat!("../../../../cpus/", stringify!($name), ".toml"));
            static CPU: LazyLock<Cpu> = LazyLock::new(|| Cpu::parse(TABLE).expect("a test reads each table"));
            CPU.clone()
        }
    )*};
}

impl Cpu {
    built_in! {
        /// x86-64 with AVX2.
        avx2,
        /// x86-64 with AVX-512 F, BW, DQ and VL.
        avx512,
        /// 64-bit Arm with Neon.
        neon,
    }

    /// Reads a table.
    ///
    /// ```
    /// let refused = lanefold::Cpu::parse("registers = 16\nbits = wide").unwrap_err();
    /// assert_eq!((refused.line, refused.column), (2, 8));
    /// ```
    pub fn parse(table: &str) -> Result<Self, TableError> {
        Table::parse(table).map(|table| Cpu(table.into()))
    }

    /// The name of the cheapest pattern that gives a shuffle with this `mask` of two whole registers of `element`.
    ///
    /// ```
    /// use lanefold::{Cpu, Type};
    ///
    /// assert_eq!(Cpu::neon().pattern(&[0, 4, 1, 5], Type::f32()), Some("zip1.4s"));
    /// assert_eq!(Cpu::avx2().pattern(&[0, 8, 1, 9, 2, 10, 3, 11], Type::f32()), None);
    /// ```
    pub fn pattern(&self, mask: &[i64], element: Type) -> Option<&str> {
        let lanes = self.0.lanes(element);
        let picked = || mask.iter().filter_map(|&it| usize::try_from(it).ok());
        let first =
            picked().min().filter(|_| mask.len() <= lanes && picked().all(|it| it < 2 * lanes))? / lanes;
        let pick = |&it: &i64| {
            usize::try_from(it).map_or(Pick::HOLE, |it| Pick::new(it / lanes - first, it % lanes))
        };
        let mut picks: Picks = mask.iter().map(pick).collect();
        picks.resize(lanes, Pick::HOLE);
        Some(&self.0.pattern(&picks)?.name)
    }

    pub(crate) fn table(&self) -> &Table {
        &self.0
    }
}

impl Target for Cpu {
    fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        self.0.price(op, operands, result)
    }

    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        matches!(op, Op::LoadElement | Op::Flatten) || Llvm.may_introduce(op, operands, result)
    }

    fn cpu(&self) -> Option<&Cpu> {
        Some(self)
    }
}

/// An `index`, or an element of unknown width, counts as a word.
fn element_bits(ty: Type) -> u32 {
    match *ty.element().kind() {
        TypeKind::Int(bits, _) => bits,
        TypeKind::Float(format) => format.width(),
        _ => u64::BITS,
    }
}

/// Whether the lanes of `ty` lie in registers in a way that is known, and are few enough to list.
pub fn fits(ty: Type) -> bool {
    matches!(
        ty.element().kind(),
        TypeKind::Int(_, Signedness::Signless) | TypeKind::Float(_) | TypeKind::Index
    ) && matches!(element_bits(ty), 1 | 8 | 16 | 32 | 64)
        && !ty.is_scalable()
        && ty.is_vector() == (ty.rank() > 0)
        && ty.sample_lanes().is_some_and(|lanes| lanes <= MAX_LANES)
}

impl Table {
    /// Whether `op` is a shuffle within registers, of the kind that networks are made of.
    pub fn is_step(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        let is_register = |ty: Type| ty.rank() == 1 && fits(ty) && self.registers_of(ty) == 1;
        matches!(op, Op::Shuffle(_))
            && operands[0] == operands[1]
            && is_register(operands[0])
            && is_register(result)
    }

    /// The bits that an element of `ty` takes in a register.
    pub fn lane_bits(&self, ty: Type) -> u32 {
        element_bits(ty).clamp(u8::BITS, self.bits).next_power_of_two()
    }

    /// How many elements of `ty` a register holds.
    pub fn lanes(&self, ty: Type) -> usize {
        (self.bits / self.lane_bits(ty)) as usize
    }

    /// An n-D vector lowers to an array of rows, each in as many registers as it needs.
    pub fn registers_of(&self, ty: Type) -> u64 {
        let Some((last, leading)) = ty.dims().split_last() else { return 1 };
        leading
            .iter()
            .fold(last.size.div_ceil(self.lanes(ty) as u64), |count, dim| count.saturating_mul(dim.size))
    }

    /// The cost of the cheapest instruction that gives `picks`, a register of lanes of the sources 0 and 1.
    pub fn instruction(&self, picks: &[Pick]) -> Option<Cost> {
        let is_nothing = is_in_place(picks) && filled(picks).all(|(_, pick)| pick.source == 0);
        if is_nothing { Some(Cost::ZERO) } else { self.pattern(picks).map(|pattern| pattern.cost) }
    }

    fn pattern(&self, picks: &[Pick]) -> Option<&Pattern> {
        let own = self.bits / picks.len() as u32;
        let has_one_source = filled(picks).all(|(_, pick)| pick.source == 0);
        let wider = std::iter::successors(Some(Picks::from_slice(picks)), |picks| {
            widened(picks).filter(|wider| !wider.is_empty())
        });
        let (wider, mut narrower): (SmallVec<[Picks; 4]>, SmallVec<[Picks; 3]>) =
            (wider.collect(), SmallVec::new());
        let mut gives = |pattern: &&Pattern| {
            if pattern.lane_bits >= own {
                let picks = wider.get((pattern.lane_bits / own).ilog2() as usize);
                return picks.is_some_and(|picks| pattern.gives(picks, has_one_source));
            }
            let halvings = (own / pattern.lane_bits).ilog2() as usize;
            while narrower.len() < halvings {
                narrower.push(narrowed(narrower.last().unwrap_or(&wider[0])));
            }
            pattern.gives(&narrower[halvings - 1], has_one_source)
        };
        self.patterns.iter().find(|pattern| gives(pattern))
    }
}
