//! Moves the cursor, the focus, and what is selected in a pane.

use super::source;
use crate::script::BlockName;
use crate::tui::workbench::state::{Pane, Workbench};

pub fn go_to(bench: &mut Workbench, step: usize) {
    bench.cursor = step.min(bench.call.script.steps.len());
    bench.search.revealed = None;
    bench.drawn.follow_step();
    if bench.focus == Pane::Rendered {
        source::move_in_rendered(bench, 0);
    }
}

pub fn move_in(bench: &mut Workbench, pane: Pane, rows: isize) {
    match pane {
        Pane::Conversation => go_to(bench, bench.cursor.saturating_add_signed(rows)),
        Pane::Rendered => source::move_in_rendered(bench, rows),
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
    let panes: &[Pane] = if bench.shows_source {
        &Pane::BESIDE_THE_SOURCE
    } else {
        &Pane::BESIDE_THE_REGIONS
    };
    bench.focus = *neighbour(panes, &bench.focus, by).unwrap_or(&bench.focus);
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
        frames[*step].blocks[BlockName::View]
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
