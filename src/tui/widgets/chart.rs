//! A column of tokens for each request.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::bill::PriceSplit;
use super::chrome;
use crate::base::words::grouped;
use crate::tui::theme::{self, Price};

pub struct Chart<'c> {
    pub count: usize,
    pub split: &'c dyn Fn(usize) -> PriceSplit,
    pub current: Option<usize>,
    pub approx: &'c str,
}

const SCALE_WIDTH: u16 = 9;
/// A column with the gap after it.
const WIDEST_PITCH: u16 = 7;

impl Chart<'_> {
    /// Gives the columns of the screen that each request was drawn on.
    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect) -> Vec<(Range<u16>, usize)> {
        let axis = chrome::take_bottom(&mut area, 1);
        let scale = chrome::take_left(&mut area, SCALE_WIDTH);
        if area.is_empty() || self.count == 0 {
            return Vec::new();
        }
        let requests = self.requests_to_show(area.width.into());
        let totals = requests
            .iter()
            .map(|request| (self.split)(*request).iter().sum::<u64>());
        let tallest = totals.max().unwrap_or(0).max(1);
        let top_of_scale = Span::styled(
            format!("{}{} ", self.approx, grouped(tallest)),
            theme::FAINT,
        );
        chrome::row(buffer, scale, Vec::new(), vec![top_of_scale]);

        let pitch = (area.width / requests.len() as u16).min(WIDEST_PITCH);
        let thickness = pitch.saturating_sub(1).max(1);
        let mut drawn = Vec::new();
        for (request, x) in requests.into_iter().zip((area.x..).step_by(pitch.into())) {
            let column = Rect {
                x,
                width: thickness,
                ..area
            };
            draw_column(buffer, column, (self.split)(request), tallest);
            let number = (request + 1).to_string();
            if self.current == Some(request) {
                buffer.set_string(x, axis.y, "▲".repeat(thickness.into()), theme::FOCUS);
            } else if number.len() < usize::from(pitch) {
                buffer.set_string(x, axis.y, number, theme::FAINT);
            }
            drawn.push((x..x + pitch, request));
        }
        drawn
    }

    /// With more requests than columns, evenly spaced ones stand for the rest, and the current one is among them.
    fn requests_to_show(&self, width: usize) -> Vec<usize> {
        let columns = self.count.min(width);
        let mut requests = Vec::new();
        for column in 0..columns {
            let stands_for = column * self.count / columns..(column + 1) * self.count / columns;
            let current = self.current.filter(|current| stands_for.contains(current));
            requests.push(current.unwrap_or(stands_for.end - 1));
        }
        requests
    }
}

/// A cell is too coarse to give every price one, so each shows the price of the token at its middle.
fn draw_column(buffer: &mut Buffer, area: Rect, [read, written, full]: PriceSplit, tallest: u64) {
    let total = read + written + full;
    let height = (total * u64::from(area.height)).div_ceil(tallest);
    for (cell, y) in (0..height).zip((area.y..area.bottom()).rev()) {
        let middle = total * (2 * cell + 1) / (2 * height);
        let price = if middle < read {
            Price::Read
        } else if middle < read + written {
            Price::Written
        } else {
            Price::Full
        };
        buffer.set_string(
            area.x,
            y,
            price.glyph().repeat(area.width.into()),
            price.style(),
        );
    }
}
