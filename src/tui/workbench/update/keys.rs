//! What each action does.

use super::search::{self, Direction};
use super::{
    asking, choosing, copying, cursor, editing, looking, opening, permission, playing, saving,
    scripting, source, step_forms, talking,
};
use crate::tui::dialogs::then;
use crate::tui::keymap::KeyAction;
use crate::tui::shell::Effect;
use crate::tui::workbench::state::{KEEP_NEW, KEEP_OLD, Pane, Workbench};

/// Why the action does not apply to what is open, if it does not.
pub fn why_not(bench: &Workbench, action: KeyAction) -> Option<&'static str> {
    use KeyAction::*;
    match action {
        Trust if bench.is_sandboxed() => {
            Some("This agent runs in a sandbox, so its tools can change nothing outside it.")
        }
        _ if !bench.is_app() => None,
        Add(kind) if !kind.is_for_apps() => Some("An app cannot take that kind of step."),
        Layout | Warm => Some("An app lays out its own requests, and is billed cold."),
        Coverage | Own("explore" | "channels") => Some("That needs a view, and an app has none."),
        _ => None,
    }
}

pub fn act(bench: &mut Workbench, action: KeyAction) {
    match action {
        KeyAction::Next | KeyAction::Previous | KeyAction::First | KeyAction::Last => {
            cursor::step(bench, action)
        }
        KeyAction::Up | KeyAction::Down | KeyAction::PageUp | KeyAction::PageDown => {
            if let Some(rows) = action.rows(bench.drawn.viewport(bench.focus).page()) {
                cursor::move_in(bench, bench.focus, rows);
            }
        }
        KeyAction::FocusNext => cursor::move_focus(bench, 1),
        KeyAction::FocusPrevious => cursor::move_focus(bench, -1),
        KeyAction::Zoom => bench.is_zoomed = !bench.is_zoomed,
        KeyAction::Choose => choose(bench),
        KeyAction::Back => looking::back_out(bench),
        KeyAction::Search => search::ask(bench),
        KeyAction::NextMatch => search::go_to_match(bench, Direction::Forward),
        KeyAction::PreviousMatch => search::go_to_match(bench, Direction::Backward),

        KeyAction::Talk => talking::open_line(bench),
        KeyAction::AskAgain => talking::ask_at_cursor(bench),
        _ if action == KEEP_NEW.action => asking::keep_new(bench),
        _ if action == KEEP_OLD.action => talking::keep_old(bench),

        KeyAction::Add(kind) => step_forms::ask_for_step(bench, kind),
        KeyAction::AddAny => step_forms::pick_kind(bench),
        KeyAction::ScriptTool => scripting::script_this_tool(bench),
        KeyAction::Delete => editing::delete_step(bench),
        KeyAction::MoveUp => editing::move_step(bench, bench.cursor.saturating_sub(1)),
        KeyAction::MoveDown => editing::move_step(bench, bench.cursor + 1),
        KeyAction::Pin => editing::pin(bench),
        KeyAction::Undo => editing::undo(bench),
        KeyAction::Redo => editing::redo(bench),
        KeyAction::Save => saving::save(bench, then(|_| {})),
        KeyAction::Fork => opening::fork(bench),
        KeyAction::NewCall => opening::new_call(bench),

        KeyAction::Source => looking::toggle_source(bench),
        KeyAction::NextFile if bench.log.is_some() => cursor::turn_conversation(bench, 1),
        KeyAction::PreviousFile if bench.log.is_some() => cursor::turn_conversation(bench, -1),
        KeyAction::NextFile => looking::turn_file(bench, 1),
        KeyAction::PreviousFile => looking::turn_file(bench, -1),

        KeyAction::Model => choosing::pick_model(bench),
        KeyAction::Layout => choosing::pick_layout(bench),
        KeyAction::Coverage => looking::toggle_coverage(bench),
        KeyAction::Warm => choosing::toggle_warm(bench),

        KeyAction::Open => opening::pick(bench),
        KeyAction::Edit => {
            bench.effect = source::place_to_edit(bench).map(|(file, line)| Effect::Edit(file, line))
        }
        KeyAction::EditCall => edit_call_file(bench),
        KeyAction::CopyPane => copying::copy_pane(bench),
        KeyAction::CopyPage => copying::copy_page(bench),
        KeyAction::Rerun => playing::run_again(bench),
        KeyAction::Trust => permission::ask(bench),

        // These are the shell's, the tour's and the modes'.
        KeyAction::Commands
        | KeyAction::Help
        | KeyAction::Suspend
        | KeyAction::Quit
        | KeyAction::Autoplay
        | KeyAction::Own(_) => {}
    }
}

fn choose(bench: &mut Workbench) {
    match bench.focus {
        Pane::Findings => cursor::choose_finding(bench),
        Pane::Conversation if bench.log.is_none() => step_forms::ask_to_edit_step(bench),
        Pane::Fields => step_forms::ask_to_edit_field(bench),
        Pane::Source => cursor::go_to_next_render(bench),
        Pane::Rendered => bench.focus = Pane::Source,
        _ => bench.is_zoomed = !bench.is_zoomed,
    }
}

fn edit_call_file(bench: &mut Workbench) {
    match &bench.call.file {
        Some(file) if !bench.call.is_unsaved => {
            let line = bench
                .call
                .script
                .place_of(bench.cursor)
                .map(|place| place.line);
            bench.effect = Some(Effect::Edit(file.path.clone(), line));
        }
        _ => bench.say(format!(
            "Save the call first, with {}.",
            KeyAction::Save.key()
        )),
    }
}
