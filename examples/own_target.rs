//! A cost model of your own, for a machine with slow shuffles and no transposes.
//!
//! Run it with `cargo run --example own_target`.

use lanefold::{Canonicalizer, Cost, Error, Generic, Module, Op, Target, Type};

struct SlowShuffles;

impl Target for SlowShuffles {
    fn price(&self, op: &Op, operands: &[Type], result: Type) -> Cost {
        let plain = Generic.price(op, operands, result);
        if matches!(op, Op::Shuffle(_)) { plain * 5 } else { plain }
    }

    fn may_introduce(&self, op: &Op, operands: &[Type], result: Type) -> bool {
        !matches!(op, Op::Transpose(_)) && Generic.may_introduce(op, operands, result)
    }
}

fn main() -> Result<(), Error> {
    for (canonicalizer, has_shuffle) in
        [(Canonicalizer::new(), true), (Canonicalizer::new().target(SlowShuffles), false)]
    {
        let mut module = Module::parse(include_str!("swap.mlir"))?;
        canonicalizer.run(&mut module)?;
        assert_eq!(module.to_string().contains("vector.shuffle"), has_shuffle);
        println!("{module}");
    }
    Ok(())
}
