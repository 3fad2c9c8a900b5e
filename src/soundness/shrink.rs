//! The smaller programs to try in place of one that fails.

use rustc_hash::FxHashSet;

use super::generator::{ANNOTATION, LOCATION};
use super::program::{Program, Statement, pieces};

impl Program {
    /// Shrinks it until no step is left. `first_failing` picks, from a list of smaller programs, the first
    /// that still fails.
    pub(super) fn shrink<E>(
        mut self,
        mut first_failing: impl FnMut(&[Program]) -> Result<Option<usize>, E>,
    ) -> Result<Program, E> {
        // What did not fail before is unlikely to now, so it waits until the rest has been tried.
        let mut start = 0;
        loop {
            let mut candidates = self.smaller();
            start = if start < candidates.len() { start } else { 0 };
            candidates.rotate_left(start);
            let Some(found) = first_failing(&candidates)? else { return Ok(self) };
            start = (start + found) % candidates.len();
            self = candidates.swap_remove(found);
        }
    }

    /// Programs with fewer ops or less text, roughly the smallest first.
    fn smaller(&self) -> Vec<Program> {
        let statements = self.statements();
        let mut edits = Vec::new();
        for &value in self.body.iter().flat_map(|statement| &statement.results).chain(&self.results) {
            edits.push(Program { results: vec![value], ..self.clone() });
        }
        edits.extend(self.scrambling.map(|_| Program { scrambling: None, ..self.clone() }));
        for (at, &statement) in statements.iter().enumerate() {
            let inner = statement.parts.iter().flat_map(|(_, inner)| inner.clone()).collect();
            edits.extend([Vec::new(), inner].map(|replacement| self.replace(at, replacement)));
            if let [result] = statement.results[..] {
                let alike = statement.uses().filter(|&operand| self.types[operand] == self.types[result]);
                let is_flat = statement.parts.len() == 1;
                edits.extend(
                    alike
                        .filter(|_| is_flat)
                        .map(|operand| self.replace(at, Vec::new()).rename(result, operand)),
                );
            }
        }
        for at in 0..self.results.len() {
            let mut fewer = self.clone();
            fewer.results.remove(at);
            edits.push(fewer);
        }
        let plain = |text: &str| {
            text.replace(&format!(" {{{ANNOTATION}}}"), "")
                .replace(&format!(", {ANNOTATION}"), "")
                .replace(LOCATION, "")
        };
        edits.push(self.clone().map_text(&plain));

        let mut candidates: Vec<Program> = edits.iter().cloned().map(Program::without_dead_ops).collect();
        candidates.sort_by_cached_key(Program::ops);
        // A dead op can be the one that fails.
        candidates.extend(edits);
        let size = (statements.len(), self.to_string().len());
        let mut seen = FxHashSet::default();
        candidates.retain(|candidate| {
            let text = candidate.to_string();
            (candidate.ops(), text.len()) < size && seen.insert(text)
        });
        candidates
    }

    /// With `replacement` in the place of statement number `at`.
    fn replace(&self, at: usize, mut replacement: Vec<Statement>) -> Program {
        let mut program = self.clone();
        let mut number = 0;
        rewrite(&mut program.body, &mut |statement| {
            number += 1;
            if number - 1 == at { Err(std::mem::take(&mut replacement)) } else { Ok(statement) }
        });
        program
    }

    fn rename(mut self, from: usize, to: usize) -> Program {
        let renamed = |value| if value == from { to } else { value };
        self.results.iter_mut().for_each(|value| *value = renamed(*value));
        self.map_text(&|text| {
            let piece = |(text, value): (&str, Option<usize>)| {
                value.map_or(text.into(), |value| format!("{text}%{}", renamed(value)))
            };
            pieces(text).map(piece).collect()
        })
    }

    fn map_text(mut self, change: &dyn Fn(&str) -> String) -> Program {
        rewrite(&mut self.body, &mut |mut statement| {
            statement.parts.iter_mut().for_each(|(text, _)| *text = change(text));
            Ok(statement)
        });
        self
    }

    fn without_dead_ops(mut self) -> Program {
        loop {
            let statements = self.statements();
            let uses = statements.iter().flat_map(|statement| statement.uses());
            let used: FxHashSet<usize> = uses.chain(self.results.iter().copied()).collect();
            let count = statements.len();
            rewrite(&mut self.body, &mut |statement| {
                let is_dead = !statement.results.is_empty()
                    && !statement.results.iter().any(|value| used.contains(value));
                if is_dead { Err(Vec::new()) } else { Ok(statement) }
            });
            if self.ops() == count {
                return self;
            }
        }
    }
}

/// Visits each statement before those inside it. `visit` keeps it, or gives what takes its place.
fn rewrite(body: &mut Vec<Statement>, visit: &mut dyn FnMut(Statement) -> Result<Statement, Vec<Statement>>) {
    for statement in std::mem::take(body) {
        match visit(statement) {
            Ok(mut kept) => {
                kept.parts.iter_mut().for_each(|(_, inner)| rewrite(inner, visit));
                body.push(kept);
            }
            Err(replacement) => body.extend(replacement),
        }
    }
}
