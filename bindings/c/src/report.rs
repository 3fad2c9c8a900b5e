//! What a run did, and the rules that it can name.

use lanefold::{Canonicalizer, Report};

use crate::pointers::LanefoldString;

/// What a run did.
#[repr(C)]
pub struct LanefoldReport {
    /// The ops of the input.
    pub ops_before: usize,
    /// The ops of the output.
    pub ops_after: usize,
    /// Those of the input that only move lanes.
    pub moves_before: usize,
    /// Those of the output that only move lanes.
    pub moves_after: usize,
    /// How often a search stopped at its step budget. The output is right all the same.
    pub budgets_reached: usize,
    /// The rules that led to a change, in the order of their names.
    pub fired: *const LanefoldFired,
    /// Their number.
    pub fired_count: usize,
}

/// A rule that led to a change.
#[repr(C)]
pub struct LanefoldFired {
    /// Its name.
    pub rule: LanefoldString,
    /// How often.
    pub times: usize,
}

/// The report, and the list that it points to.
pub fn convert(report: &Report) -> (LanefoldReport, Vec<LanefoldFired>) {
    let fired: Vec<_> =
        report.rules_fired.iter().map(|(&rule, &times)| LanefoldFired { rule: rule.into(), times }).collect();
    let converted = LanefoldReport {
        ops_before: report.before.ops,
        ops_after: report.after.ops,
        moves_before: report.before.moves,
        moves_after: report.after.moves,
        budgets_reached: report.budgets_reached,
        fired: fired.as_ptr(),
        fired_count: fired.len(),
    };
    (converted, fired)
}

/// A rule. Its strings last as long as the process.
#[repr(C)]
pub struct LanefoldRuleInfo {
    /// Its name, which is empty beyond the last rule.
    pub name: LanefoldString,
    /// What it does, in one line.
    pub summary: LanefoldString,
}

/// The rule of this number, from 0, among all that a report can name.
#[unsafe(no_mangle)]
pub extern "C" fn lanefold_rule_info(index: usize) -> LanefoldRuleInfo {
    let canonicalizer = Canonicalizer::new();
    let mut rules =
        canonicalizer.rules().map(|it| (it.name, it.summary)).chain([("unroll", "A loop is unrolled")]);
    let (name, summary) = rules.nth(index).unwrap_or_default();
    LanefoldRuleInfo { name: name.into(), summary: summary.into() }
}
