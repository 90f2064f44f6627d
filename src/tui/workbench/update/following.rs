//! Takes in a log as it grows.

use std::sync::Arc;

use super::cursor;
use crate::billing::dollars;
use crate::simulate::{Follower, Simulation, Trace};
use crate::tui::scene::Scene;
use crate::tui::workbench::state::{Pane, Workbench};

pub fn catch_up(bench: &mut Workbench) {
    let follower = bench.log.as_ref().and_then(|log| log.follower.as_ref());
    match follower.and_then(Follower::newest) {
        Some(Ok((trace, simulation))) => show(bench, trace, simulation),
        Some(Err(problem)) => bench.playback.failure = Some(problem),
        None => {}
    }
}

/// The same finding and request stay selected, or the newest request if the last one was.
pub fn show(bench: &mut Workbench, trace: Trace, simulation: Option<Simulation>) {
    let had_no_findings = bench.findings().is_empty();
    let selected = bench
        .selected_finding()
        .map(|finding| (finding.rule, finding.place.clone()));
    let steps = cursor::steps_in_time(bench);
    let was_at_end = steps.last().is_some_and(|last| *last == bench.cursor)
        || (bench.cursor > 0 && bench.cursor == bench.last_step());
    let line = bench
        .ledger()
        .and_then(|ledger| ledger.at(bench.step()).exchange.line);
    let request = bench
        .ledger()
        .and_then(|ledger| ledger.at(bench.step()).number);

    bench.playback.failure = None;
    bench.playback.scene = simulation.map(|simulation| Arc::new(Scene::new(simulation)));
    if let Some(log) = &mut bench.log {
        log.cost = cost_in_words(&trace);
        log.without_findings = trace.log.without_findings();
        log.trace = trace;
    }

    let mut findings = bench.findings().iter();
    let same = findings.position(|finding| selected == Some((finding.rule, finding.place.clone())));
    bench.drawn.viewport(Pane::Findings).selected = same.unwrap_or(0);
    bench.is_narrowed &= same.is_some();
    if bench.findings().is_empty() && bench.focus == Pane::Findings {
        bench.focus = Pane::Conversation;
    } else if had_no_findings && !bench.findings().is_empty() && request.is_none() {
        bench.focus = Pane::Findings;
    }

    // An export may have all of its requests on one line, and a recorder may log an earlier request later.
    let same_line = bench.ledger().into_iter().flat_map(|ledger| ledger.sent());
    let same_line = same_line.filter(|entry| entry.exchange.line == line);
    let same = same_line.min_by_key(|entry| entry.number != request);
    match same.map(|entry| entry.exchange.step) {
        Some(step) if !was_at_end => bench.cursor = step,
        _ if request.is_none() => bench.cursor = 0,
        _ => {
            let newest = cursor::steps_in_time(bench).last().copied();
            cursor::go_to(bench, newest.unwrap_or(0));
        }
    }
}

fn cost_in_words(trace: &Trace) -> Option<String> {
    if let Some(recorded) = trace.log.recorded_cost_after_losses() {
        return Some(format!("{} in all as recorded", dollars(recorded)));
    }
    let (totals, approx) = (trace.log.totals().predicted, trace.log.ledger.approx);
    Some(match totals.cost_all {
        Some(all) => format!("{approx}{} in all", dollars(all)),
        None => format!("input {approx}{}", dollars(totals.cost?)),
    })
}
