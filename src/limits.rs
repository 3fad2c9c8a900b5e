//! The most that an input may hold. `docs/limits.md` lists these.

/// A bound on one measure of the input.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The measure, as the subject of a sentence.
    pub what: &'static str,
    pub most: u64,
}

/// Offsets into the text have 32 bits.
pub const TEXT_BYTES: Limit = Limit { what: "the size of the input in bytes", most: 1 << 31 };
pub const REGION_DEPTH: Limit = Limit { what: "the nesting depth of regions", most: 10_000 };
pub const TYPE_DEPTH: Limit = Limit { what: "the nesting depth of element types", most: 32 };
/// Aliases that name each other can double a type's length with every line.
pub const TYPE_BYTES: Limit =
    Limit { what: "the length of a type without aliases, in bytes,", most: 1 << 20 };
pub const RANK: Limit = Limit { what: "the rank of a type", most: 64 };
pub const ITERATORS: Limit =
    Limit { what: "the number of dimensions of an op's affine map", most: 2 * RANK.most };
/// MLIR's own limit.
pub const INTEGER_WIDTH: Limit = Limit { what: "the width of an integer type", most: (1 << 24) - 1 };
/// MLIR counts lanes in a signed word.
pub const LANES: Limit = Limit { what: "the number of lanes of a vector", most: i64::MAX as u64 };
/// `%x:1000000 =` makes many values from few bytes.
pub const SURPLUS_VALUES: Limit =
    Limit { what: "the number of values beyond one for each byte of input", most: 1 << 20 };

/// A constant of wider integers is kept as text, since converting decimals takes quadratic time.
pub const DECODED_WIDTH: u32 = 1 << 16;
