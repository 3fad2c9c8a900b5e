//! The native half of the Python package. It only converts arguments and results.

mod canonicalizer;
mod check;
mod error;

use std::ffi::OsString;
use std::process::ExitCode;

use lanefold::OptionInfo;
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("OPTIONS", OptionInfo::ALL.iter().map(|option| option.name).collect::<Vec<_>>())?;
    module.add_class::<canonicalizer::Canonicalizer>()?;
    module.add_function(wrap_pyfunction!(check::check, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}

/// Runs the command, and returns its exit status.
#[pyfunction]
fn command(py: Python, command_line: Vec<OsString>) -> u8 {
    let status = py.detach(|| lanefold::cli::main(command_line));
    // An `ExitCode` does not tell its number.
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
}
