//! The same call in two layouts, a lane for each.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use crate::base::words::counted;
use crate::billing::{Ledger, Totals};
use crate::tui::theme;
use crate::tui::widgets::Passage;
use crate::tui::widgets::bill::{self, split_of};
use crate::tui::widgets::chrome::{self, take_bottom, take_top};

/// What each has cost up to this step, over 1,000 calls.
pub fn draw(buffer: &mut Buffer, mut area: Rect, ledgers: [&Ledger; 2], step: usize) {
    let so_far = ledgers.map(|ledger| {
        Totals::of(
            ledger
                .steps
                .iter()
                .take(step + 1)
                .filter_map(|entry| entry.request()),
        )
    });
    let dearest = ledgers
        .iter()
        .filter_map(|ledger| ledger.totals.cost)
        .fold(f64::MIN_POSITIVE, f64::max);
    let model = &ledgers[0].model;
    let per_thousand = |cost: Option<f64>| model.cost(cost.map(|cost| cost * 1000.0));
    let ratio = so_far[1]
        .cost
        .zip(so_far[0].cost)
        .filter(|(_, ours)| *ours > 0.0)
        .map(|(theirs, ours)| theirs / ours);
    let verdict = ratio.map_or(String::new(), |ratio| {
        let (first, second) = (ledgers[0].layout, ledgers[1].layout);
        format!(
            "{second} costs {ratio:.1} times what {first} does. With no cache at all: {}.",
            per_thousand(so_far[0].cost_uncached)
        )
    });
    let terms = format!(
        "{} · input only · each call starts cold",
        model.price_label()
    );
    let ending = take_bottom(&mut area, 3).inner(Margin::new(1, 0));
    chrome::prose(
        buffer,
        ending,
        &[
            Passage::new(verdict, theme::STRONG),
            Passage::new(terms, theme::FAINT),
        ],
    );

    let height = (area.height / 2).min(14);
    for (ledger, spent) in ledgers.into_iter().zip(so_far) {
        let lane = chrome::frame(
            buffer,
            take_top(&mut area, height),
            &ledger.layout.to_string(),
            ledger.layout.about(),
            false,
        );
        let mut lane = lane.inner(Margin::new(1, 0));
        let cost = vec![
            Span::styled(per_thousand(spent.cost), theme::STRONG),
            Span::raw(" per 1,000 calls"),
        ];
        chrome::row(
            buffer,
            take_top(&mut lane, 1),
            cost,
            vec![Span::styled(
                format!("after {}", counted(spent.requests, "request")),
                theme::FAINT,
            )],
        );
        let latest = ledger
            .steps
            .iter()
            .take(step + 1)
            .rev()
            .find_map(|entry| entry.request());
        let tokens = take_bottom(&mut lane, 2);
        if let Some(latest) = latest {
            let legend = bill::legend(split_of(latest), model);
            let line = [vec![Span::styled("latest request", theme::FAINT)], legend].concat();
            chrome::row(
                buffer,
                tokens.rows().next_back().unwrap_or(tokens),
                line,
                Vec::new(),
            );
        }
        let length = (spent.cost.unwrap_or(0.0) / dearest * f64::from(lane.width)).ceil() as usize;
        for row in lane.rows() {
            chrome::row(
                buffer,
                row,
                vec![Span::styled("█".repeat(length), theme::FOCUS.not_bold())],
                Vec::new(),
            );
        }
    }
}
