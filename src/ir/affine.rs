//! Affine maps, with each result as a sum of multiples.

use std::fmt;

/// Which op applies an [`AffineMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AffineKind {
    /// `affine.apply`, whose map has one result.
    Apply,
    /// `affine.min`
    Min,
    /// `affine.max`
    Max,
}

/// Functions of some `index` values. It does not tell dimensions from symbols, and prints all as dimensions.
///
/// ```
/// use lanefold::{Module, Op};
///
/// let text = "func.func @f(%i: index) { %j = affine.apply affine_map<()[s] -> (1 + s * 2)>()[%i] }";
/// let module = Module::parse(text)?;
/// let first = module.function("f").unwrap().body().next();
/// let Op::Affine(_, map) = first.unwrap().op() else { panic!() };
/// assert_eq!(map.to_string(), "affine_map<(d0) -> (d0 * 2 + 1)>");
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AffineMap {
    pub(crate) inputs: usize,
    pub(crate) results: Vec<Sum>,
}

/// Multiples of atoms, and a constant. All arithmetic on it gives `None` if a number would not fit in 64 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum {
    /// In order, each atom once, and no factor is 0.
    pub terms: Vec<(Atom, i64)>,
    pub constant: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Input(usize),
    /// The divisor is above 1.
    Divided(Division, Sum, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Division {
    Floor,
    Ceiling,
    Remainder,
}

impl Division {
    pub const ALL: [Division; 3] = [Division::Floor, Division::Ceiling, Division::Remainder];

    pub fn name(self) -> &'static str {
        match self {
            Division::Floor => "floordiv",
            Division::Ceiling => "ceildiv",
            Division::Remainder => "mod",
        }
    }
}

/// MLIR cannot read the least number, whose magnitude does not fit.
fn fitting(number: Option<i64>) -> Option<i64> {
    number.filter(|&number| number != i64::MIN)
}

impl Sum {
    pub fn of(atom: Atom) -> Self {
        Sum { terms: vec![(atom, 1)], constant: 0 }
    }

    pub fn number(constant: i64) -> Option<Self> {
        Some(Sum { terms: Vec::new(), constant: fitting(Some(constant))? })
    }

    pub fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The input to which it adds its constant, if that is all it does.
    pub fn shifted_input(&self) -> Option<usize> {
        if let [(Atom::Input(input), 1)] = self.terms[..] { Some(input) } else { None }
    }

    pub fn plus(mut self, other: Sum) -> Option<Sum> {
        self.constant = fitting(self.constant.checked_add(other.constant))?;
        for (atom, factor) in other.terms {
            match self.terms.binary_search_by(|(known, _)| known.cmp(&atom)) {
                Ok(at) => self.terms[at].1 = fitting(self.terms[at].1.checked_add(factor))?,
                Err(at) => self.terms.insert(at, (atom, factor)),
            }
        }
        self.terms.retain(|&(_, factor)| factor != 0);
        Some(self)
    }

    pub fn times(mut self, factor: i64) -> Option<Sum> {
        for number in self.terms.iter_mut().map(|(_, own)| own).chain([&mut self.constant]) {
            *number = fitting(number.checked_mul(factor))?;
        }
        self.terms.retain(|&(_, factor)| factor != 0);
        Some(self)
    }

    /// `None` unless the `divisor` is positive.
    pub fn divided(mut self, division: Division, divisor: i64) -> Option<Sum> {
        if divisor < 1 {
            return None;
        }
        if self.terms.iter().any(|(_, factor)| factor % divisor != 0) {
            return Some(Sum::of(Atom::Divided(division, self, divisor)));
        }
        self.terms.iter_mut().for_each(|(_, factor)| *factor /= divisor);
        match division {
            Division::Floor => Some(Sum { constant: self.constant.div_euclid(divisor), ..self }),
            Division::Ceiling => Some(Sum { constant: -(-self.constant).div_euclid(divisor), ..self }),
            Division::Remainder => Sum::number(self.constant.rem_euclid(divisor)),
        }
    }

    /// The same function of these `inputs`, unless some constant on the way is one that `holds` turns down.
    pub fn over(&self, inputs: &[Sum], holds: &impl Fn(i64) -> bool) -> Option<Sum> {
        let mut total = Sum::number(self.constant)?;
        for (atom, factor) in &self.terms {
            let value = match atom {
                Atom::Input(input) => inputs[*input].clone(),
                Atom::Divided(division, dividend, divisor) => {
                    dividend.over(inputs, holds).filter(|_| holds(*divisor))?.divided(*division, *divisor)?
                }
            };
            total = total.plus(value.times(*factor)?)?;
        }
        (holds(total.constant) && total.terms.iter().all(|&(_, factor)| holds(factor))).then_some(total)
    }

    /// Calls `visit` on each atom, at any depth.
    pub fn for_each_atom(&self, visit: &mut impl FnMut(&Atom)) {
        for (atom, _) in &self.terms {
            visit(atom);
            if let Atom::Divided(_, dividend, _) = atom {
                dividend.for_each_atom(visit);
            }
        }
    }

    pub fn atom_count(&self) -> usize {
        let mut count = 0;
        self.for_each_atom(&mut |_| count += 1);
        count
    }
}

impl AffineMap {
    /// A map of more atoms than this is not modelled, nor made.
    pub(crate) const MAX_ATOMS: usize = 64;

    pub(crate) fn atom_count(&self) -> usize {
        self.results.iter().map(|result| result.atom_count().max(1)).sum()
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |at: usize| if at > 0 { ", " } else { "" };
        f.write_str("affine_map<(")?;
        (0..self.inputs).try_for_each(|input| write!(f, "{}d{input}", comma(input)))?;
        f.write_str(") -> (")?;
        self.results.iter().enumerate().try_for_each(|(at, result)| write!(f, "{}{result}", comma(at)))?;
        f.write_str(")>")
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = |number: i64| if number < 0 { " - " } else { " + " };
        let Some(((first, factor), rest)) = self.terms.split_first() else {
            return write!(f, "{}", self.constant);
        };
        write_multiple(f, first, *factor)?;
        for (atom, factor) in rest {
            f.write_str(sign(*factor))?;
            write_multiple(f, atom, factor.abs())?;
        }
        if self.constant == 0 { Ok(()) } else { write!(f, "{}{}", sign(self.constant), self.constant.abs()) }
    }
}

fn write_multiple(f: &mut fmt::Formatter<'_>, atom: &Atom, factor: i64) -> fmt::Result {
    match (atom, factor) {
        (_, 1) => write!(f, "{atom}"),
        (Atom::Input(_), -1) => write!(f, "-{atom}"),
        (Atom::Input(_), _) => write!(f, "{atom} * {factor}"),
        (Atom::Divided(..), _) => write!(f, "({atom}) * {factor}"),
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Atom::Input(input) => write!(f, "d{input}"),
            Atom::Divided(division, dividend, divisor)
                if dividend.constant == 0 && dividend.shifted_input().is_some() =>
            {
                write!(f, "{dividend} {} {divisor}", division.name())
            }
            Atom::Divided(division, dividend, divisor) => {
                write!(f, "({dividend}) {} {divisor}", division.name())
            }
        }
    }
}
