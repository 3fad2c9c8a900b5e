//! What a module declares of its target, as far as a fold can depend on it.

/// The width of `index` and the order of bytes.
///
/// A lowering may honour a declaration or ignore it, so a fold must hold under the default layout too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// At least 1.
    pub index_bits: u32,
    pub is_big_endian: bool,
}

impl DataLayout {
    /// What MLIR's own folds assume.
    pub const DEFAULT: DataLayout = DataLayout { index_bits: 64, is_big_endian: false };

    /// Whether an `index` constant of this value keeps it at run time.
    pub fn holds_index(self, value: i64) -> bool {
        matches!(value >> (self.index_bits.min(64) - 1), 0 | -1)
    }
}
