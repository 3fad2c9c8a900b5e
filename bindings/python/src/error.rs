//! The library's errors as the exceptions of `_errors.py`.

use lanefold::SpirvError;
use pyo3::PyErr;

pyo3::import_exception!(lanefold._errors, Error);
pyo3::import_exception!(lanefold._errors, InternalError);

pub fn in_text(error: &lanefold::Error, message: String) -> PyErr {
    let arguments = (message, error.span().map(|it| it.line()), error.span().map(|it| it.column()));
    match error {
        lanefold::Error::Bug { .. } => InternalError::new_err(arguments),
        _ => Error::new_err(arguments),
    }
}

pub fn in_spirv(error: SpirvError) -> PyErr {
    match error.offset() {
        Some(word) => Error::new_err((error.to_string(), None::<usize>, None::<usize>, word)),
        None => InternalError::new_err((error.to_string(),)),
    }
}
