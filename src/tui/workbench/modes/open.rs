//! The mode that is open, if one is: opens and closes it, hands it events, and gives it its room.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::mode::{Listing, Mode, Room};
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::widgets::hints::Hint;
use crate::tui::widgets::{Viewport, chrome};
use crate::tui::workbench::panes::{self, Canvas};
use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::update::mouse::WHEEL_ROWS;

/// With fewer rows than this between the header and the bill, a drawer takes them all.
const ROOM_FOR_A_DRAWER: u16 = 26;

/// The list of modes, and the one that is open.
pub struct OpenMode {
    listed: &'static [Listing],
    /// With the word of its binding.
    open: Option<(&'static str, Box<dyn Mode>)>,
    /// Where it was last drawn.
    area: Rect,
}

impl OpenMode {
    pub fn among(listed: &'static [Listing]) -> OpenMode {
        OpenMode {
            listed,
            open: None,
            area: Rect::ZERO,
        }
    }

    /// Makes the open mode the one that `bench.mode` names.
    pub fn follow(&mut self, bench: &mut Workbench) {
        if self.open.as_ref().map(|(word, _)| *word) == bench.mode {
            return;
        }
        if let Some((_, mut mode)) = self.open.take() {
            mode.close(bench);
        }
        bench.is_zoomed = false;
        if let Some(listing) = self
            .listed
            .iter()
            .find(|listing| Some(listing.binding.word) == bench.mode)
        {
            self.open = Some((listing.binding.word, (listing.open)(bench)));
        }
    }

    pub fn catch_up(&mut self, bench: &mut Workbench) {
        self.follow(bench);
        if let Some((_, mode)) = &mut self.open {
            mode.catch_up(bench);
        }
    }

    pub fn bindings(&self) -> Vec<Binding> {
        self.open
            .as_ref()
            .map(|(_, mode)| mode.bindings())
            .unwrap_or_default()
    }

    pub fn hints(&self, bench: &Workbench) -> Option<Vec<Hint>> {
        let (_, mode) = self.open.as_ref()?;
        let mut hints = vec![Hint::of(KeyAction::Back)];
        hints.extend(mode.hints(bench));
        Some(hints)
    }

    /// True if the action was the open mode's, or opened or closed one.
    pub fn act(&mut self, bench: &mut Workbench, action: KeyAction) -> bool {
        if let Some((_, mode)) = &mut self.open
            && (mode.act(bench, action) || scroll(mode.viewports(), action))
        {
            return true;
        }
        let Some(listing) = self
            .listed
            .iter()
            .find(|listing| listing.binding.action == action)
        else {
            return false;
        };
        let word = Some(listing.binding.word);
        bench.mode = if bench.mode == word { None } else { word };
        true
    }

    /// True if the open mode has dealt with the event.
    pub fn point(&mut self, bench: &mut Workbench, event: MouseEvent) -> bool {
        let position = Position::new(event.column, event.row);
        let Some((_, mode)) = self.open.as_mut().filter(|_| self.area.contains(position)) else {
            return false;
        };
        let action = match event.kind {
            MouseEventKind::Down(MouseButton::Left) => return mode.click(bench, position),
            MouseEventKind::ScrollUp => KeyAction::Up,
            MouseEventKind::ScrollDown => KeyAction::Down,
            _ => return false,
        };
        if !mode.act(bench, action) {
            for _ in 0..WHEEL_ROWS {
                scroll(mode.viewports(), action);
            }
        }
        true
    }

    /// Draws the whole workbench: the mode, and whatever else it leaves room for.
    pub fn draw_with_panes(&mut self, bench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
        let room = self.open.as_ref().map(|(_, mode)| mode.room());
        if room != Some(Room::Whole) {
            panes::draw_header_and_bill(bench, canvas, &mut area);
        }
        panes::draw_notices_and_talk(bench, canvas, &mut area);
        let Some((_, mode)) = &mut self.open else {
            return panes::draw_middle(bench, canvas, area);
        };
        if room == Some(Room::Drawer) && area.height >= ROOM_FOR_A_DRAWER && !bench.is_zoomed {
            let rows = area.height * 3 / 5;
            panes::draw_middle(bench, canvas, chrome::take_top(&mut area, rows));
        }
        self.area = area;
        mode.draw(bench, canvas, area);
    }
}

fn scroll(viewports: &mut [Viewport], action: KeyAction) -> bool {
    let Some(rows) = viewports
        .first()
        .and_then(|first| action.rows(first.page()))
    else {
        return false;
    };
    for viewport in viewports {
        viewport.scroll(rows);
    }
    true
}
