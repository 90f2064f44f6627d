//! A column for each request, over an axis of their numbers.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::bill::PriceSplit;
use super::chrome;
use crate::tui::theme::{self, Price};

const EIGHTHS: [&str; 8] = ["", "▁", "▂", "▃", "▄", "▅", "▆", "▇"];
/// A column with the gap after it.
const WIDEST_PITCH: u16 = 12;

/// One request in a chart.
pub struct Column {
    pub number: usize,
    /// From 0 to 1.
    pub height: f64,
    pub split: PriceSplit,
    pub is_current: bool,
    pub is_faint: bool,
}

/// Gives the columns of the screen that each was drawn on.
pub fn draw(buffer: &mut Buffer, mut area: Rect, columns: &[Column]) -> Vec<Range<u16>> {
    let axis = chrome::take_bottom(&mut area, 1);
    let mut drawn = Vec::new();
    if area.is_empty() || columns.is_empty() {
        return drawn;
    }
    let pitch = ((area.width + 1) / columns.len() as u16).clamp(1, WIDEST_PITCH);
    for column in columns {
        let mut place = chrome::take_left(&mut area, pitch);
        drawn.push(place.x..place.right());
        let place = chrome::take_left(&mut place, (pitch - 1).max(1));
        column.draw(buffer, place);

        let (number, width) = (column.number.to_string(), usize::from(place.width));
        let (label, style) = match column.is_current {
            true if number.len() < width => (format!("▲{number}"), theme::FOCUS),
            true => ("▲".to_owned(), theme::FOCUS),
            false if number.len() < usize::from(pitch) => (number, theme::FAINT),
            false => continue,
        };
        buffer.set_stringn(place.x, axis.y, format!("{label:^width$}"), width, style);
    }
    drawn
}

impl Column {
    /// A cell is too coarse to give every price one, so each shows the price of the token at its middle.
    fn draw(&self, buffer: &mut Buffer, area: Rect) {
        let [read, written, full] = self.split;
        let mut eighths = (self.height * f64::from(area.height) * 8.0).ceil() as u64;
        // Only a solid glyph comes in eighths, and a solid cap would look like another price.
        if written + full > 0 && eighths > 8 {
            eighths = (eighths + 4) / 8 * 8;
        }
        let cells = eighths.div_ceil(8);
        for (cell, row) in (0..cells).zip(area.rows().rev()) {
            let price = match (read + written + full) * (2 * cell + 1) / (2 * cells) {
                middle if middle < read => Price::Read,
                middle if middle < read + written => Price::Written,
                _ => Price::Full,
            };
            let style = if self.is_faint {
                theme::FAINT
            } else {
                price.style()
            };
            let glyph = EIGHTHS
                .get((eighths - 8 * cell) as usize)
                .copied()
                .unwrap_or(price.glyph());
            buffer.set_string(row.x, row.y, glyph.repeat(row.width.into()), style);
        }
    }
}
