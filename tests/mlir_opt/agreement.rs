//! The verifier gives the verdict of `mlir-opt` on mutated programs, except where `docs/verifier.md` says.

use std::collections::BTreeMap;

use lanefold::{Constant, Error, Module, Op};

use crate::mutate::Mutator;
use crate::tool;

#[test]
fn verdicts_agree_on_mutated_programs() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut mutator = Mutator::new(number("MUTATION_SEED", 1) as u8);
    let programs: Vec<String> = (0..number("MUTATIONS", 10_000)).map(|_| mutator.program()).collect();
    let mut tally = BTreeMap::<&str, usize>::new();
    for (text, theirs) in programs.iter().zip(programs.chunks(256).flat_map(tool::verdicts)) {
        let ours = Module::parse(text).and_then(|module| module.verify().map(|()| module));
        let outcome = match (theirs, &ours) {
            (None, _) => "mlir-opt crashes",
            (Some(true), Ok(_)) => "both accept",
            (Some(false), Err(_)) => "both refuse",
            _ => listed_difference(text, &ours).unwrap_or_else(|| {
                println!(
                    "{text}\nours: {:?}\ntheirs: {:?}\n",
                    ours.as_ref().err(),
                    tool::run(&[], text).err()
                );
                "unlisted"
            }),
        };
        *tally.entry(outcome).or_default() += 1;
    }
    println!("{tally:#?}");
    assert_eq!(tally.get("unlisted"), None);
    assert!(tally["both accept"].min(tally["both refuse"]) > programs.len() / 5);
}

fn listed_difference(text: &str, ours: &Result<Module, Error>) -> Option<&'static str> {
    if matches!(ours, Err(error) if error.to_string().starts_with("invalid vector.insert: the position has")
        && error.to_string().ends_with("are given"))
    {
        return Some("an insert has index operands that its position does not name");
    }
    let first = ours.as_ref().ok()?.function("f")?.body().next()?;
    match first.op() {
        Op::Constant(Constant::Unknown(_)) => Some("the lanes of a constant are not decoded"),
        Op::Opaque if text.lines().count() == 4 => Some("the op is read as opaque"),
        _ => None,
    }
}
