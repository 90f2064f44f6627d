//! `cutline diff --json`

use serde_json::{Value, json};

use super::DiffReport;
use crate::cli::output::JSON_VERSION;
use crate::diff::changes::{Change, Topic};
use crate::diff::{Comparison, Status, summary};

pub fn of(report: &DiffReport) -> Value {
    let agents: Vec<_> = report
        .agents
        .iter()
        .map(|one| agent(one, report.calls_a_month))
        .collect();
    json!({ "version": JSON_VERSION, "base": report.base, "merge_base": report.merge_base, "agents": agents })
}

fn agent(comparison: &Comparison, calls_a_month: Option<u64>) -> Value {
    let (status, renamed_from, base_problem) = match &comparison.status {
        Status::Compared => ("compared", None, None),
        Status::Added => ("added", None, None),
        Status::Removed => ("removed", None, None),
        Status::Renamed { from } => ("renamed", Some(from), None),
        Status::BaseFailed(problem) => ("base-failed", None, Some(problem)),
    };
    let changes = comparison.changes.iter();
    let (edits, changes): (Vec<_>, Vec<_>) = changes.partition(|one| one.topic == Topic::Source);
    let month = summary::month_of(comparison, calls_a_month).map(|calls| {
        let [before, after] =
            [&comparison.before, &comparison.after].map(|side| side.as_ref()?.cost_of(calls));
        json!({ "calls": calls, "before": before, "after": after })
    });
    json!({
        "agent": comparison.agent,
        "status": status,
        "renamed_from": renamed_from,
        "base_problem": base_problem,
        "changes": changes.into_iter().map(change).collect::<Value>(),
        "source_edits": edits.into_iter().map(change).collect::<Value>(),
        "complete": comparison.is_complete(),
        "before": comparison.before,
        "after": comparison.after,
        "increase": comparison.increase(),
        "imported": { "calls": comparison.imported, "changed": comparison.imported_that_differ().len() },
        "month": month,
        "static_cache_lost": comparison.static_cache_lost,
        "caveats": summary::caveats(comparison),
    })
}

fn change(change: &Change) -> Value {
    let mut steps = Vec::new();
    for showing in &change.showings {
        steps.extend(
            showing
                .steps
                .clone()
                .map(|index| json!({ "call": showing.call.name, "index": index })),
        );
    }
    json!({
        "part": change.topic.part(),
        "before": change.before,
        "after": change.after,
        "file": change.source.as_ref().map(|place| place.file.to_string_lossy()),
        "line": change.source.as_ref().map(|place| place.line),
        "steps": steps,
        "imported_calls": change.calls(true).count(),
    })
}
