//! What the wheel and a click do in the panes.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{cursor, source};
use crate::tui::workbench::state::{Pane, Workbench};

/// How far one notch of the wheel scrolls text. In a list it moves by one.
pub const WHEEL_ROWS: isize = 3;

pub fn point(bench: &mut Workbench, mouse: MouseEvent) {
    let position = Position::new(mouse.column, mouse.row);
    let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
    if is_click && let Some(step) = bench.drawn.request_at(position) {
        return cursor::go_to(bench, step);
    }
    let Some(pane) = bench.drawn.pane_at(position) else {
        return;
    };
    let rows = match pane {
        Pane::Conversation | Pane::Fields | Pane::Findings => 1,
        _ => WHEEL_ROWS,
    };
    match mouse.kind {
        MouseEventKind::ScrollUp => cursor::move_in(bench, pane, -rows),
        MouseEventKind::ScrollDown => cursor::move_in(bench, pane, rows),
        _ if is_click => click(bench, pane, position),
        _ => {}
    }
}

fn click(bench: &mut Workbench, pane: Pane, position: Position) {
    bench.focus = pane;
    let viewport = bench.drawn.viewport(pane);
    let Some(clicked) = viewport.passage_at(position) else {
        return;
    };
    viewport.selected = clicked;
    match pane {
        Pane::Conversation => cursor::go_to(bench, bench.talk.step_of_row(clicked)),
        Pane::Findings => cursor::choose_finding(bench),
        Pane::Rendered => source::move_in_rendered(bench, 0),
        _ => {}
    }
}
