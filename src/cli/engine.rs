//! The library's options as flags.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::{Canonicalizer, OptionError, OptionInfo, OptionKind};

/// The canonicalizer that the flags ask for.
pub struct Engine(pub Canonicalizer);

impl clap::Args for Engine {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Rewriting").args(OptionInfo::ALL.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Engine {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut engine = Engine(Canonicalizer::new());
        engine.update_from_arg_matches(matches).map(|()| engine)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for OptionInfo { name, .. } in OptionInfo::ALL {
            for value in matches.get_many::<String>(name).into_iter().flatten() {
                let changed = self.0.clone().option(name, value);
                self.0 = changed.map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error))?;
            }
        }
        Ok(())
    }
}

fn flag(option: &'static OptionInfo) -> Arg {
    let flag = Arg::new(option.name).long(option.name).help(option.summary).value_name(option.value_name);
    let choices = option.choices();
    let flag = if choices.is_empty() {
        flag.value_parser(|value: &str| match Canonicalizer::new().option(option.name, value) {
            Err(OptionError::Value { reason, .. }) => Err(reason),
            _ => Ok(value.to_owned()),
        })
    } else {
        let choice = |(name, summary)| PossibleValue::new(name).help(summary);
        flag.value_parser(PossibleValuesParser::new(choices.into_iter().map(choice)))
    };
    match option.kind {
        OptionKind::Switch => flag.value_name(None).num_args(0).default_missing_value("true"),
        OptionKind::SwitchOrNumber => flag.num_args(0..=1).require_equals(true).default_missing_value("true"),
        OptionKind::Name if option.default.is_empty() => flag,
        OptionKind::Name => flag.default_value(option.default),
        OptionKind::Names => flag.action(ArgAction::Append).value_delimiter(',').hide_possible_values(true),
    }
}
