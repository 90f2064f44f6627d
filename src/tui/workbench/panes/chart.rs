//! The whole call, request by request.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::base::words::{counted, grouped, whole_percent};
use crate::billing::Ledger;
use crate::tui::theme;
use crate::tui::widgets::bill::{split_of, whole_cost};
use crate::tui::widgets::chart::{self, Column};
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::state::Workbench;

/// The columns are as tall as their tokens, so the tallest need not be the dearest.
const TITLE: &str = "Tokens by request";
const SCALE_WIDTH: u16 = 9;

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

fn draw_columns(bench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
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
    let scale = chrome::take_left(&mut area, SCALE_WIDTH);
    let current = ledger
        .at(bench.shown_step())
        .number
        .map(|number| number - 1);
    let shown = requests_to_show(ledger.requests.len(), current, area.width.into());
    let tokens = |request: usize| match ledger.request(request) {
        entry if entry.exchange.markers_lost => 0,
        entry => entry.bill.total,
    };
    let tallest = shown.iter().copied().map(tokens).fold(1, u64::max);
    let top = chrome::shown(
        &format!("{}{} ", ledger.approx, grouped(tallest)),
        theme::FAINT,
    );
    chrome::row(canvas.buffer, scale, Vec::new(), vec![top]);

    let column = |&request: &usize| Column {
        number: request + 1,
        height: tokens(request) as f64 / tallest as f64,
        split: split_of(&ledger.request(request).bill),
        is_current: current == Some(request),
        is_faint: false,
    };
    let columns: Vec<_> = shown.iter().map(column).collect();
    let places = chart::draw(canvas.buffer, area, &columns);
    let steps = shown.iter().map(|at| ledger.request(*at).exchange.step);
    canvas.drawn.chart = (area, places.into_iter().zip(steps).collect());
}

/// With more requests than columns, evenly spaced ones stand for the rest, and the current one is among them.
fn requests_to_show(count: usize, current: Option<usize>, width: usize) -> Vec<usize> {
    let columns = count.min(width);
    let request = |column: usize| {
        let stands_for = column * count / columns..(column + 1) * count / columns;
        let current = current.filter(|current| stands_for.contains(current));
        current.unwrap_or(stands_for.end - 1)
    };
    (0..columns).map(request).collect()
}
