//! A window on a list of passages. It asks only for those near the window, so a key costs the same at any length.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::passage::Passage;
use crate::tui::theme;

/// No window is taller than this, so a long passage is never wrapped far past the row that is asked for.
const TALLEST: usize = 300;

/// How many there are, and how to make one.
pub struct Passages<'p, 't>(pub usize, pub &'p dyn Fn(usize) -> Passage<'t>);

impl Passages<'_, '_> {
    /// How many rows they take, counting no further than `most`.
    pub fn rows_needed(&self, width: u16, most: u16) -> u16 {
        let wrapped = Wrapped {
            passages: self,
            width,
        };
        wrapped.rows_from((0, 0)).take(most.into()).count() as u16
    }
}

/// What to keep in sight until the user scrolls.
#[derive(Clone, Copy)]
pub enum Anchor {
    Passage(usize),
    End,
    /// The viewport's selection, which scrolling moves.
    Selection,
}

/// A passage and one of its rows.
type PassageRow = (usize, usize);

#[derive(Clone, Default)]
pub struct Viewport {
    pub selected: usize,
    /// Where it was last drawn.
    pub area: Rect,
    top: PassageRow,
    is_scrolled: bool,
    /// Rows to move by. How far that is depends on the wrapping, so it waits for the next draw.
    rows_to_scroll: isize,
    /// The passage on each row of the area.
    shown: Vec<usize>,
}

impl Viewport {
    pub fn scroll(&mut self, rows: isize) {
        self.rows_to_scroll += rows;
        self.is_scrolled = true;
    }

    pub fn select_by(&mut self, passages: isize, count: usize) {
        let wanted = self.selected.saturating_add_signed(passages);
        self.selected = wanted.min(count.saturating_sub(1));
    }

    pub fn page(&self) -> isize {
        self.area.height.saturating_sub(1).max(1) as isize
    }

    pub fn follow_anchor(&mut self) {
        self.is_scrolled = false;
        self.rows_to_scroll = 0;
    }

    pub fn passage_at(&self, position: Position) -> Option<usize> {
        if !self.area.contains(position) {
            return None;
        }
        self.shown
            .get(usize::from(position.y - self.area.y))
            .copied()
    }

    /// Matches of `query` are marked.
    pub fn draw(
        &mut self,
        buffer: &mut Buffer,
        area: Rect,
        passages: &Passages,
        anchor: Anchor,
        query: &str,
    ) {
        let Passages(count, passage) = *passages;
        self.area = area;
        self.shown.clear();
        if count == 0 || area.is_empty() {
            return;
        }
        self.selected = self.selected.min(count - 1);
        self.top = self.first_row(
            &Wrapped {
                passages,
                width: area.width,
            },
            anchor,
        );
        self.rows_to_scroll = 0;

        let mut rows = area.rows();
        let mut has_more = false;
        'passages: for index in self.top.0..count {
            let passage = passage(index);
            let above_the_window = if index == self.top.0 { self.top.1 } else { 0 };
            for bytes in passage.rows(area.width).skip(above_the_window) {
                let Some(row) = rows.next() else {
                    has_more = true;
                    break 'passages;
                };
                if bytes.start == 0 {
                    let width = row.width.min(passage.tail_width() as u16);
                    buffer.set_line(
                        row.right() - width,
                        row.y,
                        &Line::from(passage.tail.clone()),
                        width,
                    );
                }
                buffer.set_line(row.x, row.y, &passage.line(bytes, query), row.width);
                self.shown.push(index);
            }
        }
        if self.top > (0, 0) {
            mark_border(buffer, Position::new(area.right(), area.y), "▴");
        }
        if has_more {
            mark_border(buffer, Position::new(area.right(), area.bottom() - 1), "▾");
        }
    }

    fn first_row(&self, wrapped: &Wrapped, anchor: Anchor) -> PassageRow {
        let height = usize::from(self.area.height);
        let last = wrapped.passages.0 - 1;
        let distance = self.rows_to_scroll.unsigned_abs();
        let top = match anchor {
            Anchor::Selection => self.first_row_around_selection(wrapped),
            _ if self.is_scrolled && self.rows_to_scroll < 0 => {
                wrapped.back(self.top.min((last, usize::MAX)), distance)
            }
            _ if self.is_scrolled => wrapped.forward(self.top, distance),
            Anchor::Passage(index) if wrapped.forward((0, 0), height / 2) >= (index, 0) => (0, 0),
            Anchor::Passage(index) => wrapped.back((index.min(last), 0), (height / 4).min(2)),
            Anchor::End => wrapped.last_page(height),
        };
        let fills_the_window = wrapped.rows_from(top).take(height).count() == height;
        if fills_the_window {
            top
        } else {
            wrapped.last_page(height)
        }
    }

    /// Moves the window as little as it can, and keeps a margin around the selection.
    fn first_row_around_selection(&self, wrapped: &Wrapped) -> PassageRow {
        let height = usize::from(self.area.height);
        let margin = (height / 3).min(10);
        let start = (self.selected, 0);
        let end = (self.selected, wrapped.rows_of(self.selected, height) - 1);
        let earliest = wrapped.back(wrapped.forward(end, margin), height - 1);
        let latest = wrapped.back(start, margin);
        // A selection too tall for both margins is shown from its start.
        self.top.max(earliest).min(latest).max(earliest.min(start))
    }
}

/// Says on the pane's border, if it has one there, that there is more to scroll to.
fn mark_border(buffer: &mut Buffer, position: Position, arrow: &str) {
    if let Some(cell) = buffer.cell_mut(position)
        && cell.symbol() == "│"
    {
        cell.set_symbol(arrow).set_style(theme::PLAIN.not_dim());
    }
}

/// The passages as rows of one width.
struct Wrapped<'w, 'p, 't> {
    passages: &'w Passages<'p, 't>,
    width: u16,
}

impl Wrapped<'_, '_, '_> {
    fn rows_of(&self, index: usize, most: usize) -> usize {
        let passage = self.passages.1(index);
        passage.rows(self.width).take(most.max(1)).count()
    }

    fn rows_from(&self, start: PassageRow) -> impl Iterator<Item = PassageRow> {
        (start.0..self.passages.0).flat_map(move |index| {
            let first = if index == start.0 { start.1 } else { 0 };
            let end = self.rows_of(index, first.saturating_add(TALLEST));
            (first..end).map(move |row| (index, row))
        })
    }

    fn forward(&self, start: PassageRow, rows: usize) -> PassageRow {
        self.rows_from(start).take(rows + 1).last().unwrap_or(start)
    }

    fn back(&self, (mut index, mut row): PassageRow, mut rows: usize) -> PassageRow {
        while rows > row && index > 0 {
            rows -= row + 1;
            index -= 1;
            row = self.rows_of(index, usize::MAX) - 1;
        }
        (index, row.saturating_sub(rows))
    }

    fn last_page(&self, height: usize) -> PassageRow {
        self.back((self.passages.0, 0), height)
    }
}
