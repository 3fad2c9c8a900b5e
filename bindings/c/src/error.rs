//! Errors and panics, as C sees them.

use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lanefold::mirror::MirrorError;
use lanefold::{Error, OptionError, SpirvError};

use crate::mirror::{LANEFOLD_NONE, LanefoldOp};
use crate::pointers::free;

/// Whose fault an error is.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum LanefoldCause {
    /// The call makes no sense: a null pointer, a bad handle or a bad option.
    Misuse,
    /// The input is not valid.
    Input,
    /// The input is beyond one of the stated limits.
    Limit,
    /// A fault of lanefold's own.
    Bug,
}

/// Why a call failed, and where.
#[repr(C)]
pub struct LanefoldError {
    /// Whose fault it is.
    pub cause: LanefoldCause,
    /// What is wrong, in UTF-8 and ending in a zero.
    pub message: *const c_char,
    /// The line of the text at fault, from 1. It is 0 if no text is at fault.
    pub line: usize,
    /// The character of that line, from 1.
    pub column: usize,
    /// The byte of the text or of the SPIR-V module, from 0. It is `SIZE_MAX` if there is none.
    pub offset: usize,
    /// The op of a mirror that is at fault, or `LANEFOLD_NONE`.
    pub op: LanefoldOp,
}

pub type Result<T = ()> = std::result::Result<T, LanefoldError>;

/// Frees an error. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_error_free(error: *mut LanefoldError) {
    unsafe { free(error) }
}

/// Does the work of one call, from which no panic may unwind.
#[inline]
pub fn call(work: impl FnOnce() -> Result) -> *mut LanefoldError {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::Bug { message: message.unwrap_or("a panic").to_owned(), span: None }.into())
    });
    outcome.err().map_or(std::ptr::null_mut(), |error| Box::into_raw(Box::new(error)))
}

impl LanefoldError {
    #[cold]
    pub fn new(cause: LanefoldCause, message: impl Display) -> Self {
        let message = CString::new(message.to_string().replace('\0', "\\0")).unwrap_or_default().into_raw();
        LanefoldError { cause, message, line: 0, column: 0, offset: usize::MAX, op: LANEFOLD_NONE }
    }

    #[cold]
    pub fn misuse(message: impl Display) -> Self {
        Self::new(LanefoldCause::Misuse, message)
    }
}

impl Drop for LanefoldError {
    fn drop(&mut self) {
        // SAFETY: `new` made it of a `CString`.
        drop(unsafe { CString::from_raw(self.message.cast_mut()) });
    }
}

impl From<Error> for LanefoldError {
    fn from(error: Error) -> Self {
        let cause = match error {
            Error::Bug { .. } => LanefoldCause::Bug,
            Error::Limit { .. } => LanefoldCause::Limit,
            _ => LanefoldCause::Input,
        };
        let mut converted = Self::new(cause, &error);
        if let Some(span) = error.span() {
            (converted.line, converted.column, converted.offset) =
                (span.line(), span.column(), span.range().start);
        }
        converted
    }
}

impl From<SpirvError> for LanefoldError {
    fn from(error: SpirvError) -> Self {
        let cause = if error.offset().is_some() { LanefoldCause::Input } else { LanefoldCause::Bug };
        let mut converted = Self::new(cause, &error);
        converted.offset = error.offset().map_or(usize::MAX, |word| word * size_of::<u32>());
        converted
    }
}

impl From<MirrorError> for LanefoldError {
    fn from(error: MirrorError) -> Self {
        let MirrorError::Refused { error, op } = error else { return Self::misuse(error) };
        let mut converted = Self::from(error);
        converted.op = op.map_or(LANEFOLD_NONE, |op| op.0);
        converted
    }
}

impl From<OptionError> for LanefoldError {
    fn from(error: OptionError) -> Self {
        Self::misuse(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = unsafe { Box::from_raw(call(|| panic!("lane {} is lost", std::hint::black_box(3)))) };
        let message = unsafe { std::ffi::CStr::from_ptr(error.message) }.to_string_lossy();
        assert!(matches!(error.cause, LanefoldCause::Bug) && message.contains("lane 3 is lost"), "{message}");
    }
}
