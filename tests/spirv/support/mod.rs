//! Runs lanefold on assembly, and checks what must hold of every output.

pub mod assemble;
pub mod generate;
pub mod interpret;
pub mod shader;

use lanefold::{Canonicalizer, verify_spirv};
use spirv::Op;

use assemble::{Assembly, assemble, count, instructions, moves};
use shader::shader;

/// A module before and after.
pub struct Outcome {
    pub input: Assembly,
    pub output: Vec<u32>,
}

/// Canonicalizes a [`shader`] with these lines.
pub fn fold(lines: &str) -> Outcome {
    Outcome::new(assemble(&shader(lines)), false)
}

/// Unrolls and canonicalizes a [`shader`] with these lines.
pub fn unroll(lines: &str) -> Outcome {
    Outcome::new(assemble(&shader(lines)), true)
}

pub fn canonicalize(words: &[u32], unroll: bool) -> Vec<u32> {
    let canonicalizer = if unroll { Canonicalizer::new().unroll(64) } else { Canonicalizer::new() };
    canonicalizer.run_spirv(words).unwrap().0
}

/// Canonicalizes a valid module. The output must be valid, a fixed point and, without unrolling, no larger.
pub fn checked(input: &[u32], unroll: bool) -> Vec<u32> {
    crate::validate(input).expect("the input is valid");
    let output = canonicalize(input, unroll);
    verify_spirv(&output).unwrap();
    if output != input {
        crate::validate(&output).expect("the output is valid");
    }
    assert!(canonicalize(&output, unroll) == output, "a second run changes the output");
    if !unroll {
        assert!(moves(&output) <= moves(input), "the module gained moves");
        assert_eq!(structure(&output), structure(input));
    }
    output
}

fn structure(module: &[u32]) -> Vec<&[u32]> {
    let opcodes = [Op::Label, Op::LoopMerge, Op::SelectionMerge, Op::Branch].map(|opcode| opcode as u32);
    instructions(module).filter(|words| opcodes.contains(&(words[0] & 0xFFFF))).collect()
}

impl Outcome {
    pub fn new(input: Assembly, unroll: bool) -> Self {
        Outcome { output: checked(&input.words, unroll), input }
    }

    /// Checks that the output stores what the input does, under all of the same decorations.
    pub fn runs_alike(self) -> Self {
        for seed in 0..6 {
            let Some(before) = interpret::run(&self.input.words, seed) else {
                assert!(seed % 2 == 1, "the input branches on poison that it has not loaded");
                continue;
            };
            let after = interpret::run(&self.output, seed).expect("no new branch on poison");
            assert_eq!(before.len(), after.len(), "{:#?}", self.lines(""));
            for (before, after) in before.iter().zip(&after) {
                let both = before.decorations.as_ref().zip(after.decorations.as_ref());
                let is_right =
                    after.value.refines(&before.value) && both.is_none_or(|(old, new)| old.is_subset(new));
                assert!(is_right, "{before:?} became {after:?} in {:#?}", self.lines(""));
            }
        }
        self
    }

    pub fn is_unchanged(&self) -> bool {
        self.output == self.input.words
    }

    pub fn count(&self, opcode: Op) -> usize {
        count(&self.output, &[opcode])
    }

    /// The instructions of the output that contain `text`.
    pub fn lines(&self, text: &str) -> Vec<String> {
        self.input.list(&self.output).into_iter().filter(|line| line.contains(text)).collect()
    }

    /// The instructions between the label `%entry` and the last `OpReturn`, apart from loads.
    pub fn body(&self) -> Vec<String> {
        let lines = self.lines("").into_iter().skip_while(|line| line != "%entry = OpLabel").skip(1);
        let mut lines: Vec<String> = lines.filter(|line| !line.contains("OpLoad")).collect();
        lines.truncate(lines.len() - 2);
        lines
    }

    /// For each instruction of the output that contains `text`: the decorations of its result, sorted.
    pub fn decorations(&self, text: &str) -> Vec<String> {
        let of = |line: &String| {
            let prefix = format!("OpDecorate {} ", line.split(' ').next().unwrap());
            let mut names: Vec<String> =
                self.lines(&prefix).iter().map(|it| it.replace(&prefix, "")).collect();
            names.sort();
            names.join(" ")
        };
        self.lines(text).iter().map(of).collect()
    }

    /// The definition of what each `OpStore` stores, without its id.
    pub fn stored(&self) -> Vec<String> {
        let definition = |store: &String| {
            let prefix = format!("{} = ", store.split(' ').nth(2).unwrap());
            self.lines(&prefix)[0].replace(&prefix, "")
        };
        self.lines("OpStore").iter().map(definition).collect()
    }
}
