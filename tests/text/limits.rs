//! Input past a limit is refused, and below one nothing overflows the stack.

use lanefold::{Error, canonicalize};

use crate::support::verified;

#[track_caller]
fn check_limit(text: impl Fn(usize) -> String, most: usize) {
    assert_eq!(canonicalize(&text(most)).err(), None);
    assert!(matches!(verified(&text(most + 1)), Err(Error::Limit { span: Some(_), .. })));
}

fn typed(ty: String) -> String {
    format!("%p = ub.poison : {ty}\nx.use %p")
}

#[test]
fn regions_nest_10_000_deep() {
    let nest =
        |depth| format!("%v = vector.vscale\n{}x.use %v\n{}", "x.y {\n".repeat(depth), "}\n".repeat(depth));
    check_limit(nest, 10_000);
}

#[test]
fn types_have_limits() {
    check_limit(|rank| typed(format!("vector<{}i8>", "1x".repeat(rank))), 64);
    check_limit(|width| typed(format!("i{width}")), 16_777_215);
    check_limit(|depth| typed(format!("{}i8{}", "memref<".repeat(depth), ">".repeat(depth))), 32);
    check_limit(|rank| typed(format!("vector<{}i8>", "2x".repeat(rank))), 62);
}

#[test]
fn a_few_bytes_cannot_ask_for_much_memory() {
    let doublings = String::from_iter((0..60).map(|at| format!("!t{} = tuple<!t{at}, !t{at}>\n", at + 1)));
    for text in [
        format!("!t0 = i8\n{doublings}"),
        "%x:4000000000 = x.y".to_owned(),
        "%v = x.y\nvector.to_elements %v : vector<4000000000xi8>".to_owned(),
    ] {
        assert!(matches!(verified(&text), Err(Error::Limit { .. })), "{text}");
    }
}

#[test]
fn brackets_and_comments_have_no_limit() {
    let (open, close) = ("[".repeat(200_000), "]".repeat(200_000));
    let text =
        format!("#a = {open}{close}\nx.y {open}{close} : !x.t<{open}{close}>\n{}", "// \n".repeat(200_000));
    assert_eq!(canonicalize(&text), Ok(text));
}

#[test]
fn a_constant_too_wide_to_decode_is_kept() {
    let text = format!("%c = arith.constant {} : i16777215\nx.use %c", "7".repeat(1_000_000));
    assert_eq!(canonicalize(&text), Ok(text));
}
