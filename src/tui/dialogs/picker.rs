//! A list to choose from, narrowed by typing.

use crossterm::event::{Event, KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::entered::Entered;
use super::text_box::TextBox;
use crate::base::words::{cell, clip};
use crate::tui::theme;
use crate::tui::widgets::hints::{self, Hint};
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome, find_all};

const LEAST_WIDTH: usize = 48;
const MOST_WIDTH: usize = 100;
const MOST_ROWS: usize = 24;
/// The best rank of an entry that only its contents match.
const BY_CONTENTS: u8 = 3;

/// One row of a picker, and what choosing it gives.
pub struct PickerEntry<T> {
    pub label: String,
    /// A figure in a column of its own, such as a cost.
    pub figure: String,
    pub detail: String,
    /// What typing finds it by if its names do not have that, such as a call's turns.
    pub contents: Contents,
    /// Another name that typing finds it by.
    alias: &'static str,
    answer: T,
}

/// Lines to search, in any case. A key searches those of hundreds of entries, so they are lowered once.
#[derive(Default)]
pub struct Contents {
    lines: Vec<String>,
    lowered: String,
}

impl Contents {
    pub fn of(lines: impl Iterator<Item = String>) -> Contents {
        let lines = Vec::from_iter(lines.map(|line| line.replace('\n', " ")));
        let lowered = lines.join("\n").to_lowercase();
        Contents { lines, lowered }
    }

    /// The line that has these words as they were typed, or else the first of them, from a little before them.
    fn line_with(&self, typed: &str) -> Option<String> {
        const WORDS_BEFORE: usize = 3;
        let mut wanted = [typed].into_iter().chain(typed.split_whitespace());
        let at = wanted.find_map(|words| self.lowered.find(words))?;
        let before = &self.lowered[..at];
        let line = &self.lines[before.matches('\n').count()];
        let words_before = before.rsplit('\n').next()?.matches(' ').count();
        Some(match words_before.saturating_sub(WORDS_BEFORE) {
            0 => line.clone(),
            skipped => format!("…{}", line.splitn(skipped + 1, ' ').last()?),
        })
    }
}

impl<T> PickerEntry<T> {
    pub fn new(label: impl ToString, detail: impl ToString, answer: T) -> Self {
        PickerEntry {
            label: label.to_string(),
            figure: String::new(),
            detail: detail.to_string(),
            contents: Contents::default(),
            alias: "",
            answer,
        }
    }

    pub fn also_called(self, alias: &'static str) -> Self {
        PickerEntry { alias, ..self }
    }

    /// How well it matches what was typed, the best being 0. `None` if it lacks one of the words, which are in lower case.
    fn rank(&self, typed: &str) -> Option<u8> {
        let names = [self.label.as_str(), self.alias];
        let has = |word: &str| {
            names
                .iter()
                .any(|name| find_all(name, word).next().is_some())
        };
        let starts_with_it = |name: &&str| {
            find_all(name, typed)
                .next()
                .is_some_and(|found| found.start == 0)
        };
        if typed.is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case(typed)) {
            Some(0)
        } else if names.iter().any(starts_with_it) {
            Some(1)
        } else if typed.split_whitespace().all(has) {
            Some(2)
        } else if self.contents.lowered.contains(typed) {
            Some(BY_CONTENTS)
        } else {
            let is_anywhere = |word| has(word) || self.contents.lowered.contains(word);
            typed
                .split_whitespace()
                .all(is_anywhere)
                .then_some(BY_CONTENTS + 1)
        }
    }
}

/// A dialog that offers a list, and a filter for it.
pub struct Picker<T> {
    pub title: String,
    /// Said beside the title, such as what the figures are.
    pub aside: String,
    pub entries: Vec<PickerEntry<T>>,
    /// The entries that match what was typed, the best first.
    matching: Vec<usize>,
    typed: TextBox,
    viewport: Viewport,
}

impl<T: Clone> Picker<T> {
    pub fn new(title: &str, entries: Vec<PickerEntry<T>>) -> Self {
        Picker {
            title: title.to_owned(),
            aside: String::new(),
            matching: (0..entries.len()).collect(),
            entries,
            typed: TextBox::default(),
            viewport: Viewport::default(),
        }
    }

    pub fn starting_at(mut self, entry: Option<usize>) -> Self {
        self.viewport.selected = entry.unwrap_or(0);
        self
    }

    pub fn input(&mut self, event: &Event) -> Entered<T> {
        match event {
            Event::Key(key) => match key.code {
                KeyCode::Esc => return Entered::Cancelled,
                KeyCode::Enter => return self.choose(Some(self.viewport.selected)),
                KeyCode::Up | KeyCode::BackTab => self.move_by(-1),
                KeyCode::Down | KeyCode::Tab => self.move_by(1),
                KeyCode::PageUp => self.move_by(-self.viewport.page()),
                KeyCode::PageDown => self.move_by(self.viewport.page()),
                _ => self.narrow(event),
            },
            Event::Paste(_) => self.narrow(event),
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => self.move_by(-1),
                MouseEventKind::ScrollDown => self.move_by(1),
                MouseEventKind::Down(_) => {
                    let clicked = Position::new(mouse.column, mouse.row);
                    return self.choose(self.viewport.passage_at(clicked));
                }
                _ => {}
            },
            _ => {}
        }
        Entered::NotYet
    }

    fn move_by(&mut self, rows: isize) {
        self.viewport.select_by(rows, self.matching.len());
    }

    fn choose(&self, row: Option<usize>) -> Entered<T> {
        match row.and_then(|row| self.matching.get(row)) {
            Some(entry) => Entered::Given(self.entries[*entry].answer.clone()),
            None => Entered::NotYet,
        }
    }

    fn narrow(&mut self, event: &Event) {
        self.typed.input(event);
        self.match_again();
        self.viewport.selected = 0;
    }

    /// For when the entries' contents have come. The selection stays on its entry.
    pub fn match_again(&mut self) {
        let selected = self.matching.get(self.viewport.selected).copied();
        let typed = self.words_typed();
        let ranked = self.entries.iter().enumerate();
        let mut ranked =
            Vec::from_iter(ranked.filter_map(|(index, entry)| Some((entry.rank(&typed)?, index))));
        ranked.sort_unstable();
        self.matching = ranked.into_iter().map(|(_, index)| index).collect();
        let row = self
            .matching
            .iter()
            .position(|index| Some(*index) == selected);
        self.viewport.selected = row.unwrap_or(0);
    }

    fn words_typed(&self) -> String {
        self.typed.text().trim().to_lowercase()
    }

    fn widest(&self, text_of: fn(&PickerEntry<T>) -> &str) -> usize {
        self.entries
            .iter()
            .map(|entry| text_of(entry).width())
            .max()
            .unwrap_or(0)
    }

    /// Gives the place of the text cursor.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let label_width = self.widest(|entry| &entry.label);
        let figure_width = self.widest(|entry| &entry.figure);
        let typed_words = self.words_typed();
        let found_in = |entry: &PickerEntry<T>| {
            let is_by_contents = entry.rank(&typed_words) >= Some(BY_CONTENTS);
            is_by_contents
                .then(|| entry.contents.line_with(&typed_words))
                .flatten()
        };
        let shows_contents = self
            .matching
            .last()
            .is_some_and(|last| found_in(&self.entries[*last]).is_some());
        let wanted = match shows_contents {
            true => MOST_WIDTH,
            false => label_width + figure_width + self.widest(|entry| &entry.detail) + 6,
        };
        let width =
            (wanted.clamp(LEAST_WIDTH, MOST_WIDTH) as u16).min(buffer.area.width.saturating_sub(6));
        let most_rows = usize::from(buffer.area.height)
            .saturating_sub(10)
            .clamp(4, MOST_ROWS);
        let rows = self.entries.len().clamp(1, most_rows) as u16 + 2;
        let mut area = chrome::dialog(buffer, &self.title, &self.aside, width, rows);

        let mut typed = chrome::take_top(&mut area, 1);
        let prompt = vec![Span::styled("›", theme::FOCUS)];
        chrome::row(buffer, chrome::take_left(&mut typed, 2), prompt, Vec::new());
        let keys = [
            Hint::up_down("move"),
            Hint::new("Enter", "choose"),
            Hint::new("Esc", "cancel"),
        ];
        hints::draw_below(buffer, &mut area, &keys);
        if self.matching.is_empty() {
            chrome::placeholder(buffer, area, " Nothing matches.");
        }

        let label_width = label_width.min(usize::from(area.width) * 3 / 5);
        let selected = self.viewport.selected;
        let row = |index: usize| {
            let entry = &self.entries[self.matching[index]];
            let (mark, style) = if index == selected {
                (" ▸ ", theme::SELECTED)
            } else {
                ("   ", theme::PLAIN)
            };
            let mut row = Passage::default()
                .after(mark, theme::FOCUS)
                .then(&cell(&entry.label, label_width), style);
            if figure_width > 0 {
                row = row.then(&format!("  {:>figure_width$}", entry.figure), theme::STRONG);
            }
            let found = found_in(entry);
            let detail = clip(found.as_ref().unwrap_or(&entry.detail), 200);
            row.then(&format!("  {detail}"), theme::FAINT).clipped(true)
        };
        // Out to the border, where the viewport marks that there is more.
        let area = area.outer(Margin::new(1, 0)).intersection(buffer.area);
        self.viewport.draw(
            buffer,
            area,
            &Passages(self.matching.len(), &row),
            Anchor::Selection,
            "",
        );
        self.typed.draw(buffer, typed, "type to narrow the list")
    }
}
