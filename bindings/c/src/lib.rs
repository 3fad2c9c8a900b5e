//! The C interface of lanefold. It only converts arguments and results; `include/lanefold.h` is made from it.

mod canonicalizer;
mod edits;
mod error;
mod mirror;
mod pointers;
mod report;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
