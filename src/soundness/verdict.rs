//! What a refinement check concludes.

use std::fmt;

/// Whether one function refines another: whether, on every input, it keeps each lane that is not poison.
///
/// ```
/// use lanefold::soundness::Verdict;
///
/// assert_eq!(Verdict::Tested { trials: 32 }.to_string(), "tested on 32 inputs");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It does, for all inputs.
    Proved,
    /// It did on every input that was tried.
    Tested {
        /// The number of inputs on which the first function was defined and both ran to the end.
        trials: usize,
    },
    /// It does not.
    Wrong(Box<Counterexample>),
    /// The check could not tell, for this reason.
    Unknown(String),
}

impl Verdict {
    /// Whether it is proved or tested.
    pub fn holds(&self) -> bool {
        matches!(self, Verdict::Proved | Verdict::Tested { .. })
    }
}

/// Inputs on which two functions differ. Values are given as text, in which long vectors are cut short.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// What differs, such as `result 0` or `operand 1 of vector.print`.
    pub place: String,
    /// The lane of a vector, or the cell of a memref or tensor. Empty for anything else.
    pub lane: Vec<usize>,
    /// What the first function has there.
    pub before: String,
    /// What the second function has there.
    pub after: String,
    /// The line of the store, the return or the op at which it differs, in each of the two files that has one.
    pub lines: [Option<usize>; 2],
    /// The name and value of each argument, of vscale if it matters, and of the first opaque results.
    pub inputs: Vec<(String, String)>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Proved => f.write_str("proved"),
            Verdict::Tested { trials: 1 } => f.write_str("tested on 1 input"),
            Verdict::Tested { trials } => write!(f, "tested on {trials} inputs"),
            Verdict::Wrong(counterexample) => write!(f, "wrong: {counterexample}"),
            Verdict::Unknown(reason) => write!(f, "unknown: {reason}"),
        }
    }
}

/// One line for the difference, and an indented one for each input.
impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.lane.is_empty() {
            write!(f, "lane {:?} of ", self.lane)?;
        }
        write!(f, "{} was {} and is now {}", self.place, self.before, self.after)?;
        let files = self.lines.iter().zip(["first", "second"]);
        let lines: Vec<String> =
            files.filter_map(|(line, file)| Some(format!("line {} of the {file} file", (*line)?))).collect();
        if !lines.is_empty() {
            write!(f, ", at {}", lines.join(" and "))?;
        }
        self.inputs.iter().try_for_each(|(name, value)| write!(f, "\n  {name} = {value}"))
    }
}
