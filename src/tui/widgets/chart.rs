//! A column of tokens for each request.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::bill::Split;
use super::chrome;
use crate::base::words::grouped;
use crate::tui::theme::{self, Price};

pub struct Chart<'c> {
    pub count: usize,
    pub split: &'c dyn Fn(usize) -> Split,
    pub current: Option<usize>,
    pub approx: &'c str,
}

impl Chart<'_> {
    /// Gives the columns of the screen that each request was drawn on.
    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect) -> Vec<(std::ops::Range<u16>, usize)> {
        let mut axis = chrome::take_bottom(&mut area, 1);
        let scale = chrome::take_left(&mut area, 9);
        chrome::take_left(&mut axis, 9);
        if area.is_empty() || self.count == 0 {
            return Vec::new();
        }
        // With more requests than columns, evenly spaced ones stand for the rest, and the current one is among them.
        let columns = self.count.min(area.width.into());
        let request_in = |column: usize| {
            let stands_for = column * self.count / columns..(column + 1) * self.count / columns;
            self.current
                .filter(|current| stands_for.contains(current))
                .unwrap_or(stands_for.end - 1)
        };
        let tallest = (0..columns)
            .map(|column| (self.split)(request_in(column)).iter().sum::<u64>())
            .max()
            .unwrap_or(0)
            .max(1);
        chrome::row(
            buffer,
            scale,
            Vec::new(),
            vec![Span::styled(
                format!("{}{} ", self.approx, grouped(tallest)),
                theme::FAINT,
            )],
        );

        let pitch = (area.width / columns as u16).min(7);
        let thickness = pitch.saturating_sub(1).max(1);
        let mut drawn = Vec::new();
        for column in 0..columns {
            let (request, x) = (request_in(column), area.x + column as u16 * pitch);
            let split = (self.split)(request);
            let height = (split.iter().sum::<u64>() * u64::from(area.height)).div_ceil(tallest);
            // A cell is too coarse to give every price one, so each shows the price of the token at its middle.
            let stack = (0..height).map(|cell| {
                let middle = split.iter().sum::<u64>() * (2 * cell + 1) / (2 * height);
                Price::ALL
                    [usize::from(middle >= split[0]) + usize::from(middle >= split[0] + split[1])]
            });
            for (price, y) in stack.zip((area.y..area.bottom()).rev()) {
                buffer.set_string(x, y, price.glyph().repeat(thickness.into()), price.style());
            }
            let number = (request + 1).to_string();
            match self.current == Some(request) {
                true => buffer.set_string(x, axis.y, "▲".repeat(thickness.into()), theme::FOCUS),
                false if number.len() < usize::from(pitch) => {
                    buffer.set_string(x, axis.y, number, theme::FAINT)
                }
                false => {}
            }
            drawn.push((x..x + pitch, request));
        }
        drawn
    }
}
