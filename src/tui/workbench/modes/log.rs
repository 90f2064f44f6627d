//! What the agent printed and did, up to the cursor's step.

use ratatui::layout::Rect;

use super::mode::{Listing, Mode, Room};
use crate::timeline::LogLine;
use crate::tui::keymap::Binding;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};
use crate::tui::workbench::panes::Canvas;
use crate::tui::workbench::state::Workbench;

pub const LISTING: Listing = Listing {
    binding: Binding::own("l", "log", "the agent's log"),
    open: |_| Box::<Log>::default(),
};

#[derive(Default)]
struct Log {
    viewport: [Viewport; 1],
    step: usize,
}

impl Mode for Log {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        let step = bench.step();
        let inside = chrome::frame(
            canvas.buffer,
            area,
            "Log",
            &format!("up to step {step}"),
            true,
        );
        let Some(scene) = bench.scene() else { return };
        let (Ok(so_far) | Err(so_far)) = scene.logged.binary_search(&(step + 1, 0));
        if so_far == 0 {
            return chrome::placeholder(
                canvas.buffer,
                inside,
                "What the agent prints and does shows here.",
            );
        }
        let row = |index: usize| {
            let (logged_at, line) = scene.logged[index];
            let (mark, text) = match &scene.timeline.frames[logged_at].log[line] {
                LogLine::Printed(text) => ("›", text),
                LogLine::Did(text) => ("•", text),
            };
            let style = if logged_at == step {
                theme::PLAIN
            } else {
                theme::FAINT
            };
            Passage::new(text, style).after(format!("{logged_at:3} {mark} "), style.bold())
        };
        let rows = Passages(so_far, &row);
        canvas.show(&mut self.viewport[0], inside, &rows, Anchor::End);
    }

    fn room(&self) -> Room {
        Room::Drawer
    }

    fn viewports(&mut self) -> &mut [Viewport] {
        &mut self.viewport
    }

    fn catch_up(&mut self, bench: &mut Workbench) {
        if self.step != bench.step() {
            self.step = bench.step();
            self.viewport[0].follow_anchor();
        }
    }
}
