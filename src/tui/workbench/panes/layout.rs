//! Where each pane goes, at any size. The conversation and the two regions own the screen. The
//! agent's state and the chart are added where there is room to spare.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::Canvas;
use super::{
    banner, bill, chart, comparison, conversation, fields, findings, header, regions, rendered,
    requests, source, talk,
};
use crate::tui::widgets::chrome::{self, take_bottom, take_left, take_top};
use crate::tui::workbench::state::{Pane, Workbench};

/// From this width the conversation stands beside the prompt, and not above it.
const TWO_COLUMNS: u16 = 70;
/// From this width each region has a column of its own.
const THREE_COLUMNS: u16 = 110;
/// From this width the conversation stays beside the source.
const SOURCE_AND_CONVERSATION: u16 = 130;
/// With fewer rows than this, the agent's state shows only while it has the focus.
const ROOM_FOR_THE_STATE: u16 = 26;
const ROOM_FOR_THE_CHART: u16 = 40;
const CHART_ROWS: u16 = 9;

/// Takes their rows from the top and the bottom of the area.
pub fn draw_header_and_bill(bench: &Workbench, canvas: &mut Canvas, area: &mut Rect) {
    header::draw(bench, canvas.buffer, take_top(area, 1));
    if bench.talk.is_in_use {
        talk::draw_header(bench, canvas.buffer, take_top(area, 1));
    }
    bill::draw(bench, canvas.buffer, area);
}

/// What comes and goes below the panes. It takes its rows from the bottom of the area.
pub fn draw_notices_and_talk(bench: &Workbench, canvas: &mut Canvas, area: &mut Rect) {
    talk::draw_line(bench, canvas, area);
    banner::draw(bench, canvas, area);
    requests::draw_remarks(bench, canvas.buffer, area);
    comparison::draw(bench, canvas.buffer, area);
}

pub fn draw_middle(bench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
    if bench.log.is_some() && bench.scene().is_none() {
        let empty = "The log has no request to a model yet. They appear here as they are recorded.";
        return chrome::placeholder(canvas.buffer, area, empty);
    }
    if !bench.shows_source && (!bench.is_zoomed || bench.focus == Pane::Findings) {
        findings::draw(bench, canvas, &mut area);
    }
    if (bench.agent.is_none() && bench.log.is_none()) || area.is_empty() {
        return;
    }
    if bench.is_zoomed {
        draw_zoomed(bench, canvas, area);
    } else if bench.shows_source {
        draw_with_source(bench, canvas, area);
    } else if area.width >= THREE_COLUMNS {
        draw_in_three_columns(bench, canvas, area);
    } else {
        draw_in_two_parts(bench, canvas, area);
    }
}

fn draw_zoomed(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    match bench.focus {
        Pane::Conversation => conversation::draw(bench, canvas, area),
        Pane::Fields => fields::draw(bench, canvas, area),
        Pane::Findings => {}
        Pane::Source => source::draw(bench, canvas, area),
        Pane::Rendered => rendered::draw(bench, canvas, area),
        Pane::Part(_) | Pane::History => regions::draw_focused_part(bench, canvas, area),
    }
}

fn draw_in_two_parts(bench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
    let Rect { width, height, .. } = area;
    let mut side = if width >= TWO_COLUMNS {
        take_left(&mut area, (u32::from(width) * 44 / 100) as u16)
    } else {
        take_top(&mut area, height / 3)
    };
    let state = take_state_rows(bench, &mut side);
    conversation::draw(bench, canvas, side);
    fields::draw(bench, canvas, state);
    regions::draw_stacked(bench, canvas, area);
}

fn draw_in_three_columns(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let [left, middle, mut right] = area.layout(&Layout::horizontal([Constraint::Fill(1); 3]));
    // A log has no state to show, so it has room for the chart sooner.
    let room_for_the_chart = match bench.log {
        Some(_) => ROOM_FOR_THE_STATE,
        None => ROOM_FOR_THE_CHART,
    };
    if right.height >= room_for_the_chart {
        chart::draw(bench, canvas, take_bottom(&mut right, CHART_ROWS));
    }
    let state = take_state_rows(bench, &mut right);
    conversation::draw(bench, canvas, left);
    fields::draw(bench, canvas, state);
    regions::draw_side_by_side(bench, canvas, middle, right);
}

fn take_state_rows(bench: &Workbench, column: &mut Rect) -> Rect {
    let has_fields = bench
        .frame()
        .is_some_and(|frame| frame.state.fields().next().is_some());
    let most = match bench.focus {
        _ if bench.log.is_some() => 0,
        Pane::Fields => (column.height / 2).max(5),
        _ if has_fields && column.height >= ROOM_FOR_THE_STATE => column.height * 3 / 10,
        _ => 0,
    };
    take_bottom(column, fields::rows_wanted(bench).min(most))
}

fn draw_with_source(bench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
    if area.width >= SOURCE_AND_CONVERSATION {
        let columns = area.width / 4;
        conversation::draw(bench, canvas, take_left(&mut area, columns));
    }
    let shares = [Constraint::Percentage(62), Constraint::Fill(1)];
    let layout = if area.width >= TWO_COLUMNS {
        Layout::horizontal(shares)
    } else {
        Layout::vertical(shares)
    };
    let [code, view] = area.layout(&layout);
    source::draw(bench, canvas, code);
    rendered::draw(bench, canvas, view);
}
