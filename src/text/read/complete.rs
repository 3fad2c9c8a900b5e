//! Makes an op of its attributes, and checks those that the IR does not keep.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::attributes::Attributes;
use super::modelled::Draft;
use super::{Failure, Head, is_of_llvm};
use crate::ir::{
    Bits, Combiner, Constant, Contraction, Dim, Flags, Function, Ints, Lanewise, Op, Position, Signedness,
    Transfer, Type, TypeKind,
};
use crate::ops::TypeError;

/// Why the attributes make no op.
pub struct Refusal(TypeError);

impl Refusal {
    /// The failure of the op that starts with `head` and ends at `end`.
    pub fn at(self, head: &Head, end: usize) -> Failure {
        Failure::invalid(head.name_extent.start as usize..end, head.name, self.0)
    }
}

type Result<T> = std::result::Result<T, Refusal>;

fn refusal(reason: &str) -> Refusal {
    Refusal(TypeError::new(reason))
}

fn require(holds: bool, reason: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(reason)) }
}

/// What an `llvm.mlir.constant` of the type `to` makes of a value of another, where that is beyond doubt.
fn as_llvm_converts(constant: Constant, from: Type, to: Type) -> Option<Constant> {
    let &TypeKind::Int(width, Signedness::Signless) = to.element().kind() else { return None };
    match (from.element().kind(), &constant) {
        (_, Constant::Unknown(_)) => None,
        (TypeKind::Float(format), _) => {
            (format.width() == width && from.with_element(to.element()) == to).then_some(constant)
        }
        (_, Constant::Splat(bits)) if !from.is_vector() && !to.is_vector() => {
            let (number, spare) = (bits.to_signed(from.constant_width()?)?, 64u32.checked_sub(width)?);
            let converted = Bits::from(number as u64 & u64::MAX.unbounded_shr(spare));
            // Releases of MLIR differ in how they extend a boolean or an unsigned number.
            let is_signed =
                !matches!(from.kind(), TypeKind::Int(1, _) | TypeKind::Int(_, Signedness::Unsigned));
            (converted.to_signed(width) == Some(number) && (is_signed || number >= 0))
                .then_some(Constant::Splat(converted))
        }
        _ => None,
    }
}

fn given<T>(attribute: &mut Option<T>, name: &str) -> Result<T> {
    attribute.take().ok_or_else(|| refusal(&format!("it needs the attribute `{name}`")))
}

impl Attributes {
    /// The op of the kind `blank` with these attributes.
    #[inline]
    pub(super) fn complete(&mut self, blank: &Op, draft: &Draft, head: &Head) -> Result<Op> {
        let (list, is_generic) = (&mut self.list, head.is_generic);
        Ok(match blank {
            Op::Constant(_) => {
                let (constant, ty) = given(&mut self.value, "value")?;
                let constant = match draft.results[..] {
                    [result] if result == ty => Some(constant),
                    [result] if is_of_llvm(head.name) => as_llvm_converts(constant, ty, result),
                    _ => None,
                };
                Op::Constant(constant.ok_or_else(|| refusal("the value must have the type of the result"))?)
            }
            Op::Extract(_) => Op::Extract(Position::new(given(list, "static_position")?)),
            Op::Insert(_) => Op::Insert(Position::new(given(list, "static_position")?)),
            Op::Shuffle(_) => Op::Shuffle(given(list, "mask")?),
            Op::Transpose(_) => Op::Transpose(given(list, "permutation")?),
            Op::ConstantMask(_) => Op::ConstantMask(given(list, "mask_dim_sizes")?),
            Op::ExtractSlice(_) => {
                let (offsets, sizes) = (given(list, "offsets")?, given(&mut self.sizes, "sizes")?);
                require(sizes.len() == offsets.len(), "there must be as many sizes as offsets")?;
                let dims = draft.results.first().map_or(&[][..], |result| result.dims());
                let agree = sizes.iter().zip(dims).all(|(&size, dim)| size as u64 == dim.size);
                require(agree, "the sizes must be those of the result's first dimensions")?;
                self.require_unit_strides(offsets.len())?;
                Op::ExtractSlice(offsets)
            }
            Op::InsertSlice(_) => {
                let offsets = given(list, "offsets")?;
                self.require_unit_strides(draft.operand_type(0).map_or(0, Type::rank))?;
                Op::InsertSlice(offsets)
            }
            Op::ScalableExtract(_) => Op::ScalableExtract(self.scalable_position()?),
            Op::ScalableInsert(_) => Op::ScalableInsert(self.scalable_position()?),
            &Op::Lanewise(Lanewise { function, .. }) => {
                let compares = matches!(function, Function::CmpI | Function::CmpF);
                let predicate = if compares { given(&mut self.predicate, "predicate")? } else { 0 };
                Op::Lanewise(Lanewise { function, flags: Flags { predicate, ..self.flags } })
            }
            Op::Reduction { .. } => {
                Op::Reduction { kind: given(&mut self.kind, "kind")?, fastmath: self.flags.fastmath }
            }
            Op::MultiReduction(..) => {
                Op::MultiReduction(given(&mut self.kind, "kind")?, given(list, "reduction_dims")?)
            }
            Op::Contract(_) => Op::Contract(Arc::new(self.contraction()?)),
            Op::OuterProduct(_) => Op::OuterProduct(self.kind.unwrap_or(Combiner::Add)),
            Op::Load(_) => Op::Load(self.access),
            Op::Store(_) => Op::Store(self.access),
            Op::MaskedLoad(_) => Op::MaskedLoad(self.access),
            Op::MaskedStore(_) => Op::MaskedStore(self.access),
            Op::ExpandLoad(_) => Op::ExpandLoad(self.access),
            Op::CompressStore(_) => Op::CompressStore(self.access),
            Op::Gather(_) => Op::Gather(self.access),
            Op::Scatter(_) => Op::Scatter(self.access),
            Op::TransferRead(_) => {
                let (base, vector) = (draft.operand_type(0), draft.results.first().copied());
                Op::TransferRead(self.transfer(base, vector, draft, is_generic.then_some(1))?)
            }
            Op::TransferWrite(_) => {
                let (base, vector) = (draft.operand_type(1), draft.operand_type(0));
                Op::TransferWrite(self.transfer(base, vector, draft, is_generic.then_some(2))?)
            }
            &Op::Affine(kind, _) => Op::Affine(kind, given(&mut self.linear_map, "map")?),
            _ => blank.clone(),
        })
    }

    fn require_unit_strides(&mut self, count: usize) -> Result<()> {
        let strides = given(&mut self.strides, "strides")?;
        require(strides.len() == count, "there must be one stride for each dimension that is sliced")?;
        require(strides.iter().all(|&stride| stride == 1), "all strides must be 1")
    }

    fn scalable_position(&mut self) -> Result<u64> {
        let list = given(&mut self.list, "pos")?;
        require(list.len() == 1, "the position must be one number")?;
        Ok(list[0] as u64)
    }

    fn contraction(&mut self) -> Result<Contraction> {
        let (maps, reduces) =
            (given(&mut self.maps, "indexing_maps")?, given(&mut self.switches, "iterator_types")?);
        require(maps.len() == 3, "there must be one indexing map for each operand")?;
        require(
            maps.iter().all(|map| map.inputs == reduces.len()),
            "each indexing map must have one input for each iterator",
        )?;
        let iterators = |which: usize| {
            maps[which].results.iter().map(|input| input.map_or(-1, i64::from)).collect::<Ints>()
        };
        Ok(Contraction { maps: [0, 1, 2].map(iterators), reduces, kind: self.kind.unwrap_or(Combiner::Add) })
    }

    /// `index_segment` is the place of the indices among the operand segments of the generic form.
    fn transfer(
        &mut self,
        base: Option<Type>,
        vector: Option<Type>,
        draft: &Draft,
        index_segment: Option<usize>,
    ) -> Result<Arc<Transfer>> {
        let Some((base, vector)) = base.and_then(Type::memory).zip(vector) else {
            return Err(Refusal(TypeError::new(
                "it must move a vector to or from a ranked memref or tensor",
            )));
        };
        let rank = base.shape.len();
        let mut masked = self.has_optional;
        if let Some(index_segment) = index_segment {
            require(
                self.maps.is_some() && self.switches.is_some(),
                "it needs `permutation_map` and `in_bounds`",
            )?;
            masked = draft.operands.len() > rank + 2;
            let mut segments = [1, 1, 1, i64::from(masked)];
            segments[index_segment] = rank as i64;
            require(
                given(&mut self.sizes, "operandSegmentSizes")?[..] == segments,
                "the operand segments must hold one index for each dimension of the base",
            )?;
        }
        let map = match self.maps.take() {
            Some(maps) => {
                require(
                    maps[0].inputs == rank,
                    "the permutation map must have one input for each dimension of the base",
                )?;
                maps[0].results.clone()
            }
            None if rank == 0
                && matches!(vector.dims(), [Dim { size: 1, .. }])
                && !base.element.is_vector() =>
            {
                smallvec![None]
            }
            None => {
                let transferred = vector.rank().saturating_sub(base.element.rank());
                require(
                    transferred <= rank,
                    "a vector of higher rank than its base needs a permutation map",
                )?;
                (rank - transferred..rank).map(|axis| Some(axis as u32)).collect()
            }
        };
        let in_bounds = self.switches.take().unwrap_or_else(|| SmallVec::from_elem(false, map.len()));
        Ok(Arc::new(Transfer { map, in_bounds, masked }))
    }
}
