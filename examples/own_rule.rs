//! A rule of your own: `x * 2.0` is `x + x`. Run it with `cargo run --example own_rule`.

use lanefold::{
    Bits, Canonicalizer, Error, Expr, Function, Lanewise, Module, Op, Rule, RuleKind, Term, Type,
};

const DOUBLING: Rule = Rule {
    name: "doubling",
    // Both sides have the same bits, and both are poison exactly where `x` is.
    kind: RuleKind::Equality,
    roots: &["arith.mulf"],
    summary: "twice x is x + x",
    apply: doubling,
};

fn doubling(product: Term) -> Option<Expr> {
    let Op::Lanewise(Lanewise { flags, .. }) = *product.op() else { return None };
    let is_two =
        |term: Term| term.ty().element() == Type::f32() && term.splat_bits() == Some(&Bits::from(2.0_f32));
    // The operands of a commutative op come in either order.
    let x = product.arg(1 - product.args().position(is_two)?);
    Some(Expr::op(Op::Lanewise(Lanewise { function: Function::AddF, flags }), [x, x], product.ty()))
}

fn main() -> Result<(), Error> {
    let mut module = Module::parse(
        "func.func @f(%x: vector<4xf32>) -> vector<4xf32> {
  %two = arith.constant 2.0 : f32
  %twos = vector.broadcast %two : f32 to vector<4xf32>
  %r = arith.mulf %twos, %x : vector<4xf32>
  return %r : vector<4xf32>
}",
    )?;
    let report = Canonicalizer::new().rule(DOUBLING).explain(true).run(&mut module)?;
    assert_eq!(report.rules_fired["doubling"], 1);
    println!("{module}");
    report.explanations.iter().for_each(|explanation| println!("{explanation}"));
    Ok(())
}
