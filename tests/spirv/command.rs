//! The `lanefold` command on binary modules.

use std::fs;
use std::process::Command;

use crate::support::assemble::assemble;
use crate::support::canonicalize;

const FOLDS: &str = include_str!("cases/dynamic-index-out-of-range.spvasm");
const LOOPS: &str = include_str!("cases/unroll-decorations.spvasm");

/// Runs the command beside a file `in`. Returns its status, its messages and the file `out`.
fn lanefold(input: &[u8], args: &str) -> (i32, String, Option<Vec<u8>>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let run = Command::new(env!("CARGO_BIN_EXE_lanefold"))
        .current_dir(&folder)
        .args(args.split(' '))
        .output()
        .unwrap();
    (
        run.status.code().unwrap(),
        String::from_utf8(run.stderr).unwrap(),
        fs::read(folder.path().join("out")).ok(),
    )
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn a_module_is_known_by_its_magic_number_in_either_byte_order() {
    let input = assemble(FOLDS).words;
    for order in [u32::to_le_bytes, u32::to_be_bytes] {
        let [before, after] = [&input, &canonicalize(&input, false)]
            .map(|words| words.iter().copied().flat_map(order).collect::<Vec<u8>>());
        assert_eq!(lanefold(&before, "in -o out"), (0, String::new(), Some(after)));
        assert_eq!(lanefold(&before, "verify in"), (0, String::new(), None));
    }
}

#[test]
fn loops_are_unrolled_on_request_and_within_the_limit() {
    let input = assemble(LOOPS).words;
    for (flag, unrolls) in [("", false), ("--unroll ", true), ("--unroll=4 ", true), ("--unroll=3 ", false)] {
        let expected = bytes(&canonicalize(&input, unrolls));
        assert_eq!(lanefold(&bytes(&input), &format!("{flag}in -o out")).2, Some(expected), "{flag}");
    }
}

#[test]
fn a_single_fold_writes_no_invalid_literal() {
    let input = assemble(FOLDS).words;
    assert_eq!(
        lanefold(&bytes(&input), "--single-fold in -o out").2,
        Some(bytes(&canonicalize(&input, false)))
    );
}

#[test]
fn errors_give_the_word_and_leave_no_output() {
    let whole = bytes(&assemble(FOLDS).words);
    for (length, message) in
        [(22, "word 5: the module ends inside a word"), (24, "word 5: OpCapability has 2 words")]
    {
        for args in ["in -o out", "verify in"] {
            let (status, told, output) = lanefold(&whole[..length], args);
            assert!(
                status == 1 && output.is_none() && told.starts_with(&format!("in: error: {message}")),
                "{told}"
            );
        }
    }
}

#[test]
fn assembly_is_named_at_its_first_instruction() {
    for (text, place) in
        [("; SPIR-V\r\n\r\n  OpCapability Shader", "3:3"), ("%void = OpTypeVoid; why", "1:9")]
    {
        for args in ["in -o out", "verify in"] {
            let (status, told, output) = lanefold(text.as_bytes(), args);
            let message =
                format!("in:{place}: error: this is SPIR-V assembly; convert it to binary with `spirv-as");
            assert!(status == 1 && output.is_none() && told.starts_with(&message), "{told}");
        }
    }
    assert_eq!(lanefold(b"%x = OpCodes.load", "verify in").0, 0);
}

#[test]
fn check_takes_no_spirv() {
    for input in [bytes(&assemble(FOLDS).words), FOLDS.into()] {
        let (status, told, _) = lanefold(&input, "check in in");
        assert!(status == 1 && told.contains("SPIR-V") && told.contains("compares only MLIR text"), "{told}");
    }
}

#[test]
fn reports_speak_of_ids() {
    let (_, told, dot) = lanefold(&bytes(&assemble(FOLDS).words), "in --explain --stats --dot=out");
    assert!(told.contains("in: note: %21: index -2 is out of range, so position -1, so poison"), "{told}");
    assert!(told.contains("moves  4 -> 0"), "{told}");
    assert!(String::from_utf8(dot.unwrap()).unwrap().contains("label=\"%20\""));
}
