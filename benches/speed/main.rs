//! `cargo bench`: lanefold beside mlir-opt's canonicalize and cse, through each interface, and at scale.
//!
//! Words after `--` pick tables (`versus`, `interfaces`, `scaling`) and workloads, or name `.mlir` files to
//! measure in their place. The workloads are left in `target/tmp`.

mod built;
mod measure;
mod written;

use lanefold::{Canonicalizer, Error, Module};

use measure::{moves, output, peak_megabytes, process_seconds, seconds};

const LANEFOLD: &str = env!("CARGO_BIN_EXE_lanefold");
/// Its passes run on the functions side by side, which is mlir-opt at its best.
const PEER: [&str; 3] = [
    "mlir-opt-22",
    "--allow-unregistered-dialect",
    "--pass-pipeline=builtin.module(func.func(canonicalize,cse))",
];
const TABLES: [&str; 3] = ["versus", "interfaces", "scaling"];

#[derive(Clone, Copy)]
enum Maker {
    Built(fn(usize) -> Result<Module, Error>),
    Written(fn(usize) -> String),
}

const WORKLOADS: [(&str, usize, Maker); 12] = [
    ("five-ops", 5, Maker::Written(written::five_ops)),
    ("small-functions", 150_000, Maker::Built(built::small_functions)),
    ("one-graph", 200_000, Maker::Built(built::one_graph)),
    ("insert-chain", 60_000, Maker::Built(built::insert_chain)),
    ("scalar-transposes", 100_000, Maker::Built(built::scalar_transposes)),
    ("unrolled-matmul", 100_000, Maker::Written(written::unrolled_matmul)),
    ("arithmetic-chain", 100_000, Maker::Written(written::arithmetic_chain)),
    ("many-blocks", 30_000, Maker::Written(written::many_blocks)),
    ("wide-constants", 1_000_000, Maker::Written(written::wide_constants)),
    ("deep-regions", 100_000, Maker::Written(written::deep_regions)),
    ("other-dialects", 200_000, Maker::Written(written::other_dialects)),
    ("lane-loops", 50_000, Maker::Written(written::lane_loops)),
];

/// Writes a workload to a file, and returns the file's path.
fn write(name: &str, size: usize, maker: Maker) -> String {
    let text = match maker {
        Maker::Built(build) => build(size).expect("a valid module").to_string(),
        Maker::Written(write) => write(size),
    };
    let path = format!("{}/{name}-{size}.mlir", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).expect("a writable target folder");
    path
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_picked = |name: &str, all: &[&str]| {
        words.iter().any(|word| word == name) || !words.iter().any(|word| all.contains(&&**word))
    };
    let files: Vec<&String> = words.iter().filter(|word| word.ends_with(".mlir")).collect();
    if !files.is_empty() {
        return versus(files.into_iter().map(|file| (&**file, file.clone())));
    }
    let workloads =
        WORKLOADS.into_iter().filter(|(name, ..)| is_picked(name, &WORKLOADS.map(|(name, ..)| name)));
    if is_picked("versus", &TABLES) {
        versus(workloads.clone().map(|(name, size, maker)| (name, write(name, size, maker))));
    }
    if is_picked("interfaces", &TABLES) {
        header(&[
            "Workload",
            "generic",
            "llvm",
            "spirv",
            "avx2",
            "single-fold",
            "unroll",
            "verify",
            "check",
            "text API",
            "builder API",
        ]);
        workloads.clone().for_each(interfaces);
    }
    if is_picked("scaling", &TABLES) {
        header(&["Workload", "Size", "Time", "Time at 10x the size", "Ratio", "Peak MB at 10x"]);
        for (name, size, maker) in workloads.filter(|&(_, size, _)| size > 5) {
            let [small, large] = [size, 10 * size].map(|size| write(name, size, maker));
            let memory =
                peak_megabytes(&[LANEFOLD, &large]).map_or("-".to_owned(), |megabytes| megabytes.to_string());
            let [small, large] = process_seconds([&[LANEFOLD, &small], &[LANEFOLD, &large]]);
            println!("| {name} | {size} | {} | {} | {:.1} | {memory} |", ms(small), ms(large), large / small);
        }
    }
}

fn header(titles: &[&str]) {
    println!("\n| {} |\n|{}", titles.join(" | "), "---|".repeat(titles.len()));
}

fn ms(seconds: f64) -> String {
    format!("{:.*} ms", if seconds < 0.001 { 2 } else { usize::from(seconds < 0.01) }, seconds * 1e3)
}

fn versus<'n>(files: impl Iterator<Item = (&'n str, String)>) {
    header(&[
        "Workload",
        "lanefold",
        "mlir-opt",
        "Speed-up",
        "Peak MB, ours / theirs",
        "Moves in / ours / theirs",
    ]);
    let shown = |number: Option<u64>| number.map_or("-".to_owned(), |number| number.to_string());
    for (name, file) in files {
        let (ours, theirs) = ([LANEFOLD, &file], [&PEER[..], &[&file]].concat());
        let texts = [std::fs::read_to_string(&file).ok(), output(&ours), output(&theirs)];
        let (time, peer_time) = if texts[2].is_some() {
            let [time, peer_time] = process_seconds([&ours, &theirs]);
            (time, Some(peer_time))
        } else {
            (process_seconds([&ours])[0], None)
        };
        let (peer, ratio) =
            peer_time.map_or(("-".into(), "-".into()), |peer| (ms(peer), format!("{:.1}x", peer / time)));
        let memory =
            [peak_megabytes(&ours), peer_time.and_then(|_| peak_megabytes(&theirs))].map(shown).join(" / ");
        let moves = texts.map(|text| shown(text.map(|text| moves(&text) as u64))).join(" / ");
        println!("| {name} | {} | {peer} | {ratio} | {memory} | {moves} |", ms(time));
    }
}

fn interfaces((name, size, maker): (&str, usize, Maker)) {
    let file = write(name, size, maker);
    let (text, folded) = (std::fs::read_to_string(&file).expect("the workload"), format!("{file}.out"));
    output(&[LANEFOLD, &file, "-o", &folded]).expect("a valid workload");
    let options = [
        "--target=generic",
        "--target=llvm",
        "--target=spirv",
        "--target=avx2",
        "--single-fold",
        "--unroll",
        "verify",
    ];
    let mut cells: Vec<String> =
        options.iter().map(|option| ms(process_seconds([&[LANEFOLD, option, &file]])[0])).collect();
    // Its exit status is a verdict, and "unknown" takes time too.
    cells.push(ms(seconds(|| output(&[LANEFOLD, "check", "--no-solver", &file, &folded]))));
    cells.push(ms(seconds(|| lanefold::canonicalize(&text).expect("a valid workload"))));
    cells.push(match maker {
        Maker::Built(build) => {
            ms(seconds(|| Canonicalizer::new().run(&mut build(size).expect("a valid module"))))
        }
        Maker::Written(_) => "-".to_owned(),
    });
    println!("| {name} | {} |", cells.join(" | "));
}
