//! The ops that compute each lane of their result from the same lane of their operands.

/// An elementwise op of `arith` or `math`, or `vector.fma`, on scalars or vectors.
///
/// ```
/// use lanefold::{Function, Lanewise};
///
/// assert_eq!(Lanewise::from(Function::AddF).function.name(), "arith.addf");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lanewise {
    /// What it computes.
    pub function: Function,
    /// Its inherent attributes.
    pub flags: Flags,
}

impl From<Function> for Lanewise {
    fn from(function: Function) -> Self {
        Lanewise { function, flags: Flags::default() }
    }
}

/// The inherent attributes of a [`Lanewise`] op. Numbers are those of MLIR's enums.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flags {
    /// Signed overflow gives poison.
    pub nsw: bool,
    /// Unsigned overflow gives poison.
    pub nuw: bool,
    /// A remainder, or a set bit that is shifted out, gives poison.
    pub exact: bool,
    /// The bits of `arith::FastMathFlags`.
    pub fastmath: u8,
    /// The `arith::RoundingMode` of a truncation.
    pub rounding: Option<u8>,
    /// The `arith::CmpIPredicate` or `arith::CmpFPredicate` of a comparison.
    pub predicate: u8,
}

/// How the element types of a [`Function`]'s operands and result relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// This many operands and the result share one signless integer or index type.
    Int(usize),
    /// This many operands and the result share one float type.
    Float(usize),
    CompareInt,
    CompareFloat,
    /// One float to `i1`.
    Classify,
    /// A float and an integer to that float.
    FloatAndInt,
    /// A condition, which is `i1` or has the result's shape, and two values.
    Select,
    /// One operand, of another element type than the result.
    Cast,
}

macro_rules! functions {
    ($($signature:expr => { $($variant:ident $name:literal),* $(,)? })*) => {
        /// What a [`Lanewise`] op computes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Function {
            $($(#[doc = concat!("`", $name, "`")] $variant,)*)*
        }

        impl Function {
            /// Every function.
            pub const ALL: &[Function] = &[$($(Self::$variant,)*)*];

            /// The function of the op that MLIR calls `name`.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name => Some(Self::$variant),)*)*
                    _ => None,
                }
            }

            /// MLIR's name for the op.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            pub(crate) fn signature(self) -> Signature {
                match self { $($(Self::$variant)|* => $signature,)* }
            }
        }
    };
}

functions! {
    Signature::Int(1) => {
        AbsI "math.absi", Ctlz "math.ctlz", Cttz "math.cttz", CtPop "math.ctpop",
    }
    Signature::Int(2) => {
        AddI "arith.addi", SubI "arith.subi", MulI "arith.muli",
        DivUI "arith.divui", DivSI "arith.divsi", RemUI "arith.remui", RemSI "arith.remsi",
        CeilDivUI "arith.ceildivui", CeilDivSI "arith.ceildivsi", FloorDivSI "arith.floordivsi",
        AndI "arith.andi", OrI "arith.ori", XorI "arith.xori",
        ShlI "arith.shli", ShrUI "arith.shrui", ShrSI "arith.shrsi",
        MinSI "arith.minsi", MinUI "arith.minui", MaxSI "arith.maxsi", MaxUI "arith.maxui",
        IPowI "math.ipowi",
    }
    Signature::Float(1) => {
        NegF "arith.negf", AbsF "math.absf", Ceil "math.ceil", Floor "math.floor", Round "math.round",
        RoundEven "math.roundeven", Trunc "math.trunc", Sqrt "math.sqrt", Rsqrt "math.rsqrt",
        Cbrt "math.cbrt", Exp "math.exp", Exp2 "math.exp2", ExpM1 "math.expm1", Log "math.log",
        Log2 "math.log2", Log10 "math.log10", Log1p "math.log1p", Erf "math.erf", Erfc "math.erfc",
        Sin "math.sin", Cos "math.cos", Tan "math.tan", Asin "math.asin", Acos "math.acos",
        Atan "math.atan", Sinh "math.sinh", Cosh "math.cosh", Tanh "math.tanh", Asinh "math.asinh",
        Acosh "math.acosh", Atanh "math.atanh",
    }
    Signature::Float(2) => {
        AddF "arith.addf", SubF "arith.subf", MulF "arith.mulf", DivF "arith.divf", RemF "arith.remf",
        MinimumF "arith.minimumf", MaximumF "arith.maximumf", MinNumF "arith.minnumf",
        MaxNumF "arith.maxnumf", PowF "math.powf", Atan2 "math.atan2", CopySign "math.copysign",
    }
    Signature::Float(3) => { Fma "math.fma", VectorFma "vector.fma" }
    Signature::CompareInt => { CmpI "arith.cmpi" }
    Signature::CompareFloat => { CmpF "arith.cmpf" }
    Signature::Classify => {
        IsNan "math.isnan", IsInf "math.isinf", IsFinite "math.isfinite", IsNormal "math.isnormal",
    }
    Signature::FloatAndInt => { FPowI "math.fpowi" }
    Signature::Select => { Select "arith.select" }
    Signature::Cast => {
        ExtUI "arith.extui", ExtSI "arith.extsi", TruncI "arith.trunci", ExtF "arith.extf",
        TruncF "arith.truncf", UIToFP "arith.uitofp", SIToFP "arith.sitofp", FPToUI "arith.fptoui",
        FPToSI "arith.fptosi", IndexCast "arith.index_cast", IndexCastUI "arith.index_castui",
        Bitcast "arith.bitcast",
    }
}

impl Function {
    /// Whether some operands make its behaviour undefined, so that it must not run on new lanes.
    pub fn can_trap(self) -> bool {
        use Function::*;
        matches!(self, DivUI | DivSI | RemUI | RemSI | CeilDivUI | CeilDivSI | FloorDivSI | IPowI)
    }

    /// Whether its two operands may change places.
    pub fn commutes(self) -> bool {
        use Function::*;
        matches!(self, AddI | MulI | AndI | OrI | XorI | MinSI | MinUI | MaxSI | MaxUI)
            || matches!(self, AddF | MulF | MinimumF | MaximumF | MinNumF | MaxNumF)
    }
}
