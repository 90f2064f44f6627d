//! The few keys that matter now. `:` and `?` find the rest.

use crate::script::Kind;
use crate::tui::keymap::Action;
use crate::tui::widgets::hints::Hint;
use crate::tui::workbench::state::{Pane, Workbench};

const MOST_HINTS: usize = 5;

pub fn hints(bench: &Workbench) -> Vec<Hint> {
    if bench.agent.is_none() {
        return vec![Hint::of(Action::Open)];
    }
    if bench.playback.needs_permission {
        return vec![Hint::of(Action::Trust), Hint::of(Action::Open)];
    }
    let mut hints = vec![Hint::left_right("step")];
    if bench.call.is_unsaved {
        hints.push(Hint::of(Action::Save));
    }
    if bench.is_stale() || bench.failure().is_some() {
        hints.push(Hint::new(Action::Edit.key(), "fix it"));
    }
    if bench.is_zoomed || bench.shows_source || bench.focus != Pane::Conversation {
        hints.push(Hint::of(Action::Back));
    }
    for hint in of_the_focused_pane(bench) {
        if hints.iter().all(|listed| listed.keys != hint.keys) {
            hints.push(hint);
        }
    }
    hints.truncate(MOST_HINTS);
    hints
}

fn of_the_focused_pane(bench: &Workbench) -> Vec<Hint> {
    let enter = |word| Hint::new(Action::Choose.key(), word);
    let [edit, zoom, pane] = [Action::Edit, Action::Zoom, Action::FocusNext].map(Hint::of);
    match bench.focus {
        Pane::Conversation if bench.call.script.steps.is_empty() => vec![
            Hint::of(Action::Add(Kind::Caller)),
            Hint::of(Action::Source),
            edit,
        ],
        Pane::Conversation => vec![Hint::of(Action::AddAny), Hint::of(Action::Source), pane],
        Pane::Fields => vec![enter("edit the field"), pane, zoom],
        Pane::Source => vec![edit, enter("next render"), Hint::of(Action::Coverage)],
        Pane::Rendered => vec![Hint::up_down("line"), edit, Hint::of(Action::Coverage)],
        Pane::Block(_) | Pane::History => vec![pane, zoom, edit],
    }
}
