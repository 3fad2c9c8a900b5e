//! Makes programs that are nearly valid: one op with other positions, masks, shapes or types, or a
//! whole function with a use moved.

use std::ops::Range;

use lanefold::soundness::Program;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::{EVERY_OP, EVERY_OP_GENERIC};

pub struct Mutator {
    rng: TestRng,
    /// Each custom op with the arguments of its function.
    custom: Vec<(&'static str, &'static str)>,
    generic: Vec<&'static str>,
}

const ELEMENTS: [&str; 12] =
    ["i1", "i8", "i32", "i64", "index", "f16", "bf16", "f32", "f64", "si32", "ui8", "i4"];
const WORDS: [&[&str]; 6] = [
    &["<add>", "<mul>", "<maxsi>", "<minui>", "<xor>", "<maxnumf>", "<minimumf>"],
    &["parallel", "reduction\"", "reduction>"],
    &["true", "false"],
    &["memref<", "tensor<"],
    &["d0", "d1"],
    &[
        "arith.extui",
        "arith.trunci",
        "arith.extf",
        "arith.sitofp",
        "arith.fptoui",
        "arith.index_cast",
        "arith.bitcast",
    ],
];

impl Mutator {
    pub fn new(seed: u8) -> Self {
        let mut custom = Vec::new();
        for function in EVERY_OP.split("func.func ").skip(1) {
            let (header, body) = function.split_once(") {\n").unwrap();
            let ops = body.lines().filter(|line| line.contains('.'));
            custom.extend(ops.map(|op| (header.split_once('(').unwrap().1, op)));
        }
        let is_whole = |line: &&str| line.contains("\"(") && line.contains(" -> ") && !line.ends_with('{');
        let generic = EVERY_OP_GENERIC
            .lines()
            .filter(is_whole)
            .filter(|line| !line.contains("return") && !line.contains("yield"));
        Mutator {
            rng: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            custom,
            generic: generic.collect(),
        }
    }

    pub fn program(&mut self) -> String {
        match self.below(10) {
            0 => self.moved_use(),
            1..5 => self.generic_op(),
            _ => self.custom_op(),
        }
    }

    fn custom_op(&mut self) -> String {
        let at = self.below(self.custom.len());
        let (arguments, op) = self.custom[at];
        let (mut arguments, mut op) = (arguments.to_owned(), op.to_owned());
        for _ in 0..1 + self.below(2) {
            if let Some((old, new)) = self.mutate(&mut op) {
                arguments = replace_type(&arguments, &old, &new);
            }
        }
        format!("func.func @f({arguments}) {{\n{op}\n  return\n}}")
    }

    /// The operands are arguments of whatever types the op comes to give them.
    fn generic_op(&mut self) -> String {
        let at = self.below(self.generic.len());
        let mut op = self.generic[at].trim().to_owned();
        for _ in 0..1 + self.below(3) {
            self.mutate(&mut op);
        }
        let (head, signature) = op.rsplit_once(" : (").unwrap_or((&op, ""));
        let list = signature.split(") -> ").next().unwrap();
        let types = types(list).into_iter().map(|range| &list[range]);
        let (names, arguments): (Vec<_>, Vec<_>) =
            types.enumerate().map(|(at, ty)| (format!("%a{at}"), format!("%a{at}: {ty}"))).unzip();
        let (name, rest) = head.split_once('(').unwrap();
        let attributes = rest.split_once(')').unwrap().1;
        let (arguments, names) = (arguments.join(", "), names.join(", "));
        format!("func.func @f({arguments}) {{\n  {name}({names}){attributes} : ({signature}\n  return\n}}")
    }

    fn moved_use(&mut self) -> String {
        let text = Program::generate(self.rng.random()).to_string();
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let is_plain = |line: &String| ["= vector.", "= arith."].iter().any(|op| line.contains(op));
        let ops: Vec<usize> = (0..lines.len()).filter(|&at| is_plain(&lines[at])).collect();
        if !ops.is_empty() {
            let (one, other) = (self.pick(&ops), self.pick(&ops));
            let op = lines.remove(one);
            lines.insert(other, op);
        }
        lines.join("\n")
    }

    /// Changes `op` in one way. If that is one type for another everywhere, it returns the two.
    fn mutate(&mut self, op: &mut String) -> Option<(String, String)> {
        let (types, numbers) = (types(op), numbers(op));
        match self.below(8) {
            0..3 if !numbers.is_empty() => {
                let range = self.pick(&numbers);
                let (old, small) = (&op[range.clone()], self.pick(&[-2, -1, 0, 1, 2, 3, 4, 5, 7, 8, 256]));
                let new = if self.below(5) == 0 { format!("{old}, {small}") } else { small.to_string() };
                if self.below(6) == 0 && op[range.end..].starts_with(", ") {
                    op.replace_range(range.start..range.end + 2, "");
                } else {
                    op.replace_range(range, &new);
                }
            }
            3 => {
                let family = self.pick(&WORDS);
                let found = family
                    .iter()
                    .flat_map(|word| op.match_indices(word))
                    .map(|(at, word)| at..at + word.len());
                let found: Vec<_> = found.collect();
                if !found.is_empty() {
                    op.replace_range(self.pick(&found), self.pick(family));
                }
            }
            _ if !types.is_empty() => {
                let range = self.pick(&types);
                let (old, new) = (op[range.clone()].to_owned(), self.other_type(&op[range.clone()]));
                if self.below(3) > 0 {
                    *op = replace_type(op, &old, &new);
                    return Some((old, new));
                }
                op.replace_range(range, &new);
            }
            _ => {}
        }
        None
    }

    fn other_type(&mut self, ty: &str) -> String {
        let Some((kind, inside)) = ty.strip_suffix('>').and_then(|ty| ty.split_once('<')) else {
            let (element, shape) = (self.pick(&ELEMENTS), self.pick(&["", "1x", "[1]x", "4x"]));
            return if self.below(2) == 0 { element.to_owned() } else { format!("vector<{shape}{ty}>") };
        };
        let (shape, element) =
            inside.split_at(inside.find(|c: char| c.is_alphabetic() && c != 'x').unwrap_or(0));
        let (mut dims, mut element): (Vec<&str>, _) = (shape.split_terminator('x').collect(), element);
        let sizes: &[&str] = if kind == "vector" {
            &["1", "1", "2", "3", "4", "8", "[1]", "[2]", "[4]"]
        } else {
            &["1", "4", "8", "?"]
        };
        let (at, size) = (self.below(dims.len() + 1), self.pick(sizes));
        let scalable = format!("[{}]", dims.get(at).unwrap_or(&size));
        match self.below(8) {
            0 => return element.split(',').next().unwrap().to_owned(),
            1 | 2 => element = self.pick(&ELEMENTS),
            3 if at < dims.len() => _ = dims.remove(at),
            4 if at < dims.len() && kind == "vector" => {
                dims[at] =
                    if dims[at].starts_with('[') { dims[at].trim_matches(['[', ']']) } else { &scalable };
            }
            5 | 6 if at < dims.len() => dims[at] = size,
            _ => dims.insert(at, size),
        }
        format!("{kind}<{}{element}>", String::from_iter(dims.iter().map(|dim| format!("{dim}x"))))
    }

    fn below(&mut self, end: usize) -> usize {
        self.rng.random_range(0..end)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

/// The outermost types in `text`.
fn types(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for word in words(text) {
        let (start, name) = (word.start, &text[word.clone()]);
        if found.last().is_some_and(|last| start < last.end) || text[..start].ends_with('<') {
            continue;
        }
        if matches!(name, "vector" | "memref" | "tensor") && text[word.end..].starts_with('<') {
            let mut depth = 0;
            let closes = |c: char| {
                depth += i32::from(c == '<') - i32::from(c == '>');
                c == '>' && depth == 0
            };
            found.extend(text[start..].find(closes).map(|length| start..start + length + 1));
        } else if ELEMENTS.contains(&name) {
            found.push(word);
        }
    }
    found
}

/// The integers in `text` outside its types, with their signs.
fn numbers(text: &str) -> Vec<Range<usize>> {
    let types = types(text);
    let is_number = |word: &Range<usize>| text[word.clone()].parse::<i64>().is_ok();
    words(text).filter(is_number).filter(|word| !types.iter().any(|ty| ty.contains(&word.start))).collect()
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && !"%-._#".contains(c));
    pieces.scan(0, |start, piece| {
        let range = *start..*start + piece.len();
        *start = range.end + 1;
        Some(range)
    })
}

fn replace_type(text: &str, old: &str, new: &str) -> String {
    let mut text = text.to_owned();
    for range in types(&text).into_iter().rev() {
        if text[range.clone()] == *old {
            text.replace_range(range, new);
        }
    }
    text
}
