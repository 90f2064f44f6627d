//! A screen's keys: the dozen to start with, and on a second `?` all of them, in columns.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Margin;
use ratatui::style::Style;

use super::entered::Entered;
use crate::base::words::cell;
use crate::tui::keymap::{self, Binding, KeyAction};
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};

const KEYS_WIDTH: usize = 9;
const COLUMN_WIDTH: usize = 35;

const A_DOZEN: usize = 12;

/// The most needed first. A screen that lacks some of the first dozen offers the next ones.
const FOR_A_NEWCOMER: [KeyAction; 18] = {
    use KeyAction::*;
    [
        Next,
        Previous,
        FocusNext,
        Choose,
        Talk,
        AddAny,
        Save,
        Source,
        Edit,
        Open,
        Commands,
        Quit,
        Zoom,
        Search,
        Own("parts"),
        Own("chart"),
        NextFile,
        Back,
    ]
};

/// The overlay that lists the keys.
pub struct Help {
    lines: Vec<HelpLine>,
    /// The whole list, while only the first dozen are shown.
    all: Option<Vec<HelpLine>>,
    viewport: Viewport,
}

/// A heading, or a binding's keys and meaning. Together the cells fill a column.
type HelpLine = Vec<(String, Style)>;

impl Help {
    pub fn of(bindings: Vec<Binding>) -> Help {
        let bound = |action| bindings.iter().find(|binding| binding.action == action);
        let mut first: Vec<_> = FOR_A_NEWCOMER.into_iter().filter_map(bound).collect();
        first.truncate(A_DOZEN);
        first.sort_by_key(|binding| binding.group);
        let first = first.into_iter().map(line_of).collect();
        // A list that is short anyway is shown whole.
        let (lines, all) = match bindings.len() > 2 * A_DOZEN {
            true => (first, Some(in_groups(bindings))),
            false => (in_groups(bindings), None),
        };
        Help {
            lines,
            all,
            viewport: Viewport::default(),
        }
    }

    /// Any key that neither scrolls nor asks for more closes it.
    pub fn input<T>(&mut self, event: &Event) -> Entered<T> {
        let Some(key) = event.as_key_event() else {
            return Entered::NotYet;
        };
        let action = keymap::action_of(key, keymap::bindings());
        if let Some(all) = self.all.take_if(|_| action == Some(KeyAction::Help)) {
            self.lines = all;
            return Entered::NotYet;
        }
        match action.and_then(|action| action.rows(self.viewport.page())) {
            Some(rows) => {
                self.viewport.scroll(rows);
                Entered::NotYet
            }
            None => Entered::Cancelled,
        }
    }

    pub fn draw(&mut self, buffer: &mut Buffer) {
        let most_rows = usize::from(buffer.area.height).saturating_sub(2).max(1);
        let most_columns = (usize::from(buffer.area.width).saturating_sub(4) / COLUMN_WIDTH).max(1);
        let columns = self.lines.len().div_ceil(most_rows).clamp(1, most_columns);
        let rows = self.lines.len().div_ceil(columns);
        let aside = if self.all.is_some() {
            "? shows all of them"
        } else if rows > most_rows {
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
        let row = |index: usize| {
            let mut row = Passage::default().after(" ", theme::PLAIN).clipped(true);
            for (text, style) in self.lines.iter().skip(index).step_by(rows).flatten() {
                row = row.then(text, *style);
            }
            row
        };
        // Out to the border, where the viewport marks that there is more.
        let area = area.outer(Margin::new(1, 0)).intersection(buffer.area);
        self.viewport
            .draw(buffer, area, &Passages(rows, &row), Anchor::Passage(0), "");
    }
}

fn in_groups(mut bindings: Vec<Binding>) -> Vec<HelpLine> {
    bindings.sort_by_key(|binding| binding.group);
    let mut lines = Vec::new();
    for group in bindings.chunk_by(|one, next| one.group == next.group) {
        let heading = cell(&group[0].group.to_string(), COLUMN_WIDTH);
        lines.push(vec![(heading, theme::STRONG)]);
        lines.extend(group.iter().map(line_of));
    }
    lines
}

fn line_of(binding: &Binding) -> HelpLine {
    let keys = cell(&format!(" {}", binding.keys), KEYS_WIDTH);
    let meaning = cell(binding.meaning, COLUMN_WIDTH - KEYS_WIDTH);
    vec![(keys, theme::FOCUS), (meaning, theme::PLAIN)]
}
