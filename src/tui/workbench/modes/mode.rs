//! What a mode is. Only `draw` has to be written.

use ratatui::layout::{Position, Rect};

use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::widgets::Viewport;
use crate::tui::widgets::hints::Hint;
use crate::tui::workbench::panes::Canvas;
use crate::tui::workbench::state::Workbench;

/// A mode's entry in the list of modes: its key, and how to open it.
pub struct Listing {
    /// The key that opens the mode, and closes it again.
    pub binding: Binding,
    pub open: fn(&mut Workbench) -> Box<dyn Mode>,
}

/// How much of the screen a mode takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    /// Some rows below the usual panes, where the screen is tall enough for both.
    Drawer,
    /// All between the header and the bill.
    Middle,
    /// All but the footer.
    Whole,
}

/// A view that a key opens inside the workbench, with keys of its own.
pub trait Mode {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect);

    fn room(&self) -> Room {
        Room::Middle
    }

    /// Keys that work only while it is open. They win over the workbench's.
    fn bindings(&self) -> Vec<Binding> {
        Vec::new()
    }

    /// For the footer, which adds the key to go back.
    fn hints(&self, _bench: &Workbench) -> Vec<Hint> {
        vec![Hint::left_right("step"), Hint::up_down("scroll")]
    }

    /// True if it has dealt with the action. Otherwise the workbench does. To close, set `bench.mode` to `None`.
    fn act(&mut self, _bench: &mut Workbench, _action: KeyAction) -> bool {
        false
    }

    /// What the arrows, the page keys and the wheel scroll, unless `act` takes them.
    fn viewports(&mut self) -> &mut [Viewport] {
        &mut []
    }

    /// True if it has dealt with a click in its area.
    fn click(&mut self, _bench: &mut Workbench, _position: Position) -> bool {
        false
    }

    /// Called before each draw: the place to take a `Task`'s result, or to notice a new scene.
    fn catch_up(&mut self, _bench: &mut Workbench) {}

    fn close(&mut self, _bench: &mut Workbench) {}
}
