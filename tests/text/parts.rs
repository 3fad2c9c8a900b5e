//! A text of many functions is done in parts. It must give what one module gives.

use lanefold::{Canonicalizer, Error, Module};

/// Enough for three parts.
const FUNCTIONS: usize = 420;

/// Its result needs fresh names, of both kinds.
fn function(number: usize) -> String {
    format!(
        "func.func @f{number}(%v: !row, %w_{number}: !row) -> (vector<8xf32>, f32) {{
  %{number} = vector.interleave %v, %w_{number} : !row -> vector<8xf32> loc(#here)
  %w = vector.shuffle %{number}, %{number} [7, 1, 2, 2, 0, 3, 9, 4] : vector<8xf32>, vector<8xf32>
  %sum = arith.addf %v, %w_{number} : !row
  %x = vector.extract %sum[{}] : f32 from !row
  return %w, %x : vector<8xf32>, f32
}}\n",
        number % 4
    )
}

const ALIASES: &str = "#here = loc(\"a.py\":1:2)\n!row = vector<4xf32>\n";

/// All functions, with `middle` halfway through them.
fn functions(middle: &str) -> String {
    let run = |numbers: std::ops::Range<usize>| numbers.map(function).collect::<String>();
    run(0..FUNCTIONS / 2) + middle + &run(FUNCTIONS / 2..FUNCTIONS)
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

#[track_caller]
fn as_one_module(text: &str) -> Result<String, Error> {
    let whole = Module::parse(text).and_then(|mut module| {
        let report = Canonicalizer::new().run(&mut module)?;
        Ok((module.to_text(), report.before, report.after, report.rules_fired))
    });
    let in_parts = Canonicalizer::new().run_text(text.to_owned());
    let in_parts = in_parts.map(|(text, report)| (text, report.before, report.after, report.rules_fired));
    assert!(in_parts == whole, "{:?} and {:?}", in_parts.err(), whole.err());
    assert_eq!(Module::verify_text(text.to_owned()).err().as_ref(), whole.as_ref().err());
    whole.map(|(text, ..)| text)
}

#[test]
fn the_surroundings_of_the_functions_do_not_matter() {
    let body = indented(&functions("memref.global @g : memref<4xf32>\n"));
    for text in [
        format!("{ALIASES}{}", functions("")),
        format!("{ALIASES}module {{\n{body}}}\n#there = loc(unknown)").replace('\n', "\r\n"),
        format!("{ALIASES}\"builtin.module\"() ({{\n{body}}}) : () -> ()\n"),
    ] {
        let output = as_one_module(&text).unwrap();
        assert_eq!(output.matches("vector.interleave").count(), 0);
        assert_eq!(output.matches("func.func").count(), FUNCTIONS);
    }
}

#[test]
fn a_data_layout_holds_in_every_part() {
    let function = "func.func @f() -> index {
      %ones = arith.constant -1 : index
      %by = arith.constant 28 : index
      %top = arith.shrui %ones, %by : index
      return %top : index
    }\n";
    let (body, layout) = (function.repeat(3 * FUNCTIONS), "{dlti.dl_spec = #dlti.dl_spec<index = 32>}");
    for text in [
        format!("module attributes {layout} {{\n{body}}}\n"),
        format!("\"builtin.module\"() ({{\n{body}}}) {layout} : () -> ()\n"),
        format!("module {{\n \"builtin.module\"() ({{\n{body} }}) {layout} : () -> ()\n}}\n"),
    ] {
        assert!(as_one_module(&text).unwrap() == text);
    }
    assert!(!as_one_module(&format!("module {{\n{body}}}\n")).unwrap().contains("shrui"));
}

#[test]
fn what_stands_between_functions_is_seen_by_the_later_ones() {
    let (value, user) = ("%c = arith.constant 1 : i32\n", "\"test.use\"(%c) : (i32) -> ()\n");
    let before = format!("{ALIASES}{}{user}", functions(value));
    let after = format!("{ALIASES}{}{value}", functions(user));
    let unknown = format!("{ALIASES}{value}{}test.use @a %c\n", functions(""));
    for text in [before, after, unknown] {
        assert!(as_one_module(&text).unwrap().contains(value));
    }
    as_one_module(&format!("{ALIASES}module {{\n{}}}\n", functions("}\nmodule {\n"))).unwrap();
    as_one_module(&format!("{ALIASES}{}", functions(" !late = i32\n") + "func.func private @g(%a: !late)"))
        .unwrap();
    as_one_module(&format!("{ALIASES}test.outer {{\n{}}}\n", functions("^next:\n"))).unwrap();
}

#[test]
fn an_error_has_its_place_in_the_whole_text() {
    let line = ALIASES.lines().count() + 7 * FUNCTIONS / 2 + 1;
    for middle in ["func.func @bad() { %x = vector.step : vector<4xf32> return }\n", "}\n", " !row = i32\n"] {
        let error = as_one_module(&format!("{ALIASES}{}", functions(middle))).unwrap_err();
        assert_eq!(error.span().unwrap().line(), line, "{error}");
    }
    as_one_module(&format!("{ALIASES}module {{\n{}", functions(""))).unwrap_err();
}
