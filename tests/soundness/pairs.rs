//! Pairs of modules whose verdict is known.
//!
//! In `cases/`, the first line of each `NAME.before.mlir` says whether `NAME.after.mlir` is wrong. In `pairs/`, each
//! pair opens with `# VERDICT: why`, and `~old~new~` marks what differs.

use std::fs;
use std::path::{Path, PathBuf};

use lanefold::Module;
use lanefold::soundness::{Checker, Solver, Verdict};

pub struct Pair {
    /// The verdict on the first function, a colon and the reason. `holds` is proved or tested. `solved` holds, and a solver
    /// proves it. `refuted` is wrong with a solver.
    pub heading: String,
    pub texts: [String; 2],
}

impl Pair {
    pub fn all() -> Vec<Pair> {
        let read = |path: &Path| fs::read_to_string(path).unwrap();
        let mut pairs = Vec::new();
        for path in files("cases").iter().filter_map(|path| path.to_str()?.strip_suffix(".before.mlir")) {
            let texts = ["before", "after"].map(|side| read(Path::new(&format!("{path}.{side}.mlir"))));
            let verdict = if texts[0].starts_with("// Right: wrong") { "wrong" } else { "holds" };
            pairs.push(Pair { heading: format!("{verdict}: {path}"), texts });
        }
        for file in files("pairs") {
            for (heading, text) in
                format!("\n{}", read(&file)).split("\n# ").filter_map(|pair| pair.split_once('\n'))
            {
                let side = |side| {
                    text.split('~')
                        .enumerate()
                        .filter(|(at, _)| [0, side].contains(&(at % 3)))
                        .map(|it| it.1)
                        .collect()
                };
                pairs.push(Pair { heading: heading.into(), texts: [side(1), side(2)] });
            }
        }
        pairs
    }

    /// What is amiss with its verdict, if anything.
    pub fn fault(&self, solver: Option<&Solver>) -> Option<String> {
        let [before, after] = self
            .texts
            .each_ref()
            .map(|text| Module::parse(&**text).unwrap_or_else(|error| panic!("{error} in\n{text}")));
        let checked = solver.map_or_else(
            || Checker::new().run(&before, &after),
            |it| Checker::new().prove(&before, &after, it),
        );
        let verdict = &checked.unwrap()[0].verdict;
        let is_right = match (self.heading.split(':').next().unwrap(), solver) {
            ("proved", _) | ("solved", Some(_)) => *verdict == Verdict::Proved,
            ("holds", _) | ("solved", None) => verdict.holds(),
            ("tested", _) | ("refuted", None) => matches!(verdict, Verdict::Tested { .. }),
            ("wrong" | "refuted", _) => matches!(verdict, Verdict::Wrong(it) if it.lines != [None; 2]),
            ("unknown", _) => matches!(verdict, Verdict::Unknown(reason) if reason.contains(" at line ")),
            (other, _) => panic!("{other} is no verdict"),
        };
        (!is_right).then(|| format!("{}\n  but it is {verdict}\n", self.heading))
    }
}

fn files(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/soundness").join(folder);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}
