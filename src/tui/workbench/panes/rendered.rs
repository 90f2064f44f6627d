//! The view beside its source, each line with the number of the line that wrote it. A Stof view shows its tree.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Shown;
use crate::host::protocol::PieceKind;
use crate::prompt::diff::line_ranges;
use crate::script::BlockName;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages};
use crate::tui::workbench::seen::{Pane, Seen};

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let frame = shown.at().map(|(scene, step)| &scene.timeline.frames[step]);
    let tree = frame.and_then(|frame| frame.raw.as_deref());
    let stale = if shown.is_behind || frame.is_some_and(|frame| frame.stale) {
        " · stale"
    } else {
        ""
    };
    let title = format!("{}{stale}", if tree.is_some() { "Tree" } else { "View" });
    let inside = shown.frame(
        buffer,
        area,
        Pane::Rendered,
        &title,
        &format!("at step {}", shown.cursor),
    );
    let Some(frame) = frame else { return };
    if let Some(tree) = tree {
        let nodes = outline(tree);
        let row = |index: usize| {
            let (depth, text) = nodes[index];
            Passage::new(
                text,
                if text.starts_with('<') {
                    theme::EDITED
                } else {
                    theme::PLAIN
                },
            )
            .after("  ".repeat(depth.min(8)) + " ", theme::PLAIN)
        };
        return seen.viewport(Pane::Rendered).draw(
            buffer,
            inside,
            &Passages(nodes.len(), &row),
            Anchor::End,
            &shown.search.query,
        );
    }

    let view = &frame.blocks[BlockName::View];
    let lines: Vec<_> = line_ranges(&view.text).collect();
    let (source_file, source_line) = (
        seen.source.path.clone(),
        seen.selected(Pane::Source) as u32 + 1,
    );
    let selected = seen.selected(Pane::Rendered);
    let row = |index: usize| {
        let bytes = &lines[index];
        let spans = view.spans_in(bytes.clone());
        let within = |span: &crate::prompt::Span| {
            span.range.start.saturating_sub(bytes.start)..span.range.end - bytes.start
        };
        let is_chosen = |span: &&crate::prompt::Span| {
            span.place.as_ref().is_some_and(|place| {
                place.line == source_line && Some(&*place.file) == source_file.as_deref()
            })
        };
        let values = spans
            .iter()
            .filter(|span| span.kind != PieceKind::Literal)
            .map(|span| (within(span), theme::VALUE));
        let chosen = spans
            .iter()
            .filter(is_chosen)
            .filter(|_| shown.focus == Pane::Source)
            .map(|span| (within(span), theme::SELECTED));
        let number = spans
            .iter()
            .find_map(|span| span.place.as_ref())
            .map_or(String::new(), |place| place.line.to_string());
        let is_selected = shown.focus == Pane::Rendered && index == selected;
        Passage {
            marks: values.chain(chosen).collect(),
            ..Passage::new(
                &view.text[bytes.clone()],
                if is_selected {
                    theme::STRONG
                } else {
                    theme::PLAIN
                },
            )
        }
        .after(if is_selected { "▸" } else { " " }, theme::FOCUS)
        .after(
            format!("{number:>3}"),
            if is_selected {
                theme::FOCUS.reversed()
            } else {
                theme::FAINT
            },
        )
        .after(" ", theme::PLAIN)
    };
    seen.viewport(Pane::Rendered).draw(
        buffer,
        inside,
        &Passages(lines.len(), &row),
        Anchor::Selection,
        &shown.search.query,
    );
}

/// A tag or a text a row, with its depth. A tag that holds only text stays on one row.
fn outline(tree: &str) -> Vec<(usize, &str)> {
    let cuts = tree
        .match_indices("><")
        .map(|(at, _)| at + 1)
        .chain([tree.len()]);
    let (mut start, mut depth) = (0, 0_usize);
    let nodes = cuts.map(|end| {
        let text = &tree[std::mem::replace(&mut start, end)..end];
        let closed = text.matches("</").count();
        let opened = text.matches('<').count() - closed;
        let own = if text.starts_with("</") {
            depth.saturating_sub(1)
        } else {
            depth
        };
        depth = (depth + opened).saturating_sub(closed);
        (own, text)
    });
    nodes.collect()
}
