//! The whole call, request by request.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::base::words::{counted, whole_percent};
use crate::billing::Ledger;
use crate::tui::theme;
use crate::tui::widgets::bill::{split_of, whole_cost};
use crate::tui::widgets::chart::Chart;
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::state::Workbench;

/// The columns are as tall as their tokens, so the tallest need not be the dearest.
const TITLE: &str = "Tokens by request";

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let inside = chrome::frame(canvas.buffer, area, TITLE, &aside(bench), false);
    draw_columns(bench, canvas, inside);
}

pub fn draw_with_totals(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let mut inside = chrome::frame(canvas.buffer, area, TITLE, &aside(bench), true);
    if let Some(ledger) = bench.ledger().filter(|_| bench.log.is_none()) {
        let Ledger { totals, model, .. } = ledger;
        let sum = format!(
            "{}, {} read from the cache: {} for the input (uncached {}), {} for the replies",
            counted(totals.requests, "request"),
            whole_percent(totals.read, totals.total),
            model.cost(totals.cost),
            model.cost(totals.cost_uncached),
            model.cost(totals.cost_output)
        );
        let words = [
            Passage::new(sum, theme::STRONG),
            Passage::new(ledger.terms_in_words(), theme::FAINT),
        ];
        let most = inside.height / 3;
        chrome::prose_below(
            canvas.buffer,
            &mut inside,
            &words.map(|row| row.after(" ", theme::PLAIN)),
            most,
        );
    }
    draw_columns(bench, canvas, inside);
}

fn aside(bench: &Workbench) -> String {
    let Some(ledger) = bench.ledger() else {
        return String::new();
    };
    match &bench.log {
        Some(log) => log.cost.clone().unwrap_or_default(),
        None => format!("the call costs {}", whole_cost(ledger)),
    }
}

fn draw_columns(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let Some(ledger) = bench.ledger() else {
        return;
    };
    if ledger.requests.is_empty() {
        return chrome::placeholder(
            canvas.buffer,
            area,
            "The model is not asked until the caller speaks.",
        );
    }
    let chart = Chart {
        count: ledger.requests.len(),
        split: &|request| match ledger.request(request) {
            entry if entry.exchange.markers_lost => [0; 3],
            entry => split_of(&entry.bill),
        },
        current: ledger.at(bench.step()).number.map(|number| number - 1),
        approx: ledger.approx,
    };
    let mut columns = chart.draw(canvas.buffer, area);
    for (_, request) in &mut columns {
        *request = ledger.request(*request).exchange.step;
    }
    canvas.drawn.chart = (area, columns);
}
