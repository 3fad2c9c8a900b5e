//! Writes a function in a way that is valid and hard to splice into: with its blocks out of order, and each
//! name used again as soon as MLIR's parser allows.

use std::ops::Range;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::program::pieces;

/// The `lines` of a body in another order and with other names. It leaves the names that are no numbers.
pub fn scrambled(lines: &str, seed: u64) -> String {
    let (mut blocks, mut depth) = (vec![Vec::new()], 0);
    for line in lines.lines() {
        blocks.extend((depth == 0 && line.starts_with('^')).then(Vec::new));
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        blocks.last_mut().expect("the entry block").push(line);
    }
    Rng::with_seed(seed).shuffle(&mut blocks[1..]);
    let lines = blocks.concat();

    let mut taken: Vec<Vec<Range<usize>>> = Vec::new();
    let mut names = FxHashMap::default();
    for (value, reach) in reaches(&lines) {
        let is_free =
            |held: &Vec<Range<usize>>| held.iter().all(|it| it.end <= reach.start || reach.end <= it.start);
        let name = taken.iter().position(is_free).unwrap_or(taken.len());
        taken.resize(taken.len().max(name + 1), Vec::new());
        taken[name].push(reach);
        names.insert(value, name);
    }
    let mut text = String::new();
    for (before, value) in lines.iter().flat_map(|line| pieces(line).chain([("\n", None)])) {
        text += before;
        text.extend(value.map(|value| format!("%v{}", names[&value])));
    }
    text
}

/// For each value, the lines in which its name is taken: from its definition, or an earlier use, to the end of
/// its region. The results of an op are defined after its regions.
fn reaches(lines: &[&str]) -> Vec<(usize, Range<usize>)> {
    let mut reaches = Vec::<(usize, Range<usize>)>::new();
    // For each open region: the values that it defines, and the results of its op.
    let mut open = Vec::<(Vec<usize>, Vec<usize>)>::new();
    let mut starts = FxHashMap::default();
    let mut outermost = Vec::new();
    let values = |text: &str| pieces(text).filter_map(|(_, value)| value).collect::<Vec<_>>();
    for (at, line) in lines.iter().map(|line| line.trim_start()).enumerate() {
        let (named, rest) = line.split_once(" = ").filter(|_| line.starts_with('%')).unwrap_or(("", line));
        let mut results = values(named);
        if let Some((defined, waiting)) = open.pop_if(|_| line.starts_with('}')) {
            reaches.extend(defined.into_iter().map(|value| (value, starts[&value]..at)));
            results = waiting;
        }
        values(rest).into_iter().for_each(|value| _ = starts.entry(value).or_insert(at));
        if line.ends_with('{') {
            let assigned = rest.split(" = ").filter_map(|before| before.rsplit_once('%')?.1.parse().ok());
            open.push((assigned.collect(), results));
            continue;
        }
        results.extend(line.starts_with('^').then(|| values(line)).into_iter().flatten());
        results.iter().for_each(|&value| _ = starts.entry(value).or_insert(at));
        open.last_mut().map_or(&mut outermost, |(defined, _)| defined).extend(results);
    }
    reaches.extend(outermost.into_iter().map(|value| (value, starts[&value]..lines.len())));
    reaches
}
