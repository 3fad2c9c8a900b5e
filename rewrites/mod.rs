//! The rewrite rules, a file for each topic. `README.md` in this folder says how to write a sound one.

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
    ];
    topics.into_iter().flatten().copied()
}
