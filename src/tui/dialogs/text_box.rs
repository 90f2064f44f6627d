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
use crate::files::read::with_plain_line_ends;
use crate::tui::theme;
use crate::tui::widgets::chrome;

/// An input of one line, with its cursor.
#[derive(Default)]
pub struct TextBox(Input);

impl TextBox {
    pub fn holding(text: String) -> TextBox {
        TextBox(Input::new(text))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    fn split_at_cursor(&self) -> (&str, &str) {
        let before = self.text().chars().take(self.0.cursor());
        self.text().split_at(before.map(char::len_utf8).sum())
    }

    pub fn input(&mut self, event: &Event) {
        let Event::Paste(pasted) = event else {
            self.0.handle_event(event);
            return;
        };
        let pasted = with_plain_line_ends(pasted);
        let (before, after) = self.split_at_cursor();
        let cursor = self.0.cursor() + pasted.chars().count();
        self.0 = Input::new([before, &pasted, after].concat()).with_cursor(cursor);
    }

    /// Draws the part of the text that the cursor is in, or the hint while there is none. Gives the cursor's place.
    pub fn draw(&self, buffer: &mut Buffer, area: Rect, hint: &str) -> Option<Position> {
        if area.is_empty() {
            return None;
        }
        let shown = |grapheme: &str| printable(grapheme).replace('\n', "⏎");
        let (before, after) = self.split_at_cursor();
        let mut line = String::new();
        for grapheme in before.graphemes(true).rev().map(shown) {
            // The last cell is the cursor's.
            if line.width() + grapheme.width() >= usize::from(area.width) {
                break;
            }
            line.insert_str(0, &grapheme);
        }
        let cursor = Position::new(area.x + line.width() as u16, area.y);
        line.extend(after.graphemes(true).take(area.width.into()).map(shown));
        let span = if self.text().is_empty() {
            chrome::shown(hint, theme::FAINT)
        } else {
            Span::raw(line)
        };
        chrome::row(buffer, area, vec![span], Vec::new());
        Some(cursor)
    }
}
