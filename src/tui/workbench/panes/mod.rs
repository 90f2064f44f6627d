//! Draws the panes, a file for each. They read what is shown and change nothing but their own scrolling.

pub mod banner;
mod block;
mod block_diff;
mod body;
mod channels;
mod chart;
mod heading;
mod history;
mod log;
mod problems;
mod regions;
mod rendered;
mod source;
mod state;
mod steps;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use self::block_diff::BlockDiff;
pub use self::body::Body;
use super::draft::Draft;
use super::replay::Replay;
use super::search::Search;
use super::seen::{Pane, Seen};
use crate::script::BlockName;
use crate::tui::scene::Scene;
use crate::tui::widgets::chrome;

pub struct Shown<'s> {
    pub draft: &'s Draft,
    pub cursor: usize,
    pub replay: &'s Replay,
    pub search: &'s Search,
    pub focus: Pane,
    /// The focused pane has the whole screen.
    pub is_filled: bool,
    /// The files do not load.
    pub has_failed: bool,
    /// The scene is an earlier one, as the files do not load or their play is slow.
    pub is_behind: bool,
    pub shows_coverage: bool,
}

/// What one border goes around.
#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Static,
    Dynamic,
    One(Pane),
}

impl<'s> Shown<'s> {
    fn at(&self) -> Option<(&'s Scene, usize)> {
        self.replay
            .scene
            .as_deref()
            .map(|scene| (scene, self.cursor.min(scene.last_step())))
    }

    fn frame(&self, buffer: &mut Buffer, area: Rect, pane: Pane, title: &str, aside: &str) -> Rect {
        chrome::frame(buffer, area, title, aside, self.focus == pane)
    }
}

impl Panel {
    pub fn holds(self, pane: Pane) -> bool {
        match pane {
            Pane::Block(BlockName::View) | Pane::History => self == Panel::Dynamic,
            Pane::Block(_) => self == Panel::Static,
            _ => self == Panel::One(pane),
        }
    }

    /// Gives the panes that it drew.
    pub fn draw(
        self,
        shown: &Shown,
        seen: &mut Seen,
        buffer: &mut Buffer,
        area: Rect,
    ) -> Vec<(Pane, Rect)> {
        let pane = match self {
            Panel::Static => {
                return regions::draw_static(shown, seen, buffer, area, &BlockName::STATIC);
            }
            Panel::Dynamic => return regions::draw_dynamic(shown, seen, buffer, area, None),
            Panel::One(pane) => pane,
        };
        match pane {
            Pane::Block(BlockName::View) | Pane::History => {
                drop(regions::draw_dynamic(shown, seen, buffer, area, Some(pane)))
            }
            Pane::Block(name) => drop(regions::draw_static(shown, seen, buffer, area, &[name])),
            Pane::Call => steps::draw(shown, seen, buffer, area),
            Pane::State => state::draw(shown, seen, buffer, area),
            Pane::Source => source::draw(shown, seen, buffer, area),
            Pane::Rendered => rendered::draw(shown, seen, buffer, area),
            Pane::Channels => channels::draw(shown, seen, buffer, area),
            Pane::Body => body::draw(shown, seen, buffer, area),
            Pane::Log => log::draw(shown, seen, buffer, area),
            Pane::Problems => problems::draw(shown, seen, buffer, area),
            Pane::Chart => chart::draw(shown, seen, buffer, area),
        }
        vec![(pane, area)]
    }
}
