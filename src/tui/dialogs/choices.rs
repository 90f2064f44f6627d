//! The values that a field of a form may have. The arrows choose one, and so do its first letters.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;
use serde_json::Value;

use crate::tui::widgets::chrome;
use crate::tui::{keymap, theme};

/// Each value, after its name.
pub struct Choices(pub Vec<(String, Value)>);

impl Choices {
    /// The one that has this name, or else the first that starts with it.
    pub fn chosen(&self, typed: &str) -> Option<usize> {
        let names = || self.0.iter().map(|(name, _)| name);
        let start = typed.to_lowercase();
        let started = || names().position(|name| name.to_lowercase().starts_with(&start));
        let found = names().position(|name| name == typed).or_else(started);
        found.filter(|_| !typed.is_empty())
    }

    /// The error finishes a sentence about the field.
    pub fn value(&self, typed: &str) -> Result<Value, String> {
        let Some(index) = self.chosen(typed) else {
            let names = Vec::from_iter(self.0.iter().map(|(name, _)| name.as_str()));
            return Err(format!("must be one of {}", names.join(", ")));
        };
        Ok(self.0[index].1.clone())
    }

    /// The field's new text, if the key chooses. Any other key is typed.
    pub fn text_after(&self, event: &Event, typed: &str) -> Option<String> {
        let key = keymap::name_of(event.as_key_event()?)?;
        let (chosen, count) = (self.chosen(typed), self.0.len());
        let last = count.checked_sub(1)?;
        let next = match (key.as_str(), chosen) {
            ("→", _) => chosen.map_or(0, |index| (index + 1) % count),
            ("←", _) => chosen.map_or(last, |index| (index + last) % count),
            // The letters that chose it are not shown, so they go together.
            ("Backspace" | "Delete", Some(_)) => return Some(String::new()),
            // A letter after a whole name starts another, unless it goes on to a longer one.
            (letter, Some(index))
                if letter.chars().count() == 1
                    && self.0[index].0 == typed
                    && self.chosen(&format!("{typed}{letter}")).is_none() =>
            {
                return Some(key);
            }
            _ => return None,
        };
        Some(self.0[next].0.clone())
    }

    /// As many as fit, with the chosen one among them.
    pub fn draw(&self, buffer: &mut Buffer, area: Rect, typed: &str) {
        let chosen = self.chosen(typed);
        let span = |(index, (name, _)): (usize, &(String, Value))| match chosen == Some(index) {
            true => chrome::shown(&format!("[{name}]"), theme::SELECTED),
            false => chrome::shown(name, theme::FAINT),
        };
        let spans = self.0.iter().enumerate().map(span);
        let spans: Vec<_> = spans.flat_map(|span| [span, Span::raw("  ")]).collect();
        let at = 2 * chosen.unwrap_or(0);
        let fits =
            |first: &usize| chrome::width_of(&spans[*first..=at]) + 2 <= usize::from(area.width);
        let first = (0..at).step_by(2).find(fits).unwrap_or(at);
        let shown = spans[first..].to_vec();
        let is_cut = chrome::width_of(&shown) > usize::from(area.width) + 2;
        let more = Vec::from_iter(is_cut.then(|| Span::styled("…", theme::FAINT)));
        chrome::row(buffer, area, shown, more);
    }
}
