//! The `lanefold` command.

fn main() {}
