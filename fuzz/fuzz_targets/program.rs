//! The bytes steer the generator of valid programs, after one that picks the target and options.

#![no_main]

use lanefold::soundness::Program;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [options, choices @ ..] = bytes
        && let Some(failure) = Program::from_choices(choices).failure(u64::from(*options))
    {
        panic!("{failure}");
    }
});
