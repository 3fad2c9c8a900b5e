//! The command as a filter.

use std::io::Write;

use crate::support::*;

#[test]
fn it_stands_in_for_mlir_opt() {
    for flags in
        [&[][..], &["-"], &["-o", "-"], &["-canonicalize", "--cse", "-cse", "-allow-unregistered-dialect"]]
    {
        assert_eq!(run(flags, FOLDABLE), quietly(FOLDED));
    }
    assert_eq!(run(&[], ""), quietly(""));
}

#[test]
fn verify_prints_nothing() {
    assert_eq!(run(&["verify"], FOLDABLE), quietly(""));
    assert_eq!(run(&["verify", "-"], "%x = vector.step : f32").status, 1);
}

#[test]
fn modules_keep_their_separators_and_their_order_across_threads() {
    let joined =
        |text: &str| String::from_iter((0..400).map(|case| format!("{text}\n// ----- \n// {case}\n")));
    assert_eq!(run(&["-split-input-file"], joined(FOLDABLE)), quietly(&joined(FOLDED)));
}

#[test]
fn each_refused_module_is_reported_at_its_line_in_the_file() {
    let done = run(&["--split-input-file"], format!("x.y %a\n// -----\n{FOLDED}// -----\n\t%b = = "));
    assert_eq!((done.status, &*done.output), (1, ""));
    insta::assert_snapshot!(done.messages, @r#"
    <stdin>:1:5: error: %a is never defined
      |
    1 | x.y %a
      |     ^^
    <stdin>:8:7: error: expected the name of an operation, but found `=`
      |
    8 |     %b = = 
      |          ^
    "#);
}

#[test]
fn files_as_editors_save_them_fold_alike() {
    let forms: [fn(&str) -> String; 5] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace("  ", "\t"),
        |text| text.trim_end().to_owned(),
        |text| format!("\u{feff}{text}"),
    ];
    for form in forms {
        assert_eq!(run(&[], form(FOLDABLE)), quietly(&form(FOLDED)));
    }
}

#[test]
fn what_is_not_text_is_named() {
    let first_line = |input: &[u8]| {
        let done = run(&[], input);
        assert_eq!(done.status, 1);
        done.messages.lines().next().unwrap().to_owned()
    };
    assert_eq!(first_line(b"x.y\n// caf\xE9\n"), "<stdin>:2:7: error: the input is not valid UTF-8");
    assert!(first_line(b"ML\xEFR\x0DMLIR").contains("bytecode; convert it to text with `mlir-opt"));
}

#[test]
fn bad_usage_exits_with_2() {
    for flags in [&["--no-such-flag"][..], &["a.mlir", "b.mlir"], &["--in-place"], &["--diff", "-o", "out"]] {
        let done = run(flags, "");
        assert_eq!((done.status, &*done.output), (2, ""), "{flags:?}");
    }
}

#[test]
fn a_closed_pipe_is_an_error() {
    let mut child = command(&[]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(FOLDABLE.as_bytes()).unwrap();
    let done = Run::from(child.wait_with_output().unwrap());
    assert!(done.status == 1 && done.messages.starts_with("<stdout>: error: cannot write it"), "{done:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let mut child = command(&[]).stdout(std::fs::File::create("/dev/full").unwrap()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(FOLDABLE.as_bytes()).unwrap();
    let done = Run::from(child.wait_with_output().unwrap());
    assert!(done.status == 1 && done.messages.contains("No space left"), "{done:?}");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(&["completions", shell], "").output.contains("split-input-file"), "{shell}");
    }
}
