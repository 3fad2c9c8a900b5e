//! The ops that we model, with their inherent attributes.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{AffineKind, AffineMap, Constant, Function, Lanewise, MemoryKind, Type};

/// A short list of integers: a mask, a permutation or offsets.
pub type Ints = SmallVec<[i64; 4]>;

/// What an op does. Its operands are in the order of MLIR's generic form.
///
/// ```
/// use lanefold::{Op, Position};
///
/// assert_eq!(Op::Extract(Position::at(&[1, 2])).name(), "vector.extract");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Op {
    /// An op whose attributes we do not model. Unless it is a loop, a branch or known to be pure, it stays as it is.
    Opaque,
    /// `arith.constant`, or an `llvm.mlir.constant` that says the same.
    Constant(Constant),
    /// `ub.poison` or `llvm.mlir.poison`.
    Poison,

    /// `vector.extract`: source, dynamic indices.
    Extract(Position),
    /// `vector.insert`: value, destination, dynamic indices.
    Insert(Position),
    /// `vector.shuffle` with this mask: two vectors.
    Shuffle(Ints),
    /// `vector.broadcast`
    Broadcast,
    /// `vector.shape_cast`
    ShapeCast,
    /// `vector.transpose` with this permutation.
    Transpose(Ints),
    /// `vector.extract_strided_slice` at these offsets. The sizes are the result's and the strides 1.
    ExtractSlice(Ints),
    /// `vector.insert_strided_slice` at these offsets, with strides of 1: value, destination.
    InsertSlice(Ints),
    /// `vector.from_elements`
    FromElements,
    /// `vector.to_elements`
    ToElements,
    /// `vector.interleave`
    Interleave,
    /// `vector.deinterleave`
    Deinterleave,
    /// The lanes of all operands, one after another: SPIR-V's `OpCompositeConstruct`. MLIR has no such op.
    Concat,
    /// `vector.bitcast`
    Bitcast,
    /// `vector.scalable.extract` at this position.
    ScalableExtract(u64),
    /// `vector.scalable.insert` at this position: value, destination.
    ScalableInsert(u64),

    /// An elementwise op.
    Lanewise(Lanewise),
    /// An elementwise op that only its front end understands, such as SPIR-V's `OpFMul`. MLIR has no such op.
    Elementwise {
        /// The front end's number for what it does.
        kind: u32,
        /// Whether it has two operands that may be swapped.
        commutes: bool,
    },
    /// `vector.step`
    Step,
    /// `vector.vscale`
    Vscale,
    /// `vector.create_mask`
    CreateMask,
    /// `vector.constant_mask` with these sizes.
    ConstantMask(Ints),
    /// `vector.mask` together with the op inside it: mask, pass-through if any, that op's operands.
    Masked(Arc<Masked>),

    /// `vector.reduction`: vector, accumulator if any.
    Reduction {
        /// How lanes combine.
        kind: Combiner,
        /// The bits of `arith::FastMathFlags`.
        fastmath: u8,
    },
    /// `vector.multi_reduction` over these dimensions: vector, accumulator.
    MultiReduction(Combiner, Ints),
    /// `vector.contract`: left, right, accumulator.
    Contract(Arc<Contraction>),
    /// `vector.outerproduct`: left, right, accumulator if any.
    OuterProduct(Combiner),

    /// `vector.load`: base, indices.
    Load(Access),
    /// `memref.load`: base, indices. It is only written; the reader takes it for opaque.
    LoadElement,
    /// `vector.store`: value, base, indices.
    Store(Access),
    /// `vector.maskedload`: base, indices, mask, pass-through.
    MaskedLoad(Access),
    /// `vector.maskedstore`: base, indices, mask, value.
    MaskedStore(Access),
    /// `vector.expandload`: base, indices, mask, pass-through.
    ExpandLoad(Access),
    /// `vector.compressstore`: base, indices, mask, value.
    CompressStore(Access),
    /// `vector.gather`: base, indices, offset vector, mask, pass-through.
    Gather(Access),
    /// `vector.scatter`: base, indices, offset vector, mask, value. On a tensor it has a result.
    Scatter(Access),
    /// `vector.transfer_read`: base, indices, padding, mask if any.
    TransferRead(Arc<Transfer>),
    /// `vector.transfer_write`: value, base, indices, mask if any. On a tensor it has a result.
    TransferWrite(Arc<Transfer>),
    /// `memref.cast` or `tensor.cast` between ranked types.
    Cast(MemoryKind),
    /// A `memref.reinterpret_cast` to one dimension of all elements: source, their number if it is dynamic. It is only
    /// written; the reader takes it for opaque.
    Flatten,
    /// `memref.dim` or `tensor.dim` of a ranked type: source, index.
    Dim(MemoryKind),
    /// `affine.apply`, `affine.min` or `affine.max`: the inputs of the map.
    Affine(AffineKind, Arc<AffineMap>),
}

/// The position of an extract or insert.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(Ints);

/// One index of a [`Position`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index {
    /// This number, where -1 stands for poison.
    Static(i64),
    /// The next of the op's index operands.
    Dynamic,
}

impl Position {
    /// The static index that makes the result poison.
    pub const POISON: i64 = -1;
    /// What stands for a dynamic index in MLIR's `static_position`.
    pub const DYNAMIC: i64 = i64::MIN;

    /// The position whose `static_position` is `indices`.
    pub fn at(indices: &[i64]) -> Self {
        Position(Ints::from_slice(indices))
    }

    pub(crate) fn new(indices: Ints) -> Self {
        Position(indices)
    }

    /// Its `static_position`.
    pub fn raw(&self) -> &[i64] {
        &self.0
    }

    /// Its indices, outermost first.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = Index> + Clone {
        self.0.iter().map(|&index| if index == Self::DYNAMIC { Index::Dynamic } else { Index::Static(index) })
    }

    /// Whether no index is dynamic.
    pub fn is_static(&self) -> bool {
        !self.0.contains(&Self::DYNAMIC)
    }

    /// Whether some index is -1.
    pub fn is_poison(&self) -> bool {
        self.0.contains(&Self::POISON)
    }
}

impl FromIterator<Index> for Position {
    fn from_iter<I: IntoIterator<Item = Index>>(indices: I) -> Self {
        let raw = |index| if let Index::Static(index) = index { index } else { Self::DYNAMIC };
        Position(indices.into_iter().map(raw).collect())
    }
}

/// The contents of a `vector.mask`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Masked {
    /// The masked op. Without one, the region yields the operand that remains, if there is one.
    pub op: Option<Op>,
    /// Whether the second operand is a pass-through value.
    pub passthru: bool,
}

/// MLIR's `vector::CombiningKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are MLIR's")]
pub enum Combiner {
    Add,
    Mul,
    MinUI,
    MinSI,
    MinNumF,
    MaxUI,
    MaxSI,
    MaxNumF,
    And,
    Or,
    Xor,
    MinimumF,
    MaximumF,
}

/// The attributes of a `vector.contract`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Contraction {
    /// For the left, right and accumulator operand: the iterator that indexes each dimension.
    pub maps: [Ints; 3],
    /// For each iterator: whether it is a reduction, and not parallel.
    pub reduces: SmallVec<[bool; 8]>,
    /// How products combine.
    pub kind: Combiner,
}

/// The attributes of a load or store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Access {
    /// The promised alignment, in bytes.
    pub alignment: Option<u64>,
    /// Only `vector.load` and `vector.store` have this hint.
    pub nontemporal: bool,
}

/// The attributes of a `vector.transfer_read` or `vector.transfer_write`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transfer {
    /// The permutation map: for each transferred dimension, the base's dimension, or `None` to broadcast.
    pub map: SmallVec<[Option<u32>; 4]>,
    /// For each transferred dimension: whether it is promised to stay inside the base.
    pub in_bounds: SmallVec<[bool; 8]>,
    /// Whether the last operand is a mask.
    pub masked: bool,
}

/// What an op does besides defining its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Pure,
    /// It reads a memref: it may go if it is dead, and merge with its twin if nothing writes between them.
    Reads,
    /// It writes a memref, or is opaque.
    Writes,
}

macro_rules! op_names {
    ($($pattern:pat => $name:literal,)*) => {
        impl Op {
            /// MLIR's name for the op.
            pub fn name(&self) -> &'static str {
                match self {
                    Op::Opaque => "opaque",
                    Op::Concat => "spirv.CompositeConstruct",
                    Op::Elementwise { .. } => "spirv.Elementwise",
                    Op::Lanewise(lanewise) => lanewise.function.name(),
                    $($pattern => $name,)*
                }
            }

            /// The names of all MLIR ops that are modelled.
            pub fn names() -> impl Iterator<Item = &'static str> {
                [$($name),*].into_iter().chain(Function::ALL.iter().map(|function| function.name()))
            }

            /// The [`name`](Self::name) of the op that users call `name`, in which `vector.` may be left out.
            pub(crate) fn full_name(name: &str) -> Option<&'static str> {
                let is_meant = |&op: &&str| op == name || op.strip_prefix("vector.") == Some(name);
                Self::names().chain([Op::Concat.name()]).find(is_meant)
            }
        }
    };
}

op_names! {
    Op::Constant(_) => "arith.constant",
    Op::Poison => "ub.poison",
    Op::Extract(_) => "vector.extract",
    Op::Insert(_) => "vector.insert",
    Op::Shuffle(_) => "vector.shuffle",
    Op::Broadcast => "vector.broadcast",
    Op::ShapeCast => "vector.shape_cast",
    Op::Transpose(_) => "vector.transpose",
    Op::ExtractSlice(_) => "vector.extract_strided_slice",
    Op::InsertSlice(_) => "vector.insert_strided_slice",
    Op::FromElements => "vector.from_elements",
    Op::ToElements => "vector.to_elements",
    Op::Interleave => "vector.interleave",
    Op::Deinterleave => "vector.deinterleave",
    Op::Bitcast => "vector.bitcast",
    Op::ScalableExtract(_) => "vector.scalable.extract",
    Op::ScalableInsert(_) => "vector.scalable.insert",
    Op::Step => "vector.step",
    Op::Vscale => "vector.vscale",
    Op::CreateMask => "vector.create_mask",
    Op::ConstantMask(_) => "vector.constant_mask",
    Op::Masked(_) => "vector.mask",
    Op::Reduction { .. } => "vector.reduction",
    Op::MultiReduction(..) => "vector.multi_reduction",
    Op::Contract(_) => "vector.contract",
    Op::OuterProduct(_) => "vector.outerproduct",
    Op::Load(_) => "vector.load",
    Op::LoadElement => "memref.load",
    Op::Flatten => "memref.reinterpret_cast",
    Op::Store(_) => "vector.store",
    Op::MaskedLoad(_) => "vector.maskedload",
    Op::MaskedStore(_) => "vector.maskedstore",
    Op::ExpandLoad(_) => "vector.expandload",
    Op::CompressStore(_) => "vector.compressstore",
    Op::Gather(_) => "vector.gather",
    Op::Scatter(_) => "vector.scatter",
    Op::TransferRead(_) => "vector.transfer_read",
    Op::TransferWrite(_) => "vector.transfer_write",
    Op::Cast(MemoryKind::Memref) => "memref.cast",
    Op::Cast(MemoryKind::Tensor) => "tensor.cast",
    Op::Dim(MemoryKind::Memref) => "memref.dim",
    Op::Dim(MemoryKind::Tensor) => "tensor.dim",
    Op::Affine(AffineKind::Apply, _) => "affine.apply",
    Op::Affine(AffineKind::Min, _) => "affine.min",
    Op::Affine(AffineKind::Max, _) => "affine.max",
}

impl Op {
    /// Whether it is `arith.constant` or `ub.poison`.
    pub fn is_literal(&self) -> bool {
        matches!(self, Op::Constant(_) | Op::Poison)
    }

    /// Whether all it does is move lanes or their bits.
    pub fn is_move(&self) -> bool {
        use Op::*;
        matches!(self, Extract(_) | Insert(_) | Shuffle(_) | Broadcast | ShapeCast | Transpose(_))
            || matches!(self, ExtractSlice(_) | InsertSlice(_) | FromElements | ToElements)
            || matches!(self, Interleave | Deinterleave | Concat | Bitcast)
    }

    /// Its effect, given its operands' types: on tensors, reads and writes are pure.
    pub(crate) fn effect(&self, operand_types: impl IntoIterator<Item = Type>) -> Effect {
        use Op::*;
        let inner = if let Masked(masked) = self { masked.op.as_ref().unwrap_or(self) } else { self };
        let on_memref = match inner {
            Opaque => return Effect::Writes,
            Load(_) | LoadElement | MaskedLoad(_) | ExpandLoad(_) | Gather(_) | TransferRead(_) => {
                Effect::Reads
            }
            Store(_) | MaskedStore(_) | CompressStore(_) | Scatter(_) | TransferWrite(_) => Effect::Writes,
            _ => return Effect::Pure,
        };
        let base = operand_types.into_iter().find_map(Type::memory);
        if base.is_some_and(|base| base.kind == MemoryKind::Tensor) { Effect::Pure } else { on_memref }
    }
}
