//! The table of a CPU of your own, which steers what is built.
//!
//! Run it with `cargo run --example own_cpu`.

use lanefold::{Canonicalizer, Cpu, Type};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sse2 = Cpu::parse(include_str!("sse2.toml"))?;
    assert_eq!(sse2.pattern(&[3, 1, 4, 4], Type::f32()), Some("shufps"));

    let (folded, _) = Canonicalizer::new().target(sse2).run_text(include_str!("tile.mlir").to_owned())?;
    assert!(!folded.contains("vector.reduction"));
    print!("{folded}");
    Ok(())
}
