//! What the agent printed and did, up to this step.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Shown;
use crate::call::LogLine;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::seen::{Pane, Seen};

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let inside = shown.frame(buffer, area, Pane::Log, "Log", "up to this step");
    let Some((scene, step)) = shown.at() else {
        return;
    };
    let so_far = scene
        .logged
        .partition_point(|(logged_at, _)| *logged_at <= step);
    if so_far == 0 {
        return chrome::prose(
            buffer,
            inside,
            &[
                Passage::new("What the agent prints and does shows here.", theme::FAINT)
                    .after(" ", theme::PLAIN),
            ],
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
    seen.viewport(Pane::Log).draw(
        buffer,
        inside,
        &Passages(so_far, &row),
        Anchor::End,
        &shown.search.query,
    );
}
