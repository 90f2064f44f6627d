//! What is wrong with `cutline.toml`, short of keeping it from opening. It is said at the opening of a call.

use super::always;
use crate::base::{Problem, Severity};
use crate::billing::Ledger;
use crate::timeline::Timeline;

pub fn find(timeline: &Timeline, _: Option<&Ledger>) -> Vec<(usize, Problem)> {
    // The call plays the same without a refused setting, so only `check` fails on one.
    let refused = timeline.config.refused.iter().map(|problem| Problem {
        severity: Severity::Warning,
        ..problem.clone()
    });
    let problems = refused.chain(always::misfits(timeline));
    problems.map(|problem| (0, problem)).collect()
}
