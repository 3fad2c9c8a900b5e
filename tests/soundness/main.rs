//! The engine against the reference interpreter, and the tools that are built on that interpreter.

#[cfg(feature = "cli")]
mod commands;
mod exhaustive;
mod pairs;
mod properties;
mod semantics;
mod verdicts;

use lanefold::soundness::{Checker, Verdict};
use lanefold::{Canonicalizer, Cpu, Generic, Llvm, Module, Spirv};

fn canonicalizers() -> [Canonicalizer; 4] {
    [
        Canonicalizer::new().target(Generic),
        Canonicalizer::new().target(Llvm),
        Canonicalizer::new().target(Spirv),
        Canonicalizer::new().target(Cpu::avx2()),
    ]
}

#[track_caller]
fn parse(text: &str) -> Module {
    Module::parse(text).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

#[track_caller]
fn canonical(canonicalizer: &Canonicalizer, text: &str) -> String {
    let mut module = parse(text);
    canonicalizer.run(&mut module).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    module.to_string()
}

/// The verdict on the first function.
#[track_caller]
fn verdict(before: &str, after: &str) -> Verdict {
    let checked = Checker::new().run(&parse(before), &parse(after));
    checked.unwrap_or_else(|error| panic!("{error} in\n{before}\nor\n{after}")).swap_remove(0).verdict
}

/// A function with these arguments and ops that returns `%r`.
fn function(arguments: &str, ops: &str, result: &str) -> String {
    format!("func.func @f({arguments}) -> {result} {{\n{ops}\nreturn %r : {result}\n}}\n")
}
