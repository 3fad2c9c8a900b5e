//! MLIR text, the builder and the command, as their users meet them.

mod builder;
mod command;
mod files;
mod limits;
mod mirror;
mod parts;
mod readback;
mod refusals;
mod support;
mod type_rules;
mod unrolling;
