//! The panes, and where the last frame put each, which is what a click or a scroll acts on.

use std::collections::HashMap;
use std::ops::Range;

use ratatui::layout::{Position, Rect};

use crate::timeline::Part;
use crate::tui::widgets::Viewport;

/// What can have the focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Conversation,
    /// The agent's state.
    Fields,
    Findings,
    /// One text of the prompt.
    Part(Part),
    History,
    Source,
    /// The view, beside its source.
    Rendered,
}

impl Pane {
    pub const BESIDE_THE_SOURCE: [Pane; 2] = [Pane::Source, Pane::Rendered];
}

/// Each pane's viewport and place, as last drawn.
#[derive(Clone, Default)]
pub struct Drawn {
    viewports: HashMap<Pane, Viewport>,
    pub places: Vec<(Pane, Rect)>,
    /// The chart, and its columns, each with the step of its request.
    pub chart: (Rect, Vec<(Range<u16>, usize)>),
}

impl Drawn {
    pub fn viewport(&mut self, pane: Pane) -> &mut Viewport {
        self.viewports.entry(pane).or_default()
    }

    pub fn selected(&self, pane: Pane) -> usize {
        self.viewports
            .get(&pane)
            .map_or(0, |viewport| viewport.selected)
    }

    pub fn pane_at(&self, position: Position) -> Option<Pane> {
        let (pane, _) = self
            .places
            .iter()
            .find(|(_, area)| area.contains(position))?;
        Some(*pane)
    }

    /// The step of the chart's column there.
    pub fn request_at(&self, position: Position) -> Option<usize> {
        let (area, columns) = &self.chart;
        let (_, step) = columns
            .iter()
            .find(|(cells, _)| cells.contains(&position.x))?;
        area.contains(position).then_some(*step)
    }

    /// Lets the panes that change with the step show what changed. A long page stays where it was scrolled to.
    pub fn follow_step(&mut self) {
        for (pane, viewport) in &mut self.viewports {
            if *pane != Pane::Part(Part::KNOWLEDGE) {
                viewport.follow_anchor();
            }
        }
    }
}
