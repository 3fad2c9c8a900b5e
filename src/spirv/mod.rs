//! The SPIR-V front end: words in, the engine on their moves, words out.
//!
//! [`Program`] reads and verifies a module. Each step makes a new module from a `Program`, which is read and
//! verified in turn, so nothing leaves here unchecked.

mod copies;
mod decorations;
mod edit;
mod error;
mod flow;
mod globals;
mod grammar;
mod lift;
mod lower;
mod module;
mod moves;
mod program;
mod target;
mod types;
mod unroll;
mod verify;

use std::borrow::Cow;

use crate::engine;
use program::Program;
use unroll::Unroller;

pub use error::SpirvError;

/// The engine runs again when it has changed what other moves see as opaque, but no more often than this.
const MAX_ENGINE_RUNS: usize = 16;

/// Canonicalizes the composite instructions of a SPIR-V module, of either byte order.
pub fn canonicalize_spirv(words: &[u32]) -> Result<Vec<u32>, SpirvError> {
    run_spirv(words, None)
}

/// Like [`canonicalize_spirv`], and also unrolls loops of up to `max_trips`.
pub fn run_spirv(words: &[u32], max_trips: Option<usize>) -> Result<Vec<u32>, SpirvError> {
    run(words, engine::Options::new(&engine::Generic), max_trips).map(|done| done.words)
}

/// Checks a SPIR-V module's ids, the types of its composite instructions, dominance and structured
/// selections. That is what lanefold relies on, and far less than `spirv-val` checks.
///
/// ```
/// // OpCapability Linkage, and then an OpMemoryModel that is cut short.
/// let module = [0x0723_0203, 0x0001_0000, 0, 1, 0, 0x0002_0011, 5, 0x0003_000E, 0];
/// assert_eq!(lanefold::verify_spirv(&module).unwrap_err().offset(), Some(7));
/// ```
pub fn verify_spirv(words: &[u32]) -> Result<(), SpirvError> {
    Program::read(&swap_if(is_swapped(words), words.into())).map(drop)
}

/// A canonical module, and how it came about.
#[derive(Default)]
pub struct Done {
    pub words: Vec<u32>,
    pub engine_runs: Vec<engine::Outcome>,
    pub loops_unrolled: usize,
}

/// Canonicalizes with these options, apart from their target, and unrolls loops of up to `max_trips`.
pub fn run(input: &[u32], options: engine::Options, max_trips: Option<usize>) -> Result<Done, SpirvError> {
    let mut words = swap_if(is_swapped(input), input.into());
    let mut unroller = max_trips.map(Unroller::new);
    let max_runs = if options.single_fold { 1 } else { MAX_ENGINE_RUNS };
    let mut engine_runs = Vec::new();
    let (mut is_input, mut may_fold) = (true, true);
    loop {
        let blame =
            |error| if is_input { error } else { SpirvError::Internal(format!("in the output, {error}")) };
        let program = Program::read(&words).map_err(blame)?;
        let unrolled = unroller.as_mut().map(|unroller| unroller.pass(&program)).transpose()?.flatten();
        let next = if let Some(next) = unrolled.or_else(|| copies::forward(&program)) {
            may_fold = true;
            next
        } else if may_fold && engine_runs.len() < max_runs {
            let (mut ir, links) = lift::lift(&program);
            if links.ops.is_empty() {
                break;
            }
            let target = &target::Instructions(&program.types);
            let outcome = engine::run(&mut ir, &engine::Options { target, takes_ties: false, ..options });
            engine_runs.push(outcome.map_err(|bug| SpirvError::Internal(bug.to_string()))?);
            let Some(lowered) = lower::lower(&program, &ir, &links) else { break };
            may_fold = lowered.crossed_bridge;
            lowered.words
        } else {
            break;
        };
        (words, is_input) = (next.into(), false);
    }
    let loops_unrolled = unroller.map_or(0, |unroller| unroller.unrolled);
    Ok(Done { words: swap_if(is_swapped(input), words).into_owned(), engine_runs, loops_unrolled })
}

fn is_swapped(words: &[u32]) -> bool {
    words.first() == Some(&spirv::MAGIC_NUMBER.swap_bytes())
}

fn swap_if(swap: bool, words: Cow<[u32]>) -> Cow<[u32]> {
    if swap { words.iter().map(|word| word.swap_bytes()).collect() } else { words }
}
