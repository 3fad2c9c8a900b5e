//! Why reading stops.

use std::ops::Range;

use crate::error::{Error, Span};
use crate::limits::Limit;
use crate::verify::Problem;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// An [`Error`] whose line is yet to be counted, or a call to read an op again as opaque.
pub struct Failure(Option<Box<(Range<usize>, Cause)>>);

enum Cause {
    Syntax(String),
    Invalid(String, Problem),
    Limit(Limit),
}

impl Failure {
    /// The op may be valid, but the IR cannot hold it.
    pub const UNMODELLED: Failure = Failure(None);

    #[cold]
    pub fn syntax(range: Range<usize>, message: impl Into<String>) -> Self {
        Failure(Some(Box::new((range, Cause::Syntax(message.into())))))
    }

    #[cold]
    pub fn invalid(range: Range<usize>, op: &str, problem: impl Into<Problem>) -> Self {
        Failure(Some(Box::new((range, Cause::Invalid(op.to_owned(), problem.into())))))
    }

    /// Fails if `amount` is over `limit`.
    pub fn unless_within(limit: Limit, amount: u64, range: Range<usize>) -> Result {
        if amount <= limit.most { Ok(()) } else { Err(Failure(Some(Box::new((range, Cause::Limit(limit)))))) }
    }

    pub fn is_unmodelled(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_syntax(&self) -> bool {
        matches!(self.0.as_deref(), Some((_, Cause::Syntax(_))))
    }

    pub fn into_error(self, text: &str) -> Error {
        let Some((range, cause)) = self.0.map(|found| *found) else {
            return Error::Bug { message: "an op was left unread".to_owned(), span: None };
        };
        let span = Span::new(text, range);
        match cause {
            Cause::Syntax(message) => Error::Syntax { message, span },
            Cause::Invalid(op, problem) => Error::Invalid { op, problem, span: Some(span) },
            Cause::Limit(Limit { what, most }) => Error::Limit { what, limit: most, span: Some(span) },
        }
    }
}
