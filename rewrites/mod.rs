//! The rewrite rules, a file for each topic. `README.md` in this folder says how to write a sound one.

mod addresses;
mod bitcasts;
mod bounds;
mod casts;
mod chains;
mod comparisons;
mod constants;
mod dynamic;
mod floats;
mod integers;
mod lanes;
mod masking;
mod masks;
mod memory;
mod positions;
mod reductions;
mod scalable;
mod selects;
mod tensors;
mod terms;
mod transfers;
mod trees;
mod window;

use crate::engine::Rule;
use crate::ir::{Function, Lanewise, Op, Type, TypeKind};

/// The built-in rules. Each that matches fires, so their order does not matter.
pub fn all() -> impl Iterator<Item = Rule> {
    let topics = [
        positions::RULES,
        chains::RULES,
        dynamic::RULES,
        masks::RULES,
        lanes::RULES,
        constants::RULES,
        integers::RULES,
        floats::RULES,
        casts::RULES,
        comparisons::RULES,
        selects::RULES,
        bitcasts::RULES,
        masking::RULES,
        scalable::RULES,
        reductions::RULES,
        trees::RULES,
        transfers::RULES,
        memory::RULES,
        tensors::RULES,
        addresses::RULES,
    ];
    topics.into_iter().flatten().copied()
}

/// Whether a built-in rule can match `root`, of type `ty`, because `operand` makes an operand of it, although no operand
/// is constant or poison and not all are splats.
pub fn is_telling(root: &Op, ty: Type, operand: &Op) -> bool {
    use Function::{AddF, DivF, MulF, NegF, SubF, VectorFma};
    let is_integer = matches!(ty.kind(), TypeKind::Int(..) | TypeKind::Index);
    match (root, operand) {
        (Op::Lanewise(Lanewise { function: AddF | SubF | MulF | DivF | VectorFma, .. }), _) => {
            matches!(operand, Op::Lanewise(Lanewise { function: NegF, .. }))
        }
        (Op::Reduction { .. }, _) => is_integer,
        _ if !root.is_move() => true,
        (_, Op::Lanewise(_)) => is_integer,
        (_, Op::Opaque | Op::Constant(_) | Op::Load(_) | Op::TransferRead(_) | Op::Reduction { .. }) => false,
        (_, Op::Contract(_) | Op::OuterProduct(_) | Op::Bitcast) => false,
        _ => true,
    }
}
