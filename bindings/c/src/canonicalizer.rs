//! Options, and runs on text and on SPIR-V.

use std::ffi::c_char;

use lanefold::{Canonicalizer, OptionInfo, OptionKind, Report, Threads};

use crate::error::{LanefoldError, call};
use crate::pointers::{self, LanefoldString, Owning, array, free, input};
use crate::report::{self, LanefoldFired, LanefoldReport};

/// A set of options. It remembers prices and recipes from run to run, so keep one.
pub struct LanefoldCanonicalizer(pub(crate) Canonicalizer);

/// An option, as the command has it in `--name=value`.
#[repr(C)]
pub struct LanefoldOption {
    /// Such as `target`.
    pub name: LanefoldString,
    /// Such as `llvm`. A switch takes `true` or `false`, and a list has commas.
    pub value: LanefoldString,
}

/// An option that there is. Its strings last as long as the process.
#[repr(C)]
pub struct LanefoldOptionInfo {
    /// Its name, which is empty beyond the last option.
    pub name: LanefoldString,
    /// What it does, in one line.
    pub summary: LanefoldString,
    /// The value that changes nothing.
    pub default_value: LanefoldString,
    /// Whether it takes a list.
    pub is_list: bool,
}

/// The result of a run on text or SPIR-V.
#[repr(C)]
pub struct LanefoldOutput {
    /// The module, followed by a zero.
    pub data: *const c_char,
    /// The number of its bytes, without that zero.
    pub size: usize,
    /// What the run did.
    pub report: LanefoldReport,
}

type OwnedOutput = Owning<LanefoldOutput, (Vec<u8>, Vec<LanefoldFired>)>;

/// The version of the library, such as `0.1.0`.
#[unsafe(no_mangle)]
pub extern "C" fn lanefold_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The option of this number, from 0.
#[unsafe(no_mangle)]
pub extern "C" fn lanefold_option_info(index: usize) -> LanefoldOptionInfo {
    let option = OptionInfo::ALL.get(index);
    let text = |field: fn(&OptionInfo) -> &'static str| option.map_or("", field).into();
    LanefoldOptionInfo {
        name: text(|it| it.name),
        summary: text(|it| it.summary),
        default_value: text(|it| it.default),
        is_list: option.is_some_and(|it| it.kind == OptionKind::Names),
    }
}

/// Makes a canonicalizer with these options, for `lanefold_canonicalizer_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_canonicalizer_new(
    options: *const LanefoldOption,
    option_count: usize,
    canonicalizer: *mut *mut LanefoldCanonicalizer,
) -> *mut LanefoldError {
    call(|| unsafe {
        let (out, mut made) = (pointers::output(canonicalizer, "canonicalizer")?, Canonicalizer::new());
        for option in array(options, option_count, "options")? {
            made = made.option(option.name.text("name")?, option.value.text("value")?)?;
        }
        out.write(Box::into_raw(Box::new(LanefoldCanonicalizer(made))));
        Ok(())
    })
}

/// Frees a canonicalizer. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_canonicalizer_free(canonicalizer: *mut LanefoldCanonicalizer) {
    unsafe { free(canonicalizer) }
}

/// Canonicalizes MLIR text. The output is for `lanefold_output_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_canonicalize_text(
    canonicalizer: *const LanefoldCanonicalizer,
    text: *const c_char,
    size: usize,
    threads: usize,
    output: *mut *mut LanefoldOutput,
) -> *mut LanefoldError {
    call(|| unsafe {
        let (canonicalizer, out) =
            (&input(canonicalizer, "canonicalizer")?.0, pointers::output(output, "output")?);
        let text = lanefold::text_of(array(text.cast(), size, "text")?)?.to_owned();
        let run = |it: &Canonicalizer| it.run_text(text);
        let (text, report) = Threads::at_most(threads).for_bytes(canonicalizer, size, run)?;
        out.write(owned(text.into_bytes(), &report));
        Ok(())
    })
}

/// Canonicalizes a binary SPIR-V module of `size` bytes. The output is for `lanefold_output_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_canonicalize_spirv(
    canonicalizer: *const LanefoldCanonicalizer,
    bytes: *const std::ffi::c_void,
    size: usize,
    threads: usize,
    output: *mut *mut LanefoldOutput,
) -> *mut LanefoldError {
    call(|| unsafe {
        let (canonicalizer, out) =
            (&input(canonicalizer, "canonicalizer")?.0, pointers::output(output, "output")?);
        let bytes = array(bytes.cast(), size, "bytes")?.to_vec();
        let run = move |it: &Canonicalizer| it.run_spirv_bytes(&bytes);
        let (bytes, report) = Threads::at_most(threads).for_bytes(canonicalizer, size, run)?;
        out.write(owned(bytes, &report));
        Ok(())
    })
}

/// Frees an output. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_output_free(output: *mut LanefoldOutput) {
    unsafe { OwnedOutput::free(output) }
}

fn owned(mut bytes: Vec<u8>, report: &Report) -> *mut LanefoldOutput {
    let (size, (report, fired)) = (bytes.len(), report::convert(report));
    bytes.push(0);
    OwnedOutput::into_view(LanefoldOutput { data: bytes.as_ptr().cast(), size, report }, (bytes, fired))
}
