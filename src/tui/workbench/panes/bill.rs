//! The rows below the panes: the bill of the cursor's request, and what was billed if a real model answered it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::simulate::Answered;
use crate::tui::widgets::{bill, chrome, recorded};
use crate::tui::workbench::state::Workbench;

/// Takes its rows from the bottom of the area.
pub fn draw(bench: &Workbench, buffer: &mut Buffer, area: &mut Rect) {
    let (Some(scene), Some(ledger)) = (bench.scene(), bench.ledger()) else {
        // The rows are kept free, so that nothing moves when the bill arrives.
        chrome::take_bottom(area, bill::least_rows(buffer));
        return;
    };
    let step = bench.shown_step();
    let Some(mut rows) = scene.bill_rows(step) else {
        return;
    };
    if bench.is_behind() {
        rows.caveat = Some("stale: these figures are for an earlier prompt");
    }
    let entry = ledger.at(step);
    match (
        Answered::of([entry], &scene.timeline),
        entry.exchange.markers_lost,
    ) {
        (Some(answered), false) => recorded::draw(buffer, area, &rows, &answered),
        (Some(answered), true) => recorded::draw_alone(buffer, area, &answered),
        (None, false) => rows.draw(buffer, area),
        // Nothing is known of its bill, and the remarks say why.
        (None, true) => {
            chrome::take_bottom(area, 1);
        }
    }
}
