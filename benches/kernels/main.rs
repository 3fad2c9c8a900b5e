//! `cargo bench --bench kernels`: how long kernels run on this machine after lanefold, and after mlir-opt's default and
//! tuned lowerings. It needs `mlir-opt-22` and `mlir-runner-22`.
//!
//! A word after `--` names the target, in place of the one that suits this machine.

mod kernels;
#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/mlir_opt/tool.rs"]
mod tool;

use std::collections::BTreeSet;

use lanefold::Canonicalizer;

use kernels::Kernel;

/// Each process times this many batches of calls, and the processes take this many turns.
const BATCHES: usize = 21;
const CALLS: usize = 1000;
const TURNS: usize = 3;
/// Each buffer has this many bytes.
const BYTES: usize = 1 << 14;

const TO_LLVM: &[&str] = &[
    "--pass-pipeline=builtin.module(convert-vector-to-scf{full-unroll}, expand-strided-metadata,\
    lower-affine, convert-scf-to-cf, convert-vector-to-llvm, convert-func-to-llvm{use-bare-ptr-memref-call-conv},\
    convert-to-llvm, reconcile-unrealized-casts)",
];

fn main() {
    let target = std::env::args()
        .skip(1)
        .find(|word| !word.starts_with('-'))
        .unwrap_or_else(|| own_target().to_owned());
    let canonicalizer =
        Canonicalizer::new().option("target", &target).unwrap_or_else(|error| panic!("{error}"));
    println!(
        "| Kernel | `--target {target}` | Default lowering | Tuned lowering | Times as fast |\n|---|---|---|---|---|"
    );
    let mut all_gains = Vec::new();
    for kernel in &kernels::all() {
        let [default, tuned] = ["eltwise", "shuffle_1d"].map(|transposes| lowered(kernel, transposes));
        let folded = canonicalizer.run_text(default.clone()).expect("a valid kernel").0;
        let [default, tuned] = [default, tuned].map(|text| mlir_opt(&["--canonicalize", "--cse"], &text));
        let [ours, default, tuned] = nanoseconds(kernel, [folded, default, tuned]);
        let gains = [default / ours, tuned / ours];
        println!(
            "| {} | {ours:.0} ns | {default:.0} ns | {tuned:.0} ns | {:.1}, {:.1} |",
            kernel.name, gains[0], gains[1]
        );
        all_gains.push(gains);
    }
    let [default, tuned] = [0, 1].map(|at| median(all_gains.iter().map(|gains| gains[at]).collect()));
    println!("| Median | | | | {default:.1}, {tuned:.1} |");
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

fn own_target() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    return if is_x86_feature_detected!("avx512bw") { "avx512" } else { "avx2" };
    #[cfg(not(target_arch = "x86_64"))]
    "neon"
}

fn mlir_opt(flags: &[&str], text: &str) -> String {
    tool::run(flags, text).unwrap_or_else(|messages| panic!("{messages}"))
}

/// A module with the function `@kernel`, after MLIR's own lowering of its vector ops.
fn lowered(Kernel { input, output, body, .. }: &Kernel, transposes: &str) -> String {
    let numbers: BTreeSet<u32> = body
        .split("%c")
        .filter_map(|rest| rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok())
        .collect();
    let constants: String = numbers.iter().map(|n| format!("%c{n} = arith.constant {n} : index\n")).collect();
    let text = format!(
        "func.func @kernel(%in: memref<{input}> {{llvm.noalias}}, %out: memref<{output}> {{llvm.noalias}})
           attributes {{no_inline}} {{\n{constants}{body}\nreturn\n}}
         module attributes {{transform.with_named_sequence}} {{
           transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
             %f = transform.structured.match ops{{[\"func.func\"]}} in %root : (!transform.any_op) -> !transform.any_op
             transform.apply_patterns to %f {{
               transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 1 full_unroll = true
               transform.apply_patterns.vector.lower_transfer max_transfer_rank = 1
               transform.apply_patterns.vector.lower_scan
               transform.apply_patterns.vector.lower_transpose lowering_strategy = {transposes}
               transform.apply_patterns.vector.lower_interleave
               transform.apply_patterns.vector.lower_shape_cast
             }} : !transform.any_op
             transform.yield
           }}
         }}"
    );
    mlir_opt(&["--transform-interpreter", "--test-transform-dialect-erase-schedule"], &text)
}

/// The median time of a call of each version, all of which must leave the same bytes.
fn nanoseconds<const N: usize>(kernel: &Kernel, versions: [String; N]) -> [f64; N] {
    let driver =
        include_str!("driver.mlir").replace("INPUT", &kernel.input).replace("OUTPUT", &kernel.output);
    let driver = [("BATCHES", BATCHES), ("CALLS", CALLS), ("BYTES", BYTES)]
        .iter()
        .fold(driver, |text, (name, number)| text.replace(name, &number.to_string()));
    let programs = versions.map(|module| {
        let (start, _) = module.trim_end().rsplit_once('}').expect("a module");
        mlir_opt(TO_LLVM, &format!("{start}{driver}}}"))
    });
    let (mut times, mut digests) = ([const { Vec::new() }; N], BTreeSet::new());
    for _ in 0..TURNS {
        for (program, times) in programs.iter().zip(&mut times) {
            let printed = tool::execute(&["-O2"], program).expect("a kernel that runs");
            let (seconds, digest) = printed.trim_end().rsplit_once('\n').expect("times and a digest");
            times.extend(
                seconds.lines().map(|line| line.parse::<f64>().expect("a time") * 1e9 / CALLS as f64),
            );
            digests.insert(digest.to_owned());
        }
    }
    assert!(digests.len() == 1, "the versions of {} give different results", kernel.name);
    times.map(median)
}
