//! `vector.reduction`, `vector.multi_reduction`, `vector.contract` and `vector.outerproduct`.

use smallvec::SmallVec;

use super::{
    Dims, Meaning, TypeError, Verdict, defined_if, require, require_dimensions, require_same_element,
    require_vector, same_sizes,
};
use crate::ir::{Combiner, Contraction, Dim, Function, Signedness, Type, TypeKind};

pub fn check_reduction(kind: Combiner, fastmath: u8, source: Type, acc: &[Type], result: Type) -> Verdict {
    require_vector("source", source)?;
    require!(source.rank() <= 1, "the source must have at most one dimension, but is {source}");
    require!(result == source.element(), "the result must be {}, not {result}", source.element());
    require!(fastmath <= 0x7F, "{fastmath:#x} is no set of fastmath flags");
    require_accumulator(acc, result)?;
    require_combines(kind, result)?;
    Ok(Meaning::Defined)
}

pub fn check_multi_reduction(kind: Combiner, axes: &[i64], source: Type, acc: Type, result: Type) -> Verdict {
    require_dimensions("source", source)?;
    require_same_element(source, result)?;
    require_accumulator(&[acc], result)?;
    let kept: Dims =
        (0..).zip(source.dims()).filter(|(axis, _)| !axes.contains(axis)).map(|(_, &d)| d).collect();
    require!(
        result.dims() == &kept[..] && result.is_vector() != kept.is_empty(),
        "the result must be {}, not {result}",
        source.with_dims(&kept).row(0)
    );
    defined_if(kept.len() + axes.len() == source.rank() && combines(kind, result))
}

pub fn check_outer_product(kind: Combiner, left: Type, right: Type, acc: &[Type], result: Type) -> Verdict {
    require!(left.rank() == 1, "the first operand must be a 1-D vector, not {left}");
    require!(
        !right.is_vector() || right.rank() == 1,
        "the second operand must be a scalar or a 1-D vector, not {right}"
    );
    require_same_element(left, result)?;
    require_same_element(right, result)?;
    let dims: Dims = left.dims().iter().chain(right.dims()).copied().collect();
    require!(same_sizes(&dims, result.dims()), "the result must be {}, not {result}", left.with_dims(&dims));
    require!(
        !left.is_scalable() || !right.is_vector() || right.is_scalable(),
        "if the first operand is scalable, the second must be too"
    );
    require_accumulator(acc, result)?;
    require_combines(kind, result)?;
    defined_if(result.dims() == &dims[..])
}

pub fn check_contract(contraction: &Contraction, operands: [Type; 3], result: Type) -> Verdict {
    let Contraction { maps, reduces, kind } = contraction;
    let [left, right, acc] = operands;
    require_dimensions("first operand", left)?;
    require_dimensions("second operand", right)?;
    require_same_element(left, right)?;
    require_accumulator(&[acc], result)?;
    require!(
        !matches!(left.element().kind(), TypeKind::Int(_, Signedness::Signed | Signedness::Unsigned)),
        "integers must be signless, but the operands are {left} and {right}"
    );
    require_combines(*kind, result)?;

    // For each iterator: the dimension that it indexes in each operand.
    let mut indexed = SmallVec::<[[Option<Dim>; 3]; 8]>::from_elem([None; 3], reduces.len());
    for (which, (map, ty)) in maps.iter().zip(operands).enumerate() {
        require!(
            map.len() == ty.rank(),
            "indexing map {which} must have one result for each dimension of {ty}"
        );
        for (&iterator, &dim) in map.iter().zip(ty.dims()) {
            let slot = usize::try_from(iterator).ok().and_then(|iterator| indexed.get_mut(iterator));
            require!(
                slot.is_some_and(|slot| slot[which].replace(dim).is_none()),
                "indexing map {which} must name different ones of the {} iterators",
                reduces.len()
            );
        }
    }
    let (mut contracts, mut keeps, mut sensible) = (false, false, true);
    for (iterator, (&[in_left, in_right, in_acc], &reduces)) in indexed.iter().zip(reduces).enumerate() {
        let dim = in_left.or(in_right);
        require!(dim.is_some(), "iterator {iterator} indexes neither {left} nor {right}");
        let others = || [in_right, in_acc].into_iter().flatten();
        require!(
            others().all(|other| dim.is_some_and(|dim| dim.size == other.size)),
            "iterator {iterator} indexes dimensions of different sizes"
        );
        let contracted = reduces && in_left.is_some() && in_right.is_some();
        contracts |= contracted;
        keeps |= !contracted;
        sensible &= reduces == in_acc.is_none() && others().all(|other| Some(other) == dim);
    }
    require!(contracts, "some reduction iterator must index both {left} and {right}");
    require!(
        result.is_vector() == keeps,
        "the result must be a {}, not {result}",
        if keeps { "vector" } else { "scalar" }
    );
    defined_if(sensible)
}

/// The dimension that each iterator of a contraction runs over.
pub fn iteration_space(contraction: &Contraction, left: Type, right: Type) -> Option<Dims> {
    let dim_of = |which: usize, ty: Type, iterator: i64| {
        contraction.maps[which].iter().position(|&named| named == iterator).map(|axis| ty.dims()[axis])
    };
    let iterators = 0..contraction.reduces.len() as i64;
    iterators.map(|iterator| dim_of(1, right, iterator).or_else(|| dim_of(0, left, iterator))).collect()
}

fn require_accumulator(acc: &[Type], result: Type) -> Result<(), TypeError> {
    require!(acc.len() <= 1, "there can be only one accumulator");
    for &acc in acc {
        require!(acc == result, "the accumulator must have the result's type {result}, not {acc}");
    }
    Ok(())
}

fn require_combines(kind: Combiner, ty: Type) -> Result<(), TypeError> {
    require!(combines(kind, ty), "<{}> cannot combine lanes of {}", kind.name(), ty.element());
    Ok(())
}

fn combines(kind: Combiner, ty: Type) -> bool {
    use Combiner::*;
    let for_floats = matches!(kind, MinNumF | MaxNumF | MinimumF | MaximumF);
    match ty.element().kind() {
        TypeKind::Int(..) | TypeKind::Index => !for_floats,
        TypeKind::Float(_) => for_floats || matches!(kind, Add | Mul),
        _ => false,
    }
}

impl Combiner {
    /// Every kind.
    pub const ALL: [Combiner; 13] = {
        use Combiner::*;
        [Add, Mul, MinUI, MinSI, MinNumF, MaxUI, MaxSI, MaxNumF, And, Or, Xor, MinimumF, MaximumF]
    };

    /// The `arith` op that combines two lanes of `ty`. There is none for `si8` or `ui8`.
    pub(crate) fn function(self, ty: Type) -> Option<Function> {
        let is_float = match ty.element().kind() {
            TypeKind::Float(_) => true,
            TypeKind::Int(_, Signedness::Signless) | TypeKind::Index => false,
            _ => return None,
        };
        Some(match self {
            Combiner::Add if is_float => Function::AddF,
            Combiner::Mul if is_float => Function::MulF,
            Combiner::Add => Function::AddI,
            Combiner::Mul => Function::MulI,
            Combiner::MinUI => Function::MinUI,
            Combiner::MinSI => Function::MinSI,
            Combiner::MaxUI => Function::MaxUI,
            Combiner::MaxSI => Function::MaxSI,
            Combiner::And => Function::AndI,
            Combiner::Or => Function::OrI,
            Combiner::Xor => Function::XorI,
            Combiner::MinNumF => Function::MinNumF,
            Combiner::MaxNumF => Function::MaxNumF,
            Combiner::MinimumF => Function::MinimumF,
            Combiner::MaximumF => Function::MaximumF,
        })
    }

    /// MLIR's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Combiner::Add => "add",
            Combiner::Mul => "mul",
            Combiner::MinUI => "minui",
            Combiner::MinSI => "minsi",
            Combiner::MinNumF => "minnumf",
            Combiner::MaxUI => "maxui",
            Combiner::MaxSI => "maxsi",
            Combiner::MaxNumF => "maxnumf",
            Combiner::And => "and",
            Combiner::Or => "or",
            Combiner::Xor => "xor",
            Combiner::MinimumF => "minimumf",
            Combiner::MaximumF => "maximumf",
        }
    }
}
