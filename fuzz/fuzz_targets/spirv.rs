//! Any words are refused with the offset of a fault, or else become a valid fixed point with no more moves.
//!
//! It needs a few small `.spv` files in `fuzz/corpus/spirv` to get past the reader.

#![no_main]

use lanefold::{Canonicalizer, canonicalize_spirv, verify_spirv};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    if let Err(error) = verify_spirv(&words) {
        assert!(error.offset().is_some_and(|offset| offset <= words.len()), "{error}");
        return;
    }
    let (output, report) = Canonicalizer::new().run_spirv(&words).expect("the input is valid");
    assert!(report.after.moves <= report.before.moves);
    assert_eq!(canonicalize_spirv(&output), Ok(output));
    Canonicalizer::new().unroll(8).run_spirv(&words).expect("the input is valid");
});
