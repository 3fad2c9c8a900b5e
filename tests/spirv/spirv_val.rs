//! The SPIR-V tests with the real `spirv-val` as their judge, and the output of `glslang` and `spirv-opt`
//! as further input. It needs those three and `spirv-as` on the `PATH`.

mod cases;
mod computed;
mod decorations;
mod folds;
mod properties;
mod support;
mod undefined;
mod unrolling;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use support::assemble::{assemble, moves};
use support::checked;

fn validate(words: &[u32]) -> Result<(), String> {
    filter(&["spirv-val", "--target-env", "spv1.6", "-"], &to_bytes(words)).map(drop)
}

/// What a command prints when it is given `input`.
fn filter(command: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut child = Command::new(command[0])
        .args(&command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {}: {error}", command[0]));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn files(folder: &str) -> impl Iterator<Item = std::path::PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/spirv").join(folder);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn our_assembler_and_verifier_agree_with_the_real_ones() {
    for path in files("cases") {
        let text = fs::read_to_string(&path).unwrap();
        let real = filter(&["spirv-as", "--target-env", "spv1.3", "-", "-o", "-"], text.as_bytes()).unwrap();
        let (real, ours) = (to_words(&real), assemble(&text).words);
        assert_eq!((real.len(), moves(&real)), (ours.len(), moves(&ours)), "{path:?}");
        assert_eq!(validate(&real).is_ok(), lanefold::verify_spirv(&real).is_ok(), "{path:?}");
        assert_eq!(validate(&real).is_ok(), validate(&ours).is_ok(), "{path:?}");
    }
}

#[test]
fn compiled_shaders_stay_valid_with_and_without_debug_info() {
    let (mut folded, mut unrolled) = (0, 0);
    for path in files("shaders") {
        for debug in ["-g0", "-g", "-gVS"] {
            let name = format!("{}{debug}.spv", path.file_name().unwrap().display());
            let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
            let [source, target] = [&path, &binary].map(|path| path.to_str().unwrap());
            filter(&["glslang", "-V", "--target-env", "vulkan1.2", debug, source, "-o", target], &[])
                .unwrap();
            let raw = fs::read(&binary).unwrap();
            let optimized = filter(&["spirv-opt", "-O", "-", "-o", "-"], &raw).unwrap();
            // Without `-O`, which would unroll them, loops get their phis from this pass.
            let in_ssa_form = filter(&["spirv-opt", "--ssa-rewrite", "-", "-o", "-"], &raw).unwrap();
            for input in [raw, optimized, in_ssa_form].map(|bytes| to_words(&bytes)) {
                println!("{target}");
                let output = checked(&input, false);
                folded += moves(&input) - moves(&output);
                unrolled += usize::from(checked(&input, true) != output);
            }
        }
    }
    assert!(folded > 100 && unrolled >= 9, "only {folded} moves folded and {unrolled} modules unrolled");
}
