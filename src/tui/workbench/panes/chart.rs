//! The whole call, request by request.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Shown;
use crate::base::words::counted;
use crate::tui::theme;
use crate::tui::widgets::bill::split_of;
use crate::tui::widgets::chart::Chart;
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::seen::{Pane, Seen};

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let billed = shown
        .at()
        .and_then(|(scene, step)| Some((scene, step, scene.ledger.as_ref()?)));
    let aside = billed.map(|(.., ledger)| {
        let at_least = if ledger.lower_bound { "at least " } else { "" };
        format!(
            "{} · {at_least}{} in all",
            ledger.totals.requests,
            ledger.model.cost(ledger.totals.cost)
        )
    });
    let mut inside = shown.frame(
        buffer,
        area,
        Pane::Chart,
        "Requests",
        &aside.unwrap_or_default(),
    );
    seen.chart.clear();
    let Some((scene, step, ledger)) = billed else {
        return;
    };
    if scene.requests.is_empty() {
        return chrome::prose(
            buffer,
            inside,
            &[Passage::new(
                "The model is not asked until the caller speaks.",
                theme::FAINT,
            )
            .after(" ", theme::PLAIN)],
        );
    }
    if shown.is_filled {
        let (totals, model) = (&ledger.totals, &ledger.model);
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
        ]
        .map(|row| row.after(" ", theme::PLAIN));
        let rows = chrome::prose_rows(&words, inside.width, inside.height / 3);
        chrome::prose(buffer, chrome::take_bottom(&mut inside, rows), &words);
    }
    let chart = Chart {
        count: scene.requests.len(),
        split: &|request| split_of(&ledger.steps[scene.requests[request]].bill),
        current: scene.requests.binary_search(&step).ok(),
        approx: ledger.model.approx(),
    };
    seen.chart = chart
        .draw(buffer, inside)
        .into_iter()
        .map(|(columns, request)| (columns, scene.requests[request]))
        .collect();
}
