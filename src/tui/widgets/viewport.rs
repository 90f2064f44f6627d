//! A window on a list of passages. It asks only for those near the window, so a key costs the same at any length.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::Passage;
use crate::tui::theme;

/// How many there are, and how to make one.
pub struct Passages<'p, 't>(pub usize, pub &'p dyn Fn(usize) -> Passage<'t>);

/// What to keep in sight until the user scrolls.
#[derive(Clone, Copy)]
pub enum Anchor {
    Passage(usize),
    End,
    /// The viewport's selection, which scrolling moves.
    Selection,
}

/// A passage and one of its rows.
type Row = (usize, usize);

#[derive(Clone, Default)]
pub struct Viewport {
    pub selected: usize,
    /// Where it was last drawn.
    pub area: Rect,
    top: Row,
    is_scrolled: bool,
    /// Rows to move by. How far that is depends on the wrapping, so it waits for the next draw.
    unapplied: isize,
    /// The passage on each row of the area.
    shown: Vec<usize>,
}

impl Viewport {
    pub fn scroll(&mut self, rows: isize) {
        self.unapplied += rows;
        self.is_scrolled = true;
    }

    pub fn select_by(&mut self, passages: isize, count: usize) {
        self.selected = self
            .selected
            .saturating_add_signed(passages)
            .min(count.saturating_sub(1));
    }

    pub fn page(&self) -> isize {
        self.area.height.saturating_sub(1).max(1) as isize
    }

    pub fn follow_anchor(&mut self) {
        (self.is_scrolled, self.unapplied) = (false, 0);
    }

    pub fn passage_at(&self, position: Position) -> Option<usize> {
        self.shown
            .get(usize::from(position.y.checked_sub(self.area.y)?))
            .copied()
            .filter(|_| self.area.contains(position))
    }

    pub fn draw(
        &mut self,
        buffer: &mut Buffer,
        area: Rect,
        passages: &Passages,
        anchor: Anchor,
        query: &str,
    ) {
        self.area = area;
        self.shown.clear();
        let Some(last) = passages.0.checked_sub(1).filter(|_| !area.is_empty()) else {
            return;
        };
        let walk = Walk {
            passages,
            width: area.width,
        };
        let height = usize::from(area.height);
        self.selected = self.selected.min(last);
        self.top = match anchor {
            Anchor::Selection => {
                let margin = (height / 3).min(10);
                let lowest = walk.back(
                    walk.forward(
                        (self.selected, walk.rows_of(self.selected, height) - 1),
                        margin,
                    ),
                    height - 1,
                );
                self.top
                    .max(lowest)
                    .min(walk.back((self.selected, 0), margin))
                    .max(lowest.min((self.selected, 0)))
            }
            _ if self.is_scrolled && self.unapplied < 0 => walk.back(
                self.top.min((last, usize::MAX)),
                self.unapplied.unsigned_abs(),
            ),
            _ if self.is_scrolled => walk.forward(self.top, self.unapplied.unsigned_abs()),
            Anchor::Passage(index) if walk.forward((0, 0), height / 2) >= (index, 0) => (0, 0),
            Anchor::Passage(index) => walk.back((index.min(last), 0), (height / 4).min(2)),
            Anchor::End => walk.last_page(height),
        };
        self.unapplied = 0;
        if walk.from(self.top).take(height).count() < height {
            self.top = walk.last_page(height);
        }

        let mut rows = area.rows();
        let mut has_more = false;
        'passages: for index in self.top.0..=last {
            let passage = passages.1(index);
            for bytes in
                passage
                    .rows(area.width)
                    .skip(if index == self.top.0 { self.top.1 } else { 0 })
            {
                let Some(row) = rows.next() else {
                    has_more = true;
                    break 'passages;
                };
                buffer.set_line(row.x, row.y, &passage.line(bytes, query), row.width);
                self.shown.push(index);
            }
        }
        // These stand on the pane's border.
        for (is_cut, y, arrow) in [
            (self.top > (0, 0), area.y, "▴"),
            (has_more, area.bottom() - 1, "▾"),
        ] {
            if let Some(cell) = buffer
                .cell_mut((area.right(), y))
                .filter(|cell| is_cut && cell.symbol() == "│")
            {
                cell.set_symbol(arrow).set_style(theme::PLAIN.not_dim());
            }
        }
    }
}

/// How many rows the passages take, counting no further than `most`.
pub fn rows_needed(passages: &Passages, width: u16, most: u16) -> u16 {
    Walk { passages, width }
        .from((0, 0))
        .take(most.into())
        .count() as u16
}

struct Walk<'w, 'p, 't> {
    passages: &'w Passages<'p, 't>,
    width: u16,
}

impl Walk<'_, '_, '_> {
    fn rows_of(&self, index: usize, most: usize) -> usize {
        self.passages.1(index)
            .rows(self.width)
            .take(most.max(1))
            .count()
    }

    fn from(&self, start: Row) -> impl Iterator<Item = Row> {
        // No window is taller than this, so a long passage is never wrapped far past where the walk starts.
        const TALLEST: usize = 300;
        (start.0..self.passages.0).flat_map(move |index| {
            let first = if index == start.0 { start.1 } else { 0 };
            (first..self.rows_of(index, first.saturating_add(TALLEST))).map(move |row| (index, row))
        })
    }

    fn forward(&self, start: Row, rows: usize) -> Row {
        self.from(start).take(rows + 1).last().unwrap_or(start)
    }

    fn back(&self, (mut index, mut row): Row, mut rows: usize) -> Row {
        while rows > row && index > 0 {
            rows -= row + 1;
            index -= 1;
            row = self.rows_of(index, usize::MAX) - 1;
        }
        (index, row.saturating_sub(rows))
    }

    fn last_page(&self, height: usize) -> Row {
        self.back((self.passages.0, 0), height)
    }
}
