//! Named boxes for text of several lines, such as JSON. Enter starts a line, so another key is for done.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout};
use ratatui::widgets::Widget;
use ratatui_textarea::{TextArea, WrapMode};

use super::entered::Entered;
use crate::base::words::printable;
use crate::files::read::with_plain_line_ends;
use crate::tui::widgets::hints::{self, Hint};
use crate::tui::widgets::{Passage, chrome};
use crate::tui::{keymap, theme};

const WIDTH: u16 = 92;
const ROWS: u16 = 28;

/// A dialog with one or more boxes of several lines.
pub struct EditBox {
    title: String,
    /// Shown above the boxes.
    about: String,
    parts: Vec<NamedBox>,
    current: usize,
    refusal: Option<String>,
}

struct NamedBox {
    name: &'static str,
    meaning: &'static str,
    text: TextArea<'static>,
}

impl EditBox {
    pub fn new(title: String, about: String) -> EditBox {
        EditBox {
            title,
            about,
            parts: Vec::new(),
            current: 0,
            refusal: None,
        }
    }

    /// Adds a box that starts with `text`, and shows `example` while it is empty.
    pub fn part(
        mut self,
        name: &'static str,
        meaning: &'static str,
        text: &str,
        example: &str,
    ) -> EditBox {
        let mut text = TextArea::from(text.split('\n'));
        text.set_wrap_mode(WrapMode::WordOrGlyph);
        text.set_cursor_line_style(theme::PLAIN);
        text.set_placeholder_text(printable(example));
        text.set_placeholder_style(theme::FAINT);
        self.parts.push(NamedBox {
            name,
            meaning,
            text,
        });
        self
    }

    pub fn text_of(&self, name: &str) -> String {
        let part = self.parts.iter().find(|part| part.name == name);
        part.map(|part| part.text.lines().join("\n"))
            .unwrap_or_default()
    }

    pub fn input(&mut self, event: &Event) -> Entered<()> {
        let text = &mut self.parts[self.current].text;
        match event {
            Event::Key(key) => match keymap::name_of(*key).as_deref() {
                Some("Esc") => return Entered::Cancelled,
                Some("^S") => return Entered::Given(()),
                Some("Tab" | "⇧Tab") => self.current = (self.current + 1) % self.parts.len(),
                _ => _ = text.input(*key),
            },
            Event::Paste(pasted) => _ = text.insert_str(with_plain_line_ends(pasted)),
            _ => {}
        }
        Entered::NotYet
    }

    pub fn refuse(&mut self, reason: String) {
        self.refusal = Some(reason);
    }

    pub fn draw(&mut self, buffer: &mut Buffer) {
        let width = WIDTH.min(buffer.area.width.saturating_sub(6));
        let rows = ROWS.min(buffer.area.height.saturating_sub(4));
        let mut area = chrome::dialog(buffer, &self.title, "", width, rows);
        let about = [Passage::new(&*self.about, theme::FAINT)];
        let about_rows = chrome::prose_rows(&about, width, (rows / 6).min(3));
        chrome::prose(buffer, chrome::take_top(&mut area, about_rows), &about);
        let keys = [
            Hint::new("^S", "done"),
            Hint::new("Tab", "other box"),
            Hint::new("Esc", "cancel"),
        ];
        hints::draw_below(buffer, &mut area, &keys);
        if let Some(reason) = &self.refusal {
            chrome::prose_below(buffer, &mut area, &[Passage::error(reason)], 2);
        }

        let places = Layout::vertical(vec![Constraint::Fill(1); self.parts.len()]).split(area);
        for (index, part) in self.parts.iter_mut().enumerate() {
            let is_current = index == self.current;
            let inside = chrome::padded(chrome::frame(
                buffer,
                places[index],
                part.name,
                part.meaning,
                is_current,
            ));
            part.text.set_cursor_style(if is_current {
                theme::SELECTED
            } else {
                theme::PLAIN
            });
            if inside.is_empty() {
                continue;
            }
            part.text.render(inside, buffer);
            // The widget leaves out control characters, but not the others that steer a terminal.
            for position in inside.positions() {
                if printable(buffer[position].symbol()) != buffer[position].symbol() {
                    buffer[position].set_symbol("�");
                }
            }
        }
    }
}
