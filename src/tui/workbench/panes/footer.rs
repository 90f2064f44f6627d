//! The few keys that matter now. `:` and `?` find the rest.

use crate::script::Kind;
use crate::tui::keymap::KeyAction;
use crate::tui::widgets::hints::Hint;
use crate::tui::workbench::state::{KEEP_NEW, KEEP_OLD, Pane, Workbench};

/// Opens the request, part by part.
pub const PARTS_KEY: &str = "B";

const MOST_HINTS: usize = 5;

/// `of_the_mode` are those of the open mode, if there is one.
pub fn hints(bench: &Workbench, of_the_mode: Option<Vec<Hint>>) -> Vec<Hint> {
    // A dialog shows its own keys.
    if bench.dialog.is_some() {
        return Vec::new();
    }
    let mut hints = of_talking(bench);
    if bench.talk.line.is_none() && !bench.talk.is_choosing() {
        add_other_keys(
            &mut hints,
            of_the_mode.unwrap_or_else(|| of_the_panes(bench)),
        );
    }
    hints.truncate(MOST_HINTS);
    hints
}

fn add_other_keys(hints: &mut Vec<Hint>, more: Vec<Hint>) {
    for hint in more {
        if hints.iter().all(|listed| listed.keys != hint.keys) {
            hints.push(hint);
        }
    }
}

fn of_talking(bench: &Workbench) -> Vec<Hint> {
    let talk = &bench.talk;
    let enter = |word| Hint::new(KeyAction::Choose.key(), word);
    let esc = |word| Hint::new(KeyAction::Back.key(), word);
    match &talk.line {
        None if talk.is_choosing() => vec![
            Hint::of_binding(KEEP_NEW),
            Hint::of_binding(KEEP_OLD),
            Hint::left_right("step"),
        ],
        Some(_) if talk.is_choosing() => vec![esc("keep old")],
        _ if talk.asking.is_some() => vec![esc("stop the reply")],
        Some(line) if line.text().is_empty() && talk.can_try_again() => {
            vec![enter("try again"), esc("close")]
        }
        Some(_) => vec![
            enter("send"),
            esc("close"),
            Hint::up_down("step"),
            Hint::new("^S", KeyAction::Save.word()),
        ],
        None => Vec::new(),
    }
}

fn of_the_panes(bench: &Workbench) -> Vec<Hint> {
    if bench.log.is_some() {
        return of_a_log(bench);
    }
    if bench.agent.is_none() {
        return vec![Hint::of(KeyAction::Open)];
    }
    if bench.playback.needs_permission {
        return vec![Hint::of(KeyAction::Trust), Hint::of(KeyAction::Open)];
    }
    let mut hints = vec![Hint::left_right("step")];
    if bench.call.is_unsaved {
        hints.push(Hint::of(KeyAction::Save));
    }
    if bench.is_stale() || bench.failure().is_some() {
        hints.push(Hint::new(KeyAction::Edit.key(), "fix it"));
    }
    if bench.is_zoomed || bench.shows_source || bench.focus != Pane::Conversation {
        hints.push(Hint::of(KeyAction::Back));
    }
    add_other_keys(&mut hints, of_the_focused_pane(bench));
    hints
}

fn of_a_log(bench: &Workbench) -> Vec<Hint> {
    let mut hints = vec![Hint::left_right("request")];
    if bench.is_narrowed {
        hints.push(Hint::new(KeyAction::Back.key(), "all requests"));
    } else if bench.focus == Pane::Findings {
        hints.push(Hint::new(KeyAction::Choose.key(), "go to it"));
    }
    hints.extend([
        Hint::of(KeyAction::FocusNext),
        Hint::new(PARTS_KEY, "parts"),
    ]);
    if bench
        .scene()
        .is_some_and(|scene| scene.timeline.last().conversation > 0)
    {
        hints.push(Hint::new(KeyAction::NextFile.key(), "conversation"));
    }
    hints
}

fn of_the_focused_pane(bench: &Workbench) -> Vec<Hint> {
    let enter = |word| Hint::new(KeyAction::Choose.key(), word);
    let [edit, zoom, pane] = [KeyAction::Edit, KeyAction::Zoom, KeyAction::FocusNext].map(Hint::of);
    match bench.focus {
        Pane::Conversation if bench.call.script.steps.is_empty() => vec![
            Hint::of(KeyAction::Talk),
            Hint::of(KeyAction::Add(Kind::Caller)),
            Hint::of(KeyAction::Source),
            edit,
        ],
        Pane::Conversation => vec![
            Hint::of(KeyAction::Talk),
            Hint::of(KeyAction::AddAny),
            Hint::of(KeyAction::Source),
            pane,
        ],
        Pane::Findings => vec![enter("go to it"), edit, pane],
        Pane::Fields => vec![enter("edit the field"), pane, zoom],
        Pane::Source => vec![edit, enter("next render"), Hint::of(KeyAction::Coverage)],
        Pane::Rendered => vec![Hint::up_down("line"), edit, Hint::of(KeyAction::Coverage)],
        Pane::Part(_) | Pane::History => vec![pane, zoom, edit],
    }
}
