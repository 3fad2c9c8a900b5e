//! Reads affine maps, integer sets and subscripts.

use super::scanner::Scanner;

/// Deeper brackets leave an op opaque, so that reading needs no more call depth.
const MAX_DEPTH: usize = 64;

/// Expressions over some operands: first the dimensions, then the symbols.
#[derive(Clone, Debug, Default)]
pub struct Map {
    pub inputs: usize,
    /// Each in postfix order.
    pub results: Vec<Vec<Step>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Input(usize),
    Number(i64),
    Add,
    Sub,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

/// It holds where each result of the map is 0 or more, and those that are equalities are 0.
#[derive(Clone, Debug)]
pub struct Set {
    pub map: Map,
    pub equalities: Vec<bool>,
}

impl Map {
    /// Reads `affine_map<(i)[n] -> (i + n)>`, or what stands in its brackets.
    pub fn read(text: &mut Scanner) -> Option<Self> {
        let is_wrapped = text.eat("affine_map") && text.eat("<");
        let mut reader = Reader::declared(text)?;
        text.expect("->")?;
        let results = text.list(["(", ")"], |text| reader.expression(text))?;
        (!is_wrapped || text.eat(">")).then_some(Map { inputs: reader.inputs, results })
    }

    /// Reads `[% + 1, symbol(%)]`, in which each `%` is another input.
    pub fn subscripts(text: &mut Scanner) -> Option<Self> {
        let mut reader = Reader::default();
        let results = text.list(["[", "]"], |text| reader.expression(text))?;
        Some(Map { inputs: reader.inputs, results })
    }

    /// Reads a bound of `affine.for`: a number, a value, or a map with its operands.
    pub fn bound(text: &mut Scanner) -> Option<Self> {
        let _ = text.eat("min") || text.eat("max");
        if text.peek() == "affine_map" {
            let map = Map::read(text)?;
            text.mixed()?;
            return if text.peek() == "[" { text.mixed().map(|_| map) } else { Some(map) };
        }
        let (inputs, step) =
            if text.eat("%") { (1, Step::Input(0)) } else { (0, Step::Number(text.integer()?)) };
        Some(Map { inputs, results: vec![vec![step]] })
    }

    /// The input that each result is, if they are nothing else.
    pub fn permutation(&self) -> Option<Vec<usize>> {
        self.results
            .iter()
            .map(|steps| if let [Step::Input(at)] = steps[..] { Some(at) } else { None })
            .collect()
    }
}

impl Set {
    /// Reads `affine_set<(i)[n] : (n - i >= 0, i mod 2 == 0)>`.
    pub fn read(text: &mut Scanner) -> Option<Self> {
        *text = text.after("affine_set")?.after("<")?;
        let mut reader = Reader::declared(text)?;
        text.expect(":")?;
        let constraints = text.list(["(", ")"], |text| {
            let (left, relation, right) = (reader.expression(text)?, text.next()?, reader.expression(text)?);
            let [more, less] = match relation {
                ">=" | "==" => [left, right],
                "<=" => [right, left],
                _ => return None,
            };
            Some(([more, less, vec![Step::Sub]].concat(), relation == "=="))
        })?;
        let (results, equalities) = constraints.into_iter().unzip();
        Some(Set { map: Map { inputs: reader.inputs, results }, equalities })
    }
}

#[derive(Default)]
struct Reader<'a> {
    names: Vec<&'a str>,
    inputs: usize,
    steps: Vec<Step>,
}

impl<'a> Reader<'a> {
    fn declared(text: &mut Scanner<'a>) -> Option<Self> {
        let mut names = text.list(["(", ")"], Scanner::next)?;
        if text.peek() == "[" {
            names.extend(text.list(["[", "]"], Scanner::next)?);
        }
        Some(Reader { inputs: names.len(), names, steps: Vec::new() })
    }

    fn expression(&mut self, text: &mut Scanner) -> Option<Vec<Step>> {
        self.sum(text, 0).map(|()| std::mem::take(&mut self.steps))
    }

    fn sum(&mut self, text: &mut Scanner, depth: usize) -> Option<()> {
        self.product(text, depth)?;
        while let Some((_, step)) = [("+", Step::Add), ("-", Step::Sub)].into_iter().find(|it| text.eat(it.0))
        {
            self.product(text, depth)?;
            self.steps.push(step);
        }
        Some(())
    }

    fn product(&mut self, text: &mut Scanner, depth: usize) -> Option<()> {
        let operators =
            [("*", Step::Mul), ("floordiv", Step::FloorDiv), ("ceildiv", Step::CeilDiv), ("mod", Step::Mod)];
        self.factor(text, depth)?;
        while let Some((_, step)) = operators.into_iter().find(|it| text.eat(it.0)) {
            self.factor(text, depth)?;
            self.steps.push(step);
        }
        Some(())
    }

    fn factor(&mut self, text: &mut Scanner, depth: usize) -> Option<()> {
        if depth > MAX_DEPTH {
            return None;
        } else if let Some(at) = self.names.iter().position(|name| text.eat(name)) {
            self.steps.push(Step::Input(at));
        } else if text.eat("%") {
            self.steps.push(Step::Input(self.inputs));
            self.inputs += 1;
        } else if text.eat("-") {
            self.steps.push(Step::Number(0));
            self.factor(text, depth + 1)?;
            self.steps.push(Step::Sub);
        } else if text.eat("(") || text.eat("symbol") && text.eat("(") {
            self.sum(text, depth + 1)?;
            text.expect(")")?;
        } else {
            self.steps.push(Step::Number(text.integer()?));
        }
        Some(())
    }
}
