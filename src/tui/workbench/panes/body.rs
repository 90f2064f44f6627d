//! The request, as the provider would get it.

use std::ops::Range;
use std::sync::{Arc, Weak};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Shown;
use crate::api::request_body;
use crate::prompt::diff::line_ranges;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages};
use crate::tui::workbench::seen::{Pane, Seen};

const MARKER_KEYS: [&str; 2] = ["\"cache_control\"", "\"prompt_cache_breakpoint\""];

/// Kept for the scene and the step that it was made for, so that scrolling makes nothing again.
pub struct Body {
    made_for: (Weak<Scene>, usize),
    pub text: String,
    lines: Vec<Range<usize>>,
}

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let billed = shown
        .replay
        .scene
        .as_ref()
        .zip(shown.at())
        .and_then(|(scene, (_, step))| Some((scene, step, scene.ledger.as_ref()?)));
    let aside = billed.map(|(_, step, ledger)| {
        let which = ledger.steps[step]
            .number
            .map_or("a forecast".to_owned(), |number| {
                format!("request {number}")
            });
        format!(
            "{which} · {} · {} · ◆ is a cache marker",
            ledger.model.name, ledger.layout
        )
    });
    let inside = shown.frame(
        buffer,
        area,
        Pane::Body,
        "Request body",
        &aside.unwrap_or_default(),
    );
    let Some((scene, step, ledger)) = billed else {
        return seen.body = None;
    };
    let kept = seen
        .body
        .take()
        .filter(|body| body.made_for.0.as_ptr() == Arc::as_ptr(scene) && body.made_for.1 == step);
    let body = kept.unwrap_or_else(|| {
        let text = format!(
            "{:#}",
            request_body(&scene.timeline, step, &ledger.model.dialect, ledger.layout)
        );
        Body {
            made_for: (Arc::downgrade(scene), step),
            lines: line_ranges(&text).collect(),
            text,
        }
    });
    let row = |index: usize| {
        let line = &body.text[body.lines[index].clone()];
        let text = line.trim_start();
        let is_marker = MARKER_KEYS.iter().any(|key| text.starts_with(key));
        let key = text
            .find("\": ")
            .filter(|_| text.starts_with('"'))
            .map(|end| {
                (
                    0..end + 1,
                    if is_marker {
                        theme::WARNING
                    } else {
                        theme::EDITED
                    },
                )
            });
        let indent = " ".repeat((line.len() - text.len()).min(usize::from(inside.width) / 3));
        let passage = Passage {
            marks: key.into_iter().collect(),
            ..Passage::new(text, theme::PLAIN)
        };
        passage
            .after(if is_marker { "◆ " } else { "  " }, theme::WARNING)
            .after(indent, theme::PLAIN)
    };
    seen.viewport(Pane::Body).draw(
        buffer,
        inside,
        &Passages(body.lines.len(), &row),
        Anchor::Passage(0),
        &shown.search.query,
    );
    seen.body = Some(body);
}
