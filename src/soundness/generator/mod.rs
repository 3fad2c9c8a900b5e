//! Makes random valid functions. To cover a new op, write a function for it and list it in its file's `MAKERS`.
//!
//! Each program turns on only some families, and keeps to a few element types and sizes. Its ops then meet
//! far more often than they would if every choice were open, and so do the folds between them.

mod addresses;
mod arithmetic;
mod choices;
mod control;
mod identities;
mod idioms;
mod kernels;
mod memory;
mod moves;
mod reductions;
mod runs;
mod values;

use std::fmt::{self, Display};

use choices::Choices;
pub use values::spell;

use super::program::{Program, Statement, list};
use crate::ir::Type;

/// The discardable attribute and the location that some ops get.
pub const ANNOTATION: &str = "user.note";
pub const LOCATION: &str = " loc(\"source\":1:2)";

/// Adds an op, or a few. It gives up with `None` if nothing fits.
type Maker = fn(&mut Generator) -> Option<()>;

/// For each family: in how many programs out of a hundred it appears, and its makers with their weights.
const FAMILIES: &[(usize, &[(usize, Maker)])] = &[
    (100, moves::MAKERS),
    (25, idioms::MAKERS),
    (45, arithmetic::MAKERS),
    (20, identities::MAKERS),
    (15, arithmetic::MASK_MAKERS),
    (15, reductions::MAKERS),
    (20, memory::MAKERS),
    (8, memory::PITFALL_MAKERS),
    (15, addresses::MAKERS),
    (30, control::MAKERS),
    (15, kernels::MAKERS),
];

impl Program {
    /// The program with this seed.
    pub fn generate(seed: u64) -> Self {
        Generator::new(Choices::new(seed, &[])).program()
    }

    /// The program whose first choices are these bytes, so that a small change to them is mostly a small
    /// change to it. This suits a coverage-guided fuzzer.
    pub fn from_choices(bytes: &[u8]) -> Self {
        Generator::new(Choices::new(0, bytes)).program()
    }
}

struct Generator {
    choices: Choices,
    style: values::Style,
    makers: Vec<(usize, Maker)>,
    types: Vec<Type>,
    /// The values that the next op can use, oldest first.
    scope: Vec<Name>,
    body: Vec<Statement>,
    /// The number of regions and branches around the next op.
    depth: usize,
    last_transfer: Option<memory::Transfer>,
}

/// A value. It prints as an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Name {
    number: usize,
    ty: Type,
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.number)
    }
}

impl Generator {
    fn new(mut choices: Choices) -> Self {
        let style = values::Style::new(&mut choices);
        let mut makers = Vec::new();
        for &(share, family) in FAMILIES {
            if choices.percent(share) {
                let drops = choices.of(&[0, 30, 60]);
                makers.extend(family.iter().filter(|_| !choices.percent(drops)));
            }
        }
        if makers.is_empty() {
            makers.extend(moves::MAKERS);
        }
        Generator {
            choices,
            style,
            makers,
            types: Vec::new(),
            scope: Vec::new(),
            body: Vec::new(),
            depth: 0,
            last_transfer: None,
        }
    }

    fn program(mut self) -> Program {
        let most = self.choices.of(&[3, 6, 6, 10, 10, 20]);
        self.steps(2, most);
        let mut program = Program { types: self.types.into(), body: self.body, ..Program::empty() };
        let mut used = vec![false; program.types.len()];
        program
            .statements()
            .iter()
            .flat_map(|statement| statement.uses())
            .for_each(|value| used[value] = true);
        // Most loose ends are returned, and now and then a value that has other users.
        let defined = program.body.iter().flat_map(|statement| &statement.results).rev();
        let is_kept = |&(age, &value): &(usize, &usize)| {
            age == 0 || self.choices.percent(if used[value] { 4 } else { 80 })
        };
        program.results = defined.enumerate().filter(is_kept).map(|(_, &value)| value).take(12).collect();
        program.scrambling = self.choices.percent(40).then(|| self.choices.below(256) as u64);
        program
    }

    fn steps(&mut self, least: usize, most: usize) {
        for _ in 0..self.choices.between(least, most) {
            for _ in 0..8 {
                let maker = self.choices.weighted(&self.makers);
                if maker(self).is_some() {
                    break;
                }
            }
        }
    }

    /// A value with no definition yet. If it gets none, it is an argument of the function.
    fn name(&mut self, ty: Type) -> Name {
        self.types.push(ty);
        Name { number: self.types.len() - 1, ty }
    }

    /// Adds `head : signature`, with one result of type `ty`.
    fn op(&mut self, ty: Type, head: impl Display, signature: impl Display) -> Name {
        self.op_with(&[ty], head, signature)[0]
    }

    /// Adds `head : signature`, with results of these types.
    fn op_with(&mut self, types: &[Type], head: impl Display, signature: impl Display) -> Vec<Name> {
        let mut head = head.to_string();
        let mut location = "";
        if self.style.annotates && self.choices.percent(15) {
            head = match (head.strip_suffix('}'), head.rsplit_once(" [")) {
                (Some(open), _) => format!("{open}, {ANNOTATION}}}"),
                (_, Some((operands, dims))) if head.contains("multi_reduction") => {
                    format!("{operands} {{{ANNOTATION}}} [{dims}")
                }
                _ => format!("{head} {{{ANNOTATION}}}"),
            };
            location = self.choices.of(&["", LOCATION]);
        }
        self.line(types, format_args!("{head} : {signature}{location}"))
    }

    /// Adds an op that is just this text.
    fn line(&mut self, types: &[Type], text: impl Display) -> Vec<Name> {
        let results: Vec<Name> = types.iter().map(|&ty| self.name(ty)).collect();
        let text = if results.is_empty() { text.to_string() } else { format!("{} = {text}", list(&results)) };
        self.statement(&results, &[], vec![(text, Vec::new())]);
        results
    }

    fn statement(&mut self, results: &[Name], locals: &[Name], parts: Vec<(String, Vec<Statement>)>) {
        let numbers = |names: &[Name]| names.iter().map(|name| name.number).collect();
        self.body.push(Statement { results: numbers(results), locals: numbers(locals), parts });
        self.scope.extend(results);
    }
}

/// The end of a maker that did its work.
fn made<T>(_results: T) -> Option<()> {
    Some(())
}

fn types_of(names: &[Name]) -> String {
    list(names.iter().map(|name| name.ty))
}
