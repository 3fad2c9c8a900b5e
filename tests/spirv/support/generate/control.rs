//! Statements, selections and loops in the forms that compilers give them.

use super::{Generator, Type};

/// A loop whose body is being written. It carries one value from each iteration to the next.
pub struct OpenLoop {
    merge: String,
    continue_target: String,
    carried: Type,
    /// The inputs of the phis in the merge block and in the continue target.
    breaks: String,
    continues: String,
}

/// Where a loop tests its counter.
#[derive(Clone, Copy, PartialEq)]
enum Test {
    Header,
    AfterHeader,
    IfBreak,
    Latch,
}

impl Generator {
    pub(super) fn statement(&mut self) {
        match self.below(20) {
            11..14 => self.store_latest(1),
            14 if self.depth < 4 => self.selection(),
            15 | 16 if self.depth < 3 => self.counted_loop(),
            17 if !self.loops.is_empty() => self.early_exit(),
            _ => self.instruction(),
        }
    }

    fn statements(&mut self) {
        self.depth += 1;
        (0..self.below(8)).for_each(|_| self.statement());
        self.depth -= 1;
    }

    fn start(&mut self, label: &str) {
        self.line(&format!("{label} = OpLabel"));
        self.label = label.to_owned();
    }

    /// Ends the block with a branch, and returns the input that it gives to a phi of type `ty`.
    fn jump(&mut self, target: &str, ty: Type) -> String {
        let value = self.operand(ty);
        self.line(&format!("OpBranch {target}"));
        format!(" {value} {}", self.label)
    }

    /// Ends the block with the header of a selection on an input or a counter.
    fn choose(&mut self, yes: &str, no: &str, merge: &str) {
        let counter = self.counters.last().cloned().filter(|_| self.below(3) == 2);
        let selector = counter.unwrap_or_else(|| self.compute("OpLoad", "int", "%int_var"));
        let control = ["None", "Flatten", "DontFlatten"][self.below(3)];
        let branch = if self.below(4) == 3 {
            format!("OpSwitch {selector} {no} 1 {yes} 2 {yes}")
        } else {
            let condition = self.compute("OpSLessThan", "bool", &format!("%i1 {selector}"));
            format!("OpBranchConditional {condition} {yes} {no}")
        };
        self.line(&format!("OpSelectionMerge {merge} {control}\n{branch}"));
    }

    fn selection(&mut self) {
        let [yes, no, merge] = [(); 3].map(|()| self.fresh());
        let (ty, outer, mut inputs) = (self.any_type(|_| true), self.scope.len(), String::new());
        self.choose(&yes, &no, &merge);
        for arm in [yes, no] {
            self.start(&arm);
            self.statements();
            inputs += &self.jump(&merge, ty);
            self.scope.truncate(outer);
        }
        self.start(&merge);
        self.define("OpPhi", ty, &inputs);
    }

    fn early_exit(&mut self) {
        let [exit, rest] = [(); 2].map(|()| self.fresh());
        let (mut open, outer) = (self.loops.pop().unwrap(), self.scope.len());
        self.choose(&exit, &rest, &rest);
        self.start(&exit);
        match self.below(5) {
            0 | 1 => open.continues += &self.jump(&open.continue_target, open.carried),
            2 | 3 => open.breaks += &self.jump(&open.merge, open.carried),
            _ => self.line("OpReturn"),
        }
        self.scope.truncate(outer);
        self.loops.push(open);
        self.start(&rest);
    }

    fn counted_loop(&mut self) {
        let [header, body, continue_target, merge, counter, next, phi, passed] =
            [(); 8].map(|()| self.fresh());
        let test = [Test::Header, Test::AfterHeader, Test::IfBreak, Test::Latch][self.below(4)];
        let control = ["None", "Unroll", "Unroll", "DontUnroll"][self.below(4)];
        let first = self.counters.last().cloned().filter(|_| self.below(3) == 2).unwrap_or("%i0".into());
        let bound = match self.below(6) {
            5 => self.compute("OpLoad", "int", "%int_var"),
            number => format!("%i{number}"),
        };
        let carried = self.any_type(|_| true);
        let entry = self.jump(&header, carried);
        let before = self.label.clone();

        self.start(&header);
        self.line(&format!("{counter} = OpPhi %int {first} {before} {next} {continue_target}"));
        self.line(&format!("{phi} = OpPhi %{carried}{entry} {passed} {continue_target}"));
        self.scope.push((counter.clone(), "int"));
        self.publish(&phi, carried);
        self.counters.push(counter.clone());
        (0..self.below(2)).for_each(|_| self.instruction());
        let outer = self.scope.len();
        let more = self.compute("OpSLessThan", "bool", &format!("{counter} {bound}"));
        self.line(&format!("OpLoopMerge {merge} {continue_target} {control}"));
        let breaks = self.loop_test(test, &more, &body, &merge).map(|label| format!(" {phi} {label}"));

        self.start(&body);
        let (breaks, continues) = (breaks.unwrap_or_default(), String::new());
        self.loops.push(OpenLoop { merge, continue_target, carried, breaks, continues });
        self.statements();
        self.store_latest(1);
        let mut open = self.loops.pop().unwrap();
        open.continues += &self.jump(&open.continue_target, carried);
        self.scope.truncate(outer);

        self.start(&open.continue_target);
        self.line(&format!(
            "{passed} = OpPhi %{carried}{}\n{next} = OpIAdd %int {counter} %i1",
            open.continues
        ));
        if test == Test::Latch {
            let done = self.compute("OpSGreaterThanEqual", "bool", &format!("{next} {bound}"));
            self.line(&format!("OpBranchConditional {done} {} {header}", open.merge));
            open.breaks += &format!(" {passed} {}", self.label);
        } else {
            self.line(&format!("OpBranch {header}"));
        }
        self.counters.pop();
        self.start(&open.merge);
        self.define("OpPhi", carried, &open.breaks);
    }

    /// Writes the way from a header to the body, and returns the block that leaves the loop on it.
    fn loop_test(&mut self, test: Test, more: &str, body: &str, merge: &str) -> Option<String> {
        if test == Test::Latch {
            self.line(&format!("OpBranch {body}"));
            return None;
        }
        let [check, leave] = [(); 2].map(|()| self.fresh());
        if test != Test::Header {
            self.line(&format!("OpBranch {check}"));
            self.start(&check);
        }
        if test == Test::IfBreak {
            self.line(&format!("OpSelectionMerge {body} None\nOpBranchConditional {more} {body} {leave}"));
            self.start(&leave);
            self.line(&format!("OpBranch {merge}"));
        } else {
            self.line(&format!("OpBranchConditional {more} {body} {merge}"));
        }
        Some(self.label.clone())
    }
}
