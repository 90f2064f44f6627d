//! Joins the findings' calls into as few calls as will hold them.
//!
//! A call cannot forget a fact, give up a claim or stop being resumed, so some findings cannot
//! share one. Each is tried at the end of the call so far, and what does not fit starts the next.

use std::sync::Arc;

use super::FoundLine;
use super::confirm::{DryRun, block_with};
use super::recipe::has_set;
use crate::base::Severity;
use crate::script::{Opening, Script};
use crate::timeline::Timeline;

pub fn fewest_calls(findings: &[&FoundLine], dry_run: &mut DryRun) -> Vec<Script> {
    let mut pending = findings.to_vec();
    // What cannot be undone comes last.
    pending.sort_by_key(|finding| {
        (
            finding.recipe.setup.claimed.is_some(),
            finding.recipe.setup.facts.len(),
        )
    });
    let mut calls = Vec::new();
    while !pending.is_empty() {
        let empty = Script {
            opening: shared_opening(&pending),
            ..Script::default()
        };
        let Some(opened) = dry_run.play(&empty) else {
            break;
        };
        let mut timeline = opened.timeline;
        let before = pending.len();
        pending.retain(|finding| match with_finding(&timeline, finding, dry_run) {
            Some(longer) => {
                timeline = longer;
                false
            }
            None => true,
        });
        if pending.len() < before {
            calls.push((*timeline.script).clone());
        } else {
            calls.push(pending.remove(0).recipe.call.clone());
        }
    }
    calls
}

/// What any of the findings needs of a call's opening. The channel is left to the steps.
fn shared_opening(findings: &[&FoundLine]) -> Opening {
    let mut shared = Opening::default();
    for finding in findings {
        let needed = &finding.recipe.setup.opening;
        shared.resumed |= needed.resumed;
        shared.from = shared.from.or(needed.from.clone());
        shared.today = shared.today.or(needed.today);
        shared.metadata = shared.metadata.or(needed.metadata.clone());
        shared.shared = shared.shared.or(needed.shared.clone());
    }
    shared
}

/// The call with the finding's line in it, if that can be had without a new problem.
fn with_finding(
    timeline: &Arc<Timeline>,
    finding: &FoundLine,
    dry_run: &mut DryRun,
) -> Option<Arc<Timeline>> {
    let last = timeline.frames.len() - 1;
    if is_sure_to_show(timeline, finding) {
        return Some(timeline.clone());
    }
    let mut script = (*timeline.script).clone();
    script
        .steps
        .extend(finding.recipe.steps_after(timeline, last));
    let played = dry_run.play(&script)?;
    block_with(&finding.line, &played.timeline)?;

    let alone = dry_run.play(&finding.recipe.call)?.review;
    let mut added = played.review.steps[last + 1..].iter().flatten();
    let is_acceptable = added.all(|problem| {
        problem.severity == Severity::Note
            || alone
                .steps
                .iter()
                .flatten()
                .any(|own| own.message == problem.message)
    });
    is_acceptable.then_some(played.timeline)
}

/// The call's last step renders the line, and will when its hooks run too.
fn is_sure_to_show(timeline: &Timeline, finding: &FoundLine) -> bool {
    let is_set = |name: &String| has_set(timeline, timeline.script.steps.len(), name);
    block_with(&finding.line, timeline).is_some() && finding.recipe.setup.fields.keys().all(is_set)
}
