//! What the panes draw on.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::block_diff::BlockDiffs;
use crate::tui::widgets::{Anchor, Passages, Viewport, chrome};
use crate::tui::workbench::state::{Drawn, Pane, Workbench};

/// The buffer of one frame, with what drawing keeps for the next.
pub struct Canvas<'c> {
    pub buffer: &'c mut Buffer,
    /// Where this frame puts each pane. It takes the place of the last frame's once it is drawn.
    pub drawn: Drawn,
    pub text_cursor: Option<Position>,
    pub(super) diffs: &'c mut BlockDiffs,
    bench: &'c Workbench,
}

impl<'c> Canvas<'c> {
    pub fn new(buffer: &'c mut Buffer, bench: &'c Workbench, diffs: &'c mut BlockDiffs) -> Self {
        let mut drawn = bench.drawn.clone();
        drawn.places.clear();
        drawn.chart = Default::default();
        Canvas {
            buffer,
            drawn,
            text_cursor: None,
            diffs,
            bench,
        }
    }

    /// Draws a pane's border, and gives the area inside it.
    pub(super) fn frame(&mut self, pane: Pane, area: Rect, title: &str, aside: &str) -> Rect {
        self.drawn.places.push((pane, area));
        chrome::frame(self.buffer, area, title, aside, self.bench.has_focus(pane))
    }

    /// Draws a mode's text in a viewport of its own, with what was searched for marked.
    pub fn show(&mut self, viewport: &mut Viewport, area: Rect, rows: &Passages, anchor: Anchor) {
        viewport.draw(self.buffer, area, rows, anchor, &self.bench.search.query);
    }

    /// Draws a pane's text where it is scrolled to, with what was searched for marked.
    pub(super) fn scrolled(&mut self, pane: Pane, area: Rect, passages: &Passages, anchor: Anchor) {
        let query = &self.bench.search.query;
        self.drawn
            .viewport(pane)
            .draw(self.buffer, area, passages, anchor, query);
    }
}
