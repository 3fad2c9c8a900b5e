//! Options and targets by name. The command and each binding get theirs from these tables.

use crate::canonicalizer::Canonicalizer;
use crate::engine::{Cpu, Generic, Llvm, Spirv};
use crate::ir::Op;

/// An option that [`Canonicalizer::option`] takes.
///
/// ```
/// let target = lanefold::OptionInfo::ALL.iter().find(|option| option.name == "target").unwrap();
/// assert!(target.choices().iter().any(|&(name, _)| name == "llvm"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OptionInfo {
    /// Its name on the command line, without the dashes in front.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// What values it takes.
    pub kind: OptionKind,
    /// What the help calls its value.
    pub value_name: &'static str,
    /// The value that leaves a new canonicalizer as it is.
    pub default: &'static str,
    choices: fn() -> Vec<(&'static str, &'static str)>,
    apply: fn(Canonicalizer, &str) -> Result<Canonicalizer, String>,
}

/// What values an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// `true` or `false`. No value means `true`.
    Switch,
    /// The same, or a number that bounds it.
    SwitchOrNumber,
    /// One name.
    Name,
    /// Names with commas between them, which add to those given before.
    Names,
}

/// Why [`Canonicalizer::option`] refused an option.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// No option has this name.
    #[error("there is no option `{0}`; there are {names}", names = listed(OptionInfo::ALL.iter().map(|it| it.name)))]
    Unknown(String),
    /// The option does not take this value.
    #[error("invalid value `{value}` for `{option}`: {reason}")]
    Value {
        /// The name of the option.
        option: &'static str,
        /// The value, or the item of a list.
        value: String,
        /// What it should be.
        reason: String,
    },
}

type SetTarget = fn(Canonicalizer) -> Canonicalizer;

const TARGETS: &[(&str, &str, SetTarget)] = &[
    ("generic", "The smallest IR", |it| it.target(Generic)),
    ("llvm", "Code on its way to the LLVM back end", |it| it.target(Llvm)),
    ("spirv", "MLIR on its way to SPIR-V", |it| it.target(Spirv)),
    ("avx2", "The fastest code on x86-64 with AVX2", |it| it.target(Cpu::avx2())),
    ("avx512", "The fastest code on x86-64 with AVX-512", |it| it.target(Cpu::avx512())),
    ("neon", "The fastest code on 64-bit Arm", |it| it.target(Cpu::neon())),
];

const DEFAULT_TRIPS: usize = 256;

impl OptionInfo {
    /// Each option that bears on the result.
    pub const ALL: &[OptionInfo] = &[
        OptionInfo {
            name: "target",
            summary: "What the output is for, which sets the costs and the ops that may be introduced",
            kind: OptionKind::Name,
            value_name: "TARGET",
            default: "generic",
            choices: || TARGETS.iter().map(|&(name, summary, _)| (name, summary)).collect(),
            apply: |it, name| match TARGETS.iter().find(|target| target.0 == name) {
                Some((.., set)) => Ok(set(it)),
                None => Err(format!("the targets are {}", listed(TARGETS.iter().map(|target| target.0)))),
            },
        },
        OptionInfo {
            name: "cpu-table",
            summary: "Take the CPU that this TOML file describes as the target",
            kind: OptionKind::Name,
            value_name: "FILE",
            default: "",
            choices: Vec::new,
            apply: |it, path| {
                if path.is_empty() {
                    return Ok(it);
                }
                let table = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
                Ok(it.target(Cpu::parse(&table).map_err(|error| error.to_string())?))
            },
        },
        OptionInfo {
            name: "forbid",
            summary: "Introduce no op of this name, such as vector.transpose",
            kind: OptionKind::Names,
            value_name: "OP",
            default: "",
            choices: Vec::new,
            apply: |it, name| {
                Ok(it.forbid(Op::full_name(name).ok_or("lanefold introduces no op of this name")?))
            },
        },
        OptionInfo::switch("single-fold", "Apply one folding step to each op", |it, value| {
            Ok(it.single_fold(truth(value)?))
        }),
        OptionInfo {
            name: "unroll",
            summary: "Fully unroll the loops over lanes that run at most this often [default: 256]",
            kind: OptionKind::SwitchOrNumber,
            value_name: "MAX_TRIPS",
            default: "false",
            choices: Vec::new,
            apply: |mut it, value| {
                let switched = |_| truth(value).map(|is_on| is_on.then_some(DEFAULT_TRIPS));
                let trips = value.parse().map(Some).or_else(switched);
                it.max_trips = trips.map_err(|_| "it must be a number of trips")?;
                Ok(it)
            },
        },
        OptionInfo::switch(
            "verify-each",
            "Check types and dominance after each change, and name the rule at fault",
            |it, value| Ok(it.verify_each(truth(value)?)),
        ),
        OptionInfo {
            name: "disable-rule",
            summary: "Leave out a rule or step of --list-rules",
            kind: OptionKind::Names,
            value_name: "NAME",
            default: "",
            choices: || Canonicalizer::new().rules().map(|rule| (rule.name, rule.summary)).collect(),
            apply: |it, name| {
                let is_known = it.rules().any(|rule| rule.name == name);
                is_known.then(|| it.disable_rule(name)).ok_or_else(|| "no rule has this name".to_owned())
            },
        },
    ];

    /// Each value that it takes, with a summary. It is empty if they are not listed.
    pub fn choices(&self) -> Vec<(&'static str, &'static str)> {
        (self.choices)()
    }

    const fn switch(
        name: &'static str,
        summary: &'static str,
        apply: fn(Canonicalizer, &str) -> Result<Canonicalizer, String>,
    ) -> Self {
        let (kind, choices) = (OptionKind::Switch, Vec::new);
        OptionInfo { name, summary, kind, value_name: "BOOL", default: "false", choices, apply }
    }
}

impl Canonicalizer {
    /// Sets one of [`OptionInfo::ALL`] by its name, as the command does for `--name=value`.
    ///
    /// ```
    /// use lanefold::Canonicalizer;
    ///
    /// Canonicalizer::new().option("target", "llvm")?.option("forbid", "shuffle,transpose")?;
    /// let refused = Canonicalizer::new().option("unroll", "-1").err().unwrap();
    /// assert_eq!(refused.to_string(), "invalid value `-1` for `unroll`: it must be a number of trips");
    /// # Ok::<(), lanefold::OptionError>(())
    /// ```
    pub fn option(self, name: &str, value: &str) -> Result<Self, OptionError> {
        let option = OptionInfo::ALL.iter().find(|option| option.name == name);
        let option = option.ok_or_else(|| OptionError::Unknown(name.to_owned()))?;
        let apply = |it, value: &str| {
            let refusal =
                |reason| OptionError::Value { option: option.name, value: value.to_owned(), reason };
            (option.apply)(it, value).map_err(refusal)
        };
        match option.kind {
            OptionKind::Names => value.split_terminator(',').try_fold(self, apply),
            _ => apply(self, value),
        }
    }
}

/// The spellings are those of LLVM's command line.
fn truth(value: &str) -> Result<bool, &'static str> {
    match value {
        "" | "true" | "True" | "TRUE" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "0" => Ok(false),
        _ => Err("it must be `true` or `false`"),
    }
}

fn listed(names: impl Iterator<Item = &'static str>) -> String {
    names.collect::<Vec<_>>().join(", ")
}
