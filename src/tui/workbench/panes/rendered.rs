//! The view beside its source, each line with the number of the line that wrote it. A Stof view shows its tree.

use std::ops::Range;

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::base::diff::line_ranges;
use crate::timeline::{PieceKind, Text};
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages};
use crate::tui::workbench::state::{Pane, Workbench};

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let tree = bench.frame().and_then(|frame| frame.raw.as_deref());
    let name = match tree {
        Some(_) => "Tree",
        None if bench.is_app() => "System",
        None => "View",
    };
    let stale = if bench.is_behind() || bench.is_stale() {
        " · stale"
    } else {
        ""
    };
    let aside = format!("at step {}", bench.cursor);
    let inside = canvas.frame(Pane::Rendered, area, &format!("{name}{stale}"), &aside);
    if let Some(tree) = tree {
        let nodes = outline(tree);
        let row = |index: usize| {
            let (depth, text) = nodes[index];
            let style = if text.starts_with('<') {
                theme::EDITED
            } else {
                theme::PLAIN
            };
            Passage::new(text, style).after("  ".repeat(depth.min(8)) + " ", theme::PLAIN)
        };
        canvas.scrolled(
            Pane::Rendered,
            inside,
            &Passages(nodes.len(), &row),
            Anchor::End,
        );
    } else if let Some(frame) = bench.frame() {
        let view = &frame.blocks[bench.authored_part()];
        let lines: Vec<_> = line_ranges(&view.text).collect();
        let selected = bench
            .has_focus(Pane::Rendered)
            .then(|| bench.drawn.selected(Pane::Rendered));
        let row = |index: usize| line(bench, view, lines[index].clone(), selected == Some(index));
        canvas.scrolled(
            Pane::Rendered,
            inside,
            &Passages(lines.len(), &row),
            Anchor::Selection,
        );
    }
}

/// Values are underlined, and so is what the source's selected line wrote, in reverse.
fn line<'v>(
    bench: &Workbench,
    view: &'v Text,
    bytes: Range<usize>,
    is_selected: bool,
) -> Passage<'v> {
    let spans = view.spans_in(bytes.clone());
    let first_place = spans.iter().find_map(|span| span.place.as_ref());
    let number = first_place.map_or(String::new(), |place| place.line.to_string());
    let (mark, number_style, style) = if is_selected {
        ("▸", theme::FOCUS.reversed(), theme::STRONG)
    } else {
        (" ", theme::FAINT, theme::PLAIN)
    };
    let mut passage = Passage::new(&view.text[bytes.clone()], style)
        .after(mark, theme::FOCUS)
        .after(format!("{number:>3}"), number_style)
        .after(" ", theme::PLAIN);
    let chosen = bench
        .selected_source_line()
        .filter(|_| bench.has_focus(Pane::Source));
    for span in spans {
        let within = span.range.start.saturating_sub(bytes.start)..span.range.end - bytes.start;
        if span.kind != PieceKind::Literal {
            passage.marks.push((within.clone(), theme::VALUE));
        }
        if chosen.is_some() && span.place == chosen {
            passage.marks.push((within, theme::SELECTED));
        }
    }
    passage
}

/// A tag or a text a row, with its depth. A tag that holds only text stays on one row.
fn outline(tree: &str) -> Vec<(usize, &str)> {
    let ends = tree.match_indices("><").map(|(at, _)| at + 1);
    let mut nodes = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for end in ends.chain([tree.len()]) {
        let text = &tree[start..end];
        let closed = text.matches("</").count();
        let opened = text.matches('<').count() - closed;
        nodes.push((
            depth.saturating_sub(usize::from(text.starts_with("</"))),
            text,
        ));
        depth = (depth + opened).saturating_sub(closed);
        start = end;
    }
    nodes
}
