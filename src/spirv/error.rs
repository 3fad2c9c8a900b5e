//! What can be wrong with a SPIR-V module.

/// Why a SPIR-V module was refused. Offsets count words from the magic number.
///
/// ```
/// let error = lanefold::verify_spirv(&[0x0723_0203, 0x0001_0000]).unwrap_err();
/// assert_eq!(error.offset(), Some(2));
/// assert_eq!(error.to_string(), "word 2: the module ends inside its header of 5 words");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpirvError {
    /// The words do not form a header and instructions, or the instructions do not form functions.
    #[error("word {offset}: {message}")]
    Malformed {
        /// Where the fault is.
        offset: usize,
        /// What it is.
        message: String,
    },
    /// An instruction breaks a rule on ids, types, dominance or structured control flow.
    #[error("word {offset}: {message}")]
    Invalid {
        /// Where the instruction starts.
        offset: usize,
        /// Which rule it breaks.
        message: String,
    },
    /// Our own output failed its check, so there is none.
    #[error("internal error: {0}; if spirv-val accepts the input, please report this as a bug")]
    Internal(String),
}

impl SpirvError {
    /// The word of the input that is at fault.
    pub fn offset(&self) -> Option<usize> {
        match *self {
            SpirvError::Malformed { offset, .. } | SpirvError::Invalid { offset, .. } => Some(offset),
            SpirvError::Internal(_) => None,
        }
    }

    pub(super) fn malformed(offset: usize, message: impl Into<String>) -> Self {
        SpirvError::Malformed { offset, message: message.into() }
    }
}

pub type Result<T> = std::result::Result<T, SpirvError>;
