//! A stretch of users' text with its styles. It is wrapped only as far as it is shown, however long it is.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::base::words::printable;
use crate::tui::theme;

/// A longer run without a space, such as JSON, is cut where the row ends.
const LONGEST_WORD: usize = 20;

/// A styled text that wraps, with a gutter before it and a tail at its right.
#[derive(Clone, Default)]
pub struct Passage<'t> {
    /// Stands before the text, which wraps beside it.
    pub gutter: Vec<Span<'static>>,
    /// The gutter stands on every row, not only the first.
    pub repeats_gutter: bool,
    /// Stands at the right end of the first row.
    pub tail: Vec<Span<'static>>,
    pub text: Cow<'t, str>,
    pub style: Style,
    /// Laid over `style`, later ones on top.
    pub marks: Vec<(Range<usize>, Style)>,
    /// One row, ending in `…` if there is more.
    pub clipped: bool,
}

impl<'t> Passage<'t> {
    pub fn new(text: impl Into<Cow<'t, str>>, style: Style) -> Self {
        Passage {
            text: text.into(),
            style,
            ..Passage::default()
        }
    }

    pub fn error(text: impl Into<Cow<'t, str>>) -> Self {
        Passage::new(text, theme::ERROR).after("✗ ", theme::ERROR)
    }

    /// Adds to the gutter.
    pub fn after(mut self, gutter: impl Into<Cow<'static, str>>, style: Style) -> Self {
        self.gutter.push(Span::styled(gutter, style));
        self
    }

    /// Adds to the text.
    pub fn then(mut self, text: &str, style: Style) -> Self {
        let start = self.text.len();
        self.text.to_mut().push_str(text);
        self.marks.push((start..self.text.len(), style));
        self
    }

    /// Keeps the rows of a line of code under its own indent, which is halved in a narrow pane.
    pub fn hanging(mut self, width: u16) -> Self {
        let indent = self.text.len() - self.text.trim_start_matches(' ').len();
        self.text.to_mut().drain(..indent);
        for (range, _) in &mut self.marks {
            *range = range.start.saturating_sub(indent)..range.end.saturating_sub(indent);
        }
        let shown = if width < 70 { indent / 2 } else { indent };
        self.after(" ".repeat(shown.min(usize::from(width) / 3)), Style::new())
    }

    pub fn clipped(self, clipped: bool) -> Self {
        Passage { clipped, ..self }
    }

    fn gutter_width(&self) -> usize {
        self.gutter.iter().map(Span::width).sum()
    }

    pub fn tail_width(&self) -> usize {
        self.tail.iter().map(Span::width).sum()
    }

    /// The cells that the first row has for text.
    pub fn room(&self, width: u16) -> usize {
        self.room_beside(self.tail_width(), width)
    }

    /// The cells that the other rows have, where there is no tail.
    pub fn room_below(&self, width: u16) -> usize {
        self.room_beside(self.tail_width().min(1), width)
    }

    fn room_beside(&self, tail: usize, width: u16) -> usize {
        // Where there is room, wrapped text keeps a cell away from the border.
        let margin = usize::from(width >= 40 && !self.clipped).max(tail);
        usize::from(width)
            .saturating_sub(self.gutter_width() + margin)
            .max(1)
    }

    /// The bytes of each row. There is always at least one.
    pub fn rows(&self, width: u16) -> impl Iterator<Item = Range<usize>> {
        let room = self.room(width);
        let room_below = self.room_below(width);
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next.take()?;
            if self.clipped {
                return Some(0..self.clipped_end(room));
            }
            let room = if start == 0 { room } else { room_below };
            let (end, resume) = row_end(&self.text[start..], room, true);
            if start + resume < self.text.len() {
                next = Some(start + resume);
            }
            Some(start..start + end)
        })
    }

    fn clipped_end(&self, room: usize) -> usize {
        let (end, _) = row_end(&self.text, room, false);
        if end == self.text.len() {
            return end;
        }
        // The `…` takes a cell.
        row_end(&self.text, room.max(2) - 1, false).0
    }

    /// One of its rows, with the matches of `query` marked.
    pub fn line(&self, row: Range<usize>, query: &str) -> Line<'static> {
        let mut spans = match row.start == 0 || self.repeats_gutter {
            true => self.gutter.clone(),
            false => vec![Span::raw(" ".repeat(self.gutter_width()))],
        };
        // A match may begin on the row before, or end on the next.
        let around = self
            .text
            .floor_char_boundary(row.start.saturating_sub(query.len()))
            ..self.text.ceil_char_boundary(row.end + query.len());
        let matches = find_all(&self.text[around.clone()], query).map(|found| {
            (
                around.start + found.start..around.start + found.end,
                theme::MATCH,
            )
        });
        let marks = self
            .marks
            .iter()
            .filter(|(range, _)| range.start < row.end && row.start < range.end);
        let marks: Vec<_> = marks.cloned().chain(matches).collect();

        for (at, grapheme) in self.text[row.clone()].grapheme_indices(true) {
            let covering = marks
                .iter()
                .filter(|(range, _)| range.contains(&(row.start + at)));
            let style = covering.fold(self.style, |style, (_, mark)| style.patch(*mark));
            match spans.last_mut() {
                Some(last) if at > 0 && last.style == style => {
                    last.content.to_mut().push_str(&printable(grapheme))
                }
                _ => spans.push(Span::styled(printable(grapheme).into_owned(), style)),
            }
        }
        if self.clipped && row.end < self.text.len() {
            spans.push(Span::styled("…", self.style));
        }
        Line::from(spans)
    }
}

/// Where the first row ends, and where the next one starts.
fn row_end(text: &str, room: usize, at_a_space: bool) -> (usize, usize) {
    let mut used = 0;
    let mut last_space = None;
    for (at, grapheme) in text.grapheme_indices(true) {
        if grapheme.ends_with('\n') {
            return (at, at + grapheme.len());
        }
        if grapheme == " "
            && at_a_space
            && used + LONGEST_WORD >= room
            && !text[..at].trim_start().is_empty()
        {
            last_space = Some((at, at + 1));
        }
        used += printable(grapheme).width();
        if used > room && at > 0 {
            return last_space.unwrap_or((at, at));
        }
    }
    (text.len(), text.len())
}

/// Where the query occurs, whatever its case.
pub fn find_all<'t>(text: &'t str, query: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let starts = text
        .char_indices()
        .take(if query.is_empty() { 0 } else { usize::MAX });
    starts.filter_map(move |(start, _)| {
        let mut rest = text[start..].chars();
        let is_same = query.chars().all(|wanted| {
            rest.next()
                .is_some_and(|found| found.to_lowercase().eq(wanted.to_lowercase()))
        });
        is_same.then(|| start..text.len() - rest.as_str().len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(passage: &Passage, width: u16) -> Vec<String> {
        passage
            .rows(width)
            .map(|row| passage.line(row, "").to_string())
            .collect()
    }

    #[test]
    fn rows_break_at_spaces_and_count_cells() {
        let plain = |text| Passage::new(text, theme::PLAIN);
        assert_eq!(
            wrapped(&plain("one two three").after("> ", theme::PLAIN), 9),
            ["> one two", "  three"]
        );
        assert_eq!(wrapped(&plain("予約を変更👩‍⚕️"), 5), ["予約", "を変", "更👩‍⚕️"]);
        assert_eq!(wrapped(&plain("a\tb\x1b[2J\nc"), 20), ["a    b␛[2J", "c"]);
        assert_eq!(
            wrapped(&plain("one two three").clipped(true), 6),
            ["one t…"]
        );
        assert_eq!(wrapped(&plain(""), 6), [""]);
    }
}
