//! Any text is refused with an error, or else becomes a valid fixed point that refines it.

#![no_main]

use lanefold::soundness::{Checker, Verdict};
use lanefold::{Canonicalizer, Module};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(before) = Module::parse(text) else { return };
    assert_eq!(before.to_string(), text);
    if before.verify().is_err() {
        return;
    }
    let canonical = |mut module: Module| {
        Canonicalizer::new().run(&mut module).expect("the input is valid");
        module.to_string()
    };
    let output = canonical(before.clone());
    if output == text {
        return;
    }
    let after = Module::parse(&*output).unwrap_or_else(|error| panic!("{error} in\n{output}"));
    for checked in Checker::new().trials(3).run(&before, &after).expect("the output is valid") {
        assert!(!matches!(checked.verdict, Verdict::Wrong(_)), "{}\n{output}", checked.verdict);
    }
    assert_eq!(canonical(after), output);
});
