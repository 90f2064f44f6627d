//! The request, as the provider would get it.

use std::ops::Range;
use std::sync::{Arc, Weak};

use ratatui::layout::Rect;

use super::mode::{Listing, Mode};
use crate::base::diff::line_ranges;
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::hints::Hint;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};
use crate::tui::workbench::panes::Canvas;
use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::update::copying;

pub const LISTING: Listing = Listing {
    binding: Binding::own("b", "body", "the request's body"),
    open: |_| Box::<BodyMode>::default(),
};

const MARKER_KEYS: [&str; 2] = ["\"cache_control\"", "\"prompt_cache_breakpoint\""];

#[derive(Default)]
struct BodyMode {
    /// The scene and the step that the text was made for, so that scrolling makes nothing again.
    made_for: (Weak<Scene>, usize),
    /// Which request it is. It goes in the title, as a narrow pane leaves the aside out.
    which: String,
    aside: String,
    text: String,
    lines: Vec<Range<usize>>,
    viewport: [Viewport; 1],
}

impl Mode for BodyMode {
    fn catch_up(&mut self, bench: &mut Workbench) {
        let step = bench.shown_step();
        let Some((scene, ledger)) = bench
            .scene()
            .and_then(|scene| Some((scene, scene.ledger.as_ref()?)))
        else {
            *self = BodyMode::default();
            return;
        };
        if self.made_for.0.as_ptr() == Arc::as_ptr(scene) && self.made_for.1 == step {
            return;
        }
        self.made_for = (Arc::downgrade(scene), step);
        self.which = match ledger.at(step).number {
            Some(number) => format!(" · request {number}"),
            None => " · a forecast".to_owned(),
        };
        let layout = ledger
            .layout
            .map(|layout| format!(" · {layout}"))
            .unwrap_or_default();
        self.aside = format!(
            "{}{layout} · ◆ is a cache marker",
            ledger.at(step).model.name
        );
        self.text = format!("{:#}", ledger.at(step).body());
        self.lines = line_ranges(&self.text).collect();
    }

    fn draw(&mut self, _: &Workbench, canvas: &mut Canvas, area: Rect) {
        let title = format!("Request body{}", self.which);
        let inside = chrome::frame(canvas.buffer, area, &title, &self.aside, true);
        let row = |index: usize| passage(&self.text[self.lines[index].clone()], inside.width);
        let rows = Passages(self.lines.len(), &row);
        canvas.show(&mut self.viewport[0], inside, &rows, Anchor::Passage(0));
    }

    fn hints(&self, _: &Workbench) -> Vec<Hint> {
        let mut hints = vec![Hint::left_right("step")];
        hints.extend([KeyAction::CopyPane, KeyAction::Model, KeyAction::Layout].map(Hint::of));
        hints
    }

    fn act(&mut self, bench: &mut Workbench, action: KeyAction) -> bool {
        if action == KeyAction::CopyPane {
            copying::copy(bench, "the request", self.text.clone());
        }
        action == KeyAction::CopyPane
    }

    fn viewports(&mut self) -> &mut [Viewport] {
        &mut self.viewport
    }
}

/// A line of JSON, with its key coloured and a mark on a cache marker.
fn passage(line: &str, width: u16) -> Passage<'_> {
    let text = line.trim_start();
    let is_marker = MARKER_KEYS.iter().any(|key| text.starts_with(key));
    let indent = (line.len() - text.len()).min(usize::from(width) / 3);
    let mut passage = Passage::new(text, theme::PLAIN)
        .after(if is_marker { "◆ " } else { "  " }, theme::WARNING)
        .after(" ".repeat(indent), theme::PLAIN);
    if text.starts_with('"')
        && let Some(closing_quote) = text.find("\": ")
    {
        let style = if is_marker {
            theme::WARNING
        } else {
            theme::EDITED
        };
        passage.marks.push((0..closing_quote + 1, style));
    }
    passage
}
