//! Counts the composite instructions of SPIR-V modules before and after, and times the library on them.
//!
//! ```sh
//! cargo run --release --example spirv_savings -- shaders/*.spv
//! ```

use std::time::{Duration, Instant};

use lanefold::Canonicalizer;

fn main() -> std::io::Result<()> {
    let (mut before, mut after, mut time) = (0, 0, Duration::ZERO);
    let (mut modules, mut identical, mut larger) = (0, 0, 0);
    for path in std::env::args_os().skip(1) {
        let bytes = std::fs::read(&path)?;
        let input: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let start = Instant::now();
        let result = Canonicalizer::new().run_spirv(&input);
        time += start.elapsed();
        match result {
            Ok((output, report)) => {
                modules += 1;
                identical += usize::from(output == input);
                larger += usize::from(report.after.moves > report.before.moves);
                (before, after) = (before + report.before.moves, after + report.after.moves);
            }
            Err(error) => eprintln!("{}: {error}", path.display()),
        }
    }
    println!("{modules} modules in {time:.0?}: {identical} come back identical, {larger} with more moves");
    println!("{before} moves become {after}: {:.1}% fewer", 100.0 - 100.0 * after as f64 / before as f64);
    Ok(())
}
