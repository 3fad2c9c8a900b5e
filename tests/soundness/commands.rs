//! `lanefold check` and `lanefold fuzz`, as a user runs them.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::{function, parse};

/// The status, standard output and standard error of the command, run in `folder`.
fn lanefold(folder: &TempDir, arguments: &[&str]) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_lanefold")).current_dir(folder).args(arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn check(before: &str, after: &str, flags: &[&str]) -> (i32, String, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("before.mlir"), before).unwrap();
    fs::write(folder.path().join("after.mlir"), after).unwrap();
    lanefold(&folder, &[&["check", "before.mlir", "after.mlir", "--no-solver"], flags].concat())
}

fn extract(lane: u32, ty: &str) -> String {
    function(&format!("%v: {ty}"), &format!("%r = vector.extract %v[{lane}] : i8 from {ty}"), "i8")
}

#[test]
fn check_has_a_status_for_each_verdict() {
    let same = |ty| check(&extract(0, ty), &extract(0, ty), &[]);
    assert_eq!(same("vector<2xi8>"), (0, "@f: proved\n".into(), String::new()));
    assert_eq!(same("vector<[2]xi8>"), (0, "@f: tested on 32 inputs\n".into(), String::new()));
    assert_eq!(same("vector<2000000000xi8>").0, 3);
    let (status, report, _) = check(&extract(0, "vector<2xi8>"), &extract(1, "vector<2xi8>"), &[]);
    assert_eq!(status, 1);
    assert!(
        report.starts_with("@f: wrong: result 0 was ") && report.contains("\n  argument 0 = ["),
        "{report}"
    );
}

#[test]
fn check_pairs_the_modules_of_split_files() {
    let file = |lanes: &[u32]| {
        lanes.iter().map(|&lane| extract(lane, "vector<2xi8>")).collect::<Vec<_>>().join("// -----\n")
    };
    let (status, report, _) = check(&file(&[0, 0]), &file(&[0, 1]), &["--split-input-file"]);
    assert_eq!(status, 1);
    assert!(
        report.starts_with("module 1: @f: proved\nmodule 2: @f: wrong")
            && report.contains("at line 8 of the first file")
            && report.ends_with("1 proved, 1 wrong\n"),
        "{report}"
    );
    let (status, _, errors) = check(&file(&[0, 0]), &file(&[0]), &["--split-input-file"]);
    assert_eq!((status, &*errors), (1, "after.mlir: error: it has 1 module, but the first file has 2\n"));
}

#[test]
fn check_refuses_an_invalid_file_with_its_place() {
    let (status, report, errors) = check(&extract(0, "vector<2xi8>"), &extract(2, "vector<2xi8>"), &[]);
    assert_eq!((status, &*report), (1, ""));
    assert!(errors.starts_with("after.mlir:2:6: error:"), "{errors}");
}

#[test]
fn check_explains_a_solver_that_cannot_run() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("f.mlir"), extract(0, "vector<2xi8>")).unwrap();
    let (status, _, errors) =
        lanefold(&folder, &["check", "f.mlir", "f.mlir", "--solver", "./no-such-solver"]);
    assert!(
        status == 1 && errors.starts_with("./no-such-solver: error: cannot run it as a solver"),
        "{errors}"
    );
}

#[test]
fn check_only_tests_what_needs_a_solver_if_none_is_installed() {
    let folder = TempDir::new().unwrap();
    for (name, op) in [("before", "arith.andi"), ("after", "arith.ori")] {
        fs::write(folder.path().join(name), function("%x: i8", &format!("%r = {op} %x, %x : i8"), "i8"))
            .unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanefold"));
    let output = command
        .current_dir(&folder)
        .env("PATH", folder.path())
        .args(["check", "before", "after"])
        .output()
        .unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"@f: tested on "), "{output:?}");
}

#[test]
fn fuzz_passes_on_lanefold_and_repeats_itself() {
    let folder = TempDir::new().unwrap();
    let run = |jobs| lanefold(&folder, &["fuzz", "--cases", "300", "--seed", "5", "--jobs", jobs]);
    let (status, report, errors) = run("1");
    assert!(status == 0 && report.starts_with("300 cases: ") && report.ends_with(" 0 failed\n"), "{report}");
    assert_eq!((run("3").1, errors), (report, String::new()));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn fuzz_explains_a_command_that_cannot_run() {
    let folder = TempDir::new().unwrap();
    let (status, _, errors) = lanefold(&folder, &["fuzz", "--against", "./no-such-folder --canonicalize"]);
    assert!(status == 1 && errors.starts_with("./no-such-folder: error: cannot run it"), "{errors}");
    assert_eq!(lanefold(&folder, &["fuzz", "--against", "'open"]).0, 2);
    assert_eq!(lanefold(&folder, &["fuzz", "--against", " "]).0, 2);
}

/// Faulty folders, made of standard tools.
#[cfg(unix)]
mod against {
    use super::*;

    /// The report, and the saved file of this name.
    #[track_caller]
    fn finds(command: &str, flags: &[&str], name: &str) -> (String, String) {
        let folder = TempDir::new().unwrap();
        let (status, report, _) =
            lanefold(&folder, &[&["fuzz", "--cases", "24", "--against", command], flags].concat());
        assert_eq!(status, 1, "{report}");
        let saved = fs::read_to_string(folder.path().join("findings").join(name))
            .unwrap_or_else(|_| panic!("{report}"));
        parse(&saved).verify().unwrap();
        (report, saved)
    }

    #[test]
    fn a_sound_filter_passes() {
        let (status, report, _) =
            lanefold(&TempDir::new().unwrap(), &["fuzz", "--cases", "40", "--against", "cat"]);
        assert!(status == 0 && report.starts_with("40 cases: "), "{report}");
    }

    #[test]
    fn a_miscompile_is_shrunk_and_grouped() {
        let swaps = r"sed -E 's/(vector.shuffle %[a0-9]+, %[a0-9]+ \[)[0-9]+/\1-1/'";
        let (report, saved) = finds(swaps, &[], "wrong-shuffle.mlir");
        assert!(
            report.starts_with("wrong: findings/wrong-shuffle.mlir (")
                && report.contains(" cases, shrunk to 1 op)"),
            "{report}"
        );
        assert!(saved.contains("// wrong: lane [0") && saved.contains("is now poison"), "{saved}");
    }

    #[test]
    fn a_crash_is_traced_to_its_op() {
        let dies =
            r#"sh -c 'text=$(cat); case "$text" in *vector.transpose*) kill -ABRT $$;; esac; echo "$text"'"#;
        assert!(finds(dies, &[], "crash-transpose.mlir").0.contains("shrunk to 1 op)"));
    }

    #[test]
    fn invalid_output_and_errors_are_invalid() {
        assert!(
            finds("sed s/vector.transpose/vector.extract/", &[], "invalid-transpose.mlir")
                .1
                .contains("in its output")
        );
        assert!(
            finds("false", &[], "invalid.mlir")
                .0
                .ends_with("1 case: 0 proved, 0 tested, 0 unknown, 1 failed\n")
        );
    }

    #[test]
    fn a_hang_is_cut_short() {
        finds("sleep 600", &["--timeout", "0.2"], "hang.mlir");
    }

    #[test]
    fn no_shell_sees_the_command() {
        let folder = TempDir::new().unwrap();
        lanefold(&folder, &["fuzz", "--cases", "1", "--against", "cat > redirected"]);
        assert!(!folder.path().join("redirected").exists());
    }
}
