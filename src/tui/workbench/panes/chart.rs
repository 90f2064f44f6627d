//! The whole call, request by request.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::base::words::counted;
use crate::billing::Ledger;
use crate::tui::theme;
use crate::tui::widgets::bill::split_of;
use crate::tui::widgets::chart::Chart;
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::state::Workbench;

fn ledger_of(bench: &Workbench) -> Option<&Ledger> {
    bench.scene()?.ledger.as_ref()
}

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let inside = chrome::frame(canvas.buffer, area, "Requests", &aside(bench), false);
    draw_columns(bench, canvas, inside);
}

pub fn draw_with_totals(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let mut inside = chrome::frame(canvas.buffer, area, "Requests", &aside(bench), true);
    if let Some(ledger) = ledger_of(bench) {
        let Ledger { totals, model, .. } = ledger;
        let sum = format!(
            "{}, {:.0}% read from the cache: {}, uncached {}",
            counted(totals.requests, "request"),
            (totals.read_share() * 100.0).floor(),
            model.cost(totals.cost),
            model.cost(totals.cost_uncached)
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
    let Some(ledger) = ledger_of(bench) else {
        return String::new();
    };
    let at_least = if ledger.lower_bound { "at least " } else { "" };
    format!(
        "{} · {at_least}{} in all",
        ledger.totals.requests,
        ledger.model.cost(ledger.totals.cost)
    )
}

fn draw_columns(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let (Some(scene), Some(ledger)) = (bench.scene(), ledger_of(bench)) else {
        return;
    };
    if scene.requests.is_empty() {
        return chrome::placeholder(
            canvas.buffer,
            area,
            "The model is not asked until the caller speaks.",
        );
    }
    let chart = Chart {
        count: scene.requests.len(),
        split: &|request| split_of(&ledger.steps[scene.requests[request]].bill),
        current: scene.requests.binary_search(&bench.step()).ok(),
        approx: ledger.model.approx(),
    };
    let mut columns = chart.draw(canvas.buffer, area);
    for (_, request) in &mut columns {
        *request = scene.requests[*request];
    }
    canvas.drawn.chart = (area, columns);
}
