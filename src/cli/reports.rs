//! `--explain`, `--stats` and `--dot`: what the runs on one input have to tell.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::ExitCode;

use super::args::{Reports, StatsFormat};
use super::diagnostic::Diagnostic;
use super::output;
use crate::{Canonicalizer, Report};

/// Prints what `args` asks for. Each report comes with the length of its module, which follow each other in `text`.
pub fn print(args: &Reports, name: &str, text: &str, reports: &[(usize, Report)]) -> Result<(), Diagnostic> {
    let mut told = String::new();
    if args.explain {
        told += &explanations(name, text, reports);
    }
    if let Some(format) = args.stats {
        told += &stats(name, format, reports.iter().map(|(_, report)| report));
    }
    std::io::stderr().write_all(told.as_bytes()).map_err(|error| Diagnostic::new("<stderr>", error))?;
    let graphs: Vec<&String> = reports.iter().filter_map(|(_, report)| report.dot.as_ref()).collect();
    args.dot.as_deref().map_or(Ok(()), |path| output::write(Some(path), &graphs))
}

fn explanations(name: &str, text: &str, reports: &[(usize, Report)]) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let mut out = String::new();
    let (mut rest, mut above) = (text, 0);
    for (length, report) in reports {
        for explanation in &report.explanations {
            let rules = explanation.steps.iter().map(|&(rule, _)| rule).collect::<Vec<_>>().join(", ");
            let rules = format!(
                "{rules}\n    chosen: {}\n    runner-up: {}",
                explanation.choice, explanation.runner_up
            );
            let Some((line, column)) = explanation.span.map(|span| (above + span.line(), span.column()))
            else {
                _ = writeln!(out, "{name}: note: {explanation}\n    rules: {rules}");
                continue;
            };
            let source = lines.get(line - 1).map_or("", |source| source.trim());
            let source = &source[..source.floor_char_boundary(super::diagnostic::SHOWN_CHARACTERS)];
            _ = writeln!(
                out,
                "{name}:{line}:{column}: note: {explanation}\n    {source}\n    rules: {rules}"
            );
        }
        report.kept_loops.iter().for_each(|kept| _ = writeln!(out, "{name}: note: {kept}"));
        let (module, next) = rest.split_at(*length);
        (rest, above) = (next, above + module.matches('\n').count());
    }
    out
}

fn stats<'r>(name: &str, format: StatsFormat, reports: impl Iterator<Item = &'r Report>) -> String {
    let mut total = Report::default();
    reports.for_each(|report| total.include(report));
    let Report {
        before,
        after,
        rounds,
        budgets_reached: budgets,
        rules_fired: fired,
        phases,
        kept_loops,
        ..
    } = total;
    let (ops, moves) = ((before.ops, after.ops), (before.moves, after.moves));
    if format == StatsFormat::Json {
        let seconds: BTreeMap<_, _> =
            phases.iter().map(|(phase, time)| (phase, time.as_secs_f64())).collect();
        let json = serde_json::json!({
            "file": name,
            "ops": { "before": ops.0, "after": ops.1 },
            "moves": { "before": moves.0, "after": moves.1 },
            "rounds": rounds,
            "budgets_reached": budgets,
            "rules_fired": fired,
            "kept_loops": kept_loops.iter().map(|it| (&it.header, it.reason)).collect::<BTreeMap<_, _>>(),
            "seconds": seconds,
        });
        return format!("{json}\n");
    }
    let mut out = format!("{name}\n  ops    {} -> {}\n  moves  {} -> {}\n", ops.0, ops.1, moves.0, moves.1);
    _ = writeln!(out, "  rounds {rounds}, budgets reached {budgets}\n  rules fired");
    fired.iter().for_each(|(rule, times)| _ = writeln!(out, "    {times:>9}  {rule}"));
    kept_loops.iter().for_each(|kept| _ = writeln!(out, "  {kept}"));
    out += "  time\n";
    phases
        .iter()
        .for_each(|(phase, time)| _ = writeln!(out, "    {:>6.1} ms  {phase}", time.as_secs_f64() * 1e3));
    out
}

pub fn list_rules() -> Result<ExitCode, Diagnostic> {
    let lines: Vec<String> =
        Canonicalizer::new().rules().map(|rule| format!("{:<36} {}\n", rule.name, rule.summary)).collect();
    output::write(None, &lines).map(|()| ExitCode::SUCCESS)
}
