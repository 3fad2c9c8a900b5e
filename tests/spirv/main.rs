//! The SPIR-V front end, with Rust alone. `spirv_val.rs` runs most of these tests beside the real tools too.

mod cases;
#[cfg(feature = "cli")]
mod command;
mod computed;
mod decorations;
mod folds;
mod properties;
mod refusals;
mod support;
mod undefined;
mod unrolling;
mod untouched;

fn validate(words: &[u32]) -> Result<(), String> {
    lanefold::verify_spirv(words).map_err(|error| error.to_string())
}
