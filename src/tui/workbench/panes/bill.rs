//! The rows below the panes: the bill of the cursor's request, and what was billed if a real model answered it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::billing::Ledger;
use crate::tui::widgets::{bill, chrome, recorded};
use crate::tui::workbench::state::Workbench;

/// Takes its rows from the bottom of the area.
pub fn draw(bench: &Workbench, buffer: &mut Buffer, area: &mut Rect) {
    let (Some(scene), Some(ledger)) = (bench.scene(), bench.ledger()) else {
        // The rows are kept free, so that nothing moves when the bill arrives.
        chrome::take_bottom(area, bill::LEAST_ROWS);
        return;
    };
    let step = step_to_bill(bench, ledger);
    let Some(mut rows) = scene.bill_rows(step) else {
        return;
    };
    if bench.is_behind() {
        rows.caveat = Some("stale: these figures are for an earlier prompt");
    }
    let Some(recorded) = &ledger.steps[step].recorded else {
        return rows.draw(buffer, area);
    };
    // The counts of one model say nothing at the prices of another.
    let answered_by = scene
        .timeline
        .script
        .step(step + 1)
        .and_then(|reply| reply.live.as_ref());
    let is_same_model = answered_by.is_some_and(|live| live.model == ledger.model.dialect.model_id);
    let cost = ledger
        .model
        .recorded_cost(&recorded.usage)
        .filter(|_| is_same_model);
    recorded::draw(buffer, area, &rows, recorded, cost);
}

/// On a real model's last words, the request that they answered says more than a forecast.
fn step_to_bill(bench: &Workbench, ledger: &Ledger) -> usize {
    let step = bench.step();
    let asked_at = bench.call.start_of_reply(step).saturating_sub(1);
    if ledger.steps[step].number.is_none() && ledger.steps[asked_at].recorded.is_some() {
        asked_at
    } else {
        step
    }
}
