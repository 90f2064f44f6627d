//! A few named values to type. A bad one keeps the form open, with the reason.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::entered::Entered;
use super::field::FormField;
use crate::base::Problem;
use crate::base::words::{cell, clip};
use crate::tui::widgets::hints::{self, Hint};
use crate::tui::widgets::{Passage, chrome};
use crate::tui::{keymap, theme};

const WIDTH: u16 = 72;
const WIDEST_LABEL: usize = 22;

/// A dialog with a line to type on for each field.
pub struct Form {
    title: String,
    /// Shown above the fields.
    pub about: String,
    pub fields: Vec<FormField>,
    /// The word for a second way to submit it, with ^E, which goes on to a further dialog.
    pub further: Option<&'static str>,
    /// It was submitted that way.
    pub goes_further: bool,
    current: usize,
    refusal: Option<String>,
}

/// Why what was typed cannot be taken.
pub struct Refusal {
    /// The field at fault, if one is.
    field: Option<usize>,
    reason: String,
}

impl From<String> for Refusal {
    fn from(reason: String) -> Refusal {
        Refusal {
            field: None,
            reason,
        }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Refusal {
        problem.message.into()
    }
}

impl Form {
    pub fn new(title: &str, fields: Vec<FormField>) -> Form {
        Form {
            title: title.to_owned(),
            about: String::new(),
            fields,
            further: None,
            goes_further: false,
            current: 0,
            refusal: None,
        }
    }

    pub fn input(&mut self, event: &Event) -> Entered<()> {
        let key = event.as_key_event().and_then(keymap::name_of);
        self.goes_further = self.further.is_some() && key.as_deref() == Some("^E");
        if self.goes_further {
            return Entered::Given(());
        }
        let count = self.fields.len();
        match key.as_deref() {
            Some("Esc") => return Entered::Cancelled,
            Some("Enter") => {
                let mut later = self.current + 1..count;
                match later.find(|field| self.fields[*field].still_needs_text()) {
                    Some(field) => self.current = field,
                    None => return Entered::Given(()),
                }
            }
            Some("Tab" | "↓") => self.current = (self.current + 1) % count,
            Some("⇧Tab" | "↑") => self.current = (self.current + count - 1) % count,
            _ => self.fields[self.current].input(event),
        }
        Entered::NotYet
    }

    /// Lays each field's value over the JSON.
    pub fn laid_over(&self, mut whole: Value) -> Result<Value, Refusal> {
        for (index, field) in self.fields.iter().enumerate() {
            field.put_into(&mut whole).map_err(|why| Refusal {
                field: Some(index),
                reason: format!("`{}` {why}", clip(&field.label, 30)),
            })?;
        }
        Ok(whole)
    }

    pub fn refuse(&mut self, refusal: Refusal) {
        self.current = refusal.field.unwrap_or(self.current);
        self.refusal = Some(refusal.reason);
    }

    /// Gives the place of the text cursor.
    pub fn draw(&self, buffer: &mut Buffer) -> Option<Position> {
        let width = WIDTH.min(buffer.area.width.saturating_sub(4));
        let about = [Passage::new(&*self.about, theme::FAINT)];
        let about_rows = if self.about.is_empty() {
            0
        } else {
            chrome::prose_rows(&about, width, 3)
        };
        let refusal = [self
            .refusal
            .as_deref()
            .map(Passage::error)
            .unwrap_or_default()];
        let rows = (about_rows + chrome::prose_rows(&refusal, width, 3) + 1)
            .saturating_add(self.fields.len() as u16);
        let mut area = chrome::dialog(buffer, &self.title, "", width, rows);

        chrome::prose(buffer, chrome::take_top(&mut area, about_rows), &about);
        let mut keys = vec![Hint::new("Enter", "done"), Hint::new("Esc", "cancel")];
        if self
            .fields
            .get(self.current)
            .is_some_and(|field| field.choices.is_some())
        {
            keys.insert(0, Hint::left_right("choose"));
        } else if self.fields.len() > 1 {
            keys.push(Hint::new("Tab", "next field"));
        }
        keys.extend(self.further.map(|word| Hint::new("^E", word)));
        hints::draw_below(buffer, &mut area, &keys);
        chrome::prose_below(buffer, &mut area, &refusal, 3);
        self.draw_fields(buffer, area)
    }

    fn draw_fields(&self, buffer: &mut Buffer, area: Rect) -> Option<Position> {
        let labels = self.fields.iter().map(|field| field.label.width());
        let label_width = labels.max().unwrap_or(0).min(WIDEST_LABEL);
        let first = (self.current + 1).saturating_sub(area.height.into());
        let mut text_cursor = None;
        for (index, mut row) in (first..self.fields.len()).zip(area.rows()) {
            let field = &self.fields[index];
            let style = if index == self.current {
                theme::FOCUS
            } else {
                theme::PLAIN
            };
            let label = vec![Span::styled(cell(&field.label, label_width), style)];
            chrome::row(
                buffer,
                chrome::take_left(&mut row, label_width as u16 + 2),
                label,
                Vec::new(),
            );
            let cursor = field.draw(buffer, row);
            if index == self.current {
                text_cursor = cursor;
            }
        }
        text_cursor
    }
}
