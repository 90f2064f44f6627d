//! A column for each request, as tall as its cost, so that a miss stands out.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::billing::{Bill, Ledger};
use crate::tui::scene::Scene;
use crate::tui::theme::Price;
use crate::tui::widgets::bill::{main_price, split_of};
use crate::tui::widgets::chart::{self, Column};
use crate::tui::widgets::chrome;

/// What a request costs or, with no price, its tokens.
pub fn weight(bill: &Bill) -> f64 {
    bill.cost_all.or(bill.cost).unwrap_or(bill.total as f64)
}

/// The steps of as many requests around this step as fit a width.
pub fn requests_around(scene: &Scene, step: usize, width: u16) -> Vec<usize> {
    let most = usize::from(width / 2).max(1);
    let (Ok(place) | Err(place)) = scene.requests.binary_search(&step);
    let end = scene.requests.len().min((place + most / 2 + 1).max(most));
    (end.saturating_sub(most)..end)
        .map(|place| scene.requests[place])
        .collect()
}

pub fn tallest(ledger: &Ledger, steps: &[usize]) -> f64 {
    let weights = steps.iter().map(|step| weight(&ledger.at(*step).bill));
    weights.fold(f64::MIN_POSITIVE, f64::max)
}

pub fn draw_pane(buffer: &mut Buffer, area: Rect, scene: &Scene, ledger: &Ledger, step: usize) {
    let title = match ledger.model.prices.input {
        Some(_) => "What each request costs",
        None => "The tokens of each request",
    };
    let inside = chrome::padded(chrome::frame(buffer, area, title, "by step", false));
    let steps = requests_around(scene, step, inside.width);
    let columns = of_steps(ledger, &steps, tallest(ledger, &steps), step);
    chart::draw(buffer, inside, &columns);
}

/// A column of each step's request, in its main price. `tallest` is the [`weight`] that fills the height.
pub fn of_steps(ledger: &Ledger, steps: &[usize], tallest: f64, cursor: usize) -> Vec<Column> {
    let column = |&step: &usize| {
        let bill = &ledger.at(step).bill;
        let main = main_price(split_of(bill)).unwrap_or(Price::Full);
        Column {
            number: step,
            height: weight(bill) / tallest,
            split: Price::ALL.map(|price| (price == main).into()),
            is_current: step == cursor,
            is_faint: step > cursor,
        }
    };
    steps.iter().map(column).collect()
}
