//! Writes terms as SMT-LIB 2, and reads the values of their inputs back. No text of the user's goes into it.

use std::fmt::Write;

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use crate::ir::Bits;
use crate::soundness::interpreter::{Model, Trial};
use crate::soundness::keys::key;
use crate::soundness::terms::{Binary, Bit, Float, Format, Node, Rounding, Terms, Test, Word};

/// A solver does not count all the work of turning words into gates. So a question may have one gate for this many steps.
const STEPS_PER_GATE: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Whatever rounds, multiplies or divides is some function of its operands.
    Rough,
    Exact,
}

/// The question whether one truth value can hold.
pub struct Script<'a> {
    terms: &'a Terms,
    precision: Precision,
    text: String,
    functions: FxHashSet<String>,
    has_floats: bool,
    /// About how many gates it stands for.
    gates: u64,
    /// The nodes that are inputs.
    inputs: Vec<usize>,
    /// Whether an exact script would say more.
    pub leaves_out_arithmetic: bool,
}

impl<'a> Script<'a> {
    pub fn new(terms: &'a Terms, goal: Bit, precision: Precision) -> Self {
        let mut script = Script {
            terms,
            precision,
            text: String::new(),
            functions: FxHashSet::default(),
            has_floats: false,
            gates: 0,
            inputs: Vec::new(),
            leaves_out_arithmetic: false,
        };
        let mut is_needed = vec![false; goal.node() + 1];
        is_needed[goal.node()] = true;
        for node in (0..is_needed.len()).rev() {
            if is_needed[node] {
                terms.get(node).operands().into_iter().for_each(|operand| is_needed[operand] = true);
            }
        }
        (0..is_needed.len()).filter(|&node| is_needed[node]).for_each(|node| script.define(node));
        script.assert(&bit(goal));
        script
    }

    pub fn is_within(&self, steps: u32) -> bool {
        self.gates.saturating_mul(STEPS_PER_GATE) <= steps.into()
    }

    pub fn question(&self, steps: u32) -> String {
        let logic = match (self.functions.is_empty(), self.has_floats) {
            (true, false) => "QF_BV",
            (false, false) => "QF_UFBV",
            (true, true) => "QF_BVFP",
            (false, true) => "ALL",
        };
        let options =
            format!("(set-option :produce-models true)\n(set-option :reproducible-resource-limit {steps})");
        format!("(reset)\n{options}\n(set-logic {logic})\n{}(check-sat)\n", self.text)
    }

    /// The inputs that a solver has found, which `ask` puts a request to.
    pub fn model(&self, ask: impl FnOnce(&str) -> Option<String>) -> Option<Model> {
        let inputs = self.inputs.iter().filter_map(|&node| match self.terms.get(node) {
            Node::Input(name, width, operands) => Some((node, name, width, operands)),
            _ => None,
        });
        let mut wanted = String::new();
        for (node, _, _, operands) in inputs.clone() {
            operands
                .iter()
                .filter_map(|word| word.node())
                .chain([node])
                .for_each(|node| _ = write!(wanted, " n{node}"));
        }
        let answer =
            if wanted.is_empty() { String::new() } else { ask(&format!("(get-value ({wanted}))\n"))? };
        let mut values = answer.split([' ', '\n', '(', ')']).filter_map(|token| {
            let radixes = [("#x", 16), ("#b", 2), ("bv", 10)];
            radixes.iter().find_map(|(prefix, radix)| {
                BigUint::parse_bytes(token.strip_prefix(prefix)?.as_bytes(), *radix)
            })
        });
        let mut model = Model::default();
        for (_, name, width, operands) in inputs {
            let operand =
                |word: &Word| word.value().map(Bits::from).or_else(|| values.next().map(Bits::from));
            let operands: Vec<Bits> = operands.iter().map(operand).collect::<Option<_>>()?;
            model.insert((Trial::point(name, operands.into_iter()), width), values.next()?.into());
        }
        Some(model)
    }

    fn define(&mut self, node: usize) {
        let (width, text) = match self.terms.get(node) {
            Node::False => (None, "false".into()),
            Node::And(a, b) => (None, format!("(and {} {})", bit(a), bit(b))),
            Node::Test(test, a, b) => (None, self.test(test, a, b)),
            Node::Wide(bits, width) => (Some(width), literal(&bits, width)),
            Node::Input(name, width, operands) => {
                self.inputs.push(node);
                if operands.is_empty() {
                    return self.declare(node, width);
                }
                (
                    Some(width),
                    self.call(
                        name,
                        &operands.iter().map(|&it| (word(it), it.width())).collect::<Vec<_>>(),
                        width,
                    ),
                )
            }
            Node::Choice(condition, a, b) => {
                (Some(a.width()), format!("(ite {} {} {})", bit(condition), word(a), word(b)))
            }
            Node::Binary(op, a, b) => (Some(a.width()), self.binary(op, a, b)),
            Node::Slice(whole, low, width) => {
                (Some(width), format!("((_ extract {} {low}) {})", low + width - 1, word(whole)))
            }
            Node::Join(high, low) => {
                (Some(high.width() + low.width()), format!("(concat {} {})", word(high), word(low)))
            }
            Node::SignExtend(low, width) => {
                (Some(width), format!("((_ sign_extend {}) {})", width - low.width(), word(low)))
            }
            Node::Float(op, format, operands) => match self.float(node, op, format, &operands) {
                Some(text) => (Some(op.width(format)), text),
                None => return,
            },
        };
        self.gates += u64::from(width.unwrap_or(1));
        let sort = width.map_or("Bool".into(), sort);
        // z3 goes through all that is below each `define-fun`, which is quadratic, and counts no step for it.
        _ = writeln!(self.text, "(declare-fun n{node} () {sort})\n(assert (= n{node} {text}))");
    }

    fn declare(&mut self, node: usize, width: u32) {
        _ = writeln!(self.text, "(declare-fun n{node} () {})", sort(width));
    }

    fn assert(&mut self, fact: &str) {
        _ = writeln!(self.text, "(assert {fact})");
    }

    /// Whether to spell out arithmetic that takes this many gates.
    fn spells_out(&mut self, gates: u64) -> bool {
        self.leaves_out_arithmetic = self.precision == Precision::Rough;
        self.gates += if self.leaves_out_arithmetic { 0 } else { gates };
        !self.leaves_out_arithmetic
    }

    /// An unknown function on operands, each with its width.
    fn call(&mut self, name: u64, operands: &[(String, u32)], width: u32) -> String {
        let (texts, sorts): (Vec<&str>, Vec<String>) =
            operands.iter().map(|(text, width)| (&**text, sort(*width))).unzip();
        let name = format!("f{:x}", key((name, &sorts, width)));
        if self.functions.insert(name.clone()) {
            _ = writeln!(self.text, "(declare-fun {name} ({}) {})", sorts.join(" "), sort(width));
        }
        format!("({name} {})", texts.join(" "))
    }

    /// The same, for a function whose first two operands may change places.
    fn commuting_call(&mut self, name: u64, operands: &mut [(String, u32)], width: u32) -> String {
        let one = self.call(name, operands, width);
        operands.swap(0, 1);
        let other = self.call(name, operands, width);
        self.assert(&format!("(= {one} {other})"));
        one
    }

    fn test(&mut self, test: Test, a: Word, b: Word) -> String {
        let (x, y, width) = (word(a), word(b), a.width());
        self.gates += u64::from(width);
        match test {
            Test::Equal => format!("(= {x} {y})"),
            Test::Below => format!("(bvult {x} {y})"),
            Test::Less => format!("(bvslt {x} {y})"),
            Test::ProductOverflows { signed } if self.spells_out(4 * u64::from(width).pow(2)) => {
                let wide = |text: &str| {
                    format!("((_ {}_extend {width}) {text})", if signed { "sign" } else { "zero" })
                };
                format!("(distinct (bvmul {} {}) {})", wide(&x), wide(&y), wide(&format!("(bvmul {x} {y})")))
            }
            Test::ProductOverflows { .. } => {
                format!("(= #b1 {})", self.commuting_call(key(test), &mut [(x, width), (y, width)], 1))
            }
        }
    }

    fn binary(&mut self, op: Binary, a: Word, b: Word) -> String {
        let (x, y, width) = (word(a), word(b), a.width());
        let is_dear = matches!(op, Binary::Mul | Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem);
        match op {
            // Addresses are made of products with constants, and are no use as unknown functions.
            Binary::Mul if let Some(factor) = b.value() => {
                self.gates += u64::from(width * factor.count_ones())
            }
            _ if !is_dear || self.spells_out(u64::from(width).pow(2)) => {}
            Binary::Mul => return self.commuting_call(key(op), &mut [(x, width), (y, width)], width),
            _ => return self.call(key(op), &[(x, width), (y, width)], width),
        }
        format!("(bv{} {x} {y})", format!("{op:?}").to_lowercase())
    }

    /// `None` if it has declared the node, whose bits only an assertion can tie to a float.
    fn float(&mut self, node: usize, op: Float, format: Format, operands: &[Word]) -> Option<String> {
        let takes_floats = !matches!(op, Float::FromInteger { .. });
        let to = if let Float::Convert(to, _) = op { to } else { format };
        // Solvers know no other formats, and their remainder is not that of C.
        let is_known = format.is_ieee() && to.is_ieee() && op != Float::Rem;
        if op == Float::Quiet || !is_known || !self.spells_out(16 * u64::from(format.width()).pow(2)) {
            let operand = |&it: &Word| (if takes_floats { quiet(it, format) } else { word(it) }, it.width());
            let (name, mut operands) = (key((op, format)), operands.iter().map(operand).collect::<Vec<_>>());
            return Some(match op {
                Float::Quiet => operands.swap_remove(0).0,
                _ if op.commutes() => self.commuting_call(name, &mut operands, op.width(format)),
                _ => self.call(name, &operands, op.width(format)),
            });
        }
        self.has_floats = true;
        let floats: Vec<String> =
            operands.iter().map(|&it| format!("({} {})", to_fp(format, ""), word(it))).collect();
        let (all, unsigned) = (floats.join(" "), |signed| if signed { "" } else { "_unsigned" });
        let result = match op {
            Float::Integral(mode) => format!("(fp.roundToIntegral {} {all})", rounding(mode)),
            Float::Convert(to, mode) => format!("({} {} {all})", to_fp(to, ""), rounding(mode)),
            Float::FromInteger { signed } => {
                format!("({} RNE {})", to_fp(format, unsigned(signed)), word(operands[0]))
            }
            Float::ToInteger { signed, width } => {
                let (one, top) = (BigUint::from(1u8), width.saturating_sub(signed.into()));
                let least = if signed { &one << top } else { BigUint::ZERO };
                let [least, most] = [least, (&one << top) - &one].map(|bound| {
                    format!("({} RTZ {})", to_fp(format, unsigned(signed)), literal(&bound.into(), width))
                });
                let whole = format!("(fp.roundToIntegral RTZ {all})");
                let number = format!(
                    "(concat #b0 ((_ fp.to_{}bv {width}) RTZ {all}))",
                    if signed { 's' } else { 'u' }
                );
                let none = literal(&(one << width).into(), width + 1);
                return Some(format!(
                    "(ite (and (fp.leq {least} {whole}) (fp.leq {whole} {most})) {number} {none})"
                ));
            }
            _ => format!("(fp.{} RNE {all})", format!("{op:?}").to_lowercase()),
        };
        self.declare(node, to.width());
        self.assert(&format!("(= ({} n{node}) {result})", to_fp(to, "")));
        self.assert(&format!("(= n{node} {})", quiet_text(&format!("n{node}"), to)));
        None
    }
}

fn bit(bit: Bit) -> String {
    if bit.is_negated() { format!("(not n{})", bit.node()) } else { format!("n{}", bit.node()) }
}

fn word(word: Word) -> String {
    word.node()
        .map_or_else(|| literal(&word.value().unwrap_or(0).into(), word.width()), |node| format!("n{node}"))
}

fn literal(bits: &Bits, width: u32) -> String {
    format!("(_ bv{} {width})", bits.to_biguint())
}

fn sort(width: u32) -> String {
    format!("(_ BitVec {width})")
}

fn to_fp(format: Format, suffix: &str) -> String {
    format!("(_ to_fp{suffix} {} {})", format.width() - format.precision(), format.precision())
}

fn quiet(float: Word, format: Format) -> String {
    quiet_text(&word(float), format)
}

/// A float, with one NaN for all.
fn quiet_text(float: &str, format: Format) -> String {
    let (width, nan) = (format.width(), literal(&format.nan(), format.width()));
    format!(
        "(ite (bvugt ((_ extract {} 0) {float}) {}) {nan} {float})",
        width - 2,
        literal(&format.last_number(), width - 1)
    )
}

fn rounding(mode: Rounding) -> &'static str {
    match mode {
        Rounding::Even => "RNE",
        Rounding::Down => "RTN",
        Rounding::Up => "RTP",
        Rounding::Zero => "RTZ",
        Rounding::Away => "RNA",
    }
}
