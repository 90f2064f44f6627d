//! What stands between the two regions. With the focus, it is exactly as the model reads it.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::Canvas;
use super::heading::Heading;
use crate::base::words::{clip, counted};
use crate::timeline::{Frame, Item, Part, Turn};
use crate::tui::theme;
use crate::tui::turns::brief;
use crate::tui::widgets::{Anchor, Passage, Passages};
use crate::tui::workbench::state::{Pane, Workbench};

/// With its heading, counting no further than `most`.
pub fn rows_wanted(bench: &Workbench, width: u16, most: u16) -> u16 {
    let Some(frame) = shown_frame(bench) else {
        return 1;
    };
    let row = |index: usize| passage(frame.history.turn(index), false, room(bench, width));
    1 + Passages(frame.history.turns().len(), &row).rows_needed(width, most)
}

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let Some(frame) = shown_frame(bench) else {
        return;
    };
    canvas.drawn.places.push((Pane::History, area));
    let turns = frame.history.turns().len();
    let new_turns = match bench.log {
        Some(_) => frame.added.len(),
        None => usize::from(!frame.added.is_empty() && bench.shown_step() == bench.step()),
    };
    let count = Span::styled(format!("{} ", counted(turns, "turn")), theme::FAINT);
    let mut heading = Heading::new(Part::History.name(), bench.has_focus(Pane::History), count);
    if let Some(ledger) = bench.ledger() {
        heading.add_tokens(ledger.at(bench.shown_step()), &[Part::History], false);
    }
    let below = heading.draw(canvas.buffer, area, 0);
    let room = room(bench, area.width);
    let row = |index: usize| passage(frame.history.turn(index), index + new_turns >= turns, room);
    canvas.scrolled(Pane::History, below, &Passages(turns, &row), Anchor::End);
}

/// On a reply, the history that the model answered does not have that reply yet.
fn shown_frame(bench: &Workbench) -> Option<&Frame> {
    Some(&bench.scene()?.timeline.frames[bench.shown_step()])
}

/// The conversation has the turns in full, so each item is cut to a row until the history has the focus.
fn room(bench: &Workbench, width: u16) -> Option<usize> {
    (bench.focus != Pane::History).then(|| usize::from(width).saturating_sub(4))
}

fn passage(turn: &Turn, is_new: bool, room: Option<usize>) -> Passage<'static> {
    let style = match room {
        _ if is_new => theme::ADDED,
        Some(_) => theme::FAINT,
        None => theme::PLAIN,
    };
    let mut passage = Passage::default().after(if is_new { "+ " } else { "  " }, style);
    for (index, item) in turn.items().iter().enumerate() {
        let label_style = match item {
            Item::ToolResult { error: true, .. } => theme::ERROR,
            _ if room.is_some() => style,
            _ => style.bold(),
        };
        let left = room.map(|room| room.saturating_sub(item.label().len()));
        let body = match (left, item) {
            (Some(left), Item::ToolResult { text, .. }) => clip(&brief::of_result(text), left),
            (Some(left), _) => clip(&item.body(), left),
            (None, _) => item.body().to_string(),
        };
        let line_end = if index == 0 { "" } else { "\n" };
        passage = passage
            .then(&format!("{line_end}{} ", item.label()), label_style)
            .then(&body, style);
    }
    passage
}
