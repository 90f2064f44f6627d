//! What stands between the two regions, exactly as the model reads it.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::Canvas;
use super::heading::Heading;
use crate::base::words::counted;
use crate::timeline::{Item, Part, Turn};
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages};
use crate::tui::workbench::state::{Pane, Workbench};

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return;
    };
    canvas.drawn.places.push((Pane::History, area));
    let turns = frame.history.turns().len();
    let has_grown = !frame.added.is_empty();
    let new_turns = if bench.log.is_some() {
        frame.added.len()
    } else {
        usize::from(has_grown)
    };
    let count = Span::styled(
        format!("{} ", counted(turns, "turn")),
        if has_grown {
            theme::ADDED
        } else {
            theme::FAINT
        },
    );
    let mut heading = Heading::new(Part::History, bench.has_focus(Pane::History), count);
    if turns > 0 {
        heading.add_tokens(scene, bench.step(), false, area.width);
    }
    let below = heading.draw(canvas.buffer, area, 0);
    let row = |index: usize| passage(frame.history.turn(index), index + new_turns >= turns);
    canvas.scrolled(Pane::History, below, &Passages(turns, &row), Anchor::End);
}

fn passage(turn: &Turn, is_new: bool) -> Passage<'static> {
    let style = if is_new { theme::ADDED } else { theme::PLAIN };
    let mut passage = Passage::default().after(if is_new { "+ " } else { "  " }, style);
    for (index, item) in turn.items().iter().enumerate() {
        let label_style = match item {
            Item::ToolResult { error: true, .. } => theme::ERROR,
            _ => style.bold(),
        };
        let line_end = if index == 0 { "" } else { "\n" };
        passage = passage
            .then(&format!("{line_end}{} ", item.label()), label_style)
            .then(&item.body(), style);
    }
    passage
}
