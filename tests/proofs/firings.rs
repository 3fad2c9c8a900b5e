//! Gathers the firings of each rule, and picks those that differ most.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use lanefold::soundness::{Firing, Program};
use lanefold::{Canonicalizer, Module};
use rayon::prelude::*;

/// Each snapshot is also tried with these lanes in the place of its own.
const RETYPINGS: [[(&str, &str); 2]; 3] =
    [[("i32", "i8"), ("f32", "f16")], [("i32", "i64"), ("f32", "f64")], [("i8", "i16"), ("f32", "bf16")]];
/// A firing with more lanes in all its values is picked only if its rule has no others.
const FEW_LANES: u64 = 400;

/// The valid modules among the snapshots in these folders, their retypings, and the generated programs of these seeds.
pub fn modules(folders: &[&str], seeds: Range<u64>) -> Vec<Module> {
    let snapshots = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
    let files = folders.iter().flat_map(|folder| fs::read_dir(snapshots.join(folder)).unwrap());
    let paths: BTreeSet<_> = files.map(|entry| entry.unwrap().path()).collect();
    let mut texts = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == "mlir")) {
        let text = fs::read_to_string(path).unwrap();
        texts.extend(
            RETYPINGS
                .map(|changes| changes.iter().fold(text.clone(), |text, (old, new)| text.replace(old, new))),
        );
        texts.push(text);
    }
    texts.extend(seeds.map(|seed| Program::generate(seed).to_string()));
    texts
        .into_par_iter()
        .filter_map(|text| Module::parse(text).ok().filter(|module| module.verify().is_ok()))
        .collect()
}

/// Up to `most` firings for each rule.
pub fn by_rule(
    canonicalizer: &Canonicalizer,
    modules: &[Module],
    most: usize,
) -> BTreeMap<&'static str, Vec<Firing>> {
    let all: Vec<Firing> = [false, true]
        .into_par_iter()
        .flat_map(|single_fold| {
            // In single folds, rules do the work of recipes.
            let canonicalizer = canonicalizer.clone().single_fold(single_fold);
            modules.par_iter().flat_map_iter(move |module| Firing::all(&canonicalizer, module).unwrap())
        })
        .collect();
    let mut distinct = BTreeMap::<_, BTreeMap<_, Firing>>::new();
    let is_small = |firing: &Firing| firing.lanes() <= FEW_LANES;
    let has_small = BTreeSet::from_iter(all.iter().filter(|firing| is_small(firing)).map(Firing::rule));
    for firing in all.into_iter().filter(|firing| is_small(firing) || !has_small.contains(firing.rule())) {
        distinct.entry(firing.rule()).or_default().entry(features(&firing)).or_insert(firing);
    }
    let pick = |mut left: BTreeMap<Vec<String>, Firing>| {
        let mut seen = BTreeSet::new();
        let most_novel = || {
            let novelty = |features: &&Vec<String>| {
                // The kind of op and of lane counts for more than a shape or an attribute.
                features
                    .iter()
                    .zip([4, 3, 1, 1])
                    .map(|(feature, weight)| if seen.contains(feature) { 0 } else { weight })
                    .sum::<u32>()
            };
            let (features, firing) = left.remove_entry(&left.keys().max_by_key(novelty)?.clone())?;
            seen.extend(features);
            Some(firing)
        };
        std::iter::from_fn(most_novel).take(most).collect()
    };
    distinct.into_iter().map(|(rule, firings)| (rule, pick(firings))).collect()
}

fn features(firing: &Firing) -> Vec<String> {
    let types = firing.types();
    let (elements, shapes): (Vec<_>, Vec<_>) =
        types.iter().map(|ty| (ty.memory().map_or(*ty, |it| it.element).element(), ty.dims())).unzip();
    vec![
        firing.op().name().into(),
        format!("{elements:?}"),
        format!("{shapes:?}"),
        format!("{:?}", firing.op()),
    ]
}
