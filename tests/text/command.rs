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
fn a_pass_flag_drops_comments() {
    let kept = "x.y \"http://a\" {b = #x.z<c://d>} : () -> !x.t<\"//\">";
    let input =
        format!("// RUN: this\n  // CHECK: nonsense\n{kept} // why\n// -----\n{FOLDABLE}\t// the end");
    for flags in [
        &["--canonicalize"][..],
        &["-cse"],
        &["-canonicalize=top-down=true region-simplify=disabled"],
        &["--canonicalize="],
        &["-pass-pipeline=builtin.module(func.func(canonicalize,cse))"],
        &[
            "-pass-pipeline",
            " builtin.module( any( cse ) ,canonicalize {a={b,c} d=\"},(\"} , func.func( ) ) ",
        ],
        &["-p", "canonicalize"],
    ] {
        assert_eq!(run(flags, &input), quietly(&format!("{kept}\n{FOLDED}")), "{flags:?}");
    }
    assert_eq!(run(&["-allow-unregistered-dialect"], &input), quietly(&input.replace(FOLDABLE, FOLDED)));
    assert_eq!(run(&["-cse"], "// a\r\nx.y // b\r\n// c\r\nx.z\r\n"), quietly("x.y\r\nx.z\r\n"));
}

#[test]
fn separators_outlive_the_comments() {
    let input = "// a\n// -----\nx.a // -----\n// b\nx.b\n  // ----- c\n// ------\nx.c\n// -----";
    let output = "// -----\nx.a\n// -----\nx.b\n// -----\nx.c\n// -----\n";
    assert_eq!(run(&["-split-input-file", "-canonicalize"], input), quietly(output));
}

#[test]
fn a_pipeline_is_refused_for_its_first_fault() {
    for (pipeline, cause) in [
        ("builtin.module(cse, func.func(canonicalize{a=1}, inline{b=2}), sccp)", "no pass `inline`"),
        ("builtin.module(canonicalize-more)", "no pass `canonicalize-more`"),
        ("builtin.module(cse", "expected `,` or `)` at its end"),
        ("builtin.module(cse))", "expected `,` before `)`"),
        ("builtin.module(cse,)", "expected the name of a pass before `)`"),
        ("builtin.module(cse{a)", "a `{` or a quote is not closed"),
        ("", "expected the name of a pass at its end"),
    ] {
        let done = run(&["--pass-pipeline", pipeline], FOLDABLE);
        assert!(done.status == 2 && done.output.is_empty() && done.messages.contains(cause), "{done:?}");
    }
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
