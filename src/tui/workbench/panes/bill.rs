//! The rows below the panes: the bill of the cursor's request, and what was billed if a real model answered it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::tui::widgets::{bill, chrome, recorded};
use crate::tui::workbench::state::Workbench;

/// Takes its rows from the bottom of the area.
pub fn draw(bench: &Workbench, buffer: &mut Buffer, area: &mut Rect) {
    let (Some(scene), Some(ledger)) = (bench.scene(), bench.ledger()) else {
        // The rows are kept free, so that nothing moves when the bill arrives.
        chrome::take_bottom(area, bill::LEAST_ROWS);
        return;
    };
    let step = bench.billed_step();
    let Some(mut rows) = scene.bill_rows(step) else {
        return;
    };
    if bench.is_behind() {
        rows.caveat = Some("stale: these figures are for an earlier prompt");
    }
    let exchange = &ledger.at(step).exchange;
    if exchange.markers_lost {
        return recorded::draw_alone(buffer, area, exchange.recorded.as_ref());
    }
    let Some(recorded) = &exchange.recorded else {
        return rows.draw(buffer, area);
    };
    let answered_by = scene
        .timeline
        .script
        .step(step + 1)
        .and_then(|reply| Some(reply.live.as_ref()?.model.as_str()));
    let other_model = answered_by.filter(|model| *model != ledger.model.dialect.model_id);
    recorded::draw(buffer, area, &rows, recorded, other_model);
}
