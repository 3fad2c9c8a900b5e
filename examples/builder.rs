//! A compiler's use of lanefold without text: build a function, canonicalize it, and read the ops back.
//!
//! Run it with `cargo run --example builder`.

use std::collections::HashMap;

use lanefold::{Builder, Canonicalizer, Error, Op, Type};

fn main() -> Result<(), Error> {
    let row = Type::fixed(&[4], Type::f32());
    let mut builder = Builder::new();
    let source = builder.function("reverse", &[row])?[0];

    // Reverse the lanes one at a time, as a naive front end would.
    let mut reversed = builder.op(Op::Poison, &[], row)?;
    for at in 0..4 {
        let lane = builder.extract(source, &[3 - at])?;
        reversed = builder.insert(lane, reversed, &[at])?;
    }

    // A mistake is refused at the call that makes it, and adds nothing.
    if let Err(error) = builder.extract(source, &[4]) {
        println!("refused: {error}\n");
    }

    // The compiler's own ops are opaque. Their handles lead back to whatever it knows about them.
    let send = builder.opaque("acme.send", "port = 7", &[reversed], &[])?;
    let notes = HashMap::from([(send, "sends on port 7")]);
    builder.ret(&[])?;

    let mut module = builder.finish()?;
    Canonicalizer::new().run(&mut module)?;

    for op in module.ops().flat_map(|function| function.body()) {
        match op.op() {
            Op::Shuffle(mask) => println!("a shuffle by {mask:?}"),
            Op::Opaque => println!("{}: {}", op.name(), notes.get(&op.origin()).unwrap_or(&"no notes")),
            other => println!("{}", other.name()),
        }
    }
    println!("\n{module}");
    Ok(())
}
