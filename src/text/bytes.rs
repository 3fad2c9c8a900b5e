//! Tells text from other bytes.

use crate::error::{Error, Span};
use crate::limits;

pub const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";

/// The bytes of a file as text. It is an error, with its place, if they are too many or not UTF-8.
///
/// ```
/// assert_eq!(lanefold::text_of(b"//\n\xFF").unwrap_err().span().unwrap().to_string(), "2:1");
/// ```
pub fn text_of(bytes: &[u8]) -> Result<&str, Error> {
    let limits::Limit { what, most } = limits::TEXT_BYTES;
    if bytes.len() as u64 > most {
        return Err(Error::Limit { what, limit: most, span: None });
    }
    str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        let message = if bytes.starts_with(BYTECODE_MAGIC) {
            "this is MLIR bytecode; convert it to text with `mlir-opt FILE -o FILE.mlir`"
        } else {
            "the input is not valid UTF-8"
        };
        let span = Span::new(&String::from_utf8_lossy(&bytes[..at]), at..at);
        Error::Syntax { message: message.to_owned(), span }
    })
}
