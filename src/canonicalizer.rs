//! Runs the engine over a module, with the user's options.

use std::sync::{Arc, LazyLock};

use crate::demands;
use crate::engine::{self, BUILTINS, Bug, Generic, Memory, Options, Rule, RuleInfo, RuleSet, Target};
use crate::error::Error;
use crate::ir::Op;
use crate::module::Module;
use crate::parallel;
use crate::report::{self, Report};
use crate::rewrites;
use crate::text::{Part, Parts};
use crate::unroll::Unroller;

/// Canonicalizes modules. It can be shared between threads.
///
/// ```
/// use lanefold::{Canonicalizer, Llvm, Module};
///
/// let mut module = Module::parse(
///     "func.func @f(%v: vector<2xf32>) -> f32 {
///        %swapped = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
///        %lane = vector.extract %swapped[0] : f32 from vector<2xf32>
///        return %lane : f32
///      }",
/// )?;
/// let report = Canonicalizer::new().target(Llvm).run(&mut module)?;
/// assert!(module.to_string().contains("%lane = vector.extract %v[1]"));
/// assert_eq!((report.before.moves, report.after.moves), (2, 1));
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone)]
pub struct Canonicalizer {
    target: Arc<dyn Target + Send>,
    added_rules: Vec<Rule>,
    disabled: Vec<String>,
    /// `None` while the rules are the built-in ones.
    rules: Option<Result<RuleSet, Bug>>,
    /// Good for this target and these forbidden ops alone.
    memory: Arc<Memory>,
    forbidden: Vec<String>,
    pub(crate) single_fold: bool,
    pub(crate) max_trips: Option<usize>,
    verify_each: bool,
    explain: bool,
    dot: bool,
    pub(crate) dot_value: Option<String>,
}

impl Default for Canonicalizer {
    fn default() -> Self {
        Canonicalizer {
            target: Arc::new(Generic),
            added_rules: Vec::new(),
            disabled: Vec::new(),
            rules: None,
            memory: Arc::default(),
            forbidden: Vec::new(),
            single_fold: false,
            max_trips: None,
            verify_each: false,
            explain: false,
            dot: false,
            dot_value: None,
        }
    }
}

impl Canonicalizer {
    /// A canonicalizer with all built-in rules, for the [`Generic`] target.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what ops cost and which may be introduced.
    pub fn target(self, target: impl Target + Send + 'static) -> Self {
        Self { target: Arc::new(target), memory: Arc::default(), ..self }
    }

    /// Bans introducing the op of this name, such as `vector.transpose` or just `transpose`. Those in the
    /// input may stay.
    ///
    /// ```
    /// let text = std::fs::read_to_string("examples/swap.mlir")?;
    /// let (folded, _) = lanefold::Canonicalizer::new().forbid("shuffle").run_text(text)?;
    /// assert!(!folded.contains("vector.shuffle"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn forbid(mut self, op: impl Into<String>) -> Self {
        let op = op.into();
        self.forbidden.push(Op::full_name(&op).map_or(op, str::to_owned));
        Self { memory: Arc::default(), ..self }
    }

    /// Adds a rule to the built-in ones. If one of its roots names no modelled op, each run fails with an [`Error::Bug`].
    pub fn rule(mut self, rule: Rule) -> Self {
        self.added_rules.push(rule);
        self.with_rules_indexed()
    }

    /// Leaves out the rule of this name, one of [`rules`](Self::rules).
    pub fn disable_rule(mut self, name: impl Into<String>) -> Self {
        self.disabled.push(name.into());
        self.with_rules_indexed()
    }

    /// Applies one folding step to each op, in place of looking for the best program.
    pub fn single_fold(self, single_fold: bool) -> Self {
        Self { single_fold, ..self }
    }

    /// Fully unrolls the loops over lanes that run at most `max_trips` times.
    pub fn unroll(self, max_trips: usize) -> Self {
        Self { max_trips: Some(max_trips), ..self }
    }

    /// Checks types and dominance after each change, so that an [`Error::Bug`] names the rule at fault.
    pub fn verify_each(self, verify_each: bool) -> Self {
        Self { verify_each, ..self }
    }

    /// Fills in [`Report::explanations`].
    pub fn explain(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// Fills in [`Report::dot`].
    pub fn dot(self, dot: bool) -> Self {
        Self { dot, ..self }
    }

    /// Fills in [`Report::dot`] with only the classes that lead to the values of this name, such as `%r`.
    pub fn dot_value(self, name: impl Into<String>) -> Self {
        Self { dot: true, dot_value: Some(name.into()), ..self }
    }

    /// Each rule, and each step that the engine takes by itself.
    ///
    /// ```
    /// assert!(lanefold::Canonicalizer::new().rules().any(|rule| rule.name == "out-of-range-index"));
    /// ```
    pub fn rules(&self) -> impl Iterator<Item = RuleInfo> + use<'_> {
        self.all_rules().map(RuleInfo::from).chain(BUILTINS)
    }

    /// Verifies `module`, canonicalizes it, and verifies the result.
    ///
    /// After an [`Error::Bug`] the module is half rewritten and should be dropped.
    pub fn run(&self, module: &mut Module) -> Result<Report, Error> {
        self.run_after(module, Report::default())
    }

    /// Reads MLIR text, does what [`run`](Self::run) does, and writes the result.
    ///
    /// A text of many functions is done in parts, side by side. That gives the same result as one
    /// [`Module`], in less time and memory.
    ///
    /// ```
    /// let text = "func.func @f() {\n  %unused = vector.vscale\n  return\n}".to_owned();
    /// let (folded, report) = lanefold::Canonicalizer::new().run_text(text)?;
    /// assert_eq!((&*folded, report.after.ops), ("func.func @f() {\n  return\n}", 2));
    /// # Ok::<(), lanefold::Error>(())
    /// ```
    pub fn run_text(&self, text: impl Into<Arc<String>>) -> Result<(String, Report), Error> {
        let text = text.into();
        if let Some(done) = self.run_parts(&text) {
            return Ok(done);
        }
        let mut report = Report::default();
        let mut module = report.timed("read", || Module::parse_shared(text))?;
        let done = self.run_and_write(&mut module, report);
        parallel::discard(module.ir().ops.len(), module);
        done
    }

    /// `None` if the text must be taken whole.
    fn run_parts(&self, text: &str) -> Option<(String, Report)> {
        // These count lines, values or a budget across the module.
        if self.explain || self.dot || self.max_trips.is_some() {
            return None;
        }
        let run = |Part { ir, source, borrowed_bytes, borrowed_ops, reading }| {
            let report = Report { phases: vec![("read", reading)], ..Report::default() };
            let (text, mut report) = self.run_and_write(&mut Module::of_text(ir, source), report).ok()?;
            report.before.ops -= borrowed_ops;
            report.after.ops -= borrowed_ops;
            Some((text[borrowed_bytes..].to_owned(), report))
        };
        let (texts, reports): (Vec<_>, Vec<_>) = Parts::guess(text)?.each(run)?.into_iter().unzip();
        let mut report = Report::default();
        reports.iter().for_each(|part| report.include(part));
        Some((texts.concat(), report))
    }

    fn run_and_write(&self, module: &mut Module, report: Report) -> Result<(String, Report), Error> {
        let mut report = self.run_after(module, report)?;
        Ok((report.timed("write", || module.to_text()), report))
    }

    /// A run that adds to the `report` of what came before it.
    fn run_after(&self, module: &mut Module, mut report: Report) -> Result<Report, Error> {
        report.timed("verify", || module.verify())?;
        demands::upheld(module, |module| self.fold_and_unroll(module, report.clone()))
    }

    fn fold_and_unroll(&self, module: &mut Module, mut report: Report) -> Result<Report, Error> {
        let mut is_changed = self.fold(module, &mut report)?;
        let mut unroller = self.max_trips.map(|max_trips| Unroller::new(module, max_trips));
        while let Some(loops @ 1..) = unroller.as_mut().map(|it| report.timed("unroll", || it.turn(module))) {
            *report.rules_fired.entry("unroll").or_default() += loops;
            is_changed = true;
            self.fold(module, &mut report)?;
        }
        report.budgets_reached += usize::from(unroller.is_some_and(|it| it.is_spent()));
        if is_changed {
            report.timed("verify", || module.verify()).map_err(|error| Error::Bug {
                message: format!("the result has an {error}"),
                span: error.span(),
            })?;
        }
        Ok(report)
    }

    /// Runs the engine once, and returns whether that may have changed `module`.
    fn fold(&self, module: &mut Module, report: &mut Report) -> Result<bool, Error> {
        let outcome = self.options(&*self.target).and_then(|options| {
            let (ir, spelling) = module.ir_and_spelling();
            engine::run(ir, &Options { spelling: &spelling, ..options }, &self.memory)
        });
        let outcome = outcome.map_err(|bug| Error::Bug {
            message: bug.to_string(),
            span: bug.op.and_then(|op| module.span(op)),
        })?;
        let is_changed = outcome.has_changed;
        if report.rounds == 0 {
            report.before = outcome.before.unwrap_or_default();
            report.dot = self.dot.then(|| report::dot(module, &outcome.pictures, self.dot_value.as_deref()));
        }
        report.after = outcome.after;
        report.add(module, outcome, self.rules());
        Ok(is_changed)
    }

    /// What the engine needs to know, for a module of any front end.
    pub(crate) fn options<'a>(&'a self, target: &'a dyn Target) -> Result<Options<'a>, Bug> {
        static BUILT_IN: LazyLock<Result<RuleSet, Bug>> = LazyLock::new(|| RuleSet::new(rewrites::all()));
        let rules = self.rules.as_ref().unwrap_or(&BUILT_IN).as_ref().map_err(Bug::clone)?;
        Ok(Options {
            forbidden: &self.forbidden,
            disabled: &self.disabled,
            is_telling: if self.added_rules.is_empty() { rewrites::is_telling } else { |_, _, _| true },
            single_fold: self.single_fold,
            verify_each: self.verify_each,
            explains: self.explain,
            pictures: self.dot,
            ..Options::new(target, rules)
        })
    }

    fn all_rules(&self) -> impl Iterator<Item = Rule> {
        self.added_rules.iter().copied().chain(rewrites::all())
    }

    fn with_rules_indexed(self) -> Self {
        let enabled = self.all_rules().filter(|rule| !self.disabled.iter().any(|name| name == rule.name));
        Self { rules: Some(RuleSet::new(enabled)), ..self }
    }
}
