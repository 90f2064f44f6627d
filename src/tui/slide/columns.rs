//! A column for each request, as tall as its cost, so that a miss stands out.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::billing::{Bill, Ledger};
use crate::tui::scene::Scene;
use crate::tui::theme::{self, Price};
use crate::tui::widgets::bill::{main_price, split_of};
use crate::tui::widgets::chrome;

const EIGHTHS: [&str; 8] = ["", "▁", "▂", "▃", "▄", "▅", "▆", "▇"];
const WIDEST_PITCH: u16 = 12;

pub struct CostColumns<'c> {
    pub ledger: &'c Ledger,
    /// The steps of the requests to draw.
    pub steps: &'c [usize],
    /// The [`weight`] of a column that fills the height.
    pub tallest: f64,
    /// Requests after this step are faint.
    pub cursor: usize,
}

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
    let columns = CostColumns {
        ledger,
        steps: &steps,
        tallest: tallest(ledger, &steps),
        cursor: step,
    };
    columns.draw(buffer, inside);
}

impl CostColumns<'_> {
    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect) {
        let axis = chrome::take_bottom(&mut area, 1);
        if area.is_empty() || self.steps.is_empty() {
            return;
        }
        let pitch = ((area.width + 1) / self.steps.len() as u16).clamp(1, WIDEST_PITCH);
        for step in self.steps {
            let mut column = chrome::take_left(&mut area, pitch);
            let column = chrome::take_left(&mut column, (pitch - 1).max(1));
            self.draw_column(buffer, column, *step);

            let width = usize::from(column.width);
            let number = step.to_string();
            let (label, style) = match *step == self.cursor {
                true if number.len() < width => (format!("▲{number}"), theme::FOCUS),
                true => ("▲".to_owned(), theme::FOCUS),
                false if number.len() <= width => (number, theme::FAINT),
                false => continue,
            };
            buffer.set_stringn(column.x, axis.y, format!("{label:^width$}"), width, style);
        }
    }

    fn draw_column(&self, buffer: &mut Buffer, column: Rect, step: usize) {
        let bill = &self.ledger.at(step).bill;
        let price = main_price(split_of(bill)).unwrap_or(Price::Full);
        let style = if step > self.cursor {
            theme::FAINT
        } else {
            price.style()
        };
        let mut eighths =
            (weight(bill) / self.tallest * f64::from(column.height) * 8.0).ceil() as usize;
        // Only a solid glyph comes in eighths, and a solid cap would look like another price.
        if price != Price::Read && eighths > 8 {
            eighths = (eighths + 4) / 8 * 8;
        }
        for row in column.rows().rev() {
            let glyph = EIGHTHS.get(eighths).copied().unwrap_or(price.glyph());
            buffer.set_string(row.x, row.y, glyph.repeat(row.width.into()), style);
            eighths = eighths.saturating_sub(8);
        }
    }
}
