//! A list to choose from, narrowed by typing.

use crossterm::event::{Event, KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::lists::Choice;
use super::text_box::TextBox;
use crate::base::words::{cell, clip};
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome, find_all};

const WIDTH: u16 = 88;
const MOST_ROWS: u16 = 24;

pub struct Entry {
    pub label: String,
    pub detail: String,
    pub choice: Choice,
}

pub struct Picker {
    title: String,
    entries: Vec<Entry>,
    filter: TextBox,
    viewport: Viewport,
}

impl Picker {
    pub fn new(title: &str, entries: Vec<Entry>, selected: usize) -> Picker {
        let mut viewport = Viewport::default();
        viewport.selected = selected;
        Picker {
            title: title.to_owned(),
            entries,
            filter: TextBox::default(),
            viewport,
        }
    }

    fn matching(&self) -> Vec<&Entry> {
        let wanted = self.filter.text().trim();
        let found_at = |entry: &Entry| {
            find_all(&entry.label, wanted)
                .next()
                .map(|found| found.start)
        };
        let mut matching: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| wanted.is_empty() || found_at(entry).is_some())
            .collect();
        // What was typed in full comes first, then what starts with it.
        matching.sort_by_key(|entry| {
            (
                !entry.label.eq_ignore_ascii_case(wanted),
                found_at(entry) != Some(0),
            )
        });
        matching
    }

    pub fn input(&mut self, event: &Event) -> Option<Choice> {
        let rows = match event {
            Event::Key(key) if key.code == KeyCode::Enter => {
                return Some(self.matching().get(self.viewport.selected)?.choice.clone());
            }
            Event::Key(key) if matches!(key.code, KeyCode::Up | KeyCode::BackTab) => -1,
            Event::Key(key) if matches!(key.code, KeyCode::Down | KeyCode::Tab) => 1,
            Event::Key(key) if key.code == KeyCode::PageUp => -self.viewport.page(),
            Event::Key(key) if key.code == KeyCode::PageDown => self.viewport.page(),
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => -1,
                MouseEventKind::ScrollDown => 1,
                MouseEventKind::Down(_) => {
                    let clicked = self
                        .viewport
                        .passage_at(Position::new(mouse.column, mouse.row))?;
                    return Some(self.matching().get(clicked)?.choice.clone());
                }
                _ => 0,
            },
            Event::Key(_) | Event::Paste(_) => {
                self.filter.input(event);
                isize::MIN
            }
            _ => 0,
        };
        self.viewport.select_by(rows, self.matching().len());
        None
    }

    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let rows = (self.entries.len().max(1) as u16).min(MOST_ROWS) + 2;
        let mut area = chrome::dialog(
            buffer,
            &self.title,
            "",
            WIDTH.min(buffer.area.width.saturating_sub(6)),
            rows,
        );
        let mut typed = chrome::take_top(&mut area, 1);
        chrome::row(
            buffer,
            chrome::take_left(&mut typed, 2),
            vec![Span::styled("›", theme::FOCUS)],
            Vec::new(),
        );
        let hints = [
            ("↑↓".to_owned(), "move"),
            ("Enter".to_owned(), "choose"),
            ("Esc".to_owned(), "cancel"),
        ];
        chrome::row(
            buffer,
            chrome::take_bottom(&mut area, 1),
            Vec::new(),
            chrome::hint_spans(&hints),
        );

        let mut viewport = std::mem::take(&mut self.viewport);
        let (matching, selected) = (self.matching(), viewport.selected);
        let width = self
            .entries
            .iter()
            .map(|entry| entry.label.width())
            .max()
            .unwrap_or(0)
            .min(usize::from(area.width) / 2);
        let row = |index: usize| {
            let (mark, style) = if index == selected {
                (" ▸ ", theme::SELECTED)
            } else {
                ("   ", theme::PLAIN)
            };
            let detail = format!("  {}", clip(&matching[index].detail, 200));
            Passage::new(cell(&matching[index].label, width), style)
                .after(mark, theme::FOCUS)
                .then(&detail, theme::FAINT.not_reversed())
                .clipped(true)
        };
        if matching.is_empty() {
            chrome::prose(
                buffer,
                area,
                &[Passage::new("  Nothing matches.", theme::FAINT)],
            );
        }
        viewport.draw(
            buffer,
            area.outer(Margin::new(1, 0)).intersection(buffer.area),
            &Passages(matching.len(), &row),
            Anchor::Selection,
            "",
        );
        self.viewport = viewport;
        self.filter.draw(buffer, typed, "type to narrow the list")
    }
}
