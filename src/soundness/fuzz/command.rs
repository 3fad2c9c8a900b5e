//! Another program as the subject. Starting it is slow, so it gets many functions in one module.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{self, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::{Case, Failure, FindingKind, Outcome, Subject, checker, outcome, read_output};
use crate::module::Module;

/// A failure of the whole command costs two more runs each time that a batch is halved.
const BATCH: usize = 32;
/// We stop reading after this much, which ends a command that writes without end.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const SHOWN_ERROR_LINES: usize = 3;

#[derive(Clone, Debug)]
pub struct Command {
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

impl Subject for Command {
    fn batch(&self, shrinking: Option<FindingKind>) -> usize {
        // One run can show which of its functions are wrong, but not which one made it fail.
        if shrinking.is_none_or(|kind| kind == FindingKind::Wrong) { BATCH } else { 1 }
    }

    fn examine(&self, cases: &[Case], timeout: Duration) -> io::Result<Vec<Outcome>> {
        let name = |at| if cases.len() == 1 { "f".into() } else { format!("f{at}") };
        let input: String =
            cases.iter().enumerate().map(|(at, case)| case.program.named(&name(at))).collect();
        let checked = self.filter(&input, timeout)?.and_then(|output| {
            let before = Module::parse(input).map_err(|error| FindingKind::Invalid.because(error))?;
            Ok(checker(0, false).run_on_valid(&before, &read_output(output)?, None))
        });
        match checked {
            Ok(checked) => Ok(checked.into_iter().map(|checked| outcome(checked.verdict)).collect()),
            Err(failure) if cases.len() == 1 => Ok(vec![Err(failure)]),
            Err(_) => {
                let (first, second) = cases.split_at(cases.len() / 2);
                let mut outcomes = self.examine(first, timeout)?;
                if !matches!(outcomes.last(), Some(Err(Failure { kind: FindingKind::Hang, .. }))) {
                    outcomes.extend(self.examine(second, timeout)?);
                }
                Ok(outcomes)
            }
        }
    }

    fn command_line(&self, _: &Case) -> String {
        let words: Vec<_> =
            [&self.program].into_iter().chain(&self.arguments).map(|word| word.to_string_lossy()).collect();
        shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_else(|_| words.join(" "))
    }
}

impl Command {
    /// What it writes for `input`.
    fn filter(&self, input: &str, timeout: Duration) -> io::Result<Result<String, Failure>> {
        let mut child = process::Command::new(&self.program)
            .args(&self.arguments)
            // LLVM's tools otherwise spend a second on the stack trace of each crash.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let started = Instant::now();
        let left = || timeout.saturating_sub(started.elapsed());
        let (stdin, input) = (child.stdin.take(), input.to_owned());
        // A command may end without reading everything; its status and output say whether that was right.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let streams = [collect(child.stdout.take()), collect(child.stderr.take())];
        let [output, errors] = streams.map(|stream| stream.recv_timeout(left()).ok());
        while child.try_wait()?.is_none() && !left().is_zero() {
            thread::sleep(Duration::from_micros(200));
        }
        let (Some(status), Some(output)) = (child.try_wait()?, output) else {
            child.kill()?;
            child.wait()?;
            return Ok(Err(FindingKind::Hang.because(format_args!("it did not end within {timeout:?}"))));
        };
        Ok(if status.success() { Ok(output) } else { Err(failure(status, &errors.unwrap_or_default())) })
    }
}

/// Reads a pipe to its end on another thread, so that a full one cannot block the command.
fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe?.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).ok()?;
        sender.send(String::from_utf8_lossy(&bytes).into_owned()).ok()
    });
    receiver
}

fn failure(status: ExitStatus, errors: &str) -> Failure {
    let kind = if status.code() == Some(1) { FindingKind::Invalid } else { FindingKind::Crash };
    let lines = errors.lines().take(SHOWN_ERROR_LINES).map(|line| &line[..line.floor_char_boundary(200)]);
    kind.because(lines.fold(status.to_string(), |text, line| format!("{text}\n  {line}")))
}
