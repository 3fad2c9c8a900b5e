//! Runs the command on each `snapshots/**/NAME.mlir` and compares with the `NAME.snap` beside it.
//!
//! A line `// flags: …` in an input gives options. `INSTA_UPDATE=always cargo test --test snapshots` accepts
//! new outputs, and rewrites the manual of rules, which is made of `snapshots/rules`.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use lanefold::{Canonicalizer, Module, RuleKind};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What the command prints for `input`, on standard output and standard error.
fn lanefold(input: &str, more_flags: &[&str]) -> (String, String) {
    let flags =
        input.lines().filter_map(|line| line.strip_prefix("// flags:")).flat_map(str::split_whitespace);
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanefold"));
    command.args(flags).args(more_flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let done = child.wait_with_output().unwrap();
    let (output, messages) =
        (String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap());
    assert!(done.status.success(), "{messages}\n{input}");
    (output, messages)
}

#[test]
fn outputs_match_their_snapshots_and_are_final() {
    insta::glob!("../snapshots", "**/*.mlir", |path| {
        let input = std::fs::read_to_string(path).unwrap();
        let (output, _) = lanefold(&input, &["--verify-each"]);
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(path.parent().unwrap());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.remove_snapshot_suffix();
        settings.bind(|| insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), output));
        if !input.contains("--single-fold") {
            assert_eq!(lanefold(&output, &[]).0, output, "a second run changes {}", path.display());
        }
    });
}

fn example(rule: &str) -> String {
    let path = in_project(&format!("snapshots/rules/{rule}.mlir"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[test]
fn each_rule_fires_on_its_example_unless_it_is_disabled() {
    let fires = |rule: &str, flags: &[&str]| {
        let (_, stats) = lanefold(&example(rule), &[&["--stats=json"], flags].concat());
        stats.contains(&format!("\"{rule}\":"))
    };
    let at_fault = |rule: &&str| !fires(rule, &[]) || fires(rule, &["--disable-rule", rule]);
    let faults: Vec<_> = Canonicalizer::new().rules().map(|rule| rule.name).filter(at_fault).collect();
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_manual_of_rules_is_current() {
    let mut manual = String::from(
        "# Rules\n\nGenerated from `rewrites/` and `snapshots/rules/` by \
         `INSTA_UPDATE=always cargo test --test snapshots`.\n\n\
         An *equality* merges two e-classes. A *refinement* may define lanes that were poison, so it only \
         replaces a value. Each example shows the lines that go (`-`) and come (`+`) in a whole run, in which \
         other rules may fire too.\n\n\
         The bounds of each [proof](checking.md#proofs-of-the-rules) are those of the firings that were proved. Within them, \
         a firing holds for all values.\n",
    );
    let bounds = std::fs::read_to_string(in_project("tests/proofs/bounds.txt")).unwrap();
    for rule in Canonicalizer::new().rules() {
        let input = example(rule.name);
        Module::parse(&*input).unwrap().verify().unwrap();
        let (output, _) = lanefold(&input, &[]);
        let kind = if rule.kind == RuleKind::Equality { "Equality" } else { "Refinement" };
        let proof = bounds.lines().find_map(|line| line.strip_prefix(rule.name)?.strip_prefix(": "));
        let proof = proof.unwrap_or("Not proved: the full run of the proofs does not list it.");
        writeln!(manual, "\n## {}\n\n{kind}: {}.\n\n{proof}\n\n```diff", rule.name, rule.summary).unwrap();
        for change in similar::TextDiff::from_lines(&input, &output).iter_all_changes() {
            write!(manual, "{}{change}", change.tag()).unwrap();
        }
        manual += "```\n";
    }
    let path = in_project("docs/rules.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&path, &manual).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == manual, "docs/rules.md is out of date");
}
