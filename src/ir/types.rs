//! Types, interned for the life of the process so that a handle is a pointer and needs no context.

use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

/// The vscale at which lane maps are worked out.
///
/// A scalable dimension `[n]` is `vscale` blocks of `n`. Static positions reach block 0 only, and the ops
/// that have a lane map treat all later blocks alike. So with up to two scalable dimensions, maps that
/// agree on three blocks agree on any number.
pub const SAMPLE_VSCALE: u64 = 3;

/// A type. It is cheap to copy and compare, and prints as MLIR.
///
/// ```
/// use lanefold::{Dim, Type};
///
/// let ty = Type::vector(&[Dim::fixed(2), Dim::scalable(4)], Type::f32());
/// assert_eq!(ty.to_string(), "vector<2x[4]xf32>");
/// assert_eq!(ty.element(), Type::f32());
/// ```
#[derive(Clone, Copy)]
pub struct Type(&'static Interned);

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// An integer of this many bits.
    Int(u32, Signedness),
    /// `index`.
    Index,
    /// A floating-point number.
    Float(FloatFormat),
    /// A vector with these dimensions and this element type.
    Vector(SmallVec<[Dim; 4]>, Type),
    /// A ranked memref or tensor.
    Memory(Box<Memory>),
    /// Any other type, as MLIR text without aliases.
    Other(Box<str>),
}

/// Whether an integer type is `iN`, `siN` or `uiN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Signedness {
    /// `iN`
    Signless,
    /// `siN`
    Signed,
    /// `uiN`
    Unsigned,
    /// SPIR-V's `OpTypeInt N 1`. It prints as `siN`, but unlike that type it can have constants.
    SpirvSigned,
}

/// One dimension of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dim {
    /// The number of lanes, which is multiplied by vscale if the dimension is scalable.
    pub size: u64,
    /// Whether it is written `[size]`.
    pub scalable: bool,
}

impl Dim {
    /// The dimension `size`.
    pub const fn fixed(size: u64) -> Self {
        Dim { size, scalable: false }
    }

    /// The dimension `[size]`.
    pub const fn scalable(size: u64) -> Self {
        Dim { size, scalable: true }
    }

    /// Whether it has exactly one lane, which `[1]` does not.
    pub fn is_unit(self) -> bool {
        self == Dim::fixed(1)
    }
}

/// A ranked memref or tensor type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Memory {
    /// Memref or tensor.
    pub kind: MemoryKind,
    /// The size of each dimension; `None` is `?`.
    pub shape: Vec<Option<u64>>,
    /// The element type, which may be a vector.
    pub element: Type,
    /// The layout, memory space or encoding as MLIR text without aliases; empty if there is none.
    pub attributes: Box<str>,
    /// Whether neighbours in the last dimension are known to be neighbours in memory.
    pub unit_stride: bool,
}

/// The two kinds of [`Memory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MemoryKind {
    /// A reference to mutable memory.
    Memref,
    /// An immutable value.
    Tensor,
}

macro_rules! float_formats {
    ($($variant:ident $name:literal $width:literal,)*) => {
        /// One of MLIR's floating-point formats.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl FloatFormat {
            /// The format that MLIR calls `name`.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// MLIR's name for it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Its size in bits.
            pub fn width(self) -> u32 {
                match self { $(Self::$variant => $width,)* }
            }
        }
    };
}

float_formats! {
    F16 "f16" 16, BF16 "bf16" 16, F32 "f32" 32, F64 "f64" 64, F80 "f80" 80, F128 "f128" 128, TF32 "tf32" 19,
    F8E5M2 "f8E5M2" 8, F8E4M3FN "f8E4M3FN" 8, F8E4M3 "f8E4M3" 8, F8E3M4 "f8E3M4" 8,
    F8E5M2FNUZ "f8E5M2FNUZ" 8, F8E4M3FNUZ "f8E4M3FNUZ" 8, F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8,
    F8E8M0FNU "f8E8M0FNU" 8, F6E2M3FN "f6E2M3FN" 6, F6E3M2FN "f6E3M2FN" 6, F4E2M1FN "f4E2M1FN" 4,
}

impl FloatFormat {
    /// Whether we know its bit patterns. Lanes of the other formats only move.
    pub fn folds(self) -> bool {
        use FloatFormat::*;
        matches!(self, F16 | BF16 | F32 | F64 | F80 | F128 | F8E5M2 | F8E4M3FN)
    }
}

impl Type {
    /// The type of this kind.
    pub fn new(kind: TypeKind) -> Self {
        static ALL: LazyLock<Mutex<FxHashSet<ByKind>>> = LazyLock::new(Mutex::default);
        thread_local!(static SEEN: RefCell<FxHashSet<ByKind>> = RefCell::default());

        SEEN.with_borrow_mut(|seen| {
            if let Some(known) = seen.get(&kind) {
                return Type(known.0);
            }
            let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
            let interned = all.get(&kind).copied();
            let interned = interned.unwrap_or_else(|| ByKind(Box::leak(Box::new(Interned::new(kind)))));
            all.insert(interned);
            seen.insert(interned);
            Type(interned.0)
        })
    }

    /// The signless integer `i<width>`.
    pub fn int(width: u32) -> Self {
        Type::new(TypeKind::Int(width, Signedness::Signless))
    }

    /// `index`
    pub fn index() -> Self {
        Type::new(TypeKind::Index)
    }

    /// The floating-point type of this format.
    pub fn float(format: FloatFormat) -> Self {
        Type::new(TypeKind::Float(format))
    }

    /// `f32`
    pub fn f32() -> Self {
        Type::float(FloatFormat::F32)
    }

    /// A vector, which is 0-D if `dims` is empty.
    pub fn vector(dims: &[Dim], element: Type) -> Self {
        // The search for recipes asks for the same few all the time.
        thread_local!(static RECENT: [Cell<Option<Type>>; 512] = const { [const { Cell::new(None) }; 512] });

        RECENT.with(|recent| {
            let slot = &recent[FxBuildHasher.hash_one((dims, element)) as usize % recent.len()];
            slot.get().filter(|known| known.element() == element && known.dims() == dims).unwrap_or_else(
                || {
                    let ty = Type::new(TypeKind::Vector(SmallVec::from_slice(dims), element));
                    slot.set(Some(ty));
                    ty
                },
            )
        })
    }

    /// A vector with no scalable dimension.
    pub fn fixed(sizes: &[u64], element: Type) -> Self {
        Type::new(TypeKind::Vector(sizes.iter().copied().map(Dim::fixed).collect(), element))
    }

    /// What it is.
    pub fn kind(self) -> &'static TypeKind {
        &self.0.kind
    }

    /// Whether it is a vector, of any rank.
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector(..))
    }

    pub(crate) fn is_index(self) -> bool {
        matches!(self.kind(), TypeKind::Index)
    }

    /// The dimensions of a vector; none for any other type.
    pub fn dims(self) -> &'static [Dim] {
        match self.kind() {
            TypeKind::Vector(dims, _) => dims,
            _ => &[],
        }
    }

    /// The number of [`dims`](Self::dims).
    pub fn rank(self) -> usize {
        self.dims().len()
    }

    /// The element type of a vector; any other type is its own.
    pub fn element(self) -> Type {
        match self.kind() {
            TypeKind::Vector(_, element) => *element,
            _ => self,
        }
    }

    /// Whether some dimension is scalable.
    pub fn is_scalable(self) -> bool {
        self.0.scalable
    }

    /// The memref or tensor that it is.
    pub fn memory(self) -> Option<&'static Memory> {
        match self.kind() {
            TypeKind::Memory(memory) => Some(memory),
            _ => None,
        }
    }

    /// The number of lanes when vscale is 1, unless that overflows. A scalar has one.
    pub fn min_lanes(self) -> Option<u64> {
        self.dims().iter().try_fold(1u64, |lanes, dim| lanes.checked_mul(dim.size))
    }

    /// The bits in a constant lane, if we know the element's bit patterns. `index` constants have 64.
    pub fn constant_width(self) -> Option<u32> {
        match *self.element().kind() {
            TypeKind::Int(width, _) => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(format) if format.folds() => Some(format.width()),
            _ => None,
        }
    }

    /// MLIR has no constant of `siN` or `uiN`, although it has constant vectors of them.
    pub(crate) fn can_be_constant(self) -> bool {
        !matches!(self.kind(), TypeKind::Int(_, Signedness::Signed | Signedness::Unsigned))
    }

    /// A vector of the same elements with other dimensions.
    pub fn with_dims(self, dims: &[Dim]) -> Type {
        Type::vector(dims, self.element())
    }

    /// The same shape, scalar or vector, with other elements.
    pub fn with_element(self, element: Type) -> Type {
        if self.is_vector() { Type::vector(self.dims(), element) } else { element }
    }

    /// What is left after indexing the first `depth` dimensions: a vector, or else the element.
    pub fn row(self, depth: usize) -> Type {
        if depth < self.rank() { self.with_dims(&self.dims()[depth..]) } else { self.element() }
    }

    /// The number of lanes at [`SAMPLE_VSCALE`]; `None` if the type is beyond lane maps.
    pub(crate) fn sample_lanes(self) -> Option<u32> {
        self.0.sample_lanes
    }

    /// The size of each dimension at [`SAMPLE_VSCALE`]. Meaningful if there are [`Self::sample_lanes`].
    pub(crate) fn sample_shape(self) -> &'static [u32] {
        &self.0.sample_shape
    }
}

struct Interned {
    kind: TypeKind,
    text: Box<str>,
    scalable: bool,
    sample_lanes: Option<u32>,
    sample_shape: Box<[u32]>,
}

impl Interned {
    fn new(kind: TypeKind) -> Self {
        let dims: &[Dim] = if let TypeKind::Vector(dims, _) = &kind { dims } else { &[] };
        let sampled = |dim: &Dim| dim.size.saturating_mul(if dim.scalable { SAMPLE_VSCALE } else { 1 });
        let lanes = dims.iter().fold(1u64, |lanes, dim| lanes.saturating_mul(sampled(dim)));
        let scalable_dims = dims.iter().filter(|dim| dim.scalable).count() as u64;
        let mappable = scalable_dims < SAMPLE_VSCALE && (1..=i32::MAX as u64).contains(&lanes);
        Interned {
            text: kind.to_string().into(),
            scalable: scalable_dims > 0,
            sample_lanes: mappable.then_some(lanes as u32),
            sample_shape: dims.iter().map(|dim| sampled(dim) as u32).collect(),
            kind,
        }
    }
}

#[derive(Clone, Copy)]
struct ByKind(&'static Interned);

impl Borrow<TypeKind> for ByKind {
    fn borrow(&self) -> &TypeKind {
        &self.0.kind
    }
}

impl PartialEq for ByKind {
    fn eq(&self, other: &Self) -> bool {
        self.0.kind == other.0.kind
    }
}

impl Eq for ByKind {}

impl Hash for ByKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.kind.hash(state);
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

/// By address, so nothing may depend on the iteration order of a hash table of types.
impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ord for Type {
    fn cmp(&self, other: &Self) -> Ordering {
        self.kind().cmp(other.kind())
    }
}

impl PartialOrd for Type {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl AsRef<str> for Type {
    fn as_ref(&self) -> &str {
        &self.0.text
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scalable { write!(f, "[{}]", self.size) } else { write!(f, "{}", self.size) }
    }
}

impl fmt::Display for TypeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TypeKind::Int(width, Signedness::Signless) => write!(f, "i{width}"),
            TypeKind::Int(width, Signedness::Signed | Signedness::SpirvSigned) => write!(f, "si{width}"),
            TypeKind::Int(width, Signedness::Unsigned) => write!(f, "ui{width}"),
            TypeKind::Index => f.write_str("index"),
            TypeKind::Float(format) => f.write_str(format.name()),
            TypeKind::Vector(dims, element) => {
                f.write_str("vector<")?;
                dims.iter().try_for_each(|dim| write!(f, "{dim}x"))?;
                write!(f, "{element}>")
            }
            TypeKind::Memory(memory) => {
                f.write_str(if memory.kind == MemoryKind::Tensor { "tensor<" } else { "memref<" })?;
                for size in &memory.shape {
                    match size {
                        Some(size) => write!(f, "{size}x")?,
                        None => f.write_str("?x")?,
                    }
                }
                let comma = if memory.attributes.is_empty() { "" } else { ", " };
                write!(f, "{}{comma}{}>", memory.element, memory.attributes)
            }
            TypeKind::Other(text) => f.write_str(text),
        }
    }
}
