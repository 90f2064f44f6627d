//! The keys, from the keymap.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Margin;

use super::{Anchor, Passage, Passages, Viewport, chrome};
use crate::base::words::cell;
use crate::tui::keymap::{self, Action, GROUPS};
use crate::tui::theme;

const KEYS_WIDTH: usize = 9;
const COLUMN_WIDTH: usize = 35;

pub struct Help {
    /// Keys and their meaning. A heading has no keys.
    entries: Vec<(String, &'static str)>,
    viewport: Viewport,
}

impl Help {
    pub fn of(works_here: impl Fn(Action) -> bool) -> Help {
        let mut entries = Vec::new();
        for (heading, bindings) in GROUPS {
            let own: Vec<_> = bindings
                .iter()
                .filter(|binding| works_here(binding.action))
                .collect();
            entries.extend((!own.is_empty()).then_some((String::new(), heading)));
            entries.extend(
                own.into_iter()
                    .map(|binding| (binding.key_names(), binding.meaning)),
            );
        }
        Help {
            entries,
            viewport: Viewport::default(),
        }
    }

    /// True if the help is open and has used the event up.
    pub fn takes(help: &mut Option<Help>, event: &Event) -> bool {
        let was_open = help.is_some();
        help.take_if(|help| !help.input(event));
        was_open
            && event
                .as_key_event()
                .and_then(keymap::urgent_action_of)
                .is_none()
    }

    /// False once it should close.
    pub fn input(&mut self, event: &Event) -> bool {
        let Some(key) = event.as_key_event() else {
            return true;
        };
        let rows = keymap::action_of(key).and_then(|action| action.rows(self.viewport.page()));
        rows.inspect(|rows| self.viewport.scroll(*rows)).is_some()
    }

    pub fn draw(&mut self, buffer: &mut Buffer) {
        let wanted = self
            .entries
            .len()
            .div_ceil(usize::from(buffer.area.height).saturating_sub(2).max(1));
        let columns = wanted.clamp(
            1,
            (usize::from(buffer.area.width).saturating_sub(4) / COLUMN_WIDTH).max(1),
        );
        let rows = self.entries.len().div_ceil(columns);
        let aside = if columns < wanted {
            "↑↓ scroll · any other key closes"
        } else {
            "any key closes"
        };
        let area = chrome::dialog(
            buffer,
            "Keys",
            aside,
            (columns * COLUMN_WIDTH) as u16,
            rows as u16,
        );
        let row = |row: usize| {
            let entries = self.entries.iter().skip(row).step_by(rows);
            entries.fold(
                Passage::default().after(" ", theme::PLAIN).clipped(true),
                |passage, (keys, meaning)| match keys.is_empty() {
                    true => passage.then(&cell(meaning, COLUMN_WIDTH), theme::STRONG),
                    false => passage
                        .then(&cell(&format!(" {keys}"), KEYS_WIDTH), theme::FOCUS)
                        .then(&cell(meaning, COLUMN_WIDTH - KEYS_WIDTH), theme::PLAIN),
                },
            )
        };
        self.viewport.draw(
            buffer,
            area.outer(Margin::new(1, 0)).intersection(buffer.area),
            &Passages(rows, &row),
            Anchor::Passage(0),
            "",
        );
    }
}
