//! Moves the cursor, the focus, and what is selected in a pane.

use super::source;
use crate::tui::keymap::KeyAction;
use crate::tui::workbench::state::{Pane, Workbench};

pub fn go_to(bench: &mut Workbench, step: usize) {
    bench.cursor = step.min(bench.last_step());
    bench.search.revealed = None;
    bench.drawn.follow_step();
    if bench.focus == Pane::Rendered {
        source::show_what_rendered(bench);
    }
}

/// Goes where a key that steps takes it: among the chosen finding's requests, or else among all the steps.
pub fn step(bench: &mut Workbench, action: KeyAction) {
    let target = if bench.chosen_finding().is_some() {
        let steps = steps_in_time(bench);
        let here = steps.iter().position(|step| *step == bench.cursor);
        let place = action.step_from(here.unwrap_or(0), steps.len() - 1);
        place.map(|place| steps[place])
    } else if action == KeyAction::Last && bench.log.is_some() {
        steps_in_time(bench).last().copied()
    } else {
        action.step_from(bench.cursor, bench.last_step())
    };
    if let Some(step) = target {
        go_to(bench, step);
    }
}

/// The steps of the chosen finding's requests, or else of all, in the order in which they were sent.
pub fn steps_in_time(bench: &Workbench) -> Vec<usize> {
    let Some(ledger) = bench.ledger() else {
        return Vec::new();
    };
    match bench.chosen_finding() {
        Some(finding) => finding
            .requests()
            .map(|index| ledger.request(index).exchange.step)
            .collect(),
        None => ledger.sent().map(|entry| entry.exchange.step).collect(),
    }
}

/// Narrows the cursor to the selected finding, and goes to its first request.
pub fn choose_finding(bench: &mut Workbench) {
    bench.is_narrowed = true;
    step(bench, KeyAction::First);
}

/// Goes to the start of the next conversation, or of the one before.
pub fn turn_conversation(bench: &mut Workbench, by: isize) {
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return;
    };
    let wanted = frame.conversation.saturating_add_signed(by);
    if let Some(step) = scene
        .timeline
        .frames
        .iter()
        .position(|frame| frame.conversation == wanted)
    {
        go_to(bench, step);
    }
}

pub fn move_in(bench: &mut Workbench, pane: Pane, rows: isize) {
    match pane {
        Pane::Conversation => go_to(bench, bench.cursor.saturating_add_signed(rows)),
        Pane::Rendered => source::move_in_rendered(bench, rows),
        Pane::Findings => {
            let (count, before) = (bench.findings().len(), bench.drawn.selected(pane));
            bench.drawn.viewport(pane).select_by(rows, count);
            if bench.is_narrowed && bench.drawn.selected(pane) != before {
                choose_finding(bench);
            }
        }
        Pane::Fields => {
            let count = bench
                .frame()
                .map_or(0, |frame| frame.state.fields().count());
            bench.drawn.viewport(pane).select_by(rows, count);
        }
        Pane::Source => bench
            .drawn
            .viewport(pane)
            .select_by(rows, bench.source.line_count()),
        _ => bench.drawn.viewport(pane).scroll(rows),
    }
}

pub fn move_focus(bench: &mut Workbench, by: isize) {
    if bench.mode.take().is_some() {
        return;
    }
    let panes = if bench.shows_source {
        Pane::BESIDE_THE_SOURCE.to_vec()
    } else {
        panes_beside_the_regions(bench)
    };
    bench.focus = *neighbour(&panes, &bench.focus, by).unwrap_or(&bench.focus);
}

/// In the order in which Tab visits them.
fn panes_beside_the_regions(bench: &Workbench) -> Vec<Pane> {
    let mut panes = vec![Pane::Conversation];
    if bench.log.is_none() {
        panes.push(Pane::Fields);
    }
    if let Some(scene) = bench.scene() {
        let timeline = &scene.timeline;
        panes.extend(timeline.static_parts().iter().copied().map(Pane::Part));
        panes.extend([Pane::History, Pane::Part(timeline.dynamic_part())]);
    }
    if !bench.findings().is_empty() {
        panes.push(Pane::Findings);
    }
    panes
}

/// Goes round the list. From an item that is not in it, it gives the first.
pub fn neighbour<'l, T: PartialEq>(list: &'l [T], item: &T, by: isize) -> Option<&'l T> {
    match list.iter().position(|listed| listed == item) {
        Some(at) => list.get((at as isize + by).rem_euclid(list.len() as isize) as usize),
        None => list.first(),
    }
}

/// Goes to the next step that renders the selected line of the source.
pub fn go_to_next_render(bench: &mut Workbench) {
    let (Some(scene), Some(place)) = (bench.scene(), bench.selected_source_line()) else {
        return;
    };
    let frames = &scene.timeline.frames;
    let renders_it = |step: &usize| {
        frames[*step].blocks[scene.timeline.authored_part()]
            .places()
            .any(|own| *own == place)
    };
    let mut onward = (1..=frames.len()).map(|ahead| (bench.step() + ahead) % frames.len());
    match onward.find(renders_it) {
        Some(step) => {
            go_to(bench, step);
            bench.say(format!("Step {step} renders line {}.", place.line));
        }
        None => bench.say(format!("No step of this call renders line {}.", place.line)),
    }
}
