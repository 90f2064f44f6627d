//! One line of typed or pasted text.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::base::words::printable;
use crate::tui::theme;
use crate::tui::widgets::chrome;

#[derive(Default)]
pub struct TextBox(Input);

impl TextBox {
    pub fn holding(text: String) -> TextBox {
        TextBox(Input::new(text))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    fn halves(&self) -> (&str, &str) {
        let at = self
            .text()
            .char_indices()
            .nth(self.0.cursor())
            .map_or(self.text().len(), |(at, _)| at);
        self.text().split_at(at)
    }

    pub fn input(&mut self, event: &Event) {
        let Event::Paste(pasted) = event else {
            self.0.handle_event(event);
            return;
        };
        // Terminals paste a line end as a carriage return.
        let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
        let (before, after) = self.halves();
        self.0 = Input::new([before, &pasted, after].concat())
            .with_cursor(self.0.cursor() + pasted.chars().count());
    }

    /// Draws the end of the text that the cursor is in, or the hint while there is none. Gives the cursor's place.
    pub fn draw(&self, buffer: &mut Buffer, area: Rect, hint: &str) -> Option<Position> {
        let shown = |grapheme: &str| printable(grapheme).replace('\n', "⏎");
        let (before, after) = self.halves();
        let mut room = usize::from(area.width).checked_sub(1)?;
        let fitting = before
            .graphemes(true)
            .rev()
            .map(shown)
            .take_while(|grapheme| {
                room.checked_sub(grapheme.width())
                    .inspect(|left| room = *left)
                    .is_some()
            });
        let before: String = fitting.collect::<Vec<_>>().into_iter().rev().collect();
        let after: String = after
            .graphemes(true)
            .take(area.width.into())
            .map(shown)
            .collect();
        let cursor = Position::new(area.x + before.width() as u16, area.y);
        let span = if self.text().is_empty() {
            chrome::shown(hint, theme::FAINT)
        } else {
            Span::raw(before + &after)
        };
        chrome::row(buffer, area, vec![span], Vec::new());
        Some(cursor).filter(|_| !area.is_empty())
    }
}
