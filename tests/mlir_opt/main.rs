//! Checks against the real `mlir-opt-22` and `mlir-runner-22`, or the programs that `MLIR_OPT` and `MLIR_RUNNER`
//! name, and against `llc-22` and `llvm-mca-22`. They fail without them.

mod agreement;
#[path = "../programs/built.rs"]
mod built;
mod constants;
mod generated;
mod mutate;
mod tables;
mod tool;

use std::fs;
use std::path::Path;

use lanefold::soundness::Program;
use lanefold::{Canonicalizer, Module};

const EVERY_OP: &str = include_str!("../programs/every-op.mlir");
const EVERY_OP_GENERIC: &str = include_str!("../programs/every-op-generic.mlir");

#[track_caller]
fn assert_valid(text: &str, what: &str) {
    if let Err(messages) = tool::run(&["--split-input-file"], text) {
        panic!("mlir-opt refuses {what}:\n{messages}");
    }
}

/// The number of snapshots under `folder`, whose outputs are all valid.
fn check_snapshots(folder: &Path) -> usize {
    let check = |path: &Path| {
        let snapshot = fs::read_to_string(path.with_extension("snap")).unwrap();
        let (_, output) = snapshot.split_once("\n---\n").expect("insta's header");
        assert_valid(output, &path.display().to_string());
        1
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let count = |path: &Path| match path.extension() {
        None => check_snapshots(path),
        Some(extension) if extension == "mlir" => check(path),
        Some(_) => 0,
    };
    paths.map(|path| count(&path)).sum()
}

#[test]
fn every_snapshot_output_is_valid() {
    assert!(check_snapshots(&Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots")) > 0);
}

#[test]
fn demands_are_met_alike_in_the_generic_form() {
    let folded = |text: &str| {
        let (output, _) = Canonicalizer::new().unroll(8).run_text(text.to_owned()).unwrap();
        tool::run(&[], &output).unwrap()
    };
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots/demands")).unwrap();
    for path in folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "mlir") {
        let custom = fs::read_to_string(&path).unwrap();
        let generic = tool::run(&["--mlir-print-op-generic"], &custom).unwrap();
        assert_eq!(folded(&generic), folded(&custom), "{}", path.display());
    }
}

#[test]
fn the_generic_fixture_is_what_mlir_opt_prints() {
    let printed = tool::run(&["--mlir-print-op-generic", "--mlir-print-local-scope"], EVERY_OP).unwrap();
    assert_eq!(EVERY_OP_GENERIC.split_once('\n').unwrap().1, printed);
}

#[test]
fn a_built_module_is_valid_before_and_after() {
    let mut module = built::module().unwrap();
    assert_valid(&module.to_string(), "the built module");
    Canonicalizer::new().unroll(4).run(&mut module).unwrap();
    assert_valid(&module.to_string(), "the canonical built module");
}

#[test]
fn outputs_are_valid_however_mlir_opt_prints_the_input() {
    let generated = (0..200).map(|seed| Program::generate(seed).to_string());
    let inputs: Vec<String> =
        generated.chain([include_str!("../programs/other-dialects.mlir").to_owned()]).collect();
    for form in ["--mlir-print-op-generic", "--mlir-print-debuginfo"] {
        let printed = tool::run(&["--split-input-file", form], &inputs.join(tool::SEPARATOR)).unwrap();
        let canonical = |input: &str| {
            let mut module = Module::parse(input).unwrap();
            Canonicalizer::new().unroll(8).run(&mut module).unwrap();
            module.to_string()
        };
        assert_valid(
            &printed.split(tool::SEPARATOR).map(canonical).collect::<Vec<_>>().join(tool::SEPARATOR),
            form,
        );
    }
}
