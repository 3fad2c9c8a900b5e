//! Canonicalizes the IR that a compiler holds in memory, and knows only in MLIR's generic terms.
//!
//! The compiler describes its ops to a [`Mirror`], and gets back the [`Edit`]s to make to them. It needs no knowledge
//! of any one op, and gives the text of each distinct type and attribute once.
//!
//! ```
//! use lanefold::mirror::{BlockHandle, Edit, Isolation, Kind, Mirror, Region};
//! use lanefold::{Canonicalizer, Threads};
//!
//! let mut mirror = Mirror::new();
//! let (lane, pair) = (mirror.add_type("f32")?, mirror.add_type("vector<2xf32>")?);
//! let second = Some(mirror.add_dictionary("{static_position = array<i64: 1>}")?);
//! let function = mirror.add_kind(Kind::named("func.func"))?;
//! let splat = mirror.add_kind(Kind::named("vector.broadcast"))?;
//! let extract = mirror.add_kind(Kind { properties: second, ..Kind::named("vector.extract") })?;
//! let exit = mirror.add_kind(Kind::named("func.return"))?;
//!
//! let (function, _) = mirror.add_op(BlockHandle::TOP, function, &[], &[], false)?;
//! mirror.add_region(function, Region { isolation: Isolation::Isolated, is_ordered: true })?;
//! let (body, x) = mirror.add_block(function, 0, &[lane])?;
//! let (splat, both) = mirror.add_op(body, splat, &[x], &[pair], true)?;
//! let (extract, one) = mirror.add_op(body, extract, &[both], &[lane], true)?;
//! let (exit, _) = mirror.add_op(body, exit, &[one], &[], false)?;
//!
//! let (edits, _) = mirror.run(&Canonicalizer::new(), Threads::default())?;
//! assert_eq!(edits, [Edit::SetOperand { op: exit, index: 0, value: x }, Edit::Erase([extract, splat].into())]);
//! # Ok::<(), lanefold::mirror::MirrorError>(())
//! ```

mod edits;
mod handles;
mod input;
mod masks;
mod tables;

use self::input::Input;
use self::tables::Tables;
use crate::canonicalizer::Canonicalizer;
use crate::error::Error;
use crate::report::Report;
use crate::threads::Threads;

pub use edits::Edit;
pub use handles::{BlockHandle, DictionaryHandle, KindHandle, OpHandle, TypeHandle, ValueHandle};
pub use input::{Isolation, Region};
pub use tables::Kind;

/// A copy of a compiler's ops. Its types, dictionaries and kinds last from run to run.
///
/// Each sort of handle is numbered in the order of making, without gaps. A call that fails changes nothing.
#[derive(Default)]
pub struct Mirror {
    tables: Tables,
    input: Input,
}

/// Why a [`Mirror`] refused a call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MirrorError {
    /// The call makes no sense, as with a handle that was never given out.
    #[error("{0}")]
    Misuse(String),
    /// The IR is not valid, or could not be canonicalized. A span is one in the text of a type or dictionary.
    #[error("{error}")]
    Refused {
        /// What is wrong.
        error: Error,
        /// The op at fault, if it has been added and is known.
        op: Option<OpHandle>,
    },
}

impl From<Error> for MirrorError {
    fn from(error: Error) -> Self {
        MirrorError::Refused { error, op: None }
    }
}

type Result<T = ()> = std::result::Result<T, MirrorError>;

impl Mirror {
    /// A mirror that has only the block [`BlockHandle::TOP`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Canonicalizes the ops, and returns the edits that do the same to the originals, in order.
    ///
    /// Whether or not it succeeds, the mirror is [cleared](Self::clear).
    pub fn run(&mut self, canonicalizer: &Canonicalizer, threads: Threads) -> Result<(Vec<Edit>, Report)> {
        let (mut module, given) = std::mem::take(&mut self.input).finish(&mut self.tables)?;
        let ops = module.ir().ops.len();
        let (outcome, module) = threads
            .for_ops(canonicalizer, ops, move |canonicalizer| (canonicalizer.run(&mut module), module));
        let report = outcome.map_err(|error| {
            // The error itself can point only into a text.
            let fault = matches!(error, Error::Invalid { .. }).then(|| crate::verify::verify(module.ir()));
            let op = fault.and_then(|it| it.err()).map(|it| OpHandle::of(module.ir().input_op(it.op)));
            MirrorError::Refused { error, op }
        })?;
        Ok((edits::between(&given, module.ir(), &mut self.tables)?, report))
    }

    /// Forgets all ops, blocks and values, whose handles start anew.
    pub fn clear(&mut self) {
        self.input = Input::default();
    }
}

fn misuse<T>(message: impl Into<String>) -> Result<T> {
    Err(MirrorError::Misuse(message.into()))
}
