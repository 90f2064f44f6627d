//! A window on a list of passages. It asks only for those near the window, so a key costs the same at any length.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::rows::{Passages, Row, Rows};
use crate::tui::theme;

/// The most rows that are kept in sight on either side of the selection.
const WIDEST_MARGIN: usize = 10;
/// The most rows that are shown above an anchored passage.
const ROWS_OF_CONTEXT: usize = 2;

/// What to keep in sight until the user scrolls.
#[derive(Clone, Copy)]
pub enum Anchor {
    Passage(usize),
    End,
    /// The viewport's selection, which scrolling moves.
    Selection,
}

/// Where a pane is scrolled to, and which passage is selected in it.
#[derive(Clone, Default)]
pub struct Viewport {
    pub selected: usize,
    /// Where it was last drawn.
    pub area: Rect,
    top: Row,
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

    /// Puts the selection as high as its margin allows, as what matters comes after it.
    pub fn start_at_selection(&mut self) {
        self.top = Row::first_of(self.selected);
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
        let rows = passages.wrapped(area.width);
        self.area = area;
        self.shown.clear();
        if rows.passage_count == 0 || area.is_empty() {
            return;
        }
        self.selected = self.selected.min(rows.passage_count - 1);
        self.top = self.new_top(&rows, anchor);
        self.rows_to_scroll = 0;

        let has_more = self.draw_rows(buffer, &rows, query);
        if self.top > Row::FIRST {
            mark_border(buffer, Position::new(area.right(), area.y), "▴");
        }
        if has_more {
            mark_border(buffer, Position::new(area.right(), area.bottom() - 1), "▾");
        }
    }

    /// Fills the area from the top row on, and says whether any row is left over.
    fn draw_rows(&mut self, buffer: &mut Buffer, rows: &Rows, query: &str) -> bool {
        let mut places = self.area.rows();
        let mut above_the_window = self.top.offset;
        for index in self.top.passage..rows.passage_count {
            let passage = (rows.passage)(index);
            for bytes in passage.rows(self.area.width).skip(above_the_window) {
                let Some(place) = places.next() else {
                    return true;
                };
                if bytes.start == 0 {
                    let tail = Line::from(passage.tail.clone());
                    let width = place.width.min(passage.tail_width() as u16);
                    buffer.set_line(place.right() - width, place.y, &tail, width);
                }
                buffer.set_line(place.x, place.y, &passage.line(bytes, query), place.width);
                self.shown.push(index);
            }
            above_the_window = 0;
        }
        false
    }

    /// The first row to show. A list that ends never leaves the bottom of the window empty.
    fn new_top(&self, rows: &Rows, anchor: Anchor) -> Row {
        let height = usize::from(self.area.height);
        let top = match anchor {
            Anchor::Selection => self.top_around_selection(rows),
            _ if self.is_scrolled => self.top_after_scrolling(rows),
            Anchor::Passage(index) => top_near(rows, index, height),
            Anchor::End => rows.last_page(height),
        };
        if rows.count_from(top, height) == height {
            top
        } else {
            rows.last_page(height)
        }
    }

    fn top_after_scrolling(&self, rows: &Rows) -> Row {
        let distance = self.rows_to_scroll.unsigned_abs();
        if self.rows_to_scroll >= 0 {
            rows.below(self.top, distance)
        } else if self.top.passage < rows.passage_count {
            rows.above(self.top, distance)
        } else {
            // The list has become shorter since it was drawn.
            rows.last_page(self.area.height.into())
        }
    }

    /// Moves the window as little as it can, and keeps a margin around the selection.
    fn top_around_selection(&self, rows: &Rows) -> Row {
        let height = usize::from(self.area.height);
        let margin = (height / 3).min(WIDEST_MARGIN);
        let start = Row::first_of(self.selected);
        let end = rows.last_of(self.selected, height);
        let earliest = rows.above(rows.below(end, margin), height - 1);
        let latest = rows.above(start, margin);
        if earliest <= latest {
            self.top.clamp(earliest, latest)
        } else {
            // The selection is too tall for both margins. Its start matters most.
            latest.max(earliest.min(start))
        }
    }
}

/// Shows a passage near the top of the window, unless it is in the upper half with no scrolling.
fn top_near(rows: &Rows, passage: usize, height: usize) -> Row {
    if Row::first_of(passage) <= rows.below(Row::FIRST, height / 2) {
        return Row::FIRST;
    }
    let start = Row::first_of(passage.min(rows.passage_count - 1));
    rows.above(start, (height / 4).min(ROWS_OF_CONTEXT))
}

/// Says on the pane's border, if it has one there, that there is more to scroll to.
fn mark_border(buffer: &mut Buffer, position: Position, arrow: &str) {
    if let Some(cell) = buffer.cell_mut(position)
        && cell.symbol() == "│"
    {
        cell.set_symbol(arrow).set_style(theme::PLAIN.not_dim());
    }
}
