//! The cursor's step as a slide, with its note as the caption.

use ratatui::layout::{Position, Rect};

use super::mode::{Listing, Mode, Room};
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::slide::{Point, Slide};
use crate::tui::widgets::hints::Hint;
use crate::tui::workbench::panes::Canvas;
use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::update::cursor;

pub const LISTING: Listing = Listing {
    binding: Binding::own("p", "present", "presenter mode"),
    open: |_| Box::new(Presenter),
};

struct Presenter;

impl Mode for Presenter {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        let Some(scene) = bench.scene() else { return };
        let step = bench.step();
        let slide = Slide {
            title: &bench.title(),
            position: format!("step {step} of {}", scene.last_step()),
            caption: scene.timeline.script.note_of(step),
            scene,
            step,
            point: &Point::Changes,
        };
        slide.draw(canvas.buffer, area);
    }

    fn room(&self) -> Room {
        Room::Whole
    }

    fn hints(&self, _: &Workbench) -> Vec<Hint> {
        vec![
            Hint::left_right("step"),
            Hint::of(KeyAction::Model),
            Hint::of(KeyAction::Layout),
        ]
    }

    fn act(&mut self, bench: &mut Workbench, action: KeyAction) -> bool {
        // A presenter's remote control sends the page keys.
        let Some(steps) = action.rows(1) else {
            return false;
        };
        cursor::go_to(bench, bench.cursor.saturating_add_signed(steps));
        true
    }

    fn click(&mut self, bench: &mut Workbench, _: Position) -> bool {
        self.act(bench, KeyAction::Down)
    }
}
