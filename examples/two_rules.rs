//! Two rules that gain only together. Run it with `cargo run --example two_rules`.
//!
//! `x * 3` is `(x << 1) + x`, which costs more, so by itself that rule changes nothing. But its result stays in the
//! e-graph. There a second rule finds `(a + x) - x` in `x * 3 - x`, and one shift is left.

use lanefold::{Bits, Canonicalizer, Error, Expr, Function, Op, Rule, RuleKind, Term};

const TRIPLE: Rule = Rule {
    name: "triple",
    kind: RuleKind::Refinement,
    roots: &["arith.muli"],
    summary: "three times x is twice x and x again",
    apply: |product| {
        let (x, ty) = (product.arg(0), product.ty());
        let twice = Expr::op(lanewise(Function::ShlI), [x.into(), Expr::splat(Bits::ONE, ty)], ty);
        let is_triple = product.arg(1).splat_bits() == Some(&Bits::from(3_u64));
        is_triple.then(|| Expr::op(lanewise(Function::AddI), [twice, x.into()], ty))
    },
};

const TAKE_BACK: Rule = Rule {
    name: "take-back",
    kind: RuleKind::Refinement,
    roots: &["arith.subi"],
    summary: "what is added and then subtracted changes nothing",
    apply: take_back,
};

fn take_back(difference: Term) -> Option<Expr> {
    // This runs for each member of the operand's class, so it need not know about products.
    let (sum, x) = (difference.arg(0), difference.arg(1));
    let at = sum.args().position(|term| term == x).filter(|_| *sum.op() == lanewise(Function::AddI))?;
    Some(sum.arg(1 - at).into())
}

fn lanewise(function: Function) -> Op {
    Op::Lanewise(function.into())
}

fn main() -> Result<(), Error> {
    let text = "func.func @f(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %product = arith.muli %x, %three : i32
  %r = arith.subi %product, %x : i32
  return %r : i32
}";
    // The built-in rule that does what the second one does is left out, to show that it takes both.
    let base = Canonicalizer::new().disable_rule("cancelling-operand");
    for alone in [TRIPLE, TAKE_BACK] {
        assert_eq!(base.clone().rule(alone).run_text(text.to_owned())?.0, text);
    }
    let (folded, _) = base.rule(TRIPLE).rule(TAKE_BACK).run_text(text.to_owned())?;
    assert!(folded.contains("%r = arith.shli %x") && !folded.contains("muli"), "{folded}");
    println!("{folded}");
    Ok(())
}
