//! Holds the tables of the CPUs against `llc-22` and `llvm-mca-22`, on sampled shuffles of two registers.

use fastrand::Rng;
use lanefold::{Cost, Cpu, Op, Position, Target, Type};

use crate::tool;

const SAMPLES: usize = 600;

struct Sample {
    mask: Vec<i64>,
    bits: u32,
    price: Cost,
    pattern: Option<String>,
    /// Its instructions, but for those that only fetch a control or copy a register.
    work: Vec<String>,
}

/// Masks in the styles that CPUs have instructions for, at any granularity, and some in none.
fn mask(rng: &mut Rng, lanes: usize) -> Vec<i64> {
    let unit = 1 << rng.u32(..lanes.ilog2());
    let span = unit << rng.u32(1..=(lanes / unit).ilog2());
    let (units, (style, half, shift)) = (span / unit, (rng.u8(..9), rng.usize(..2), rng.usize(..)));
    let mut pick = |at: usize| match style {
        0 => (at % 2, half * units / 2 + at / 2),
        1 => (2 * at / units, (2 * at + half) % units),
        2 => (at % 2, at - at % 2 + half),
        3 => ((at + shift % units) / units, (at + shift % units) % units),
        4 => (0, shift % units),
        5 => (rng.usize(..2), at),
        6 => (0, rng.usize(..units)),
        7 => (2 * at / units, rng.usize(..units)),
        _ => (rng.usize(..2), rng.usize(..units)),
    };
    let picks: Vec<(usize, usize)> = (0..units).map(&mut pick).collect();
    let lane = |at: usize| {
        let (side, from) = picks[at % span / unit];
        (side * lanes + at - at % span + from * unit + at % unit) as i64
    };
    (0..lanes).map(lane).collect()
}

fn samples(cpu: &Cpu, register_bits: u32, machine: &[&str]) -> Vec<Sample> {
    let mut rng = Rng::with_seed(u64::from(register_bits));
    let sample = |_| {
        let bits = 8 << rng.u32(..4);
        let (mask, element) = (mask(&mut rng, (register_bits / bits) as usize), Type::int(bits));
        let ty = Type::fixed(&[mask.len() as u64], element);
        let price = cpu.price(&Op::Shuffle(mask[..].into()), &[ty, ty], ty);
        Sample {
            pattern: cpu.pattern(&mask, element).map(str::to_owned),
            mask,
            bits,
            price,
            work: Vec::new(),
        }
    };
    let mut samples: Vec<Sample> = (0..SAMPLES).map(sample).collect();
    let function = |(number, Sample { mask, bits, .. }): (usize, &Sample)| {
        let (ty, mask) = (
            format!("<{} x i{bits}>", mask.len()),
            mask.iter().map(|it| format!("i32 {it}")).collect::<Vec<_>>(),
        );
        format!(
            "define {ty} @f{number}({ty} %a, {ty} %b) {{
               %r = shufflevector {ty} %a, {ty} %b, <{} x i32> <{}>
               ret {ty} %r\n}}\n",
            mask.len(),
            mask.join(", ")
        )
    };
    let assembly = tool::llvm("llc", machine, &samples.iter().enumerate().map(function).collect::<String>());
    for (sample, code) in samples.iter_mut().zip(assembly.split(".cfi_startproc").skip(1)) {
        let lines = code
            .lines()
            .filter_map(|line| line.strip_prefix('\t'))
            .take_while(|line| !line.starts_with("ret"));
        sample.work = lines.filter(|line| !is_preparation(line)).map(str::to_owned).collect();
    }
    samples
}

fn is_preparation(line: &str) -> bool {
    let name = line.split_whitespace().next().unwrap_or_default();
    let is_copy = ["vmovaps", "vmovapd", "vmovdqa", "vmovdqa64"].contains(&name) && !line.contains('{')
        || name == "mov" && line.contains(".16b");
    let fetches = line.contains("(%rip)") && (name.contains("broadcast") || name.starts_with("vpmov"));
    let sets_mask = name.starts_with("kmov") || ["movb", "movw", "movl", "movq", "movabsq"].contains(&name);
    is_copy || fetches || sets_mask || ["adrp", "ldr"].contains(&name)
}

/// The cycles that the work of each sample keeps the busiest unit busy.
fn throughputs(samples: &[&Sample], machine: &[&str]) -> Vec<f64> {
    let region = |sample: &&Sample| format!("# LLVM-MCA-BEGIN\n{}\n# LLVM-MCA-END\n", sample.work.join("\n"));
    let flags = [machine, &["-all-views=false", "-summary-view", "-iterations=1"]].concat();
    let report = tool::llvm("llvm-mca", &flags, &samples.iter().map(region).collect::<String>());
    report.lines().filter_map(|line| line.strip_prefix("Block RThroughput: ")?.parse().ok()).collect()
}

#[track_caller]
fn check(cpu: &Cpu, register_bits: u32, machine: &[&str]) {
    let samples = samples(cpu, register_bits, machine);
    let samples: Vec<&Sample> = samples.iter().filter(|sample| !sample.work.is_empty()).collect();
    let register = Type::fixed(&[(register_bits / 32).into()], Type::int(32));
    let unit = cpu.price(&Op::Extract(Position::at(&[1])), &[register], Type::int(32));
    let describe = |it: &&Sample| format!("i{} {:?}, {:?}: {:?}\n", it.bits, it.mask, it.pattern, it.work);
    let faults = |is_wrong: &dyn Fn(&Sample) -> bool| {
        samples.iter().filter(|it| is_wrong(it)).map(describe).collect::<Vec<_>>()
    };

    // LLVM often prefers instructions that need no control to one that does, and the price must allow for that.
    let too_cheap = faults(&|it| it.pattern.is_some() && unit * it.work.len() as u64 > it.price + unit);
    assert!(too_cheap.is_empty(), "these take more instructions than they cost:\n{}", too_cheap.concat());
    let missing = faults(&|it| it.pattern.is_none() && it.work.len() == 1);
    assert!(
        missing.len() * 50 < samples.len(),
        "the table lacks too many instructions:\n{}",
        missing.concat()
    );

    let cycles = throughputs(&samples, machine);
    assert_eq!(cycles.len(), samples.len());
    let (mut agreeing, mut opposed) = (0, 0);
    for (a, slow) in samples.iter().zip(&cycles) {
        for (b, _) in samples.iter().zip(&cycles).filter(|&(_, quick)| quick < slow) {
            agreeing += usize::from(b.price < a.price);
            opposed += usize::from(b.price > a.price);
        }
    }
    assert!(
        opposed * 10 < agreeing,
        "llvm-mca orders {opposed} pairs against their prices, and {agreeing} with them"
    );
}

#[test]
fn avx2_agrees_with_llvm() {
    check(&Cpu::avx2(), 256, &["-mtriple=x86_64-linux-gnu", "-mcpu=x86-64-v3"]);
}

#[test]
fn avx512_agrees_with_llvm() {
    check(&Cpu::avx512(), 512, &["-mtriple=x86_64-linux-gnu", "-mcpu=x86-64-v4"]);
}

#[test]
fn neon_agrees_with_llvm() {
    check(&Cpu::neon(), 128, &["-mtriple=aarch64-linux-gnu", "-mcpu=neoverse-n2"]);
}
