//! The chart of the call's requests, with its totals and terms.

use ratatui::layout::Rect;

use super::mode::{Listing, Mode, Room};
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::widgets::hints::Hint;
use crate::tui::workbench::panes::{Canvas, chart};
use crate::tui::workbench::state::Workbench;

pub const LISTING: Listing = Listing {
    binding: Binding::own("$", "chart", "chart of tokens, and cost"),
    open: |_| Box::new(CostChart),
};

struct CostChart;

impl Mode for CostChart {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        chart::draw_with_totals(bench, canvas, area);
    }

    fn room(&self) -> Room {
        Room::Drawer
    }

    fn hints(&self, bench: &Workbench) -> Vec<Hint> {
        let mut hints = vec![Hint::left_right("step")];
        if bench.log.is_none() {
            hints.extend([KeyAction::Model, KeyAction::Layout, KeyAction::Warm].map(Hint::of));
        }
        hints
    }
}
