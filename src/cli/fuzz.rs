//! `lanefold fuzz`: looks for programs on which a tool fails.

use std::fmt::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::ValueHint;
use indicatif::{ProgressBar, ProgressStyle};

use super::diagnostic::Diagnostic;
use super::output;
use crate::soundness::{Finding, Fuzzer, Summary};

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if it finds anything. It stops early after 100 failures or a hang.")]
pub struct Fuzz {
    /// Fuzz this filter in place of lanefold; it is split into words, and not given to a shell
    #[arg(long, value_name = "COMMAND", value_parser = words, value_hint = ValueHint::CommandString)]
    against: Option<Words>,
    /// Pick another series of programs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The number of programs
    #[arg(long, value_name = "N", default_value_t = 1000)]
    cases: u64,
    /// Save a shrunk program for each finding in this folder
    #[arg(short, long, value_name = "DIR", default_value = "findings", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Count a run that takes longer as a hang
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

/// A program and its arguments.
#[derive(Clone)]
pub struct Words(pub String, pub Vec<String>);

impl Fuzz {
    pub fn run(&self) -> Result<ExitCode, Diagnostic> {
        let mut fuzzer = Fuzzer::new().seed(self.seed).cases(self.cases).timeout(self.timeout);
        if let Some(Words(program, arguments)) = &self.against {
            fuzzer = fuzzer.against(program, arguments);
        }
        if let Some(jobs) = self.jobs {
            fuzzer = fuzzer.jobs(jobs);
        }
        // Shrinking repeats a panic many times, and the finding has its message.
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().name() != Some(Fuzzer::SUBJECT_THREAD) {
                report_panic(panic);
            }
        }));

        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} cases, {eta} left{msg}");
        let bar = ProgressBar::new(self.cases).with_style(style.expect("the template is valid"));
        let mut failures = 0;
        let outcome = fuzzer.run(|summary| {
            bar.set_position(summary.cases());
            if summary.failures() > failures {
                failures = summary.failures();
                bar.set_message(format!(", {failures} failed"));
                // This keeps the findings of a run that is interrupted. The last save reports any error.
                _ = self.save(summary);
            }
        });
        bar.finish_and_clear();
        let name = self.against.as_ref().map_or("lanefold", |words| &words.0);
        let summary =
            outcome.map_err(|error| Diagnostic::new(name, format_args!("cannot run it: {error}")))?;
        output::write(None, &[self.report(&summary)])?;
        self.save(&summary)?;
        Ok(if summary.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn save(&self, summary: &Summary) -> Result<(), Diagnostic> {
        summary.findings.iter().try_for_each(|finding| {
            std::fs::create_dir_all(&self.output).map_err(|error| {
                Diagnostic::new(self.output.display(), format_args!("cannot make it: {error}"))
            })?;
            output::write(Some(&self.path(finding)), &[finding.to_string()])
        })
    }

    fn path(&self, finding: &Finding) -> PathBuf {
        let ops = finding.ops.iter().map(|op| op.strip_prefix("vector.").unwrap_or(op));
        let name = ops.fold(finding.kind.to_string(), |name, op| format!("{name}-{op}"));
        self.output.join(format!("{}.mlir", &name[..name.len().min(200)]))
    }

    fn report(&self, summary: &Summary) -> String {
        let mut report = String::new();
        for finding @ Finding { kind, count, program, detail, .. } in &summary.findings {
            let (path, cause) = (self.path(finding), detail.lines().next().unwrap_or_default());
            let (cases, ops) = (counted(*count, "case"), counted(program.ops() as u64, "op"));
            _ = writeln!(report, "{kind}: {} ({cases}, shrunk to {ops})\n  {cause}", path.display());
        }
        let Summary { proved, tested, unknown, .. } = summary;
        let (cases, failed) = (counted(summary.cases(), "case"), summary.failures());
        _ = writeln!(report, "{cases}: {proved} proved, {tested} tested, {unknown} unknown, {failed} failed");
        report
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn words(command: &str) -> Result<Words, &'static str> {
    let mut words = shlex::split(command).ok_or("a quote is not closed")?.into_iter();
    Ok(Words(words.next().ok_or("the command is empty")?, words.collect()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a positive number")
}
