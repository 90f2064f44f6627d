//! The list of a trace's requests, the chart of them all, and the selected one's bill.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::state::Viewing;
use crate::trace::Traced;
use crate::tui::theme;
use crate::tui::widgets::bill::{self, BillRows, PriceSplit, split_of};
use crate::tui::widgets::chart::Chart;
use crate::tui::widgets::chrome::{self, take_bottom};
use crate::tui::widgets::{Anchor, Passage, Passages};

const CHART_ROWS: u16 = 8;
/// The chart is left out unless this many rows remain for the panes above it.
const ROWS_ABOVE_CHART: u16 = 16;
/// The cursor, the spaces and the longest cause.
const BESIDE_BAR: usize = 16;

/// Nothing is drawn for a request whose hits cannot be predicted.
fn predicted_split(traced: &Traced) -> PriceSplit {
    if traced.markers_lost {
        [0; 3]
    } else {
        split_of(&traced.predicted)
    }
}

pub fn draw_list(viewing: &mut Viewing, buffer: &mut Buffer, area: Rect) {
    let aside = viewing
        .chosen()
        .map_or("by line".to_owned(), |finding| finding.kind.to_string());
    let inside = chrome::frame(buffer, area, "Requests", &aside, false);
    let mut list = std::mem::take(&mut viewing.requests);
    let requests = &viewing.trace.requests;
    // Lines rise or fall through the log, so the longest number is at one of its ends.
    let ends = requests.first().into_iter().chain(requests.last());
    let digits = ends
        .map(|traced| traced.line.to_string().len())
        .max()
        .unwrap_or(1);
    let selected = list.selected;
    let row = |row: usize| {
        let traced = &requests[viewing.listed(row)];
        let (verdict, style) = match traced.cause() {
            Some(cause) if traced.markers_lost => (cause.to_string(), theme::FAINT),
            Some(cause) => (cause.to_string(), theme::ERROR),
            None => ("hit".to_owned(), theme::GOOD),
        };
        let mut passage = Passage::new(
            verdict,
            if row == selected {
                style.reversed()
            } else {
                style
            },
        )
        .clipped(true)
        .after(if row == selected { "▸" } else { " " }, theme::FOCUS)
        .after(format!("{:digits$} ", traced.line), theme::FAINT);
        let bar_width = usize::from(inside.width).saturating_sub(digits + BESIDE_BAR);
        passage
            .gutter
            .extend(bill::bar(predicted_split(traced), bar_width));
        passage.after(" ", theme::PLAIN)
    };
    list.draw(
        buffer,
        inside,
        &Passages(viewing.listed_count(), &row),
        Anchor::Selection,
        "",
    );
    viewing.requests = list;
}

/// Takes its rows from the bottom of the area.
pub fn draw_bill(viewing: &Viewing, buffer: &mut Buffer, area: &mut Rect) {
    let Some(traced) = viewing.current().filter(|traced| !traced.markers_lost) else {
        return;
    };
    let (bill, model) = (&traced.predicted, &traced.model);
    BillRows {
        label: "predicted".to_owned(),
        bill,
        model,
        caveat: None,
        is_lower_bound: traced.partial,
    }
    .draw(buffer, area);
    if area.height >= ROWS_ABOVE_CHART + CHART_ROWS {
        let inside = chrome::frame(
            buffer,
            take_bottom(area, CHART_ROWS),
            "Tokens",
            "request by request",
            false,
        );
        let requests = &viewing.trace.requests;
        let split = |request: usize| predicted_split(&requests[request]);
        Chart {
            count: requests.len(),
            split: &split,
            current: Some(viewing.current_index()),
            approx: model.approx(),
        }
        .draw(buffer, inside);
    }
}
