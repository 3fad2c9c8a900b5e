//! A running solver.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// It echoes this after each answer.
const END: &str = "end of answer";

#[derive(Debug)]
pub struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(program: &OsStr, arguments: &[OsString]) -> io::Result<Self> {
        let mut command = Command::new(program);
        let mut child = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Process { child, input, output: BufReader::new(output) })
    }

    /// All that it prints in response to `commands`.
    pub fn ask(&mut self, commands: &str) -> io::Result<String> {
        let Process { input, output, .. } = self;
        // It may print while it reads, and would block on a full pipe if we only wrote.
        std::thread::scope(|scope| {
            scope.spawn(|| input.write_all(format!("{commands}(echo \"{END}\")\n").as_bytes()));
            let mut answer = String::new();
            for line in output.lines() {
                match line? {
                    line if line.contains(END) => return Ok(answer),
                    line => answer.extend([&*line, "\n"]),
                }
            }
            Err(io::Error::other("it ended without an answer"))
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
