use std::io::Write;
use std::process::{Command, Output, Stdio};

use lanefold::{Error, Module};

/// A function with one fold, and what it becomes.
pub const FOLDABLE: &str = "\
func.func @f(%v: vector<4xf32>) -> f32 {
  %one = arith.constant 1 : index
  %lane = vector.extract %v[%one] : f32 from vector<4xf32>
  return %lane : f32
}
";
pub const FOLDED: &str = "\
func.func @f(%v: vector<4xf32>) -> f32 {
  %lane = vector.extract %v[1] : f32 from vector<4xf32>
  return %lane : f32
}
";

pub fn verified(text: &str) -> Result<Module, Error> {
    Module::parse(text).and_then(|module| module.verify().map(|()| module))
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub output: String,
    pub messages: String,
}

impl From<Output> for Run {
    fn from(done: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: done.status.code().unwrap(), output: text(done.stdout), messages: text(done.stderr) }
    }
}

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanefold"));
    command.args(arguments).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = command(arguments).spawn().unwrap();
    // After bad usage it exits without reading.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap().into()
}

/// A run that succeeds with this output and says nothing.
pub fn quietly(output: &str) -> Run {
    Run { status: 0, output: output.to_owned(), messages: String::new() }
}
