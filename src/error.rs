//! Why a module is refused, and where.

use std::fmt;
use std::ops::Range;

use crate::verify::Problem;

/// Why a module could not be read, built or canonicalized.
///
/// It prints as the cause alone; [`span`](Self::span) gives the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not MLIR.
    #[error("{message}")]
    Syntax {
        /// What is wrong with it.
        message: String,
        /// The text at fault.
        span: Span,
    },
    /// An op breaks its type rule, or uses a value that it cannot see.
    #[error("invalid {op}: {problem}")]
    Invalid {
        /// MLIR's name for the op.
        op: String,
        /// What is wrong with it.
        problem: Problem,
        /// The op or operand at fault, if the module came from text.
        span: Option<Span>,
    },
    /// The input is beyond one of the stated limits.
    #[error("{what} is over the limit of {limit}")]
    Limit {
        /// What is too large.
        what: &'static str,
        /// The most that is allowed.
        limit: u64,
        /// The text at fault, if there is one place for it.
        span: Option<Span>,
    },
    /// lanefold made invalid IR from valid input.
    #[error("internal error: {message}; this is a bug in lanefold, please report it with the input")]
    Bug {
        /// What went wrong.
        message: String,
        /// The input op that was being rewritten, if it is known.
        span: Option<Span>,
    },
}

impl Error {
    /// The place in the text that it is about.
    pub fn span(&self) -> Option<Span> {
        match *self {
            Error::Syntax { span, .. } => Some(span),
            Error::Invalid { span, .. } | Error::Limit { span, .. } | Error::Bug { span, .. } => span,
        }
    }
}

/// A stretch of source text. It prints as `line:column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
    line: u32,
    column: u32,
}

impl Span {
    /// The bytes `range` of `text`. It counts lines, so it is for errors only.
    pub(crate) fn new(text: &str, range: Range<usize>) -> Self {
        Span::after(None, text, range)
    }

    /// The bytes `range` of `text`, counting on from an `earlier` span of it.
    pub(crate) fn after(earlier: Option<Span>, text: &str, range: Range<usize>) -> Self {
        let earlier = earlier.filter(|earlier| earlier.start as usize <= range.start);
        let (from, line, column) =
            earlier.map_or((0, 1, 1), |span| (span.start as usize, span.line, span.column));
        let between = &text[from..range.start];
        let (column, rest) = between.rsplit_once('\n').map_or((column, between), |(_, rest)| (1, rest));
        Span {
            start: range.start as u32,
            end: range.end as u32,
            line: line + between.bytes().filter(|&byte| byte == b'\n').count() as u32,
            column: column + rest.chars().count() as u32,
        }
    }

    /// Its bytes in the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The line on which it starts, from 1.
    pub fn line(self) -> usize {
        self.line as usize
    }

    /// The character of that line at which it starts, from 1.
    pub fn column(self) -> usize {
        self.column as usize
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}
